"""Video in an unbounded HTTP body: serve-sim's AVCC, and its MJPEG for a Mac without an H.264 encoder."""

import asyncio
import contextlib
import time
from abc import abstractmethod
from collections.abc import AsyncIterator
from functools import cached_property

import aiohttp

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import cancel, enforce_timeout, race
from simmux_daemon.media import avcc, mjpeg
from simmux_daemon.transport.endpoint import Endpoint
from simmux_daemon.transport.http_client import HttpResponse
from simmux_daemon.transport.transcode import Transcoder, convert_jpeg_to_keyframe
from simmux_daemon.transport.video_source import FrameForwarder, SourceTimeouts, VideoTransport, create_stalled_error

# serve-sim repeats an unchanged frame every 200 ms. _REPEATS_TO_TRUST consecutive gaps in this range identify a server
# that does.
_REPEAT_GAP = (0.15, 0.3)
_REPEATS_TO_TRUST = 10


class TransportLockedError(Exception):
    """The server provides video only over WebRTC."""


class NoH264Error(Exception):
    """The server responds, but sends no H.264."""


def _get_sleep_seconds() -> float:
    """Return the system's sleep time plus a constant. Sleep stops the monotonic clock and kills connections."""
    return time.time() - time.monotonic()


class _BodyTransport(VideoTransport):
    """An HTTP body cannot be pinged, so it is reopened after a suspiciously long silence."""

    def __init__(self, endpoint: Endpoint, path: str, forwarder: FrameForwarder, timeouts: SourceTimeouts) -> None:
        self.endpoint, self._path, self.forwarder, self.timeouts = endpoint, path, forwarder, timeouts
        self._reopen_requested = asyncio.Event()
        self._repeat_count = 0
        self._sleep_seconds_at_open = _get_sleep_seconds()

    @abstractmethod
    async def read_chunks(self, chunks: AsyncIterator[bytes]) -> None: ...

    def create_status_error(self, response: HttpResponse) -> Exception:
        """Convert a response whose status is not 200 to an error."""
        if response.error_code == "stream_transport_locked":
            return TransportLockedError()
        return create_stalled_error(f"{self.endpoint.title} has no video: {response.error_message}")

    async def receive_video(self) -> None:
        while True:
            self._reopen_requested.clear()
            self._sleep_seconds_at_open = _get_sleep_seconds()
            await race(self._read_body(), self._reopen_requested.wait())

    async def check_liveness(self) -> None:
        forwarder = self.forwarder
        limit = self.timeouts.silence if self._repeat_count >= _REPEATS_TO_TRUST else self.timeouts.reopen
        silence = max(time.monotonic() - forwarder.last_received_at, _get_sleep_seconds() - self._sleep_seconds_at_open)
        if forwarder.is_current and silence > limit:
            self._repeat_count = 0
            self.reopen_body()
        await forwarder.wait_until_current()

    def reopen_body(self) -> None:
        self.forwarder.mark_frame_lost()
        self._reopen_requested.set()

    async def _read_body(self) -> None:
        async with self.endpoint.open_stream(self._path) as response:
            if response.status != 200:
                async with enforce_timeout(
                    self.timeouts.response, "Reading the error response", reason=Reason.REASON_SOURCE_STALLED
                ):
                    raise self.create_status_error(await self.endpoint.read_response(response, self._path))
            await self.read_chunks(self._iterate_chunks(response))
        raise create_stalled_error(f"{self.endpoint.title} ended the video.")

    async def _iterate_chunks(self, response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
        while True:
            try:
                chunk = await response.content.readany()
            except aiohttp.ClientError, OSError:
                raise create_stalled_error(f"The video connection to {self.endpoint.name} was lost.") from None
            if not chunk:
                return
            now = time.monotonic()
            if self._repeat_count < _REPEATS_TO_TRUST:
                is_repeat = _REPEAT_GAP[0] < now - self.forwarder.last_received_at < _REPEAT_GAP[1]
                self._repeat_count = self._repeat_count + 1 if is_repeat else 0
            self.forwarder.last_received_at = now
            yield chunk


class AvccTransport(_BodyTransport):
    """A subclass can override `handle_envelope` for more tags, and `create_status_error` for more statuses."""

    _seed: bytes | None = None

    async def receive_video(self) -> None:
        await race(super().receive_video(), self._forward_seed_if_late(), self.supervise_start())

    async def supervise_start(self) -> None:
        """Run for the transport's lifetime. Raise NoH264Error if no video arrives within the `h264` timeout."""
        await asyncio.sleep(self.timeouts.h264)
        if not self.forwarder.has_started:
            raise NoH264Error
        await asyncio.Future()

    async def prepare_for_video(self) -> None:
        """Awaited before each description is handled, and therefore before the first frame."""

    def request_keyframe(self) -> None:
        # The protocol has no keyframe request, but each connection has its own encoder, which starts with a keyframe.
        if self.forwarder.is_current:
            self.reopen_body()

    async def read_chunks(self, chunks: AsyncIterator[bytes]) -> None:
        envelopes = avcc.EnvelopeReader()
        self._converter = avcc.AnnexBConverter()
        async for chunk in chunks:
            for tag, payload in envelopes.feed(chunk):
                if tag == avcc.DESCRIPTION:
                    await self.prepare_for_video()
                self.handle_envelope(tag, payload)

    def handle_envelope(self, tag: int, payload: bytes) -> None:
        if tag in (avcc.KEYFRAME, avcc.DELTA):
            self.forwarder.forward_frame(self._converter.convert_frame(payload, keyframe=tag == avcc.KEYFRAME))
        elif tag == avcc.DESCRIPTION:
            self._converter.set_description(payload)
            self.forwarder.mark_frame_lost()
        elif tag == avcc.SEED and not self.forwarder.size[0]:
            self._seed = payload

    async def _forward_seed_if_late(self) -> None:
        """Forward the seed JPEG only if the video is late, because encoding it is otherwise wasted."""
        while not self.forwarder.has_started:
            await asyncio.sleep(self.timeouts.seed)
            seed, self._seed = self._seed, None
            if seed and not self.forwarder.has_started:
                await self._forward_seed(seed)
        await asyncio.Future()

    async def _forward_seed(self, seed: bytes) -> None:
        # Ignore a corrupt seed: the video that follows may be valid.
        with contextlib.suppress(SimmuxError):
            if (keyframe := await convert_jpeg_to_keyframe(seed)) and not self.forwarder.has_started:
                self.forwarder.forward_provisional_frame(keyframe)


class MjpegTransport(_BodyTransport):
    @cached_property
    def _transcoder(self) -> Transcoder:
        return Transcoder("mjpeg", self.forwarder)

    async def receive_video(self) -> None:
        await race(super().receive_video(), self._transcoder.run())

    def request_keyframe(self) -> None:
        if self.forwarder.is_current:
            self._transcoder.request_encode()

    async def check_liveness(self) -> None:
        await super().check_liveness()
        await self._transcoder.wait_until_idle()

    async def read_chunks(self, chunks: AsyncIterator[bytes]) -> None:
        parts = mjpeg.PartReader()
        previous = b""
        async for chunk in chunks:
            for jpeg in parts.feed(chunk):
                if jpeg != previous:
                    previous = jpeg
                    self._transcoder.push_frame(jpeg)


class AvccWithMjpegFallback(AvccTransport):
    """Forwards MJPEG after `fallback_delay` seconds, until H.264 arrives on the AVCC body, which stays open.

    A cold encoder is indistinguishable from a missing one, so no timeout decides between them.
    """

    def __init__(
        self, endpoint: Endpoint, path: str, forwarder: FrameForwarder, timeouts: SourceTimeouts, fallback_delay: float
    ) -> None:
        super().__init__(endpoint, f"{path}/stream.avcc", forwarder, timeouts)
        self._mjpeg = MjpegTransport(endpoint, f"{path}/stream.mjpeg", forwarder, timeouts)
        self._fallback_delay = fallback_delay
        self._fallback: asyncio.Task[None] | None = None
        self._h264_started = asyncio.Event()

    @property
    def uses_mjpeg(self) -> bool:
        return self._fallback is not None and not self._h264_started.is_set()

    async def supervise_start(self) -> None:
        await asyncio.sleep(self._fallback_delay)
        if not self._h264_started.is_set():
            self._fallback = asyncio.create_task(self._receive_mjpeg())
            try:
                await asyncio.wait([self._fallback])
            finally:
                await cancel(self._fallback)
            if not self._fallback.cancelled():
                self._fallback.result()
        await asyncio.Future()

    async def prepare_for_video(self) -> None:
        # Stop the transcoder first: one of its frames after the keyframe could not be decoded.
        self._h264_started.set()
        await cancel(self._fallback)

    def request_keyframe(self) -> None:
        if self.uses_mjpeg:
            self._mjpeg.request_keyframe()
        else:
            super().request_keyframe()

    async def check_liveness(self) -> None:
        if self.uses_mjpeg:
            await race(self._mjpeg.check_liveness(), self._h264_started.wait())
        if not self.uses_mjpeg:
            await super().check_liveness()

    async def _receive_mjpeg(self) -> None:
        try:
            await self._mjpeg.receive_video()
        except SimmuxError:
            # A server without usable MJPEG may still send H.264, which cancels this task.
            if not self.forwarder.has_started:
                await asyncio.sleep(self.timeouts.h264 - self._fallback_delay)
            raise

    async def _read_body(self) -> None:
        try:
            await super()._read_body()
        except SimmuxError:
            if not self.uses_mjpeg:
                raise
        # A proxy may close the silent AVCC body, which is no reason to interrupt the MJPEG video.
        await asyncio.sleep(self.timeouts.reopen)
