"""Finds the daemon on this machine, and starts one."""

import json
import os
import socket
import sys
import time
from pathlib import Path
from typing import NamedTuple

from simmux.errors import SimmuxError
from simmux.v1.errors_pb2 import Reason

FORMAT_VERSION = 1
SECRET_PREFIX = "SIMMUX_VAR_"
LOG_FILE = "daemon.log"
LEDGER_FILE = "ledger.json"
START_TIMEOUT_SECONDS = 60.0
DEFAULT_PORTS = {"listen": 7470, "web": 7471}


def get_home_directory() -> Path:
    if configured_home := os.environ.get("SIMMUX_HOME"):
        return Path(configured_home).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("simmux", appauthor=False)


def create_home_directory() -> Path:
    home_directory = get_home_directory()
    try:
        home_directory.mkdir(parents=True, exist_ok=True)
        home_directory.chmod(0o700)
    except OSError as error:
        raise SimmuxError(
            Reason.REASON_BAD_CONFIG,
            f"Cannot use {home_directory}: {error.strerror}.",
            "Set SIMMUX_HOME to a directory that you own.",
        ) from None
    return home_directory


class Discovery(NamedTuple):
    """`daemon.json`, which a daemon writes once it is ready."""

    pid: int
    address: str
    web_url: str
    token: str

    @classmethod
    def read(cls, home_directory: Path) -> Discovery | None:
        try:
            fields = json.loads((home_directory / "daemon.json").read_bytes())
            return cls(*(fields[name] for name in cls._fields))
        except OSError, ValueError, KeyError, TypeError:
            return None

    def write(self, home_directory: Path) -> None:
        from simmux.files import write_atomically

        write_atomically(
            home_directory / "daemon.json", json.dumps({"version": FORMAT_VERSION, **self._asdict()}, indent=2)
        )

    @staticmethod
    def remove(home_directory: Path) -> None:
        (home_directory / "daemon.json").unlink(missing_ok=True)

    def is_alive(self) -> bool:
        """Return False for a file left by a killed daemon, and True if a sandbox forbids the check."""
        host, _, port = self.address.rpartition(":")
        try:
            if sys.platform == "win32":
                # There, `os.kill` would signal the process, and connecting to a closed port outlasts the timeout.
                import psutil

                if not psutil.pid_exists(self.pid):
                    return False
            else:
                os.kill(self.pid, 0)
            with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
                probe.settimeout(2)
                probe.connect((host.strip("[]"), int(port)))
        except ProcessLookupError, ConnectionRefusedError:
            return False
        except OSError:
            pass
        return True


def find_running_daemon() -> Discovery | None:
    discovery = Discovery.read(get_home_directory())
    return discovery if discovery and discovery.is_alive() else None


def require_daemon_package() -> None:
    """Raise SETUP_NEEDED in the client-only distribution."""
    from importlib.util import find_spec

    if find_spec("simmux_daemon") is None:
        raise SimmuxError(
            Reason.REASON_SETUP_NEEDED,
            "This installation is simmux-client, which cannot start a daemon.",
            "Set SIMMUX_ADDRESS and SIMMUX_TOKEN to use a daemon elsewhere, or install the full simmux package.",
        )


def start_daemon() -> Discovery:
    """Start a background daemon and wait until it is ready. Of concurrent callers, only one starts it."""
    import subprocess

    from filelock import FileLock

    require_daemon_package()
    home_directory = create_home_directory()
    output_path = home_directory / "daemon.out"
    # The daemon outlives this caller, and serves others.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(SECRET_PREFIX)}
    with FileLock(home_directory / "start.lock", mode=0o600):
        if discovery := find_running_daemon():
            return discovery
        output_path.touch(0o600)
        with output_path.open("wb") as output:
            daemon = subprocess.Popen(
                [sys.executable, "-P", "-m", "simmux_daemon", "--background", "--any-port"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=home_directory,
                env={**environment, "SIMMUX_HOME": str(home_directory)},
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while (discovery := find_running_daemon()) is None and daemon.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
    if discovery:
        return discovery
    output_tail = output_path.read_text(errors="replace").strip().removeprefix("simmux: ")[-2000:]
    raise SimmuxError(
        Reason.REASON_DAEMON_UNAVAILABLE, f"The daemon did not start. {output_tail}", "Run `simmux serve` to see why."
    )
