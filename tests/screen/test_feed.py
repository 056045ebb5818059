import asyncio
from contextlib import AsyncExitStack

import pytest

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Orientation
from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import StreamState, VideoLimits
from simmux_daemon.core.tasks import cancel
from simmux_daemon.screen.pipeline.feed import MAX_CACHE_FRAMES
from simmux_daemon.screen.screen import Screen
from tests.harness import wait_until_async
from tests.screen.scripted_host import SIZE, FrameGenerator, get_feed, open_attach, open_watch

CONNECTING, LIVE, STILL, STALLED, GONE = StreamState.values()[1:]
both_streams = pytest.mark.parametrize("open_stream", [open_watch, open_attach])


@both_streams
async def test_viewers_share_one_upstream_and_get_its_bytes(client, source, open_stream):
    async with open_stream(client) as first, open_stream(client) as second:
        await first.wait_for_frame(1)
        await second.wait_for_frame(1)
        last = source.send_frames(20)
        for stream in (first, second):
            await stream.wait_for_frame(last)
            assert [frame.data for frame in stream.frames] == source.sent
            assert [frame.sequence for frame in stream.frames] == list(range(1, last + 1))
            assert (stream.format.width, stream.format.height, stream.format.rendition) == (*SIZE, False)
        feed = await get_feed(client)
        assert (feed.viewers, feed.decoding, len(feed.renditions)) == (2, False, 0)
    assert (source.connections, source.keyframe_requests) == (1, 0)


async def test_upstream_closes_after_last_viewer_and_reopens(client, source):
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
    await wait_until_async(lambda: source.sink is None)
    assert not (await get_feed(client)).HasField("status")
    async with open_watch(client) as stream:
        await stream.wait_for_frame(2)
        assert stream.numbers == [2]


@both_streams
async def test_late_viewer_of_still_screen_sees_only_current_frame(client, source, open_stream):
    async with open_watch(client) as early:
        await early.wait_for_frame(1)
        last = source.send_frames(50)
        await early.wait_for_state(STILL)
        async with open_stream(client) as late:
            await late.wait_for_frame(last)
            assert late.numbers == [last]
            assert [frame.data for frame in late.frames] == source.sent
    assert source.keyframe_requests == 0


@both_streams
async def test_late_viewer_starts_when_gop_exceeds_the_cache(client, source, open_stream):
    async with open_watch(client) as early:
        await early.wait_for_frame(1)
        last = source.send_frames(MAX_CACHE_FRAMES + 30)
        async with open_stream(client) as late:
            await late.wait_for_frame(last)
            assert late.format.rendition
            assert not any(frame.catch_up for frame in late.frames)
            await late.wait_for_frame(source.send_frames(3))
            await late.wait_for_frame(source.send_frames(keyframe=True))
            assert (late.frames[-1].data, late.format.rendition) == (source.sent[-1], False)
            assert not (await get_feed(client)).renditions
            source.send_frames(keyframe=True)
            await wait_until_async(lambda: is_decoder_stopped(client))
    assert (source.connections, source.keyframe_requests) == (1, 0)


async def test_endless_gop_is_not_decoded_indefinitely(client, source, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.pipeline.feed.MAX_CACHE_FRAMES", 5)
    monkeypatch.setattr("simmux_daemon.screen.pipeline.feed.ENDLESS_GOP_FRAMES", 10)
    monkeypatch.setattr("simmux_daemon.screen.pipeline.feed.KEYFRAME_REQUEST_SECONDS", 0)
    async with open_watch(client) as early:
        await early.wait_for_frame(1)
        source.send_frames(12)
        await wait_until_async(lambda: is_decoder_stopped(client))
        assert source.keyframe_requests == 0
        await client.screenshot("scripted/a", 100)
        assert (request_count := source.keyframe_requests)

        last = source.send_frames(7)
        async with open_attach(client) as late:
            await late.wait_for_frame(last)
            assert late.format.rendition
            source.send_frames(3)
            await late.wait_until(lambda: not late.format.rendition)
        assert source.keyframe_requests == request_count + 1


async def is_decoder_stopped(client):
    return not (await get_feed(client)).decoding


async def test_states_follow_the_source_and_viewers_outlive_a_stall(client, source):
    source.sends_keyframes = False
    async with open_attach(client) as stream:
        await stream.wait_for_state(CONNECTING)
        await wait_until_async(lambda: source.sink)
        await stream.wait_for_frame(source.send_frames(provisional=True))
        assert stream.frames[-1].provisional and stream.states == [CONNECTING]
        source.send_frames(keyframe=True)
        await stream.wait_for_state(STILL)
        assert stream.number == 2
        source.disconnect(stay_down=True)
        await stream.wait_for_state(STALLED)
        assert "cable" in stream.status.cause.message
        await wait_until_async(lambda: source.connections >= 3)
        source.connect_error, source.sends_keyframes = None, True
        await stream.wait_for_frame(3)
        await stream.wait_for_state(STILL)
        assert stream.states.count(STALLED) == 1
        assert (await get_feed(client)).reconnects == source.connections - 1


@pytest.mark.parametrize("timeouts", [{"first_frame": 0.05}], indirect=True)
async def test_source_without_frames_becomes_stalled(client, source):
    source.sends_keyframes = False
    async with open_watch(client) as stream:
        await stream.wait_for_state(STALLED)
        assert "no frame" in stream.status.cause.message


async def test_crashed_source_is_retried(client, source):
    source.connect_error = KeyError("a bug")
    async with open_watch(client) as stream:
        await stream.wait_for_state(STALLED)
        assert stream.status.cause.reason == Reason.REASON_INTERNAL
        source.connect_error = None
        await stream.wait_for_frame(1)


@both_streams
async def test_stopped_device_ends_its_streams_with_the_cause(client, source, open_stream):
    async with open_stream(client) as stream:
        await stream.wait_for_frame(1)
        await client.shutdown("scripted/a")
        await stream.wait_for_state(GONE)
        with pytest.raises(SimmuxError) as raised:
            await stream.wait_until(lambda: False)
    assert raised.value.reason == stream.status.cause.reason == Reason.REASON_DEVICE_NOT_RUNNING
    await wait_until_async(lambda: source.sink is None)


async def test_device_can_be_watched_after_an_undetected_restart(client, source):
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        source.disconnect(Reason.REASON_DEVICE_NOT_RUNNING)
        await stream.wait_for_state(GONE)
    async with open_watch(client) as stream:
        await stream.wait_for_frame(2)


async def test_rotation_or_size_change_sends_a_format(client, source):
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        source.sink.set_orientation(Orientation.ORIENTATION_LANDSCAPE_LEFT, 90)
        await stream.wait_until(lambda: stream.format.rotation_degrees == 90)
        assert stream.format.orientation == Orientation.ORIENTATION_LANDSCAPE_LEFT
        await stream.wait_for_frame(source.resize_video((384, 192)))
        assert (stream.format.width, stream.format.rotation_degrees) == (384, 90)


@pytest.mark.parametrize("timeouts", [{"viewer_lag": 0.2}], indirect=True)
async def test_viewer_without_acks_skips_to_the_latest_frame(client, source):
    async with open_attach(client) as frozen, open_watch(client) as fast:
        await frozen.wait_for_frame(1)
        frozen.acknowledges = False
        await fast.wait_for_frame(1)
        started_at = fast.frames[-1].time_us
        while fast.frames[-1].time_us < started_at + 1_200_000:
            await fast.wait_for_frame(source.send_frames())
            await asyncio.sleep(0.01)
        last = source.generator.number
        await fast.wait_for_state(STILL)
        assert not (await get_feed(client)).renditions
        frozen.acknowledges = True
        await frozen.send(ack=last)
        await frozen.wait_for_frame(last)
        assert len(frozen.frames) < last
        assert [frame.data for frame in fast.frames] == source.sent
    assert source.keyframe_requests == 0


async def test_blocked_reader_has_bounded_queue_and_gets_latest_frame(client, source):
    source.generator = FrameGenerator(noise=200)
    async with open_watch(client) as stream:
        await stream.wait_for_frame(1)
        while sum(map(len, source.sent)) < 20 * 2**20:
            source.send_frames(20, keyframe=True)
        await stream.wait_for_frame(source.generator.number)
        assert len(stream.frames) < len(source.sent) / 2


async def test_keyframe_requests_are_rate_limited(client, source, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.pipeline.feed.KEYFRAME_REQUEST_SECONDS", 600)
    async with open_attach(client) as stream:
        await stream.wait_for_frame(1)
        for _ in range(5):
            await stream.send(keyframe=True)
        await stream.flush()
        await stream.wait_for_frame(2)
        assert stream.frames[-1].keyframe and source.keyframe_requests == 1


async def test_viewers_beyond_the_limit_are_rejected(client, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.screen.MAX_VIEWERS", 3)
    async with AsyncExitStack() as stack:
        for _ in range(3):
            await (await stack.enter_async_context(open_watch(client))).wait_for_frame(1)
        with pytest.raises(SimmuxError) as raised:
            await (await stack.enter_async_context(open_watch(client))).wait_for_frame(1)
        assert raised.value.reason == Reason.REASON_LIMIT_EXCEEDED


async def test_streams_leak_no_task(client, source):
    await client.devices()
    before = len(asyncio.all_tasks())
    async with open_attach(client, max_edge=128) as small, open_watch(client, jpeg=True) as jpeg:
        await small.wait_for_frame(1)
        await jpeg.wait_for_frame(1)
        await small.flush()
    await wait_until_async(lambda: len(asyncio.all_tasks()) <= before)


async def test_rate_limited_keyframe_request_is_deferred(client, source, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.pipeline.feed.KEYFRAME_REQUEST_SECONDS", 0.5)
    async with open_attach(client) as stream:
        await stream.wait_for_frame(1)
        for number in (2, 3):
            await stream.send(keyframe=True)
            await stream.wait_for_frame(number)
    assert source.keyframe_requests == 2


@both_streams
async def test_a_waiting_viewer_gets_all_of_a_burst(client, source, open_stream):
    source.sends_keyframes = False
    async with open_stream(client) as stream:
        await stream.wait_for_state(CONNECTING)
        await wait_until_async(lambda: source.sink)
        source.send_frames(5, keyframe=True)
        await stream.wait_for_frame(last := source.send_frames(5, keyframe=True))
        assert [frame.data for frame in stream.frames] == source.sent
        assert stream.numbers == list(range(1, last + 1))


@pytest.mark.parametrize("timeouts", [{"viewer_lag": 0.05}], indirect=True)
async def test_slow_viewer_starts_no_decoder_without_a_free_worker(client, source, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.pipeline.decoder.WORKERS", 0)

    async def fall_behind():
        stream.acknowledges = False
        for _ in range(11):
            source.send_frames()
            await asyncio.sleep(0.1)

    async def catch_up():
        stream.acknowledges = True
        await stream.send(ack=source.generator.number)
        await stream.wait_for_frame(source.generator.number)

    async with open_attach(client) as stream:
        await stream.wait_for_state(STILL)
        await fall_behind()
        await catch_up()
        assert [frame.data for frame in stream.frames] == source.sent
        await fall_behind()
        source.send_frames(keyframe=True)
        await catch_up()
        assert len(stream.frames) < len(source.sent)
        assert {frame.data for frame in stream.frames} <= set(source.sent)
        assert await is_decoder_stopped(client)


@pytest.mark.parametrize("timeouts", [{"linger": 60}], indirect=True)
async def test_running_decoder_replaces_replay_of_a_large_cache(client, source):
    source.generator = FrameGenerator(noise=200)
    async with open_watch(client) as early:
        await early.wait_for_frame(1)
        last = source.send_frames(80)
        await client.screenshot("scripted/a", 100)
        async with open_attach(client) as late:
            await late.wait_for_frame(last)
            assert late.format.rendition and len(late.frames) == 1
            await late.wait_for_frame(source.send_frames(keyframe=True))
            assert late.frames[-1].data == source.sent[-1]
    assert source.keyframe_requests == 0


@pytest.mark.parametrize("timeouts", [{"viewer_lag": 0.01}], indirect=True)
async def test_lagging_viewers_of_many_devices_start_few_decoders(host, timeouts, monkeypatch):
    monkeypatch.setattr("simmux_daemon.screen.pipeline.decoder.WORKERS", 1)
    screens, reading = [Screen(host.create_running_device(name), timeouts) for name in "ab"], asyncio.Event()

    async def run_viewer(screen):
        with screen.open_viewer(VideoLimits(), paced=False) as viewer:
            await viewer.run(lambda message: reading.wait())

    reading.set()
    viewers = [asyncio.create_task(run_viewer(screen)) for screen in screens]
    await wait_until_async(lambda: all(screen.describe_feed().status.state == STILL for screen in screens))
    reading.clear()
    for _ in range(3):
        for source in host.sources.values():
            source.send_frames(2)
        await asyncio.sleep(0.02)
    reading.set()
    await wait_until_async(lambda: any(screen.describe_feed().renditions for screen in screens))
    assert sum(screen.describe_feed().decoding for screen in screens) == 1
    await cancel(*viewers)
    for screen in screens:
        await screen.close(SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, "Off."))
