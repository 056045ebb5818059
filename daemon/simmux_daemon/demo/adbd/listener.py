"""The TCP ports through which a real adb server reaches a demo phone: adbd's, and an emulator's console."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path

from simmux_daemon.demo.adbd.services import DeviceServices
from simmux_daemon.demo.adbd.transport import Transport
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.tools.adb import run_emulator_console


class DeviceListener:
    """Listens only after `plug`, which only tests call."""

    def __init__(self, registry: PhoneRegistry, services: DeviceServices) -> None:
        self._registry, self.services = registry, services
        self._servers: list[asyncio.Server] = []
        self._power_task: asyncio.Task[None] | None = None

    async def plug(self, port: int, *, is_authorized: bool, console_token_file: Path | None) -> int:
        """Return adbd's port. With `console_token_file`, the console listens on `port` - 1."""

        async def serve_transport(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            await Transport(self.services, writer, is_authorized=is_authorized).serve(reader)

        self.unplug()
        if console_token_file:
            serve_console = partial(self._serve_console, console_token_file)
            self._servers.append(await asyncio.start_server(serve_console, "127.0.0.1", port - 1))
        self._servers.append(await asyncio.start_server(serve_transport, "127.0.0.1", port))
        self._power_task = asyncio.create_task(self._unplug_at_shutdown())
        return int(self._servers[-1].sockets[0].getsockname()[1])

    def unplug(self) -> None:
        if self._power_task:
            self._power_task.cancel()
        for server in self._servers:
            server.close()
            server.abort_clients()
        self._servers = []

    async def _unplug_at_shutdown(self) -> None:
        with self._registry.power_changes.subscribe() as changed:
            while await changed.wait() and self.services.phone.booted:
                changed.clear()
        self.unplug()

    async def _serve_console(
        self, token_file: Path, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        writer.write(
            b"Android Console: Authentication required\r\n"
            b"Android Console: you can find your <auth_token> in \r\n'%s'\r\nOK\r\n" % bytes(token_file)
        )
        is_authenticated = False
        with suppress(ConnectionError):
            while (arguments := (await reader.readline()).decode().split()) and arguments != ["quit"]:
                if arguments == ["auth", (await asyncio.to_thread(token_file.read_text)).strip()]:
                    is_authenticated, lines = True, ["Android Console: type 'help' for a list of commands", "OK"]
                elif is_authenticated:
                    self.services.requested_services.append(f"console:{' '.join(arguments)}")
                    lines = run_emulator_console(self._registry, self.services.phone, arguments)
                else:
                    lines = ["KO: unknown command, try 'help'"]
                writer.write("".join(f"{line}\r\n" for line in lines).encode())
        writer.close()
