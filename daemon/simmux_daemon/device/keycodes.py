"""USB HID key usages (page 7): the US layout, and Android's codes for the same keys."""

import string
from typing import NamedTuple

A, V = 0x04, 0x19
ENTER, ESCAPE, BACKSPACE, TAB, SPACE = range(0x28, 0x2D)
HOME, PAGE_UP, DELETE, END, PAGE_DOWN, RIGHT, LEFT, DOWN, UP = range(0x4A, 0x53)
# The left modifiers. The four right modifiers have the next usages.
CONTROL, SHIFT, ALT, COMMAND = range(0xE0, 0xE4)


class Keystroke(NamedTuple):
    usage: int
    shift: bool


_PRINTING_KEYS = (
    (A, string.ascii_lowercase + "1234567890", string.ascii_uppercase + "!@#$%^&*()"),
    (0x2D, "-=[]\\", "_+{}|"),
    (0x33, ";'`,./", ':"~<>?'),
)
US_LAYOUT = {"\n": Keystroke(ENTER, False), "\t": Keystroke(TAB, False), " ": Keystroke(SPACE, False)} | {
    character: Keystroke(first + offset, shift)
    for first, plain, shifted in _PRINTING_KEYS
    for shift, characters in ((False, plain), (True, shifted))
    for offset, character in enumerate(characters)
}


def find_untypeable_characters(text: str) -> list[str]:
    """Return the distinct characters of `text` that are not in `US_LAYOUT`, in order."""
    return [character for character in dict.fromkeys(text) if character not in US_LAYOUT]


def _map_consecutive_usages(first_usage: int, *keycodes: int) -> dict[int, int]:
    return dict(enumerate(keycodes, first_usage))


# Values of android.view.KeyEvent.KEYCODE_*.
ANDROID_KEYCODES = {
    **_map_consecutive_usages(A, *range(29, 55)),
    **_map_consecutive_usages(0x1E, *range(8, 17), 7),  # 1 to 9, then 0
    **_map_consecutive_usages(
        ENTER, 66, 111, 67, 61, 62, 69, 70, 71, 72, 73, 73, 74, 75, 68, 55, 56, 76, 115
    ),  # to Caps Lock
    **_map_consecutive_usages(0x3A, *range(131, 143)),  # F1 to F12
    **_map_consecutive_usages(0x46, 120, 116, 121, 124),  # Print Screen, Scroll Lock, Pause, Insert
    **_map_consecutive_usages(HOME, 122, 92, 112, 123, 93, 22, 21, 20, 19),
    **_map_consecutive_usages(0x53, 143, 154, 155, 156, 157, 160, *range(145, 154), 144, 158),  # the keypad
    **_map_consecutive_usages(0x64, 73, 82),  # the ISO backslash, Menu
    0x67: 161,  # keypad =
    **_map_consecutive_usages(0x7F, 164, 24, 25),  # mute, volume up, volume down
    **_map_consecutive_usages(CONTROL, 113, 59, 57, 117, 114, 60, 58, 118),
}
# KeyEvent.META_*_ON for each modifier, with the bit for its side.
ANDROID_META_STATES = _map_consecutive_usages(CONTROL, 0x3000, 0x41, 0x12, 0x30000, 0x5000, 0x81, 0x22, 0x50000)
