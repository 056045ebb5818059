"""Runs one gRPC handler in process, whichever transport carries the call."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from typing import Any, NoReturn

import grpc
from google.protobuf.message import DecodeError

from simmux.v1.errors_pb2 import Reason
from simmux_web.call_status import OK, Aborted, CallStatus, Metadata, create_abort, create_malformed_abort

MAX_MESSAGE_BYTES = 4 * 1024 * 1024

# grpcio's type stubs describe only blocking handlers, so the values are untyped.
Handlers = Mapping[str, Any]
Send = Callable[[bytes], Awaitable[None]]

log = logging.getLogger(__name__)

_SECONDS_PER_UNIT = {"H": 3600, "M": 60, "S": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9}
_TIMEOUT = re.compile(r"([0-9]{1,10})([HMSmun])")


class Context:
    """The part of grpc.aio.ServicerContext that handlers use."""

    def __init__(self, metadata: Metadata, serialize: Callable[[object], bytes], send: Send) -> None:
        self._metadata, self._serialize, self._send = metadata, serialize, send

    def invocation_metadata(self) -> Metadata:
        return self._metadata

    async def send_initial_metadata(self, metadata: Metadata) -> None:
        """Do nothing: the transports send their own headers only."""

    # Not a coroutine, to save an allocation for each frame of each viewer.
    def write(self, message: object) -> Awaitable[None]:
        return self._send(self._serialize(message))

    async def abort(
        self, code: grpc.StatusCode, details: str = "", trailing_metadata: Iterable[tuple[str, str | bytes]] = ()
    ) -> NoReturn:
        raise Aborted(code, details, trailing_metadata)


async def run_call(
    handlers: Handlers, path: str, metadata: Mapping[str, str], requests: AsyncIterator[bytes], send: Send
) -> CallStatus:
    """Run the handler for `path`, passing each serialized response to `send`. Cancelling the task cancels the call."""
    try:
        async with asyncio.timeout(_parse_timeout(metadata)):
            await _invoke_handler(_find_handler(handlers, path), tuple(metadata.items()), requests, send)
    except Aborted as aborted:
        return aborted.status
    except DecodeError:
        return create_malformed_abort("The request is not a valid message of this method's type.").status
    except TimeoutError:
        return create_abort(grpc.StatusCode.DEADLINE_EXCEEDED, Reason.REASON_TIMED_OUT, "The deadline passed.").status
    except Exception:
        log.exception("%s crashed", path)
        return create_abort(
            grpc.StatusCode.INTERNAL, Reason.REASON_INTERNAL, "The call failed inside the daemon."
        ).status
    return OK


async def iterate_requests(requests: Iterable[bytes]) -> AsyncIterator[bytes]:
    for request in requests:
        yield request


def _find_handler(handlers: Handlers, path: str) -> Any:
    if path not in handlers:
        raise create_abort(
            grpc.StatusCode.UNIMPLEMENTED,
            Reason.REASON_VERSION_MISMATCH,
            f"This daemon has no method {path[:200]}.",
            "The client and the daemon may be different versions of simmux. Upgrade the older one.",
        )
    return handlers[path]


def _parse_timeout(metadata: Mapping[str, str]) -> float | None:
    if "grpc-timeout" not in metadata:
        return None
    if not (match := _TIMEOUT.fullmatch(metadata["grpc-timeout"])):
        raise create_malformed_abort("grpc-timeout must be digits and a unit, such as 500m.")
    return int(match[1]) * _SECONDS_PER_UNIT[match[2]]


async def _invoke_handler(handler: Any, metadata: Metadata, requests: AsyncIterator[bytes], send: Send) -> None:
    context = Context(metadata, handler.response_serializer, send)
    messages = _RequestIterator(requests, handler.request_deserializer)
    method = handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream
    response = await method(messages if handler.request_streaming else await _read_single_request(messages), context)
    if not handler.response_streaming:
        await context.write(response)


class _RequestIterator:
    """Deserializes requests. Unlike an async generator, it remains usable after a cancelled read."""

    def __init__(self, requests: AsyncIterator[bytes], parse: Callable[[bytes], object]) -> None:
        self._requests, self._parse = requests, parse

    def __aiter__(self) -> _RequestIterator:
        return self

    async def __anext__(self) -> object:
        return self._parse(await self._requests.__anext__())


async def _read_single_request(messages: AsyncIterator[object]) -> object:
    request = await anext(messages, None)
    if request is None or await anext(messages, None) is not None:
        raise create_malformed_abort("This method takes exactly one request message.")
    return request
