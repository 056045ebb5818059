"""The final status of a call, and its gRPC-Web trailers."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

import grpc
from google.rpc.status_pb2 import Status

from simmux.errors import STATUS_DETAILS_KEY
from simmux.v1.errors_pb2 import Error, Reason

Metadata = tuple[tuple[str, str | bytes], ...]

_UNESCAPED = " !\"#$&'()*+,/:;<=>?@[\\]^`{|}"


@dataclass(frozen=True)
class CallStatus:
    code: grpc.StatusCode
    details: str = ""
    metadata: Metadata = ()

    def format_trailers(self) -> bytes:
        lines = [f"grpc-status: {self.code.value[0]}"]
        if self.details:
            lines.append(f"grpc-message: {quote(self.details, safe=_UNESCAPED)}")
        for key, value in self.metadata:
            lines.append(
                f"{key}: {base64.b64encode(value).decode().rstrip('=') if isinstance(value, bytes) else value}"
            )
        return "".join(f"{line}\r\n" for line in lines).encode()


OK = CallStatus(grpc.StatusCode.OK)


class Aborted(Exception):
    """Raised by a handler or by the bridge to end the call with a status."""

    def __init__(self, code: grpc.StatusCode, details: str, metadata: Iterable[tuple[str, str | bytes]]) -> None:
        super().__init__(details)
        self.status = CallStatus(code, details, tuple(metadata))


def create_abort(code: grpc.StatusCode, reason: Reason.ValueType, message: str, remedy: str = "") -> Aborted:
    """Create an error of the bridge itself, with the same details as the daemon's errors."""
    status = Status(code=code.value[0], message=message)
    status.details.add().Pack(Error(reason=reason, message=message, remedy=remedy))
    return Aborted(code, message, [(STATUS_DETAILS_KEY, status.SerializeToString())])


def create_malformed_abort(message: str) -> Aborted:
    return create_abort(grpc.StatusCode.INVALID_ARGUMENT, Reason.REASON_INVALID_ARGUMENT, message)


def create_limit_abort(message: str, remedy: str = "") -> Aborted:
    return create_abort(grpc.StatusCode.RESOURCE_EXHAUSTED, Reason.REASON_LIMIT_EXCEEDED, message, remedy)
