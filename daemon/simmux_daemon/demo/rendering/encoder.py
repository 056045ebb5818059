"""Zero-latency H.264 encoding: each frame produces one access unit."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import av
from av.video.codeccontext import VideoCodecContext

from simmux_daemon.demo.rendering.capture import Frame, FrameStream, StreamSettings

SPS, PPS = 7, 8
_COMMON = "colorprim=bt709:transfer=iec61966-2-1:colormatrix=bt709:fullrange=off:scenecut=0"
# The fastest preset leaves out the tools that make a stream High profile.
_PROFILES = {"baseline": "keyint=600", "high": "keyint=300:cabac=1:8x8dct=1"}


@dataclass(frozen=True)
class AccessUnit:
    """Annex B. A keyframe carries its SPS and PPS; `restarted` marks the first unit of a new encoder."""

    data: bytes
    keyframe: bool
    restarted: bool
    size: tuple[int, int]

    def split_nal_units(self) -> list[bytes]:
        return re.split(b"\x00?\x00\x00\x01", self.data)[1:]


class Encoder:
    """Restarts whenever the frame size or the settings change."""

    def __init__(self, settings: StreamSettings, profile: Literal["baseline", "high"]) -> None:
        self._settings, self._profile = settings, profile
        self._context: VideoCodecContext | None = None
        self._context_parameters: object = None
        self._count = 0

    def restart(self) -> None:
        self._context = None

    async def stream_access_units(self, stream: FrameStream) -> AsyncGenerator[AccessUnit]:
        try:
            async with aclosing(stream.stream_frames()) as frames:
                async for frame in frames:
                    yield self.encode(frame)
        finally:
            self.restart()  # Free x264's large buffers now instead of at the next garbage collection.

    def encode(self, frame: Frame) -> AccessUnit:
        yuv_frame, settings = frame.yuv_frame, self._settings
        parameters = (yuv_frame.width, yuv_frame.height, settings.bitrate, settings.fps)
        restarted = self._context is None or parameters != self._context_parameters
        if self._context is None or restarted:
            self._context = self._create_context(yuv_frame.width, yuv_frame.height)
            self._context_parameters = parameters
        self._count += 1
        yuv_frame.pts, yuv_frame.time_base = self._count, Fraction(1, settings.fps)
        (packet,) = self._context.encode(yuv_frame)
        return AccessUnit(bytes(packet), packet.is_keyframe, restarted, (yuv_frame.width, yuv_frame.height))

    def _create_context(self, width: int, height: int) -> VideoCodecContext:
        context = av.CodecContext.create("libx264", "w")
        assert isinstance(context, VideoCodecContext)
        context.width, context.height, context.pix_fmt = width, height, "yuv420p"
        context.time_base, context.framerate = Fraction(1, self._settings.fps), Fraction(self._settings.fps)
        context.thread_count = 1
        kilobits = self._settings.bitrate // 1000
        tuning = f"{_COMMON}:{_PROFILES[self._profile]}:vbv-maxrate={kilobits}:vbv-bufsize={kilobits}"
        context.options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "18", "x264-params": tuning}
        return context
