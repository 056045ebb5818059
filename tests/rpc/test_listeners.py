"""Non-loopback addresses are bound only inside a network namespace that the test creates."""

import asyncio
import http.client
import json
import os
import re
import socket
import ssl
import subprocess
from pathlib import Path

import grpc
import pytest

import simmux
from simmux.errors import SimmuxError
from simmux.v1 import host_pb2
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.core.tasks import cancel
from simmux_daemon.rpc.listeners.addresses import plan_listeners
from tests.harness import expect_error, require_tool, wait_until, wait_until_async
from tests.hosts.harness import add_temporary_host, start_daemon_without_devices
from tests.namespace import ISOLATED_VARIABLE, run_isolated_tests

NAME = "mini.tail1234.ts.net"
EXTERNAL_ADDRESS = "192.0.2.1"
GET_DAEMON = "/simmux.v1.DaemonService/GetDaemon"


def create_certificate(directory, names=f"DNS:{NAME}"):
    """Write a new self-signed certificate and key to fixed paths in `directory`."""
    directory.mkdir(exist_ok=True)
    cert, key = directory / "cert.pem", directory / "key.pem"
    command = [require_tool("openssl"), "req", "-x509", "-newkey", "ec", "-nodes", "-days", "1", "-subj", "/CN=t"]
    command += ["-pkeyopt", "ec_paramgen_curve:P-256", "-pkeyopt", "ec_param_enc:named_curve"]
    command += ["-addext", f"subjectAltName={names}", "-out", cert, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return cert, key


@pytest.fixture
def tailnet(tmp_path, monkeypatch):
    """Prepends the fake `tailscale` to PATH, and returns a function that sets the node's state."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/tailscale").symlink_to(Path(__file__).parents[1] / "fakes/tailscale")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("FAKE_TAILSCALE_STATE", str(tmp_path / "node.json"))

    def set_node_state(**state):
        files = {"cert": str(tmp_path / "issued/cert.pem"), "key": str(tmp_path / "issued/key.pem")}
        (tmp_path / "node.json").write_text(json.dumps({"name": NAME, "address": "100.64.0.7", **files, **state}))

    return set_node_state


@pytest.fixture
def plan(tmp_path):
    defaults = {"listen": None, "web": None, "tls_cert": None, "tls_key": None, "tailscale": False, "home": tmp_path}
    return lambda **options: plan_listeners(**{**defaults, **options})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, "127.0.0.1:7470"),
        (" LocalHost:9 ", "127.0.0.1:9"),
        (":0", "127.0.0.1:0"),
        ("8000", "127.0.0.1:8000"),
        ("[::1]", "[::1]:7470"),
    ],
)
async def test_loopback_address_forms_are_accepted(plan, text, expected):
    (endpoint,) = (await plan(listen=text)).grpc
    assert (endpoint.bind_address, endpoint.certificate) == (expected, None)


@pytest.mark.parametrize(
    "text", ["127.0.0.1:70000", "http://127.0.0.1:1", "127.0.0.1:x", "::1", "me@127.0.0.1", "[::1"]
)
async def test_invalid_address_is_rejected(plan, text):
    assert "is not an address for --web" in (await expect_error(plan(web=text))).message


@pytest.mark.parametrize("setting", ["listen", "web"])
@pytest.mark.parametrize("text", ["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "100.64.0.7:1", "localhost.example.org:1"])
async def test_plaintext_non_loopback_address_is_rejected(plan, setting, text):
    error = await expect_error(plan(**{setting: text}))
    assert error.reason == Reason.REASON_BAD_CONFIG
    assert "--tls-cert" in error.remedy


async def test_tls_keeps_plaintext_loopback_port_and_validates_files(plan, tmp_path):
    cert, key = create_certificate(tmp_path / "a", "DNS:*.example.org,DNS:mac.example.org")
    planned = await plan(listen="0.0.0.0:7470", web="0.0.0.0", tls_cert=cert, tls_key=key)
    assert [endpoint.format_url(endpoint.port) for endpoint in (*planned.grpc, planned.web)] == [
        "http://127.0.0.1:0",
        "https://mac.example.org:7470",
        "https://mac.example.org:7471",
    ]
    assert "mac.example.org" in planned.allowed_hosts
    assert "not used" in (await plan(tls_cert=cert, tls_key=key)).notes[0]

    _, other_key = create_certificate(tmp_path / "b")
    for bad_key, expected_text in (
        (None, "both"),
        (other_key, "not a certificate and its key"),
        (tmp_path / "x", "No such file"),
    ):
        assert expected_text in (await expect_error(plan(tls_cert=cert, tls_key=bad_key))).message


async def test_tailnet_uses_https_only_with_certificates(plan, tailnet, tmp_path):
    create_certificate(tmp_path / "issued")
    tailnet()
    planned = await plan(tailscale=True)
    assert [endpoint.bind_address for endpoint in planned.grpc] == ["127.0.0.1:7470", "100.64.0.7:7470"]
    assert (planned.web.host, planned.web.format_url(7471)) == ("100.64.0.7", f"https://{NAME}:7471")
    assert (tmp_path / "tailnet.pem").stat().st_mode & 0o077 == 0
    assert "contradicts" in (await expect_error(plan(tailscale=True, web="0.0.0.0:80"))).message

    tailnet(https=False, magic_dns=False)
    planned = await plan(tailscale=True)
    assert planned.web.format_url(7471) == "http://100.64.0.7:7471"
    assert "HTTPS" in planned.notes[0]


@pytest.mark.parametrize(
    ("state", "expected_remedy"),
    [
        ({"running": False}, "Start Tailscale"),
        ({"state": "NeedsLogin"}, "tailscale up"),
        ({"state": "NeedsMachineAuth"}, "approve"),
        ({"tun": False}, "tailscale serve --bg"),
        ({"operator": False}, "--operator"),
    ],
)
async def test_tailscale_errors_include_remedy(plan, tailnet, state, expected_remedy):
    tailnet(**state)
    error = await expect_error(plan(tailscale=True))
    assert error.reason == Reason.REASON_SETUP_NEEDED
    assert expected_remedy in error.remedy


def is_trusted(port, authority):
    context = ssl.create_default_context(cadata=authority)
    context.set_alpn_protocols(["h2"])
    with socket.create_connection(("127.0.0.1", port)) as plain:
        try:
            context.wrap_socket(plain, server_hostname=NAME).close()
        except ssl.SSLCertVerificationError:
            return False
    return True


async def test_only_valid_renewed_certificate_is_served(plan, tailnet, tmp_path, caplog):
    cert, key = create_certificate(tmp_path / "issued")
    tailnet()
    planned = await plan(tailscale=True)
    certificate = planned.web.certificate
    server = grpc.aio.server()
    ports = [server.add_secure_port("127.0.0.1:0", certificate.create_grpc_credentials())]
    await server.start()
    web = await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0, ssl=certificate.ssl_context)
    ports.append(web.sockets[0].getsockname()[1])

    def check_serves(authority):
        return asyncio.to_thread(lambda: all(is_trusted(port, authority) for port in ports))

    old = cert.read_text()
    key.write_text("half a key")
    renewing = asyncio.create_task(planned.renew_certificates(interval=0.05))
    try:
        await wait_until_async(lambda: "keeping the present certificate" in caplog.text)
        assert await check_serves(old)
        new = create_certificate(tmp_path / "issued")[0].read_text()
        await wait_until_async(lambda: check_serves(new))
        assert not await check_serves(old)
    finally:
        await cancel(renewing)
        web.close()
        await server.stop(None)


def get_web_status(connection, host, token=None, **headers):
    """Return the gRPC status of a gRPC-Web call, or its HTTP status if that is not 200."""
    headers |= {"Host": host, "Content-Type": "application/grpc-web+proto"}
    connection.request("POST", GET_DAEMON, bytes(5), headers | ({"Authorization": f"Bearer {token}"} if token else {}))
    reply = connection.getresponse()
    response_bytes = f"grpc-status:{reply.headers['grpc-status']}".encode() + reply.read()
    return int(re.search(rb"grpc-status: ?(\d+)", response_bytes)[1]) if reply.status == 200 else reply.status


def test_serve_tailscale_requires_token_and_accepts_peer(tailnet, tmp_path):
    cert, _ = create_certificate(tmp_path / "issued", f"DNS:{NAME},IP:127.0.0.1")
    tailnet(address="127.0.0.1")
    with start_daemon_without_devices(tmp_path / "there", args=["--tailscale"]) as remote_daemon:
        port = wait_until(lambda: re.search(rf"gRPC at https://{NAME}:(\d+)", remote_daemon.read_log()))[1]
        web_port = wait_until(lambda: re.search(rf"panel at https://{NAME}:(\d+)", remote_daemon.read_log()))[1]
        web = http.client.HTTPSConnection("127.0.0.1", int(web_port), context=ssl.create_default_context(cafile=cert))
        assert get_web_status(web, NAME, remote_daemon.token) == 0
        assert get_web_status(web, NAME) == grpc.StatusCode.UNAUTHENTICATED.value[0]
        web.close()

        address = f"https://127.0.0.1:{port}"
        with simmux.Client(address, "wrong", ca_file=cert) as unauthorized_client, pytest.raises(SimmuxError) as error:
            unauthorized_client.devices()
        assert error.value.reason == Reason.REASON_UNAUTHENTICATED

        with start_daemon_without_devices(tmp_path / "here") as local_daemon:
            with add_temporary_host(
                local_daemon, "mini", "peer", address=address, token=remote_daemon.token, ca_file=str(cert)
            ) as peer:
                assert peer.state == host_pb2.HOST_STATE_READY
            with add_temporary_host(local_daemon, "mini", "peer", address=address, token=remote_daemon.token) as peer:
                assert "ca_file" in peer.problem.remedy


def serve_beyond_loopback(directory):
    """Runs in a network namespace that has only a loopback interface."""
    cert, key = create_certificate(directory, f"IP:{EXTERNAL_ADDRESS}")
    args = ["--listen", "0.0.0.0:7470", "--web", f"{EXTERNAL_ADDRESS}:7471", "--tls-cert", cert, "--tls-key", key]
    with start_daemon_without_devices(directory / "home", args=args) as daemon:
        wait_until(
            lambda: (
                f"https://{EXTERNAL_ADDRESS}:7470" in daemon.read_log()
                and f"https://{EXTERNAL_ADDRESS}:7471" in daemon.read_log()
            )
        )
        with simmux.Client(f"https://{EXTERNAL_ADDRESS}:7470", daemon.token, ca_file=cert) as client:
            assert client.devices() == []
        with simmux.Client(f"https://{EXTERNAL_ADDRESS}:7470", "wrong", ca_file=cert) as unauthorized_client:
            with pytest.raises(SimmuxError) as error:
                unauthorized_client.devices()
            assert error.value.reason == Reason.REASON_UNAUTHENTICATED
        web = http.client.HTTPSConnection(EXTERNAL_ADDRESS, 7471, context=ssl.create_default_context(cafile=cert))
        assert get_web_status(web, f"{EXTERNAL_ADDRESS}:7471", daemon.token) == 0
        assert get_web_status(web, f"{EXTERNAL_ADDRESS}:7471") == grpc.StatusCode.UNAUTHENTICATED.value[0]

        with (
            grpc.insecure_channel(f"{EXTERNAL_ADDRESS}:7470") as plain,
            pytest.raises(grpc.RpcError, match="UNAVAILABLE"),
        ):
            plain.unary_unary(GET_DAEMON)(b"", metadata=[("authorization", f"Bearer {daemon.token}")])
        with pytest.raises(ConnectionError):
            get_web_status(http.client.HTTPConnection(EXTERNAL_ADDRESS, 7471), EXTERNAL_ADDRESS, daemon.token)


def test_non_loopback_address_requires_tls_and_token(request, tmp_path):
    if ISOLATED_VARIABLE in os.environ:
        serve_beyond_loopback(tmp_path)
    else:
        run_isolated_tests(request.node.nodeid, timeout=170, extra_address=EXTERNAL_ADDRESS)


def test_tailscale_serve_identity_headers_grant_no_access(tmp_path):
    proxy_headers = {
        "Origin": f"https://{NAME}",
        "X-Forwarded-Proto": "https",
        "Tailscale-User-Login": "owner@example.org",
    }
    with start_daemon_without_devices(tmp_path) as daemon:
        web = http.client.HTTPConnection(daemon.web_url.removeprefix("http://"))
        assert get_web_status(web, NAME, daemon.token, **proxy_headers) == 0
        assert get_web_status(web, NAME, **proxy_headers) == grpc.StatusCode.UNAUTHENTICATED.value[0]
        assert (
            get_web_status(web, NAME, daemon.token, **{**proxy_headers, "Origin": "https://other.tail1234.ts.net"})
            == 403
        )
        web.close()

        options = [("grpc.default_authority", f"{NAME}:7470"), ("grpc.enable_http_proxy", 0)]
        with grpc.insecure_channel(daemon.address, options) as channel:
            identity = ("tailscale-user-login", "owner@example.org")
            assert channel.unary_unary(GET_DAEMON)(
                b"", metadata=[identity, ("authorization", f"Bearer {daemon.token}")]
            )
            with pytest.raises(grpc.RpcError) as error:
                channel.unary_unary(GET_DAEMON)(b"", metadata=[identity])
            assert error.value.code() == grpc.StatusCode.UNAUTHENTICATED
