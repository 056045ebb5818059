"""`service install` and `uninstall`: a launchd agent on macOS, a systemd user unit elsewhere."""

import argparse
import os
import plistlib
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from simmux import discovery
from simmux.errors import SimmuxError
from simmux.files import write_atomically
from simmux.v1.errors_pb2 import Reason

LABEL = "dev.simmux.daemon"
# The daemon takes at most 30 s to stop, including the release of rented devices.
STOP_SECONDS = 35
# A service does not inherit the login shell's environment. Secrets belong in config.toml, not in the unit.
_KEPT_VARIABLES = (
    "PATH",
    "ANDROID_HOME",
    "ANDROID_SDK_ROOT",
    "JAVA_HOME",
    "DEVELOPER_DIR",
    "ADB_SERVER_SOCKET",
    "ANDROID_ADB_SERVER_PORT",
    "ANDROID_AVD_HOME",
    "ANDROID_USER_HOME",
)


class Unit(NamedTuple):
    path: Path
    content: str
    load: list[list[str]]
    unload: list[str]


def configure_service(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The service takes its addresses from the [daemon] table of config.toml."
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    install = actions.add_parser("install", help="start the daemon now and at each login, and restart it after a crash")
    install.add_argument("--print", action="store_true", help="only print the unit")
    install.set_defaults(run=_install_service)
    uninstall = actions.add_parser("uninstall", help="stop the service and remove it")
    uninstall.set_defaults(run=_uninstall_service)
    for action in (install, uninstall):
        default_manager = "launchd" if sys.platform == "darwin" else "systemd"
        action.add_argument(
            "--manager", choices=("launchd", "systemd"), default=default_manager, help=f"default: {default_manager}"
        )


def _install_service(args: argparse.Namespace) -> None:
    discovery.require_daemon_package()
    unit = _build_unit(args.manager)
    if args.print:
        print(unit.content, end="")
        return
    if unit.path.exists():
        _run_manager(unit.unload, check=False)
    elif discovery.find_running_daemon():
        raise SimmuxError(Reason.REASON_ALREADY_EXISTS, "A daemon is running.", "Run `simmux stop` first.")
    discovery.create_home_directory()
    write_atomically(unit.path, unit.content, 0o644)
    for command in unit.load:
        _run_manager(command)
    print(f"Installed {unit.path}")


def _uninstall_service(args: argparse.Namespace) -> None:
    unit = _build_unit(args.manager)
    if not unit.path.exists():
        print("The service is not installed.")
        return
    _run_manager(unit.unload, check=False)
    unit.path.unlink()
    print(f"Removed {unit.path}")


def _build_unit(manager: str) -> Unit:
    if sys.platform == "win32":
        raise SimmuxError(
            Reason.REASON_UNSUPPORTED, "Windows has neither launchd nor systemd.", "Any command starts the daemon."
        )
    command = [sys.executable, "-P", "-m", "simmux_daemon", "--background"]
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    environment["SIMMUX_HOME"] = str(discovery.get_home_directory())
    return (_build_launchd_unit if manager == "launchd" else _build_systemd_unit)(command, environment)


def _build_launchd_unit(command: list[str], environment: dict[str, str]) -> Unit:
    path = Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist"
    job = {
        "Label": LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": environment,
        "RunAtLoad": True,
        # `simmux stop` exits with 0, and must not trigger a restart.
        "KeepAlive": {"SuccessfulExit": False},
        "ExitTimeOut": STOP_SECONDS,
        # Otherwise launchd throttles it as background work, and video stutters.
        "ProcessType": "Interactive",
        "StandardErrorPath": str(discovery.get_home_directory() / "daemon.out"),
    }
    domain = f"gui/{os.getuid()}"
    load = ["launchctl", "bootstrap", domain, str(path)]
    return Unit(path, plistlib.dumps(job).decode(), [load], ["launchctl", "bootout", f"{domain}/{LABEL}"])


def _build_systemd_unit(command: list[str], environment: dict[str, str]) -> Unit:
    path = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user/simmux.service"
    lines = [
        "[Unit]",
        "Description=simmux",
        "",
        "[Service]",
        f"ExecStart={' '.join(_quote_systemd_argument(argument).replace('$', '$$') for argument in command)}",
        *(f"Environment={_quote_systemd_argument(f'{name}={value}')}" for name, value in environment.items()),
        "Restart=on-failure",
        "RestartSec=2",
        f"TimeoutStopSec={STOP_SECONDS}",
        "# The daemon stops its own children, and emulators outlive it.",
        "KillMode=process",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    systemctl = ["systemctl", "--user"]
    load = [[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", path.name]]
    return Unit(path, "\n".join(lines) + "\n", load, [*systemctl, "disable", "--now", path.name])


def _quote_systemd_argument(argument: str) -> str:
    return '"' + argument.translate({ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n", ord("%"): "%%"}) + '"'


def _run_manager(command: list[str], check: bool = True) -> None:
    try:
        result = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False, timeout=2 * STOP_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise SimmuxError(
            Reason.REASON_TIMED_OUT,
            f"`{' '.join(command)}` did not finish in {error.timeout:g} s.",
            "Check that the service manager responds, then run this command again.",
        ) from None
    if check and result.returncode:
        raise SimmuxError(
            Reason.REASON_SETUP_NEEDED,
            f"`{' '.join(command)}` failed: {result.stderr.strip()}",
            "Run it from a logged-in desktop session or, with systemd, after `loginctl enable-linger`.",
        )
