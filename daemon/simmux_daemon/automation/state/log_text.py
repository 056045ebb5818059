"""Formats counts, log lines and crash reports for a verb's reply."""

import re
from collections.abc import Sequence

from simmux.enums import get_enum_name
from simmux.v1.action_pb2 import LogLevel, LogLine
from simmux_daemon.actions.logs import AppLog
from simmux_daemon.actions.redaction import Secrets

# The maximum number of log or crash lines that are appended to an action's reply.
MAX_REPLY_LINES = 8
MAX_LINE_CHARACTERS = 300

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def filter_app_lines(lines: Sequence[LogLine]) -> list[LogLine]:
    """Drop the lines of Apple's frameworks, which far outnumber the app's own."""
    return [line for line in lines if line.crash or not line.tag.startswith("com.apple.")]


def format_line(line: LogLine, secrets: Secrets, raw: bool = False) -> str:
    level = "CRASH" if line.crash else get_enum_name(LogLevel, line.level)[0].upper() if line.level else "-"
    text = _CONTROL_CHARACTERS.sub("", secrets.mask(f"{line.tag}: {line.message}" if line.tag else line.message))
    if raw:
        level = f"{line.time.ToJsonString()} {line.pid} {level}"
    elif len(text) > MAX_LINE_CHARACTERS:
        text = text[:MAX_LINE_CHARACTERS] + "…"
    # Indent continuation lines, so that an app cannot forge a line of simmux's output.
    return f"{level} {text}".replace("\n", "\n    ")


def format_lines_since(log: AppLog, sequence: int, secrets: Secrets) -> list[str]:
    lines = filter_app_lines(log.get_lines_after(sequence))
    earlier = [f"log: {len(lines) - MAX_REPLY_LINES} earlier lines"] if len(lines) > MAX_REPLY_LINES else []
    return earlier + [f"log: {format_line(line, secrets)}" for line in lines[-MAX_REPLY_LINES:]]


def format_crash(app_id: str, report: str, secrets: Secrets) -> str:
    lines = _CONTROL_CHARACTERS.sub("", secrets.mask(report)).splitlines()[:MAX_REPLY_LINES]
    return "\n  ".join([f"{app_id} crashed:", *(line[:MAX_LINE_CHARACTERS] for line in lines)])
