"""Keeps worker threads from delaying the event loop. Only Linux has per-thread policies; a sandbox may deny them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

BACKGROUND_NICENESS = 5


def lower_thread_priority() -> None:
    """Lower the priority of the calling thread permanently."""
    _set_preemption(False)
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(BACKGROUND_NICENESS)


@contextmanager
def disable_preemption_for_new_threads() -> Iterator[None]:
    was_changed = _set_preemption(False)
    try:
        yield
    finally:
        if was_changed:
            _set_preemption(True)


def _set_preemption(is_preempting: bool) -> bool:
    """Set whether this thread preempts another when it wakes. A policy that the user has set is not changed."""
    if sys.platform == "linux":
        old_policy, new_policy = (os.SCHED_BATCH, os.SCHED_OTHER) if is_preempting else (os.SCHED_OTHER, os.SCHED_BATCH)
        with suppress(OSError):
            if os.sched_getscheduler(0) == old_policy:
                os.sched_setscheduler(0, new_policy, os.sched_param(0))
                return True
    return False
