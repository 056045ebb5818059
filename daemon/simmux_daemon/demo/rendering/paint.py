"""Renders a display list. Pillow does not antialias shapes, so edges come from cached, oversampled masks."""

import math
from collections.abc import Iterable
from functools import lru_cache

from PIL import Image, ImageDraw

from simmux_daemon.demo.graphics.font import BOLD_STROKE, load_font, measure_text
from simmux_daemon.demo.graphics.view import Box, Clip, Glyphs, Icon, Rect, Shape
from simmux_daemon.demo.rendering.icons import render_icon_mask

_TEXT_OVERSAMPLE = 3


def render_shapes(shapes: Iterable[Shape], screen: Rect, size: tuple[int, int]) -> Image.Image:
    image = Image.new("RGB", size)
    _draw_shapes(image, shapes, size[0] / screen.width, size[1] / screen.height, 0, 0)
    return image


def _draw_shapes(
    image: Image.Image, shapes: Iterable[Shape], scale: float, scale_y: float, left: int, top: int
) -> None:
    def to_pixel_box(rect: Rect) -> tuple[int, int, int, int]:
        x, y = round(rect.x * scale) - left, round(rect.y * scale_y) - top
        return x, y, x + max(1, round(rect.width * scale)), y + max(1, round(rect.height * scale_y))

    for shape in shapes:
        match shape:
            case Box():
                _draw_box(image, shape, to_pixel_box(shape.rect), round(shape.radius * scale))
            case Glyphs():
                mask = _render_text_mask(shape.text, max(1, round(shape.size * scale, 1)), shape.bold)
                corner = round(shape.x * scale) - left - 2, round(shape.center_y * scale_y - mask.height / 2) - top
                image.paste(shape.color, corner, mask)
            case Icon():
                x, y, right, _ = to_pixel_box(shape.rect)
                image.paste(shape.color, (x, y), render_icon_mask(shape.name, right - x))
            case Clip():
                area = to_pixel_box(shape.rect)
                part = image.crop(area)
                _draw_shapes(part, shape.shapes, scale, scale_y, left + area[0], top + area[1])
                image.paste(part, area)


def _draw_box(image: Image.Image, box: Box, area: tuple[int, int, int, int], radius: int) -> None:
    x, y, right, bottom = area
    size = right - x, bottom - y
    radius = min(radius, min(size) // 2)
    if box.fade_to or box.opacity < 1:
        fill = _render_gradient(size, box.color, box.fade_to) if box.fade_to else box.color
        image.paste(fill, area, _render_box_mask(size, radius, box.opacity) if radius or box.opacity < 1 else None)
    else:
        _fill_rounded_rect(image, box.color, area, radius)


def _fill_rounded_rect(image: Image.Image, color: str | int, area: tuple[int, int, int, int], radius: int) -> None:
    x, y, right, bottom = area
    image.paste(color, (x, y + radius, right, bottom - radius))
    if radius:
        image.paste(color, (x + radius, y, right - radius, y + radius))
        image.paste(color, (x + radius, bottom - radius, right - radius, bottom))
        corners = ((x, y), (x, bottom - radius), (right - radius, bottom - radius), (right - radius, y))
        for corner, mask in zip(corners, _render_corner_masks(radius), strict=True):
            image.paste(color, corner, mask)


@lru_cache(maxsize=64)
def _render_corner_masks(radius: int) -> list[Image.Image]:
    """Return the four masks counterclockwise, from the top left."""
    large = Image.new("L", (radius * 4,) * 2)
    ImageDraw.Draw(large).ellipse((0, 0, radius * 8 - 1, radius * 8 - 1), 255)
    return [large.reduce(4).rotate(90 * quadrant) for quadrant in range(4)]


@lru_cache(maxsize=16)
def _render_box_mask(size: tuple[int, int], radius: int, opacity: float) -> Image.Image:
    mask = Image.new("L", size)
    _fill_rounded_rect(mask, round(255 * opacity), (0, 0, *size), radius)
    return mask


@lru_cache(maxsize=8)
def _render_gradient(size: tuple[int, int], start: str, end: str) -> Image.Image:
    """Render a gradient from the top left corner to the bottom right, weighted toward the longer side."""
    steps, x_weight = 16, size[0] / sum(size)
    ramp = bytes(
        round(255 * (x_weight * x + (1 - x_weight) * y) / (steps - 1)) for y in range(steps) for x in range(steps)
    )
    first, last = (Image.new("RGB", (steps, steps), color) for color in (start, end))
    blend = Image.composite(last, first, Image.frombytes("L", (steps, steps), ramp))
    return blend.resize(size, Image.Resampling.BILINEAR)


@lru_cache(maxsize=512)
def _render_text_mask(text: str, pixels: float, bold: bool) -> Image.Image:
    size = pixels * _TEXT_OVERSAMPLE
    width, height = math.ceil(measure_text(text, pixels) * 1.05) + 6, math.ceil(pixels * 1.5)
    mask = Image.new("L", (width * _TEXT_OVERSAMPLE, height * _TEXT_OVERSAMPLE))
    baseline = (2 * _TEXT_OVERSAMPLE, mask.height / 2 + size * 0.35)
    stroke = size * BOLD_STROKE if bold else 0
    ImageDraw.Draw(mask).text(baseline, text.replace("\n", " "), 255, load_font(size), "ls", stroke_width=stroke)
    return mask.reduce(_TEXT_OVERSAMPLE)
