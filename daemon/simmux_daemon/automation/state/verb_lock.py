"""Mutual exclusion for the verbs that change one device."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from simmux_daemon.auth.caller import Caller
from simmux_daemon.automation.state.timeouts import AutomationTimeouts
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import enforce_timeout


class VerbLock:
    def __init__(self, timeouts: AutomationTimeouts) -> None:
        self._timeouts = timeouts
        self._lock = asyncio.Lock()
        self._owner_name = ""
        # The cause of the device's shutdown, or None while it runs.
        self.close_error: SimmuxError | None = None

    @asynccontextmanager
    async def acquire(self, caller: Caller) -> AsyncIterator[None]:
        async with enforce_timeout(self._timeouts.lock_wait, f"Waiting for {self._owner_name} to finish a verb"):
            await self._lock.acquire()
        self._owner_name = caller.name
        try:
            yield
        finally:
            self._lock.release()

    async def wait_for_own_verb(self, caller: Caller) -> None:
        """Return once the verb that `caller` is running, if any, has ended."""
        if self._lock.locked() and self.is_last_owner(caller):
            async with self.acquire(caller):
                pass

    def is_last_owner(self, caller: Caller) -> bool:
        return self._owner_name == caller.name

    def close(self, cause: SimmuxError) -> None:
        self.close_error = cause
