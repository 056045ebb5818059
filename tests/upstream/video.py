"""Real H.264 for tests, packed and parsed without simmux's own parsers."""

import hashlib
import io
import itertools
import re
from fractions import Fraction
from functools import cache

import av
from PIL import Image, ImageDraw

START = b"\0\0\0\1"


def draw_image(number, size=(96, 208)):
    image = Image.new("RGB", size, (30, 60, 200))
    top = number * 6 % size[1]
    ImageDraw.Draw(image).rectangle((0, top, size[0] // 2, top + 20), fill=(240, 200, 20))
    return image


def encode_image(image, kind):
    output = io.BytesIO()
    image.save(output, kind)
    return output.getvalue()


@cache
def encode_clip(frames=8, size=(96, 208), params="keyint=infinite", pix_fmt="yuv420p"):
    """Return access units in Annex B."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = *size, pix_fmt, Fraction(1, 30)
    encoder.thread_count = 1
    encoder.options = {"preset": "veryfast", "tune": "zerolatency", "x264-params": f"scenecut=0:{params}"}
    images = [av.VideoFrame.from_image(draw_image(n, size)).reformat(format=pix_fmt) for n in range(frames)]
    return [bytes(packet) for frame in [*images, None] for packet in encoder.encode(frame)]


def split_units(*access_units):
    return [unit for data in access_units for unit in re.split(b"\0*\0\0\1", data) if unit]


def extract_slices(*access_units):
    return [unit for unit in split_units(*access_units) if unit[0] & 31 in (1, 5)]


def decode_frames(access_units):
    """Fail on any corruption, which a decoder would otherwise conceal."""
    decoder = av.CodecContext.create("h264", "r")
    decoder.thread_count, decoder.options = 1, {"err_detect": "explode"}
    frames = [frame for packet in [*map(av.Packet, access_units), None] for frame in decoder.decode(packet)]
    assert not any(frame.is_corrupt for frame in frames)
    return frames


def decode_and_hash(access_units):
    return hash_frames(decode_frames(access_units))


def hash_frames(frames):
    """Return the size and a hash of the visible luma of each frame."""
    found = []
    for frame in frames:
        plane, hashed = frame.planes[0], hashlib.sha1()
        rows = memoryview(plane)
        for row in range(frame.height):
            hashed.update(rows[row * plane.line_size :][: frame.width])
        found.append((frame.width, frame.height, hashed.hexdigest()))
    return found


def build_envelope(tag, payload=b""):
    return (len(payload) + 1).to_bytes(4) + bytes([tag]) + payload


def build_envelopes(access_units):
    """Pack as serve-sim does: a description when the parameter sets change, and frames without them."""
    found, described = [], None
    for data in access_units:
        by_type = {unit[0] & 31: unit for unit in split_units(data)}
        if 7 in by_type and by_type[7] != described:
            described, pps = by_type[7], by_type[8]
            record = b"\1" + described[1:4] + b"\xff\xe1" + len(described).to_bytes(2) + described
            found.append(build_envelope(1, record + b"\1" + len(pps).to_bytes(2) + pps))
        found.append(
            build_envelope(2 if 5 in by_type else 3, b"".join(len(u).to_bytes(4) + u for u in extract_slices(data)))
        )
    return found


def build_semu_message(access_unit, version=1):
    is_key = any(unit[0] & 31 == 5 for unit in split_units(access_unit))
    return b"SEMU" + bytes([version, is_key, 0, 0]) + bytes(8 * version) + access_unit


def build_mjpeg_part(jpeg):
    return b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)


def split_at(data, cuts):
    edges = [0, *sorted(cut % (len(data) + 1) for cut in cuts), len(data)]
    return [data[start:end] for start, end in itertools.pairwise(edges)]
