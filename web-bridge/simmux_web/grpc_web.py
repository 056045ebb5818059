"""The gRPC-Web protocol, binary and text."""

import asyncio
import base64
import binascii
import re
import struct
from itertools import islice

from aiohttp import hdrs, web

from simmux_web.access import get_authorization
from simmux_web.call_status import Aborted, create_limit_abort, create_malformed_abort
from simmux_web.calls import MAX_MESSAGE_BYTES, Handlers, iterate_requests, run_call

# Enough for the largest message in base64.
MAX_BODY_BYTES = MAX_MESSAGE_BYTES * 4 // 3 + 1024
MAX_BODY_MESSAGES = 1024
BODY_TIMEOUT_SECONDS = 60

_ENVELOPE = struct.Struct(">BI")
_MESSAGE, _TRAILERS = 0x00, 0x80
_CONTENT_TYPE = re.compile(r"application/grpc-web(-text)?(\+proto)?")
# A text body can be several base64 chunks, each with its own padding.
_BASE64_PIECE = re.compile(rb"[^=]+=*")


async def serve_grpc_web(handlers: Handlers, request: web.Request) -> web.StreamResponse:
    if not (content_type := _CONTENT_TYPE.fullmatch(request.content_type)):
        raise web.HTTPUnsupportedMediaType(
            text="This port speaks gRPC-Web: send application/grpc-web+proto or application/grpc-web-text."
        )
    is_text = bool(content_type[1])
    response = web.StreamResponse(
        headers={
            hdrs.CONTENT_TYPE: "application/grpc-web-text+proto" if is_text else "application/grpc-web+proto",
            hdrs.CACHE_CONTROL: "no-store, no-transform",
            "X-Accel-Buffering": "no",
        }
    )

    async def send(payload: bytes, flags: int = _MESSAGE) -> None:
        envelope = _ENVELOPE.pack(flags, len(payload)) + payload
        try:
            await response.prepare(request)
            await response.write(base64.b64encode(envelope) if is_text else envelope)
        except ConnectionError:
            # As in gRPC, a client disconnect cancels the handler.
            raise asyncio.CancelledError from None

    try:
        requests = iterate_requests(_parse_messages(await _read_body(request, is_text)))
        status = await run_call(handlers, request.path, _extract_metadata(request), requests, send)
    except Aborted as aborted:
        status = aborted.status
    await send(status.format_trailers(), _TRAILERS)
    return response


def _extract_metadata(request: web.Request) -> dict[str, str]:
    metadata = {key.lower(): value for key, value in request.headers.items()}
    metadata.pop("cookie", None)
    if credential := get_authorization(request):
        metadata["authorization"] = credential
    return metadata


async def read_with_timeout(request: web.Request) -> bytes:
    try:
        async with asyncio.timeout(BODY_TIMEOUT_SECONDS):
            return await request.read()
    except TimeoutError:
        raise web.HTTPRequestTimeout(text=f"The request's body took longer than {BODY_TIMEOUT_SECONDS} s.") from None


async def _read_body(request: web.Request, is_text: bool) -> bytes:
    try:
        body = await read_with_timeout(request)
        return _decode_base64(body.strip()) if is_text else body
    except web.HTTPRequestEntityTooLarge:
        raise _create_size_error() from None
    except binascii.Error:
        raise create_malformed_abort("The body of a grpc-web-text request is not base64.") from None


def _decode_base64(text: bytes) -> bytes:
    pieces = list(islice(_BASE64_PIECE.finditer(text), MAX_BODY_MESSAGES + 1))
    if len(pieces) > MAX_BODY_MESSAGES:
        raise _create_size_error()
    return b"".join(base64.b64decode(piece[0], validate=True) for piece in pieces)


def _parse_messages(body: bytes) -> list[bytes]:
    messages: list[bytes] = []
    offset = 0
    while offset < len(body):
        start = offset + _ENVELOPE.size
        if start > len(body):
            raise create_malformed_abort("The request ends inside an envelope's header.")
        flags, size = _ENVELOPE.unpack_from(body, offset)
        if flags != _MESSAGE:
            raise create_malformed_abort("A request envelope has flags set. Compression is not supported.")
        if size > MAX_MESSAGE_BYTES or len(messages) == MAX_BODY_MESSAGES:
            raise _create_size_error()
        if (offset := start + size) > len(body):
            raise create_malformed_abort("The request ends inside a message.")
        messages.append(body[start:offset])
    return messages


def _create_size_error() -> Aborted:
    return create_limit_abort(
        f"The request is over the limit of {MAX_MESSAGE_BYTES} bytes or {MAX_BODY_MESSAGES} messages.",
        "Stream large uploads over the WebSocket.",
    )
