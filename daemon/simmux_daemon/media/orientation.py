"""Maps the upright screen to an iOS framebuffer, which stays portrait when the device rotates."""

from simmux.v1.device_pb2 import Orientation
from simmux.v1.screen_pb2 import Edge

# Ordered by the clockwise rotation that makes the framebuffer upright: 0, 90, 180 and 270 degrees.
NAMES = {
    Orientation.ORIENTATION_PORTRAIT: "portrait",
    Orientation.ORIENTATION_LANDSCAPE_LEFT: "landscape_left",
    Orientation.ORIENTATION_PORTRAIT_UPSIDE_DOWN: "portrait_upside_down",
    Orientation.ORIENTATION_LANDSCAPE_RIGHT: "landscape_right",
}
BY_NAME = {name: orientation for orientation, name in NAMES.items()}

_DEGREES = {orientation: 90 * index for index, orientation in enumerate(NAMES)}
_EDGES_CLOCKWISE = (Edge.EDGE_LEFT, Edge.EDGE_TOP, Edge.EDGE_RIGHT, Edge.EDGE_BOTTOM)


def is_landscape(orientation: Orientation.ValueType) -> bool:
    return _DEGREES.get(orientation) in (90, 270)


def get_upright_rotation(orientation: Orientation.ValueType, width: int, height: int) -> int:
    """Return the clockwise degrees that make a frame upright. A landscape frame is already rotated."""
    return 0 if is_landscape(orientation) and width > height else _DEGREES.get(orientation, 0)


def to_framebuffer_point(x: float, y: float, rotation_degrees: int) -> tuple[float, float]:
    """Map a point from the upright screen to the framebuffer. Both are in fractions."""
    return ((x, y), (y, 1 - x), (1 - x, 1 - y), (1 - y, x))[rotation_degrees // 90]


def to_framebuffer_vector(dx: float, dy: float, rotation_degrees: int) -> tuple[float, float]:
    return ((dx, dy), (dy, -dx), (-dx, -dy), (-dy, dx))[rotation_degrees // 90]


def to_framebuffer_edge(edge: Edge.ValueType, rotation_degrees: int) -> Edge.ValueType:
    """serve-sim numbers edges as `Edge` does."""
    if edge not in _EDGES_CLOCKWISE:
        return Edge.EDGE_UNSPECIFIED
    return _EDGES_CLOCKWISE[(_EDGES_CLOCKWISE.index(edge) - rotation_degrees // 90) % 4]
