"""Resolves a user's query to one device."""

import unicodedata
from collections.abc import Collection, Sequence

from simmux.v1.device_pb2 import Device, DeviceState
from simmux_daemon.core.errors import Reason, SimmuxError

_MAX_LISTED_CANDIDATES = 10
_NAME_REMEDY = "Name one (`device`, -d or SIMMUX_DEVICE)."


def normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()


def get_device_id(device: Device) -> str:
    """Return the device's name without its host prefix."""
    return device.name.partition("/")[2]


def find_device(devices: Sequence[Device], query: str, host_names: Collection[str]) -> Device:
    """Find the device that `query` names. `host_names` are this daemon's hosts, including those with no devices."""
    prefix = normalize_name(query)
    running = [device for device in devices if device.state == DeviceState.DEVICE_STATE_RUNNING]
    if not prefix and not running:
        remedy = "See `simmux devices`, then `simmux boot DEVICE`."
        raise SimmuxError(Reason.REASON_DEVICE_NOT_FOUND, "No device is running.", remedy)
    hosts = set(map(normalize_name, host_names))
    device_aliases = [(device, _list_aliases(device, hosts)) for device in devices]
    matches = [device for device, names in device_aliases if prefix and prefix in names]
    matches = matches or [device for device, names in device_aliases if any(name.startswith(prefix) for name in names)]
    if not matches:
        remedy = "See `simmux devices`."
        raise SimmuxError(Reason.REASON_DEVICE_NOT_FOUND, f"No device is named {query[:200]!r}.", remedy)
    # A phone may be a user's personal one, so it is selected only if nothing else matches.
    matches = [
        device for device in matches if device.state == DeviceState.DEVICE_STATE_RUNNING and not device.physical
    ] or matches
    if not prefix and len(matches) > 1 and all(device.physical for device in running):
        message = f"Only a physical phone is running, which is not selected by default: {running[0].name}."
        raise SimmuxError(Reason.REASON_DEVICE_AMBIGUOUS, message, _NAME_REMEDY)
    if len(matches) > 1:
        candidate_lines = [f"  {device.name} ({device.display_name})" for device in matches[:_MAX_LISTED_CANDIDATES]]
        heading = f"{query!r} matches {len(matches)} devices:" if prefix else f"{len(matches)} devices are running:"
        message = "\n".join([heading, *candidate_lines])
        raise SimmuxError(Reason.REASON_DEVICE_AMBIGUOUS, message, _NAME_REMEDY)
    return matches[0]


def _list_aliases(device: Device, hosts: set[str]) -> set[str]:
    parent_name, _, bare_id = device.name.rpartition("/")
    names = (device.name, get_device_id(device), bare_id, device.display_name)
    qualified_names = (f"{parent}/{device.display_name}" for parent in (device.host, parent_name))
    aliases = set(map(normalize_name, (*names, *qualified_names)))
    # A peer's own name for a device must not match a query for a local host with the same name.
    other_hosts = hosts - {normalize_name(device.host)}
    return {name for name in aliases if "/" not in name or name.partition("/")[0] not in other_hosts}
