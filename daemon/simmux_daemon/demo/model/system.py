"""A phone's operating system state: settings, installed apps and the log."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from simmux_daemon.demo.model.spec import Platform

DEMO_APP = "dev.simmux.demo"
LAUNCHER = {"ios": "com.apple.springboard", "android": "com.google.android.apps.nexuslauncher"}
BROWSER = {"ios": "com.apple.mobilesafari", "android": "com.android.chrome"}
SYSTEM_PID = 612
MAX_LOG_RECORDS = 5000

# The larger sizes are compressed, so that the demo's screens stay usable.
CONTENT_SIZES = {
    "extra-small": 0.82,
    "small": 0.88,
    "medium": 0.94,
    "large": 1.0,
    "extra-large": 1.08,
    "extra-extra-large": 1.15,
    "extra-extra-extra-large": 1.22,
    "accessibility-medium": 1.28,
    "accessibility-large": 1.34,
    "accessibility-extra-large": 1.4,
    "accessibility-extra-extra-large": 1.45,
    "accessibility-extra-extra-extra-large": 1.5,
}
DEFAULT_SETTINGS = {
    "ios": {
        "appearance": "light",
        "content_size": "large",
        "increase_contrast": "disabled",
        "reduce-motion": "off",
        "show-borders": "off",
        "reduce-transparency": "off",
        "voiceover": "off",
        "color-filter": "none",
        "liquid-glass": "clear",
    },
    "android": {
        "appearance": "light",
        "system/font_scale": "1.0",
        "system/accelerometer_rotation": "1",
        "system/user_rotation": "0",
        "global/wifi_on": "1",
        "global/mobile_data": "1",
        "global/airplane_mode_on": "0",
        "secure/default_input_method": "com.android.inputmethod.latin/.LatinIME",
    },
}

Level = Literal["debug", "info", "warning", "error", "fatal"]


class ChangeNotifier:
    """Sets each subscriber's event on a change."""

    def __init__(self) -> None:
        self._events: set[asyncio.Event] = set()

    def notify_all(self) -> None:
        for event in self._events:
            event.set()

    @contextmanager
    def subscribe(self) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._events.add(event)
        try:
            yield event
        finally:
            self._events.discard(event)


class Settings(dict[str, str]):
    """Keyed by the names that simctl uses, or by Android's `namespace/key`."""

    @property
    def is_dark(self) -> bool:
        return self["appearance"] == "dark"

    @property
    def text_scale(self) -> float:
        if "content_size" in self:
            return CONTENT_SIZES[self["content_size"]]
        try:
            return min(1.5, max(0.8, float(self.get("system/font_scale", "1"))))
        except ValueError:
            return 1


@dataclass
class App:
    id: str
    name: str
    executable: str
    uid: int
    version: str = "1.0"
    system: bool = False
    schemes: tuple[str, ...] = ()
    declared_permissions: tuple[str, ...] = ()
    pid: int | None = None
    link: str = ""
    data: dict[str, str] = field(default_factory=dict)
    permissions: dict[str, str] = field(default_factory=dict)
    # iOS keeps an app's notification entry after a reset.
    has_notification_entry: bool = False
    # The location permission that is still on disk, and the monotonic time at which iOS writes the current one.
    stale_location: tuple[str | None, float] = (None, 0.0)
    # A file that represents `data` once simctl has created the container. Deleting it resets the app.
    data_marker: Path | None = None


def create_demo_app() -> App:
    names = "CAMERA RECORD_AUDIO READ_MEDIA_IMAGES READ_CONTACTS ACCESS_FINE_LOCATION ACCESS_COARSE_LOCATION"
    declared = tuple(f"android.permission.{name}" for name in (*names.split(), "POST_NOTIFICATIONS"))
    return App(DEMO_APP, "simmux Demo", "SimmuxDemo", 10201, schemes=("simmuxdemo",), declared_permissions=declared)


def create_preinstalled_apps(platform: Platform) -> dict[str, App]:
    browser = App(BROWSER[platform], "Browser", "MobileSafari", 10120, system=True, schemes=("http", "https"))
    return {app.id: app for app in (create_demo_app(), browser)}


@dataclass(frozen=True)
class LogRecord:
    sequence: int
    time: float
    level: Level
    tag: str
    message: str
    pid: int
    app: App | None


class Log:
    def __init__(self) -> None:
        self.records: deque[LogRecord] = deque(maxlen=MAX_LOG_RECORDS)
        self.latest_sequence = 0
        self._appended = ChangeNotifier()
        self._generation = 0

    def write(self, app: App | None, level: Level, tag: str, message: str) -> None:
        """Append a record from `app`, or from the system if `app` is None."""
        self.latest_sequence += 1
        pid = app.pid if app and app.pid else SYSTEM_PID
        self.records.append(LogRecord(self.latest_sequence, time.time(), level, tag, message, pid, app))
        self._appended.notify_all()

    def end_followers(self) -> None:
        self._generation += 1
        self._appended.notify_all()

    async def follow_records(self, after: int) -> AsyncGenerator[LogRecord]:
        """Yield each record whose sequence is above `after`, until the phone shuts down."""
        generation = self._generation
        with self._appended.subscribe() as appended:
            while generation == self._generation:
                appended.clear()
                for record in [record for record in self.records if record.sequence > after]:
                    after = record.sequence
                    yield record
                await appended.wait()
