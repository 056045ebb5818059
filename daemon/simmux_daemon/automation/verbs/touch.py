"""The `tap`, `swipe` and `scroll` verbs."""

from simmux import gestures
from simmux.enums import get_enum_name
from simmux.v1 import automation_pb2 as pb
from simmux.v1.automation_pb2 import Direction
from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.automation.elements.layout import Element
from simmux_daemon.automation.elements.layout_checks import may_be_clipped
from simmux_daemon.automation.elements.targets import Selector, Target, Uid, parse_target
from simmux_daemon.automation.elements.view import COVER_REMEDIES, View
from simmux_daemon.automation.state.context import VerbContext
from simmux_daemon.automation.state.log_text import format_count
from simmux_daemon.automation.state.motion import ActionResult
from simmux_daemon.automation.state.step_history import CHECKED_KEY, Step
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error
from simmux_daemon.ui.geometry import Point, Rect
from simmux_daemon.ui.tree import Kind

MAX_TAPS = 20
MAX_SWIPE_MS = 10_000
MAX_PAGES = 100
SWIPE_MS = 300
# Shorter than the double-tap timeout of both platforms.
_TAP_INTERVAL_MS = 80
_PAGE_MS = 200
# Pausing before the release prevents a fling, which would skip rows.
_HOLD_MS = 120
_PAGE_FRACTION = 0.7
_SHORT_SCROLL_FRACTION = 0.25
# The tree is unchanged while an image or text taller than the screen scrolls by. Allow this many such pages.
_MAX_UNCHANGED_PAGES = 5
# A drag that starts within this many points of the screen's edge is a system gesture.
_EDGE_MARGIN = 36

_VECTORS = {
    Direction.DIRECTION_UP: (0, -1),
    Direction.DIRECTION_DOWN: (0, 1),
    Direction.DIRECTION_LEFT: (-1, 0),
    Direction.DIRECTION_RIGHT: (1, 0),
}


def parse_element_target(text: str, verb: str) -> Uid | Selector:
    if isinstance(target := parse_target(text), Point):
        raise create_invalid_error(f"`{verb}` needs an element, not a point.", "Give a uid or a selector.")
    return target


def _parse_touch_target(text: str, allows_bare_point: bool = False) -> Target:
    target = parse_target(text, allows_bare_point)
    if isinstance(target, Selector) and target.prefix == "screen":
        remedy = "Name an element."
        raise create_invalid_error("`screen:` names a whole screen, which is for `wait` and `expect`.", remedy)
    return target


def _require_on_screen(point: Point, screen: Rect) -> Point:
    if not (0 <= point.x <= screen.width and 0 <= point.y <= screen.height):
        remedy = "Give points, not pixels."
        raise create_invalid_error(f"{point} is outside the screen, which is {screen.size_text} points.", remedy)
    return point


def check_tap(request: pb.TapRequest) -> None:
    _parse_touch_target(request.target)
    if request.count > MAX_TAPS:
        raise create_limit_error("`count`", MAX_TAPS)


async def run_tap(context: VerbContext, request: pb.TapRequest) -> pb.TapResponse:
    target, count = _parse_touch_target(request.target), request.count or 1
    focus = context.automation.focus
    view: View | None
    if isinstance(target, Point):
        view = await context.get_view_if_readable()
        screen = await context.get_screen_rect(view)
        point, element = _require_on_screen(target, screen), view.layout.find_element_at(target) if view else None
        step: Step = {"tap": f"xy:{point.x:g},{point.y:g}"}
        hit_text = f"{point}, on {view.format_name(element) if element else 'no element'}" if view else f"{point}"
        hit_text += ", which is disabled" if element and not element.enabled else ""
    else:
        index = request.index if request.HasField("index") else None
        view, (element,) = await context.find_stable(lambda view: [_find_tappable(view, target, index)])
        if focus.is_under_unreported_keyboard(view, element):
            message = f"The {view.format_name(element)} is under the keyboard, according to the video frame."
            raise SimmuxError(Reason.REASON_TARGET_COVERED, message, COVER_REMEDIES[Kind.KEYBOARD])
        selector, position = view.matcher.create_selector(element)
        screen, point = view.layout.screen, view.require_hit_point(element)
        step = {"tap": str(selector)} | ({} if position is None else {"index": position})
        hit_text = f"{view.format_name(element)} at {point}"
    context.event.summary = view.format_name(element) if view and element else ""
    (fractions,) = context.record_points(screen, point, element=element)
    events = [*gestures.tap(*fractions), InputEvent(pause_ms=_TAP_INTERVAL_MS)] * count
    may_hit_keyboard = view and focus.may_have_unreported_keyboard(view) and point.y > screen.centre.y
    keyboard_note = " This source cannot see the keyboard, which may have been over it." if may_hit_keyboard else ""
    result = await context.send_input(events[:-1], view)
    focus.record_tap(view, element)
    switch_state = ""
    try:
        if element and (checked := await _read_checked(context, element)) is not None:
            switch_state = f" It is {'still' if checked == element.checked else 'now'} {'on' if checked else 'off'}."
            step |= {} if checked == element.checked else {CHECKED_KEY: checked}
    finally:
        context.record_step(step | {"count": count if count > 1 else 0}, view)
    times = f" {count} times" if count > 1 else ""
    text = f"Tapped {hit_text}{times}. {result}{switch_state}{keyboard_note}"
    return pb.TapResponse(text=text, changed=bool(result.changed))


def _find_tappable(view: View, target: Uid | Selector, index: int | None) -> Element:
    view.require_hit_point(element := view.find_unique(target, index))
    if not element.enabled:
        message = f"The {view.format_name(element)} is disabled."
        raise SimmuxError(Reason.REASON_TARGET_DISABLED, message, "Do what enables it first.")
    return element


async def _read_checked(context: VerbContext, element: Element) -> bool | None:
    """Return a switch's state after a tap, which cannot be inferred from a frame change."""
    view = await context.get_view_if_readable() if element.checked is not None else None
    switch = view.layout.find_counterpart(element) if view else None
    return switch.checked if switch else None


def _parse_swipe_ends(request: pb.SwipeRequest) -> list[Target]:
    return [_parse_touch_target(end, allows_bare_point=True) for end in (getattr(request, "from"), request.to) if end]


def check_swipe(request: pb.SwipeRequest) -> None:
    if len(_parse_swipe_ends(request)) != (0 if request.direction in _VECTORS else 2):
        raise create_invalid_error("`swipe` takes a direction, or both `from` and `to`.")
    if request.duration > MAX_SWIPE_MS:
        raise create_limit_error("`duration`", f"{MAX_SWIPE_MS} ms")


async def run_swipe(context: VerbContext, request: pb.SwipeRequest) -> pb.SwipeResponse:
    targets = _parse_swipe_ends(request)
    view: View | None
    if all(isinstance(target, Point) for target in targets):
        view = await context.get_view_if_readable()
        ends = [(target, f"{target}") for target in targets if isinstance(target, Point)]
    else:
        element_targets = [target for target in targets if not isinstance(target, Point)]
        view, _ = await context.find_stable(lambda view: [view.find_unique(target) for target in element_targets])
        ends = [_locate_target(view, target) for target in targets]
    screen = await context.get_screen_rect(view)
    if ends:
        start, end = (_require_on_screen(point, screen) for point, _ in ends)
        step: Step = {"swipe": True, "from": ends[0][1], "to": ends[1][1]}
    else:
        start, end = _compute_swipe_path(_get_swipe_area(view, screen), _VECTORS[request.direction], _PAGE_FRACTION)
        step = {"swipe": get_enum_name(Direction, request.direction)}
        context.event.summary = get_enum_name(Direction, request.direction)
    first, last = context.record_points(screen, start, end)
    result = await context.send_input(gestures.swipe(first, last, request.duration or SWIPE_MS), view)
    context.record_step(step | {"duration": request.duration}, view)
    return pb.SwipeResponse(text=f"Swiped from {start} to {end}. {result}", changed=bool(result.changed))


def _locate_target(view: View, target: Target) -> tuple[Point, str]:
    """Return the point of `target`, and a target string that locates it in a replay."""
    if isinstance(target, Point):
        return target, str(target)
    point = view.require_hit_point(element := view.find_unique(target))
    selector, index = view.matcher.create_selector(element)
    return point, str(selector if index is None else point)


def _get_swipe_area(view: View | None, screen: Rect) -> Rect:
    """Return the area in which a drag scrolls the app, excluding the keyboard and the system gesture margins."""
    area = Rect.from_edges(_EDGE_MARGIN, _EDGE_MARGIN, screen.right - _EDGE_MARGIN, screen.bottom - _EDGE_MARGIN)
    if view and view.layout.dialog:
        area &= view.layout.dialog.rect
    return area.subtract_rect(view.layout.keyboard.rect) if view and view.layout.keyboard else area


def _compute_swipe_path(area: Rect, vector: tuple[int, int], fraction: float) -> tuple[Point, Point]:
    x, y = area.centre
    dx, dy = vector[0] * area.width * fraction / 2, vector[1] * area.height * fraction / 2
    return Point(x - dx, y - dy), Point(x + dx, y + dy)


def check_scroll(request: pb.ScrollRequest) -> None:
    if request.direction and request.direction not in _VECTORS:
        raise create_invalid_error("`direction` is up, down, left or right.")
    if request.until:
        parse_element_target(request.until, "until")
    if request.times > MAX_PAGES:
        raise create_limit_error("`times`", MAX_PAGES)


async def run_scroll(context: VerbContext, request: pb.ScrollRequest) -> pb.ScrollResponse:
    direction = request.direction or Direction.DIRECTION_DOWN
    direction_name = context.event.summary = get_enum_name(Direction, direction)
    if request.until:
        return await _scroll_until(context, direction, parse_element_target(request.until, "until"), request.times)
    trees = context.automation.tree_cache
    before = view = await context.get_view_if_readable()
    page_count, result = 0, ActionResult(changed=True)
    while page_count < (request.times or 1) and result.changed is not False:
        previous_view = trees.last_view
        result = await context.send_input(await _create_scroll_events(context, view, direction, _PAGE_FRACTION), before)
        page_count += result.changed is not False
        if trees.last_view is not previous_view:
            before = await context.get_view_if_readable()
        else:
            # The frame change confirmed the scroll, so skip the fallback tree read if the source is slow.
            skips_read = trees.is_slow or page_count == (request.times or 1)
            before = None if skips_read else await context.get_view_if_readable()
    context.record_step({"scroll": direction_name, "times": request.times}, view)
    if not page_count:
        cause = "a dialog is open" if view and view.layout.dialog else f"there is no more to scroll {direction_name} to"
        return pb.ScrollResponse(text=f"Nothing moved: {cause}.")
    end_note = "The list ended." if result.changed is False else result
    text = f"Scrolled {direction_name} {format_count(page_count, 'page')}. {end_note}"
    return pb.ScrollResponse(text=text, changed=True)


async def _scroll_until(
    context: VerbContext, direction: Direction.ValueType, target: Uid | Selector, max_pages: int
) -> pb.ScrollResponse:
    direction_name = get_enum_name(Direction, direction)
    first = view = await context.get_view()
    if isinstance(target, Uid):
        # Scrolling invalidates a uid, so convert it to a selector.
        target, _ = view.matcher.create_selector(view.find_unique(target))
    page_count, unchanged_count, has_ended, is_final_scroll = 0, 0, False, False
    while True:
        found = next((element for element in view.find_visible(target) if not element.occluder), None)
        if found and (has_ended or is_final_scroll or _is_fully_revealed(view, found, direction)):
            break
        if not found and (has_ended or page_count >= (max_pages or MAX_PAGES)):
            prefix, pages = "The list ended" if has_ended else "Gave up", format_count(page_count, "page")
            message = f"{prefix} after {pages} {direction_name} without {view.describe_target(target)}."
            message += view.format_suggestions(target)
            raise SimmuxError(Reason.REASON_TARGET_NOT_FOUND, message, "Check the target, or scroll the other way.")
        is_final_scroll = found is not None
        fraction = _SHORT_SCROLL_FRACTION if is_final_scroll else _PAGE_FRACTION
        result = await context.send_input(await _create_scroll_events(context, view, direction, fraction), None)
        before, view = view, await context.get_view()
        unchanged_count = unchanged_count + 1 if view.layout.signature == before.layout.signature else 0
        has_ended = unchanged_count > (_MAX_UNCHANGED_PAGES if result.changed else 0)
        page_count += not has_ended
    context.record_step({"scroll": direction_name, "until": str(target)}, first)
    prefix = f"Scrolled {direction_name} {format_count(page_count, 'page')} to" if page_count else "Already in view:"
    return pb.ScrollResponse(text=f"{prefix} {view.format_line(found)}", changed=page_count > 0)


def _is_fully_revealed(view: View, element: Element, direction: Direction.ValueType) -> bool:
    """Return False if `element` is only partly visible at the edge that the scroll is revealing."""
    frame = element.scroller.hit_rect if element.scroller else view.layout.screen
    dx, dy = _VECTORS[direction]
    centre = element.hit_rect.centre
    is_leading = dx * (centre.x - frame.centre.x) + dy * (centre.y - frame.centre.y) > 0
    is_whole = element.hit_rect.area >= 0.9 * element.rect.area and not may_be_clipped(element, view.layout)
    return not is_leading or is_whole


async def _create_scroll_events(
    context: VerbContext, view: View | None, direction: Direction.ValueType, fraction: float
) -> list[InputEvent]:
    screen = await context.get_screen_rect(view)
    dx, dy = _VECTORS[direction]
    area = _get_swipe_area(view, screen)
    if view and (scroller := _find_largest_list(view, is_horizontal=bool(dx))) and (area & scroller.hit_rect).area:
        area &= scroller.hit_rect
    first, last = context.record_points(screen, *_compute_swipe_path(area, (-dx, -dy), fraction))
    *drag, release = gestures.swipe(first, last, _PAGE_MS)
    return [*drag, InputEvent(pause_ms=_HOLD_MS), drag[-1], release]


def _find_largest_list(view: View, is_horizontal: bool) -> Element | None:
    """Trees do not report a list's scroll axis, so a wide, short list is assumed to be horizontal."""
    lists = [e for e in view.layout.elements if e.kind in (Kind.LIST, Kind.WEB) and e.hit_rect.area and not e.occluder]
    max_height = 0.4 * view.layout.screen.height
    horizontal_lists = [e for e in lists if e.rect.width > 1.5 * e.rect.height and e.rect.height < max_height]
    return max((is_horizontal and horizontal_lists) or lists, key=lambda element: element.hit_rect.area, default=None)
