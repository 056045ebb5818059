"""Derives elements from a UI tree: their roles, labels, visible areas and occluders."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from simmux.v1.device_pb2 import Platform
from simmux_daemon.ui.geometry import Point, Rect
from simmux_daemon.ui.tree import ROW_CONTAINER_TYPES, Kind, Layer, Node, Tree

# A clickable node with more texts, or a larger fraction of the screen's area, is treated as a container.
_MAX_TEXTS_PER_CONTROL = 8
_MAX_CONTROL_AREA_RATIO = 0.4
# The maximum number of bars, keyboards and windows that are tested as occluders.
_MAX_OCCLUDERS = 16
# The minimum width and height, in points, that a tap can hit reliably.
_MIN_HIT_SIZE = 4.0
_FRAMEWORK_IDS = frozenset({"content", "action_bar_root", "decor_content_parent", "container", "root"})
# Icon fonts use private-use characters, which React Native concatenates into a control's label.
ICON = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_EMPTY_RECT = Rect(0, 0, 0, 0)

# A field's identifier, and its ordinal among the fields that have that identifier.
type FieldKey = tuple[str, int]


@dataclass(slots=True, eq=False)
class Element:
    node: Node
    parent: Element | None
    # Its index in document order, and that of its last descendant.
    order: int
    last_descendant_order: int
    layer: Layer
    # The nearest ancestor that scrolls or may scroll.
    scroller: Element | None
    # Its rectangle, clipped to the screen and to its scroll containers.
    visible_rect: Rect
    kind: Kind
    label: str
    value: str
    checked: bool | None
    enabled: bool
    is_control: bool
    # The control that this element is a part of, and the inverse relation.
    owner: Element | None = None
    parts: list[Element] = field(default_factory=list)
    # Whether it accepts input or has text.
    is_significant: bool = False
    # The unoccluded part of `visible_rect`. `occluder` is set if that part is too small to tap.
    hit_rect: Rect = _EMPTY_RECT
    occluder: Element | None = None

    @property
    def rect(self) -> Rect:
        return self.node.rect

    @property
    def identifier(self) -> str:
        return self.node.identifier

    @property
    def is_visible(self) -> bool:
        """Whether it is on the screen. An element under the keyboard counts as visible."""
        return self.visible_rect.area > 0 and (self.occluder is None or self.occluder.kind is Kind.KEYBOARD)

    @property
    def identity(self) -> tuple[Kind, str, str]:
        """A key that is unchanged when the element moves or its value changes."""
        return self.kind, self.identifier, self.label

    def contains(self, other: Element) -> bool:
        return self.order <= other.order <= self.last_descendant_order


@dataclass(frozen=True)
class ScreenIdentity:
    """Distinguishes the screens of an app."""

    app: str
    title: str
    identifiers: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        short_names = [name.removesuffix("-screen").removesuffix("_screen") for name in self.identifiers]
        return [name for name in (self.title, *self.identifiers, *short_names) if name]

    def differs_from(self, other: ScreenIdentity) -> bool:
        if self.app != other.app or (self.title and other.title and self.title != other.title):
            return True
        return bool(self.identifiers and other.identifiers) and set(self.identifiers).isdisjoint(other.identifiers)


class Layout:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.screen = tree.screen
        self.is_ios = tree.platform == Platform.PLATFORM_IOS
        self.elements: list[Element] = []
        for root in tree.roots:
            self._add_element(root, None, self.screen)
        self.dialog = self._find_topmost(Kind.DIALOG)
        self.keyboard = self._find_topmost(Kind.KEYBOARD)
        self._assign_parts_to_controls()
        for element in self.elements:
            element.is_significant = self._is_significant(element)
            # Flutter and web pages have no dedicated class for text.
            if element.kind is Kind.GROUP and element.label and not element.node.children and not self.is_ios:
                element.kind = Kind.TEXT
        self._assign_occluders()

    @cached_property
    def listed_elements(self) -> list[Element]:
        """The elements that a snapshot lists, in reading order."""
        candidates = (e for e in self.elements if e.layer is Layer.APP or e is self.keyboard)
        return sort_in_reading_order([e for e in candidates if e.is_significant and e.is_visible])

    @cached_property
    def identities(self) -> frozenset[tuple[Kind, str, str]]:
        return frozenset(element.identity for element in self.listed_elements)

    @cached_property
    def signature(self) -> int:
        """A hash that is equal for two trees with the same visible elements and states."""
        states = (
            (e.identity, e.node.value, e.value, e.checked, e.enabled, e.node.selected, e.node.focused, str(e.rect))
            for e in self.listed_elements
        )
        # Toggling a checkbox may change only its icon.
        icons = ICON.findall("".join(part.node.label for e in self.listed_elements for part in (e, *e.parts)))
        return hash((self.tree.app, *states, *icons))

    @cached_property
    def screen_identity(self) -> ScreenIdentity:
        app_elements = [e for e in self.elements if e.layer is Layer.APP and e.is_visible]
        bars = [e for e in app_elements if e.kind is Kind.NAVBAR]
        texts = [e for e in app_elements if e.kind in (Kind.HEADING, Kind.TEXT) and e.label and not e.owner]
        titles = [e for e in texts if bars and bars[0].contains(e)] or [
            e
            for e in texts
            if (e.kind is Kind.HEADING or e.identifier.lower().endswith("title"))
            # A heading lower on the screen, or in a list, is a section heading.
            and not (e.scroller and (e.scroller.kind is Kind.LIST or e.rect.y > self.screen.height / 4))
        ]
        groups = (e for e in app_elements if e.kind is Kind.GROUP and e.node.children)
        pages = [e for e in groups if e.visible_rect.area >= 0.8 * self.screen.area]
        identifiers = [e.identifier for e in (*pages, *bars) if e.identifier and e.identifier not in _FRAMEWORK_IDS]
        title = titles[0].label if titles else bars[0].label if bars else ""
        return ScreenIdentity(self.tree.app, title, tuple(identifiers[:8]))

    @cached_property
    def fields(self) -> dict[FieldKey, Element]:
        """Text fields by a key that is stable during typing, which can change a field's label and position."""
        counts: Counter[str] = Counter()
        fields = {}
        for element in self.elements:
            is_untyped = element.kind is Kind.ITEM and not element.label
            if (element.kind is Kind.FIELD or is_untyped) and element.layer is Layer.APP:
                counts[element.identifier] += 1
                fields[element.identifier, counts[element.identifier]] = element
        return fields

    def find_counterpart(self, element: Element) -> Element | None:
        """Return the element of this layout with the same identity and rectangle as `element`."""
        return next((e for e in self.listed_elements if (e.identity, e.rect) == (element.identity, element.rect)), None)

    def find_element_at(self, point: Point) -> Element | None:
        """Return the element that a tap at `point` is most likely to hit."""
        candidates = [e for e in self.elements if e.is_significant and e.hit_rect.contains_point(point)]
        candidates = [e for e in candidates if not e.occluder]
        return max(candidates, key=lambda e: (e.is_control, e.kind is not Kind.LIST, e.order), default=None)

    def _add_element(self, node: Node, parent: Element | None, clip: Rect) -> None:
        order = len(self.elements)
        layer, scroller = node.layer, None
        if parent:
            layer = parent.layer if layer is Layer.APP else layer
            scroller = parent if self._may_scroll(parent) else parent.scroller
        visible_rect = node.rect & clip
        # A row that is almost fully clipped by its list has no label and cannot be tapped.
        min_size = _MIN_HIT_SIZE if scroller and node.is_control else 1
        if node.hidden or min(visible_rect.width, visible_rect.height) < min_size:
            visible_rect = _EMPTY_RECT
        value = "" if node.password else node.value
        element = Element(
            *(node, parent, order, order, layer, scroller, visible_rect),
            *(node.kind, _strip_icons(node.label.strip()), value, node.checked, node.enabled, node.is_control),
        )
        self.elements.append(element)
        if node.kind in (Kind.LIST, Kind.WEB) and node.rect.area:
            clip &= node.rect
        for child in node.children:
            self._add_element(child, element, clip)
        element.last_descendant_order = len(self.elements) - 1

    def _may_scroll(self, element: Element) -> bool:
        if element.kind in (Kind.LIST, Kind.WEB):
            return True
        # iOS reports most tables as plain groups.
        is_tall = element.rect.height >= 0.4 * self.screen.height
        return self.is_ios and element.kind is Kind.GROUP and is_tall and element.parent is not None

    def _find_topmost(self, kind: Kind) -> Element | None:
        return next((e for e in reversed(self.elements) if e.kind is kind and e.visible_rect.area), None)

    def _assign_parts_to_controls(self) -> None:
        nearest: dict[Element | None, Element | None] = {None: None}
        parts_by_control: dict[Element, list[Element]] = {}
        for element in self.elements:
            control = nearest[element.parent]
            # On Android a control must be clickable, which excludes a row's switch and Compose's role nodes.
            is_clickable = self.is_ios or element.node.clickable or element.kind is Kind.FIELD
            if control and not (element.is_control and is_clickable) and not self._is_backdrop(control):
                parts_by_control.setdefault(control, []).append(element)
                nearest[element] = control
            else:
                nearest[element] = element if element.is_control else None
                if element.is_control:
                    parts_by_control[element] = []
        for control, parts in parts_by_control.items():
            is_container = control.last_descendant_order > control.order and self._is_backdrop(control)
            has_rows = any(p.node.native_type in ROW_CONTAINER_TYPES and len(p.node.children) > 1 for p in parts)
            if is_container or has_rows or sum(bool(part.label) for part in parts) > _MAX_TEXTS_PER_CONTROL:
                control.is_control = bool(control.label) or control.kind is not Kind.GROUP
            else:
                _merge_parts(control, parts)
            if control.is_control and control.kind in (Kind.GROUP, Kind.TEXT, Kind.IMAGE, Kind.HEADING):
                control.kind = Kind.BUTTON if control.checked is None else Kind.CHECKBOX

    def _is_backdrop(self, control: Element) -> bool:
        if control.kind not in (Kind.GROUP, Kind.LIST, Kind.WEB):
            return False
        if self.dialog and self.dialog.contains(control):
            return control.rect.area >= 0.7 * self.dialog.rect.area
        return control.kind is not Kind.GROUP or control.rect.area > _MAX_CONTROL_AREA_RATIO * self.screen.area

    def _is_significant(self, element: Element) -> bool:
        if element.owner or element.kind is Kind.NAVBAR:
            return False
        if element.is_control or element.kind in (Kind.LIST, Kind.DIALOG, Kind.KEYBOARD, Kind.PROGRESS):
            return True
        if element.label or element.value:
            if not self.is_ios and ICON.fullmatch(element.label):
                return False
            # Skip a container whose label duplicates a descendant's.
            children = self.elements[element.order + 1 : min(element.last_descendant_order, element.order + 20) + 1]
            return all(child.label != element.label for child in children)
        # iOS reports neither a type nor a label for some fields and icons.
        return element.node.native_type == "GenericElement" and min(element.rect.width, element.rect.height) >= 20

    def _is_behind(self, element: Element, dialog: Element) -> bool:
        if dialog.contains(element) or element.contains(dialog):
            return False
        # iOS may list a dialog's buttons as its following siblings.
        return element.order < dialog.order or (self.is_ios and not dialog.rect.contains_rect(element.rect))

    def _can_occlude(self, element: Element) -> bool:
        is_bar = self.is_ios and element.kind in (Kind.NAVBAR, Kind.TABBAR)
        is_overlay = not element.parent and element.layer is Layer.SYSTEM and element.rect.area < self.screen.area / 4
        return element.visible_rect.area > 0 and (element is self.keyboard or is_bar or is_overlay)

    def _assign_occluders(self) -> None:
        occluders = list(filter(self._can_occlude, self.elements))[-_MAX_OCCLUDERS:]
        dialog = self.dialog
        for element in self.elements:
            element.hit_rect = element.visible_rect
            if element.layer is not Layer.APP or not element.visible_rect.area:
                continue
            if dialog and self._is_behind(element, dialog):
                element.occluder = dialog
                continue
            for occluder in occluders:
                # An app's bar occludes only the content that scrolls under it.
                is_app_bar = occluder.layer is Layer.APP
                if occluder.contains(element) or (is_app_bar and not _scrolls_under(element, occluder)):
                    continue
                element.hit_rect = element.hit_rect.subtract_rect(occluder.visible_rect)
                if element.hit_rect != element.visible_rect and not is_hittable(element.hit_rect):
                    element.occluder = occluder
                    break


def _strip_icons(label: str) -> str:
    """Remove icon characters, unless `label` has nothing else that identifies the button."""
    if label.isascii() or not ICON.search(label):
        return label
    return ", ".join(filter(None, (ICON.sub("", part).strip() for part in label.split(", ")))) or label


def _scrolls_under(element: Element, bar: Element) -> bool:
    return element.scroller is not None and not element.contains(bar)


def is_hittable(rect: Rect) -> bool:
    return min(rect.width, rect.height) >= _MIN_HIT_SIZE


def _merge_parts(control: Element, parts: list[Element]) -> None:
    """Merge the labels and states of `parts` into `control`."""
    control.parts = parts
    for part in parts:
        part.owner = control
        if part.is_control and control.kind is Kind.GROUP and (part.checked is not None or not part.label):
            # Compose keeps the state on the control, and only the role on a child.
            control.kind, control.checked = part.kind, part.checked if control.checked is None else control.checked
    # Prefer visible text to an icon's description.
    ranked = sorted(parts, key=lambda part: part.kind is Kind.IMAGE)
    texts = list(dict.fromkeys(text for text in (control.label, *(part.label for part in ranked)) if text))
    texts = [text for text in texts if not ICON.fullmatch(text)] or texts
    if texts:
        control.label = texts[0]
    if control.kind is not Kind.FIELD and not control.value:
        # React Native's label for a control already lists the texts in it.
        control.value = ", ".join(text for text in texts[1:] if text not in control.label.split(", "))


def sort_in_reading_order(elements: list[Element]) -> list[Element]:
    """Sort top to bottom, then left to right within a line. Sources guarantee no order."""
    lines: list[list[Element]] = []
    for element in sorted(elements, key=lambda e: (round(e.rect.y), e.order)):
        first = lines[-1][0].rect if lines else None
        tallest = max(first.height, element.rect.height) if first else 0
        if first and abs(element.rect.centre.y - first.centre.y) <= min(tallest / 4, 8):
            lines[-1].append(element)
        else:
            lines.append([element])
    return [element for line in lines for element in sorted(line, key=lambda e: (round(e.rect.x), e.order))]
