import asyncio

import pytest

from simmux.v1.device_pb2 import Orientation
from simmux_daemon.core.errors import Reason
from simmux_daemon.upstream.serve_emu.device import create_serve_emu_backend
from tests.harness import wait_until_async
from tests.upstream import video
from tests.upstream.scripted_servers import (
    DOWN,
    SERIAL,
    UP,
    FrameCollector,
    ScriptedServeEmu,
    make_timeouts,
    make_touch,
    send_events,
)

CLIP, WIDE = video.encode_clip(), video.encode_clip(3, (208, 96))
MESSAGES = [video.build_semu_message(frame) for frame in CLIP]


def create_backend(server, **overrides):
    return create_serve_emu_backend(server.endpoint, SERIAL, timeouts=make_timeouts(**overrides))


async def test_header_version_and_size_are_read_per_message():
    sent = [*MESSAGES[:4], *(video.build_semu_message(frame, 2) for frame in CLIP[4:]), '{"type":"news"}', *WIDE]
    async with ScriptedServeEmu(sent) as server, FrameCollector(create_backend(server).source) as collector:
        assert await collector.wait_for_frames(11) == CLIP + WIDE
        assert collector.orientations == [
            (Orientation.ORIENTATION_PORTRAIT, 0),
            (Orientation.ORIENTATION_UNSPECIFIED, 0),
        ]


async def test_external_rotation_is_read_from_the_device():
    async def read_orientation():
        return Orientation.ORIENTATION_LANDSCAPE_RIGHT

    async with ScriptedServeEmu(WIDE) as server:
        source = create_serve_emu_backend(server.endpoint, SERIAL, read_orientation=read_orientation).source
        async with FrameCollector(source) as collector:
            await collector.wait_until(lambda: (Orientation.ORIENTATION_LANDSCAPE_RIGHT, 0) in collector.orientations)


async def test_second_cancellation_during_disconnect_leaks_no_socket():
    reading, disconnecting = asyncio.Event(), asyncio.Event()

    async def read_orientation():
        reading.set()
        try:
            await asyncio.Future()
        finally:
            disconnecting.set()
            await wait_until_async(collector.task.done)

    async with ScriptedServeEmu(WIDE) as server:
        collector = FrameCollector(
            create_serve_emu_backend(server.endpoint, SERIAL, read_orientation=read_orientation).source
        )
        for step in (reading, disconnecting):
            await step.wait()
            collector.task.cancel()
        await wait_until_async(lambda: not server.sockets)


async def test_dropped_keyframe_request_is_retried():
    async with ScriptedServeEmu(MESSAGES[3:], fork=False, on_reset=[[], MESSAGES]) as server:
        async with FrameCollector(create_backend(server, keyframe_retry=0.05).source) as collector:
            assert await collector.wait_for_frames(8) == CLIP
        assert server.received[:2] == [{"type": "reset-video", "ack": False, "record": False}] * 2


async def test_keyframe_retries_back_off():
    async with (
        ScriptedServeEmu() as server,
        FrameCollector(create_backend(server, keyframe_retry=0.01, keyframe=0.6).source) as collector,
    ):
        assert "no keyframe" in (await collector.wait_for_error()).message
        assert len(server.received) <= 5


async def test_socket_only_server_provides_video_and_input():
    async with ScriptedServeEmu(MESSAGES) as server:
        server.responses["/api"] = 404, b"Not Found"
        device = create_backend(server)
        async with FrameCollector(device.source) as collector:
            assert await collector.wait_for_frames(8) == CLIP
            await device.source.check_liveness()
            await send_events(device.input, make_touch(DOWN), make_touch(UP))
            await device.input.close()
        assert [message["action"] for message in server.received] == ["down", "up"]


async def test_server_without_keyframes_becomes_stalled():
    async with (
        ScriptedServeEmu(MESSAGES[3:]) as server,
        FrameCollector(create_backend(server, keyframe=0.1, silence=0.05).source) as collector,
    ):
        assert "no keyframe" in (await collector.wait_for_error()).message
        assert not collector.frames


@pytest.mark.parametrize("fork", [True, False])
async def test_input_never_opens_a_second_video_socket(fork):
    async with ScriptedServeEmu(MESSAGES, fork) as server:
        device = create_backend(server)
        async with FrameCollector(device.source) as collector:
            await collector.wait_for_frames(8)
            await send_events(device.input, make_touch(DOWN), make_touch(UP))
            await device.input.close()
            await device.source.check_liveness()
        assert [url.query.get("video") for url in server.requests if url.path == "/ws"] == [None, "0"][: 1 + fork]
        await wait_until_async(lambda: not server.sockets)


async def test_viewer_on_an_open_shared_socket_requests_a_keyframe():
    async with ScriptedServeEmu(MESSAGES, fork=False, on_reset=[WIDE]) as server:
        device = create_backend(server)
        await send_events(device.input, make_touch(DOWN), make_touch(UP))
        async with FrameCollector(device.source) as collector:
            assert await collector.wait_for_frames(3) == WIDE
        await device.input.close()


@pytest.mark.parametrize(
    ("fault", "reason", "message_part"),
    [
        ("close", Reason.REASON_SOURCE_STALLED, "scrcpy video stream ended"),
        ("cut", Reason.REASON_SOURCE_STALLED, "was lost"),
        ("freeze", Reason.REASON_SOURCE_STALLED, "took longer"),
        ("lost", Reason.REASON_SOURCE_STALLED, "not capturing"),
        ("dead tunnel", Reason.REASON_SOURCE_STALLED, "404"),
        ("switched", Reason.REASON_SOURCE_STALLED, "another device"),
        ("corrupt", Reason.REASON_SOURCE_CORRUPT, "not H.264"),
        ("huge", Reason.REASON_SOURCE_CORRUPT, "limit"),
        ("token", Reason.REASON_HOST_REFUSED, "token"),
    ],
)
async def test_a_still_screen_lasts_until_a_fault(fault, reason, message_part):
    async with ScriptedServeEmu(MESSAGES) as server:
        source = create_backend(server, silence=0.02, **({"response": 0.5} if fault == "freeze" else {})).source
        async with FrameCollector(source) as collector:
            await collector.wait_until(lambda: server.count_requests("/api") > 4)
            (socket,) = server.sockets
            match fault:
                case "close":
                    await socket.close(code=1011, message=b"scrcpy video stream ended")
                case "token":
                    await socket.close(code=1008, message=b"Unauthorized")
                case "cut":
                    socket.abort()
                case "freeze":
                    server.responding.clear()
                case "lost":
                    server.api["status"] = "error"
                case "dead tunnel":
                    server.responses["/api"] = 404, b"Not Found"
                case "switched":
                    server.api["serial"] = "emulator-5556"
                case "corrupt":
                    await socket.send_bytes(b"\xde\xad\xbe\xef")
                case "huge":
                    socket._writer.transport.write(b"\x82\x7f" + (1 << 30).to_bytes(8) + bytes(1000))
            failure = await collector.wait_for_error()
        assert failure.reason == reason and message_part in failure.message
        assert collector.frames == CLIP
