"""Re-encodes a recording's frames upright while the device's rotation differs from the file header's.

An MP4 header has one rotation for the whole file, and Chromium and ffplay ignore a rotation signalled in the bitstream.
With a rotation of 0, this substitutes for a keyframe that the source has not sent yet.
"""

import time
from collections.abc import Sequence
from contextlib import suppress

import av
from av.filter import Graph

from simmux_daemon.media.encoder import EncodedFrame, H264Encoder
from simmux_daemon.screen.pipeline.decoder import create_h264_decoder
from simmux_daemon.screen.pipeline.packet import Packet

# x264's CRF, at which re-encoding causes no visible loss.
QUALITY = 20
# The fraction of a core that encoding may use. Above it, frames are skipped.
MAX_LOAD = 0.5

_CLOCKWISE = {0: [], 90: [("transpose", "clock")], 180: [("hflip", ""), ("vflip", "")], 270: [("transpose", "cclock")]}


class FrameRotator:
    """Blocks, so run it in a worker. It has its own decoder, because the shared one skips frames to catch up."""

    def __init__(self) -> None:
        self._decoder = create_h264_decoder()
        self._encoder = H264Encoder(quality=QUALITY)
        self._image: av.VideoFrame | None = None
        self._sequence = 0
        self._needs_keyframe = False
        self._available_at = 0.0

    def encode_rotated(
        self, packets: Sequence[Packet], degrees: int, shown_at: float, next_at: float | None
    ) -> EncodedFrame | None:
        """Encode the last packet's image, shown from `shown_at`. Return None to skip it for the frame at `next_at`."""
        for packet in packets:
            if packet.sequence > self._sequence:
                self._decode_packet(packet)
        if self._image is None or (next_at is not None and next_at < self._available_at):
            return None
        started_at = time.monotonic()
        frame = self._encoder.encode(_rotate_image(self._image, degrees), keyframe=self._needs_keyframe)
        self._needs_keyframe = False
        # Each second of lag lowers the frame rate further, so that the recording catches up.
        encode_seconds, lag_seconds = time.monotonic() - started_at, started_at - shown_at
        self._available_at = max(self._available_at, shown_at) + encode_seconds * (1 / MAX_LOAD + lag_seconds)
        return frame

    def _decode_packet(self, packet: Packet) -> None:
        self._sequence = packet.sequence
        self._needs_keyframe |= packet.keyframe
        # Like a player, keep the previous image if a frame is corrupt.
        with suppress(av.FFmpegError):
            for image in self._decoder.decode(av.Packet(packet.data)):
                self._image = image


def _rotate_image(image: av.VideoFrame, degrees: int) -> av.VideoFrame:
    graph = Graph()
    graph.threads = 1
    size = f"{image.width}x{image.height}"
    colors = f"colorspace={int(image.colorspace)}:range={int(image.color_range)}"
    source = graph.add("buffer", f"video_size={size}:pix_fmt={image.format.name}:time_base=1/1:{colors}")
    filters = [graph.add(name, options) for name, options in _CLOCKWISE[degrees]]
    graph.link_nodes(source, *filters, graph.add("buffersink")).configure()
    graph.vpush(image)
    return graph.vpull()
