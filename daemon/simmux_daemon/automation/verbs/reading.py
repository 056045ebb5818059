"""The read-only verbs: `snapshot`, `measure`, `screenshot`, `wait` and `expect`."""

import re
import time
from collections.abc import Callable

from simmux.v1 import automation_pb2 as pb
from simmux.v1.screen_pb2 import ImageFormat, ScreenshotResponse
from simmux_daemon.automation.elements.layout import Element
from simmux_daemon.automation.elements.measure import format_measurements
from simmux_daemon.automation.elements.snapshot import create_element_messages, format_snapshot, select_elements
from simmux_daemon.automation.elements.targets import MAX_TARGET_CHARACTERS, Selector, Target, Uid, parse_target
from simmux_daemon.automation.elements.view import COVER_REMEDIES, View, quote_target
from simmux_daemon.automation.state.context import MAX_WAIT_SECONDS, VerbContext, check_seconds
from simmux_daemon.automation.state.motion import NOISE_THRESHOLD
from simmux_daemon.automation.verbs.touch import parse_element_target
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error
from simmux_daemon.ui.geometry import Point
from simmux_daemon.ui.tree import Kind

DEFAULT_SCALE = 768
MIN_SCALE, MAX_SCALE = 64, 8192

_DURATION = re.compile(r"(\d+\.?\d*|\.\d+) ?(ms|s|m|(milli)?sec(ond)?s?|min(ute)?s?)?", re.IGNORECASE)


def check_grep(request: pb.SnapshotRequest | pb.LogsRequest) -> None:
    if len(request.grep) > MAX_TARGET_CHARACTERS or request.grep.count("|") >= 20:
        raise create_limit_error("`grep`", f"{MAX_TARGET_CHARACTERS} characters in 20 alternatives")


async def run_snapshot(context: VerbContext, request: pb.SnapshotRequest) -> pb.SnapshotResponse:
    view = await context.get_view()
    elements = select_elements(view, request.all, request.grep) if request.elements else None
    return pb.SnapshotResponse(
        text=format_snapshot(view, request.all, request.grep),
        elements=create_element_messages(view, elements) if elements else None,
        width=view.layout.screen.width,
        height=view.layout.screen.height,
        cut_short=view.layout.tree.is_truncated,
        unchecked=view.layout_report.unchecked,
    )


async def run_measure(context: VerbContext, request: pb.MeasureRequest) -> pb.MeasureResponse:
    target = parse_target(request.uid)
    view = await context.get_view()
    element = _find_measured_element(view, target)
    context.event.summary = view.format_name(element)
    context.record_points(view.layout.screen, element=element)
    text = format_measurements(view, element)
    return pb.MeasureResponse(text=text, element=create_element_messages(view, [element])[0])


def _find_measured_element(view: View, target: Target) -> Element:
    if not isinstance(target, Point):
        return view.find_unique(target)
    if element := view.layout.find_element_at(target):
        return element
    raise SimmuxError(Reason.REASON_TARGET_NOT_FOUND, f"No element is at {target}.", "See `snapshot`.")


def check_screenshot(request: pb.AutomationServiceScreenshotRequest) -> None:
    for name, edge in (("scale", request.scale), ("max_edge", request.max_edge)):
        if edge and not MIN_SCALE <= edge <= MAX_SCALE:
            message = f"`{name}` is the longest edge in pixels, from {MIN_SCALE} to {MAX_SCALE}, not {edge}."
            raise create_invalid_error(message)


async def run_screenshot(
    context: VerbContext, request: pb.AutomationServiceScreenshotRequest
) -> pb.AutomationServiceScreenshotResponse:
    screen = context.automation.screen
    edges = [edge for edge in (0 if request.full else request.scale or DEFAULT_SCALE, request.max_edge) if edge]
    image_format = ImageFormat.IMAGE_FORMAT_PNG if request.full else ImageFormat.IMAGE_FORMAT_JPEG
    shot = await screen.capture_screenshot(min(edges, default=0), image_format)
    while request.max_bytes and len(shot.data) > request.max_bytes:
        scale_factor = 0.75 if shot.format == ImageFormat.IMAGE_FORMAT_JPEG else 1
        if (edge := round(max(shot.width, shot.height) * scale_factor)) < MIN_SCALE:
            raise create_invalid_error(f"No screenshot fits in {request.max_bytes} bytes.")
        shot = await screen.capture_screenshot(edge, ImageFormat.IMAGE_FORMAT_JPEG)
    picture = pb.Picture(data=shot.data, format=shot.format, width=shot.width, height=shot.height, name=request.name)
    return pb.AutomationServiceScreenshotResponse(text=await _format_caption(context, shot), picture=picture)


async def _format_caption(context: VerbContext, shot: ScreenshotResponse) -> str:
    caption = f"Screenshot, {shot.width}x{shot.height} px."
    if view := context.automation.tree_cache.last_view:
        points = max(view.layout.screen.width, view.layout.screen.height)
        caption += f" For `xy:`, one pixel is {points / max(shot.width, shot.height):.3g} {view.unit}."
    # Only a file this small can be all black, so larger ones skip the thumbnail check.
    may_be_black = len(shot.data) < shot.width * shot.height / 30
    thumbnail = await context.automation.motion.capture_thumbnail() if may_be_black else None
    if thumbnail and not any(thumbnail.image.histogram()[NOISE_THRESHOLD:]):
        caption += " It is black: the display is off, or the screen is secure and only `snapshot` can read it."
    return caption


def check_wait(request: pb.WaitRequest) -> None:
    parse_element_target(request.target, "wait")
    check_seconds("timeout", request.timeout, MAX_WAIT_SECONDS)


def reject_duration_target(request: pb.WaitRequest) -> None:
    """Reject a target that looks like a duration. With `gone` or `timeout` set, a number can only be text."""
    target = request.target.strip()
    if _DURATION.fullmatch(target) and not request.gone and not request.HasField("timeout"):
        raise create_invalid_error(
            f"`wait` takes a target, and {target} reads as a duration.",
            'Actions already wait for the screen. To wait for an element, write {"wait": "id:done", "timeout": 2}; '
            f'for this text, {{"wait": "text:{target}"}}.',
        )


async def run_wait(context: VerbContext, request: pb.WaitRequest) -> pb.WaitResponse:
    return await _wait_for_target(context, request, context.call.wait_timeout, Reason.REASON_TIMED_OUT)


async def run_expect(context: VerbContext, request: pb.WaitRequest) -> pb.WaitResponse:
    return await _wait_for_target(context, request, context.automation.timeouts.expect, Reason.REASON_NOT_SATISFIED)


async def _wait_for_target(
    context: VerbContext, request: pb.WaitRequest, default_timeout: float, reason: Reason.ValueType
) -> pb.WaitResponse:
    target = parse_element_target(request.target, "wait")
    timeout = request.timeout if request.HasField("timeout") else default_timeout
    context.event.summary = quote_target(request.target, context.secrets)
    was_visible = False

    def is_satisfied(view: View) -> bool:
        nonlocal was_visible
        if isinstance(target, Uid) and not view.uids.was_issued(target.uid):
            view.find_matches(target)
        if view.find_visible(target):
            was_visible = True
            return not request.gone and bool(_find_uncovered(context, view, target))
        return request.gone and not view.layout.tree.is_truncated

    view = await wait_for_view(context, is_satisfied, timeout)
    description = view.describe_target(target)
    if not is_satisfied(view):
        if not request.gone and (occluder := _find_occluder(context, view, target)):
            kind, name = occluder
            remedy = COVER_REMEDIES.get(kind, "Scroll it clear, or close what covers it.")
            raise SimmuxError(reason, f"{description} is under {name} after {timeout:g} s.", remedy)
        raise SimmuxError(reason, _format_wait_failure(view, target, request.gone, timeout), "See `snapshot`.")
    if isinstance(target, Selector) and context.automation.lock.is_last_owner(context.call.caller):
        context.record_step({"wait": str(target), "gone": request.gone, "timeout": request.timeout}, view)
    if request.gone:
        return pb.WaitResponse(text=f"{description} is gone{'' if was_visible else ', or was never there'}.")
    is_screen_target = isinstance(target, Selector) and target.prefix == "screen"
    found = _find_uncovered(context, view, target)[0]
    return pb.WaitResponse(text=f"On {description}." if is_screen_target else f"Found {view.format_line(found)}")


def _find_uncovered(context: VerbContext, view: View, target: Uid | Selector) -> list[Element]:
    if isinstance(target, Selector) and target.prefix == "screen":
        return view.find_visible(target)
    focus = context.automation.focus
    return [e for e in view.find_visible(target) if not e.occluder and not focus.is_under_unreported_keyboard(view, e)]


def _find_occluder(context: VerbContext, view: View, target: Uid | Selector) -> tuple[Kind, str] | None:
    """Return the kind and the name of the element that occludes `target`."""
    if view.is_behind_dialog(target):
        return Kind.DIALOG, "a dialog"
    for element in view.find_matches(target) if isinstance(target, Selector) else view.find_visible(target):
        if element.occluder:
            return element.occluder.kind, f"the {view.format_name(element.occluder)}"
        if context.automation.focus.is_under_unreported_keyboard(view, element):
            return Kind.KEYBOARD, "the keyboard"
    return None


def _format_wait_failure(view: View, target: Uid | Selector, gone: bool, timeout: float) -> str:
    description, elapsed_text = view.describe_target(target), f"after {timeout:g} s"
    if gone:
        truncation_message = f"{description} may still be there {elapsed_text}: the tree was cut short."
        return f"{description} is still there {elapsed_text}." if view.find_visible(target) else truncation_message
    if isinstance(target, Selector) and (found := view.find_matches(target)):
        return f"{description} is not in view {elapsed_text}. It is in the tree: {view.format_line(found[0])}"
    return f"{description} did not appear {elapsed_text}.{view.format_suggestions(target)}"


async def wait_for_view(context: VerbContext, is_satisfied: Callable[[View], bool], timeout: float) -> View:
    """Return the first view for which `is_satisfied` is true, or one whose read started after `timeout`.

    A frame change triggers an early read. It also polls, because the tree can change while the frame does not.
    """
    motion, poll_interval = context.automation.motion, context.automation.timeouts.poll_interval
    deadline = time.monotonic() + timeout
    while True:
        thumbnail = await motion.capture_thumbnail()
        is_last_read = time.monotonic() >= deadline
        try:
            view = await context.read_new_view()
            if is_satisfied(view) or is_last_read:
                return view
        except SimmuxError as error:
            # TREE_UNAVAILABLE is expected while an app starts.
            if error.reason != Reason.REASON_TREE_UNAVAILABLE or time.monotonic() >= deadline:
                raise
        if await motion.wait_for_change(thumbnail, min(poll_interval, deadline - time.monotonic())):
            await motion.wait_until_stable(poll_interval)
