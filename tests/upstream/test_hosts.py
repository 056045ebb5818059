"""The three attached host kinds, against the demo hub and against scripted device lists."""

import asyncio
from contextlib import asynccontextmanager

import psutil
import pytest
from aiohttp import web
from pydantic import ValidationError

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Capability, DeviceState, Orientation
from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.core.errors import Reason
from simmux_daemon.core.process import CommandResult
from simmux_daemon.core.tasks import cancel
from simmux_daemon.hosts.attached import base as served
from simmux_daemon.hosts.attached import hub as hub_host
from simmux_daemon.hosts.attached.base import ServerSettings
from simmux_daemon.hosts.attached.demo import DemoRunner
from simmux_daemon.hosts.attached.hub import HubHost
from simmux_daemon.hosts.attached.serve_emu import ServeEmuHost
from simmux_daemon.hosts.attached.serve_sim import ServeSimHost
from simmux_daemon.transport import clipboard
from simmux_daemon.transport.endpoint import Endpoint
from tests.fakes.demo_hub import IPHONE, PIXEL, SPARE_IPHONE, SPARE_PIXEL, WEBRTC, start_demo_hub
from tests.harness import Daemon, wait_until, wait_until_async
from tests.upstream import video
from tests.upstream.scripted_servers import (
    DOWN,
    SECRET,
    SERIAL,
    UDID,
    UP,
    FrameCollector,
    ScriptedServeEmu,
    ScriptedServeSim,
    make_touch,
    send_events,
)

OFF, BOOTING, RUNNING, UNREACHABLE = DeviceState.values()[1:]


class Reports:
    def __init__(self):
        self.history, self.devices, self.problem = [], {}, None

    def __call__(self, devices, problem=None):
        self.devices, self.problem = {device.name: device for device in devices}, problem
        self.history.append(self.states)

    @property
    def states(self):
        return {name: device.state for name, device in self.devices.items()}

    def list_transitions(self, name):
        states = [states.get(name) for states in self.history]
        return [state for index, state in enumerate(states) if not index or state != states[index - 1]]


@asynccontextmanager
async def run_host(host):
    reports = Reports()
    task = asyncio.create_task(host.run(reports))
    try:
        await wait_until_async(lambda: reports.history or (task.done() and task.result()))
        yield reports
    finally:
        await cancel(task)
        await host.close()


@pytest.fixture(scope="module")
def hub():
    with start_demo_hub("--max-dimension", "480", "--keyframe-cool-down", "0.1", "--clipboard-command") as hub:
        yield hub


def create_host_with_tools(hub):
    endpoint = Endpoint(hub.url, hub.token)
    return HubHost(endpoint, DemoRunner(endpoint))


@pytest.mark.parametrize("phone", [IPHONE, PIXEL, WEBRTC])
async def test_each_phone_streams_rotates_and_accepts_text(hub, phone):
    hub.reset(phone)
    async with run_host(host := create_host_with_tools(hub)):
        backend = host.create_backend(phone)
        async with FrameCollector(backend.source) as collector:
            await collector.wait_for_frames(1)
            await send_events(backend.input, InputEvent(rotate=Orientation.ORIENTATION_LANDSCAPE_RIGHT))
            await collector.wait_until(lambda: collector.orientations[-1][0] == Orientation.ORIENTATION_LANDSCAPE_RIGHT)
            x, y = hub.get_center(phone, "email")
            await send_events(
                backend.input,
                make_touch(DOWN, x, y),
                make_touch(UP, x, y),
                InputEvent(text="A-z"),
                InputEvent(text="日本"),
            )
            await wait_until_async(lambda: hub.get_state(phone)["fields"]["email"] == "A-z日本")
            await backend.source.check_liveness()
            assert await backend.tree.read(collector.orientations[-1][1])
        await backend.input.close()
    last = video.decode_frames(collector.frames)[-1]
    assert (last.width > last.height) != (collector.orientations[-1][1] == 270)


@pytest.mark.parametrize("phone", [IPHONE, PIXEL, WEBRTC])
async def test_cancellation_at_any_connection_stage_leaks_nothing(hub, phone):
    def list_resources():
        return {*asyncio.all_tasks(), *psutil.Process().net_connections("udp")}

    async with run_host(host := create_host_with_tools(hub)):
        backend, before = host.create_backend(phone), list_resources()
        for step in range(16):
            async with FrameCollector(backend.source):
                await asyncio.sleep(0.001 * 1.4**step)
        async with FrameCollector(backend.source) as collector:
            assert video.decode_frames(await collector.wait_for_frames(1))
        await wait_until_async(lambda: list_resources() <= before)
        # The demo's Android encoder, like the real one, keeps running without viewers.
        await wait_until_async(lambda: phone == PIXEL or not hub.get_state(phone)["watchers"])


@pytest.mark.parametrize("phone", [SPARE_IPHONE, SPARE_PIXEL])
async def test_unlisted_device_boots_and_stops_under_one_name(hub, phone):
    async with run_host(host := create_host_with_tools(hub)) as reports:
        progress = []
        assert await asyncio.gather(*(host.boot(phone, "", progress.append) for _ in range(2))) == [phone] * 2
        assert reports.states[phone] == RUNNING and hub.get_state(phone)["booted"] and progress
        await host.shutdown(phone)
        await host.shutdown(phone)
        assert reports.list_transitions(phone) == [OFF, BOOTING, RUNNING, OFF] and not hub.get_state(phone)["booted"]


class HeadlessRunner(DemoRunner):
    """A Mac without a desktop login."""

    async def run(self, argv, **options):
        if {"pbcopy", "pbpaste"} & set(argv):
            return CommandResult(1, b"", b"Unable to connect to device pasteboard.")
        return await super().run(argv, **options)


async def test_a_headless_macs_clipboard_goes_through_serve_sim(hub):
    endpoint = Endpoint(hub.url, hub.token)
    async with run_host(host := HubHost(endpoint, HeadlessRunner(endpoint))):
        driver = host.create_backend(IPHONE).driver
        await driver.write_clipboard("Zoë 日本")
        assert await driver.read_clipboard() == hub.get_state(IPHONE)["clipboard"] == "Zoë 日本"


@pytest.mark.parametrize(("phone", "tools"), [(IPHONE, True), (IPHONE, False), (PIXEL, True)])
async def test_pasted_text_does_not_stay_on_the_clipboard(hub, phone, tools, monkeypatch):
    monkeypatch.setattr(clipboard, "PASTE_READ_SECONDS", 0.05)
    hub.reset(phone)
    async with run_host(host := create_host_with_tools(hub) if tools else HubHost(Endpoint(hub.url, hub.token))):
        backend, (x, y) = host.create_backend(phone), hub.get_center(phone, "email")
        await send_events(
            backend.input,
            make_touch(DOWN, x, y),
            make_touch(UP, x, y),
            InputEvent(text="é"),
            InputEvent(text="pässword"),
        )
        assert hub.get_state(phone)["fields"]["email"] == "épässword"
        await wait_until_async(lambda: hub.get_state(phone)["clipboard"] == "")

        monkeypatch.setattr(clipboard, "PASTE_READ_SECONDS", 600)
        monkeypatch.setattr(clipboard, "CLOSE_SECONDS", 600)
        await send_events(backend.input, InputEvent(text="日本"))
        assert hub.get_state(phone)["clipboard"] == "日本"
        await backend.input.close()
        assert hub.get_state(phone)["clipboard"] == ""


async def test_tools_alone_list_the_same_devices_without_the_hub(hub):
    async with run_host(create_host_with_tools(hub)) as by_hub:
        host = HubHost(Endpoint(), DemoRunner(endpoint := Endpoint(hub.url, hub.token)))
        host.uses_server_listing = False
        async with run_host(host) as by_tools:
            assert by_tools.states == by_hub.states
        await endpoint.close()


def test_attached_hub_uses_local_tools_and_logs_no_token(hub, tmp_path):
    table = '[hosts.{}]\nkind = "hub"\nurl = "{}/"\ntoken = "{}"\n'
    config = table.format("good", hub.url, hub.token) + table.format("bad", hub.url, SECRET)
    with Daemon(tmp_path, config, env=hub.build_tool_environment()) as daemon, daemon.create_client() as client:
        pixel = wait_until(lambda: next((d for d in client.devices() if d.name == f"good/{PIXEL}"), None))
        assert {Capability.CAPABILITY_ROTATE, Capability.CAPABILITY_APPS} <= set(pixel.capabilities)
        wait_until(lambda: "rejected simmux's token" in daemon.read_log())
        assert SECRET not in daemon.read_log() and hub.token not in daemon.read_log()


class ScriptedHub(ScriptedServeSim):
    def __init__(self):
        super().__init__(video.build_envelopes(video.encode_clip()))
        self.simulators = [{"id": UDID, "name": "iPhone", "booted": True}]
        self.emulators = [{"id": SERIAL, "name": "Pixel_9", "booted": True}]
        self.errors, self.is_registered = [], True

    async def handle_route(self, request, name):
        if request.path == "/api/devices":
            return web.json_response({key: getattr(self, key) for key in ("simulators", "emulators", "errors")})
        if name == "start":
            self.is_registered = True
            return web.json_response({"ok": True})
        if name == "api" and not self.is_registered:
            return web.json_response(None)
        return await super().handle_route(request, name)


class ScriptedAdb:
    """A machine with only an Android SDK."""

    def __init__(self, avd="Pixel_9", model="sdk gphone"):
        self.outputs = {
            "adb devices -l": f"List of devices attached\n{SERIAL} device model:x\nR5 unauthorized\n",
            "emulator -list-avds": f"INFO    | Storing crashdata\n{avd}\n",
            f"adb -s {SERIAL} emu avd name": f"{avd}\r\nOK\r\n",
            f"adb -s {SERIAL} shell getprop sys.boot_completed": "1\n",
            f"adb -s {SERIAL} shell getprop ro.product.model": f"{model}\n",
            f"adb -s {SERIAL} shell ime list -a -s": "stock/.Ime\n",
            f"adb -s {SERIAL} shell cmd clipboard get text": "No shell command implementation.\n",
        }

    async def run(self, argv, **_):
        if argv[0] == "xcrun":
            raise SimmuxError(Reason.REASON_SETUP_NEEDED, "There is no xcrun.")
        return CommandResult(0, self.outputs[" ".join(argv)].encode(), b"")


def make_hub_error(tool, dump):
    package = "apple" if tool == "simctl" else "android"
    return {"message": f"[{package}-utils] Failed to run `{tool} list`:", "error": f"Error: {dump}\n    at /Users/x"}


async def test_listing_errors_keep_devices_and_ignore_an_absent_sdk():
    apple, android = make_hub_error("simctl", "timed out"), make_hub_error("avdmanager", "spawn /sdk/avdmanager ENOENT")
    async with ScriptedHub() as server, run_host(host := HubHost(server.endpoint)) as reports:

        async def change_listing(**lists):
            vars(server).update(lists)
            await host.refresh()

        await change_listing(emulators=[], errors=[android])
        assert reports.states == {UDID: RUNNING, "Pixel_9": UNREACHABLE}
        assert reports.problem.message.endswith("Failed to run `avdmanager list`: the tool is not installed.")
        await change_listing(errors=[])
        assert reports.states == {UDID: RUNNING}
        await change_listing(simulators=[{"id": UDID, "name": "iPhone", "booted": False}], errors=[android])
        assert reports.states == {UDID: OFF} and reports.problem is None
        await change_listing(simulators=[], errors=[android, apple])
        assert reports.problem and reports.states == {UDID: UNREACHABLE}


@pytest.mark.parametrize(
    ("dump", "tools", "expected"),
    [
        ("Unable to locate a Java Runtime.", None, "Java"),
        ("spawn /sdk/avdmanager ENOENT", ScriptedAdb(), "Command-line Tools"),
    ],
)
async def test_broken_sdk_is_reported_without_earlier_devices(dump, tools, expected):
    async with ScriptedHub() as server:
        server.emulators, server.errors = [], [make_hub_error("avdmanager", dump)]
        async with run_host(HubHost(server.endpoint, tools, attached=True)) as reports:
            assert expected in str(reports.problem) and "/Users" not in str(reports.problem)


async def test_stream_failure_refreshes_listing_without_the_list_socket():
    async with ScriptedHub() as server:
        host = HubHost(server.endpoint, attached=True)
        host.poll_seconds = 3600
        async with run_host(host) as reports, FrameCollector(host.create_backend(UDID).source) as collector:
            await collector.wait_for_frames(8)
            assert server.count_requests("/api/devices") == 1
            server.simulators[0]["booted"] = False
            server.transport.abort()
            await wait_until_async(lambda: reports.states[UDID] == OFF)
        assert not server.count_requests("/api/devices/ws")


async def test_attached_hub_is_polled_at_poll_interval():
    async with ScriptedHub() as server:
        host = hub_host.create_host(None, hub_host.Settings(url=server.url, poll_interval=0.1))
        host.runner = None
        async with run_host(host) as reports:
            server.emulators = []
            await wait_until_async(lambda: reports.states == {UDID: RUNNING})
        assert host.poll_seconds == 0.1


async def test_serve_sim_without_grid_lists_its_streamed_simulator():
    async with ScriptedServeSim() as server:
        server.responses["/grid/api"] = 404, {}
        async with run_host(ServeSimHost(server.endpoint, None, attached=True)) as reports:
            assert reports.states == {UDID: RUNNING}
            assert Capability.CAPABILITY_POWER not in reports.devices[UDID].capabilities


async def test_emulator_with_new_serial_transitions_through_off():
    async with ScriptedHub() as server, run_host(host := HubHost(server.endpoint)) as reports:
        server.emulators = [{"id": "emulator-5556", "name": "Pixel_9", "booted": True}]
        await host.refresh()
        await wait_until_async(lambda: reports.list_transitions("Pixel_9") == [RUNNING, OFF, RUNNING])
        assert host.get_device("Pixel_9").target == "emulator-5556"


async def test_emulator_is_booting_until_boot_completed(monkeypatch):
    monkeypatch.setattr(HubHost, "poll_seconds", 3600)
    adb = ScriptedAdb()
    adb.outputs[completed := f"adb -s {SERIAL} shell getprop sys.boot_completed"] = "\n"
    async with ScriptedHub() as server, run_host(HubHost(server.endpoint, adb)) as reports:
        assert reports.states["Pixel_9"] == BOOTING
        adb.outputs[completed] = "1\n"
        await wait_until_async(lambda: reports.states["Pixel_9"] == RUNNING)
        assert server.count_requests("/api/devices") == 1


async def test_android_unicode_capability_requires_a_text_route(monkeypatch):
    adb = ScriptedAdb()
    async with ScriptedHub() as server, run_host(host := HubHost(server.endpoint, adb)) as reports:
        assert Capability.CAPABILITY_UNICODE_TEXT not in reports.devices["Pixel_9"].capabilities
        adb.outputs[f"adb -s {SERIAL} shell ime list -a -s"] += "com.github.uiautomator/.AdbKeyboard\n"
        monkeypatch.setattr(served, "_TOOL_LISTING_TTL_SECONDS", 0)
        await host.refresh()
        assert Capability.CAPABILITY_UNICODE_TEXT in reports.devices["Pixel_9"].capabilities


@pytest.mark.parametrize("local_avd", ["Pixel_9", "Another"])
async def test_local_tools_apply_only_to_devices_they_list(local_avd):
    async with (
        ScriptedHub() as server,
        run_host(HubHost(server.endpoint, ScriptedAdb(local_avd), attached=True)) as reports,
    ):
        assert set(reports.devices) == {UDID, "Pixel_9"}
        assert (Capability.CAPABILITY_ROTATE in reports.devices["Pixel_9"].capabilities) == (local_avd == "Pixel_9")
        assert Capability.CAPABILITY_APPS not in reports.devices[UDID].capabilities


async def test_backend_follows_restarted_hub_without_booting_stopped_devices():
    async with ScriptedHub() as old, ScriptedHub() as new, run_host(host := HubHost(old.endpoint)):
        source = host.create_backend(UDID).source
        new.is_registered = False
        old.endpoint.set_address(new.url, "another")
        async with FrameCollector(source) as collector:
            await collector.wait_for_frames(8)
        new.is_registered, new.simulators[0]["booted"] = False, False
        async with FrameCollector(source) as collector:
            assert (await collector.wait_for_error()).reason == Reason.REASON_DEVICE_NOT_RUNNING
        assert new.count_requests("/grid/api/start") == 1


async def test_failed_boot_or_shutdown_raises():
    async with ScriptedHub() as server, run_host(host := HubHost(server.endpoint)) as reports:
        server.responses["/api/devices/shutdown"] = (
            200,
            {"ok": False, "errors": [make_hub_error("adb", "spawn adb ENOENT")]},
        )
        server.responses["/api/devices/boot"] = 200, {"ok": False, "serial": SERIAL, "error": "Timed out waiting"}
        with pytest.raises(SimmuxError, match="`adb list`: the tool is not installed") as failure:
            await host.shutdown("Pixel_9")
        assert failure.value.reason == Reason.REASON_ACTION_FAILED
        server.emulators = [{"id": "Pixel_9", "name": "Pixel_9", "booted": False}]
        with pytest.raises(SimmuxError, match="Timed out waiting") as failure:
            await host.boot("Pixel_9", "", lambda _: None)
        assert failure.value.reason == Reason.REASON_BOOT_FAILED and reports.states["Pixel_9"] == OFF


async def test_physical_phone_keeps_its_serial_and_cannot_shut_down():
    async with ScriptedHub() as server:
        server.emulators = [{"id": "R5CT", "name": "Galaxy", "booted": True, "physical": True}]
        async with run_host(host := HubHost(server.endpoint)) as reports:
            assert Capability.CAPABILITY_POWER not in reports.devices["R5CT"].capabilities
            assert reports.devices["R5CT"].physical
            with pytest.raises(SimmuxError, match="power"):
                await host.shutdown("R5CT")


async def test_empty_serve_sim_list_counts_as_simctl_failure():
    async with (
        ScriptedServeSim() as server,
        run_host(host := ServeSimHost(server.endpoint, None, attached=True)) as reports,
    ):
        server.responses["/grid/api"] = 200, {"devices": []}
        await host.refresh()
        assert reports.states == {UDID: UNREACHABLE} and reports.problem


@pytest.mark.parametrize(
    ("adb", "name"), [(None, "sdk_gphone"), (ScriptedAdb(), "Pixel_9"), (ScriptedAdb(model="other"), "sdk_gphone")]
)
async def test_serve_emus_device_is_never_named_by_its_serial(adb, name):
    async with (
        ScriptedServeEmu() as server,
        run_host(host := ServeEmuHost(server.endpoint, adb, attached=True)) as reports,
    ):
        assert reports.states == {name: RUNNING}
        assert (Capability.CAPABILITY_ROTATE in reports.devices[name].capabilities) == (name == "Pixel_9")
        server.api["status"] = "error"
        await host.refresh()
        assert reports.states == {name: OFF} and "lost its device" in reports.problem.message


async def test_serve_emu_device_grid_provides_the_avd_name():
    async with ScriptedServeEmu() as server:
        rows = [{"serial": None, "avd": "Other"}, {"serial": SERIAL, "avd": "Pixel_9"}]
        server.responses["/api/device-grid"] = 200, {"ok": True, "devices": rows}
        async with run_host(ServeEmuHost(server.endpoint, None, attached=True)) as reports:
            assert reports.states == {"Pixel_9": RUNNING}


@pytest.mark.parametrize(
    "url", ["127.0.0.1:3400", "ws://127.0.0.1", "http://", "http://127.0.0.1/?token=x", "http://a:b@c"]
)
def test_invalid_url_is_rejected(url):
    with pytest.raises(ValidationError, match=r"it (must|accepts no)"):
        ServerSettings(url=url)
