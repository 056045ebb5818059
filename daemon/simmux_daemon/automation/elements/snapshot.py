"""Formats a view as snapshot text, and as `Element` messages for the inspector."""

from collections import Counter, defaultdict
from collections.abc import Callable

from simmux.v1 import automation_pb2 as pb
from simmux.v1.automation_pb2 import LayoutCheck
from simmux_daemon.automation.elements.layout import Element
from simmux_daemon.automation.elements.layout_checks import CHECK_NAMES, LayoutViolation, get_min_hit_area
from simmux_daemon.automation.elements.targets import casefold_text
from simmux_daemon.automation.elements.view import MAX_QUOTED_CHARACTERS, View
from simmux_daemon.ui.tree import Layer, TreeFeature

MAX_LINES = 500
MAX_WARNINGS_PER_GROUP = 12
# The text limit for `grep` results and for `Element` messages.
MAX_TEXT_CHARACTERS = 1000


def create_grep_filter(grep: str) -> Callable[[str], bool]:
    alternatives = [part for part in map(casefold_text, grep.split("|")) if part] or [casefold_text(grep)]
    return lambda text: any(map(casefold_text(text).__contains__, alternatives))


def select_elements(view: View, include_all: bool, grep: str) -> list[Element]:
    if not grep:
        return view.layout.elements if include_all else view.layout.listed_elements
    matches = create_grep_filter(grep)
    # Mask before matching, or repeated `grep` calls could extract a secret one character at a time.
    hits = (
        element
        for element in view.layout.elements
        if matches(view.shared_secrets.mask("\n".join((element.label, element.value, element.node.hint))))
        or matches(element.identifier)
        or matches(element.kind)
    )
    return list(dict.fromkeys(element if include_all else element.owner or element for element in hits))


def format_snapshot(view: View, include_all: bool = False, grep: str = "") -> str:
    selected = select_elements(view, include_all, grep)
    limit = MAX_TEXT_CHARACTERS if grep else MAX_QUOTED_CHARACTERS
    is_indented = include_all and not grep
    lines = [_format_heading(view)]
    lines += [" " * (_get_depth(e) if is_indented else 0) + view.format_line(e, limit) for e in selected[:MAX_LINES]]
    if len(selected) > MAX_LINES:
        lines.append(f"and {len(selected) - MAX_LINES} more; narrow it with grep")
    if not selected:
        empty_note = "no element has text or takes input; try screenshot"
        lines.append(f"nothing matches {view.quote_text(grep)}" if grep else empty_note)
    if not grep and not include_all and (unlisted := _summarize_unlisted(view)):
        lines.append(unlisted)
    if view.layout.tree.is_truncated:
        lines.append("the tree was cut short: elements may be missing")
    selected_set = set(selected)
    violations = [v for v in view.layout_report.violations if not grep or selected_set & {v.element, v.other}]
    lines += _format_warning_groups(view, violations)
    if view.layout_report.unchecked and not grep:
        lines.append("unchecked: " + ", ".join(CHECK_NAMES[check] for check in view.layout_report.unchecked))
    return "\n".join(lines)


def _format_heading(view: View) -> str:
    layout = view.layout
    estimated = "" if TreeFeature.DENSITY in layout.tree.features else " (estimated)"
    name = next(iter(layout.screen_identity.names), "")
    # A dialog's title is already its first line.
    screen = f" screen {view.quote_screen_name(name, 60)}" if name and not layout.dialog else ""
    app = layout.tree.app and view.format_identifier(layout.tree.app)
    return f"{app}{screen} {layout.screen.size_text} {view.unit}{estimated}".strip()


def _get_depth(element: Element) -> int:
    depth = 0
    while element.parent and depth < 20:
        element, depth = element.parent, depth + 1
    return depth


def _summarize_unlisted(view: View) -> str:
    sides = {"down": "below", "up": "above", "left": "to the left", "right": "to the right"}
    counts = Counter(
        f"under the {e.occluder.kind}" if e.occluder else sides[view.get_scroll_direction(e)]
        for e in view.layout.elements
        if e.is_significant and e.layer is Layer.APP and not e.is_visible
    )
    return "more: " + ", ".join(f"{count} {location}" for location, count in counts.items()) if counts else ""


def format_check_name(view: View, check: LayoutCheck.ValueType) -> str:
    is_small = check == LayoutCheck.LAYOUT_CHECK_SMALL_HIT_AREA
    return CHECK_NAMES[check] + (f" under {get_min_hit_area(view.layout)} {view.unit}" if is_small else "")


def _format_warning_groups(view: View, violations: list[LayoutViolation]) -> list[str]:
    lines = []
    indexes = {element: position for position, element in enumerate(view.layout.listed_elements)}
    violations = sorted(violations, key=lambda violation: indexes.get(violation.element, len(indexes)))
    for check in CHECK_NAMES:
        if group := [violation for violation in violations if violation.check == check]:
            items = [_format_warning(view, violation) for violation in group[:MAX_WARNINGS_PER_GROUP]]
            more = f" and {len(group) - len(items)} more" if len(group) > len(items) else ""
            separator = ", " if any(" " in item for item in items) else " "
            lines.append(f"! {format_check_name(view, check)}: {separator.join(items)}{more}")
    return lines


def _format_warning(view: View, violation: LayoutViolation) -> str:
    uid = view.uids.get_uid(violation.element)
    if violation.other:
        return f"{uid} and {view.uids.get_uid(violation.other)} by {violation.amount}"
    if not violation.element.is_visible:
        return f"{uid} {view.format_name(violation.element)}"
    # The element's own line already has its size.
    return uid if violation.check == LayoutCheck.LAYOUT_CHECK_SMALL_HIT_AREA else f"{uid} {violation.amount}".strip()


def create_element_messages(view: View, elements: list[Element]) -> list[pb.Element]:
    warnings: dict[Element, list[pb.LayoutWarning]] = defaultdict(list)
    for violation in view.layout_report.violations:
        if violation.other:
            for element, other in ((violation.element, violation.other), (violation.other, violation.element)):
                message = f"overlaps {view.uids.get_uid(other)} by {violation.amount}"
                warnings[element].append(pb.LayoutWarning(check=violation.check, message=message))
        else:
            message = f"{format_check_name(view, violation.check)} {violation.amount}".strip()
            warnings[violation.element].append(pb.LayoutWarning(check=violation.check, message=message))
    return [_create_element_message(view, element, warnings[element]) for element in elements[:MAX_LINES]]


def _create_element_message(view: View, element: Element, warnings: list[pb.LayoutWarning]) -> pb.Element:
    selector, index = view.matcher.create_selector(element)
    mask = view.secrets.mask
    return pb.Element(
        uid=view.uids.get_uid(element),
        kind=element.kind.value,
        label=mask(element.label)[:MAX_TEXT_CHARACTERS],
        value=mask(element.value)[:MAX_TEXT_CHARACTERS],
        identifier=element.identifier[:MAX_TEXT_CHARACTERS],
        states=view.list_states(element),
        rect=pb.Rect(**element.rect._asdict()),
        selector=str(selector) if selector.prefix == "id" else mask(str(selector)),
        index=index,
        warnings=warnings[:MAX_WARNINGS_PER_GROUP],
    )
