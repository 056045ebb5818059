"""Collects each app's log into a bounded buffer, with one collector shared by all readers."""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from simmux.v1.action_pb2 import LogLine
from simmux_daemon.actions import validation
from simmux_daemon.core.errors import SimmuxError, create_limit_error
from simmux_daemon.core.tasks import Backoff, ChangeNotifier, cancel, enforce_timeout, run_all, spawn
from simmux_daemon.device.driver import Driver, create_action_error, create_not_installed_error

MAX_LINES = 10_000
MAX_BUFFERED_CHARACTERS = 4 * 2**20
MAX_LINE_CHARACTERS = 8192
MAX_TAG_CHARACTERS = 256
MAX_APPS = 8
START_TIMEOUT_SECONDS = 60.0
# Reading buffered lines never suspends, so a burst would block the event loop and stall video.
_LINES_PER_YIELD = 100


class AppLog:
    """One app's most recent lines. They are kept across app restarts and after collection stops."""

    def __init__(self, app_id: str, driver: Driver) -> None:
        self.app_id = app_id
        self.last_sequence = 0
        # The collector's last error, while it is retrying.
        self.problem: SimmuxError | None = None
        # Set once the log is permanently closed.
        self.close_error: SimmuxError | None = None
        self.changed = ChangeNotifier()
        self._driver = driver
        self._lines: deque[LogLine] = deque()
        self._character_count = 0
        self._subscribers: set[object] = set()
        self._collector: asyncio.Task[None] | None = None
        self._is_attached = False

    @property
    def is_collecting(self) -> bool:
        return bool(self._subscribers)

    def get_lines_after(self, sequence: int = 0) -> list[LogLine]:
        newest_first = itertools.islice(reversed(self._lines), max(0, self.last_sequence - sequence))
        return list(newest_first)[::-1]

    async def subscribe(self, subscriber: object) -> None:
        """Collect until `subscriber` unsubscribes. Return once the collector is attached, so that no line is missed."""
        self._subscribers.add(subscriber)
        if self._collector is None:
            self.problem, self._is_attached = None, False
            self._collector = spawn(self._collect_lines(), f"logs of {self.app_id}")
        collector = self._collector
        try:
            async with enforce_timeout(START_TIMEOUT_SECONDS, "Opening the device's log"):
                await self.changed.wait_until(
                    lambda: self._is_attached or self.problem or self._collector is not collector
                )
            if problem := self.close_error or (None if self._is_attached else self.problem):
                raise problem
        except BaseException:
            await self.unsubscribe(subscriber)
            raise

    async def unsubscribe(self, subscriber: object) -> None:
        self._subscribers.discard(subscriber)
        if not self._subscribers:
            collector, self._collector, self.problem = self._collector, None, None
            self.changed.notify_all()
            await cancel(collector)

    async def close(self, cause: SimmuxError) -> None:
        self.close_error = cause
        self._subscribers.clear()
        await self.unsubscribe(None)

    async def _collect_lines(self) -> None:
        backoff = Backoff()
        while True:
            started_at = time.monotonic()
            try:
                async with self._driver.follow_logs(self.app_id) as lines:
                    self.problem, self._is_attached = None, True
                    self.changed.notify_all()
                    async for line in lines:
                        self._append_line(line)
                        if line.sequence % _LINES_PER_YIELD == 0:
                            await asyncio.sleep(0)
                duration = time.monotonic() - started_at
                message = f"The device's log ended after {duration:.0f} s, so lines may be missing."
                self.problem = create_action_error(message)
            except SimmuxError as error:
                self.problem = error
            self.changed.notify_all()
            await backoff.wait()

    def _append_line(self, line: LogLine) -> None:
        self.last_sequence += 1
        line.sequence = self.last_sequence
        line.time.GetCurrentTime()
        line.message, line.tag = line.message[:MAX_LINE_CHARACTERS], line.tag[:MAX_TAG_CHARACTERS]
        # Store a copy: a protobuf message retains the memory of every value that was assigned to it.
        self._lines.append(LogLine.FromString(line.SerializeToString()))
        self._character_count += len(line.message)
        while len(self._lines) > MAX_LINES or self._character_count > MAX_BUFFERED_CHARACTERS:
            self._character_count -= len(self._lines.popleft().message)
        self.changed.notify_all()


class DeviceLogs:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._logs: dict[str, AppLog] = {}
        self._close_error: SimmuxError | None = None

    def get(self, app_id: str) -> AppLog | None:
        return self._logs.get(app_id)

    async def start(self, app_id: str) -> AppLog:
        """Collect until `stop` is called or the device stops."""
        log = await self._get_or_create_log(app_id)
        await log.subscribe(self)
        return log

    async def stop(self, app_id: str) -> None:
        """Undo `start`. Collection continues while `watch_log` has subscribers."""
        if log := self.get(app_id):
            await log.unsubscribe(self)

    @asynccontextmanager
    async def watch_log(self, app_id: str) -> AsyncIterator[AppLog]:
        log, watcher = await self._get_or_create_log(app_id), object()
        await log.subscribe(watcher)
        try:
            yield log
        finally:
            await log.unsubscribe(watcher)

    async def close(self, cause: SimmuxError) -> None:
        self._close_error = cause
        await run_all(*(log.close(cause) for log in self._logs.values()))

    async def _get_or_create_log(self, app_id: str) -> AppLog:
        app_id = validation.validate_app_id(app_id)
        # Without this check, a mistyped `app_id` would look like an app that logs nothing.
        if app_id not in self._logs and not await self._driver.is_installed(app_id):
            raise create_not_installed_error(app_id)
        if self._close_error:
            raise self._close_error
        if app_id not in self._logs and len(self._logs) >= MAX_APPS:
            idle_app_id = next((name for name, log in self._logs.items() if not log.is_collecting), None)
            if idle_app_id is None:
                remedy = "Stop collecting one."
                raise create_limit_error("The number of apps whose logs are collected", MAX_APPS, remedy)
            del self._logs[idle_app_id]
        return self._logs.setdefault(app_id, AppLog(app_id, self._driver))
