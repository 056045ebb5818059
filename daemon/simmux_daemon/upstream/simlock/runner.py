"""Runs simctl and adb on a lease's worker through the `exec` route, which carries text but no files."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

from simmux.v1.device_pb2 import Capability
from simmux_daemon.core.errors import Reason, SimmuxError, create_limit_error, create_unsupported_error
from simmux_daemon.core.lines import LineBuffer
from simmux_daemon.core.process import CommandResult
from simmux_daemon.core.tasks import enforce_timeout
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.transport.http_client import MAX_EVENT_BYTES, MAX_RESPONSE_BYTES, parse_model
from simmux_daemon.upstream.simlock.api import SimlockApi, format_lease_route


class _Event(Message):
    stream: str = "stdout"
    chunk: str = ""
    exit_code: int | None = None


class ExecRunner:
    def __init__(self, api: SimlockApi, lease_id: str) -> None:
        self._api, self._route = api, format_lease_route(lease_id, "/exec")

    async def run(self, argv: Sequence[str], *, stdin: bytes = b"", timeout: float = 20.0) -> CommandResult:
        output = {"stdout": bytearray(), "stderr": bytearray()}
        async with enforce_timeout(timeout, f"`{argv[0]}` on Simlock"), self._start_command(argv, stdin) as events:
            async for event in events:
                if event.exit_code is not None:
                    return CommandResult(event.exit_code, bytes(output["stdout"]), bytes(output["stderr"]))
                output["stdout" if event.stream == "stdout" else "stderr"] += event.chunk.encode()
                if sum(map(len, output.values())) > MAX_RESPONSE_BYTES:
                    raise create_limit_error(f"The output of `{argv[0]}`", f"{MAX_RESPONSE_BYTES >> 20} MiB")
        raise self._api.http.create_unavailable_error("closed the connection before the command ended")

    @asynccontextmanager
    async def stream_lines(self, argv: Sequence[str]) -> AsyncIterator[AsyncIterator[bytes]]:
        """Simlock ends the command after 10 minutes, and not when the connection closes."""
        async with self._start_command(argv, b"") as events:
            yield _read_stdout_lines(events)

    def stage_file(self, path: Path) -> AbstractAsyncContextManager[str]:
        raise create_unsupported_error(Capability.CAPABILITY_INSTALL, "Simlock's exec cannot transfer files.")

    @asynccontextmanager
    async def _start_command(self, argv: Sequence[str], stdin: bytes) -> AsyncIterator[AsyncIterator[_Event]]:
        tool, *args = argv[1:] if argv[0] == "xcrun" else argv
        if tool not in ("simctl", "adb"):
            raise SimmuxError(Reason.REASON_UNSUPPORTED, f"Simlock runs only simctl and adb, not {tool}.")
        body = {"tool": tool, "args": args, **({"stdin": stdin.decode()} if stdin else {})}
        async with self._api.open_event_stream("POST", self._route, body) as events:
            yield self._parse_events(events)

    async def _parse_events(self, events: AsyncIterator[tuple[str, bytes]]) -> AsyncIterator[_Event]:
        async for name, data in events:
            if name == "error":
                raise self._api.parse_error(500, data)
            if name in ("output", "exit"):
                event = parse_model(_Event, data)
                if event is None or (name == "exit" and event.exit_code is None):
                    raise create_action_error("The command on Simlock returned no result that simmux can parse.")
                yield event


async def _read_stdout_lines(events: AsyncIterator[_Event]) -> AsyncIterator[bytes]:
    buffer = LineBuffer(MAX_EVENT_BYTES)
    async for event in events:
        if event.stream == "stdout":
            for line in buffer.feed(event.chunk.encode()):
                yield line
    for line in buffer.flush():
        yield line
