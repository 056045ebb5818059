"""scrcpy's wire formats, without I/O. Integers are big-endian."""

import re
import struct
from dataclasses import dataclass

from simmux_daemon.core.errors import create_limit_error
from simmux_daemon.media.limits import check_frame_size, check_image_size, create_corrupt_error

DEVICE_NAME_BYTES = 64
H264_CODEC_ID = b"h264"
VIDEO_HEADER_BYTES = 12
CLIPBOARD_HEADER_BYTES = 5
MAX_CLIPBOARD_BYTES = 2**18 - 14
RESET_VIDEO = b"\x11"
GET_CLIPBOARD = b"\x08\x00"

_MAX_CLIPBOARD_REPLY_BYTES = 2**18 - CLIPBOARD_HEADER_BYTES
_ACTIONS = {"down": 0, "up": 1, "move": 2, "cancel": 3}
_SESSION_FLAG, _CONFIG_FLAG = 0x80, 0x40
# Private-use characters that no key map has. Android's own start at U+EF00.
_FIRST_PING_CHARACTER, PING_MODULUS = 0xE000, 0x100
_PONG_LINE = re.compile(rb"\[server\] WARN: Could not inject char u\+e0([0-9a-f]{2})\s*")

Size = tuple[int, int]


@dataclass(frozen=True)
class SessionRecord:
    """Precedes the output of each new encoder."""

    size: Size


@dataclass(frozen=True)
class PacketHeader:
    payload_bytes: int
    # The packet has the SPS and the PPS instead of a frame.
    is_config: bool


def parse_video_header(header: bytes) -> SessionRecord | PacketHeader:
    _, width, last_field = struct.unpack(">III", header)
    if header[0] & _SESSION_FLAG:
        check_image_size(width, last_field)
        return SessionRecord((width, last_field))
    check_frame_size(last_field)
    return PacketHeader(last_field, bool(header[0] & _CONFIG_FLAG))


def parse_clipboard_header(header: bytes) -> int:
    """Return the text's length in bytes. simmux requests no other type of device message."""
    message_type, length = struct.unpack(">BI", header)
    if message_type != 0 or length > _MAX_CLIPBOARD_REPLY_BYTES:
        raise create_corrupt_error(f"a scrcpy device message has type {message_type} and {length} bytes")
    return int(length)


def encode_key(action: str, keycode: int, meta_state: int = 0) -> bytes:
    return struct.pack(">BBiii", 0, _ACTIONS[action], keycode, 0, meta_state)


def encode_text(text: str) -> bytes:
    data = text.encode()
    return struct.pack(">BI", 1, len(data)) + data


def encode_touch(action: str, finger: int, point: tuple[float, float], size: Size) -> bytes:
    """`point` is in fractions. The server drops the event unless `size` is that of its current video."""
    x, y = (min(round(fraction * length), length - 1) for fraction, length in zip(point, size, strict=True))
    pressure = 0xFFFF if action in ("down", "move") else 0
    return struct.pack(">BBqiiHHHII", 2, _ACTIONS[action], finger, x, y, *size, pressure, 0, 0)


def encode_set_clipboard(text: str, *, paste: bool) -> bytes:
    if len(data := text.encode()) > MAX_CLIPBOARD_BYTES:
        raise create_limit_error("The text for Android's clipboard", f"{MAX_CLIPBOARD_BYTES} bytes")
    return struct.pack(">BQ?I", 9, 0, paste, len(data)) + data


def encode_ping(number: int) -> bytes:
    """scrcpy has no ping, and acknowledges only a clipboard change. It does log each character that it cannot type."""
    return encode_text(chr(_FIRST_PING_CHARACTER + number % PING_MODULUS))


def parse_pong(log_line: bytes) -> int | None:
    """Return the ping's number modulo PING_MODULUS, or None for another line."""
    return int(match[1], 16) if (match := _PONG_LINE.fullmatch(log_line)) else None
