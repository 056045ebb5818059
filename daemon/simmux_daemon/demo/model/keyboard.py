"""The on-screen keyboard."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from simmux_daemon.demo.graphics.view import Box, Icon, Rect, Shape, View
from simmux_daemon.demo.model.widgets import BRAND, WHITE, UiBuilder

_LETTERS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SYMBOLS = ("1234567890", "-/:;()$&_", "+=,?!'#")
_WIDTHS = {"shift": 1.5, "delete": 1.5, "more": 1.3, "hide": 1.2, "space": 3.5, "return": 2}
_LABELS = {"more": "numbers", "hide": "Hide keyboard"}


@dataclass
class Keyboard:
    """`press` receives a character, or one of `delete`, `enter` and `escape`."""

    press: Callable[[str], None]
    shifted: bool = False
    symbols: bool = False

    def _handle_tap(self, key: str) -> None:
        if key == "shift":
            self.shifted = not self.shifted
        elif key == "more":
            self.symbols = not self.symbols
        else:
            self.shifted = False
            self.press({"space": " ", "return": "enter", "hide": "escape"}.get(key, key))

    def build_window(self, ui: UiBuilder) -> View:
        pitch, bottom_margin = (37, 18) if ui.is_landscape else (54, 62)
        height = 4 * pitch + bottom_margin + 6
        rect = Rect(0, ui.screen.bottom - height, ui.screen.width, height)
        unit = min(rect.width - 6, 700) / 10
        top, home, low = (row.upper() if self.shifted else row for row in (_SYMBOLS if self.symbols else _LETTERS))
        rows = ([*top], [*home], ["shift", *low, "delete"], ["more", "hide", "@", "space", ".", "return"])
        keys = []
        for number, row in enumerate(rows):
            x = (rect.width - unit * sum(_WIDTHS.get(key, 1) for key in row)) / 2
            for key in row:
                area = Rect(x, rect.y + 6 + pitch * number, unit * _WIDTHS.get(key, 1), pitch)
                label, identifier = _LABELS.get(key, key), key if key in _WIDTHS else ""
                keycap, on_tap = self._build_keycap(ui, area, key), partial(self._handle_tap, key)
                keys.append(View("button", area, keycap, id=identifier, label=label, on_tap=on_tap))
                x = area.right
        return View("decor", rect, [Box(rect, ui.theme.keyboard)], keys)

    def _build_keycap(self, ui: UiBuilder, area: Rect, key: str) -> list[Shape]:
        theme, cap = ui.theme, area.inset(3, 3 if ui.is_landscape else 5)
        is_highlighted = key == "return" or (key == "shift" and self.shifted)
        text_color = WHITE if is_highlighted else theme.text
        color = theme.key if len(key) == 1 or key == "space" else theme.modifier_key
        face = Box(cap, BRAND[0] if is_highlighted else color, 7)
        if key in ("shift", "delete", "hide"):
            return [face, Icon(key, cap.make_centered(21, 21), text_color)]
        text = ("ABC" if self.symbols else "123") if key == "more" else key
        return [face, ui.build_glyphs(cap, text, 21 if len(key) == 1 else 15, text_color, center=True)]
