from functools import partial

from google.protobuf.json_format import MessageToDict

from simmux.v1 import host_pb2 as pb
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.fleet.host_manager import HostManager
from simmux_daemon.rpc.call import Call


class HostServicer:
    service = "simmux.v1.HostService"

    def __init__(self, fleet: Fleet, host_manager: HostManager) -> None:
        self._fleet = fleet
        self._host_manager = host_manager

    async def ListHosts(self, request: pb.ListHostsRequest, call: Call) -> pb.ListHostsResponse:
        await self._fleet.wait_for_first_reports()
        return pb.ListHostsResponse(hosts=self._list_hosts())

    async def WatchHosts(self, request: pb.WatchHostsRequest, call: Call) -> None:
        async for hosts in self._fleet.changed.watch_values(self._list_hosts):
            await call.send(pb.WatchHostsResponse(hosts=hosts))

    async def AddHost(self, request: pb.AddHostRequest, call: Call) -> pb.AddHostResponse:
        # A Struct stores all numbers as doubles, and a port must not be saved as 22.0.
        settings = {
            key: int(value) if isinstance(value, float) and value.is_integer() else value
            for key, value in sorted(MessageToDict(request.settings).items())
            if value is not None
        }
        supervisor = await self._host_manager.add_host(request.name, request.kind, settings)
        return pb.AddHostResponse(host=supervisor.to_proto())

    async def RemoveHost(self, request: pb.RemoveHostRequest, call: Call) -> pb.RemoveHostResponse:
        await self._host_manager.remove_host(request.name)
        return pb.RemoveHostResponse()

    async def StartHost(self, request: pb.StartHostRequest, call: Call) -> pb.StartHostResponse:
        return pb.StartHostResponse(host=(await self._host_manager.start_host(request.name)).to_proto())

    async def StopHost(self, request: pb.StopHostRequest, call: Call) -> pb.StopHostResponse:
        return pb.StopHostResponse(host=(await self._host_manager.stop_host(request.name)).to_proto())

    async def ProbeHost(self, request: pb.ProbeHostRequest, call: Call) -> pb.ProbeHostResponse:
        return pb.ProbeHostResponse(checks=await self._fleet.probe_host(request.name))

    async def SetUpHost(self, request: pb.SetUpHostRequest, call: Call) -> None:
        set_up_host = partial(self._host_manager.set_up_host, request.name, request.agent_device)
        await call.run_with_progress(set_up_host, pb.SetUpHostResponse)

    def _list_hosts(self) -> list[pb.Host]:
        return [supervisor.to_proto() for supervisor in self._fleet.supervisors.values()]
