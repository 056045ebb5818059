"""A screen's content, in points: views for hit testing and accessibility, and shapes for rendering."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

Role = Literal[
    "group", "scroll", "navbar", "dialog", "text", "heading", "button", "cell", "field", "password", "switch", "decor"
]


@dataclass(frozen=True, slots=True)
class Rect:
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def center_y(self) -> float:
        return self.y + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def inset(self, dx: float, dy: float = 0) -> Rect:
        return Rect(self.x + dx, self.y + dy, self.width - 2 * dx, self.height - 2 * dy)

    def make_centered(self, width: float, height: float) -> Rect:
        return self.inset((self.width - width) / 2, (self.height - height) / 2)

    def intersect(self, other: Rect) -> Rect | None:
        x, y = max(self.x, other.x), max(self.y, other.y)
        width, height = min(self.right, other.right) - x, min(self.bottom, other.bottom) - y
        return Rect(x, y, width, height) if width > 0 and height > 0 else None


@dataclass(frozen=True, slots=True)
class Box:
    rect: Rect
    color: str
    radius: float = 0
    fade_to: str | None = None
    opacity: float = 1


@dataclass(frozen=True, slots=True)
class Glyphs:
    x: float
    center_y: float
    text: str
    size: float
    color: str
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Icon:
    name: str
    rect: Rect
    color: str


@dataclass(frozen=True, slots=True)
class Clip:
    rect: Rect
    shapes: tuple[Shape, ...]


Shape = Box | Glyphs | Icon | Clip


@dataclass(slots=True)
class Scroll:
    offset: float = 0
    limit: float = 0

    def set_offset(self, offset: float) -> None:
        self.offset = min(max(offset, 0), self.limit)


@dataclass(slots=True)
class View:
    """One UI element. A view with the role `decor` is rendered, but omitted from accessibility trees."""

    role: Role
    rect: Rect
    shapes: list[Shape] = field(default_factory=list)
    children: list[View] = field(default_factory=list)
    id: str = ""
    label: str = ""
    value: str = ""
    enabled: bool = True
    focused: bool = False
    on_tap: Callable[[], object] | None = None
    on_pinch: Callable[[float], None] | None = None
    scroll: Scroll | None = None

    def walk(self) -> Iterator[View]:
        yield self
        for child in self.children:
            yield from child.walk()

    def hit_test(self, x: float, y: float) -> list[View]:
        """Return the views that contain the point, innermost first."""
        inside = self.rect.contains(x, y)
        if inside or self.scroll is None:
            for child in reversed(self.children):
                if path := child.hit_test(x, y):
                    return [*path, self]
        return [self] if inside else []

    def build_display_list(self) -> Iterator[Shape]:
        yield from self.shapes
        inner = (shape for child in self.children for shape in child.build_display_list())
        if self.scroll is None:
            yield from inner
        else:
            yield Clip(self.rect, tuple(inner))


@dataclass(slots=True)
class Scene:
    """The upright screen's windows. Valid until the phone changes, or until the monotonic time `expires_at`."""

    app: View
    status_bar: View
    keyboard: View | None
    dialog: View | None
    overlay: list[Shape]
    secure: bool
    expires_at: float

    @property
    def windows(self) -> list[View]:
        """From back to front."""
        return [window for window in (self.app, self.status_bar, self.keyboard, self.dialog) if window]

    def hit_test(self, x: float, y: float) -> list[View]:
        reachable = [self.dialog] if self.dialog else [self.keyboard, self.app]
        return next((path for window in reachable if window and (path := window.hit_test(x, y))), [])

    def build_display_list(self) -> tuple[Shape, ...]:
        return (*(shape for window in self.windows for shape in window.build_display_list()), *self.overlay)
