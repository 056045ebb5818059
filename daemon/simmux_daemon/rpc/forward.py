"""Forwards an RPC that is marked `runs_at_device` to the peer that owns the device."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from simmux.aio import require_decoded, write_requests
from simmux.v1 import automation_pb2, options_pb2
from simmux.v1.device_pb2 import Device, DeviceState
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import race
from simmux_daemon.device.lookup import get_device_id
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.hosts.base import Delegate
from simmux_daemon.rpc.call import Call, read_first_request
from simmux_daemon.rpc.guard import MethodImplementation, get_method_path
from simmux_daemon.upstream.peer import qualify_device_name, translate_peer_errors

_CALL_TYPES = {False: "unary", True: "stream"}


class Forwarder:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet

    def route_method(self, method: MethodDescriptor, local: MethodImplementation) -> MethodImplementation:
        if not method.GetOptions().Extensions[options_pb2.runs_at_device]:
            return local

        async def route_call(requests: Any, call: Call) -> Message | None:
            first = requests
            if method.client_streaming:
                remaining_requests = aiter(requests)
                first = await read_first_request(remaining_requests, method.name)
                requests = _prepend_request(first, remaining_requests)
            if found := await self._find_delegate(first.device):
                device, delegate = found
                self._fleet.require_reachable(device)
                self._fleet.require_rent_permission(device, call.caller)
                first.device = delegate.device
                return await self._forward_call(method, requests, call, delegate, device.host)
            return await local(requests, call)

        return route_call

    async def _find_delegate(self, query: str) -> tuple[Device, Delegate] | None:
        try:
            device = await self._fleet.resolve_device(query)
        except SimmuxError:
            # Let the local method report the error: `doctor` returns more detail than this error has.
            return None
        delegate = self._fleet.get_host(device).get_delegate(get_device_id(device))
        return (device, delegate) if delegate else None

    async def _forward_call(
        self, method: MethodDescriptor, requests: Any, call: Call, peer: Delegate, host: str
    ) -> Message | None:
        call_type = _CALL_TYPES[method.client_streaming] + "_" + _CALL_TYPES[method.server_streaming]
        invoke = getattr(peer.channel, call_type)(
            get_method_path(method),
            request_serializer=lambda request: request.SerializeToString(),
            response_deserializer=message_factory.GetMessageClass(method.output_type).FromString,
        )
        remote = invoke(None if method.client_streaming else requests, metadata=peer.build_metadata(call.caller))
        only_response = None

        async def relay_responses() -> None:
            nonlocal only_response
            with translate_peer_errors(host, peer.device):
                if not method.server_streaming:
                    only_response = await self._localize_response(require_decoded(await remote), host, peer.device)
                    return
                async for response in remote:
                    await call.send(await self._localize_response(require_decoded(response), host, peer.device))

        try:
            responses = relay_responses()
            await (race(responses, _relay_requests(requests, remote)) if method.client_streaming else responses)
        finally:
            remote.cancel()
        return only_response

    async def _localize_response(self, response: Any, host: str, peer_device: str) -> Message:
        renamed = _rename_device(response, host, peer_device)
        device = getattr(renamed, "device", None)
        if isinstance(device, Device) and device.state == DeviceState.DEVICE_STATE_RUNNING:
            await self._fleet.wait_until_listed(device)
        return renamed


async def _prepend_request(first: Message, remaining_requests: AsyncIterator[Message]) -> AsyncIterator[Message]:
    yield first
    async for request in remaining_requests:
        yield request


async def _relay_requests(requests: AsyncIterator[Message], remote: Any) -> None:
    """Never return, so that only the response stream ends the call."""
    await write_requests(remote, requests)
    await asyncio.Future()


def _rename_device(response: Any, host: str, peer_device: str) -> Message:
    """Replace the peer's name for the device with this daemon's, in the response's `device` and `text`."""
    device = getattr(response, "device", None)
    if isinstance(device, Device) and device.name:
        # Opening a pool returns a different device from the requested one.
        peer_device = device.name
        device.name, device.host = f"{host}/{device.name}", host
    elif isinstance(device, str) and device:
        response.device = f"{host}/{device}"
    if response.DESCRIPTOR.file.name == automation_pb2.DESCRIPTOR.name and getattr(response, "text", ""):
        response.text = qualify_device_name(response.text, host, peer_device)
    renamed: Message = response
    return renamed
