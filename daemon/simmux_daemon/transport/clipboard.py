"""Restores the clipboard after text that keys cannot type has been pasted."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import Backoff, cancel, spawn, suppress_timeout
from simmux_daemon.device import keycodes
from simmux_daemon.device.interfaces import InputSink
from simmux_daemon.transport.input_sink import TextWriter, normalize_newlines

# There is no signal for when an app has read the clipboard.
PASTE_READ_SECONDS = 2.0
CLOSE_SECONDS = 2.0
# How long a restore is retried while the device is unreachable or locked.
RESTORE_TIMEOUT_SECONDS = 3600.0


class ClipboardBackup:
    """Replaces pasted text, which may be a password, with the clipboard's previous text. That is kept only in memory.

    With `is_required`, an unreadable clipboard rejects the paste, and a restore is retried after any error.
    """

    def __init__(self, read: Callable[[], Awaitable[str]], write: TextWriter, *, is_required: bool = False) -> None:
        self._read, self._write, self._is_required = read, write, is_required
        self._lock = asyncio.Lock()
        self._saved_text = ""
        # All texts since the last restore: an interrupted paste leaves the previous one on the clipboard.
        self._pasted_texts: set[str] = set()
        self._restore_task: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def preserve_clipboard(self, text: str) -> AsyncIterator[None]:
        """Save the clipboard, and schedule its restore after the block, which pastes `text`."""
        async with self._lock:
            await cancel(self._restore_task)
            try:
                try:
                    if (current_text := await self._read()) not in self._pasted_texts:
                        self._saved_text = current_text
                except SimmuxError:
                    if self._is_required:
                        raise
                self._pasted_texts.add(text)
                yield
            finally:
                self.schedule_restore()

    def schedule_restore(self) -> asyncio.Task[None]:
        self._restore_task = spawn(self._retry_restore(), "restore the clipboard")
        return self._restore_task

    async def inherit_state(self, previous: ClipboardBackup) -> None:
        """Take over the pending restore of `previous`. Call `preserve_clipboard` next."""
        await cancel(previous._restore_task)
        if previous._pasted_texts:
            self._saved_text = previous._saved_text
            self._pasted_texts |= previous._pasted_texts

    async def close(self) -> bool:
        """Try to restore the clipboard now, and return whether no restore is pending."""
        await cancel(self._restore_task)
        async with suppress_timeout(CLOSE_SECONDS):
            await self._restore_clipboard()
        return not self._pasted_texts

    async def _retry_restore(self) -> None:
        await asyncio.sleep(PASTE_READ_SECONDS)
        deadline, backoff = time.monotonic() + RESTORE_TIMEOUT_SECONDS, Backoff(initial_delay=0.1, max_delay=5.0)
        while not await self._restore_clipboard() and time.monotonic() < deadline:
            await backoff.wait()
        self._clear_state()

    async def _restore_clipboard(self) -> bool:
        """Return False if the restore must be retried."""
        async with self._lock:
            try:
                # The text may have been sent without the clipboard, or a user may have copied something since.
                if self._pasted_texts and await self._read() in self._pasted_texts:
                    await self._write(self._saved_text)
            except SimmuxError as error:
                if self._is_required or error.reason == Reason.REASON_HOST_UNAVAILABLE:
                    return False
            self._clear_state()
            return True

    def _clear_state(self) -> None:
        self._saved_text = ""
        self._pasted_texts.clear()


class RestoringClipboard:
    """An input sink that restores the clipboard after `sink` has pasted text."""

    def __init__(self, sink: InputSink, read: Callable[[], Awaitable[str]], write: TextWriter) -> None:
        self._sink, self._backup = sink, ClipboardBackup(read, write)

    async def send(self, event: InputEvent) -> None:
        if not keycodes.find_untypeable_characters(text := normalize_newlines(event.text)):
            await self._sink.send(event)
            return
        # A copy shortcut that was sent earlier must take effect first.
        await self._sink.flush()
        async with self._backup.preserve_clipboard(text):
            await self._sink.send(event)

    async def flush(self) -> None:
        await self._sink.flush()

    async def close(self) -> None:
        await self._sink.close()
        await self._backup.close()
