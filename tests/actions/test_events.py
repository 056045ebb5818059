import asyncio

import pytest

from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope
from simmux_daemon.auth.caller import Caller
from simmux_daemon.core.errors import SimmuxError, create_invalid_error
from simmux_daemon.device.event_log import MAX_DEVICES, MAX_EVENTS_PER_DEVICE, EventLog

AGENT = Caller("token", Scope.SCOPE_AGENT, actor="robot")


def test_failed_event_keeps_points_and_omits_message():
    log = EventLog()
    with pytest.raises(SimmuxError), log.track_event("a", AGENT, "tap", "x" * 1000) as event:
        event.points.add(x=0.25, y=0.5)
        raise create_invalid_error("canary")
    (event,) = log.list_events("a")
    assert (event.failure, event.points[0].x, len(event.summary)) == (Reason.REASON_INVALID_ARGUMENT, 0.25, 200)
    assert "canary" not in str(event) and not log.list_events("b")


def test_old_events_and_unused_devices_are_evicted():
    log = EventLog()
    for number in range(MAX_EVENTS_PER_DEVICE + 1):
        log.record_event(f"rented/{number}", AGENT, "boot")
        log.record_event("busy", AGENT, "tap", str(number))
    assert (len(log.list_events("busy")), log.list_events("busy")[0].summary) == (MAX_EVENTS_PER_DEVICE, "1")
    assert sum(bool(log.list_events(f"rented/{number}")) for number in range(1000)) == MAX_DEVICES - 1


async def test_sequence_from_before_restart_receives_new_events():
    log = EventLog()
    log.record_event("a", AGENT, "old")
    batches = log.watch_events("a", 10**6)
    assert await anext(batches) == []
    waiting = asyncio.ensure_future(anext(batches))
    log.record_event("a", AGENT, "new")
    assert [event.action for event in await waiting] == ["new"]
