import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.harness import ROOT, Daemon
from tests.namespace import ISOLATED_VARIABLE

os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
# A background job starts with SIGINT ignored, which the commands that tests interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
if ISOLATED_VARIABLE in os.environ:
    os.environ.pop("ADB_SERVER_SOCKET", None)
else:
    # Nothing can listen here, so no daemon of a test connects to this machine's own adb server.
    os.environ["ADB_SERVER_SOCKET"] = f"localfilesystem:{os.devnull}/adb"

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("demo"), args=["--demo"]) as daemon:
        yield daemon


@pytest.fixture(scope="session")
def captures():
    directory = ROOT.parent / "shared" / "captures"
    if not directory.is_dir():
        pytest.skip("needs the captures of real servers, which are third-party data and not in this repository")
    return directory
