"""The benchmarks' video: a continuously scrolling list of text and photo-like tiles. It is encoded once and cached."""

import random
from dataclasses import dataclass
from functools import cache

import av
from PIL import Image, ImageDraw, ImageFont

from tests.harness import ROOT

WORDS = ("order", "invoice", "shipped", "tomorrow", "meeting", "review", "draft", "payment", "address", "delivery")


@cache
def _render_page(width, height):
    rng = random.Random(1)
    page = Image.new("RGB", (width, 3 * height), "white")
    draw, unit = ImageDraw.Draw(page), min(width, height / 2) / 400
    for top in range(0, page.height, round(76 * unit)):
        tile = Image.frombytes("RGB", (14, 14), rng.randbytes(14 * 14 * 3))
        page.paste(
            tile.resize((round(56 * unit),) * 2, Image.Resampling.BICUBIC), (round(16 * unit), top + round(10 * unit))
        )
        for offset, points, colour, count in [(12, 17, "black", 3), (38, 13, "#666666", 6)]:
            text = " ".join(rng.choices(WORDS, k=count)).capitalize()
            draw.text((86 * unit, top + offset * unit), text, colour, ImageFont.load_default(points * unit))
    return page


@dataclass(frozen=True)
class SampleClip:
    size: tuple[int, int]
    fps: int
    bitrate: int
    # One keyframe followed by delta frames, so any prefix is a GOP.
    frame_count: int

    def render_image(self, index):
        """Scroll by fractions of a pixel, which is what makes real scrolling expensive to encode."""
        width, height = self.size
        top = index * 7.37 * 60 / self.fps % (2 * height - 1)
        return _render_page(width, height).resize(self.size, Image.Resampling.BILINEAR, (0, top, width, top + height))

    def ensure_files(self):
        """Return the paths of the clip, as length-prefixed access units, and of a PNG of its first frame."""
        path = ROOT / ".tools/bench" / "{}x{}-{}-{}-{}".format(*self.size, self.fps, self.bitrate, self.frame_count)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            self.render_image(0).save(path.with_suffix(".png"))
            path.with_suffix(".part").write_bytes(
                b"".join(len(unit).to_bytes(4) + unit for unit in self._encode_frames())
            )
            path.with_suffix(".part").rename(path)
        return path, path.with_suffix(".png")

    def _encode_frames(self):
        encoder = av.CodecContext.create("libx264", "w")
        encoder.width, encoder.height, encoder.pix_fmt = *self.size, "yuv420p"
        encoder.framerate, encoder.bit_rate, encoder.thread_count = self.fps, self.bitrate, 1
        encoder.options = {
            "preset": "superfast",
            "tune": "zerolatency",
            "maxrate": str(self.bitrate),
            "bufsize": str(self.bitrate // 6),
            "x264-params": "keyint=infinite:scenecut=0",
        }
        for index in range(self.frame_count):
            frame = av.VideoFrame.from_image(self.render_image(index)).reformat(format="yuv420p")
            frame.pts = index
            yield bytes(*encoder.encode(frame))


PHONE = SampleClip((1206, 2622), 60, 8_000_000, 600)
LIGHT = SampleClip((720, 1600), 30, 2_000_000, 150)
TABLET = SampleClip((2064, 2752), 30, 8_000_000, 60)
