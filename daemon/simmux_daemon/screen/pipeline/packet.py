"""An encoded frame, serialized once and shared by all viewers."""

import time
from collections import deque
from typing import NamedTuple

from simmux.v1.screen_pb2 import Frame, WatchResponse

METER_SECONDS = 2.0


class VideoFormat(NamedTuple):
    codec: str
    width: int
    height: int
    rendition: bool = False


class Packet:
    __slots__ = ("format", "keyframe", "provisional", "received_at", "sequence", "wants_ack", "wire")

    def __init__(
        self,
        data: bytes,
        keyframe: bool,
        format: VideoFormat,
        sequence: int,
        received_at: float,
        provisional: bool,
        wants_ack: bool,
    ) -> None:
        self.keyframe = keyframe
        self.format = format
        self.sequence = sequence
        # The monotonic time at which the frame reached the daemon.
        self.received_at = received_at
        self.provisional = provisional
        self.wants_ack = wants_ack
        response = WatchResponse()
        frame = response.frame
        frame.data, frame.sequence, frame.time_us = data, sequence, int(received_at * 1e6)
        if keyframe or provisional or wants_ack:
            frame.keyframe, frame.provisional, frame.wants_ack = keyframe, provisional, wants_ack
        self.wire = response.SerializeToString()

    @property
    def data(self) -> bytes:
        """Parsed from `wire`, so that a cache stores each frame only once."""
        return WatchResponse.FromString(self.wire).frame.data

    def serialize_with(self, changes: Frame) -> bytes:
        """Return `wire` with `changes` merged into its frame."""
        response = WatchResponse.FromString(self.wire)
        response.frame.MergeFrom(changes)
        return response.SerializeToString()


class RateMeter:
    """Measures frames and bits per second over the last METER_SECONDS."""

    def __init__(self) -> None:
        self._frames: deque[tuple[float, int]] = deque()

    def add_frame(self, now: float, size: int) -> None:
        self._frames.append((now, size))
        while self._frames[0][0] < now - METER_SECONDS:
            self._frames.popleft()

    def get_rates(self, seconds: float = METER_SECONDS) -> tuple[float, float]:
        since = time.monotonic() - seconds
        sizes = [size for received_at, size in self._frames if received_at >= since]
        return len(sizes) / seconds, 8 * sum(sizes) / seconds
