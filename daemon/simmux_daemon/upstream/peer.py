"""One device of another daemon. A single Attach stream carries its video and input."""

import asyncio
import re
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import grpc

from simmux.aio import AsyncAttachment, AsyncClient
from simmux.errors import UNREACHABLE_PREFIX
from simmux.v1.daemon_pb2 import GetDaemonRequest
from simmux.v1.screen_pb2 import AttachRequest, AttachResponse, InputEvent, StreamState, TouchPhase
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import ChangeNotifier, enforce_timeout, race
from simmux_daemon.device.interfaces import FrameSink
from simmux_daemon.transport.input_sink import create_touch_released_error

RESPONSE_SECONDS = 10.0
# Input can arrive shortly before the Attach stream is open.
OPENING_SECONDS = 2.0


def qualify_device_name(text: str, host: str, device: str) -> str:
    """Replace `device`, the peer's name for a device, with this daemon's name for it: `host/device`."""
    if not device:
        return text
    return re.sub(rf"(?<![\w/-]){re.escape(device)}(?![\w-])", lambda match: f"{host}/{match[0]}", text)


@contextmanager
def translate_peer_errors(host: str, device: str = "") -> Iterator[None]:
    """Translate a peer's errors, so that they are not mistaken for errors of the caller's own daemon or token."""
    try:
        yield
    except SimmuxError as error:
        raise _translate_error(error, host, device) from None
    except grpc.RpcError as rpc_error:
        raise _translate_error(SimmuxError.from_rpc(rpc_error), host, device) from None
    except asyncio.CancelledError, grpc.aio.UsageError:
        # Closing a channel cancels its calls. Propagating that would end the caller's RPC without a status.
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        remedy = "See `simmux host list`."
        raise SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"Host {host} was stopped.", remedy) from None


def _translate_error(error: SimmuxError, host: str, device: str) -> SimmuxError:
    if error.reason == Reason.REASON_UNAUTHENTICATED:
        remedy = "Create a token on the peer with `simmux token create NAME --scope control`, and add the host again."
        return SimmuxError(Reason.REASON_HOST_REFUSED, f"Peer {host} rejected simmux's token. {error.message}", remedy)
    if error.reason == Reason.REASON_DAEMON_UNAVAILABLE:
        remedy = "Check that its daemon runs, and that the address is right. With TLS, it starts with https://."
        if "handshake" in error.message.lower():
            remedy = "The address must have a name that the certificate covers. Set `ca_file` for a private authority."
        cause = error.message.removeprefix(UNREACHABLE_PREFIX)
        return SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"Peer {host} cannot be reached: {cause}", remedy)
    return error.replace(
        message=qualify_device_name(error.message, host, device), remedy=qualify_device_name(error.remedy, host, device)
    )


@dataclass
class _Stream:
    attachment: AsyncAttachment
    last_requested_flush: int = 0
    last_completed_flush: int = 0
    input_error: SimmuxError | None = None
    has_ended: bool = False
    # The peer releases these when the stream ends, so the next stream starts with none.
    fingers: set[int] = field(default_factory=set)


class PeerDevice:
    """Both the FrameSource and the InputSink. Input without a viewer is forwarded as a separate RPC instead."""

    def __init__(
        self,
        client: AsyncClient,
        host: str,
        device: str,
        monitor_connection: Callable[[], Coroutine[object, object, None]],
    ) -> None:
        """`monitor_connection` raises when the peer stops responding, which the stream shows as a still screen."""
        self._client, self._host, self._device, self._monitor_connection = client, host, device, monitor_connection
        self._stream: _Stream | None = None
        # The stream with input that no flush has confirmed yet.
        self._unconfirmed_stream: _Stream | None = None
        self._changed = ChangeNotifier()

    async def stream(self, sink: FrameSink) -> None:
        try:
            with translate_peer_errors(self._host, self._device):
                await race(self._receive_responses(sink), self._monitor_connection())
        except SimmuxError as cause:
            # A peer that has just restarted lists no device yet. Only its device list shows that one has stopped.
            raise SimmuxError(Reason.REASON_SOURCE_STALLED, cause.message, cause.remedy) from None

    async def _receive_responses(self, sink: FrameSink) -> None:
        async with self._client.attach(self._device) as attachment:
            self._stream = stream = _Stream(attachment)
            self._changed.notify_all()
            try:
                async for response in attachment:
                    self._handle_response(response, stream, sink)
            finally:
                self._stream, stream.has_ended = None, True
                self._changed.notify_all()

    def _handle_response(self, response: AttachResponse, stream: _Stream, sink: FrameSink) -> None:
        match response.WhichOneof("event"):
            case "frame":
                frame = response.frame
                sink.push_frame(frame.data, frame.keyframe, frame.provisional or frame.catch_up)
            case "format":
                sink.set_orientation(response.format.orientation, response.format.rotation_degrees)
            case "status" if response.status.state in (StreamState.STREAM_STATE_STALLED, StreamState.STREAM_STATE_GONE):
                raise SimmuxError.from_proto(response.status.cause)
            case "input_error":
                stream.input_error = stream.input_error or _translate_error(
                    SimmuxError.from_proto(response.input_error), self._host, self._device
                )
            case "flushed":
                stream.last_completed_flush = response.flushed
                self._changed.notify_all()

    def request_keyframe(self) -> None:
        if self._stream:
            self._stream.attachment.request(AttachRequest(keyframe=True))

    async def check_liveness(self) -> None:
        try:
            with translate_peer_errors(self._host):
                await self._client.daemon_service.GetDaemon(GetDaemonRequest(), timeout=RESPONSE_SECONDS)
        except SimmuxError as error:
            raise SimmuxError(Reason.REASON_SOURCE_STALLED, error.message) from None

    async def capture_screenshot(self) -> bytes | None:
        with translate_peer_errors(self._host, self._device):
            return (await self._client.screenshot(self._device)).data

    async def send(self, event: InputEvent) -> None:
        if self._stream is None:
            async with enforce_timeout(
                OPENING_SECONDS, f"Reaching peer {self._host}", reason=Reason.REASON_INPUT_FAILED
            ):
                await self._changed.wait_until(lambda: self._stream)
        assert self._stream
        touch, fingers = event.touch, self._stream.fingers
        if touch.phase == TouchPhase.TOUCH_PHASE_DOWN:
            fingers.add(touch.finger)
        elif touch.phase == TouchPhase.TOUCH_PHASE_MOVE and touch.finger not in fingers:
            raise create_touch_released_error()
        elif touch.phase == TouchPhase.TOUCH_PHASE_UP:
            if touch.finger not in fingers:
                return
            fingers.remove(touch.finger)
        self._stream.attachment.send(event)
        self._unconfirmed_stream = self._unconfirmed_stream or self._stream

    async def flush(self) -> None:
        stream, self._unconfirmed_stream = self._unconfirmed_stream or self._stream, None
        if stream is None:
            return
        barrier = stream.last_requested_flush = stream.last_requested_flush + 1
        stream.attachment.request(AttachRequest(flush=barrier))
        await self._changed.wait_until(lambda: stream.last_completed_flush >= barrier or stream.has_ended)
        input_error, stream.input_error = stream.input_error, None
        if input_error:
            raise input_error
        if stream.last_completed_flush < barrier:
            raise SimmuxError(Reason.REASON_INPUT_FAILED, f"The connection to peer {self._host} was lost.")

    async def close(self) -> None:
        """Do nothing: the video owns the stream, and the peer releases pressed input when the stream ends."""
