"""serve-emu's video message: one Annex B access unit, with an optional SEMU header."""

from simmux_daemon.media.limits import create_corrupt_error

_MAGIC = b"SEMU"
_HEADER_BYTES = {b"\x01": 16, b"\x02": 24}


def extract_access_unit(message: bytes) -> bytes:
    """Strip the header: its keyframe flag is redundant, and its timestamps use another machine's clock."""
    if not message.startswith(_MAGIC):
        return message
    version = message[4:5]
    if version not in _HEADER_BYTES:
        raise create_corrupt_error(f"a frame has SEMU version {int.from_bytes(version)}, and simmux supports 1 and 2")
    if len(message) <= _HEADER_BYTES[version]:
        raise create_corrupt_error("a SEMU message contains no frame")
    return message[_HEADER_BYTES[version] :]
