"""The adb operations that the driver needs, with shell quoting and failure detection."""

import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from simmux_daemon.core.errors import create_invalid_error
from simmux_daemon.core.process import CommandResult
from simmux_daemon.platforms.commands import COMMAND_TIMEOUT_SECONDS, create_command_error

EMULATOR_PREFIX = "emulator-"
# Android Studio marks its builds test-only, which needs -t.
INSTALL_FLAGS = ("-r", "-t")

# The prefixes of error messages from Android's tools, which often exit with 0 regardless.
_ERROR_PREFIX = re.compile(
    r"(error|exception|security exception|failure|failed|bad argument|operation not allowed|unknown command"
    r"|unknown input method|no shell command|can't find service|cmd: |java\.[\w.]+(exception|error))",
    re.IGNORECASE,
)
# Only the first lines of stdout are checked, because a dump can contain arbitrary text.
_MAX_ERROR_LINES = 4


def quote_shell_command(arguments: Sequence[str]) -> str:
    """Quote every argument: `adb shell` escapes nothing, and the device's `sh` parses the command again."""
    if any("\0" in argument for argument in arguments):
        raise create_invalid_error("Text for an Android device cannot contain a NUL character.")
    return shlex.join(arguments)


def has_failed(result: CommandResult) -> bool:
    first_lines = result.text.split("\n", _MAX_ERROR_LINES)[:_MAX_ERROR_LINES]
    return result.exit_code != 0 or any(map(_ERROR_PREFIX.match, [*first_lines, *result.error_text.splitlines()]))


class Adb(ABC):
    """One device. A method that returns a CommandResult raises only if the command did not reach the device."""

    @property
    @abstractmethod
    def serial(self) -> str: ...

    @abstractmethod
    async def run_command_line(
        self, command: str, *, stdin: bytes = b"", timeout: float = COMMAND_TIMEOUT_SECONDS
    ) -> CommandResult:
        """Run `command`, which the device's `sh` parses."""

    @abstractmethod
    async def run_with_terminal(self, command: str, timeout: float) -> CommandResult:
        """Like `adb exec-out`: `command` can write to /dev/tty, and its exit code is not reported."""

    @abstractmethod
    def stream_lines(self, command: str) -> AbstractAsyncContextManager[AsyncIterator[bytes]]:
        """Yield the output lines of a long-running command. They end without an error if the device disconnects."""

    @abstractmethod
    async def run_console(self, *arguments: str) -> str:
        """Return the output of an emulator console command. Raise if the console rejects it."""

    @abstractmethod
    async def reverse_port(self, port: int) -> None:
        """Connect the device's loopback `port` to the same port of its host."""

    @abstractmethod
    async def install_apk(self, apk_path: Path, timeout: float) -> CommandResult:
        """Install `apk_path`, a file on the daemon's machine, with INSTALL_FLAGS."""

    @property
    def is_emulator(self) -> bool:
        return self.serial.startswith(EMULATOR_PREFIX)

    async def try_shell(self, *arguments: str, timeout: float = COMMAND_TIMEOUT_SECONDS) -> CommandResult:
        return await self.run_command_line(quote_shell_command(arguments), timeout=timeout)

    async def run_shell(self, *arguments: str, timeout: float = COMMAND_TIMEOUT_SECONDS) -> str:
        result = await self.try_shell(*arguments, timeout=timeout)
        if has_failed(result):
            raise create_command_error(" ".join(arguments[:2]), result)
        return result.text.replace("\r\n", "\n").strip()

    async def try_shell_via_stdin(self, *arguments: str) -> CommandResult:
        """Send the command on stdin, so that it does not appear in the host's process list."""
        return await self.run_command_line("sh", stdin=f"{quote_shell_command(arguments)}\n".encode())
