"""RTCP feedback from a video receiver: reports, retransmission requests and packet arrival times."""

import struct
from collections.abc import Sequence

from simmux_daemon.media.rtp import unwrap_sequence

# Limits one congestion feedback message to the size of a datagram.
MAX_FEEDBACK_PACKETS = 400

_SENDER_REPORT, _RECEIVER_REPORT, _TRANSPORT_FEEDBACK, _PAYLOAD_FEEDBACK = 200, 201, 205, 206
_NACK, _ARRIVALS, _PICTURE_LOSS = 1, 15, 1
_OWN_SSRC = 1
_TICKS_PER_SECOND, _TICKS_PER_REFERENCE = 4000, 256
_STATUSES_PER_CHUNK = 7


def is_rtcp(datagram: bytes) -> bool:
    return 192 <= datagram[1] <= 223


def parse_sender_report_time(compound: bytes) -> int | None:
    """Return the middle 32 bits of a leading sender report's NTP time, which a receiver report echoes."""
    return int.from_bytes(compound[10:14]) if len(compound) >= 28 and compound[1] == _SENDER_REPORT else None


def _build_packet(kind: int, count: int, ssrc: int, body: bytes = b"") -> bytes:
    body += bytes(-len(body) % 4)
    return struct.pack(">BBHII", 0x80 | count, kind, 2 + len(body) // 4, _OWN_SSRC, ssrc) + body


def build_receiver_report(
    ssrc: int, highest: int, lost_fraction: float, lost: int, sender_time: int, delay: float
) -> bytes:
    losses = min(255, max(0, int(lost_fraction * 256))) << 24 | min(max(lost, 0), 0x7FFFFF)
    body = struct.pack(">5I", losses, highest & 0xFFFFFFFF, 0, sender_time, int(delay * 65536) & 0xFFFFFFFF)
    return _build_packet(_RECEIVER_REPORT, 1, ssrc, body)


def build_pli(ssrc: int) -> bytes:
    return _build_packet(_PAYLOAD_FEEDBACK, _PICTURE_LOSS, ssrc)


def build_nack(ssrc: int, sequences: Sequence[int]) -> bytes:
    """`sequences` ascend and may wrap. Each entry has one sequence number and a bitmask of the next 16."""
    entries: list[list[int]] = []
    for sequence in sequences:
        if entries and 0 < (distance := (sequence - entries[-1][0]) & 0xFFFF) <= 16:
            entries[-1][1] |= 1 << (distance - 1)
        else:
            entries.append([sequence & 0xFFFF, 0])
    return _build_packet(_TRANSPORT_FEEDBACK, _NACK, ssrc, b"".join(struct.pack(">HH", *entry) for entry in entries))


class ArrivalLog:
    """Transport-wide congestion feedback. Without it, libwebrtc needs almost a minute to reach its bitrate."""

    def __init__(self) -> None:
        self._arrival_times: dict[int, float] = {}
        self._next_sequence: int | None = None
        self._message_count = 0

    def record_arrival(self, sequence: int, seconds: float) -> None:
        if self._next_sequence is None:
            self._next_sequence = sequence
        if (number := unwrap_sequence(sequence, self._next_sequence)) >= self._next_sequence:
            self._arrival_times[number] = seconds

    def build_feedback(self, ssrc: int) -> bytes | None:
        """Build one message for unreported packets (draft-holmer-rmcat-transport-wide-cc-extensions-01)."""
        if not self._arrival_times or self._next_sequence is None:
            return None
        earliest = min(self._arrival_times)
        first = max(self._next_sequence, earliest - MAX_FEEDBACK_PACKETS + 1)
        self._next_sequence = min(max(self._arrival_times) + 1, first + MAX_FEEDBACK_PACKETS)
        reference = int(self._arrival_times[earliest] * _TICKS_PER_SECOND) // _TICKS_PER_REFERENCE
        previous = reference * _TICKS_PER_REFERENCE
        statuses, deltas = [], bytearray()
        for number in range(first, self._next_sequence):
            if (seconds := self._arrival_times.pop(number, None)) is None:
                statuses.append(0)
                continue
            delta = min(max(int(seconds * _TICKS_PER_SECOND) - previous, -0x8000), 0x7FFF)
            previous += delta
            # A status is also the length of its delta.
            statuses.append(1 if 0 <= delta <= 0xFF else 2)
            deltas += delta.to_bytes(statuses[-1], signed=statuses[-1] == 2)
        chunks = b"".join(
            (
                0xC000 | sum(s << (12 - 2 * i) for i, s in enumerate(statuses[index : index + _STATUSES_PER_CHUNK]))
            ).to_bytes(2)
            for index in range(0, len(statuses), _STATUSES_PER_CHUNK)
        )
        self._message_count += 1
        head = struct.pack(
            ">HHI", first & 0xFFFF, len(statuses), (reference & 0xFFFFFF) << 8 | self._message_count & 0xFF
        )
        return _build_packet(_TRANSPORT_FEEDBACK, _ARRIVALS, ssrc, head + chunks + deltas)
