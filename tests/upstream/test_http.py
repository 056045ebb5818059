from simmux_daemon.core.errors import Reason
from simmux_daemon.transport.http_client import MAX_SERVER_TEXT_CHARACTERS, HttpClient
from tests.harness import expect_error
from tests.upstream.scripted_servers import ScriptedServeSim


def test_sanitized_text_is_one_line_without_secrets_or_escapes():
    assert (
        HttpClient("Simlock", ["abc", "", "abc-def"]).sanitize_text("bad\r\n  key abc-def,\x1b[2J not abc")
        == "bad key …, [2J not …"
    )


def test_secret_is_redacted_before_truncation():
    start = "x" * (MAX_SERVER_TEXT_CHARACTERS - 3)
    assert HttpClient("Simlock", ["canary"]).sanitize_text(start + "canary and more") == start + "… a"


async def test_request_after_close_fails():
    async with ScriptedServeSim() as server:
        mounted, client = server.endpoint.with_prefix(""), HttpClient("Simlock")
        assert (await mounted.request("GET", "/api")).status == 200
        await server.endpoint.close()
        await client.close()
        for late_request in (
            mounted.request("GET", "/api"),
            mounted.open_websocket("/ws"),
            client.fetch_url("GET", server.url, {}, timeout=5),
        ):
            assert (await expect_error(late_request)).reason == Reason.REASON_HOST_UNAVAILABLE


async def test_a_socket_follows_no_redirect():
    async with ScriptedServeSim() as server, ScriptedServeSim() as other_server:
        server.responses["/ws"], server.headers = (307, b""), {"Location": f"{other_server.url}/ws"}
        assert "HTTP 307" in (await expect_error(server.endpoint.open_websocket("/ws"))).message
        assert not other_server.requests
