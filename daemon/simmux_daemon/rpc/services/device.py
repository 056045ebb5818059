from functools import partial

from simmux.v1 import device_pb2 as pb
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.rpc.call import Call


class DeviceServicer:
    service = "simmux.v1.DeviceService"

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet

    async def ListDevices(self, request: pb.ListDevicesRequest, call: Call) -> pb.ListDevicesResponse:
        await self._fleet.wait_for_first_reports()
        return pb.ListDevicesResponse(devices=self._fleet.list_devices(), problems=self._fleet.list_problems())

    async def WatchDevices(self, request: pb.WatchDevicesRequest, call: Call) -> None:
        fleet = self._fleet
        snapshots = fleet.changed.watch_values(lambda: (fleet.list_devices(), fleet.list_problems()))
        async for devices, problems in snapshots:
            await call.send(pb.WatchDevicesResponse(devices=devices, problems=problems))

    async def BootDevice(self, request: pb.BootDeviceRequest, call: Call) -> None:
        self._fleet.claims.check_listed_access(await self._fleet.resolve_device(request.device), call.caller)
        boot_device = partial(self._fleet.boot, request.device, request.model, call.caller)
        device = await call.run_with_progress(boot_device, pb.BootDeviceResponse)
        await call.send(pb.BootDeviceResponse(device=device))

    async def ShutdownDevice(self, request: pb.ShutdownDeviceRequest, call: Call) -> pb.ShutdownDeviceResponse:
        await self._fleet.shutdown(request.device, call.caller)
        return pb.ShutdownDeviceResponse()
