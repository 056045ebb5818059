"""Many devices at 720x1600, 30 fps and 2 Mbit/s with 4 gRPC viewers each; input; an idle daemon"""

import asyncio
import json
import time

import aiohttp

from simmux.v1.screen_pb2 import InputEvent, TouchPhase
from tests.bench.harness import DEFAULT_GOP, BenchHarness, count_lost_frames, get_cpu_seconds
from tests.bench.harness.sample_clip import LIGHT, PHONE
from tests.bench.report import Row, get_medians, get_percentile, get_run_count, is_quick

FEW, MANY, VIEWERS = 4, 32, 4
TOUCHES, TOUCH_GAP_SECONDS = 300, 0.005


def measure_load(harness, kind, names):
    samples = []
    with harness.open_viewers(kind, names * VIEWERS) as viewers:
        viewers.wait_for_first_frames()
        # Together with the first run, this spans a GOP: the caches fill, and Node compiles its hot paths.
        time.sleep(3)
        for _ in range(get_run_count()):
            cpu, received = harness.measure_steady_state(kind, viewers, 2)
            missed = 0 if kind == "baseline" else sum(map(count_lost_frames, received))
            samples.append({"cpu": 100 * cpu, "memory": harness.get_memory_mb(), "lost": missed})
    return get_medians(samples)


def measure_many_devices():
    names = [f"device{index}" for index in range(MANY)]
    with BenchHarness(**dict.fromkeys(names, (LIGHT, DEFAULT_GOP))) as harness:
        few, many = (measure_load(harness, "attach", names[:count]) for count in (FEW, MANY))
        harness.wait_until_drained(*names)
        baseline = measure_load(harness, "baseline", names)
    return [
        Row(f"{MANY} devices: CPU", many["cpu"], "% of a core", baseline["cpu"], maximum=100),
        Row(f"{MANY} devices: memory", many["memory"], "MB", maximum=400),
        Row(f"{MANY} devices: frames lost", many["lost"], maximum=0),
        Row(f"CPU for each of {MANY}, against each of {FEW}", many["cpu"] / MANY, "%", few["cpu"] / FEW, max_ratio=1.2),
    ]


async def measure_touch_delay(harness, send):
    """Return the p99 delay in milliseconds, from the client's call to the source's socket."""
    sent = []
    for phase in ["down", *["move"] * TOUCHES, "up"]:
        sent.append(time.monotonic())
        await send(phase)
        await asyncio.sleep(0.1 if phase == "down" else TOUCH_GAP_SECONDS)
    await asyncio.sleep(0.1)
    arrived = harness.source("touches", name="device")
    return get_percentile(
        [arrived_at / 1000 - 1000 * sent_at for sent_at, arrived_at in zip(sent, arrived, strict=True)][1:], 0.99
    )


async def measure_input_delays(harness):
    async with (
        harness.daemon.create_async_client() as client,
        client.attach("device/phone") as attachment,
        aiohttp.ClientSession() as web,
    ):

        async def drain_responses():
            async for response in attachment:
                assert not response.HasField("input_error"), response

        async def send_through_simmux(phase):
            phase = TouchPhase.Value(f"TOUCH_PHASE_{phase.upper()}")
            attachment.send(InputEvent(touch={"phase": phase, "x": 0.5, "y": 0.5}))

        async def send_directly(phase):
            await socket.send_str(json.dumps({"type": "touch", "action": phase, "x": 0.5, "y": 0.5, "ack": False}))

        watching = asyncio.create_task(drain_responses())
        socket = await web.ws_connect(f"http://127.0.0.1:{harness.source_port}/device/ws?video=0")
        await asyncio.sleep(0.5)
        samples = [
            {
                "simmux": await measure_touch_delay(harness, send_through_simmux),
                "direct": await measure_touch_delay(harness, send_directly),
            }
            for _ in range(get_run_count())
        ]
        assert watching.cancel()
    return get_medians(samples)


def run():
    with BenchHarness(device=(PHONE, DEFAULT_GOP)) as harness:
        delays = asyncio.run(measure_input_delays(harness))
        harness.wait_until_drained("device")
        seconds, before = 4 if is_quick() else 10, get_cpu_seconds(harness.daemon.pid)
        time.sleep(seconds)
        idle = 100 * (get_cpu_seconds(harness.daemon.pid) - before) / seconds
    limit = 2 * delays["direct"] + 1
    return [
        *measure_many_devices(),
        Row(
            "Input while streaming: p99, against a direct socket",
            delays["simmux"],
            "ms",
            delays["direct"],
            maximum=limit,
        ),
        Row("Idle, with one host", idle, "% of a core", maximum=0.5),
    ]
