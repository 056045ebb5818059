"""Helpers shared by the simctl and adb drivers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from simmux.v1.action_pb2 import Settings
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.process import CommandResult
from simmux_daemon.core.tasks import cancel
from simmux_daemon.device.driver import create_action_error

COMMAND_TIMEOUT_SECONDS = 20.0
LAUNCH_TIMEOUT_SECONDS = 60.0
INSTALL_TIMEOUT_SECONDS = 600.0
LOG_ATTACH_SECONDS = 2.0
MAX_QUOTED_OUTPUT = 600
MAX_CRASH_REPORT_LINES = 40


def get_output(result: CommandResult) -> str:
    return f"{result.error_text}\n{result.text}".replace("\r", "").strip()


def create_command_error(
    command: str, result: CommandResult, remedy: str = "", *, omit_output: bool = False
) -> SimmuxError:
    """Set `omit_output` for a command that received a secret, because tools echo their arguments."""
    output = "" if omit_output else " ".join(get_output(result).split())[:MAX_QUOTED_OUTPUT]
    detail = f": {output}" if output else f" with status {result.exit_code}."
    return create_action_error(f"`{command}` failed{detail}", remedy)


def create_url_error(url: str) -> SimmuxError:
    scheme = url.partition(":")[0]
    remedy = "Check the link, and that its app is installed."
    return create_action_error(f"No app on this device opens this {scheme}: link.", remedy)


async def read_merged_settings(*reads: Awaitable[Settings]) -> Settings:
    """Run `reads` concurrently. Omit those that fail with ACTION_FAILED, unless all of them do."""
    settings, errors = Settings(), []
    for result in await asyncio.gather(*reads, return_exceptions=True):
        if isinstance(result, Settings):
            settings.MergeFrom(result)
        elif isinstance(result, SimmuxError) and result.reason == Reason.REASON_ACTION_FAILED:
            errors.append(result)
        else:
            raise result
    if errors and len(errors) == len(reads):
        raise errors[0]
    return settings


@asynccontextmanager
async def stream_log_lines(
    command: AbstractAsyncContextManager[AsyncIterator[bytes]],
) -> AsyncIterator[AsyncIterator[str]]:
    """Start the log command `command`, and enter after its first line, so that later events are not missed."""
    async with command as lines:

        async def read_first_line() -> bytes:
            return await anext(lines, b"")

        async def iterate_lines() -> AsyncIterator[str]:
            yield (await first_line_task).decode(errors="replace")
            async for line in lines:
                yield line.decode(errors="replace")

        first_line_task = asyncio.create_task(read_first_line())
        try:
            await asyncio.wait([first_line_task], timeout=LOG_ATTACH_SECONDS)
            yield iterate_lines()
        finally:
            await cancel(first_line_task)
