"""A running command on a device, over adb's shell v2 protocol."""

import asyncio

from simmux_daemon.core.process import MAX_LINE_BYTES
from simmux_daemon.core.tasks import cancel, spawn
from simmux_daemon.transport.adb import protocol
from simmux_daemon.transport.adb.connection import AdbConnection

ERROR_TAIL_BYTES = 2**16


class _FlowControl(asyncio.ReadTransport):
    """Lets a StreamReader with a full buffer pause the task that feeds it."""

    def __init__(self) -> None:
        super().__init__()
        self.may_read = asyncio.Event()
        self.may_read.set()

    def pause_reading(self) -> None:
        self.may_read.clear()

    def resume_reading(self) -> None:
        self.may_read.set()


class Shell:
    """The caller must read `stdout`, which ends when the command exits or the connection is lost."""

    def __init__(self, connection: AdbConnection) -> None:
        self.stdout = asyncio.StreamReader(MAX_LINE_BYTES)
        self.error_tail = b""
        self._connection = connection
        self._flow_control = _FlowControl()
        self.stdout.set_transport(self._flow_control)
        self._receive_task = spawn(self._receive_packets(), "adb shell")
        self._receive_task.add_done_callback(lambda _: self.stdout.feed_eof())

    @property
    def error_text(self) -> str:
        return self.error_tail.decode(errors="replace")

    async def write(self, data: bytes) -> None:
        for start in range(0, len(data), protocol.CHUNK_BYTES):
            chunk = data[start : start + protocol.CHUNK_BYTES]
            await self._connection.write(protocol.SHELL_HEADER.pack(protocol.STDIN, len(chunk)) + chunk)

    async def close_stdin(self) -> None:
        await self._connection.write(protocol.SHELL_HEADER.pack(protocol.CLOSE_STDIN, 0))

    async def wait(self) -> int:
        """Return the exit code. Raise SimmuxError if the connection closed before the command exited."""
        await asyncio.wait([self._receive_task])
        if self._receive_task.cancelled():
            raise self._connection.create_closed_error()
        return self._receive_task.result()

    async def close(self) -> None:
        await cancel(self._receive_task)

    async def _receive_packets(self) -> int:
        while True:
            header = await self._connection.read_exactly(protocol.SHELL_HEADER.size)
            packet_id, size = protocol.parse_shell_header(header)
            # Reading in chunks bounds the memory for any `size`.
            for start in range(0, size, protocol.CHUNK_BYTES):
                chunk = await self._connection.read_exactly(min(size - start, protocol.CHUNK_BYTES))
                if packet_id == protocol.EXIT:
                    return chunk[0]
                if packet_id == protocol.STDERR:
                    self.error_tail = (self.error_tail + chunk)[-ERROR_TAIL_BYTES:]
                elif packet_id == protocol.STDOUT:
                    self.stdout.feed_data(chunk)
                    await self._flow_control.may_read.wait()
