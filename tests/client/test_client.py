"""Client-side behaviour: addresses, and errors that do not come from the daemon."""

import os
import queue
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import grpc_testing
import pytest

import simmux
from simmux import discovery
from simmux.aio import write_requests
from simmux.cli.main import parse_arguments
from simmux.errors import SimmuxError
from simmux.files import Draft, write_atomically
from simmux.upload import install_async
from simmux.v1 import auth_pb2, device_pb2, screen_pb2
from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope
from tests.harness import DEFAULT_TIMEOUT, serve_in_process

SERVICE = device_pb2.DESCRIPTOR.services_by_name["DeviceService"]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (grpc.StatusCode.DEADLINE_EXCEEDED, Reason.REASON_TIMED_OUT),
        (grpc.StatusCode.UNAVAILABLE, Reason.REASON_DAEMON_UNAVAILABLE),
        (grpc.StatusCode.INTERNAL, Reason.REASON_DAEMON_UNAVAILABLE),
        (grpc.StatusCode.UNKNOWN, Reason.REASON_DAEMON_UNAVAILABLE),
        (grpc.StatusCode.UNIMPLEMENTED, Reason.REASON_VERSION_MISMATCH),
    ],
)
def test_status_without_details_gets_a_reason(code, reason):
    client = simmux.Client("127.0.0.1:1", "token", actor="Zoë")
    client.channel = grpc_testing.channel([SERVICE], grpc_testing.strict_real_time())
    with ThreadPoolExecutor() as pool:
        listing = pool.submit(client.devices)
        metadata, _, call = client.channel.take_unary_unary(SERVICE.methods_by_name["ListDevices"])
        call.terminate(None, (), code, "no")
    assert {("authorization", "Bearer token"), ("simmux-actor", "Zo%C3%AB")} <= set(metadata)
    assert listing.exception().reason == reason


async def test_unavailable_daemon_fails_immediately():
    async with simmux.AsyncClient("127.0.0.1:1", "token") as client:
        with pytest.raises(SimmuxError) as failure:
            await client.boot("any")
    assert failure.value.reason == Reason.REASON_DAEMON_UNAVAILABLE


@pytest.mark.parametrize(
    ("address", "token", "expected_text"),
    [
        ("studio.example:7470", "token", "in plaintext"),
        ("127.0.0.1:port", "token", "not a daemon's address"),
        ("https://studio.example", None, "There is no token"),
        ("127.0.0.1:1", "to\nken", "invalid characters"),
        (None, None, "No daemon is running"),
    ],
)
def test_unsafe_or_incomplete_address_is_rejected_before_connecting(
    monkeypatch, tmp_path, address, token, expected_text
):
    monkeypatch.setenv("SIMMUX_HOME", str(tmp_path))
    for name in ("SIMMUX_ADDRESS", "SIMMUX_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(SimmuxError, match=expected_text):
        simmux.Client(address, token)


def test_failed_write_keeps_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "state.json"
    write_atomically(path, "old")
    monkeypatch.setattr("os.fsync", raise_disk_full)
    with pytest.raises(SimmuxError, match="No space left"):
        write_atomically(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


async def test_error_that_races_with_an_upload_keeps_its_cause(tmp_path):
    build = tmp_path / "app.apk"
    build.write_bytes(bytes(3_000_000))
    async with serve_in_process(tmp_path / "home") as daemon, daemon.create_async_client() as client:
        # With gRPC's public `write`, about one status in fifteen is lost.
        for _ in range(60):
            with pytest.raises(SimmuxError, match="No device is named"):
                await install_async(client, "nope", build)


async def test_write_requests_falls_back_to_the_public_grpcio_api(demo):
    async def generate_requests():
        yield screen_pb2.AttachRequest(start={"device": "pixel"})
        yield screen_pb2.AttachRequest(flush=7)

    async with demo.create_async_client() as client, client.stream(call := client.screen_service.Attach()) as responses:
        public_call = SimpleNamespace(done=call.done, write=call.write, done_writing=call.done_writing)
        await write_requests(public_call, generate_requests())
        assert 7 in [response.flushed async for response in responses]


def test_unary_stubs_have_with_call_and_future(demo):
    with demo.create_client() as client:
        who_am_i, request = client.auth_service.WhoAmI, auth_pb2.WhoAmIRequest()
        response, call = who_am_i.with_call(request, DEFAULT_TIMEOUT, metadata=[("simmux-scope", "view")])
        assert (response.token.scope, call.code()) == (Scope.SCOPE_VIEW, grpc.StatusCode.OK)
        assert who_am_i.future(request).result().token.name == "owner"
        client.use_token("wrong")
        finished = queue.SimpleQueue()
        who_am_i.future(request).add_done_callback(finished.put)
        future = finished.get(timeout=DEFAULT_TIMEOUT)
        assert future.done() and future.exception().reason == Reason.REASON_UNAUTHENTICATED
        for get_result in (future.result, lambda: who_am_i.with_call(request)):
            with pytest.raises(SimmuxError, match="unknown"):
                get_result()


def test_write_keeps_the_draft_of_a_running_writer(tmp_path):
    with Draft(tmp_path / "first.json", 0o600, "tag") as draft:
        draft.file.write(b"first")
        write_atomically(tmp_path / "second.json", "second")
        draft.commit(draft.target)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "first.json": "first",
        "second.json": "second",
    }


def test_stale_daemon_file_is_detected_on_windows(monkeypatch):
    with subprocess.Popen([sys.executable, "-c", ""]) as exited:
        pass
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        monkeypatch.setattr(discovery, "sys", SimpleNamespace(platform="win32"))
        # On Windows, os.kill would signal the daemon.
        monkeypatch.setattr(discovery, "os", SimpleNamespace())
        assert not discovery.Discovery(exited.pid, address, "", "token").is_alive()
        assert discovery.Discovery(os.getpid(), address, "", "token").is_alive()


def test_service_manager_timeout_is_reported(tmp_path, monkeypatch):
    (tmp_path / "systemctl").write_text("#!/bin/sh\nexec sleep 30\n")
    (tmp_path / "systemctl").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    for name in ("XDG_CONFIG_HOME", "SIMMUX_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr("simmux.cli.commands.service.STOP_SECONDS", 0.05)
    args = parse_arguments(["service", "install", "--manager", "systemd"])
    with pytest.raises(SimmuxError, match="daemon-reload` did not finish") as caught:
        args.run(args)
    assert caught.value.reason == Reason.REASON_TIMED_OUT
