"""One rented device, from its request to its end."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from simmux.v1.device_pb2 import Capability, Device, DeviceState
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import cancel
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.rental.clock import Stopwatch
from simmux_daemon.hosts.rental.ledger import Entry
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession

ReportStatus = Callable[[str], None]


def create_ended_error(message: str) -> SimmuxError:
    return SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, message, "Rent another with `simmux boot`.")


class Rental(ABC):
    # `wait_until_usable` must set these. `agent_device` is optional.
    agent_device: AgentDeviceSession | None = None
    clock: Stopwatch
    backend: DeviceBackend
    capabilities: frozenset[Capability.ValueType]
    # The interval of `poll_service`. The host sets it, and a rental may shorten it.
    poll_seconds: float

    def __init__(self, entry: Entry, device: Device, limit_minutes: float, limit_message: str) -> None:
        self.entry = entry
        self.device = device
        self.device.state = DeviceState.DEVICE_STATE_BOOTING
        self.device.capabilities.append(Capability.CAPABILITY_POWER)
        # The time limit, and the message that is reported when it is reached.
        self.limit_minutes = limit_minutes
        self.limit_message = limit_message
        self.is_usable = False
        self.problem: SimmuxError | None = None
        self.end_cause: SimmuxError | None = None
        # The service reported the end, so no release is needed.
        self.is_ended_by_service = False
        # Each closes local connections without waiting for the service, and must be idempotent.
        self.closers: list[Callable[[], Awaitable[None]]] = []
        self.has_new_input = False
        self._end_event = asyncio.Event()

    @abstractmethod
    async def request_device(self, report_status: ReportStatus) -> None:
        """Request the device and set `entry.id`. Set `entry.state` to `refused` if the request surely had no effect."""

    @abstractmethod
    async def wait_until_usable(self, report_status: ReportStatus) -> None: ...

    @abstractmethod
    async def poll_service(self) -> None:
        """Call `end` if the rental has ended, and raise if the service cannot be queried. Called at intervals."""

    def end(self, cause: SimmuxError, by_service: bool = False) -> SimmuxError:
        """Mark the rental as ended, and return the first cause that was recorded."""
        self.end_cause = self.end_cause or cause
        self.is_ended_by_service |= by_service
        self._end_event.set()
        return self.end_cause

    def record_input(self) -> None:
        self.has_new_input = True

    async def disconnect(self) -> None:
        for close in self.closers:
            await close()

    async def run_until_ended[T](self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Run `coroutine`. If the rental ends first, cancel it and raise the end cause."""
        task, end_task = asyncio.create_task(coroutine), asyncio.create_task(self._end_event.wait())
        try:
            await asyncio.wait((task, end_task), return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel(task, end_task)
        if task.cancelled() and self.end_cause:
            raise self.end_cause
        return task.result()
