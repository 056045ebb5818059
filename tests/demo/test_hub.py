import json
import os
import subprocess
import sys

import aiohttp
import pytest

from tests.demo.clients import EMU, SERIAL, SIM, open_emu_socket
from tests.fakes.demo_hub import IPHONE, PIXEL, SPARE_IPHONE, SPARE_PIXEL, WEBRTC, DemoHub, start_demo_hub

DEMO = [sys.executable, "-m", "simmux_daemon.demo"]


def get_boot_states(listing):
    return {device["id"]: device["booted"] for device in listing["simulators"] + listing["emulators"]}


async def test_device_list_follows_boots_and_shutdowns():
    with start_demo_hub("--max-dimension", "160", require_token=False) as hub:
        async with aiohttp.ClientSession(hub.url) as http, http.ws_connect("/api/devices/ws") as pushes:

            async def post(path, **body):
                return await (await http.post(path, json=body)).json()

            async def receive_boot_states():
                return get_boot_states((await pushes.receive_json(timeout=20))["devices"])

            assert await receive_boot_states() == {IPHONE: True, WEBRTC: True, SERIAL: True}
            async with open_emu_socket(http) as socket:
                assert (await post("/api/devices/shutdown", platform="android", id=SERIAL))["ok"]
                assert (await socket.receive(timeout=20)).data == 1011
            assert await receive_boot_states() == {IPHONE: True, WEBRTC: True, PIXEL: False}
            assert (await post("/api/devices/boot", platform="android", id=SPARE_PIXEL))["serial"] == SERIAL
            assert not (await post("/api/devices/boot", platform="android", id="Nothing"))["ok"]

            assert await (await http.get(f"{SIM}/api?device={SPARE_IPHONE}")).json() is None
            assert await post(f"{SIM}/grid/api/start", udid=SPARE_IPHONE) == {"ok": True}
            assert (await (await http.get(f"{SIM}/api?device={SPARE_IPHONE}")).json())["inputAdmission"]
            async with http.get(f"{SIM}/helper/{SPARE_IPHONE}/stream.avcc") as video:
                await post(f"{SIM}/grid/api/shutdown", udid=SPARE_IPHONE)
                with pytest.raises(aiohttp.ClientPayloadError):
                    await video.read()
            assert get_boot_states(await (await http.get("/api/devices")).json())[SPARE_IPHONE] is False

            assert (await http.post("/demo/run", json={"argv": ["adb", "devices"]})).status == 401
            assert (await http.get("/api/devices", headers={"Host": "other.example"})).status == 403


async def test_token_is_required_except_for_readiness(hub):
    async with aiohttp.ClientSession(hub.url) as http:
        assert (await http.get("/readyz")).status == 200
        assert (await http.get("/api/devices")).status == 401
        assert (await (await http.get(f"{EMU}/api")).json())["error"]["code"] == "unauthorized"
        assert (await http.get(f"{EMU}/api?token={hub.token}")).status == 200
        async with http.ws_connect(f"{SIM}/helper/ws?device={IPHONE}&token={hub.token}") as socket:
            closing = await socket.receive()
            assert (closing.data, closing.extra) == (1008, "Unauthorized")
        async with http.ws_connect(f"{SIM}/helper/ws", protocols=[f"serve-sim.token.{hub.token}"]) as socket:
            assert await socket.receive_bytes() == b"\x83"


async def test_advertised_input_socket_is_not_routed(http):
    with pytest.raises(aiohttp.ClientConnectionError):
        await http.ws_connect(f"{SIM}/helper/{IPHONE}/ws")


async def test_invalid_stream_settings_clamp_on_ios_and_fail_on_android(http):
    ios, android = f"{SIM}/helper/{IPHONE}/stream-settings", f"{EMU}/api/stream-settings"
    assert (await (await http.patch(ios, json={"h264Fps": 999})).json())["h264Fps"] == 140
    assert (await (await http.patch(ios, json={"h264Fps": 60})).json())["h264Fps"] == 60
    assert (await http.patch(ios, json={"fps": 1})).status == 400
    assert (await http.patch(android, json={"h264Fps": 999})).status == 400


async def test_log_routes_stream_app_lines(hub, http):
    await http.post(f"{SIM}/grid/api/start", json={"udid": IPHONE})
    async with (
        http.get(f"{SIM}/logs?device={IPHONE}&scope=user-apps") as ios,
        http.get(f"{EMU}/api/logcat?package=dev.simmux.demo") as android,
    ):
        for phone, response in (("iphone", ios), ("pixel", android)):
            hub.reset(phone, "list")
            assert b"data: " in await response.content.readuntil(b"<-- 200 GET https://api.demo.invalid/v1/rows")


def test_demo_writes_private_state_file_and_exits_with_stdin(tmp_path):
    flags = ["--port", "0", "--require-token", "--exit-with-stdin", "--phones", "iphone:6,pixel:6"]
    environment = {**os.environ, "EXPO_DEVICE_HUB_STATE_DIR": str(tmp_path)}
    with subprocess.Popen([*DEMO, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        ready = json.loads(process.stdout.readline())
        hub = DemoHub.find_under(tmp_path)
        assert hub == DemoHub(**ready)
        assert (tmp_path / f"server-{hub.port}.json").stat().st_mode & 0o777 == 0o600
        assert len(get_boot_states(json.loads(hub.request("/api/devices")))) == 12
        assert hub.get_state("Pixel_Demo_6")["frames"] == 0
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])


def test_port_in_use_is_fatal(hub):
    result = subprocess.run([*DEMO, "--port", str(hub.port)], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr) == (1, f"Port {hub.port} is already in use\n")


def test_demo_imports_no_other_daemon_package():
    script = "import sys, simmux_daemon.demo.__main__; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {name.split(".")[1] for name in modules if name.startswith("simmux_daemon.")} == {"demo"}
    assert "aiortc" not in modules
