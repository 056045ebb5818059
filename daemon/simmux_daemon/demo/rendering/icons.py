"""Line icons on a 24-unit grid."""

import math
from functools import lru_cache

from PIL import Image, ImageDraw

Stroke = tuple[float, ...]
_OVERSAMPLE = 4


def _make_arc(x: float, y: float, radius: float, start: float = 0, end: float = 360, x_scale: float = 1) -> Stroke:
    angles = (math.radians(start + (end - start) * step / 32) for step in range(33))
    return tuple(n for a in angles for n in (x + x_scale * radius * math.cos(a), y + radius * math.sin(a)))


def _make_box(left: float, top: float, right: float, bottom: float, radius: float = 2.5) -> Stroke:
    left, top, right, bottom = left + radius, top + radius, right - radius, bottom - radius
    corners = ((right, bottom), (left, bottom), (left, top), (right, top))
    arcs = (_make_arc(x, y, radius, 90 * index, 90 * index + 90) for index, (x, y) in enumerate(corners))
    outline = sum(arcs, start=())
    return outline + outline[:2]


def _make_star() -> Stroke:
    tips = ((4.4 if step % 2 else 10, math.radians(36 * step - 90)) for step in range(11))
    return tuple(n for radius, a in tips for n in (12 + radius * math.cos(a), 12.8 + radius * math.sin(a)))


_ICONS: dict[str, tuple[Stroke, ...]] = {
    "back": ((15, 4, 7, 12, 15, 20),),
    "forward": ((9, 5, 16, 12, 9, 19),),
    "logo": (_make_box(7, 2, 17, 22, 3), (11, 18.5, 13, 18.5), (3.2, 7, 3.2, 17), (20.8, 7, 20.8, 17)),
    "mail": (_make_box(2.5, 5, 21.5, 19), (4, 7.5, 12, 13, 20, 7.5)),
    "lock": (_make_box(4.5, 10.5, 19.5, 21), (8, 10.5, *_make_arc(12, 7.5, 4, 180, 360), 16, 10.5), (12, 15, 12, 16.5)),
    "list": tuple(stroke for y in (6, 12, 18) for stroke in ((4, y, 4.4, y), (9, y, 20, y))),
    "pencil": ((4, 20, 5, 15, 16, 4, 20, 8, 9, 19, 4, 20), (13.5, 6.5, 17.5, 10.5)),
    "zoom": (_make_arc(10.5, 10.5, 7), (16, 16, 21, 21), (8, 10.5, 13, 10.5), (10.5, 8, 10.5, 13)),
    "warning": ((12, 3, 22, 20, 2, 20, 12, 3), (12, 10, 12, 13), (12, 16.6, 12, 16.8)),
    "eye": (_make_arc(12, 17, 11.2, 207, 333), _make_arc(12, 7, 11.2, 27, 153), _make_arc(12, 12, 2.6)),
    "sliders": (
        (3, 7, 12, 7),
        _make_arc(15, 7, 3),
        (18, 7, 21, 7),
        (3, 17, 6, 17),
        _make_arc(9, 17, 3),
        (12, 17, 21, 17),
    ),
    "person": (_make_arc(12, 7.5, 4.2), _make_arc(12, 23, 8, 195, 345)),
    "star": (_make_star(),),
    "moon": (_make_arc(12, 12, 9, 5, 265), _make_arc(16.5, 7.5, 7, 50, 220)),
    "bell": ((4, 17, 6, 14, *_make_arc(12, 9.5, 6, 180, 360), 18, 14, 20, 17, 4, 17), (10.5, 21, 13.5, 21)),
    "cloud": (_make_arc(12, 12, 8.5, 20, 320), (19.5, 2.5, 19.5, 7.5, 14.5, 7.5)),
    "globe": (_make_arc(12, 12, 9.5), _make_arc(12, 12, 9.5, x_scale=0.42), (2.5, 12, 21.5, 12)),
    "wifi": (_make_arc(12, 20, 14, 228, 312), _make_arc(12, 20, 8.5, 228, 312), _make_arc(12, 18, 1)),
    "shift": ((12, 3.5, 21, 13, 16, 13, 16, 20, 8, 20, 8, 13, 3, 13, 12, 3.5),),
    "delete": ((2, 12, 8, 5, 22, 5, 22, 19, 8, 19, 2, 12), (12, 9.5, 17, 14.5), (17, 9.5, 12, 14.5)),
    "hide": ((5, 9, 12, 16, 19, 9),),
}


@lru_cache(maxsize=128)
def render_icon_mask(name: str, pixels: int) -> Image.Image:
    unit = pixels * _OVERSAMPLE / 24
    mask = Image.new("L", (pixels * _OVERSAMPLE,) * 2)
    draw = ImageDraw.Draw(mask)
    for stroke in _ICONS[name]:
        points = [(x * unit, y * unit) for x, y in zip(stroke[::2], stroke[1::2], strict=True)]
        draw.line(points, 255, round(2 * unit))
        for point in points:
            draw.circle(point, max(0, unit - 0.5), 255)
    return mask.reduce(_OVERSAMPLE)
