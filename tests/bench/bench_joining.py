"""Joining late, and screenshots. The source takes 150 ms to restart its encoder"""

import asyncio
import io
import time
import urllib.request

import aiohttp
import av
from av.codec.context import Flags
from PIL import Image

from simmux import AsyncClient
from simmux.v1.screen_pb2 import ImageFormat
from tests.bench.harness import DEFAULT_GOP, BenchHarness
from tests.bench.harness.sample_clip import PHONE, TABLET
from tests.bench.report import Row, get_medians, get_percentile, get_run_count
from tests.harness import wait_until

LONG_GOP = 600
SEMU_HEADER_BYTES = 16


def create_decoder():
    context = av.CodecContext.create("h264", "r")
    context.flags |= Flags.low_delay
    context.thread_count = 1
    return context


async def join_baseline(harness, name, port=None):
    """Return the milliseconds from connecting until the current frame is decoded."""
    started_at = time.monotonic()
    url = f"http://127.0.0.1:{port or harness.proxy_port}/{name}/ws?frame-meta=1"
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
        assert create_decoder().decode(av.Packet((await socket.receive_bytes())[SEMU_HEADER_BYTES:]))
        return 1000 * (time.monotonic() - started_at)


async def join_simmux(harness, name, port=None):
    started_at, context = time.monotonic(), create_decoder()
    client = AsyncClient(f"127.0.0.1:{port or harness.get_port('attach')}", harness.daemon.token)
    async with client, client.attach(f"{name}/phone") as responses:
        async for response in responses:
            if response.HasField("frame"):
                assert context.decode(av.Packet(response.frame.data))
                if not response.frame.catch_up:
                    break
        return 1000 * (time.monotonic() - started_at)


def wait_for_position(harness, name, position):
    wait_until(lambda: position <= harness.get_counts(name)["position"] < position + 20)


def measure_late_joins(harness):
    """Pass through one GOP of each length only, since each takes real time."""
    results = {}
    with harness.open_viewers("watch", ["usual"]) as first:
        first.wait_for_first_frames()
        wait_for_position(harness, "usual", DEFAULT_GOP // 2)
        restarts = harness.get_counts("usual")["restarts"]
        with harness.open_viewers("attach", ["usual"]) as second:
            results["decodable"] = 1000 * second.wait_for_first_frames()
        wait_for_position(harness, "usual", DEFAULT_GOP - 30)
        results["usual"] = asyncio.run(join_simmux(harness, "usual"))
        results["restarts"] = harness.get_counts("usual")["restarts"] - restarts
    with harness.open_viewers("watch", ["long"]) as first:
        first.wait_for_first_frames()
        wait_for_position(harness, "long", LONG_GOP - 90)
        results["narrow"] = asyncio.run(join_simmux(harness, "long", harness.open_link("attach", 2e6, 0.08)))
        wait_for_position(harness, "long", LONG_GOP - 30)
        results["long"] = asyncio.run(join_simmux(harness, "long"))
    with harness.open_viewers("baseline", ["reference"]) as first:
        first.wait_for_first_frames()
        with harness.open_viewers("baseline", ["reference"]) as second:
            results["decodable_base"] = 1000 * second.wait_for_first_frames()
        results["base"] = asyncio.run(join_baseline(harness, "reference"))
        results["narrow_base"] = asyncio.run(
            join_baseline(harness, "reference", harness.open_link("baseline", 2e6, 0.08))
        )
    return results


def measure_screenshots(harness, name):
    """The baseline's PNG is read from disk, whereas a real source needs 100 ms or more to produce it."""

    def fetch_and_scale():
        request = urllib.request.Request(f"http://127.0.0.1:{harness.source_port}/{name}/api/screenshot", method="POST")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            image = Image.open(io.BytesIO(response.read()))
        image.thumbnail((768, 768))
        image.save(io.BytesIO(), "JPEG", quality=88)

    def capture_from_stream():
        harness.client.screenshot(f"{name}/phone", 768, ImageFormat.IMAGE_FORMAT_JPEG)

    def measure_ms(operation):
        time.sleep(0.03)
        started_at = time.monotonic()
        operation()
        return 1000 * (time.monotonic() - started_at)

    capture_from_stream()
    simmux, baseline = (
        [measure_ms(operation) for _ in range(2 * get_run_count() + 3)]
        for operation in (capture_from_stream, fetch_and_scale)
    )
    return Row(
        f"768 px JPEG of a live {name}",
        get_percentile(simmux, 0.5),
        "ms",
        get_percentile(baseline, 0.5),
        max_ratio=0.25,
    )


def run():
    typical = (PHONE, DEFAULT_GOP)
    with BenchHarness(
        usual=typical, reference=typical, long=(PHONE, LONG_GOP), phone=typical, tablet=(TABLET, DEFAULT_GOP)
    ) as harness:
        samples = []
        for _ in range(get_run_count()):
            harness.wait_until_drained("usual", "long")
            samples.append(measure_late_joins(harness))
        screenshot_rows = []
        for name in ("phone", "tablet"):
            harness.wait_until_drained("long", "phone")
            screenshot_rows.append(measure_screenshots(harness, name))
    results = get_medians(samples)
    return [
        Row(
            "Second viewer, to a decodable frame", results["decodable"], "ms", results["decodable_base"], max_ratio=0.1
        ),
        Row("Encoder restarts that joining causes", results["restarts"], baseline=1, maximum=0),
        Row("To the current frame, late in a 600-frame GOP", results["long"], "ms", results["base"], max_ratio=0.5),
        Row("The same through 2 Mbit/s and 80 ms", results["narrow"], "ms", results["narrow_base"]),
        Row("To the current frame, late in a 300-frame GOP", results["usual"], "ms", results["base"], max_ratio=0.5),
        *screenshot_rows,
    ]
