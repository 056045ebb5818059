"""A viewer with a pressed touch on each of several phones, and the assertions that follow any fault."""

import asyncio
import io
from contextlib import AsyncExitStack, asynccontextmanager

from PIL import Image, ImageChops, ImageStat

from simmux import gestures
from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import TOUCH_PHASE_DOWN, TOUCH_PHASE_UP, AttachRequest
from tests.faults.decoding_viewer import attach_decoding_viewer
from tests.harness import wait_until_async

# Longer than the times in docs/limits.md, which apply to an idle machine.
RECOVERY_TIMEOUT = 60
# The status bar, where a touch has no effect.
_INERT_POINT = (0.5, 0.02)
_BEFORE, _AFTER = "settings", "list"
_EXPECTED_REASONS = {Reason.REASON_SOURCE_STALLED, Reason.REASON_SOURCE_CORRUPT, Reason.REASON_INPUT_FAILED}


def _create_thumbnail(image):
    return image.convert("L").resize((24, 52), Image.Resampling.BOX)


def _measure_distance(first, second):
    return ImageStat.Stat(ImageChops.difference(first, second)).mean[0]


class DeviceViewer:
    def __init__(self, client, phone, decoder):
        self.client, self.phone, self.decoder = client, phone, decoder

    async def capture_thumbnails(self):
        for screen in (_AFTER, _BEFORE):
            if screen not in self.phone.thumbnails:
                await self._capture_thumbnail(screen)
        await self.open_screen(_BEFORE)
        await self.wait_until(lambda: self.is_showing(_BEFORE))

    async def _capture_thumbnail(self, screen):
        async def take_screenshot():
            return _create_thumbnail(Image.open(io.BytesIO((await self.client.screenshot(self.phone.device)).data)))

        async def has_changed():
            self.phone.thumbnails[screen] = await take_screenshot()
            return _measure_distance(before, self.phone.thumbnails[screen]) > 2

        before = await take_screenshot()
        await self.open_screen(screen)
        await self.wait_until(has_changed)

    async def open_screen(self, screen):
        await asyncio.to_thread(self.phone.hub.reset, self.phone.id, screen)

    def is_showing(self, screen):
        if not (self.decoder.is_showing and self.decoder.last_frame):
            return False
        thumbnail = _create_thumbnail(self.decoder.last_frame.to_image())
        return (
            min(self.phone.thumbnails, key=lambda name: _measure_distance(thumbnail, self.phone.thumbnails[name]))
            == screen
        )

    async def wait_until(self, condition):
        try:
            await wait_until_async(condition, RECOVERY_TIMEOUT, interval=0.1)
        except AssertionError as failure:
            raise AssertionError(
                f"{self.phone.source}: {failure}\n{self.decoder.status}{self.decoder.close_error}"
            ) from None

    async def count_pressed(self):
        return await asyncio.to_thread(self.phone.count_pressed)

    async def press_finger(self):
        self.decoder.attachment.send(gestures.touch(TOUCH_PHASE_DOWN, _INERT_POINT))
        await self.wait_until(self.count_pressed)

    def release_finger(self):
        self.decoder.attachment.send(gestures.touch(TOUCH_PHASE_UP, _INERT_POINT))

    async def assert_recovers(self):
        """Assert that no touch stays pressed, and that video and input work again on the original stream."""

        async def is_released():
            return not await self.count_pressed()

        async def send_tap_and_get_inputs():
            self.decoder.attachment.send(*gestures.tap(*_INERT_POINT, hold_ms=1))
            self.decoder.attachment.request(AttachRequest(flush=(number := self.decoder.flushed + 1)))
            await self.wait_until(lambda: self.decoder.flushed == number)
            return await asyncio.to_thread(self.phone.hub.get_inputs, self.phone.id)

        await self.wait_until(is_released)
        await self.open_screen(_AFTER)
        await self.wait_until(lambda: self.is_showing(_AFTER))
        await self.wait_until(send_tap_and_get_inputs)
        await self.wait_until(is_released)
        assert self.decoder.reasons <= _EXPECTED_REASONS, (self.phone.source, self.decoder.reasons)


class ViewerGroup(list):
    async def run_on_each(self, step):
        async with asyncio.TaskGroup() as group:
            for viewer in self:
                group.create_task(step(viewer))

    def release_fingers(self):
        for viewer in self:
            viewer.release_finger()

    def select_sources(self, *sources):
        return ViewerGroup(viewer for viewer in self if viewer.phone.source in sources)

    async def wait_until_stalled(self):
        await self.run_on_each(
            lambda viewer: viewer.wait_until(lambda: viewer.decoder.is_stalled and viewer.decoder.status.cause.message)
        )

    def count_undecodable(self):
        return {
            viewer.phone.source: viewer.decoder.undecodable_count for viewer in self if viewer.decoder.undecodable_count
        }


@asynccontextmanager
async def open_viewer_group(daemon, phones):
    async with daemon.create_async_client() as client, AsyncExitStack() as stack:
        viewers = ViewerGroup(
            [
                DeviceViewer(
                    client, phone, await stack.enter_async_context(attach_decoding_viewer(client, phone.device))
                )
                for phone in phones
            ]
        )
        await viewers.run_on_each(DeviceViewer.capture_thumbnails)
        await viewers.run_on_each(DeviceViewer.press_finger)
        yield viewers
