"""The JSON Schema of a verb's arguments, and their validation for the CLI and MCP."""

import json
from collections.abc import Mapping
from typing import Any

from simmux.errors import create_invalid_error
from simmux.verbs.table import Param, Verb

Arguments = dict[str, Any]

_JSON_TYPES: dict[str, dict[str, object]] = {
    "steps": {"type": "array", "items": {"type": "object"}},
    "vars": {"type": "object", "additionalProperties": {"type": "string"}},
}


def build_schema(verb: Verb) -> dict[str, object]:
    required = [param.name for param in verb.params if param.required]
    return {
        "type": "object",
        "properties": {param.name: _build_property(param, param in verb.own_params) for param in verb.params},
        **({"required": required} if required else {}),
        "additionalProperties": False,
    }


def _build_property(param: Param, has_description: bool) -> dict[str, object]:
    """The common parameters have no description: the server's instructions describe them once."""
    property_schema = dict(_JSON_TYPES.get(param.kind, {"type": param.kind}))
    if param.choices:
        property_schema["enum"] = list(param.choices)
    if param.bounds and param.bounds[1] <= 10_000:
        property_schema["minimum"], property_schema["maximum"] = param.bounds
    if has_description and param.help:
        property_schema["description"] = param.help
    return property_schema


def validate_arguments(verb: Verb, given: Mapping[str, object]) -> Arguments:
    """Return the arguments that are set, with `steps` as JSON text. Errors omit values, which may be secrets."""
    params = {param.name: param for param in verb.params}
    if unknown := [repr(name[:40]) for name in given if name not in params]:
        raise create_invalid_error(
            f"{verb.name} does not take {', '.join(unknown[:5])}.", f"It takes: {', '.join(params)}."
        )
    arguments = {
        name: _validate_value(params[name], value)
        for name, value in given.items()
        # Models send null or "" for a parameter that they mean to omit.
        if value is not None and (value != "" or params[name].required)
    }
    for param in verb.params:
        if param.required and param.name not in arguments:
            raise create_invalid_error(f"{verb.name} needs `{param.name}`.", f"For example: {verb.examples[0]}")
    return arguments


def _validate_value(param: Param, value: object) -> object:
    match param.kind, value:
        case "string", str(text) if param.choices:
            if (choice := text.strip().lower()) in param.choices:
                return choice
        case "string" | "steps", str(text):
            return _require_unicode(param, text)
        case "steps", list():
            return _require_unicode(param, json.dumps(value, ensure_ascii=False))
        case "boolean", bool():
            return value
        case "integer" | "number", int(number) | float(number) if not isinstance(value, bool) and param.bounds:
            if param.bounds[0] <= number <= param.bounds[1] and (param.kind == "number" or number == int(number)):
                return number if param.kind == "number" else int(number)
        case "vars", dict(values) if all(type(item) in (str, int) for item in values.values()):
            return {_require_unicode(param, name): _require_unicode(param, str(item)) for name, item in values.items()}
    raise create_invalid_error(
        f"`{param.name}` must be {describe_expected_value(param)}.", f"{param.help}." if param.help else ""
    )


def describe_expected_value(param: Param) -> str:
    if param.choices:
        return f"one of {', '.join(param.choices)}"
    if param.bounds:
        return f"a {'whole ' if param.kind == 'integer' else ''}number from {param.bounds[0]} to {param.bounds[1]}"
    return {"boolean": "true or false", "steps": "a list of steps", "vars": "an object of strings"}.get(
        param.kind, "a string"
    )


def _require_unicode(param: Param, text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise create_invalid_error(f"`{param.name}` is not valid Unicode.", "Give it as UTF-8.") from None
    return text
