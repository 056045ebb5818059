"""Stock gRPC-Web clients, and the TypeScript client in Node."""

import json
import re
import subprocess

import pytest

from tests.fakes.demo_hub import IPHONE, DemoHub
from tests.harness import DEFAULT_TIMEOUT, ROOT, Daemon, build_environment, require_tool, wait_until

PRELUDE = """
import { Reason } from "simmux";
import { connect } from "simmux/node";
const outcome = (work) => Promise.resolve().then(work).then(() => "ok", (error) => Reason[error.reason] ?? error.name);
"""


def run_node(*command, env):
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=2 * DEFAULT_TIMEOUT)


def get_output(*command, env):
    done = run_node(*command, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def build_script_arguments(node, source, env):
    return get_output(node, "--input-type=module", "--eval", PRELUDE + source, env=env)


def test_stock_connect_web_client_works(demo, node):
    seen = json.loads(get_output(node, "tests/web/stock_client.js", demo.web_url, env=demo.build_cli_environment()))
    assert f"demo/{IPHONE}" in seen.pop("names")
    assert seen == {
        "keyframe": True,
        "unaryFailure": ["Unauthenticated", "UNAUTHENTICATED"],
        "streamFailure": ["NotFound", "DEVICE_NOT_FOUND"],
    }


def test_buf_curl_works(demo, tmp_path):
    (tmp_path / "headers").write_text(f"authorization: Bearer {demo.derive_token('control')}\n")

    def run_curl(method, request):
        flags = [
            "--protocol=grpcweb",
            "--schema=proto",
            f"--header=@{tmp_path}/headers",
            f"--data={json.dumps(request)}",
        ]
        url = f"{demo.web_url}/simmux.v1.DeviceService/{method}"
        return run_node(require_tool("buf"), "curl", *flags, url, env=demo.build_cli_environment())

    assert json.loads(run_curl("ListDevices", {}).stdout)["devices"][0]["host"] == "demo"
    assert json.loads(run_curl("BootDevice", {"device": IPHONE}).stdout)["device"]["state"] == "DEVICE_STATE_RUNNING"
    failure = json.loads(run_curl("BootDevice", {"device": "nowhere"}).stderr)
    assert (failure["code"], failure["details"][0]["type"]) == ("not_found", "simmux.v1.Error")


def test_example_finds_the_daemon_and_tours_a_device(demo, node):
    printed = get_output(node, "clients/typescript/examples/tour.js", env=build_environment(demo.home))
    for line in (
        f"device: demo/{IPHONE}",
        "format: avc1.",
        "keyframe: ",
        "tapped",
        "Welcome",
        "rejected: TARGET_NOT_FOUND",
    ):
        assert line in printed
    touches = [each for each in DemoHub.find_under(demo.home).get_inputs("iphone") if each["kind"] == "touch"]
    assert [(each["x"], each["y"]) for each in touches] == [pytest.approx((0.5, 0.5), abs=0.01)] * 2


def test_frame_with_wants_ack_is_acknowledged_when_read(node, tmp_path):
    source = """
        import { Attachment } from "simmux";
        const screen = {
          async *attach(requests) {
            (async () => {
              for await (const { request } of requests) if (request.case === "ack") console.log(`ack${request.value}`);
            })();
            for (const sequence of [1n, 2n, 3n])
              yield { event: { case: "frame", value: { sequence, wantsAck: sequence === 2n } } };
          },
        };
        for await (const { value } of new Attachment(screen, "")) {
          await new Promise(setImmediate);
          console.log(`took${value.sequence}`);
        }
    """
    assert build_script_arguments(node, source, build_environment(tmp_path)).split() == [
        "took1",
        "took2",
        "ack2",
        "took3",
    ]


def test_leaving_a_stream_cancels_it_and_aborting_is_not_a_failure(demo, node):
    source = """
        const client = connect();
        const calls = async () => (await client.daemon.getDaemon({})).callCount;
        for await (const _ of client.devices.watchDevices({})) { console.log(await calls()); break; }
        while ((await calls()) > 1);
        const leaving = new AbortController();
        console.log(await outcome(async () => {
          for await (const _ of client.attach("pixel", { signal: leaving.signal })) leaving.abort();
        }));
        client.close();
    """
    assert build_script_arguments(node, source, demo.build_cli_environment()).split() == ["2", "AbortError"]


def test_token_is_not_sent_to_an_unsafe_address(demo, node):
    source = """
        for (const options of [
          { address: "127.0.0.1:1" },
          { address: "example.test:7470", token: "secret" },
          { address: "ftp://localhost", token: "secret" },
          { token: "wrong" },
        ]) console.log(await outcome(() => connect(options).devices.listDevices({})));
    """
    reasons = build_script_arguments(node, source, build_environment(demo.home)).split()
    assert reasons == ["UNAUTHENTICATED", "BAD_CONFIG", "BAD_CONFIG", "UNAUTHENTICATED"]


def test_tls_works_and_a_stopped_daemon_is_reported(node, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    files = ["-keyout", key, "-out", certificate]
    get_output(require_tool("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files, env=None)
    config = f"[daemon]\ntls_cert = '{certificate}'\ntls_key = '{key}'\n[hosts.demo]\nkind = 'demo'\nphones = 'pixel'"
    source = "console.log(await outcome(() => connect().auth.whoAmI({})))"
    with Daemon(tmp_path / "home", config) as daemon:
        secure = {"SIMMUX_ADDRESS": wait_until(lambda: re.search(r"gRPC at (https://\S+)", daemon.read_log()))[1]}
        assert (
            build_script_arguments(
                node, source, daemon.build_cli_environment(**secure, SIMMUX_CA_FILE=str(certificate))
            )
            == "ok"
        )
        assert build_script_arguments(node, source, daemon.build_cli_environment(**secure)) == "DAEMON_UNAVAILABLE"
    assert build_script_arguments(node, source, daemon.build_cli_environment()) == "DAEMON_UNAVAILABLE"
    assert build_script_arguments(node, source, build_environment(daemon.home)) == "DAEMON_UNAVAILABLE"
