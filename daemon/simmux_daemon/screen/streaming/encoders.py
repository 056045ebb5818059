"""The encoders of renditions. They block, and must be used by one worker at a time."""

import time
from typing import NamedTuple, Protocol

from PIL import Image, ImageChops

from simmux.v1.screen_pb2 import VideoLimits
from simmux_daemon.media import h264
from simmux_daemon.media.encoder import EncodedFrame, H264Encoder
from simmux_daemon.screen.pipeline.image import DecodedFrame, fit_size, to_jpeg
from simmux_daemon.screen.pipeline.packet import VideoFormat
from simmux_daemon.screen.streaming.bitrate_ladder import RUNGS, Rung

# Requested sizes round down to these, so that viewers with similar windows share an encoder.
SHARED_EDGES = (64, 96, 128, 160, 200, 240, 320, 400, 480, 640, 720, 800, 960, 1080, 1280, 1600, 1920, 2560, 3840)
JPEG_FPS, JPEG_QUALITY = 30, 78

# x264's CRF. A constrained link gets a lower sharp quality, because later frames queue behind the sharp one.
MOVING_QUALITY, SHARP_QUALITY, CONSTRAINED_SHARP_QUALITY = 25, 22, 28
# The maximum delay that one frame may cause the next, in seconds at the rung's bitrate.
BURST_SECONDS = 0.15
# A screen is stable if, for STABLE_SECONDS, at most STABLE_FRACTION of its samples change by LUMA_THRESHOLD or more.
# This tolerates a blinking caret.
STABLE_FRACTION, LUMA_THRESHOLD = 0.005, 12
STABLE_SECONDS, MAX_STABLE_SECONDS = 0.35, 1.4


class RenditionSpec(NamedTuple):
    """Viewers with equal specs share a rendition."""

    jpeg: bool
    edge: int
    # The longest edge while the screen is stable.
    sharp_edge: int
    fps: int
    bitrate: int

    @staticmethod
    def from_limits(limits: VideoLimits, rung: Rung) -> RenditionSpec:
        max_edge = max((edge for edge in SHARED_EDGES if edge <= limits.max_edge), default=SHARED_EDGES[-1])
        if limits.jpeg:
            edge = min(max_edge, RUNGS[0].edge)
            return RenditionSpec(True, edge, edge, min(limits.max_fps or JPEG_FPS, JPEG_FPS), 0)
        fps = min(limits.max_fps or rung.fps, rung.fps)
        return RenditionSpec(False, min(max_edge, rung.edge), min(max_edge, 2 * rung.edge), fps, rung.bitrate)


class RenditionFrame(NamedTuple):
    data: bytes
    keyframe: bool
    format: VideoFormat


class RenditionEncoder(Protocol):
    # The monotonic time at which to encode the same frame again if no newer one has arrived.
    reencode_at: float | None

    def encode_frame(self, decoded: DecodedFrame, keyframe: bool) -> RenditionFrame | None:
        """Return None if viewers already have this image."""


class JpegRenditionEncoder:
    reencode_at: float | None = None

    def __init__(self, spec: RenditionSpec) -> None:
        self._edge = spec.edge
        self._last_image: Image.Image | None = None

    def encode_frame(self, decoded: DecodedFrame, keyframe: bool) -> RenditionFrame | None:
        image = decoded.to_image(self._edge, "RGB")
        # Sources repeat a still screen, and each repeat would cost a full JPEG.
        if not keyframe and image == self._last_image:
            return None
        self._last_image = image
        return RenditionFrame(to_jpeg(image, JPEG_QUALITY), True, VideoFormat("jpeg", *image.size, rendition=True))


class H264RenditionEncoder:
    """Encodes motion small and bitrate-limited, and a stable screen larger and sharp until changes exceed a budget."""

    def __init__(self, spec: RenditionSpec) -> None:
        self._spec = spec
        self._encoder = self._create_motion_encoder()
        self._format = VideoFormat("", 0, 0)
        self._is_sharp = False
        self._samples: Image.Image | None = None
        self.reencode_at: float | None = None
        self._stable_seconds = STABLE_SECONDS
        self._encoded_at = self._sharpened_at = 0.0
        # The remaining budget of the sharp encoder.
        self._budget_bytes = 0.0

    def encode_frame(self, decoded: DecodedFrame, keyframe: bool) -> RenditionFrame:
        now = time.monotonic()
        refill_bytes = self._spec.bitrate / 8 * min(now - self._encoded_at, 2 * BURST_SECONDS)
        self._encoded_at = now
        has_moved = self._has_moved(decoded)
        if self._is_sharp:
            frame = self._scale_and_encode(decoded, keyframe)
            spent_bytes = 0 if keyframe else len(frame.data)
            self._budget_bytes = min(self._budget_bytes + refill_bytes, self._burst_bytes) - spent_bytes
            if self._budget_bytes >= 0:
                return self._to_rendition_frame(frame)
            self._enter_motion_mode(now)
        if has_moved or self.reencode_at is None:
            self.reencode_at = now + self._stable_seconds
        elif now >= self.reencode_at:
            self._enter_sharp_mode(now)
        return self._to_rendition_frame(self._scale_and_encode(decoded, keyframe))

    def _has_moved(self, decoded: DecodedFrame) -> bool:
        previous, self._samples = self._samples, decoded.sample_luma()
        if previous is None or previous.size != self._samples.size:
            return True
        changed = sum(ImageChops.difference(previous, self._samples).histogram()[LUMA_THRESHOLD:])
        return changed > STABLE_FRACTION * previous.width

    def _enter_sharp_mode(self, now: float) -> None:
        self._is_sharp, self.reencode_at, self._sharpened_at, self._budget_bytes = True, None, now, self._burst_bytes
        quality = SHARP_QUALITY if self._spec.bitrate == RUNGS[0].bitrate else CONSTRAINED_SHARP_QUALITY
        self._encoder = H264Encoder(quality=quality, preset="superfast")

    @property
    def _burst_bytes(self) -> float:
        return self._spec.bitrate / 8 * 2 * BURST_SECONDS

    def _enter_motion_mode(self, now: float) -> None:
        # A short stable period wasted a large keyframe, so require a longer one next time.
        was_brief = now - self._sharpened_at < MAX_STABLE_SECONDS
        self._stable_seconds = min(2 * self._stable_seconds, MAX_STABLE_SECONDS) if was_brief else STABLE_SECONDS
        self._is_sharp, self._encoder = False, self._create_motion_encoder()

    def _create_motion_encoder(self) -> H264Encoder:
        spec = self._spec
        return H264Encoder(
            quality=MOVING_QUALITY,
            bitrate=spec.bitrate,
            fps=spec.fps,
            burst_seconds=max(BURST_SECONDS, 1 / spec.fps),
            preset="superfast",
        )

    def _scale_and_encode(self, decoded: DecodedFrame, keyframe: bool) -> EncodedFrame:
        edge = self._spec.sharp_edge if self._is_sharp else self._spec.edge
        size = fit_size(decoded.frame.width, decoded.frame.height, edge)
        with decoded.lock:
            return self._encoder.encode(decoded.frame, size=size, keyframe=keyframe)

    def _to_rendition_frame(self, frame: EncodedFrame) -> RenditionFrame:
        if frame.keyframe and (sps := h264.find_sps(frame.data)):
            self._format = VideoFormat(sps.codec, sps.width, sps.height, rendition=True)
        return RenditionFrame(frame.data, frame.keyframe, self._format)
