"""The `logs` verb."""

import re
import time

from simmux.enums import get_enum_name
from simmux.v1 import automation_pb2 as pb
from simmux.v1.automation_pb2 import LogsAction
from simmux_daemon.actions.logs import AppLog
from simmux_daemon.automation.elements.snapshot import create_grep_filter
from simmux_daemon.automation.state.context import VerbContext, check_seconds, require_app_id
from simmux_daemon.automation.state.log_text import MAX_LINE_CHARACTERS, filter_app_lines, format_line
from simmux_daemon.automation.verbs.reading import check_grep
from simmux_daemon.core.errors import create_invalid_error, create_limit_error

DEFAULT_LINES, MAX_LINES = 50, 2000
MAX_PRINTED_CHARACTERS = 500_000
_YEAR_SECONDS = 365 * 86400

_NETWORK = re.compile(
    r"\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b.{0,20}(https?://|\s/)|\bHTTP/[\d.]+ \d{3}\b|<-- (\d{3}|HTTP FAILED)"
    r"|(?i:\b(status|response)( ?code)?\W{1,3}[1-5]\d\d\b|\b(request|response|fetch)\b.{0,40}https?://)"
)


def check_logs(request: pb.LogsRequest) -> None:
    if request.action not in LogsAction.values():
        raise create_invalid_error("`action` is start, stop or status, or none to read.")
    if request.lines > MAX_LINES:
        raise create_limit_error("`lines`", MAX_LINES, "Narrow it with `grep` or `since`.")
    check_seconds("since", request.since, _YEAR_SECONDS)
    check_grep(request)


async def run_logs(context: VerbContext, request: pb.LogsRequest) -> pb.LogsResponse:
    collector = context.automation.actions.logs
    app_id = await context.resolve_app_id() or await _find_foreground_system_app(context)
    context.event.summary = get_enum_name(LogsAction, request.action) if request.action else ""
    log = collector.get(app_id)
    if request.action == LogsAction.LOGS_ACTION_STOP:
        await collector.stop(app_id)
        return pb.LogsResponse(text=f"Stopped collecting the log of {app_id}. What was collected can still be read.")
    if request.action == LogsAction.LOGS_ACTION_STATUS:
        state = "Collecting" if log and log.is_collecting else "Not collecting"
        line_count = len(log.get_lines_after(0)) if log else 0
        return pb.LogsResponse(text=f"{state} the log of {app_id}; {line_count} lines are held.{_format_problem(log)}")
    if request.action == LogsAction.LOGS_ACTION_START or log is None:
        await collector.start(app_id)
        prefix = "" if request.action else "Nothing was collected before. "
        return pb.LogsResponse(text=f"{prefix}Collecting the log of {app_id} from now on.")
    return pb.LogsResponse(text=_format_log(context, log, request) + _format_problem(log))


async def _find_foreground_system_app(context: VerbContext) -> str:
    actions = context.automation.actions
    app_id = await actions.read_foreground_app()
    return require_app_id(app_id if app_id and await actions.driver.is_installed(app_id) else "")


def _format_problem(log: AppLog | None) -> str:
    return f"\nLines may be missing: {log.problem.message}" if log and log.problem else ""


def _format_log(context: VerbContext, log: AppLog, request: pb.LogsRequest) -> str:
    oldest_ms = (time.time() - request.since) * 1000 if request.since else 0
    matches, max_lines = create_grep_filter(request.grep), request.lines or DEFAULT_LINES
    lines: list[str] = []
    character_count, has_more, mask = 0, False, context.automation.secrets.mask
    for line in reversed(log.get_lines_after(0) if request.raw else filter_app_lines(log.get_lines_after(0))):
        if line.time.ToMilliseconds() < oldest_ms:
            break
        if request.network and not line.crash and not _NETWORK.search(line.message, 0, MAX_LINE_CHARACTERS):
            continue
        if request.grep and not line.crash and not matches(mask(f"{line.tag}: {line.message}")):
            continue
        if has_more := len(lines) >= max_lines or character_count > MAX_PRINTED_CHARACTERS:
            break
        lines.append(format_line(line, context.secrets, request.raw))
        character_count += len(lines[-1])
    notes = [
        "Earlier lines are left out; raise `lines`." if has_more else "",
        "" if lines else "No lines match." if log.last_sequence else "No lines yet.",
        "" if log.is_collecting else "Not collecting now; `logs start` resumes.",
    ]
    return "\n".join([*filter(None, notes), *reversed(lines)])
