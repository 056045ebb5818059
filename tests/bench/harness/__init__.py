"""A fake source, the daemon and the baseline relay, with viewers and rate-limited links."""

import itertools
import json
import math
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.harness import Daemon, install_npm_packages, require_tool, wait_until

SCRIPTS_DIRECTORY = Path(__file__).parent
# The GOP length of serve-sim.
DEFAULT_GOP = 300


class ReceivedFrame(NamedTuple):
    """A frame that a viewer received. Times are in seconds."""

    time: float
    lag: float
    sequence: int
    # Zero for the source's own video.
    rendition_height: int


def get_cpu_seconds(pid):
    if sys.platform == "linux":
        # The process's CPU clock, as clock_getcpuclockid(3) names it. psutil counts in steps of 10 ms.
        return time.clock_gettime(~pid << 3 | 2)
    return sum(psutil.Process(pid).cpu_times()[:2])


class NodeProgram:
    def __init__(self, stack, name):
        command = [require_tool("node"), SCRIPTS_DIRECTORY / f"{name}.js"]
        self._process = stack.enter_context(subprocess.Popen(command, stdin=-1, stdout=-1, text=True))
        self.pid = self._process.pid

    def __call__(self, command, **options):
        print(json.dumps({"command": command, **options}, default=str), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


class Viewers:
    def __init__(self, program, group):
        self._program, self._group = program, group

    def _fetch_report(self):
        report = self._program("report", group=self._group)
        assert not (errors := [viewer["error"] for viewer in report if "error" in viewer]), errors
        return report

    def wait_for_first_frames(self):
        """Wait until each viewer has a frame, and return the longest time to the first frame."""

        def get_slowest_first_frame():
            times = [viewer.get("firstFrame") for viewer in self._fetch_report()]
            return all(times) and max(times) / 1e6

        return wait_until(get_slowest_first_frame)

    def take_frames(self):
        """Return each viewer's frames since the last call."""
        return [
            [ReceivedFrame(at / 1e6, lag / 1e6, *fields) for at, lag, *fields in viewer["frames"]]
            for viewer in self._fetch_report()
        ]

    def save(self, path):
        self._program("save", group=self._group, path=path)


class BenchHarness:
    """`devices` maps a name to a SampleClip and its GOP length."""

    def __init__(self, **devices):
        self._devices = devices
        self._groups = itertools.count()

    def __enter__(self):
        install_npm_packages(SCRIPTS_DIRECTORY)
        with ExitStack() as stack:
            self.directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self.source, self.proxy, self._shaper = (NodeProgram(stack, name) for name in ("source", "proxy", "shaper"))
            self._viewers = NodeProgram(stack, "viewers")
            self.source_port = self.source("start")
            self.proxy_port = self.proxy("start", source=self.source_port)
            config = ""
            for name, (clip, gop) in self._devices.items():
                path, png = clip.ensure_files()
                self.source(
                    "add", name=name, clip=path, png=png, fps=clip.fps, gop=min(gop, clip.frame_count), size=clip.size
                )
                config += f'[hosts.{name}]\nkind = "serve-emu"\nurl = "http://127.0.0.1:{self.source_port}/{name}"\n'
            self.daemon = stack.enter_context(Daemon(self.directory / "home", config))
            self.client = stack.enter_context(self.daemon.create_client())
            wait_until(lambda: len(self.client.devices()) == len(self._devices))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def get_port(self, kind):
        addresses = {"baseline": f":{self.proxy_port}", "browser": self.daemon.web_url, "web": self.daemon.web_url}
        return int(addresses.get(kind, self.daemon.address).rpartition(":")[2])

    def get_pid(self, kind):
        return self.proxy.pid if kind == "baseline" else self.daemon.pid

    def get_memory_mb(self):
        return psutil.Process(self.daemon.pid).memory_info().rss / 1e6

    def get_counts(self, name):
        return self.source("counts", name=name)

    def open_link(self, kind, rate, round_trip):
        """Return a port that reaches the relay through a link of `rate` bit/s."""
        return self._shaper("open", target=self.get_port(kind), rate=rate, round_trip=round_trip)

    def set_rate(self, port, rate):
        self._shaper("set", port=port, rate=rate)

    def wait_until_drained(self, *names):
        """Wait until no relay has the video of these devices open."""
        wait_until(lambda: not any(self.get_counts(name)["sockets"] for name in names))

    @contextmanager
    def open_viewers(self, kind, names, port=None, **options):
        """Open one viewer per name. `kind` is `baseline`, `attach`, `watch`, `browser` (WebSocket) or `web`."""
        group, port = next(self._groups), port or self.get_port(kind)
        self._viewers("open", group=group, kind=kind, names=names, port=port, token=self.daemon.token, **options)
        try:
            yield Viewers(self._viewers, group)
        finally:
            self._viewers("close", group=group)

    def measure_steady_state(self, kind, viewers, seconds):
        """Return the fraction of a core that the relay used during `seconds`, and the received frames."""
        viewers.take_frames()
        cpu, started_at = get_cpu_seconds(self.get_pid(kind)), time.monotonic()
        time.sleep(seconds)
        return (get_cpu_seconds(self.get_pid(kind)) - cpu) / (time.monotonic() - started_at), viewers.take_frames()


def count_lost_frames(frames):
    """Count the source frames that a viewer missed or received only as a rendition. No frames counts as infinity."""
    if not frames:
        return math.inf
    return frames[-1].sequence - frames[0].sequence + 1 - sum(not frame.rendition_height for frame in frames)
