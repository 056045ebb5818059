import asyncio
import io
import traceback

import pytest
from PIL import Image

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Orientation
from simmux_daemon.core.errors import Reason
from simmux_daemon.transport import http_video
from simmux_daemon.upstream.serve_sim.device import Simulator
from tests.harness import wait_until_async
from tests.upstream import video
from tests.upstream.scripted_servers import (
    DOWN,
    SECRET,
    UDID,
    UP,
    FrameCollector,
    ScriptedServeSim,
    make_timeouts,
    make_touch,
    send_events,
)

CLIP = video.encode_clip()
BODY = video.build_envelopes(CLIP)
JPEGS = [video.encode_image(video.draw_image(n, (97, 209)), "JPEG") for n in range(3)]
SEED = video.build_envelope(4, JPEGS[0])


def create_source(server, **overrides):
    return Simulator(server.endpoint, UDID).create_backend(timeouts=make_timeouts(**overrides)).source


async def test_timely_video_is_forwarded_unchanged_without_its_seed():
    async with ScriptedServeSim([SEED, *BODY]) as server, FrameCollector(create_source(server)) as collector:
        assert video.extract_slices(*await collector.wait_for_frames(8)) == video.extract_slices(*CLIP)
        assert video.decode_and_hash(collector.frames) == video.decode_and_hash(CLIP)
        assert (collector.keyframes, collector.provisional) == (1, [])


async def test_seed_is_provisional_while_video_is_late():
    async with (
        ScriptedServeSim([SEED]) as server,
        FrameCollector(source := create_source(server, seed=0.01, response=0.1)) as collector,
    ):
        await collector.wait_until(lambda: collector.provisional)
        assert video.decode_frames(collector.provisional)[0].to_image().getpixel((80, 100)) == pytest.approx(
            (30, 60, 200), abs=6
        )
        with pytest.raises(SimmuxError) as raised:
            await source.check_liveness()
        assert raised.value.reason == Reason.REASON_SOURCE_STALLED
        await server.body.write(b"".join(BODY))
        assert video.decode_and_hash(await collector.wait_for_frames(8)) == video.decode_and_hash(CLIP)


async def test_mac_without_encoder_streams_through_mjpeg():
    async with ScriptedServeSim([SEED], map(video.build_mjpeg_part, JPEGS[:1] * 3)) as server:
        source = create_source(server, seed=0.01, mjpeg=0.05, h264=0.05)
        async with FrameCollector(source) as collector:
            await collector.wait_for_frames(1)
            await server.bodies_by_route["stream.mjpeg"].write(video.build_mjpeg_part(JPEGS[2]))
            await collector.wait_for_frames(2)
            source.request_keyframe()
            await collector.wait_until(lambda: collector.keyframes == 2)
            assert len(collector.frames) == 3, "a repeated JPEG is not encoded again"
            (last,) = video.decode_frames(collector.frames[2:])
            assert last.to_image().getpixel((10, 28)) == pytest.approx((240, 200, 20), abs=12)
        server.mjpeg = [video.build_mjpeg_part(b"not a JPEG")]
        async with FrameCollector(source) as collector:
            assert (await collector.wait_for_error()).reason == Reason.REASON_SOURCE_CORRUPT


async def test_late_h264_replaces_mjpeg_on_the_same_connection():
    async with ScriptedServeSim([SEED], map(video.build_mjpeg_part, JPEGS[:1])) as server:
        async with FrameCollector(source := create_source(server, mjpeg=0.01)) as collector:
            await collector.wait_for_frames(1)
            await collector.wait_until(lambda: "stream.avcc" in server.bodies_by_route)
            # More JPEGs are being transcoded at the moment of the switch.
            await server.bodies_by_route["stream.mjpeg"].write(b"".join(map(video.build_mjpeg_part, JPEGS[1:])))
            await server.bodies_by_route["stream.avcc"].write(b"".join(BODY))
            await collector.wait_until(
                lambda: "stream.mjpeg" not in server.bodies_by_route and len(collector.frames) > 8
            )
            await source.check_liveness()
        assert video.extract_slices(*collector.frames[-8:]) == video.extract_slices(*CLIP)
        assert video.decode_and_hash(collector.frames)[-8:] == video.decode_and_hash(CLIP)
        assert server.count_requests("avcc") == 1


async def test_late_h264_is_awaited_where_mjpeg_fails():
    async with ScriptedServeSim([]) as server:
        server.responses[f"/helper/{UDID}/stream.mjpeg"] = 404, b"Not Found"
        async with FrameCollector(create_source(server, mjpeg=0.01)) as collector:
            await collector.wait_until(lambda: server.count_requests("mjpeg") and server.bodies_by_route)
            await server.bodies_by_route["stream.avcc"].write(b"".join(BODY))
            assert video.decode_and_hash(await collector.wait_for_frames(8)) == video.decode_and_hash(CLIP)


async def test_reconnect_starts_with_mjpeg_and_still_accepts_h264():
    async with ScriptedServeSim([], [video.build_mjpeg_part(JPEGS[0])]) as server:
        async with FrameCollector(source := create_source(server, mjpeg=0.01)) as collector:
            await collector.wait_for_frames(1)
        source.timeouts = make_timeouts()
        async with FrameCollector(source) as collector:
            await collector.wait_for_frames(1)
        server.avcc = BODY
        async with FrameCollector(source) as collector:
            await collector.wait_until(
                lambda: video.extract_slices(*collector.frames[-8:]) == video.extract_slices(*CLIP)
            )


async def test_mjpeg_continues_when_the_silent_avcc_body_is_closed():
    jpeg = video.build_mjpeg_part(JPEGS[0])
    async with (
        ScriptedServeSim([], [jpeg]) as server,
        FrameCollector(create_source(server, mjpeg=0.01, reopen=0.01)) as collector,
    ):
        await collector.wait_until(lambda: collector.frames and "stream.avcc" in server.bodies_by_route)
        server.avcc = BODY
        await server.bodies_by_route["stream.avcc"].write_eof()
        await collector.wait_until(lambda: video.extract_slices(*collector.frames[-8:]) == video.extract_slices(*CLIP))


async def test_frames_between_a_new_description_and_its_keyframe_are_dropped():
    wide = video.encode_clip(3, (208, 96))
    description, *frames = video.build_envelopes(wide)
    async with (
        ScriptedServeSim([BODY[3], *BODY, description, BODY[4], *frames]) as server,
        FrameCollector(create_source(server)) as collector,
    ):
        assert video.decode_and_hash(await collector.wait_for_frames(11)) == video.decode_and_hash(
            CLIP
        ) + video.decode_and_hash(wide)


async def test_orientation_is_followed_across_a_lost_input_socket():
    async with ScriptedServeSim(BODY) as server:
        server.config["orientation"] = "landscape_right"
        async with FrameCollector(create_source(server)) as collector:
            await collector.wait_for_frames(8)
            assert collector.orientations == [(Orientation.ORIENTATION_LANDSCAPE_RIGHT, 270)]
            await wait_until_async(lambda: server.sockets)
            await server.report_orientation("portrait_upside_down")
            await collector.wait_until(
                lambda: collector.orientations[-1] == (Orientation.ORIENTATION_PORTRAIT_UPSIDE_DOWN, 180)
            )
            server.sockets[0].abort()
            server.config["orientation"] = "landscape_left"
            await collector.wait_until(
                lambda: collector.orientations[-1] == (Orientation.ORIENTATION_LANDSCAPE_LEFT, 90)
            )
            assert server.count_requests("avcc") == 1
        await wait_until_async(lambda: not server.sockets)


async def test_socket_only_server_is_upright_from_the_first_frame():
    async def register():
        await server.endpoint.request("POST", "/grid/api/start")
        raise SimmuxError(Reason.REASON_HOST_UNAVAILABLE, "HTTP 404")

    async with ScriptedServeSim(BODY) as server:
        server.responses = dict.fromkeys(["/api", f"/helper/{UDID}/config"], (404, b"Not Found"))
        server.config["orientation"] = "landscape_left"
        device = Simulator(server.endpoint, UDID, register).create_backend(timeouts=make_timeouts())
        async with FrameCollector(device.source) as collector:
            await collector.wait_for_frames(8)
            assert collector.orientations == [(Orientation.ORIENTATION_LANDSCAPE_LEFT, 90)] and server.count_requests(
                "start"
            )
            await device.source.check_liveness()
            await send_events(device.input, make_touch(DOWN, 0.5, 0.25), make_touch(UP, 0.5, 0.25))
            await device.input.close()
        assert server.received[0] == (0x03, {"type": "begin", "x": 0.25, "y": 0.5})


async def test_disappearing_config_route_is_a_stall():
    async with ScriptedServeSim(BODY) as server, FrameCollector(create_source(server, silence=0.02)) as collector:
        await collector.wait_for_frames(8)
        server.responses[f"/helper/{UDID}/config"] = 404, b"Not Found"
        assert "404" in (await collector.wait_for_error()).message


async def test_keyframe_request_reconnects():
    async with ScriptedServeSim(BODY) as server, FrameCollector(source := create_source(server)) as collector:
        await collector.wait_for_frames(8)
        source.request_keyframe()
        source.request_keyframe()
        assert video.decode_and_hash(await collector.wait_for_frames(16)) == video.decode_and_hash(CLIP) * 2
        assert server.count_requests("avcc") == 2


async def test_silence_is_a_still_screen_until_capture_stops():
    async with (
        ScriptedServeSim(BODY) as server,
        FrameCollector(source := create_source(server, silence=0.02)) as collector,
    ):
        await collector.wait_until(lambda: server.count_requests("config") > 5)
        await source.check_liveness()
        assert len(collector.frames) == 8
        server.config["width"] = 0
        assert (await collector.wait_for_error()).reason == Reason.REASON_SOURCE_STALLED


async def test_liveness_check_reopens_a_long_silent_body():
    async with ScriptedServeSim(BODY) as server, FrameCollector(source := create_source(server, reopen=0)) as collector:
        await collector.wait_for_frames(8)
        await source.check_liveness()
        assert (server.count_requests("avcc"), collector.keyframes) == (2, 2)


async def test_silence_of_a_repeating_server_reopens_the_body(monkeypatch):
    monkeypatch.setattr(http_video, "_REPEAT_GAP", (0, 100))
    monkeypatch.setattr(http_video, "_REPEATS_TO_TRUST", 1)
    async with ScriptedServeSim(BODY) as server, FrameCollector(create_source(server, silence=0.02)) as collector:
        await collector.wait_until(lambda: collector.keyframes >= 2)
        assert server.count_requests("avcc") >= 2


@pytest.mark.parametrize("fault", ["cut", "half-close", "end", "freeze", "corrupt"])
async def test_fault_ends_stream_with_cause_and_no_partial_frame(fault):
    overrides = {"silence": 0.02, "response": 0.2} if fault == "freeze" else {}
    async with (
        ScriptedServeSim([*BODY, BODY[-1][:-3]]) as server,
        FrameCollector(create_source(server, **overrides)) as collector,
    ):
        await collector.wait_for_frames(8)
        match fault:
            case "cut":
                server.transport.abort()
            case "half-close":
                server.transport.write_eof()
            case "end":
                await server.body.write_eof()
            case "freeze":
                server.responding.clear()
            case "corrupt":
                await server.body.write(BODY[-1][-3:] + b"\xff" * 9)
        expected = Reason.REASON_SOURCE_CORRUPT if fault == "corrupt" else Reason.REASON_SOURCE_STALLED
        assert (await collector.wait_for_error()).reason == expected
        assert len(collector.frames) == 8 + (fault == "corrupt")


@pytest.mark.parametrize(
    ("path", "response", "reason", "message_part"),
    [
        ("stream.avcc", (503, {"message": f"Not booted\n{SECRET}"}), Reason.REASON_SOURCE_STALLED, "Not booted"),
        ("/api", (401, b"Unauthorized"), Reason.REASON_HOST_REFUSED, "token"),
        ("/api", (200, {"device": [SECRET]}), Reason.REASON_SOURCE_STALLED, "cannot parse"),
        ("/api", (200, b"[" * 100_000), Reason.REASON_SOURCE_STALLED, "cannot parse"),
        ("/api", (200, b" " * 9_000_000), Reason.REASON_LIMIT_EXCEEDED, "limit"),
        ("/api", (200, None), Reason.REASON_SOURCE_STALLED, "not serving"),
    ],
    ids=["off", "token", "shape", "nesting", "size", "unregistered"],
)
async def test_error_response_names_its_cause_and_no_secret(path, response, reason, message_part):
    async with ScriptedServeSim() as server:
        server.responses[path if path.startswith("/") else f"/helper/{UDID}/{path}"] = response
        async with FrameCollector(create_source(server)) as collector:
            failure = await collector.wait_for_error()
    assert failure.reason == reason and message_part in failure.message
    assert SECRET not in "".join(traceback.format_exception(failure))


async def test_server_screenshot_is_upright_whether_or_not_prerotated():
    raw = video.draw_image(0)
    upright = raw.rotate(-90, expand=True)
    async with ScriptedServeSim() as server:
        source = create_source(server)
        assert await source.capture_screenshot() is None
        server.config["orientation"] = "landscape_left"
        for image in (raw, upright):
            server.responses["/api/screenshot"] = 200, video.encode_image(image, "PNG")
            assert Image.open(io.BytesIO(await source.capture_screenshot())).tobytes() == upright.tobytes()
        server.config["orientation"] = "portrait_upside_down"
        assert await source.capture_screenshot() is None


async def test_no_task_remains_after_the_last_viewer():
    async with ScriptedServeSim(BODY) as server:
        async with FrameCollector(create_source(server)) as collector:
            await collector.wait_until(lambda: collector.frames and server.sockets)
        names = [task.get_coro().cr_code.co_filename for task in asyncio.all_tasks()]
        assert not [name for name in names if "simmux_daemon" in name]
