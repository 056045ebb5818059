import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from google.protobuf.message import Message

from simmux.enums import get_enum_name
from simmux.v1 import action_pb2 as pb
from simmux.v1.device_pb2 import Progress
from simmux_daemon.actions.device import DeviceActions
from simmux_daemon.actions.logs import AppLog
from simmux_daemon.actions.redaction import Secrets
from simmux_daemon.core.errors import create_limit_error
from simmux_daemon.device import setting_names
from simmux_daemon.device.event_log import EventLog
from simmux_daemon.device.running import PerDevice
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.rpc.call import Call, read_first_request

MAX_CHUNK_BYTES = 2**20
# This many maximum-length lines fit in gRPC's default message limit of 4 MiB.
_LOG_LINES_PER_RESPONSE = 100
_LOG_BATCH_SECONDS = 0.05


class ActionServicer:
    service = "simmux.v1.ActionService"

    def __init__(self, fleet: Fleet, actions: PerDevice[DeviceActions], events: EventLog) -> None:
        self._fleet = fleet
        self._actions = actions
        self._events = events

    async def GetSettings(self, request: pb.GetSettingsRequest, call: Call) -> pb.GetSettingsResponse:
        return pb.GetSettingsResponse(settings=await (await self._get_actions(request.device)).read_settings())

    async def UpdateSettings(self, request: pb.UpdateSettingsRequest, call: Call) -> pb.UpdateSettingsResponse:
        setting_names.check_settings(request.settings)
        values = setting_names.describe_settings(request.settings)
        summary = ", ".join(f"{key} {value}" for key, value in values.items())
        async with self._track_action(request.device, call, "settings", summary) as (actions, _):
            return pb.UpdateSettingsResponse(settings=await actions.update_settings(request.settings))

    async def SetLocation(self, request: pb.SetLocationRequest, call: Call) -> pb.SetLocationResponse:
        location = request.location if request.HasField("location") else None
        async with self._track_action(request.device, call, "location", "set" if location else "clear") as (actions, _):
            await actions.set_location(location)
        return pb.SetLocationResponse()

    async def SetPermission(self, request: pb.SetPermissionRequest, call: Call) -> pb.SetPermissionResponse:
        async with self._track_action(request.device, call, "permission", request.app_id) as (actions, event):
            state = await actions.set_permission(request.app_id, request.permission, request.state)
            name = get_enum_name(pb.Permission, request.permission)
            event.summary = f"{name} {get_enum_name(pb.PermissionState, request.state)} for {request.app_id}"
        return pb.SetPermissionResponse(state=state)

    async def SendPush(self, request: pb.SendPushRequest, call: Call) -> pb.SendPushResponse:
        async with self._track_action(request.device, call, "push", request.app_id) as (actions, _):
            await actions.send_push(request.app_id, request.payload)
        return pb.SendPushResponse()

    async def GetClipboard(self, request: pb.GetClipboardRequest, call: Call) -> pb.GetClipboardResponse:
        device = await self._fleet.get_running_device(request.device)
        with self._events.track_event(device.name, call.caller, "clipboard", "read"):
            return pb.GetClipboardResponse(text=await self._actions(device).read_clipboard())

    async def SetClipboard(self, request: pb.SetClipboardRequest, call: Call) -> pb.SetClipboardResponse:
        async with self._track_action(request.device, call, "clipboard", "write") as (actions, _):
            await actions.set_clipboard(request.text)
        return pb.SetClipboardResponse()

    async def OpenUrl(self, request: pb.OpenUrlRequest, call: Call) -> pb.OpenUrlResponse:
        summary = setting_names.summarize_url(request.url)
        async with self._track_action(request.device, call, "open", summary) as (actions, _):
            return pb.OpenUrlResponse(foreground_app_id=await actions.open_url(request.url, request.expect_app))

    async def ListApps(self, request: pb.ListAppsRequest, call: Call) -> pb.ListAppsResponse:
        actions = await self._get_actions(request.device)
        return pb.ListAppsResponse(apps=await actions.list_apps(request.include_system))

    async def GetAppStatus(self, request: pb.GetAppStatusRequest, call: Call) -> pb.GetAppStatusResponse:
        actions = await self._get_actions(request.device)
        return pb.GetAppStatusResponse(status=await actions.read_app_status(request.app_id))

    async def GetForegroundApp(self, request: pb.GetForegroundAppRequest, call: Call) -> pb.GetForegroundAppResponse:
        return pb.GetForegroundAppResponse(app_id=await (await self._get_actions(request.device)).read_foreground_app())

    async def LaunchApp(self, request: pb.LaunchAppRequest, call: Call) -> pb.LaunchAppResponse:
        action = "relaunch" if request.restart else "launch"
        async with self._track_action(request.device, call, action, request.app_id) as (actions, _):
            return pb.LaunchAppResponse(status=await actions.launch_app(request.app_id, request.restart))

    async def TerminateApp(self, request: pb.TerminateAppRequest, call: Call) -> pb.TerminateAppResponse:
        async with self._track_action(request.device, call, "terminate", request.app_id) as (actions, _):
            return pb.TerminateAppResponse(status=await actions.terminate_app(request.app_id))

    async def ResetApp(self, request: pb.ResetAppRequest, call: Call) -> pb.ResetAppResponse:
        async with self._track_action(request.device, call, "reset", request.app_id) as (actions, _):
            return pb.ResetAppResponse(status=await actions.reset_app(request.app_id))

    async def UninstallApp(self, request: pb.UninstallAppRequest, call: Call) -> pb.UninstallAppResponse:
        async with self._track_action(request.device, call, "uninstall", request.app_id) as (actions, _):
            await actions.uninstall_app(request.app_id)
        return pb.UninstallAppResponse()

    async def InstallApp(self, requests: AsyncIterator[pb.InstallAppRequest], call: Call) -> None:
        first = await read_first_request(requests, "InstallApp")
        device = await self._fleet.get_running_device(first.device)

        async def read_chunks(send: Callable[[Message], None]) -> AsyncIterator[bytes]:
            request: pb.InstallAppRequest | None = first
            received = reported = 0
            while request is not None:
                if len(chunk := request.chunk) > MAX_CHUNK_BYTES:
                    raise create_limit_error("A chunk of the upload", "1 MiB")
                # During an upload, the claim can expire or a user can take the device over.
                self._fleet.claims.check_access(device.name, call.caller)
                yield chunk
                received += len(chunk)
                if received - reported >= MAX_CHUNK_BYTES:
                    send(pb.InstallAppResponse(received_bytes=(reported := received)))
                request = await anext(requests, None)
            send(pb.InstallAppResponse(received_bytes=received))
            send(pb.InstallAppResponse(progress=Progress(message="Reading the build")))

        async with self._track_action(device.name, call, "install") as (actions, event):
            # Responses are queued, because a client may send the whole upload before it reads any.
            app = await call.run_with_responses(
                lambda send: actions.install_app(
                    read_chunks(send), first.total_bytes, lambda step: send(pb.InstallAppResponse(progress=step))
                )
            )
            event.summary = app.id
        await call.send(pb.InstallAppResponse(app=app))

    async def WatchLogs(self, request: pb.WatchLogsRequest, call: Call) -> None:
        actions = await self._get_actions(request.device)
        async with actions.logs.watch_log(request.app_id or await actions.read_foreground_app()) as log:
            # A sequence beyond `last_sequence` refers to a discarded buffer, so start from the beginning.
            sequence = request.after_sequence if request.after_sequence <= log.last_sequence else 0
            await _stream_log(log, sequence, actions.secrets, call)

    async def ListEvents(self, request: pb.ListEventsRequest, call: Call) -> pb.ListEventsResponse:
        device = await self._fleet.resolve_device(request.device)
        return pb.ListEventsResponse(events=self._events.list_events(device.name, request.after_sequence))

    async def WatchEvents(self, request: pb.WatchEventsRequest, call: Call) -> None:
        device = await self._fleet.resolve_device(request.device)
        async for events in self._events.watch_events(device.name, request.after_sequence):
            await call.send(pb.WatchEventsResponse(events=events))

    async def _get_actions(self, query: str) -> DeviceActions:
        return self._actions(await self._fleet.get_running_device(query))

    @asynccontextmanager
    async def _track_action(
        self, query: str, call: Call, action: str, summary: str = ""
    ) -> AsyncIterator[tuple[DeviceActions, pb.Event]]:
        device = await self._fleet.get_running_device(query)
        with self._events.track_event(device.name, call.caller, action, summary) as event:
            self._fleet.claims.check_access(device.name, call.caller)
            yield self._actions(device), event


async def _stream_log(log: AppLog, sequence: int, secrets: Secrets, call: Call) -> None:
    while True:
        lines, problem = log.get_lines_after(sequence), log.problem
        error = problem.to_proto() if problem else None
        for start in range(0, len(lines) or 1, _LOG_LINES_PER_RESPONSE):
            batch = lines[start : start + _LOG_LINES_PER_RESPONSE]
            response = pb.WatchLogsResponse(app_id=log.app_id, lines=batch, problem=error)
            for line in response.lines:
                line.message, line.tag = secrets.mask(line.message), secrets.mask(line.tag)
            await call.send(response)
        sequence = lines[-1].sequence if lines else sequence
        await asyncio.sleep(_LOG_BATCH_SECONDS)
        while log.last_sequence == sequence and log.problem is problem:
            if log.close_error:
                raise log.close_error
            await log.changed.wait()
