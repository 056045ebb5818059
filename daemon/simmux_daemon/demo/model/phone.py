"""One virtual phone: its power state, apps and input, and the resulting scene."""

import itertools
import time
from collections import deque
from dataclasses import replace
from typing import Literal

from simmux_daemon.demo.graphics.view import Box, Rect, Scene, View
from simmux_daemon.demo.model import chrome
from simmux_daemon.demo.model.app import DemoApp
from simmux_daemon.demo.model.keyboard import Keyboard
from simmux_daemon.demo.model.screens import build_app_window
from simmux_daemon.demo.model.spec import PhoneSpec
from simmux_daemon.demo.model.system import (
    DEFAULT_SETTINGS,
    DEMO_APP,
    LAUNCHER,
    App,
    ChangeNotifier,
    Log,
    Settings,
    create_demo_app,
    create_preinstalled_apps,
)
from simmux_daemon.demo.model.touch import TouchTracker
from simmux_daemon.demo.model.widgets import DARK, LIGHT, WHITE, UiBuilder

MAX_INPUT_RECORDS = 10_000
MAX_PUSH_RECORDS = 100
BANNER_SECONDS = 4
EDGE_WIDTH = 20
_SHIFTED = dict(zip("1234567890-=[]\\;'`,./", '!@#$%^&*()_+{}|:"~<>?', strict=True))

TouchAction = Literal["down", "move", "up"]


class Phone:
    """After assigning an attribute directly, call `notify_change`."""

    def __init__(self, spec: PhoneSpec) -> None:
        self.spec = spec
        self.booted = False
        self.last_used_at: float | None = None
        self.serial: str | None = None
        self.changes = ChangeNotifier()
        self.log = Log()
        self.inputs: deque[dict[str, object]] = deque(maxlen=MAX_INPUT_RECORDS)
        self.tree_reads = 0
        self.ui_automation_client: object = None
        self._pids = itertools.count(4200)
        self._scene: Scene | None = None
        self._erase_data()
        self._reset_volatile_state()

    def _erase_data(self) -> None:
        self.settings = Settings(DEFAULT_SETTINGS[self.spec.platform])
        self.apps = create_preinstalled_apps(self.spec.platform)
        self.location: tuple[float, float] | None = None
        self.pushes: deque[object] = deque(maxlen=MAX_PUSH_RECORDS)
        self.files: dict[str, bytes] = {}

    def _reset_volatile_state(self) -> None:
        self.orientation = "portrait"
        self.awake = True
        self.keyguard: Literal["swipe", "pin"] | None = None
        self.clipboard = ""
        self.keys_down: set[str] = set()
        self.touches = TouchTracker(self.get_scene, self._handle_edge_swipe)
        self.keyboard = Keyboard(self._press_key)
        self.foreground: App | None = None
        self.demo: DemoApp | None = None
        self._banner: tuple[App, str, float] | None = None
        for app in self.apps.values():
            app.pid = None

    def notify_change(self) -> None:
        self._scene = None
        self.changes.notify_all()

    def boot(self) -> None:
        self.booted, self.last_used_at = True, time.time()
        self.log.write(None, "info", "Boot", "Boot completed")
        if DEMO_APP in self.apps:
            self.launch_app(self.apps[DEMO_APP])
        self.notify_change()

    def shut_down(self) -> None:
        self.booted, self.serial = False, None
        self._reset_volatile_state()
        self.log.end_followers()
        self.notify_change()

    def reset(self) -> None:
        """Restore the factory state without ending the phone's streams."""
        self._erase_data()
        self._reset_volatile_state()
        self.inputs.clear()
        self.tree_reads = 0
        if self.booted:
            self.boot()

    @property
    def pixels(self) -> tuple[int, int]:
        """The upright screen's size."""
        width, height = self.spec.pixels
        return (height, width) if self.orientation.startswith("landscape") else (width, height)

    @property
    def screen(self) -> Rect:
        width, height = self.pixels
        return Rect(0, 0, width / self.spec.density, height / self.spec.density)

    @property
    def foreground_id(self) -> str:
        return self.foreground.id if self.foreground else LAUNCHER[self.spec.platform]

    @property
    def active_demo(self) -> DemoApp | None:
        """The demo app, if it is in the foreground."""
        return self.demo if self.awake and not self.keyguard and self.foreground_id == DEMO_APP else None

    # Apps

    def install_app(self, app: App) -> None:
        """Install `app`. An update keeps data and permissions. Any build with the id DEMO_APP runs the demo app."""
        if app.id == DEMO_APP:
            app = replace(create_demo_app(), version=app.version, executable=app.executable)
        if previous := self.apps.get(app.id):
            self.terminate_app(previous)
            app.uid, app.data, app.data_marker = previous.uid, previous.data, previous.data_marker
            app.permissions = previous.permissions
        self.apps[app.id] = app
        self.notify_change()

    def uninstall_app(self, app: App) -> None:
        self.terminate_app(app)
        del self.apps[app.id]

    def launch_app(self, app: App) -> None:
        if app.pid is None:
            if app.data_marker and not app.data_marker.exists():
                app.data, app.data_marker = {}, None
            app.pid = next(self._pids)
            if self.spec.platform == "android":
                self.log.write(
                    None,
                    "info",
                    "ActivityManager",
                    f"Start proc {app.pid}:{app.id}/u0a{app.uid - 10000} "
                    f"for next-top-activity {{{app.id}/{app.id}.MainActivity}}",
                )
            if app.id == DEMO_APP:
                self.demo = DemoApp(app, self.settings, self.log, self.crash_app)
        if self.spec.platform == "ios":
            self.log.write(
                None, "info", "Process", f"[app<{app.id}>:{app.pid}] Setting process visibility to: Foreground"
            )
        self.foreground, self.awake = app, True
        self.notify_change()

    def terminate_app(self, app: App) -> None:
        app.pid = None
        if app.id == DEMO_APP:
            self.demo = None
        if self.foreground is app:
            self.foreground = None
        self.notify_change()

    def crash_app(self) -> None:
        if self.demo is None:
            return
        app = self.demo.installed
        if self.spec.platform == "ios":
            self.log.write(app, "fatal", "Runtime", "SimmuxDemo/Settings.swift:42: Fatal error: Crashed on purpose")
            self.log.write(
                None,
                "info",
                "Process",
                f"[app<{app.id}>:{app.pid}] Process exited: <RBSProcessExitContext| specific, "
                "status:<RBSProcessExitStatus| domain:signal(2) code:SIGTRAP(5)>>.",
            )
        else:
            for line in (
                "FATAL EXCEPTION: main",
                f"Process: {app.id}, PID: {app.pid}",
                "java.lang.IllegalStateException: Crashed on purpose",
                f"\tat {app.id}.Settings.crash(Settings.kt:42)",
            ):
                self.log.write(app, "error", "AndroidRuntime", line)
            self.log.write(None, "info", "ActivityManager", f"Process {app.id} (pid {app.pid}) has died: fg  TOP")
        self.terminate_app(app)

    def find_url_handler(self, url: str) -> App | None:
        scheme, colon, _ = url.partition(":")
        return next((app for app in self.apps.values() if colon and scheme.lower() in app.schemes), None)

    def open_url(self, app: App, url: str) -> None:
        self.launch_app(app)
        app.link = url
        if demo := self.active_demo:
            demo.open_link(url)
        self.notify_change()

    def show_notification(self, app: App, text: str) -> None:
        self._banner = (app, text, time.monotonic() + BANNER_SECONDS)
        self.notify_change()

    # Input

    def _record_input(self, kind: str, **details: object) -> None:
        self.inputs.append({"kind": kind, **details})

    def inject_touch(self, action: TouchAction, finger: int, x: float, y: float, edge: str | None = None) -> None:
        """`x` and `y` are fractions of the upright screen. `edge` is an iOS touch's edge flag, also upright."""
        self._record_input("touch", action=action, finger=finger, x=x, y=y, edge=edge)
        screen = self.screen
        x, y = min(max(x, 0), 1) * screen.width, min(max(y, 0), 1) * screen.height
        if action == "move":
            self.touches.handle_move(finger, x, y)
        elif action == "up":
            self.touches.handle_up(finger, x, y)
        elif self.awake:
            # An iOS app detects its back gesture by position, whereas system gestures need the `edge` flag.
            edge_distances = {"left": x}
            if self.spec.platform == "android":
                edge_distances.update(right=screen.width - x, bottom=screen.height - y)
            self.touches.handle_down(
                finger, x, y, edge or next((side for side in edge_distances if edge_distances[side] < EDGE_WIDTH), None)
            )
        self.notify_change()

    def cancel_touches(self) -> None:
        """End the current gesture without a tap."""
        if self.touches.fingers:
            self._record_input("cancel")
            self.touches.fingers.clear()
            self.notify_change()

    def inject_scroll(self, x: float, y: float, dx: float, dy: float) -> None:
        """Scroll the view at (`x`, `y`) like an upward drag of `dy`. All values are fractions of the upright screen."""
        self._record_input("scroll", x=x, y=y, dx=dx, dy=dy)
        hit_views = self.get_scene().hit_test(x * self.screen.width, y * self.screen.height)
        if scroll := next((view.scroll for view in hit_views if view.scroll), None):
            scroll.set_offset(scroll.offset + dy * self.screen.height)
        self.notify_change()

    def _handle_edge_swipe(self, edge: str) -> None:
        if edge == "bottom":
            self._go_home()
        elif self.spec.platform == "android":
            self._go_back()
        elif edge == "left" and (demo := self.active_demo) and not demo.dialog:
            demo.navigate_back()

    def inject_key(self, action: Literal["down", "up"], name: str, modifiers: frozenset[str] = frozenset()) -> None:
        """`name` is the unshifted character on a US keyboard, or a key name such as `enter` or `shift`."""
        self._record_input("key", action=action, key=name)
        if action == "up":
            self.keys_down.discard(name)
            return
        self.keys_down.add(name)
        pressed = self.keys_down | modifiers
        if pressed & {"command", "control"}:
            self._press_key({"v": "paste", "a": "select-all", "c": "copy"}.get(name, "shortcut"))
        else:
            self._press_key(_SHIFTED.get(name, name.upper()) if "shift" in pressed and len(name) == 1 else name)
        self.notify_change()

    def _press_key(self, name: str) -> None:
        if (demo := self.active_demo) is None:
            return
        match name:
            case "enter":
                demo.press_enter()
            case "delete":
                demo.edit_field(delete=1)
            case "tab":
                demo.focus_next_field()
            case "escape":
                demo.set_focus(None)
            case "paste":
                demo.edit_field(self.clipboard)
            case "select-all":
                demo.all_selected = True
            case "copy" if demo.all_selected and demo.focus in ("email", "note"):
                self.clipboard = demo.fields[demo.focus]
            case _ if len(name) == 1:
                demo.edit_field(name)

    def type_text(self, text: str) -> None:
        self._record_input("text", text=text)
        for character in text:
            self._press_key({"\n": "enter", "\t": "tab"}.get(character, character))
        self.notify_change()

    def write_clipboard(self, text: str) -> None:
        """Write a clip that is not marked as sensitive, which Android 13 and later preview on the screen."""
        self.clipboard = text
        if self.spec.android_api_level >= 33:
            self._record_input("clipboard-preview", text=text)

    def paste_text(self, text: str) -> None:
        self._record_input("paste", text=text)
        self.clipboard = text
        self._press_key("paste")
        self.notify_change()

    def hide_keyboard(self) -> None:
        self._record_input("keyboard", visible=False)
        self._press_key("escape")
        self.notify_change()

    def press_button(self, button: str) -> None:
        """Only `home`, `back`, `recents` and `power` have an effect. Other buttons are only recorded."""
        self._record_input("button", button=button)
        if button == "power" or (not self.awake and button in ("home", "back")):
            self.awake = not self.awake
        elif button in ("home", "recents"):
            self._go_home()
        elif button == "back":
            self._go_back()
        self.notify_change()

    def _go_home(self) -> None:
        self._press_key("escape")
        self.foreground = None

    def _go_back(self) -> None:
        demo = self.active_demo
        if demo and demo.focus:
            demo.set_focus(None)
        elif not (demo and demo.navigate_back()):
            self._go_home()

    def rotate_screen(self, orientation: str) -> None:
        self._record_input("rotate", orientation=orientation)
        self.orientation = orientation
        self.notify_change()

    # Output

    def get_scene(self) -> Scene:
        now = time.monotonic()
        if self._scene is None or now >= self._scene.expires_at:
            self._scene = self._compose_scene(now)
        return self._scene

    def _compose_scene(self, now: float) -> Scene:
        theme = DARK if self.settings.is_dark else LIGHT
        ui = UiBuilder(self.spec.platform, self.screen, theme, self.settings.text_scale, now)
        demo, text_color = self.active_demo, ui.theme.text if self.foreground else WHITE
        if not self.awake or self.keyguard:
            window = View("group", ui.screen, [Box(ui.screen, chrome.BLACK)], id="locked-screen")
            text_color = ui.theme.secondary_text
        elif demo:
            window = build_app_window(ui, demo)
        elif self.foreground:
            window = chrome.build_other_app(ui, self.foreground)
        else:
            window = chrome.build_home_screen(ui, self.apps.values(), self.launch_app)
        status_bar = chrome.build_status_bar(ui, text_color)
        if self._banner and ui.is_before(self._banner[2]):
            status_bar.children.append(chrome.build_banner(ui, *self._banner[:2]))
        keyboard = self.keyboard.build_window(ui) if demo and demo.focus else None
        dialog = chrome.build_dialog_window(ui, demo, demo.dialog) if demo and demo.dialog else None
        overlay = [chrome.build_home_indicator(ui, text_color), *self.touches.build_markers(ui)]
        secure = self.spec.platform == "android" and demo is not None and demo.page.screen == "secure"
        return Scene(window, status_bar, keyboard, dialog, overlay, secure, ui.expires_at)
