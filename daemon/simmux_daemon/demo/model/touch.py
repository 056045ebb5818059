"""Recognizes taps, drags, pinches and edge swipes."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from simmux_daemon.demo.graphics.view import Box, Rect, Scene, Shape, View
from simmux_daemon.demo.model.widgets import BRAND, WHITE, UiBuilder

TAP_SLOP = 10
EDGE_SWIPE = 50
# A tap can be shorter than a frame, so its marker stays visible after the release.
MARKER_SECONDS = 0.15


@dataclass
class Finger:
    start: tuple[float, float]
    position: tuple[float, float]
    hit_views: list[View]
    edge: str | None
    is_tap: bool = True


class TouchTracker:
    """Positions are points on the upright screen."""

    def __init__(self, get_scene: Callable[[], Scene], on_edge_swipe: Callable[[str], None]) -> None:
        self._get_scene, self._on_edge_swipe = get_scene, on_edge_swipe
        self.fingers: dict[int, Finger] = {}
        self._release_position, self._marker_expires_at = (0.0, 0.0), 0.0

    def handle_down(self, number: int, x: float, y: float, edge: str | None) -> None:
        self.fingers[number] = Finger((x, y), (x, y), self._get_scene().hit_test(x, y), edge)
        if len(self.fingers) > 1:
            for finger in self.fingers.values():
                finger.is_tap, finger.edge = False, None

    def handle_move(self, number: int, x: float, y: float) -> None:
        if (finger := self.fingers.get(number)) is None:
            return
        previous, finger.position = finger.position, (x, y)
        if finger.is_tap and math.dist(finger.start, finger.position) > TAP_SLOP:
            finger.is_tap, previous = False, finger.start
        if others := [other for other in self.fingers.values() if other is not finger]:
            pinch = next((view.on_pinch for view in finger.hit_views if view.on_pinch), None)
            if pinch:
                anchor = others[0].position
                pinch(max(1, math.dist(anchor, finger.position)) / max(1, math.dist(anchor, previous)))
        elif not finger.is_tap and finger.edge != "bottom":
            scroll = next((view.scroll for view in finger.hit_views if view.scroll), None)
            if scroll:
                scroll.set_offset(scroll.offset + previous[1] - y)

    def handle_up(self, number: int, x: float, y: float) -> None:
        self.handle_move(number, x, y)
        if (finger := self.fingers.pop(number, None)) is None:
            return
        self._release_position, self._marker_expires_at = finger.position, time.monotonic() + MARKER_SECONDS
        dx, dy = x - finger.start[0], y - finger.start[1]
        inward = {"left": dx, "right": -dx, "top": dy, "bottom": -dy}
        if finger.edge and inward[finger.edge] > EDGE_SWIPE:
            self._on_edge_swipe(finger.edge)
        elif finger.is_tap:
            target = next((view for view in finger.hit_views if view.on_tap), None)
            if target and target.on_tap and target.enabled:
                target.on_tap()

    def build_markers(self, ui: UiBuilder) -> list[Shape]:
        points = [finger.position for finger in self.fingers.values()]
        if not points and ui.is_before(self._marker_expires_at):
            points = [self._release_position]
        return [
            Box(Rect(x - radius, y - radius, 2 * radius, 2 * radius), color, radius, opacity=0.5)
            for x, y in points
            for radius, color in ((24, WHITE), (21, BRAND[0]))
        ]
