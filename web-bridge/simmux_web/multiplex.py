"""Many gRPC calls of any kind on one WebSocket. docs/web.md gives the framing."""

import asyncio
import contextlib
import socket
import struct
from collections import deque
from collections.abc import Callable
from functools import partial

from aiohttp import WSCloseCode, WSMsgType, web

from simmux_web.call_status import CallStatus, create_limit_abort
from simmux_web.calls import MAX_MESSAGE_BYTES, Handlers, run_call

OPEN, MESSAGE, END, CANCEL, CREDIT, PING = range(1, 7)

MAX_STREAMS_PER_SOCKET = 128
MAX_OPEN_BYTES = 8 * 1024
# A client must stop sending while this many request bytes of a stream are uncredited.
REQUEST_WINDOW_BYTES = 1024 * 1024
# The ping interval. A client that is silent for a whole interval is disconnected.
HEARTBEAT_SECONDS = 30.0

_CREDIT_STEP_BYTES = REQUEST_WINDOW_BYTES // 8
# A small kernel buffer keeps the queue in this process, where a slow viewer can skip frames.
_UNSENT_KERNEL_BYTES = 64 * 1024

_PREFIX = struct.Struct(">BI")
_PREFIX_BYTES = _PREFIX.size
# Each packs a WebSocket frame header of one length class, followed by the kind and stream id.
_pack_short, _pack_medium, _pack_long = (struct.Struct(f">BB{length}BI").pack for length in ("", "H", "Q"))
_FINAL_BINARY = 0x82
_PING_FRAME = b"\x89\x00"


class _ProtocolError(Exception):
    """A framing violation by the client, which closes the socket."""


class _RequestQueue:
    """The requests of one stream that its handler has not read yet."""

    def __init__(self, credit: Callable[[bytes], object]) -> None:
        self._credit = credit
        self._loop = asyncio.get_running_loop()
        self._messages: deque[bytes] = deque()
        self._reader: asyncio.Future[None] | None = None
        self._unread_bytes = 0
        self._uncredited_bytes = 0
        self._is_ended = False

    def put(self, message: bytes) -> None:
        if self._is_ended:
            raise _ProtocolError("MESSAGE after END.")
        if self._unread_bytes >= REQUEST_WINDOW_BYTES:
            raise _ProtocolError(f"Over {REQUEST_WINDOW_BYTES} bytes of requests were sent without CREDIT.")
        self._unread_bytes += _PREFIX_BYTES + len(message)
        self._messages.append(message)
        self._wake_reader()

    def end(self) -> None:
        self._is_ended = True
        self._wake_reader()

    def _wake_reader(self) -> None:
        if self._reader and not self._reader.done():
            self._reader.set_result(None)

    def __aiter__(self) -> _RequestQueue:
        return self

    async def __anext__(self) -> bytes:
        while not self._messages:
            if self._is_ended:
                raise StopAsyncIteration
            self._reader = self._loop.create_future()
            await self._reader
        message = self._messages.popleft()
        size = _PREFIX_BYTES + len(message)
        self._unread_bytes -= size
        self._uncredited_bytes += size
        if self._uncredited_bytes >= _CREDIT_STEP_BYTES:
            self._credit(self._uncredited_bytes.to_bytes(4))
            self._uncredited_bytes = 0
        return message


class Multiplexer:
    def __init__(self, handlers: Handlers, request: web.Request, authorization: str) -> None:
        if request.transport is None:
            raise asyncio.CancelledError
        self._handlers, self._request, self._authorization = handlers, request, authorization
        self._transport, self._protocol = request.transport, request.protocol
        self._streams: dict[int, tuple[_RequestQueue, asyncio.Task[None]]] = {}
        self._has_received = True
        self._drain_task: asyncio.Task[None] | None = None
        self._socket = web.WebSocketResponse(
            autoping=False, compress=False, max_msg_size=_PREFIX_BYTES + MAX_MESSAGE_BYTES + 1, timeout=1
        )

    async def serve(self) -> web.StreamResponse:
        await self._socket.prepare(self._request)
        if hasattr(socket, "TCP_NOTSENT_LOWAT"):
            with contextlib.suppress(OSError):
                tcp = self._transport.get_extra_info("socket")
                tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT_KERNEL_BYTES)
        heartbeat = asyncio.create_task(self._drop_when_silent())
        try:
            await self._read_messages()
        except _ProtocolError as error:
            await self.close(WSCloseCode.PROTOCOL_ERROR, str(error))
        except ConnectionError:
            pass  # The client disconnected before the pong.
        finally:
            heartbeat.cancel()
            if tasks := [task for _, task in self._streams.values()]:
                self._cancel_calls()
                await asyncio.wait(tasks)
        return self._socket

    async def close(self, code: int, reason: str) -> None:
        self._cancel_calls()
        if self._socket.prepared:
            await self._socket.close(code=code, message=reason.encode(), drain=False)

    def _cancel_calls(self) -> None:
        for _, task in self._streams.values():
            if not task.cancelling():
                task.cancel()

    async def _drop_when_silent(self) -> None:
        """Replace aiohttp's heartbeat, which would reschedule a timer at every acknowledgement."""
        await asyncio.sleep(HEARTBEAT_SECONDS)
        while self._has_received and not self._transport.is_closing():
            self._has_received = False
            self._transport.write(_PING_FRAME)
            await asyncio.sleep(HEARTBEAT_SECONDS)
        self._transport.abort()

    async def _read_messages(self) -> None:
        while True:
            frame_type, data, _ = await self._socket.receive()
            self._has_received = True
            if frame_type is WSMsgType.BINARY and len(data) >= _PREFIX_BYTES:
                kind, stream_id = _PREFIX.unpack_from(data)
                if kind == OPEN:
                    await self._open_stream(stream_id, data[_PREFIX_BYTES:])
                else:
                    self._dispatch_message(kind, stream_id, data[_PREFIX_BYTES:])
            elif frame_type in (WSMsgType.BINARY, WSMsgType.TEXT):
                raise _ProtocolError("Each message is binary, and starts with a kind and a stream id.")
            elif frame_type is WSMsgType.PING:
                await self._socket.pong(data)
            elif frame_type is not WSMsgType.PONG:
                return

    def _dispatch_message(self, kind: int, stream_id: int, payload: bytes) -> None:
        if kind == PING:
            # On a congested socket the client is already receiving data.
            if not self._protocol.writing_paused:
                self._write_message(PING, stream_id, b"")
        elif kind not in (MESSAGE, END, CANCEL):
            raise _ProtocolError(f"Unknown kind {kind}.")
        elif stream := self._streams.get(stream_id):  # Otherwise the message raced with the stream's END.
            requests, task = stream
            if kind == MESSAGE:
                requests.put(payload)
            elif kind == END:
                requests.end()
            elif not task.cancelling():
                task.cancel()

    async def _open_stream(self, stream_id: int, open_payload: bytes) -> None:
        if stream_id in self._streams:
            raise _ProtocolError(f"Stream {stream_id} is already open.")
        path, metadata = _parse_open_payload(open_payload)
        if len(self._streams) >= MAX_STREAMS_PER_SOCKET:
            limit = f"This socket is at its limit of {MAX_STREAMS_PER_SOCKET} streams."
            await self._end_stream(stream_id, create_limit_abort(limit, "End a call, or open another socket.").status)
            return
        metadata["authorization"] = self._authorization
        requests = _RequestQueue(partial(self._write_message, CREDIT, stream_id))
        task = asyncio.create_task(self._run_stream(stream_id, path, metadata, requests), name=f"websocket {path}")
        task.add_done_callback(lambda _: self._streams.pop(stream_id))
        self._streams[stream_id] = requests, task

    async def _run_stream(self, stream_id: int, path: str, metadata: dict[str, str], requests: _RequestQueue) -> None:
        send = partial(self._send_message, MESSAGE, stream_id)
        await self._end_stream(stream_id, await run_call(self._handlers, path, metadata, requests, send))

    async def _end_stream(self, stream_id: int, status: CallStatus) -> None:
        await self._send_message(END, stream_id, status.format_trailers())

    async def _send_message(self, kind: int, stream_id: int, payload: bytes) -> None:
        if not self._write_message(kind, stream_id, payload):
            # As in gRPC, a client disconnect cancels the handler.
            raise asyncio.CancelledError
        if self._protocol.writing_paused:
            # aiohttp shares one future among all writers, so cancelling one stream would cancel the others.
            if self._drain_task is None or self._drain_task.done():
                self._drain_task = asyncio.create_task(self._drain())
            await asyncio.shield(self._drain_task)

    async def _drain(self) -> None:
        with contextlib.suppress(ConnectionError):
            await self._request.writer.drain()

    def _write_message(self, kind: int, stream_id: int, payload: bytes) -> bool:
        """Build the frame here, since aiohttp would copy a video frame twice for each viewer to add the prefix."""
        if self._transport.is_closing() or self._socket.closed:
            return False
        size = _PREFIX_BYTES + len(payload)
        if size < 126:
            header = _pack_short(_FINAL_BINARY, size, kind, stream_id)
        elif size < 65536:
            header = _pack_medium(_FINAL_BINARY, 126, size, kind, stream_id)
        else:
            header = _pack_long(_FINAL_BINARY, 127, size, kind, stream_id)
        self._transport.writelines((header, payload))
        return True


def _parse_open_payload(open_payload: bytes) -> tuple[str, dict[str, str]]:
    if len(open_payload) > MAX_OPEN_BYTES or not open_payload.isascii():
        raise _ProtocolError(f"OPEN must be ASCII, and at most {MAX_OPEN_BYTES} bytes.")
    path, *lines = open_payload.decode().split("\r\n")
    fields = (line.partition(":") for line in lines if line)
    return path, {key.strip().lower(): value.strip() for key, _, value in fields}
