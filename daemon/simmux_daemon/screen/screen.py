"""The interface to a running device's screen for the rest of the daemon."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PIL import Image

from simmux.v1 import screen_pb2
from simmux.v1.device_pb2 import Capability, Orientation
from simmux.v1.screen_pb2 import ImageFormat, RecordResponse, ScreenshotResponse, VideoLimits
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error
from simmux_daemon.core.tasks import enforce_timeout, suppress_timeout
from simmux_daemon.device.running import RunningDevice
from simmux_daemon.screen.input.dispatcher import InputDispatcher
from simmux_daemon.screen.pipeline.decoder import Decoder
from simmux_daemon.screen.pipeline.feed import Feed
from simmux_daemon.screen.pipeline.image import convert_png_to_screenshot, to_screenshot
from simmux_daemon.screen.pipeline.timeouts import ScreenTimeouts
from simmux_daemon.screen.pipeline.workers import run_in_worker
from simmux_daemon.screen.recording.recorder import Recorder
from simmux_daemon.screen.streaming.bitrate_ladder import RUNGS
from simmux_daemon.screen.streaming.encoders import SHARED_EDGES, RenditionSpec
from simmux_daemon.screen.streaming.rendition import RenditionPool
from simmux_daemon.screen.streaming.viewer import Viewer

MAX_VIEWERS = 256
# Each distinct set of limits can require an encoder.
MAX_DISTINCT_LIMITS = 8
MAX_RECORDINGS = 8
SCREENSHOT_SECONDS = 30.0


class Thumbnail(NamedTuple):
    # Upright and grayscale.
    image: Image.Image
    sequence: int
    # The monotonic time at which its frame arrived.
    received_at: float


class Geometry(NamedTuple):
    # The size of the upright video, which a source may have scaled down.
    width: int
    height: int
    orientation: Orientation.ValueType


class Screen:
    def __init__(self, device: RunningDevice, timeouts: ScreenTimeouts | None = None) -> None:
        self._device, self._source = device, device.backend.source
        self._timeouts = timeouts or ScreenTimeouts()
        self._feed = Feed(device.name, self._source, self._timeouts)
        self._decoder = Decoder(device.name, self._feed, self._timeouts)
        self._renditions = RenditionPool(self._decoder)
        self._viewers: set[Viewer] = set()
        self._recording_count = 0
        self.input = InputDispatcher(device, self._timeouts)

    async def close(self, cause: SimmuxError) -> None:
        self._decoder.users.close()
        await asyncio.gather(self._feed.close(cause), self.input.close(cause))

    # Streams.

    @contextmanager
    def open_viewer(self, limits: VideoLimits, paced: bool) -> Iterator[Viewer]:
        self._device.require_capability(Capability.CAPABILITY_VIDEO)
        if len(self._viewers) >= MAX_VIEWERS:
            raise create_limit_error(f"The number of viewers of {self._device.name}", MAX_VIEWERS, "Close some.")
        self._check_limits(limits, None)
        viewer = Viewer(self._feed, self._decoder, self._renditions, self._timeouts, limits, paced)
        self._viewers.add(viewer)
        try:
            yield viewer
        finally:
            self._viewers.remove(viewer)

    def set_viewer_limits(self, viewer: Viewer, limits: VideoLimits) -> None:
        self._check_limits(limits, viewer)
        viewer.set_limits(limits)

    def _check_limits(self, limits: VideoLimits, requester: Viewer | None) -> None:
        if 0 < limits.max_edge < SHARED_EDGES[0]:
            raise create_invalid_error(f"max_edge is {limits.max_edge}, and must be at least {SHARED_EDGES[0]} pixels.")
        all_limits = [limits, *(viewer.limits for viewer in self._viewers if viewer is not requester)]
        specs = {RenditionSpec.from_limits(each, RUNGS[0]) for each in all_limits if each.ByteSize()}
        if len(specs) > MAX_DISTINCT_LIMITS:
            subject = f"The number of different video limits among the viewers of {self._device.name}"
            raise create_limit_error(subject, MAX_DISTINCT_LIMITS, "Use the same limits as another viewer, or none.")

    async def record_video(self, split: bool, send: Callable[[RecordResponse], Awaitable[None]]) -> None:
        self._device.require_capability(Capability.CAPABILITY_VIDEO)
        if self._recording_count >= MAX_RECORDINGS:
            raise create_limit_error(f"The number of recordings of {self._device.name}", MAX_RECORDINGS, "Stop one.")
        self._recording_count += 1
        try:
            await Recorder(self._feed, self._timeouts, split).run(send)
        finally:
            self._recording_count -= 1

    # Pixels.

    @contextmanager
    def keep_stream_open(self) -> Iterator[None]:
        """Keep the feed and the decoder running, so that the current frame is available without delay."""
        self._device.require_capability(Capability.CAPABILITY_VIDEO)
        with self._feed.users.hold_reference(), self._decoder.users.hold_reference():
            yield

    async def capture_thumbnail(self, max_edge: int = 160) -> Thumbnail:
        """Return the current frame. This is cheap, because it does not check the source's liveness."""
        with self.keep_stream_open():
            frame = await self._decoder.get_current_frame()
            image = await run_in_worker(lambda: frame.to_image(max_edge, "L", self._feed.rotation_degrees))
        return Thumbnail(image, frame.sequence, frame.received_at)

    async def wait_for_frame(self, after: int, timeout: float) -> bool:
        """Return whether a frame with a sequence above `after` arrives in time. It may repeat the previous image."""

        def has_new_frame() -> bool:
            self._feed.raise_if_stalled()
            return self._feed.latest is not None and self._feed.latest.sequence > after

        with self.keep_stream_open():
            async with suppress_timeout(timeout):
                await self._decoder.changed.wait_until(has_new_frame)
            return has_new_frame()

    async def get_geometry(self) -> Geometry:
        self._device.require_capability(Capability.CAPABILITY_VIDEO)
        with self._feed.users.hold_reference():
            _, width, height, _ = (await self._feed.get_current_packet()).format
        if self._feed.rotation_degrees % 180:
            width, height = height, width
        return Geometry(width, height, self._feed.orientation)

    async def capture_screenshot(
        self, max_edge: int = 0, image_format: ImageFormat.ValueType = ImageFormat.IMAGE_FORMAT_PNG
    ) -> ScreenshotResponse:
        if image_format not in ImageFormat.values():
            raise create_invalid_error(f"{image_format} is not an image format.")
        image_format = image_format or ImageFormat.IMAGE_FORMAT_PNG
        remedy = "`simmux doctor` checks the host."
        async with enforce_timeout(SCREENSHOT_SECONDS, "The screenshot", remedy, Reason.REASON_SOURCE_STALLED):
            if await self._needs_full_size(max_edge) and (png := await self._source.capture_screenshot()):
                return await run_in_worker(lambda: convert_png_to_screenshot(png, max_edge, image_format))
            return await self._capture_from_video(max_edge, image_format)

    async def _needs_full_size(self, max_edge: int) -> bool:
        if self._feed.users.is_running:
            self._feed.raise_if_stalled()
        if not max_edge or Capability.CAPABILITY_VIDEO not in self._device.info.capabilities:
            return True
        width, height, _ = await self.get_geometry()
        return max_edge > max(width, height)

    async def _capture_from_video(self, max_edge: int, image_format: ImageFormat.ValueType) -> ScreenshotResponse:
        with self.keep_stream_open():
            await self._feed.get_current_packet()
            # The absence of new frames means a still screen only if the source is alive.
            await self._source.check_liveness()
            frame, rotation = await self._decoder.get_current_frame(), self._feed.rotation_degrees
        return await run_in_worker(lambda: to_screenshot(frame.to_image(max_edge, "RGB", rotation), image_format))

    def describe_feed(self) -> screen_pb2.Feed:
        feed = self._feed
        frames, bits = feed.meter.get_rates()
        message = screen_pb2.Feed(
            device=self._device.name,
            status=feed.get_status() if feed.users.is_running else None,
            format=feed.create_format(feed.latest.format) if feed.latest else None,
            frames_per_second=frames,
            bits_per_second=bits,
            viewers=len(self._viewers),
            recordings=self._recording_count,
            reconnects=feed.reconnect_count,
            decoding=self._decoder.users.is_running,
            held_inputs=self.input.pressed_count,
        )
        for rendition in self._renditions.by_spec.values():
            frames, bits = rendition.meter.get_rates()
            message.renditions.add(
                format=feed.create_format(rendition.format) if rendition.format else None,
                viewers=len(rendition.subscribers),
                frames_per_second=frames,
                bits_per_second=bits,
            )
        return message
