"""The actions of one running device. Each validates its arguments, calls the driver, and reads the result back."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from simmux.enums import get_enum_name
from simmux.v1.action_pb2 import App, AppState, AppStatus, Location, Permission, PermissionState, Settings
from simmux.v1.device_pb2 import Capability, Progress
from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.actions import uploads, validation
from simmux_daemon.actions.logs import DeviceLogs
from simmux_daemon.actions.redaction import Secrets
from simmux_daemon.actions.status import AppStatusTracker
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error
from simmux_daemon.core.tasks import enforce_timeout, run_all
from simmux_daemon.device import setting_names
from simmux_daemon.device.driver import Driver, create_action_error, create_not_installed_error
from simmux_daemon.device.readback import read_until
from simmux_daemon.device.running import RunningDevice
from simmux_daemon.screen.screen import Screen

READ_BACK_SECONDS = 3.0
# The maximum wait for a URL to change the foreground app. The foreground app may itself handle the URL.
APP_SWITCH_SECONDS = 1.0
ORIENTATION_TIMEOUT_SECONDS = 2.0
MAX_CONCURRENT_INSTALLS = 4

_CAPABILITY_OF_SETTING = {
    "appearance": Capability.CAPABILITY_APPEARANCE,
    "text_size": Capability.CAPABILITY_TEXT_SIZE,
    "orientation": Capability.CAPABILITY_ROTATE,
    "reduce_motion": Capability.CAPABILITY_REDUCE_MOTION,
    "increase_contrast": Capability.CAPABILITY_INCREASE_CONTRAST,
    "reduce_transparency": Capability.CAPABILITY_ACCESSIBILITY_TOGGLES,
    "show_borders": Capability.CAPABILITY_ACCESSIBILITY_TOGGLES,
    "voice_over": Capability.CAPABILITY_ACCESSIBILITY_TOGGLES,
    "color_filter": Capability.CAPABILITY_COLOR_FILTER,
    "liquid_glass": Capability.CAPABILITY_LIQUID_GLASS,
    "network": Capability.CAPABILITY_NETWORK,
}
_RUNNING_STATES = (AppState.APP_STATE_RUNNING, AppState.APP_STATE_FOREGROUND)


class DeviceActions:
    def __init__(
        self,
        device: RunningDevice,
        screen: Screen,
        upload_directory: Path | None = None,
        read_back_seconds: float = READ_BACK_SECONDS,
        secrets: Secrets | None = None,
    ) -> None:
        """`secrets` carries over the values that were typed during the device's earlier boots."""
        self.driver = device.backend.driver or Driver()
        # Incremented at the start and the end of each change, so that earlier reads can be invalidated.
        self.revision = 0
        # Typed secrets, which are masked wherever the app displays or logs them.
        self.secrets = secrets or Secrets()
        self._device = device
        self._screen = screen
        self._upload_directory = upload_directory
        self._read_back_seconds = read_back_seconds
        self._logs = DeviceLogs(self.driver)
        self._tracker = AppStatusTracker(self.driver)
        self._install_count = 0
        self._locks: dict[Capability.ValueType, asyncio.Lock] = {}

    @property
    def logs(self) -> DeviceLogs:
        self._device.require_capability(Capability.CAPABILITY_LOGS)
        return self._logs

    async def close(self, cause: SimmuxError) -> None:
        await self._logs.close(cause)

    async def read_settings(self) -> Settings:
        settings, orientation = await run_all(self.driver.read_settings(), self._read_orientation())
        settings.MergeFrom(orientation)
        return settings

    async def update_settings(self, change: Settings) -> Settings:
        fields = [field.name for field, _ in change.ListFields()]
        if not fields:
            remedy = f"The settings are: {', '.join(setting_names.SETTING_KEYS)}."
            raise create_invalid_error("No setting was given.", remedy)
        setting_names.check_settings(change)
        async with self._lock_for_change(*(_CAPABILITY_OF_SETTING[field] for field in fields)):
            driver_change = Settings.FromString(change.SerializeToString())
            driver_change.ClearField("orientation")
            if driver_change.ListFields():
                await self.driver.write_settings(driver_change)
            if change.HasField("orientation"):
                await self._screen.input.send([InputEvent(rotate=change.orientation)])
            actual = await self._read_back(self.read_settings, lambda actual: not _describe_differences(change, actual))
        if differences := _describe_differences(change, actual):
            is_rotation_blocked = change.HasField("orientation") and change.orientation != actual.orientation
            remedy = "The foreground app may not allow that orientation." if is_rotation_blocked else ""
            raise create_action_error(" ".join(differences), remedy)
        return actual

    async def set_location(self, location: Location | None) -> None:
        if location is not None:
            validation.validate_location(location)
        async with self._lock_for_change(Capability.CAPABILITY_LOCATION):
            await self.driver.set_location(location)

    async def set_permission(
        self, app_id: str, permission: Permission.ValueType, state: PermissionState.ValueType
    ) -> PermissionState.ValueType:
        if permission not in Permission.values()[1:] or state not in PermissionState.values()[1:]:
            raise create_invalid_error("Name a permission, and whether to allow, deny or reset it.")
        async with self._lock_for_change(Capability.CAPABILITY_PERMISSIONS):
            app_id = await self._require_installed(app_id)
            actual = await self.driver.set_permission(app_id, permission, state)
        if actual and actual != state:
            name, actual_value = get_enum_name(Permission, permission), get_enum_name(PermissionState, actual)
            remedy = "The system may have fixed it."
            raise create_action_error(f"The permission '{name}' of {app_id} reads back as {actual_value}.", remedy)
        return actual

    async def send_push(self, app_id: str, payload: str) -> None:
        encoded = validation.encode_push_payload(payload)
        async with self._lock_for_change(Capability.CAPABILITY_PUSH):
            await self.driver.send_push(await self._require_installed(app_id), encoded)

    async def read_clipboard(self) -> str:
        self._device.require_capability(Capability.CAPABILITY_CLIPBOARD)
        text = await self.driver.read_clipboard()
        validation.validate_clipboard(text)
        return self.secrets.mask(text)

    async def set_clipboard(self, text: str) -> None:
        validation.validate_clipboard(text)
        async with self._lock_for_change(Capability.CAPABILITY_CLIPBOARD):
            await self.driver.write_clipboard(text)
            if await self._read_back(self.driver.read_clipboard, lambda actual: actual == text) != text:
                remedy = "Check that its host has a UTF-8 locale."
                raise create_action_error("The clipboard reads back as other text.", remedy)

    async def open_url(self, url: str, expect_app: str = "") -> str:
        url = validation.validate_url(url)
        reports_foreground = Capability.CAPABILITY_FOREGROUND_APP in self.driver.capabilities
        read_foreground = self._tracker.read_foreground_app
        async with self._lock_for_change(Capability.CAPABILITY_OPEN_URL):
            expect_app = expect_app and await self._require_installed(expect_app)
            before = "" if self.driver.waits_for_links else await read_foreground()
            await self.driver.open_url(url, expect_app)
            if not reports_foreground:
                return ""
            # The previous foreground app may have handled the URL, or may be about to be replaced.
            timeout = 0 if self.driver.waits_for_links else min(APP_SWITCH_SECONDS, self._read_back_seconds)
            actual = await read_until(read_foreground, lambda actual: actual not in ("", before), timeout)
            if expect_app in ("", actual):
                return actual
            actual = await self._read_back(read_foreground, lambda actual: actual == expect_app)
        if actual != expect_app:
            message = f"The link was opened, and {actual or 'no app'} is in front instead of {expect_app}."
            remedy = "Check that the app registers this scheme or domain, and whether a dialog is on the screen."
            raise SimmuxError(Reason.REASON_NOT_SATISFIED, message, remedy)
        return actual

    async def list_apps(self, include_system: bool = False) -> list[App]:
        self._device.require_capability(Capability.CAPABILITY_APPS)
        apps = [app for app in await self.driver.list_apps() if include_system or not app.system]
        return sorted(apps, key=lambda app: app.id)

    async def read_foreground_app(self) -> str:
        self._device.require_capability(Capability.CAPABILITY_FOREGROUND_APP)
        return await self.driver.read_foreground_app()

    async def read_app_status(self, app_id: str) -> AppStatus:
        self._device.require_capability(Capability.CAPABILITY_APPS)
        status = await self._tracker.read_status(validation.validate_app_id(app_id))
        status.crash_report = self.secrets.mask(status.crash_report)
        return status

    async def launch_app(self, app_id: str, restart: bool = False) -> AppStatus:
        app_id = validation.validate_app_id(app_id)
        launched_states = [AppState.APP_STATE_FOREGROUND, AppState.APP_STATE_CRASHED]
        if Capability.CAPABILITY_FOREGROUND_APP not in self.driver.capabilities:
            launched_states += [AppState.APP_STATE_RUNNING, AppState.APP_STATE_UNSPECIFIED]
        async with self._lock_for_change(Capability.CAPABILITY_APPS):
            if restart:
                await self._terminate_and_verify(await self._require_installed(app_id))
            self._tracker.record_launch(app_id, await self.driver.launch_app(app_id) or 0)
            status = await self._poll_status(app_id, lambda state: state in launched_states)
        if status.state == AppState.APP_STATE_CRASHED:
            message = f"{app_id} crashed as it started:\n{status.crash_report}"
            raise SimmuxError(Reason.REASON_APP_CRASHED, message, app_id=app_id)
        if status.state in (AppState.APP_STATE_STOPPED, AppState.APP_STATE_NOT_INSTALLED):
            remedy = "Run `simmux logs start`, and launch it again."
            raise create_action_error(f"{app_id} ended as soon as it started.", remedy)
        return status

    async def terminate_app(self, app_id: str) -> AppStatus:
        async with self._lock_for_change(Capability.CAPABILITY_APPS):
            return await self._terminate_and_verify(validation.validate_app_id(app_id))

    async def reset_app(self, app_id: str) -> AppStatus:
        async with self._lock_for_change(Capability.CAPABILITY_APPS):
            status = await self._terminate_and_verify(validation.validate_app_id(app_id))
            await self.driver.clear_data(status.app_id)
            return status

    async def uninstall_app(self, app_id: str) -> None:
        async with self._lock_for_change(Capability.CAPABILITY_APPS):
            app_id = await self._require_installed(app_id)
            self._tracker.discard_state(app_id)
            await self.driver.uninstall_app(app_id)
            if await self._poll_installed(app_id, False):
                remedy = "An app that came with the system cannot be removed."
                raise create_action_error(f"{app_id} is still installed.", remedy)

    async def install_app(
        self, chunks: AsyncIterator[bytes], size: int = 0, on_progress: Callable[[Progress], None] = lambda _: None
    ) -> App:
        self._device.require_capability(Capability.CAPABILITY_INSTALL)
        if self._install_count >= MAX_CONCURRENT_INSTALLS:
            remedy = "Wait for one to end."
            raise create_limit_error("The number of concurrent installs", MAX_CONCURRENT_INSTALLS, remedy)
        self._install_count += 1
        try:
            async with (
                uploads.receive_build(chunks, size, self._device.info.platform, self._upload_directory) as build,
                self._lock_for_change(Capability.CAPABILITY_INSTALL),
            ):
                on_progress(Progress(message=f"Installing {build.app.id}"))
                self._tracker.discard_state(build.app.id)
                await self.driver.install_app(build.path, build.app.id)
                if not await self._poll_installed(build.app.id, True):
                    raise create_action_error(f"The device accepted the build, and does not list {build.app.id}.")
                return build.app
        finally:
            self._install_count -= 1

    @asynccontextmanager
    async def _lock_for_change(self, *capabilities: Capability.ValueType) -> AsyncIterator[None]:
        """Serialize changes of one kind, so that one does not read back the result of another."""
        for capability in capabilities:
            self._device.require_capability(capability)
        async with self._locks.setdefault(min(capabilities), asyncio.Lock()):
            self.revision += 1
            try:
                yield
            finally:
                self.revision += 1

    async def _read_orientation(self) -> Settings:
        if Capability.CAPABILITY_ROTATE in self._device.info.capabilities:
            # A failure to read the orientation must not hide the other settings.
            with suppress(SimmuxError):
                if orientation := await self.driver.read_orientation():
                    return Settings(orientation=orientation)
                async with enforce_timeout(ORIENTATION_TIMEOUT_SECONDS, "Reading the orientation"):
                    return Settings(orientation=(await self._screen.get_geometry()).orientation or None)
        return Settings()

    async def _require_installed(self, app_id: str) -> str:
        """Check explicitly, because most tools exit successfully for an unknown app."""
        app_id = validation.validate_app_id(app_id)
        if not await self.driver.is_installed(app_id):
            raise create_not_installed_error(app_id)
        return app_id

    async def _read_back[T](self, read: Callable[[], Awaitable[T]], is_expected: Callable[[T], object]) -> T:
        return await read_until(read, is_expected, self._read_back_seconds)

    async def _poll_installed(self, app_id: str, expected: bool) -> bool:
        return await self._read_back(lambda: self.driver.is_installed(app_id), lambda actual: actual == expected)

    async def _poll_status(self, app_id: str, is_expected: Callable[[AppState.ValueType], bool]) -> AppStatus:
        return await self._read_back(lambda: self._tracker.read_status(app_id), lambda it: is_expected(it.state))

    async def _terminate_and_verify(self, app_id: str) -> AppStatus:
        await self.driver.terminate_app(app_id)
        self._tracker.discard_state(app_id)
        status = await self._poll_status(app_id, lambda state: state not in _RUNNING_STATES)
        if status.state == AppState.APP_STATE_NOT_INSTALLED:
            raise create_not_installed_error(app_id)
        if status.state in _RUNNING_STATES:
            raise create_action_error(f"{app_id} is still running.", "The system restarts some of its own apps.")
        return status


def _describe_differences(requested: Settings, settings: Settings) -> list[str]:
    actual = setting_names.describe_settings(settings)
    return [
        f"{key} was set to {value}, and "
        + (f"reads back as {actual[key]}." if key in actual else "cannot be read back.")
        for key, value in setting_names.describe_settings(requested).items()
        if actual.get(key) != value
    ]
