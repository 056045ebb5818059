import pytest

from tests.agents.callers import CliAgent
from tests.fakes.demo_hub import DemoHub
from tests.harness import Daemon, wait_until

SMALL_DEMO = '[hosts.demo]\nkind = "demo"\nmax_dimension = 480\nkeyframe_cool_down = 0.1\nclipboard_command = true\n'


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("daemon"), config=SMALL_DEMO) as daemon:
        with daemon.create_client() as client:
            wait_until(client.devices)
        daemon.hub = DemoHub.find_under(daemon.home)
        yield daemon


@pytest.fixture
def project(tmp_path):
    directory = tmp_path.resolve() / "shop"
    directory.mkdir()
    (directory / "simmux.toml").write_text('app = "dev.simmux.demo"\n')
    return directory


@pytest.fixture
def cli(daemon, project, tmp_path):
    """A user's shell in the project directory, with its own simmux home."""
    return CliAgent(daemon.build_cli_environment(SIMMUX_HOME=str(tmp_path / "home")), project)
