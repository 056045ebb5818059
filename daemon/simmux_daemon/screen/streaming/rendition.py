"""Video that the daemon encodes once for all viewers with the same spec."""

import asyncio
import logging
import time
from collections.abc import Callable
from functools import partial

import av

from simmux_daemon.core.tasks import spawn, suppress_timeout
from simmux_daemon.screen.pipeline.decoder import Decoder
from simmux_daemon.screen.pipeline.image import DecodedFrame
from simmux_daemon.screen.pipeline.packet import Packet, RateMeter, VideoFormat
from simmux_daemon.screen.pipeline.workers import RENDITION_BUDGET, CpuBudget
from simmux_daemon.screen.streaming.encoders import (
    H264RenditionEncoder,
    JpegRenditionEncoder,
    RenditionEncoder,
    RenditionSpec,
)

# A keyframe that one viewer requests is sent to every viewer of the rendition.
KEYFRAME_GAP_SECONDS = 0.25
RETRY_SECONDS = 1.0

PacketCallback = Callable[[Packet], None]

log = logging.getLogger(__name__)


class Rendition:
    """Always encodes the newest frame, so a shortage of CPU lowers only the frame rate."""

    def __init__(self, spec: RenditionSpec, decoder: Decoder, budget: CpuBudget) -> None:
        self._spec, self._decoder, self._budget = spec, decoder, budget
        self.subscribers: list[PacketCallback] = []
        self.meter = RateMeter()
        self.format: VideoFormat | None = None
        self._encoder = self._create_encoder()
        self._encoded_sequence = 0
        self._needs_keyframe = False
        self._keyframe_allowed_at = 0.0
        self._task = spawn(self._encode_frames(), f"rendition {spec}")

    def add_subscriber(self, on_packet: PacketCallback) -> None:
        """`on_packet` next receives a keyframe of the current frame, even if the screen is still."""
        self.subscribers.append(on_packet)
        self._needs_keyframe = True
        self._decoder.changed.notify_all()

    def close(self) -> None:
        self._task.cancel()

    def _create_encoder(self) -> RenditionEncoder:
        return JpegRenditionEncoder(self._spec) if self._spec.jpeg else H264RenditionEncoder(self._spec)

    async def _encode_frames(self) -> None:
        with self._decoder.users.hold_reference():
            while True:
                frame = await self._wait_for_frame()
                started_at = time.monotonic()
                try:
                    available_at = await self._encode_and_publish(frame, started_at)
                except av.FFmpegError:
                    log.exception("encoding a rendition failed")
                    self._encoder, self._needs_keyframe = self._create_encoder(), True
                    available_at = started_at + RETRY_SECONDS
                await asyncio.sleep(max(available_at, started_at + 1 / self._spec.fps) - time.monotonic())

    async def _wait_for_frame(self) -> DecodedFrame:
        """Wait for a new frame, or return the same one when a keyframe or a sharp re-encode is due."""
        while True:
            frame = self._decoder.latest
            due_times = [self._keyframe_allowed_at] if self._needs_keyframe else []
            # A decoder that is catching up does not indicate a stable screen.
            due_times += [self._encoder.reencode_at] if self._encoder.reencode_at and self._decoder.is_current else []
            timeout = min(due_times) - time.monotonic() if due_times and frame else None
            if frame and (frame.sequence > self._encoded_sequence or (timeout is not None and timeout <= 0)):
                return frame
            async with suppress_timeout(timeout):
                await self._decoder.changed.wait()

    async def _encode_and_publish(self, frame: DecodedFrame, now: float) -> float:
        keyframe = self._needs_keyframe and now >= self._keyframe_allowed_at
        encoded, available_at = await self._budget.run(partial(self._encoder.encode_frame, frame, keyframe))
        self._encoded_sequence = frame.sequence
        if encoded:
            if encoded.keyframe:
                self._needs_keyframe = False
                self._keyframe_allowed_at = now if self._spec.jpeg else now + KEYFRAME_GAP_SECONDS
            self.format = encoded.format
            self.meter.add_frame(now, len(encoded.data))
            packet = Packet(*encoded, frame.sequence, frame.received_at, frame.provisional, wants_ack=True)
            for on_packet in tuple(self.subscribers):
                on_packet(packet)
        return available_at


class RenditionPool:
    """A device's renditions. Each exists while it has a subscriber."""

    def __init__(self, decoder: Decoder, budget: CpuBudget = RENDITION_BUDGET) -> None:
        self._decoder, self._budget = decoder, budget
        self.by_spec: dict[RenditionSpec, Rendition] = {}

    def subscribe(self, spec: RenditionSpec, on_packet: PacketCallback) -> None:
        if spec not in self.by_spec:
            self.by_spec[spec] = Rendition(spec, self._decoder, self._budget)
        self.by_spec[spec].add_subscriber(on_packet)

    def unsubscribe(self, spec: RenditionSpec, on_packet: PacketCallback) -> None:
        subscribers = self.by_spec[spec].subscribers
        subscribers.remove(on_packet)
        if not subscribers:
            self.by_spec.pop(spec).close()
