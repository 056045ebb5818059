"""Records a stream's input in the event log: one entry per gesture, without key codes or text."""

import math
import time

from simmux.enums import get_enum_name
from simmux.v1.device_pb2 import Orientation
from simmux.v1.screen_pb2 import Button, InputEvent, Touch, TouchPhase
from simmux_daemon.auth.caller import Caller
from simmux_daemon.device.event_log import EventLog

# A touch that moves less than this fraction of the screen is a tap.
TAP_SLOP = 0.02
# Keys or scrolls separated by less than this share one entry.
MERGE_SECONDS = 2.0


class InputEventLogger:
    def __init__(self, events: EventLog, device: str, caller: Caller) -> None:
        self._events, self._device, self._caller = events, device, caller
        self._first_touch: Touch | None = None
        self._is_multi_touch = False
        self._last_action = ("", 0.0)

    def log_event(self, event: InputEvent) -> None:
        match event.WhichOneof("event"):
            case "touch":
                self._log_touch(event.touch)
            case "scroll":
                self._log_repeated_action("scroll")
            case "key" if event.key.down:
                self._log_repeated_action("keys")
            case "text":
                self._log_repeated_action("type")
            case "button":
                self._record_entry("button", get_enum_name(Button, event.button))
            case "rotate":
                self._record_entry("rotate", get_enum_name(Orientation, event.rotate))

    def _log_touch(self, touch: Touch) -> None:
        first_touch = self._first_touch
        if touch.phase == TouchPhase.TOUCH_PHASE_DOWN:
            self._is_multi_touch = first_touch is not None and first_touch.finger != touch.finger
            if not self._is_multi_touch:
                self._first_touch = touch
        elif touch.phase == TouchPhase.TOUCH_PHASE_UP and first_touch and first_touch.finger == touch.finger:
            self._first_touch = None
            if self._is_multi_touch:
                self._record_entry("pinch", "", first_touch, touch)
            elif math.dist((first_touch.x, first_touch.y), (touch.x, touch.y)) < TAP_SLOP:
                self._record_entry("tap", "", first_touch)
            else:
                self._record_entry("swipe", "", first_touch, touch)

    def _log_repeated_action(self, action: str) -> None:
        now = time.monotonic()
        if self._last_action[0] != action or now - self._last_action[1] > MERGE_SECONDS:
            self._record_entry(action, "")
        self._last_action = (action, now)

    def _record_entry(self, action: str, name: str, *touches: Touch) -> None:
        self._last_action = ("", 0.0)
        with self._events.track_event(self._device, self._caller, action, name) as entry:
            for touch in touches:
                entry.points.add(x=touch.x, y=touch.y)
