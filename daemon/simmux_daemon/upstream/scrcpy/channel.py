"""A device's scrcpy session. Video, input and the clipboard share it, and it ends when none of them uses it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import run_shielded, suppress_timeout
from simmux_daemon.transport.adb.device import AdbDevice
from simmux_daemon.transport.adb.protocol import create_disconnected_error
from simmux_daemon.transport.android_input import Point
from simmux_daemon.transport.control_socket import ControlChannel, Payload, create_input_error
from simmux_daemon.upstream.scrcpy import protocol
from simmux_daemon.upstream.scrcpy.server import ScrcpyServer, ScrcpySession

# scrcpy does not reply if the clipboard has no text. A reply can trail the pong, which uses another socket.
CLIPBOARD_REPLY_SECONDS = 0.25
# The server checks positions against a new size for up to this long before that size arrives here.
_RESIZE_SECONDS = 5.0
# After the server logs a rejected event, it logs no other for this long.
REJECTION_LOG_INTERVAL_SECONDS = 3.0

LoadServer = Callable[[], Awaitable[ScrcpyServer]]


class ScrcpyChannel(ControlChannel[ScrcpySession]):
    def __init__(self, adb: AdbDevice, load_server: LoadServer) -> None:
        self._adb, self._load_server = adb, load_server
        super().__init__()
        # The current video's size, or zeros before the first session record.
        self.size = (0, 0)
        self.on_session_record: Callable[[], None] | None = None
        self.on_access_unit: Callable[[bytes], None] | None = None
        # Each finger's last position and its time.
        self._last_touches: dict[int, tuple[Point, float]] = {}
        self._rejection_deadline = 0.0
        self._clipboard_lock = asyncio.Lock()
        self._clipboard_text = ""
        self._started_reply_count = self._finished_reply_count = 0

    @property
    def title(self) -> str:
        return f"scrcpy on {self._adb.serial}"

    def create_connection_error(self) -> SimmuxError:
        return create_disconnected_error(self._adb.serial)

    async def connect(self) -> ScrcpySession:
        server = await self._load_server()
        session = ScrcpySession(self._adb, self._handle_truncated_pong, self._handle_rejection)
        self.size, self._last_touches, self._rejection_deadline = (0, 0), {}, 0.0
        self._started_reply_count = self._finished_reply_count = 0
        try:
            await session.start(server)
        except BaseException:
            # The watchdog removes a jar that no server has deleted.
            await run_shielded(session.close(is_input_released=False), "stop scrcpy")
            raise
        return session

    async def disconnect(self, socket: ScrcpySession) -> None:
        await socket.close(is_input_released=self.is_idle)

    async def wait_for_admission(self) -> None:
        await self.wait_until(lambda: self.size[0])

    async def write_message(self, socket: ScrcpySession, message: Payload) -> None:
        assert isinstance(message, bytes)
        socket.control_writer.write(message)
        await socket.control_writer.drain()

    async def write_ping(self, socket: ScrcpySession, number: int) -> None:
        await self.write_message(socket, protocol.encode_ping(number))

    async def receive_messages(self, socket: ScrcpySession) -> None:
        await socket.run_until_exit(partial(self._receive_video, socket), partial(self._receive_clipboard, socket))

    async def send_command(self, message: Payload) -> None:
        if time.monotonic() < self._rejection_deadline:
            self._record_rejection()
        await self.send(message)

    def encode_touch(self, action: str, finger: int, point: Point) -> bytes:
        self._last_touches[finger] = point, time.monotonic()
        return protocol.encode_touch(action, finger, point, self.size)

    async def get_clipboard(self) -> str:
        """Return "" if the clipboard is empty or has no text."""
        async with self._clipboard_lock, self.retain() as user:
            await self.open(user)
            reply_count = self._started_reply_count
            await self.send(protocol.GET_CLIPBOARD)
            await self.confirm_delivery()
            async with suppress_timeout(CLIPBOARD_REPLY_SECONDS):
                await self.wait_until(lambda: self._started_reply_count > reply_count)
            if self._started_reply_count == reply_count:
                return ""
            async with self.drop_on_timeout():
                await self.wait_until(lambda: self._finished_reply_count > reply_count)
            text, self._clipboard_text = self._clipboard_text, ""
            return text

    async def set_clipboard(self, text: str) -> None:
        message = protocol.encode_set_clipboard(text, paste=False)
        async with self.retain() as user:
            await self.open(user)
            await self.send(message)
            await self.confirm_delivery()

    def _handle_rejection(self) -> None:
        self._rejection_deadline = time.monotonic() + REJECTION_LOG_INTERVAL_SECONDS
        # The server also injects an event of its own, to wake the screen.
        if self._confirmed_count < self._sent_count:
            self._record_rejection()

    def _record_rejection(self) -> None:
        message = f"{self._adb.serial} rejected the input: adb lacks the INJECT_EVENTS permission."
        remedy = 'Enable "USB debugging (Security settings)" in the developer options, and reboot the device.'
        self.record_failure(create_input_error(message, remedy))

    def _handle_truncated_pong(self, remainder: int) -> None:
        self.handle_pong(self._last_ping - (self._last_ping - remainder) % protocol.PING_MODULUS)

    async def _receive_video(self, session: ScrcpySession) -> None:
        """Read even without a viewer: the server exits when a write blocks for 10 s."""
        reader, config = session.video_reader, b""
        while True:
            header = protocol.parse_video_header(await reader.readexactly(protocol.VIDEO_HEADER_BYTES))
            if isinstance(header, protocol.SessionRecord):
                self._handle_session_record(session, header.size)
            elif header.is_config:
                config = await reader.readexactly(header.payload_bytes)
            else:
                access_unit, config = config + await reader.readexactly(header.payload_bytes), b""
                if self.on_access_unit:
                    self.on_access_unit(access_unit)

    def _handle_session_record(self, session: ScrcpySession, size: protocol.Size) -> None:
        if size != self.size:
            self.size = size
            session.control_writer.write(self._encode_stale_releases())
            self.changed.notify_all()
        if self.on_session_record:
            self.on_session_record()

    def _encode_stale_releases(self) -> bytes:
        """Release each finger that is down, or whose up the server may have dropped because of its size."""
        touches, self._last_touches = self._last_touches, {}
        messages: list[bytes] = []
        for finger, (point, touched_at) in touches.items():
            is_pressed = self.pressed.pop(("finger", finger), None) is not None
            if is_pressed:
                # The cancel prevents a tap on the rotated layout, but only the up frees scrcpy's pointer.
                messages.insert(0, protocol.encode_touch("cancel", finger, point, self.size))
            if is_pressed or time.monotonic() - touched_at < _RESIZE_SECONDS:
                messages.append(protocol.encode_touch("up", finger, point, self.size))
        return b"".join(messages)

    async def _receive_clipboard(self, session: ScrcpySession) -> None:
        reader = session.control_reader
        while True:
            length = protocol.parse_clipboard_header(await reader.readexactly(protocol.CLIPBOARD_HEADER_BYTES))
            self._started_reply_count += 1
            self.changed.notify_all()
            self._clipboard_text = (await reader.readexactly(length)).decode(errors="replace")
            self._finished_reply_count += 1
            self.changed.notify_all()
