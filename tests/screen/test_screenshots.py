import asyncio
import io

import pytest
from PIL import Image

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Orientation
from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import ImageFormat, StreamState
from simmux_daemon.screen.screen import Screen
from tests.harness import wait_until_async
from tests.screen.scripted_host import (
    RED,
    SIZE,
    FrameGenerator,
    draw_image,
    find_red_corner,
    get_feed,
    open_watch,
    read_frame_number,
)


def open_screenshot(screenshot):
    image = Image.open(io.BytesIO(screenshot.data))
    assert image.size == (screenshot.width, screenshot.height)
    assert ImageFormat.Name(screenshot.format) == f"IMAGE_FORMAT_{image.format}"
    return image


def encode_png(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(("matrix", "full_range"), [("bt709", False), ("smpte170m", False), ("bt709", True)])
async def test_screenshots_and_renditions_keep_the_colors(client, source, matrix, full_range):
    source.generator = FrameGenerator(matrix=matrix, full_range=full_range)
    images = [
        open_screenshot(await client.screenshot("scripted/a", 128, kind)) for kind in (0, ImageFormat.IMAGE_FORMAT_JPEG)
    ]
    for limits in ({"max_edge": 128}, {"max_edge": 128, "jpeg": True}):
        async with open_watch(client, **limits) as stream:
            await stream.wait_until(lambda: stream.image)
            images.append(stream.image)
    for image in images:
        assert image.size == (64, 128)
        assert image.getpixel((10, 10)) == pytest.approx(RED, abs=5)


async def test_a_screenshot_is_current_and_upright(client, source):
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        last = source.send_frames(40)
        image = open_screenshot(await client.screenshot("scripted/a"))
        assert (image.size, read_frame_number(image)) == (SIZE, last)
        for corner, degrees in enumerate((0, 90, 180, 270)):
            source.sink.set_orientation(Orientation.ORIENTATION_LANDSCAPE_LEFT, degrees)
            image = open_screenshot(await client.screenshot("scripted/a", 200))
            assert (find_red_corner(image), image.size) == (corner, (200, 100) if degrees % 180 else (100, 200))
        assert open_screenshot(await client.screenshot("scripted/a", 1)).size == (1, 1)
        await wait_until_async(lambda: is_decoder_stopped(client))


async def is_decoder_stopped(client):
    return not (await get_feed(client)).decoding


async def test_full_size_comes_from_the_sources_own_route(client, source):
    source.png = encode_png(draw_image(77, (600, 1200)))
    assert (await client.screenshot("scripted/a")).data == source.png
    assert source.connections == 0
    larger_than_the_video = open_screenshot(await client.screenshot("scripted/a", 800, ImageFormat.IMAGE_FORMAT_JPEG))
    assert (larger_than_the_video.size, read_frame_number(larger_than_the_video)) == ((400, 800), 77)
    source.png = source.png[:200]
    with pytest.raises(SimmuxError, match="valid PNG"):
        await client.screenshot("scripted/a")


async def test_provisional_frame_is_not_used_as_a_screenshot(client, source):
    source.sends_keyframes = False
    screenshot = asyncio.ensure_future(client.screenshot("scripted/a", 200))
    async with open_watch(client, jpeg=True) as stream:
        await wait_until_async(lambda: source.sink)
        await stream.wait_for_frame(source.send_frames(provisional=True))
        real = source.send_frames(keyframe=True)
        assert read_frame_number(open_screenshot(await screenshot)) == real
        # A source that reconnects internally sends a provisional frame in mid-stream.
        source.send_frames(keyframe=True, provisional=True)
        screenshot = asyncio.ensure_future(client.screenshot("scripted/a", 200))
        await stream.wait_for_frame(real + 1)
        real = source.send_frames(keyframe=True)
        assert read_frame_number(open_screenshot(await screenshot)) == real


async def test_stalled_source_raises_instead_of_returning_a_stale_frame(client, source):
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        await client.screenshot("scripted/a", 200)
        source.liveness_error = SimmuxError(Reason.REASON_SOURCE_STALLED, "No answer.")
        with pytest.raises(SimmuxError, match="No answer"):
            await client.screenshot("scripted/a", 200)
        source.liveness_error = None
        source.disconnect(Reason.REASON_HOST_UNAVAILABLE, stay_down=True)
        await stream.wait_for_state(StreamState.STREAM_STATE_STALLED)
        for max_edge in (0, 200):
            with pytest.raises(SimmuxError, match="cable") as raised:
                await client.screenshot("scripted/a", max_edge)
            assert raised.value.reason == Reason.REASON_SOURCE_STALLED


@pytest.mark.parametrize("timeouts", [{"recovery": 0.1}], indirect=True)
async def test_decoder_failure_is_typed_recoverable_and_per_device(daemon, client, source):
    source.generator = FrameGenerator(noise=60)
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        source.sends_keyframes = False
        data, _ = source.generator.encode_frame()
        source.sink.push_frame(data[: len(data) // 3], False)
        with pytest.raises(SimmuxError) as raised:
            await client.screenshot("scripted/a", 200)
        assert raised.value.reason == Reason.REASON_SOURCE_CORRUPT and source.keyframe_requests
        assert read_frame_number(open_screenshot(await client.screenshot("scripted/b", 200))) == 1
        good = source.send_frames(keyframe=True)
        assert read_frame_number(open_screenshot(await client.screenshot("scripted/a", 200))) == good


async def test_thumbnails_are_small_upright_and_current(host, source, timeouts):
    screen = Screen(host.create_running_device("a"), timeouts)
    with screen.keep_stream_open():
        first = await screen.capture_thumbnail(96)
        assert (first.image.mode, first.image.size, read_frame_number(first.image)) == ("L", (48, 96), 1)
        assert not await screen.wait_for_frame(first.sequence, timeout=0.01)
        asyncio.get_running_loop().call_soon(source.send_frames)
        assert await screen.wait_for_frame(first.sequence, timeout=60)
        assert read_frame_number((await screen.capture_thumbnail(96)).image) == 2
        source.sink.set_orientation(Orientation.ORIENTATION_LANDSCAPE_RIGHT, 270)
        assert (await screen.capture_thumbnail(96)).image.size == (96, 48)
        assert await screen.get_geometry() == (384, 192, Orientation.ORIENTATION_LANDSCAPE_RIGHT)
    await screen.close(SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, "Off."))
    with pytest.raises(SimmuxError, match="Off"):
        await screen.capture_thumbnail()


@pytest.mark.parametrize("timeouts", [{"recovery": 0.2}], indirect=True)
async def test_decoder_overflow_raises_until_the_next_keyframe(host, source, timeouts, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.pipeline.decoder.MAX_UNDECODED_FRAMES", 3)
    screen = Screen(host.create_running_device("a"), timeouts)
    with screen.keep_stream_open():
        await screen.capture_thumbnail()
        source.sends_keyframes = False
        source.send_frames()
        # The decoder is busy with that frame when the next ones overflow its backlog.
        await asyncio.sleep(0)
        source.send_frames(5)
        with pytest.raises(SimmuxError, match="fast enough"):
            await screen.capture_thumbnail()
        good = source.send_frames(keyframe=True)
        assert read_frame_number((await screen.capture_thumbnail()).image) == good
    await screen.close(SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, "Off."))
