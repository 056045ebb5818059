"""Formats an element's geometry relative to its containers and neighbours."""

from collections.abc import Iterator

from simmux.v1.automation_pb2 import LayoutCheck
from simmux_daemon.automation.elements import layout_checks
from simmux_daemon.automation.elements.layout import Element
from simmux_daemon.automation.elements.view import View
from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.tree import TreeFeature

MAX_CONTAINERS = 4
MAX_OVERLAPS = 8


def format_measurements(view: View, element: Element) -> str:
    rect = element.rect
    violations = {item.check: item for item in view.layout_report.violations if item.element is element}
    x, y, width, height, right, bottom = map(_format_number, (*rect, rect.right, rect.bottom))
    lines = [
        view.format_line(element),
        f"x {x} to {right}, y {y} to {bottom}, {width}x{height} {view.unit}",
        *_describe_containers(view, element),
        *_describe_neighbours(view, element),
        *_describe_overlaps(view, element),
    ]
    for check in (LayoutCheck.LAYOUT_CHECK_OUTSIDE_PARENT, LayoutCheck.LAYOUT_CHECK_OFF_SCREEN):
        if check in violations:
            lines.append(f"{layout_checks.CHECK_NAMES[check]} {violations[check].amount}")
    if element.occluder:
        lines.append(f"under the {view.format_name(element.occluder)}")
    if element.label:
        is_truncated = LayoutCheck.LAYOUT_CHECK_TRUNCATED_TEXT in violations
        lines.append("text: looks truncated" if is_truncated else "text: no sign of truncation")
    if element.is_control:
        lines.append(f"hit area: {_describe_hit_area(view, element)}")
    return "\n".join(lines)


def _format_number(number: float) -> str:
    return f"{round(number, 1) + 0:g}"


def _describe_containers(view: View, element: Element) -> Iterator[str]:
    """Yield one line per distinct ancestor rectangle, preferring an ancestor with an identifier."""
    containers: dict[Rect, Element] = {}
    parent = element.parent
    while parent and len(containers) <= MAX_CONTAINERS:
        if parent.rect.area and (parent.rect not in containers or not containers[parent.rect].identifier):
            containers[parent.rect] = parent
        parent = parent.parent
    rect = element.rect
    for frame, container in list(containers.items())[:MAX_CONTAINERS]:
        insets = (rect.x - frame.x, rect.y - frame.y, frame.right - rect.right, frame.bottom - rect.bottom)
        left, top, right, bottom = map(_format_number, insets)
        yield f"in {view.format_name(container)} {frame}: left {left}, top {top}, right {right}, bottom {bottom}"


def _describe_neighbours(view: View, element: Element) -> Iterator[str]:
    rect = element.rect
    gaps: dict[str, list[tuple[float, int, Element]]] = {"above": [], "below": [], "left": [], "right": []}
    for other in view.layout.listed_elements:
        if element.contains(other) or other.contains(element):
            continue
        other_rect = other.rect
        if other_rect.x < rect.right and rect.x < other_rect.right:
            gaps["above"].append((rect.y - other_rect.bottom, other.order, other))
            gaps["below"].append((other_rect.y - rect.bottom, other.order, other))
        if other_rect.y < rect.bottom and rect.y < other_rect.bottom:
            gaps["left"].append((rect.x - other_rect.right, other.order, other))
            gaps["right"].append((other_rect.x - rect.right, other.order, other))
    for side, candidates in gaps.items():
        if nearest := min((candidate for candidate in candidates if candidate[0] > -0.5), default=None):
            gap, _, other = nearest
            yield f"{side}: {view.uids.get_uid(other)} {view.format_name(other)}, gap {_format_number(max(gap, 0))}"


def _describe_overlaps(view: View, element: Element) -> list[str]:
    others = filter(layout_checks.can_collide, view.layout.listed_elements)
    found = [(e, shared) for e in others if e is not element and (shared := layout_checks.find_overlap(element, e))]
    del found[MAX_OVERLAPS:]
    lines = [f"overlaps {view.uids.get_uid(e)} {view.format_name(e)} by {shared.size_text}" for e, shared in found]
    return lines or ["overlaps nothing"]


def _describe_hit_area(view: View, element: Element) -> str:
    if TreeFeature.DENSITY not in view.layout.tree.features:
        return "unchecked, as this source does not give the screen's density"
    min_size, rect = layout_checks.get_min_hit_area(view.layout), element.rect
    if min(rect.width, rect.height) >= min_size - 0.5:
        return f"{rect.size_text}, at least {min_size} {view.unit}"
    if layout_checks.may_be_clipped(element, view.layout):
        return "unchecked, as its list may hide part of it"
    return f"{rect.size_text}, under {min_size} {view.unit}"
