"""scrcpy 5.2's control socket, written from its `ControlMessageReader`, `Controller` and `PointersState`."""

import asyncio
import itertools
import struct
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from simmux_daemon.demo.adbd.stream import Stream, run_until_first_exit
from simmux_daemon.demo.model import android
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.spec import ORIENTATIONS
from simmux_daemon.demo.tools.android_shell import apply_rotation

MAX_POINTERS = 10
MAX_CLIPBOARD_REPLY_BYTES = (1 << 18) - 5
# The app reads the clipboard when it handles the paste key, which is after the server's acknowledgement.
PASTE_DELAY_SECONDS = 0.03
# Settings that only this fake has. "0" models a phone without "USB debugging (Security settings)".
_INJECTION_SETTING = "global/demo_input_injection"
# The milliseconds between the injection of an event, which is asynchronous, and its effect.
_LATENCY_SETTING = "global/demo_input_latency"
_REJECTION_LOG_INTERVAL_SECONDS = 3
_REJECTION_LOG_LINES = (
    "Injecting input events requires the caller (or the source of the instrumentation, if any) to have the "
    "INJECT_EVENTS permission.",
    'Make sure you have enabled "USB debugging (Security Settings)" and then rebooted your device.',
)
_DOWN, _UP, _MOVE, _CANCEL = range(4)
_KEYCODE_BACK, _KEYCODE_POWER, _KEYCODE_COPY, _KEYCODE_PASTE = 4, 26, 278, 279
_DP_PER_NOTCH = 64
# Each type's name and fields. A digit is a string that follows a length of that many bytes.
_MESSAGE_TYPES = {
    0: ("key", "Biii"),
    1: ("text", "4"),
    2: ("touch", "BqiiHHHii"),
    3: ("scroll", "iiHHhhi"),
    4: ("back", "B"),
    **dict.fromkeys((5, 6, 7, 15), ("ignored", "")),
    8: ("get-clipboard", "B"),
    9: ("set-clipboard", "Q?4"),
    10: ("ignored", "?"),
    11: ("rotate", ""),
    12: ("ignored", "HHH12"),
    13: ("ignored", "H2"),
    14: ("ignored", "H"),
    16: ("ignored", "1"),
    17: ("reset-video", ""),
}


async def _read_field(reader: asyncio.StreamReader, code: str) -> Any:
    if code.isdecimal():
        length = int.from_bytes(await reader.readexactly(int(code)))
        return (await reader.readexactly(length)).decode(errors="replace")
    return struct.unpack(f">{code}", await reader.readexactly(struct.calcsize(f">{code}")))[0]


class Controller:
    def __init__(self, phone: Phone, write_log: Callable[[str, str], None], reset_video: Callable[[], None]) -> None:
        self._phone, self._write_log, self._reset_video = phone, write_log, reset_video
        # The video's size and the display's size, or None without video.
        self._mapping: tuple[tuple[int, int], tuple[int, int]] | None = None
        self._local_ids: dict[int, int] = {}
        self._replies: asyncio.Queue[bytes] = asyncio.Queue(16)
        self._paste_task: asyncio.Task[None] | None = None
        self._autosync = False
        self._next_rejection_log_time = 0.0
        self._synchronized_text = phone.clipboard

    def set_mapping(self, video_size: tuple[int, int], display_size: tuple[int, int]) -> None:
        self._mapping = video_size, display_size

    async def serve(self, stream: Stream, *, power_on: bool, autosync: bool) -> None:
        self._autosync = autosync
        if power_on and not self._phone.awake:
            self._inject_key(_KEYCODE_POWER)
        watchers = [self._push_clipboard_changes()] if autosync else []
        await run_until_first_exit(self._handle_messages(stream.reader), self._send_replies(stream), *watchers)

    async def _send_replies(self, stream: Stream) -> None:
        while True:
            await stream.write(await self._replies.get())

    def _queue_reply(self, reply: bytes) -> None:
        if self._replies.full():
            self._write_log("WARN", f"Device message dropped: {reply[0]}")
        else:
            self._replies.put_nowait(reply)

    def _inject_event(self, deliver_event: Callable[[], None]) -> bool:
        """Return whether Android accepts the event."""
        if self._phone.settings.get(_INJECTION_SETTING) == "0":
            if (now := time.monotonic()) >= self._next_rejection_log_time:
                self._next_rejection_log_time = now + _REJECTION_LOG_INTERVAL_SECONDS
                for line in _REJECTION_LOG_LINES:
                    self._write_log("ERROR", line)
            return False
        if latency := self._phone.settings.get(_LATENCY_SETTING):
            asyncio.get_running_loop().call_later(int(latency) / 1000, deliver_event)
        else:
            deliver_event()
        return True

    def _inject_key(self, keycode: int, action: Literal["down", "up"] | None = None, meta_state: int = 0) -> None:
        self._inject_event(partial(android.inject_key, self._phone, keycode, action, meta_state))

    def _send_clipboard(self) -> None:
        # `getPrimaryClip` returns null while a secure keyguard is locked.
        if self._phone.keyguard == "pin":
            return
        if data := self._phone.clipboard.encode()[:MAX_CLIPBOARD_REPLY_BYTES].decode(errors="ignore").encode():
            self._queue_reply(struct.pack(">BI", 0, len(data)) + data)

    async def _push_clipboard_changes(self) -> None:
        with self._phone.changes.subscribe() as changed:
            while await changed.wait():
                changed.clear()
                if self._phone.clipboard != self._synchronized_text:
                    self._synchronized_text = self._phone.clipboard
                    self._send_clipboard()

    async def _handle_messages(self, reader: asyncio.StreamReader) -> None:
        while (type_code := await _read_field(reader, "B")) in _MESSAGE_TYPES:
            name, codes = _MESSAGE_TYPES[type_code]
            await self._handle_message([name, *[await _read_field(reader, code) for code in codes]])
        self._write_log("ERROR", f"Control protocol error: Unknown event type: {type_code}")

    async def _handle_message(self, message: list[Any]) -> None:
        phone = self._phone
        match message:
            case "key", action, keycode, _, meta_state:
                await self._wait_for_paste()
                self._inject_key(keycode, "up" if action else "down", meta_state)
            case "text", text:
                await self._inject_text(text)
            case "touch", action, pointer_id, x, y, width, height, *_:
                await self._wait_for_paste()
                if point := self._map_position(x, y, (width, height)):
                    self._inject_event(partial(self._inject_touch, action, pointer_id, point))
            case "scroll", x, y, width, height, horizontal, vertical, _:
                if point := self._map_position(x, y, (width, height)):
                    dx, dy = horizontal / 2048 * _DP_PER_NOTCH, -vertical / 2048 * _DP_PER_NOTCH
                    distance = dx / phone.screen.width, dy / phone.screen.height
                    self._inject_event(partial(phone.inject_scroll, *point, *distance))
            case "back", action if phone.awake:
                self._inject_key(_KEYCODE_BACK, "up" if action else "down")
            case "back", 0:
                self._inject_key(_KEYCODE_POWER)
            case "get-clipboard", copy_key:
                if copy_key:
                    self._inject_key(_KEYCODE_COPY)
                if not self._autosync:
                    self._send_clipboard()
            case "set-clipboard", sequence, paste, text:
                self._set_clipboard(sequence, paste, text)
            case ("rotate",):
                rotation = (ORIENTATIONS.index(phone.orientation) & 1) ^ 1
                phone.settings.update({"system/accelerometer_rotation": "0", "system/user_rotation": str(rotation)})
                apply_rotation(phone)
            case ("reset-video",):
                self._reset_video()

    async def _wait_for_paste(self) -> None:
        """Android delivers input events in order."""
        if self._paste_task:
            await asyncio.shield(self._paste_task)

    def _set_clipboard(self, sequence: int, paste: bool, text: str) -> None:
        async def deliver_paste_key() -> None:
            await asyncio.sleep(PASTE_DELAY_SECONDS)
            android.inject_key(self._phone, _KEYCODE_PASTE)

        def start_paste() -> None:
            self._paste_task = asyncio.create_task(deliver_paste_key())

        if self._phone.clipboard != text:
            self._synchronized_text = text
            self._phone.write_clipboard(text)
            self._write_log("INFO", "Device clipboard set")
        if paste:
            self._inject_event(start_paste)
        if sequence:
            self._queue_reply(struct.pack(">BQ", 1, sequence))

    async def _inject_text(self, text: str) -> None:
        is_accepted = False
        if typeable := android.filter_typeable(text):
            await self._wait_for_paste()
            is_accepted = self._inject_event(partial(self._phone.type_text, typeable))
        for character in text:
            if not (is_accepted and android.filter_typeable(character)):
                for (code_unit,) in struct.iter_unpack(">H", character.encode("utf-16-be")):
                    self._write_log("WARN", f"Could not inject char u+{code_unit:04x}")

    def _map_position(self, x: int, y: int, size: tuple[int, int]) -> tuple[float, float] | None:
        """Return fractions of the screen, or None if `size` is stale."""
        width, height = self._phone.pixels
        if self._mapping is None:
            return x / width, y / height
        video_size, display_size = self._mapping
        if size != video_size:
            return None
        return x * display_size[0] / size[0] / width, y * display_size[1] / size[1] / height

    def _inject_touch(self, action: int, pointer_id: int, point: tuple[float, float]) -> None:
        phone, local_ids = self._phone, self._local_ids
        if pointer_id not in local_ids:
            if len(local_ids) >= MAX_POINTERS:
                self._write_log("WARN", "Too many pointers for touch event")
                return
            local_ids[pointer_id] = next(index for index in itertools.count() if index not in local_ids.values())
        finger, is_primary = local_ids[pointer_id], len(local_ids) == 1
        if action == _UP:
            del local_ids[pointer_id]
        # Android starts a new gesture at a primary down, and drops any other event that is not part of a gesture.
        if action == _CANCEL or (action == _DOWN and is_primary):
            phone.cancel_touches()
        if action == _DOWN and (is_primary or phone.touches.fingers):
            phone.inject_touch("down", finger, *point)
        elif action in (_UP, _MOVE) and finger in phone.touches.fingers:
            phone.inject_touch("up" if action == _UP else "move", finger, *point)
