"""A Simlock host: leases, and the error message for each kind of failure."""

import asyncio
import math

import pytest

from simmux import gestures
from simmux.v1.device_pb2 import ORIENTATION_LANDSCAPE_LEFT, Capability
from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import BUTTON_BACK, BUTTON_HOME, InputEvent
from simmux_daemon.hosts.rental.host import PollIntervals
from simmux_daemon.hosts.simlock import lease as lease_module
from simmux_daemon.upstream.simlock.api import SimlockApi
from simmux_daemon.upstream.simlock.runner import ExecRunner
from tests.fakes.simlock import OPERATOR, TOKEN, build_error_body
from tests.harness import wait_until_async
from tests.rented.harness import (
    advance_wall_clock,
    boot_pool,
    expect_safe_error,
    list_rented,
    read_ledger,
    supervise_simlock_host,
)

APP = "dev.simmux.demo"
LONG_INTERVALS = PollIntervals(rental=60, pools=60)


class FrameCounter:
    def __init__(self):
        self.count, self.rotation_degrees = 0, None

    def push_frame(self, data, keyframe, provisional=False):
        self.count += 1

    def set_orientation(self, orientation, rotation_degrees):
        self.rotation_degrees = rotation_degrees


async def test_catalog_is_listed_and_lease_uses_recorded_id(tmp_path, simlock):
    async with supervise_simlock_host(tmp_path, simlock) as supervisor:
        assert [list(pool.models) for pool in supervisor.devices] == [["iPhone 17 Pro", "iPad Air"], ["Pixel 9"]]
        assert (
            await expect_safe_error(boot_pool(supervisor, "ios", "Apple Watch"))
        ).reason == Reason.REASON_INVALID_ARGUMENT
        device = await boot_pool(supervisor, "ios", "ipad air")
        (listed,) = list_rented(supervisor)
        assert (listed.display_name, listed.os_version, listed.billed) == ("iPad Air", "iOS 26.0", False)
        assert Capability.CAPABILITY_MULTI_TOUCH not in listed.capabilities
        assert [entry["key"] for entry in read_ledger(tmp_path)] == [device] == list(simlock.leases)
    assert simlock.leases[device].end_reason == "explicit" and not read_ledger(tmp_path)


async def test_lease_is_renewed_until_its_age_limit(tmp_path, simlock, monkeypatch):
    simlock.max_ttl = 4
    async with supervise_simlock_host(tmp_path, simlock, LONG_INTERVALS) as supervisor:
        lease = simlock.get_lease(device := await boot_pool(supervisor))
        await wait_until_async(lambda: lease.renewal_count or lease.end_reason)
        assert not lease.end_reason
        advance_wall_clock(monkeypatch, 3600)
        await wait_until_async(lambda: not read_ledger(tmp_path))
        assert (
            lease.end_reason == "explicit"
            and "age limit of 60 minutes" in supervisor.host.get_end_cause(device).message
        )


@pytest.mark.parametrize(
    ("arrange", "reason", "expected_text"),
    [
        (lambda simlock: setattr(simlock, "capacity", 0), Reason.REASON_NO_CAPACITY, "no free device"),
        (
            lambda simlock: simlock.disabled_routes.add("agent-device"),
            Reason.REASON_HOST_REFUSED,
            "agent-device.enabled",
        ),
        (lambda simlock: simlock.script.add_fault("allocate", (504, "")), Reason.REASON_NO_CAPACITY, "stayed full"),
        (
            lambda simlock: simlock.script.add_fault("allocate", "drop", ran=True),
            Reason.REASON_HOST_UNAVAILABLE,
            "dropped",
        ),
        (
            lambda simlock: simlock.script.add_fault("get", (503, build_error_body("WORKER_UNREACHABLE"))),
            Reason.REASON_HOST_UNAVAILABLE,
            "worker",
        ),
    ],
    ids=["no capacity", "front off", "queue timed out", "reply lost", "worker lost"],
)
async def test_failed_boot_leaves_no_lease(tmp_path, simlock, arrange, reason, expected_text):
    arrange(simlock)
    async with supervise_simlock_host(tmp_path, simlock, max_leases=1) as supervisor:
        error = await expect_safe_error(boot_pool(supervisor))
        assert error.reason == reason and expected_text in str(error)
        assert not simlock.live_leases
        # A reverse proxy's 504 is indistinguishable from Simlock's, so the outcome is unknown.
        assert len(read_ledger(tmp_path)) == (expected_text == "stayed full")


@pytest.mark.parametrize(
    ("token", "expected_text"),
    [(OPERATOR, "role operator"), ("canary-x", "rejected simmux's token"), (None, "no token")],
)
async def test_token_that_cannot_lease_is_reported(tmp_path, simlock, token, expected_text):
    async with supervise_simlock_host(tmp_path, simlock, token=token) as supervisor:
        assert expected_text in supervisor.problem.message


async def test_concurrent_boots_never_exceed_limit(tmp_path, simlock):
    async with supervise_simlock_host(tmp_path, simlock) as supervisor:
        await asyncio.gather(*(boot_pool(supervisor, "android") for _ in range(6)), return_exceptions=True)
        assert len(simlock.leases) == len(list_rented(supervisor)) == 2


async def test_boot_cancelled_in_queue_acquires_no_lease(tmp_path, simlock):
    queued = simlock.script.add_fault("allocate", "hold")
    async with supervise_simlock_host(tmp_path, simlock) as supervisor:
        booting = asyncio.create_task(boot_pool(supervisor))
        await wait_until_async(lambda: queued.reached)
        booting.cancel()
        await wait_until_async(lambda: simlock.script.calls["release"])
        queued.release()
    assert not simlock.live_leases


@pytest.mark.parametrize("notified_by", ["events", "stream", "input", "agent-device"])
async def test_ended_lease_reports_its_cause(tmp_path, simlock, notified_by):
    simlock.disabled_routes = {"events"} - {notified_by}
    async with supervise_simlock_host(tmp_path, simlock, LONG_INTERVALS) as supervisor:
        backend = supervisor.host.create_backend(device := await boot_pool(supervisor, "android"))
        if notified_by == "stream":
            stream_task = asyncio.create_task(backend.source.stream(frames := FrameCounter()))
            await wait_until_async(lambda: frames.count)
        await (backend.input.send(InputEvent(button=BUTTON_HOME)) if notified_by == "input" else backend.tree.read(0))
        simlock.end_lease(simlock.get_lease(device), "killed")
        if notified_by in ("stream", "agent-device"):
            error = await expect_safe_error(stream_task if notified_by == "stream" else backend.tree.read(0))
            assert error.reason == Reason.REASON_DEVICE_NOT_RUNNING
        await wait_until_async(lambda: not list_rented(supervisor) and not read_ledger(tmp_path))
        detail = "." if notified_by == "agent-device" else ": an operator revoked it."
        assert supervisor.host.get_end_cause(device).message == f"Simlock ended the lease{detail}"
        await backend.input.close()


async def test_gateway_restart_keeps_lease(tmp_path, simlock):
    async with supervise_simlock_host(tmp_path, simlock) as supervisor:
        backend = supervisor.host.create_backend(await boot_pool(supervisor, "android"))
        simlock.is_restarting = True
        await wait_until_async(lambda: "gateway may have restarted" in str(supervisor.problem))
        for attempt in (
            backend.source.stream(FrameCounter()),
            backend.input.send(InputEvent(button=BUTTON_HOME)),
            backend.driver.read_foreground_app(),
        ):
            error = await expect_safe_error(attempt)
            assert "gateway may have restarted" in error.message and error.reason != Reason.REASON_DEVICE_NOT_RUNNING
        simlock.is_restarting = False
        await wait_until_async(lambda: not supervisor.problem)
        assert len(list_rented(supervisor)) == 1 and await backend.driver.read_foreground_app() == APP


async def test_release_during_gateway_restart_is_retried(tmp_path, simlock, monkeypatch):
    async with supervise_simlock_host(tmp_path, simlock, LONG_INTERVALS) as supervisor:
        device = await boot_pool(supervisor)
        advance_wall_clock(monkeypatch, 20 * 60)
        simlock.is_restarting = True
        assert "does not know" in (await expect_safe_error(supervisor.host.shutdown(device))).message
        simlock.is_restarting = False
        await wait_until_async(lambda: not simlock.live_leases and not read_ledger(tmp_path))


@pytest.mark.parametrize("slept", [False, True])
async def test_lease_that_stays_unknown_is_ended(tmp_path, simlock, monkeypatch, slept):
    async with supervise_simlock_host(tmp_path, simlock, max_leases=1) as supervisor:
        device = await boot_pool(supervisor)
        simlock.is_restarting = True
        await wait_until_async(lambda: supervisor.problem)
        if slept:
            advance_wall_clock(monkeypatch, 600)
        else:
            monkeypatch.setattr(lease_module, "RESTART_SECONDS", 0)
        await wait_until_async(lambda: supervisor.host.get_end_cause(device))
        assert ("not renewed in time" if slept else "has not known") in supervisor.host.get_end_cause(device).message
        simlock.is_restarting = False
        await boot_pool(supervisor)


async def test_disabled_routes_are_reported(tmp_path, simlock):
    async with supervise_simlock_host(tmp_path, simlock) as supervisor:
        backend = supervisor.host.create_backend(device := await boot_pool(supervisor))
        simlock.disabled_routes = {"rotate"}
        assert (
            await expect_safe_error(backend.input.send(InputEvent(rotate=ORIENTATION_LANDSCAPE_LEFT)))
        ).reason == Reason.REASON_UNSUPPORTED
        await backend.input.close()
        await supervisor.host.shutdown(device)
        backend = supervisor.host.create_backend(await boot_pool(supervisor))
        simlock.disabled_routes = {"stream", "input"}
        assert "capabilities.stream.enabled" in (await expect_safe_error(backend.source.stream(FrameCounter()))).remedy
        assert (
            "capabilities.input.enabled"
            in (await expect_safe_error(backend.input.send(InputEvent(button=BUTTON_HOME)))).remedy
        )


async def test_ios_input_that_socket_ignores_is_rejected_or_rerouted(tmp_path, simlock):
    simlock.has_keyboard = False
    async with supervise_simlock_host(tmp_path, simlock) as supervisor:
        backend = supervisor.host.create_backend(device := await boot_pool(supervisor))
        worker = simlock.get_lease(device).worker
        stream_task = asyncio.create_task(backend.source.stream(frames := FrameCounter()))
        assert (
            await expect_safe_error(backend.input.send(InputEvent(button=BUTTON_BACK)))
        ).reason == Reason.REASON_UNSUPPORTED

        await backend.input.send(InputEvent(rotate=ORIENTATION_LANDSCAPE_LEFT))
        await wait_until_async(lambda: frames.rotation_degrees == 90)
        for event in (*gestures.tap(*worker.hub.get_center(worker.id, "email")), InputEvent(text="plain")):
            if not event.pause_ms:
                await backend.input.send(event)
        assert worker.hub.get_state(worker.id)["fields"]["email"] == "plain"
        stream_task.cancel()
        await asyncio.wait([stream_task])
        await backend.input.close()


async def test_reading_ios_tree_never_relaunches_app(tmp_path, simlock):
    async with supervise_simlock_host(tmp_path, simlock) as supervisor:
        backend = supervisor.host.create_backend(device := await boot_pool(supervisor))
        assert (await backend.tree.read(0)).app == "simmux Demo"
        await backend.driver.terminate_app(APP)
        assert (await backend.tree.read(0)).app == ""
        assert simlock.get_lease(device).worker.phone.apps[APP].pid is None
        await backend.driver.open_url("simmuxdemo://list")
        assert (await backend.tree.read(0)).app == "simmux Demo"


async def test_reading_ios_tree_keeps_foreground_app(tmp_path, simlock):
    async with supervise_simlock_host(tmp_path, simlock) as supervisor:
        backend = supervisor.host.create_backend(device := await boot_pool(supervisor))
        phone = simlock.get_lease(device).worker.phone
        await backend.driver.launch_app(APP)
        await backend.driver.open_url("https://example.test/")
        browser = phone.foreground_id
        for attempt in (backend.tree.read(0), backend.driver.type_text("é")):
            assert "app launch" in str(await expect_safe_error(attempt))
        assert phone.foreground_id == browser != APP

        await backend.input.send(InputEvent(button=BUTTON_HOME))
        await wait_until_async(lambda: phone.foreground is None)
        assert (await backend.tree.read(0)).app == "" and phone.foreground is None
        await backend.input.close()


@pytest.mark.parametrize(
    ("events", "expected_text"),
    [
        ('event: output\ndata: {"stream":"stdout","chunk":"half"}\n\n', "closed the connection"),
        ('event: error\r\ndata: {"error":{"code":"EXEC_TIMEOUT","message":"Too slow"}}\r\n\r\n', "Too slow"),
        ("event: exit\ndata: {}\n\n", "no result"),
        ("data: " + "x" * (2 << 20), "over the limit"),
    ],
    ids=["cut", "error", "no exit code", "endless line"],
)
async def test_command_without_exit_code_fails(simlock, events, expected_text):
    simlock.script.add_fault("exec", (200, events), times=math.inf)
    api = SimlockApi(simlock.url, TOKEN)
    assert (
        expected_text
        in (await expect_safe_error(ExecRunner(api, "lease").run(["adb", "-s", "x", "get-state"]))).message
    )
    await api.close()


async def test_streamed_output_includes_last_line_without_newline(simlock):
    events = 'event: output\ndata: {"chunk":"first\\nlast"}\n\nevent: exit\ndata: {"exitCode":0}\n\n'
    simlock.script.add_fault("exec", (200, events))
    api = SimlockApi(simlock.url, TOKEN)
    async with ExecRunner(api, "lease").stream_lines(["adb", "-s", "x", "shell", "logcat"]) as lines:
        assert [line async for line in lines] == [b"first", b"last"]
    await api.close()
