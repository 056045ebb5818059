"""Rectangles on the upright screen."""

from typing import NamedTuple


class Point(NamedTuple):
    x: float
    y: float

    def __str__(self) -> str:
        return f"{round(self.x)},{round(self.y)}"


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def from_edges(cls, left: float, top: float, right: float, bottom: float) -> Rect:
        """Create a rectangle from its edges. Inverted edges produce an empty one."""
        return cls(left, top, max(right - left, 0), max(bottom - top, 0))

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return Point(self.x + self.width / 2, self.y + self.height / 2)

    @property
    def size_text(self) -> str:
        return f"{round(self.width)}x{round(self.height)}"

    def __str__(self) -> str:
        return f"{round(self.x)},{round(self.y)} {self.size_text}"

    def __and__(self, other: Rect) -> Rect:
        x, y, width, height = self
        other_x, other_y, other_width, other_height = other
        right, bottom = min(x + width, other_x + other_width), min(y + height, other_y + other_height)
        return Rect.from_edges(max(x, other_x), max(y, other_y), right, bottom)

    def __or__(self, other: Rect) -> Rect:
        right, bottom = max(self.right, other.right), max(self.bottom, other.bottom)
        return Rect.from_edges(min(self.x, other.x), min(self.y, other.y), right, bottom)

    def expand_to(self, min_side: float) -> Rect:
        """Return the rectangle enlarged around its centre so that both sides are at least `min_side`."""
        width, height = max(self.width, min_side), max(self.height, min_side)
        return Rect(self.centre.x - width / 2, self.centre.y - height / 2, width, height)

    def contains_point(self, point: Point) -> bool:
        return self.x <= point.x < self.right and self.y <= point.y < self.bottom

    def contains_rect(self, other: Rect, tolerance: float = 1.0) -> bool:
        """`tolerance` allows for rounding to whole pixels."""
        return (
            other.x >= self.x - tolerance
            and other.y >= self.y - tolerance
            and other.right <= self.right + tolerance
            and other.bottom <= self.bottom + tolerance
        )

    def subtract_rect(self, other: Rect) -> Rect:
        """Return the largest part of this rectangle that does not intersect `other`."""
        if not (self & other).area:
            return self
        sides = (
            Rect.from_edges(self.x, self.y, self.right, other.y),
            Rect.from_edges(self.x, other.bottom, self.right, self.bottom),
            Rect.from_edges(self.x, self.y, other.x, self.bottom),
            Rect.from_edges(other.right, self.y, self.right, self.bottom),
        )
        return max(sides, key=lambda side: side.area)

    def rotate_clockwise(self, degrees: int, width: float, height: float) -> Rect:
        """Return the rectangle after its screen, of size `width` by `height`, rotates clockwise by `degrees`."""
        match degrees:
            case 90:
                return Rect(height - self.bottom, self.x, self.height, self.width)
            case 180:
                return Rect(width - self.right, height - self.bottom, self.width, self.height)
            case 270:
                return Rect(self.y, width - self.right, self.height, self.width)
        return self
