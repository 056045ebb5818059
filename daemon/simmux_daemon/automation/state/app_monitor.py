"""Tracks which app is under test, its status, and which callers have received its crash report."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from simmux.v1.action_pb2 import AppState, AppStatus
from simmux.v1.device_pb2 import Capability
from simmux_daemon.actions.device import DeviceActions
from simmux_daemon.actions.status import CRASH_LOG_DELAY_SECONDS
from simmux_daemon.auth.caller import Caller
from simmux_daemon.automation.state.log_text import format_crash
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import cancel, spawn
from simmux_daemon.device.readback import read_until
from simmux_daemon.device.running import RunningDevice

RELAUNCH_REMEDY = "Start it again with `app launch`."

_QUERY_TIMEOUT_SECONDS = 10.0
# A status read at the end of one action is reused as the next action's baseline for this long.
_BASELINE_MAX_AGE_SECONDS = 0.1


@dataclass(eq=False)
class _Crash:
    app_id: str
    report: str
    # Set if the app restarted before the crash was detected, in which case only one status has the report.
    restarted_pid: int
    reported_to: set[Caller] = field(default_factory=set)


@dataclass(frozen=True)
class Baseline:
    """The app under test before a verb acts."""

    app_id: str
    pid: int
    crash: _Crash | None


class AppMonitor:
    def __init__(self, device: RunningDevice, actions: DeviceActions) -> None:
        self._device, self._actions = device, actions
        self._status, self._status_read_at = AppStatus(), 0.0
        self._crashes: dict[str, _Crash] = {}
        self._is_user_app: dict[str, bool] = {}
        # The last launched app, or the last non-system app that was in the foreground.
        self.last_app_id = ""

    async def resolve_app_id(self, configured_app_id: str) -> str:
        """Return `configured_app_id`, else `last_app_id` after checking the foreground app."""
        if configured_app_id:
            return configured_app_id
        with suppress(SimmuxError, TimeoutError):
            async with asyncio.timeout(_QUERY_TIMEOUT_SECONDS):
                foreground = await self._actions.read_foreground_app()
                # The launcher, a permission dialog or the browser must not displace the app under test.
                if foreground not in ("", self.last_app_id) and await self._check_user_app(foreground):
                    self.last_app_id = foreground
        return self.last_app_id

    async def read_status(self, app_id: str, max_age: float = 0) -> AppStatus | None:
        """Return None if the device cannot report the status, which must not fail a verb."""
        if not app_id or Capability.CAPABILITY_APPS not in self._device.info.capabilities:
            return None
        if self._status.app_id == app_id and time.monotonic() - self._status_read_at < max_age:
            return self._status
        with suppress(SimmuxError, TimeoutError):
            async with asyncio.timeout(_QUERY_TIMEOUT_SECONDS):
                return self.record_status(await self._actions.read_app_status(app_id))
        return None

    async def read_baseline(self, configured_app_id: str) -> Baseline:
        """Call before every action: a crash is detected only for a process that was observed running."""
        app_id = await self.resolve_app_id(configured_app_id)
        status = await self.read_status(app_id, _BASELINE_MAX_AGE_SECONDS)
        return Baseline(app_id, status.pid if status else 0, self._crashes.get(app_id))

    def record_status(self, status: AppStatus) -> AppStatus:
        self._status, self._status_read_at = status, time.monotonic()
        crash = self._crashes.get(status.app_id)
        # The text of an unchanged report differs once a new secret is masked in it.
        if status.crash_report and (not crash or self._actions.secrets.mask(crash.report) != status.crash_report):
            self._crashes[status.app_id] = _Crash(status.app_id, status.crash_report, status.pid)
        elif crash and (status.pid != crash.restarted_pid or not (status.pid or status.crash_report)):
            # The app was relaunched, or was terminated deliberately.
            del self._crashes[status.app_id]
        return status

    def record_launch(self, status: AppStatus) -> None:
        self._status, self._status_read_at = status, time.monotonic()
        self._crashes.pop(status.app_id, None)
        self.last_app_id = status.app_id

    @asynccontextmanager
    async def detect_crash(
        self,
        configured_app_id: str,
        caller: Caller,
        reply_lines: list[str],
        *,
        has_acted: Callable[[], bool],
        manages_app: bool,
        repeats_report: bool,
    ) -> AsyncIterator[asyncio.Task[Baseline]]:
        """Wrap a verb, and yield the baseline task that it must await before it acts.

        A crash that the verb caused, or that made it fail, raises APP_CRASHED. An earlier one is appended to
        `reply_lines`, once for each caller unless `repeats_report` is set.
        """
        baseline_task = spawn(self.read_baseline(configured_app_id), "read the app's status")
        try:
            try:
                yield baseline_task
            except SimmuxError as error:
                app_id = (await baseline_task).app_id
                await self.read_status(app_id)
                if (crash := self._crashes.get(app_id)) is None or caller in crash.reported_to:
                    raise
                if error.reason == Reason.REASON_APP_CRASHED and error.metadata.get("app_id") == app_id:
                    crash.reported_to.add(caller)
                    raise
                raise self._create_error(error.message, crash, caller) from None
            baseline = await baseline_task
        finally:
            await cancel(baseline_task)
        if has_acted() and (status := await self._read_status_after_action(baseline, manages_app)):
            if (crash := self._crashes.get(baseline.app_id)) and crash is not baseline.crash:
                raise self._create_error("\n".join(reply_lines), crash, caller)
            if not manages_app and baseline.pid and status.state == AppState.APP_STATE_STOPPED:
                reply_lines.append(f"{baseline.app_id} is no longer running.")
        if baseline.crash and (repeats_report or caller not in baseline.crash.reported_to):
            reply_lines.append(f"Earlier, {self._report_crash(baseline.crash, caller)}")

    def _report_crash(self, crash: _Crash, caller: Caller) -> str:
        crash.reported_to.add(caller)
        return format_crash(crash.app_id, crash.report, self._actions.secrets)

    def _create_error(self, message: str, crash: _Crash, caller: Caller) -> SimmuxError:
        report = self._report_crash(crash, caller)
        return SimmuxError(Reason.REASON_APP_CRASHED, f"{message}\n{report}", RELAUNCH_REMEDY)

    async def _read_status_after_action(self, baseline: Baseline, manages_app: bool) -> AppStatus | None:
        def is_explained(status: AppStatus | None) -> bool:
            return manages_app or not (baseline.pid and status and status.state == AppState.APP_STATE_STOPPED)

        # A device logs a crash shortly after the process exits.
        return await read_until(lambda: self.read_status(baseline.app_id), is_explained, CRASH_LOG_DELAY_SECONDS)

    async def _check_user_app(self, app_id: str) -> bool:
        if app_id not in self._is_user_app:
            self._is_user_app[app_id] = any(app.id == app_id for app in await self._actions.list_apps())
        return self._is_user_app[app_id]
