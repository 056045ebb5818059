"""Corrupt responses inside valid framing, which gRPC delivers."""

from contextlib import AsyncExitStack, asynccontextmanager

import grpc
import pytest

from simmux.errors import STATUS_DETAILS_KEY
from simmux.v1 import action_pb2, host_pb2
from simmux.v1.errors_pb2 import Reason
from tests.fakes.host import FakeHost, make_device
from tests.harness import expect_error, serve_in_process, wait_until_async
from tests.hosts.harness import format_host_table

CORRUPT_BYTES = b"\xff" * 8


async def return_corrupt_message(request, context):
    return CORRUPT_BYTES


async def stream_corrupt_message(request, context):
    yield CORRUPT_BYTES


async def abort_with_corrupt_status(request, context):
    await context.abort(grpc.StatusCode.UNAVAILABLE, "", ((STATUS_DETAILS_KEY, CORRUPT_BYTES),))


class OverridableHandlers(grpc.GenericRpcHandler):
    """Serves the daemon's handlers, except those that a test has replaced."""

    def __init__(self, handlers):
        self.handlers = handlers

    def service(self, details):
        return self.handlers.get(details.method)


@asynccontextmanager
async def connect_to_peer(tmp_path):
    async with (
        serve_in_process(tmp_path / "there", fake=FakeHost(make_device("a"))) as remote_daemon,
        AsyncExitStack() as stack,
    ):
        overridable = OverridableHandlers(remote_daemon.app._create_handlers(stack))
        server = grpc.aio.server(handlers=[overridable])
        address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        await server.start()
        stack.push_async_callback(server.stop, None)
        (home := tmp_path / "here").mkdir()
        (home / "config.toml").write_text(
            format_host_table("studio", "peer", address=address, token=remote_daemon.token)
        )
        async with serve_in_process(home) as local_daemon, local_daemon.create_async_client() as client:
            await wait_until_async(local_daemon.fleet.list_devices)
            yield client, overridable.handlers


@pytest.mark.parametrize("handler", [return_corrupt_message, abort_with_corrupt_status])
async def test_corrupt_response_is_reported_as_host_unavailable(tmp_path, handler):
    async with connect_to_peer(tmp_path) as (client, handlers):
        for method in ("ActionService/ListApps", "DaemonService/GetDaemon"):
            handlers[f"/simmux.v1.{method}"] = grpc.unary_unary_rpc_method_handler(handler)
        forwarded_error = await expect_error(
            client.action_service.ListApps(action_pb2.ListAppsRequest(device="studio/fake/a"))
        )
        probed = await client.host_service.ProbeHost(host_pb2.ProbeHostRequest(name="studio"))
        assert [forwarded_error.reason, probed.checks[0].error.reason] == [Reason.REASON_HOST_UNAVAILABLE] * 2


async def test_corrupt_stream_message_is_reported_as_host_unavailable(tmp_path):
    async with connect_to_peer(tmp_path) as (client, handlers):
        handlers["/simmux.v1.ActionService/WatchLogs"] = grpc.unary_stream_rpc_method_handler(stream_corrupt_message)
        call = client.action_service.WatchLogs(action_pb2.WatchLogsRequest(device="studio/fake/a"))
        async with client.stream(call) as responses:
            assert (await expect_error(anext(responses))).reason == Reason.REASON_HOST_UNAVAILABLE
