"""Stock aiortc on loopback: `send CLIP FPS` behind serve-emu's signalling, or `receive URL` and decode."""

import asyncio
import json
import sys
import time
import uuid
from fractions import Fraction
from pathlib import Path

import aiohttp
import aioice.ice
import av
from aiohttp import web
from aiortc import MediaStreamTrack, RTCConfiguration, RTCPeerConnection, RTCRtpSender, RTCSessionDescription

aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]


class ClipTrack(MediaStreamTrack):
    """Pre-encoded, so that the sender does not compete with the receiver for CPU."""

    kind = "video"

    def __init__(self, frames, fps):
        super().__init__()
        self._frames, self._fps, self._count, self._started_at = frames, fps, 0, None

    async def recv(self):
        # The delay lets the receiver finish its handshake, since the clip has only one keyframe.
        self._started_at = self._started_at or time.monotonic() + 0.2
        await asyncio.sleep(self._started_at + self._count / self._fps - time.monotonic())
        packet = av.Packet(self._frames[self._count % len(self._frames)])
        packet.pts, packet.time_base = self._count, Fraction(1, self._fps)
        self._count += 1
        return packet


def read_clip(path):
    data, frames, offset = Path(path).read_bytes(), [], 0
    while offset < len(data):
        start = offset + 4
        offset = start + int.from_bytes(data[offset:start])
        frames.append(data[start:offset])
    return frames


def create_peer(track_or_kind, direction):
    peer = RTCPeerConnection(RTCConfiguration(iceServers=[]))
    codecs = [codec for codec in RTCRtpSender.getCapabilities("video").codecs if codec.name != "VP8"]
    peer.addTransceiver(track_or_kind, direction).setCodecPreferences(codecs)
    return peer


async def send(path, fps):
    frames, peers = read_clip(path), []

    async def bootable_device(request):
        while peers:
            await peers.pop().close()
        peers.append(peer := create_peer(ClipTrack(frames, int(fps)), "sendonly"))
        await peer.setRemoteDescription(RTCSessionDescription((await request.json())["sdp"], "offer"))
        await peer.setLocalDescription(await peer.createAnswer())
        return web.json_response({"type": "answer", "sdp": peer.localDescription.sdp})

    async def handle_api(request):
        return web.json_response({"serial": "bench", "device": "bench", "stream": {"transport": "webrtc"}})

    application = web.Application()
    application.add_routes([web.get("/api", handle_api), web.post("/webrtc/offer", bootable_device)])
    await (runner := web.AppRunner(application)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    print(json.dumps(f"http://127.0.0.1:{runner.addresses[0][1]}"), flush=True)
    await asyncio.to_thread(sys.stdin.read)


async def receive_frames(url):
    """Print the number of decoded frames for each line of stdin."""
    peer, frame_count = create_peer("video", "recvonly"), 0
    await peer.setLocalDescription(await peer.createOffer())
    body = {"type": "offer", "sdp": peer.localDescription.sdp, "sessionId": str(uuid.uuid4())}
    async with aiohttp.request("POST", f"{url}/webrtc/offer", json=body) as response:
        await peer.setRemoteDescription(RTCSessionDescription(**await response.json()))

    async def count_frames():
        nonlocal frame_count
        while await peer.getReceivers()[0].track.recv():
            frame_count += 1

    count_task = asyncio.create_task(count_frames())
    while await asyncio.to_thread(sys.stdin.readline):
        print(frame_count, flush=True)
    count_task.cancel()
    await peer.close()


if __name__ == "__main__":
    asyncio.run({"send": send, "receive": receive_frames}[sys.argv[1]](*sys.argv[2:]))
