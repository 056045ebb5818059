"""iOS simulator input: HID usages, and positions on a framebuffer that is always portrait."""

import string

from simmux_daemon.demo.graphics.view import Rect

KEY_OF_USAGE = {
    **dict(enumerate(string.ascii_lowercase + "1234567890", 0x04)),
    **dict(enumerate(("enter", "escape", "delete", "tab", *" -=[]\\"), 0x28)),
    **dict(enumerate(";'`,./", 0x33)),
    **dict(enumerate(("forward-delete", "end", "page-down", "right", "left", "down", "up"), 0x4C)),
    **dict(enumerate(("control", "shift", "alt", "command") * 2, 0xE0)),
}
# For each orientation, the upright screen's edge that each of the framebuffer's edges 1 to 4 maps to.
_EDGES = {
    "portrait": ("left", "top", "bottom", "right"),
    "landscape_left": ("top", "right", "left", "bottom"),
    "landscape_right": ("bottom", "left", "right", "top"),
    "portrait_upside_down": ("right", "bottom", "top", "left"),
}


def to_upright_edge(orientation: str, edge: object) -> str | None:
    return _EDGES[orientation][edge - 1] if isinstance(edge, int) and 1 <= edge <= 4 else None


def to_upright_point(orientation: str, x: float, y: float) -> tuple[float, float]:
    rotated = {"landscape_left": (1 - y, x), "landscape_right": (y, 1 - x), "portrait_upside_down": (1 - x, 1 - y)}
    return rotated.get(orientation, (x, y))


def to_framebuffer_rect(orientation: str, rect: Rect, screen: Rect) -> Rect:
    """Map `rect` from the upright `screen` to the framebuffer, in points."""
    from_right, from_bottom = screen.width - rect.right, screen.height - rect.bottom
    rotated = {
        "landscape_left": Rect(rect.y, from_right, rect.height, rect.width),
        "landscape_right": Rect(from_bottom, rect.x, rect.height, rect.width),
        "portrait_upside_down": Rect(from_right, from_bottom, rect.width, rect.height),
    }
    return rotated.get(orientation, rect)
