"""Tracks when a streaming server is in use, and when one of its video streams fails."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.device.interfaces import DeviceBackend, FrameSink, FrameSource
from simmux_daemon.hosts.base import ObservedInput


class UsageTracker:
    def __init__(self, on_stream_failure: Callable[[], None]) -> None:
        self._on_stream_failure = on_stream_failure
        self._stream_count = 0
        self._last_used_at = time.monotonic()

    def record_use(self) -> None:
        self._last_used_at = time.monotonic()

    def track_backend(self, backend: DeviceBackend) -> DeviceBackend:
        source, sink = _TrackedSource(backend.source, self), ObservedInput(backend.input, self.record_use)
        return replace(backend, source=source, input=sink)

    async def run_stream(self, source: FrameSource, sink: FrameSink) -> None:
        self._stream_count += 1
        try:
            await source.stream(sink)
        except SimmuxError:
            self._on_stream_failure()
            raise
        finally:
            self._stream_count -= 1
            self.record_use()

    async def wait_until_idle(self, seconds: float) -> None:
        """Return once no stream has been open, and no use has been recorded, for `seconds`."""
        self.record_use()
        while (remaining := seconds if self._stream_count else self._last_used_at + seconds - time.monotonic()) > 0:
            await asyncio.sleep(remaining)


@dataclass(frozen=True)
class _TrackedSource:
    source: FrameSource
    tracker: UsageTracker

    async def stream(self, sink: FrameSink) -> None:
        await self.tracker.run_stream(self.source, sink)

    def request_keyframe(self) -> None:
        self.source.request_keyframe()

    async def check_liveness(self) -> None:
        await self.source.check_liveness()

    async def capture_screenshot(self) -> bytes | None:
        return await self.source.capture_screenshot()
