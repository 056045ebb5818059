"""Parses and formats the JSON of steps, flow files and waypoint files."""

import json

from simmux_daemon.core.errors import create_invalid_error, create_limit_error

MAX_DOCUMENT_CHARACTERS = 1_000_000
FORMAT_VERSION = 1

type Json = dict[str, Json] | list[Json] | str | int | float | bool | None


def _parse_float(literal: str) -> float | str:
    """Keep a literal that a float would alter as text, so that `{"type": 1.50}` types "1.50"."""
    return float(literal) if str(float(literal)) == literal else literal


def parse_json(text: str, source_name: str) -> Json:
    """Parse `text`, converting object keys to lower case and `_` to `-`."""
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise create_limit_error(source_name, f"{MAX_DOCUMENT_CHARACTERS} characters")

    def create_object(pairs: list[tuple[str, Json]]) -> Json:
        normalized = {key.strip().lower().replace("_", "-"): value for key, value in pairs}
        if len(normalized) < len(pairs):
            remedy = "Give each step an object of its own."
            raise create_invalid_error(f"{source_name} has an object with the same key twice.", remedy)
        return normalized

    try:
        text = text.removeprefix("\ufeff")
        parsed: Json = json.loads(text, object_pairs_hook=create_object, parse_float=_parse_float)
        json.dumps(parsed, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, column {error.colno}"
        remedy = "JSON takes straight double quotes, and no comments or trailing commas."
        raise create_invalid_error(f"{source_name} is not JSON: {error.msg}, at {position}.", remedy) from None
    except RecursionError, ValueError:
        problem = "is nested too deeply, or has a number out of range or an unpaired surrogate"
        raise create_invalid_error(f"{source_name} {problem}.") from None
    return parsed


def parse_file(text: str, source_name: str) -> dict[str, Json]:
    """Parse a versioned document. A bare list is treated as its `steps`."""
    document = parse_json(text, source_name)
    if not isinstance(document, dict):
        return {"steps": document}
    if (version := str(document.get("version", FORMAT_VERSION)).removesuffix(".0")) != str(FORMAT_VERSION):
        message = f"{source_name} has format version {version[:20]}, and this simmux reads {FORMAT_VERSION}."
        raise create_invalid_error(message, "Upgrade simmux.")
    return document


def format_file(steps: list[Json], **fields: Json) -> str:
    """Format one step per line, so that diffs are readable."""
    header = {"version": FORMAT_VERSION, **fields}
    lines = [f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)},\n" for key, value in header.items()]
    step_lines = ",".join(f"\n    {json.dumps(step, ensure_ascii=False)}" for step in steps)
    return f'{{\n{"".join(lines)}  "steps": [{step_lines}\n  ]\n}}\n'
