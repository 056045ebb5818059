"""What a verb costs through the CLI and MCP. Each baseline is agent-device's CLI running `session list`."""

import asyncio
import json
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from simmux.discovery import Discovery
from simmux_daemon.hosts.attached.demo import DemoHost
from simmux_daemon.ui.readers.serve_sim import ServeSimTreeReader
from tests.agents.callers import CliAgent, open_mcp_agent
from tests.bench.report import Row, is_quick
from tests.fakes.agent_device_real import PACKAGE, start_real_agent_device
from tests.fakes.demo_hub import start_demo_hub
from tests.fakes.host import FakeHost, make_device
from tests.harness import build_environment, install_npm_packages, serve_in_process


class GridPhone(DemoHost):
    """A demo iPhone whose tree is a grid of `nodes` labels. The first label changes at each read."""

    def __init__(self, directory, nodes):
        super().__init__(directory, ["--phones=iphone"])
        side = int(nodes**0.5) + 1
        cells = [
            _make_node("StaticText", n % side / side, n // side / side, 1 / side, f"Cell {n}") for n in range(nodes)
        ]
        self._response = json.dumps([{**_make_node("Application", 0, 0, 1, "Grid"), "children": cells}]).encode()

    def create_backend(self, device_id):
        async def fetch():
            return self._response.replace(b"Cell 0", str(time.monotonic()).encode(), 1)

        return replace(super().create_backend(device_id), tree=ServeSimTreeReader(fetch))


def _make_node(kind, x, y, fraction, label):
    frame = {"x": 402 * x, "y": 874 * y, "width": 402 * fraction, "height": 874 * fraction}
    return {"type": kind, "frame": frame, "AXLabel": label}


async def _measure_interleaved(**calls):
    """Return the median milliseconds of each call. The calls alternate, and the first round only warms caches."""
    times = {name: [] for name in calls}
    for _ in range(4 if is_quick() else 16):
        for name, call in calls.items():
            started_at = time.perf_counter()
            await call()
            times[name].append((time.perf_counter() - started_at) * 1000)
    return {name: statistics.median(durations[1:]) for name, durations in times.items()}


async def _measure_case(directory, case, host, verb, baseline=None):
    home, project = (Path(tempfile.mkdtemp(dir=directory)) for _ in range(2))
    (project / "simmux.toml").write_text('app = "dev.simmux.demo"\n')
    # With bytecode, as after `pip install`.
    environment = build_environment(home, PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(directory / "bytecode"))
    async with serve_in_process(home, bench=host) as daemon, open_mcp_agent(environment, project) as agent:
        Discovery(daemon.pid, daemon.address, daemon.web_url, daemon.token).write(home)
        shell = CliAgent(environment, project)

        async def list_sessions():
            assert (await asyncio.to_thread(baseline.run_cli, "session", "list")).returncode == 0

        baseline_calls = {"baseline": list_sessions} if baseline else {}
        times = await _measure_interleaved(cli=lambda: shell(verb), mcp=lambda: agent(verb), **baseline_calls)
    return [
        Row(f"CLI: {case}", times["cli"], "ms", times.get("baseline"), max_ratio=1.0 if baseline else None),
        Row(f"MCP: {case}", times["mcp"], "ms"),
    ]


async def _measure_cases(directory, baseline):
    many = FakeHost(*(make_device(f"phone-{number}") for number in range(200)))
    return [
        *await _measure_case(
            directory, "`devices`, 1 listed (the fixed cost)", FakeHost(make_device("phone")), "devices", baseline
        ),
        *await _measure_case(directory, "`devices`, 200 listed", many, "devices", baseline),
        *await _measure_case(directory, "`snapshot`, 20 nodes", GridPhone(directory / "small", 20), "snapshot"),
        *await _measure_case(directory, "`snapshot`, 5,000 nodes", GridPhone(directory / "large", 5000), "snapshot"),
        *await _measure_case(
            directory, "`screenshot`, 768 px", DemoHost(directory / "demo", ["--phones=iphone"]), "screenshot"
        ),
    ]


def run():
    install_npm_packages(PACKAGE)
    with (
        tempfile.TemporaryDirectory() as directory,
        start_demo_hub("--phones", "pixel") as hub,
        start_real_agent_device(hub, Path(directory) / "baseline") as baseline,
    ):
        return asyncio.run(_measure_cases(Path(directory), baseline))
