"""The `local` host without Node or Java, through the real adb server. `test_local_android.py` runs these in order."""

import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from simmux import gestures, upload
from simmux.errors import SimmuxError
from simmux.v1 import action_pb2, automation_pb2, host_pb2, screen_pb2
from simmux.v1.device_pb2 import DeviceState, Orientation
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.transport.adb.protocol import SocketClosedError
from tests.fakes.adbd import FakeDevice
from tests.fakes.demo_builds import make_apk
from tests.fakes.demo_hub import PIXEL, SPARE_PIXEL, USB, start_demo_hub
from tests.faults.environment import list_logged_errors
from tests.harness import expect_error, wait_until
from tests.hosts.conformance import Conformance, Phone, find_listed_device, read_next_image, read_next_status
from tests.hosts.harness import wait_for_host_state
from tests.hosts.real_adb_local.machine import BROKEN_AVD, AndroidMachine, serve_directory

RUNNING, UNREACHABLE = DeviceState.DEVICE_STATE_RUNNING, DeviceState.DEVICE_STATE_UNREACHABLE
EMULATOR = f"local/{PIXEL}"
UNICODE_TEXT = "Zoë 日本語 🙂"


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    with start_demo_hub("--phones", "pixel,usb", "--max-dimension", "320") as hub:
        machine = AndroidMachine(hub, tmp_path_factory.mktemp("user"))
        yield machine
        machine.adb_server.request("host:kill")


@pytest.fixture(scope="module")
def download_server(machine):
    with serve_directory(machine.home) as server:
        yield server


@pytest.fixture(scope="module")
def daemon(machine, download_server):
    machine.emulator.plug()
    with machine.create_daemon(scrcpy_server_url=f"{download_server[0]}/scrcpy-server") as daemon:
        wait_for_host_state(daemon, "local", host_pb2.HOST_STATE_READY)
        with daemon.create_client() as client:
            wait_for_state(client, EMULATOR, RUNNING)
        yield daemon
        assert not list_logged_errors(daemon)


@pytest.fixture
def client(daemon):
    with daemon.create_client() as client:
        yield client


def wait_for_state(client, name, state):
    return wait_until(lambda: (device := find_listed_device(client, name)) and device.state == state and device)


@contextmanager
def plug_phone(machine, state="device", keyguard=None):
    machine.hub.reset(USB, "notes")
    phone = FakeDevice(machine.hub)
    phone.set_keyguard(keyguard)
    machine.adb_server.plug(phone, state)
    phone.name = f"local/{phone.serial}"
    try:
        yield phone
    finally:
        machine.adb_server.unplug(phone)


@pytest.fixture
def physical_phone(machine, daemon, client):
    with plug_phone(machine) as phone:
        wait_for_state(client, phone.name, RUNNING)
        # An earlier test's unplug can interrupt a restore, which the daemon then repeats.
        wait_until(lambda: not any((daemon.home / "android").glob("*.rotation")))
        yield phone


def test_setup_downloads_the_server_only_with_consent(daemon, client, download_server):
    _, requested_paths = download_server
    declined = daemon.run_cli("setup")
    assert declined.returncode == 2
    assert "scrcpy-server 5.2 from http://127.0.0.1" in declined.stderr
    assert (
        "FAIL scrcpy-server (local)" in client.automation_service.Doctor(automation_pb2.DoctorRequest(device="x")).text
    )
    # Actions need no scrcpy server.
    assert client.action_service.ListApps(action_pb2.ListAppsRequest(device=EMULATOR)).apps
    assert not requested_paths

    accepted = daemon.run_cli("setup", "--yes")
    assert "local is ready, with 3 devices" in accepted.stdout, accepted.stderr
    assert requested_paths == ["/scrcpy-server"]
    report = client.automation_service.Doctor(automation_pb2.DoctorRequest()).text
    assert report.endswith("All is well."), report


def test_commands_work_without_node_or_java(machine, daemon, tmp_path):
    machine.hub.reset(PIXEL, "notes")
    machine.emulator.set_clipboard("the user's text")
    apk = make_apk(tmp_path, "dev.simmux.cli")
    for argv in (["tap", "id:note"], ["type", UNICODE_TEXT], ["app", "install", apk]):
        result = daemon.run_cli(*argv)
        assert result.returncode == 0, result.stderr
    state = machine.emulator.get_state()
    assert state["fields"]["note"] == UNICODE_TEXT
    assert "dev.simmux.cli" in state["apps"]
    assert daemon.run_cli("watch", "--frames", "1", text=False).stdout.startswith(b"\0\0\0\1")
    listing = daemon.run_cli("devices").stdout
    assert f"* {EMULATOR}  {PIXEL}, Android 16, running" in listing
    assert f"local/{SPARE_PIXEL}  {SPARE_PIXEL}, Android API 36, off" in listing
    wait_until(lambda: machine.emulator.get_state()["clipboard"] == "the user's text")
    assert all("reaper.py" in child.cmdline()[-1] for child in psutil.Process(daemon.pid).children())


class TestConformance(Conformance):
    @pytest.fixture
    def device(self):
        return EMULATOR

    @pytest.fixture
    def bootable_device(self):
        return f"local/{SPARE_PIXEL}"

    @pytest.fixture
    def phone(self, machine):
        return Phone(machine.hub, PIXEL)

    def test_device_boots_and_shuts_down(self, client, bootable_device, machine):
        machine.register_emulator_after_boot(SPARE_PIXEL)
        super().test_device_boots_and_shuts_down(client, bootable_device)
        assert find_listed_device(client, bootable_device).state == DeviceState.DEVICE_STATE_OFF


def test_boot_failure_quotes_the_emulator_log(client):
    with pytest.raises(SimmuxError, match="Unknown AVD name") as caught:
        client.boot(BROKEN_AVD)
    assert caught.value.reason == Reason.REASON_BOOT_FAILED


def test_shutdown_ends_an_emulator_that_adb_does_not_list(daemon, client):
    name = f"local/{SPARE_PIXEL}"

    def find_emulator_process():
        return next((child for child in psutil.Process(daemon.pid).children() if "-avd" in child.cmdline()), None)

    with ThreadPoolExecutor() as executor:
        boot = executor.submit(client.boot, name)
        emulator_process = wait_until(find_emulator_process)
        assert daemon.run_cli("shutdown", name).returncode == 0
        assert not emulator_process.is_running()
        assert boot.exception().reason == Reason.REASON_BOOT_FAILED
    assert find_listed_device(client, name).state == DeviceState.DEVICE_STATE_OFF


def test_emulator_keeps_its_claim_while_adb_does_not_list_it(machine, client):
    list(client.automation_service.DeviceOpen(automation_pb2.DeviceOpenRequest(device=EMULATOR)))
    holder = find_listed_device(client, EMULATOR).holder
    machine.adb_server.reconnect(machine.emulator)
    wait_until(lambda: find_listed_device(client, EMULATOR).problem.metadata["state"] == "disconnected")
    assert wait_for_state(client, EMULATOR, RUNNING).holder == holder != ""
    client.automation_service.DeviceClose(automation_pb2.DeviceCloseRequest(device=EMULATOR))


def test_console_and_reverse_forward_reach_the_emulator(machine, client):
    location = action_pb2.Location(latitude=48.5, longitude=2.25)
    client.action_service.SetLocation(action_pb2.SetLocationRequest(device=EMULATOR, location=location))
    client.action_service.OpenUrl(action_pb2.OpenUrlRequest(device=EMULATOR, url="simmuxdemo://localhost:8081/"))
    assert {"console:geo fix 2.2500000 48.5000000", "reverse:forward:tcp:8081;tcp:8081"} <= {*machine.emulator.services}


async def test_adb_client_transfers_data_and_reports_failures(machine, daemon):
    adb = AdbClient(AdbAddress.from_environment(machine.environment))
    device, content = adb.get_device(machine.emulator.serial), os.urandom(3 * 2**20)
    await device.push(content, "/data/local/tmp/blob")
    assert (await device.run_shell("cat /data/local/tmp/blob")).stdout == content
    assert (await device.run_shell("cat", stdin=content)).stdout == content
    result = await device.run_shell("cat /absent")
    assert (result.exit_code, result.error_text) == (1, "cat: /absent: No such file or directory\n")
    assert "Read-only file system" in (await expect_error(device.push(b"x", "/system/x"))).message
    assert isinstance(await expect_error(device.open_socket("localabstract:absent").__aenter__()), SocketClosedError)
    assert "was lost" in (await expect_error(adb.get_device("absent").run_shell("true"))).message
    async with device.forward_port("tcp:9000") as port:
        assert f"tcp:{port} tcp:9000".encode() in machine.adb_server.request("host:list-forward")
    assert b"tcp:9000" not in machine.adb_server.request("host:list-forward")


def test_unauthorized_and_offline_phones_have_a_remedy(machine, client):
    with plug_phone(machine, "unauthorized") as phone:
        wait_until(lambda: "physical, unauthorized" in list_devices_as_text(client))
        with pytest.raises(SimmuxError, match="accept the USB debugging prompt"):
            client.screenshot(phone.name)
    with plug_phone(machine) as phone:
        wait_for_state(client, phone.name, RUNNING)
        phone.unplug()
        problem = wait_for_state(client, phone.name, UNREACHABLE).problem
        assert problem.metadata["state"] == "offline"
        assert "reconnect its cable" in problem.remedy
    wait_until(lambda: not find_listed_device(client, phone.name))


def list_devices_as_text(client):
    return client.automation_service.Devices(automation_pb2.DevicesRequest()).text


def test_locked_phone_is_reported_and_is_not_the_default(machine, client):
    with plug_phone(machine, keyguard="pin") as phone:
        listing = wait_until(lambda: "physical, locked" in (text := list_devices_as_text(client)) and text)
        assert f"! {phone.name}: {phone.serial} is locked. Unlock it" in listing
        assert f"* {EMULATOR}" in listing
        assert client.screenshot(phone.name).width


def test_unplugging_during_a_stream_and_a_touch_recovers(machine, client, physical_phone):
    phone = physical_phone
    with client.attach(phone.name) as viewer:
        read_next_image(viewer)
        viewer.send(gestures.tap(0.5, 0.9)[0])
        wait_until(lambda: phone.get_state()["fingers"] == 1)
        machine.adb_server.unplug(phone)
        assert phone.serial in read_next_status(viewer, screen_pb2.STREAM_STATE_STALLED).cause.message
        wait_until(lambda: phone.get_state()["fingers"] == 0)
        wait_until(lambda: find_listed_device(client, phone.name).problem.metadata["state"] == "disconnected")
        with pytest.raises(SimmuxError, match=f"connection to {phone.serial} was lost"):
            client.send_input(phone.name, screen_pb2.InputEvent(button=screen_pb2.BUTTON_HOME))

        machine.adb_server.plug(phone)
        read_next_image(viewer)
    machine.hub.reset(USB, "list")
    client.send_input(phone.name, *gestures.tap(*machine.hub.get_center(USB, "row-3")))
    machine.hub.wait_for_state(USB, screen="detail")


def test_unplugging_during_an_install_recovers(machine, client, physical_phone, tmp_path):
    phone, apk = physical_phone, make_apk(tmp_path, "dev.simmux.large")
    with zipfile.ZipFile(apk, "a") as archive:
        archive.writestr("assets/padding", bytes(64 * 2**20))
    service_count = len(phone.services)
    with ThreadPoolExecutor() as executor:
        installation = executor.submit(upload.install, client, phone.name, apk)
        wait_until(lambda: any("package install" in name for name in phone.services[service_count:]), interval=0.002)
        machine.adb_server.unplug(phone)
        with pytest.raises(SimmuxError, match=f"connection to {phone.serial} was lost"):
            installation.result()
    assert "dev.simmux.large" not in phone.get_state()["apps"]

    machine.adb_server.plug(phone)
    wait_for_state(client, phone.name, RUNNING)
    assert upload.install(client, phone.name, make_apk(tmp_path, "dev.simmux.small")).id == "dev.simmux.small"


def test_phone_is_listed_once_and_restored_at_another_address(machine, client, physical_phone):
    phone, second_serial = physical_phone, f"localhost:{physical_phone.port}"

    def list_phone_names():
        return [device.name for device in client.devices() if device.physical]

    def count_inspections():
        return sum(service.endswith("dumpsys window") for service in phone.services)

    client.send_input(phone.name, screen_pb2.InputEvent(rotate=Orientation.ORIENTATION_LANDSCAPE_LEFT))
    inspection_count = count_inspections()
    machine.adb_server.request(f"host:connect:{second_serial}")
    try:
        wait_until(lambda: count_inspections() > inspection_count and list_phone_names() == [phone.name])
        assert phone.get_state()["settings"]["system/accelerometer_rotation"] == "0"
        machine.adb_server.request(f"host:disconnect:{phone.serial}")
        wait_until(lambda: list_phone_names() == [f"local/{second_serial}"])
        wait_until(lambda: phone.get_state()["settings"]["system/accelerometer_rotation"] == "1")
    finally:
        machine.adb_server.request(f"host:disconnect:{second_serial}")


def test_adb_server_is_restarted_and_viewer_resumes(machine, client):
    with client.attach(EMULATOR) as viewer:
        read_next_image(viewer)
        machine.adb_server.request("host:kill")
        assert "adb" in read_next_status(viewer, screen_pb2.STREAM_STATE_STALLED).cause.message
        read_next_image(viewer)
    wait_for_state(client, EMULATOR, RUNNING)
    assert client.action_service.ListApps(action_pb2.ListAppsRequest(device=EMULATOR)).apps


def test_phone_is_restored_after_host_stop_and_daemon_crash(daemon, client, physical_phone):
    phone = physical_phone

    def get_rotation_settings():
        settings = phone.get_state()["settings"]
        return settings["system/accelerometer_rotation"], settings["system/user_rotation"]

    def rotate_phone():
        client.send_input(phone.name, screen_pb2.InputEvent(rotate=Orientation.ORIENTATION_LANDSCAPE_LEFT))
        assert get_rotation_settings() == ("0", "1")

    assert get_rotation_settings() == ("1", "0")
    rotate_phone()
    client.host_service.StopHost(host_pb2.StopHostRequest(name="local"))
    assert get_rotation_settings() == ("1", "0")

    client.host_service.StartHost(host_pb2.StartHostRequest(name="local"))
    with client.attach(phone.name) as viewer:
        read_next_image(viewer)
        rotate_phone()
        client.automation_service.Snapshot(automation_pb2.SnapshotRequest(device=phone.name))
        viewer.send(gestures.tap(0.5, 0.9)[0])
        wait_until(lambda: phone.get_state()["fingers"] == 1)
        daemon.kill()
    wait_until(lambda: not phone.get_state()["processes"] and not phone.get_state()["fingers"], timeout=5)
    daemon.start()
    wait_until(lambda: get_rotation_settings() == ("1", "0"))


def test_emulator_shuts_down_while_adb_does_not_list_it(machine, client):
    wait_for_state(client, EMULATOR, RUNNING)
    machine.adb_server.reconnect(machine.emulator)
    wait_for_state(client, EMULATOR, UNREACHABLE)
    client.shutdown(EMULATOR)
    assert find_listed_device(client, EMULATOR).state == DeviceState.DEVICE_STATE_OFF
