import contextlib
import struct

import pytest
from aiortc.codecs.h264 import H264Encoder
from aiortc.codecs.vpx import Vp8Encoder
from aiortc.rtp import RtcpPacket, RtpPacket
from hypothesis import given
from hypothesis import strategies as st

from simmux_daemon.media import rtcp, rtp
from tests.upstream import video

CLIP = video.encode_clip(12, (320, 480), "keyint=4:qp=4:slices=2")


def build_packets(
    first, frames=CLIP, packetize=lambda data: H264Encoder._packetize(video.split_units(data), max_payload_size=1100)
):
    """Packetize `frames` with aiortc's sender, and parse the packets with simmux."""
    parsed = []
    for number, frame in enumerate(frames):
        payloads = packetize(frame)
        for index, payload in enumerate(payloads, 1):
            packet = RtpPacket(96, index == len(payloads), (first + len(parsed)) & 0xFFFF, number * 3000, 7, payload)
            parsed.append(rtp.parse_packet(packet.serialize()))
    return parsed


def create_assembler(codec=rtp.H264):
    frames = []
    return rtp.FrameAssembler(codec, frames.append, lambda: None), frames


first_sequences = st.sampled_from([0, 65530, 32760])


@given(first_sequences, st.randoms())
def test_reordered_and_duplicate_packets_yield_every_frame(first, random):
    head, *rest = build_packets(first)
    rest += random.sample(rest, 5)
    random.shuffle(rest)
    assembler, frames = create_assembler()
    for packet in [head, *rest]:
        assembler.push_packet(packet)
    assert [video.split_units(frame) for frame in frames] == [video.split_units(frame) for frame in CLIP]
    assert not assembler.is_incomplete


@given(first_sequences, st.sets(st.integers(0, len(build_packets(0)) - 2), min_size=1, max_size=4))
def test_output_resumes_at_a_keyframe_after_a_loss(first, lost):
    sent = build_packets(first)
    assembler, frames = create_assembler()
    for index, packet in enumerate(sent):
        if index not in lost:
            assembler.push_packet(packet)
    start = min(set(range(len(sent))) - lost)
    assert assembler.list_missing_sequences() == [sent[index].sequence for index in sorted(lost) if index > start]
    while assembler.is_incomplete:
        assembler.skip_to_keyframe()
    incomplete = {sent[index].timestamp // 3000 for index in lost}
    expected = [frame for n, frame in enumerate(CLIP) if not incomplete & set(range(n - n % 4, n + 1))]
    assert [video.split_units(frame) for frame in frames] == [video.split_units(frame) for frame in expected]


def test_frame_abandoned_for_a_keyframe_is_not_emitted():
    sent = build_packets(0, CLIP[:5])
    del sent[max(index for index, packet in enumerate(sent) if packet.timestamp == 3 * 3000)]
    assembler, frames = create_assembler()
    for sequence, packet in enumerate(sent):
        assembler.push_packet(packet._replace(sequence=sequence))
    assert [video.split_units(frame) for frame in frames] == [
        video.split_units(frame) for frame in (*CLIP[:3], CLIP[4])
    ]


@given(st.lists(st.binary(min_size=1, max_size=3000), min_size=1, max_size=3), st.sampled_from([1, 300]))
def test_vp8_descriptors_are_dropped(tails, picture_id):
    sent = [b"\0" + tail for tail in tails]
    assembler, frames = create_assembler(rtp.VP8)
    for packet in build_packets(
        5, sent, lambda data: Vp8Encoder._packetize(data, picture_id=picture_id, max_payload_size=1100)
    ):
        assembler.push_packet(packet)
    assert frames == sent


@given(st.lists(st.tuples(st.integers(0, 65535), st.binary(max_size=30))), st.sampled_from([rtp.H264, rtp.VP8]))
def test_random_packets_keep_the_buffer_bounded(noise, codec):
    assembler, _ = create_assembler(codec)
    for sequence, tail in noise:
        with contextlib.suppress(ValueError):
            assembler.push_packet(rtp.parse_packet(b"\x80\xe0" + sequence.to_bytes(2) + bytes(8) + tail))
        with contextlib.suppress(ValueError):
            rtp.parse_packet(tail)
        assert len(assembler.list_missing_sequences()) <= rtp.MAX_NACKED_PACKETS
        assert assembler.highest_sequence - assembler.next_sequence <= rtp.MAX_WAITING_PACKETS


def test_padding_and_the_transport_number_are_read():
    data = b"\xb0\x60" + bytes(10) + b"\xbe\xde\0\1" + b"\x31\x12\x34\0" + b"abc" + b"\0\0\3"
    assert rtp.parse_packet(data)[-2:] == (0x1234, b"abc")


@given(first_sequences, st.sets(st.integers(0, 100), min_size=1))
def test_aiortc_parses_the_feedback(first, offsets):
    expected = [(first + offset) & 0xFFFF for offset in sorted(offsets)]
    compound = rtcp.build_receiver_report(7, 70000, 0.5, 3, 9, 1.0) + rtcp.build_nack(7, expected) + rtcp.build_pli(7)
    report, nack, loss = RtcpPacket.parse(compound)
    (block,) = report.reports
    assert (block.ssrc, block.fraction_lost, block.packets_lost, block.highest_sequence) == (7, 128, 3, 70000)
    assert [number & 0xFFFF for number in nack.lost] == expected
    assert (loss.fmt, loss.media_ssrc) == (1, 7)


@given(first_sequences, st.dictionaries(st.integers(1, 900), st.floats(100, 101), max_size=40))
def test_congestion_feedback_reports_each_arrival_time(first, times):
    times = {0: 100.5} | times
    arrivals, reported = rtcp.ArrivalLog(), {}
    for offset, seconds in times.items():
        arrivals.record_arrival((first + offset) & 0xFFFF, seconds)
    while message := arrivals.build_feedback(7):
        assert len(message) == 4 * (1 + int.from_bytes(message[2:4])) < 1200
        base, count, reference = struct.unpack_from(">HHI", message, 12)
        chunks = struct.unpack_from(f">{-(-count // 7)}H", message, 20)
        position, clock = 20 + 2 * len(chunks), (reference >> 8) * 0.064
        for index in range(count):
            if size := chunks[index // 7] >> (12 - 2 * (index % 7)) & 3:
                clock += int.from_bytes(message[position : position + size], signed=size == 2) / 4000
                reported[(base + index - first) & 0xFFFF], position = clock, position + size
    assert reported == pytest.approx(times, abs=0.0003)
