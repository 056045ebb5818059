"""An emulator process that simmux started. Like any running device, it outlives the daemon."""

import asyncio
import signal
from collections.abc import Mapping
from pathlib import Path

from simmux.files import translate_write_errors
from simmux_daemon.core import process, reaper
from simmux_daemon.core.errors import Reason, SimmuxError, create_setup_error
from simmux_daemon.core.tasks import suppress_timeout
from simmux_daemon.hosts.android.avds import Avd
from simmux_daemon.hosts.android.settings import AndroidSettings
from simmux_daemon.hosts.sdk.discovery import Toolchain

EXIT_POLL_SECONDS = 0.1
# The emulator saves a snapshot on SIGTERM.
_TERMINATE_TIMEOUT_SECONDS = 20.0
_LOG_TAIL_BYTES = 600


def build_emulator_argv(avd: Avd, toolchain: Toolchain, settings: AndroidSettings) -> list[str]:
    """Without `-port` the emulator selects a free one itself, so concurrent boots cannot conflict."""
    if not toolchain.emulator:
        raise create_setup_error("The Android SDK has no `emulator`.", "Install it with Android Studio's SDK Manager.")
    argv = [toolchain.emulator, "-avd", avd.name, "-no-audio", "-no-boot-anim", "-no-metrics"]
    if not settings.emulator_window:
        argv.append("-no-window")
    # Without a window, `auto` renders in software on Apple silicon. Elsewhere `host` fails if there is no GPU.
    prefers_host_gpu = (toolchain.system, toolchain.arch) == ("Darwin", "arm64") and avd.gpu_mode in ("", "auto")
    if gpu_mode := settings.emulator_gpu or ("host" if prefers_host_gpu else ""):
        argv += ["-gpu", gpu_mode]
    return argv


class EmulatorProcess:
    def __init__(self, argv: list[str], environment: Mapping[str, str], log_path: Path) -> None:
        # Whether adb has ever listed it.
        self.was_listed = False
        self._log_path = log_path
        with translate_write_errors(log_path):
            log_path.parent.mkdir(parents=True, exist_ok=True)
            log_file = log_path.open("wb")
        with log_file:
            self._process = process.start_detached(argv, environment, log_file)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    async def wait_for_exit(self) -> None:
        while self.is_running:
            await asyncio.sleep(EXIT_POLL_SECONDS)

    async def terminate(self) -> None:
        for signal_number in (signal.SIGTERM, signal.SIGKILL):
            if self.is_running:
                reaper.signal_group(self._process.pid, signal_number)
                async with suppress_timeout(_TERMINATE_TIMEOUT_SECONDS):
                    await self.wait_for_exit()

    async def raise_on_exit(self) -> None:
        await self.wait_for_exit()
        try:
            with self._log_path.open("rb") as log_file:
                log_file.seek(max(0, self._log_path.stat().st_size - _LOG_TAIL_BYTES))
                log_tail = " ".join(log_file.read().decode(errors="replace").split())
        except OSError:
            log_tail = ""
        message = f"The emulator exited with status {self._process.returncode} while it was booting. {log_tail}"
        remedy = f'See {self._log_path}. On a machine without a GPU, set `emulator_gpu = "swiftshader_indirect"`.'
        raise SimmuxError(Reason.REASON_BOOT_FAILED, message.strip(), remedy)
