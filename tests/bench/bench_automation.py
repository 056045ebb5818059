"""Automation verbs, through gRPC

The baseline for the five verbs reads the 2 s tree five times and taps without waiting for the screen. The baseline
for a screenshot fetches the hub's full PNG and scales it. The phones are the demo's.
"""

import io
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from PIL import Image

from simmux import gestures
from simmux_daemon.platforms.android.uiautomator import Display, parse_hierarchy
from tests.automation.agent import Agent
from tests.automation.harness import ScriptedDemo, run_threaded_daemon
from tests.automation.trees import encode_grid_dump
from tests.bench.report import Row, get_medians, get_run_count
from tests.fakes.demo_hub import IPHONE, PIXEL, DemoHub
from tests.harness import Daemon

TREE_SECONDS = 2


def measure_seconds(operation):
    started_at = time.perf_counter()
    operation()
    return time.perf_counter() - started_at


def measure_median_ms(operation, repetitions):
    return 1000 * statistics.median(measure_seconds(operation) for _ in range(repetitions))


def measure_five_verbs(agent, hub):
    def run_verbs():
        agent.tap(agent.find_uid("open-settings"))
        agent.Measure(uid=agent.find_uid("sync"))
        assert "#dark-mode" in agent.get_snapshot_text()

    def run_baseline():
        for verb in range(5):
            assert (
                "<hierarchy"
                in hub.run("adb", "-s", "emulator-5554", "exec-out", "uiautomator", "dump", "/dev/tty").stdout
            )
            if verb == 1:
                agent.client.send_input(agent.device, *gestures.tap(*hub.get_center("pixel", "open-settings")))

    sample = {}
    for name, operation in (("baseline", run_baseline), ("simmux", run_verbs)):
        hub.reset("pixel", "menu")
        # Open the video stream, and let the screen become stable.
        agent.DeviceOpen()
        time.sleep(0.5)
        sample[name] = measure_seconds(operation)
    return sample


def measure_screenshot(agent, hub):
    def fetch_and_scale():
        image = Image.open(io.BytesIO(hub.request(f"/vendor/serve-sim/api/screenshot?device={IPHONE}", {})))
        assert image.size == (1206, 2622)
        image.convert("RGB").resize((353, 768), Image.Resampling.BILINEAR).save(io.BytesIO(), "JPEG", quality=88)

    assert agent.Screenshot().picture.height == 768
    return {"simmux": measure_median_ms(agent.Screenshot, 9), "baseline": measure_median_ms(fetch_and_scale, 5)}


def compare_with_baselines(home):
    config = f'[hosts.demo]\nkind = "demo"\nphones = "iphone,pixel"\nmax_dimension = 0\ntree_delay = {TREE_SECONDS}\n'
    with Daemon(home, config) as daemon, daemon.create_client("agent") as client:
        iphone, pixel = Agent(client, f"demo/{IPHONE}"), Agent(client, f"demo/{PIXEL}")
        iphone.DeviceOpen()
        hub = DemoHub.find_under(home)
        screenshots = get_medians([measure_screenshot(iphone, hub) for _ in range(get_run_count())])
        verbs = get_medians([measure_five_verbs(pixel, hub) for _ in range(get_run_count())])
    return [
        Row(
            "snapshot, tap, snapshot, measure, snapshot; 2 s tree",
            verbs["simmux"],
            "s",
            verbs["baseline"],
            max_ratio=0.5,
        ),
        Row(
            "768 px screenshot of a live 1206x2622 device",
            screenshots["simmux"],
            "ms",
            screenshots["baseline"],
            max_ratio=0.25,
        ),
    ]


def measure_by_tree_size(home):
    host, cost = ScriptedDemo(home / "demo", "--phones=pixel"), {}
    with run_threaded_daemon(home, demo=host) as daemon, daemon.create_client() as client:
        agent = Agent(client, f"demo/{PIXEL}", app="")
        for nodes in (20, 500, 5000):
            host.script.tree = partial(parse_hierarchy, encode_grid_dump(nodes), Display(1080, 2400, 420))
            agent.get_snapshot_text()
            cost[nodes] = measure_median_ms(agent.get_snapshot_text, 3 * get_run_count())
    rows = [Row(f"snapshot of {nodes:,} nodes, parsing included", ms, "ms") for nodes, ms in cost.items()]
    return [*rows, Row("Cost of a node at 5,000, against 500", cost[5000] / 5, "µs", cost[500] * 2, max_ratio=1.5)]


def run():
    with tempfile.TemporaryDirectory() as directory:
        return compare_with_baselines(Path(directory) / "a") + measure_by_tree_size(Path(directory) / "b")
