"""Loaded into the daemon under test, through PYTHONPATH."""

import asyncio
import signal
import time

# SIGUSR1 moves the wall clock ten minutes on, and not the monotonic one: as sleep does.
_real_time, _jumps = time.time, []
time.time = lambda: _real_time() + 600 * len(_jumps)
signal.signal(signal.SIGUSR1, lambda *_: _jumps.append(1))


def _print_tasks(*_):
    print("tasks:", *sorted(task.get_coro().__qualname__ for task in asyncio.all_tasks()), flush=True)


signal.signal(signal.SIGUSR2, _print_tasks)
