import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simmux.errors import SimmuxError
from simmux_daemon.media import avcc, mjpeg, semu
from tests.upstream import video

cuts = st.lists(st.integers(0, 10**6), max_size=40)


def read_avcc(chunks):
    reader, converter, frames = avcc.EnvelopeReader(), avcc.AnnexBConverter(), []
    for tag, payload in (found for chunk in chunks for found in reader.feed(chunk)):
        if tag == avcc.DESCRIPTION:
            converter.set_description(payload)
        elif tag in (avcc.KEYFRAME, avcc.DELTA):
            frames.append(converter.convert_frame(payload, tag == avcc.KEYFRAME))
    return frames


def read_mjpeg(chunks):
    reader = mjpeg.PartReader()
    return [part for chunk in chunks for part in reader.feed(chunk)]


@given(cuts)
def test_avcc_frames_are_independent_of_chunk_boundaries(cuts):
    sent = video.encode_clip(8, params="keyint=4:slices=2")
    body = (
        video.build_envelope(4, b"jpeg")
        + bytes(4)
        + video.build_envelope(99, b"?")
        + b"".join(video.build_envelopes(sent))
    )
    frames = read_avcc(video.split_at(body, cuts))
    assert video.extract_slices(*frames) == video.extract_slices(*sent)
    # The second keyframe had no description of its own.
    assert video.decode_and_hash(frames[4:]) == video.decode_and_hash(sent)[4:]


@given(st.integers(0, 10**6), st.binary(min_size=1, max_size=8))
def test_corrupt_avcc_is_parsed_or_rejected(offset, noise):
    body = b"".join(video.build_envelopes(video.encode_clip(3)))
    offset %= 90
    with contextlib.suppress(SimmuxError):
        assert len(read_avcc([body[:offset] + noise + body[offset + len(noise) :]])) <= 4


@given(st.lists(st.binary(max_size=80) | st.just(b"\r\n\r\n--frame\r\n"), max_size=5), cuts)
def test_mjpeg_yields_each_part_on_its_last_byte(parts, cuts):
    assert read_mjpeg(video.split_at(b"".join(map(video.build_mjpeg_part, parts))[:-2], cuts)) == parts


@given(st.binary(min_size=1, max_size=40), st.sampled_from([1, 2]))
def test_semu_headers_are_dropped(payload, version):
    assert semu.extract_access_unit(b"SEMU" + bytes([version]) + bytes(8 * version + 3) + payload) == payload
    assert semu.extract_access_unit(video.START + payload) == video.START + payload


@pytest.mark.parametrize(
    ("read", "data", "cause"),
    [
        (read_avcc, [b"\xff\xff\xff\xff"], "over the limit"),
        (read_avcc, [video.build_envelope(1, b"\1\x64\0\x33\xff\xe1\0\x40\x67")], "malformed"),
        (read_avcc, [video.build_envelope(3, b"\0\0\0\x09\x41")], "inconsistent with its frame"),
        (read_mjpeg, [b"x" * 5000], "header is over the limit"),
        (read_mjpeg, [b"--frame\r\n\r\n"], "no Content-Length"),
        (read_mjpeg, [b"--frame\r\nContent-Length: 999999999\r\n\r\n"], "over the limit"),
        (semu.extract_access_unit, b"SEMU\3" + bytes(40), "version 3"),
        (semu.extract_access_unit, b"SEMU\2" + bytes(12), "no frame"),
    ],
)
def test_malformed_data_is_rejected_immediately(read, data, cause):
    with pytest.raises(SimmuxError, match=cause):
        read(data)


@given(cuts)
def test_captured_bodies_are_independent_of_chunk_boundaries(captures, cuts):
    body = (captures / "serve-sim/stream.avcc").read_bytes()
    assert read_avcc(video.split_at(body, cuts)) == read_avcc([body])
    body = (captures / "serve-sim/stream.mjpeg").read_bytes()
    parts = read_mjpeg(video.split_at(body, cuts))
    assert len(parts) == 2 and b"".join(map(video.build_mjpeg_part, parts)) == body
