"""Selects and paces the video of one Watch or Attach stream.

A viewer subscribes to the source or to a rendition, and switches only at a keyframe. A lagging viewer costs no work
until it can receive a frame again. It then drops its queue and resumes from the current frame.
"""

import asyncio
import os
import time
from collections import deque
from collections.abc import Awaitable, Callable

from simmux.v1.screen_pb2 import AttachResponse, Frame, Status, StreamState, VideoLimits, WatchResponse
from simmux_daemon.core.errors import SimmuxError, create_limit_error
from simmux_daemon.screen.pipeline.decoder import Decoder
from simmux_daemon.screen.pipeline.feed import MAX_CACHE_BYTES, Feed
from simmux_daemon.screen.pipeline.packet import Packet, VideoFormat
from simmux_daemon.screen.pipeline.timeouts import ScreenTimeouts
from simmux_daemon.screen.streaming.bitrate_ladder import BitrateLadder
from simmux_daemon.screen.streaming.encoders import BURST_SECONDS, RenditionSpec
from simmux_daemon.screen.streaming.link_estimator import LinkEstimator
from simmux_daemon.screen.streaming.rendition import RenditionPool

MAX_QUEUE_BYTES = 2 * MAX_CACHE_BYTES
MAX_QUEUED_REPLIES = 256
# A cache this small reaches the viewer sooner than a new keyframe could be encoded.
SHORT_REPLAY_FRAMES, SHORT_REPLAY_BYTES = 30, 512 * 1024
# A rendition can encode a keyframe at any time, so its viewers skip sooner, unless their queue is smaller than that
# keyframe.
RENDITION_LAG_SECONDS, RENDITION_FROZEN_SECONDS = 0.4, 10.0
# A viewer leaves the source when its link would need longer than this to drain the backlog.
MAX_DRAIN_SECONDS = 0.5
# Multiplies the lag limits during a cache replay: aborting it makes the daemon decode the same frames.
CATCH_UP_TOLERANCE_FACTOR = 3
# No source is faster, so a `max_fps` of at least this is no limit.
SOURCE_FPS = 60


class Viewer:
    def __init__(
        self,
        feed: Feed,
        decoder: Decoder,
        renditions: RenditionPool,
        timeouts: ScreenTimeouts,
        limits: VideoLimits,
        paced: bool,
    ) -> None:
        self._feed, self._decoder, self._renditions, self._timeouts = feed, decoder, renditions, timeouts
        self.limits = limits
        self._link = LinkEstimator() if paced else None
        self._ladder = BitrateLadder()

        # At most one of these two is set. With neither, the viewer is unsubscribed.
        self._on_source = False
        self._spec: RenditionSpec | None = None
        self._has_rendition_keyframe = False
        # When it subscribed to the source, or when its rendition queue was last empty.
        self._current_at = 0.0
        # Frames before this sequence came from the cache.
        self._catch_up_until = 0
        self._queue: deque[Packet] = deque()
        self._queued_bytes = 0

        self._sent_sequence = 0
        self._sent_format: VideoFormat | None = None
        self._sent_orientation = (0, 0)
        self._sent_status: tuple[int, SimmuxError | None] | None = None
        self._replies: deque[AttachResponse] = deque()
        # A reply, format or status may be pending. One flag keeps the per-frame check cheap.
        self._has_control_message = True
        self._close_error: SimmuxError | None = None
        self._is_stopping = False
        self._failure: BaseException | None = None
        self._wakeup: asyncio.Future[None] | None = None

    async def run(self, send: Callable[[bytes], Awaitable[None]]) -> None:
        """Send serialized responses until `stop` is called. Raise when the device stops."""
        loop = asyncio.get_running_loop()
        with self._feed.users.hold_reference():
            self._feed.add_listener(self)
            self._close_error = self._feed.close_error
            try:
                while True:
                    message = (self._has_control_message and self._take_control_message()) or self._take_frame_message()
                    if message:
                        await send(message)
                    elif self._is_stopping:
                        break
                    else:
                        self._wakeup = loop.create_future()
                        await self._wakeup
            finally:
                self._feed.remove_listener(self)
                self._unsubscribe()
        if self._failure:
            raise self._failure

    # From the client.

    def handle_ack(self, sequence: int) -> None:
        now = time.monotonic()
        if not self._link or not (sample := self._link.record_ack(sequence, now)):
            return
        if sample.bitrate and not self.limits.jpeg:
            self._handle_congestion(sample.bitrate, self._link.bytes_in_flight, now)
        # After unsubscribing, `on_packet` returns the viewer to the source at the source's next keyframe.
        if self._ladder.is_constrained and self._ladder.step_up(sample, self._get_source_bitrate(), now):
            self._unsubscribe()
        if self._queue or self._is_unsubscribed:
            self._wake_sender()

    def set_limits(self, limits: VideoLimits) -> None:
        self.limits = limits
        spec = RenditionSpec.from_limits(limits, self._ladder.rung)
        if not (self._on_source and self._may_pass_through()) and self._spec != spec:
            self._unsubscribe()
            self._wake_sender()

    def request_keyframe(self) -> None:
        if self._on_source:
            self._feed.request_keyframe()
        else:
            self._unsubscribe()
            self._wake_sender()

    def send_reply(self, response: AttachResponse) -> None:
        if len(self._replies) < MAX_QUEUED_REPLIES:
            self._replies.append(response)
            self.on_feed_change()
        else:
            self.stop(create_limit_error("The number of unread replies", MAX_QUEUED_REPLIES, "Read the responses."))

    def stop(self, failure: BaseException | None = None) -> None:
        self._is_stopping, self._failure = True, self._failure or failure
        self._wake_sender()

    # Callbacks of the feed and of renditions.

    def on_packet(self, packet: Packet) -> None:
        if not packet.keyframe:
            if self._on_source:
                self._enqueue_source_packet(packet)
            elif self._spec and self._feed.has_endless_gop and self._may_pass_through():
                self._feed.request_keyframe()
        # A viewer that is waiting for its first frame subscribes here, or it would miss a burst.
        elif self._may_pass_through() and not (self._is_unsubscribed and self._sent_sequence):
            if not self._on_source:
                self._unsubscribe()
                self._on_source = True
            self._enqueue_source_packet(packet)
        elif not self._spec:
            # The viewer is unsubscribed, or the frame size now exceeds its limits.
            self._unsubscribe()
            self._wake_sender()

    def on_feed_change(self) -> None:
        self._has_control_message, self._close_error = True, self._close_error or self._feed.close_error
        self._wake_sender()

    def _enqueue_rendition_packet(self, packet: Packet) -> None:
        assert self._spec
        now = time.monotonic()
        if not self._queue:
            self._current_at = now
        is_heavy = 8 * self._queued_bytes > BURST_SECONDS * self._spec.bitrate
        if now - self._current_at > (RENDITION_LAG_SECONDS if is_heavy else RENDITION_FROZEN_SECONDS):
            self._unsubscribe()
            return
        if packet.keyframe:
            self._queue.clear()
            self._queued_bytes, self._has_rendition_keyframe = 0, True
        if self._has_rendition_keyframe:
            self._enqueue_packet(packet)

    def _enqueue_source_packet(self, packet: Packet) -> None:
        if self._queue and ((packet.keyframe and self._is_lagging(packet)) or self._queued_bytes > MAX_QUEUE_BYTES):
            self._unsubscribe()
        else:
            self._enqueue_packet(packet)

    def _is_lagging(self, newest: Packet) -> bool:
        lag_seconds = newest.received_at - max(self._queue[0].received_at, self._current_at)
        return lag_seconds > self._timeouts.viewer_lag * self._tolerance_factor

    def _enqueue_packet(self, packet: Packet) -> None:
        self._queue.append(packet)
        self._queued_bytes += len(packet.wire)
        self._wake_sender()

    # Video selection.

    @property
    def _is_unsubscribed(self) -> bool:
        return not self._on_source and self._spec is None

    @property
    def _tolerance_factor(self) -> int:
        return CATCH_UP_TOLERANCE_FACTOR if self._sent_sequence < self._catch_up_until else 1

    def _may_pass_through(self) -> bool:
        limits, latest = self.limits, self._feed.latest
        if latest is None or self._ladder.is_constrained or limits.jpeg or 0 < limits.max_fps < SOURCE_FPS:
            return False
        return not 0 < limits.max_edge < max(latest.format.width, latest.format.height)

    def _subscribe(self) -> None:
        feed = self._feed
        if feed.latest is None:
            return
        self._current_at = time.monotonic()
        if self._may_pass_through() and self._may_replay():
            self._on_source, self._catch_up_until = True, feed.latest.sequence
            self._queue.extend(feed.cache)
            self._queued_bytes = sum(len(packet.wire) for packet in self._queue)
        else:
            self._spec = RenditionSpec.from_limits(self.limits, self._ladder.rung)
            self._renditions.subscribe(self._spec, self._enqueue_rendition_packet)
            # Start it now, so that the next viewer's `has_capacity` check counts this decoder.
            self._start_decoder()

    def _start_decoder(self) -> None:
        self._decoder.users.acquire()
        self._decoder.users.release()

    def _may_replay(self) -> bool:
        cache = self._feed.cache
        if not cache or cache[0].sequence <= self._sent_sequence:
            return False
        is_light = self._feed.cache_bytes - len(cache[0].wire) <= SHORT_REPLAY_BYTES
        if (is_light and len(cache) <= SHORT_REPLAY_FRAMES) or not self._decoder.has_capacity:
            return True
        if self._link and self._decoder.latest and not is_light:
            return False
        # The cache must be decoded somewhere. Unless the daemon already has, a new viewer decodes it as fast.
        return not self._sent_sequence and not self._feed.has_long_gop

    def _unsubscribe(self) -> None:
        if self._spec:
            self._renditions.unsubscribe(self._spec, self._enqueue_rendition_packet)
        self._on_source, self._spec, self._has_rendition_keyframe = False, None, False
        self._queue.clear()
        self._queued_bytes = self._catch_up_until = 0

    def _handle_congestion(self, link_bitrate: float, bytes_in_flight: int, now: float) -> None:
        """React to frames queueing on a link whose measured capacity is `link_bitrate`."""
        if not self._decoder.has_capacity:
            # The queueing may be caused by this machine's load, which a rendition would increase.
            return
        on_source, backlog_bits = self._on_source, 8 * (bytes_in_flight + self._queued_bytes)
        if on_source and backlog_bits < link_bitrate * MAX_DRAIN_SECONDS * self._tolerance_factor:
            return
        if self._ladder.step_down(link_bitrate, self._get_source_bitrate(), now) or on_source:
            self._unsubscribe()
            # The decoder catches up while the link drains.
            self._start_decoder()

    def _get_source_bitrate(self) -> float:
        return max(self._feed.meter.get_rates(0.5)[1], self._feed.meter.get_rates()[1])

    # Sending.

    def _wake_sender(self) -> None:
        if self._wakeup and not self._wakeup.done():
            self._wakeup.set_result(None)

    def _take_control_message(self) -> bytes | None:
        feed = self._feed
        if self._replies:
            return self._replies.popleft().SerializeToString()
        if self._is_stopping:
            return None
        if self._close_error:
            self.stop(self._close_error)
            status = Status(state=StreamState.STREAM_STATE_GONE, cause=self._close_error.to_proto())
            return WatchResponse(status=status).SerializeToString()
        if self._sent_format and self._sent_orientation != (feed.orientation, feed.rotation_degrees):
            return self._serialize_format(self._sent_format)
        if self._sent_status != (feed.state, feed.cause):
            if feed.state == StreamState.STREAM_STATE_STILL and self._sent_status and not self._is_current():
                # STILL guarantees that the last frame sent is current.
                return None
            self._sent_status = (feed.state, feed.cause)
            return WatchResponse(status=feed.get_status()).SerializeToString()
        self._has_control_message = False
        return None

    def _is_current(self) -> bool:
        return not self._queue and (self._on_source or self._has_rendition_keyframe)

    def _serialize_format(self, video_format: VideoFormat) -> bytes:
        self._sent_format, self._sent_orientation = video_format, (self._feed.orientation, self._feed.rotation_degrees)
        return WatchResponse(format=self._feed.create_format(video_format)).SerializeToString()

    def _take_frame_message(self) -> bytes | None:
        if self._is_stopping or not (self._queue or self._is_unsubscribed):
            return None
        now, link = time.monotonic(), self._link
        if link and not link.can_send(now):
            return None
        # Skipping to a frame other than a keyframe requires a decoder.
        has_backlog = len(self._queue) > 1 and self._on_source
        if has_backlog and self._is_lagging(self._queue[-1]) and self._decoder.has_capacity:
            self._unsubscribe()
        if not self._queue:
            self._subscribe()
            if not self._queue:
                return None
        packet = self._queue[0]
        if packet.keyframe and packet.format != self._sent_format:
            return self._serialize_format(packet.format)
        self._queue.popleft()
        wire = packet.wire
        self._queued_bytes -= len(wire)

        # A re-encoded frame repeats its sequence, but the sequences sent must increase.
        skipped = packet.sequence > self._sent_sequence + 1
        sequence = self._sent_sequence = max(packet.sequence, self._sent_sequence + 1)
        catch_up = packet.sequence < self._catch_up_until
        padding = self._ladder.compute_padding(len(wire), now, skipped) if self._ladder.is_constrained else 0
        # While frames are queued, each acknowledgement measures the link.
        is_behind = bool(self._queue) and not catch_up
        wants_ack = packet.wants_ack or (link is not None and (is_behind or link.needs_ack(len(wire))))
        if sequence != packet.sequence or catch_up or padding or wants_ack != packet.wants_ack:
            # Random padding, because a tunnel may compress.
            changes = Frame(sequence=sequence, catch_up=catch_up, padding=os.urandom(padding), wants_ack=wants_ack)
            wire = packet.serialize_with(changes)
        if link:
            link.record_sent(sequence, len(wire), now, wants_ack)
        return wire
