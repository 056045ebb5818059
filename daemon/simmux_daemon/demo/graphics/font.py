"""Text metrics, from the font that Pillow bundles."""

from functools import lru_cache

from PIL import ImageFont

_MEASUREMENT_SIZE = 200
BOLD_STROKE = 0.018


@lru_cache(maxsize=64)
def load_font(pixels: float) -> ImageFont.FreeTypeFont:
    loaded = ImageFont.load_default(pixels)
    assert isinstance(loaded, ImageFont.FreeTypeFont)
    return loaded


@lru_cache(maxsize=4096)
def _get_advance_width(character: str) -> float:
    return load_font(_MEASUREMENT_SIZE).getlength(character) / _MEASUREMENT_SIZE


def measure_text(text: str, size: float) -> float:
    return size * sum(map(_get_advance_width, text))


def count_fitting_characters(text: str, size: float, width: float) -> int:
    for count, character in enumerate(text):
        width -= size * _get_advance_width(character)
        if width < -0.01:
            return count
    return len(text)


def truncate_text(text: str, size: float, width: float) -> str:
    if count_fitting_characters(text, size, width) == len(text):
        return text
    return text[: count_fitting_characters(text, size, width - size)].rstrip() + "…"


def wrap_text(text: str, size: float, width: float) -> list[str]:
    lines = []
    for remainder in text.split("\n"):
        while (count := max(1, count_fitting_characters(remainder, size, width))) < len(remainder):
            count = remainder.rfind(" ", 0, count + 1) + 1 or count
            lines.append(remainder[:count].rstrip())
            remainder = remainder[count:]
        lines.append(remainder)
    return lines
