"""Reads one app's log lines and crash reports from the simulator's unified log."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import BaseModel, Field, ValidationError

from simmux.v1.action_pb2 import LogLevel, LogLine
from simmux_daemon.platforms.commands import MAX_CRASH_REPORT_LINES, stream_log_lines
from simmux_daemon.platforms.ios_simulator.simctl import Simctl

_LEVELS = {
    "Debug": LogLevel.LOG_LEVEL_DEBUG,
    "Error": LogLevel.LOG_LEVEL_ERROR,
    # A fault does not end the process.
    "Fault": LogLevel.LOG_LEVEL_ERROR,
}
_FATAL_MESSAGE = re.compile(r"\*\*\* Terminating app due to|^(\S+:\d+: )?Fatal error: ")
# Every fatal signal is a crash, except those that are used for deliberate termination.
_CRASH_SIGNAL = re.compile(r"code:SIG(?!(KILL|TERM|INT)\b)[A-Z]")


class _Record(BaseModel):
    message: str = Field(alias="eventMessage")
    event_type: str = Field("logEvent", alias="eventType")
    level: str = Field("", alias="messageType")
    subsystem: str = ""
    category: str = ""
    process: str = Field("", alias="processImagePath")
    pid: int = Field(0, alias="processID", ge=0, lt=2**32)


def parse_line(text: str, app_id: str) -> LogLine | None:
    """Parse one line of `--style ndjson`. Drop SpringBoard's lines, except those that report a crash of `app_id`."""
    try:
        record = _Record.model_validate_json(text)
    except ValidationError:
        return None
    if record.event_type != "logEvent":
        return None
    pid, crash = record.pid, bool(_FATAL_MESSAGE.search(record.message))
    if record.process.endswith("/SpringBoard") and app_id != "com.apple.springboard":
        exit_match = re.search(rf"<{re.escape(app_id)}(?:\([^>]*)?>:(\d{{1,9}})", record.message)
        if not (exit_match and _CRASH_SIGNAL.search(record.message)):
            return None
        pid, crash = int(exit_match[1]), True
    level = LogLevel.LOG_LEVEL_FATAL if crash else _LEVELS.get(record.level, LogLevel.LOG_LEVEL_INFO)
    tag = ":".join(filter(None, (record.subsystem, record.category)))
    return LogLine(level=level, tag=tag, message=record.message, pid=pid, crash=crash)


@asynccontextmanager
async def follow_logs(simctl: Simctl, app_id: str, executable: str) -> AsyncIterator[AsyncIterator[LogLine]]:
    app_predicate = f"process == {_quote_literal(executable)} OR subsystem == {_quote_literal(app_id)}"
    predicate = f"{app_predicate} OR {_build_exit_predicate(app_id)}"
    argv = simctl.build_argv("spawn", "log", "stream", "--style", "ndjson", "--level", "info", "--predicate", predicate)
    async with stream_log_lines(simctl.runner.stream_lines(argv)) as lines:
        yield (line async for text in lines if (line := parse_line(text, app_id)))


async def read_crash_report(simctl: Simctl, app_id: str, pid: int) -> str:
    predicate = f"processID == {pid} OR {_build_exit_predicate(app_id)}"
    history = await simctl.run("spawn", "log", "show", "--style", "ndjson", "--last", "5m", "--predicate", predicate)
    lines = filter(None, (parse_line(text, app_id) for text in history.split("\n")))
    report = "\n".join(line.message for line in lines if line.crash and line.pid == pid)
    return "\n".join(report.splitlines()[:MAX_CRASH_REPORT_LINES])


def _build_exit_predicate(app_id: str) -> str:
    message_filter = f'eventMessage CONTAINS {_quote_literal("<" + app_id)} AND eventMessage CONTAINS "code:SIG"'
    return f'(process == "SpringBoard" AND {message_filter})'


def _quote_literal(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
