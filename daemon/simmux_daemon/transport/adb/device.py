"""The services of one device, through the adb server."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.process import CommandResult, read_all
from simmux_daemon.core.tasks import cancel, enforce_timeout, run_all, spawn
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.transport.adb import protocol
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.connection import REPLY_TIMEOUT_SECONDS, AdbConnection, connect
from simmux_daemon.transport.adb.protocol import CHUNK_BYTES, SYNC_HEADER
from simmux_daemon.transport.adb.shell import Shell

PUSH_TIMEOUT_SECONDS = 60.0
# A regular file with the permissions rw-r--r--.
_PUSH_MODE = 0o100644
_MAX_MESSAGE_BYTES = 4096
_LOCK_SCREEN = re.compile(r"\bm(?:Dreaming|Showing)Lockscreen=true")


class AdbDevice:
    """Each call opens its own connection, so an instance stays valid across reconnects and server restarts."""

    def __init__(self, address: AdbAddress, serial: str) -> None:
        self.serial = serial
        self._address = address

    async def run_shell(self, command: str, *, stdin: bytes = b"", timeout: float = 20.0) -> CommandResult:
        """Return the result for any exit code. The device's `sh` parses `command`."""
        # Arguments can contain typed text, so errors include only the program name.
        operation = f"`{command.partition(' ')[0]}` on {self.serial}"
        async with enforce_timeout(timeout, operation), self.open_shell(command) as shell:

            async def send_stdin() -> bytes:
                # The command may have exited already. `wait` reports a lost connection.
                with suppress(SimmuxError):
                    await shell.write(stdin)
                    await shell.close_stdin()
                return b""

            _, stdout = await run_all(send_stdin(), read_all(shell.stdout, operation))
            return CommandResult(await shell.wait(), stdout, shell.error_tail)

    async def run_exec(self, command: str, *, timeout: float = 20.0) -> bytes:
        """Return the output of `command`. Unlike `run_shell`, this gives it a /dev/tty, and reports no exit code."""
        operation = f"`{command.partition(' ')[0]}` on {self.serial}"
        async with enforce_timeout(timeout, operation), self._open_service(f"exec:{command}") as connection:
            try:
                return await read_all(connection.reader, operation)
            except OSError:
                raise connection.create_closed_error() from None

    @asynccontextmanager
    async def open_shell(self, command: str) -> AsyncIterator[Shell]:
        """Start `command`. Leaving the block closes the stream, and the device sends the command SIGHUP."""
        async with self._open_service(f"shell,v2,raw:{command}") as connection:
            shell = Shell(connection)
            try:
                yield shell
            finally:
                await shell.close()

    @asynccontextmanager
    async def open_socket(self, service: str) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
        """Connect to `localabstract:NAME` or `tcp:PORT`. Raise SocketClosedError if nothing listens there.

        The streams are asyncio's own, so a later disconnect is an end of file or an OSError.
        """
        async with self._open_service(service) as connection:
            yield connection.reader, connection.writer

    async def push(self, content: bytes, device_path: str) -> None:
        operation = f"Copying {device_path} to {self.serial}"
        async with enforce_timeout(PUSH_TIMEOUT_SECONDS, operation), self._open_service("sync:") as connection:
            target = f"{device_path},{_PUSH_MODE}".encode()
            await connection.write(SYNC_HEADER.pack(b"SEND", len(target)) + target)
            for start in range(0, len(content), CHUNK_BYTES):
                chunk = content[start : start + CHUNK_BYTES]
                await connection.write(SYNC_HEADER.pack(b"DATA", len(chunk)) + chunk)
            await connection.write(SYNC_HEADER.pack(b"DONE", int(time.time())))
            status, size = SYNC_HEADER.unpack(await connection.read_exactly(SYNC_HEADER.size))
            if status != b"OKAY":
                message = await connection.read_exactly(min(size, _MAX_MESSAGE_BYTES))
                raise create_action_error(f"{operation} failed: {message.decode(errors='replace')}")
            await connection.write(SYNC_HEADER.pack(b"QUIT", 0))

    async def install_apk(self, apk_path: Path, *flags: str, timeout: float) -> str:
        """Stream the APK to the package manager, and return its output: `Success`, or the error."""
        service = " ".join(("exec:cmd package install", *flags, "-S", str(apk_path.stat().st_size)))
        operation = f"Installing on {self.serial}"
        async with enforce_timeout(timeout, operation), self._open_service(service) as connection:
            # The package manager can reject the APK before it has read all of it.
            upload_task = spawn(_upload_file(apk_path, connection), "adb install")
            output = b""
            try:
                with suppress(OSError):
                    while len(output) < _MAX_MESSAGE_BYTES and (chunk := await connection.reader.read(CHUNK_BYTES)):
                        output += chunk
            finally:
                await cancel(upload_task)
            if not output:
                raise connection.create_closed_error()
            return output.decode(errors="replace")

    async def reverse_port(self, device_port: int, host_port: int) -> None:
        """Connect the device's loopback `device_port` to the server's `host_port`, until the device disconnects."""
        async with self._open_service(f"reverse:forward:tcp:{device_port:d};tcp:{host_port:d}") as connection:
            await connection.read_status()

    @asynccontextmanager
    async def forward_port(self, service: str) -> AsyncIterator[int]:
        """Yield a loopback port of the server's machine that connects to `service`, for use by another program."""
        async with self._request_host_service(f"forward:tcp:0;{service}") as connection:
            await connection.read_status()
            async with enforce_timeout(REPLY_TIMEOUT_SECONDS, "adb forward"):
                port = await connection.read_string()
        if not re.fullmatch("[0-9]{1,5}", port):
            raise protocol.create_protocol_error(f"{port[:20]!r} is not a port")
        try:
            yield int(port)
        finally:
            # The server removes the forwards of a disconnected device by itself.
            with suppress(SimmuxError):
                async with self._request_host_service(f"killforward:tcp:{port}") as connection:
                    await connection.read_status()

    async def is_locked(self) -> bool:
        return bool(_LOCK_SCREEN.search((await self.run_shell("dumpsys window")).text))

    async def read_features(self) -> set[str]:
        async with (
            enforce_timeout(REPLY_TIMEOUT_SECONDS, "adb features"),
            self._request_host_service("features") as connection,
        ):
            return set((await connection.read_string()).split(","))

    @asynccontextmanager
    async def _request_host_service(self, request: str) -> AsyncIterator[AdbConnection]:
        async with connect(self._address, self.serial) as connection:
            await connection.send_request(f"host-serial:{self.serial}:{request}")
            yield connection

    @asynccontextmanager
    async def _open_service(self, service: str) -> AsyncIterator[AdbConnection]:
        async with connect(self._address, self.serial) as connection:
            await connection.send_request(f"host:transport:{self.serial}")
            await connection.send_request(service)
            yield connection


async def _upload_file(path: Path, connection: AdbConnection) -> None:
    with path.open("rb") as file:
        while chunk := await asyncio.to_thread(file.read, 2**20):
            await connection.write(chunk)
