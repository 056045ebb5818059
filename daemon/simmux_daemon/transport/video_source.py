"""Base classes of frame sources: they forward only decodable frames, and distinguish stillness from a stall."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from simmux.v1.device_pb2 import Orientation
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import ChangeNotifier, enforce_timeout, race
from simmux_daemon.device.interfaces import FrameSink
from simmux_daemon.media import h264


@dataclass(frozen=True)
class SourceTimeouts:
    """A video source's timeouts, in seconds."""

    # The silence after which the source's liveness is checked, and the timeout of that check.
    silence: float = 2.0
    response: float = 4.0
    # For a keyframe: until the first retry (longer than serve-emu's cool-down), and until the stream is stalled.
    keyframe_retry: float = 2.0
    keyframe: float = 20.0
    # For H.264 after serve-sim's JPEG seed: until the seed is forwarded, and until MJPEG is used in the meantime.
    seed: float = 0.3
    mjpeg: float = 4.0
    # For H.264 from a source that has no usable MJPEG. A cold encoder takes about 7 s.
    h264: float = 15.0
    # The silence after which an HTTP body is reopened, which is the only way to check its liveness.
    reopen: float = 15.0


def create_stalled_error(message: str) -> SimmuxError:
    return SimmuxError(
        Reason.REASON_SOURCE_STALLED, message, "simmux reconnects automatically. If this persists, run `simmux doctor`."
    )


class FrameForwarder:
    """Validates the frames of one connection, and forwards them to the sink."""

    def __init__(self, sink: FrameSink) -> None:
        self.sink = sink
        self.size = (0, 0)
        # Whether a non-provisional frame has been forwarded.
        self.has_started = False
        self.last_received_at = time.monotonic()
        # When the wait for a keyframe started, or None if no keyframe is needed.
        self.keyframe_needed_at: float | None = self.last_received_at
        self._keyframe_notifier = ChangeNotifier()
        self.on_resize: Callable[[], None] = lambda: None
        self._gate = h264.FrameGate()
        self._orientation: tuple[Orientation.ValueType, int] | None = None

    @property
    def is_current(self) -> bool:
        """Whether the last forwarded frame is the source's latest, as far as is known."""
        return not self._gate.is_awaiting_keyframe

    async def wait_until_current(self) -> None:
        await self._keyframe_notifier.wait_until(lambda: self.is_current)

    def forward_frame(self, access_unit: bytes) -> None:
        self.last_received_at = time.monotonic()
        if not (accepted := self._gate.filter_frame(access_unit)):
            if self._gate.is_awaiting_keyframe:
                self.require_keyframe()
            return
        data, keyframe = accepted
        if keyframe:
            self.keyframe_needed_at, self.has_started = None, True
            self._update_size(data)
            self._keyframe_notifier.notify_all()
        self.sink.push_frame(data, keyframe)

    def forward_provisional_frame(self, keyframe: bytes) -> None:
        self._update_size(keyframe)
        self.sink.push_frame(keyframe, True, provisional=True)

    def set_orientation(self, orientation: Orientation.ValueType, rotation_degrees: int) -> None:
        if (orientation, rotation_degrees) != self._orientation:
            self._orientation = orientation, rotation_degrees
            self.sink.set_orientation(orientation, rotation_degrees)

    def require_keyframe(self) -> None:
        self.keyframe_needed_at = self.keyframe_needed_at or time.monotonic()

    def mark_frame_lost(self) -> None:
        """Forward nothing until the next keyframe."""
        self._gate.mark_frame_lost()
        self.require_keyframe()

    def _update_size(self, keyframe: bytes) -> None:
        if (sps := h264.find_sps(keyframe)) and (sps.width, sps.height) != self.size:
            self.size = sps.width, sps.height
            self.on_resize()


class VideoTransport(ABC):
    """One protocol for receiving video, for the lifetime of one connection."""

    forwarder: FrameForwarder

    @abstractmethod
    async def receive_video(self) -> None:
        """Forward frames until cancelled, or raise SimmuxError."""

    @abstractmethod
    def request_keyframe(self) -> None:
        """Send one request. `VideoSource` retries if no keyframe arrives."""

    @abstractmethod
    async def check_liveness(self) -> None:
        """Return once this connection is known to be alive, or raise SimmuxError."""


class VideoSource(ABC):
    """A `FrameSource` whose subclass selects a transport for each connection."""

    def __init__(self, name: str, timeouts: SourceTimeouts | None = None) -> None:
        self.timeouts = timeouts or SourceTimeouts()
        self._name = name
        self._transport: VideoTransport | None = None
        self._requested_at = 0.0

    @abstractmethod
    async def connect(self, forwarder: FrameForwarder) -> None:
        """Select a transport, and await `run_transport` with it."""

    @abstractmethod
    async def check_capture(self) -> None:
        """Raise SimmuxError unless the server is still capturing the device."""

    async def capture_screenshot(self) -> bytes | None:
        return None

    async def stream(self, sink: FrameSink) -> None:
        try:
            await self.connect(FrameForwarder(sink))
        except SimmuxError as error:
            if error.reason == Reason.REASON_HOST_UNAVAILABLE:
                raise create_stalled_error(error.message) from None
            raise

    async def run_transport(self, transport: VideoTransport) -> None:
        # Connecting implies a keyframe request.
        self._transport, self._requested_at = transport, time.monotonic()
        try:
            await race(transport.receive_video(), self._supervise_transport(transport))
        finally:
            self._transport = None
        raise create_stalled_error(f"{self._name} ended the video.")

    def request_keyframe(self) -> None:
        if self._transport and self._transport.forwarder.keyframe_needed_at is None:
            self._transport.forwarder.require_keyframe()
            self._send_keyframe_request(self._transport)

    async def check_liveness(self) -> None:
        if not self._transport:
            raise create_stalled_error(f"The video from {self._name} is not connected.")
        try:
            await self._check_transport(self._transport, until_current=True)
        except SimmuxError as error:
            if error.reason == Reason.REASON_DEVICE_NOT_RUNNING:
                raise
            raise create_stalled_error(error.message) from None

    def _send_keyframe_request(self, transport: VideoTransport) -> None:
        self._requested_at = time.monotonic()
        transport.request_keyframe()

    async def _check_transport(self, transport: VideoTransport, *, until_current: bool = False) -> None:
        operation = f"Checking the liveness of {self._name}"
        async with enforce_timeout(self.timeouts.response, operation, reason=Reason.REASON_SOURCE_STALLED):
            await self.check_capture()
            await transport.check_liveness()
            if until_current:
                await transport.forwarder.wait_until_current()

    async def _supervise_transport(self, transport: VideoTransport) -> None:
        forwarder, timeouts = transport.forwarder, self.timeouts
        checked_at = 0.0
        while True:
            await asyncio.sleep(min(timeouts.silence, timeouts.keyframe_retry) / 4)
            now = time.monotonic()
            if (needed_at := forwarder.keyframe_needed_at) is not None:
                if now - needed_at > timeouts.keyframe:
                    raise create_stalled_error(f"{self._name} sent no keyframe for {timeouts.keyframe:g} s.")
                # Double the retry interval: each request restarts Android's encoder, and a slow restart must finish.
                requested_at = max(needed_at, self._requested_at)
                if now - requested_at > timeouts.keyframe_retry + requested_at - needed_at:
                    self._send_keyframe_request(transport)
            if forwarder.has_started and now - max(forwarder.last_received_at, checked_at) > timeouts.silence:
                last_received_at = forwarder.last_received_at
                try:
                    await self._check_transport(transport)
                except SimmuxError:
                    # Frames that arrived during the check prove liveness.
                    if forwarder.last_received_at == last_received_at:
                        raise
                checked_at = time.monotonic()
