"""The CommandRunner of a device's driver, which stays valid across reconnects."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from simmux_daemon.core.errors import create_unavailable_error
from simmux_daemon.core.process import CommandResult
from simmux_daemon.hosts.machine.connection import Connection


class ReconnectingRunner:
    """Runs commands on the latest connection. A lost connection raises the cause of the loss."""

    connection: Connection | None = None

    @property
    def is_open(self) -> bool:
        return self.connection is not None and self.connection.is_open

    async def run(self, argv: Sequence[str], *, stdin: bytes = b"", timeout: float = 20.0) -> CommandResult:
        return await self._require_connection().run(argv, stdin=stdin, timeout=timeout)

    def stream_lines(self, argv: Sequence[str]) -> AbstractAsyncContextManager[AsyncIterator[bytes]]:
        return self._require_connection().stream_lines(argv)

    def stage_file(self, path: Path) -> AbstractAsyncContextManager[str]:
        return self._require_connection().stage_file(path)

    def _require_connection(self) -> Connection:
        if self.connection is None:
            raise create_unavailable_error("The host is not connected yet.")
        return self.connection
