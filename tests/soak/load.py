"""Short-lived viewers, continuous input and upstream faults, all at once."""

import asyncio
import itertools
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress

import psutil

from simmux import gestures
from simmux.enums import get_enum_name
from simmux.errors import SimmuxError
from simmux.v1.automation_pb2 import SnapshotRequest
from simmux.v1.errors_pb2 import Reason
from tests.fakes.demo_hub import DemoHub
from tests.faults.decoding_viewer import attach_decoding_viewer
from tests.faults.environment import OWN_PHONE
from tests.harness import wait_until_async
from tests.soak.short_connections import ShortConnection

GESTURE_SECONDS = 1.5
RESUME_SECONDS = 60
_LINK_FAULTS = ("reset_connections", "delay_traffic", "drop_traffic", "half_close", "corrupt_responses")


class Load:
    def __init__(self, environment, rng):
        self._environment, self._rng = environment, rng
        self._devices = [*(phone.device for phone in environment.phones), OWN_PHONE]
        self.faults = [(fault, host) for fault in _LINK_FAULTS for host in environment.proxies]
        self.faults += [("kill", "demo"), ("kill", "peer"), ("freeze", "hub"), ("freeze", "daemon")]
        rng.shuffle(self.faults)
        self._next_fault = itertools.cycle(self.faults)
        self.counts = Counter()
        self.connections = Counter()
        self.errors = Counter()

    async def run(self, seconds, connection_count, faults):
        """Return once every device shows video again."""
        async with self._environment.daemon.create_async_client() as client, AsyncExitStack() as stack:
            viewers = [
                await stack.enter_async_context(attach_decoding_viewer(client, device)) for device in self._devices
            ]
            await wait_until_async(lambda: all(viewer.is_showing for viewer in viewers))
            async with asyncio.TaskGroup() as group:
                input_tasks = [group.create_task(self._send_input_forever(client, device)) for device in self._devices]
                await asyncio.gather(
                    self._open_connections(group, seconds, connection_count), self._inject_faults(seconds, faults)
                )
                before = [viewer.frame_count for viewer in viewers]

                def list_stuck_devices():
                    rows = zip(self._devices, viewers, before, strict=True)
                    return [
                        device
                        for device, viewer, frame_count in rows
                        if not (viewer.is_showing and viewer.frame_count > frame_count)
                    ]

                with suppress(AssertionError):
                    await wait_until_async(lambda: not list_stuck_devices(), RESUME_SECONDS, 0.2)
                for device in list_stuck_devices():
                    print(f"{device} did not resume:", viewers[self._devices.index(device)].status)
                    self.counts["stuck"] += 1
                for task in input_tasks:
                    task.cancel()
        self.counts.update(
            frames=sum(viewer.frame_count for viewer in viewers), stalls=sum(viewer.stall_count for viewer in viewers)
        )

    async def _open_connections(self, group, seconds, count):
        async def run_connection():
            # A connection that failed does not count, and is retried.
            while True:
                connection = ShortConnection(self._environment.daemon, self._rng.choice(self._devices), self._rng)
                await connection.run()
                if connection.failure:
                    self._record_error(connection.failure, connection.client_method.__name__, connection.start.device)
                if connection.connected.is_set():
                    break
            self.connections[connection.client_method.__name__] += 1
            self.counts["connections with video"] += bool(connection.frame_count)

        started_at = time.monotonic()
        for number in range(count):
            await asyncio.sleep(started_at + seconds * number / count - time.monotonic())
            group.create_task(run_connection())

    async def _send_input_forever(self, client, device):
        for iteration in itertools.count(1):
            await asyncio.sleep(self._rng.uniform(0, 2 * GESTURE_SECONDS))
            try:
                await client.send_input(device, *gestures.swipe((0.5, 0.4), (0.5, self._rng.uniform(0.2, 0.6)), 130))
                self.counts["gestures"] += 1
                if iteration % 7 == 0:
                    await client.screenshot(device, max_edge=160)
                if iteration % 11 == 0:
                    await client.automation_service.Snapshot(SnapshotRequest(device=device))
            except SimmuxError as error:
                self._record_error(error, "use", device)

    def _record_error(self, error, operation, device):
        self.errors[get_enum_name(Reason, error.reason)] += 1
        if error.reason == Reason.REASON_INTERNAL:
            print(f"  {operation} of {device} crashed: {error}", flush=True)

    async def _inject_faults(self, seconds, count):
        started_at, gap = time.monotonic(), seconds / count
        for number in range(count):
            await asyncio.sleep(started_at + gap * number - time.monotonic())
            await asyncio.to_thread(self._inject_fault, *next(self._next_fault), self._rng.uniform(0.2, 0.75) * gap)
            self.counts["faults"] += 1

    def _inject_fault(self, fault, target, seconds):
        environment = self._environment
        if (fault, target) == ("kill", "demo"):
            with suppress(ValueError, psutil.NoSuchProcess):  # It may not have restarted since the last kill.
                own = psutil.Process(DemoHub.find_under(environment.daemon.home).pid)
                own.kill()
        elif fault == "kill":
            environment.peer.kill()
            environment.peer.start()
        elif fault == "freeze":
            frozen = psutil.Process(getattr(environment, target).pid)
            frozen.suspend()
            try:
                time.sleep(seconds)
            finally:
                frozen.resume()
        else:
            proxy = environment.proxies[target]
            getattr(proxy, fault)(*([self._rng] if fault == "corrupt_responses" else []))
            time.sleep(seconds)
            proxy.close_dropped_connections()
            proxy.clear_faults()
