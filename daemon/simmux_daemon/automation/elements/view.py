"""One read of the UI tree, with the methods that verbs use to find and format its elements."""

import copy
import difflib
import json
import re
from functools import cached_property

from simmux_daemon.actions.redaction import Secrets, format_placeholder
from simmux_daemon.automation.elements.hit_point import find_hit_point
from simmux_daemon.automation.elements.layout import ICON, Element, Layout
from simmux_daemon.automation.elements.layout_checks import LayoutReport, check_layout
from simmux_daemon.automation.elements.targets import Matcher, Selector, Uid, casefold_text, normalize_text
from simmux_daemon.automation.elements.uids import LayoutUids, UidRegistry
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.screen.screen import Thumbnail
from simmux_daemon.ui.geometry import Point
from simmux_daemon.ui.tree import Kind

MAX_QUOTED_CHARACTERS = 160
MAX_LISTED_MATCHES = 10

COVER_REMEDIES = {
    Kind.KEYBOARD: "Hide it with `key hide`.",
    Kind.DIALOG: "Answer the dialog first; `snapshot` shows its buttons.",
}
_NOT_FOUND_REMEDY = "A target is a whole value, not a part of one. See `snapshot`, or try `wait` or `scroll --until`."
_PLAIN_IDENTIFIER = re.compile(r"[\w.:/@-]{1,80}")
# Control characters that JSON does not escape: terminal escapes and bidirectional overrides.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def quote_masked(text: str, secrets: Secrets, limit: int = MAX_QUOTED_CHARACTERS) -> str:
    """Mask and quote untrusted `text` on one line, so that it cannot be confused with simmux's own output."""
    return quote_unmasked(secrets.mask(text), limit)


def quote_unmasked(text: str, limit: int = MAX_QUOTED_CHARACTERS) -> str:
    text = _UNPRINTABLE.sub("", normalize_text(text))
    quoted = json.dumps(text if len(text) <= limit else text[:limit] + "…", ensure_ascii=False)
    return ICON.sub(lambda icon: json.dumps(icon[0])[1:-1], quoted)


def quote_target(text: str, secrets: Secrets) -> str:
    """Quote a target. An identifier is masked only if the whole identifier equals a secret."""
    if not text.startswith("id:"):
        return quote_masked(text, secrets, 80)
    name = secrets.get_name(text.removeprefix("id:"))
    return quote_unmasked(f"id:{format_placeholder(name)}" if name else text, 80)


class View:
    def __init__(self, layout: Layout, uids: UidRegistry, secrets: Secrets) -> None:
        self.layout = layout
        # `shared_secrets` are masked for every caller. `secrets` adds the variables of one call.
        self.shared_secrets = self.secrets = secrets
        self.matcher = Matcher(layout)
        self.uids = LayoutUids(uids, layout)
        # The view from before the dialog opened, if the tree contains only the dialog.
        self.view_behind_dialog: View | None = None
        # Captured immediately before the tree was read.
        self.thumbnail: Thumbnail | None = None

    def with_variables(self, variables: Secrets) -> View:
        """Return a copy that also masks `variables`."""
        view = copy.copy(self)
        view.secrets = Secrets(self.shared_secrets, variables)
        return view

    @cached_property
    def layout_report(self) -> LayoutReport:
        return check_layout(self.layout)

    @property
    def unit(self) -> str:
        return "pt" if self.layout.is_ios else "dp"

    @property
    def screen_name(self) -> str:
        """The name by which a waypoint recognizes the screen. It is empty while a dialog is open."""
        identity = self.layout.screen_identity
        title = self.shared_secrets.mask(identity.title)
        return "" if self.layout.dialog else " ".join((*identity.identifiers, title)).strip()

    def quote_text(self, text: str, limit: int = MAX_QUOTED_CHARACTERS) -> str:
        return quote_masked(text, self.secrets, limit)

    def format_identifier(self, text: str) -> str:
        """Return an identifier or app name unmasked, quoted only if it has special characters."""
        return text if _PLAIN_IDENTIFIER.fullmatch(text) else quote_unmasked(text, 80)

    def quote_screen_name(self, name: str, limit: int = MAX_QUOTED_CHARACTERS) -> str:
        """Mask only the title: a screen's other names are identifiers."""
        is_title = name == self.layout.screen_identity.title
        return self.quote_text(name, limit) if is_title else quote_unmasked(name, limit)

    def format_name(self, element: Element) -> str:
        parts = [element.kind, element.label and self.quote_text(element.label, 60), self._format_id_tag(element)]
        return " ".join(filter(None, parts))

    def list_states(self, element: Element) -> list[str]:
        node = element.node
        flags = {
            "disabled": not element.enabled,
            "on": element.checked is True,
            "off": element.checked is False,
            "selected": node.selected,
            "focused": node.focused,
            "password": node.password,
            "offscreen": not element.visible_rect.area,
            "covered": element.occluder is not None,
        }
        return [state for state, is_set in flags.items() if is_set]

    def format_line(self, element: Element, limit: int = MAX_QUOTED_CHARACTERS) -> str:
        hint = element.node.hint if not element.node.value and element.node.hint != element.label else ""
        parts = (
            self.uids.get_uid(element),
            element.kind,
            element.label and self.quote_text(element.label, limit),
            f"={self.quote_text(element.value, limit)}" if element.value not in ("", element.label) else "",
            hint and f"hint={self.quote_text(hint, limit)}",
            self._format_id_tag(element),
            *self.list_states(element),
            str(element.rect) if element.rect.area else "",
        )
        return " ".join(filter(None, parts))

    def find_matches(self, target: Uid | Selector) -> list[Element]:
        return [self.uids.find_element(target.uid)] if isinstance(target, Uid) else self.matcher.find_matches(target)

    def find_visible(self, target: Uid | Selector) -> list[Element]:
        """Return the visible matches. A stale uid has none."""
        try:
            return [element for element in self.find_matches(target) if element.is_visible]
        except SimmuxError:
            return []

    def is_behind_dialog(self, target: Uid | Selector) -> bool:
        """Return whether `target` matched before the dialog opened, for a tree that contains only the dialog."""
        previous = self.view_behind_dialog
        return bool(previous and not self.find_visible(target) and previous.find_visible(target))

    def find_unique(self, target: Uid | Selector, index: int | None = None) -> Element:
        """Return the only match of `target`, or the match at `index`. Raise a TARGET_* error otherwise."""
        description = self.describe_target(target)
        if self.is_behind_dialog(target):
            message = f"{description} is under a dialog."
            raise SimmuxError(Reason.REASON_TARGET_COVERED, message, COVER_REMEDIES[Kind.DIALOG])
        found = self.find_matches(target)
        if not found:
            message = f"Nothing matches {description}.{self.format_suggestions(target)}"
            raise SimmuxError(Reason.REASON_TARGET_NOT_FOUND, message, _NOT_FOUND_REMEDY)
        if index is None and (len(found) == 1 or not found[0].is_visible):
            return found[0]
        if index is not None and index < len(found):
            return found[index]
        match_lines = [f"\n  index {n}: {self.format_line(e, 60)}" for n, e in enumerate(found[:MAX_LISTED_MATCHES])]
        more = f"\n  and {len(found) - len(match_lines)} more" if len(found) > len(match_lines) else ""
        if index is None:
            message = f"{len(found)} elements match {description}:{''.join(match_lines)}{more}"
            raise SimmuxError(Reason.REASON_TARGET_AMBIGUOUS, message, "Give `index`, or a uid.")
        message = f"{description} has no match at index {index}; it has:{''.join(match_lines)}{more}"
        raise SimmuxError(Reason.REASON_TARGET_NOT_FOUND, message, "`index` counts from 0.")

    def require_hit_point(self, element: Element) -> Point:
        """Return the point that hits `element`, or raise TARGET_COVERED."""
        if not element.visible_rect.area:
            remedy = f"Bring it into view with `scroll {self.get_scroll_direction(element)} --until TARGET`."
            raise SimmuxError(Reason.REASON_TARGET_COVERED, f"The {self.format_name(element)} is off screen.", remedy)
        hit = element.occluder or find_hit_point(self.layout, element)
        if isinstance(hit, Point):
            return hit
        remedy = COVER_REMEDIES.get(hit.kind, "Scroll it clear, or close what covers it.")
        message = f"The {self.format_name(element)} is under the {self.format_name(hit)}."
        raise SimmuxError(Reason.REASON_TARGET_COVERED, message, remedy)

    def get_scroll_direction(self, element: Element) -> str:
        """Return the scroll direction that reveals `element`."""
        rect, frame = element.rect, element.scroller.visible_rect if element.scroller else self.layout.screen
        if rect.x >= frame.right or rect.right <= frame.x:
            return "right" if rect.x > frame.x else "left"
        return "down" if rect.y > frame.centre.y else "up"

    def describe_target(self, target: Uid | Selector) -> str:
        return target.uid if isinstance(target, Uid) else quote_target(str(target), self.secrets)

    def format_suggestions(self, target: Uid | Selector) -> str:
        """Return suggestions to append to the message for a `target` with no match."""
        truncation_note = " The tree was cut short, so it may be there." if self.layout.tree.is_truncated else ""
        if isinstance(target, Uid):
            return truncation_note
        if target.prefix == "screen":
            names_text = " or ".join(map(self.quote_screen_name, self.layout.screen_identity.names[:3]))
            return f"{truncation_note} This screen is {names_text or 'unnamed'}."
        if not target.prefix and re.fullmatch(r"[\d.]+ ?, ?[\d.]+", target.value):
            return f"{truncation_note} A point is written xy:X,Y."
        query = casefold_text(target.value)[:60]
        elements = self.layout.listed_elements[:300]
        names = {casefold_text(text)[:200]: e for e in elements for text in (e.identifier, e.label) if text}
        close_names = [name for name in names if query in name] or difflib.get_close_matches(query, names, cutoff=0.7)
        similar = list(dict.fromkeys(names[name] for name in close_names))[:3]
        lines = "".join(f"\n  {self.format_line(e, 60)}" for e in similar)
        return truncation_note + (f" Similar:{lines}" if lines else "")

    def _format_id_tag(self, element: Element) -> str:
        return element.identifier and f"#{self.format_identifier(element.identifier)}"
