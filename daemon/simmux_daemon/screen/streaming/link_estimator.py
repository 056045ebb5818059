"""Estimates a viewer's bandwidth and round-trip time from its acknowledgements.

Transports buffer seconds of video before they apply backpressure, so only acknowledgements can bound the latency.
"""

from collections import deque
from typing import NamedTuple

# The initial window: about one keyframe.
FIRST_WINDOW_BYTES = 128 * 1024
MIN_WINDOW_BYTES = 4 * 1024
MAX_WINDOW_BYTES = 16 * 1024 * 1024
# A longer round trip counts as queueing, which dominates the first measurement on a slow link.
MAX_ROUND_TRIP_SECONDS = 0.5
# Routes change, so the minimum round trip expires after one or two of these periods.
ROUND_TRIP_MEMORY_SECONDS = 15.0
# A frame that is acknowledged this long after the round-trip time was queued.
LATE_SECONDS = 0.1
# Sending pauses while a frame is unacknowledged for this long beyond the round-trip time.
OVERDUE_SECONDS = 0.16
# A bitrate measurement needs this much continuous queueing, so a single pause of the viewer produces none.
MEASURE_SECONDS = 0.4


class _SentFrame(NamedTuple):
    sequence: int
    sent_at: float
    # Cumulative, including this frame.
    total_bytes: int


class AckSample(NamedTuple):
    """The measurements from one acknowledgement."""

    sent_at: float
    is_late: bool
    # The link's capacity in bit/s, if this acknowledgement completed a measurement.
    bitrate: float | None


class LinkEstimator:
    def __init__(self) -> None:
        # Only the frames that request an acknowledgement.
        self._in_flight: deque[_SentFrame] = deque()
        self._sent_bytes = self._last_request_bytes = self._received_bytes = 0
        self._window = FIRST_WINDOW_BYTES
        self._round_trip = self._recent_round_trip = MAX_ROUND_TRIP_SECONDS
        self._round_trip_expires_at = 0.0
        self._queued_since: tuple[float, int] | None = None

    @property
    def bytes_in_flight(self) -> int:
        return self._sent_bytes - self._received_bytes

    def can_send(self, now: float) -> bool:
        """Once this is false, only an acknowledgement makes it true again."""
        return not self._in_flight or (
            self._sent_bytes - self._received_bytes < self._window
            and now - self._in_flight[0].sent_at < self._round_trip + OVERDUE_SECONDS
        )

    def needs_ack(self, size: int) -> bool:
        """Return whether a frame of `size` bytes must request an acknowledgement to keep the window advancing."""
        return 2 * (self._sent_bytes + size - self._last_request_bytes) > self._window

    def record_sent(self, sequence: int, size: int, now: float, wants_ack: bool) -> None:
        self._sent_bytes += size
        if wants_ack:
            self._last_request_bytes = self._sent_bytes
            self._in_flight.append(_SentFrame(sequence, now, self._sent_bytes))

    def record_ack(self, sequence: int, now: float) -> AckSample | None:
        newest = None
        while self._in_flight and self._in_flight[0].sequence <= sequence:
            newest = self._in_flight.popleft()
        if newest is None:
            return None
        was_in_flight, acked_bytes = self.bytes_in_flight, newest.total_bytes - self._received_bytes
        self._received_bytes = newest.total_bytes
        self._update_round_trip(now - newest.sent_at, now)
        if now - newest.sent_at > self._round_trip + LATE_SECONDS:
            return AckSample(newest.sent_at, True, self._measure_bitrate(now))
        self._queued_since = None
        if 3 * was_in_flight > self._window:
            self._window = min(self._window + acked_bytes, MAX_WINDOW_BYTES)
        return AckSample(newest.sent_at, False, None)

    def _update_round_trip(self, seconds: float, now: float) -> None:
        if now >= self._round_trip_expires_at:
            self._round_trip_expires_at = now + ROUND_TRIP_MEMORY_SECONDS
            self._round_trip, self._recent_round_trip = self._recent_round_trip, MAX_ROUND_TRIP_SECONDS
        if seconds < self._recent_round_trip:
            self._recent_round_trip = seconds
            self._round_trip = min(self._round_trip, seconds)

    def _measure_bitrate(self, now: float) -> float | None:
        """While frames are queued, they are acknowledged at the link's capacity."""
        bitrate = None
        if self._queued_since and (seconds := now - self._queued_since[0]) >= MEASURE_SECONDS:
            bitrate = 8 * (self._received_bytes - self._queued_since[1]) / seconds
            self._window = max(MIN_WINDOW_BYTES, int(bitrate / 8 * (self._round_trip + 1.5 * LATE_SECONDS)))
        elif not self._in_flight:
            # A queue that drained before it could be measured must not be refilled in one burst.
            self._window = min(self._window, FIRST_WINDOW_BYTES)
        if not self._in_flight:
            self._queued_since = None
        elif bitrate or not self._queued_since:
            self._queued_since = (now, self._received_bytes)
        return bitrate
