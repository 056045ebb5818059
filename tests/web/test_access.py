"""Authentication and origin checks, on a real daemon."""

import gzip
from urllib.parse import urlsplit

import aiohttp
import pytest

import simmux
from simmux.errors import SimmuxError
from simmux.v1.auth_pb2 import CreateTicketRequest, DeriveTokenRequest, TicketUse, WhoAmIResponse
from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope
from simmux_daemon.auth import open_calls
from simmux_daemon.auth.tokens import Tokens
from tests.harness import Daemon, serve_in_process
from tests.web.wire import (
    END,
    GRPC_WEB,
    MESSAGE,
    OPEN,
    build_envelope,
    parse_error,
    parse_response,
    parse_trailers,
    receive_message,
    send,
)

WHO_AM_I = "/simmux.v1.AuthService/WhoAmI"
GUEST = "vscode-webview://0a1b2c"
CONFIG = """
[daemon]
allowed_origins = ["vscode-webview://*", "http://[::1]:3000"]
allowed_hosts = ["studio.test"]
[hosts.demo]
kind = "demo"
phones = "pixel"
"""


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("access"), CONFIG) as daemon:
        yield daemon


@pytest.fixture
async def http(daemon):
    async with aiohttp.ClientSession(daemon.web_url, cookie_jar=aiohttp.DummyCookieJar()) as http:
        yield http


def create_ticket(daemon, use, scope=None):
    with daemon.create_client(scope) as client:
        return client.auth_service.CreateTicket(CreateTicketRequest(use=TicketUse.Value(f"TICKET_USE_{use}"))).ticket


async def get_caller_scope(http, **headers):
    """Return the token's scope, else the error's reason name, else the HTTP status."""
    async with http.post(WHO_AM_I, data=build_envelope(), headers={**GRPC_WEB, **headers}) as reply:
        if reply.status != 200:
            return reply.status
        messages, trailers = parse_response(await reply.read())
    if messages:
        return Scope.Name(WhoAmIResponse.FromString(messages[0]).token.scope)
    return Reason.Name(parse_error(trailers).reason)


async def attempt_handshake(http, query="", **headers):
    try:
        async with http.ws_connect(f"/ws{query}", headers=headers):
            return 101
    except aiohttp.WSServerHandshakeError as error:
        return error.status


async def sign_in(http, create_ticket, **headers):
    async with http.post("/session", data=create_ticket, headers=headers) as reply:
        return reply.headers["Set-Cookie"].split("; ") if reply.status == 204 else reply.status


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Tailscale-User-Login": "a@example.com"}])
async def test_request_without_a_token_is_rejected(http, headers):
    assert await get_caller_scope(http, **headers) == "REASON_UNAUTHENTICATED"
    assert await attempt_handshake(http, **headers) == 401


async def test_overloaded_daemon_does_not_report_an_invalid_token(tmp_path, monkeypatch):
    monkeypatch.setattr(open_calls, "MAX_OPEN_CALLS", 0)
    async with serve_in_process(tmp_path) as full, aiohttp.ClientSession(full.web_url) as http:
        assert await attempt_handshake(http, Authorization=f"Bearer {full.token}") == 503


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "rebound.test"},
        {"Host": "rebound.test", "Origin": "http://rebound.test"},
        {"Host": "localhost.rebound.test"},
        {"Host": "192.0.2.1"},
        {"Host": "localhost:port"},
    ],
    ids=str,
)
async def test_foreign_origin_or_host_is_rejected_despite_a_token(daemon, http, headers):
    headers = {**headers, "Authorization": f"Bearer {daemon.token}"}
    assert await get_caller_scope(http, **headers) == 403
    assert await attempt_handshake(http, **headers) == 403
    assert await sign_in(http, create_ticket(daemon, "PANEL"), **headers) == 403
    page = await http.get("/", headers=headers)
    assert page.status == 403 and "config.toml" in await page.text()


@pytest.mark.parametrize("host", ["localhost:9", "[::1]:9", "studio.test"])
async def test_own_host_names_are_accepted_on_any_port(daemon, http, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Authorization": f"Bearer {daemon.token}"}
    assert await get_caller_scope(http, **headers) == "SCOPE_ADMIN"


async def test_link_gives_one_cookie_of_its_scope(daemon, http):
    link = create_ticket(daemon, "PANEL", "view")
    cookie, *attributes = await sign_in(http, link, Origin=daemon.web_url)
    assert cookie.startswith(f"simmux_{urlsplit(daemon.web_url).port}=")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    of_other_servers = 'json={"a": "b, c"}; odd name=1; bare; long=' + "x" * 12_000
    assert await get_caller_scope(http, Cookie=f"{of_other_servers}; {cookie}") == "SCOPE_VIEW"
    assert await attempt_handshake(http, Cookie=cookie, Origin=daemon.web_url) == 101
    assert await sign_in(http, link) == 401
    assert link not in daemon.read_log() and cookie.partition("=")[2] not in daemon.read_log()


async def test_sign_out_revokes_the_cookie_and_its_derived_tokens(daemon, http):
    leaving, staying = [(await sign_in(http, create_ticket(daemon, "PANEL")))[0] for _ in range(2)]
    secret = leaving.partition("=")[2]
    async with simmux.AsyncClient(daemon.address, secret) as client:
        derived = await client.auth_service.DeriveToken(DeriveTokenRequest())
    async with http.ws_connect("/ws", headers={"Cookie": leaving}) as socket:
        for kind, payload in ((OPEN, b"/simmux.v1.HostService/WatchHosts"), (MESSAGE, b""), (END, b"")):
            await send(socket, kind, 1, payload)
        await receive_message(socket)
        for _ in range(2):
            assert (await http.delete("/session", headers={"Cookie": leaving})).status == 204
        while (reply := await receive_message(socket))[0] != END:
            pass
    assert parse_error(parse_trailers(reply[2])).reason == Reason.REASON_UNAUTHENTICATED
    assert await get_caller_scope(http, Cookie=leaving) == "REASON_UNAUTHENTICATED"
    assert await get_caller_scope(http, Authorization=f"Bearer {derived.secret}") == "REASON_UNAUTHENTICATED"
    assert await get_caller_scope(http, Cookie=staying) == "SCOPE_ADMIN"
    with pytest.raises(SimmuxError, match="revoked"):
        Tokens(daemon.home).authenticate_secret(secret)


async def test_ticket_opens_exactly_one_socket(daemon, http):
    once = create_ticket(daemon, "WEBSOCKET")
    assert [await attempt_handshake(http, f"?ticket={once}") for _ in range(2)] == [101, 401]
    assert await sign_in(http, create_ticket(daemon, "WEBSOCKET")) == 401
    assert await attempt_handshake(http, f"?ticket={create_ticket(daemon, 'PANEL')}") == 401
    assert await sign_in(http, "x" * 1000) == 413
    assert once not in daemon.read_log()


async def test_allowed_origin_needs_its_own_token(daemon, http):
    cookie, *_ = await sign_in(http, create_ticket(daemon, "PANEL"))
    assert await get_caller_scope(http, Origin=GUEST, Cookie=cookie) == "REASON_UNAUTHENTICATED"
    assert await attempt_handshake(http, Origin=GUEST, Cookie=cookie) == 401
    assert await sign_in(http, create_ticket(daemon, "PANEL"), Origin=GUEST) == 403
    assert await get_caller_scope(http, Origin=GUEST, Authorization=f"Bearer {daemon.token}") == "SCOPE_ADMIN"
    assert (
        await get_caller_scope(http, Origin="http://[::1]:3000", Authorization=f"Bearer {daemon.token}")
        == "SCOPE_ADMIN"
    )
    preflight = await http.options(WHO_AM_I, headers={"Origin": GUEST})
    assert preflight.headers["Access-Control-Allow-Origin"] == GUEST
    assert "Access-Control-Allow-Credentials" not in preflight.headers


async def test_access_works_behind_tailscale_serve(daemon, http):
    name = "studio.tail1234.ts.net"
    proxied = {"Host": name, "Origin": f"https://{name}", "X-Forwarded-Proto": "https", "X-Forwarded-Host": name}
    cookie, *attributes = await sign_in(http, create_ticket(daemon, "PANEL"), **proxied)
    assert cookie.startswith("simmux_443=") and "Secure" in attributes
    assert await get_caller_scope(http, Cookie=cookie, **proxied) == "SCOPE_ADMIN"
    assert await attempt_handshake(http, Cookie=cookie, **proxied) == 101
    assert await get_caller_scope(http, **proxied) == "REASON_UNAUTHENTICATED"
    for origin in (f"http://{name}", "https://other.tail1234.ts.net"):
        assert await get_caller_scope(http, Cookie=cookie, **{**proxied, "Origin": origin}) == 403


@pytest.mark.parametrize("path", ["/readyz", "/api/devices", "/vendor/serve-sim/exec", "/%2e%2e/server.py"])
async def test_no_route_of_the_hub_is_served(daemon, http, path):
    reply = await http.get(path, headers={"Authorization": f"Bearer {daemon.token}"})
    assert reply.status in (404, 405)


async def test_panel_is_small_and_has_a_strict_policy(http):
    size = 0
    for path in ("/", "/panel.js", "/panel.css", "/icon.svg"):
        reply = await http.get(path, auto_decompress=False, headers={"Accept-Encoding": "gzip"})
        body = await reply.read()
        assert gzip.decompress(body)
        size += len(body)
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert policy.endswith("frame-ancestors 'self' vscode-webview://* http://[::1]:3000")
    assert size < 150_000


async def test_notices_of_bundled_libraries_are_served(http):
    notices = await (await http.get("/licenses.txt")).text()
    for expected in ("preact", "Permission is hereby granted", "Copyright 2008 Google", "END OF TERMS AND CONDITIONS"):
        assert expected in notices


def list_token_scopes(daemon):
    return dict(line.split()[:2] for line in daemon.run_cli("token", "list").stdout.splitlines()[1:])


@pytest.mark.parametrize("is_redeemed", [False, True])
async def test_shared_link_is_listed_and_revocable(daemon, http, is_redeemed):
    unrelated_cookie = (await sign_in(http, create_ticket(daemon, "PANEL")))[0]
    before = list_token_scopes(daemon)
    link_ticket = daemon.run_cli("panel", "--scope", "view", "--no-open").stdout.strip().partition("#ticket=")[2]
    ((name, scope),) = list_token_scopes(daemon).items() - before.items()
    assert scope == "view"
    if is_redeemed:
        cookie = (await sign_in(http, link_ticket))[0]
        assert list_token_scopes(daemon) == before | {name: "view"}
        assert name in [grant.name for grant in Tokens(daemon.home).list_grants()]
        async with simmux.AsyncClient(daemon.address, cookie.partition("=")[2]) as guest:
            child = await guest.auth_service.CreateTicket(CreateTicketRequest(use=TicketUse.TICKET_USE_PANEL))
            child_cookie = (await sign_in(http, child.ticket))[0]
            async with guest.attach("pixel") as screen:
                await anext(screen)
                assert daemon.run_cli("token", "revoke", name).returncode == 0
                with pytest.raises(SimmuxError, match="revoked"):
                    async for _ in screen:
                        pass
        for revoked_cookie in (cookie, child_cookie):
            assert await get_caller_scope(http, Cookie=revoked_cookie) == "REASON_UNAUTHENTICATED"
    else:
        assert daemon.run_cli("token", "revoke", name).returncode == 0
        assert await sign_in(http, link_ticket) == 401
    assert list_token_scopes(daemon) == before
    assert await get_caller_scope(http, Cookie=unrelated_cookie) == "SCOPE_ADMIN"


async def test_sign_out_revokes_replaced_cookies(daemon, http):
    cookies = [(await sign_in(http, create_ticket(daemon, "PANEL")))[0]]
    for _ in range(2):
        cookies.append((await sign_in(http, create_ticket(daemon, "PANEL", "view"), Cookie=cookies[-1]))[0])
    assert await get_caller_scope(http, Cookie=cookies[0]) == "SCOPE_ADMIN"
    assert (await http.delete("/session", headers={"Cookie": cookies[-1]})).status == 204
    assert {await get_caller_scope(http, Cookie=cookie) for cookie in cookies} == {"REASON_UNAUTHENTICATED"}
