"""Each network fault, on every kind of source at once, while each viewer has a touch pressed."""

import asyncio
import signal
from contextlib import contextmanager

import psutil
import pytest

from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import StreamState
from tests.faults.environment import list_logged_errors, start_fault_environment, wait_until_running
from tests.faults.viewer_group import DeviceViewer, open_viewer_group
from tests.harness import wait_until_async

TCP_SOURCES = ("AVCC", "SEMU", "MJPEG", "Simlock", "peer")


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    with start_fault_environment(tmp_path_factory.mktemp("links")) as started:
        yield started
    assert not list_logged_errors(started.daemon)


@pytest.fixture
async def viewers(environment):
    await asyncio.to_thread(wait_until_running, environment.daemon, *(phone.device for phone in environment.phones))
    async with open_viewer_group(environment.daemon, environment.phones) as viewers:
        yield viewers


@contextmanager
def inject_fault(proxies, fault, *arguments):
    for proxy in proxies:
        getattr(proxy, fault)(*arguments)
    try:
        yield
    finally:
        for proxy in proxies:
            proxy.clear_faults()


@contextmanager
def suspend_process(pid):
    psutil.Process(pid).suspend()
    try:
        yield
    finally:
        psutil.Process(pid).resume()


async def test_viewers_recover_from_connection_reset(environment, viewers, rng):
    await asyncio.sleep(rng.uniform(0, 0.2))
    with inject_fault(environment.proxies.values(), "reset_connections"):
        await viewers.select_sources(*TCP_SOURCES).wait_until_stalled()
        viewers.release_fingers()
    await viewers.run_on_each(DeviceViewer.assert_recovers)
    assert not viewers.count_undecodable()


async def test_viewers_recover_from_half_closed_connection(environment, viewers):
    with inject_fault(environment.proxies.values(), "half_close"):
        await viewers.select_sources(*TCP_SOURCES).run_on_each(
            lambda viewer: viewer.wait_until(lambda: viewer.decoder.stall_count)
        )
        viewers.release_fingers()
    await viewers.run_on_each(DeviceViewer.assert_recovers)
    assert not viewers.count_undecodable()


async def test_viewers_recover_from_stalled_connection(environment, viewers):
    # WebRTC video bypasses the proxies, so its server is suspended too.
    with inject_fault(environment.proxies.values(), "delay_traffic"), suspend_process(environment.hub.pid):
        viewers.release_fingers()
        await viewers.wait_until_stalled()
    await viewers.run_on_each(DeviceViewer.assert_recovers)
    assert not viewers.count_undecodable()


async def test_viewers_recover_from_corrupt_data(environment, viewers, rng):
    # A peer waits 30 s for the rest of a corrupt message, so only the soak test covers that.
    proxies = [proxy for host, proxy in environment.proxies.items() if host != "peer"]
    with inject_fault(proxies, "corrupt_responses", rng):
        viewers.release_fingers()
        await viewers.run_on_each(lambda viewer: viewer.open_screen("menu"))
        await wait_until_async(lambda: all(proxy.corruption_count for proxy in proxies))
    await viewers.run_on_each(DeviceViewer.assert_recovers)


async def test_viewers_recover_from_corrupt_peer_connection(environment, viewers):
    # Longer than any frame that it could be inserted into, so it always breaks the framing.
    environment.proxies["peer"].inject_bytes(b"\xff" * 2**18)
    await viewers.select_sources("peer").run_on_each(
        lambda viewer: viewer.wait_until(lambda: viewer.decoder.stall_count)
    )
    viewers.release_fingers()
    await viewers.run_on_each(DeviceViewer.assert_recovers)


async def test_viewers_recover_after_sleep_and_network_change(environment, viewers):
    with suspend_process(environment.daemon.pid), inject_fault(environment.proxies.values(), "drop_traffic"):
        for proxy in environment.proxies.values():
            proxy.close_dropped_connections()
        # gRPC takes 30 s to detect a dead connection, so only the soak test covers that.
        environment.proxies["peer"].reset_connections()
        environment.daemon.process.send_signal(signal.SIGUSR1)
        viewers.release_fingers()
    await viewers.run_on_each(DeviceViewer.assert_recovers)
    assert not viewers.count_undecodable()


async def test_killed_peer_stalls_only_its_own_viewer(environment, viewers):
    environment.peer.kill()
    await viewers.select_sources("peer").wait_until_stalled()
    viewers.release_fingers()
    await asyncio.to_thread(environment.peer.start)
    await viewers.run_on_each(DeviceViewer.assert_recovers)
    assert [viewer.phone.source for viewer in viewers if viewer.decoder.stall_count] == ["peer"]
    assert not viewers.count_undecodable()


async def test_external_shutdown_ends_each_stream(environment, viewers):
    """Must run last, since the phones stay off."""
    for phone in environment.phones:
        if phone.source == "Simlock":
            environment.simlock.end_lease(environment.simlock.get_lease(phone.device), "expired")
        elif phone.id.startswith("Pixel"):
            environment.hub.run("adb", "-s", phone.get_state()["serial"], "emu", "kill").check_returncode()
        else:
            environment.hub.run("xcrun", "simctl", "shutdown", phone.id).check_returncode()
    await viewers.run_on_each(lambda viewer: viewer.wait_until(lambda: viewer.decoder.close_error))
    end_states = {(viewer.decoder.status.state, viewer.decoder.close_error.reason) for viewer in viewers}
    assert end_states == {(StreamState.STREAM_STATE_GONE, Reason.REASON_DEVICE_NOT_RUNNING)}
