"""The UI server's messages: one JSON object a line."""

import json
from dataclasses import dataclass

from simmux_daemon.ui.readers.fields import read_string
from simmux_daemon.ui.tree import MAX_DEPTH, MAX_NODES

VERSION = 1
_MAX_ERROR_CHARACTERS = 200


@dataclass(frozen=True)
class Greeting:
    is_compatible: bool


@dataclass(frozen=True)
class ChangeEvent:
    pass


@dataclass(frozen=True)
class Reply:
    request_id: int
    xml: bytes = b""
    is_truncated: bool = False
    error: str = ""


def encode_dump_request(request_id: int) -> bytes:
    request = {"id": request_id, "op": "dump", "maxDepth": MAX_DEPTH, "maxNodes": MAX_NODES}
    return json.dumps(request).encode() + b"\n"


def encode_set_text_request(request_id: int, text: str) -> bytes:
    return json.dumps({"id": request_id, "op": "setText", "text": text}).encode() + b"\n"


def parse_message(line: bytes) -> Greeting | ChangeEvent | Reply | None:
    """Return None for any other line: some devices' runtimes print warnings to standard output."""
    try:
        message = json.loads(line)
    except ValueError, RecursionError:
        return None
    match message:
        case {"ready": True}:
            return Greeting(message.get("protocol") == VERSION)
        case {"event": "changed"}:
            return ChangeEvent()
        case {"id": int(request_id), "ok": True, "xml": str(xml)}:
            return Reply(request_id, xml.encode(errors="replace"), message.get("truncated") is True)
        case {"id": int(request_id), "ok": True}:
            return Reply(request_id)
        case {"id": int(request_id)}:
            error = f"{read_string(message.get('error'))} {read_string(message.get('detail'))}".strip()
            return Reply(request_id, error=error[:_MAX_ERROR_CHARACTERS] or "no error code")
    return None
