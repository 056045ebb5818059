"""adbd's services: `shell`, `exec`, `sync`, `localabstract` and `reverse`."""

import asyncio
import struct
from collections import deque
from collections.abc import Coroutine
from functools import partial

from simmux_daemon.demo.adbd.scrcpy import SCRCPY_CLASS, AbstractSockets, ScrcpyServer
from simmux_daemon.demo.adbd.stream import Process, Service, Stream
from simmux_daemon.demo.adbd.ui_server import UI_SERVER_CLASS, UiServer
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.rendering.capture import Capture, StreamSettings
from simmux_daemon.demo.tools.android_shell import AndroidShell, get_properties
from simmux_daemon.demo.tools.console import Console, Exit

FEATURES = "shell_v2,cmd"
MAX_SERVICE_RECORDS = 10_000
_MAX_SYNC_DATA_BYTES = 65536
_SYNC_HEADER = struct.Struct("<4sI")
_WRITABLE_DIRECTORIES = ("/data/local/tmp/", "/sdcard/")


async def _read_sync_header(stream: Stream) -> tuple[bytes, int]:
    return _SYNC_HEADER.unpack(await stream.reader.readexactly(_SYNC_HEADER.size))


class DeviceServices:
    """`limits` caps the size and the frame rate of the device's encoder."""

    def __init__(self, registry: PhoneRegistry, phone: Phone, limits: StreamSettings) -> None:
        self.phone, self._registry, self._limits = phone, registry, limits
        self.requested_services: deque[str] = deque(maxlen=MAX_SERVICE_RECORDS)
        # The command line of each running process.
        self.processes: dict[asyncio.Task[int], str] = {}
        self.sockets: AbstractSockets = {}
        self.captures: set[Capture] = set()
        self._shell = AndroidShell(registry, phone, self._run_app_process)
        self._tasks: set[asyncio.Task[None]] = set()

    def start_task(self, coroutine: Coroutine[object, object, None]) -> None:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def format_banner(self) -> str:
        properties = get_properties(self.phone)
        names = ("ro.product.name", "ro.product.model", "ro.product.device")
        return "device::" + "".join(f"{name}={properties[name]};" for name in names) + f"features={FEATURES}"

    def find_service(self, request: str) -> Service | None:
        self.requested_services.append(request)
        name, _, argument = request.partition(":")
        match name.split(","):
            case ["shell" | "exec", *flags]:
                return partial(self._serve_command, argument or "sh", "v2" in flags)
            case ["sync"]:
                return self._serve_sync
            case ["localabstract"] if argument in self.sockets:
                return partial(self._serve_socket, self.sockets[argument])
            case ["reverse"] if argument.startswith(("forward:", "killforward")):
                return lambda stream: stream.write(b"OKAY")
        return None

    async def _serve_command(self, command_line: str, is_framed: bool, stream: Stream) -> None:
        process = Process(stream, partial(self._shell.run, command_line), is_framed=is_framed)
        self.processes[process.task] = command_line
        process.task.add_done_callback(self.processes.pop)
        await process.serve()

    async def _serve_socket(self, backlog: asyncio.Queue[Stream], stream: Stream) -> None:
        try:
            backlog.put_nowait(stream)
        except asyncio.QueueShutDown:
            return
        await stream.closed.wait()

    async def _serve_sync(self, stream: Stream) -> None:
        try:
            while (header := await _read_sync_header(stream))[0] != b"QUIT":
                argument = (await stream.reader.readexactly(header[1])).decode(errors="replace")
                if header[0] == b"STAT":
                    content = self.phone.files.get(argument)
                    mode = 0 if content is None else 0o100644
                    await stream.write(struct.pack("<4s3I", b"STAT", mode, len(content or b""), 0))
                elif header[0] == b"SEND":
                    await self._receive_file(stream, argument)
                else:
                    raise ValueError("unknown command")
        except ValueError as error:
            await stream.write(_SYNC_HEADER.pack(b"FAIL", len(str(error))) + str(error).encode())

    async def _receive_file(self, stream: Stream, path_and_mode: str) -> None:
        path, comma, _ = path_and_mode.rpartition(",")
        if not comma:
            raise ValueError("missing ',' in ID_SEND")
        chunks = []
        while (header := await _read_sync_header(stream))[0] != b"DONE":
            if header[0] != b"DATA" or header[1] > _MAX_SYNC_DATA_BYTES:
                raise ValueError("oversize data message" if header[0] == b"DATA" else "invalid data message")
            chunks.append(await stream.reader.readexactly(header[1]))
        if not path.startswith(_WRITABLE_DIRECTORIES):
            raise ValueError("couldn't create file: Read-only file system")
        self.phone.files[path] = b"".join(chunks)
        await stream.write(_SYNC_HEADER.pack(b"OKAY", 0))

    async def _run_app_process(self, arguments: list[str], console: Console) -> None:
        jar_path = console.environment.get("CLASSPATH", "")
        if self.phone.files.get(jar_path) and arguments[1:2] == [SCRCPY_CLASS]:
            server = ScrcpyServer(self.phone, self._limits, self.sockets, self.captures, console)
            await server.run(jar_path, arguments[2:])
        elif self.phone.files.get(jar_path) and arguments[1:2] == [UI_SERVER_CLASS]:
            await UiServer(self._registry, self.phone, console).run()
        else:
            # The ClassNotFoundException appears only in logcat.
            raise Exit(134, "Aborted")
