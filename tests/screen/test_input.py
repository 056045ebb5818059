import asyncio
import math

import pytest

from simmux.errors import SimmuxError
from simmux.v1 import screen_pb2
from simmux.v1.action_pb2 import ListEventsRequest
from simmux.v1.device_pb2 import Orientation
from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import Button, InputEvent, TouchPhase
from simmux_daemon.auth.caller import Caller
from simmux_daemon.screen.input import stream as live_input
from simmux_daemon.screen.input import validation
from simmux_daemon.screen.input.dispatcher import InputDispatcher
from tests.harness import expect_error, wait_until_async
from tests.screen.scripted_host import get_feed, open_attach

DOWN, MOVE, UP = TouchPhase.values()[1:]
SHIFT = 225


def make_touch(phase, x=0.5, y=0.5, **fields):
    return InputEvent(touch={"phase": phase, "x": x, "y": y, **fields})


def make_key(usage, down=True):
    return InputEvent(key={"usage": usage, "down": down})


async def test_events_arrive_in_order_and_pressed_input_is_released(client, sink, source):
    events = [make_touch(DOWN), make_touch(MOVE, 0.2, 0.3), make_key(SHIFT), InputEvent(text="héllo")]
    await client.send_input("scripted/a", *events, InputEvent(pause_ms=1))
    assert sink.events == [*events, make_touch(UP, 0.2, 0.3), make_key(SHIFT, down=False)]
    assert source.connections == 0


@pytest.mark.parametrize(
    ("device", "events", "reason"),
    [
        ("a", [make_touch(DOWN, x=1.01)], "INVALID_ARGUMENT"),
        ("a", [make_touch(DOWN, y=math.nan)], "INVALID_ARGUMENT"),
        ("a", [make_touch(DOWN, finger=10)], "INVALID_ARGUMENT"),
        ("a", [make_touch(0)], "INVALID_ARGUMENT"),
        ("a", [make_touch(MOVE)], "INVALID_ARGUMENT"),
        ("a", [make_touch(DOWN), make_touch(DOWN)], "INVALID_ARGUMENT"),
        ("a", [InputEvent(scroll={"x": 0.5, "y": 0.5, "dy": math.inf})], "INVALID_ARGUMENT"),
        ("a", [make_key(1000)], "INVALID_ARGUMENT"),
        ("a", [InputEvent(button=99)], "INVALID_ARGUMENT"),
        ("a", [InputEvent(rotate=0)], "INVALID_ARGUMENT"),
        ("a", [InputEvent()], "INVALID_ARGUMENT"),
        ("a", [InputEvent(pause_ms=validation.MAX_PAUSE_MS + 1)], "LIMIT_EXCEEDED"),
        ("a", [InputEvent(pause_ms=validation.MAX_PAUSE_MS)] * 5, "LIMIT_EXCEEDED"),
        ("a", [InputEvent(text="x" * (validation.MAX_TEXT_CHARACTERS + 1))], "LIMIT_EXCEEDED"),
        ("a", [make_key(4)] * validation.MAX_EVENTS_PER_CALL, "LIMIT_EXCEEDED"),
        ("b", [make_touch(DOWN), make_touch(DOWN, finger=1)], "UNSUPPORTED"),
        ("b", [make_touch(DOWN, edge=screen_pb2.EDGE_BOTTOM)], "UNSUPPORTED"),
        ("b", [InputEvent(button=Button.BUTTON_BACK)], "UNSUPPORTED"),
        ("b", [InputEvent(text="x")], "UNSUPPORTED"),
    ],
)
def test_invalid_event_is_rejected(host, device, events, reason):
    with pytest.raises(SimmuxError) as raised:
        validation.check_events(
            host.create_running_device(device), [make_touch(DOWN, finger=5), make_touch(UP, finger=5), *events]
        )
    assert raised.value.reason == Reason.Value(f"REASON_{reason}")


async def test_nothing_is_sent_unless_every_event_is_valid(client, sink):
    error = await expect_error(
        client.send_input("scripted/a", make_touch(DOWN), make_touch(UP), make_touch(DOWN, x=200))
    )
    assert "fractions" in error.remedy and not sink.events


async def test_late_source_error_fails_the_call(client, sink):
    sink.flush_error = SimmuxError(Reason.REASON_INPUT_FAILED, "The queue was full.")
    assert "queue" in (await expect_error(client.send_input("scripted/a", make_touch(DOWN)))).message
    assert not sink.down


async def test_cancelled_call_releases_fingers(client, sink):
    call = asyncio.ensure_future(
        client.send_input("scripted/a", make_touch(DOWN), make_key(SHIFT), InputEvent(pause_ms=30_000))
    )
    await wait_until_async(lambda: len(sink.down) == 2)
    call.cancel()
    await wait_until_async(lambda: not sink.down)


@pytest.mark.parametrize("half_close", [False, True])
async def test_stream_end_releases_fingers_and_keys(client, sink, half_close):
    async with open_attach(client) as stream:
        await stream.send(make_touch(DOWN), make_touch(DOWN, 0.1, 0.1, finger=1), make_key(SHIFT))
        await stream.flush()
        assert len(sink.down) == (await get_feed(client)).held_inputs == 3
        if half_close:
            await stream.write(None)
            with pytest.raises(StopAsyncIteration):
                await stream.wait_until(lambda: False)
    await wait_until_async(lambda: not sink.down)


async def test_closing_the_device_releases_fingers(daemon, client, sink):
    async with open_attach(client) as stream:
        await stream.send(make_touch(DOWN))
        await stream.flush()
        await daemon.fleet.close_devices(SimmuxError(Reason.REASON_DAEMON_UNAVAILABLE, "Stopping."))
        assert not sink.down


@pytest.mark.parametrize("timeouts", [{"idle_input": 0.05}], indirect=True)
async def test_idle_touch_is_released(client, sink):
    async with open_attach(client) as stream:
        await stream.send(make_touch(DOWN, 0.3, 0.4))
        await wait_until_async(lambda: sink.events[-1:] == [make_touch(UP, 0.3, 0.4)])


async def test_lost_connection_releases_finger_and_reports_once(client, sink):
    failures = [SimmuxError(Reason.REASON_INPUT_FAILED, "The socket closed.")] * 2
    async with open_attach(client) as stream:
        await stream.send(make_touch(DOWN))
        await stream.flush()
        sink.get_error = lambda event: failures.pop() if failures else None
        await stream.send(
            make_touch(MOVE), make_touch(MOVE), make_touch(UP), make_touch(DOWN, 0.1), make_touch(UP, 0.1)
        )
        await stream.flush()
        assert [error.reason for error in stream.errors] == [Reason.REASON_INPUT_FAILED]
        assert sink.events == [make_touch(DOWN), make_touch(UP), make_touch(DOWN, 0.1), make_touch(UP, 0.1)]


@pytest.mark.parametrize("timeouts", [{"touch_lock": 60}], indirect=True)
async def test_touches_of_two_streams_are_serialized(client, sink):
    async with open_attach(client) as first, open_attach(client) as second:
        await first.send(make_touch(DOWN, 0.1))
        await first.flush()
        await second.send(make_key(4), make_touch(DOWN, 0.9), make_touch(UP, 0.9))
        await wait_until_async(lambda: make_key(4) in sink.events)
        await first.send(make_touch(UP, 0.1))
        await second.flush()
    assert [event.touch.x for event in sink.events if event.HasField("touch")] == [0.1, 0.1, 0.9, 0.9]


@pytest.mark.parametrize("timeouts", [{"touch_lock": 0.01}], indirect=True)
async def test_stream_cannot_affect_input_pressed_by_another(client, sink):
    async with open_attach(client) as holder:
        await holder.send(make_touch(DOWN), make_key(SHIFT))
        await holder.flush()
        error = await expect_error(client.send_input("scripted/a", make_key(SHIFT), make_touch(DOWN), make_touch(UP)))
        assert error.reason == Reason.REASON_INPUT_FAILED and "another client" in error.message
        assert sink.down == {("finger", 0), ("key", SHIFT)}
    await wait_until_async(lambda: not sink.down)


async def test_rotation_releases_fingers_first(client, sink):
    rotate = InputEvent(rotate=Orientation.ORIENTATION_LANDSCAPE_LEFT)
    await client.send_input("scripted/a", make_touch(DOWN), rotate)
    assert sink.events == [make_touch(DOWN), make_touch(UP), rotate]


async def test_video_and_input_do_not_block_each_other(client, sink, source):
    async with open_attach(client) as stream:
        await stream.wait_for_frame(1)
        sink.unblocked.clear()
        await stream.send(make_touch(DOWN))
        await stream.wait_for_frame(source.send_frames(5))
        sink.unblocked.set()
        stream.acknowledges = False
        source.send_frames(200)
        await stream.send(make_touch(UP))
        await wait_until_async(lambda: len(sink.events) == 2)


async def test_a_view_token_watches_and_cannot_touch(daemon, sink, source):
    async with daemon.create_async_client("view") as viewer, open_attach(viewer) as stream:
        await stream.send(make_touch(DOWN))
        await stream.wait_until(lambda: stream.errors and stream.number)
        await stream.wait_for_frame(source.send_frames())
    assert stream.errors[0].reason == Reason.REASON_PERMISSION_DENIED and not sink.events


async def test_takeover_interrupts_an_agents_gesture(daemon, sink):
    async with daemon.create_async_client("agent") as agent, open_attach(agent) as stream:
        await stream.send(make_touch(DOWN))
        await stream.flush()
        daemon.fleet.claims.take_over("scripted/a", Caller("person", scope=3))
        await stream.send(make_touch(MOVE))
        await stream.flush()
        assert stream.errors[0].reason == Reason.REASON_DEVICE_CLAIMED and not sink.down
        assert (await expect_error(agent.send_input("scripted/a", make_key(4)))).reason == Reason.REASON_DEVICE_CLAIMED


async def test_input_flood_ends_stream_and_releases_finger(client, sink, monkeypatch):
    monkeypatch.setattr(live_input, "MAX_EVENTS_PER_SECOND", 0.001)
    monkeypatch.setattr(live_input, "MAX_QUEUED_EVENTS", 50)
    async with open_attach(client) as stream:
        await stream.send(make_touch(DOWN))
        await stream.flush()
        await stream.send(*[make_touch(MOVE)] * 49)
        assert (await expect_error(stream.wait_until(lambda: False))).reason == Reason.REASON_LIMIT_EXCEEDED
    await wait_until_async(lambda: not sink.down)


async def test_attach_requires_exactly_one_leading_start(client):
    async def stream_requests(requests):
        for request in requests:
            yield screen_pb2.AttachRequest(**request)

    for requests in ([{"ack": 1}], [{"start": {"device": "scripted/a"}}] * 2):
        async with client.exchange(client.screen_service.Attach, stream_requests(requests)) as responses:
            with pytest.raises(SimmuxError, match="`start`"):
                _ = [response async for response in responses]


async def test_the_event_log_has_gestures_and_no_text(client):
    swipe = [make_touch(DOWN, 0.5, 0.8), make_touch(MOVE), make_touch(UP, 0.5, 0.2)]
    typing = [InputEvent(text="hunter2"), make_key(4), make_key(4, down=False), make_key(5)]
    await client.send_input(
        "scripted/a", make_touch(DOWN), make_touch(UP), *swipe, *typing, InputEvent(button=Button.BUTTON_HOME)
    )
    await expect_error(client.send_input("scripted/a", make_touch(UP)))
    events = (await client.action_service.ListEvents(ListEventsRequest(device="scripted/a"))).events
    assert [(event.action, event.summary, len(event.points), event.failure) for event in events] == [
        ("tap", "", 1, 0),
        ("swipe", "", 2, 0),
        ("type", "", 0, 0),
        ("keys", "", 0, 0),
        ("button", "home", 0, 0),
        ("input", "", 0, Reason.REASON_INVALID_ARGUMENT),
    ]


@pytest.mark.parametrize("timeouts", [{"idle_input": 0.05}], indirect=True)
async def test_finger_pressed_during_an_idle_release_is_tracked(host, sink, timeouts):
    async with InputDispatcher(host.create_running_device("a"), timeouts).open_session() as session:
        await session.send(make_touch(DOWN))
        sink.unblocked.clear()
        await wait_until_async(lambda: session.is_releasing)
        asyncio.get_running_loop().call_soon(sink.unblocked.set)
        await session.send(make_touch(DOWN, finger=1))
    assert not sink.down
