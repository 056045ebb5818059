"""Replays captures of the real servers through a daemon's Watch RPC."""

import asyncio
import base64
import json
import random
from contextlib import asynccontextmanager

import av
import pytest
from PIL import ImageChops, ImageStat

from simmux_daemon.upstream.serve_sim.device import Simulator
from tests.harness import Daemon
from tests.hosts.harness import format_host_table
from tests.upstream import video
from tests.upstream.scripted_servers import UDID, FrameCollector, ScriptedServeEmu, ScriptedServeSim, make_timeouts
from tests.upstream.viewer import open_viewer


@asynccontextmanager
async def watch_through_daemon(home, kind, server):
    """Yield a gRPC viewer of the only device of `server`, through a daemon in a separate process."""
    daemon = Daemon(home, format_host_table("captured", kind, url=server.url))
    await asyncio.to_thread(daemon.start)
    try:
        async with daemon.create_async_client() as client, open_viewer(client, "") as viewer:
            yield viewer
    finally:
        await asyncio.to_thread(daemon.stop)


async def test_avcc_capture_passes_through_unchanged(captures, tmp_path):
    body = (captures / "serve-sim/stream.avcc").read_bytes()
    index = json.loads((captures / "serve-sim/stream.avcc.index.json").read_text())
    _, description, *frames = (body[entry["offset"] + 5 :][: entry["payload_bytes"]] for entry in index)
    # FFmpeg parses the avcC record and the length-prefixed frames natively.
    decoder = av.CodecContext.create("h264", "r")
    decoder.extradata, decoder.thread_count = description, 1
    expected = video.hash_frames([p for packet in [*map(av.Packet, frames), None] for p in decoder.decode(packet)])
    chunks = video.split_at(body, random.Random(1).sample(range(len(body)), 200))

    async with ScriptedServeSim(chunks) as server, watch_through_daemon(tmp_path, "serve-sim", server) as viewer:
        await viewer.wait_until(
            lambda: viewer.frames and frames[-1].endswith(viewer.frames[-1][-20:]) and len(viewer.frames) >= 34
        )
        # On a busy machine the video can be so late that the seed is forwarded first.
        delivered = viewer.frames[-34:]
    assert len(expected) == 34 and video.decode_and_hash(delivered) == expected
    assert [
        b"".join(len(unit).to_bytes(4) + unit for unit in video.split_units(data) if unit[0] & 31 not in (7, 8))
        for data in delivered
    ] == frames
    assert (viewer.formats[-1].codec, viewer.formats[-1].width, viewer.formats[-1].height) == (
        "avc1.640033",
        1206,
        2622,
    )


async def test_mjpeg_capture_is_transcoded(captures):
    body = (captures / "serve-sim/stream.mjpeg").read_bytes()
    last = body[body.rindex(b"\r\n\r\n\xff\xd8") + 4 : -2]
    async with ScriptedServeSim(mjpeg=video.split_at(body, range(7, len(body), 4001))) as server:
        source = Simulator(server.endpoint, UDID).create_backend(timeouts=make_timeouts(seed=0.01, mjpeg=0.01)).source
        async with FrameCollector(source) as collector:
            await collector.wait_until(lambda: collector.frames and server.has_sent_all)
            await source.check_liveness()
    expected = av.CodecContext.create("mjpeg", "r").decode(av.Packet(last))[0].to_image()
    assert (
        max(ImageStat.Stat(ImageChops.difference(video.decode_frames(collector.frames)[-1].to_image(), expected)).mean)
        < 2
    )


@pytest.mark.parametrize(
    ("name", "header_bytes", "count"),
    [("ws-semu-v2", 24, 214), ("ws-semu-v1", 16, 214), ("ws-semu-v1-scrcpy3", 16, 213), ("ws-raw", 0, 31)],
)
async def test_semu_capture_passes_through_unchanged(captures, tmp_path, name, header_bytes, count):
    records = map(json.loads, (captures / f"serve-emu/{name}.jsonl").read_text().splitlines())
    messages = [r.get("text") or base64.b64decode(r["b64"]) for r in records if r["kind"] == "recv"]
    frames = [message[header_bytes:] for message in messages if isinstance(message, bytes)]

    async with ScriptedServeEmu(fork=False) as server, watch_through_daemon(tmp_path, "serve-emu", server) as viewer:
        await viewer.wait_until(lambda: server.sockets)
        sent = 0
        for message in messages:
            await server.send(server.sockets[0], [message])
            sent += isinstance(message, bytes)
            # In a single burst, the viewer would lag and skip frames.
            await viewer.wait_for_frames(sent - 8)
        await viewer.wait_for_frames(count)
    expected = video.decode_and_hash(frames)
    assert len(expected) == count and video.decode_and_hash(viewer.frames) == expected
    assert video.extract_slices(*viewer.frames) == video.extract_slices(*frames)
    assert {(f.width, f.height) for f in viewer.formats} == {digest[:2] for digest in expected}
