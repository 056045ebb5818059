"""Rented devices and agent-device

The baseline runs agent-device's own CLI for each step, against the same real daemon and fake adb.
"""

import asyncio
import tempfile
import time
from pathlib import Path

from simmux.v1.device_pb2 import PLATFORM_ANDROID
from simmux_daemon.upstream.agent_device.client import AgentDeviceClient, ServerAddress
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession
from simmux_daemon.upstream.agent_device.tree import AgentDeviceTreeReader
from tests.bench.report import Row, get_medians, get_run_count
from tests.fakes.agent_device_real import start_real_agent_device
from tests.fakes.demo_hub import start_demo_hub
from tests.fakes.eas import start_fake_expo
from tests.harness import wait_until
from tests.rented.harness import build_eas_table, create_daemon

READS = 5
SERIAL = "emulator-5554"


async def measure_tree_reads(real_daemon):
    session = AgentDeviceSession(
        AgentDeviceClient.from_address(ServerAddress(real_daemon.url, real_daemon.state_file["token"])),
        PLATFORM_ANDROID,
        SERIAL,
    )
    reader = AgentDeviceTreeReader(session)
    await reader.read(0)
    started_at = time.perf_counter()
    for _ in range(READS):
        await reader.read(0)
    client_ended_at = time.perf_counter()
    for _ in range(READS):
        real_daemon.run_cli(
            "snapshot", "--json", "--platform", "android", "--serial", SERIAL, "--session", session.name
        ).check_returncode()
    cli_ended_at = time.perf_counter()
    await session.close()
    return {
        "client": (client_ended_at - started_at) / READS * 1000,
        "cli": (cli_ended_at - client_ended_at) / READS * 1000,
    }


def measure_recovery(expo, home):
    with create_daemon(home, eas=build_eas_table(expo)) as daemon:
        with daemon.create_client() as client:
            client.boot("eas/ios")
        daemon.kill()
        started_at = time.perf_counter()
        daemon.start()
        wait_until(lambda: not expo.live_sessions, interval=0.002)
        return {"seconds": time.perf_counter() - started_at}


def run():
    with tempfile.TemporaryDirectory() as directory:
        with start_demo_hub("--phones", "pixel") as hub, start_real_agent_device(hub, Path(directory)) as real_daemon:
            reads = get_medians([asyncio.run(measure_tree_reads(real_daemon)) for _ in range(get_run_count())])
        with start_fake_expo() as expo:
            restart = get_medians([measure_recovery(expo, Path(directory, "home")) for _ in range(get_run_count())])
    return [
        Row("One Android UI tree", reads["client"], "ms", baseline=reads["cli"], max_ratio=0.5),
        Row("Starting a daemon after kill -9, until its EAS session has stopped", restart["seconds"], "s", maximum=5),
    ]
