"""The daemon's side of `scripts/executor.cjs`: multiplexes commands over one pair of pipes."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error, create_setup_error
from simmux_daemon.core.lines import LineBuffer
from simmux_daemon.core.process import MAX_LINE_BYTES, MAX_OUTPUT_BYTES, CommandResult
from simmux_daemon.core.tasks import ChangeNotifier, enforce_timeout, suppress_timeout
from simmux_daemon.hosts.sdk.discovery import LINE_MARKER

MAX_CHUNK_BYTES = 2**20
ERROR_TAIL_BYTES = 2000
# From SIGTERM to SIGKILL.
DEFAULT_STOP_TIMEOUT = 2.5
# Shorter than the host's stop timeout. The machine enforces a longer `stop_timeout` without the daemon.
MAX_STOP_WAIT_SECONDS = 14.0
COMMAND_NOT_FOUND_STATUS = 127


class _Message(BaseModel):
    id: int
    event: Literal["ready", "stdout", "stderr", "exit", "failed"]
    size: int = Field(ge=0, le=MAX_CHUNK_BYTES)
    code: int = 0
    error: str = ""


@dataclass
class Command:
    id: int
    tool: str
    is_long_running: bool
    stdout: bytearray = field(default_factory=bytearray)
    # Only the tail, for a long-running command.
    stderr: bytearray = field(default_factory=bytearray)
    exit_code: int | None = None
    failure: SimmuxError | None = None
    changed: ChangeNotifier = field(default_factory=ChangeNotifier)

    @property
    def has_ended(self) -> bool:
        return self.exit_code is not None or self.failure is not None

    @property
    def stderr_tail(self) -> str:
        return self.stderr.decode(errors="replace").strip()


class Executor:
    def __init__(self, responses: asyncio.StreamReader, requests: asyncio.StreamWriter, machine_label: str) -> None:
        self._responses, self._requests, self._machine_label = responses, requests, machine_label
        self._ids = itertools.count(1)
        self._commands: dict[int, Command] = {}
        self._loss_cause: SimmuxError | None = None

    async def run(self, argv: Sequence[str], stdin: bytes, timeout: float) -> CommandResult:
        with self._start_command(argv, stdin) as command:
            async with enforce_timeout(timeout, f"`{command.tool}` on {self._machine_label}"):
                await command.changed.wait_until(lambda: command.has_ended)
        if command.failure:
            raise command.failure
        return CommandResult(command.exit_code or 0, bytes(command.stdout), bytes(command.stderr))

    @asynccontextmanager
    async def open_command(
        self, argv: Sequence[str], stop_timeout: float = DEFAULT_STOP_TIMEOUT
    ) -> AsyncIterator[Command]:
        """Run a long-running command with a private TMPDIR. Both end with the block, or when the daemon exits.

        The command gets SIGTERM, and SIGKILL after `stop_timeout` seconds.
        """
        with self._start_command(argv, b"", stop_timeout) as command:
            try:
                yield command
            finally:
                if not command.has_ended:
                    self._send_request({"op": "stop", "id": command.id})
                    async with suppress_timeout(min(stop_timeout + 1.5, MAX_STOP_WAIT_SECONDS)):
                        await command.changed.wait_until(lambda: command.has_ended)

    async def read_lines(self, command: Command) -> AsyncIterator[bytes]:
        """Yield the stdout lines of a long-running command. Lines longer than MAX_LINE_BYTES are dropped."""
        buffer = LineBuffer(MAX_LINE_BYTES)
        while command.stdout or not command.has_ended:
            if not command.stdout:
                self._send_request({"op": "more", "id": command.id, "stream": "stdout"})
                await command.changed.wait()
            chunk, command.stdout = bytes(command.stdout), bytearray()
            for line in buffer.feed(chunk):
                yield line
        for line in buffer.flush():
            yield line
        if command.failure:
            raise command.failure

    def send_ping(self) -> None:
        self._send_request({"op": "ping"})

    async def receive_message(self) -> bool:
        """Process one message. Return False at EOF or on malformed input."""
        try:
            await self._responses.readuntil(LINE_MARKER.encode())
            message = _Message.model_validate_json(await self._responses.readuntil())
            payload = await self._responses.readexactly(message.size)
        except asyncio.IncompleteReadError, asyncio.LimitOverrunError, ValidationError:
            return False
        if (command := self._commands.get(message.id)) and not command.has_ended:
            self._apply_message(command, message, payload)
            command.changed.notify_all()
        return True

    def fail_commands(self, cause: SimmuxError) -> None:
        self._loss_cause = cause
        for command in self._commands.values():
            if not command.has_ended:
                command.failure = cause
                command.changed.notify_all()

    def _apply_message(self, command: Command, message: _Message, payload: bytes) -> None:
        is_not_found_status = message.code == COMMAND_NOT_FOUND_STATUS and not command.stderr
        if message.event == "stdout":
            command.stdout += payload
        elif message.event == "stderr":
            command.stderr += payload
            if command.is_long_running:
                del command.stderr[:-ERROR_TAIL_BYTES]
                self._send_request({"op": "more", "id": command.id, "stream": "stderr"})
        elif message.error == "ENOENT" or (command.is_long_running and is_not_found_status):
            error_message = f"`{command.tool}` was not found on {self._machine_label}."
            command.failure = create_setup_error(error_message, "`simmux doctor` reports what is missing.")
        elif message.event == "failed":
            error_message = f"`{command.tool}` could not be started on {self._machine_label}: {message.error}."
            command.failure = SimmuxError(Reason.REASON_ACTION_FAILED, error_message)
        else:
            command.exit_code = message.code
        if len(command.stdout) + len(command.stderr) > MAX_OUTPUT_BYTES:
            command.failure = create_limit_error(f"The output of `{command.tool}`", f"{MAX_OUTPUT_BYTES >> 20} MiB")

    @contextmanager
    def _start_command(self, argv: Sequence[str], stdin: bytes, stop_timeout: float | None = None) -> Iterator[Command]:
        """A command with a `stop_timeout` is long-running. Any other is killed immediately when it is stopped."""
        is_long_running = stop_timeout is not None
        if self._loss_cause:
            raise self._loss_cause
        if any("\0" in argument for argument in argv):
            raise create_invalid_error("A command argument cannot contain a NUL character.")
        command = Command(next(self._ids), argv[0].rpartition("/")[2], is_long_running)
        self._commands[command.id] = command
        request = {"op": "start", "id": command.id, "argv": list(argv), "stopTimeout": stop_timeout}
        self._send_request(request, stdin)
        try:
            yield command
        finally:
            del self._commands[command.id]
            if command.exit_code is None:
                self._send_request({"op": "stop", "id": command.id})

    def _send_request(self, request: dict[str, object], payload: bytes = b"") -> None:
        if not self._requests.is_closing():
            self._requests.write(json.dumps({**request, "size": len(payload)}).encode() + b"\n" + payload)
