"""Fragmented MP4 (ISO/IEC 14496-12 and -15) for one H.264 track. No I/O.

FFmpeg's muxer buffers each frame until the next one determines its duration, so a truncated file would lack a still
screen. Here each fragment is complete when returned, and its last sample's duration can be patched later.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from simmux_daemon.media import h264

TIMESCALE = 90_000
# Players read a duration as signed, which allows over six hours.
MAX_DURATION = 2**31 - 1

_ONE = 0x10000
_TRACK = 1
_SYNC_SAMPLE, _DEPENDENT_SAMPLE = 0x02000000, 0x01010000
_BASE_IS_MOOF = 0x020000
# The `trun` box has a data offset, and each sample's duration, size and flags.
_RUN_FIELDS = 0x000701


class Sample(NamedTuple):
    data: bytes
    keyframe: bool
    # In 1/TIMESCALE s.
    duration: int


def _build_box(kind: bytes, *parts: bytes) -> bytes:
    return b"".join((struct.pack(">I4s", 8 + sum(map(len, parts)), kind), *parts))


def _build_full_box(kind: bytes, version_and_flags: int, *parts: bytes) -> bytes:
    return _build_box(kind, struct.pack(">I", version_and_flags), *parts)


def _build_matrix(rotation: int, width: int, height: int) -> bytes:
    transforms = {0: (1, 0, 0, 0), 90: (0, 1, height, 0), 180: (-1, 0, width, height), 270: (0, -1, 0, width)}
    cos, sin, x, y = transforms[rotation]
    return struct.pack(">9i", cos * _ONE, sin * _ONE, 0, -sin * _ONE, cos * _ONE, 0, x * _ONE, y * _ONE, 1 << 30)


def _build_decoder_configuration(keyframe: bytes) -> bytes:
    units = list(dict.fromkeys(h264.split_nal_units(keyframe)))
    sps, pps = ([unit for unit in units if h264.get_nal_type(unit) == kind] for kind in (h264.SPS, h264.PPS))
    sps, pps = sps[:31], pps[:255]
    return _build_box(
        b"avcC",
        bytes([1, *sps[0][1:4], 0xFF, 0xE0 | len(sps)]),
        *(struct.pack(">H", len(unit)) + unit for unit in sps),
        bytes([len(pps)]),
        *(struct.pack(">H", len(unit)) + unit for unit in pps),
    )


def build_header(keyframe: bytes, width: int, height: int, rotation: int) -> bytes:
    """Build a file's `ftyp` and `moov` from its first access unit. `rotation` is in clockwise degrees to upright."""
    sample_entry = struct.pack(">6xH16xHHII4xH32xHh", 1, width, height, 72 * _ONE, 72 * _ONE, 1, 24, -1)
    description = _build_box(b"avc1", sample_entry, _build_decoder_configuration(keyframe))
    tables = _build_box(
        b"stbl",
        _build_full_box(b"stsd", 0, struct.pack(">I", 1), description),
        *(_build_full_box(kind, 0, bytes(4)) for kind in (b"stts", b"stsc", b"stco")),
        _build_full_box(b"stsz", 0, bytes(8)),
    )
    data_information = _build_box(
        b"dinf", _build_full_box(b"dref", 0, struct.pack(">I", 1), _build_full_box(b"url ", 1))
    )
    media = _build_box(
        b"mdia",
        # 0x55C4 is the language "und".
        _build_full_box(b"mdhd", 0, struct.pack(">8xI4xH2x", TIMESCALE, 0x55C4)),
        _build_full_box(b"hdlr", 0, struct.pack(">4x4s12x", b"vide"), b"simmux\0"),
        _build_box(b"minf", _build_full_box(b"vmhd", 1, bytes(8)), data_information, tables),
    )
    matrix, size = _build_matrix(rotation, width, height), struct.pack(">II", width * _ONE, height * _ONE)
    track_header = _build_full_box(b"tkhd", 3, struct.pack(">8xI24x", _TRACK), matrix, size)
    timing, next_track = struct.pack(">8xI4xIH10x", TIMESCALE, _ONE, 0x100), struct.pack(">24xI", _TRACK + 1)
    movie_header = _build_full_box(b"mvhd", 0, timing, _build_matrix(0, 0, 0), next_track)
    fragmented = _build_box(b"mvex", _build_full_box(b"trex", 0, struct.pack(">II12x", _TRACK, 1)))
    return _build_box(b"ftyp", b"iso5", bytes(4), b"iso5iso6avc1mp41") + _build_box(
        b"moov", movie_header, _build_box(b"trak", track_header, media), fragmented
    )


def build_fragment(number: int, start: int, samples: Sequence[Sample]) -> bytes:
    def build_moof(data_offset: int) -> bytes:
        rows = (
            struct.pack(">III", duration, len(data), _SYNC_SAMPLE if keyframe else _DEPENDENT_SAMPLE)
            for data, keyframe, duration in samples
        )
        return _build_box(
            b"moof",
            _build_full_box(b"mfhd", 0, struct.pack(">I", number)),
            _build_box(
                b"traf",
                _build_full_box(b"tfhd", _BASE_IS_MOOF, struct.pack(">I", _TRACK)),
                _build_full_box(b"tfdt", 1 << 24, struct.pack(">Q", start)),
                _build_full_box(b"trun", _RUN_FIELDS, struct.pack(">II", len(samples), data_offset), *rows),
            ),
        )

    return build_moof(len(build_moof(0)) + 8) + _build_box(b"mdat", *(sample.data for sample in samples))


def find_last_duration_offset(fragment: bytes) -> int:
    """Return the offset of the last sample's 4-byte duration, which is in the last row of the `moof` box."""
    return int.from_bytes(fragment[:4]) - 12


def to_sample_data(access_unit: bytes) -> bytes:
    """Replace the Annex B start codes with 4-byte lengths."""
    return b"".join(struct.pack(">I", len(unit)) + unit for unit in h264.split_nal_units(access_unit))
