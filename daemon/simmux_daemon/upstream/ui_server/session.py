"""One run of the UI server on a device."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files

from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.lines import LineBuffer
from simmux_daemon.core.tasks import ChangeNotifier, cancel, spawn, suppress_timeout
from simmux_daemon.transport.adb.device import AdbDevice
from simmux_daemon.transport.adb.shell import Shell
from simmux_daemon.ui.tree import MAX_TREE_BYTES, create_tree_error, parse_reply
from simmux_daemon.upstream.ui_server import protocol

_EXIT_TIMEOUT_SECONDS = 1.0
_MAX_ERROR_CHARACTERS = 200


@cache
def read_jar() -> bytes:
    return files(__package__).joinpath("ui-server.jar").read_bytes()


class UiServerSession:
    """Starts the server in the background, so that a cancelled request does not interrupt it."""

    def __init__(self, adb: AdbDevice, on_change: Callable[[], None]) -> None:
        # Whether the server exited because another UiAutomation client is registered.
        self.has_conflict = False
        # Whether the server has answered the most recent request.
        self.has_replied = False
        self._adb, self._on_change = adb, on_change
        self._shell: Shell | None = None
        self._greeting: protocol.Greeting | None = None
        self._request_id = 0
        self._reply: protocol.Reply | None = None
        self._state_changes = ChangeNotifier()
        self._task = spawn(self._run_server(), "UI server")
        self._task.add_done_callback(lambda _: self._state_changes.notify_all())

    @property
    def has_ended(self) -> bool:
        return self._task.done()

    async def request_dump(self) -> protocol.Reply:
        return await self._send_request(protocol.encode_dump_request)

    async def request_set_text(self, text: str) -> protocol.Reply:
        return await self._send_request(lambda request_id: protocol.encode_set_text_request(request_id, text))

    async def _send_request(self, encode_request: Callable[[int], bytes]) -> protocol.Reply:
        """The caller serializes calls, and sets the timeout."""
        self.has_replied = False
        await self._wait_until(lambda: self._greeting)
        assert self._shell and self._greeting
        if not self._greeting.is_compatible:
            raise create_tree_error(f"the UI server's protocol is not version {protocol.VERSION}.")
        self._request_id += 1
        await self._shell.write(encode_request(self._request_id))
        # The reply to a cancelled request can arrive first.
        await self._wait_until(lambda: self._reply and self._reply.request_id == self._request_id)
        reply, self._reply = self._reply, None
        assert reply
        self.has_replied = True
        return reply

    async def close(self) -> None:
        """Wait for the server to release UiAutomation. One that does not exit in time gets SIGHUP."""
        try:
            if self._shell and not self.has_ended:
                with suppress(SimmuxError):
                    async with suppress_timeout(_EXIT_TIMEOUT_SECONDS):
                        await self._shell.close_stdin()
                        await asyncio.wait([self._task])
        finally:
            await cancel(self._task)

    async def _wait_until(self, condition: Callable[[], object]) -> None:
        await self._state_changes.wait_until(lambda: condition() or self.has_ended)
        if not condition():
            error = None if self._task.cancelled() else self._task.exception()
            raise error or create_tree_error("the UI server was stopped.")

    async def _run_server(self) -> None:
        jar = read_jar()
        jar_path = f"/data/local/tmp/simmux-ui-{hashlib.sha256(jar).hexdigest()[:16]}.jar"
        await self._adb.push(jar, jar_path)
        async with self._adb.open_shell(f"export CLASSPATH={jar_path}; exec app_process / simmux.UiServer") as shell:
            self._shell = shell
            await self._receive_messages(shell)
            exit_code = await shell.wait()
            self.has_conflict = "already registered" in shell.error_text
            cause = " ".join(shell.error_text.split())[:_MAX_ERROR_CHARACTERS] or "no message"
            raise create_tree_error(f"the UI server exited with code {exit_code} ({cause}).")

    async def _receive_messages(self, shell: Shell) -> None:
        # A longer line is dropped, so its request times out.
        buffer = LineBuffer(MAX_TREE_BYTES)
        while chunk := await shell.stdout.read(2**16):
            for line in buffer.feed(chunk):
                match await parse_reply(line, protocol.parse_message):
                    case protocol.Greeting() as greeting:
                        self._greeting = greeting
                    case protocol.Reply() as reply:
                        self._reply = reply
                    case protocol.ChangeEvent():
                        self._on_change()
                self._state_changes.notify_all()
