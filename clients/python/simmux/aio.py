"""The asyncio client."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import Any, Self, cast

import grpc
from google.protobuf.message import Message

from simmux.connection import AttachmentBase, Connection, Method
from simmux.errors import SimmuxError
from simmux.v1 import (
    action_pb2_grpc,
    auth_pb2_grpc,
    automation_pb2_grpc,
    daemon_pb2_grpc,
    device_pb2,
    device_pb2_grpc,
    host_pb2_grpc,
    screen_pb2,
    screen_pb2_grpc,
)
from simmux.v1.errors_pb2 import Reason


class AsyncClient(Connection):
    """Authenticated stubs, and shortcuts for common calls. Failures raise SimmuxError."""

    @cached_property
    def channel(self) -> grpc.aio.Channel:
        return cast(grpc.aio.Channel, self._open(grpc.aio))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.channel.close(None)

    def stub(self, stub_type: Callable[[Any], object]) -> Any:
        return self._create_stub(stub_type, self.channel, _UnaryMethod)

    @property
    def action_service(self) -> action_pb2_grpc.ActionServiceAsyncStub:
        return cast("action_pb2_grpc.ActionServiceAsyncStub", self.stub(action_pb2_grpc.ActionServiceStub))

    @property
    def auth_service(self) -> auth_pb2_grpc.AuthServiceAsyncStub:
        return cast("auth_pb2_grpc.AuthServiceAsyncStub", self.stub(auth_pb2_grpc.AuthServiceStub))

    @property
    def automation_service(self) -> automation_pb2_grpc.AutomationServiceAsyncStub:
        stub = self.stub(automation_pb2_grpc.AutomationServiceStub)
        return cast("automation_pb2_grpc.AutomationServiceAsyncStub", stub)

    @property
    def daemon_service(self) -> daemon_pb2_grpc.DaemonServiceAsyncStub:
        return cast("daemon_pb2_grpc.DaemonServiceAsyncStub", self.stub(daemon_pb2_grpc.DaemonServiceStub))

    @property
    def device_service(self) -> device_pb2_grpc.DeviceServiceAsyncStub:
        return cast("device_pb2_grpc.DeviceServiceAsyncStub", self.stub(device_pb2_grpc.DeviceServiceStub))

    @property
    def host_service(self) -> host_pb2_grpc.HostServiceAsyncStub:
        return cast("host_pb2_grpc.HostServiceAsyncStub", self.stub(host_pb2_grpc.HostServiceStub))

    @property
    def screen_service(self) -> screen_pb2_grpc.ScreenServiceAsyncStub:
        return cast("screen_pb2_grpc.ScreenServiceAsyncStub", self.stub(screen_pb2_grpc.ScreenServiceStub))

    @asynccontextmanager
    async def stream[T](self, call: AsyncIterable[T]) -> AsyncIterator[AsyncIterator[T]]:
        """Wrap a streaming `call`: translate its errors, and cancel it on exit, which dropping it would not do."""
        try:
            yield _Responses(cast("grpc.aio.UnaryStreamCall[Any, T]", call))
        finally:
            cast(grpc.aio.Call, call).cancel()

    @asynccontextmanager
    async def exchange[T](
        self, rpc: Callable[..., AsyncIterable[T]], requests: AsyncIterator[Message]
    ) -> AsyncIterator[AsyncIterator[T]]:
        """Call a bidirectional `rpc`, like `stream`. If `requests` raises, the call is cancelled."""
        call: Any = rpc()
        writer = asyncio.create_task(write_requests(call, requests))
        writer.add_done_callback(lambda _: writer.cancelled() or (writer.exception() and call.cancel()))
        try:
            async with self.stream(call) as responses:
                yield responses
        finally:
            writer.cancel()

    async def devices(self) -> list[device_pb2.Device]:
        return list((await self.device_service.ListDevices(device_pb2.ListDevicesRequest())).devices)

    async def boot(
        self, device: str, model: str = "", on_progress: Callable[[device_pb2.Progress], None] | None = None
    ) -> device_pb2.Device:
        request = device_pb2.BootDeviceRequest(device=device, model=model)
        async with self.stream(self.device_service.BootDevice(request)) as responses:
            async for response in responses:
                if on_progress and response.HasField("progress"):
                    on_progress(response.progress)
        return response.device

    async def shutdown(self, device: str) -> None:
        await self.device_service.ShutdownDevice(device_pb2.ShutdownDeviceRequest(device=device))

    async def screenshot(
        self,
        device: str = "",
        max_edge: int = 0,
        format: screen_pb2.ImageFormat.ValueType = screen_pb2.IMAGE_FORMAT_PNG,
    ) -> screen_pb2.ScreenshotResponse:
        request = screen_pb2.ScreenshotRequest(device=device, max_edge=max_edge, format=format)
        return await self.screen_service.Screenshot(request)

    async def send_input(self, device: str, *events: screen_pb2.InputEvent) -> None:
        await self.screen_service.SendInput(screen_pb2.SendInputRequest(device=device, events=events))

    @asynccontextmanager
    async def attach(
        self, device: str = "", limits: screen_pb2.VideoLimits | None = None
    ) -> AsyncIterator[AsyncAttachment]:
        attachment = AsyncAttachment(screen_pb2.WatchRequest(device=device, limits=limits))
        async with self.exchange(self.screen_service.Attach, attachment.generate_requests()) as attachment.responses:
            yield attachment


class AsyncAttachment(AttachmentBase):
    """Iterates over formats, frames and statuses, acknowledging each frame."""

    responses: AsyncIterator[screen_pb2.AttachResponse]

    def __init__(self, start: screen_pb2.WatchRequest) -> None:
        self._queue: asyncio.Queue[screen_pb2.AttachRequest] = asyncio.Queue()
        self._close_error: SimmuxError | None = None
        super().__init__(start, self._queue, asyncio.QueueShutDown)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> screen_pb2.AttachResponse:
        if self._close_error:
            # gRPC loses the call's status if a write races with the end of the stream, so raise the same error here.
            raise self._close_error
        response = self._acknowledge_frame(await anext(self.responses))
        if response.status.state == screen_pb2.STREAM_STATE_GONE:
            self._close_error = SimmuxError.from_proto(response.status.cause)
        return response

    async def generate_requests(self) -> AsyncIterator[screen_pb2.AttachRequest]:
        with suppress(asyncio.QueueShutDown):
            while True:
                yield await self._queue.get()


async def write_requests(call: Any, requests: AsyncIterator[Message]) -> None:
    """Write `requests` to a streaming `call` until either ends. The call's responses report why it ended.

    This uses private grpcio attributes where they exist: the public `write` replaces the call's status with "Internal
    error from Core" when it races with the end of the call, and passing an iterator leaks a task.
    """
    has_private_api = hasattr(call, "_metadata_sent") and hasattr(call, "_cython_call")
    if has_private_api:
        await call._metadata_sent.wait()
    with suppress(grpc.aio.InternalError, grpc.RpcError, asyncio.InvalidStateError):
        async for request in requests:
            if call.done():
                return
            if has_private_api:
                await call._cython_call.send_serialized_message(request.SerializeToString())
            else:
                await call.write(request)
        await call.done_writing()


class _UnaryMethod(Method):
    async def __call__(self, *args: Any, **options: Any) -> Any:
        return await _translate_errors(lambda: self._invoke_callable(self._multi_callable, args, options))


class _Responses[T](AsyncIterator[T]):
    def __init__(self, call: grpc.aio.UnaryStreamCall[Any, T]) -> None:
        self._call = call

    async def __anext__(self) -> T:
        response = await _translate_errors(self._call.read)
        if response is grpc.aio.EOF:
            raise StopAsyncIteration
        return cast(T, response)


async def _translate_errors[T](call: Callable[[], Awaitable[T]]) -> T:
    try:
        return require_decoded(await call())
    except grpc.RpcError as rpc_error:
        raise SimmuxError.from_rpc(rpc_error) from None


def require_decoded[T](response: T | None) -> T:
    """gRPC returns None for a message that fails to parse."""
    if response is None:
        raise SimmuxError(Reason.REASON_DAEMON_UNAVAILABLE, "A response from the daemon is damaged.")
    return response
