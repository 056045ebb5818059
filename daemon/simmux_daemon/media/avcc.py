"""serve-sim's video body: length-prefixed envelopes that contain an avcC record, H.264 frames or a JPEG."""

from collections.abc import Iterator

from simmux_daemon.media import h264
from simmux_daemon.media.limits import check_frame_size, create_corrupt_error

DESCRIPTION, KEYFRAME, DELTA, SEED = 1, 2, 3, 4

_LENGTH_BYTES = 4


class EnvelopeReader:
    """Splits a body into envelopes, regardless of chunk boundaries."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, chunk: bytes) -> Iterator[tuple[int, bytes]]:
        """Yield the tag and payload of each envelope that `chunk` completes."""
        buffer = self._buffer
        buffer += chunk
        while len(buffer) >= _LENGTH_BYTES:
            length = int.from_bytes(buffer[:_LENGTH_BYTES])
            check_frame_size(length)
            end = _LENGTH_BYTES + length
            if len(buffer) < end:
                return
            envelope = (buffer[_LENGTH_BYTES], bytes(memoryview(buffer)[_LENGTH_BYTES + 1 : end])) if length else None
            del buffer[:end]
            if envelope:
                yield envelope


class AnnexBConverter:
    """Converts length-prefixed frames to Annex B, with the latest SPS and PPS before each keyframe."""

    def __init__(self) -> None:
        self._parameter_sets: list[bytes] = []
        self._length_bytes = _LENGTH_BYTES

    def set_description(self, record: bytes) -> None:
        """Read the parameter sets and the NAL length size from an avcC record."""
        if len(record) < 7 or record[0] != 1:
            raise create_corrupt_error("the video's description is not an avcC record")
        units, offset = [], 5
        for kind, count_mask in ((h264.SPS, 0x1F), (h264.PPS, 0xFF)):
            count = record[offset] & count_mask if offset < len(record) else 0
            if not count:
                raise create_corrupt_error("the video's description has no SPS or no PPS")
            offset += 1
            for _ in range(count):
                start = offset + 2
                offset = start + int.from_bytes(record[offset:start])
                if not start < offset <= len(record) or h264.get_nal_type(record[start:offset]) != kind:
                    raise create_corrupt_error("the video's description is malformed")
                units.append(record[start:offset])
        self._parameter_sets, self._length_bytes = units, (record[4] & 3) + 1

    def convert_frame(self, payload: bytes, keyframe: bool) -> bytes:
        view = memoryview(payload)
        units: list[bytes | memoryview] = [b"", *self._parameter_sets] if keyframe else [b""]
        offset = 0
        while offset < len(payload):
            start = offset + self._length_bytes
            offset = start + int.from_bytes(view[offset:start])
            if not start < offset <= len(payload):
                raise create_corrupt_error("a NAL unit's length is inconsistent with its frame")
            units.append(view[start:offset])
        return h264.START_CODE.join(units)
