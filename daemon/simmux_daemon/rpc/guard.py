"""Builds the authenticated gRPC handlers that both the gRPC server and the web bridge serve."""

import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import Any, Protocol
from urllib.parse import unquote

import grpc
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message

from simmux.enums import get_enum_names
from simmux.v1 import options_pb2
from simmux.v1.options_pb2 import Scope
from simmux_daemon.auth.caller import Caller
from simmux_daemon.auth.open_calls import OpenCalls
from simmux_daemon.auth.tokens import OWNER, Grant, Tokens, create_unauthenticated_error
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error
from simmux_daemon.rpc.call import Call
from simmux_daemon.rpc.status import to_status

Requests = Message | AsyncIterator[Message]
MethodImplementation = Callable[[Any, Call], Awaitable[Message | None]]
Route = Callable[[MethodDescriptor, MethodImplementation], MethodImplementation]
Handlers = dict[str, "grpc.RpcMethodHandler[Any, Any]"]

_ACTOR = re.compile(r"[ -~]{0,384}")
# The descriptors of these services have no `scope` option.
_STANDARD_SERVICES = ("grpc.health.v1.Health", "grpc.reflection.v1alpha.ServerReflection")
_HANDLER_FACTORIES = {
    (False, False): grpc.unary_unary_rpc_method_handler,
    (False, True): grpc.unary_stream_rpc_method_handler,
    (True, False): grpc.stream_unary_rpc_method_handler,
    (True, True): grpc.stream_stream_rpc_method_handler,
}

log = logging.getLogger(__name__)


class Servicer(Protocol):
    @property
    def service(self) -> str: ...


def get_method_path(method: MethodDescriptor) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


def get_required_scope(method: MethodDescriptor) -> Scope.ValueType:
    if method.containing_service.full_name in _STANDARD_SERVICES:
        return Scope.SCOPE_VIEW
    return method.GetOptions().Extensions[options_pb2.scope]


class Guard:
    """Applies authentication, scope checks and error mapping to every call, on every transport."""

    def __init__(self, tokens: Tokens, open_calls: OpenCalls, route: Route) -> None:
        self._tokens = tokens
        self._open_calls = open_calls
        self._route = route

    def create_handlers(self, servicers: Iterable[Servicer]) -> Handlers:
        return {
            get_method_path(method): self._create_handler(method, self._route(method, getattr(servicer, method.name)))
            for servicer in servicers
            for method in descriptor_pool.Default().FindServiceByName(servicer.service).methods
        }

    def _create_handler(
        self, method: MethodDescriptor, implementation: MethodImplementation
    ) -> grpc.RpcMethodHandler[Any, Any]:
        scope = get_required_scope(method)

        async def handle_call(
            requests: Requests, context: grpc.aio.ServicerContext[Message, Message | bytes]
        ) -> object:
            try:
                if method.server_streaming:
                    # If the first write sent the metadata, gRPC would lose the status of a call cancelled during it.
                    await context.send_initial_metadata(())
                grant, caller = self._authenticate_call(dict(tuple(context.invocation_metadata() or ())))
                if scope == Scope.SCOPE_UNSPECIFIED:
                    raise SimmuxError(Reason.REASON_PERMISSION_DENIED, f"{method.name} declares no scope.")
                caller.require_scope(scope, method.name)
                with self._open_calls.track_call(grant):
                    return await implementation(requests, Call(caller, grant, context.write))
            except SimmuxError as error:
                status = to_status(error)
                # Hosts store an error and raise it repeatedly, which would grow its traceback without bound.
                error.__traceback__ = None
            except DecodeError:
                status = to_status(create_invalid_error(f"A request is not a {method.input_type.name}."))
            except grpc.aio.BaseError, ConnectionResetError:
                status = to_status(SimmuxError(Reason.REASON_DAEMON_UNAVAILABLE, "The connection was lost."))
            except Exception:
                log.exception("%s crashed", method.name)
                crash_error = SimmuxError(Reason.REASON_INTERNAL, f"{method.name} crashed.", "See the daemon's log.")
                status = to_status(crash_error)
            return await context.abort(*status)

        return _HANDLER_FACTORIES[method.client_streaming, method.server_streaming](
            handle_call,
            request_deserializer=message_factory.GetMessageClass(method.input_type).FromString,
            response_serializer=_serialize_response,
        )

    def _authenticate_call(self, metadata: dict[str, str | bytes]) -> tuple[Grant, Caller]:
        scheme, _, secret = str(metadata.get("authorization", "")).partition(" ")
        if scheme.lower() != "bearer":
            raise create_unauthenticated_error("The call has no token.")
        grant = self._tokens.authenticate_secret(secret.strip())
        actor = str(metadata.get("simmux-actor", ""))
        if not _ACTOR.fullmatch(actor) or not unquote(actor).isprintable():
            raise create_invalid_error("simmux-actor must be printable, percent-encoded, and at most 384 characters.")
        scope, requested_scope = grant.scope, metadata.get("simmux-scope")
        if requested_scope is not None:
            if requested_scope not in get_enum_names(Scope):
                raise create_invalid_error("simmux-scope must be view, agent, control or admin.")
            scope = min(scope, get_enum_names(Scope)[str(requested_scope)])
        is_owner = grant.name == OWNER and requested_scope is None
        return grant, Caller(grant.name, scope, unquote(actor), is_owner)


def _serialize_response(response: Message | bytes) -> bytes:
    return response if isinstance(response, bytes) else response.SerializeToString()
