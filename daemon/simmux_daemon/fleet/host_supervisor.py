"""Keeps one host connected, and stores its last report."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence

from simmux.v1 import host_pb2
from simmux.v1.device_pb2 import Device, DeviceState
from simmux.v1.host_pb2 import HostState
from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error
from simmux_daemon.core.tasks import Backoff, cancel, enforce_timeout, run_shielded, spawn
from simmux_daemon.hosts.base import Host, HostSettings

CLOSE_SECONDS = 20.0
# Longer than any host's own timeout, whose error is more specific.
CONNECT_SECONDS = 90.0
MAX_DEVICES = 5000

type _AsyncCallback = Callable[[], Awaitable[None]]

log = logging.getLogger(__name__)


class HostSupervisor:
    def __init__(
        self, name: str, kind: str, on_change: Callable[[], None], detach_devices: _AsyncCallback | None = None
    ) -> None:
        """`detach_devices` returns once the devices that were removed from the list no longer use the host."""
        self.name = name
        self.kind = kind
        self.host: Host | None = None
        self.settings: HostSettings | None = None
        self.state = HostState.HOST_STATE_STOPPED
        self.problem: SimmuxError | None = None
        self.devices: list[Device] = []
        self.started_at = time.monotonic()
        self._on_change, self._detach_devices = on_change, detach_devices
        # A transition continues if its caller is cancelled, and the next one waits for it.
        self._transition_lock = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None
        self._connect_timer: asyncio.TimerHandle | None = None

    def to_proto(self) -> host_pb2.Host:
        problem = self.problem.to_proto() if self.problem else None
        return host_pb2.Host(name=self.name, kind=self.kind, state=self.state, problem=problem)

    def require_host(self) -> Host:
        if self.host is None:
            remedy = f"Run `simmux host start {self.name}`."
            raise self.problem or create_unavailable_error(f"Host {self.name} is stopped.", remedy)
        return self.host

    def start(self, host: Host) -> None:
        self.host, self.started_at = host, time.monotonic()
        self._set_state(HostState.HOST_STATE_CONNECTING, None)
        self._task = spawn(self._run_with_retries(host), f"host {self.name}")
        self._connect_timer = asyncio.get_running_loop().call_later(CONNECT_SECONDS, self._handle_connect_timeout)

    async def reconnect(self) -> None:
        await run_shielded(self._restart_host_task(), f"reconnect {self.name}")

    async def stop(self) -> None:
        await run_shielded(self._stop(), f"stop {self.name}")

    async def _restart_host_task(self) -> None:
        async with self._transition_lock:
            host = self.require_host()
            await cancel(self._task)
            self.start(host)

    async def _stop(self) -> None:
        async with self._transition_lock:
            host, self.host = self.host, None
            await cancel(self._task)
            self.devices = []
            self._set_state(HostState.HOST_STATE_STOPPED, None)
            if host:
                if self._detach_devices:
                    await self._detach_devices()
                try:
                    async with enforce_timeout(CLOSE_SECONDS, f"Stopping host {self.name}"):
                        await host.close()
                except SimmuxError as problem:
                    self.mark_failed(problem)
                    raise

    def mark_failed(self, problem: SimmuxError) -> None:
        if str(problem) != str(self.problem):
            log.warning("host %s: %s", self.name, problem.message)
        self.devices = [copy_device(device, state=DeviceState.DEVICE_STATE_UNREACHABLE) for device in self.devices]
        self._set_state(HostState.HOST_STATE_FAILING, problem)

    async def _run_with_retries(self, host: Host) -> None:
        def report(devices: Sequence[Device], problem: SimmuxError | None = None) -> None:
            if self.host is not host:
                return
            if len(devices) > MAX_DEVICES:
                problem = SimmuxError(Reason.REASON_LIMIT_EXCEEDED, f"Only the first {MAX_DEVICES} devices are listed.")
            listed = devices[:MAX_DEVICES]
            self.devices = [copy_device(entry, name=f"{self.name}/{entry.name}", host=self.name) for entry in listed]
            self._set_state(HostState.HOST_STATE_READY, problem)

        backoff = Backoff(initial_delay=0.25, max_delay=15.0)
        # Repeated authentication failures can get an IP address banned.
        rejection_backoff = Backoff(initial_delay=2.0, max_delay=300.0, reset_after=60.0)
        while True:
            try:
                await host.run(report)
            except SimmuxError as problem:
                self.mark_failed(problem)
            except Exception:
                log.exception("host %s crashed", self.name)
                self.mark_failed(SimmuxError(Reason.REASON_INTERNAL, "The host crashed.", "See the daemon's log."))
            was_rejected = self.problem and self.problem.reason == Reason.REASON_HOST_REFUSED
            await (rejection_backoff if was_rejected else backoff).wait()

    def _handle_connect_timeout(self) -> None:
        message = f"Host {self.name} has listed no devices after {CONNECT_SECONDS:g} s."
        remedy = f"simmux keeps waiting. `simmux host start {self.name}` reconnects."
        self.mark_failed(create_unavailable_error(message, remedy))

    def _set_state(self, state: HostState.ValueType, problem: SimmuxError | None) -> None:
        if self._connect_timer:
            self._connect_timer.cancel()
        self.state, self.problem = state, problem
        self._on_change()


def copy_device(device: Device, **fields: str | int) -> Device:
    copy = Device()
    copy.CopyFrom(device)
    for name, value in fields.items():
        setattr(copy, name, value)
    return copy
