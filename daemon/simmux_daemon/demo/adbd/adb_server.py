"""The subset of an adb server that simmux uses, so that the demo's USB phones need no adb."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from simmux_daemon.demo.adbd.services import FEATURES, DeviceServices
from simmux_daemon.demo.adbd.stream import Stream
from simmux_daemon.demo.tools.android_shell import get_properties

_MAX_SOCKET_PATH_BYTES = 100


def choose_address(directory: Path) -> str:
    """adb has no token, so prefer a socket in the private `directory` to a loopback port."""
    path = directory / f"adb-{os.getpid()}"
    is_usable = hasattr(socket, "AF_UNIX") and len(bytes(path)) <= _MAX_SOCKET_PATH_BYTES
    return f"localfilesystem:{path}" if is_usable else "tcp:0"


def _encode_string(text: str) -> bytes:
    return b"%04x%s" % (len(text.encode()), text.encode())


class _SocketStream(Stream):
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        super().__init__()
        self._writer = writer

    async def write(self, data: bytes) -> None:
        if self.closed.is_set():
            raise BrokenPipeError
        self._writer.write(data)
        await self._writer.drain()

    async def receive(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(ConnectionError):
                while (data := await reader.read(1 << 16)) and not self.closed.is_set():
                    self.reader.feed_data(data)
        finally:
            self.close()


class AdbServer:
    def __init__(self, devices: Sequence[DeviceServices]) -> None:
        self._devices = {device.phone.spec.id: device for device in devices}

    @asynccontextmanager
    async def listen(self, address: str) -> AsyncIterator[str]:
        """Listen on `localfilesystem:PATH` or `tcp:PORT`, and yield the address with the port that was selected."""
        scheme, _, location = address.partition(":")
        if scheme == "tcp":
            server = await asyncio.start_server(self._serve_client, "127.0.0.1", int(location))
            address = f"tcp:{server.sockets[0].getsockname()[1]}"
        else:
            server = await asyncio.start_unix_server(self._serve_client, location)
        try:
            yield address
        finally:
            server.close()
            server.abort_clients()

    def _format_devices(self, is_long: bool) -> str:
        lines = []
        for transport_id, (serial, device) in enumerate(self._devices.items(), 1):
            model = get_properties(device.phone)["ro.product.model"].replace(" ", "_")
            details = f"usb:1-{transport_id} product:demo model:{model} device:demo transport_id:{transport_id}"
            lines.append(f"{serial:<22} device {details}\n" if is_long else f"{serial}\tdevice\n")
        return "".join(lines)

    async def _serve_client(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(EOFError, ConnectionError, ValueError):
                await self._handle_request(reader, writer)
        finally:
            writer.close()

    async def _handle_request(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async def read_request() -> str:
            return (await reader.readexactly(int(await reader.readexactly(4), 16))).decode()

        match (await read_request()).split(":"):
            case ["host", "version"]:
                writer.write(b"OKAY" + _encode_string("0029"))
            case ["host", "devices" | "devices-l" | "track-devices" | "track-devices-l" as name]:
                writer.write(b"OKAY" + _encode_string(self._format_devices(name.endswith("-l"))))
                if name.startswith("track"):
                    await reader.read(1)
            case ["host-serial", serial, "features"] if serial in self._devices:
                writer.write(b"OKAY" + _encode_string(FEATURES))
            case ["host", "transport" as name, serial] | ["host", "tport" as name, "serial", serial]:
                if serial not in self._devices:
                    writer.write(b"FAIL" + _encode_string(f"device '{serial}' not found"))
                    return
                transport_id = list(self._devices).index(serial) + 1
                writer.write(b"OKAY" + (transport_id.to_bytes(8, "little") if name == "tport" else b""))
                if (service := self._devices[serial].find_service(await read_request())) is None:
                    writer.write(b"FAIL" + _encode_string("closed"))
                    return
                writer.write(b"OKAY")
                stream = _SocketStream(writer)
                self._devices[serial].start_task(stream.receive(reader))
                await service(stream)
            case _:
                writer.write(b"FAIL" + _encode_string("unknown host service"))
