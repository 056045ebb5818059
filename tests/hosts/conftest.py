import pytest

from simmux.v1.host_pb2 import HOST_STATE_READY
from simmux_daemon.hosts.machine import ssh
from simmux_daemon.hosts.machine.local import LocalMachine
from tests.fakes.workstation import create_workstation, start_sshd
from tests.hosts.harness import create_daemon_on, start_daemon_without_devices, wait_for_host_state


@pytest.fixture(scope="module")
def workstation():
    with create_workstation(hub=True) as workstation:
        yield workstation


@pytest.fixture(scope="module")
def remote_daemon(workstation):
    with create_daemon_on(workstation) as daemon:
        wait_for_host_state(daemon, "local", HOST_STATE_READY)
        yield daemon


@pytest.fixture(scope="module")
def local_daemon(tmp_path_factory):
    with start_daemon_without_devices(tmp_path_factory.mktemp("here")) as daemon:
        yield daemon


@pytest.fixture
def workstation_without_sdks():
    """A machine with Node and no SDK."""
    with create_workstation(sdks=False) as workstation:
        yield workstation


@pytest.fixture
def use_workstation(monkeypatch):
    """Make a workstation the machine that this process runs on."""

    def create_machine(workstation):
        for name, value in workstation.environment.items():
            monkeypatch.setenv(name, value)
        return LocalMachine(workstation.home / ".simmux")

    return create_machine


@pytest.fixture
def server(workstation_without_sdks):
    with start_sshd(workstation_without_sdks) as started:
        yield started


@pytest.fixture(params=["local", "ssh"])
def machine(request, workstation_without_sdks, use_workstation):
    if request.param == "local":
        return use_workstation(workstation_without_sdks)
    return ssh.SshMachine(ssh.Settings(**request.getfixturevalue("server").settings))
