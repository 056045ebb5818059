import os
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from simmux import upload
from simmux.v1 import action_pb2 as pb
from simmux_daemon.core import process
from simmux_daemon.platforms.android.adb_cli import CliAdb
from simmux_daemon.platforms.android.driver import AdbDriver
from tests.actions import test_service
from tests.fakes.demo_builds import make_apk
from tests.platforms.scripted_runner import expect_error

APP = test_service.APP


@pytest.mark.parametrize(
    "scenario",
    [
        test_service.test_every_android_setting_is_set_and_read_back,
        test_service.test_url_opens_the_expected_app,
        test_service.test_location_is_sent_in_each_tools_coordinate_order,
        test_service.test_undeclared_permission_fails,
        test_service.test_app_lifecycle_actions_update_status,
        test_service.test_crash_is_reported_without_log_collection,
    ],
)
def test_action_scenario_passes_through_adb(phone, adb_server, scenario):
    service_count = len(adb_server.emulator.services)
    scenario(phone)
    assert len(adb_server.emulator.services) > service_count


def test_url_arrives_unchanged(phone, daemon):
    test_service.test_url_arrives_unchanged_and_is_not_logged(phone, daemon)


def test_permissions_read_back(phone):
    test_service.test_permissions_read_back(phone, "CAMERA")


def test_logs_continue_across_crash_and_reinstall(phone, tmp_path):
    test_service.test_logs_continue_across_crash_and_reinstall(phone, tmp_path)


def test_localhost_link_opens_a_reverse_forward(phone, adb_server):
    phone.call("OpenUrl", url="simmuxdemo://localhost:8081/")
    assert "reverse:forward:tcp:8081;tcp:8081" in adb_server.emulator.services


def test_unicode_typing_needs_a_helper_keyboard(phone, daemon, tmp_path):
    assert daemon.run_cli("tap", "id:email").returncode == 0
    assert "keyboard APK" in daemon.run_cli("type", "Zoë").stderr
    upload.install(phone.client, phone.name, make_apk(tmp_path, "com.github.uiautomator"))
    result = daemon.run_cli("type", "Zoë 日本語")
    assert result.returncode == 0, result.stderr
    assert phone.get_state()["fields"]["email"] == "Zoë 日本語"
    assert phone.call("GetAppStatus", app_id=APP).status.state == pb.APP_STATE_FOREGROUND


@pytest.mark.parametrize("state", ["gone", "unauthorized"])
async def test_commands_fail_immediately_on_unavailable_device(adb_server, monkeypatch, tmp_path, state):
    monkeypatch.setenv("HOME", adb_server.environment["HOME"])
    runner = SimpleNamespace(
        run=process.run, stream_lines=process.follow_output, stage_file=lambda path: nullcontext(os.fspath(path))
    )
    driver = AdbDriver(CliAdb(runner, "emulator-5554"))
    adb_server.disconnect_device()
    try:
        if state == "unauthorized":
            adb_server.connect_device(state)
        for command in (
            lambda: driver.uninstall_app(APP),
            lambda: driver.read_crash_report(APP, 0),
            lambda: driver.install_app(make_apk(tmp_path), APP),
            lambda: driver.open_url("simmuxdemo://localhost:8081/"),
        ):
            with expect_error("DEVICE_NOT_RUNNING" if state == "gone" else "HOST_REFUSED"):
                await command()
        async with driver.follow_logs(APP) as lines:
            assert [line async for line in lines] == []
    finally:
        adb_server.disconnect_device()
        adb_server.connect_device()
