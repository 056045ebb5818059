import asyncio

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import run_all
from tests.harness import expect_error


async def test_run_all_returns_results_in_argument_order():
    future = asyncio.get_running_loop().create_future()

    async def resolve_future():
        future.set_result("first")
        return "second"

    assert await run_all(future, resolve_future()) == ["first", "second"]
    assert await run_all() == []


async def test_run_all_cancels_siblings_and_raises_unwrapped_error():
    error, finished = SimmuxError(Reason.REASON_ACTION_FAILED, "The command failed."), []

    async def block_forever():
        try:
            await asyncio.Future()
        finally:
            finished.append("sibling")

    async def raise_error():
        raise error

    assert await expect_error(run_all(block_forever(), raise_error())) is error
    assert finished == ["sibling"]
