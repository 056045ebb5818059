import asyncio
import json
import string
from contextlib import asynccontextmanager

import pytest

from simmux.v1.device_pb2 import Orientation
from simmux.v1.screen_pb2 import Button, Edge, InputEvent, Scroll
from simmux_daemon.core.errors import Reason
from simmux_daemon.transport import control_socket
from simmux_daemon.transport.input_sink import TextFallbackSink
from simmux_daemon.upstream.serve_emu.device import create_serve_emu_backend
from simmux_daemon.upstream.serve_sim.device import Simulator
from tests.harness import expect_error, wait_until_async
from tests.upstream import video
from tests.upstream.scripted_servers import (
    DOWN,
    FORK,
    MOVE,
    SERIAL,
    UDID,
    UP,
    FrameCollector,
    ScriptedServeEmu,
    ScriptedServeSim,
    make_key,
    make_touch,
    send_events,
)


@asynccontextmanager
async def open_sink(server, **options):
    async with server:
        if isinstance(server, ScriptedServeSim):
            sink = Simulator(server.endpoint, UDID).create_backend(**options).input
        else:
            sink = create_serve_emu_backend(server.endpoint, SERIAL, **options).input
        try:
            yield server, sink
        finally:
            await sink.close()


async def test_ios_positions_edges_and_scrolls_follow_a_rotation():
    async with open_sink(ScriptedServeSim()) as (server, sink):
        await send_events(
            sink,
            InputEvent(rotate=Orientation.ORIENTATION_LANDSCAPE_LEFT),
            make_touch(DOWN, 0.25, 1, edge=Edge.EDGE_BOTTOM),
            make_touch(UP, 0.25, 0.5),
            InputEvent(scroll=Scroll(x=0.25, y=0.5, dy=0.125)),
        )
        assert server.received[1:] == [
            (3, {"type": "begin", "x": 1, "y": 0.75, "edge": 4}),
            (3, {"type": "end", "x": 0.5, "y": 0.75, "edge": 4}),
            (11, {"dx": 0.125, "dy": 0, "x": 0.5, "y": 0.75}),
        ]


async def test_ios_accepts_two_fingers_and_rejects_a_third():
    async with open_sink(ScriptedServeSim()) as (server, sink):
        await send_events(sink, make_touch(DOWN, 0.4), make_touch(DOWN, 0.6, finger=3), make_touch(MOVE, 0.2))
        assert (await expect_error(sink.send(make_touch(DOWN, finger=5)))).reason == Reason.REASON_UNSUPPORTED
        await send_events(
            sink,
            make_touch(UP, 0.8, finger=3),
            make_touch(MOVE, 0.1),
            make_touch(UP, 0.1),
            make_touch(DOWN),
            make_touch(UP),
        )
        assert [(tag, body["type"], body.get("x1"), body.get("x2")) for tag, body in server.received] == [
            (3, "begin", None, None),
            (5, "begin", 0.4, 0.6),
            (5, "move", 0.2, 0.6),
            (5, "end", 0.2, 0.8),
            (3, "begin", None, None),
            (3, "end", None, None),
        ]


async def test_ios_types_with_shift_and_normalizes_newlines():
    async with open_sink(ScriptedServeSim()) as (server, sink):
        await send_events(sink, InputEvent(text="A\r\n"))
        expected = [("down", 225), ("down", 4), ("up", 4), ("up", 225), ("down", 40), ("up", 40)]
        assert server.received == [(6, {"type": kind, "usage": usage}) for kind, usage in expected]


async def test_cancelled_typing_leaves_no_key_down():
    async with open_sink(ScriptedServeSim()) as (server, sink):
        typing = asyncio.create_task(sink.send(InputEvent(text="A" * 5000)))
        await wait_until_async(lambda: len(server.received) > 4)
        typing.cancel()
        await asyncio.wait([typing])
        await sink.flush()
        assert {body["usage"]: body["type"] for _, body in server.received} == {225: "up", 4: "up"}


async def test_fork_pastes_unicode_and_orders_buttons_after_touches():
    async with open_sink(ScriptedServeSim(features=FORK)) as (server, sink):
        await send_events(
            sink, make_touch(DOWN), make_touch(UP), InputEvent(button=Button.BUTTON_HOME), InputEvent(text="日本 😀")
        )
        assert [tag for tag, _ in server.received] == [3, 3, 0x11, 4, 0x12, 0x11]
        assert server.received[4][1]["text"] == "日本 😀"


async def test_without_a_paste_message_the_clipboard_is_used():
    clipboard = asyncio.Queue()
    async with open_sink(ScriptedServeSim(), write_clipboard=clipboard.put) as (server, sink):
        await send_events(sink, InputEvent(text="é"))
        assert clipboard.get_nowait() == "é"
        assert [body["usage"] for _, body in server.received] == [0xE3, 0x19, 0x19, 0xE3]


@pytest.mark.parametrize("kind", [ScriptedServeSim, ScriptedServeEmu])
async def test_unsupported_text_is_rejected_before_any_is_sent(kind):
    async with open_sink(kind()) as (server, sink):
        failure = await expect_error(sink.send(InputEvent(text="password é日é\x07")))
        await sink.flush()
        assert failure.reason == Reason.REASON_TEXT_UNSUPPORTED and "é, 日, U+0007." in failure.message
        assert "password" not in str(failure) and not server.received
        routed = asyncio.Queue()
        await send_events(TextFallbackSink(sink, routed.put), InputEvent(text="é"), InputEvent(text="e"))
        assert routed.qsize() == 1 and server.received


@pytest.mark.parametrize(
    ("kind", "event"),
    [
        (ScriptedServeSim, InputEvent(button=Button.BUTTON_BACK)),
        (ScriptedServeEmu, InputEvent(button=Button.BUTTON_SIRI)),
        (ScriptedServeEmu, InputEvent(rotate=Orientation.ORIENTATION_LANDSCAPE_LEFT)),
        (ScriptedServeEmu, make_key(0xA4, True)),
    ],
)
async def test_unsupported_event_error_names_the_capability(kind, event):
    async with open_sink(kind()) as (server, sink):
        failure = await expect_error(sink.send(event))
        assert failure.reason == Reason.REASON_UNSUPPORTED and failure.metadata["capability"]
        assert not server.received


@pytest.mark.parametrize(
    "outcome", [lambda _: b"\0", lambda number: json.dumps({"requestId": number, "ok": False, "error": "no"}).encode()]
)
async def test_a_failed_barrier_fails_the_flush_once(outcome):
    async with open_sink(ScriptedServeSim(features=FORK)) as (server, sink):
        server.build_result = outcome
        assert (
            await expect_error(send_events(sink, make_touch(DOWN), make_touch(UP)))
        ).reason == Reason.REASON_INPUT_FAILED
        server.build_result = lambda _: b"\1"
        await send_events(sink, make_touch(DOWN), make_touch(UP))


async def test_fork_that_ignores_barriers_is_awaited_only_once(monkeypatch):
    monkeypatch.setattr("simmux_daemon.upstream.serve_sim.socket.FIRST_BARRIER_SECONDS", 0.01)
    async with open_sink(ScriptedServeSim(features={"streamSettings": {"transport": "http"}})) as (server, sink):
        await send_events(sink, make_touch(DOWN), make_touch(UP))
        await send_events(sink, make_touch(DOWN), make_touch(UP))
        assert [tag for tag, _ in server.received] == [3, 3, 0x11, 3, 3]


async def test_full_or_unavailable_simulator_reports_the_cause():
    async with open_sink(ScriptedServeSim(features=FORK)) as (server, sink):
        server.close_frame = 1013, b"Simulator input unavailable; retry after other clients disconnect"
        failure = await expect_error(sink.send(make_touch(DOWN)))
        assert failure.reason == Reason.REASON_INPUT_FAILED and "other clients" in failure.message
        server.close_frame, server.config["inputUnavailable"] = None, True
        assert "cannot accept input" in (await expect_error(sink.send(make_touch(DOWN)))).message
        assert not server.received


@pytest.mark.parametrize("kind", [ScriptedServeSim, ScriptedServeEmu])
@pytest.mark.parametrize("ending", ["lost", "closed"])
async def test_lost_or_closed_socket_releases_pressed_input(kind, ending):
    async with open_sink(kind()) as (server, sink):
        await send_events(sink, make_touch(DOWN), make_touch(MOVE, 0.25), make_key(0xE1, True))
        server.received.clear()
        server.sockets[0].abort() if ending == "lost" else await sink.close()
        await wait_until_async(lambda: len(server.received) == 2)
        finger, shift = [message[1] if kind is ScriptedServeSim else message for message in server.received]
        assert finger["x"] == 0.25 and {"end", "up"} & set(finger.values()) and "up" in shift.values()
        if ending == "lost":
            assert (await expect_error(sink.send(make_touch(MOVE)))).reason == Reason.REASON_INPUT_FAILED
            assert "lost" in (await expect_error(sink.flush())).message
            await send_events(sink, make_touch(UP), make_touch(DOWN), make_touch(UP))
            assert len(server.received) == 4
        else:
            assert "stopped" in (await expect_error(sink.send(make_touch(DOWN)))).message
            assert server.count_requests("/ws") == 1


async def test_finger_is_released_after_a_long_outage(monkeypatch):
    monkeypatch.setattr("simmux_daemon.transport.input_sink.IDLE_SECONDS", 0.002)
    async with open_sink(ScriptedServeSim()) as (server, sink):
        await send_events(sink, make_touch(DOWN))
        server.responses["/api"], request_count = (503, {}), server.count_requests("/api")
        server.sockets[0].abort()
        await wait_until_async(lambda: server.count_requests("/api") > request_count + 1)
        server.responses.clear()
        await wait_until_async(lambda: server.received[-1][1]["type"] == "end")


async def test_close_during_connect_leaks_no_socket():
    async with open_sink(ScriptedServeSim()) as (server, sink):
        server.responding.clear()
        sending = asyncio.create_task(expect_error(sink.send(make_touch(DOWN))))
        await wait_until_async(lambda: server.requests)
        await sink.close()
        server.responding.set()
        await sending
        await wait_until_async(lambda: not server.sockets)
        assert not server.received


@pytest.mark.parametrize("kind", [ScriptedServeSim, ScriptedServeEmu])
async def test_silently_dead_socket_is_replaced_before_sending(kind, monkeypatch):
    async with open_sink(kind()) as (server, sink):
        await send_events(sink, make_touch(DOWN), make_touch(UP))
        server.sockets[0].pause_reading()
        with monkeypatch.context() as patch:
            patch.setattr(control_socket, "QUIET_SECONDS", 0)
            patch.setattr(control_socket, "PING_SECONDS", 0.05)
            await sink.send(make_touch(DOWN))
        await send_events(sink, make_touch(UP))
        assert len(server.received) == 4 and server.count_requests("/ws") == 2


async def test_idle_socket_closes_unless_a_finger_is_down(monkeypatch):
    monkeypatch.setattr("simmux_daemon.transport.input_sink.IDLE_SECONDS", 0.002)
    async with open_sink(ScriptedServeSim()) as (server, sink):
        await send_events(sink, make_touch(DOWN), InputEvent(text="slowly"), make_touch(UP))
        assert server.count_requests("/ws") == 1
        await wait_until_async(lambda: not server.sockets)
        await send_events(sink, make_touch(DOWN), make_touch(UP))
        assert server.count_requests("/ws") == 2


async def test_idle_socket_closes_without_a_final_flush(monkeypatch):
    monkeypatch.setattr("simmux_daemon.transport.input_sink.IDLE_SECONDS", 0.002)
    async with open_sink(ScriptedServeSim()) as (server, sink):
        await sink.send(make_touch(DOWN))
        await sink.send(make_touch(UP))
        await wait_until_async(lambda: server.received and not server.sockets)
        assert server.received[-1][1]["type"] == "end"


async def test_android_text_arrives_whole_and_unrecorded():
    text = (string.ascii_letters + " '\"%s") * 20 + "\nend"
    async with open_sink(ScriptedServeEmu()) as (server, sink):
        await send_events(sink, InputEvent(text=text * 20))
        assert "".join(message.get("text", "\n") for message in server.received) == text * 20
        assert all(len(message.get("text", "")) <= 300 and message["record"] is False for message in server.received)


async def test_android_keys_have_modifiers_and_touches_are_clamped():
    async with open_sink(ScriptedServeEmu()) as (server, sink):
        await send_events(
            sink,
            make_key(0xE0, True),
            make_key(4, True),
            make_key(4, False),
            make_key(0xE0, False),
            make_touch(DOWN, 1, 1, finger=2),
        )
        *keys, down = server.received
        assert [(m["keycode"], m["metaState"] & 0x1000) for m in keys] == [
            (113, 4096),
            (29, 4096),
            (29, 4096),
            (113, 0),
        ]
        assert down["pointerId"] == 2 and round(down["x"] * 96) == 95 and round(down["y"] * 208) < 208


@pytest.mark.parametrize(("y", "amounts"), [(0.5, [0.001]), (0.5, [0.01] * 5), (0.02, [1.0]), (0.99, [-0.4])])
async def test_android_scroll_drags_full_distance_and_never_taps(y, amounts):
    async with open_sink(ScriptedServeEmu()) as (server, sink):
        await send_events(sink, *(InputEvent(scroll=Scroll(x=0.5, y=y, dy=amount)) for amount in amounts))
        starts = [m["y"] for m in server.received if m["action"] == "down"]
        ends = [m["y"] for m in server.received if m["action"] == "up"]
        strokes = [start - end for start, end in zip(starts, ends, strict=True)]
        slop = 0.025 * 96 / 208
        assert all(abs(stroke) > slop for stroke in strokes) and all(0.1 <= start <= 0.9 for start in starts)
        assert sum(abs(stroke) - slop for stroke in strokes) == pytest.approx(abs(sum(amounts)))
        assert strokes[0] * amounts[0] > 0


async def test_android_input_error_reaches_the_caller():
    async with open_sink(ScriptedServeEmu()) as (server, sink):
        server.error = "Error: input queue is full"
        failure = await expect_error(send_events(sink, InputEvent(button=Button.BUTTON_BACK)))
        assert failure.reason == Reason.REASON_INPUT_FAILED and "queue is full" in failure.message


async def test_serve_emu_0_0_3_touch_after_rotation_is_rejected():
    async with ScriptedServeEmu(video.encode_clip(3, (208, 96)), fork=False) as server:
        backend = create_serve_emu_backend(server.endpoint, SERIAL)
        async with FrameCollector(backend.source) as collector:
            await collector.wait_for_frames(3)
            assert "upgrade serve-emu" in str(await expect_error(backend.input.send(make_touch(DOWN))))
            await backend.input.close()
