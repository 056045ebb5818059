"""Two real daemons. The capabilities of a peer's devices are tested in test_conformance.py."""

import json
import subprocess
from contextlib import ExitStack

import psutil
import pytest

from simmux import gestures
from simmux.errors import SimmuxError
from simmux.v1 import automation_pb2, host_pb2, screen_pb2
from simmux.v1.device_pb2 import DeviceState
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.hosts import peer
from tests.fakes.demo_hub import IPHONE, USB
from tests.harness import SIMMUX, serve_in_process, wait_until
from tests.hosts.conformance import find_listed_device, read_next_image, read_next_status
from tests.hosts.harness import (
    add_host,
    add_temporary_host,
    create_persistent_token,
    format_host_table,
    get_host,
    start_daemon_without_devices,
    wait_for_host_state,
)

READY, FAILING = host_pb2.HOST_STATE_READY, host_pb2.HOST_STATE_FAILING
DEVICE = f"studio/local/{USB}"


@pytest.fixture(scope="module")
def token(remote_daemon):
    return create_persistent_token(remote_daemon)


@pytest.fixture
def client(local_daemon, remote_daemon, token):
    with (
        add_temporary_host(local_daemon, "studio", "peer", address=remote_daemon.address, token=token),
        local_daemon.create_client() as client,
    ):
        yield client


def read_next_input_error(viewer):
    return next(event.input_error for event in viewer if event.HasField("input_error"))


def test_viewers_share_one_stream_from_peer(client, remote_daemon):
    with ExitStack() as stack, remote_daemon.create_client() as remote_client:
        for _ in range(5):
            read_next_image(stack.enter_context(client.attach(DEVICE)))
        (feed,) = remote_client.screen_service.ListFeeds(screen_pb2.ListFeedsRequest()).feeds
        assert feed.viewers == 1
        forwarded, original = find_listed_device(client, DEVICE), find_listed_device(remote_client, f"local/{USB}")
        assert (forwarded.host, forwarded.capabilities) == ("studio", original.capabilities)


def test_rotation_is_forwarded_from_peer(client, workstation):
    workstation.demo.reset(IPHONE)
    with client.attach(IPHONE) as viewer:
        read_next_image(viewer)
        viewer.send(screen_pb2.InputEvent(rotate="ORIENTATION_LANDSCAPE_LEFT"))
        assert next(event.format for event in viewer if event.format.rotation_degrees).rotation_degrees in (90, 270)
    workstation.demo.reset(IPHONE)


def test_peer_claims_are_listed_and_enforced(client, local_daemon, remote_daemon, workstation):
    workstation.demo.reset(USB)
    with remote_daemon.create_client("agent", "theirs") as holder, local_daemon.create_client("agent", "ours") as agent:
        list(holder.automation_service.DeviceOpen(automation_pb2.DeviceOpenRequest(device=USB)))
        try:
            assert "theirs" in wait_until(lambda: find_listed_device(client, DEVICE).holder)
            with pytest.raises(SimmuxError) as caught:
                agent.send_input(DEVICE, *gestures.tap(0.5, 0.5))
            with agent.attach(DEVICE) as viewer:
                viewer.send(*gestures.tap(0.5, 0.5))
                assert read_next_input_error(viewer).reason == caught.value.reason == Reason.REASON_DEVICE_CLAIMED
            assert workstation.demo.get_inputs(USB) == []
        finally:
            holder.automation_service.DeviceClose(automation_pb2.DeviceCloseRequest(device=USB))


def test_local_claim_holder_may_send_raw_input(client, local_daemon, workstation):
    workstation.demo.reset(USB)
    with local_daemon.create_client("agent", "ours") as holder, local_daemon.create_client("agent", "other") as other:
        list(holder.automation_service.DeviceOpen(automation_pb2.DeviceOpenRequest(device=DEVICE)))
        try:
            assert wait_until(lambda: find_listed_device(client, DEVICE).holder) == "ours (owner)"
            with other.attach(DEVICE) as viewer:
                viewer.send(*gestures.tap(0.5, 0.5))
                assert read_next_input_error(viewer).reason == Reason.REASON_DEVICE_CLAIMED
            assert workstation.demo.get_inputs(USB) == []
            with holder.attach(DEVICE) as viewer:
                read_next_image(viewer)
                viewer.send(*gestures.tap(0.5, 0.5))
                wait_until(lambda: workstation.demo.get_inputs(USB))
        finally:
            holder.automation_service.DeviceClose(automation_pb2.DeviceCloseRequest(device=DEVICE))


def test_view_token_streams_video_and_input_is_rejected(local_daemon, remote_daemon):
    settings = {"address": remote_daemon.address, "token": create_persistent_token(remote_daemon, "viewer", "view")}
    with (
        add_temporary_host(local_daemon, "studio", "peer", **settings),
        local_daemon.create_client() as client,
        client.attach(DEVICE) as viewer,
    ):
        read_next_image(viewer)
        viewer.send(*gestures.tap(0.5, 0.5))
        assert read_next_input_error(viewer).reason == Reason.REASON_PERMISSION_DENIED
        assert "scope view" in local_daemon.run_cli("host", "probe", "studio").stdout

        remote_daemon.run_cli("token", "revoke", "viewer")
        assert wait_for_host_state(local_daemon, "studio", FAILING).problem.reason == Reason.REASON_HOST_REFUSED


@pytest.mark.parametrize("stop_method", ["kill", "stop"])
def test_viewers_resume_after_peer_restarts(client, local_daemon, remote_daemon, stop_method):
    with client.attach(DEVICE) as viewer:
        read_next_image(viewer)
        getattr(remote_daemon, stop_method)()
        try:
            assert "studio" in read_next_status(viewer, screen_pb2.STREAM_STATE_STALLED).cause.message
            wait_until(lambda: find_listed_device(client, DEVICE).state == DeviceState.DEVICE_STATE_UNREACHABLE)
            with pytest.raises(SimmuxError) as failure:
                client.screenshot(DEVICE)
            assert failure.value.reason == Reason.REASON_HOST_UNAVAILABLE
        finally:
            remote_daemon.start()
        read_next_image(viewer)
        wait_for_host_state(local_daemon, "studio", READY)


async def test_unresponsive_peer_stalls_the_stream(remote_daemon, token, tmp_path, monkeypatch):
    monkeypatch.setattr(peer, "CHECK_INTERVAL_SECONDS", 0.1)
    (tmp_path / "config.toml").write_text(
        format_host_table("studio", "peer", address=remote_daemon.address, token=token)
    )
    async with (
        serve_in_process(tmp_path) as local_daemon,
        local_daemon.create_async_client() as client,
        client.attach(DEVICE) as viewer,
    ):
        await anext(event async for event in viewer if event.HasField("frame"))
        monkeypatch.setattr(peer, "RESPONSE_SECONDS", 1.0)
        psutil.Process(remote_daemon.pid).suspend()
        try:
            stalled = await anext(
                event.status async for event in viewer if event.status.state == screen_pb2.STREAM_STATE_STALLED
            )
        finally:
            psutil.Process(remote_daemon.pid).resume()
        assert "no response in" in stalled.cause.message
        await anext(event async for event in viewer if event.status.state == screen_pb2.STREAM_STATE_LIVE)


def test_peer_cycles_are_rejected(client, local_daemon, remote_daemon, tmp_path):
    cycle_settings = {"address": local_daemon.address, "token": create_persistent_token(local_daemon, "loop")}
    with add_temporary_host(local_daemon, "me", "peer", **cycle_settings) as self_peer:
        assert "is this daemon itself" in self_peer.problem.message
    with add_temporary_host(remote_daemon, "back", "peer", **cycle_settings) as mutual_peer:
        assert (mutual_peer.state, mutual_peer.problem.reason) == (FAILING, Reason.REASON_BAD_CONFIG)
        assert wait_until(lambda: get_host(local_daemon, "studio").problem.message).startswith("On peer studio, back: ")

    with (
        start_daemon_without_devices(tmp_path) as third,
        add_temporary_host(third, "here", "peer", **cycle_settings),
        third.create_client() as third_client,
    ):
        with add_temporary_host(remote_daemon, "third", "peer", address=third.address, token=third.token) as ring_peer:
            assert "a loop" in ring_peer.problem.message
        # An acyclic chain is accepted.
        assert third_client.screenshot(f"here/{DEVICE}", max_edge=100).height == 100
    assert len(client.devices()) == 3


def test_cli_accepts_token_but_never_as_argument(local_daemon, remote_daemon, token):
    add = ("host", "add", "studio", "--peer", remote_daemon.address)
    for extra in (["--token", token], ["--set", f"token={token}"], []):
        assert local_daemon.run_cli(*add, *extra, stdin=subprocess.DEVNULL).returncode == 1

    command = [*SIMMUX, "host", "watch"]
    with subprocess.Popen(
        command, env=local_daemon.build_cli_environment(), stdout=subprocess.PIPE, text=True
    ) as watch:
        try:
            piped = local_daemon.run_cli(*add, "--token-stdin", "--agents-may-rent", input=f"\ufeff{token}\r\n")
            assert "studio is ready, with 3 devices" in piped.stdout, piped.stderr
            assert any(line.endswith("studio  ready\n") for line in watch.stdout)
            assert "agents_may_rent = true" in (local_daemon.home / "config.toml").read_text()
            listing = local_daemon.run_cli("host", "list", "--json").stdout
            assert [(host["name"], host["kind"]) for host in json.loads(listing)["hosts"]] == [("studio", "peer")]
            assert local_daemon.run_cli("setup", "studio").returncode == 2
            local_daemon.run_cli("host", "remove", "studio")
            assert any(line.endswith("studio  removed\n") for line in watch.stdout)
        finally:
            watch.kill()

    wrong = local_daemon.run_cli(*add, env={"SIMMUX_HOST_TOKEN": token[::-1]})
    local_daemon.run_cli("host", "remove", "studio")
    assert wrong.returncode == 2
    assert "rejected simmux's token" in wrong.stderr
    assert token not in local_daemon.read_log() + listing


@pytest.mark.parametrize(
    ("address", "secret", "expected_text"),
    [
        ("studio.invalid:7470", "canary", "in plaintext"),
        ("ftp://x", "canary", "HOST:PORT"),
        ("127.0.0.1:1", " ", "empty"),
    ],
)
def test_invalid_peer_settings_are_not_saved(local_daemon, address, secret, expected_text):
    with pytest.raises(SimmuxError, match=expected_text) as caught:
        add_host(local_daemon, "studio", "peer", address=address, token=secret)
    assert caught.value.reason == Reason.REASON_INVALID_ARGUMENT
    assert "canary" not in str(caught.value) + (local_daemon.home / "config.toml").read_text()
