"""Reads one app's log lines and crash reports from logcat."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from simmux.v1.action_pb2 import LogLevel, LogLine
from simmux_daemon.platforms.android.adb import Adb
from simmux_daemon.platforms.commands import MAX_CRASH_REPORT_LINES, stream_log_lines

MAX_KNOWN_PIDS = 4096

_LINE = re.compile(r"\d\d-\d\d [\d:.]+ +(\d{1,9}) +\d+ ([VDIWEFA]) (.*?):(?: |$)(.*)")
_LEVELS = {
    "V": LogLevel.LOG_LEVEL_DEBUG,
    "D": LogLevel.LOG_LEVEL_DEBUG,
    "I": LogLevel.LOG_LEVEL_INFO,
    "W": LogLevel.LOG_LEVEL_WARNING,
    "E": LogLevel.LOG_LEVEL_ERROR,
    "F": LogLevel.LOG_LEVEL_FATAL,
    "A": LogLevel.LOG_LEVEL_FATAL,
}
_CRASH_PREFIXES = {"AndroidRuntime": "FATAL EXCEPTION", "libc": "Fatal signal"}
_STARTED = re.compile(r"Start proc (\d{1,9}):([\w.]+)")
_CRASHED = re.compile(r"Process: ([\w.]+)\S*, PID: \d+")


def parse_line(text: str) -> LogLine | None:
    """Parse one line of `logcat -v threadtime`."""
    if not (found := _LINE.match(text.rstrip("\r\n"))):
        return None
    pid, level, tag, message = found.groups()
    tag = tag.strip()
    crash = tag in _CRASH_PREFIXES and message.startswith(_CRASH_PREFIXES[tag])
    return LogLine(pid=int(pid), level=_LEVELS[level], tag=tag, message=message, crash=crash)


async def read_pids(adb: Adb, app_id: str) -> list[int]:
    # `pidof` exits with 1 if no process matches.
    return [int(pid) for pid in re.findall(r"\b\d{1,9}\b", (await adb.try_shell("pidof", app_id)).text)]


@asynccontextmanager
async def follow_logs(adb: Adb, app_id: str) -> AsyncIterator[AsyncIterator[LogLine]]:
    # Filter locally: `--pid` stops matching after a restart, and `--uid` after a reinstall.
    # `adb logcat` waits for a missing device, whereas `adb shell` fails at once.
    async with stream_log_lines(adb.stream_lines("logcat -T 1 -v threadtime")) as lines:
        yield _filter_app_lines(adb, app_id, lines)


async def _filter_app_lines(adb: Adb, app_id: str, lines: AsyncIterator[str]) -> AsyncIterator[LogLine]:
    is_app_pid: dict[int, bool] = {}
    crash_header = None
    async for text in lines:
        if (line := parse_line(text)) is None:
            continue
        if line.tag == "ActivityManager" and (started := _STARTED.match(line.message)):
            # This also detects the app's secondary processes, and one that exits before `pidof` runs.
            is_app_pid[int(started[1])] = started[2] == app_id
        elif line.tag == "ActivityManager" and line.message.split()[:3] == ["ANR", "in", app_id]:
            yield line
        if line.pid not in is_app_pid:
            if len(is_app_pid) >= MAX_KNOWN_PIDS:
                app_pids = [pid for pid, is_app in is_app_pid.items() if is_app]
                is_app_pid = dict.fromkeys(app_pids[-MAX_KNOWN_PIDS // 2 :], True)
            is_app_pid |= {line.pid: False} | dict.fromkeys(await read_pids(adb, app_id), True)
        if is_app_pid[line.pid]:
            yield line
        elif line.crash:
            crash_header = line
        elif crash_header and crash_header.pid == line.pid and _mentions_app(line, app_id):
            # A crash log has the app's id only in its second line.
            is_app_pid[line.pid] = True
            yield crash_header
            yield line


def _mentions_app(line: LogLine, app_id: str) -> bool:
    if match := _CRASHED.match(line.message):
        return match[1] == app_id
    return f">>> {app_id} <<<" in line.message


async def read_crash_report(adb: Adb, app_id: str, pid: int) -> str:
    dump = await adb.try_shell("logcat", "-b", "crash", "-d", "-v", "threadtime")
    crashes: list[list[LogLine]] = []
    for line in filter(None, map(parse_line, dump.text.split("\n"))):
        if line.crash:
            crashes.append([line])
        # A native crash's backtrace comes from another process.
        elif crashes and (line.pid == crashes[-1][0].pid or line.tag == "DEBUG"):
            crashes[-1].append(line)
    for crash in reversed(crashes):
        if crash[0].pid == pid or (not pid and any(_mentions_app(line, app_id) for line in crash)):
            return "\n".join(line.message for line in crash[:MAX_CRASH_REPORT_LINES])
    return ""
