"""Reads the untrusted JSON fields of a tree source, and infers those that it lacks."""

import json
import re

from simmux_daemon.ui.tree import MAX_COORDINATE, Node, create_tree_error

_PASSWORD = re.compile(r"pass(word|code|phrase)|\bpin\b", re.IGNORECASE)


def load_json(reply: bytes) -> object:
    try:
        return json.loads(reply)
    except ValueError, RecursionError:
        raise create_tree_error("the reply is not JSON, or is nested too deeply.") from None


def read_object(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise create_tree_error("the reply has a node that is not a JSON object.")
    return value


def read_string(value: object) -> str:
    # JSON can encode an unpaired surrogate, which protobuf rejects.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def read_coordinate(value: object) -> float:
    """Return 0 for an invalid coordinate: UIKit reports infinity for a view without a frame."""
    return value if isinstance(value, int | float) and abs(value) <= MAX_COORDINATE else 0


def is_password_like(field: Node) -> bool:
    """Detect a password field by its name, or by a value of bullets whose last character may be visible."""
    is_masked = field.value.startswith(("•", "●")) and not field.value[:-1].strip("•●")
    return is_masked or bool(_PASSWORD.search(f"{field.identifier} {field.label}"))
