"""A phone's frames, rendered on demand and only after the scene has changed."""

import asyncio
import contextlib
import io
import math
import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from functools import cached_property

import av
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from simmux_daemon.demo.graphics.view import Rect, Shape
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.spec import ORIENTATIONS
from simmux_daemon.demo.rendering.paint import render_shapes

# An iOS framebuffer is always portrait, and the content rotates inside it.
_INTO_FRAMEBUFFER = {
    "landscape_left": Image.Transpose.ROTATE_90,
    "landscape_right": Image.Transpose.ROTATE_270,
    "portrait_upside_down": Image.Transpose.ROTATE_180,
}


@dataclass
class StreamSettings:
    max_dimension: int = 1280
    bitrate: int = 6_000_000
    fps: int = 60
    jpeg_quality: float = 0.7
    # Android only. Any other source than scrcpy captures the emulator's panel instead of the display.
    stream_source: str = "scrcpy"


@dataclass(frozen=True)
class Frame:
    """Equal frames have equal pixels, which are rendered on first use."""

    shapes: tuple[Shape, ...]
    screen: Rect
    upright_size: tuple[int, int]
    transpose: Image.Transpose | None

    @cached_property
    def image(self) -> Image.Image:
        image = render_shapes(self.shapes, self.screen, self.upright_size)
        return image if self.transpose is None else image.transpose(self.transpose)

    @cached_property
    def yuv_frame(self) -> av.VideoFrame:
        rgb = av.VideoFrame(*self.image.size, "rgb24")
        rgb.planes[0].update(self.image.tobytes("raw", "RGB", rgb.planes[0].line_size))
        return rgb.reformat(
            format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG, threads=1
        )

    def to_jpeg(self, quality: float) -> bytes:
        output = io.BytesIO()
        self.image.save(output, "JPEG", quality=round(quality * 100))
        return output.getvalue()

    def to_png(self) -> bytes:
        output = io.BytesIO()
        self.image.save(output, "PNG", compress_level=1)
        return output.getvalue()


def _create_frame(phone: Phone, size: tuple[int, int], transpose: Image.Transpose | None) -> Frame:
    scene = phone.get_scene()
    return Frame(() if scene.secure else scene.build_display_list(), phone.screen, size, transpose)


async def capture_screenshot(phone: Phone) -> bytes:
    """Return an upright PNG at the phone's native resolution."""
    return await asyncio.to_thread(_create_frame(phone, phone.pixels, None).to_png)


class Capture:
    """A phone's current frame, shared by all of its viewers."""

    def __init__(self, phone: Phone, settings: StreamSettings) -> None:
        self.phone, self.settings = phone, settings
        self.viewer_count = 0
        self.frame_count = 0
        self._latest: Frame | None = None

    @property
    def upright_size(self) -> tuple[int, int]:
        width, height = self.phone.pixels
        scale = min(1, (self.settings.max_dimension or math.inf) / max(width, height))
        return max(2, round(width * scale) // 2 * 2), max(2, round(height * scale) // 2 * 2)

    @property
    def panel_rotation(self) -> int:
        """Counterclockwise rotation from Android's display to the captured frame, in multiples of 90 degrees."""
        if self.settings.stream_source == "scrcpy":
            return 0
        return (int(self.phone.settings.get("sensor", "0")) - ORIENTATIONS.index(self.phone.orientation)) % 4

    @property
    def android_frame_size(self) -> tuple[int, int]:
        width, height = self.upright_size
        return (height, width) if self.panel_rotation % 2 else (width, height)

    def get_frame(self) -> Frame:
        is_ios = self.phone.spec.platform == "ios"
        transpose = _INTO_FRAMEBUFFER.get(self.phone.orientation if is_ios else ORIENTATIONS[self.panel_rotation])
        frame = _create_frame(self.phone, self.upright_size, transpose)
        if self._latest is None or frame != self._latest:
            self._latest = frame
        return self._latest


class FrameStream:
    """Yields each new frame until the phone shuts down, and repeats an unchanged frame after each interval in
    `repeats`.

    The last interval recurs indefinitely, and `math.inf` stops the repeats.
    """

    def __init__(self, capture: Capture, repeats: tuple[float, ...]) -> None:
        self._capture, self._repeats = capture, repeats
        self._last_frame: Frame | None = None

    def repeat_frame(self) -> None:
        """Yield the current frame again, and restart the repeat intervals."""
        self._last_frame = None
        self._capture.phone.changes.notify_all()

    async def stream_frames(self) -> AsyncGenerator[Frame]:
        capture, phone = self._capture, self._capture.phone
        repeat_at, repeat_index = math.inf, 0
        capture.viewer_count += 1
        try:
            with phone.changes.subscribe() as changed:
                while phone.booted:
                    changed.clear()
                    now, expires_at, frame = time.monotonic(), phone.get_scene().expires_at, capture.get_frame()
                    if frame is not self._last_frame or now >= repeat_at:
                        repeat_index = min(repeat_index + 1, len(self._repeats) - 1) if frame is self._last_frame else 0
                        self._last_frame, repeat_at = frame, now + self._repeats[repeat_index]
                        capture.frame_count += 1
                        yield frame
                        await asyncio.sleep(now + 1 / capture.settings.fps - time.monotonic())
                    timeout = min(expires_at, repeat_at) - time.monotonic()
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(None if timeout == math.inf else timeout):
                            await changed.wait()
        finally:
            capture.viewer_count -= 1
