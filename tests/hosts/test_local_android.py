"""The direct Android path of the `local` host."""

import asyncio
import hashlib
import os
from contextlib import asynccontextmanager
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

from simmux.errors import SimmuxError
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.android import scrcpy_jar
from simmux_daemon.hosts.android.avds import Avd, list_avds
from simmux_daemon.hosts.android.emulator import build_emulator_argv
from simmux_daemon.hosts.android.identity import select_hardware_serial
from simmux_daemon.hosts.android.settings import AndroidSettings
from simmux_daemon.hosts.android.tracker import AttachedDevice, select_connections
from simmux_daemon.hosts.sdk.discovery import Toolchain
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.transport.adb.console import run_console_command
from simmux_daemon.transport.adb.protocol import TrackedDevice, parse_device_list
from tests.harness import expect_error, require_tool
from tests.hosts.real_adb_local.machine import serve_directory, write_avd
from tests.namespace import run_isolated_tests


def test_local_host_works_through_a_real_adb_server():
    require_tool("adb")
    run_isolated_tests(Path(__file__).parent / "real_adb_local/scenarios.py", timeout=170)


def test_selftest_passes_through_a_real_adb_server():
    require_tool("adb")
    run_isolated_tests(Path(__file__).parent / "real_adb_local/selftest.py", timeout=170)


@pytest.mark.parametrize(
    ("file_name", "expected_message"),
    [("tampered", "instead of"), ("absent", "HTTP 404"), ("large", "over the limit")],
)
async def test_failed_download_installs_nothing(tmp_path, monkeypatch, file_name, expected_message):
    monkeypatch.setenv("no_proxy", "*")
    (tmp_path / "tampered").write_bytes(b"other code")
    (tmp_path / "large").write_bytes(bytes(scrcpy_jar.MAX_JAR_BYTES + 1))
    with serve_directory(tmp_path) as (url, _):
        jar = scrcpy_jar.ScrcpyJar("local", tmp_path, AndroidSettings(scrcpy_server_url=f"{url}/{file_name}"))
        assert expected_message in (await expect_error(jar.install(lambda progress: None))).message
    assert not (tmp_path / "tools").exists()
    assert (await expect_error(jar.load_server())).reason == Reason.REASON_SETUP_NEEDED


async def test_configured_jar_is_verified_on_every_load(tmp_path):
    path, digest = tmp_path / "server", hashlib.sha256(b"jar").hexdigest()
    jar = scrcpy_jar.ScrcpyJar("local", tmp_path, AndroidSettings(scrcpy_server=path, scrcpy_server_sha256=digest))
    assert "not a readable file" in (await expect_error(jar.load_server())).message
    path.write_bytes(b"jar")
    assert (await jar.load_server()).jar == b"jar"
    path.write_bytes(b"other code")
    assert "unknown SHA-256" in (await expect_error(jar.load_server())).message


def test_avds_are_listed_from_ini_files(tmp_path):
    root = tmp_path / "old/.android/avd"
    write_avd(root, "Moved", "hw.gpu.mode = host\r\nimage.sysdir.1 = system-images/android-35/default/\r\n")
    write_avd(root, "not a name")
    (root / "Orphan.ini").write_text("path=/absent\n")
    (root / "Binary.ini").write_bytes(b"\xff\0")
    os.mkfifo(root / "Fifo.ini")
    home = (tmp_path / "old").rename(tmp_path / "new")
    assert list_avds({"HOME": str(home)}) == [Avd("Moved", "Android API 35", "host")]
    assert list_avds({"HOME": str(home), "ANDROID_AVD_HOME": str(tmp_path)}) == []


@pytest.mark.parametrize(
    ("system", "saved_mode", "settings", "expected_flags"),
    [
        ("Darwin", "auto", {}, ["-no-window", "-gpu", "host"]),
        ("Darwin", "software", {}, ["-no-window"]),
        ("Linux", "auto", {}, ["-no-window"]),
        ("Linux", "software", {"emulator_gpu": "host", "emulator_window": True}, ["-gpu", "host"]),
    ],
)
def test_emulator_gpu_mode_depends_on_machine_and_settings(system, saved_mode, settings, expected_flags):
    toolchain = Toolchain(system=system, arch="arm64", emulator="emulator")
    argv = build_emulator_argv(Avd("Pixel", "", saved_mode), toolchain, AndroidSettings(**settings))
    assert argv == ["emulator", "-avd", "Pixel", "-no-audio", "-no-boot-anim", "-no-metrics", *expected_flags]


def test_connection_in_use_is_preferred_and_then_usb():
    wifi, usb = (AttachedDevice(serial, serial, hardware_serial="R5CT", is_ready=True) for serial in ("ip:1", "R5CT"))
    assert select_connections([wifi, usb]) == [usb]
    wifi.is_in_use = True
    assert select_connections([usb, wifi]) == [wifi]
    wifi.is_ready = False
    assert select_connections([wifi, usb]) == [usb]


@pytest.mark.parametrize("property_value", ["", "unknown", "0123456789ABCDEF", "EMULATOR36X1X9X0"])
def test_placeholder_serial_does_not_identify_a_phone(property_value):
    assert select_hardware_serial(property_value, "ip:1") == "ip:1"


async def test_close_callbacks_run_in_order_despite_a_failure():
    calls = []

    async def close_reader():
        await asyncio.sleep(0)
        calls.append("reader")
        raise SimmuxError(Reason.REASON_HOST_UNAVAILABLE, "The connection was lost.")

    async def restore_settings():
        calls.append("settings")

    await expect_error(DeviceBackend(None, AsyncMock(), close_callbacks=(close_reader, restore_settings)).close())
    assert calls == ["reader", "settings"]


def test_device_list_has_serials_and_states_with_spaces():
    text = (
        "emulator-5554          device product:sdk model:sdk_gphone64 device:emu64 transport_id:7\n"
        "R5CT                   no permissions (user in plugdev group); see [the manual] usb:1-1 transport_id:2\n"
        "adb-R5CT-x (2)._adb-tls-connect._tcp offline transport_id:3\n"
    )
    assert parse_device_list(text) == [
        TrackedDevice("emulator-5554", "device", "sdk gphone64", "7"),
        TrackedDevice("R5CT", "no permissions", "", "2"),
        TrackedDevice("adb-R5CT-x (2)._adb-tls-connect._tcp", "offline", "", "3"),
    ]


def test_server_address_follows_the_adb_variables():
    read_address = AdbAddress.from_environment
    assert str(read_address({})) == "127.0.0.1:5037"
    assert str(read_address({"ANDROID_ADB_SERVER_ADDRESS": "lab", "ANDROID_ADB_SERVER_PORT": "6000"})) == "lab:6000"
    assert str(read_address({"ADB_SERVER_SOCKET": "tcp:7000", "ANDROID_ADB_SERVER_PORT": "6000"})) == "127.0.0.1:7000"
    with pytest.raises(SimmuxError, match="'tcp:70000' is invalid"):
        read_address({"ADB_SERVER_SOCKET": "tcp:70000"})


@asynccontextmanager
async def serve_reply(reply):
    """Yield the port of a server that sends `reply`, and a future of all the bytes that it receives."""
    received = asyncio.Future()

    async def serve_client(reader, writer):
        writer.write(reply)
        received.set_result(await reader.read())
        writer.close()

    async with await asyncio.start_server(serve_client, "127.0.0.1", 0) as server:
        yield server.sockets[0].getsockname()[1], received


@pytest.mark.parametrize("reply", [b"HTTP/1.1 400", b"OKAYOKAY\x03\xff\xff\xff\xff", b"FAIL-001"])
async def test_invalid_adb_reply_is_reported(reply):
    async with serve_reply(reply) as (port, _):
        error = await expect_error(AdbClient(AdbAddress(port=port)).get_device("serial").run_shell("true"))
    assert "reply is invalid" in error.message


async def test_console_banner_cannot_select_another_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "secret").write_text("secret")
    async with serve_reply(f"Authentication required\r\n'{tmp_path}/secret'\r\nOK\r\n".encode()) as (port, received):
        assert "one line" in (await expect_error(run_console_command(f"emulator-{port}", "avd name\nkill"))).message
        assert "is missing" in (await expect_error(run_console_command(f"emulator-{port}", "avd name"))).message
        assert await received == b""
