"""Converts settings, permissions and locations to and from their command-line names."""

import re
from collections.abc import Mapping

from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

from simmux.enums import get_enum_names
from simmux.v1.action_pb2 import Location, Permission, PermissionState, Settings
from simmux_daemon.core.errors import create_invalid_error

_KEYS = {field.name: field.name.replace("_", "-") for field in Settings.DESCRIPTOR.fields}
_KEYS |= {"text_size": "textsize", "voice_over": "voiceover"}
SETTING_KEYS = tuple(_KEYS.values())

_BOOLEAN_CHOICES = {"on": True, "off": False}
_SYNONYMS = {
    **dict.fromkeys(("true", "yes", "enabled", "1"), "on"),
    **dict.fromkeys(("false", "no", "disabled", "0"), "off"),
    "default": "large",
    "landscape": "landscapeleft",
    "upsidedown": "portraitupsidedown",
    "greyscale": "grayscale",
    "colourfilter": "colorfilter",
    "grant": "allow",
    "revoke": "deny",
}
_PERMISSION_STATES = {
    "allow": PermissionState.PERMISSION_STATE_ALLOWED,
    "deny": PermissionState.PERMISSION_STATE_DENIED,
    "reset": PermissionState.PERMISSION_STATE_UNDECIDED,
}


def format_setting(settings: Settings, field: str) -> str:
    value = getattr(settings, field)
    return next(name for name, choice in _get_choices(field).items() if choice == value)


def create_settings(field: str, text: str) -> Settings:
    """Return Settings with `field` parsed from `text`, or empty Settings if `text` is not a valid value."""
    settings, choices = Settings(), _get_choices(field)
    if name := _find_choice_name(text, choices):
        setattr(settings, field, choices[name])
    return settings


def describe_settings(settings: Settings) -> dict[str, str]:
    return {_KEYS[field.name]: format_setting(settings, field.name) for field, _ in settings.ListFields()}


def check_settings(settings: Settings) -> None:
    for field, value in settings.ListFields():
        if value not in (choices := _get_choices(field.name)).values():
            remedy = f"Use one of: {', '.join(choices)}."
            raise create_invalid_error(f"{value} is not a value of {_KEYS[field.name]}.", remedy)


def parse_key(key: str) -> str:
    return _parse_choice(key, {name: name for name in SETTING_KEYS}, "a setting")


def parse_setting(key: str, value: str) -> Settings:
    field = _parse_choice(key, {name: field for field, name in _KEYS.items()}, "a setting")
    _parse_choice(value, _get_choices(field), f"a value of {_KEYS[field]}")
    return create_settings(field, value)


def parse_permission(name: str) -> Permission.ValueType:
    return _parse_choice(name, get_enum_names(Permission), "a permission")


def parse_permission_state(action: str) -> PermissionState.ValueType:
    return _parse_choice(action, _PERMISSION_STATES, "a permission action")


def parse_location(text: str) -> Location | None:
    if _normalize_name(text) in ("clear", "none", "off"):
        return None
    try:
        latitude, longitude = map(float, text.split(","))
    except ValueError:
        remedy = "Give latitude and longitude, as 48.858,2.294, or `clear`."
        raise create_invalid_error("The location is invalid.", remedy) from None
    return Location(latitude=latitude, longitude=longitude)


def summarize_url(url: str) -> str:
    """Return the scheme, plus the host of an HTTP(S) URL. The rest, and a deep link's host, can be secret."""
    if web_match := re.match(r"(https?://)(?:[^/?#\\]*@)?([\w.-]+(?::\d+)?)(?:[/?#]|$)", url.strip(), re.IGNORECASE):
        return web_match[1] + web_match[2]
    return scheme[0] if (scheme := re.match(r"[A-Za-z][A-Za-z0-9+.-]*:", url.strip())) else ""


def _get_choices(field: str) -> Mapping[str, int]:
    enum = Settings.DESCRIPTOR.fields_by_name[field].enum_type
    return get_enum_names(EnumTypeWrapper(enum)) if enum else _BOOLEAN_CHOICES


def _normalize_name(text: str) -> str:
    return re.sub(r"[\s_-]", "", text).lower()


def _find_choice_name(text: str, choices: Mapping[str, object]) -> str | None:
    normalized = _SYNONYMS.get(_normalize_name(text), _normalize_name(text))
    return next((name for name in choices if _normalize_name(name) == normalized), None)


def _parse_choice[T](text: str, choices: Mapping[str, T], description: str) -> T:
    if (name := _find_choice_name(text, choices)) is None:
        raise create_invalid_error(f"{text[:60]!r} is not {description}.", f"Use one of: {', '.join(choices)}.")
    return choices[name]
