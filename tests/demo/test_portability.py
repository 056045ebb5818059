import json
import os
import subprocess
import sys

from tests.harness import DEFAULT_TIMEOUT

WITHOUT_SIGNAL_HANDLERS = """
import asyncio, runpy
# As on Windows, where the base class raises NotImplementedError.
del asyncio.SelectorEventLoop.add_signal_handler
runpy.run_module("simmux_daemon.demo", run_name="__main__")
"""


def test_demo_starts_and_stops_without_loop_signal_handlers(tmp_path):
    command = [sys.executable, "-c", WITHOUT_SIGNAL_HANDLERS, "--port=0", "--phones=pixel", "--exit-with-stdin"]
    environment = {**os.environ, "EXPO_DEVICE_HUB_STATE_DIR": str(tmp_path)}
    result = subprocess.run(command, env=environment, input="", capture_output=True, text=True, timeout=DEFAULT_TIMEOUT)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["port"] and not list(tmp_path.glob("server-*"))
