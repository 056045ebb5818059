"""The real agent-device daemon from npm, with a demo phone behind a fake adb."""

import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.harness import ROOT, install_npm_packages, require_tool, skip_missing

ADB = Path(__file__).parent / "agent_device_bin"
PACKAGE = ROOT / "tests/rented/agent_device"


def require_node():
    """Return the path of a Node.js that agent-device supports, or skip."""
    node = require_tool("node")
    version = subprocess.run([node, "--version"], capture_output=True, text=True, timeout=30).stdout
    return Path(node) if int(version.lstrip("v").split(".")[0]) >= 26 else skip_missing("Node.js 26")


def get_agent_device_command():
    return [require_node(), install_npm_packages(PACKAGE) / "agent-device/bin/agent-device.mjs"]


@dataclass
class RealAgentDevice:
    command: list
    env: dict
    state: Path

    def run_cli(self, *arguments):
        return subprocess.run(
            [*self.command, *arguments], env=self.env, cwd=self.state, capture_output=True, text=True, timeout=60
        )

    def start(self):
        """There is no start command: any other command starts the daemon."""
        result = self.run_cli("devices", "--platform", "android", "--json")
        assert json.loads(result.stdout)["success"], result.stdout

    def stop(self):
        self.run_cli("daemon", "stop", "--state-dir", str(self.state), "--json")

    @property
    def state_file(self):
        return json.loads((self.state / "daemon.json").read_text())

    @property
    def url(self):
        return f"http://127.0.0.1:{self.state_file['httpPort']}"


@contextmanager
def start_real_agent_device(hub, directory):
    """The daemon's environment has no display, no update check and no path outside `directory`."""
    node, state = require_node(), directory / "state"
    state.mkdir(parents=True)
    env = {
        **hub.build_tool_environment(),
        "PATH": os.pathsep.join([str(ADB), str(node.parent), "/usr/bin", "/bin"]),
        "HOME": str(directory),
        "TMPDIR": str(directory),
        "AGENT_DEVICE_STATE_DIR": str(state),
        "AGENT_DEVICE_CLAIMS_DIR": str(directory / "claims"),
        "AGENT_DEVICE_DAEMON_SERVER_MODE": "http",
        "AGENT_DEVICE_NO_UPDATE_NOTIFIER": "1",
    }
    daemon = RealAgentDevice(get_agent_device_command(), env, state)
    try:
        daemon.start()
        yield daemon
    finally:
        daemon.stop()
