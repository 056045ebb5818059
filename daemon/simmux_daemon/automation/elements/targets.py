"""The target syntax, and the matching of selectors to elements."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from simmux_daemon.automation.elements.layout import Element, Layout, sort_in_reading_order
from simmux_daemon.core.errors import create_invalid_error, create_limit_error
from simmux_daemon.ui.geometry import Point
from simmux_daemon.ui.tree import Layer

MAX_TARGET_CHARACTERS = 2000

_UID = re.compile(r"@?(e\d{1,12})")
_POINT = re.compile(r"(-?\d{1,6}(?:\.\d+)?)\s*,\s*(-?\d{1,6}(?:\.\d+)?)")
_PREFIXES = ("id", "label", "text", "kind", "screen")
# Maps typographic punctuation to ASCII, and removes the direction marks that iOS adds to labels.
_ASCII_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--", "\u200b\u200e\u200f\u202a\u202c\u2066\u2067\u2068\u2069")


@dataclass(frozen=True)
class Uid:
    uid: str


@dataclass(frozen=True)
class Selector:
    # One of `_PREFIXES`, or empty for a bare string.
    prefix: str
    value: str

    def __str__(self) -> str:
        return f"{self.prefix}:{self.value}" if self.prefix else self.value


Target = Uid | Selector | Point


def parse_target(text: str, allows_bare_point: bool = False) -> Target:
    if len(text) > MAX_TARGET_CHARACTERS:
        raise create_limit_error("The target", f"{MAX_TARGET_CHARACTERS} characters")
    text = text.strip()
    prefix, colon, value = text.partition(":")
    prefix, value = prefix.lower() if colon else "", value.strip()
    if uid := _UID.fullmatch(text):
        return Uid(uid[1])
    if prefix == "xy" or (allows_bare_point and _POINT.fullmatch(text)):
        if not (point := _POINT.fullmatch(value or text)):
            raise create_invalid_error("`xy:` takes two numbers, in points.", "For example, xy:120,340.")
        return Point(float(point[1]), float(point[2]))
    selector = Selector(prefix, value) if prefix in _PREFIXES else Selector("", text)
    if not selector.value:
        remedy = "Give a uid, id:NAME, label:TEXT, text:TEXT, kind:KIND or xy:X,Y."
        raise create_invalid_error("The target is empty.", remedy)
    return selector


def normalize_text(text: str) -> str:
    """Return `text` in NFC form with whitespace collapsed, as a snapshot prints it."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def casefold_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_ASCII_PUNCTUATION).casefold().split())


def _get_match_values(element: Element, field_name: str) -> tuple[str, ...]:
    node = element.node
    match field_name:
        case "id":
            return (node.identifier,)
        case "label":
            return (element.label,)
        case "text":
            return element.label, element.value, node.hint
        case "kind":
            return (element.kind, node.native_type) if not element.owner else ()
    return node.identifier, node.identifier and f"#{node.identifier}", element.label, element.value, node.hint


class Matcher:
    """Indexes one layout, so that each selector is matched in constant time."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._indexes: dict[tuple[str, Callable[[str], str]], dict[str, list[Element]]] = {}
        self._matches: dict[Selector, list[Element]] = {}
        self._positions: dict[Selector, dict[Element, int]] = {}

    def find_matches(self, selector: Selector) -> list[Element]:
        """Return matches in reading order, preferring the app's visible elements, then its others, then system UI.

        Letter case and typographic punctuation are ignored unless a visible element matches exactly.
        """
        if selector not in self._matches:
            best = self._find_best_matches(selector) or self._find_best_matches(_unquote_selector(selector))
            self._matches[selector] = sort_in_reading_order(_keep_innermost(best))
        return self._matches[selector]

    def create_selector(self, element: Element) -> tuple[Selector, int | None]:
        """Return the most stable selector for `element`, and its index if the selector has several matches."""
        options = [("id", element.identifier), ("label", element.label), ("text", element.node.hint)]
        usable = [Selector(prefix, normalize_text(value)) for prefix, value in options if 0 < len(value.strip()) <= 200]
        indexed: list[tuple[Selector, int | None]] = []
        for selector in (*usable, Selector("kind", element.kind)):
            if selector not in self._positions:
                self._positions[selector] = {match: index for index, match in enumerate(self.find_matches(selector))}
            if (index := self._positions[selector].get(element.owner or element)) is not None:
                if len(self._positions[selector]) == 1 and (selector.prefix != "kind" or not indexed):
                    return selector, None
                indexed.append((selector, index))
        return indexed[0] if indexed else (usable[0] if usable else Selector("kind", element.kind), None)

    def _find_best_matches(self, selector: Selector) -> list[Element]:
        if selector.prefix == "screen":
            windows = [e for e in self._layout.elements if not e.parent and e.layer is Layer.APP]
            names = map(casefold_text, self._layout.screen_identity.names)
            return windows[-1:] if casefold_text(selector.value) in names else []
        value = selector.value.rpartition(":id/")[2] if selector.prefix in ("id", "") else selector.value
        found: list[Element] = []
        for normalize in (normalize_text, casefold_text):
            found = self._get_index(selector.prefix, normalize).get(normalize(value), [])
            if visible_matches := [element for element in found if element.is_visible and element.layer is Layer.APP]:
                return visible_matches
        # A keyboard key must not be selected instead of an off-screen app element with the same name.
        return [element for element in found if element.layer is Layer.APP] or found

    def _get_index(self, field_name: str, normalize: Callable[[str], str]) -> dict[str, list[Element]]:
        if (field_name, normalize) not in self._indexes:
            index: dict[str, dict[Element, None]] = defaultdict(dict)
            for element in self._layout.elements:
                for value in _get_match_values(element, field_name):
                    if 0 < len(value) <= 2 * MAX_TARGET_CHARACTERS:
                        index[normalize(value)][element.owner or element] = None
            self._indexes[field_name, normalize] = {value: list(found) for value, found in index.items() if value}
        return self._indexes[field_name, normalize]


def _unquote_selector(selector: Selector) -> Selector:
    """Remove the quotes or the `#` that a snapshot prints around a value, which callers often copy."""
    value = selector.value.removeprefix("#") if selector.prefix == "id" else selector.value
    if value.startswith('"'):
        with suppress(ValueError):
            value = json.loads(value).encode().decode()
    return Selector(selector.prefix, value)


def _keep_innermost(found: list[Element]) -> list[Element]:
    """Drop a container that also has a matching descendant, such as a bar and its title."""
    found = sorted(found, key=lambda element: element.order)
    following = [*found[1:], None]
    return [e for e, after in zip(found, following, strict=False) if e.is_control or not (after and e.contains(after))]
