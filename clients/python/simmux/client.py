"""The blocking client."""

import queue
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, cast

import grpc

from simmux.connection import AttachmentBase, Connection, Method
from simmux.errors import SimmuxError
from simmux.v1 import device_pb2, screen_pb2
from simmux.v1.auth_pb2_grpc import AuthServiceStub
from simmux.v1.daemon_pb2_grpc import DaemonServiceStub
from simmux.v1.device_pb2_grpc import DeviceServiceStub
from simmux.v1.host_pb2_grpc import HostServiceStub
from simmux.v1.screen_pb2_grpc import ScreenServiceStub

if TYPE_CHECKING:
    from simmux.v1.action_pb2_grpc import ActionServiceStub
    from simmux.v1.automation_pb2_grpc import AutomationServiceStub


class Client(Connection):
    """Authenticated stubs, and shortcuts for common calls. Failures raise SimmuxError."""

    @cached_property
    def channel(self) -> grpc.Channel:
        return cast(grpc.Channel, self._open(grpc))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.channel.close()

    def stub[T](self, stub_type: Callable[[grpc.Channel], T]) -> T:
        return cast(T, self._create_stub(stub_type, self.channel, _UnaryMethod))

    auth_service = cached_property(lambda self: cast(AuthServiceStub, self.stub(AuthServiceStub)))
    daemon_service = cached_property(lambda self: cast(DaemonServiceStub, self.stub(DaemonServiceStub)))
    device_service = cached_property(lambda self: cast(DeviceServiceStub, self.stub(DeviceServiceStub)))
    host_service = cached_property(lambda self: cast(HostServiceStub, self.stub(HostServiceStub)))
    screen_service = cached_property(lambda self: cast(ScreenServiceStub, self.stub(ScreenServiceStub)))

    @cached_property
    def action_service(self) -> ActionServiceStub:
        from simmux.v1.action_pb2_grpc import ActionServiceStub

        return self.stub(ActionServiceStub)

    @cached_property
    def automation_service(self) -> AutomationServiceStub:
        from simmux.v1.automation_pb2_grpc import AutomationServiceStub

        return self.stub(AutomationServiceStub)

    @contextmanager
    def stream[T](self, call: Iterator[T]) -> Iterator[Iterator[T]]:
        """Wrap a streaming `call`: translate its errors, and cancel it on exit."""
        try:
            yield _iterate_responses(call)
        finally:
            cast(grpc.RpcContext, call).cancel()

    def devices(self) -> list[device_pb2.Device]:
        return list(self.device_service.ListDevices(device_pb2.ListDevicesRequest()).devices)

    def boot(
        self, device: str, model: str = "", on_progress: Callable[[device_pb2.Progress], None] | None = None
    ) -> device_pb2.Device:
        request = device_pb2.BootDeviceRequest(device=device, model=model)
        with self.stream(self.device_service.BootDevice(request)) as responses:
            for response in responses:
                if on_progress and response.HasField("progress"):
                    on_progress(response.progress)
        return response.device

    def shutdown(self, device: str) -> None:
        self.device_service.ShutdownDevice(device_pb2.ShutdownDeviceRequest(device=device))

    def screenshot(
        self,
        device: str = "",
        max_edge: int = 0,
        format: screen_pb2.ImageFormat.ValueType = screen_pb2.IMAGE_FORMAT_PNG,
    ) -> screen_pb2.ScreenshotResponse:
        return self.screen_service.Screenshot(
            screen_pb2.ScreenshotRequest(device=device, max_edge=max_edge, format=format)
        )

    def send_input(self, device: str, *events: screen_pb2.InputEvent) -> None:
        self.screen_service.SendInput(screen_pb2.SendInputRequest(device=device, events=events))

    @contextmanager
    def attach(self, device: str = "", limits: screen_pb2.VideoLimits | None = None) -> Iterator[Attachment]:
        attachment = Attachment(screen_pb2.WatchRequest(device=device, limits=limits))
        with self.stream(self.screen_service.Attach(attachment.generate_requests())) as attachment.responses:
            try:
                yield attachment
            finally:
                attachment.end()


class Attachment(AttachmentBase):
    """Iterates over formats, frames and statuses, acknowledging each frame. Any thread may send."""

    responses: Iterator[screen_pb2.AttachResponse]

    def __init__(self, start: screen_pb2.WatchRequest) -> None:
        self._queue: queue.Queue[screen_pb2.AttachRequest] = queue.Queue()
        super().__init__(start, self._queue, queue.ShutDown)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> screen_pb2.AttachResponse:
        return self._acknowledge_frame(next(self.responses))

    def generate_requests(self) -> Iterator[screen_pb2.AttachRequest]:
        with suppress(queue.ShutDown):
            while True:
                yield self._queue.get()


class _UnaryMethod(Method):
    def __call__(self, *args: Any, **options: Any) -> Any:
        return _translate_errors(lambda: self._invoke_callable(self._multi_callable, args, options))

    def with_call(self, *args: Any, **options: Any) -> Any:
        return _translate_errors(lambda: self._invoke_callable(self._multi_callable.with_call, args, options))

    def future(self, *args: Any, **options: Any) -> _Future:
        return _Future(self._invoke_callable(self._multi_callable.future, args, options))


class _Future:
    """A `grpc.Future` and `grpc.Call` whose failure is a SimmuxError."""

    def __init__(self, call: Any) -> None:
        self._call = call

    def __getattr__(self, name: str) -> Any:
        return getattr(self._call, name)

    def result(self, timeout: float | None = None) -> Any:
        return _translate_errors(lambda: self._call.result(timeout))

    def exception(self, timeout: float | None = None) -> SimmuxError | None:
        error = self._call.exception(timeout)
        return None if error is None else SimmuxError.from_rpc(error)

    def add_done_callback(self, callback: Callable[[_Future], object]) -> None:
        self._call.add_done_callback(lambda _: callback(self))


def _translate_errors(call: Callable[[], Any]) -> Any:
    try:
        return call()
    except grpc.RpcError as rpc_error:
        raise SimmuxError.from_rpc(rpc_error) from None


def _iterate_responses[T](call: Iterator[T]) -> Iterator[T]:
    try:
        yield from call
    except grpc.RpcError as rpc_error:
        raise SimmuxError.from_rpc(rpc_error) from None
