"""One connection to the adb server, which serves one service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error
from simmux_daemon.core.tasks import enforce_timeout
from simmux_daemon.transport.adb import protocol
from simmux_daemon.transport.adb.address import AdbAddress

REPLY_TIMEOUT_SECONDS = 10.0


class NoServerError(SimmuxError):
    """Nothing listens at the adb server's address."""


class AdbConnection:
    """Never pipeline or half-close: the server drops bytes that precede its OKAY, and closes on end of input."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, serial: str) -> None:
        self.reader, self.writer = reader, writer
        self._serial = serial

    async def send_request(self, request: str) -> None:
        await self.write(protocol.encode_request(request))
        await self.read_status()

    async def read_status(self) -> None:
        operation = f"The adb request to {self._serial}" if self._serial else "The request to the adb server"
        async with enforce_timeout(REPLY_TIMEOUT_SECONDS, operation, reason=Reason.REASON_HOST_UNAVAILABLE):
            status = await self.read_exactly(4)
            if status == b"FAIL":
                raise protocol.create_failure_error(self._serial, await self.read_string())
        if status != b"OKAY":
            raise protocol.create_protocol_error(f"{status!r} is not a status")

    async def read_string(self) -> str:
        size = protocol.parse_length(await self.read_exactly(4))
        return (await self.read_exactly(size)).decode(errors="replace")

    async def read_exactly(self, size: int) -> bytes:
        try:
            return await self.reader.readexactly(size)
        except OSError, asyncio.IncompleteReadError:
            raise self.create_closed_error() from None

    async def write(self, data: bytes) -> None:
        if self.writer.is_closing():
            raise self.create_closed_error()
        try:
            self.writer.write(data)
            await self.writer.drain()
        except OSError:
            raise self.create_closed_error() from None

    def create_closed_error(self) -> SimmuxError:
        if self._serial:
            return protocol.create_disconnected_error(self._serial)
        return create_unavailable_error("The adb server closed the connection.", "simmux reconnects to it.")


@asynccontextmanager
async def connect(address: AdbAddress, serial: str = "") -> AsyncIterator[AdbConnection]:
    """Connect to the server. `serial` is the device that errors name."""
    try:
        async with asyncio.timeout(REPLY_TIMEOUT_SECONDS):
            reader, writer = await address.open_connection()
    except OSError:
        message = f"No adb server accepts connections at {address}."
        raise NoServerError(Reason.REASON_HOST_UNAVAILABLE, message, "Run `adb start-server`.") from None
    try:
        yield AdbConnection(reader, writer, serial)
    finally:
        # `close` would keep the socket open until a stalled device has read the buffer.
        if writer.transport.get_write_buffer_size():
            writer.transport.abort()
        writer.close()
