"""Validates the arguments of device actions."""

import json
import re

from simmux.v1.action_pb2 import Location
from simmux_daemon.core.errors import create_invalid_error, create_limit_error

MAX_APP_ID_CHARACTERS = 255
MAX_URL_CHARACTERS = 8192
MAX_CLIPBOARD_BYTES = 2**20
MAX_PUSH_BYTES = 4096
# The limit on the payload's source text, before whitespace is removed.
MAX_PUSH_SOURCE_CHARACTERS = 65536

_APP_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
# Excludes `example.com:8080/x`, whose host has the syntax of a scheme.
_SCHEME = re.compile(r"(?!(?:localhost|[\w-]+(?:\.[\w-]+)+):\d+(?:/|$))[A-Za-z][A-Za-z0-9+.-]*:")


def validate_app_id(text: str) -> str:
    text = text.strip()
    if len(text) > MAX_APP_ID_CHARACTERS or not _APP_ID.fullmatch(text):
        message = f"{text[:80]!r} is not an app id." if text else "No app was named."
        raise create_invalid_error(message, "Give a bundle id or a package name, such as com.example.app.")
    return text


def validate_url(text: str) -> str:
    text = text.strip()
    if len(text) > MAX_URL_CHARACTERS:
        raise create_limit_error("The URL", f"{MAX_URL_CHARACTERS} characters")
    if not _SCHEME.match(text):
        remedy = "Start it with one, as in https://example.com or myapp://home."
        raise create_invalid_error("The URL has no scheme.", remedy)
    if re.search(r"[\x00-\x1f\x7f]", text):
        remedy = "Remove it, or percent-encode it."
        raise create_invalid_error("The URL contains a line break or another control character.", remedy)
    return text


def validate_location(coordinates: Location) -> None:
    if not (abs(coordinates.latitude) <= 90 and abs(coordinates.longitude) <= 180):
        remedy = "Latitude (-90 to 90) comes before longitude (-180 to 180)."
        raise create_invalid_error("The location is out of range.", remedy)


def validate_clipboard(text: str) -> None:
    if len(text.encode()) > MAX_CLIPBOARD_BYTES:
        raise create_limit_error("The clipboard's text", "1 MiB")


def encode_push_payload(text: str) -> bytes:
    text = text.removeprefix("\ufeff").strip()
    if not text:
        remedy = 'Give its text, or JSON such as {"aps":{"alert":"Hello"}}.'
        raise create_invalid_error("The notification is empty.", remedy)
    size_error = create_limit_error("The push payload", f"{MAX_PUSH_BYTES} bytes", "APNs has the same limit.")
    if len(text) > MAX_PUSH_SOURCE_CHARACTERS:
        raise size_error
    try:
        payload = json.loads(text) if text.startswith("{") else {"aps": {"alert": text}}
        encoded = json.dumps(payload, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, column {error.colno}"
        raise create_invalid_error(f"The push payload is not JSON: {error.msg} at {position}.") from None
    except ValueError, RecursionError:
        message = "The push payload is nested too deeply, or contains a value that JSON does not allow."
        raise create_invalid_error(message) from None
    if not isinstance(payload.get("aps"), dict):
        raise create_invalid_error("The push payload has no `aps` object.", 'The minimum is {"aps":{"alert":"Hello"}}.')
    if len(encoded) > MAX_PUSH_BYTES:
        raise size_error
    return encoded
