"""Runs a resource while it has users, and for `linger` seconds longer, because users often return immediately."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class RefCounter:
    def __init__(self, start: Callable[[], None], stop: Callable[[], None], linger: float) -> None:
        self._start, self._stop, self._linger = start, stop, linger
        self._user_count = 0
        self._is_closed = False
        self._timer: asyncio.TimerHandle | None = None
        self.is_running = False

    def acquire(self) -> None:
        self._user_count += 1
        if self._timer:
            self._timer.cancel()
        if not self.is_running and not self._is_closed:
            self.is_running = True
            self._start()

    def release(self) -> None:
        self._user_count -= 1
        if self.is_running and not self._user_count:
            self._timer = asyncio.get_running_loop().call_later(self._linger, self.stop)

    @contextmanager
    def hold_reference(self) -> Iterator[None]:
        self.acquire()
        try:
            yield
        finally:
            self.release()

    def close(self) -> None:
        self._is_closed = True
        self.stop()

    def stop(self) -> None:
        """Stop now, regardless of the user count. The next `acquire` restarts the resource."""
        if self._timer:
            self._timer.cancel()
        if self.is_running:
            self.is_running = False
            self._stop()
