"""`simmux selftest` on a phone of the `local` host, without Node or Java, through the real adb server."""

import json

from simmux.v1.device_pb2 import DeviceState
from tests.fakes.adbd import FakeDevice
from tests.fakes.demo_hub import start_demo_hub
from tests.harness import wait_until
from tests.hosts.real_adb_local.machine import AndroidMachine


def test_selftest_passes_and_restores_the_phone(tmp_path):
    report_path = tmp_path / "report.json"
    with start_demo_hub("--phones", "pixel,usb", "--max-dimension", "320") as hub:
        machine, phone = AndroidMachine(hub, tmp_path), FakeDevice(hub)
        try:
            with machine.create_daemon(scrcpy_server=str(machine.jar_path)) as daemon, daemon.create_client() as client:
                # The first listing starts the adb server.
                client.devices()
                machine.adb_server.plug(phone)
                wait_until(lambda: any(d.state == DeviceState.DEVICE_STATE_RUNNING for d in client.devices()))
                phone.set_clipboard("the user's text")
                settings = phone.get_state()["settings"]
                done = daemon.run_cli("selftest", "-d", phone.serial, "-o", report_path)
                assert done.returncode == 0, done.stdout + done.stderr
                assert phone.get_state()["settings"] == settings
            assert (phone.get_state()["settings"], phone.get_state()["clipboard"]) == (settings, "the user's text")
        finally:
            machine.adb_server.request("host:kill")
    statuses = {result["check"]: result["status"] for result in json.loads(report_path.read_text())["results"]}
    assert set(statuses.values()) == {"passed"}
    assert {"Unicode text", "tap in portrait-upside-down", "clipboard", "logs"} <= set(statuses)
