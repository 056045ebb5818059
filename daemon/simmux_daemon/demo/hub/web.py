"""HTTP, SSE and WebSocket helpers that the routes share."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import NoReturn

from aiohttp import web

from simmux_daemon.demo.model.phone import Phone

Json = dict[str, object]
SOCKETS = web.AppKey("sockets", set[web.WebSocketResponse])


class HttpError(Exception):
    """Ends a request with a JSON response."""

    def __init__(self, status: int, **body: object) -> None:
        self.status, self.body = status, body


def parse_json_object(text: str | bytes) -> Json | None:
    try:
        parsed = json.loads(text)
    except ValueError, RecursionError:
        return None
    return parsed if isinstance(parsed, dict) else None


async def read_json_body(request: web.Request) -> Json:
    """Return an empty dict unless the body is a JSON object."""
    return parse_json_object(await request.read()) or {}


def drop_connection(request: web.Request) -> NoReturn:
    if request.transport:
        request.transport.abort()
    raise asyncio.CancelledError


async def open_stream(request: web.Request, content_type: str) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": content_type, "Cache-Control": "no-cache, no-store"})
    await response.prepare(request)
    return response


async def open_event_stream(request: web.Request) -> web.StreamResponse:
    response = await open_stream(request, "text/event-stream")
    await response.write(b":\n\n")
    return response


async def send_event(response: web.StreamResponse, data: object, name: str = "") -> None:
    await response.write(((f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n").encode())


async def open_socket(request: web.Request, max_message: int = 4 << 20) -> web.WebSocketResponse:
    """Accept a WebSocket, echoing a token subprotocol. A client that sends no pong within 10 s is dropped."""
    offered = [name.strip() for name in request.headers.get("Sec-WebSocket-Protocol", "").split(",")]
    socket = web.WebSocketResponse(protocols=offered, heartbeat=20, max_msg_size=max_message, compress=False, timeout=1)
    await socket.prepare(request)
    sockets, handler = request.app[SOCKETS], asyncio.current_task()
    assert handler is not None
    sockets.add(socket)
    handler.add_done_callback(lambda _: sockets.discard(socket))
    return socket


@asynccontextmanager
async def run_concurrently(coroutine: Coroutine[object, object, object]) -> AsyncIterator[None]:
    """Run `coroutine` until the block exits or the client disconnects."""

    def raise_unexpected_error(task: asyncio.Task[object]) -> None:
        if not task.cancelled() and not isinstance(task.exception(), ConnectionError):
            task.result()

    task = asyncio.create_task(coroutine)
    task.add_done_callback(raise_unexpected_error)
    try:
        yield
    finally:
        task.cancel()


async def watch_value(phone: Phone, read: Callable[[], Json]) -> AsyncIterator[Json]:
    """Yield `read()` now and after each change, until the phone shuts down."""
    last = None
    with phone.changes.subscribe() as changed:
        while phone.booted:
            changed.clear()
            if (value := read()) != last:
                yield (last := value)
            await changed.wait()
