"""SimmuxError, and its conversion from gRPC and OS errors."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Self, cast

import grpc

from simmux.v1.errors_pb2 import Error, Reason

STATUS_DETAILS_KEY = "grpc-status-details-bin"
UNREACHABLE_PREFIX = "The daemon cannot be reached: "

_REASON_OF_BARE_CODE = {
    grpc.StatusCode.UNAVAILABLE: Reason.REASON_DAEMON_UNAVAILABLE,
    grpc.StatusCode.CANCELLED: Reason.REASON_DAEMON_UNAVAILABLE,
    # The daemon's own errors always carry details, so these codes mean a broken connection.
    grpc.StatusCode.INTERNAL: Reason.REASON_DAEMON_UNAVAILABLE,
    grpc.StatusCode.UNKNOWN: Reason.REASON_DAEMON_UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED: Reason.REASON_TIMED_OUT,
    grpc.StatusCode.RESOURCE_EXHAUSTED: Reason.REASON_LIMIT_EXCEEDED,
    grpc.StatusCode.UNIMPLEMENTED: Reason.REASON_VERSION_MISMATCH,
    grpc.StatusCode.UNAUTHENTICATED: Reason.REASON_UNAUTHENTICATED,
}
_REMEDY_OF_BARE_CODE = {
    grpc.StatusCode.UNAVAILABLE: "Check that the daemon runs (`simmux status`), that its address is right, and that "
    "no sandbox keeps this process off the network.",
    grpc.StatusCode.UNIMPLEMENTED: "The daemon is of another version. Upgrade it, or `simmux stop` and try again.",
}


class SimmuxError(Exception):
    """A failure with a machine-readable `reason` and a human-readable `remedy`.

    Instances are immutable, because one stored error can be raised to several callers. `replace` returns a copy.
    """

    def __init__(self, reason: Reason.ValueType, message: str, remedy: str = "", **metadata: str) -> None:
        super().__init__(message)
        self._reason = reason
        self._message = message
        self._remedy = remedy
        self._metadata = metadata

    @property
    def reason(self) -> Reason.ValueType:
        return self._reason

    @property
    def message(self) -> str:
        return self._message

    @property
    def remedy(self) -> str:
        return self._remedy

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._metadata)

    def replace(
        self, *, message: str | None = None, remedy: str | None = None, metadata: Mapping[str, str] | None = None
    ) -> Self:
        """Return a copy with the given fields replaced."""
        copy = type(self)(
            self.reason, self.message if message is None else message, self.remedy if remedy is None else remedy
        )
        # Not passed as keyword arguments: a key may equal a parameter name.
        copy._metadata = dict(self._metadata if metadata is None else metadata)
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.reason, self.message), vars(self)

    def __str__(self) -> str:
        return f"{self.message}\n{self.remedy}" if self.remedy else self.message

    def to_proto(self) -> Error:
        return Error(reason=self.reason, message=self.message, remedy=self.remedy, metadata=self.metadata)

    @classmethod
    def from_proto(cls, error: Error) -> Self:
        return cls(error.reason, error.message, error.remedy).replace(metadata=error.metadata)

    @classmethod
    def from_rpc(cls, call: grpc.RpcError) -> Self:
        """Extract the daemon's error from a failed `call`, or describe the transport failure."""
        from google.protobuf.message import DecodeError
        from google.rpc.status_pb2 import Status

        error = Error()
        for key, value in cast("Iterable[tuple[str, bytes]]", call.trailing_metadata() or ()):
            with suppress(DecodeError):
                if key == STATUS_DETAILS_KEY and any(item.Unpack(error) for item in Status.FromString(value).details):
                    return cls.from_proto(error)
        code = call.code()
        reason = _REASON_OF_BARE_CODE.get(code, Reason.REASON_INTERNAL)
        message = call.details() or code.name
        if code == grpc.StatusCode.UNAVAILABLE:
            # gRPC nests the root cause after "last error: ".
            message = UNREACHABLE_PREFIX + message.rpartition("last error: ")[2].removeprefix("UNKNOWN: ")
        return cls(reason, message, _REMEDY_OF_BARE_CODE.get(code, ""))


def create_invalid_error(message: str, remedy: str = "") -> SimmuxError:
    return SimmuxError(Reason.REASON_INVALID_ARGUMENT, message, remedy)


def convert_os_error(error: OSError) -> SimmuxError:
    message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    return SimmuxError(Reason.REASON_STORAGE_FAILED, message)
