import asyncio
import itertools
import time
from contextlib import AsyncExitStack

import pytest

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Orientation
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.screen.pipeline.workers import CpuBudget
from simmux_daemon.screen.screen import MAX_DISTINCT_LIMITS
from simmux_daemon.screen.streaming.encoders import SHARED_EDGES
from tests.harness import wait_until_async
from tests.screen.scripted_host import SIZE, FrameGenerator, get_feed, open_attach, open_watch


async def test_jpeg_viewers_share_a_rendition_of_a_still_screen(client, source):
    async with open_attach(client, jpeg=True) as first:
        await first.wait_for_frame(1)
        source.sink.set_orientation(Orientation.ORIENTATION_LANDSCAPE_LEFT, 90)
        async with open_watch(client, jpeg=True) as second:
            await second.wait_for_frame(1)
            last = source.send_frames(10)
            await asyncio.gather(first.wait_for_frame(last), second.wait_for_frame(last))
            assert first.frames[-1].data == second.frames[-1].data
            assert (second.format.codec, second.format.rotation_degrees, second.image.size) == ("jpeg", 90, SIZE)
            assert [rendition.viewers for rendition in (await get_feed(client)).renditions] == [2]


async def test_repeated_image_is_not_sent_to_a_jpeg_viewer(client, source):
    async with open_watch(client, jpeg=True) as stream:
        await stream.wait_for_frame(1)
        for _ in range(5):
            source.sink.push_frame(source.sent[0], True)
            await client.screenshot("scripted/a", 64)
        await stream.wait_for_frame(source.send_frames(keyframe=True))
        assert stream.numbers == [1, 2]


async def test_similar_size_limits_share_an_encoder(client, source):
    async with open_attach(client, max_edge=200) as one, open_attach(client, max_edge=230) as two:
        await asyncio.gather(one.wait_for_frame(1), two.wait_for_frame(1))
        async with open_attach(client, max_edge=384) as full_size:
            await full_size.wait_for_frame(1)
            last = source.send_frames(5)
            await asyncio.gather(one.wait_for_frame(last), two.wait_for_frame(last), full_size.wait_for_frame(last))
            assert one.image.size == two.image.size == (100, 200)
            assert [frame.data for frame in full_size.frames] == source.sent
            assert [rendition.viewers for rendition in (await get_feed(client)).renditions] == [2]
            await full_size.wait_for_frame(source.resize_video((256, 512)))
            assert full_size.format.rendition and full_size.format.height <= 384
    assert source.keyframe_requests == 0


async def test_a_rate_limit_drops_frames_and_keeps_the_last(client, source):
    async with open_watch(client, max_fps=5) as stream:
        await stream.wait_for_frame(1)
        started_at = time.monotonic()
        for _ in range(30):
            last = source.send_frames()
            await asyncio.sleep(0.01)
        await stream.wait_for_frame(last)
        assert len(stream.frames) <= 3 + 5 * (time.monotonic() - started_at)


async def test_limits_change_within_a_stream(client, source):
    async with open_attach(client) as stream:
        await stream.wait_for_frame(1)
        for limits, expected in [
            ({"max_edge": 96}, (False, 96)),
            ({"jpeg": True}, (True, 384)),
            ({}, (False, 384)),
        ]:
            await stream.send(limits=limits)
            await stream.wait_until(
                lambda expected=expected: (stream.format.codec == "jpeg", stream.image.height) == expected
            )
            await stream.wait_for_frame(source.send_frames())
        await stream.wait_for_frame(source.send_frames(keyframe=True))
        assert not stream.format.rendition


async def test_invalid_or_excess_limits_are_rejected(client):
    async with AsyncExitStack() as stack:
        for edge in SHARED_EDGES[:MAX_DISTINCT_LIMITS]:
            await (await stack.enter_async_context(open_watch(client, max_edge=edge, jpeg=True))).wait_for_frame(1)
        for edge, reason in [(3000, Reason.REASON_LIMIT_EXCEEDED), (10, Reason.REASON_INVALID_ARGUMENT)]:
            with pytest.raises(SimmuxError) as raised:
                await (await stack.enter_async_context(open_watch(client, max_edge=edge))).wait_for_frame(1)
            assert raised.value.reason == reason


async def test_slow_link_gets_small_rendition_that_sharpens_when_stable(client, source):
    source.generator = FrameGenerator((480, 1200))
    async with open_attach(client) as slow, open_watch(client) as fast:
        slow.acknowledges = False

        async def acknowledge_at_four_fps():
            for index in itertools.count():
                await slow.wait_until(lambda index=index: len(slow.frames) > index)
                await asyncio.sleep(0.25)
                await slow.send(ack=slow.frames[index].sequence)
                if slow.format.rendition and slow.format.height < 1200:
                    return

        await fast.wait_for_frame(1)
        link = asyncio.ensure_future(acknowledge_at_four_fps())
        while not link.done():
            await fast.wait_for_frame(source.send_frames())
            await asyncio.sleep(0.02)
        slow.acknowledges = True
        await slow.send(ack=slow.frames[-1].sequence)
        small = slow.format.height
        await slow.wait_until(lambda: slow.number == source.generator.number and slow.image.height == 2 * small)
        assert [frame.data for frame in fast.frames] == source.sent
    assert source.keyframe_requests == 0


async def test_repeated_frames_do_not_discard_a_delayed_sharp_frame(client, source):
    async with open_attach(client, max_edge=200) as stream:
        await stream.wait_for_frame(1)
        stream.acknowledges = False
        await stream.wait_until(lambda: len(stream.frames) == 2)
        for _ in range(20):
            source.repeat_frame()
            await asyncio.sleep(0.06)
        stream.acknowledges = True
        await stream.send(ack=stream.frames[-1].sequence)
        await stream.wait_until(lambda: stream.frames[-1].sequence > 20)
        assert sum(frame.keyframe for frame in stream.frames) == 2


async def test_frozen_viewer_releases_its_encoder_and_gets_latest_frame(client, source):
    async def has_no_rendition():
        source.send_frames()
        return not (await get_feed(client)).renditions

    async with open_attach(client, jpeg=True) as stream:
        await stream.wait_for_frame(1)
        stream.acknowledges = False
        await wait_until_async(has_no_rendition)
        stream.acknowledges = True
        await stream.send(ack=source.generator.number)
        await stream.wait_for_frame(source.generator.number)


async def test_cpu_budget_delays_later_work():
    def burn_cpu():
        deadline = time.thread_time() + 0.01
        while time.thread_time() < deadline:
            pass

    budget, started_at = CpuBudget(cores=0.001), time.monotonic()
    delays = [(await budget.run(burn_cpu))[1] - started_at for _ in range(2)]
    assert delays[0] >= 10 and delays[1] >= 20
