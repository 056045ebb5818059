"""Programs that `simctl spawn` runs inside a simulator."""

import json
import re
import time
from collections.abc import Callable
from contextlib import aclosing
from pathlib import PurePosixPath

from simmux_daemon.demo.logs import format_unified_line, to_unified_fields
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.system import SYSTEM_PID, LogRecord
from simmux_daemon.demo.tools.console import Console, Exit, create_not_found_error, get_option

_AX_VALUES = {
    **dict.fromkeys(("reduce-motion", "show-borders", "reduce-transparency", "voiceover"), ("on", "off")),
    "color-filter": ("none", "grayscale", "red-green", "green-red", "blue-yellow"),
    "liquid-glass": ("clear", "tinted"),
}
_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "==": str.__eq__,
    "=": str.__eq__,
    "!=": str.__ne__,
    "CONTAINS": str.__contains__,
    "BEGINSWITH": str.startswith,
    "ENDSWITH": str.endswith,
}
_PREDICATE_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[()]|[^\s()"']+|\S""")

Fields = dict[str, object]


async def run_spawn(phone: Phone, argv: list[str], console: Console) -> None:
    match [PurePosixPath(argv[0]).name, *argv[1:]]:
        case ["serve-sim-ax-settings", *arguments]:
            _run_ax_settings(phone, arguments, console)
        case ["launchctl", "list"]:
            console.print("PID\tStatus\tLabel", f"{SYSTEM_PID}\t0\tcom.apple.SpringBoard", "-\t0\tcom.apple.siri")
            running = [app for app in phone.apps.values() if app.pid]
            console.print(*(f"{app.pid}\t0\tUIKitApplication:{app.id}[{app.uid:x}][rb-legacy]" for app in running))
        case ["defaults", "write", domain, key, *_, value]:
            phone.settings[f"{domain}/{key}"] = value
        case ["defaults", "delete", domain]:
            raise Exit(1, f"Domain ({domain}) not found.\nDefaults have not been changed.")
        case ["log", "stream" | "show" as verb, *arguments]:
            await _run_log(phone, verb, arguments, console)
        case _:
            raise create_not_found_error()


def _run_ax_settings(phone: Phone, arguments: list[str], console: Console) -> None:
    match arguments:
        case ["status"]:
            console.print(json.dumps({key: phone.settings[key] for key in _AX_VALUES}, separators=(",", ":")))
        case ["get", key] if key in _AX_VALUES:
            console.print(phone.settings[key])
        case ["set", key, value] if value in _AX_VALUES.get(key, ()):
            phone.settings[key] = value
        case ["get", _] | ["set", _, _]:
            raise Exit(1, f"invalid key or value: {' '.join(arguments[1:])}")
        case _:
            raise Exit(64, "usage: serve-sim-ax-settings get <key> | set <key> <value> | status")


def _evaluate_predicate(predicate: str, fields: Fields) -> bool:
    """Evaluate comparisons joined by AND, OR, NOT and parentheses. Raise LookupError for any other syntax."""
    tokens = _PREDICATE_TOKEN.findall(predicate)[::-1]

    def accept_token(*keywords: str) -> bool:
        return bool(tokens) and tokens[-1].upper() in keywords and bool(tokens.pop())

    def parse_or() -> bool:
        results = [parse_and()]
        while accept_token("OR", "||"):
            results.append(parse_and())
        return any(results)

    def parse_and() -> bool:
        results = [parse_term()]
        while accept_token("AND", "&&"):
            results.append(parse_term())
        return all(results)

    def parse_term() -> bool:
        if accept_token("NOT"):
            return not parse_term()
        if accept_token("("):
            result = parse_or()
            if not accept_token(")"):
                raise LookupError
            return result
        actual, operator, expected = str(fields[tokens.pop()]), tokens.pop().upper(), tokens.pop()
        expected = re.sub(r"\\(.)", r"\1", expected[1:-1]) if expected[0] in "\"'" else expected
        if operator.endswith("[C]"):
            actual, expected = actual.lower(), expected.lower()
        return _COMPARISONS[operator.removesuffix("[C]")](actual, expected)

    result = parse_or()
    if tokens:
        raise LookupError
    return result


def _get_predicate_fields(record: LogRecord) -> Fields:
    fields = to_unified_fields(record)
    process = PurePosixPath(str(fields["processImagePath"])).name
    return {**fields, "process": process, "sender": process, "composedMessage": record.message}


def _parse_history_start(arguments: list[str]) -> float:
    if last := re.fullmatch(r"(\d+)([smh]?)", get_option(arguments, "--last") or ""):
        return time.time() - int(last[1]) * {"m": 60, "h": 3600}.get(last[2], 1)
    start = re.fullmatch(r"@(\d+)", get_option(arguments, "--start") or "")
    return int(start[1]) if start else 0


async def _run_log(phone: Phone, verb: str, arguments: list[str], console: Console) -> None:
    predicate, level = get_option(arguments, "--predicate"), get_option(arguments, "--level")
    debug = level == "debug" or "--debug" in arguments
    hidden = () if debug else ("debug",) if level == "info" or "--info" in arguments else ("debug", "info")

    def print_record(record: LogRecord) -> None:
        fields = _get_predicate_fields(record)
        if record.level in hidden or (predicate and not _evaluate_predicate(predicate, fields)):
            return
        timestamp, level_letter = str(fields["timestamp"])[:23], str(fields["messageType"])[0]
        compact = f"{timestamp} {level_letter}  {fields['process']}[{record.pid}:1] {record.message}"
        console.print(format_unified_line(record) if get_option(arguments, "--style") == "ndjson" else compact)

    if predicate:
        try:
            _evaluate_predicate(predicate, _get_predicate_fields(phone.log.records[0]))
        except LookupError, RecursionError:
            raise Exit(64, f'log: Bad predicate (Unable to parse the format string "{predicate}")') from None
        console.print(f'Filtering the log data using "{predicate}"')
    if verb == "show":
        start = _parse_history_start(arguments)
        for record in phone.log.records:
            if record.time >= start:
                print_record(record)
        return
    async with aclosing(phone.log.follow_records(phone.log.latest_sequence)) as records:
        async for record in records:
            print_record(record)
