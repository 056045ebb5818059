"""A hub that hangs, has a port conflict or is unreachable. Crashes are in test_machine_host.py."""

import asyncio
import socket
from contextlib import asynccontextmanager

import pytest

from simmux.v1.host_pb2 import HOST_STATE_READY
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import cancel
from simmux_daemon.fleet.host_supervisor import HostSupervisor
from simmux_daemon.hosts.machine import host, servers, ssh
from simmux_daemon.hosts.machine.connection import connect
from simmux_daemon.hosts.machine.settings import MachineSettings
from simmux_daemon.hosts.machine.supervisor import ServerSupervisor
from tests.fakes.workstation import start_sshd
from tests.harness import wait_until_async
from tests.hosts.harness import find_free_port


@asynccontextmanager
async def supervise_hub(machine, workstation, **options):
    settings = MachineSettings(hub_package=str(workstation.hub_tarball), hub_stop_timeout=0.5)
    supervisor = ServerSupervisor(servers.HubServer(settings), **options)
    async with connect(machine, settings) as connection:
        task = asyncio.create_task(supervisor.run(connection))
        try:
            yield supervisor
        finally:
            await cancel(task)


async def test_hung_hub_is_replaced(workstation, use_workstation):
    async with supervise_hub(use_workstation(workstation), workstation, health_interval=0.3) as supervisor:
        first = await supervisor.get_location()
        (hung,) = workstation.list_servers()
        hung.suspend()
        await wait_until_async(lambda: supervisor.location not in (None, first))
        assert hung not in workstation.list_servers()
        assert (await supervisor.get_location()).token != first.token


async def test_hub_listing_failure_is_a_problem_until_restart(workstation, use_workstation, monkeypatch):
    monkeypatch.setattr(host, "RETRY_LIST_SECONDS", 0.05)
    (fault := workstation.home / "hub-fault").write_text("no list")
    supervisor = HostSupervisor("mac", "local", lambda: None)
    supervisor.start(
        host.MachineHost("mac", use_workstation(workstation), MachineSettings(hub_package=str(workstation.hub_tarball)))
    )
    try:
        await wait_until_async(lambda: supervisor.devices)
        await supervisor.host.endpoint.request("GET", "/readyz")
        assert "runs, but does not list its devices" in (await wait_until_async(lambda: supervisor.problem)).message
        assert len(supervisor.devices) == 4

        fault.unlink()
        await supervisor.reconnect()
        await wait_until_async(lambda: supervisor.state == HOST_STATE_READY)
        assert (await supervisor.host.list_server_devices()).devices
        assert supervisor.problem is None
    finally:
        fault.unlink(missing_ok=True)
        await supervisor.stop()


async def test_port_conflict_is_retried_without_error(workstation, use_workstation, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as occupying_socket:
        candidate_ports = iter([occupying_socket.getsockname()[1], free_port := find_free_port()])
        monkeypatch.setattr(servers.random, "choice", lambda _: next(candidate_ports))
        async with supervise_hub(use_workstation(workstation), workstation) as supervisor:
            assert (await supervisor.get_location()).url == f"http://127.0.0.1:{free_port}"


async def test_disabled_sshd_forwarding_is_named_in_error(workstation, monkeypatch):
    monkeypatch.setattr("simmux_daemon.hosts.machine.supervisor.RECHECK_SECONDS", 0.01)
    with start_sshd(workstation, "AllowTcpForwarding no") as server:
        async with supervise_hub(ssh.SshMachine(ssh.Settings(**server.settings)), workstation) as supervisor:
            with pytest.raises(SimmuxError, match="AllowTcpForwarding"):
                await supervisor.get_location()
