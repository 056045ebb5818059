"""Runs simctl for one simulator, and maps its failures to errors."""

import re

from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error
from simmux_daemon.core.process import CommandResult
from simmux_daemon.device.interfaces import CommandRunner
from simmux_daemon.platforms.commands import COMMAND_TIMEOUT_SECONDS, create_command_error

UUID = r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"

_NOT_RUNNING = re.compile(r"^invalid device|current state: (shutdown|shutting down)", re.IGNORECASE | re.MULTILINE)
_ERROR_MARKER = "An error was encountered processing the command"


def has_failed(result: CommandResult) -> bool:
    # simctl also writes to stderr on success, so only `_ERROR_MARKER` indicates a failure.
    return result.exit_code != 0 or _ERROR_MARKER in result.error_text


def stderr_contains(result: CommandResult, *phrases: str) -> bool:
    return any(phrase.lower() in result.error_text.lower() for phrase in phrases)


class Simctl:
    def __init__(self, runner: CommandRunner, udid: str) -> None:
        self.runner = runner
        self.udid = udid

    def build_argv(self, command: str, *args: str) -> list[str]:
        # simctl also accepts aliases such as `booted` and `all`, which would affect other simulators.
        if not re.fullmatch(UUID, self.udid):
            raise create_invalid_error(f"{self.udid!r} is not a simulator's UDID.")
        return ["xcrun", "simctl", command, self.udid, *args]

    async def try_run(
        self, command: str, *args: str, stdin: bytes = b"", timeout: float = COMMAND_TIMEOUT_SECONDS
    ) -> CommandResult:
        """Return the result for any exit code. Raise only if the command did not reach the simulator."""
        result = await self.runner.run(self.build_argv(command, *args), stdin=stdin, timeout=timeout)
        if result.exit_code and _NOT_RUNNING.search(result.error_text):
            message = f"The simulator {self.udid} is not running."
            raise SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, message, "Boot it first.")
        if result.exit_code and stderr_contains(result, 'unable to find utility "simctl"'):
            message = "The device's host has the command-line tools selected, and they have no simctl."
            remedy = "There, run `sudo xcode-select --switch /Applications/Xcode.app`."
            raise SimmuxError(Reason.REASON_SETUP_NEEDED, message, remedy)
        return result

    async def run(
        self, command: str, *args: str, stdin: bytes = b"", timeout: float = COMMAND_TIMEOUT_SECONDS, remedy: str = ""
    ) -> str:
        result = await self.try_run(command, *args, stdin=stdin, timeout=timeout)
        if has_failed(result):
            raise create_command_error(f"simctl {command}", result, remedy, omit_output=bool(stdin))
        return result.text
