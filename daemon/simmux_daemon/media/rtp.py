"""RTP video: reorders packets (RFC 3550) and assembles H.264 (RFC 6184) or VP8 (RFC 7741) frames."""

import struct
from collections.abc import Callable
from typing import NamedTuple

from simmux_daemon.media import h264
from simmux_daemon.media.limits import check_frame_size

# Packets buffered behind a missing one. Beyond this limit, the missing packet counts as lost.
MAX_WAITING_PACKETS = 4096
MAX_NACKED_PACKETS = 256

_HEADER = struct.Struct(">BBHII")
_ONE_BYTE_EXTENSIONS = b"\xbe\xde"
_STAP_A, _FU_A = 24, 28


class Packet(NamedTuple):
    payload_type: int
    marker: bool
    sequence: int
    timestamp: int
    ssrc: int
    # The sequence number for congestion feedback, from the only header extension that simmux offers.
    transport_sequence: int | None
    payload: bytes


def parse_packet(data: bytes) -> Packet:
    """Raise ValueError if `data` is malformed."""
    if len(data) < _HEADER.size:
        raise ValueError("short RTP packet")
    flags, kind, sequence, timestamp, ssrc = _HEADER.unpack_from(data)
    start = _HEADER.size + 4 * (flags & 0x0F)
    transport_sequence = None
    if flags & 0x10:
        extension = start
        start += 4 + 4 * int.from_bytes(data[extension + 2 : extension + 4])
        if start > extension + 4 and data.startswith(_ONE_BYTE_EXTENSIONS, extension):
            transport_sequence = int.from_bytes(data[extension + 5 : extension + 7])
    end = len(data) - (data[-1] if flags & 0x20 else 0)
    if flags >> 6 != 2 or start > end:
        raise ValueError("malformed RTP packet")
    return Packet(kind & 0x7F, kind > 0x7F, sequence, timestamp, ssrc, transport_sequence, data[start:end])


def unwrap_sequence(sequence: int, reference: int) -> int:
    """Return the number nearest to `reference` whose low 16 bits are `sequence`."""
    return reference + ((sequence - reference + 0x8000) & 0xFFFF) - 0x8000


def _depacketize_h264(payload: bytes) -> bytes:
    kind = payload[0] & 0x1F
    if kind == _FU_A:
        if payload[1] & 0x80:
            return h264.START_CODE + bytes([payload[0] & 0xE0 | payload[1] & 0x1F]) + payload[2:]
        return payload[2:]
    if kind != _STAP_A:
        return h264.START_CODE + payload
    units, offset = [], 1
    while offset < len(payload):
        start = offset + 2
        offset = start + int.from_bytes(payload[offset:start])
        if not start < offset <= len(payload):
            raise IndexError
        units.append(payload[start:offset])
    return h264.to_annex_b(*units)


def _starts_h264_keyframe(payload: bytes) -> bool:
    """Both servers send an SPS before each keyframe. Without one, a slice is not known to start its frame."""
    fragment = _depacketize_h264(payload)
    return fragment.startswith(h264.START_CODE) and h264.SPS in map(h264.get_nal_type, h264.split_nal_units(fragment))


def _depacketize_vp8(payload: bytes) -> bytes:
    offset = 1
    if payload[0] & 0x80:
        fields, offset = payload[1], 2
        if fields & 0x80:
            offset += 2 if payload[offset] & 0x80 else 1
        offset += bool(fields & 0x40) + bool(fields & 0x30)
    return payload[offset:]


def is_vp8_keyframe(frame: bytes) -> bool:
    return bool(frame) and not frame[0] & 1


def _starts_vp8_keyframe(payload: bytes) -> bool:
    return payload[0] & 0x17 == 0x10 and is_vp8_keyframe(_depacketize_vp8(payload))


class Codec(NamedTuple):
    """Both functions raise IndexError for a malformed payload."""

    depacketize: Callable[[bytes], bytes]
    starts_keyframe: Callable[[bytes], bool]


H264 = Codec(_depacketize_h264, _starts_h264_keyframe)
VP8 = Codec(_depacketize_vp8, _starts_vp8_keyframe)


class FrameAssembler:
    """Emits each frame on its last packet. After a loss, emits nothing until the next keyframe."""

    def __init__(self, codec: Codec, on_frame: Callable[[bytes], None], on_loss: Callable[[], None]) -> None:
        self._codec, self._on_frame, self._on_loss = codec, on_frame, on_loss
        self.is_awaiting_keyframe = True
        # Unwrapped sequence numbers.
        self.next_sequence = self.highest_sequence = -1
        self._waiting: dict[int, Packet] = {}
        self._fragments: list[bytes] = []
        self._frame_bytes = self._timestamp = 0

    @property
    def is_incomplete(self) -> bool:
        """Whether packets are known to be in flight or lost."""
        return bool(self._waiting or self._fragments)

    def push_packet(self, packet: Packet) -> None:
        if self.next_sequence < 0:
            self.next_sequence = self.highest_sequence = packet.sequence
        sequence = unwrap_sequence(packet.sequence, self.highest_sequence)
        if sequence > self.highest_sequence:
            self.highest_sequence = sequence
        if sequence == self.next_sequence:
            self.next_sequence += 1
            self._append_packet(packet)
        elif sequence > self.next_sequence:
            self._waiting[sequence] = packet
            if self.highest_sequence - self.next_sequence > MAX_WAITING_PACKETS:
                self.skip_to_keyframe()
        if self._waiting:
            self._drain_waiting()

    def list_missing_sequences(self) -> list[int]:
        """Return the oldest sequence numbers that have not arrived."""
        expected = range(self.next_sequence, self.highest_sequence)
        return [number & 0xFFFF for number in expected if number not in self._waiting][:MAX_NACKED_PACKETS]

    def skip_to_keyframe(self) -> None:
        """Discard the incomplete frames, and resume at a keyframe."""
        self._discard_frame()
        while self._waiting:
            self.next_sequence = min(self._waiting)
            self._drain_waiting()
            if not self.is_awaiting_keyframe:
                return

    def _drain_waiting(self) -> None:
        while packet := self._waiting.pop(self.next_sequence, None):
            self.next_sequence += 1
            self._append_packet(packet)

    def _append_packet(self, packet: Packet) -> None:
        if not packet.payload:
            return
        follows_unmarked = bool(self._fragments) and packet.timestamp != self._timestamp
        try:
            if follows_unmarked and self._codec.starts_keyframe(packet.payload):
                # When libwebrtc has a keyframe, it abandons the frame being sent, without a sequence gap.
                self._fragments, self._frame_bytes, follows_unmarked = [], 0, False
            if self.is_awaiting_keyframe and not self._codec.starts_keyframe(packet.payload):
                return
            fragment = self._codec.depacketize(packet.payload)
        except IndexError:
            self._discard_frame()
            return
        self.is_awaiting_keyframe = False
        if follows_unmarked:
            self._emit_frame()
        self._timestamp = packet.timestamp
        self._fragments.append(fragment)
        self._frame_bytes += len(packet.payload)
        check_frame_size(self._frame_bytes)
        if packet.marker:
            self._emit_frame()

    def _emit_frame(self) -> None:
        frame = b"".join(self._fragments)
        self._fragments, self._frame_bytes = [], 0
        self._on_frame(frame)

    def _discard_frame(self) -> None:
        self._fragments, self._frame_bytes, self.is_awaiting_keyframe = [], 0, True
        self._on_loss()
