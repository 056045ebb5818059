"""Hosts and calls that end while in use, or whose caller does not wait for the cleanup."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from simmux.v1 import automation_pb2, daemon_pb2, host_pb2
from simmux.v1.errors_pb2 import Reason
from simmux.v1.host_pb2 import HostState
from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import cancel
from simmux_daemon.fleet import host_supervisor
from simmux_daemon.hosts.attached.serve_sim import ServeSimHost
from tests.fakes.host import OFF, RUNNING, FakeHost, make_device
from tests.harness import DEFAULT_TIMEOUT, expect_error, serve_in_process, wait_until_async
from tests.hosts.harness import format_host_table
from tests.upstream.scripted_servers import DOWN, UDID, ScriptedServeSim, make_touch

PHONE = f"mac/{UDID}"
TOUCH, KEY = 0x03, 0x06


class SlowClosingHost(FakeHost):
    """Each cleanup blocks until the test sets `may_finish`."""

    def __init__(self, failure=None):
        super().__init__(make_device("a"))
        self.failure, self.is_closed, self.run_count = failure, False, 0
        self.cleanup_started, self.may_finish = asyncio.Event(), asyncio.Event()

    async def clean_up(self):
        self.cleanup_started.set()
        await self.may_finish.wait()

    async def close(self):
        await self.clean_up()
        self.is_closed = True
        if self.failure:
            raise self.failure


class InitiallySilentHost(SlowClosingHost):
    """Reports no devices on its first connection."""

    async def run(self, report):
        self.run_count += 1
        if self.run_count > 1:
            await super().run(report)
        try:
            await asyncio.Future()
        finally:
            await self.clean_up()


def create_attached_host(server):
    return ServeSimHost(server.endpoint, None, attached=True)


@asynccontextmanager
async def serve_with_replaceable_host(home, old):
    """Serve `old` as the host `mac`, which becomes a serve-sim host when it is next started."""
    async with ScriptedServeSim() as server, serve_in_process(home, mac=old) as daemon:
        (home / "config.toml").write_text(format_host_table("mac", "serve-sim", url=server.url))
        yield daemon


async def cancel_during_cleanup(coroutine, host):
    task = asyncio.create_task(coroutine)
    await host.cleanup_started.wait()
    await cancel(task)


async def test_silent_host_fails_and_cancelled_reconnect_still_completes(tmp_path, monkeypatch):
    monkeypatch.setattr(host_supervisor, "CONNECT_SECONDS", 0.01)
    async with (
        serve_in_process(tmp_path, mac=(host := InitiallySilentHost())) as daemon,
        daemon.create_async_client() as client,
    ):
        try:
            (listed,) = (await client.host_service.ListHosts(host_pb2.ListHostsRequest())).hosts
            assert (listed.state, listed.problem.reason) == (
                HostState.HOST_STATE_FAILING,
                Reason.REASON_HOST_UNAVAILABLE,
            )
            assert "has listed no devices" in listed.problem.message
            await cancel_during_cleanup(daemon.fleet.get_supervisor("mac").reconnect(), host)
        finally:
            host.may_finish.set()
        await wait_until_async(daemon.fleet.list_devices)
        assert not daemon.fleet.list_problems()


async def test_failed_stop_is_reported_and_host_restarts(tmp_path):
    old = SlowClosingHost(SimmuxError(Reason.REASON_HOST_UNAVAILABLE, "A device may still be rented."))
    old.may_finish.set()
    async with serve_with_replaceable_host(tmp_path, old) as daemon, daemon.create_async_client() as client:
        hosts = client.host_service
        assert (await expect_error(hosts.StopHost(host_pb2.StopHostRequest(name="mac")))).message == old.failure.message
        assert [problem.error.message for problem in daemon.fleet.list_problems()] == [old.failure.message]
        started = (await hosts.StartHost(host_pb2.StartHostRequest(name="mac"))).host
        assert (started.state, started.HasField("problem")) == (HostState.HOST_STATE_READY, False)
        assert [device.name for device in await client.devices()] == [PHONE]


async def test_start_waits_for_stop_whose_caller_was_cancelled(tmp_path):
    old = SlowClosingHost(SimmuxError(Reason.REASON_HOST_UNAVAILABLE, "A device may still be rented."))
    async with serve_with_replaceable_host(tmp_path, old) as daemon:
        await cancel_during_cleanup(daemon.app.host_manager.stop_host("mac"), old)
        starting = asyncio.create_task(daemon.app.host_manager.start_host("mac"))
        await asyncio.wait([starting], timeout=0.3)
        early_host = daemon.fleet.get_supervisor("mac").host
        old.may_finish.set()
        assert ((await starting).state, early_host) == (HostState.HOST_STATE_READY, None)
        assert [(device.name, device.state) for device in daemon.fleet.list_devices()] == [(PHONE, RUNNING)]


@pytest.mark.parametrize("change", ["stop_host", "remove_host"])
async def test_shutdown_waits_for_host_that_is_already_stopping(tmp_path, change):
    async with serve_in_process(tmp_path, mac=(host := SlowClosingHost())) as daemon:
        await cancel_during_cleanup(getattr(daemon.app.host_manager, change)("mac"), host)
        asyncio.get_running_loop().call_later(0.3, host.may_finish.set)
    assert host.is_closed


async def test_stopping_daemon_rejects_new_calls(tmp_path):
    async def call_after_cancellation(*_):
        try:
            await asyncio.Future()
        finally:
            async with daemon.create_async_client() as late_client:
                errors.append(await expect_error(late_client.daemon_service.GetDaemon(daemon_pb2.GetDaemonRequest())))

    errors, host = [], FakeHost(make_device("a", state=OFF))
    host.boot = call_after_cancellation
    async with serve_in_process(tmp_path, mac=host) as daemon:
        client = daemon.create_async_client()
        booting = asyncio.create_task(expect_error(client.boot("a")))
        await wait_until_async(lambda: daemon.fleet.list_devices()[0].state != OFF)
    await booting
    await client.close()
    await wait_until_async(lambda: errors)
    assert errors[0].reason == Reason.REASON_DAEMON_UNAVAILABLE


async def test_stopping_host_releases_touches_and_keys_before_disconnecting(tmp_path):
    async with (
        ScriptedServeSim() as server,
        serve_in_process(tmp_path, mac=create_attached_host(server)) as daemon,
        daemon.create_async_client() as client,
    ):
        touch_task = asyncio.create_task(client.send_input(PHONE, make_touch(DOWN), InputEvent(pause_ms=30_000)))
        await wait_until_async(lambda: server.received)
        typing_task = asyncio.create_task(expect_error(client.send_input(PHONE, InputEvent(text="A" * 10_000))))
        await wait_until_async(lambda: len(server.received) > 1)
        await client.host_service.StopHost(host_pb2.StopHostRequest(name="mac"))
        await typing_task
        await wait_until_async(lambda: not server.sockets)
        last = {(tag, body.get("usage")): body["type"] for tag, body in server.received}
        assert last == {(TOUCH, None): "end", (KEY, 225): "up", (KEY, 4): "up"}
        await cancel(touch_task)


async def test_touch_cancelled_during_long_text_is_released_afterwards(tmp_path, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.input.dispatcher.RELEASE_SECONDS", 0.01)
    monkeypatch.setattr("simmux_daemon.screen.input.dispatcher.RELEASE_RETRY_SECONDS", 0.01)
    async with (
        ScriptedServeSim() as server,
        serve_in_process(tmp_path, mac=create_attached_host(server)) as daemon,
        daemon.create_async_client() as client,
    ):
        touch_task = asyncio.create_task(client.send_input(PHONE, make_touch(DOWN), InputEvent(pause_ms=30_000)))
        await wait_until_async(lambda: server.received)
        typing_task = asyncio.create_task(client.send_input(PHONE, InputEvent(text="a" * 80)))
        await wait_until_async(lambda: len(server.received) > 1)
        await cancel(touch_task)
        await typing_task
        await wait_until_async(lambda: (TOUCH, {"type": "end", "x": 0.5, "y": 0.5}) in server.received)


async def test_forwarded_calls_fail_when_peer_host_is_stopped(tmp_path):
    fake_host = FakeHost(make_device("a", state=OFF), make_device("b", state=OFF))
    fake_host.may_finish_boot.clear()
    async with serve_in_process(tmp_path / "there", fake=fake_host) as remote_daemon:
        (home := tmp_path / "here").mkdir()
        (home / "config.toml").write_text(
            format_host_table("studio", "peer", address=remote_daemon.address, token=remote_daemon.token)
        )
        async with (
            serve_in_process(home) as local_daemon,
            local_daemon.create_async_client() as client,
            asyncio.timeout(DEFAULT_TIMEOUT),
        ):
            await wait_until_async(local_daemon.fleet.list_devices)

            async def open_device():
                request = automation_pb2.DeviceOpenRequest(device="studio/fake/b")
                async with client.stream(client.automation_service.DeviceOpen(request)) as responses:
                    return [response async for response in responses]

            calls = asyncio.gather(expect_error(client.boot("studio/fake/a")), expect_error(open_device()))
            await wait_until_async(lambda: fake_host.boot_count == 2)
            await client.host_service.StopHost(host_pb2.StopHostRequest(name="studio"))
            assert [(error.reason, error.message) for error in await calls] == [
                (Reason.REASON_HOST_UNAVAILABLE, "Host studio was stopped.")
            ] * 2
