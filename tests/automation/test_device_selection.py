"""Tests of device selection on a daemon whose peer has a host and a device with the same names as its own."""

import pytest

from simmux.v1.automation_pb2 import DevicesRequest
from tests.fakes.demo_hub import PIXEL, DemoHub
from tests.harness import Daemon

CONFIG = '[hosts.demo]\nkind = "demo"\nphones = "pixel"\nmax_dimension = 320\n'


@pytest.fixture(scope="module")
def remote_daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("remote"), CONFIG) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def local_daemon(tmp_path_factory, remote_daemon):
    """Its own Pixel is shut down, and its peer's is running."""
    peer_config = f'[hosts.studio]\nkind = "peer"\naddress = "{remote_daemon.address}"\ntoken = "{remote_daemon.token}"'
    with Daemon(tmp_path_factory.mktemp("local"), CONFIG + peer_config) as daemon:
        assert daemon.run_cli("snapshot", "-d", f"studio/demo/{PIXEL}").returncode == 0
        assert daemon.run_cli("shutdown", f"demo/{PIXEL}").returncode == 0
        yield daemon


@pytest.mark.parametrize("host", ["demo", "studio/demo"])
def test_devices_selects_the_device_of_the_named_host(local_daemon, host):
    with local_daemon.create_client() as client:
        response = client.automation_service.Devices(DevicesRequest(device=f"{host}/pixel"))
    assert response.selected == f"{host}/{PIXEL}"


def test_input_does_not_reach_the_peer_device(local_daemon, remote_daemon):
    result = local_daemon.run_cli("input", "tap", 0.5, 0.9, "-d", "demo/pixel")
    assert not DemoHub.find_under(remote_daemon.home).get_inputs(PIXEL)
    assert result.returncode == 3 and f" demo/{PIXEL} is not running" in f" {result.stderr}"


def test_shutdown_does_not_stop_the_peer_device(local_daemon, remote_daemon):
    local_daemon.run_cli("shutdown", "demo/pixel")
    assert DemoHub.find_under(remote_daemon.home).get_state(PIXEL)["booted"]
