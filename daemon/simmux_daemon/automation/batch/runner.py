"""Runs planned steps under one lock, and stops at the first failure."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from simmux.v1.automation_pb2 import Picture
from simmux.v1.device_pb2 import Progress
from simmux_daemon.actions.logs import AppLog
from simmux_daemon.actions.redaction import Secrets
from simmux_daemon.automation.batch.planner import PlannedStep
from simmux_daemon.automation.execution import execute_verb, format_screen
from simmux_daemon.automation.state.context import CallContext, VerbContext, require_app_id
from simmux_daemon.automation.state.log_text import format_count, format_lines_since
from simmux_daemon.core.errors import SimmuxError

# Above this size, the earliest steps are dropped from the final report.
MAX_REPORT_CHARACTERS = 500_000

# Sends one response of the stream, given its fields as keyword arguments.
Send = Callable[..., Awaitable[None]]


def format_dry_run(steps: Sequence[PlannedStep], secrets: Secrets) -> str:
    lines = [f"{number}. {step.format_title(secrets)}" for number, step in enumerate(steps, 1)]
    return "\n".join([*lines, f"Checked {format_count(len(steps), 'step')}; nothing was run."])


class Batch:
    def __init__(self, send: Send, step_count: int, shows_logs: bool = False) -> None:
        self.step_count = step_count
        self._send, self._shows_logs = send, shows_logs
        self._log: AppLog | None = None
        self._done_count = 0
        self._report: list[str] = []
        self._is_reported = False

    @asynccontextmanager
    async def report_on_interruption(self) -> AsyncIterator[None]:
        """Send the report of completed steps if a shutdown or a lost claim cancels the running step."""
        try:
            yield
        except SimmuxError:
            if not self._is_reported and self._done_count:
                await self.send_report(f"Stopped after {self._done_count} of {format_count(self.step_count, 'step')}.")
            raise

    @asynccontextmanager
    async def collect_log(self, call: CallContext) -> AsyncIterator[None]:
        """Collect the app's log during the block, so that a failure can show its lines."""
        async with AsyncExitStack() as stack:
            try:
                app_id = require_app_id(await call.resolve_app_id())
                self._log = await stack.enter_async_context(call.automation.actions.logs.watch_log(app_id))
            except SimmuxError:
                if self._shows_logs:
                    raise
            yield

    async def run_step(self, call: CallContext, step: PlannedStep) -> None:
        number, title = self._done_count + 1, step.format_title(call.secrets)
        message = f"{number}/{self.step_count} {title}"
        await self._send(progress=Progress(message=message, fraction=self._done_count / self.step_count))
        first_sequence = self._log.last_sequence if self._log else 0
        try:
            response: Any = await execute_verb(replace(call, shows_logs=self._shows_logs), step.verb, step.request)
        except SimmuxError as error:
            log_lines = format_lines_since(self._log, first_sequence, call.secrets) if self._log else []
            await self.send_failure_report(call, *log_lines)
            flow_note = f" (flow {step.flow})" if step.flow else ""
            message = f"Step {number} of {self.step_count}{flow_note} failed: {title}\n{error.message}"
            raise error.replace(message=message, metadata=error.metadata | {"step": str(number)}) from None
        self._done_count = number
        self._report.append(f"{number}. {response.text}")
        while sum(map(len, self._report)) > MAX_REPORT_CHARACTERS and len(self._report) > 1:
            del self._report[0]
        if isinstance(picture := getattr(response, "picture", None), Picture):
            await self._send(picture=picture)
        # A caller that cancels, or whose daemon stops, never receives the final report.
        await self._send(step_text=self._report[-1])

    async def send_failure_report(self, call: CallContext, *log_lines: str) -> None:
        """Send the log lines and a snapshot as a response, because an error's text must fit in a gRPC trailer."""
        with suppress(SimmuxError):
            await self.send_report(*log_lines, await format_screen(VerbContext(call)))

    async def send_report(self, *last_lines: str) -> None:
        self._is_reported = True
        await self._send(text="\n".join([*self._report, *last_lines]))
