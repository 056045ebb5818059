"""One service connection to a device, and the processes that `shell` and `exec` start on it."""

import asyncio
import struct
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial

from simmux_daemon.demo.tools.console import Console, ProcessState

_STDIN, _STDOUT, _STDERR, _EXIT, _CLOSE_STDIN = range(5)
_PACKET_HEADER = struct.Struct("<BI")
_KILLED_STATUS = 137


class Stream(ABC):
    def __init__(self) -> None:
        self.reader = asyncio.StreamReader()
        self.closed = asyncio.Event()

    @abstractmethod
    async def write(self, data: bytes) -> None:
        """Return once the peer has accepted `data`. Raise ConnectionError if the stream is closed."""

    def close(self) -> None:
        """Data that has already arrived stays readable."""
        self.reader.feed_eof()
        self.closed.set()


Service = Callable[[Stream], Awaitable[None]]


async def run_until_first_exit(*coroutines: Coroutine[object, object, object]) -> None:
    """Cancel the other coroutines when one ends. A closed stream counts as a normal end."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        results = await asyncio.gather(*tasks, return_exceptions=True)
    for result in results:
        if isinstance(result, Exception) and not isinstance(result, ConnectionError | EOFError):
            raise result


class Process:
    """Runs `command` on `stream`. `is_framed` selects the shell v2 protocol instead of raw bytes."""

    def __init__(self, stream: Stream, command: Callable[[Console], Awaitable[None]], *, is_framed: bool) -> None:
        self._stream, self._is_framed = stream, is_framed
        self._stdin = asyncio.StreamReader(limit=1 << 20) if is_framed else stream.reader
        self._output: asyncio.Queue[tuple[int, bytes]] = asyncio.Queue()
        self._state = ProcessState()
        console = Console(
            partial(self._queue_output, _STDOUT),
            partial(self._queue_output, _STDERR),
            stdin_stream=self._stdin,
            process=self._state,
        )
        self.task = asyncio.create_task(console.run_for_status(command(console)))
        self.task.add_done_callback(self._queue_exit_status)

    async def serve(self) -> None:
        try:
            await run_until_first_exit(self._receive_input(), self._send_output())
        finally:
            # adbd sends SIGHUP and closes the pipes. A process that ignores the signal continues.
            self._stdin.feed_eof()
            if not self._state.ignores_hangup:
                self.task.cancel()

    def _queue_output(self, packet_id: int, data: bytes) -> None:
        if data and not self._stream.closed.is_set():
            self._output.put_nowait((packet_id, data))

    def _queue_exit_status(self, task: asyncio.Task[int]) -> None:
        status = _KILLED_STATUS
        try:
            with suppress(asyncio.CancelledError):
                status = task.result()
        finally:
            self._output.put_nowait((_EXIT, bytes([status % 256])))

    async def _receive_input(self) -> None:
        is_stdin_open = True
        while self._is_framed:
            packet_id, length = _PACKET_HEADER.unpack(await self._stream.reader.readexactly(_PACKET_HEADER.size))
            data = await self._stream.reader.readexactly(length)
            if packet_id == _STDIN and is_stdin_open:
                self._stdin.feed_data(data)
            elif packet_id == _CLOSE_STDIN:
                is_stdin_open = False
                self._stdin.feed_eof()
        await self._stream.closed.wait()

    async def _send_output(self) -> None:
        packet_id = _STDOUT
        while packet_id != _EXIT:
            packet_id, data = await self._output.get()
            if self._is_framed:
                await self._stream.write(_PACKET_HEADER.pack(packet_id, len(data)) + data)
            elif packet_id != _EXIT:
                await self._stream.write(data)
