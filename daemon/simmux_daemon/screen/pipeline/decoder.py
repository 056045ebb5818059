"""Decodes the feed in a worker thread, only while the decoder has users."""

import asyncio
import logging
from functools import partial
from weakref import WeakSet

import av
from av.codec.context import Flags
from av.video.codeccontext import VideoCodecContext

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import ChangeNotifier, enforce_timeout, spawn
from simmux_daemon.media.limits import create_corrupt_error
from simmux_daemon.screen.pipeline.feed import Feed
from simmux_daemon.screen.pipeline.image import DecodedFrame
from simmux_daemon.screen.pipeline.packet import Packet
from simmux_daemon.screen.pipeline.ref_counter import RefCounter
from simmux_daemon.screen.pipeline.timeouts import ScreenTimeouts
from simmux_daemon.screen.pipeline.workers import WORKERS, run_in_worker

MAX_UNDECODED_FRAMES = 1200
DECODE_SECONDS = 20.0
# Decoding waits this long, so that the frame is sent to viewers first. Otherwise their worst latency triples.
DECODE_DELAY_SECONDS = 0.002

log = logging.getLogger(__name__)
# The decoders, of all devices, that have frames to decode.
_busy_decoders: WeakSet[Decoder] = WeakSet()


class Decoder:
    """A user must hold a reference to the feed's `users` as well as to the decoder's."""

    def __init__(self, name: str, feed: Feed, timeouts: ScreenTimeouts) -> None:
        self._name, self._feed, self._timeouts = name, feed, timeouts
        self.users = RefCounter(self._start_decoding, self._stop_decoding, timeouts.linger)
        self.changed = ChangeNotifier()
        self.latest: DecodedFrame | None = None
        self._undecoded: list[Packet] = []
        self._arrived = asyncio.Event()
        # Why no frame can be decoded until the next keyframe.
        self._failure: SimmuxError | None = None
        self._is_held_for_long_gop = False
        self._task: asyncio.Task[None] | None = None
        feed.add_listener(self)

    @property
    def is_current(self) -> bool:
        latest = self._feed.latest
        return self.latest is not None and latest is not None and self.latest.sequence == latest.sequence

    @property
    def has_capacity(self) -> bool:
        """Whether it is running or a worker is free. Another decoder on an overloaded machine starves the others."""
        return self.users.is_running or len(_busy_decoders) < WORKERS

    async def get_current_frame(self) -> DecodedFrame:
        """Return a frame that is at least as recent as this call."""
        minimum_sequence = (await self._feed.get_current_packet()).sequence
        async with enforce_timeout(DECODE_SECONDS, "Decoding the frame", "This machine may be overloaded."):
            while not (self.latest and self.latest.sequence >= minimum_sequence and not self.latest.provisional):
                self._feed.raise_if_stalled()
                await (self._wait_for_recovery(self._failure) if self._failure else self.changed.wait())
        return self.latest

    async def _wait_for_recovery(self, failure: SimmuxError) -> None:
        self._feed.request_keyframe()
        try:
            async with asyncio.timeout(self._timeouts.recovery):
                await self.changed.wait_until(lambda: self.latest or self._feed.cause)
        except TimeoutError:
            raise failure from None

    def on_packet(self, packet: Packet) -> None:
        if self.users.is_running:
            if packet.keyframe:
                self._undecoded, self._failure = [], None
            if len(self._undecoded) >= MAX_UNDECODED_FRAMES:
                self._set_failure(
                    SimmuxError(Reason.REASON_TIMED_OUT, "This machine cannot decode the video fast enough.")
                )
            if not self._failure:
                self._undecoded.append(packet)
                self._arrived.set()
        self._run_during_long_gop()

    def on_feed_change(self) -> None:
        if self._feed.latest is None:
            self.latest, self._undecoded = None, []
        self._run_during_long_gop()
        self.changed.notify_all()

    def _run_during_long_gop(self) -> None:
        if self._is_held_for_long_gop != self._feed.has_long_gop:
            self._is_held_for_long_gop = self._feed.has_long_gop
            (self.users.acquire if self._is_held_for_long_gop else self.users.release)()

    def _start_decoding(self) -> None:
        self._undecoded, self._failure = list(self._feed.cache), None
        if self._feed.latest and not self._feed.cache:
            self._set_failure(SimmuxError(Reason.REASON_SOURCE_STALLED, "The source sent no keyframe.", "Try again."))
        _busy_decoders.add(self)
        self._task = spawn(self._run_decoder(), f"decoder {self._name}")

    def _stop_decoding(self) -> None:
        if self._task:
            self._task.cancel()
        _busy_decoders.discard(self)
        self.latest, self._undecoded = None, []

    async def _run_decoder(self) -> None:
        context = create_h264_decoder()
        while True:
            while not self._undecoded:
                _busy_decoders.discard(self)
                self._arrived.clear()
                await self._arrived.wait()
                await asyncio.sleep(DECODE_DELAY_SECONDS)
            _busy_decoders.add(self)
            batch, self._undecoded = self._undecoded, []
            try:
                frame = await run_in_worker(partial(_decode_batch, context, batch))
            except (av.FFmpegError, SimmuxError) as error:
                log.warning("decoding the video of %s failed: %s", self._name, error)
                context = create_h264_decoder()
                if not (self._undecoded and self._undecoded[0].keyframe):
                    self._set_failure(create_corrupt_error("a frame cannot be decoded"))
                continue
            # During the decode, the backlog may have overflowed or the feed may have closed.
            if not self._failure and self._feed.latest:
                self.latest = frame
                self.changed.notify_all()

    def _set_failure(self, failure: SimmuxError) -> None:
        self.latest, self._undecoded, self._failure = None, [], failure
        self._feed.request_keyframe()
        self.changed.notify_all()


def create_h264_decoder() -> VideoCodecContext:
    context = av.CodecContext.create("h264", "r")
    # Output each frame immediately. Frame threading would add latency.
    context.flags |= Flags.low_delay
    context.thread_count = 1
    return context


def _decode_batch(context: VideoCodecContext, batch: list[Packet]) -> DecodedFrame:
    frames: list[av.VideoFrame] = []
    for packet in batch:
        frames = context.decode(av.Packet(packet.data))
        if any(frame.is_corrupt for frame in frames):
            raise create_corrupt_error("a frame is corrupt")
    if not frames:
        raise create_corrupt_error("a frame contains no image")
    return DecodedFrame(frames[-1], batch[-1])
