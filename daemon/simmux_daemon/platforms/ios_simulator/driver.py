"""The iOS simulator driver, which implements device actions as simctl commands."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from simmux.v1.action_pb2 import App, Location, LogLine, Permission, PermissionState, Settings
from simmux.v1.device_pb2 import Capability
from simmux_daemon.core.errors import create_unsupported_error
from simmux_daemon.device.app_metadata import parse_app_info, parse_openstep
from simmux_daemon.device.driver import Driver, create_action_error, create_not_installed_error
from simmux_daemon.device.interfaces import CommandRunner
from simmux_daemon.platforms import commands
from simmux_daemon.platforms.commands import LAUNCH_TIMEOUT_SECONDS, create_command_error
from simmux_daemon.platforms.ios_simulator import logs as simctl_logs
from simmux_daemon.platforms.ios_simulator import permissions as simctl_permissions
from simmux_daemon.platforms.ios_simulator import settings as simctl_settings
from simmux_daemon.platforms.ios_simulator.simctl import UUID, Simctl, has_failed, stderr_contains

SIMCTL_CAPABILITIES = frozenset(
    {
        Capability.CAPABILITY_INSTALL,
        Capability.CAPABILITY_APPS,
        Capability.CAPABILITY_OPEN_URL,
        Capability.CAPABILITY_LOGS,
        Capability.CAPABILITY_PERMISSIONS,
        Capability.CAPABILITY_PUSH,
        Capability.CAPABILITY_CLIPBOARD,
        Capability.CAPABILITY_LOCATION,
        Capability.CAPABILITY_APPEARANCE,
        Capability.CAPABILITY_TEXT_SIZE,
        Capability.CAPABILITY_INCREASE_CONTRAST,
    }
)
AX_TOOL_CAPABILITIES = frozenset(
    {
        Capability.CAPABILITY_REDUCE_MOTION,
        Capability.CAPABILITY_ACCESSIBILITY_TOGGLES,
        Capability.CAPABILITY_COLOR_FILTER,
        Capability.CAPABILITY_LIQUID_GLASS,
    }
)
# A new app cannot be launched until the system has registered it.
_LAUNCH_RETRY_SECONDS = (0.25, 0.5, 1.0, 2.0)
_DATA_CONTAINER = re.compile(rf"/.+/Containers/Data/Application/{UUID}")
_CLIPBOARD_REMEDY = "The simulator's clipboard needs a user logged in to the Mac's desktop."


class SimctlDriver(Driver):
    def __init__(
        self,
        runner: CommandRunner,
        udid: str,
        *,
        foreground: Callable[[], Awaitable[str]] | None = None,
        ax_tool: str | None = None,
        serve_sim_cli: Sequence[str] = (),
        has_file_access: bool = True,
    ) -> None:
        """`foreground`, `ax_tool` and `serve_sim_cli` come from serve-sim, and provide what simctl lacks.

        `has_file_access` is false for a runner that can run only simctl on its machine.
        """
        self.simctl = Simctl(runner, udid)
        self._foreground = foreground
        self._ax_tool = ax_tool
        self._serve_sim_cli = serve_sim_cli
        self._has_file_access = has_file_access
        self.capabilities = SIMCTL_CAPABILITIES.union(
            AX_TOOL_CAPABILITIES if ax_tool else (), [Capability.CAPABILITY_FOREGROUND_APP] if foreground else ()
        ).difference(() if has_file_access else [Capability.CAPABILITY_INSTALL])

    async def read_settings(self) -> Settings:
        return await simctl_settings.read_settings(self.simctl, self._ax_tool)

    async def write_settings(self, change: Settings) -> None:
        await simctl_settings.write_settings(self.simctl, self._ax_tool, change)

    async def set_location(self, location: Location | None) -> None:
        args = ("clear",) if location is None else ("set", f"{location.latitude:.7f},{location.longitude:.7f}")
        await self.simctl.run("location", *args)

    async def set_permission(
        self, app_id: str, permission: Permission.ValueType, state: PermissionState.ValueType
    ) -> PermissionState.ValueType:
        return await simctl_permissions.set_permission(self.simctl, self._serve_sim_cli, app_id, permission, state)

    async def send_push(self, app_id: str, payload: bytes) -> None:
        remedy = "The app may need to ask for permission to notify first."
        await self.simctl.run("push", app_id, "-", stdin=payload, remedy=remedy)

    async def read_clipboard(self) -> str:
        return await self.simctl.run("pbpaste", remedy=_CLIPBOARD_REMEDY)

    async def write_clipboard(self, text: str) -> None:
        await self.simctl.run("pbcopy", stdin=text.encode(), remedy=_CLIPBOARD_REMEDY)

    async def open_url(self, url: str, expect_app: str = "") -> None:
        scheme = url.partition(":")[0].lower()
        if expect_app and scheme not in ("http", "https"):
            # Pre-approve the scheme to skip the "Open in" dialog. On failure, the foreground check reports it.
            key = f"com.apple.CoreSimulator.CoreSimulatorBridge-->{scheme}"
            approval = ("com.apple.launchservices.schemeapproval", key, "-string", expect_app)
            await self.simctl.try_run("spawn", "defaults", "write", *approval)
        result = await self.simctl.try_run("openurl", url, timeout=LAUNCH_TIMEOUT_SECONDS)
        if has_failed(result):
            if stderr_contains(result, "code=-10814", "LSApplicationWorkspaceErrorDomain, code=115"):
                raise commands.create_url_error(url)
            raise create_command_error("simctl openurl", result, omit_output=True)

    async def list_apps(self) -> list[App]:
        listed = parse_openstep(await self.simctl.run("listapps", timeout=LAUNCH_TIMEOUT_SECONDS))
        return [parse_app_info(app_id, info) for app_id, info in listed.items() if isinstance(info, dict)]

    async def is_installed(self, app_id: str) -> bool:
        result = await self.simctl.try_run("get_app_container", app_id)
        if has_failed(result) and not stderr_contains(result, "No such file", "not installed"):
            raise create_command_error("simctl get_app_container", result)
        return not has_failed(result)

    async def read_pid(self, app_id: str) -> int:
        jobs = await self.simctl.run("spawn", "launchctl", "list")
        found = re.search(rf"^(\d{{1,9}})\t\S+\tUIKitApplication:{re.escape(app_id)}\[", jobs, re.MULTILINE)
        return int(found[1]) if found else 0

    async def read_crash_report(self, app_id: str, pid: int) -> str:
        return await simctl_logs.read_crash_report(self.simctl, app_id, pid) if pid else ""

    async def read_foreground_app(self) -> str:
        return await (self._foreground or super().read_foreground_app)()

    async def launch_app(self, app_id: str) -> int | None:
        for delay in (*_LAUNCH_RETRY_SECONDS, None):
            result = await self.simctl.try_run("launch", app_id, timeout=LAUNCH_TIMEOUT_SECONDS)
            if not has_failed(result):
                return int(found[1]) if (found := re.search(r": (\d{1,9})\s*$", result.text)) else None
            if not await self.is_installed(app_id):
                raise create_not_installed_error(app_id)
            if delay is None or not stderr_contains(result, "FBSOpenApplicationServiceErrorDomain"):
                break
            await asyncio.sleep(delay)
        raise create_command_error("simctl launch", result, "Check that it was built for the simulator and this iOS.")

    async def terminate_app(self, app_id: str) -> None:
        result = await self.simctl.try_run("terminate", app_id)
        if has_failed(result) and not stderr_contains(result, "found nothing to terminate"):
            raise create_command_error("simctl terminate", result)

    async def clear_data(self, app_id: str) -> None:
        if not self._has_file_access:
            cause = "its host cannot delete an app's files."
            raise create_unsupported_error(Capability.CAPABILITY_APPS, cause, "Uninstall the app and install it again.")
        container = (await self.simctl.run("get_app_container", app_id, "data")).strip()
        if not _DATA_CONTAINER.fullmatch(container):
            raise create_action_error(f"{app_id} has no data container of its own, so nothing was deleted.")
        # Otherwise cfprefsd would write its cached copy back. This fails if the app has no preferences.
        await self.simctl.try_run("spawn", "defaults", "delete", f"{container}/Library/Preferences/{app_id}")
        # Apps require Documents, tmp and these two directories, and the system owns the top-level metadata file.
        library = f"*/{Path(container).name}/Library"
        preserved = ("!", "-path", f"{library}/Caches", "!", "-path", f"{library}/Preferences")
        argv = ["find", container, "-mindepth", "2", *preserved, "-delete"]
        result = await self.simctl.runner.run(argv, timeout=LAUNCH_TIMEOUT_SECONDS)
        if result.exit_code:
            raise create_command_error("find -delete", result)
        await self.simctl.run("privacy", "reset", "all", app_id)

    async def uninstall_app(self, app_id: str) -> None:
        await self.simctl.run("uninstall", app_id, timeout=LAUNCH_TIMEOUT_SECONDS)

    async def install_app(self, path: Path, app_id: str) -> None:
        async with self.simctl.runner.stage_file(path) as staged:
            await self.simctl.run("install", staged, timeout=commands.INSTALL_TIMEOUT_SECONDS)

    @asynccontextmanager
    async def follow_logs(self, app_id: str) -> AsyncIterator[AsyncIterator[LogLine]]:
        # Log records have the executable's name but no bundle id.
        executable = parse_openstep(await self.simctl.run("appinfo", app_id)).get("CFBundleExecutable")
        if not isinstance(executable, str):
            raise create_not_installed_error(app_id)
        async with simctl_logs.follow_logs(self.simctl, app_id, executable) as lines:
            yield lines
