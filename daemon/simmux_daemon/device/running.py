"""One boot of a device, and the per-device state that other packages attach to it."""

import logging
from collections.abc import Callable
from typing import Protocol

from simmux.v1.device_pb2 import Capability, Device
from simmux_daemon.core.errors import SimmuxError, create_unsupported_error
from simmux_daemon.device.interfaces import DeviceBackend

# Each rented device has a new name, so the least recently booted ones are evicted.
MAX_DEVICE_NAMES = 256

log = logging.getLogger(__name__)


class Attachment(Protocol):
    async def close(self, cause: SimmuxError) -> None:
        """Release resources. `cause` is why: the device stopped, its host was removed or the daemon is stopping."""


class RunningDevice:
    """Valid until the device stops, including while its host is temporarily unreachable."""

    def __init__(self, info: Device, backend: DeviceBackend) -> None:
        # The fleet replaces this as the host reports changes.
        self.info = info
        self.backend = backend
        self.attachments: dict[object, Attachment] = {}

    @property
    def name(self) -> str:
        return self.info.name

    def require_capability(self, capability: Capability.ValueType) -> None:
        if capability not in self.info.capabilities:
            raise create_unsupported_error(capability, remedy="`simmux doctor` reports what its host is missing.")

    async def close(self, cause: SimmuxError) -> None:
        # Close in reverse order: later attachments depend on earlier ones.
        while self.attachments:
            _, attachment = self.attachments.popitem()
            try:
                await attachment.close(cause)
            except Exception:
                log.exception("closing %s failed", self.name)
        await self.backend.close()


class PerDevice[A: Attachment]:
    """Creates one attachment per running device on first use: `screens = PerDevice(Screen)`; `screens(device)`."""

    def __init__(self, create: Callable[[RunningDevice], A]) -> None:
        self._create = create

    def __call__(self, device: RunningDevice) -> A:
        if self not in device.attachments:
            device.attachments[self] = self._create(device)
        return device.attachments[self]  # type: ignore[return-value]

    def get_existing(self, device: RunningDevice) -> A | None:
        return self(device) if self in device.attachments else None


class PerDeviceName[T]:
    """Like `PerDevice`, for state that outlives a reboot."""

    def __init__(self, create: Callable[[RunningDevice], T]) -> None:
        self._create = create
        self._values: dict[str, T] = {}

    def __call__(self, device: RunningDevice) -> T:
        value = self._values.pop(device.name) if device.name in self._values else self._create(device)
        self._values[device.name] = value
        if len(self._values) > MAX_DEVICE_NAMES:
            del self._values[next(iter(self._values))]
        return value
