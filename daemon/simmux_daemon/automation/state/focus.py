"""Infers the focused field and the keyboard for sources that do not report them."""

from simmux_daemon.automation.elements.layout import Element, FieldKey
from simmux_daemon.automation.elements.view import View
from simmux_daemon.automation.state.motion import has_changed_in_area
from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.tree import Kind, TreeFeature


class FocusTracker:
    def __init__(self) -> None:
        # The field that was last tapped or typed in. iOS does not report which one has the focus.
        self._field: Element | None = None
        self._view_before_keyboard: View | None = None

    def record_tap(self, view: View | None, element: Element | None) -> None:
        """`view` is the screen before the tap."""
        if not self._field:
            self._view_before_keyboard = view
        if not element or element.kind is not Kind.TEXT:
            self._field = element if element and element.kind in (Kind.FIELD, Kind.ITEM) else None

    def record_typing(self, field: Element | None) -> None:
        self._field = field or self._field

    def clear(self) -> None:
        self._field = None

    def is_field_shown(self, view: View) -> bool:
        return self._field is not None and self._field.identity in view.layout.identities

    def find_focused_key(self, view: View) -> FieldKey | None:
        """Return the key of the field that has the focus, or that probably has."""
        fields, last = view.layout.fields, self._field
        focused = [key for key, field in fields.items() if field.node.focused]
        tapped = [key for key, field in fields.items() if last and field.identity == last.identity]
        if last and len(tapped) > 1:
            tapped = [key for key in tapped if fields[key].rect == last.rect]
        return next(iter(focused or tapped or (fields if len(fields) == 1 else ())), None)

    def may_have_unreported_keyboard(self, view: View) -> bool:
        return self._field is not None and TreeFeature.KEYBOARD not in view.layout.tree.features

    def is_under_unreported_keyboard(self, view: View, element: Element) -> bool:
        """Whether the pixels of `element` and of the screen's bottom changed since the tap, but not its node."""
        before, screen = self._view_before_keyboard, view.layout.screen
        if not (self.may_have_unreported_keyboard(view) and before and before.thumbnail and view.thumbnail):
            return False
        previous = before.layout.find_counterpart(element)
        if element.kind is Kind.FIELD or not previous:
            return False
        if (previous.enabled, previous.checked) != (element.enabled, element.checked):
            return False
        bottom = Rect(0, 0.85 * screen.height, screen.width, 0.08 * screen.height)
        middle = Rect(*element.hit_rect.centre, 0, 0).expand_to(min(element.hit_rect.width, element.hit_rect.height))
        is_low = middle.centre.y > 0.4 * screen.height
        thumbnails = before.thumbnail, view.thumbnail
        return is_low and all(has_changed_in_area(*thumbnails, area, screen) for area in (bottom, middle))
