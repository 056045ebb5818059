"""Prefixes `[device] ` to the text of a reply that changes a device, where more than one device runs."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from simmux.v1 import automation_pb2 as pb
from simmux.v1.device_pb2 import DeviceState
from simmux_daemon.automation.verbs.table import VERBS
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.rpc.call import Call
from simmux_daemon.rpc.guard import MethodImplementation, Route

# A peer's label uses its own device names and device count, so it is replaced.
_PEER_LABEL = re.compile(r"\A\[[^\]\n]+/[^\]\n]+\] ")
_CHANGES_DEVICE: dict[type[Message], Callable[[Any], bool]] = {
    **{verb.request_type: verb.changes_device for verb in VERBS.values()},
    pb.RunRequest: lambda request: not request.dry_run,
    pb.FlowRequest: lambda request: request.action == pb.FLOW_ACTION_RUN and not request.dry_run,
    pb.WaypointRequest: lambda request: request.action == pb.WAYPOINT_ACTION_GOTO,
    **dict.fromkeys((pb.DeviceCloseRequest, pb.TakeOverRequest, pb.HandBackRequest), lambda _: True),
}


def add_device_labels(fleet: Fleet, route: Route) -> Route:
    """Wrap `route`, so that forwarded replies are labelled too."""

    def route_with_label(method: MethodDescriptor, local: MethodImplementation) -> MethodImplementation:
        implementation = route(method, local)
        if method.containing_service.file is not pb.DESCRIPTOR:
            return implementation

        async def run_with_label(request: Any, call: Call) -> Message | None:
            changes_device = _CHANGES_DEVICE.get(type(request))
            if not changes_device or not changes_device(request):
                return await implementation(request, call)
            return await _run_with_label(implementation, request, call, await _find_label_name(fleet, request.device))

        return run_with_label

    return route_with_label


async def _find_label_name(fleet: Fleet, query: str) -> str:
    """Return an empty string if no label is needed. The RPC itself reports a `query` that does not resolve."""
    with suppress(SimmuxError):
        name = (await fleet.resolve_device(query)).name
        if sum(device.state != DeviceState.DEVICE_STATE_OFF and not device.pool for device in fleet.list_devices()) > 1:
            return name
    return ""


async def _run_with_label(
    implementation: MethodImplementation, request: Any, call: Call, device_name: str
) -> Message | None:
    unlabelled_fields = {"text", "step_text"}

    def add_label(text: str) -> str:
        return (f"[{device_name}] " if device_name else "") + _PEER_LABEL.sub("", text)

    def label_response(response: Any) -> Any:
        for field in [field for field in unlabelled_fields if getattr(response, field, "")]:
            setattr(response, field, add_label(getattr(response, field)))
            unlabelled_fields.remove(field)
        return response

    try:
        labelled_call = replace(call, send=lambda response: call.send(label_response(response)))
        response = await implementation(request, labelled_call)
    except SimmuxError as error:
        # A verb can fail after it has changed the device.
        message = _PEER_LABEL.sub("", error.message)
        needs_label = error.reason != Reason.REASON_INVALID_ARGUMENT and device_name not in message
        raise error.replace(message=add_label(message) if needs_label else message) from None
    label_response(response)
    return response
