"""The daemon's H.264 encoder: libx264, with one output frame for each input image, and tagged colors."""

from fractions import Fraction
from typing import NamedTuple

import av
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

# ITU-T H.273 code points, which FFmpeg's frames and contexts use too.
_BT709, _BT601, _SRGB = 1, 6, 13


class EncodedFrame(NamedTuple):
    # One access unit in Annex B, with SPS and PPS before a keyframe.
    data: bytes
    keyframe: bool


class H264Encoder:
    """Methods block, so call them off the event loop, from one thread at a time.

    `quality` is x264's CRF: 18 is visually lossless, 30 is blurred. `bitrate` (bit/s, at `fps`) caps the output over a
    window of `burst_seconds`. With a `keyframe_interval` of 0, keyframes are encoded only on request.
    """

    def __init__(
        self,
        *,
        quality: int = 20,
        bitrate: int = 0,
        fps: int = 30,
        burst_seconds: float = 0.25,
        keyframe_interval: int = 0,
        preset: str = "ultrafast",
    ) -> None:
        self._fps = fps
        self._options = {
            "preset": preset,
            "tune": "zerolatency",
            "crf": str(quality),
            "forced-idr": "1",
            "x264-params": f"keyint={keyframe_interval or 'infinite'}:scenecut=0",
        }
        if bitrate:
            self._options |= {"maxrate": str(bitrate), "bufsize": str(int(bitrate * burst_seconds))}
        self._reformatter = VideoReformatter()
        self._context: VideoCodecContext | None = None
        self._frame_count = 0

    def encode(
        self, image: av.VideoFrame, *, size: tuple[int, int] | None = None, keyframe: bool = False
    ) -> EncodedFrame:
        """Encode `image`, scaled to `size` rounded down to even numbers. A size change forces a keyframe."""
        width, height = (max(2, edge - edge % 2) for edge in size or (image.width, image.height))
        # Changing a YUV image's matrix requires a conversion through RGB, so keep the matrix and tag it.
        is_bt709 = image.format.is_rgb or image.colorspace == _BT709
        matrix = Colorspace.ITU709 if is_bt709 else Colorspace.ITU601
        is_full_range = image.format.is_rgb or image.color_range == ColorRange.JPEG
        frame = self._reformatter.reformat(
            image,
            width,
            height,
            "yuv420p",
            src_colorspace=matrix,
            dst_colorspace=matrix,
            src_color_range=ColorRange.JPEG if is_full_range else ColorRange.MPEG,
            dst_color_range=ColorRange.MPEG,
            interpolation="AREA",
            threads=1,
        )
        context = self._get_context(width, height, _BT709 if is_bt709 else _BT601)
        frame.pts, frame.time_base = self._frame_count, context.time_base
        frame.pict_type = PictureType.I if keyframe else PictureType.NONE
        self._frame_count += 1
        (packet,) = context.encode(frame)
        return EncodedFrame(bytes(packet), packet.is_keyframe)

    def _get_context(self, width: int, height: int, matrix: int) -> VideoCodecContext:
        context = self._context
        if context is None or (context.width, context.height, context.colorspace) != (width, height, matrix):
            context = self._context = av.CodecContext.create("libx264", "w")
            context.width, context.height, context.pix_fmt = width, height, "yuv420p"
            context.framerate, context.time_base = Fraction(self._fps), Fraction(1, self._fps)
            context.colorspace, context.color_range = matrix, ColorRange.MPEG
            context.color_primaries, context.color_trc = _BT709, _SRGB
            context.thread_count = 1
            context.options = dict(self._options)
        return context
