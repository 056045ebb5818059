"""Tracks each app's state. A crash is detected by querying the device about the last observed process."""

import time
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any

from simmux.v1.action_pb2 import AppState, AppStatus
from simmux.v1.device_pb2 import Capability
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import run_all
from simmux_daemon.device.driver import Driver

# A device logs a crash up to this long after the process exits.
CRASH_LOG_DELAY_SECONDS = 3.0


@dataclass
class _Process:
    # 0 for a process that was launched and exited before its pid was read.
    pid: int
    missing_since: float | None = None


class AppStatusTracker:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._processes: dict[str, _Process] = {}
        self._crashes: dict[str, tuple[int, str]] = {}
        self._launch_count = 0

    def record_launch(self, app_id: str, pid: int) -> None:
        self.discard_state(app_id)
        self._launch_count += 1
        self._processes[app_id] = _Process(pid)

    def discard_state(self, app_id: str) -> None:
        """Call before a deliberate termination, so that it is not reported as a crash."""
        self._processes.pop(app_id, None)
        self._crashes.pop(app_id, None)

    async def read_foreground_app(self) -> str:
        """Return "" if the device cannot report it, as serve-sim cannot during an app switch."""
        if Capability.CAPABILITY_FOREGROUND_APP not in self._driver.capabilities:
            return ""
        try:
            return await self._driver.read_foreground_app()
        except SimmuxError as error:
            if error.reason == Reason.REASON_DEVICE_NOT_RUNNING:
                raise
            return ""

    async def read_status(self, app_id: str) -> AppStatus:
        launch_count = self._launch_count
        reads: list[Awaitable[Any]] = [self._driver.read_pid(app_id), self.read_foreground_app()]
        pid, foreground = await run_all(*reads)
        if launch_count != self._launch_count:
            # A `pid` from before the launch would attribute an old crash to the new process.
            return await self.read_status(app_id)
        # A device can briefly report an app as foreground after its process has exited.
        is_foreground = foreground == app_id and pid != 0
        if not (pid or is_foreground or await self._driver.is_installed(app_id)):
            self.discard_state(app_id)
            return AppStatus(app_id=app_id, state=AppState.APP_STATE_NOT_INSTALLED)
        if pid is None:
            state = AppState.APP_STATE_FOREGROUND if is_foreground else AppState.APP_STATE_UNSPECIFIED
            return AppStatus(app_id=app_id, state=state)

        await self._detect_crash(app_id, pid, is_foreground)
        crashed_pid, report = self._crashes.get(app_id, (0, ""))
        if report and pid in (0, crashed_pid):
            return AppStatus(app_id=app_id, state=AppState.APP_STATE_CRASHED, crash_report=report)
        if not pid:
            return AppStatus(app_id=app_id, state=AppState.APP_STATE_STOPPED)
        if (last_process := self._processes.get(app_id)) is None or last_process.pid != pid:
            self._processes[app_id] = _Process(pid)
        # The system restarted the app. Report the crash once, and do not attribute it to the new process.
        self._crashes.pop(app_id, None)
        state = AppState.APP_STATE_FOREGROUND if is_foreground else AppState.APP_STATE_RUNNING
        return AppStatus(app_id=app_id, state=state, pid=pid, crash_report=report)

    async def _detect_crash(self, app_id: str, pid: int, is_foreground: bool) -> None:
        last_process = self._processes.get(app_id)
        if last_process is None or (pid and not last_process.pid):
            return
        if pid and pid == last_process.pid and (is_foreground or not self._driver.keeps_crashed_processes):
            return
        report = await self._driver.read_crash_report(app_id, last_process.pid)
        if self._processes.get(app_id) is not last_process:
            return
        if report:
            self._crashes[app_id] = (last_process.pid, report)
            del self._processes[app_id]
        elif not pid:
            last_process.missing_since = last_process.missing_since or time.monotonic()
            if time.monotonic() - last_process.missing_since > CRASH_LOG_DELAY_SECONDS:
                del self._processes[app_id]
