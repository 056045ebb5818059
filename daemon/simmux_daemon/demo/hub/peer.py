"""One WebRTC sender, on loopback only."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from fractions import Fraction

import aioice.ice
import av
from aiortc import MediaStreamTrack, RTCConfiguration, RTCPeerConnection, RTCRtpSender, RTCSessionDescription
from aiortc.exceptions import OperationError
from aiortc.mediastreams import MediaStreamError

from simmux_daemon.demo.hub.media_source import MediaSource

CONNECT_TIMEOUT = 10
_LOOPBACK = "127.0.0.1"
_RTP_CLOCK = Fraction(1, 90_000)

type Media = av.VideoFrame | av.Packet[av.stream.Stream]


class _Track(MediaStreamTrack):
    """aiortc sends an `av.Packet` unchanged, and encodes an `av.VideoFrame` itself."""

    kind = "video"

    def __init__(self) -> None:
        super().__init__()
        self.started = asyncio.Event()
        self.queue: asyncio.Queue[Media] = asyncio.Queue(1)

    async def recv(self) -> Media:
        self.started.set()
        try:
            media = await self.queue.get()
        except asyncio.QueueShutDown:
            raise MediaStreamError from None
        media.pts, media.time_base = int(time.monotonic() / _RTP_CLOCK), _RTP_CLOCK
        return media


async def _stream_media(source: MediaSource, vp8: bool) -> AsyncGenerator[Media]:
    if vp8 and source.stream_frames:
        async with aclosing(source.stream_frames()) as frames:
            async for frame in frames:
                yield av.VideoFrame.from_image(frame.image)
    else:
        async with aclosing(source.stream_access_units()) as units:
            async for unit in units:
                yield av.Packet(unit.data)


class Peer:
    """Closes when the source ends, when the viewer disconnects or never connects, or on `close`."""

    def __init__(self, source: MediaSource, vp8: bool, on_closed: Callable[[], object]) -> None:
        self._connection = RTCPeerConnection(RTCConfiguration(iceServers=[]))
        self._track, self._on_closed = _Track(), on_closed
        transceiver = self._connection.addTransceiver(self._track, "sendonly")
        mime_type = "video/VP8" if vp8 else "video/H264"
        codecs = RTCRtpSender.getCapabilities("video").codecs
        transceiver.setCodecPreferences([codec for codec in codecs if codec.mimeType in (mime_type, "video/rtx")])
        if source.on_picture_loss and not vp8:
            # aiortc has no public event for a PLI.
            vars(transceiver.sender)["_send_keyframe"] = source.on_picture_loss
        self._ended = asyncio.Event()
        self._connection.on("connectionstatechange", self._check_connection)
        self._run_task = asyncio.create_task(self._run_until_ended(_stream_media(source, vp8)))

    async def create_answer(self, offer: str) -> str:
        # aioice excludes loopback and has no option to include it. The demo uses only loopback.
        aioice.ice.get_host_addresses = lambda use_ipv4, use_ipv6: [_LOOPBACK]
        lines = [line for line in offer.splitlines() if not line.startswith("a=candidate") or f" {_LOOPBACK} " in line]
        try:
            await self._connection.setRemoteDescription(RTCSessionDescription("\r\n".join([*lines, ""]), "offer"))
            await self._connection.setLocalDescription()
        except (OperationError, AssertionError) as error:
            raise ValueError(f"Unusable offer: {error}") from error
        return self._connection.localDescription.sdp

    def _check_connection(self) -> None:
        if self._connection.connectionState in ("failed", "closed"):
            self._ended.set()

    async def _send_media(self, media: AsyncGenerator[Media]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(CONNECT_TIMEOUT):
                await self._track.started.wait()
            async with aclosing(media):
                async for item in media:
                    await self._track.queue.put(item)
        self._ended.set()

    async def _run_until_ended(self, media: AsyncGenerator[Media]) -> None:
        send_task = asyncio.create_task(self._send_media(media))
        await self._ended.wait()
        send_task.cancel()
        # The sender stops only after its `recv` has returned.
        self._track.queue.shutdown(immediate=True)
        await self._connection.close()
        self._on_closed()

    async def close(self) -> None:
        self._ended.set()
        await asyncio.shield(self._run_task)
