"""Log records as each platform prints them."""

import json
import uuid
from datetime import UTC, datetime

from simmux_daemon.demo.model.system import App, LogRecord

PRIORITY_LETTERS = {"debug": "D", "info": "I", "warning": "W", "error": "E", "fatal": "F"}
_MESSAGE_TYPES = {"debug": "Debug", "info": "Info", "warning": "Default", "error": "Error", "fatal": "Fault"}
_SPRINGBOARD = "/System/Library/CoreServices/SpringBoard.app/SpringBoard"


def format_iso_time(timestamp: float | None = None) -> str:
    logged_at = datetime.now(UTC) if timestamp is None else datetime.fromtimestamp(timestamp, UTC)
    return logged_at.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def get_bundle_path(app: App) -> str:
    if app.system:
        return f"/Applications/{app.executable}.app"
    return f"/data/Containers/Bundle/Application/{str(uuid.UUID(int=app.uid)).upper()}/{app.executable}.app"


def to_unified_fields(record: LogRecord) -> dict[str, object]:
    image = f"{get_bundle_path(record.app)}/{record.app.executable}" if record.app else _SPRINGBOARD
    return {
        "timestamp": datetime.fromtimestamp(record.time).astimezone().strftime("%Y-%m-%d %H:%M:%S.%f%z"),
        "eventType": "logEvent",
        "messageType": _MESSAGE_TYPES[record.level],
        "eventMessage": record.message,
        "subsystem": record.app.id if record.app else "com.apple.FrontBoard",
        "category": record.tag,
        "processImagePath": image,
        "senderImagePath": image,
        "processID": record.pid,
        "threadID": record.pid * 100,
    }


def format_unified_line(record: LogRecord) -> str:
    return json.dumps(to_unified_fields(record), ensure_ascii=False, separators=(",", ":"))


def format_logcat_lines(record: LogRecord, style: str = "threadtime") -> list[str]:
    """`style` is `threadtime` or `time`, with any of the modifiers `epoch`, `year`, `UTC` and `uid` after commas."""
    modifiers = style.split(",")
    logged_at = datetime.fromtimestamp(record.time, UTC if "UTC" in modifiers else None)
    time_text = logged_at.strftime(("%Y-" if "year" in modifiers else "") + "%m-%d %H:%M:%S.%f")[:-3]
    if "epoch" in modifiers:
        time_text = f"{record.time:19.3f}"
    elif "UTC" in modifiers:
        time_text += " +0000"
    if "uid" in modifiers:
        time_text += f" {record.app.uid if record.app else 1000:5}"
    letter, pid = PRIORITY_LETTERS[record.level], record.pid
    head = f"{letter}/{record.tag:8}({pid:5})" if "time" in modifiers else f"{pid:5} {pid:5} {letter} {record.tag:8}"
    return [f"{time_text} {head}: {line}" for line in record.message.split("\n")]
