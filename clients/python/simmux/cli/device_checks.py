"""The checks of `simmux selftest`. They use only the API, so they run on a device of any host."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from simmux import gestures
from simmux.client import Client
from simmux.enums import get_enum_name
from simmux.errors import SimmuxError
from simmux.v1 import action_pb2 as actions
from simmux.v1 import automation_pb2 as verbs
from simmux.v1 import screen_pb2
from simmux.v1.device_pb2 import Capability, Device, Orientation
from simmux.v1.errors_pb2 import Reason

# Each has a text field on its first screen. The last is the demo phones' own app.
SYSTEM_APPS = ("com.android.settings", "com.apple.Preferences", "dev.simmux.demo")
UNICODE_SAMPLE = "Zoë 日本語 🙂"
STREAM_TIMEOUT_SECONDS = 60
_BACKSPACE = gestures.press(42)
# Maps a field of Settings to its capability and two values. Network is omitted: it could disconnect the device.
_SETTING_VALUES: dict[str, tuple[str, int, int]] = {
    "appearance": ("appearance", actions.APPEARANCE_DARK, actions.APPEARANCE_LIGHT),
    "text_size": ("text_size", actions.TEXT_SIZE_EXTRA_LARGE, actions.TEXT_SIZE_LARGE),
    "reduce_motion": ("reduce_motion", True, False),
    "increase_contrast": ("increase_contrast", True, False),
    "reduce_transparency": ("accessibility_toggles", True, False),
    "color_filter": ("color_filter", actions.COLOR_FILTER_GRAYSCALE, actions.COLOR_FILTER_NONE),
    "liquid_glass": ("liquid_glass", actions.LIQUID_GLASS_TINTED, actions.LIQUID_GLASS_CLEAR),
}


class CheckFailedError(Exception):
    """Its message is written to the report, so it quotes nothing from the device."""


class CheckSkippedError(Exception):
    pass


@dataclass(frozen=True)
class Check:
    name: str
    # The lower-case names of the capabilities that it exercises, and of those that it also needs.
    capabilities: tuple[str, ...]
    run: Callable[[], str]
    prerequisites: tuple[str, ...] = ()


class DeviceChecks:
    """Each check returns its finding. Before it changes anything, it adds the restoration to `cleanup`."""

    def __init__(self, client: Client, device: Device, app_id: str, cleanup: ExitStack) -> None:
        self.capabilities = {get_enum_name(Capability, value).replace("-", "_") for value in device.capabilities}
        self._client, self._device, self._app_id, self._cleanup = client, device, app_id, cleanup
        self._actions, self._verbs, self._name = client.action_service, client.automation_service, device.name
        self._has_saved_app_state = False
        self._original_settings: dict[str, int] = {}

    def list_checks(self) -> Iterator[Check]:
        yield Check("first frame", ("video",), self._check_first_frame)
        yield Check("screenshot", ("video",), self._check_screenshot)
        yield Check("launch", ("apps",), self._check_launch)
        yield Check("foreground app", ("foreground_app",), self._check_foreground_app, ("apps",))
        yield Check("tree", ("ui_tree",), self._check_tree)
        yield Check("logs", ("logs",), self._check_logs, ("apps",))
        field_prerequisites = ("apps", "ui_tree", "touch", "keyboard")
        yield Check("tap and type", ("touch", "keyboard"), partial(self._check_text, "a1"), field_prerequisites)
        yield Check("Unicode text", ("unicode_text",), partial(self._check_text, UNICODE_SAMPLE), field_prerequisites)
        for orientation in (*Orientation.values()[2:], Orientation.ORIENTATION_PORTRAIT):
            name = f"tap in {get_enum_name(Orientation, orientation)}"
            yield Check(name, ("rotate",), partial(self._check_rotation, orientation), field_prerequisites)
        yield Check("home button", ("button_home",), self._check_home_button, ("apps", "foreground_app"))
        yield Check("clipboard", ("clipboard",), self._check_clipboard)
        for field, (capability, *values) in _SETTING_VALUES.items():
            yield Check(field.replace("_", " "), (capability,), partial(self._check_setting, field, values))

    def _check_first_frame(self) -> str:
        call = self._client.screen_service.Watch(
            screen_pb2.WatchRequest(device=self._name), timeout=STREAM_TIMEOUT_SECONDS
        )
        video_format = screen_pb2.Format()
        with self._client.stream(call) as responses:
            for response in responses:
                if response.HasField("format"):
                    video_format = response.format
                elif response.frame.keyframe and not response.frame.provisional:
                    return f"{video_format.codec}, {video_format.width}x{video_format.height}"
        raise CheckFailedError("The stream ended without a keyframe.")

    def _check_screenshot(self) -> str:
        image = self._client.screenshot(self._name)
        return f"{image.width}x{image.height}"

    def _check_launch(self) -> str:
        self._restart_app()
        return self._app_id

    def _check_foreground_app(self) -> str:
        self._restart_app()
        if self._get_foreground_app() != self._app_id:
            raise CheckFailedError(f"{self._app_id} was launched, but is not reported in the foreground.")
        return self._app_id

    def _check_tree(self) -> str:
        if not (element_count := len(self._take_snapshot().elements)):
            raise CheckFailedError("The tree has no elements.")
        return f"{element_count} elements"

    def _check_logs(self) -> str:
        self._restart_app()
        request = actions.WatchLogsRequest(device=self._name, app_id=self._app_id)
        with self._client.stream(self._actions.WatchLogs(request, timeout=STREAM_TIMEOUT_SECONDS)) as responses:
            # The first response has only buffered lines, and a launch writes new ones.
            next(responses)
            self._restart_app()
            for response in responses:
                if response.HasField("problem"):
                    raise SimmuxError.from_proto(response.problem)
                if response.lines:
                    return "received a line"
        raise CheckFailedError("The log ended without a line.")

    def _check_rotation(self, orientation: Orientation.ValueType) -> str:
        self._restart_app()
        try:
            self._update_setting("orientation", orientation)
        except SimmuxError as error:
            # Stock phones never show an app upside down. A tap must hit its target in that position too.
            if (orientation, error.reason) != (
                Orientation.ORIENTATION_PORTRAIT_UPSIDE_DOWN,
                Reason.REASON_ACTION_FAILED,
            ):
                raise
            return f"{self._check_text('a1')}; the app did not rotate"
        return self._check_text("a1")

    def _check_text(self, text: str) -> str:
        """Tap a field and type into it. Only a tap that hit the field makes `text` readable there."""
        self._restart_app()
        snapshot = self._take_snapshot()
        field = _find_field(snapshot)
        self._verbs.Tap(verbs.TapRequest(device=self._name, target=field.uid))
        is_verified = self._verbs.Type(verbs.TypeRequest(device=self._name, text=text)).verified
        self._client.send_input(self._name, *_BACKSPACE * len(text))
        self._verbs.Key(verbs.KeyRequest(device=self._name, action=verbs.KEY_ACTION_HIDE))
        if field.kind != "field":
            # Android's search screen belongs to another package, so it would survive the next restart.
            self._verbs.Back(verbs.BackRequest(device=self._name))
        if not is_verified:
            raise CheckFailedError("The text could not be read back from the field.")
        return f"read back, on a {snapshot.width:.0f}x{snapshot.height:.0f} screen"

    def _check_home_button(self) -> str:
        self._restart_app()
        self._verbs.Key(verbs.KeyRequest(device=self._name, action=verbs.KEY_ACTION_HOME))
        if self._get_foreground_app() == self._app_id:
            raise CheckFailedError(f"{self._app_id} is still in the foreground.")
        return "left the app"

    def _check_clipboard(self) -> str:
        request = actions.GetClipboardRequest(device=self._name)
        original_text = self._actions.GetClipboard(request).text
        if not original_text and self._device.physical:
            raise CheckSkippedError("the clipboard has no text, and other content could not be restored")
        self._cleanup.callback(self._set_clipboard, original_text)
        self._set_clipboard(UNICODE_SAMPLE)
        if self._actions.GetClipboard(request).text != UNICODE_SAMPLE:
            raise CheckFailedError("The clipboard returned other text than was set.")
        return "read back"

    def _check_setting(self, field: str, values: list[int]) -> str:
        current_value = self._read_setting(field)
        if self._device.physical:
            # The API reports the nearest value, so a scheduled dark mode or a custom scale could not be restored.
            return "read only, on a physical phone"
        value = next(value for value in values if value != current_value)
        self._update_setting(field, value)
        if self._read_setting(field) != value:
            raise CheckFailedError("The device reports another value than was set.")
        return "read back"

    def _read_setting(self, field: str) -> int:
        settings = self._actions.GetSettings(actions.GetSettingsRequest(device=self._name)).settings
        if not settings.HasField(field):  # type: ignore[arg-type]
            raise CheckSkippedError(f"the device does not report its {field}, so it could not be restored")
        return getattr(settings, field)  # type: ignore[no-any-return]

    def _update_setting(self, field: str, value: int) -> None:
        if field not in self._original_settings:
            self._original_settings[field] = self._read_setting(field)
            self._cleanup.callback(self._update_setting, field, self._original_settings[field])
        request = actions.UpdateSettingsRequest(device=self._name)
        setattr(request.settings, field, value)
        self._actions.UpdateSettings(request)

    def _set_clipboard(self, text: str) -> None:
        self._actions.SetClipboard(actions.SetClipboardRequest(device=self._name, text=text))

    def _take_snapshot(self) -> verbs.SnapshotResponse:
        return self._verbs.Snapshot(verbs.SnapshotRequest(device=self._name, elements=True))

    def _get_foreground_app(self) -> str:
        return self._actions.GetForegroundApp(actions.GetForegroundAppRequest(device=self._name)).app_id

    def _restart_app(self) -> None:
        if not self._has_saved_app_state:
            listing = self._actions.ListApps(actions.ListAppsRequest(device=self._name, include_system=True))
            installed = {app.id for app in listing.apps}
            self._app_id = self._app_id or next((app_id for app_id in SYSTEM_APPS if app_id in installed), "")
            if not self._app_id:
                raise CheckSkippedError("the Settings app is not installed; name another with --app")
            previous_app = self._get_foreground_app() if "foreground_app" in self.capabilities else ""
            self._cleanup.callback(self._restore_app, previous_app if previous_app in installed else "")
            self._has_saved_app_state = True
        self._verbs.App(verbs.AppRequest(device=self._name, action=verbs.APP_ACTION_RELAUNCH, bundle_id=self._app_id))

    def _restore_app(self, previous_app: str) -> None:
        self._actions.TerminateApp(actions.TerminateAppRequest(device=self._name, app_id=self._app_id))
        if previous_app and ("foreground_app" not in self.capabilities or self._get_foreground_app() != previous_app):
            self._actions.LaunchApp(actions.LaunchAppRequest(device=self._name, app_id=previous_app))


def _find_field(snapshot: verbs.SnapshotResponse) -> verbs.Element:
    """Return the first text field, or else the button that opens Android's search screen."""
    visible = [e for e in snapshot.elements if not {"password", "offscreen", "covered", "disabled"} & set(e.states)]
    fields = [element for element in visible if element.kind == "field"]
    fields += [element for element in visible if "search" in element.identifier.casefold()]
    if not fields:
        raise CheckFailedError("The app's first screen has no text field. Name another app with --app.")
    return fields[0]
