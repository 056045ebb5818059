"""Reads the clipboard and pastes through scrcpy, without losing the clipboard's text to a lock or an unplug."""

import asyncio

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.transport.adb.device import AdbDevice
from simmux_daemon.transport.clipboard import ClipboardBackup
from simmux_daemon.upstream.scrcpy import protocol
from simmux_daemon.upstream.scrcpy.channel import ScrcpyChannel

# The app reads the clipboard when it handles the paste key, which scrcpy does not wait for.
PASTE_SECONDS = 0.2

# An unplug closes the device's backend, so its pending restore continues here, by serial.
_pending_backups: dict[str, ClipboardBackup] = {}


class ScrcpyClipboard:
    def __init__(self, adb: AdbDevice, channel: ScrcpyChannel) -> None:
        self._adb, self._channel = adb, channel
        self._backup = ClipboardBackup(self.read_text, channel.set_clipboard, is_required=True)

    async def read_text(self) -> str:
        """Raise on a locked device, where Android reports the clipboard as empty."""
        # Check first, because starting the server wakes the screen.
        await self._require_unlocked()
        if not (text := await self._channel.get_clipboard()):
            await self._require_unlocked()
        return text

    async def paste_text(self, text: str) -> None:
        message = protocol.encode_set_clipboard(text, paste=True)
        if previous := _pending_backups.pop(self._adb.serial, None):
            await self._backup.inherit_state(previous)
        async with self._backup.preserve_clipboard(text):
            await self._channel.send_command(message)
            await self._channel.confirm_delivery()
            await asyncio.sleep(PASTE_SECONDS)

    async def close(self) -> None:
        """Restore the clipboard, in the background if the device is unreachable or locked."""

        def remove_backup(task: asyncio.Task[None]) -> None:
            if _pending_backups.get(self._adb.serial) is self._backup:
                del _pending_backups[self._adb.serial]

        if not await self._backup.close():
            _pending_backups[self._adb.serial] = self._backup
            self._backup.schedule_restore().add_done_callback(remove_backup)

    async def _require_unlocked(self) -> None:
        if await self._adb.is_locked():
            message = f"{self._adb.serial} is locked, so its clipboard cannot be read or used to paste text."
            raise SimmuxError(Reason.REASON_HOST_REFUSED, message, "Unlock the device, and try again.", state="locked")
