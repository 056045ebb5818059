"""The adb server's wire formats and failure messages. This module performs no I/O."""

import re
import struct
from dataclasses import dataclass

from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error

# A string's length is 4 hexadecimal digits.
MAX_STRING_BYTES = 0xFFFF
# The most that one sync record may contain.
CHUNK_BYTES = 2**16
MAX_DEVICES = 256

# The header of a shell v2 packet, and the values of its first field.
SHELL_HEADER = struct.Struct("<BI")
STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN = range(5)
SYNC_HEADER = struct.Struct("<4sI")

ONLINE, UNAUTHORIZED, NO_PERMISSIONS = "device", "unauthorized", "no permissions"
_STATE_REMEDIES = {
    UNAUTHORIZED: "Unlock it, and accept the USB debugging prompt.",
    NO_PERMISSIONS: "Install Android's udev rules, add your user to the group plugdev, and reconnect it.",
    "offline": "Wait until it has booted. If it has, reconnect its cable or its Wi-Fi.",
    "connecting": "Wait until it has connected.",
    "authorizing": "Wait until it has connected.",
}
_STATE_FAILURES = {
    "device unauthorized": UNAUTHORIZED,
    "insufficient permissions": NO_PERMISSIONS,
    "device offline": "offline",
    "device still connecting": "connecting",
    "device still authorizing": "authorizing",
}
# An mDNS serial can contain a space, so the state delimits the serial.
_DEVICE_LINE = re.compile(
    r"(\S.{0,254}?)[ \t]{1,22}(device|offline|unauthorized|no permissions|connecting|authorizing|detached|recovery"
    r"|rescue|sideload|bootloader|host|unknown)(?![^ ;])(.*)"
)


class SocketClosedError(SimmuxError):
    """The device is online, but nothing on it provides the requested service."""


@dataclass(frozen=True)
class TrackedDevice:
    serial: str
    state: str
    model: str = ""
    # Changes with each connection, so it distinguishes two devices that had the same serial.
    transport_id: str = ""


def encode_request(request: str) -> bytes:
    if "\0" in request:
        raise create_invalid_error("An adb request cannot contain a NUL character.")
    if len(payload := request.encode()) > MAX_STRING_BYTES:
        raise create_limit_error("The length of an adb request", f"{MAX_STRING_BYTES} bytes")
    return b"%04x%b" % (len(payload), payload)


def parse_length(digits: bytes) -> int:
    if not re.fullmatch(rb"[0-9a-fA-F]{4}", digits):
        raise create_protocol_error(f"{digits[:4]!r} is not a length")
    return int(digits, 16)


def parse_shell_header(header: bytes) -> tuple[int, int]:
    """Return the packet's id and its payload size."""
    packet_id, size = SHELL_HEADER.unpack(header)
    if packet_id > CLOSE_STDIN or (packet_id == EXIT and size != 1):
        raise create_protocol_error(f"a shell packet with id {packet_id} has {size} bytes")
    return packet_id, size


def parse_device_list(text: str) -> list[TrackedDevice]:
    """Parse the first MAX_DEVICES lines of a `host:track-devices-l` message."""
    devices = []
    for line in text.split("\n")[:MAX_DEVICES]:
        if match := _DEVICE_LINE.match(line):
            fields = dict(field.partition(":")[::2] for field in match[3].split())
            model = fields.get("model", "").replace("_", " ")
            devices.append(TrackedDevice(match[1], match[2], model, fields.get("transport_id", "")))
    return devices


def create_protocol_error(detail: str) -> SimmuxError:
    remedy = "Check that ADB_SERVER_SOCKET, if it is set, names an adb server."
    return SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"The adb server's reply is invalid: {detail}.", remedy)


def create_disconnected_error(serial: str) -> SimmuxError:
    remedy = "Check its cable or its Wi-Fi. simmux reconnects when adb lists it again."
    return SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"The adb connection to {serial} was lost.", remedy)


def create_state_error(name: str, state: str) -> SimmuxError:
    """Return why the device `name` is unusable in the adb state `state`."""
    is_rejected = state in (UNAUTHORIZED, NO_PERMISSIONS)
    reason = Reason.REASON_HOST_REFUSED if is_rejected else Reason.REASON_HOST_UNAVAILABLE
    remedy = _STATE_REMEDIES.get(state, "Restart it into Android.")
    return SimmuxError(reason, f"adb reports {name} as {state}.", remedy, state=state)


def create_failure_error(serial: str, failure: str) -> SimmuxError:
    """Convert the text of a FAIL reply."""
    if failure == "closed":
        return SocketClosedError(Reason.REASON_ACTION_FAILED, f"{serial} rejected the adb service.")
    if re.match(r"device '.*' not found|no devices", failure):
        return create_disconnected_error(serial)
    if state := next((state for prefix, state in _STATE_FAILURES.items() if failure.startswith(prefix)), None):
        return create_state_error(serial, state)
    return SimmuxError(Reason.REASON_ACTION_FAILED, f"adb rejected the request: {' '.join(failure.split())[:200]}")
