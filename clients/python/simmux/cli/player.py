"""H.264 NAL units that make `simmux watch | ffplay -` work without options. None changes the image."""

_START_CODE = b"\x00\x00\x00\x01"
_DELIMITER = _START_CODE + b"\x09\xf0"
_END_OF_SEQUENCE = _START_CODE + b"\x0a"
# FFmpeg probes this many bytes, or 5 s of video, before it shows anything. A still screen sends neither.
_PROBE_BYTES = 5_000_000


class PlayerStream:
    """Returns the bytes to write for each stream event."""

    def __init__(self) -> None:
        # The clockwise rotation that makes the frames upright.
        self.rotation_degrees = 0
        self._has_started = self._is_idle = False

    def wrap_frame(self, data: bytes) -> bytes:
        if self.rotation_degrees:
            data = _build_orientation_sei(self.rotation_degrees) + data
        if not self._has_started:
            data += _START_CODE + b"\x0c" + b"\xff" * _PROBE_BYTES + b"\x80"
        self._has_started, self._is_idle = True, False
        return data

    def mark_idle(self) -> bytes:
        """Return a delimiter, because a player buffers a frame until the next one starts."""
        if self._is_idle or not self._has_started:
            return b""
        self._is_idle = True
        return _DELIMITER

    def finish_stream(self) -> bytes:
        """Return an end-of-sequence unit, without which a trailing delimiter is reported as a damaged frame."""
        return _END_OF_SEQUENCE if self._is_idle else b""


def _build_orientation_sei(clockwise: int) -> bytes:
    """Build an SEI message (H.264 D.1.27): no flips, an anticlockwise rotation in 1/65536 turns, this frame only."""
    anticlockwise = (360 - clockwise) * 0x10000 // 360
    return _START_CODE + b"\x06\x2f\x03" + (anticlockwise << 5 | 0b10100).to_bytes(3) + b"\x80"
