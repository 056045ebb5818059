"""Two demo daemons, whose hosts and devices have the same names."""

import pytest

from tests.fakes.demo_hub import PIXEL, DemoHub
from tests.harness import Daemon
from tests.hosts.harness import add_temporary_host, create_persistent_token, format_host_table

CONFIG = format_host_table("demo", "demo", phones="pixel", max_dimension=320)


@pytest.fixture(scope="module")
def remote_daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("remote"), CONFIG) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def local_daemon(tmp_path_factory, remote_daemon):
    with (
        Daemon(tmp_path_factory.mktemp("local"), CONFIG) as daemon,
        add_temporary_host(
            daemon, "studio", "peer", address=remote_daemon.address, token=create_persistent_token(remote_daemon)
        ),
    ):
        yield daemon


def test_local_host_name_does_not_select_the_peer_device(local_daemon, remote_daemon):
    assert local_daemon.run_cli("snapshot", "-d", f"studio/demo/{PIXEL}").returncode == 0
    assert local_daemon.run_cli("shutdown", f"demo/{PIXEL}").returncode == 0
    result = local_daemon.run_cli("tap", "id:guest", "-d", "demo/pixel")
    assert result.returncode == 3 and f" demo/{PIXEL} is not running" in f" {result.stderr}"
    assert not DemoHub.find_under(remote_daemon.home).get_inputs(PIXEL)


def test_peer_error_uses_the_local_device_name(local_daemon):
    result = local_daemon.run_cli("tap", "id:guest", "-d", "studio/demo/Spare_Pixel")
    assert "studio/demo/Spare_Pixel is not running" in result.stderr
    assert "`simmux boot studio/demo/Spare_Pixel`" in result.stderr
