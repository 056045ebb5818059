"""OpenStep property lists, which simctl prints, and the subset of `plutil` that converts them."""

import json
import plistlib
import re
from collections.abc import Iterator
from pathlib import Path
from xml.parsers.expat import ExpatError

from simmux_daemon.demo.tools.console import Console, Exit

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\w$./:-]+|\S', re.DOTALL)


def format_openstep(value: object, indent: str = "") -> str:
    inner = indent + "    "
    if isinstance(value, dict):
        entries = "".join(
            f"{inner}{format_openstep(key)} = {format_openstep(item, inner)};\n" for key, item in sorted(value.items())
        )
        return f"{indent}{{\n{entries}{indent}}}"
    if isinstance(value, list):
        items = ",\n".join(inner + format_openstep(item) for item in value)
        return f"{indent}(\n{items}{chr(10) if items else ''}{indent})"
    text = str(value)
    if text.isascii() and text.isalnum():
        return text
    return re.sub(r"\\(.)", lambda escape: "\\U" if escape[1] == "u" else escape[0], json.dumps(text))


def _parse_value(token: str, tokens: Iterator[str]) -> object:
    if token == "{":
        entries = {}
        while (key := next(tokens)) != "}":
            _, entries[_parse_value(key, tokens)], _ = next(tokens), _parse_value(next(tokens), tokens), next(tokens)
        return entries
    if token == "(":
        return [_parse_value(item, tokens) for item in iter(lambda: next(tokens, ")"), ")") if item != ","]
    if token.startswith('"'):
        return json.loads(re.sub(r"\\(.)", lambda escape: "\\u" if escape[1] == "U" else escape[0], token))
    return token


def _load_plist(data: bytes) -> object:
    if data.lstrip().startswith((b"{", b"(")):
        tokens = iter(_TOKEN.findall(data.decode()))
        return _parse_value(next(tokens), tokens)
    return plistlib.loads(data)


def run_plutil(arguments: list[str], console: Console) -> None:
    if arguments[:4] != ["-convert", "json", "-o", "-"] or len(arguments) < 5:
        raise Exit(1, "plutil: the demo has only: -convert json -o - FILE")
    source = arguments[-1]
    try:
        value = _load_plist(console.stdin if source == "-" else Path(source).read_bytes())
        console.stdout(json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("/", "\\/").encode())
    except (OSError, ValueError, TypeError, ExpatError, StopIteration, RecursionError) as error:
        console.print(f"{'<stdin>' if source == '-' else source}: Property List error: {error}")
        raise Exit(1) from error
