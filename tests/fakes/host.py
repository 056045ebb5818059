"""A host whose devices the test sets directly."""

import asyncio

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Capability, Device, DeviceState, Progress
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.hosts.base import Host

RUNNING, OFF = DeviceState.DEVICE_STATE_RUNNING, DeviceState.DEVICE_STATE_OFF


def make_device(id, name="", state=RUNNING, **fields):
    return Device(name=id, display_name=name or id, state=state, capabilities=[Capability.CAPABILITY_POWER], **fields)


class FakeHost(Host):
    def __init__(self, *devices):
        self.devices = {device.name: device for device in devices}
        self.boot_count = 0
        self.may_finish_boot = asyncio.Event()
        self.may_finish_boot.set()
        self.disconnected = asyncio.Event()

    async def run(self, report):
        if not self.disconnected.is_set():
            self.report = lambda: report(list(self.devices.values()))
            self.report()
            await self.disconnected.wait()
        raise SimmuxError(Reason.REASON_HOST_UNAVAILABLE, "The cable is out.", "Plug it in.")

    async def boot(self, device_id, model, on_progress):
        self.boot_count += 1
        on_progress(Progress(message="Warming up"))
        await self.may_finish_boot.wait()
        self.devices[device_id].state = RUNNING
        self.report()
        return device_id

    async def shutdown(self, device_id):
        self.devices[device_id].state = OFF
        self.report()

    def create_backend(self, device_id):
        raise NotImplementedError
