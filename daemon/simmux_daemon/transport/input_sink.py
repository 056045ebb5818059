"""The input sink classes and errors that the streaming servers' clients share."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import cancel, spawn
from simmux_daemon.device import keycodes
from simmux_daemon.device.interfaces import InputSink
from simmux_daemon.transport.control_socket import ControlChannel, create_input_error

MAX_NAMED_CHARACTERS = 20
# An idle socket is closed: serve-sim allows eight per device, and serve-emu 0.0.4 sends video on every socket.
IDLE_SECONDS = 60.0
_US_KEYBOARD_REMEDY = "Use only a US keyboard's characters, or use a `local` or `ssh` host."

TextWriter = Callable[[str], Awaitable[None]]


def create_unsupported_text_error(text: str, remedy: str = _US_KEYBOARD_REMEDY) -> SimmuxError:
    unsupported = keycodes.find_untypeable_characters(text)
    shown = unsupported[:MAX_NAMED_CHARACTERS]
    names = ", ".join(c if c.isprintable() else f"U+{ord(c):04X}" for c in shown)
    if len(unsupported) > len(shown):
        names += f" and {len(unsupported) - len(shown)} more"
    return SimmuxError(
        Reason.REASON_TEXT_UNSUPPORTED,
        f"This device cannot type these characters: {names}. Nothing was typed.",
        remedy,
        characters="".join(shown),
    )


def normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def create_touch_released_error() -> SimmuxError:
    return create_input_error("The touch was released when the connection was lost.", "Start the gesture again.")


@contextmanager
def _convert_to_input_error() -> Iterator[None]:
    try:
        yield
    except SimmuxError as error:
        if error.reason in (Reason.REASON_HOST_UNAVAILABLE, Reason.REASON_SOURCE_CORRUPT, Reason.REASON_SOURCE_STALLED):
            raise create_input_error(error.message) from None
        raise


class SocketInput(ABC):
    """An `InputSink` that sends one event at a time on a `ControlChannel`."""

    def __init__(self, socket: ControlChannel[Any]) -> None:
        self._control = socket
        self.send_lock = asyncio.Lock()
        self._used_at = 0.0
        self._is_closed = False
        self._idle_task: asyncio.Task[None] | None = None

    @abstractmethod
    async def send_event(self, event: InputEvent) -> None:
        """Send one event on the open socket."""

    async def send(self, event: InputEvent) -> None:
        with _convert_to_input_error():
            async with self.send_lock:
                self.require_open()
                if not self._idle_task or self._idle_task.done():
                    self._idle_task = spawn(self._release_when_idle(), "idle input socket")
                await self._control.open(self)
                if self._is_closed:
                    await self._control.release(self)
                self.require_open()
                await self.send_event(event)
                self._used_at = time.monotonic()

    async def flush(self) -> None:
        with _convert_to_input_error():
            await self._control.flush()

    async def close(self) -> None:
        self._is_closed = True
        await cancel(self._idle_task)
        await self._control.release(self)

    def require_open(self) -> None:
        """Raise after `close`: input pressed later would never be released."""
        if self._is_closed:
            raise create_input_error("The device or its host stopped during the input.", "See `simmux devices`.")

    async def _release_when_idle(self) -> None:
        while True:
            await asyncio.sleep(IDLE_SECONDS / 2)
            async with self.send_lock:
                if time.monotonic() - self._used_at <= IDLE_SECONDS:
                    continue
                # A departed caller may not have confirmed its last release, and the socket may have died silently.
                with suppress(SimmuxError):
                    await self._control.confirm_delivery()
                if self._control.is_idle:
                    await self._control.release(self)
                    return


class TextFallbackSink:
    """An `InputSink` that passes text to `write_text` when `sink` cannot type it."""

    def __init__(self, sink: InputSink, write_text: TextWriter) -> None:
        self._sink, self._write_text = sink, write_text

    async def send(self, event: InputEvent) -> None:
        try:
            await self._sink.send(event)
        except SimmuxError as sink_error:
            if sink_error.reason != Reason.REASON_TEXT_UNSUPPORTED:
                raise
        else:
            return
        # The tap that focuses the field must be delivered first.
        await self._sink.flush()
        try:
            await self._write_text(normalize_newlines(event.text))
        except SimmuxError as error:
            if error.reason == Reason.REASON_TEXT_UNSUPPORTED:
                raise create_unsupported_text_error(normalize_newlines(event.text), error.remedy) from None
            raise

    async def flush(self) -> None:
        await self._sink.flush()

    async def close(self) -> None:
        await self._sink.close()
