"""Starts a server on a machine on first use, and restarts it when it exits or stops responding."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

import aiohttp
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error
from simmux_daemon.core.tasks import Backoff, ChangeNotifier, enforce_timeout, race
from simmux_daemon.hosts.machine.connection import Connection
from simmux_daemon.hosts.machine.executor import Command
from simmux_daemon.hosts.machine.install import Package

START_SECONDS = 45.0
HEALTH_INTERVAL_SECONDS = 5.0
MAX_HEALTH_FAILURES = 3
RECHECK_SECONDS = 0.2
# A port conflict or a single crash is retried without being reported.
MAX_UNREPORTED_FAILURES = 2

log = logging.getLogger(__name__)
_TOKEN_LIKE = re.compile(r"[A-Za-z0-9_-]{32,}")


class Server(Protocol):
    package: Package
    # A path that returns 200 without a token.
    health_path: str
    # Seconds from SIGTERM to SIGKILL.
    stop_timeout: float

    def build_argv(self, connection: Connection) -> list[str]:
        """Return a command that prints the state file as one line once the server listens, and exits with it."""


class Location(NamedTuple):
    url: str
    token: str


class _StateFile(BaseModel):
    port: int = Field(validation_alias=AliasChoices("httpPort", "port"), ge=1, le=65535)
    token: str = Field(min_length=1)


class ServerSupervisor:
    """Outlives connections: a server that was in use restarts as soon as its machine is reconnected."""

    def __init__(
        self,
        server: Server,
        on_change: Callable[[], None] = lambda: None,
        health_interval: float = HEALTH_INTERVAL_SECONDS,
        wait_until_idle: Callable[[], Awaitable[object]] = asyncio.Future,
    ) -> None:
        """When `wait_until_idle` returns, the server is stopped until the next `get_location`."""
        self._wait_until_idle = wait_until_idle
        self.package = server.package
        self.location: Location | None = None
        # Set while the server fails to start.
        self.problem: SimmuxError | None = None
        self._server = server
        self._is_requested = False
        self._name = server.package.name
        self._health_interval = health_interval
        self._on_change = on_change
        self._changed = ChangeNotifier()
        self._failure_count = 0

    async def get_location(self) -> Location:
        """Start the server if necessary. Its port and token change at each restart."""
        if self.location is None:
            self._is_requested = True
            self._changed.notify_all()
            async with enforce_timeout(START_SECONDS, f"Starting {self._name}", reason=Reason.REASON_HOST_UNAVAILABLE):
                await self._changed.wait_until(lambda: self.location or self.problem)
        if self.location is None:
            assert self.problem
            raise self.problem
        return self.location

    async def wait_until_up(self) -> None:
        await self._changed.wait_until(lambda: self.location)

    async def wait_until_down(self) -> None:
        await self._changed.wait_until(lambda: not self.location)

    async def run(self, connection: Connection) -> None:
        self._failure_count = 0
        self._set_state(None, None)
        try:
            backoff = Backoff(max_delay=30.0, reset_after=30.0)
            while True:
                await self._changed.wait_until(lambda: self._is_requested)
                try:
                    await self._run_server(connection)
                except SimmuxError as problem:
                    self._failure_count += 1
                    log.warning("%s", problem.message)
                    self._set_state(None, problem if self._failure_count > MAX_UNREPORTED_FAILURES else None)
                await backoff.wait()
        finally:
            self._set_state(None, self._create_error(f"is unreachable: the connection to {connection.label} was lost"))

    async def _run_server(self, connection: Connection) -> None:
        await self.package.mark_used(connection)
        argv = self._server.build_argv(connection)
        async with connection.executor.open_command(argv, self._server.stop_timeout) as command:
            async with enforce_timeout(START_SECONDS, f"Starting {self._name}", reason=Reason.REASON_HOST_UNAVAILABLE):
                state = await self._read_state(connection, command)
            async with connection.forward_port(state.port) as port:
                location = Location(f"http://127.0.0.1:{port}", state.token)
                try:
                    exited = command.changed.wait_until(lambda: command.has_ended)
                    await race(self._watch_health(location, connection), exited, self._stop_when_idle())
                finally:
                    self._set_state(None, self.problem)
            if command.has_ended:
                raise self._create_exit_error(command, connection)

    async def _stop_when_idle(self) -> None:
        await self.wait_until_up()
        await self._wait_until_idle()
        self._is_requested = False
        self._set_state(None, None)

    async def _read_state(self, connection: Connection, command: Command) -> _StateFile:
        async for line in connection.executor.read_lines(command):
            try:
                return _StateFile.model_validate_json(line)
            except ValidationError:
                raise self._create_error("started without a port and a token, so simmux will not use it") from None
        raise self._create_exit_error(command, connection)

    async def _watch_health(self, location: Location, connection: Connection) -> None:
        failed_checks, health_url = 0, location.url + self._server.health_path
        async with aiohttp.ClientSession(raise_for_status=True) as http:
            while failed_checks < MAX_HEALTH_FAILURES:
                try:
                    async with asyncio.timeout(self._health_interval), http.get(health_url):
                        failed_checks = self._failure_count = 0
                    self._set_state(location, None)
                except aiohttp.ClientError:
                    failed_checks += 1
                except TimeoutError:
                    # Count a timeout only if the connection is responsive: a restart does not help a saturated link.
                    with suppress(SimmuxError):
                        await connection.run(["true"], timeout=self._health_interval / 2)
                        failed_checks += 1
                await asyncio.sleep(self._health_interval if self.location and not failed_checks else RECHECK_SECONDS)
        if self.location:
            raise self._create_error(f"on {connection.label} stopped responding")
        remedy = "Over SSH, the server must allow port forwarding: see `AllowTcpForwarding` in its sshd_config."
        raise self._create_error(f"runs on {connection.label}, and its port cannot be reached", remedy)

    def _create_exit_error(self, command: Command, connection: Connection) -> SimmuxError:
        stderr_tail = _TOKEN_LIKE.sub("…", command.stderr_tail)
        description = f"on {connection.label} exited with status {command.exit_code}"
        return command.failure or self._create_error(f"{description}: {stderr_tail}" if stderr_tail else description)

    def _create_error(self, description: str, remedy: str = "simmux keeps trying. See `simmux doctor`.") -> SimmuxError:
        return create_unavailable_error(f"{self._name} {description.rstrip('.')}.", remedy)

    def _set_state(self, location: Location | None, problem: SimmuxError | None) -> None:
        if (location, problem) != (self.location, self.problem):
            self.location, self.problem = location, problem
            self._changed.notify_all()
            self._on_change()
