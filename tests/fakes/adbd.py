"""Puts Debian's real adb server in front of the demo's adbd (`simmux_daemon/demo/adbd`).

adb announces itself by mDNS, so `RealAdbServer` runs only under `tests.namespace.run_isolated_tests`. Without adb, the
`usb` phones of `start_demo_hub("--phones", "usb")` are also available at `hub.adb_server`.
"""

import asyncio
import json
import os
import socket
import subprocess

import pytest

from tests.fakes.demo_hub import PIXEL, USB, start_demo_hub
from tests.harness import DEFAULT_TIMEOUT, require_tool, wait_until
from tests.namespace import ISOLATED_VARIABLE

# The demo's `app_process` runs its scrcpy server for any non-empty jar, and reads the version from this text.
SCRCPY_JAR = b"scrcpy-server-v5.2"


class FakeDevice:
    """The adbd of the phone `phone_id` of the demo `hub`, on a loopback port. adb lists it as a Wi-Fi phone."""

    def __init__(self, hub, phone_id=USB, port=0, token_file=""):
        self.hub, self.phone_id, self.port, self.token_file = hub, phone_id, port, token_file
        self.is_authorized = True

    @property
    def serial(self):
        return f"127.0.0.1:{self.port}"

    @property
    def connect_request(self):
        return f"host:connect:{self.serial}"

    @property
    def services(self):
        """The requested adb services and console commands."""
        return json.loads(self.hub.request(f"/demo/phones/{self.phone_id}/services"))

    def get_state(self):
        """Includes `processes`, `files`, `keyguard`, `fingers`, `clipboard` and `watchers`."""
        return self.hub.get_state(self.phone_id)

    def plug(self):
        self.port = self._control(plug=self.port, authorized=self.is_authorized, token_file=str(self.token_file))[
            "port"
        ]

    def unplug(self):
        self._control(unplug=True)

    def set_keyguard(self, keyguard):
        """`keyguard` is None, "swipe" (which `wm dismiss-keyguard` removes) or "pin"."""
        self._control(keyguard=keyguard)

    def set_clipboard(self, text):
        self._control(clipboard=text)

    def set_other_ui_automation_client(self, is_connected):
        self._control(other_ui_automation_client=is_connected)

    def kill_processes(self, command_substring):
        self._control(kill=command_substring)

    def _control(self, **body):
        return json.loads(self.hub.request(f"/demo/phones/{self.phone_id}/adbd", body))


class FakeEmulator(FakeDevice):
    """Also listens on the console port. adb lists it as `emulator-PORT` until the phone shuts down."""

    def __init__(self, hub, console_port, token_file, phone_id=PIXEL):
        super().__init__(hub, phone_id, console_port + 1, token_file)

    @property
    def serial(self):
        return f"emulator-{self.port - 1}"

    @property
    def connect_request(self):
        return f"host:emulator:{self.port}"

    async def connect(self):
        await asyncio.to_thread(self.plug)

    async def disconnect(self):
        await asyncio.to_thread(self.unplug)


class RealAdbServer:
    """Pass `environment` to a daemon. After `stop` and `start`, call `plug` again for each device."""

    def __init__(self, home, port=5037):
        assert ISOLATED_VARIABLE in os.environ, "adb must run in the namespace of run_isolated_tests"
        self.port, self.process = port, None
        self.environment = {"HOME": str(home), "ADB_SERVER_SOCKET": f"tcp:{port}"}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        environment = {**os.environ, **self.environment, "ADB_USB": "0", "ADB_EMU": "0", "ADB_MDNS": "0"}
        self.process = subprocess.Popen([require_tool("adb"), "server", "nodaemon"], env=environment)
        wait_until(lambda: self.request("host:version"))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def plug(self, device, state="device"):
        """Return once adb lists `device` in `state`, which is "device" or "unauthorized"."""
        device.is_authorized = state == "device"
        device.plug()

        def is_listed():
            # The server ignores a port until it has destroyed that port's previous transport.
            self.request(device.connect_request, timeout=0.3)
            return f"{device.serial}\t{state}".encode() in self.request("host:devices")

        wait_until(is_listed)

    def unplug(self, device):
        """Return once adb no longer lists `device`. After only `device.unplug()`, a Wi-Fi phone stays `offline`."""
        device.unplug()

        def is_removed():
            self.request(f"host:disconnect:{device.serial}")
            return device.serial.encode() not in self.request("host:devices")

        wait_until(is_removed)

    def reconnect(self, emulator):
        """Close the transport but not the console, as `adb root` does. adb lists `emulator` again after about 1 s."""
        self.request(f"host-serial:{emulator.serial}:reconnect")

    def request(self, service, timeout=DEFAULT_TIMEOUT):
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout) as connection:
                connection.sendall(f"{len(service):04x}{service}".encode())
                return connection.makefile("rb").read()
        except ConnectionError, TimeoutError:
            return b""


@pytest.fixture(scope="session")
def adbd_hub():
    with start_demo_hub("--phones", "pixel,usb", "--max-dimension", "320") as hub:
        yield hub


@pytest.fixture(scope="session")
def real_adb_server(tmp_path_factory):
    with RealAdbServer(tmp_path_factory.mktemp("user")) as server:
        yield server


@pytest.fixture
def plugged_phone(adbd_hub, real_adb_server):
    """The demo's USB phone in its initial state, which the real adb server lists as `plugged_phone.serial`."""
    adbd_hub.reset(USB)
    phone = FakeDevice(adbd_hub)
    real_adb_server.plug(phone)
    yield phone
    real_adb_server.unplug(phone)
