from collections.abc import AsyncIterator, Coroutine
from functools import partial

from simmux.v1 import screen_pb2 as pb
from simmux.v1.options_pb2 import Scope
from simmux_daemon.auth.caller import Caller
from simmux_daemon.core.errors import SimmuxError, create_invalid_error
from simmux_daemon.core.tasks import cancel, race, spawn
from simmux_daemon.device.event_log import EventLog
from simmux_daemon.device.running import PerDevice, RunningDevice
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.rpc.call import Call, read_first_request
from simmux_daemon.screen.input.event_logger import InputEventLogger
from simmux_daemon.screen.input.stream import InputStream
from simmux_daemon.screen.screen import Screen
from simmux_daemon.screen.streaming.viewer import Viewer


class ScreenServicer:
    service = "simmux.v1.ScreenService"

    def __init__(self, fleet: Fleet, screens: PerDevice[Screen], events: EventLog) -> None:
        self._fleet, self._screens, self._events = fleet, screens, events

    async def Watch(self, request: pb.WatchRequest, call: Call) -> None:
        screen = self._screens(await self._fleet.get_running_device(request.device))
        with screen.open_viewer(request.limits, paced=False) as viewer:
            await viewer.run(call.send)

    async def Attach(self, requests: AsyncIterator[pb.AttachRequest], call: Call) -> None:
        first_request = await read_first_request(requests, "Attach")
        if not first_request.HasField("start"):
            raise create_invalid_error("The first request of Attach must be `start`.")
        device = await self._fleet.get_running_device(first_request.start.device)
        screen = self._screens(device)
        with screen.open_viewer(first_request.start.limits, paced=True) as viewer:
            check_access = partial(self._check_input_access, device, call.caller)
            send_while_permitted = partial(self._send_while_permitted, device, call.caller)
            on_sent = InputEventLogger(self._events, device.name, call.caller).log_event
            input_stream = InputStream(screen.input, check_access, send_while_permitted, on_sent, viewer.send_reply)
            reader = spawn(_dispatch_requests(requests, screen, viewer, input_stream), "attach requests")
            try:
                await viewer.run(call.send)
            finally:
                await cancel(reader)

    async def SendInput(self, request: pb.SendInputRequest, call: Call) -> pb.SendInputResponse:
        device = await self._fleet.get_running_device(request.device)
        try:
            self._check_input_access(device, call.caller)
            on_sent = InputEventLogger(self._events, device.name, call.caller).log_event
            sending = self._screens(device).input.send(request.events, on_sent)
            await self._send_while_permitted(device, call.caller, sending)
        except SimmuxError:
            with self._events.track_event(device.name, call.caller, "input"):
                raise
        return pb.SendInputResponse()

    async def Screenshot(self, request: pb.ScreenshotRequest, call: Call) -> pb.ScreenshotResponse:
        screen = self._screens(await self._fleet.get_running_device(request.device))
        return await screen.capture_screenshot(request.max_edge, request.format)

    async def Record(self, request: pb.RecordRequest, call: Call) -> None:
        screen = self._screens(await self._fleet.get_running_device(request.device))
        await screen.record_video(request.split, call.send)

    async def ListFeeds(self, request: pb.ListFeedsRequest, call: Call) -> pb.ListFeedsResponse:
        screens = (self._screens.get_existing(device) for device in self._fleet.list_running_devices())
        return pb.ListFeedsResponse(feeds=[screen.describe_feed() for screen in screens if screen])

    def _check_input_access(self, device: RunningDevice, caller: Caller) -> None:
        caller.require_scope(Scope.SCOPE_AGENT, "Input")
        self._fleet.claims.check_listed_access(device.info, caller)

    async def _send_while_permitted(
        self, device: RunningDevice, caller: Caller, sending: Coroutine[object, object, None]
    ) -> None:
        """Await `sending`, and cancel it if the caller is an agent and another caller claims the device."""

        async def raise_when_claimed() -> None:
            while True:
                self._check_input_access(device, caller)
                await self._fleet.changed.wait()

        await (race(sending, raise_when_claimed()) if caller.is_agent else sending)


async def _dispatch_requests(
    requests: AsyncIterator[pb.AttachRequest], screen: Screen, viewer: Viewer, input_stream: InputStream
) -> None:
    try:
        async for request in requests:
            match request.WhichOneof("request"):
                case "ack":
                    viewer.handle_ack(request.ack)
                case "input" | "flush":
                    input_stream.enqueue_request(request)
                case "keyframe":
                    viewer.request_keyframe()
                case "limits":
                    screen.set_viewer_limits(viewer, request.limits)
                case _:
                    raise create_invalid_error("A request of Attach is empty, or a second `start`.")
        await input_stream.drain_queue()
        viewer.stop()
    except Exception as error:
        viewer.stop(error)
    finally:
        await input_stream.close()
