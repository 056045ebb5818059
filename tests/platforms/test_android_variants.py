"""Android versions and capture modes that differ from the default demo phone."""

import pytest

from simmux.v1.device_pb2 import CAPABILITY_UNICODE_TEXT
from tests.fakes.demo_hub import PIXEL, DemoHub
from tests.harness import Daemon, wait_until
from tests.hosts.harness import format_host_table


def start_daemon(home, **settings):
    return Daemon(
        home, format_host_table("demo", "demo", phones="pixel", max_dimension=320, keyframe_cool_down=0.1, **settings)
    )


@pytest.mark.parametrize("api_level", [28, 30])
def test_rotation_works_on_older_android(tmp_path, api_level):
    with start_daemon(tmp_path, android_api_level=api_level) as daemon:
        result = daemon.run_cli("settings", "orientation", "landscape-left")
        assert result.returncode == 0, result.stderr
        assert DemoHub.find_under(tmp_path).get_state(PIXEL)["orientation"] == "landscape_left"


def test_tap_hits_upright_app_on_rotated_emulator(tmp_path):
    with start_daemon(tmp_path, stream_source="grpc-screenshot") as daemon:
        assert daemon.run_cli("snapshot").returncode == 0
        hub = DemoHub.find_under(tmp_path)
        for gravity in ("9.81:0:0", "-9.81:0:0", "0:-9.81:0"):
            hub.reset(PIXEL)
            hub.run("adb", "shell", "cmd window user-rotation lock 0")
            hub.run("adb", "emu", "sensor", "set", "acceleration", gravity)
            result = daemon.run_cli("tap", "id:guest")
            assert result.returncode == 0, result.stderr
            assert (hub.get_state(PIXEL)["orientation"], hub.get_state(PIXEL)["screen"]) == ("portrait", "menu")


def test_stock_android_does_not_claim_unicode_text(demo):
    with demo.create_client() as client:
        pixel = wait_until(lambda: next((d for d in client.devices() if d.display_name == PIXEL), None))
    assert CAPABILITY_UNICODE_TEXT not in pixel.capabilities
