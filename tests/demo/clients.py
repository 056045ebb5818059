"""Minimal clients of the hub's protocols, which share no code with the demo or the daemon."""

import asyncio
import json
import uuid
from contextlib import asynccontextmanager

import av

from tests.fakes.demo_hub import IPHONE

SIM, EMU = "/vendor/serve-sim", "/vendor/serve-emu"
SERIAL = "emulator-5554"
LIGHT_BACKGROUND = (0xF4, 0xF5, 0xFA)


async def wait_for_state(hub, phone, **expected):
    return await asyncio.to_thread(hub.wait_for_state, phone, **expected)


def is_near_color(pixel, color, tolerance=5):
    return all(abs(a - b) <= tolerance for a, b in zip(pixel, color, strict=True))


def get_pixel(image, x, y):
    return image.getpixel((int(x * image.width), int(y * image.height)))


async def read_envelope(response):
    body = await response.content.readexactly(int.from_bytes(await response.content.readexactly(4)))
    return body[0], body[1:]


async def decode_avcc_frames(response):
    decoder = None
    while True:
        tag, payload = await read_envelope(response)
        if tag == 1:
            decoder = av.CodecContext.create("h264", "r")
            decoder.extradata = payload
        elif tag in (2, 3):
            (frame,) = decoder.decode(av.Packet(payload))
            yield frame


async def decode_semu_frames(socket):
    decoder = av.CodecContext.create("h264", "r")
    async for message in socket:
        if isinstance(message.data, bytes):
            (frame,) = decoder.decode(av.Packet(message.data[16:]))
            yield frame


async def wait_for_image(frames, condition):
    async with asyncio.timeout(20):
        async for frame in frames:
            if condition(image := frame.to_image()):
                return image
    raise AssertionError("the stream ended")


class SimSocket:
    def __init__(self, socket):
        self.socket = socket

    async def send(self, tag, **body):
        await self.socket.send_bytes(bytes([tag]) + json.dumps(body).encode())

    async def receive_message(self, tag):
        while (data := await self.socket.receive_bytes(timeout=20))[0] != tag:
            pass
        return json.loads(data[1:])

    async def wait_for_barrier(self):
        await self.send(0x11, requestId=1)
        assert await self.receive_message(0x91) == {"requestId": 1, "ok": True}

    async def send_drag(self, *points, **extra):
        for kind, (x, y) in [("begin", points[0]), *(("move", point) for point in points[1:]), ("end", points[-1])]:
            await self.send(0x03, type=kind, x=x, y=y, **extra)
        await self.wait_for_barrier()


@asynccontextmanager
async def open_sim_socket(http, udid=IPHONE):
    async with http.ws_connect(f"{SIM}/helper/ws?device={udid}") as socket:
        yield SimSocket(socket)


def open_emu_socket(http, query="video=0"):
    return http.ws_connect(f"{EMU}/ws?device={SERIAL}&{query}")


async def send_gesture(socket, **message):
    await socket.send_json(message)
    return await socket.receive_json(timeout=20)


@asynccontextmanager
async def open_webrtc_stream(http, base, query="", **extra):
    """Yield the answer's SDP and an iterator of decoded frames."""
    from unittest.mock import patch

    from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription

    peer, session = RTCPeerConnection(RTCConfiguration(iceServers=[])), str(uuid.uuid4())
    receiver = peer.addTransceiver("video", "recvonly").receiver
    with patch("aioice.ice.get_host_addresses", return_value=["127.0.0.1"]):
        await peer.setLocalDescription()
    offer = {"type": "offer", "sdp": peer.localDescription.sdp, "sessionId": session, **extra}
    answer = await (await http.post(f"{base}/webrtc/offer{query}", json=offer)).json()
    await peer.setRemoteDescription(RTCSessionDescription(**answer))

    async def receive_frames():
        while True:
            yield await receiver.track.recv()

    try:
        yield answer["sdp"], receive_frames()
    finally:
        closed = await http.post(f"{base}/webrtc/close{query}", json={"sessionId": session})
        await peer.close()
    assert closed.status == 204
