"""The platform-independent UI tree. Coordinates are points on the upright screen."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Protocol

from simmux.v1.device_pb2 import Platform
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.ui.geometry import Rect

# A reader rejects a larger reply. It omits nodes beyond the next two limits, and sets `Tree.is_truncated`.
MAX_TREE_BYTES = 16 * 1024 * 1024
MAX_NODES = 20_000
MAX_DEPTH = 200
MAX_COORDINATE = 1e7
# A reply up to this size is parsed on the event loop, which takes a few milliseconds.
INLINE_BYTES = 32 * 1024

# Android lists that handle taps for their rows, so the rows are not marked as clickable.
ROW_CONTAINER_TYPES = ("ListView", "GridView")


class Kind(StrEnum):
    """A node's role, with the same names on both platforms."""

    BUTTON = auto()
    CELL = auto()
    CHECKBOX = auto()
    DIALOG = auto()
    FIELD = auto()
    GROUP = auto()
    HEADING = auto()
    IMAGE = auto()
    # iOS reports no type for some rows and controls, which may or may not accept input.
    ITEM = auto()
    KEYBOARD = auto()
    LINK = auto()
    LIST = auto()
    NAVBAR = auto()
    PICKER = auto()
    PROGRESS = auto()
    RADIO = auto()
    SLIDER = auto()
    SWITCH = auto()
    TAB = auto()
    TABBAR = auto()
    TEXT = auto()
    WEB = auto()


CONTROLS = frozenset(
    {Kind.BUTTON, Kind.CELL, Kind.CHECKBOX, Kind.FIELD, Kind.LINK, Kind.PICKER, Kind.RADIO, Kind.SLIDER}
    | {Kind.SWITCH, Kind.TAB}
)


class Layer(Enum):
    """The UI that a node belongs to. Set it on the root node of a keyboard or bar; descendants inherit it."""

    APP = auto()
    KEYBOARD = auto()
    SYSTEM = auto()


class TreeFeature(Enum):
    """Information that only some tree sources report."""

    # The app's real view hierarchy, not one inferred from rectangles.
    NESTING = auto()
    # Rectangles that are not clipped to the parent or the screen.
    UNCLIPPED = auto()
    # The real number of pixels per point.
    DENSITY = auto()
    # Which field has the focus.
    FOCUS = auto()
    # The software keyboard, while it is visible.
    KEYBOARD = auto()
    # Which fields are passwords.
    PASSWORDS = auto()


@dataclass(slots=True, eq=False)
class Node:
    kind: Kind
    rect: Rect
    # The platform's type name, such as `StaticText` or `EditText`.
    native_type: str = ""
    label: str = ""
    # A field's content, a slider's position, or text that differs from `label`.
    value: str = ""
    # The placeholder text of an empty field.
    hint: str = ""
    identifier: str = ""
    enabled: bool = True
    # Whether it accepts taps, regardless of `kind`.
    clickable: bool = False
    checked: bool | None = None
    focused: bool = False
    selected: bool = False
    password: bool = False
    # Whether the source reports it as invisible.
    hidden: bool = False
    layer: Layer = Layer.APP
    children: list[Node] = field(default_factory=list)

    @property
    def is_control(self) -> bool:
        return self.clickable or self.kind in CONTROLS


@dataclass(eq=False)
class Tree:
    platform: Platform.ValueType
    width: float
    height: float
    # One node per window, in ascending z-order.
    roots: list[Node]
    features: frozenset[TreeFeature]
    # The foreground app's package (Android) or name (iOS).
    app: str = ""
    is_truncated: bool = False

    @property
    def screen(self) -> Rect:
        return Rect(0, 0, self.width, self.height)


class TreeReader(Protocol):
    async def read(self, rotation_degrees: int) -> Tree:
        """Return the current tree, never a cached one. Raise TREE_UNAVAILABLE instead of returning an empty tree.

        `rotation_degrees` is the clockwise rotation that displays the device's frames upright.
        """


def walk_nodes(nodes: Iterable[Node]) -> Iterator[Node]:
    """Yield `nodes` and their descendants in document order."""
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def create_tree_error(
    detail: str, remedy: str = "Try again; a screenshot and `xy:` targets work without it."
) -> SimmuxError:
    return SimmuxError(Reason.REASON_TREE_UNAVAILABLE, f"The UI tree could not be read: {detail}", remedy)


async def parse_reply[T](reply: bytes, parse: Callable[[bytes], T]) -> T:
    """Enforce `MAX_TREE_BYTES`, and parse a large `reply` in a thread."""
    if len(reply) > MAX_TREE_BYTES:
        raise create_tree_error(f"it is over the limit of {MAX_TREE_BYTES} bytes.", "Show fewer elements at once.")
    return parse(reply) if len(reply) <= INLINE_BYTES else await asyncio.to_thread(parse, reply)
