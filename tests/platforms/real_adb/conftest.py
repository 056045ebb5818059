"""A daemon whose Android commands go through a real adb client and server to a fake adbd.

adb announces itself by mDNS, so these tests are collected only inside the namespace of `test_real_adb.py`.
"""

import asyncio
import os
import socket
import subprocess
import threading
from types import SimpleNamespace

import pytest

from simmux.v1 import action_pb2
from simmux.v1.device_pb2 import CAPABILITY_APPS
from tests.fakes.adbd import FakeEmulator
from tests.fakes.demo_builds import make_apk
from tests.fakes.demo_hub import PIXEL, start_demo_hub
from tests.harness import DEFAULT_TIMEOUT, Daemon, require_tool, wait_until
from tests.hosts.harness import format_host_table
from tests.namespace import ISOLATED_VARIABLE

collect_ignore_glob = [] if ISOLATED_VARIABLE in os.environ else ["test_*.py"]


class AdbServer:
    def __init__(self, hub, home):
        self.environment = {**os.environ, "HOME": str(home), "ADB_USB": "0", "ADB_EMU": "0", "ADB_MDNS": "0"}
        token_file = home / ".emulator_console_auth_token"
        token_file.write_text("console-token")
        self.emulator = FakeEmulator(hub, 5554, token_file)
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self.process = subprocess.Popen([require_tool("adb"), "server", "nodaemon"], env=self.environment)

    def connect_device(self, state="device"):
        self.emulator.is_authorized = state == "device"
        asyncio.run_coroutine_threadsafe(self.emulator.connect(), self.loop).result(DEFAULT_TIMEOUT)

        def is_listed():
            # The server ignores a port until it has destroyed that port's previous transport.
            self.request("host:emulator:5555")
            return f"emulator-5554\t{state}".encode() in self.request("host:devices")

        wait_until(is_listed, interval=0.1)

    def disconnect_device(self):
        asyncio.run_coroutine_threadsafe(self.emulator.disconnect(), self.loop).result(DEFAULT_TIMEOUT)
        wait_until(lambda: b"emulator-5554" not in self.request("host:devices"))

    def request(self, service):
        try:
            with socket.create_connection(("127.0.0.1", 5037), DEFAULT_TIMEOUT) as connection:
                connection.sendall(f"{len(service):04x}{service}".encode())
                return connection.makefile("rb").read()
        except ConnectionError:
            return b""


@pytest.fixture(scope="session")
def hub():
    with start_demo_hub("--phones", "pixel", "--max-dimension", "320", "--keyframe-cool-down", "0.1") as hub:
        yield hub


@pytest.fixture(scope="session")
def adb_server(hub, tmp_path_factory):
    server = AdbServer(hub, tmp_path_factory.mktemp("user"))
    try:
        server.connect_device()
        yield server
    finally:
        server.process.kill()
        server.process.wait()


@pytest.fixture(scope="session")
def daemon(hub, adb_server, tmp_path_factory):
    config = format_host_table("hub", "hub", url=hub.url, token=hub.token)
    environment = {name: adb_server.environment[name] for name in ("HOME", "PATH")}
    with Daemon(tmp_path_factory.mktemp("home"), config, env=environment) as daemon, daemon.create_client() as client:
        wait_until(lambda: any(CAPABILITY_APPS in device.capabilities for device in client.devices()))
        yield daemon


@pytest.fixture
def phone(hub, daemon):
    hub.reset(PIXEL)
    name = f"hub/{PIXEL}"
    with daemon.create_client() as client:

        def call_rpc(rpc, **fields):
            request = getattr(action_pb2, f"{rpc}Request")(device=name, **fields)
            return getattr(client.action_service, rpc)(request, timeout=DEFAULT_TIMEOUT)

        yield SimpleNamespace(
            id=PIXEL,
            name=name,
            hub=hub,
            client=client,
            call=call_rpc,
            get_state=lambda: hub.get_state(PIXEL),
            make_build=make_apk,
        )
