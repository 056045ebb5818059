"""Polls for a change, which a device applies some time after its command has returned."""

import asyncio
import time
from collections.abc import Awaitable, Callable

_INITIAL_DELAY_SECONDS = 0.05
_MAX_DELAY_SECONDS = 0.5


async def read_until[T](read: Callable[[], Awaitable[T]], is_expected: Callable[[T], object], timeout: float) -> T:
    """Return the first value for which `is_expected` is true, or that of a read that started after `timeout`."""
    deadline, delay = time.monotonic() + timeout, _INITIAL_DELAY_SECONDS
    while True:
        is_last_read = time.monotonic() >= deadline
        if is_expected(value := await read()) or is_last_read:
            return value
        await asyncio.sleep(min(delay, deadline - time.monotonic()))
        delay = min(delay * 2, _MAX_DELAY_SECONDS)
