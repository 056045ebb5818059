"""The operations that differ between a local and an SSH host."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol

from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.device.interfaces import CommandRunner


class Machine(Protocol):
    # For messages: "this machine", or an SSH target.
    label: str
    # The directory in which tools are installed. Empty means `~/.simmux` on the machine.
    home: str
    # Whether the host connects to the adb server itself, so that the hub serves only iOS.
    has_direct_android: bool

    def open_shell(self) -> AbstractAsyncContextManager[Shell]:
        """Prepare one connection."""


class Shell(Protocol):
    """`argv` starts a POSIX `sh` on the machine. The methods work while that process runs."""

    argv: list[str]

    def create_exit_error(self, stderr: str, was_connected: bool) -> SimmuxError:
        """Return the error that explains why the `argv` process exited."""

    def stage_file(self, path: Path, runner: CommandRunner) -> AbstractAsyncContextManager[str]:
        """Make a local file or directory readable on the machine, and yield its path there."""

    def forward_port(self, port: int) -> AbstractAsyncContextManager[int]:
        """Yield a local loopback port that is forwarded to loopback `port` on the machine."""
