"""The single connection to a device's video. It reconnects, numbers and caches frames, and tracks the stream state."""

import asyncio
import logging
import time
from typing import Protocol

from simmux.v1.device_pb2 import Orientation
from simmux.v1.screen_pb2 import Format, Status, StreamState
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import Backoff, ChangeNotifier, cancel, enforce_timeout, spawn
from simmux_daemon.device.interfaces import FrameSource
from simmux_daemon.media import h264
from simmux_daemon.media.limits import check_frame_size, create_corrupt_error
from simmux_daemon.screen.pipeline.packet import Packet, RateMeter, VideoFormat
from simmux_daemon.screen.pipeline.ref_counter import RefCounter
from simmux_daemon.screen.pipeline.timeouts import ScreenTimeouts

# Fits serve-sim's longest GOP of 300 frames. These limits also bound the decoding work for a late viewer.
MAX_CACHE_FRAMES = 320
MAX_CACHE_BYTES = 8 * 1024 * 1024
# Well above Android's usual 600 frames. A longer GOP, as in WebRTC, ends only on a keyframe request.
ENDLESS_GOP_FRAMES = 1000
# The minimum interval between requests: each can restart the source's encoder for all of its clients.
KEYFRAME_REQUEST_SECONDS = 2.0
# All viewers acknowledge the same frame once per interval: an acknowledgement costs as much CPU as a frame.
ACK_SECONDS = 0.14

log = logging.getLogger(__name__)


class FeedListener(Protocol):
    def on_packet(self, packet: Packet) -> None: ...

    def on_feed_change(self) -> None:
        """Called when the stream state or the rotation changes."""


class Feed:
    def __init__(self, name: str, source: FrameSource, timeouts: ScreenTimeouts) -> None:
        self._name, self._source, self._timeouts = name, source, timeouts
        self.users = RefCounter(self._start_connection, self._stop_connection, timeouts.linger)
        # Immutable, so that a listener can be removed during iteration.
        self._listeners: tuple[FeedListener, ...] = ()
        self.changed = ChangeNotifier()
        self.meter = RateMeter()
        self.reconnect_count = 0

        self.state: StreamState.ValueType = StreamState.STREAM_STATE_CONNECTING
        self.cause: SimmuxError | None = None
        self.orientation: Orientation.ValueType = Orientation.ORIENTATION_UNSPECIFIED
        self.rotation_degrees = 0
        self.latest: Packet | None = None
        # The frames since the last keyframe. Empty once they have exceeded the cache limits.
        self.cache: list[Packet] = []
        self.cache_bytes = 0
        # The current or previous GOP exceeded the cache, so only a running decoder can provide the current frame.
        self.has_long_gop = False
        # Decoding this GOP indefinitely would cost more than requesting a keyframe when one is needed.
        self.has_endless_gop = False
        self._gop_frame_count = 0

        self._sequence = 0
        self._next_ack_at = 0.0
        self._format: VideoFormat | None = None
        self._keyframe_requested_at = -KEYFRAME_REQUEST_SECONDS
        self._keyframe_timer: asyncio.TimerHandle | None = None
        self._task: asyncio.Task[None] | None = None
        self._first_frame_timeout: asyncio.Timeout | None = None
        self._still_timer: asyncio.TimerHandle | None = None

    def add_listener(self, listener: FeedListener) -> None:
        self._listeners += (listener,)

    def remove_listener(self, listener: FeedListener) -> None:
        self._listeners = tuple(other for other in self._listeners if other is not listener)

    @property
    def close_error(self) -> SimmuxError | None:
        return self.cause if self.state == StreamState.STREAM_STATE_GONE else None

    def get_status(self) -> Status:
        return Status(state=self.state, cause=self.cause.to_proto() if self.cause else None)

    def create_format(self, video_format: VideoFormat) -> Format:
        return Format(
            codec=video_format.codec,
            width=video_format.width,
            height=video_format.height,
            rendition=video_format.rendition,
            rotation_degrees=self.rotation_degrees,
            orientation=self.orientation,
        )

    def raise_if_stalled(self) -> None:
        """Raise if the feed is closed or stalled, which makes `latest` stale."""
        if self.close_error:
            raise self.close_error
        if self.cause:
            message = f"The video of {self._name} has stalled. {self.cause.message}"
            raise SimmuxError(Reason.REASON_SOURCE_STALLED, message, self.cause.remedy)

    async def get_current_packet(self) -> Packet:
        """Return the latest non-provisional packet. The caller must hold a reference to `users`."""
        # Exceeds the connection's own timeout, whose error is more specific.
        seconds = self._timeouts.first_frame + 1
        async with enforce_timeout(seconds, "Getting the current frame", reason=Reason.REASON_SOURCE_STALLED):
            await self.changed.wait_until(lambda: self.cause or (self.latest and not self.latest.provisional))
        self.raise_if_stalled()
        assert self.latest
        return self.latest

    def request_keyframe(self) -> None:
        """Defer a request that exceeds the rate limit instead of dropping it: the source may send no other keyframe."""
        self._cancel_keyframe_timer()
        now = time.monotonic()
        if (delay := self._keyframe_requested_at + KEYFRAME_REQUEST_SECONDS - now) > 0:
            self._keyframe_timer = asyncio.get_running_loop().call_later(delay, self.request_keyframe)
        else:
            self._keyframe_requested_at = now
            self._source.request_keyframe()

    def _cancel_keyframe_timer(self) -> None:
        if self._keyframe_timer:
            self._keyframe_timer.cancel()

    async def close(self, cause: SimmuxError) -> None:
        self.state, self.cause = StreamState.STREAM_STATE_GONE, cause
        self._notify_listeners()
        self.users.close()
        if self._task:
            await asyncio.wait([self._task])

    # FrameSink methods, called by the source.

    def push_frame(self, data: bytes, keyframe: bool, provisional: bool = False) -> None:
        if not self.users.is_running:
            return
        check_frame_size(len(data))
        if keyframe:
            if (sps := h264.find_sps(data)) is None:
                raise create_corrupt_error("a keyframe has no SPS")
            self._format = VideoFormat(sps.codec, sps.width, sps.height)
            data = h264.declare_zero_reorder(data)
        elif self._format is None:
            return
        now = time.monotonic()
        self._sequence += 1
        if wants_ack := now >= self._next_ack_at:
            self._next_ack_at = now + ACK_SECONDS
        packet = Packet(data, keyframe, self._format, self._sequence, now, provisional, wants_ack)
        if keyframe:
            self._cancel_keyframe_timer()
            self.has_long_gop = self.has_long_gop and not self.cache
            self.cache, self.cache_bytes, self._gop_frame_count = [], 0, 0
        if keyframe or self.cache:
            self.cache.append(packet)
            self.cache_bytes += len(data)
        is_cache_full = len(self.cache) > MAX_CACHE_FRAMES or self.cache_bytes > MAX_CACHE_BYTES
        self._gop_frame_count += 1
        self.has_endless_gop = self._gop_frame_count > ENDLESS_GOP_FRAMES
        self.has_long_gop = is_cache_full or (self.has_long_gop and not self.has_endless_gop)
        follows_provisional = self.latest is not None and self.latest.provisional
        self.latest = packet
        self.meter.add_frame(now, len(data))
        if not provisional and (follows_provisional or self.state != StreamState.STREAM_STATE_LIVE):
            self._mark_live()
        for listener in self._listeners:
            listener.on_packet(packet)
        if is_cache_full:
            # Clear the cache only after the listeners ran: the decoder starts from it.
            self.cache, self.cache_bytes = [], 0

    def set_orientation(self, orientation: Orientation.ValueType, rotation_degrees: int) -> None:
        if (orientation, rotation_degrees) != (self.orientation, self.rotation_degrees):
            self.orientation, self.rotation_degrees = orientation, rotation_degrees
            self._notify_listeners()

    # The connection.

    def _start_connection(self) -> None:
        # Reset a GONE state: the host still lists the device, so it may have restarted.
        self.state, self.cause = StreamState.STREAM_STATE_CONNECTING, None
        self._task = spawn(self._keep_connected(self._task), f"feed {self._name}")

    def _stop_connection(self) -> None:
        if self._task:
            self._task.cancel()
        self._cancel_keyframe_timer()
        self.latest, self._format, self.has_long_gop = None, None, False
        self.cache, self.cache_bytes = [], 0
        self._set_state(StreamState.STREAM_STATE_CONNECTING)

    async def _keep_connected(self, previous: asyncio.Task[None] | None) -> None:
        if previous:
            # The previous task may still be disconnecting, and a source allows one connection at a time.
            try:
                await asyncio.wait([previous])
            except asyncio.CancelledError:
                await cancel(previous)
                raise
        backoff = Backoff()
        while True:
            cause = await self._stream_until_failure()
            if cause.reason == Reason.REASON_DEVICE_NOT_RUNNING:
                self._set_state(StreamState.STREAM_STATE_GONE, cause)
                self.users.stop()
                return
            if not self.cause or self.cause.message != cause.message:
                log.warning("video of %s stalled: %s", self._name, cause.message)
                self._set_state(StreamState.STREAM_STATE_STALLED, cause)
            self.reconnect_count += 1
            await backoff.wait()

    async def _stream_until_failure(self) -> SimmuxError:
        """Stream until the source fails, and return the cause."""
        self._format = None
        try:
            async with asyncio.timeout(self._timeouts.first_frame) as self._first_frame_timeout:
                await self._source.stream(self)
        except SimmuxError as error:
            return error
        except TimeoutError:
            return SimmuxError(
                Reason.REASON_SOURCE_STALLED,
                f"The source sent no frame within {self._timeouts.first_frame:g} s.",
                "simmux keeps retrying. `simmux doctor` checks the host.",
            )
        except Exception:
            log.exception("the video source of %s crashed", self._name)
            return SimmuxError(Reason.REASON_INTERNAL, "The video source crashed.", "See the daemon's log.")
        finally:
            self._first_frame_timeout = None
        return SimmuxError(Reason.REASON_SOURCE_STALLED, "The source ended its stream.")

    def _mark_live(self) -> None:
        if self._first_frame_timeout and not self._first_frame_timeout.expired():
            self._first_frame_timeout.reschedule(None)
        self._set_state(StreamState.STREAM_STATE_LIVE)
        self._check_stillness()

    def _check_stillness(self) -> None:
        """Re-arm the timer once per `still` timeout, which is cheaper than resetting it on each frame."""
        assert self.latest
        if (remaining := self.latest.received_at + self._timeouts.still - time.monotonic()) > 0:
            self._still_timer = asyncio.get_running_loop().call_later(remaining + 0.001, self._check_stillness)
        else:
            self._set_state(StreamState.STREAM_STATE_STILL)

    def _set_state(self, state: StreamState.ValueType, cause: SimmuxError | None = None) -> None:
        if self._still_timer:
            self._still_timer.cancel()
        if not self.close_error:
            self.state, self.cause = state, cause
            self._notify_listeners()

    def _notify_listeners(self) -> None:
        self.changed.notify_all()
        for listener in self._listeners:
            listener.on_feed_change()
