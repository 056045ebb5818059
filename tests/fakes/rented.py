"""Shared by the EAS and Simlock fakes: an event loop in a thread, scripted faults, and a demo phone to rent."""

import asyncio
import inspect
import tempfile
import threading
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from aiohttp import web

from simmux_daemon.demo.hub.readouts import InspectionRoutes
from simmux_daemon.demo.hub.server import create_application
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.model.spec import IPHONE, PIXEL
from simmux_daemon.demo.rendering.capture import Capture, StreamSettings
from simmux_daemon.demo.tools.console import Console
from simmux_daemon.demo.tools.run import run_tool
from tests.fakes.demo_hub import DemoHub

STREAM = StreamSettings(max_dimension=480, fps=30)


class BackgroundLoop:
    """Runs servers in a thread, so that they work for blocking tests, coroutines and daemon processes."""

    def __init__(self, directory):
        self.directory = directory
        self.loop = asyncio.new_event_loop()
        self.runners = []

    def call(self, function, *arguments):
        async def call_on_loop():
            result = function(*arguments)
            return await result if inspect.isawaitable(result) else result

        return asyncio.run_coroutine_threadsafe(call_on_loop(), self.loop).result(60)

    async def serve(self, app, outlives_client=False):
        runner = web.AppRunner(app, handler_cancellation=not outlives_client, access_log=None, shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.runners.append(runner)
        return f"http://127.0.0.1:{runner.addresses[0][1]}"

    async def close(self):
        await asyncio.gather(*(runner.cleanup() for runner in self.runners))
        if other_tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in other_tasks:
                task.cancel()
            await asyncio.wait(other_tasks, timeout=5)


@contextmanager
def start_background_loop():
    with tempfile.TemporaryDirectory() as directory:
        loop = BackgroundLoop(Path(directory))
        thread = threading.Thread(target=loop.loop.run_forever, daemon=True)
        thread.start()
        try:
            yield loop
        finally:
            loop.call(loop.close)
            loop.loop.call_soon_threadsafe(loop.loop.stop)
            thread.join()
            loop.loop.close()


class Fault:
    """`outcome` is `drop`, `hold` (until `release`), or a status and a body. With `ran`, the handler runs first."""

    def __init__(self, outcome, ran, times):
        self.outcome, self.ran, self.times = outcome, ran, times
        self.reached = False
        self.released = False

    def release(self):
        """Unblock a held request, and cancel the remaining repetitions."""
        self.released, self.times = True, 0


class FaultScript:
    def __init__(self):
        self.calls = Counter()
        self._faults = defaultdict(list)

    def add_fault(self, operation, outcome, *, ran=False, times=1):
        self._faults[operation].append(fault := Fault(outcome, ran, times))
        return fault

    async def handle_request(self, operation, request, handler):
        """Respond with `await handler()`, unless a fault is scripted for `operation`."""
        self.calls[operation] += 1
        fault = next((fault for fault in self._faults[operation] if fault.times > 0), None)
        if fault is None:
            return await handler()
        fault.times -= 1
        response = await handler() if fault.ran else None
        fault.reached = True
        if fault.outcome == "hold":
            while not fault.released:
                await asyncio.sleep(0.01)
            return response if fault.ran else await handler()
        if fault.outcome == "drop":
            if request.transport:
                request.transport.abort()
            return web.Response()
        status, body = fault.outcome
        return (
            web.Response(status=status, text=body) if isinstance(body, str) else web.json_response(body, status=status)
        )


class Worker:
    """A machine with one demo phone. Every worker's phone has the same id, as on EAS."""

    def __init__(self, platform, directory):
        self.platform, self.directory = platform, Path(tempfile.mkdtemp(dir=directory))
        self.registry = PhoneRegistry(
            [IPHONE if platform == "ios" else replace(PIXEL, has_clipboard_command=True)], self.directory
        )
        self.phone = self.registry.phones[0]
        self.id = self.phone.serial or self.phone.spec.id
        self.capture = Capture(self.phone, STREAM)

    async def start_inspection_server(self, background):
        """Start the server through which `hub` exposes the phone's state to tests."""
        app = create_application()
        app.add_routes(InspectionRoutes({self.phone: self.capture}, {}).list_routes())
        self.hub = DemoHub(await background.serve(app), "", 0, 0)

    async def run(self, *argv, stdin=b""):
        """Return the exit code, stdout and stderr of one of the demo's tools."""
        output, errors = bytearray(), bytearray()
        code = await run_tool(self.registry, argv, Console(output.extend, errors.extend, stdin))
        return code, output.decode(), errors.decode()
