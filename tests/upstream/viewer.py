"""A gRPC client that collects a Watch stream."""

import asyncio
from contextlib import asynccontextmanager

from simmux.v1.screen_pb2 import WatchRequest
from simmux_daemon.core.tasks import cancel
from tests.harness import wait_until_async


class Viewer:
    def __init__(self):
        self.frames, self.formats, self.states = [], [], []

    async def read(self, client, device):
        async with client.stream(client.screen_service.Watch(WatchRequest(device=device))) as responses:
            async for response in responses:
                if response.HasField("frame"):
                    self.frames.append(response.frame.data)
                elif response.HasField("format"):
                    self.formats.append(response.format)
                else:
                    self.states.append(response.status.state)

    async def wait_until(self, condition):
        await wait_until_async(condition, interval=0.002)

    async def wait_for_frames(self, count):
        await self.wait_until(lambda: len(self.frames) >= count)
        return self.frames


@asynccontextmanager
async def open_viewer(client, device):
    viewer = Viewer()
    task = asyncio.create_task(viewer.read(client, device))
    try:
        yield viewer
    finally:
        await cancel(task)
        if not task.cancelled():
            viewer.end = task.exception()
