"""Hosts whose servers the daemon runs, and a rented host: their processes die while a touch is pressed."""

import pytest

from simmux.v1.errors_pb2 import Reason
from tests.fakes.demo_hub import IPHONE, PIXEL
from tests.fakes.eas import start_fake_expo
from tests.fakes.workstation import create_workstation, start_sshd
from tests.faults.environment import Phone, list_logged_errors, wait_until_running
from tests.faults.viewer_group import DeviceViewer, open_viewer_group
from tests.harness import wait_until_async
from tests.hosts.harness import add_host, create_daemon_on
from tests.rented.harness import build_eas_table


def drop_connections(background):
    for connection in (connection for runner in background.runners for connection in runner.server.connections):
        connection.force_close()


@pytest.fixture(scope="module")
def machines():
    with (
        create_workstation(hub=True) as workstation,
        start_sshd(workstation) as server,
        create_daemon_on(workstation) as daemon,
    ):
        add_host(daemon, "mac", "ssh", **server.settings)
        yield daemon, workstation, server
        assert not list_logged_errors(daemon)


@pytest.fixture
async def viewers(machines):
    daemon, workstation, _ = machines
    phones = [
        Phone("local", f"local/{IPHONE}", workstation.demo, IPHONE),
        Phone("ssh", f"mac/{PIXEL}", workstation.demo, PIXEL),
    ]
    wait_until_running(daemon, *(phone.device for phone in phones))
    for phone in phones:
        phone.hub.reset(phone.id)
    async with open_viewer_group(daemon, phones) as viewers:
        yield viewers


@pytest.mark.parametrize("target", ["hub", "executor and tunnel"])
async def test_viewers_resume_and_no_server_is_leaked(machines, viewers, target):
    _, workstation, server = machines
    hubs = workstation.list_servers()
    targets = hubs if target == "hub" else [*server.list_sessions(), *workstation.list_processes("simmux executor")]
    for process in targets:
        if process.is_running():
            process.kill()
    await viewers.run_on_each(lambda viewer: viewer.wait_until(lambda: viewer.decoder.stall_count))
    viewers.release_fingers()
    await viewers.run_on_each(DeviceViewer.assert_recovers)
    assert not viewers.count_undecodable()
    await wait_until_async(
        lambda: len(servers := workstation.list_servers()) == len(hubs) == 2 and not set(servers) & set(hubs)
    )


async def test_eas_viewer_survives_tunnel_outage_until_session_ends(machines):
    daemon, *_ = machines
    with start_fake_expo() as expo:
        add_host(daemon, "eas", "eas", **build_eas_table(expo))
        async with daemon.create_async_client() as client:
            session = expo.get_session(device := (await client.boot("eas/android")).name)
        tunnel, worker = session.tunnel, session.tunnel.worker
        async with open_viewer_group(daemon, [Phone("EAS", device, worker.hub, worker.id)]) as viewers:
            tunnel.is_dead = True
            expo.background.call(drop_connections, expo.background)
            await viewers.wait_until_stalled()
            viewers.release_fingers()
            tunnel.is_dead = False
            await viewers.run_on_each(DeviceViewer.assert_recovers)
            assert not viewers.count_undecodable()

            expo.end_session(session)
            await viewers[0].wait_until(lambda: viewers[0].decoder.close_error)
            assert viewers[0].decoder.close_error.reason == Reason.REASON_DEVICE_NOT_RUNNING
