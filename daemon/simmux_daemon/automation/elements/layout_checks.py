"""Layout checks. Each uses only the UI tree, and runs in O(n log n) time."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from simmux.v1.automation_pb2 import LayoutCheck
from simmux_daemon.automation.elements.layout import Element, Layout
from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.tree import Kind, Layer, TreeFeature

MIN_HIT_AREA_IOS = 44
MIN_HIT_AREA_ANDROID = 48
# Each element is compared with at most this many others in its vertical range.
MAX_OVERLAP_CANDIDATES = 128
MAX_OVERLAPS = 200
# Adjacent elements overlap by a point or two because of rounding.
_MIN_OVERLAP = 2.5
# Compose and Flutter expand a small control's rectangle to the minimum hit area, beyond its parent's edge.
_TOUCH_PADDING = 16
# The maximum padding above and below the glyphs in a large text's rectangle.
_TEXT_PADDING = 8
# Text counts as truncated only if it would not fit at this font size.
_MIN_FONT_SIZE = 11
_MIN_ELLIPSIZED_LENGTH = 20

CHECK_NAMES = {
    LayoutCheck.LAYOUT_CHECK_OVERLAP: "overlap",
    LayoutCheck.LAYOUT_CHECK_OUTSIDE_PARENT: "outside its parent",
    LayoutCheck.LAYOUT_CHECK_OFF_SCREEN: "off screen",
    LayoutCheck.LAYOUT_CHECK_SMALL_HIT_AREA: "hit area",
    LayoutCheck.LAYOUT_CHECK_TRUNCATED_TEXT: "truncated text",
    LayoutCheck.LAYOUT_CHECK_NO_IDENTIFIER: "no identifier",
}
_REQUIRED_FEATURES = {
    LayoutCheck.LAYOUT_CHECK_OUTSIDE_PARENT: {TreeFeature.NESTING, TreeFeature.UNCLIPPED},
    LayoutCheck.LAYOUT_CHECK_OFF_SCREEN: {TreeFeature.UNCLIPPED},
    LayoutCheck.LAYOUT_CHECK_SMALL_HIT_AREA: {TreeFeature.DENSITY},
}


@dataclass(frozen=True)
class LayoutViolation:
    check: LayoutCheck.ValueType
    element: Element
    # The formatted size or distance of the violation.
    amount: str = ""
    other: Element | None = None


@dataclass(frozen=True)
class LayoutReport:
    violations: list[LayoutViolation]
    unchecked: list[LayoutCheck.ValueType]


def get_min_hit_area(layout: Layout) -> int:
    return MIN_HIT_AREA_IOS if layout.is_ios else MIN_HIT_AREA_ANDROID


def check_layout(layout: Layout) -> LayoutReport:
    violations, is_complete = _find_overlaps(layout)
    for element in layout.elements:
        if element.is_significant and element.layer is Layer.APP and not element.node.hidden and not element.occluder:
            violations.extend(_check_element(element, layout))
    found_checks = {violation.check for violation in violations}
    unsupported = (check for check, required in _REQUIRED_FEATURES.items() if not required <= layout.tree.features)
    unchecked = [check for check in unsupported if check not in found_checks]
    return LayoutReport(violations, unchecked if is_complete else [LayoutCheck.LAYOUT_CHECK_OVERLAP, *unchecked])


def _check_element(element: Element, layout: Layout) -> Iterator[LayoutViolation]:
    rect, features = element.rect, layout.tree.features
    if not rect.area:
        return
    off_screen = _measure_overflow(element, layout.screen, layout)
    if off_screen:
        yield LayoutViolation(LayoutCheck.LAYOUT_CHECK_OFF_SCREEN, element, f"by {off_screen}")
    if not element.visible_rect.area:
        return
    parent = element.parent
    can_check_parent = TreeFeature.NESTING in features and not off_screen
    outside = _measure_overflow(element, parent.rect, layout) if can_check_parent and parent and parent.rect.area else 0
    if outside > (0 if layout.is_ios else _TOUCH_PADDING):
        yield LayoutViolation(LayoutCheck.LAYOUT_CHECK_OUTSIDE_PARENT, element, f"by {outside}")
    is_unclipped = not may_be_clipped(element, layout)
    if element.is_control:
        is_small = min(rect.width, rect.height) < get_min_hit_area(layout) - 0.5
        if is_small and is_unclipped and TreeFeature.DENSITY in features and element.kind is not Kind.LINK:
            yield LayoutViolation(LayoutCheck.LAYOUT_CHECK_SMALL_HIT_AREA, element, rect.size_text)
        if not element.identifier:
            yield LayoutViolation(LayoutCheck.LAYOUT_CHECK_NO_IDENTIFIER, element)
    if is_unclipped and any(_is_text_truncated(text, layout) for text in (element, *element.parts)):
        yield LayoutViolation(LayoutCheck.LAYOUT_CHECK_TRUNCATED_TEXT, element)


def may_be_clipped(element: Element, layout: Layout) -> bool:
    """Return whether the element's rectangle may have been clipped by its scroll container."""
    if TreeFeature.UNCLIPPED in layout.tree.features or element.scroller is None:
        return False
    rect, frame = element.rect, element.scroller.rect
    vertical = rect.y <= frame.y + 0.5 or rect.bottom >= frame.bottom - 0.5
    horizontal = rect.x <= frame.x + 0.5 or rect.right >= frame.right - 0.5
    return vertical or (horizontal and not _is_tall(element.scroller, layout))


def _is_tall(scroller: Element, layout: Layout) -> bool:
    return scroller.rect.height >= 0.4 * layout.screen.height


def _measure_overflow(element: Element, frame: Rect, layout: Layout) -> int:
    """Return the distance by which `element` extends beyond `frame`, ignoring directions in which it scrolls."""
    rect, scroller = element.rect, element.scroller
    horizontal = max(frame.x - rect.x, rect.right - frame.right)
    vertical = max(frame.y - rect.y, rect.bottom - frame.bottom)
    if scroller and frame.contains_rect(scroller.visible_rect):
        # A tall list scrolls vertically. An element entirely beside it belongs to the next page.
        overflow = horizontal if _is_tall(scroller, layout) and element.visible_rect.area else 0
    else:
        overflow = max(horizontal, vertical)
    return round(overflow) if overflow > _MIN_OVERLAP else 0


def _is_text_truncated(element: Element, layout: Layout) -> bool:
    if element.node.kind not in (Kind.TEXT, Kind.HEADING, Kind.BUTTON):
        return False
    # On Android, `value` is the displayed text when `label` is a content description.
    text = (not layout.is_ios and element.node.value) or element.node.label
    if len(text) >= _MIN_ELLIPSIZED_LENGTH and text.endswith(("…", "...")):
        return True
    rect = element.rect
    is_measurable = element.visible_rect.area and not may_be_clipped(element, layout)
    if element.node.kind is Kind.BUTTON or len(text) < 8 or not is_measurable:
        return False
    lines = max(1, int(rect.height / (1.15 * _MIN_FONT_SIZE)))
    wide_count = 0 if text.isascii() else sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return (wide_count + 0.42 * (len(text) - wide_count)) * _MIN_FONT_SIZE > 1.2 * lines * rect.width


def find_overlap(first: Element, other: Element) -> Rect | None:
    """Return the intersection, or None if it is intentional: nesting, floating over a list, or full containment."""
    shared = first.hit_rect & other.hit_rect
    if min(shared.width, shared.height) <= _MIN_OVERLAP or first.scroller is not other.scroller:
        return None
    if first.contains(other) or other.contains(first):
        return None
    contains_other, is_contained = first.rect.contains_rect(other.rect), other.rect.contains_rect(first.rect)
    both_texts = first.kind is other.kind is first.node.kind is other.node.kind is Kind.TEXT
    if both_texts and shared.height <= min(_TEXT_PADDING, 0.15 * max(first.rect.height, other.rect.height)):
        return None
    both_controls = first.is_control and other.is_control
    is_intentional = (contains_other or is_contained) and not (contains_other and is_contained and both_controls)
    return shared if both_texts or not is_intentional else None


def can_collide(element: Element) -> bool:
    is_opaque = element.is_control or element.node.kind in (Kind.TEXT, Kind.HEADING, Kind.ITEM)
    return is_opaque and not element.occluder and (element.is_control or bool(element.label))


def _find_overlaps(layout: Layout) -> tuple[list[LayoutViolation], bool]:
    """Sweep the screen from top to bottom. Return the overlaps, and whether every pair was compared."""
    violations: list[LayoutViolation] = []
    is_complete = True
    active: list[tuple[float, float, float, Element]] = []
    for element in sorted(filter(can_collide, layout.listed_elements), key=lambda e: e.hit_rect.y):
        left, top, right = element.hit_rect.x, element.hit_rect.y, element.hit_rect.right
        active = [entry for entry in active if entry[0] > top]
        for _, other_left, other_right, other in active:
            if other_left < right and left < other_right and (shared := find_overlap(other, element)):
                violations.append(LayoutViolation(LayoutCheck.LAYOUT_CHECK_OVERLAP, other, shared.size_text, element))
        if len(violations) >= MAX_OVERLAPS:
            return violations, False
        active.append((element.hit_rect.bottom - _MIN_OVERLAP, left, right, element))
        if len(active) > MAX_OVERLAP_CANDIDATES:
            del active[0]
            is_complete = False
    return violations, is_complete
