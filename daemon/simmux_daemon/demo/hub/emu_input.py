"""serve-emu's input messages. All sockets of a device share one queue."""

import asyncio
import contextlib
import itertools
import math
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Literal

from aiohttp import WSMsgType, web

from simmux_daemon.demo.hub.emu_video import EmuVideo
from simmux_daemon.demo.hub.web import Json, parse_json_object
from simmux_daemon.demo.model import android
from simmux_daemon.demo.model.phone import TouchAction

MAX_MESSAGE_CHARACTERS = 16_384
MAX_QUEUED = 128
MAX_TEXT_BYTES = 300
_BUTTON_KEYCODES = {"back": 4, "home": 3, "recents": 187, "power": 26}
_KEY_ACTIONS: dict[str, Literal["down", "up"]] = {"down": "down", "up": "up"}
_TOUCH_ACTIONS: dict[str, TouchAction] = {"down": "down", "move": "move", "up": "up"}

Gesture = Callable[[], Awaitable[None] | None]


def _read_number(message: Json, name: str, maximum: float = 1, default: float | None = None) -> float:
    value = message.get(name, default)
    if isinstance(value, bool) or not isinstance(value, int | float) or not -math.inf < value < math.inf:
        raise ValueError(f"{name} must be a finite number")
    if not 0 <= value <= maximum:
        raise ValueError(f"{name} must be between 0 and {maximum}")
    return value


class InputQueue:
    def __init__(self) -> None:
        self.jobs: deque[Callable[[], Awaitable[None]]] = deque()
        self._worker: asyncio.Task[None] | None = None

    def add(self, job: Callable[[], Awaitable[None]]) -> None:
        self.jobs.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._run_jobs())

    async def _run_jobs(self) -> None:
        while self.jobs:
            with contextlib.suppress(ConnectionError):
                await self.jobs.popleft()()


class EmuInput:
    """Handles one socket. Pointer ids are per socket, and closing the socket releases its pointers."""

    def __init__(self, video: EmuVideo, queue: InputQueue, socket: web.WebSocketResponse) -> None:
        self._video, self._queue, self._socket = video, queue, socket
        self._phone = video.capture.phone
        self._pointers: set[int] = set()
        self._fingers: dict[int, tuple[int, float, float]] = {}

    async def serve(self) -> None:
        try:
            async for message in self._socket:
                if message.type is not WSMsgType.TEXT:
                    continue
                if len(message.data) > MAX_MESSAGE_CHARACTERS:
                    await self._socket.close(code=1009, message=b"message too large")
                else:
                    await self._handle_message(parse_json_object(message.data))
        finally:
            self._queue.add(self._release_pointers)

    async def _handle_message(self, message: Json | None) -> None:
        if message is None:
            await self._socket.send_json({"ok": False, "error": "SyntaxError: JSON Parse error"})
            return
        try:
            if len(self._queue.jobs) >= MAX_QUEUED:
                raise ValueError("control input queue is full")
            gesture = self._parse_gesture(message)
        except ValueError as error:
            await self._socket.send_json({"ok": False, "error": f"Error: {error}"})
            return

        async def run_gesture() -> None:
            if self._phone.booted and (pending := gesture()):
                await pending
            if message.get("ack") is not False:
                await self._socket.send_json({"ok": True})

        self._queue.add(run_gesture)
        await asyncio.sleep(0)  # Yield to the queue's worker, so that only a long gesture can fill the queue.

    def _parse_gesture(self, message: Json) -> Gesture:
        phone, kind, action = self._phone, message.get("type"), message.get("action")
        match kind:
            case "tap":
                point = self._read_point(message)
                return lambda: android.inject_swipe(phone, point, point, 20)
            case "swipe":
                start, end = self._read_point(message, "1"), self._read_point(message, "2")
                duration = max(80, _read_number(message, "durationMs", 10_000, 250))
                return lambda: android.inject_swipe(phone, start, end, duration)
            case "touch":
                return self._parse_touch(message)
            case "key":
                keycode = int(_read_number(message, "keycode", 10_000))
                meta = int(_read_number(message, "metaState", 2**31, 0))
                if (key_action := _KEY_ACTIONS.get(str(action))) is None and action is not None:
                    raise ValueError("action must be down or up")
                return lambda: android.inject_key(phone, keycode, key_action, meta)
            case "text":
                if not isinstance(text := message.get("text"), str):
                    raise ValueError("text must be a string")
                truncated = text.encode(errors="ignore")[:MAX_TEXT_BYTES].decode(errors="ignore")
                return lambda: phone.type_text(android.filter_typeable(truncated))
            case "back" | "home" | "recents" | "power":
                return lambda: android.inject_key(phone, _BUTTON_KEYCODES[str(kind)])
            case "reset-video":
                return self._video.request_keyframe
        raise ValueError(f"unsupported gesture type: {kind}")

    def _read_point(self, message: Json, suffix: str = "") -> tuple[float, float]:
        """Map a position on the frame to Android's display."""
        x, y = _read_number(message, "x" + suffix), _read_number(message, "y" + suffix)
        for _ in range(self._video.capture.panel_rotation):
            x, y = 1 - y, x
        return x, y

    def _parse_touch(self, message: Json) -> Gesture:
        if (action := _TOUCH_ACTIONS.get(str(message.get("action")))) is None:
            raise ValueError("touch action must be down, move, or up")
        point, pointer = self._read_point(message), int(_read_number(message, "pointerId", 2**53, 0))
        if (action == "down") == (pointer in self._pointers):
            raise ValueError("pointer is already down" if action == "down" else "pointer is not down")
        (self._pointers.discard if action == "up" else self._pointers.add)(pointer)
        return lambda: self._inject_touch(action, pointer, *point)

    def _inject_touch(self, action: TouchAction, pointer: int, x: float, y: float) -> None:
        if pointer in self._fingers:
            finger = self._fingers.pop(pointer)[0]
        else:
            finger = next(number for number in itertools.count() if number not in self._phone.touches.fingers)
        if action != "up":
            self._fingers[pointer] = (finger, x, y)
        self._phone.inject_touch(action, finger, x, y)

    async def _release_pointers(self) -> None:
        for finger, x, y in self._fingers.values():
            self._phone.inject_touch("up", finger, x, y)
