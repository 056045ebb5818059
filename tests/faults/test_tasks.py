import asyncio
import gc
import weakref

import pytest

from simmux_daemon.core.tasks import cancel, spawn


class Owner:
    def __init__(self, start):
        self.task = start(self._run())

    async def _run(self):
        await asyncio.Future()


@pytest.mark.parametrize("start", [lambda coroutine: spawn(coroutine, "owner"), asyncio.create_task])
async def test_cancelled_task_frees_its_owner_without_garbage_collection(start):
    gc.disable()
    try:
        owner = Owner(start)
        await asyncio.sleep(0)
        await cancel(owner.task)
        reference = weakref.ref(owner)
        del owner
        assert reference() is None
    finally:
        gc.enable()
