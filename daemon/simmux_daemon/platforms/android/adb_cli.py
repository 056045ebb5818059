"""Implements `Adb` by running the `adb` command, for a machine whose adb server the daemon cannot connect to."""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.process import CommandResult
from simmux_daemon.device.interfaces import CommandRunner
from simmux_daemon.platforms.android.adb import INSTALL_FLAGS, Adb
from simmux_daemon.platforms.commands import COMMAND_TIMEOUT_SECONDS, create_command_error

_TRANSPORT_ERROR = re.compile(
    r"^(?:adb: |error: |device ).*?(?:'[^']*' (not found)|(offline)|(unauthorized)|(no devices))", re.MULTILINE
)


class CliAdb(Adb):
    def __init__(self, runner: CommandRunner, serial: str | Callable[[], str]) -> None:
        self._runner = runner
        self._serial = serial

    @property
    def serial(self) -> str:
        serial = self._serial if isinstance(self._serial, str) else self._serial()
        if not serial:
            # With an empty serial, adb would select a device by itself.
            raise SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, "The device is not running.", "Boot it first.")
        return serial

    async def run_command_line(
        self, command: str, *, stdin: bytes = b"", timeout: float = COMMAND_TIMEOUT_SECONDS
    ) -> CommandResult:
        return await self._run_adb("shell", command, stdin=stdin, timeout=timeout)

    async def run_with_terminal(self, command: str, timeout: float) -> CommandResult:
        return await self._run_adb("exec-out", *command.split(), timeout=timeout)

    def stream_lines(self, command: str) -> AbstractAsyncContextManager[AsyncIterator[bytes]]:
        return self._runner.stream_lines(self._build_argv("shell", command))

    async def run_console(self, *arguments: str) -> str:
        # The command prints OK or KO, and exits with 0 in both cases.
        result = await self._run_adb("emu", *arguments)
        if result.exit_code or "KO" in result.text or "OK" not in result.text.split():
            raise create_command_error(f"adb emu {arguments[0]}", result)
        return result.text

    async def reverse_port(self, port: int) -> None:
        if (result := await self._run_adb("reverse", f"tcp:{port}", f"tcp:{port}")).exit_code:
            raise create_command_error("adb reverse", result)

    async def install_apk(self, apk_path: Path, timeout: float) -> CommandResult:
        async with self._runner.stage_file(apk_path) as staged_path:
            return await self._run_adb("install", *INSTALL_FLAGS, staged_path, timeout=timeout)

    def _build_argv(self, *args: str) -> list[str]:
        return ["adb", "-s", self.serial, *args]

    async def _run_adb(self, *args: str, stdin: bytes = b"", timeout: float = COMMAND_TIMEOUT_SECONDS) -> CommandResult:
        result = await self._runner.run(self._build_argv(*args), stdin=stdin, timeout=timeout)
        if result.exit_code and (transport_error := _TRANSPORT_ERROR.search(result.error_text)):
            if transport_error[3]:
                remedy = "Accept the USB debugging prompt on the device."
                raise SimmuxError(Reason.REASON_HOST_REFUSED, f"{self.serial} has not authorised adb.", remedy)
            message = f"{self.serial} is offline." if transport_error[2] else f"adb does not see {self.serial}."
            remedy = "Wait until it has booted, or check `adb devices` on its host."
            raise SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, message, remedy)
        return result
