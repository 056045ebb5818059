"""Sixteen viewers of one 1206x2622 device at 60 fps and 8 Mbit/s"""

import statistics
import time
from contextlib import ExitStack

from tests.bench.harness import DEFAULT_GOP, BenchHarness, count_lost_frames
from tests.bench.harness.sample_clip import PHONE
from tests.bench.report import Row, get_medians, get_run_count

VIEWERS, SECONDS = 16, 2.0
KINDS = {"attach": "gRPC Attach", "watch": "gRPC Watch", "browser": "browser path", "web": "gRPC-Web Watch"}


def measure_fan_out(harness, kind):
    with harness.open_viewers(kind, ["device"] * VIEWERS) as viewers:
        viewers.wait_for_first_frames()
        time.sleep(0.3)
        before = harness.get_counts("device")
        cpu, received = harness.measure_steady_state(kind, viewers, SECONDS)
        after = harness.get_counts("device")
    return {
        "cpu": 100 * cpu,
        "delay": 1000 * statistics.median(frame.lag for frames in received for frame in frames),
        "copies": (after["copies"] - before["copies"]) / (after["frames"] - before["frames"]),
        "lost": 0 if kind == "baseline" else sum(map(count_lost_frames, received)),
    }


def run():
    kinds = ["baseline", *KINDS]
    samples, memory = {kind: [] for kind in kinds}, []
    with ExitStack() as stack:
        # One daemon per kind, since a daemon keeps its upstream open for a few seconds after the last viewer.
        harnesses = {kind: stack.enter_context(BenchHarness(device=(PHONE, DEFAULT_GOP))) for kind in kinds}
        # Node compiles its hot paths in the first seconds.
        for _ in range(3):
            measure_fan_out(harnesses["baseline"], "baseline")
        for _ in range(get_run_count()):
            for kind in kinds:
                samples[kind].append(measure_fan_out(harnesses[kind], kind))
                memory.append(harnesses[kind].get_memory_mb())
    simmux, baseline = {kind: get_medians(samples[kind]) for kind in KINDS}, get_medians(samples["baseline"])
    cpu_targets = {"attach": 1.0, "watch": 1.0, "browser": 0.5}
    return [
        *(
            Row(f"CPU, {name}", simmux[kind]["cpu"], "% of a core", baseline["cpu"], max_ratio=cpu_targets.get(kind))
            for kind, name in KINDS.items()
        ),
        *(
            Row(
                f"Median delay from source to viewer, {name}",
                simmux[kind]["delay"],
                "ms",
                baseline["delay"],
                max_ratio=1.5,
            )
            for kind, name in KINDS.items()
        ),
        Row("Upstream copies of each frame", simmux["attach"]["copies"], "", baseline["copies"], max_ratio=1 / VIEWERS),
        Row("Frames lost, in all runs", sum(sample["lost"] for kind in KINDS for sample in samples[kind]), maximum=0),
        Row("Most memory", max(memory), "MB", maximum=150),
    ]
