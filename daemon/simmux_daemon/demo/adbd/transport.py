"""adb's device protocol: a message is six little-endian u32 and a payload, and each WRTE is acknowledged."""

import asyncio
import itertools
import struct
from contextlib import suppress

from simmux_daemon.demo.adbd.services import DeviceServices
from simmux_daemon.demo.adbd.stream import Service, Stream

MAX_PAYLOAD_BYTES = 1 << 20
_HEADER = struct.Struct("<4s5I")
_PROTOCOL_VERSION = 0x01000001
_AUTH_TOKEN, _AUTH_SIGNATURE = 1, 2


class _MultiplexedStream(Stream):
    def __init__(self, transport: Transport, local_id: int, remote_id: int) -> None:
        super().__init__()
        self._transport, self.local_id, self._remote_id = transport, local_id, remote_id
        self.acknowledged = asyncio.Event()

    async def write(self, data: bytes) -> None:
        for offset in range(0, len(data), self._transport.max_payload_bytes):
            if self.closed.is_set():
                raise BrokenPipeError
            self.acknowledged.clear()
            self.send(b"WRTE", data[offset : offset + self._transport.max_payload_bytes])
            await self.acknowledged.wait()

    def close(self) -> None:
        super().close()
        self.acknowledged.set()

    def send(self, command: bytes, payload: bytes = b"") -> None:
        self._transport.send(command, self.local_id, self._remote_id, payload)


class Transport:
    """One connection from a real adb server."""

    def __init__(self, services: DeviceServices, writer: asyncio.StreamWriter, *, is_authorized: bool) -> None:
        self._services, self._writer, self._is_authorized = services, writer, is_authorized
        self.max_payload_bytes = 4096
        self._streams: dict[int, _MultiplexedStream] = {}
        self._stream_ids = itertools.count(1)

    def send(self, command: bytes, arg0: int, arg1: int, payload: bytes = b"") -> None:
        if not self._writer.is_closing():
            magic = int.from_bytes(command, "little") ^ 0xFFFFFFFF
            self._writer.write(_HEADER.pack(command, arg0, arg1, len(payload), 0, magic) + payload)

    async def serve(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(EOFError, ConnectionError):
                while True:
                    command, arg0, arg1, length, _, _ = _HEADER.unpack(await reader.readexactly(_HEADER.size))
                    if length > MAX_PAYLOAD_BYTES:
                        return
                    self._handle_message(command, arg0, arg1, await reader.readexactly(length))
        finally:
            self._writer.close()
            for stream in self._streams.values():
                stream.close()

    def _handle_message(self, command: bytes, arg0: int, arg1: int, payload: bytes) -> None:
        if not self._is_authorized:
            # A signature gets a new challenge. A public key waits for a prompt that is never accepted.
            if command == b"CNXN" or (command, arg0) == (b"AUTH", _AUTH_SIGNATURE):
                self.send(b"AUTH", _AUTH_TOKEN, 0, bytes(20))
        elif command == b"CNXN":
            self.max_payload_bytes = min(arg1, MAX_PAYLOAD_BYTES)
            self.send(b"CNXN", _PROTOCOL_VERSION, MAX_PAYLOAD_BYTES, self._services.format_banner().encode())
        elif command == b"OPEN":
            if service := self._services.find_service(payload.rstrip(b"\0").decode(errors="replace")):
                stream = _MultiplexedStream(self, next(self._stream_ids), arg0)
                self._streams[stream.local_id] = stream
                stream.send(b"OKAY")
                self._services.start_task(self._run_service(service, stream))
            else:
                self.send(b"CLSE", 0, arg0)
        elif (addressed := self._streams.get(arg1)) and not addressed.closed.is_set():
            if command == b"WRTE":
                addressed.reader.feed_data(payload)
                addressed.send(b"OKAY")
            elif command == b"OKAY":
                addressed.acknowledged.set()
            elif command == b"CLSE":
                addressed.close()

    async def _run_service(self, service: Service, stream: _MultiplexedStream) -> None:
        try:
            with suppress(EOFError, ConnectionError):
                await service(stream)
        finally:
            del self._streams[stream.local_id]
            stream.close()
            stream.send(b"CLSE")
