"""The theme, and the controls that screens are made of."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from simmux_daemon.demo.graphics.font import count_fitting_characters, measure_text, truncate_text, wrap_text
from simmux_daemon.demo.graphics.view import Box, Glyphs, Icon, Rect, Role, Shape, View
from simmux_daemon.demo.model.spec import Platform

Action = Callable[[], object]
Badge = Callable[[Rect], list[Shape]]
WHITE = "#ffffff"
BRAND = ("#5b5bf0", "#b44cf0")
TINTS = ("#5b5bf0", "#0ea5a0", "#f08c1d", "#e5487f", "#2a8cf0", "#9a4cf0", "#2fa85a")
CARET_PERIOD = 0.53
# More than any field can show.
_SHOWN_CHARACTERS = 600


@dataclass(frozen=True)
class Theme:
    background: str
    card: str
    text: str
    secondary_text: str
    border: str
    accent: str
    danger: str
    keyboard: str
    key: str
    modifier_key: str


LIGHT = Theme("#f4f5fa", WHITE, "#14162b", "#73778f", "#dfe1ec", BRAND[0], "#e0364c", "#d5d8e4", WHITE, "#b4b9cc")
DARK = Theme(
    "#0e0f1a", "#1c1e30", "#f2f3fa", "#9599b3", "#2e3149", "#8a8aff", "#ff6b7d", "#1f2133", "#464a66", "#30334b"
)


@dataclass
class Column:
    """Allocates rectangles from top to bottom."""

    x: float
    y: float
    width: float

    def allocate_rect(self, height: float, gap: float = 12) -> Rect:
        rect = Rect(self.x, self.y, self.width, height)
        self.y += height + gap
        return rect


@dataclass
class UiBuilder:
    """Builds the views of one scene, and tracks in `expires_at` when a timer will change it."""

    platform: Platform
    screen: Rect
    theme: Theme
    text_scale: float
    now: float
    expires_at: float = math.inf

    @property
    def is_landscape(self) -> bool:
        return self.screen.width > self.screen.height

    @property
    def status_bar_height(self) -> float:
        return 26 if self.is_landscape else 56

    @property
    def control_height(self) -> float:
        return max(52, round(52 * (1 + self.text_scale) / 2))

    def is_before(self, timestamp: float) -> bool:
        if self.now >= timestamp:
            return False
        self.expires_at = min(self.expires_at, timestamp)
        return True

    def build_glyphs(
        self, rect: Rect, text: str, size: float, color: str, *, bold: bool = False, center: bool = False
    ) -> Glyphs:
        """Build one line of text at a fixed size, truncated to fit `rect`."""
        shown = truncate_text(text, size, rect.width)
        x = rect.make_centered(measure_text(shown, size), 0).x if center else rect.x
        return Glyphs(x, rect.center_y, shown, size, color, bold)

    def build_text_line(
        self, rect: Rect, text: str, size: float, color: str, *, bold: bool = False, center: bool = False, id: str = ""
    ) -> View:
        size *= self.text_scale
        rect = rect.make_centered(rect.width, min(rect.height, round(size * 1.35)))
        glyphs = self.build_glyphs(rect, text, size, color, bold=bold, center=center)
        return View("text", rect, [glyphs], id=id, label=text)

    def build_paragraph(
        self,
        column: Column,
        text: str,
        size: float = 16,
        color: str = "",
        *,
        role: Role = "text",
        center: bool = False,
        id: str = "",
        gap: float = 12,
    ) -> View:
        size *= self.text_scale
        line_height, heading = round(size * 1.35), role == "heading"
        color = color or (self.theme.text if heading else self.theme.secondary_text)
        lines = wrap_text(text[:_SHOWN_CHARACTERS], size, column.width)
        rect = column.allocate_rect(line_height * len(lines), gap)
        shapes: list[Shape] = []
        for index, line in enumerate(lines):
            line_rect = Rect(rect.x, rect.y + line_height * index, rect.width, line_height)
            shapes.append(self.build_glyphs(line_rect, line, size, color, bold=heading, center=center))
        return View(role, rect, shapes, id=id, label=text)

    def build_button(
        self,
        rect: Rect,
        id: str,
        label: str,
        action: Action,
        style: Literal["primary", "card", "plain", "danger"] = "card",
        *,
        enabled: bool = True,
    ) -> View:
        theme, radius = self.theme, min(16, rect.height / 2)
        shapes: list[Shape] = []
        color = theme.danger if style == "danger" else theme.accent
        if not enabled:
            shapes, color = [Box(rect, theme.border, radius)], theme.secondary_text
        elif style == "primary":
            shapes, color = [Box(rect, BRAND[0], radius, BRAND[1])], WHITE
        elif style != "plain":
            shapes = self.build_outline(rect, theme.border, 1, radius)
        size = 15 if style == "plain" else 17
        title = self.build_text_line(rect.inset(4), label, size, color, bold=True, center=True)
        return View("button", rect, shapes, [title], id=id, label=label, enabled=enabled, on_tap=action)

    def build_outline(self, rect: Rect, color: str, thickness: float, radius: float = 16) -> list[Shape]:
        return [Box(rect, color, radius), Box(rect.inset(thickness, thickness), self.theme.card, radius - thickness)]

    def build_tile(self, rect: Rect, icon: str, color: str, fade_to: str | None = None) -> list[Shape]:
        glyph = rect.make_centered(rect.width * 0.6, rect.height * 0.6)
        return [Box(rect, color, rect.width * 0.28, fade_to), Icon(icon, glyph, WHITE)]

    def build_row(self, rect: Rect, id: str, label: str, note: str, badge: Badge) -> View:
        """Build a card with a badge, a title and a note. Only the title is in the accessibility tree."""
        note_rect = Rect(rect.x + 66, rect.center_y, rect.width - 104, 22 * self.text_scale)
        title_rect = replace(note_rect, y=note_rect.y - note_rect.height + 1)
        title = self.build_text_line(title_rect, label, 16, self.theme.text, bold=True)
        shapes = [
            Box(rect, self.theme.card, 16),
            *badge(Rect(rect.x + 12, rect.center_y - 20, 40, 40)),
            self.build_glyphs(note_rect, note, 13 * self.text_scale, self.theme.secondary_text),
        ]
        return View("cell", rect, shapes, [title], id=id, label=label)

    def add_link(self, view: View, action: Action) -> View:
        """Add a chevron and a tap handler to the row `view`."""
        rect = view.rect
        view.shapes.append(Icon("forward", Rect(rect.right - 32, rect.center_y - 9, 18, 18), self.theme.secondary_text))
        view.on_tap = action
        return view

    def add_switch(self, view: View, on: bool, action: Action) -> View:
        rect = view.rect
        track = Rect(rect.right - 64, rect.center_y - 15, 50, 30)
        knob = Rect(track.right - 27 if on else track.x + 3, track.y + 3, 24, 24)
        view.shapes += [Box(track, BRAND[0] if on else self.theme.border, 15), Box(knob, WHITE, 12)]
        view.role, view.value, view.on_tap = "switch", str(int(on)), action
        return view

    def build_field(
        self,
        rect: Rect,
        id: str,
        hint: str,
        icon: str,
        text: str,
        focus: Action,
        *,
        edited_at: float | None,
        secret: bool = False,
    ) -> View:
        """Build a text field, which is focused if `edited_at` is set. A multi-line field shows its last lines."""
        theme, size, focused = self.theme, 17 * self.text_scale, edited_at is not None
        line_height, text_width = round(size * 1.35), rect.width - 68
        x, center_y = rect.x + 48, rect.y + self.control_height / 2
        shapes = self.build_outline(rect, theme.accent if focused else theme.border, 2 if focused else 1)
        icon_color = theme.accent if focused else theme.secondary_text
        shapes.append(Icon(icon, Rect(rect.x + 16, center_y - 11, 22, 22), icon_color))
        tail = text[-_SHOWN_CHARACTERS:]
        if not text:
            shapes.append(Glyphs(x, center_y, hint, size, theme.secondary_text))
        elif secret:
            dots = min(len(text), int(text_width // 13))
            shapes += [Box(Rect(x + 13 * n, center_y - 4, 8, 8), theme.text, 4) for n in range(dots)]
            x += 13 * dots - 3
        else:
            rows = 1 + int((rect.height - self.control_height) // line_height)
            visible_count = count_fitting_characters(tail[::-1], size, text_width)
            lines = wrap_text(tail, size, text_width)[-rows:] if rows > 1 else [tail[-visible_count:]]
            shapes += [Glyphs(x, center_y + line_height * n, line, size, theme.text) for n, line in enumerate(lines)]
            x, center_y = x + measure_text(lines[-1], size) + 1, center_y + line_height * (len(lines) - 1)
        if edited_at is not None:
            blinks = int((self.now - edited_at) / CARET_PERIOD)
            self.is_before(edited_at + (blinks + 1) * CARET_PERIOD)
            if blinks % 2 == 0:
                shapes.append(Box(Rect(x - 1, center_y - line_height / 2, 2, line_height), theme.accent))
        role: Role = "password" if secret else "field"
        return View(role, rect, shapes, id=id, label=hint, value=text, focused=focused, on_tap=focus)
