"""Transcodes MJPEG or VP8 to H.264, once for all viewers and off the event loop."""

import asyncio
from typing import Literal

import av
from av.video.codeccontext import VideoCodecContext

from simmux_daemon.media.encoder import H264Encoder
from simmux_daemon.media.limits import MAX_IMAGE_EDGE, check_image_size, create_corrupt_error
from simmux_daemon.transport.video_source import FrameForwarder

# The limit on frames queued for the decoder. Reaching it means that this machine is too slow.
MAX_BACKLOG_FRAMES = 120
_KEYFRAME_INTERVAL = 300

Codec = Literal["mjpeg", "vp8"]


class _CodecPipeline:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._decoder: VideoCodecContext = av.CodecContext.create(codec, "r")
        self._decoder.thread_count = 1
        self._decoder.options = {"max_pixels": str(MAX_IMAGE_EDGE**2)}
        self._encoder = H264Encoder(keyframe_interval=_KEYFRAME_INTERVAL)
        self._image: av.VideoFrame | None = None

    def transcode_frames(self, frames: list[bytes], keyframe: bool) -> bytes | None:
        """Decode all `frames`, and encode the newest image."""
        try:
            for frame in filter(None, frames):
                for image in self._decoder.decode(av.Packet(frame)):
                    check_image_size(image.width, image.height)
                    self._image = image
            return self._encoder.encode(self._image, keyframe=keyframe).data if self._image else None
        except av.FFmpegError:
            raise create_corrupt_error(f"a frame is not valid {self._codec.upper()}") from None


async def convert_jpeg_to_keyframe(jpeg: bytes) -> bytes | None:
    return await asyncio.to_thread(lambda: _CodecPipeline("mjpeg").transcode_frames([jpeg], keyframe=True))


class Transcoder:
    """Skips older images when frames arrive faster than they can be encoded."""

    def __init__(self, codec: Codec, forwarder: FrameForwarder) -> None:
        self._codec: Codec = codec
        self._forwarder = forwarder
        self._backlog: list[bytes] = []
        self._has_work = asyncio.Event()
        self._is_idle = asyncio.Event()

    @property
    def is_full(self) -> bool:
        return len(self._backlog) >= MAX_BACKLOG_FRAMES

    def push_frame(self, frame: bytes, keyframe: bool = True) -> None:
        if keyframe:
            self._backlog.clear()
        self._backlog.append(frame)
        self.request_encode()

    def request_encode(self) -> None:
        """Encode the newest image again, as a keyframe if the forwarder needs one."""
        self._is_idle.clear()
        self._has_work.set()

    async def wait_until_idle(self) -> None:
        await self._is_idle.wait()

    async def run(self) -> None:
        pipeline = _CodecPipeline(self._codec)
        while True:
            await self._has_work.wait()
            self._has_work.clear()
            frames, self._backlog = self._backlog, []
            keyframe = self._forwarder.keyframe_needed_at is not None
            if encoded := await asyncio.to_thread(pipeline.transcode_frames, frames, keyframe):
                self._forwarder.forward_frame(encoded)
            if not self._has_work.is_set():
                self._is_idle.set()
