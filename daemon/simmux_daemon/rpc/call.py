"""The context that a servicer method receives with its request.

A servicer is a plain class with one method per RPC, named after it, and a `service` attribute with the
service's full name. The token and scope are checked before a method runs. A method fails by raising SimmuxError.

    async def Unary(self, request: Request, call: Call) -> Response
    async def ServerStream(self, request: Request, call: Call) -> None        # await call.send(response)
    async def ClientStream(self, requests: AsyncIterator[Request], call: Call) -> Response
    async def Bidirectional(self, requests: AsyncIterator[Request], call: Call) -> None
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from google.protobuf.message import Message

from simmux.v1.device_pb2 import Progress
from simmux_daemon.auth.caller import Caller
from simmux_daemon.auth.tokens import Grant
from simmux_daemon.core.errors import create_invalid_error
from simmux_daemon.core.tasks import cancel, enforce_timeout

FIRST_REQUEST_TIMEOUT_SECONDS = 30.0


@dataclass(frozen=True)
class Call:
    caller: Caller
    grant: Grant
    # Accepts a message or its serialized bytes. Await each call before the next.
    send: Callable[[Message | bytes], Awaitable[None]]

    async def run_with_responses[T](self, work: Callable[[Callable[[Message], None]], Awaitable[T]]) -> T:
        """Run `work` with a non-blocking callback, and send each response that it passes to the callback."""
        responses: asyncio.Queue[Message] = asyncio.Queue()

        def enqueue_response(response: Message) -> None:
            # Shielded work, such as a boot, can report progress after the call has ended.
            with suppress(asyncio.QueueShutDown):
                responses.put_nowait(response)

        task = asyncio.ensure_future(work(enqueue_response))
        task.add_done_callback(lambda _: responses.shutdown())
        try:
            with suppress(asyncio.QueueShutDown):
                while True:
                    await self.send(await responses.get())
            return task.result()
        finally:
            await cancel(task)

    async def run_with_progress[T](
        self, work: Callable[[Callable[[Progress], None]], Awaitable[T]], response_type: Callable[..., Message]
    ) -> T:
        """Run `work`, and send each `Progress` that it reports in a `response_type`."""
        return await self.run_with_responses(lambda send: work(lambda progress: send(response_type(progress=progress))))


async def read_first_request[T](requests: AsyncIterator[T], rpc: str) -> T:
    async with enforce_timeout(FIRST_REQUEST_TIMEOUT_SECONDS, f"Waiting for the first request of {rpc}"):
        if (first := await anext(requests, None)) is None:
            raise create_invalid_error(f"{rpc} needs at least one request.")
    return first
