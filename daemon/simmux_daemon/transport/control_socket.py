"""The connection for a device's input. It opens on demand, and releases pressed input after a lost connection."""

import asyncio
import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Hashable

import aiohttp
from aiohttp import WSMsgType

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import Backoff, ChangeNotifier, cancel, enforce_timeout, run_shielded, spawn
from simmux_daemon.media.limits import MAX_FRAME_BYTES, create_corrupt_error
from simmux_daemon.transport.endpoint import Endpoint

# The timeout for the server to accept what was sent.
INPUT_SECONDS = 10.0
# A socket can die silently. After this long without a message, or for a new user, it must first answer a ping.
QUIET_SECONDS = 30.0
PING_SECONDS = 5.0

WebSocket = aiohttp.ClientWebSocketResponse[bool]
Payload = bytes | str


def create_input_error(message: str, remedy: str = "Try again; simmux reconnects automatically.") -> SimmuxError:
    return SimmuxError(Reason.REASON_INPUT_FAILED, message, remedy)


class ControlChannel[Connection](ABC):
    """Shared by video and input. It closes when its last user releases it."""

    def __init__(self) -> None:
        # Notified when the socket opens or closes, and when a subclass's state changes.
        self.changed = ChangeNotifier()
        # The release message of each pressed finger and key.
        self.pressed: dict[Hashable, Payload] = {}
        # Likewise for everything pressed since the last confirmed delivery, because a release can also be lost.
        self._unconfirmed_releases: dict[Hashable, Payload] = {}
        self._pending_releases: list[Payload] = []
        self._socket: Connection | None = None
        self._is_ready = False
        self._users: set[object] = set()
        self._open_lock = asyncio.Lock()
        self._reader_task: asyncio.Task[None] | None = None
        self._recovery_task: asyncio.Task[None] | None = None
        self._last_ping = self._last_pong = 0
        # Wall-clock time, which advances while a laptop sleeps.
        self._last_received_at = 0.0
        self._sent_count = self._confirmed_count = 0
        self._failure: SimmuxError | None = None
        self._close_error = self.create_connection_error()

    @property
    @abstractmethod
    def title(self) -> str:
        """The server's name at the start of a sentence."""

    @abstractmethod
    def create_connection_error(self) -> SimmuxError: ...

    @abstractmethod
    async def connect(self) -> Connection:
        """Open a connection, and reset the state of the previous one."""

    @abstractmethod
    async def disconnect(self, socket: Connection) -> None:
        """May be called more than once."""

    @abstractmethod
    async def write_message(self, socket: Connection, message: Payload) -> None: ...

    @abstractmethod
    async def write_ping(self, socket: Connection, number: int) -> None:
        """Make the server respond, so that `receive_messages` calls `handle_pong` with `number`."""

    @abstractmethod
    async def receive_messages(self, socket: Connection) -> None:
        """Handle messages until the connection ends. Raise SimmuxError if the cause is known."""

    async def wait_for_admission(self) -> None:  # noqa: B027
        """Return once the server accepts input."""

    async def wait_for_barrier(self) -> None:
        """Return once the server has processed all sent messages."""
        await self.send_ping()

    def handle_pong(self, number: int) -> None:
        # Ignore unsolicited pongs: a large number in one would satisfy every later ping.
        if self._last_pong < number <= self._last_ping:
            self._last_pong = number
        self._last_received_at = time.time()
        self.changed.notify_all()

    @property
    def is_open(self) -> bool:
        return self._is_ready

    @property
    def is_idle(self) -> bool:
        """Whether nothing is pressed, and the server has confirmed all sent input."""
        return not self.pressed and not self._pending_releases and self._confirmed_count == self._sent_count

    async def open(self, user: object) -> None:
        needs_ping = user not in self._users or time.time() - self._last_received_at > QUIET_SECONDS
        self._users.add(user)
        if self._is_ready and needs_ping:
            with contextlib.suppress(SimmuxError):
                async with self.drop_on_timeout(PING_SECONDS):
                    await self.send_ping()
        if not self._is_ready:
            async with self._open_lock:
                if not self._is_ready:
                    await self._open_connection()

    async def release(self, user: object) -> None:
        self._users.discard(user)
        if not self._users:
            await self._close_connection()

    @contextlib.asynccontextmanager
    async def retain(self) -> AsyncIterator[object]:
        """Yield a temporary user: a connection that is open, or opens, stays open until the block ends."""
        self._users.add(user := object())
        try:
            yield user
        finally:
            await run_shielded(self.release(user), "release the input socket")

    async def wait_closed(self) -> SimmuxError:
        socket = self._socket
        await self.changed.wait_until(lambda: self._socket is None or self._socket is not socket)
        return self._close_error

    async def send(self, message: Payload, *, is_input: bool = True) -> None:
        if not (socket := self._socket):
            raise self._close_error
        self._sent_count += is_input
        self._unconfirmed_releases |= self.pressed
        try:
            async with self.drop_on_timeout():
                await self.write_message(socket, message)
        except aiohttp.ClientError, OSError:
            raise self.create_connection_error() from None

    async def send_ping(self) -> None:
        """Wait for a pong, which proves that earlier messages in both directions have been delivered."""
        if not (socket := self._socket):
            raise self._close_error
        number = self._last_ping = self._last_ping + 1
        try:
            await self.write_ping(socket, number)
        except aiohttp.ClientError, OSError:
            raise self.create_connection_error() from None
        await self.wait_until(lambda: self._last_pong >= number)

    async def wait_until(self, condition: Callable[[], object]) -> None:
        """Wait for `condition`, and raise if the socket closes first."""
        socket = self._socket
        await self.changed.wait_until(lambda: condition() or not socket or self._socket is not socket)
        if not condition():
            raise self._close_error

    async def send_command(self, message: Payload) -> None:
        """Send an input message. A subclass can add flow control."""
        await self.send(message)

    async def confirm_delivery(self) -> None:
        """Wait until the server has processed any unconfirmed input."""
        if self._socket and self._confirmed_count < (sent_count := self._sent_count):
            async with self.drop_on_timeout():
                await self.wait_for_barrier()
            self._confirmed_count = max(self._confirmed_count, sent_count)
            if self._confirmed_count == self._sent_count:
                self._unconfirmed_releases.clear()

    async def flush(self) -> None:
        """Confirm delivery, then raise the first rejection or loss since the last flush."""
        try:
            await self.confirm_delivery()
        finally:
            failure, self._failure = self._failure, None
        if failure:
            raise failure

    def record_failure(self, failure: SimmuxError) -> None:
        self._failure = self._failure or failure

    @contextlib.asynccontextmanager
    async def drop_on_timeout(self, seconds: float = INPUT_SECONDS) -> AsyncIterator[None]:
        """Close the socket on a timeout, so that the next input opens a new one."""
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            await cancel(self._reader_task)
            raise create_input_error(f"{self.title} did not accept the input within {seconds:g} s.") from None

    async def _open_connection(self) -> None:
        self._socket = socket = await self.connect()
        self._last_received_at = time.time()
        self._reader_task = spawn(self._read_messages(socket), "input socket")
        try:
            # Let the reader task start, so that cancelling it closes the socket.
            await asyncio.sleep(0)
            async with self.drop_on_timeout():
                await self.wait_for_admission()
            await self._send_pending_releases()
            if self._socket is not socket:
                raise self._close_error
        except BaseException:
            await cancel(self._reader_task)
            await self.disconnect(socket)
            raise
        self._is_ready = True
        self.changed.notify_all()

    async def _send_pending_releases(self) -> None:
        failure = self._failure
        for message in self._pending_releases:
            await self.send(message)
        await self.confirm_delivery()
        # A server that already released them returns errors, which are ignored.
        self._pending_releases, self._failure = [], failure

    async def _read_messages(self, socket: Connection) -> None:
        cause = self.create_connection_error()
        try:
            await self.receive_messages(socket)
        except SimmuxError as error:
            cause = error
        except aiohttp.ClientError, OSError:
            pass
        finally:
            self._handle_disconnect(socket, cause)
            await self.disconnect(socket)

    def _handle_disconnect(self, socket: Connection, cause: SimmuxError) -> None:
        if self._socket is not socket:
            return
        self._socket, self._is_ready, self._close_error = None, False, cause
        if self._confirmed_count < self._sent_count or self.pressed:
            self.record_failure(create_input_error(f"Input may have been lost. {cause.message}"))
        self._confirmed_count = self._sent_count
        self._pending_releases += (self._unconfirmed_releases | self.pressed).values()
        self._unconfirmed_releases.clear()
        self.pressed.clear()
        if self._pending_releases and self._users and not (self._recovery_task and not self._recovery_task.done()):
            self._recovery_task = spawn(self._reconnect_to_release(), "release pressed input")
        self.changed.notify_all()

    async def _reconnect_to_release(self) -> None:
        """Reconnect for as long as the outage lasts, because no further input may come to trigger a reconnect."""
        backoff = Backoff(initial_delay=0.05, max_delay=2.0)
        while self._pending_releases and self._users:
            await backoff.wait()
            with contextlib.suppress(SimmuxError):
                await self.open(next(iter(self._users), self))

    async def _close_connection(self) -> None:
        await cancel(self._recovery_task)
        if self._is_ready and self.pressed:
            self._pending_releases += self.pressed.values()
            self.pressed.clear()
            with contextlib.suppress(SimmuxError):
                async with enforce_timeout(1.0, "Releasing pressed input"):
                    await self._send_pending_releases()
        if not self._users:
            self._failure, self._confirmed_count = None, self._sent_count
            self._unconfirmed_releases.clear()
            await cancel(self._reader_task)


class ControlSocket(ControlChannel[WebSocket]):
    """A `ControlChannel` on a WebSocket of `endpoint`."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        super().__init__()

    @abstractmethod
    def handle_message(self, message: Payload) -> None: ...

    @property
    def title(self) -> str:
        return self.endpoint.title

    async def disconnect(self, socket: WebSocket) -> None:
        await socket.close()

    async def write_message(self, socket: WebSocket, message: Payload) -> None:
        await (socket.send_str(message) if isinstance(message, str) else socket.send_bytes(message))

    async def write_ping(self, socket: WebSocket, number: int) -> None:
        await socket.ping(number.to_bytes(8))

    async def receive_messages(self, socket: WebSocket) -> None:
        while True:
            message = await socket.receive()
            self._last_received_at = time.time()
            if message.type in (WSMsgType.BINARY, WSMsgType.TEXT):
                self.handle_message(message.data)
            elif message.type == WSMsgType.PING:
                await socket.pong(message.data)
            elif message.type == WSMsgType.PONG:
                self.handle_pong(int.from_bytes(message.data))
            elif message.type == WSMsgType.CLOSE:
                raise self.create_close_error(message.data, message.extra or "")
            elif isinstance(message.data, aiohttp.WebSocketError):
                raise create_corrupt_error(f"a message is malformed or over the {MAX_FRAME_BYTES}-byte limit")
            else:
                return

    def create_close_error(self, code: int, reason: str) -> SimmuxError:
        """Convert a close frame to an error."""
        if code == 1008 and reason == "Unauthorized":
            return self.endpoint.create_auth_error()
        suffix = f": {self.endpoint.sanitize_text(reason)}" if reason else "."
        return SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"{self.endpoint.title} closed the connection{suffix}")

    def create_connection_error(self) -> SimmuxError:
        return SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"The connection to {self.endpoint.name} was lost.")
