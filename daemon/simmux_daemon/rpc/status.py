"""Converts a SimmuxError to a gRPC status."""

from google.rpc.status_pb2 import Status
from grpc import StatusCode

from simmux.errors import STATUS_DETAILS_KEY
from simmux_daemon.core.errors import Reason, SimmuxError

# The text is sent in trailers, which clients limit to 8 KiB.
MAX_MESSAGE_BYTES = 3600
MAX_REMEDY_BYTES = 600
MAX_SUMMARY_BYTES = 240

_REASONS_OF_CODE = {
    StatusCode.INTERNAL: "INTERNAL",
    StatusCode.INVALID_ARGUMENT: "INVALID_ARGUMENT DEVICE_AMBIGUOUS",
    StatusCode.RESOURCE_EXHAUSTED: "LIMIT_EXCEEDED NO_CAPACITY",
    StatusCode.UNAUTHENTICATED: "UNAUTHENTICATED",
    StatusCode.PERMISSION_DENIED: "PERMISSION_DENIED",
    StatusCode.NOT_FOUND: "NOT_FOUND DEVICE_NOT_FOUND TARGET_NOT_FOUND",
    StatusCode.ALREADY_EXISTS: "ALREADY_EXISTS",
    StatusCode.DEADLINE_EXCEEDED: "TIMED_OUT",
    StatusCode.UNIMPLEMENTED: "VERSION_MISMATCH",
    StatusCode.FAILED_PRECONDITION: "BAD_CONFIG SETUP_NEEDED HOST_REFUSED DEVICE_NOT_RUNNING UNSUPPORTED "
    "TEXT_UNSUPPORTED APP_NOT_INSTALLED TARGET_AMBIGUOUS TARGET_STALE TARGET_DISABLED TARGET_COVERED",
    StatusCode.UNAVAILABLE: "DAEMON_UNAVAILABLE HOST_UNAVAILABLE SOURCE_STALLED SOURCE_CORRUPT INPUT_FAILED "
    "TREE_UNAVAILABLE",
    StatusCode.ABORTED: "STORAGE_FAILED DEVICE_CLAIMED BOOT_FAILED ACTION_FAILED APP_CRASHED NOT_SATISFIED",
}
CODE_OF_REASON = {
    Reason.Value(f"REASON_{name}"): code for code, names in _REASONS_OF_CODE.items() for name in names.split()
}


def to_status(failure: SimmuxError) -> tuple[StatusCode, str, tuple[tuple[str, bytes], ...]]:
    """Return the arguments for `context.abort`."""
    code = CODE_OF_REASON.get(failure.reason, StatusCode.UNKNOWN)
    error = failure.to_proto()
    error.message = _truncate_utf8(error.message, MAX_MESSAGE_BYTES)
    error.remedy = _truncate_utf8(error.remedy, MAX_REMEDY_BYTES)
    summary = _truncate_utf8(error.message.partition("\n")[0], MAX_SUMMARY_BYTES)
    status = Status(code=code.value[0], message=summary)
    status.details.add().Pack(error)
    return code, summary, ((STATUS_DETAILS_KEY, status.SerializeToString()),)


def _truncate_utf8(text: str, limit: int) -> str:
    encoded = text.encode()
    return text if len(encoded) <= limit else encoded[:limit].decode(errors="ignore") + "…"
