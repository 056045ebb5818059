"""Implements `Adb` on the adb server's socket and the emulator's console, without starting a process."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from simmux_daemon.core.process import CommandResult, read_lines
from simmux_daemon.platforms.android.adb import INSTALL_FLAGS, Adb
from simmux_daemon.platforms.commands import COMMAND_TIMEOUT_SECONDS
from simmux_daemon.transport.adb.console import run_console_command
from simmux_daemon.transport.adb.device import AdbDevice

# Accepts an emulator's serial and a command line, and returns the output.
type ConsoleRunner = Callable[[str, str], Awaitable[str]]


class SocketAdb(Adb):
    def __init__(self, device: AdbDevice, run_console: ConsoleRunner = run_console_command) -> None:
        self.device = device
        self._run_console = run_console

    @property
    def serial(self) -> str:
        return self.device.serial

    async def run_command_line(
        self, command: str, *, stdin: bytes = b"", timeout: float = COMMAND_TIMEOUT_SECONDS
    ) -> CommandResult:
        return await self.device.run_shell(command, stdin=stdin, timeout=timeout)

    async def run_with_terminal(self, command: str, timeout: float) -> CommandResult:
        return CommandResult(0, await self.device.run_exec(command, timeout=timeout), b"")

    @asynccontextmanager
    async def stream_lines(self, command: str) -> AsyncIterator[AsyncIterator[bytes]]:
        async with self.device.open_shell(command) as shell:
            yield read_lines(shell.stdout)

    async def run_console(self, *arguments: str) -> str:
        return await self._run_console(self.serial, " ".join(arguments))

    async def reverse_port(self, port: int) -> None:
        await self.device.reverse_port(port, port)

    async def install_apk(self, apk_path: Path, timeout: float) -> CommandResult:
        return CommandResult(
            0, (await self.device.install_apk(apk_path, *INSTALL_FLAGS, timeout=timeout)).encode(), b""
        )
