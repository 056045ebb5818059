"""Starts the scrcpy server on a device, and connects to its two sockets."""

import asyncio
import secrets
import shlex
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from simmux_daemon.core.errors import Reason, SimmuxError, create_setup_error, create_unavailable_error
from simmux_daemon.core.process import read_lines
from simmux_daemon.core.tasks import Backoff, cancel, enforce_timeout, race, spawn, suppress_timeout
from simmux_daemon.media.limits import create_corrupt_error
from simmux_daemon.transport.adb.device import AdbDevice
from simmux_daemon.transport.adb.protocol import SocketClosedError, create_disconnected_error
from simmux_daemon.transport.adb.shell import Shell
from simmux_daemon.upstream.scrcpy import protocol

START_TIMEOUT_SECONDS = 20.0
_EXIT_TIMEOUT_SECONDS = 1.0
_MAX_ERROR_CHARACTERS = 300
_ERROR_PREFIX = "[server] ERROR: "
# The two lines that the server logs when Android rejects an injected event. It then continues.
_REJECTION_MARKERS = (b"INJECT_EVENTS permission", b"USB debugging (Security Settings)")
# An emulator's software encoder holds 60 fps only below about one megapixel.
_OPTIONS = (
    "log_level=warn tunnel_forward=true audio=false video_codec=h264 max_size=1280 max_fps=60 video_bit_rate=8000000 "
    "clipboard_autosync=false"
)
# scrcpy leaves a finger down when its client disappears, so a second shell ends the gesture if its input ends without
# a line. It must ignore SIGHUP, which the server must not: that would wait for its sockets forever.
# Android 12 added CANCEL, and Android 10 UP. An event without a gesture has no effect.
_WATCHDOG_COMMAND = (
    "trap '' HUP; echo ready; read line && exit; rm -f {jar_path}; "
    "input motionevent CANCEL 0 0 >/dev/null 2>&1; input motionevent UP 0 0 >/dev/null 2>&1"
)


@dataclass(frozen=True)
class ScrcpyServer:
    version: str
    jar: bytes


class ScrcpySession:
    """One run of the server, which accepts no second connection. Call `close` even if `start` fails."""

    video_reader: asyncio.StreamReader
    control_reader: asyncio.StreamReader
    control_writer: asyncio.StreamWriter
    _shell: Shell

    def __init__(self, adb: AdbDevice, on_pong: Callable[[int], None], on_rejection: Callable[[], None]) -> None:
        self._adb, self._on_pong, self._on_rejection = adb, on_pong, on_rejection
        self._scid = f"{secrets.randbits(31):08x}"
        self._exit_stack = AsyncExitStack()
        self._watchdog: Shell | None = None
        self._log_task: asyncio.Task[None] | None = None
        self._error_message = ""

    async def start(self, server: ScrcpyServer) -> None:
        adb, enter = self._adb, self._exit_stack.enter_async_context
        # The server deletes its jar, so each run needs its own.
        jar_path = f"/data/local/tmp/simmux-{self._scid}.jar"
        operation = f"Starting scrcpy on {adb.serial}"
        async with enforce_timeout(START_TIMEOUT_SECONDS, operation, reason=Reason.REASON_HOST_UNAVAILABLE):
            self._watchdog = await enter(adb.open_shell(_WATCHDOG_COMMAND.format(jar_path=jar_path)))
            await self._watchdog.stdout.read(1)
            await adb.push(server.jar, jar_path)
            command = f"app_process / com.genymobile.scrcpy.Server {shlex.quote(server.version)} scid={self._scid}"
            self._shell = await enter(adb.open_shell(f"export CLASSPATH={jar_path}; exec {command} {_OPTIONS} 2>&1"))
            self._log_task = spawn(self._read_log(), "scrcpy log")
            await self.run_until_exit(self._connect_sockets)

    async def run_until_exit(self, *readers: Callable[[], Coroutine[object, object, object]]) -> None:
        """Run `readers` until one returns. Raise the cause if the server or one of its sockets ends first."""
        assert self._log_task

        async def wait_for_exit() -> None:
            await asyncio.wait([log_task])
            raise EOFError

        log_task = self._log_task
        try:
            await race(*(read() for read in readers), wait_for_exit())
        except EOFError, OSError:
            # The sockets close before the server's last output arrives.
            await asyncio.wait([log_task], timeout=_EXIT_TIMEOUT_SECONDS)
            raise await self._create_exit_error() from None

    async def close(self, *, is_input_released: bool) -> None:
        watchdog, self._watchdog = self._watchdog, None
        try:
            await cancel(self._log_task)
            if watchdog:
                # Wait for the watchdog, so that it cannot cancel a gesture of the next session.
                with suppress(SimmuxError):
                    async with suppress_timeout(_EXIT_TIMEOUT_SECONDS):
                        await (watchdog.write(b"\n") if is_input_released else watchdog.close_stdin())
                        await watchdog.wait()
        finally:
            await self._exit_stack.aclose()

    async def _connect_sockets(self) -> None:
        enter, service = self._exit_stack.enter_async_context, f"localabstract:scrcpy_{self._scid}"
        backoff = Backoff(initial_delay=0.01, max_delay=0.05)
        while True:
            with suppress(SocketClosedError):
                self.video_reader, _ = await enter(self._adb.open_socket(service))
                break
            await backoff.wait()
        await self.video_reader.readexactly(1)
        # The server sends its name only after it has accepted both sockets.
        self.control_reader, self.control_writer = await enter(self._adb.open_socket(service))
        await self.video_reader.readexactly(protocol.DEVICE_NAME_BYTES)
        if (codec_id := await self.video_reader.readexactly(4)) != protocol.H264_CODEC_ID:
            raise create_corrupt_error(f"scrcpy's codec is {codec_id!r} instead of H.264")

    async def _read_log(self) -> None:
        async for line in read_lines(self._shell.stdout):
            if (number := protocol.parse_pong(line)) is not None:
                self._on_pong(number)
            elif any(marker in line for marker in _REJECTION_MARKERS):
                self._on_rejection()
            elif (text := line.decode(errors="replace").strip()).startswith(_ERROR_PREFIX):
                self._error_message = "".join(filter(str.isprintable, text.removeprefix(_ERROR_PREFIX)))

    async def _create_exit_error(self) -> SimmuxError:
        serial, message = self._adb.serial, self._error_message[:_MAX_ERROR_CHARACTERS]
        if "does not match the client" in message:
            return create_setup_error(f"The scrcpy server has another version: {message}.", "Run `simmux setup`.")
        with suppress(SimmuxError):
            async with suppress_timeout(_EXIT_TIMEOUT_SECONDS):
                # A configuration error exits with 0, so the message has priority.
                cause = message or f"exit code {await self._shell.wait()}"
                remedy = "simmux starts it again. If this persists, read `adb logcat -s scrcpy`."
                return create_unavailable_error(f"scrcpy stopped on {serial}: {cause}.", remedy)
        return create_disconnected_error(serial)
