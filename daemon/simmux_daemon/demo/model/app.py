"""The demo app's state and behaviour, for the life of one process."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from simmux_daemon.demo.graphics.view import Scroll
from simmux_daemon.demo.model.system import App, Level, Log, Settings

MAX_FIELD_CHARACTERS = 1_000_000
SILENT_DELAY = 0.5
ROWS = 200
SCREENS = ("sign-in", "menu", "list", "detail", "notes", "settings", "pinch", "faults", "secure", "silent", "link")
_API = "https://api.demo.invalid/v1"


@dataclass
class Page:
    screen: str
    row: int = 1
    scroll: Scroll = field(default_factory=Scroll)


@dataclass(frozen=True)
class Dialog:
    title: str
    message: str
    confirm: str = "OK"
    on_confirm: Callable[[], None] | None = None


class DemoApp:
    def __init__(self, installed: App, settings: Settings, write_log: Log, crash: Callable[[], None]) -> None:
        self.installed, self.settings, self.crash = installed, settings, crash
        self._log = write_log
        self.data = installed.data
        self.pages = [self._create_first_page()]
        self.fields = {"email": "", "password": "", "note": self.data.get("note", "")}
        self.focus: str | None = None
        self.all_selected = False
        self.edited_at = 0.0
        self.dialog: Dialog | None = None
        self.zoom = 1.0
        self.silent_count = 0
        self.silent_done_at = math.inf
        self.write_log("info", "App", f"simmux Demo {installed.version} started")

    @property
    def page(self) -> Page:
        return self.pages[-1]

    def write_log(self, level: Level, tag: str, message: str) -> None:
        self._log.write(self.installed, level, tag, message)

    def log_request(self, method: str, path: str, status: int = 200) -> None:
        """Log a request and response as an HTTP client would. Nothing is sent."""
        self.write_log("info", "Network", f"--> {method} {_API}{path}")
        self.write_log("info" if status < 400 else "error", "Network", f"<-- {status} {method} {_API}{path} (42ms)")

    def _create_first_page(self) -> Page:
        return Page("menu" if "account" in self.data else "sign-in")

    def push_screen(self, screen: str, row: int = 1) -> None:
        self.focus = None
        self.pages.append(Page(screen, row))
        self.write_log("info", "Navigation", f"Opened {screen}")
        if screen in ("list", "detail"):
            self.log_request("GET", "/rows" if screen == "list" else f"/rows/{row}")

    def navigate_back(self) -> bool:
        """Close the dialog or the top screen. Return False on the first screen."""
        if self.dialog:
            self.dialog = None
        elif len(self.pages) > 1:
            self.focus = None
            self.pages.pop()
            self.write_log("info", "Navigation", f"Back to {self.page.screen}")
        else:
            return False
        return True

    def jump_to_screen(self, screen: str) -> None:
        """Show `screen` directly above the first screen."""
        self.dialog, self.focus = None, None
        self.pages = [Page(screen) if screen in ("sign-in", "menu") else self._create_first_page()]
        if screen != self.page.screen:
            self.push_screen(screen)

    def open_link(self, url: str) -> None:
        self.write_log("info", "Links", f"Received {url}")
        screen = url.partition("://")[2]
        self.jump_to_screen(screen if screen in SCREENS else "link")

    def show_dialog(self, dialog: Dialog) -> None:
        self.focus, self.dialog = None, dialog

    def confirm_dialog(self) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog and dialog.on_confirm:
            dialog.on_confirm()

    @property
    def can_sign_in(self) -> bool:
        return bool(self.fields["email"] and self.fields["password"])

    def sign_in(self) -> None:
        if self.fields["password"] == "wrong":
            self.log_request("POST", "/session", 401)
            self.show_dialog(Dialog("Could not sign in", "Any other password works in this demo."))
        else:
            self.log_request("POST", "/session")
            self.sign_in_as(self.fields["email"])

    def sign_in_as(self, account: str) -> None:
        self.data["account"] = account
        self.fields.update(email="", password="")
        self.write_log("info", "Session", "Signed in")
        self.jump_to_screen("menu")

    def sign_out(self) -> None:
        self.data.pop("account", None)
        self.log_request("DELETE", "/session", 204)
        self.jump_to_screen("sign-in")

    def toggle_option(self, key: str) -> None:
        if self.data.pop(key, None) is None:
            self.data[key] = "on"
        self.write_log("debug", "Settings", f"{key} is {self.data.get(key, 'off')}")

    def toggle_dark_mode(self) -> None:
        self.settings["appearance"] = "light" if self.settings.is_dark else "dark"

    def apply_zoom(self, factor: float) -> None:
        self.zoom = min(4, max(0.25, self.zoom * factor))

    def increment_silent_count(self) -> None:
        self.silent_count += 1

    def schedule_silent_finish(self) -> None:
        self.silent_done_at = time.monotonic() + SILENT_DELAY

    def set_focus(self, name: str | None) -> None:
        self.focus, self.all_selected, self.edited_at = name, False, time.monotonic()

    def edit_field(self, insert: str = "", delete: int = 0) -> None:
        """Edit the end of the focused field, where the caret always is."""
        if self.focus is None:
            return
        text = "" if self.all_selected else self.fields[self.focus]
        if self.focus != "note":
            insert = insert.replace("\n", " ")
        self.fields[self.focus] = (text[: max(0, len(text) - delete)] + insert)[:MAX_FIELD_CHARACTERS]
        self.data["note"] = self.fields["note"]
        self.set_focus(self.focus)

    def focus_next_field(self) -> None:
        if self.page.screen == "sign-in" and not self.dialog:
            self.set_focus("password" if self.focus == "email" else "email")

    def press_enter(self) -> None:
        if self.focus == "email":
            self.focus_next_field()
        elif self.focus != "password":
            self.edit_field("\n")
        elif self.can_sign_in:
            self.sign_in()
