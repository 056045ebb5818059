"""Extreme requests, each with a deadline, to a daemon whose memory is limited."""

import asyncio
import math
import resource
import struct

import grpc
import psutil
import pytest
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message_factory import GetMessageClass

from simmux.errors import SimmuxError
from simmux.v1 import screen_pb2
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.rpc import server
from simmux_daemon.rpc.server import MAX_REQUEST_BYTES
from tests.actions.memory import measure_peak_memory_growth
from tests.fakes.rented import start_background_loop
from tests.faults.environment import OWN_HOST, OWN_PHONE, build_isolated_environment, get_own_phone, list_logged_errors
from tests.faults.proxy import FaultProxy
from tests.harness import Daemon, expect_error, serve_in_process, wait_until, wait_until_async
from tests.hosts.harness import add_temporary_host
from tests.rpc.test_access_matrix import SIMMUX_METHODS, get_method_path

HEADROOM_BYTES = 1024 * 2**20
RESPONSE_TIMEOUT = 45
EXTREME_VALUES = {
    Field.CPPTYPE_STRING: ["x" * 3_000_000, "\u0301\u0316" * 300_000, "[{{ " * 200_000, "\0\n-"],
    Field.CPPTYPE_DOUBLE: [math.nan, math.inf, -1e308],
    Field.CPPTYPE_UINT32: [2**32 - 1],
    Field.CPPTYPE_UINT64: [2**64 - 1],
    Field.CPPTYPE_INT32: [-(2**31)],
    Field.CPPTYPE_INT64: [-(2**63), 2**63 - 1],
    Field.CPPTYPE_ENUM: [9999],
}
# The other fields that a request needs before its extreme field is examined.
REQUIRED_FIELDS = {
    "device": OWN_PHONE,
    "app_id": "dev.simmux.demo",
    "target": "id:email",
    "uid": "id:email",
    "action": 1,
}
# These would stop the test's device or daemon, regardless of the other fields.
TERMINATING_METHODS = ("StopDaemon", "ShutdownDevice")


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    home = tmp_path_factory.mktemp("limits")
    with Daemon(home, OWN_HOST, env=build_isolated_environment(home)) as daemon:
        get_own_phone(daemon)
        if hasattr(resource, "prlimit"):
            cap = psutil.Process(daemon.pid).memory_info().data + HEADROOM_BYTES
            resource.prlimit(daemon.pid, resource.RLIMIT_DATA, (cap, cap))
        yield daemon
    assert daemon.process.returncode == 0


def generate_extreme_messages(message_type, depth=0):
    """Yield a description and a message for each extreme value of each field, including nested fields."""
    for field in message_type.fields:
        is_struct = field.message_type and field.message_type.full_name == "google.protobuf.Struct"
        if is_struct or (field.message_type and field.message_type.GetOptions().map_entry):
            many = {str(number): "{{ 1 }}" for number in range(20_000)}
            values = [("many", many), ("large", {"x" * 1_000_000: "y" * 1_000_000})]
        elif field.message_type:
            values = generate_extreme_messages(field.message_type, depth + 1) if depth < 2 else []
        else:
            is_bytes = field.type == Field.TYPE_BYTES
            values = [(repr(v)[:12], v.encode() if is_bytes else v) for v in EXTREME_VALUES.get(field.cpp_type, [])]
        for description, value in values:
            is_list = field.is_repeated and not isinstance(value, dict)
            yield (
                f"{field.name} {description}",
                GetMessageClass(message_type)(**{field.name: [value] if is_list else value}),
            )


def fill_required_fields(request):
    for name, value in REQUIRED_FIELDS.items():
        if name in request.DESCRIPTOR.fields_by_name and not getattr(request, name):
            setattr(request, name, value)
    if "project" in request.DESCRIPTOR.fields_by_name and not request.HasField("project"):
        request.project.wait_timeout = request.project.settle_timeout = 0.01
    return request


async def test_extreme_field_values_crash_no_rpc(daemon):
    faults = []
    async with daemon.create_async_client() as client:
        # `project` and `device` are handled by shared code, so each of their values is sent once.
        shared = set()
        for method in (method for method in SIMMUX_METHODS if method.name not in TERMINATING_METHODS):
            for description, request in generate_extreme_messages(method.input_type):
                if description.startswith(("project ", "device ")) and (
                    description in shared or shared.add(description)
                ):
                    continue
                wire = fill_required_fields(request).SerializeToString()
                call = client.channel.unary_stream(get_method_path(method))(
                    wire, metadata=client.metadata, timeout=RESPONSE_TIMEOUT
                )
                try:
                    async with client.stream(call) as responses:
                        await anext(responses, None)
                except SimmuxError as error:
                    if error.reason in (Reason.REASON_INTERNAL, Reason.REASON_DAEMON_UNAVAILABLE) or not error.message:
                        faults.append(f"{method.name} {description}: {error.message[:200]}")
                    assert error.message != "Deadline Exceeded", f"{method.name} {description}"
    assert not faults and not list_logged_errors(daemon)


@pytest.mark.parametrize("compression", [grpc.Compression.NoCompression, grpc.Compression.Gzip])
def test_large_unauthenticated_message_is_rejected_before_buffering(daemon, compression):
    size = 50 * MAX_REQUEST_BYTES

    def send_request():
        with daemon.create_client() as client, pytest.raises(grpc.RpcError) as caught:
            client.channel.unary_unary("/simmux.v1.DeviceService/ListDevices")(bytes(size), compression=compression)
        assert caught.value.code() in (grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.UNIMPLEMENTED)

    assert measure_peak_memory_growth(daemon.pid, send_request) < size / 4


def test_oversized_upstream_frame_stalls_only_its_device(daemon):
    hub = get_own_phone(daemon).hub
    with start_background_loop() as loop, daemon.create_client() as client:
        proxy = FaultProxy(loop, hub.url)
        with (
            add_temporary_host(daemon, "far", "hub", url=proxy.url, token=hub.token),
            client.attach("far/Pixel") as viewer,
        ):
            next(response for response in viewer if response.HasField("frame"))
            # The header of a WebSocket message of 64 GiB.
            proxy.inject_bytes(struct.pack(">BBQ", 0x82, 127, 2**36))
            stall = next(
                response.status for response in viewer if response.status.state == screen_pb2.STREAM_STATE_STALLED
            )
            assert "-byte limit" in stall.cause.message
            assert client.screenshot(OWN_PHONE, max_edge=100).height == 100
        proxy.close()


def test_daemon_raises_macos_default_descriptor_limit(tmp_path):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))
    try:
        daemon = Daemon(tmp_path, '[hosts.none]\nkind = "hub"\n').start()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))

    async def open_connections():
        port = int(daemon.web_url.rpartition(":")[2])
        connections = [await asyncio.open_connection("127.0.0.1", port) for _ in range(300)]
        await asyncio.to_thread(wait_until, lambda: psutil.Process(daemon.pid).num_fds() > 300)
        for _, writer in connections:
            writer.close()

    try:
        asyncio.run(open_connections())
    finally:
        daemon.stop()


@pytest.mark.parametrize(
    "method", [method for method in SIMMUX_METHODS if method.client_streaming], ids=get_method_path
)
async def test_stream_without_first_request_times_out(tmp_path, monkeypatch, method):
    monkeypatch.setattr("simmux_daemon.rpc.call.FIRST_REQUEST_TIMEOUT_SECONDS", 0.05)
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client() as client:
        call = client.channel.stream_stream(get_method_path(method))(metadata=client.metadata, timeout=RESPONSE_TIMEOUT)
        async with client.stream(call) as responses:
            assert f"first request of {method.name}" in (await expect_error(anext(responses))).message


async def test_idle_connection_is_closed_and_client_reconnects(tmp_path, monkeypatch):
    shortened = [(name, 200 if name == "grpc.max_connection_idle_ms" else value) for name, value in server._OPTIONS]
    monkeypatch.setattr(server, "_OPTIONS", shortened)
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client() as client:
        await client.devices()
        await wait_until_async(lambda: client.channel.get_state() == grpc.ChannelConnectivity.IDLE)
        assert await client.devices() == []
