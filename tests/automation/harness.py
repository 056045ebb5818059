"""Runs a real daemon in its own thread, with demo phones whose UI tree a test can replace."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from simmux_daemon.automation.state.timeouts import AutomationTimeouts
from simmux_daemon.hosts.attached.demo import DemoHost
from tests.harness import DEFAULT_TIMEOUT, serve_in_process


@dataclass
class Script:
    # The duration of a read in seconds, and a function that returns or raises instead of reading the phone.
    delay: float = 0
    tree: Any = None
    read_count: int = 0


class _ScriptedTreeReader:
    def __init__(self, real_reader, script):
        self._real_reader, self._script = real_reader, script

    async def read(self, rotation_degrees):
        script = self._script
        script.read_count += 1
        await asyncio.sleep(script.delay)
        return await asyncio.to_thread(script.tree) if script.tree else await self._real_reader.read(rotation_degrees)


class ScriptedDemo(DemoHost):
    def __init__(self, directory, *flags):
        super().__init__(directory, flags)
        self.script = Script()

    def create_backend(self, device_id):
        backend = super().create_backend(device_id)
        return replace(backend, tree=_ScriptedTreeReader(backend.tree, self.script))


@contextmanager
def run_threaded_daemon(home, **hosts):
    """Yield a daemon whose `timeouts` can be changed while it runs."""
    timeouts = SimpleNamespace(**asdict(AutomationTimeouts()))
    started = Future()

    async def serve_daemon():
        stop = asyncio.Event()
        try:
            async with serve_in_process(home, **hosts) as daemon:
                await daemon.fleet.wait_for_first_reports(DEFAULT_TIMEOUT)
                started.set_result((daemon, asyncio.get_running_loop(), stop))
                await stop.wait()
        except Exception as error:
            started.set_exception(error)

    thread = threading.Thread(target=lambda: asyncio.run(serve_daemon()))
    with patch("simmux_daemon.automation.engine.AutomationTimeouts", lambda: timeouts):
        thread.start()
        daemon, loop, stop = started.result(2 * DEFAULT_TIMEOUT)
    daemon.timeouts = timeouts
    try:
        yield daemon
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
