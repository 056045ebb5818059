"""The base class of device drivers. A driver only sends commands: `DeviceActions` validates and reads back."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from simmux.v1.action_pb2 import App, Location, LogLine, Permission, PermissionState, Settings
from simmux.v1.device_pb2 import Capability, Orientation
from simmux_daemon.core.errors import Reason, SimmuxError, create_unsupported_error


def create_not_installed_error(app_id: str) -> SimmuxError:
    return SimmuxError(
        Reason.REASON_APP_NOT_INSTALLED,
        f"{app_id} is not installed on this device.",
        "Check the id, or install the app with `simmux app install PATH`.",
        app_id=app_id,
    )


def create_action_error(message: str, remedy: str = "") -> SimmuxError:
    return SimmuxError(Reason.REASON_ACTION_FAILED, message, remedy)


class Driver:
    """A subclass overrides the methods for its `capabilities`. The constructor must not perform I/O."""

    capabilities: frozenset[Capability.ValueType] = frozenset()
    # Whether a crashed process can stay alive while the system's crash dialog is shown.
    keeps_crashed_processes = False
    # Whether `open_url` returns only after the URL's app is in the foreground.
    waits_for_links = False

    async def read_settings(self) -> Settings:
        """Return every setting that currently has a value."""
        return Settings()

    async def write_settings(self, change: Settings) -> None:
        """Apply the fields that are set in `change`. All are within `capabilities`, and none is `orientation`."""
        raise create_unsupported_error(Capability.CAPABILITY_APPEARANCE)

    async def set_orientation(self, orientation: Orientation.ValueType) -> None:
        """Set the orientation, for an input sink whose protocol cannot rotate the device."""
        raise create_unsupported_error(Capability.CAPABILITY_ROTATE)

    async def read_orientation(self) -> Orientation.ValueType:
        """Return the display's orientation, or UNSPECIFIED if only the video source reports it."""
        return Orientation.ORIENTATION_UNSPECIFIED

    async def set_location(self, location: Location | None) -> None:
        raise create_unsupported_error(Capability.CAPABILITY_LOCATION)

    async def set_permission(
        self, app_id: str, permission: Permission.ValueType, state: PermissionState.ValueType
    ) -> PermissionState.ValueType:
        """Return the state that was read back, or UNSPECIFIED if it cannot be read."""
        raise create_unsupported_error(Capability.CAPABILITY_PERMISSIONS)

    async def send_push(self, app_id: str, payload: bytes) -> None:
        raise create_unsupported_error(Capability.CAPABILITY_PUSH)

    async def read_clipboard(self) -> str:
        raise create_unsupported_error(Capability.CAPABILITY_CLIPBOARD)

    async def write_clipboard(self, text: str) -> None:
        raise create_unsupported_error(Capability.CAPABILITY_CLIPBOARD)

    async def open_url(self, url: str, expect_app: str = "") -> None:
        """`expect_app` may be used to skip a confirmation dialog, but must not change which app receives `url`."""
        raise create_unsupported_error(Capability.CAPABILITY_OPEN_URL)

    async def list_apps(self) -> list[App]:
        """Return all installed apps, including system apps."""
        raise create_unsupported_error(Capability.CAPABILITY_APPS)

    async def is_installed(self, app_id: str) -> bool:
        return any(app.id == app_id for app in await self.list_apps())

    async def read_pid(self, app_id: str) -> int | None:
        """Return the app's main pid: 0 if it is not running, None if the driver cannot determine it."""
        return None

    async def read_crash_report(self, app_id: str, pid: int) -> str:
        """Return the device's crash log for `pid`, or "". A `pid` of 0 means a process that exited during launch."""
        return ""

    async def read_foreground_app(self) -> str:
        """Return the id of the foreground app, or "" if no app has the focus."""
        raise create_unsupported_error(Capability.CAPABILITY_FOREGROUND_APP)

    async def launch_app(self, app_id: str) -> int | None:
        """Return the pid if the device reports it. Raise APP_NOT_INSTALLED for an unknown `app_id`."""
        raise create_unsupported_error(Capability.CAPABILITY_APPS)

    async def terminate_app(self, app_id: str) -> None:
        """Stop the app. It is not an error if the app is not running."""
        raise create_unsupported_error(Capability.CAPABILITY_APPS)

    async def clear_data(self, app_id: str) -> None:
        """Delete the app's data. The caller has checked that it is installed, and has terminated it."""
        raise create_unsupported_error(Capability.CAPABILITY_APPS)

    async def uninstall_app(self, app_id: str) -> None:
        raise create_unsupported_error(Capability.CAPABILITY_APPS)

    async def install_app(self, path: Path, app_id: str) -> None:
        """Install `path`, a validated `.apk` file or `.app` directory on the daemon's machine."""
        raise create_unsupported_error(Capability.CAPABILITY_INSTALL)

    def follow_logs(self, app_id: str) -> AbstractAsyncContextManager[AsyncIterator[LogLine]]:
        """Stream the app's new log lines across its restarts, with `sequence` and `time` unset."""
        raise create_unsupported_error(Capability.CAPABILITY_LOGS)

    async def type_text(self, text: str) -> None:
        """Type Unicode `text` into the focused field, or raise TEXT_UNSUPPORTED before typing anything."""
        raise SimmuxError(Reason.REASON_TEXT_UNSUPPORTED, "This device can type only US keyboard characters.")

    async def is_keyboard_visible(self) -> bool | None:
        """Return None if only the UI tree reports the keyboard's visibility."""
        return None

    async def hide_keyboard(self) -> None:
        """Return once the keyboard is hidden. It must never cause back navigation."""
        raise create_unsupported_error(Capability.CAPABILITY_KEYBOARD, "its driver cannot hide the keyboard.")

    async def read_density(self) -> float | None:
        """Return pixels per point, or None if the UI tree already uses points."""
        return None
