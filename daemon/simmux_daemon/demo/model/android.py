"""Android input injection: key codes, text through a key map, and complete gestures."""

import asyncio
import string
import unicodedata
from typing import Literal

from simmux_daemon.demo.model.phone import Phone

_BUTTONS = {3: "home", 4: "back", 24: "volume-up", 25: "volume-down", 26: "power", 187: "recents"}
_KEYS = {
    **dict(enumerate(string.digits, 7)),
    **dict(enumerate(("up", "down", "left", "right"), 19)),
    **dict(enumerate((*string.ascii_lowercase, *",.", "alt", "alt", "shift", "shift", "tab", " "), 29)),
    **dict(enumerate(("enter", "delete", *"`-=[]\\;'/@"), 66)),
    **dict(enumerate(("escape", "forward-delete", "control", "control"), 111)),
    117: "meta",
    118: "meta",
    123: "end",
    278: "copy",
    279: "paste",
}
_KEYCODE_WAKEUP = 224
_META_STATES = {0x1: "shift", 0x2: "alt", 0x1000: "control"}
# Grave, acute, circumflex, tilde and diaeresis: the dead keys of Android's key map.
_DEAD_KEYS = tuple("\u0300\u0301\u0302\u0303\u0308")
KEYCODE_OF_NAME = {
    **{name.upper(): code for code, name in (_KEYS | _BUTTONS).items()},
    "WAKEUP": _KEYCODE_WAKEUP,
    "DEL": 67,
    "FORWARD_DEL": 112,
    "SPACE": 62,
    "APP_SWITCH": 187,
    "MOVE_END": 123,
    "CTRL_LEFT": 113,
}


def inject_key(phone: Phone, keycode: int, action: Literal["down", "up"] | None = None, meta_state: int = 0) -> None:
    """An `action` of None presses and releases the key."""
    if keycode == _KEYCODE_WAKEUP:
        phone.awake = True
        phone.notify_change()
        return
    if keycode in _BUTTONS:
        if action != "down":
            phone.press_button(_BUTTONS[keycode])
        return
    name = _KEYS.get(keycode, f"keycode-{keycode}")
    if action != "up":
        phone.inject_key(
            "down", name, frozenset(modifier for bit, modifier in _META_STATES.items() if meta_state & bit)
        )
    if action != "down":
        phone.inject_key("up", name)


def filter_typeable(text: str) -> str:
    """Return `text` without the characters that the key map cannot compose."""

    def is_composable(character: str) -> bool:
        parts = unicodedata.normalize("NFD", character)
        return parts[0].isascii() and (len(parts) == 1 or parts[1:] in _DEAD_KEYS)

    return "".join(filter(is_composable, text))


async def inject_swipe(phone: Phone, start: tuple[float, float], end: tuple[float, float], milliseconds: float) -> None:
    """Drag in a straight line, or tap if `start` equals `end`."""
    steps = max(8, round(milliseconds / 16)) if start != end else 1
    phone.inject_touch("down", 0, *start)
    for step in range(1, steps + 1):
        await asyncio.sleep(milliseconds / 1000 / steps)
        x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
        phone.inject_touch("move" if step < steps else "up", 0, x, y)
