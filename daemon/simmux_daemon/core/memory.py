"""Returns free heap memory to the operating system."""

import asyncio
import ctypes
import platform

TRIM_SECONDS = 20.0
_M_ARENA_MAX = -8


async def trim_heap_periodically() -> None:
    """Call malloc_trim at intervals: glibc otherwise retains the peak allocation indefinitely."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        # Each encoder thread would otherwise get its own arena, whose top malloc_trim does not release.
        libc.mallopt(_M_ARENA_MAX, 1)
        while True:
            await asyncio.sleep(TRIM_SECONDS)
            await asyncio.to_thread(libc.malloc_trim, 0)
