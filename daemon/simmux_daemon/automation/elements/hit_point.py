"""Computes the point at which a tap hits an element."""

import unicodedata

from simmux_daemon.automation.elements.layout import Element, Layout, is_hittable
from simmux_daemon.automation.elements.layout_checks import get_min_hit_area
from simmux_daemon.ui.geometry import Point, Rect
from simmux_daemon.ui.tree import Kind, Layer

# The maximum number of overlapping controls that the hit point avoids.
_MAX_OCCLUDERS = 16
# On iOS, a wider switch spans its whole row, and only the knob at the end of the row accepts taps.
_MAX_SWITCH_WIDTH = 100
_KNOB_WIDTH = 62


def find_hit_point(layout: Layout, element: Element) -> Point | Element:
    """Return a point that hits `element` and nothing above it, or the element that fully occludes it."""
    hit_rect = element.hit_rect
    if layout.is_ios and element.kind is Kind.SWITCH and element.rect.width > _MAX_SWITCH_WIDTH:
        hit_rect = knob if (knob := hit_rect & _get_knob_rect(element)).area else hit_rect
    if layout.is_ios and element.scroller and element.layer is Layer.APP:
        # A tap on the status bar scrolls to the top instead of hitting the content under it.
        max_bottom = layout.screen.height / 8
        status_items = (e for e in layout.elements if e.layer is Layer.SYSTEM and e.rect.bottom < max_bottom)
        if lowest := max(status_items, key=lambda e: e.rect.bottom, default=None):
            hit_rect = hit_rect.subtract_rect(Rect(0, 0, layout.screen.width, lowest.rect.bottom))
            if not is_hittable(hit_rect):
                return lowest
    above = [e for e in layout.elements[element.order + 1 :] if _intercepts_taps(e) and (e.hit_rect & hit_rect).area]
    for _ in range(_MAX_OCCLUDERS):
        centre = hit_rect.centre
        if (occluder := next((e for e in above if e.hit_rect.contains_point(centre)), None)) is None:
            break
        # A small control's touch target extends beyond its rectangle.
        margins = (occluder.hit_rect.expand_to(get_min_hit_area(layout)), occluder.hit_rect)
        if (remainder := next(filter(is_hittable, map(hit_rect.subtract_rect, margins)), None)) is None:
            # iOS does not report the z-order of siblings.
            is_hidden = element.is_control and not element.contains(occluder) and not layout.is_ios
            return occluder if is_hidden else centre
        hit_rect = remainder
    return hit_rect.centre


def _intercepts_taps(element: Element) -> bool:
    """Include a scrim, which is clickable but is not listed in a snapshot."""
    return (element.is_control and element.is_significant) or (element.node.clickable and not element.owner)


def _get_knob_rect(switch: Element) -> Rect:
    x, y, width, height = switch.rect
    directions = (unicodedata.bidirectional(character) for character in switch.label)
    is_right_to_left = next((direction for direction in directions if direction in ("L", "R", "AL")), "L") != "L"
    return Rect(x if is_right_to_left else x + width - _KNOB_WIDTH, y, _KNOB_WIDTH, height)
