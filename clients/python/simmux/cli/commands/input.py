"""`input`: sends raw events without reading the screen."""

import argparse
import string
from collections.abc import Callable

from simmux import gestures
from simmux.cli.common import (
    add_actor_flag,
    add_device_flag,
    connect_as,
    parse_positive_integer,
    print_line,
    read_standard_input,
)
from simmux.cli.selection import select_device
from simmux.enums import get_enum_names
from simmux.v1.device_pb2 import Orientation
from simmux.v1.screen_pb2 import Button, Edge, InputEvent, Scroll

EventBuilder = Callable[[argparse.Namespace], list[InputEvent]]

# USB HID usages, page 7.
_KEY_USAGES = {
    **{key: usage for usage, key in enumerate([*string.ascii_lowercase, *"1234567890"], 0x04)},
    **{key: usage for usage, key in enumerate(("enter", "escape", "backspace", "tab", "space"), 0x28)},
    **{key: usage for usage, key in enumerate(("home", "pageup", "delete", "end", "pagedown"), 0x4A)},
    **{key: usage for usage, key in enumerate(("right", "left", "down", "up"), 0x4F)},
    **{key: usage for usage, key in enumerate(("ctrl", "shift", "alt", "cmd"), 0xE0)},
}


def configure_input(parser: argparse.ArgumentParser) -> None:
    parser.description = "Send raw input. Positions are fractions from 0 to 1 of the upright screen, from its top left."
    parser.epilog = (
        "examples:\n  simmux input tap 0.5 0.8\n  simmux input key cmd+a\n  simmux input rotate landscape-left"
    )
    add_device_flag(parser)
    add_actor_flag(parser)
    kinds = parser.add_subparsers(metavar="EVENT", required=True)

    def add_event_parser(name: str, summary: str, numbers: str, events: EventBuilder) -> argparse.ArgumentParser:
        kind = kinds.add_parser(name, help=summary, description=summary)
        for number in numbers.split():
            kind.add_argument(number, type=float)
        kind.add_argument("-d", "--device", default=argparse.SUPPRESS, help="as before the event's name")
        add_actor_flag(kind, argparse.SUPPRESS)
        kind.set_defaults(run=lambda args: _send_events(args, events(args)))
        return kind

    tap = add_event_parser("tap", "touch a point", "x y", lambda a: gestures.tap(a.x, a.y, a.hold))
    tap.add_argument("--hold", type=parse_positive_integer, default=40, metavar="MS", help="for a long press")
    swipe = add_event_parser("swipe", "drag in a straight line", "x1 y1 x2 y2", _build_swipe)
    swipe.add_argument("--duration", type=_parse_swipe_duration, default=250, metavar="MS")
    swipe.add_argument(
        "--edge", type=_normalize_choice, choices=get_enum_names(Edge), help="make it a system gesture from this edge"
    )
    add_event_parser(
        "pinch",
        "move two fingers around a point",
        "x y from_gap to_gap",
        lambda a: gestures.pinch(a.x, a.y, a.from_gap, a.to_gap),
    )
    add_event_parser(
        "scroll",
        "scroll at a point, by screens",
        "x y dx dy",
        lambda a: [InputEvent(scroll=Scroll(x=a.x, y=a.y, dx=a.dx, dy=a.dy))],
    )
    add_event_parser("text", "type text", "", _build_text).add_argument(
        "text", help="the text, or - to read it from standard input"
    )
    add_event_parser("key", "press a key or a shortcut", "", lambda a: gestures.press(*a.keys)).add_argument(
        "keys", type=_parse_shortcut
    )
    button = add_event_parser(
        "button", "press a button", "", lambda a: [InputEvent(button=get_enum_names(Button)[a.name])]
    )
    button.add_argument("name", type=_normalize_choice, choices=get_enum_names(Button))
    rotate = add_event_parser(
        "rotate", "rotate the device", "", lambda a: [InputEvent(rotate=get_enum_names(Orientation)[a.to])]
    )
    rotate.add_argument("to", type=_normalize_choice, choices=get_enum_names(Orientation))


def _send_events(args: argparse.Namespace, events: list[InputEvent]) -> None:
    with connect_as(args.actor) as client:
        selection = select_device(client, args.device)
        client.send_input(selection.device, *events)
    if selection.has_several_running:
        print_line(f"Sent to {selection.device}.")


def _build_swipe(args: argparse.Namespace) -> list[InputEvent]:
    edge = get_enum_names(Edge).get(args.edge, Edge.EDGE_UNSPECIFIED)
    return gestures.swipe((args.x1, args.y1), (args.x2, args.y2), args.duration, edge)


def _build_text(args: argparse.Namespace) -> list[InputEvent]:
    return [InputEvent(text=read_standard_input() if args.text == "-" else args.text)]


def _normalize_choice(text: str) -> str:
    return text.lower().replace("_", "-")


def _parse_swipe_duration(text: str) -> int:
    if parse_positive_integer(text) > 60_000:
        raise argparse.ArgumentTypeError("a swipe lasts at most 60000 ms")
    return int(text)


def _parse_shortcut(text: str) -> list[int]:
    try:
        return [_KEY_USAGES[name] for name in text.lower().split("+")]
    except KeyError as unknown:
        key_names = ", ".join(name for name in _KEY_USAGES if len(name) > 1)
        raise argparse.ArgumentTypeError(f"{unknown} is not a key; use letters, digits, {key_names}") from None
