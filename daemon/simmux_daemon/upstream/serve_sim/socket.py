"""serve-sim's input socket: a tag byte and JSON in both directions. It also reports orientation changes."""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from simmux.v1.device_pb2 import Capability, Orientation
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import suppress_timeout
from simmux_daemon.media import orientation
from simmux_daemon.transport.control_socket import ControlSocket, Payload, WebSocket, create_input_error
from simmux_daemon.transport.endpoint import Endpoint, Message, Query

TOUCH, BUTTON, TWO_FINGERS, KEY, ROTATE, SCROLL, BARRIER, PASTE = 0x03, 0x04, 0x05, 0x06, 0x07, 0x0B, 0x11, 0x12
CONFIG, ADMITTED, ACK, BARRIER_DONE, PASTE_DONE = 0x82, 0x83, 0x84, 0x91, 0x92
_ACKNOWLEDGED_TAGS = {TOUCH, BUTTON, TWO_FINGERS, KEY, SCROLL}
# Early forks silently ignore a barrier, and only this timeout distinguishes them from later ones.
FIRST_BARRIER_SECONDS = 1.0
FIRST_ACK_SECONDS = 5.0

SIM_INPUT_CAPABILITIES = frozenset(
    {
        Capability.CAPABILITY_TOUCH,
        Capability.CAPABILITY_MULTI_TOUCH,
        Capability.CAPABILITY_EDGE_GESTURES,
        Capability.CAPABILITY_KEYBOARD,
        Capability.CAPABILITY_ROTATE,
        Capability.CAPABILITY_BUTTON_HOME,
        Capability.CAPABILITY_BUTTON_APP_SWITCHER,
        Capability.CAPABILITY_BUTTON_LOCK,
        Capability.CAPABILITY_BUTTON_VOLUME,
        Capability.CAPABILITY_BUTTON_SIRI,
    }
)


@dataclass(frozen=True)
class SimDialect:
    """The protocol features of one server. The defaults are those of serve-sim 0.1.47."""

    capabilities: frozenset[Capability.ValueType] = SIM_INPUT_CAPABILITIES
    # It sends ADMITTED when it is ready for input.
    has_admission: bool = False
    # It queues touches and keys, may respond to a barrier, and expects a key's character with its usage.
    is_fork: bool = False
    has_barrier: bool = False
    has_paste: bool = False
    # Like serve-sim 0.1.50, it may acknowledge each input message that has an `ack` id.
    may_acknowledge: bool = False
    # Its config reports rotations. Otherwise the orientation is assumed to be the last one that simmux set.
    reports_rotation: bool = True


class SimConfig(Message):
    width: int = 0
    height: int = 0
    orientation: str = "portrait"
    input_unavailable: bool = False
    keyboard_unavailable: bool = False


class _RequestResult(Message):
    request_id: int
    ok: bool
    error: str = ""


class _Ack(Message):
    ack: int
    ok: bool
    error: str = ""


def encode_message(tag: int, **fields: object) -> bytes:
    return bytes([tag]) + json.dumps(fields, separators=(",", ":"), ensure_ascii=False).encode()


class SimSocket(ControlSocket):
    """`prepare` is awaited before each connection, because the server may have been replaced."""

    def __init__(
        self, endpoint: Endpoint, path: str, query: Query | None, prepare: Callable[[], Awaitable[SimDialect]]
    ) -> None:
        super().__init__(endpoint)
        self._path, self._query, self._prepare = path, query, prepare
        self.dialect = SimDialect()
        self.config = SimConfig()
        self.orientation: Orientation.ValueType = Orientation.ORIENTATION_PORTRAIT
        self.on_orientation: Callable[[], None] = lambda: None
        self._is_admitted = self._supports_barriers = self._has_ignored_barrier = False
        self._request_ids = itertools.count(1)
        # The pending requests, oldest first.
        self._results: dict[int, _RequestResult | None] = {}
        self.acknowledges = False
        self._pending_acks: set[int] = set()

    @property
    def rotation_degrees(self) -> int:
        return orientation.get_upright_rotation(self.orientation, self.config.width, self.config.height)

    def apply_config(self, config: SimConfig) -> None:
        self.config = config
        reported = orientation.BY_NAME.get(config.orientation) if self.dialect.reports_rotation else None
        self.set_orientation(reported or self.orientation)

    def set_orientation(self, device_orientation: Orientation.ValueType) -> None:
        self.orientation = device_orientation
        self.on_orientation()
        self.changed.notify_all()

    async def connect(self) -> WebSocket:
        self.dialect = await self._prepare()
        self._is_admitted, self._supports_barriers = False, self.dialect.has_barrier
        self.acknowledges, self._pending_acks = False, set()
        return await self.endpoint.open_websocket(self._path, self._query)

    async def wait_for_admission(self) -> None:
        if self.dialect.has_admission:
            await self.wait_until(lambda: self._is_admitted)
        # The first config arrives before the pong, and the first touch needs its orientation.
        await self.send_ping()
        if self.dialect.may_acknowledge:
            # The server delays touches, but not keys, for 1.5 s after capture starts. A touch of an unknown type has
            # no effect, and is acknowledged after that delay.
            await self.send(encode_message(TOUCH, type="none", x=0, y=0, ack=0), is_input=False)
            async with suppress_timeout(FIRST_ACK_SECONDS):
                await self.wait_until(lambda: self.acknowledges)

    async def send(self, message: Payload, *, is_input: bool = True) -> None:
        if self.acknowledges and isinstance(message, bytes) and message[0] in _ACKNOWLEDGED_TAGS:
            self._pending_acks.add(ack_id := next(self._request_ids))
            message = encode_message(message[0], **json.loads(message[1:]), ack=ack_id)
        await super().send(message, is_input=is_input)

    def handle_message(self, message: Payload) -> None:
        if isinstance(message, str) or not message:
            return
        tag, body = message[0], message[1:]
        if tag == CONFIG:
            self.apply_config(self.endpoint.parse_json(SimConfig, body))
        elif tag == ADMITTED:
            self._is_admitted = True
        elif tag == ACK and self.dialect.may_acknowledge:
            self._handle_ack(self.endpoint.parse_json(_Ack, body))
        elif tag in (BARRIER_DONE, PASTE_DONE):
            self._supports_barriers, self._has_ignored_barrier = True, False
            self._handle_result(body)
        self.changed.notify_all()

    async def wait_for_barrier(self) -> None:
        if outstanding := set(self._pending_acks):
            await self.wait_until(lambda: outstanding.isdisjoint(self._pending_acks))
        if not self.dialect.is_fork or (self._has_ignored_barrier and not self._supports_barriers):
            await self.send_ping()
            return
        try:
            async with asyncio.timeout(None if self._supports_barriers else FIRST_BARRIER_SECONDS):
                if failure := await self.send_request(BARRIER):
                    self.record_failure(failure)
        except TimeoutError:
            await self.send_ping()
            self._has_ignored_barrier = not self._supports_barriers

    async def send_request(self, tag: int, **fields: object) -> SimmuxError | None:
        """Send a message that the server responds to, and return its error if there is one."""
        request_id = next(self._request_ids)
        self._results[request_id] = None
        try:
            await self.send(encode_message(tag, requestId=request_id, **fields), is_input=False)
            await self.wait_until(lambda: self._results[request_id])
        finally:
            result = self._results.pop(request_id)
        if result and result.ok:
            return None
        return self._create_rejection_error(result.error if result else "")

    def _create_rejection_error(self, server_message: str) -> SimmuxError:
        cause = self.endpoint.sanitize_text(server_message) or "no reason was reported"
        return create_input_error(f"The simulator rejected the input: {cause}", "Try again, or restart the device.")

    def _handle_ack(self, ack: _Ack) -> None:
        self.acknowledges = True
        if ack.ack in self._pending_acks and not ack.ok:
            self.record_failure(self._create_rejection_error(ack.error))
        self._pending_acks.discard(ack.ack)

    def _handle_result(self, body: bytes) -> None:
        if len(body) == 1:
            # Older forks respond with one byte and no request id.
            oldest = next((key for key, result in self._results.items() if result is None), 0)
            body = json.dumps({"requestId": oldest, "ok": body == b"\x01"}).encode()
        result = self.endpoint.parse_json(_RequestResult, body)
        if result.request_id in self._results:
            self._results[result.request_id] = result
