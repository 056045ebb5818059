"""The demo process as a fake hub, and a blocking client of its test routes."""

import base64
import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.fakes.system_path import hide_device_tools

IPHONE = "DE300001-0000-4000-8000-000000000001"
PIXEL = "Pixel_Demo"
WEBRTC = "DE300002-0000-4000-8000-000000000001"
USB = "USB_Demo"
SPARE_IPHONE = "DE300003-0000-4000-8000-000000000001"
SPARE_PIXEL = "Spare_Pixel"
TOOLS = Path(__file__).parent / "bin"

_opener_without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class DemoHub:
    """`phone` is an id, a serial, or a name prefix: `iphone`, `pixel`, `webrtc`, `usb`."""

    url: str
    token: str
    pid: int
    port: int
    # The demo's own adb server, which has the `usb` phones, in the syntax of ADB_SERVER_SOCKET.
    adb_server: str | None = None

    @classmethod
    def find_under(cls, directory):
        """Find a demo that another process started, by the newest state file below `directory`."""
        newest = max(Path(directory).rglob("server-*.json"), key=lambda path: path.stat().st_mtime)
        return cls(**json.loads(newest.read_text()))

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}

    def build_tool_environment(self):
        """Return variables that put the fake adb, xcrun, emulator and plutil first on PATH, connected to this hub."""
        path = f"{TOOLS}{os.pathsep}{hide_device_tools(os.environ['PATH'])}"
        return {"PATH": path, "SIMMUX_DEMO_URL": self.url, "SIMMUX_DEMO_TOKEN": self.token}

    def request(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + urllib.parse.quote(path, safe="/?=&"), data, self.headers)
        with _opener_without_proxy.open(request, timeout=30) as response:
            return response.read()

    def get_state(self, phone):
        return json.loads(self.request(f"/demo/phones/{phone}"))

    def get_inputs(self, phone):
        return json.loads(self.request(f"/demo/phones/{phone}/inputs"))

    def get_center(self, phone, identifier):
        """Return the center of an element, in fractions of the upright screen."""
        return tuple(self.get_state(phone)["centers"][identifier])

    def reset(self, phone, screen="sign-in"):
        """Restore the initial state on `screen`, and clear the recorded input. Streams stay open."""
        self.request(f"/demo/phones/{phone}/reset", {"screen": screen})

    def change_tree(self, phone):
        """Change the tree of the silent and secure screens, without input."""
        self.request(f"/demo/phones/{phone}/nudge", {})

    def crash_app(self, phone):
        self.request(f"/demo/phones/{phone}/crash", {})

    def wait_for_state(self, phone, timeout=20, **expected):
        """Return the state once it has the `expected` values. From a coroutine, call it through `asyncio.to_thread`."""
        deadline = time.monotonic() + timeout
        while True:
            state = self.get_state(phone)
            actual = {key: state[key] for key in expected}
            if actual == expected:
                return state
            assert time.monotonic() < deadline, f"{phone} has {actual}, not {expected}"
            time.sleep(0.01)

    def run(self, *argv, stdin=b""):
        """Run a command that terminates, and return its output as text."""
        response = self.request(
            "/demo/run", {"argv": [str(argument) for argument in argv], "stdin": base64.b64encode(stdin).decode()}
        )
        *chunks, last = map(json.loads, response.splitlines())
        stdout, stderr = (
            b"".join(base64.b64decode(chunk.get(name, "")) for chunk in chunks).decode(errors="surrogateescape")
            for name in ("stdout", "stderr")
        )
        return subprocess.CompletedProcess(argv, last["exit"], stdout, stderr)


@contextmanager
def start_demo_hub(*flags, require_token=True):
    """Start the demo on a free port with `flags`, such as `--phones pixel`."""
    command = [sys.executable, "-m", "simmux_daemon.demo", "--port", "0", "--exit-with-stdin", *flags]
    if require_token:
        command.append("--require-token")
    with tempfile.TemporaryDirectory() as directory:
        environment = {**os.environ, "EXPO_DEVICE_HUB_STATE_DIR": directory}
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
            try:
                ready_line = process.stdout.readline()
                assert ready_line, "the demo ended before it was ready"
                yield DemoHub(**json.loads(ready_line))
            finally:
                process.kill()
