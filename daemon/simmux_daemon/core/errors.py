"""Constructors of the errors that all packages raise."""

from simmux.enums import get_enum_name
from simmux.errors import SimmuxError, create_invalid_error
from simmux.v1.device_pb2 import Capability
from simmux.v1.errors_pb2 import Reason

__all__ = ["Reason", "SimmuxError", "create_invalid_error"]


def create_limit_error(subject: str, limit: int | str, remedy: str = "") -> SimmuxError:
    message = f"{subject} is over the limit of {limit}."
    return SimmuxError(Reason.REASON_LIMIT_EXCEEDED, message, remedy, limit=str(limit))


def create_unsupported_error(capability: Capability.ValueType, detail: str = "", remedy: str = "") -> SimmuxError:
    capability_name = get_enum_name(Capability, capability).replace("-", " ")
    message = f"This device lacks the capability '{capability_name}'" + (f": {detail}" if detail else ".")
    return SimmuxError(Reason.REASON_UNSUPPORTED, message, remedy, capability=Capability.Name(capability))


def create_config_error(message: str, remedy: str = "") -> SimmuxError:
    return SimmuxError(Reason.REASON_BAD_CONFIG, message, remedy)


def create_setup_error(message: str, remedy: str = "") -> SimmuxError:
    return SimmuxError(Reason.REASON_SETUP_NEEDED, message, remedy)


def create_unavailable_error(message: str, remedy: str = "") -> SimmuxError:
    return SimmuxError(Reason.REASON_HOST_UNAVAILABLE, message, remedy)
