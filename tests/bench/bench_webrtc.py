"""One WebRTC source, against stock aiortc receiving and decoding the same stream"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager

from simmux.v1.screen_pb2 import WatchRequest
from tests.bench.harness import get_cpu_seconds
from tests.bench.harness.sample_clip import LIGHT, PHONE
from tests.bench.report import Row, get_medians, get_run_count
from tests.harness import ROOT, Daemon, wait_until

SECONDS = 3


@contextmanager
def start_peer(*arguments):
    command = [sys.executable, "-m", "tests.bench.webrtc_peers", *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def measure_steady_state(pid, count_frames):
    wait_until(lambda: count_frames() >= 30)
    cpu, count, started_at = get_cpu_seconds(pid), count_frames(), time.monotonic()
    time.sleep(SECONDS)
    elapsed = time.monotonic() - started_at
    return {"cpu": 100 * (get_cpu_seconds(pid) - cpu) / elapsed, "fps": (count_frames() - count) / elapsed}


def measure_aiortc(url):
    with start_peer("receive", url) as receiver:

        def count_frames():
            print(file=receiver.stdin, flush=True)
            return int(receiver.stdout.readline())

        return measure_steady_state(receiver.pid, count_frames)


def measure_simmux(url):
    """Measure the whole daemon, with one viewer."""
    config, sequences = f'[hosts.source]\nkind = "serve-emu"\nurl = "{url}"\n', []
    with tempfile.TemporaryDirectory() as home, Daemon(home, config) as daemon, daemon.create_client() as client:
        wait_until(client.devices)
        stop_event = threading.Event()

        def collect_sequences():
            with client.stream(client.screen_service.Watch(WatchRequest())) as responses:
                for response in responses:
                    if response.HasField("frame"):
                        sequences.append(response.frame.sequence)
                    if stop_event.is_set():
                        return

        viewer = threading.Thread(target=collect_sequences)
        viewer.start()
        try:
            return measure_steady_state(daemon.pid, lambda: len(sequences))
        finally:
            stop_event.set()
            viewer.join(5)


def run():
    rows = []
    for clip in (PHONE, LIGHT):
        with start_peer("send", clip.ensure_files()[0], clip.fps) as sender:
            url = json.loads(sender.stdout.readline())
            samples = [(measure_simmux(url), measure_aiortc(url)) for _ in range(get_run_count())]
        simmux_medians, baseline = map(get_medians, zip(*samples, strict=True))
        case = "{}x{} at {} fps and {:g} Mbit/s".format(*clip.size, clip.fps, clip.bitrate / 1e6)
        rows.append(Row(f"CPU, {case}", simmux_medians["cpu"], "% of a core", baseline["cpu"], max_ratio=0.5))
        rows.append(
            Row(f"Frames received, {case}", simmux_medians["fps"], "fps", baseline["fps"], minimum=0.95 * clip.fps)
        )
    return rows
