"""Wraps every verb in log capture, event recording and crash detection, and appends the optional snapshot."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from typing import Any

from simmux.v1.device_pb2 import Capability
from simmux_daemon.automation.elements.snapshot import format_snapshot
from simmux_daemon.automation.state.context import CallContext, VerbContext
from simmux_daemon.automation.state.log_text import format_lines_since
from simmux_daemon.automation.verbs.table import Verb
from simmux_daemon.core.errors import SimmuxError


async def execute_verb(call: CallContext, verb: Verb, request: Any) -> Any:
    """Run a request that has been validated, and return its response."""
    context, changes_device = VerbContext(call, verb.escape_step), verb.changes_device(request)
    reply_lines: list[str] = []
    with _capture_logs(context, reply_lines, changes_device), _record_event(context, verb, changes_device):
        async with _detect_crash(context, verb, request, reply_lines):
            with call.automation.history.track_verb_input() if changes_device else nullcontext():
                response = await verb.run(context, request)
            reply_lines.append(response.text)
    if getattr(request, "snapshot", False):
        reply_lines.append(await format_screen(context))
    response.text = "\n".join(reply_lines)
    return response


async def format_screen(context: VerbContext) -> str:
    """Return a snapshot, or the message of a read error: a completed verb must not appear to have failed."""
    try:
        return format_snapshot(await context.get_view())
    except SimmuxError as error:
        return context.secrets.mask_error(error).message


@contextmanager
def _capture_logs(context: VerbContext, reply_lines: list[str], changes_device: bool) -> Iterator[None]:
    automation = context.automation
    is_enabled = changes_device and context.call.shows_logs and automation.has_capability(Capability.CAPABILITY_LOGS)
    log = automation.actions.logs.get(context.call.app_id or automation.apps.last_app_id) if is_enabled else None
    if not log or not log.is_collecting:
        yield
        return
    first_sequence = log.last_sequence
    yield
    reply_lines += format_lines_since(log, first_sequence, context.secrets)


@contextmanager
def _record_event(context: VerbContext, verb: Verb, changes_device: bool) -> Iterator[None]:
    call = context.call
    # The panel's inspector polls `snapshot`, which would flood the event log.
    if not changes_device and not call.caller.is_agent:
        yield
        return
    with call.events.track_event(call.automation.device.name, call.caller, verb.name) as context.event:
        yield


@asynccontextmanager
async def _detect_crash(context: VerbContext, verb: Verb, request: Any, reply_lines: list[str]) -> AsyncIterator[None]:
    if not verb.watches_app:
        yield
        return
    async with context.automation.apps.detect_crash(
        context.call.app_id,
        context.call.caller,
        reply_lines,
        has_acted=lambda: context.has_acted,
        manages_app=verb.manages_app,
        repeats_report=verb.prints_crash_report(request),
    ) as context.baseline_task:
        yield
