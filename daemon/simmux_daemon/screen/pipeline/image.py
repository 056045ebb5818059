"""A decoded frame and its conversion to images. These functions block, so run them in a worker."""

import io
import threading

import av
from av.video.reformatter import ColorRange, VideoReformatter
from PIL import Image

from simmux.v1.screen_pb2 import ImageFormat, ScreenshotResponse
from simmux_daemon.media.limits import check_image_size, create_corrupt_error
from simmux_daemon.screen.pipeline.packet import Packet

SCREENSHOT_JPEG_QUALITY = 88

_CLOCKWISE = {90: Image.Transpose.ROTATE_270, 180: Image.Transpose.ROTATE_180, 270: Image.Transpose.ROTATE_90}
_PIXEL_FORMATS = {"L": ("gray", "L"), "RGB": ("rgb0", "RGBX")}
# A prime, so that the samples do not align in columns.
_SAMPLE_STEP = 251
_thread_local = threading.local()


def fit_size(width: int, height: int, max_edge: int) -> tuple[int, int]:
    """Scale the size down so that its longest edge is at most `max_edge`. A `max_edge` of 0 means no limit."""
    scale = min(1.0, max_edge / max(width, height)) if max_edge else 1.0
    return max(1, round(width * scale)), max(1, round(height * scale))


class DecodedFrame:
    def __init__(self, frame: av.VideoFrame, packet: Packet) -> None:
        self.frame = frame
        self.sequence, self.received_at, self.provisional = packet.sequence, packet.received_at, packet.provisional
        # Hold this to scale or encode `frame`: PyAV modifies a frame's color tags during both.
        self.lock = threading.Lock()

    def to_image(self, max_edge: int, mode: str, rotation: int = 0) -> Image.Image:
        """Return an image in `mode` ("RGB" or "L"), rotated clockwise by `rotation` degrees."""
        size = fit_size(self.frame.width, self.frame.height, max_edge)
        pixel_format, raw_mode = _PIXEL_FORMATS[mode]
        # Creating a scaler takes longer than running it, so each thread caches one.
        scaler: VideoReformatter = _thread_local.__dict__.setdefault(mode, VideoReformatter())
        with self.lock:
            scaled = scaler.reformat(
                self.frame,
                *size,
                pixel_format,
                src_color_range=ColorRange(self.frame.color_range),
                dst_color_range=ColorRange.JPEG,
                interpolation="AREA",
                threads=1,
            )
        plane = scaled.planes[0]
        image = Image.frombytes(mode, size, bytes(plane), "raw", raw_mode, plane.line_size)
        return image.transpose(_CLOCKWISE[rotation]) if rotation else image

    def sample_luma(self) -> Image.Image:
        """Return a few thousand luma samples from the whole frame, for motion detection."""
        luma = bytes(memoryview(self.frame.planes[0])[::_SAMPLE_STEP])
        return Image.frombytes("L", (len(luma), 1), luma)


def to_jpeg(image: Image.Image, quality: int) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return file.getvalue()


def to_screenshot(image: Image.Image, image_format: ImageFormat.ValueType) -> ScreenshotResponse:
    if image_format == ImageFormat.IMAGE_FORMAT_JPEG:
        data = to_jpeg(image, SCREENSHOT_JPEG_QUALITY)
    else:
        file = io.BytesIO()
        image.save(file, "PNG", compress_level=1)
        data = file.getvalue()
    return ScreenshotResponse(data=data, format=image_format, width=image.width, height=image.height)


def convert_png_to_screenshot(png: bytes, max_edge: int, image_format: ImageFormat.ValueType) -> ScreenshotResponse:
    """Convert the source's own PNG. It is returned unchanged if it needs no scaling or format change."""
    try:
        image = Image.open(io.BytesIO(png), formats=["PNG"])
        check_image_size(*image.size)
        size = fit_size(*image.size, max_edge)
        if size == image.size and image_format == ImageFormat.IMAGE_FORMAT_PNG:
            image.verify()
            return ScreenshotResponse(data=png, format=image_format, width=size[0], height=size[1])
        return to_screenshot(image.convert("RGB").resize(size, Image.Resampling.LANCZOS), image_format)
    except OSError, SyntaxError, ValueError, Image.DecompressionBombError:
        raise create_corrupt_error("its screenshot is not a valid PNG") from None
