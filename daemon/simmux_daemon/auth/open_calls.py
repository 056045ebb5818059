"""Tracks open calls, so that revocation, expiry and shutdown can cancel them with an error."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from simmux_daemon.auth.tokens import Grant, create_unauthenticated_error
from simmux_daemon.core.errors import SimmuxError, create_limit_error

MAX_OPEN_CALLS = 4096
# Timers pause during system sleep, whereas expiry uses the wall clock.
_EXPIRY_CHECK_SECONDS = 5.0


class _OpenCall:
    def __init__(self, grant: Grant) -> None:
        task = asyncio.current_task()
        assert task
        self.grant = grant
        self.task = task
        self.cause: SimmuxError | None = None
        self.timer: asyncio.TimerHandle | None = None

    def cancel(self, cause: SimmuxError) -> None:
        if self.cause is None:
            self.cause = cause
            self.task.cancel()

    def watch_expiry(self) -> None:
        if self.grant.is_expired:
            self.cancel(create_unauthenticated_error("The token has expired."))
        elif self.grant.expires_at is not None:
            delay = min(self.grant.expires_at - time.time(), _EXPIRY_CHECK_SECONDS)
            self.timer = asyncio.get_running_loop().call_later(delay, self.watch_expiry)


class OpenCalls:
    def __init__(self) -> None:
        self._calls: set[_OpenCall] = set()
        # If set, every new call fails with this error.
        self.rejection_error: SimmuxError | None = None

    def __len__(self) -> int:
        return len(self._calls)

    @contextmanager
    def track_call(self, grant: Grant) -> Iterator[None]:
        """Register the current task. If `cancel_calls` or expiry cancels it, raise the cause, not CancelledError."""
        if self.rejection_error:
            raise self.rejection_error
        if len(self._calls) >= MAX_OPEN_CALLS:
            remedy = "Cancel the streams that are not in use."
            raise create_limit_error("The number of open calls", MAX_OPEN_CALLS, remedy)
        call = _OpenCall(grant)
        self._calls.add(call)
        call.watch_expiry()
        try:
            yield
        except asyncio.CancelledError:
            if call.cause is None or call.task.uncancel():
                raise
            raise call.cause from None
        finally:
            self._calls.discard(call)
            if call.timer:
                call.timer.cancel()

    def cancel_calls(
        self, cause: SimmuxError, matches_grant: Callable[[Grant], bool] = lambda _: True
    ) -> set[asyncio.Task[object]]:
        """Cancel the calls for which `matches_grant` is true, except the current task's. Return their tasks."""
        calls = [call for call in self._calls if matches_grant(call.grant) and call.task is not asyncio.current_task()]
        for call in calls:
            call.cancel(cause)
        return {call.task for call in calls}
