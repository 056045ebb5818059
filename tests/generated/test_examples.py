"""The Python, Go and Java examples, checked for the same behaviour. TypeScript's is in tests/web."""

import json
import os
import re
import select
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import grpc
import pytest

from simmux.errors import SimmuxError
from simmux.v1 import device_pb2, screen_pb2
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.rpc.status import to_status
from tests.fakes.demo_hub import IPHONE, DemoHub
from tests.generated.toolchains import build_java_classpath, run_tool
from tests.harness import DEFAULT_TIMEOUT, ROOT, Daemon, build_environment, require_tool, wait_until


def build_example(language, directory):
    """Return the command that runs the example of `language`."""
    if language == "Go":
        run_tool("go", "build", "-o", directory / "tour", "./examples/tour", cwd=ROOT / "clients/go")
        return [directory / "tour"]
    if language == "Java":
        classpath, quick = build_java_classpath(), "-XX:TieredStopAtLevel=1"
        run_tool("javac", f"-J{quick}", "-cp", classpath, "-d", directory, "clients/java/examples/Tour.java")
        return [require_tool("java"), quick, "-cp", f"{classpath}{os.pathsep}{directory}", "Tour"]
    return [sys.executable, ROOT / "clients/python/examples/tour.py"]


class Example:
    def __init__(self, language, directory):
        self.language, self._home, self._command = language, directory, build_example(language, directory)

    def run(self, **variables):
        environment = build_environment(self._home, **{name: str(value) for name, value in variables.items()})
        return subprocess.run(
            self._command, env=environment, capture_output=True, text=True, timeout=2 * DEFAULT_TIMEOUT
        )

    def expect_failure(self, **variables):
        done = self.run(**variables)
        assert done.returncode == 1, done.stdout + done.stderr
        return done.stderr


@pytest.fixture(scope="module", params=["Python", "Go", "Java"])
def example(request, tmp_path_factory):
    return Example(request.param, tmp_path_factory.mktemp(request.param))


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """One phone, with plaintext gRPC on loopback and TLS at `secure`, in the default home directory."""
    user = tmp_path_factory.mktemp("usér")
    key, certificate = user / "key.pem", user / "cert.pem"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    run_tool("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, "-keyout", key, "-out", certificate)
    config = f"[daemon]\ntls_cert = '{certificate}'\ntls_key = '{key}'\n[hosts.demo]\nkind = 'demo'\nphones = 'iphone'"
    data = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    with Daemon(user / data / "simmux", config) as running:
        running.secure = wait_until(lambda: re.search(r"gRPC at (https://\S+)", running.read_log()))[1]
        running.user, running.certificate = user, certificate
        with running.create_client() as client:
            wait_until(client.devices)
        yield running


@pytest.fixture
def unrelated_listener():
    """The address of a listener that must receive no connection."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        assert not select.select([listener], [], [], 0)[0]


def test_example_finds_the_daemon_and_tours_a_device(example, daemon, unrelated_listener):
    def list_touches():
        inputs = DemoHub.find_under(daemon.home).get_inputs("iphone")
        return [(each["x"], each["y"]) for each in inputs if each["kind"] == "touch"]

    before = len(list_touches())
    proxies = dict.fromkeys(("https_proxy", "HTTPS_PROXY", "grpc_proxy"), f"http://{unrelated_listener}")
    done = example.run(SIMMUX_HOME="", XDG_DATA_HOME="", HOME=daemon.user, no_proxy="", NO_PROXY="", **proxies)
    assert done.returncode == 0, done.stderr
    expected = [f"device: demo/{IPHONE}", "format: avc1.", "keyframe: ", "tapped", "Welcome"]
    for line in (*expected, "rejected: REASON_TARGET_NOT_FOUND"):
        assert line in done.stdout
    assert list_touches()[before:] == [pytest.approx((0.5, 0.5), abs=0.01)] * 2


def test_view_token_over_tls_gets_video_but_no_input(example, daemon):
    secure = {"SIMMUX_ADDRESS": daemon.secure, "SIMMUX_TOKEN": f" {daemon.derive_token('view')}\n"}
    done = example.run(**secure, SIMMUX_CA_FILE=daemon.certificate)
    assert "keyframe: " in done.stdout
    assert "REASON_PERMISSION_DENIED" in done.stderr
    assert "REASON_DAEMON_UNAVAILABLE" in example.expect_failure(**secure)
    assert "REASON_BAD_CONFIG" in example.expect_failure(**secure, SIMMUX_CA_FILE=daemon.user / "absent.pem")


def test_daemon_error_keeps_its_remedy(example, daemon):
    address = daemon.address.replace("127.0.0.1", "localhost")
    said = example.expect_failure(SIMMUX_ADDRESS=address, SIMMUX_TOKEN="smx_wrong")
    assert "REASON_UNAUTHENTICATED" in said
    assert "simmux token create" in said
    assert "smx_wrong" not in said


def test_token_is_not_sent_to_an_unsafe_address(example, daemon, unrelated_listener):
    assert "There is no token for" in example.expect_failure(SIMMUX_HOME=daemon.home, SIMMUX_ADDRESS=unrelated_listener)
    # 0.0.0.0 is not a loopback address, although it would reach the listener.
    public = unrelated_listener.replace("127.0.0.1", "0.0.0.0")
    assert "in plaintext" in example.expect_failure(SIMMUX_ADDRESS=public, SIMMUX_TOKEN="secret")
    assert "Write HOST:PORT" in example.expect_failure(
        SIMMUX_ADDRESS=f"ftp://{unrelated_listener}", SIMMUX_TOKEN="secret"
    )
    assert "Copy it again" in example.expect_failure(SIMMUX_ADDRESS=unrelated_listener, SIMMUX_TOKEN="two\nlines")


def test_stale_daemon_file_is_ignored(example, unrelated_listener, tmp_path):
    with subprocess.Popen([require_tool("true")]) as dead:
        left = json.dumps({"pid": dead.pid, "address": unrelated_listener, "web_url": "", "token": "secret"})
    for content in (left, left[:20]):
        (tmp_path / "daemon.json").write_text(content)
        assert "No daemon is running" in example.expect_failure(SIMMUX_HOME="~/.", HOME=tmp_path)


class StrictDaemon(grpc.GenericRpcHandler):
    """Requests an acknowledgement after each burst of frames, waits for it, and then fails the stream."""

    BURSTS = (range(1, 201), range(300, 301))

    def __init__(self):
        self.acks = []

    def service(self, call):
        self.actor = unquote(dict(call.invocation_metadata)["simmux-actor"])
        if call.method.endswith("/Attach"):
            return grpc.stream_stream_rpc_method_handler(self._serve_attach, screen_pb2.AttachRequest.FromString)
        devices = [device_pb2.Device(name="a/b", state=device_pb2.DEVICE_STATE_RUNNING)]
        listing = device_pb2.ListDevicesResponse(devices=devices).SerializeToString()
        return grpc.unary_unary_rpc_method_handler(lambda *_: listing)

    def _serve_attach(self, requests, context):
        assert next(requests).start.device == "a/b"
        for burst in self.BURSTS:
            for sequence in burst:
                frame = screen_pb2.Frame(sequence=sequence, wants_ack=sequence == burst[-1])
                yield screen_pb2.AttachResponse(frame=frame).SerializeToString()
            self.acks.append(next(requests).ack)
        code, summary, trailers = to_status(SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, "It stopped.", "Boot it."))
        context.set_trailing_metadata(trailers)
        context.abort(code, summary)


def test_only_frames_with_wants_ack_are_acknowledged(example):
    strict = StrictDaemon()
    server = grpc.server(ThreadPoolExecutor(2), [strict])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        said = example.expect_failure(SIMMUX_ADDRESS=f"127.0.0.1:{port}", SIMMUX_TOKEN="secret")
    finally:
        server.stop(0).wait()
    assert "REASON_DEVICE_NOT_RUNNING: It stopped.\nBoot it." in said
    assert strict.acks == [200, 300]
    assert strict.actor == f"tour ({example.language})"
