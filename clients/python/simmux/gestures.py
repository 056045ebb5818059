"""Gestures as lists of input events. Positions are fractions of the upright screen, from its top left."""

from simmux.v1.screen_pb2 import Edge, InputEvent, Key, Touch, TouchPhase

Point = tuple[float, float]

_STEP_MS = 16


def tap(x: float, y: float, hold_ms: int = 40) -> list[InputEvent]:
    return [
        touch(TouchPhase.TOUCH_PHASE_DOWN, (x, y)),
        InputEvent(pause_ms=hold_ms),
        touch(TouchPhase.TOUCH_PHASE_UP, (x, y)),
    ]


def swipe(
    start: Point, end: Point, duration_ms: int = 250, edge: Edge.ValueType = Edge.EDGE_UNSPECIFIED
) -> list[InputEvent]:
    events = drag([(start, end)], duration_ms)
    events[0].touch.edge = edge
    return events


def pinch(x: float, y: float, from_gap: float, to_gap: float, duration_ms: int = 250) -> list[InputEvent]:
    """Move two fingers horizontally around (`x`, `y`), from `from_gap` apart to `to_gap`."""
    return drag([((x + side * from_gap / 2, y), (x + side * to_gap / 2, y)) for side in (-1, 1)], duration_ms)


def drag(paths: list[tuple[Point, Point]], duration_ms: int) -> list[InputEvent]:
    """Move one finger along each straight path in `paths`, simultaneously."""
    steps = max(2, duration_ms // _STEP_MS)
    events = [touch(TouchPhase.TOUCH_PHASE_DOWN, start, finger) for finger, (start, _) in enumerate(paths)]
    for step in range(1, steps + 1):
        events.append(InputEvent(pause_ms=duration_ms // steps))
        fraction = step / steps
        for finger, ((x1, y1), (x2, y2)) in enumerate(paths):
            point = (x1 * (1 - fraction) + x2 * fraction, y1 * (1 - fraction) + y2 * fraction)
            events.append(touch(TouchPhase.TOUCH_PHASE_MOVE, point, finger))
    return events + [touch(TouchPhase.TOUCH_PHASE_UP, end, finger) for finger, (_, end) in enumerate(paths)]


def press(*usages: int) -> list[InputEvent]:
    """Press the keys `usages` in order and release them in reverse, as for a shortcut."""
    down = [InputEvent(key=Key(usage=usage, down=True)) for usage in usages]
    return down + [InputEvent(key=Key(usage=usage)) for usage in reversed(usages)]


def touch(phase: TouchPhase.ValueType, point: Point, finger: int = 0) -> InputEvent:
    return InputEvent(touch=Touch(phase=phase, x=point[0], y=point[1], finger=finger))
