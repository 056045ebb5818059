"""Validates input events, and checks that the device has the capabilities that they require."""

from collections.abc import Sequence

from simmux.v1.device_pb2 import Capability, Orientation
from simmux.v1.screen_pb2 import Edge, InputEvent, Touch, TouchPhase
from simmux_daemon.core.errors import create_invalid_error, create_limit_error
from simmux_daemon.device.interfaces import BUTTON_CAPABILITIES
from simmux_daemon.device.running import RunningDevice

MAX_EVENTS_PER_CALL = 10_000
MAX_TEXT_CHARACTERS = 100_000
MAX_PAUSE_MS = 30_000
MAX_TOTAL_PAUSE_MS = 120_000
MAX_FINGER = 9
FIRST_KEY_USAGE, LAST_KEY_USAGE = 4, 231

_PHASES = frozenset(TouchPhase.values()) - {TouchPhase.TOUCH_PHASE_UNSPECIFIED}
_ORIENTATIONS = frozenset(Orientation.values()) - {Orientation.ORIENTATION_UNSPECIFIED}


def check_events(device: RunningDevice, events: Sequence[InputEvent]) -> None:
    """Validate a complete gesture before any of it is sent."""
    if not events:
        raise create_invalid_error("There are no input events to send.")
    if len(events) > MAX_EVENTS_PER_CALL:
        raise create_limit_error("The number of input events", MAX_EVENTS_PER_CALL, "Send them in several calls.")
    if sum(event.pause_ms for event in events) > MAX_TOTAL_PAUSE_MS:
        raise create_limit_error("The total pause", f"{MAX_TOTAL_PAUSE_MS} ms", "Send the events in several calls.")
    if sum(len(event.text) for event in events) > MAX_TEXT_CHARACTERS:
        raise create_limit_error("The text", f"{MAX_TEXT_CHARACTERS} characters", "Send it in several calls.")
    fingers_down: set[int] = set()
    for event in events:
        check_event(device, event, fingers_down)
        if event.touch.phase == TouchPhase.TOUCH_PHASE_DOWN:
            fingers_down.add(event.touch.finger)
        elif event.touch.phase == TouchPhase.TOUCH_PHASE_UP:
            fingers_down.remove(event.touch.finger)
        elif event.rotate:
            fingers_down.clear()


def check_event(device: RunningDevice, event: InputEvent, fingers_down: set[int]) -> None:
    match event.WhichOneof("event"):
        case "touch":
            _check_touch(device, event.touch, fingers_down)
        case "scroll":
            _check_position(event.scroll.x, event.scroll.y)
            if not (-1 <= event.scroll.dx <= 1 and -1 <= event.scroll.dy <= 1):
                raise create_invalid_error("A scroll's dx and dy are fractions of the screen, from -1 to 1.")
            device.require_capability(Capability.CAPABILITY_TOUCH)
        case "key":
            if not FIRST_KEY_USAGE <= event.key.usage <= LAST_KEY_USAGE:
                raise create_invalid_error(f"A key is a USB HID usage from {FIRST_KEY_USAGE} to {LAST_KEY_USAGE}.")
            device.require_capability(Capability.CAPABILITY_KEYBOARD)
        case "button":
            if event.button not in BUTTON_CAPABILITIES:
                raise create_invalid_error(f"{event.button} is not a button.")
            device.require_capability(BUTTON_CAPABILITIES[event.button])
        case "rotate":
            if event.rotate not in _ORIENTATIONS:
                raise create_invalid_error(f"{event.rotate} is not an orientation.")
            device.require_capability(Capability.CAPABILITY_ROTATE)
        case "text":
            if len(event.text) > MAX_TEXT_CHARACTERS:
                raise create_limit_error("The text", f"{MAX_TEXT_CHARACTERS} characters", "Send it in several parts.")
            device.require_capability(Capability.CAPABILITY_KEYBOARD)
        case "pause_ms":
            if event.pause_ms > MAX_PAUSE_MS:
                raise create_limit_error("A pause", f"{MAX_PAUSE_MS} ms")
        case _:
            raise create_invalid_error(
                "An input event is empty.", "If the client is newer than the daemon, upgrade the daemon."
            )


def _check_touch(device: RunningDevice, touch: Touch, fingers_down: set[int]) -> None:
    _check_position(touch.x, touch.y)
    if touch.phase not in _PHASES:
        raise create_invalid_error("A touch needs a phase: down, move or up.")
    if touch.finger > MAX_FINGER:
        raise create_invalid_error(f"Fingers are numbered from 0 to {MAX_FINGER}, not {touch.finger}.")
    device.require_capability(Capability.CAPABILITY_TOUCH)
    if touch.phase != TouchPhase.TOUCH_PHASE_DOWN:
        if touch.finger not in fingers_down:
            raise create_invalid_error(
                f"Finger {touch.finger} is not down.",
                "Send a whole gesture in one SendInput call or one Attach stream: its end releases all fingers.",
            )
        return
    if touch.finger in fingers_down:
        raise create_invalid_error(f"Finger {touch.finger} is already down.")
    if fingers_down:
        device.require_capability(Capability.CAPABILITY_MULTI_TOUCH)
    if touch.edge:
        if touch.edge not in Edge.values():
            raise create_invalid_error(f"{touch.edge} is not an edge.")
        device.require_capability(Capability.CAPABILITY_EDGE_GESTURES)


def _check_position(x: float, y: float) -> None:
    # The negated form also rejects NaN.
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise create_invalid_error(
            f"({x:g}, {y:g}) is not on the screen.", "Positions are fractions from 0 to 1: (0.5, 0.5) is the centre."
        )
