"""Android on the `local` host, through the real adb server

The devices are the demo's fakes. The fake adb that agent-device starts is a Python script, which is slower than
the real command. The memory baseline is a daemon plus a minimal Node relay, which is smaller than the real hub.
"""

import asyncio
import json
import statistics
import subprocess
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import psutil

from simmux.v1 import action_pb2, automation_pb2, device_pb2, host_pb2
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.upstream.agent_device.client import ServerAddress
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession
from simmux_daemon.upstream.agent_device.tree import AgentDeviceTreeReader
from tests.bench.harness import DEFAULT_GOP, BenchHarness, get_cpu_seconds
from tests.bench.harness.sample_clip import LIGHT
from tests.bench.report import Row, get_run_count, is_quick
from tests.fakes.adbd import FakeDevice
from tests.fakes.agent_device_real import get_agent_device_command, start_real_agent_device
from tests.fakes.demo_hub import PIXEL, USB, start_demo_hub
from tests.harness import require_tool, wait_until
from tests.hosts.conformance import find_listed_device, read_next_image
from tests.hosts.harness import wait_for_host_state
from tests.hosts.real_adb_local.machine import AndroidMachine
from tests.namespace import run_isolated_module

PHONE_IDS = (USB, f"{USB}_2", f"{USB}_3", f"{USB}_4")
STREAM_SECONDS = 2.0
MEMORY_CASE = "Host memory for one streaming device, against a daemon plus a Node relay"


async def measure_median_ms(*operations):
    """Interleave the async `operations`, and return the median time of each. The first round is a warm-up."""

    async def measure_ms(operation):
        started_at = time.perf_counter()
        await operation()
        return (time.perf_counter() - started_at) * 1000

    samples = [[await measure_ms(operation) for operation in operations] for _ in range(1 + 5 * get_run_count())]
    return [statistics.median(column) for column in zip(*samples[1:], strict=True)]


def get_memory_mb(*pids):
    return sum(psutil.Process(pid).memory_info().rss for pid in pids) / 1e6


async def compare_shell_action(machine, client):
    serial = machine.emulator.serial
    device = AdbClient(AdbAddress.from_environment(machine.environment)).get_device(serial)
    argv = [require_tool("adb"), "-s", serial, "shell", "dumpsys window"]

    async def run_adb_command():
        subprocess.run(argv, env=machine.environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)

    async def call_rpc():
        client.action_service.GetForegroundApp(action_pb2.GetForegroundAppRequest(device=f"local/{PIXEL}"))

    socket_ms, rpc_ms, command_ms = await measure_median_ms(
        lambda: device.run_shell("dumpsys window"), call_rpc, run_adb_command
    )
    return [
        Row("A shell action, against starting `adb`", socket_ms, "ms", command_ms, max_ratio=0.25),
        Row("The same action, including the client's gRPC call", rpc_ms, "ms", command_ms),
    ]


async def compare_snapshot(machine, client):
    serial = machine.emulator.serial
    device = AdbClient(AdbAddress.from_environment(machine.environment)).get_device(serial)
    machine.hub.reset(PIXEL, "list")
    # These run first: the resident tree reader then holds the device's only UiAutomation connection.
    with start_real_agent_device(machine.hub, machine.home / "agent-device") as agent_device:

        async def get_address():
            return ServerAddress(agent_device.url, agent_device.state_file["token"])

        session = AgentDeviceSession(get_address, device_pb2.PLATFORM_ANDROID, serial)
        read_ms, baseline_ms = await measure_median_ms(
            lambda: device.run_exec("uiautomator dump /dev/tty"), lambda: AgentDeviceTreeReader(session).read(0)
        )
        await session.close()

    async def take_snapshot():
        # Consecutive snapshots bypass the tree cache.
        assert "Row 3" in client.automation_service.Snapshot(automation_pb2.SnapshotRequest(device=PIXEL)).text

    (snapshot_ms,) = await measure_median_ms(take_snapshot)
    case = "`snapshot` minus the device's own read, against agent-device"
    return Row(case, snapshot_ms - read_ms, "ms", baseline_ms - read_ms, max_ratio=0.25)


def measure_listing_delay(machine, client):
    phone, delays = FakeDevice(machine.hub), []
    with client.stream(client.device_service.WatchDevices(device_pb2.WatchDevicesRequest())) as listings:
        for _ in range(3 * get_run_count()):
            phone.port = 0
            phone.plug()
            started_at = time.perf_counter()
            machine.adb_server.request(phone.connect_request)
            expected = f"local/{phone.serial}", device_pb2.DEVICE_STATE_RUNNING
            next(listing for listing in listings if expected in [(d.name, d.state) for d in listing.devices])
            delays.append((time.perf_counter() - started_at) * 1000)
            machine.adb_server.unplug(phone)
    return Row("From plugging in a phone to listed as running", statistics.median(delays), "ms", maximum=100)


def measure_idle_cpu(machine, daemon, client):
    phones = [FakeDevice(machine.hub, phone_id) for phone_id in PHONE_IDS]
    for phone in phones:
        machine.adb_server.plug(phone)
    wait_until(lambda: sum(d.physical and d.state == device_pb2.DEVICE_STATE_RUNNING for d in client.devices()) == 4)
    time.sleep(1)
    # A multiple of the lock screen's poll interval.
    seconds, cpu_seconds = 10 if is_quick() else 30, get_cpu_seconds(daemon.pid)
    time.sleep(seconds)
    percentage = 100 * (get_cpu_seconds(daemon.pid) - cpu_seconds) / seconds
    for phone in phones:
        machine.adb_server.unplug(phone)
    return Row("Idle CPU with 4 phones attached", percentage, "% of a core", maximum=0.2)


def measure_memory(daemon, client):
    with client.attach(f"local/{PIXEL}") as viewer:
        read_next_image(viewer)
        time.sleep(STREAM_SECONDS)
        return Row(MEMORY_CASE, get_memory_mb(daemon.pid), "MB", max_ratio=0.7)


def measure_in_namespace():
    with tempfile.TemporaryDirectory() as directory, start_demo_hub("--phones", "pixel,usb:4") as hub:
        machine = AndroidMachine(hub, Path(directory))
        try:
            with machine.create_daemon(scrcpy_server=str(machine.jar_path)) as daemon, daemon.create_client() as client:
                wait_for_host_state(daemon, "local", host_pb2.HOST_STATE_READY)
                rows = [measure_listing_delay(machine, client), measure_idle_cpu(machine, daemon, client)]
                machine.adb_server.plug(machine.emulator)
                wait_until(
                    lambda: find_listed_device(client, f"local/{PIXEL}").state == device_pb2.DEVICE_STATE_RUNNING
                )
                rows.append(measure_memory(daemon, client))
                rows += asyncio.run(compare_shell_action(machine, client))
                return [*rows, asyncio.run(compare_snapshot(machine, client))]
        finally:
            machine.adb_server.request("host:kill")


def measure_baseline_memory():
    with (
        BenchHarness(device=(LIGHT, DEFAULT_GOP)) as harness,
        harness.open_viewers("baseline", ["device"]) as relay_viewers,
        harness.open_viewers("attach", ["device"]) as daemon_viewers,
    ):
        relay_viewers.wait_for_first_frames()
        daemon_viewers.wait_for_first_frames()
        time.sleep(STREAM_SECONDS)
        return get_memory_mb(harness.daemon.pid, harness.proxy.pid)


def run():
    require_tool("adb")
    # This may run npm, which has no registry inside the namespace.
    get_agent_device_command()
    rows = [Row(**fields) for fields in json.loads(run_isolated_module([__name__], timeout=600))]
    next(row for row in rows if row.case == MEMORY_CASE).baseline = measure_baseline_memory()
    return rows


if __name__ == "__main__":
    print(json.dumps([asdict(row) for row in measure_in_namespace()]))
