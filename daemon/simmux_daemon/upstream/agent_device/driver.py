"""Typed actions as agent-device commands, for a device whose host offers no simctl or adb."""

import re
from pathlib import Path

from simmux.enums import get_enum_name
from simmux.v1.action_pb2 import App, Location, Permission, PermissionState, Settings
from simmux.v1.device_pb2 import Capability, Orientation
from simmux_daemon.core.errors import create_unsupported_error
from simmux_daemon.core.tasks import run_all
from simmux_daemon.device.driver import Driver, create_action_error
from simmux_daemon.device.setting_names import create_settings, format_setting
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.upstream.agent_device.client import parse_result
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession

APP_CAPABILITIES = frozenset(
    {
        Capability.CAPABILITY_APPS,
        Capability.CAPABILITY_INSTALL,
        Capability.CAPABILITY_OPEN_URL,
        Capability.CAPABILITY_FOREGROUND_APP,
        Capability.CAPABILITY_PERMISSIONS,
        Capability.CAPABILITY_LOCATION,
        Capability.CAPABILITY_APPEARANCE,
        Capability.CAPABILITY_TEXT_SIZE,
        Capability.CAPABILITY_ROTATE,
        Capability.CAPABILITY_UNICODE_TEXT,
    }
)
_LISTED_APP = re.compile(r"(.*) \(([^ ()]+)\)")
_PERMISSION_ACTIONS = {
    PermissionState.PERMISSION_STATE_ALLOWED: "grant",
    PermissionState.PERMISSION_STATE_DENIED: "deny",
    PermissionState.PERMISSION_STATE_UNDECIDED: "reset",
}


class _Apps(Message):
    apps: list[str]


class AgentDeviceDriver(Driver):
    """Complete for Android. On iOS, `appstate` and `keyboard` report too little, so a subclass must override them."""

    capabilities = APP_CAPABILITIES

    def __init__(self, session: AgentDeviceSession) -> None:
        self.session = session
        # agent-device cannot read the appearance, so this stores the last value that it confirmed.
        self._confirmed = Settings()

    async def read_settings(self) -> Settings:
        settings = create_settings(
            "text_size", str((await self.session.run_command("settings", "text-size")).get("category"))
        )
        settings.MergeFrom(self._confirmed)
        return settings

    async def write_settings(self, change: Settings) -> None:
        if change.HasField("appearance"):
            result = await self.session.run_command("settings", "appearance", format_setting(change, "appearance"))
            self._confirmed = create_settings("appearance", str(result.get("state")))
        if change.HasField("text_size"):
            await self.session.run_command("settings", "text-size", format_setting(change, "text_size"))

    async def set_orientation(self, orientation: Orientation.ValueType) -> None:
        await self.session.run_command("orientation", get_enum_name(Orientation, orientation))

    async def set_location(self, location: Location | None) -> None:
        if location is None:
            raise create_unsupported_error(
                Capability.CAPABILITY_LOCATION, "agent-device cannot clear it.", "Set another one."
            )
        coordinates = f"{location.latitude:.7f}", f"{location.longitude:.7f}"
        await self.session.run_command("settings", "location", "set", *coordinates, private=True)

    async def set_permission(
        self, app_id: str, permission: Permission.ValueType, state: PermissionState.ValueType
    ) -> PermissionState.ValueType:
        change = ("permission", _PERMISSION_ACTIONS[state], get_enum_name(Permission, permission))
        await self.session.run_command("settings", *change, extra_params={"input": {"app": app_id}})
        return PermissionState.PERMISSION_STATE_UNSPECIFIED

    async def send_push(self, app_id: str, payload: bytes) -> None:
        await self.session.run_command("push", app_id, payload.decode(), private=True)

    async def open_url(self, url: str, expect_app: str = "") -> None:
        await self.session.launch_app(url, private=True)

    async def list_apps(self) -> list[App]:
        all_apps, user_apps = await run_all(self._list_app_names("all"), self._list_app_names("user-installed"))
        return [App(id=app_id, display_name=name, system=app_id not in user_apps) for app_id, name in all_apps.items()]

    async def is_installed(self, app_id: str) -> bool:
        return app_id in await self._list_app_names("all")

    async def read_foreground_app(self) -> str:
        return str((await self.session.run_command("appstate")).get("package") or "")

    async def launch_app(self, app_id: str) -> None:
        await self.session.launch_app(app_id)

    async def terminate_app(self, app_id: str) -> None:
        await self.session.run_command("close", app_id)
        self.session.mark_closed()

    async def clear_data(self, app_id: str) -> None:
        await self.session.run_command("settings", "clear-app-state", app_id)

    async def uninstall_app(self, app_id: str) -> None:
        await self.session.run_command("uninstall", app_id)

    async def install_app(self, path: Path, app_id: str) -> None:
        await self.session.install_app(path, app_id)

    async def type_text(self, text: str) -> None:
        await self.session.type_text(text)

    async def is_keyboard_visible(self) -> bool | None:
        if not self.session.is_android:
            return None
        visible = (await self.session.run_command("keyboard", "status")).get("visible")
        return visible if isinstance(visible, bool) else None

    async def hide_keyboard(self) -> None:
        if (await self.session.run_command("keyboard", "dismiss")).get("visible"):
            raise create_action_error("The keyboard is still visible.", "Tap its own hide key, or outside the field.")

    async def _list_app_names(self, apps_filter: str) -> dict[str, str]:
        """Return app names by id. Android's names are derived from the ids, so they are omitted."""
        listed = parse_result(_Apps, await self.session.run_command("apps", flags={"appsFilter": apps_filter})).apps
        named = ((match[2], match[1]) if (match := _LISTED_APP.fullmatch(app)) else (app, "") for app in listed)
        return {app_id: "" if self.session.is_android else name for app_id, name in named}
