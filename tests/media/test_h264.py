import contextlib

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simmux.errors import SimmuxError
from simmux_daemon.core.errors import Reason
from simmux_daemon.media import h264
from tests.upstream.video import START, decode_and_hash, decode_frames, encode_clip, extract_slices, split_units

even_sizes = st.integers(8, 60).map(lambda n: 2 * n)


def encode_golomb(*values):
    return "".join("0" * ((v + 1).bit_length() - 1) + f"{v + 1:b}" for v in values)


def build_sps_nal(bits):
    bits += "1" + "0" * (-(len(bits) + 1) % 8)
    escaped, zeros = bytearray(b"\x67"), 0
    for byte in int(bits, 2).to_bytes(len(bits) // 8):
        if zeros >= 2 and byte <= 3:
            escaped.append(3)
            zeros = 0
        escaped.append(byte)
        zeros = zeros + 1 if byte == 0 else 0
    return bytes(escaped)


def build_clip_sps(vui=None, columns=6, rows=13):
    """Build an SPS that fits `CLIP` and has the given VUI: x264's own SPS always declares its reordering."""
    head = (
        f"{66:08b}{0xC0:08b}{30:08b}" + encode_golomb(0, 0, 2, 1) + "0" + encode_golomb(columns - 1, rows - 1) + "110"
    )
    return build_sps_nal(head + ("0" if vui is None else "1" + vui))


CLIP = encode_clip(6, params="keyint=infinite:cabac=0:8x8dct=0:ref=1:weightp=0")
BUFFER_MODEL = encode_golomb(1) + "0" * 8 + (encode_golomb(900, 70000) + "1") * 2 + "10111" * 4


@st.composite
def generate_vui(draw):
    def draw_optional(bits):
        return "1" + bits if draw(st.booleans()) else "0"

    aspect = draw_optional(draw(st.sampled_from([f"{1:08b}", f"{255:08b}{1:016b}{1:016b}"])))
    signal = draw_optional("101" + draw(st.sampled_from("01")) + draw_optional(f"{1:08b}" * 3))
    timing = draw_optional(f"{draw(st.sampled_from([1, 256, 65536])):032b}{60:032b}1")
    models = draw_optional(BUFFER_MODEL), draw_optional(BUFFER_MODEL)
    low_delay = "0" if models != ("0", "0") else ""
    restriction = draw_optional("1" + encode_golomb(0, 0, 11, 11, draw(st.integers(1, 3)), 4))
    return (
        aspect
        + draw_optional("0")
        + signal
        + draw_optional(encode_golomb(0, 0))
        + timing
        + "".join(models)
        + low_delay
        + "0"
        + restriction
    )


@given(st.none() | generate_vui())
def test_rewritten_sps_decodes_the_same_frames_without_delay(vui):
    original = START + START.join([build_clip_sps(vui), *split_units(CLIP[0])[1:]])
    rewritten = h264.declare_zero_reorder(original)
    before, after = h264.find_sps(original), h264.find_sps(rewritten)
    assert not before.zero_reorder
    assert vars(after) == vars(before) | {"zero_reorder": True}
    assert split_units(rewritten)[1:] == split_units(original)[1:]
    assert h264.declare_zero_reorder(rewritten) is rewritten
    assert decode_and_hash([rewritten, *CLIP[1:]]) == decode_and_hash(CLIP)
    decoder = av.CodecContext.create("h264", "r")
    # With strict compliance, FFmpeg delays frames for an SPS that declares no reordering, as browsers do.
    decoder.thread_count, decoder.options = 1, {"strict": "strict"}
    assert [len(decoder.decode(av.Packet(data))) for data in [rewritten, *CLIP[1:]]] == [1] * len(CLIP)


def test_decoder_delays_frames_without_the_rewrite():
    decoder = av.CodecContext.create("h264", "r")
    decoder.thread_count, decoder.options = 1, {"strict": "strict"}
    vui = "0" * 8 + "11" + encode_golomb(0, 0, 11, 11, 2, 4)
    assert not decoder.decode(av.Packet(START + START.join([build_clip_sps(vui), *split_units(CLIP[0])[1:]])))


@given(
    even_sizes,
    even_sizes.map(lambda n: 2 * n),
    st.sampled_from(["yuv420p", "yuv422p", "yuv444p"]),
    st.sampled_from(["", "cqm=jvt", "interlaced=1", "bframes=2", "fullrange=on:colormatrix=bt709", "sar=7/5"]),
)
def test_parsed_sps_matches_the_decoder(width, height, pix_fmt, params):
    keyframe = encode_clip(1, (width, height), params, pix_fmt)[0]
    sps, (frame,) = h264.find_sps(keyframe), decode_frames([keyframe])
    assert (sps.width, sps.height) == (frame.width, frame.height) == (width, height)
    assert (sps.full_range, sps.matrix) == (frame.color_range == 2, frame.colorspace)
    assert sps.codec == "avc1." + split_units(keyframe)[0][1:4].hex()
    assert decode_and_hash([h264.declare_zero_reorder(keyframe)]) == decode_and_hash([keyframe])


@given(st.binary(max_size=60), st.integers(0, 24))
def test_corrupt_sps_is_parsed_or_rejected(noise, prefix_length):
    with contextlib.suppress(SimmuxError):
        sps = h264.parse_sps(split_units(CLIP[0])[0][: 1 + prefix_length] + noise)
        assert 0 < sps.width <= 8192 and 0 < sps.height <= 8192


@pytest.mark.parametrize("sps", [build_clip_sps(columns=600), build_clip_sps() + b"\xff" * 5000, b"\x67"])
def test_sps_beyond_the_limits_is_rejected(sps):
    with pytest.raises(SimmuxError) as raised:
        h264.parse_sps(sps)
    assert raised.value.reason == Reason.REASON_SOURCE_CORRUPT


@given(st.lists(st.sampled_from([b"\0\0\1", START]), min_size=4, max_size=4))
def test_units_are_found_after_either_start_code(codes):
    expected = split_units(CLIP[0])
    assert (
        list(h264.split_nal_units(b"".join(code + unit for code, unit in zip(codes, expected, strict=True))))
        == expected
    )


def test_gate_opens_at_a_keyframe_and_adds_parameter_sets():
    gate = h264.FrameGate()
    bare = START + b"\x09\x10" + START + extract_slices(CLIP[0])[0]
    assert [
        gate.filter_frame(data) for data in (CLIP[1], bare, START + START.join(split_units(CLIP[0])[:2]), CLIP[1])
    ] == [None] * 4
    keyframe, is_key = gate.filter_frame(bare)
    assert is_key and [unit[0] & 31 for unit in split_units(keyframe)] == [9, 7, 8, 5]
    assert gate.filter_frame(CLIP[1]) == (CLIP[1], False)
    gate.mark_frame_lost()
    assert gate.filter_frame(CLIP[3]) is None
    assert gate.filter_frame(CLIP[0]) == (CLIP[0], True)


@given(st.lists(st.binary(max_size=12) | st.sampled_from([START, b"\x67", b"\x65", b"\x68"])).map(b"".join))
def test_gate_passes_no_first_frame_without_an_sps(noise):
    with contextlib.suppress(SimmuxError):
        admitted = h264.FrameGate().filter_frame(noise)
        assert admitted is None or h264.find_sps(admitted[0])
