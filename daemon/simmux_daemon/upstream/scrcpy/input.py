"""Encodes an Android device's input as scrcpy's control messages."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from simmux.v1.device_pb2 import Orientation
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import suppress_timeout
from simmux_daemon.media.orientation import is_landscape
from simmux_daemon.transport.android_input import Action, AndroidInput, Point, Rotate
from simmux_daemon.transport.clipboard import CLOSE_SECONDS
from simmux_daemon.upstream.scrcpy import protocol
from simmux_daemon.upstream.scrcpy.channel import ScrcpyChannel
from simmux_daemon.upstream.scrcpy.clipboard import ScrcpyClipboard

# scrcpy confirms that Android has queued an event, not that the app has handled it.
DISPATCH_SECONDS = 0.2
# An app that locks its orientation never changes the video's size.
ROTATION_SECONDS = 2.0

# Sets the text of the focused field if that is empty, and returns whether it did.
FillField = Callable[[str], Awaitable[bool]]


class ScrcpyInput(AndroidInput):
    def __init__(
        self, channel: ScrcpyChannel, clipboard: ScrcpyClipboard, rotate: Rotate, fill_field: FillField
    ) -> None:
        async def rotate_and_wait(requested: Orientation.ValueType) -> None:
            await rotate(requested)
            # The server would drop the next touch if it had the previous size.
            async with suppress_timeout(ROTATION_SECONDS):
                await channel.wait_until(lambda: is_landscape(requested) == (channel.size[0] > channel.size[1]))

        super().__init__(channel, rotate_and_wait)
        self._channel, self._clipboard, self._fill_field = channel, clipboard, fill_field

    def get_screen_size(self) -> tuple[int, int]:
        return self._channel.size

    def encode_touch(self, action: Action, finger: int, point: Point) -> bytes:
        return self._channel.encode_touch(action, finger, point)

    def encode_key(self, action: Action, keycode: int, meta_state: int) -> bytes:
        return protocol.encode_key(action, keycode, meta_state)

    def encode_key_press(self, keycode: int) -> bytes:
        return protocol.encode_key("down", keycode) + protocol.encode_key("up", keycode)

    def encode_text(self, text: str) -> bytes:
        return protocol.encode_text(text)

    async def type_unsupported_text(self, text: str) -> None:
        """Keep `text` whole: after an ASCII prefix sent as keys, the field is not empty and the rest is pasted."""
        # Earlier input must take effect first: it may move the focus, edit the field or copy text.
        await self._channel.flush()
        await asyncio.sleep(DISPATCH_SECONDS)
        self.require_open()
        if not await self._fill_field(text):
            self.require_open()
            await self._clipboard.paste_text(text)

    async def close(self) -> None:
        # Retain the channel, so that restoring the clipboard does not start another server.
        async with self._channel.retain():
            await super().close()
            await self._clipboard.close()
            # Stopping the server discards the messages that it has not read, which may include a release.
            with suppress(SimmuxError):
                async with suppress_timeout(CLOSE_SECONDS):
                    await self._channel.confirm_delivery()
