"""Restores a phone's rotation settings: rotating it through adb turns its auto-rotation off."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from simmux.files import translate_write_errors, write_atomically
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.files import read_config_text
from simmux_daemon.hosts.android.identity import SERIAL_PROPERTY, select_hardware_serial
from simmux_daemon.platforms.android import settings
from simmux_daemon.platforms.android.adb import Adb


class RotationBackup:
    """The backup is a file, so it is also restored when the phone next connects after an unplug or a daemon crash."""

    def __init__(self, adb: Adb, directory: Path) -> None:
        self._adb, self._directory = adb, directory
        self._lock = asyncio.Lock()

    async def save_settings(self) -> None:
        """Keep an existing backup, which has the user's own values."""
        async with self._lock:
            if not (path := await self._resolve_path()).exists():
                is_automatic, rotation_index = await settings.read_rotation_policy(self._adb)
                with translate_write_errors(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                policy = f"{'free' if is_automatic else 'lock'} {rotation_index}\n"
                await asyncio.to_thread(write_atomically, path, policy)

    async def restore_settings(self) -> None:
        """If the phone is unreachable, keep the backup for the next call."""
        async with self._lock:
            with suppress(SimmuxError, OSError):
                path = await self._resolve_path()
                if match := re.match("(free|lock) ([0-3])", read_config_text(path) or ""):
                    await settings.write_rotation_policy(self._adb, match[1] == "free", int(match[2]))
                path.unlink(missing_ok=True)

    async def _resolve_path(self) -> Path:
        """Not cached, because another phone can get the same Wi-Fi address."""
        serial = select_hardware_serial(await self._adb.run_shell("getprop", SERIAL_PROPERTY), self._adb.serial)
        return self._directory / f"{quote(serial, safe='')}.rotation"
