import hmac
import json
import subprocess
import sys
from datetime import timedelta

import pytest

import simmux
from simmux.errors import SimmuxError
from simmux.v1 import auth_pb2, device_pb2
from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope
from simmux_daemon.auth.tickets import MAX_UNUSED_TICKETS, Tickets
from simmux_daemon.auth.tokens import Tokens
from tests.harness import (
    DEFAULT_TIMEOUT,
    FREE_PORTS,
    SIMMUX,
    Daemon,
    build_environment,
    expect_error,
    serve_in_process,
    wait_until_async,
)


async def create_token(owner, name, scope=Scope.SCOPE_CONTROL, ttl=None):
    return (await owner.auth_service.CreateToken(auth_pb2.CreateTokenRequest(name=name, scope=scope, ttl=ttl))).secret


async def derive_token(client, scope):
    return (await client.auth_service.DeriveToken(auth_pb2.DeriveTokenRequest(scope=scope))).secret


async def test_revocation_ends_streams_of_derived_tokens(tmp_path):
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client() as owner:
        async with simmux.AsyncClient(daemon.address, await create_token(owner, "laptop")) as laptop:
            derived = await derive_token(laptop, Scope.SCOPE_VIEW)
        async with (
            simmux.AsyncClient(daemon.address, derived) as viewer,
            viewer.stream(viewer.device_service.WatchDevices(device_pb2.WatchDevicesRequest())) as lists,
        ):
            await anext(lists)
            await owner.auth_service.RevokeToken(auth_pb2.RevokeTokenRequest(name="laptop"))
            with pytest.raises(SimmuxError, match="was revoked"):
                await anext(lists)
            await create_token(owner, "laptop")
            with pytest.raises(SimmuxError) as caught:
                await viewer.devices()
            assert caught.value.reason == Reason.REASON_UNAUTHENTICATED


async def test_stream_cancelled_at_start_receives_the_cause(tmp_path):
    cause = SimmuxError(Reason.REASON_UNAUTHENTICATED, "Ended early.")
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client() as client:
        watching = client.device_service.WatchDevices(device_pb2.WatchDevicesRequest(), timeout=DEFAULT_TIMEOUT)
        async with client.stream(watching) as lists:
            # The handler is in its first write, which gRPC completes in a later event loop iteration.
            await wait_until_async(lambda: len(daemon.app.open_calls), interval=0)
            daemon.app.open_calls.cancel_calls(cause)
            with pytest.raises(SimmuxError, match="Ended early"):
                async for _ in lists:
                    pass


async def test_expiry_ends_an_open_stream(tmp_path):
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client() as owner:
        secret = await create_token(owner, "brief", ttl=timedelta(seconds=0.5))
        async with simmux.AsyncClient(daemon.address, secret) as short_lived_client:
            with pytest.raises(SimmuxError, match="has expired"):
                async with short_lived_client.stream(
                    short_lived_client.device_service.WatchDevices(device_pb2.WatchDevicesRequest())
                ) as lists:
                    async for _ in lists:
                        pass


async def test_scope_cannot_be_escalated(tmp_path):
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client("agent") as agent:
        with pytest.raises(SimmuxError, match="needs the control scope"):
            await derive_token(agent, Scope.SCOPE_CONTROL)
        with pytest.raises(SimmuxError, match="needs the admin scope"):
            ticket = auth_pb2.CreateTicketRequest(use=auth_pb2.TICKET_USE_PANEL, scope=Scope.SCOPE_ADMIN)
            await agent.auth_service.CreateTicket(ticket)
        for requested, expected in (("admin", Scope.SCOPE_AGENT), ("view", Scope.SCOPE_VIEW)):
            me = await agent.auth_service.WhoAmI(auth_pb2.WhoAmIRequest(), metadata=[("simmux-scope", requested)])
            assert me.token.scope == expected
        async with simmux.AsyncClient(daemon.address, agent.token.replace("_2_", "_4_")) as edited:
            with pytest.raises(SimmuxError, match="unknown"):
                await edited.devices()


def test_tokens_are_stored_hashed_and_survive_a_restart(tmp_path):
    tokens = Tokens(tmp_path)
    grant, secret = tokens.create_token("ci", Scope.SCOPE_AGENT, None)
    derived = tokens.derive_token(grant)
    stored = tmp_path / "tokens.json"
    assert secret not in stored.read_text() and stored.stat().st_mode & 0o077 == 0
    reloaded = Tokens(tmp_path)
    assert reloaded.authenticate_secret(secret) == reloaded.authenticate_secret(derived) == grant
    assert reloaded.owner_secret == tokens.owner_secret


def test_format_1_of_the_token_file_opens(tmp_path):
    digest = "2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b"
    row = {"name": "ci", "scope": "agent", "created": 1.0, "expires": None, "sha256": digest}
    (tmp_path / "tokens.json").write_text(json.dumps({"version": 1, "tokens": [row]}))
    assert Tokens(tmp_path).authenticate_secret("secret").scope == Scope.SCOPE_AGENT


def test_corrupt_token_file_is_reported_and_unchanged(tmp_path):
    (tmp_path / "tokens.json").write_text('{"version": 1, "tok')
    with pytest.raises(SimmuxError, match=r"tokens\.json is damaged"):
        Tokens(tmp_path)
    assert (tmp_path / "tokens.json").read_text() == '{"version": 1, "tok'


def test_tickets_are_single_use_and_limited(tmp_path):
    tokens = Tokens(tmp_path)
    tickets, panel = Tickets(tokens), auth_pb2.TICKET_USE_PANEL
    ticket = tickets.issue_ticket(tokens.owner, panel)
    assert tokens.authenticate_secret(tickets.redeem_ticket(ticket, panel)).expires_at
    assert tickets.redeem_ticket(ticket, panel) is None
    assert tickets.redeem_ticket(tickets.issue_ticket(tokens.owner, auth_pb2.TICKET_USE_WEBSOCKET), panel) is None
    with pytest.raises(SimmuxError, match=f"limit of {MAX_UNUSED_TICKETS}"):
        for _ in range(MAX_UNUSED_TICKETS + 1):
            tickets.issue_ticket(tokens.owner, panel)


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\xef\xbb\xbf \r\n"])
async def test_empty_owner_token_is_replaced_and_never_accepted(tmp_path, content):
    (tmp_path / "owner.token").write_bytes(content)
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client() as client:
        assert (tmp_path / "owner.token").read_text() == daemon.token and len(daemon.token) > 40
        client.use_token("")
        assert (await expect_error(client.devices())).reason == Reason.REASON_UNAUTHENTICATED


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_owner_token_is_reported_and_unchanged(tmp_path, encoding):
    content = "smx_secret\r\n".encode(encoding)
    (tmp_path / "owner.token").write_bytes(content)
    command = [*SIMMUX, "serve", *FREE_PORTS]
    result = subprocess.run(
        command, env=build_environment(tmp_path), capture_output=True, text=True, timeout=DEFAULT_TIMEOUT
    )
    assert result.returncode == 2 and "owner.token is not" in result.stderr and "Traceback" not in result.stderr
    assert (tmp_path / "owner.token").read_bytes() == content


def test_format_1_cookies_and_sign_outs_stay_in_effect(tmp_path):
    (tmp_path / "owner.token").write_text("secret")
    ended_id, live_id = "a" * 16, "b" * 16
    (tmp_path / "tokens.json").write_text(json.dumps({"version": 1, "tokens": [], "ended_sessions": {ended_id: 4e9}}))

    def make_cookie(session_id):
        claims = f"smd_2bb80d537b1da3e3_1_4000000000_{session_id}"
        return f"{claims}_{hmac.digest(b'secret', claims.encode(), 'sha256').hex()}"

    tokens = Tokens(tmp_path)
    with pytest.raises(SimmuxError, match="revoked"):
        tokens.authenticate_secret(make_cookie(ended_id))
    tokens.sign_out(tokens.authenticate_secret(make_cookie(live_id)))
    for session_id in (ended_id, live_id):
        with pytest.raises(SimmuxError, match="revoked"):
            Tokens(tmp_path).authenticate_secret(make_cookie(session_id))


def test_drafts_of_killed_writer_are_removed_at_start(tmp_path):
    Tokens(tmp_path)
    script = (
        "import os, pathlib, sys; from simmux.files import write_atomically;"
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_atomically(pathlib.Path(sys.argv[1]), 'draft')"
    )
    for name in ("ledger.json", "tokens.json"):
        assert subprocess.run([sys.executable, "-c", script, tmp_path / name]).returncode == -9
    assert len(list(tmp_path.glob(".*"))) == 1
    (tmp_path / ".tokens.json.0a1b2c3d").write_text("draft")
    with Daemon(tmp_path):
        assert list(tmp_path.glob(".*")) == []
