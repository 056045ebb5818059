"""Converts input events for an Android device to the touches, keys and text that scrcpy and serve-emu inject."""

import asyncio
import functools
import math
import operator
import re
import time
from abc import abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any, Literal

from simmux.v1.device_pb2 import Capability, Orientation
from simmux.v1.screen_pb2 import Button, InputEvent, Key, Scroll, TouchPhase
from simmux_daemon.core.errors import SimmuxError, create_unsupported_error
from simmux_daemon.core.tasks import cancel, spawn
from simmux_daemon.device import keycodes
from simmux_daemon.device.interfaces import BUTTON_CAPABILITIES
from simmux_daemon.transport.control_socket import INPUT_SECONDS, ControlChannel, Payload
from simmux_daemon.transport.input_sink import (
    SocketInput,
    create_touch_released_error,
    create_unsupported_text_error,
    normalize_newlines,
)

ANDROID_INPUT_CAPABILITIES = frozenset(
    {
        Capability.CAPABILITY_TOUCH,
        Capability.CAPABILITY_MULTI_TOUCH,
        # Android recognizes an edge gesture by its start position.
        Capability.CAPABILITY_EDGE_GESTURES,
        Capability.CAPABILITY_KEYBOARD,
        Capability.CAPABILITY_BUTTON_HOME,
        Capability.CAPABILITY_BUTTON_BACK,
        Capability.CAPABILITY_BUTTON_APP_SWITCHER,
        Capability.CAPABILITY_BUTTON_LOCK,
        Capability.CAPABILITY_BUTTON_VOLUME,
    }
)

_BUTTON_KEYCODES = {
    Button.BUTTON_HOME: 3,
    Button.BUTTON_BACK: 4,
    Button.BUTTON_APP_SWITCHER: 187,
    Button.BUTTON_LOCK: 26,
    Button.BUTTON_VOLUME_UP: 24,
    Button.BUTTON_VOLUME_DOWN: 25,
}
# scrcpy's limit for a text message is 300 bytes, at which serve-emu silently truncates.
_TEXT_PIECES = re.compile(r"[\n\t]|[^\n\t]{1,300}")
_MAX_UNCONFIRMED_CHARACTERS = 300

# A scroll is a drag with a dedicated finger. The finger stays down between wheel events, and pauses before its release
# to prevent a fling. It first moves by Android's touch slop, or a short scroll would be a tap.
_SCROLL_FINGER = 10
_SCROLL_PAUSE_SECONDS = 0.12
_SCROLL_STEP_SECONDS = 0.016
_SLOP_OF_SHORT_EDGE = 0.025
# A drag that starts nearer to an edge is a system gesture.
_SCROLL_MARGIN = 0.1
_SCROLL_END_MARGIN = 0.02
_MIN_STROKE = 0.1

Point = tuple[float, float]
Action = Literal["down", "move", "up"]
Rotate = Callable[[Orientation.ValueType], Awaitable[None]]
ReadOrientation = Callable[[], Awaitable[Orientation.ValueType]]


class AndroidInput(SocketInput):
    """A subclass encodes the messages for its server."""

    def __init__(self, socket: ControlChannel[Any], rotate: Rotate) -> None:
        super().__init__(socket)
        self._socket, self._rotate = socket, rotate
        self._scroll_position: Point = (0.0, 0.0)
        self._scrolled_at = 0.0
        self._scroll_end_task: asyncio.Task[None] | None = None

    @abstractmethod
    def get_screen_size(self) -> tuple[int, int]:
        """Return the upright screen's size in any unit, or zeros if it is unknown."""

    @abstractmethod
    def encode_touch(self, action: Action, finger: int, point: Point) -> Payload: ...

    @abstractmethod
    def encode_key(self, action: Action, keycode: int, meta_state: int) -> Payload: ...

    @abstractmethod
    def encode_key_press(self, keycode: int) -> Payload:
        """Encode a down and an up."""

    @abstractmethod
    def encode_text(self, text: str) -> Payload: ...

    async def type_unsupported_text(self, text: str) -> None:
        """Type `text`, which has characters that the device would silently drop from a text message."""
        raise create_unsupported_text_error(text)

    async def send_event(self, event: InputEvent) -> None:
        kind = event.WhichOneof("event")
        if kind != "scroll":
            await self._end_scroll()
        match kind:
            case "touch":
                await self._send_touch(event.touch.phase, event.touch.finger, (event.touch.x, event.touch.y))
            case "scroll":
                await self._send_scroll(event.scroll)
            case "key":
                await self._send_key(event.key)
            case "button":
                if event.button not in _BUTTON_KEYCODES:
                    raise create_unsupported_error(BUTTON_CAPABILITIES[event.button])
                await self._socket.send_command(self.encode_key_press(_BUTTON_KEYCODES[event.button]))
            case "rotate":
                await self._socket.confirm_delivery()
                await self._rotate(event.rotate)
            case "text":
                await self._type_text(normalize_newlines(event.text))

    async def flush(self) -> None:
        if self._scroll_end_task and not self._scroll_end_task.done():
            await asyncio.wait([self._scroll_end_task], timeout=INPUT_SECONDS)
        await super().flush()

    async def close(self) -> None:
        await cancel(self._scroll_end_task)
        await super().close()

    async def _send_touch(self, phase: TouchPhase.ValueType, finger: int, point: Point) -> None:
        socket, name = self._socket, ("finger", finger)
        if phase == TouchPhase.TOUCH_PHASE_DOWN and name not in socket.pressed:
            message = self.encode_touch("down", finger, point)
            socket.pressed[name] = self.encode_touch("up", finger, point)
            await socket.send_command(message)
        elif name not in socket.pressed:
            if phase == TouchPhase.TOUCH_PHASE_MOVE:
                raise create_touch_released_error()
        elif phase == TouchPhase.TOUCH_PHASE_UP:
            await socket.send_command(self.encode_touch("up", finger, point))
            socket.pressed.pop(name, None)
        else:
            socket.pressed[name] = self.encode_touch("up", finger, point)
            # serve-emu coalesces moves, so their responses cannot be counted.
            await socket.send(self.encode_touch("move", finger, point))

    async def _send_scroll(self, scroll: Scroll) -> None:
        # The finger moves opposite to the scroll direction.
        remaining = (-scroll.dx, -scroll.dy)
        while math.hypot(*remaining) > 1e-6:
            if ("finger", _SCROLL_FINGER) not in self._socket.pressed:
                await self._begin_stroke((scroll.x, scroll.y), remaining)
            position = self._scroll_position
            axes = zip(position, remaining, strict=True)
            fraction = min(1.0, *(_get_travel_limit(start, step) / abs(step) for start, step in axes if step))
            await self._move_scroll((position[0] + remaining[0] * fraction, position[1] + remaining[1] * fraction))
            remaining = (remaining[0] * (1 - fraction), remaining[1] * (1 - fraction))
            if fraction < 1:
                await self._end_scroll()
        if not self._scroll_end_task or self._scroll_end_task.done():
            self._scroll_end_task = spawn(self._end_scroll_when_idle(), "ending a scroll")

    async def _begin_stroke(self, point: Point, direction: Point) -> None:
        x, y = (_clamp_stroke_start(start, step) for start, step in zip(point, direction, strict=True))
        await self._send_touch(TouchPhase.TOUCH_PHASE_DOWN, _SCROLL_FINGER, (x, y))
        width, height = self.get_screen_size()
        width, height = width or 1, height or 1
        slop = _SLOP_OF_SHORT_EDGE * min(width, height) / max(abs(direction[0]) * width, abs(direction[1]) * height)
        await self._move_scroll((x + direction[0] * slop, y + direction[1] * slop))
        await asyncio.sleep(_SCROLL_STEP_SECONDS)

    async def _move_scroll(self, point: Point) -> None:
        self._scroll_position = (min(max(point[0], 0.0), 1.0), min(max(point[1], 0.0), 1.0))
        self._scrolled_at = time.monotonic()
        await self._send_touch(TouchPhase.TOUCH_PHASE_MOVE, _SCROLL_FINGER, self._scroll_position)

    async def _wait_for_scroll_pause(self) -> None:
        while (remaining := self._scrolled_at + _SCROLL_PAUSE_SECONDS - time.monotonic()) > 0:
            await asyncio.sleep(remaining)

    async def _end_scroll(self) -> None:
        if ("finger", _SCROLL_FINGER) in self._socket.pressed:
            await self._wait_for_scroll_pause()
            await self._send_touch(TouchPhase.TOUCH_PHASE_UP, _SCROLL_FINGER, self._scroll_position)

    async def _end_scroll_when_idle(self) -> None:
        await self._wait_for_scroll_pause()
        async with self.send_lock:
            try:
                await self._end_scroll()
            except SimmuxError as error:
                self._socket.record_failure(error)

    async def _send_key(self, key: Key) -> None:
        socket = self._socket
        if (keycode := keycodes.ANDROID_KEYCODES.get(key.usage)) is None:
            raise create_unsupported_error(Capability.CAPABILITY_KEYBOARD, f"Android has no HID usage {key.usage}.")
        down = socket.pressed.keys() | {key.usage} if key.down else socket.pressed.keys() - {key.usage}
        meta = functools.reduce(
            operator.or_, (bits for usage, bits in keycodes.ANDROID_META_STATES.items() if usage in down), 0
        )
        if key.down:
            socket.pressed[key.usage] = self.encode_key("up", keycode, 0)
        await socket.send_command(self.encode_key("down" if key.down else "up", keycode, meta))
        if not key.down:
            socket.pressed.pop(key.usage, None)

    async def _type_text(self, text: str) -> None:
        if keycodes.find_untypeable_characters(text):
            await self.type_unsupported_text(text)
            return
        unconfirmed_count = 0
        for piece in _TEXT_PIECES.findall(text):
            # Text in the server's queue cannot be cancelled.
            if unconfirmed_count >= _MAX_UNCONFIRMED_CHARACTERS:
                await self._socket.confirm_delivery()
                unconfirmed_count = 0
            unconfirmed_count += len(piece)
            if piece in "\n\t":
                keycode = keycodes.ANDROID_KEYCODES[keycodes.US_LAYOUT[piece].usage]
                await self._socket.send_command(self.encode_key_press(keycode))
            else:
                await self._socket.send_command(self.encode_text(piece))


def _get_travel_limit(start: float, step: float) -> float:
    """Return how far a finger can move from `start` along one axis, in the direction of `step`."""
    return max(0.0, (1 - start if step > 0 else start) - _SCROLL_END_MARGIN)


def _clamp_stroke_start(requested: float, step: float) -> float:
    minimum = _SCROLL_MARGIN + (_MIN_STROKE if step < 0 else 0)
    maximum = 1 - _SCROLL_MARGIN - (_MIN_STROKE if step > 0 else 0)
    return min(max(requested, minimum), maximum)
