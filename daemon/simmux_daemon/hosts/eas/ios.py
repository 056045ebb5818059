"""The driver of an EAS simulator: serve-sim's host actions and logs, and agent-device for everything else."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiohttp
from pydantic import JsonValue, RootModel

from simmux.v1.action_pb2 import Location, LogLine, Settings
from simmux.v1.device_pb2 import Capability
from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error, create_unsupported_error
from simmux_daemon.core.tasks import enforce_timeout
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.device.setting_names import create_settings, format_setting
from simmux_daemon.platforms.commands import read_merged_settings
from simmux_daemon.platforms.ios_simulator.logs import parse_line
from simmux_daemon.transport.endpoint import Endpoint, Message
from simmux_daemon.transport.http_client import EventStreamOpener, parse_model
from simmux_daemon.upstream.agent_device.client import parse_result
from simmux_daemon.upstream.agent_device.driver import APP_CAPABILITIES, AgentDeviceDriver
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession
from simmux_daemon.upstream.serve_sim.device import Simulator

ACTION_SECONDS = 130.0
DESCRIBE_SECONDS = 15.0

# Each setting has the actions `NAME.get` and `NAME.set`.
_SETTINGS = {
    "appearance": ("appearance", Capability.CAPABILITY_APPEARANCE),
    "text_size": ("textSize", Capability.CAPABILITY_TEXT_SIZE),
    "reduce_motion": ("reduceMotion", Capability.CAPABILITY_REDUCE_MOTION),
    "increase_contrast": ("increaseContrast", Capability.CAPABILITY_INCREASE_CONTRAST),
    "reduce_transparency": ("reduceTransparency", Capability.CAPABILITY_ACCESSIBILITY_TOGGLES),
    "show_borders": ("showBorders", Capability.CAPABILITY_ACCESSIBILITY_TOGGLES),
    "voice_over": ("voiceover", Capability.CAPABILITY_ACCESSIBILITY_TOGGLES),
    "color_filter": ("colorFilter", Capability.CAPABILITY_COLOR_FILTER),
    "liquid_glass": ("liquidGlass", Capability.CAPABILITY_LIQUID_GLASS),
}


class _ActionResponse(Message):
    ready: bool = False
    id: int | None = None
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0
    error: str = ""


class _Backlog(Message):
    latest_seq: int = 0


class _Origin(Message):
    process_image_path: str = ""
    subsystem: str = ""


class _Clipboard(Message):
    text: str


class HostActions:
    """A client of `/exec-ws`. Some actions read the worker's files, so only names in this module are sent."""

    def __init__(self, endpoint: Endpoint, udid: str) -> None:
        self.names: set[str] = set()
        self._endpoint, self._udid = endpoint, udid

    async def load_names(self) -> None:
        """A worker without `actions.describe` supports no actions."""
        with suppress(SimmuxError):
            catalog = await self.run("actions.describe", {}, timeout=DESCRIBE_SECONDS)
            if actions := parse_model(RootModel[dict[str, JsonValue]], catalog):
                self.names = set(actions.root)

    async def run(self, action: str, params: dict[str, object], *, timeout: float = ACTION_SECONDS) -> str:
        """Return the action's stdout."""
        async with (
            enforce_timeout(timeout, f"The action {action}"),
            await self._endpoint.open_websocket("/exec-ws", heartbeat=30) as socket,
        ):
            with suppress(aiohttp.ClientError, ConnectionError):
                async for message in socket:
                    is_text = message.type == aiohttp.WSMsgType.TEXT
                    if not is_text or not (response := parse_model(_ActionResponse, message.data)):
                        continue
                    if response.ready:
                        await socket.send_json({"id": 1, "action": action, "params": {"udid": self._udid, **params}})
                    elif response.id == 1 and (response.error or response.exit_code):
                        error_text = self._endpoint.sanitize_text(response.error or response.stderr)
                        raise create_action_error(f"The simulator failed at {action}. {error_text}".strip())
                    elif response.id == 1:
                        return response.stdout
        raise create_unavailable_error(f"{self._endpoint.title} closed the connection during {action}.")


class IosDriver(AgentDeviceDriver):
    def __init__(
        self, session: AgentDeviceSession, simulator: Simulator, actions: HostActions, open_events: EventStreamOpener
    ) -> None:
        super().__init__(session)
        self._simulator, self._actions, self._open_events = simulator, actions, open_events
        self._action_fields = [
            field for field, (name, _) in _SETTINGS.items() if {f"{name}.get", f"{name}.set"} <= actions.names
        ]
        self.capabilities = APP_CAPABILITIES.union(
            (Capability.CAPABILITY_LOGS, Capability.CAPABILITY_PUSH, Capability.CAPABILITY_CLIPBOARD),
            (_SETTINGS[field][1] for field in self._action_fields),
        )

    async def read_settings(self) -> Settings:
        async def read_setting(field: str) -> Settings:
            return create_settings(field, await self._actions.run(f"{_SETTINGS[field][0]}.get", {}))

        has_basic_actions = {"appearance", "text_size"} <= set(self._action_fields)
        settings = Settings() if has_basic_actions else await super().read_settings()
        settings.MergeFrom(await read_merged_settings(*map(read_setting, self._action_fields)))
        return settings

    async def write_settings(self, change: Settings) -> None:
        for field, value in change.ListFields():
            name, capability = _SETTINGS[field.name]
            if field.name in self._action_fields:
                await self._actions.run(f"{name}.set", {"value": format_setting(change, field.name)})
            elif capability in APP_CAPABILITIES:
                await super().write_settings(Settings(**{field.name: value}))
            else:
                raise create_unsupported_error(capability, f"its worker has no action for {name}.")

    async def set_location(self, location: Location | None) -> None:
        if location is None and "location.clear" in self._actions.names:
            await self._actions.run("location.clear", {})
        else:
            await super().set_location(location)

    async def read_clipboard(self) -> str:
        return parse_result(_Clipboard, await self.session.run_command("clipboard", "read")).text

    async def write_clipboard(self, text: str) -> None:
        await self.session.run_command("clipboard", "write", text, flags={"noRecord": True}, private=True)

    async def read_foreground_app(self) -> str:
        return await self._simulator.read_foreground_app()

    async def type_text(self, text: str) -> None:
        await self._bind_foreground_app()
        await super().type_text(text)

    async def hide_keyboard(self) -> None:
        await self._bind_foreground_app()
        await super().hide_keyboard()

    async def _bind_foreground_app(self) -> None:
        """Prevent agent-device from activating the app that it last opened and acting on that one."""
        foreground_app = await self.read_foreground_app()
        if foreground_app and foreground_app != (await self.session.get_bound_app())[0]:
            await self.session.launch_app(foreground_app)

    @asynccontextmanager
    async def follow_logs(self, app_id: str) -> AsyncIterator[AsyncIterator[LogLine]]:
        bundle = await self._get_bundle_name(app_id)

        def is_app_record(record: bytes) -> bool:
            origin = parse_model(_Origin, record) or _Origin()
            return bundle in origin.process_image_path or origin.subsystem == app_id

        # The complete system log would use more bandwidth than the video.
        query = {"device": self.session.target, "scope": "user-apps"}
        response = await self._simulator.endpoint.request("GET", "/logs", {**query, "snapshot": "1", "limit": "1"})
        query["since"] = str(response.parse_body(_Backlog, Reason.REASON_ACTION_FAILED).latest_seq)
        async with self._open_events("/logs", query) as events:
            records = (data.decode(errors="replace") async for _, data in events if is_app_record(data))
            yield (line async for record in records if (line := parse_line(record, app_id)))

    async def _get_bundle_name(self, app_id: str) -> str:
        """Return a path segment such as `/Demo.app/`, or an empty string. Log records have a path and no app id."""
        if "app.container" not in self._actions.names:
            return ""
        match = re.search(r"/[^/]+\.app$", (await self._actions.run("app.container", {"bundleId": app_id})).strip())
        return f"{match[0]}/" if match else ""
