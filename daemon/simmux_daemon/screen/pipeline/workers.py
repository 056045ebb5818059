"""The thread pool for decoding and encoding, and the CPU budget for renditions."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from simmux_daemon.core.scheduling import lower_thread_priority

_CORES = os.process_cpu_count() or 2
# Shared by all renditions of all devices. The simulators need the remaining cores.
MAX_RENDITION_CORES = min(4.0, _CORES / 2)
WORKERS = min(8, _CORES + 1)
GENERAL_THREADS = min(32, _CORES + 4)

# Separate from asyncio's default executor, where video would delay DNS lookups and file writes.
_pool = ThreadPoolExecutor(WORKERS, thread_name_prefix="video", initializer=lower_thread_priority)


def start_threads() -> None:
    """Start all threads of this pool and of asyncio's, which would otherwise grow at each new load peak."""
    general = ThreadPoolExecutor(GENERAL_THREADS, thread_name_prefix="general")
    asyncio.get_running_loop().set_default_executor(general)
    all_started = threading.Barrier(WORKERS + GENERAL_THREADS)
    for pool in [_pool] * WORKERS + [general] * GENERAL_THREADS:
        pool.submit(all_started.wait)


def run_in_worker[T](function: Callable[[], T]) -> asyncio.Future[T]:
    return asyncio.get_running_loop().run_in_executor(_pool, function)


class CpuBudget:
    """Limits the callers' average CPU use to `cores`, by delaying each caller in proportion to the CPU time used."""

    def __init__(self, cores: float) -> None:
        self._cores = cores
        self._available_at = 0.0

    async def run[T](self, function: Callable[[], T]) -> tuple[T, float]:
        """Return the result of `function`, and the monotonic time before which the caller must not run again."""

        def run_timed() -> tuple[T, float]:
            start_cpu_seconds = time.thread_time()
            return function(), time.thread_time() - start_cpu_seconds

        started_at = time.monotonic()
        result, cpu_seconds = await run_in_worker(run_timed)
        self._available_at = max(self._available_at, started_at) + cpu_seconds / self._cores
        return result, self._available_at


RENDITION_BUDGET = CpuBudget(MAX_RENDITION_CORES)
