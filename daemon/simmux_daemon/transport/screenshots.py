"""Validates a server's screenshot, and rotates it upright."""

import asyncio
import io
import struct

from PIL import Image

from simmux_daemon.media.limits import check_image_size, create_corrupt_error

_PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"


def read_png_size(data: bytes) -> tuple[int, int] | None:
    if len(data) < len(_PNG_START) + 8 or not data.startswith(_PNG_START):
        return None
    width, height = struct.unpack_from(">II", data, len(_PNG_START))
    check_image_size(width, height)
    return width, height


async def rotate_png_upright(data: bytes, rotation_degrees: int = 0) -> bytes | None:
    """Apply the video's rotation. Return None if `data` is not a PNG, or if its orientation is ambiguous."""
    # Only some servers rotate a screenshot, and its size reveals only a rotation of 90 or 270 degrees.
    if rotation_degrees == 180 or not (size := read_png_size(data)):
        return None
    width, height = size
    return await asyncio.to_thread(_rotate_png, data, rotation_degrees) if rotation_degrees and width < height else data


def _rotate_png(data: bytes, rotation_degrees: int) -> bytes:
    output = io.BytesIO()
    try:
        Image.open(io.BytesIO(data)).rotate(-rotation_degrees, expand=True).save(output, "PNG", compress_level=1)
    except OSError, SyntaxError, ValueError:
        raise create_corrupt_error("its screenshot is a corrupt PNG") from None
    return output.getvalue()
