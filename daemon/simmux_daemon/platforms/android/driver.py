"""The Android driver, which implements device actions as adb commands."""

import re
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from simmux.v1.action_pb2 import App, Location, LogLine, Permission, PermissionState, Settings
from simmux.v1.device_pb2 import Capability, Orientation
from simmux_daemon.core.errors import create_unsupported_error
from simmux_daemon.core.process import CommandResult
from simmux_daemon.core.tasks import run_all
from simmux_daemon.device.driver import Driver, create_action_error, create_not_installed_error
from simmux_daemon.platforms import commands
from simmux_daemon.platforms.android import keyboard as adb_keyboard
from simmux_daemon.platforms.android import logs as adb_logs
from simmux_daemon.platforms.android import permissions as adb_permissions
from simmux_daemon.platforms.android import settings as adb_settings
from simmux_daemon.platforms.android.adb import Adb, has_failed
from simmux_daemon.platforms.commands import LAUNCH_TIMEOUT_SECONDS, create_command_error, get_output

ADB_CAPABILITIES = frozenset(
    {
        Capability.CAPABILITY_APPS,
        Capability.CAPABILITY_INSTALL,
        Capability.CAPABILITY_FOREGROUND_APP,
        Capability.CAPABILITY_OPEN_URL,
        Capability.CAPABILITY_LOGS,
        Capability.CAPABILITY_PERMISSIONS,
        Capability.CAPABILITY_LOCATION,
        Capability.CAPABILITY_APPEARANCE,
        Capability.CAPABILITY_TEXT_SIZE,
        Capability.CAPABILITY_REDUCE_MOTION,
        Capability.CAPABILITY_NETWORK,
        Capability.CAPABILITY_ROTATE,
        Capability.CAPABILITY_UNICODE_TEXT,
    }
)
_LAUNCHER_INTENT = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
_RECORD_PACKAGE_PATTERN = r"\w+\{\w+ u\d+ ([\w.]+)/"
_LOOPBACK_PORT = re.compile(r"(?://|%2F%2F)(?:localhost|127\.0\.0\.1)(?::|%3A)([0-9]{1,5})(?![0-9@])", re.IGNORECASE)
_INSTALL_REMEDIES = {
    "UPDATE_INCOMPATIBLE": "The installed app has another signature. Uninstall it first, which discards its data.",
    "VERSION_DOWNGRADE": "The installed app is newer. Uninstall it first, which discards its data.",
    "NO_MATCHING_ABIS": "Build it for this device's processor: arm64-v8a or x86_64.",
    "INSUFFICIENT_STORAGE": "Free some space on the device.",
    "OLDER_SDK": "Use a device with a newer Android, or lower the app's minSdk.",
    "NO_CERTIFICATES": "Sign the APK. A debug build is signed already.",
    "MISSING_SPLIT": "This is one part of a split app. Build a universal APK.",
}


class AdbDriver(Driver):
    keeps_crashed_processes = True
    waits_for_links = True

    def __init__(self, adb: Adb, *, has_file_access: bool = True) -> None:
        """`has_file_access` is false for a machine on which simmux can run only adb."""
        self.adb = adb
        self._has_file_access = has_file_access
        self.capabilities = ADB_CAPABILITIES - (set() if has_file_access else {Capability.CAPABILITY_INSTALL})

    async def read_settings(self) -> Settings:
        return await adb_settings.read_settings(self.adb)

    async def write_settings(self, change: Settings) -> None:
        await adb_settings.write_settings(self.adb, change)

    async def set_orientation(self, orientation: Orientation.ValueType) -> None:
        await adb_settings.set_orientation(self.adb, orientation)

    async def read_orientation(self) -> Orientation.ValueType:
        return await adb_settings.read_orientation(self.adb)

    async def read_panel_offset(self) -> int:
        return await adb_settings.read_panel_offset(self.adb)

    async def set_location(self, location: Location | None) -> None:
        if not self.adb.is_emulator:
            raise create_unsupported_error(Capability.CAPABILITY_LOCATION, "only an emulator's location can be set.")
        if location is None:
            cause = "an emulator cannot clear its location."
            raise create_unsupported_error(Capability.CAPABILITY_LOCATION, cause, "Set another one.")
        await self.adb.run_console("geo", "fix", f"{location.longitude:.7f}", f"{location.latitude:.7f}")

    async def set_permission(
        self, app_id: str, permission: Permission.ValueType, state: PermissionState.ValueType
    ) -> PermissionState.ValueType:
        return await adb_permissions.set_permission(self.adb, app_id, permission, state)

    async def open_url(self, url: str, expect_app: str = "") -> None:
        if self._has_file_access and (port_match := _LOOPBACK_PORT.search(url)):
            # A loopback URL refers to a development server on the host, so forward its port from the device.
            await self.adb.reverse_port(int(port_match[1]))
        view_intent = ("-a", "android.intent.action.VIEW", "-d", url)
        result = await self.adb.try_shell("am", "start", "-W", *view_intent, timeout=LAUNCH_TIMEOUT_SECONDS)
        if "unable to resolve Intent" in get_output(result):
            raise commands.create_url_error(url)
        if has_failed(result):
            raise create_command_error("am start", result, "The app's activity may not be exported.", omit_output=True)

    async def list_apps(self) -> list[App]:
        packages, user_packages = await run_all(self._list_packages(), self._list_packages("-3"))
        return [App(id=package, system=package not in user_packages) for package in packages]

    async def is_installed(self, app_id: str) -> bool:
        result = await self.adb.try_shell("pm", "path", app_id)
        # A missing app produces no output, whereas a device that is still booting prints an error.
        if has_failed(result) and get_output(result):
            raise create_command_error("pm path", result)
        return "package:" in result.text

    async def read_pid(self, app_id: str) -> int:
        return next(iter(await adb_logs.read_pids(self.adb, app_id)), 0)

    async def read_crash_report(self, app_id: str, pid: int) -> str:
        return await adb_logs.read_crash_report(self.adb, app_id, pid)

    async def read_foreground_app(self) -> str:
        windows = await self.adb.run_shell("dumpsys", "window")
        for key in ("mCurrentFocus", "mFocusedApp"):
            if found := re.search(f"{key}={_RECORD_PACKAGE_PATTERN}", windows):
                return found[1]
        activities = await self.adb.run_shell("dumpsys", "activity", "activities")
        return found[1] if (found := re.search(f"topResumedActivity={_RECORD_PACKAGE_PATTERN}", activities)) else ""

    async def launch_app(self, app_id: str) -> None:
        # `monkey` would be simpler, but launches nothing on an emulator without hardware keys.
        resolved = await self.adb.try_shell("cmd", "package", "resolve-activity", "--brief", *_LAUNCHER_INTENT, app_id)
        component = resolved.text.strip().rpartition("\n")[2].strip()
        if not component.startswith(f"{app_id}/"):
            component = await self._find_launcher_activity(app_id)
        # With the launcher's intent, a running app resumes in its current state.
        intent = (*_LAUNCHER_INTENT, "-n", component)
        await self.adb.run_shell("am", "start", "-W", *intent, timeout=LAUNCH_TIMEOUT_SECONDS)

    async def terminate_app(self, app_id: str) -> None:
        await self.adb.run_shell("am", "force-stop", app_id)

    async def clear_data(self, app_id: str) -> None:
        _require_success("pm clear", await self.adb.try_shell("pm", "clear", app_id))

    async def uninstall_app(self, app_id: str) -> None:
        # `adb uninstall` waits for a missing device, whereas `adb shell` fails at once.
        result = await self.adb.try_shell("pm", "uninstall", app_id, timeout=LAUNCH_TIMEOUT_SECONDS)
        _require_success("pm uninstall", result)

    async def install_app(self, path: Path, app_id: str) -> None:
        result = await self.adb.install_apk(path, commands.INSTALL_TIMEOUT_SECONDS)
        remedy = next((remedy for code, remedy in _INSTALL_REMEDIES.items() if code in get_output(result)), "")
        _require_success("adb install", result, remedy)

    def follow_logs(self, app_id: str) -> AbstractAsyncContextManager[AsyncIterator[LogLine]]:
        return adb_logs.follow_logs(self.adb, app_id)

    async def type_text(self, text: str) -> None:
        await adb_keyboard.type_text(self.adb, text)

    async def is_keyboard_visible(self) -> bool | None:
        return await adb_keyboard.is_keyboard_visible(self.adb)

    async def hide_keyboard(self) -> None:
        await adb_keyboard.hide_keyboard(self.adb)

    async def read_density(self) -> float:
        # An override is printed after the physical density.
        if not (found := re.findall(r"density: ([1-9]\d{1,3})\b", await self.adb.run_shell("wm", "density"))):
            raise create_action_error("`wm density` reported no density.")
        return int(found[-1]) / 160

    async def _list_packages(self, *flags: str) -> set[str]:
        output = await self.adb.run_shell("pm", "list", "packages", *flags)
        return set(re.findall(r"^package:(\S+)", output, re.MULTILINE))

    async def _find_launcher_activity(self, app_id: str) -> str:
        """With several launcher activities, as LeakCanary adds, the intent resolves to the system's chooser."""
        if not await self.is_installed(app_id):
            raise create_not_installed_error(app_id)
        listed = await self.adb.try_shell("cmd", "package", "query-activities", "--brief", *_LAUNCHER_INTENT, app_id)
        if not (components := [word for word in listed.text.split() if word.startswith(f"{app_id}/")]):
            raise create_action_error(f"{app_id} has no launcher activity.", "Open it with a deep link.")
        return min(components, key=lambda component: "leakcanary" in component)


def _require_success(command: str, result: CommandResult, remedy: str = "") -> None:
    if result.exit_code or "Success" not in result.text.split():
        raise create_command_error(command, result, remedy)
