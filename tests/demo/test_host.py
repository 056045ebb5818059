import asyncio
import os
import signal

import psutil
import pytest

from simmux.v1.device_pb2 import DeviceState
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.fleet.host_supervisor import HostSupervisor
from simmux_daemon.hosts.attached.demo import Settings, create_host
from simmux_daemon.hosts.base import HostContext
from tests.fakes.adbd import FakeDevice
from tests.fakes.demo_hub import IPHONE, PIXEL, SPARE_IPHONE, SPARE_PIXEL, USB, WEBRTC, DemoHub
from tests.harness import wait_until_async

APP = "dev.simmux.demo"
RUNNING, OFF = DeviceState.DEVICE_STATE_RUNNING, DeviceState.DEVICE_STATE_OFF


def make_host(home, **settings):
    return create_host(HostContext("demo", home, "instance", set), Settings(**settings))


def get_states(supervisor):
    return {device.name.removeprefix("demo/"): device.state for device in supervisor.devices}


@pytest.fixture
async def supervisor(tmp_path):
    supervisor = HostSupervisor("demo", "demo", lambda: None)
    supervisor.start(make_host(tmp_path, max_dimension=320, quiet_still=True, tree_delay=0))
    await wait_until_async(lambda: supervisor.devices)
    yield supervisor
    await supervisor.stop()


async def test_host_lists_phones_and_restarts_and_stops_its_child(supervisor, tmp_path):
    expected = {IPHONE: RUNNING, PIXEL: RUNNING, WEBRTC: RUNNING, USB: RUNNING, SPARE_IPHONE: OFF, SPARE_PIXEL: OFF}
    assert get_states(supervisor) == expected
    usb_driver = supervisor.host.create_backend(USB).driver
    first = DemoHub.find_under(tmp_path).pid
    os.kill(first, signal.SIGKILL)
    await wait_until_async(lambda: supervisor.problem)
    await wait_until_async(lambda: get_states(supervisor) == expected)
    assert await usb_driver.read_foreground_app() == APP
    second = DemoHub.find_under(tmp_path).pid
    await supervisor.stop()
    assert second != first
    assert not psutil.pid_exists(second)


async def test_real_drivers_work_through_the_demo_runner(supervisor, tmp_path):
    hub = DemoHub.find_under(tmp_path)
    for device in (IPHONE, PIXEL, USB):
        driver = supervisor.host.create_backend(device).driver
        hub.reset(device, "menu")
        async with asyncio.timeout(30), driver.follow_logs(APP) as lines:
            await driver.open_url("simmuxdemo://a?b=1&c='2'")
            while (await anext(lines)).message != "Received simmuxdemo://a?b=1&c='2'":
                pass
        pid = await driver.read_pid(APP)
        hub.crash_app(device)
        assert "Crashed on purpose" in await driver.read_crash_report(APP, pid)
        await driver.clear_data(APP)
        await driver.launch_app(APP)
        assert hub.get_state(device)["screen"] == "sign-in"
    with pytest.raises(SimmuxError) as raised:
        await supervisor.host.runner.run(["adb", "logcat"], timeout=0.05)
    assert raised.value.reason == Reason.REASON_TIMED_OUT


async def test_child_flag_error_is_reported(tmp_path):
    host = make_host(tmp_path, webrtc_codec="vp8")
    with pytest.raises(SimmuxError, match="requires --transport webrtc"):
        await host.run(lambda devices, problem=None: None)
    await host.close()


def test_usb_phone_types_unicode_and_restores_the_clipboard(demo):
    result = demo.run_cli("tap", "id:email", "-d", "usb")
    assert result.returncode == 0, result.stderr
    phone = FakeDevice(DemoHub.find_under(demo.home))
    phone.set_clipboard("copied")
    result = demo.run_cli("type", "Zoë 日本語 🙂", "-d", "usb")
    assert result.returncode == 0, result.stderr
    assert phone.hub.wait_for_state(USB, clipboard="copied")["fields"]["email"] == "Zoë 日本語 🙂"
