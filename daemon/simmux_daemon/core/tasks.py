"""asyncio utilities."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from simmux_daemon.core.errors import Reason, SimmuxError

log = logging.getLogger(__name__)
_background_tasks: set[asyncio.Task[Any]] = set()


def spawn[T](coroutine: Coroutine[Any, Any, T], name: str) -> asyncio.Task[T]:
    """Start a task that is not garbage-collected while it runs, and whose unexpected exception is logged."""
    task = asyncio.create_task(coroutine, name=name)
    _background_tasks.add(task)
    task.add_done_callback(_handle_task_done)
    return task


async def run_shielded[T](coroutine: Coroutine[Any, Any, T], name: str) -> T:
    """Run `coroutine` to completion even if the caller is cancelled."""
    return await asyncio.shield(spawn(coroutine, name))


def _handle_task_done(task: asyncio.Task[Any]) -> None:
    _background_tasks.discard(task)
    _consume_result(task)
    if not task.cancelled() and (error := task.exception()) and not isinstance(error, SimmuxError):
        log.error("%s crashed", task.get_name(), exc_info=error)


def _consume_result(task: asyncio.Task[Any]) -> None:
    """Retrieve the result: until then a cancelled task retains its stack frames, which can reference an encoder."""
    with suppress(asyncio.CancelledError):
        task.exception()


async def cancel(*tasks: asyncio.Task[Any] | None) -> None:
    """Cancel `tasks` and wait until they have finished."""
    for task in filter(None, tasks):
        # Includes a task that has just failed, whose exception the caller no longer needs.
        task.add_done_callback(_consume_result)
    if running := [task for task in tasks if task and not task.done()]:
        for task in running:
            task.cancel()
        await asyncio.wait(running)


async def run_all[T](*awaitables: Awaitable[T]) -> list[T]:
    """Run `awaitables` concurrently. The first failure cancels the others and is raised without an ExceptionGroup."""

    async def run_one(awaitable: Awaitable[T]) -> T:
        return await awaitable

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(item if asyncio.iscoroutine(item) else run_one(item)) for item in awaitables]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]


async def race(*coroutines: Coroutine[object, object, object]) -> None:
    """Run `coroutines` until the first finishes, cancel the others, and raise the first exception, if any."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    for task in tasks:
        # If `race` is cancelled during cleanup, nothing else retrieves their results.
        task.add_done_callback(_consume_result)
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await cancel(*tasks)
        failures = [task.exception() for task in tasks if task.done() and not task.cancelled()]
    for failure in failures:
        if failure:
            raise failure


@asynccontextmanager
async def enforce_timeout(
    seconds: float, operation: str, remedy: str = "", reason: Reason.ValueType = Reason.REASON_TIMED_OUT
) -> AsyncIterator[None]:
    """Cancel the block after `seconds`, and raise a SimmuxError that names `operation`."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise SimmuxError(reason, f"{operation} took longer than {seconds:g} s.", remedy) from None


@asynccontextmanager
async def suppress_timeout(seconds: float | None) -> AsyncIterator[None]:
    """Cancel the block after `seconds`, without raising."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            yield


class ChangeNotifier:
    """Wakes all tasks that wait for a state change."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def notify_all(self) -> None:
        event, self._event = self._event, asyncio.Event()
        event.set()

    async def wait(self) -> None:
        await self._event.wait()

    async def wait_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self.wait()

    async def watch_values[T](self, read: Callable[[], T]) -> AsyncIterator[T]:
        """Yield `read()` now and after each change of its value. A slow consumer gets only the latest value."""
        last_value = read()
        yield last_value
        while True:
            while (value := read()) == last_value:
                await self.wait()
            last_value = value
            yield last_value


class Backoff:
    """Exponential backoff. The delay resets after an attempt that lasted `reset_after` seconds."""

    def __init__(self, initial_delay: float = 0.1, max_delay: float = 5.0, reset_after: float = 10.0) -> None:
        self._initial_delay, self._max_delay, self._reset_after = initial_delay, max_delay, reset_after
        self._delay = initial_delay
        self._attempt_started_at = time.monotonic()

    async def wait(self) -> None:
        if time.monotonic() - self._attempt_started_at >= self._reset_after:
            self._delay = self._initial_delay
        await asyncio.sleep(self._delay)
        self._delay = min(self._delay * 2, self._max_delay)
        self._attempt_started_at = time.monotonic()
