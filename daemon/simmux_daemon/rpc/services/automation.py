import re
from collections.abc import Callable
from functools import partial

from google.protobuf.message import Message

from simmux.v1 import automation_pb2 as pb
from simmux_daemon.actions.device import DeviceActions
from simmux_daemon.automation import diagnostics
from simmux_daemon.automation.batch import flows, waypoints
from simmux_daemon.automation.batch.runner import Send
from simmux_daemon.automation.device_claims import DeviceClaims
from simmux_daemon.automation.engine import Engine
from simmux_daemon.automation.verbs.table import VERBS
from simmux_daemon.device.event_log import EventLog
from simmux_daemon.device.running import PerDevice
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.rpc.call import Call
from simmux_daemon.screen.screen import Screen


def _create_sender(call: Call, response_type: Callable[..., Message]) -> Send:
    return lambda **fields: call.send(response_type(**fields))


class AutomationServicer:
    service = "simmux.v1.AutomationService"

    def __init__(
        self, fleet: Fleet, screens: PerDevice[Screen], actions: PerDevice[DeviceActions], events: EventLog
    ) -> None:
        self._engine = Engine(fleet, screens, actions, events)
        self._claims = DeviceClaims(self._engine)
        # The RPC of a verb has the verb's name in CamelCase, so `VERBS` is the only list of them.
        for name in VERBS:
            setattr(self, re.sub("[-_]", "", name.title()), partial(self._run_verb, name))

    async def _run_verb(self, name: str, request: Message, call: Call) -> Message:
        return await self._engine.run_verb(name, request, call.caller)

    async def close(self) -> None:
        await self._claims.close()

    async def Doctor(self, request: pb.DoctorRequest, call: Call) -> pb.DoctorResponse:
        return await diagnostics.run_doctor(self._engine, request, call.caller)

    async def Devices(self, request: pb.DevicesRequest, call: Call) -> pb.DevicesResponse:
        return await diagnostics.list_devices(self._engine.fleet, request.device, call.caller)

    async def Run(self, request: pb.RunRequest, call: Call) -> None:
        await flows.handle_run(self._engine, request, call.caller, _create_sender(call, pb.RunResponse))

    async def Flow(self, request: pb.FlowRequest, call: Call) -> None:
        await flows.handle_flow(self._engine, request, call.caller, _create_sender(call, pb.FlowResponse))

    async def Waypoint(self, request: pb.WaypointRequest, call: Call) -> None:
        await waypoints.handle_waypoint(self._engine, request, call.caller, _create_sender(call, pb.WaypointResponse))

    async def DeviceOpen(self, request: pb.DeviceOpenRequest, call: Call) -> None:
        open_device = partial(self._claims.open_device, request, call.caller)
        opened = await call.run_with_progress(open_device, pb.DeviceOpenResponse)
        await call.send(opened)

    async def DeviceClose(self, request: pb.DeviceCloseRequest, call: Call) -> pb.DeviceCloseResponse:
        return await self._claims.close_device(request.device, call.caller)

    async def TakeOver(self, request: pb.TakeOverRequest, call: Call) -> pb.TakeOverResponse:
        return pb.TakeOverResponse(text=await self._claims.take_over(request.device, call.caller))

    async def HandBack(self, request: pb.HandBackRequest, call: Call) -> pb.HandBackResponse:
        return pb.HandBackResponse(text=await self._claims.hand_back(request.device, call.caller))

    async def GetAgentDeviceAccess(
        self, request: pb.GetAgentDeviceAccessRequest, call: Call
    ) -> pb.GetAgentDeviceAccessResponse:
        return await self._claims.grant_agent_device_access(request.device, call.caller)
