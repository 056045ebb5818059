"""serve-emu's video: one encoder for all of a device's viewers, restarted for each keyframe request."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from simmux_daemon.demo.adbd.scrcpy import REPEAT_INTERVALS
from simmux_daemon.demo.rendering.capture import Capture, FrameStream
from simmux_daemon.demo.rendering.encoder import AccessUnit, Encoder

# The minimum interval between encoder restarts.
COOL_DOWN_SECONDS = 1.5
MAX_UNSENT_BYTES = 512 << 10


class _Viewer:
    def __init__(self) -> None:
        self.queue: asyncio.Queue[AccessUnit] = asyncio.Queue()
        self.unsent_bytes = 0
        self.needs_keyframe = True


class EmuVideo:
    def __init__(self, capture: Capture, cool_down: float) -> None:
        self.capture, self._cool_down = capture, cool_down
        self.viewers: set[_Viewer] = set()
        self.last_frame_at: float | None = None
        self._frames, self._encoder = FrameStream(capture, REPEAT_INTERVALS), Encoder(capture.settings, "baseline")
        self._encode_task: asyncio.Task[None] | None = None
        self._restarted_at = -math.inf
        self._restart_timer: asyncio.TimerHandle | None = None

    def request_keyframe(self) -> None:
        """Requests during the cool-down are coalesced into one restart at its end."""
        delay = self._restarted_at + self._cool_down - time.monotonic()
        if delay <= 0:
            self._restart_encoder()
        elif self._restart_timer is None:
            self._restart_timer = asyncio.get_running_loop().call_later(delay, self._restart_encoder)

    def _restart_encoder(self) -> None:
        if self._restart_timer:
            self._restart_timer.cancel()
        self._restart_timer, self._restarted_at = None, time.monotonic()
        self._encoder.restart()
        self._frames.repeat_frame()

    async def stream_access_units(self) -> AsyncGenerator[AccessUnit]:
        """Yield access units from the next keyframe until the phone shuts down."""
        viewer = _Viewer()
        self.viewers.add(viewer)
        if self._encode_task is None or self._encode_task.done():
            self._restart_encoder()
            self._encode_task = asyncio.create_task(self._encode_frames())
        else:
            self.request_keyframe()
        try:
            while True:
                unit = await viewer.queue.get()
                viewer.unsent_bytes -= len(unit.data)
                yield unit
        except asyncio.QueueShutDown:
            return
        finally:
            self.viewers.discard(viewer)
            if self._encode_task and not self.viewers:
                self._encode_task.cancel()
                self._encode_task = None

    async def _encode_frames(self) -> None:
        async with aclosing(self._encoder.stream_access_units(self._frames)) as units:
            async for unit in units:
                self.last_frame_at = time.time()
                for viewer in self.viewers:
                    if viewer.unsent_bytes > MAX_UNSENT_BYTES:
                        viewer.needs_keyframe = True
                        self.request_keyframe()
                    elif unit.keyframe or not viewer.needs_keyframe:
                        viewer.needs_keyframe = False
                        viewer.unsent_bytes += len(unit.data)
                        viewer.queue.put_nowait(unit)
        for viewer in self.viewers:
            viewer.queue.shutdown()
