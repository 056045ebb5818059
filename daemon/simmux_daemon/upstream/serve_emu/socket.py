"""serve-emu's WebSocket: video in binary messages, and JSON in both directions."""

import json
from collections.abc import Callable

from pydantic import Field

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.transport.control_socket import ControlSocket, Payload, WebSocket, create_input_error
from simmux_daemon.transport.endpoint import Endpoint, Message, Query
from simmux_daemon.transport.webrtc.signalling import StreamSettings

# The hub rejects input when 128 messages are queued for the device.
MAX_PENDING_RESPONSES = 64


class Size(Message):
    width: int = 0
    height: int = 0


class EmuApi(Message):
    """`GET /api`."""

    serial: str
    device: str | None = None
    size: Size | None = None
    status: str = "streaming"
    last_error: str | None = None
    stream: StreamSettings = Field(default_factory=StreamSettings)
    generation: int | None = None
    stream_mode: str = "scrcpy"

    @property
    def is_fork(self) -> bool:
        """Expo's fork has input-only sockets. Versions 0.0.3 and 0.0.4 send video on every socket."""
        return bool(self.model_fields_set & {"stream", "generation"})


class _Incoming(Message):
    type: str = ""
    size: Size | None = None
    ok: bool | None = None
    error: str = ""


async def read_api(endpoint: Endpoint, query: Query | None) -> EmuApi:
    """The request also starts the capture."""
    return (await endpoint.request("GET", "/api", query)).parse_body(EmuApi)


async def require_streaming_api(endpoint: Endpoint, query: Query) -> EmuApi:
    response = await endpoint.request("GET", "/api", query)
    # A proxy may forward only the socket. Every version accepts input on its video socket.
    api = EmuApi(serial=query["device"]) if response.is_route_missing else response.parse_body(EmuApi)
    if api.serial != query["device"]:
        raise SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"{endpoint.title} has switched to another device.")
    if api.status != "streaming":
        server_message = endpoint.sanitize_text(api.last_error or api.status)
        raise SimmuxError(
            Reason.REASON_HOST_UNAVAILABLE, f"{endpoint.title} is not capturing this device: {server_message}"
        )
    return api


def encode_message(kind: str, **fields: object) -> str:
    # Without `record: false`, the server stores all input, including typed text, and serves it to any client.
    return json.dumps({"type": kind, **fields, "record": False}, separators=(",", ":"))


class EmuSocket(ControlSocket):
    def __init__(self, endpoint: Endpoint, query: Query, *, video: bool) -> None:
        super().__init__(endpoint)
        self._query, self._has_video = query, video
        self.on_video: Callable[[bytes], None] | None = None
        # The size that the server scales touches to.
        self.size = Size()
        self.is_fork = False
        self._pending_count = 0

    async def connect(self) -> WebSocket:
        # The hub accepts a socket before the device has started, and drops the messages sent until then.
        api = await require_streaming_api(self.endpoint, self._query)
        self.size, self.is_fork, self._pending_count = api.size or Size(), api.is_fork, 0
        mode = {"video": "0"} if api.is_fork and not self._has_video else {"frame-meta": "1"}
        return await self.endpoint.open_websocket("/ws", {**self._query, **mode})

    def handle_message(self, message: Payload) -> None:
        if isinstance(message, bytes):
            if self.on_video:
                self.on_video(message)
            return
        incoming = self.endpoint.parse_json(_Incoming, message)
        if incoming.type == "video-session" and incoming.size:
            self.size = incoming.size
        elif incoming.ok is not None:
            self._pending_count = max(0, self._pending_count - 1)
            if not incoming.ok:
                server_message = self.endpoint.sanitize_text(incoming.error.removeprefix("Error: "))
                self.record_failure(
                    create_input_error(f"{self.endpoint.title} rejected the input: {server_message}", "Try again.")
                )
            self.changed.notify_all()

    async def send_command(self, message: Payload) -> None:
        """Send a message that the server responds to. Responses have no id, so they are counted."""
        if self._pending_count >= MAX_PENDING_RESPONSES:
            async with self.drop_on_timeout():
                await self.wait_until(lambda: self._pending_count < MAX_PENDING_RESPONSES)
        self._pending_count += 1
        await self.send(message)

    async def wait_for_barrier(self) -> None:
        await self.send_ping()
        await self.wait_until(lambda: not self._pending_count)

    async def reset_video(self) -> None:
        await self.send(encode_message("reset-video", ack=False), is_input=False)
