"""Narrow, long and frozen links, with the same 8 Mbit/s source"""

import math
import time
from contextlib import contextmanager

import av
from PIL import Image, ImageChops, ImageStat

from tests.bench.harness import DEFAULT_GOP, BenchHarness, count_lost_frames
from tests.bench.harness.sample_clip import PHONE
from tests.bench.plot import render_lag_plot
from tests.bench.report import Row, get_medians, get_percentile, get_run_count, is_writing_docs
from tests.harness import ROOT

WIDE, ROUND_TRIP = 50e6, 0.08
ADAPT_SECONDS, STEADY_SECONDS = 3.0, 5.0


@contextmanager
def open_throttled_viewers(harness, rate):
    """Yield a viewer of each relay, on links whose rate has just dropped to `rate`."""
    link_ports = [harness.open_link(kind, WIDE, ROUND_TRIP) for kind in ("attach", "baseline")]
    with (
        harness.open_viewers("attach", ["simmux"], link_ports[0], keep=True) as simmux,
        harness.open_viewers("baseline", ["reference"], link_ports[1]) as baseline,
    ):
        simmux.wait_for_first_frames(), baseline.wait_for_first_frames()
        time.sleep(1.5)
        for port in link_ports:
            harness.set_rate(port, rate)
        yield simmux, baseline, time.monotonic()


def get_p95_lag_ms(frames):
    return 1000 * get_percentile([frame.lag for frame in frames], 0.95)


def measure_narrow_link(harness):
    with open_throttled_viewers(harness, 2e6) as (simmux, baseline, throttled_at):
        time.sleep(ADAPT_SECONDS + STEADY_SECONDS)
        received = {"baseline": baseline.take_frames()[0], "simmux": simmux.take_frames()[0]}
    series = {
        name: [(frame.time - throttled_at, frame.lag) for frame in frames if frame.time > throttled_at - 1]
        for name, frames in received.items()
    }
    baseline_frames, steady = (
        [frame for frame in frames if frame.time > throttled_at + ADAPT_SECONDS] for frames in received.values()
    )
    fps = len(steady) / STEADY_SECONDS
    return {
        "narrow": get_p95_lag_ms(steady),
        "narrow_base": get_p95_lag_ms(baseline_frames),
        "narrow_fps": fps,
        "series": series,
    }


def measure_very_narrow_link(harness):
    """Data that was in flight when the rate dropped takes seconds to arrive, so the measurement starts after that."""
    with open_throttled_viewers(harness, 5e5) as (simmux, baseline, throttled_at):
        time.sleep(9.5)
        received, baseline_frames = simmux.take_frames()[0], baseline.take_frames()[0]
        position = harness.source("pause", name="simmux")
        time.sleep(2.5)
        simmux.save(harness.directory / "stable.h264")
    adapted = [frame for frame in received if frame.rendition_height and frame.time > throttled_at] or received[-1:]
    with av.open(harness.directory / "stable.h264") as file:
        *_, last = file.decode(video=0)
    return {
        "very_narrow": get_p95_lag_ms(adapted),
        "very_narrow_base": get_p95_lag_ms([frame for frame in baseline_frames if frame.time >= adapted[0].time]),
        "very_narrow_after": adapted[0].time - throttled_at,
        "stable_height": last.height,
        "stable_psnr": compute_psnr(last.to_image(), PHONE.render_image(position - 1)),
    }


def compute_psnr(image, original):
    difference = ImageChops.difference(
        image.convert("L"), original.resize(image.size, Image.Resampling.BOX).convert("L")
    )
    return 20 * math.log10(255 / ImageStat.Stat(difference).rms[0])


def measure_long_wide_link(harness):
    with harness.open_viewers("attach", ["simmux"], harness.open_link("attach", WIDE, 0.2)) as viewer:
        viewer.wait_for_first_frames()
        time.sleep(1)
        (frames,) = harness.measure_steady_state("attach", viewer, 2)[1]
    return {"long_lost": count_lost_frames(frames), "long_fps": (len(frames) - 1) / (frames[-1].time - frames[0].time)}


def measure_with_slow_viewers(harness):
    """The slow viewer's rendition is being encoded while the fast one is timed."""
    with harness.open_viewers("attach", ["simmux"]) as fast:
        fast.wait_for_first_frames()
        time.sleep(0.3)
        (alone,) = harness.measure_steady_state("attach", fast, 3)[1]
        slow_link = harness.open_link("attach", 2e6, ROUND_TRIP)
        with (
            harness.open_viewers("attach", ["simmux"], frozen=True),
            harness.open_viewers("attach", ["simmux"], slow_link),
        ):
            time.sleep(1.5)
            (joining,) = fast.take_frames()
            time.sleep(3)
            (beside,) = fast.take_frames()
    p99 = {"alone": alone, "beside": beside}
    delays = {name: 1000 * get_percentile([frame.lag for frame in frames], 0.99) for name, frames in p99.items()}
    return {**delays, "beside_lost": count_lost_frames(joining + beside)}


def run():
    samples = []
    for _ in range(get_run_count()):
        sample = {}
        for case in (measure_narrow_link, measure_very_narrow_link, measure_long_wide_link, measure_with_slow_viewers):
            with BenchHarness(simmux=(PHONE, DEFAULT_GOP), reference=(PHONE, DEFAULT_GOP)) as harness:
                sample |= case(harness)
        samples.append(sample)
    series = [sample.pop("series") for sample in sorted(samples, key=lambda sample: sample["narrow"])]
    if is_writing_docs():
        title = "Lag of each frame in the median run: 8 Mbit/s video, 80 ms round trip"
        plot = render_lag_plot(title, series[len(series) // 2], "The link narrows to 2 Mbit/s")
        (ROOT / "docs/images/lag.svg").write_text(plot, encoding="utf-8")
    results = get_medians(samples)
    return [
        Row(
            "2 Mbit/s, 80 ms: p95 lag from 3 s after narrowing",
            results["narrow"],
            "ms",
            results["narrow_base"],
            maximum=300,
        ),
        Row("2 Mbit/s, 80 ms: frame rate", results["narrow_fps"], "fps", minimum=15),
        Row("500 kbit/s: p95 lag once adapted", results["very_narrow"], "ms", results["very_narrow_base"], maximum=700),
        Row("500 kbit/s: time to adapt, from 50 Mbit/s", results["very_narrow_after"], "s"),
        Row("500 kbit/s: height of the stable frame", results["stable_height"], "px", minimum=1200),
        Row("500 kbit/s: its PSNR against the original", results["stable_psnr"], "dB", minimum=30),
        Row("50 Mbit/s, 200 ms: frames lost or re-encoded", results["long_lost"], maximum=0),
        Row("50 Mbit/s, 200 ms: frame rate", results["long_fps"], "fps", minimum=59),
        Row("Beside a slow and a frozen viewer: frames lost", results["beside_lost"], maximum=0),
        Row("The same: p99 delay, against being alone", results["beside"], "ms", results["alone"], max_ratio=1.5),
    ]
