"""H.264 in Annex B: splits NAL units, and parses and rewrites the sequence parameter set (SPS).

Scanning an access unit stops at its first slice, so the cost is independent of the frame size.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from simmux_daemon.media.limits import MAX_PARAMETER_SET_BYTES, check_image_size, create_corrupt_error

START_CODE = b"\x00\x00\x00\x01"
SLICE, IDR_SLICE, SEI, SPS, PPS, DELIMITER = 1, 5, 6, 7, 8, 9

_SHORT_START_CODE = START_CODE[1:]
_PROFILES_WITH_CHROMA_FORMAT = frozenset({44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244})
_UNSPECIFIED_COLOR = 2
_EXTENDED_ASPECT_RATIO = 255
_NEEDS_ESCAPE = re.compile(rb"\x00\x00(?=[\x00-\x03])")


@dataclass(frozen=True)
class Sps:
    # An RFC 6381 string such as "avc1.640033".
    codec: str
    # In pixels, after cropping.
    width: int
    height: int
    full_range: bool
    # An ITU-T H.273 code point: 1 is BT.709, 5 and 6 are BT.601, 2 is unspecified.
    matrix: int
    # The SPS declares that no frame is reordered, so a decoder outputs each frame immediately.
    zero_reorder: bool


def get_nal_type(unit: bytes) -> int:
    return unit[0] & 0x1F


def split_nal_units(data: bytes) -> Iterator[bytes]:
    """Yield each NAL unit without its start code."""
    for part in data.split(_SHORT_START_CODE)[1:]:
        if unit := part.rstrip(b"\x00"):
            yield unit


def to_annex_b(*units: bytes) -> bytes:
    return START_CODE.join((b"", *units))


def _scan_to_first_slice(data: bytes) -> tuple[list[bytes], int]:
    """Return the units before the first slice, and the offset of that slice's header (-1 if there is none)."""
    units: list[bytes] = []
    found = data.find(_SHORT_START_CODE)
    while 0 <= found < len(data) - 3:
        start = found + 3
        if SLICE <= data[start] & 0x1F <= IDR_SLICE:
            return units, start
        found = data.find(_SHORT_START_CODE, start)
        if unit := data[start : found if found >= 0 else None].rstrip(b"\x00"):
            units.append(unit)
    return units, -1


def find_sps(access_unit: bytes) -> Sps | None:
    """Return the SPS that precedes a keyframe. Raise SOURCE_CORRUPT if it is malformed."""
    found = [unit for unit in _scan_to_first_slice(access_unit)[0] if get_nal_type(unit) == SPS]
    return parse_sps(found[-1]) if found else None


def parse_sps(unit: bytes) -> Sps:
    return _read_sps(unit)[0]


def declare_zero_reorder(access_unit: bytes) -> bytes:
    """Return `access_unit` with an SPS that declares zero reordering. Slices are unchanged."""
    units, slice_offset = _scan_to_first_slice(access_unit)
    rewritten = [_read_sps(unit)[1] if get_nal_type(unit) == SPS else unit for unit in units]
    if rewritten == units:
        return access_unit
    return to_annex_b(*rewritten, access_unit[slice_offset:]) if slice_offset >= 0 else to_annex_b(*rewritten)


class FrameGate:
    """Passes only decodable access units: output starts at a keyframe, and each keyframe has its SPS and PPS."""

    def __init__(self) -> None:
        self._parameter_sets: dict[int, list[bytes]] = {SPS: [], PPS: []}
        self.is_awaiting_keyframe = True

    def mark_frame_lost(self) -> None:
        """Drop frames until the next keyframe, because they may reference the lost frame."""
        self.is_awaiting_keyframe = True

    def filter_frame(self, access_unit: bytes) -> tuple[bytes, bool] | None:
        """Return the frame and whether it is a keyframe, or None if it has no decodable slice."""
        units, slice_offset = _scan_to_first_slice(access_unit)
        if not units and slice_offset < 0:
            raise create_corrupt_error("a video frame is not H.264 in Annex B")
        missing_types = self._store_parameter_sets(units) if units else [SPS, PPS]
        if slice_offset < 0:
            return None
        if access_unit[slice_offset] & 0x1F != IDR_SLICE:
            return None if self.is_awaiting_keyframe else (access_unit, False)
        self.is_awaiting_keyframe = not all(self._parameter_sets.values())
        if self.is_awaiting_keyframe:
            return None
        if missing_types:
            delimiter = [unit for unit in units if get_nal_type(unit) == DELIMITER]
            others = [unit for unit in units if get_nal_type(unit) not in (DELIMITER, SPS, PPS)]
            sets = self._parameter_sets
            access_unit = to_annex_b(*delimiter, *sets[SPS], *sets[PPS], *others, access_unit[slice_offset:])
        return access_unit, True

    def _store_parameter_sets(self, units: list[bytes]) -> list[int]:
        """Store the parameter sets in `units`, and return the NAL types that `units` lacks."""
        missing_types = []
        for kind in (SPS, PPS):
            if not (found := [unit for unit in units if get_nal_type(unit) == kind]):
                missing_types.append(kind)
                continue
            if kind == SPS and found != self._parameter_sets[SPS]:
                parse_sps(found[-1])
                self.is_awaiting_keyframe |= found[-1] not in self._parameter_sets[SPS]
            self._parameter_sets[kind] = found
        return missing_types


class _BitReader:
    """Stores the bits as a string of "0" and "1": an SPS is short, and it can then be spliced by slicing."""

    def __init__(self, payload: bytes) -> None:
        self.text = "".join(f"{byte:08b}" for byte in payload)
        self.position = 0

    def read_bits(self, count: int) -> int:
        start, self.position = self.position, self.position + count
        if self.position > len(self.text):
            raise create_corrupt_error("an SPS is truncated")
        return int(self.text[start : self.position], 2)

    def read_unsigned(self, maximum: int = 2**32) -> int:
        """Read an Exp-Golomb number."""
        one = self.text.find("1", self.position)
        zeros = (one if one >= 0 else len(self.text)) - self.position
        if (value := self.read_bits(2 * zeros + 1) - 1) > maximum:
            raise create_corrupt_error("a number in an SPS is out of range")
        return value

    def read_signed(self) -> int:
        value = self.read_unsigned()
        return (value + 1) // 2 if value % 2 else -(value // 2)

    def skip_numbers(self, count: int) -> None:
        for _ in range(count):
            self.read_unsigned()


def _encode_exp_golomb(*values: int) -> str:
    return "".join(f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1) for value in values)


@lru_cache(maxsize=128)
def _read_sps(unit: bytes) -> tuple[Sps, bytes]:
    """Parse an SPS (H.264 7.3.2.1.1 and E.1.1), and also return it rewritten to declare zero reordering."""
    if len(unit) > MAX_PARAMETER_SET_BYTES:
        raise create_corrupt_error(f"an SPS is over the limit of {MAX_PARAMETER_SET_BYTES} bytes")
    bits = _BitReader(unit[1:].replace(b"\x00\x00\x03", b"\x00\x00"))
    profile_and_level = bits.read_bits(24)
    bits.read_unsigned(31)
    chroma_format = _read_chroma_format(bits) if profile_and_level >> 16 in _PROFILES_WITH_CHROMA_FORMAT else 1
    _skip_picture_order(bits)
    reference_frames = bits.read_unsigned(16)
    bits.read_bits(1)
    width, height = _read_size(bits, chroma_format)

    full_range, matrix = False, _UNSPECIFIED_COLOR
    # The standard's inferred values for the bitstream restrictions that are unrelated to reordering.
    motion_limits = "1" + _encode_exp_golomb(2, 1, 15, 15)
    zero_reorder = False
    if bits.read_bits(1):
        full_range, matrix = _read_colors(bits)
        _skip_timing(bits)
        before_restrictions = bits.text[: bits.position]
        if bits.read_bits(1):
            bits.read_bits(1)
            bits.skip_numbers(4)
            motion_limits = bits.text[len(before_restrictions) + 1 : bits.position]
            zero_reorder = bits.read_unsigned() == 0
            bits.read_unsigned()
    else:
        before_restrictions = bits.text[: bits.position - 1] + "1" + "0" * 8

    sps = Sps(f"avc1.{profile_and_level:06x}", width, height, full_range, matrix, zero_reorder)
    if zero_reorder:
        return sps, unit
    text = before_restrictions + "1" + motion_limits + _encode_exp_golomb(0, reference_frames) + "1"
    text += "0" * (-len(text) % 8)
    return sps, unit[:1] + _NEEDS_ESCAPE.sub(b"\x00\x00\x03", int(text, 2).to_bytes(len(text) // 8))


def _read_chroma_format(bits: _BitReader) -> int:
    chroma_format = bits.read_unsigned(3)
    if chroma_format == 3:
        bits.read_bits(1)
    bits.skip_numbers(2)
    bits.read_bits(1)
    if bits.read_bits(1):
        for index in range(12 if chroma_format == 3 else 8):
            if bits.read_bits(1):
                _skip_scaling_list(bits, 16 if index < 6 else 64)
    return chroma_format


def _skip_scaling_list(bits: _BitReader, size: int) -> None:
    scale = 8
    for _ in range(size):
        if not (scale := (scale + bits.read_signed()) % 256):
            return


def _skip_picture_order(bits: _BitReader) -> None:
    bits.read_unsigned(12)
    order_type = bits.read_unsigned(2)
    if order_type == 0:
        bits.read_unsigned(12)
    elif order_type == 1:
        bits.read_bits(1)
        bits.skip_numbers(2)
        bits.skip_numbers(bits.read_unsigned(255))


def _read_size(bits: _BitReader, chroma_format: int) -> tuple[int, int]:
    columns, rows = bits.read_unsigned() + 1, bits.read_unsigned() + 1
    fields = 2 - bits.read_bits(1)
    # Interlaced video has one additional flag.
    bits.read_bits(fields)
    width, height = 16 * columns, 16 * rows * fields
    check_image_size(width, height)
    if bits.read_bits(1):
        width -= (bits.read_unsigned() + bits.read_unsigned()) * (2 if chroma_format in (1, 2) else 1)
        height -= (bits.read_unsigned() + bits.read_unsigned()) * (2 if chroma_format == 1 else 1) * fields
        check_image_size(width, height)
    return width, height


def _read_colors(bits: _BitReader) -> tuple[bool, int]:
    full_range, matrix = False, _UNSPECIFIED_COLOR
    if bits.read_bits(1) and bits.read_bits(8) == _EXTENDED_ASPECT_RATIO:
        bits.read_bits(32)
    if bits.read_bits(1):
        bits.read_bits(1)
    if bits.read_bits(1):
        bits.read_bits(3)
        full_range = bool(bits.read_bits(1))
        if bits.read_bits(1):
            matrix = bits.read_bits(24) & 0xFF  # After the primaries and the transfer function.
    if bits.read_bits(1):
        bits.skip_numbers(2)
    return full_range, matrix


def _skip_timing(bits: _BitReader) -> None:
    if bits.read_bits(1):
        bits.read_bits(65)
    if any([_skip_buffer_model(bits), _skip_buffer_model(bits)]):
        bits.read_bits(1)
    bits.read_bits(1)


def _skip_buffer_model(bits: _BitReader) -> bool:
    if not bits.read_bits(1):
        return False
    schedules = bits.read_unsigned(31) + 1
    bits.read_bits(8)
    for _ in range(schedules):
        bits.skip_numbers(2)
        bits.read_bits(1)
    bits.read_bits(20)
    return True
