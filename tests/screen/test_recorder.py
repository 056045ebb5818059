import asyncio
import io
import json
import subprocess
import time
from contextlib import asynccontextmanager

import av
import pytest
from PIL import Image

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Orientation
from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import RecordRequest
from simmux_daemon.media import h264
from simmux_daemon.screen.pipeline.feed import MAX_CACHE_FRAMES
from tests.harness import DEFAULT_TIMEOUT, require_tool, wait_until_async
from tests.screen.scripted_host import RED, SIZE, FrameGenerator, find_red_corner, open_watch, read_frame_number


class RecordingCollector:
    def __init__(self, responses):
        self._responses, self.parts, self.patches = responses, [], 0

    async def wait_until(self, condition):
        async with asyncio.timeout(DEFAULT_TIMEOUT):
            while not condition():
                response = await anext(self._responses)
                if response.part == len(self.parts):
                    self.parts.append(io.BytesIO())
                file, patch = self.parts[response.part], response.patch
                file.write(response.data)
                file.getbuffer()[patch.offset : patch.offset + len(patch.data)] = patch.data
                self.patches += response.HasField("patch")

    async def wait_for_last_frame(self, source, parts=1):
        """Read until the recording contains the source's last frame unchanged."""
        await self.wait_until(lambda: len(self.parts) == parts and self.contains_frame(source.sent[-1]))

    def contains_frame(self, data):
        return list(h264.split_nal_units(data))[-1] in self.parts[-1].getvalue()

    async def wait_for_image(self, number, corner, size):
        await self.wait_until(lambda: self.parts and self.list_upright_frames()[-1:] == [(number, corner, size)])

    async def wait_for_patch(self, seconds):
        """Read until a duration patch arrives that was made after `seconds`."""
        deadline = time.monotonic() + seconds
        await self.wait_until(lambda: time.monotonic() > deadline)
        await self.wait_until(lambda expected=self.patches + 1: self.patches >= expected)

    def decode_frames(self, part=0):
        """Decode every frame in the file, including those that a player would hide."""
        if b"moof" not in (data := self.parts[part].getvalue()):
            return []
        with av.open(io.BytesIO(data), options={"ignore_editlist": "1"}) as file:
            return list(file.decode(video=0))

    def list_timed_numbers(self, part=0):
        """Return the (seconds, number) of each frame."""
        return [(frame.time, read_frame_number(frame.to_image())) for frame in self.decode_frames(part)]

    def list_upright_frames(self):
        """Return the (number, red corner, size) of each frame, applying only the header's rotation."""
        frames = self.decode_frames()
        images = [frame.to_image().rotate(frames[0].rotation, expand=True) for frame in frames]
        return [
            (
                read_frame_number(image.rotate(90 * find_red_corner(image), expand=True)),
                find_red_corner(image),
                image.size,
            )
            for image in images
        ]

    def save_part(self, directory, part=0):
        (directory / f"{part}.mp4").write_bytes(self.parts[part].getvalue())
        return directory / f"{part}.mp4"


@asynccontextmanager
async def open_recording(client, **options):
    async with client.stream(client.screen_service.Record(RecordRequest(device="scripted/a", **options))) as responses:
        yield RecordingCollector(responses)


def set_rotation(source, degrees):
    source.sink.set_orientation(Orientation.ORIENTATION_PORTRAIT, degrees)


def decode_with_ffmpeg(path):
    """Return each frame as the ffmpeg program renders it."""
    command = [require_tool("ffmpeg"), "-v", "error", "-i", path, "-vsync", "0"]
    # Without this, ffmpeg rounds timestamps to a guessed frame rate, and warns about duplicates.
    command += ["-enc_time_base", "1:1000000", f"{path}%03d.ppm"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=DEFAULT_TIMEOUT)
    assert (done.returncode, done.stderr) == (0, "")
    return [Image.open(image_path) for image_path in sorted(path.parent.glob(f"{path.name}*.ppm"))]


async def test_recording_omits_earlier_frames_and_keeps_arrival_times(client, source, tmp_path):
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        current = source.send_frames(40) + 1
        async with open_recording(client) as recording:
            await recording.wait_until(lambda: recording.parts)
            for pause in (0.3, 0.05, 0.3):
                source.send_frames(2)
                await recording.wait_for_last_frame(source)
                await recording.wait_for_patch(pause)
        await stream.wait_for_frame(current + 6)
    times, numbers = zip(*recording.list_timed_numbers(), strict=True)
    assert numbers == tuple(range(current, current + 7)) and times[0] == 0
    arrivals = [frame.time_us / 1e6 for frame in stream.frames[-6:]]
    assert [timestamp - times[1] for timestamp in times[1:]] == pytest.approx(
        [timestamp - arrivals[0] for timestamp in arrivals], abs=0.001
    )
    assert all(map(recording.contains_frame, source.sent[-7:])) and source.keyframe_requests == 1

    probe = [require_tool("ffprobe"), "-v", "error", "-show_format", "-of", "json", recording.save_part(tmp_path)]
    assert float(json.loads(subprocess.check_output(probe))["format"]["duration"]) > times[-1] + 0.1


async def test_provisional_frames_are_omitted(client, source):
    async with open_recording(client) as recording:
        await recording.wait_until(lambda: recording.parts)
        assert source.keyframe_requests == 0
        source.send_frames(3, keyframe=True, provisional=True)
        source.send_frames()
        await recording.wait_until(lambda: source.keyframe_requests and recording.contains_frame(source.sent[-1]))
    assert [number for _, number in recording.list_timed_numbers()] == [1, 6]


async def test_source_failure_before_keyframe_raises_and_writes_no_file(client, source):
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        source.send_frames(2)
        source.sends_keyframes = False
        async with open_recording(client) as recording:
            await wait_until_async(lambda: source.keyframe_requests)
            source.disconnect(stay_down=True)
            with pytest.raises(SimmuxError, match="cable was disconnected"):
                await recording.wait_until(lambda: recording.parts)


@pytest.mark.parametrize("timeouts", [{"recording_keyframe": 0.01}], indirect=True)
@pytest.mark.parametrize("degrees", [0, 90])
async def test_recording_without_keyframe_reencodes_the_current_frame(client, source, tmp_path, degrees):
    expected = degrees // 90, SIZE[::-1] if degrees else SIZE
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        source.sends_keyframes = False
        set_rotation(source, degrees)
        current = source.send_frames(5)
        async with open_recording(client) as recording:
            await recording.wait_for_image(current, *expected)
            await recording.wait_for_image(source.send_frames(), *expected)
            source.send_frames(2, keyframe=True)
            await recording.wait_for_last_frame(source)
    assert recording.list_upright_frames() == [(number, *expected) for number in range(current, current + 4)]
    assert len(decode_with_ffmpeg(recording.save_part(tmp_path))) == 4


@pytest.mark.parametrize("timeouts", [{"recording_keyframe": 0.01}], indirect=True)
async def test_undecodable_current_frame_defers_start_to_next_keyframe(client, source, monkeypatch):
    decoded_packets = []
    monkeypatch.setattr(
        "simmux_daemon.screen.recording.frame_rotator.FrameRotator._decode_packet", decoded_packets.append
    )
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        source.sends_keyframes = False
        source.send_frames()
        async with open_recording(client) as recording:
            await wait_until_async(lambda: decoded_packets)
            last = source.send_frames(keyframe=True)
            await recording.wait_for_last_frame(source)
    assert [number for _, number in recording.list_timed_numbers()] == [last]


@pytest.mark.parametrize("rotations", [(0, 90, 180, 270, 0), (90, 0, 270, 90)])
async def test_file_stays_upright_and_reencodes_only_rotated_frames(client, source, tmp_path, rotations):
    def get_expected_layout(degrees):
        return degrees // 90, SIZE[::-1] if degrees % 180 else SIZE

    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        source.sends_keyframes = False
        set_rotation(source, rotations[0])
        async with open_recording(client) as recording:
            await recording.wait_for_last_frame(source)
            for degrees in rotations[1:]:
                # A still screen is also rotated.
                set_rotation(source, degrees)
                await recording.wait_for_image(source.generator.number, *get_expected_layout(degrees))
                await recording.wait_for_image(source.send_frames(), *get_expected_layout(degrees))
            assert source.keyframe_requests == 1 and not any(map(recording.contains_frame, source.sent[1:]))
            last = source.send_frames(2, keyframe=True)
            await recording.wait_for_last_frame(source)
        await stream.wait_for_frame(last)
    expected = [rotations[0], *(degrees for degrees in rotations[1:] for _ in range(2)), rotations[0], rotations[0]]
    assert [find_red_corner(image) * 90 for image in decode_with_ffmpeg(recording.save_part(tmp_path))] == expected
    times = [frame.time for frame in recording.decode_frames()[2:-2:2]]
    arrivals = [frame.time_us / 1e6 for frame in stream.frames[1:-2]]
    assert [timestamp - times[0] for timestamp in times] == pytest.approx(
        [timestamp - arrivals[0] for timestamp in arrivals], abs=0.001
    )


@pytest.mark.parametrize(("matrix", "full_range"), [("bt709", False), ("smpte170m", True)])
async def test_rotated_frames_keep_their_colors(client, source, tmp_path, matrix, full_range):
    source.generator = FrameGenerator(matrix=matrix, full_range=full_range)
    async with open_recording(client) as recording:
        await recording.wait_until(lambda: recording.parts)
        set_rotation(source, 180)
        await recording.wait_for_image(1, 2, SIZE)
    assert decode_with_ffmpeg(recording.save_part(tmp_path))[-1].getpixel((180, 370)) == pytest.approx(RED, abs=5)


async def test_rotation_skips_frames_of_a_burst_except_the_last(client, source, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.recording.frame_rotator.MAX_LOAD", 1e-6)
    async with open_recording(client) as recording:
        await recording.wait_until(lambda: recording.parts)
        set_rotation(source, 180)
        await recording.wait_for_image(source.send_frames(30), 2, SIZE)
    assert [number for number, _, _ in recording.list_upright_frames()] == [1, 1, 31]


async def test_rotation_beyond_the_cache_requests_a_keyframe(client, source, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.pipeline.feed.MAX_CACHE_FRAMES", 2)
    async with open_recording(client) as recording:
        await recording.wait_until(lambda: recording.parts)
        last = source.send_frames(3)
        set_rotation(source, 180)
        await recording.wait_for_image(last + 1, 2, SIZE)
    assert [corner for _, corner, _ in recording.list_upright_frames()] == [0, 0, 0, 0, 2]


async def test_one_file_plays_through_a_new_size_and_a_reconnect(client, source):
    async with open_recording(client) as recording:
        await recording.wait_until(lambda: recording.parts)
        source.resize_video((384, 192))
        source.disconnect()
        await recording.wait_until(lambda: source.connections == 2)
        await recording.wait_for_last_frame(source)
    assert [number for _, number in recording.list_timed_numbers()] == [1, 2, 3]


async def test_split_starts_a_file_for_each_rotation_and_size(client, source, tmp_path):
    async with open_recording(client, split=True) as recording:
        await recording.wait_until(lambda: recording.parts)
        source.send_frames(3)
        set_rotation(source, 90)
        await recording.wait_until(lambda: len(recording.parts) == 2)
        source.resize_video((256, 384))
        await recording.wait_for_last_frame(source, parts=3)
    assert [[number for _, number in recording.list_timed_numbers(part)] for part in range(3)] == [
        [1, 2, 3, 4],
        [5],
        [6],
    ]
    last_images = [decode_with_ffmpeg(recording.save_part(tmp_path, part))[-1] for part in range(3)]
    assert [(image.size, find_red_corner(image)) for image in last_images] == [
        ((192, 384), 0),
        ((384, 192), 1),
        ((384, 256), 1),
    ]


async def test_uncached_recording_starts_at_keyframe_and_ends_with_device(client, source):
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        source.send_frames(MAX_CACHE_FRAMES)
        async with open_recording(client) as recording:
            await recording.wait_until(lambda: recording.parts)
            last = source.send_frames(2)
            await client.shutdown("scripted/a")
            with pytest.raises(SimmuxError) as raised:
                await recording.wait_until(lambda: False)
    assert raised.value.reason == Reason.REASON_DEVICE_NOT_RUNNING
    assert [number for _, number in recording.list_timed_numbers()] == [last - 2, last - 1, last]


async def test_recording_over_backlog_limit_fails_but_stays_playable(client, source, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.recording.recorder.MAX_UNSENT_BYTES", 3000)
    async with open_recording(client) as recording:
        await recording.wait_until(lambda: recording.parts)
        last = source.send_frames(100)
        with pytest.raises(SimmuxError) as raised:
            await recording.wait_until(lambda: False)
    numbers = [number for _, number in recording.list_timed_numbers()]
    assert raised.value.reason == Reason.REASON_LIMIT_EXCEEDED
    assert 1 < len(numbers) < last and numbers == list(range(1, len(numbers) + 1))
