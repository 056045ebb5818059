"""Passes every kind of secret through one daemon, then searches for it wherever it must not appear."""

import json
import os
from contextlib import suppress

import psutil
import pytest
from aiohttp import web
from google.protobuf.message_factory import GetMessageClass

import simmux
from simmux.errors import SimmuxError
from simmux.v1 import screen_pb2
from tests.fakes.demo_hub import IPHONE, TOOLS, USB
from tests.fakes.eas import start_fake_expo
from tests.fakes.eas_tunnel import Tunnel
from tests.fakes.simlock import start_fake_simlock
from tests.fakes.workstation import create_workstation
from tests.faults.environment import wait_until_running
from tests.harness import read_files
from tests.hosts.harness import add_host, create_daemon_on, create_persistent_token
from tests.rented.harness import CANARY, build_eas_table, build_simlock_table
from tests.rpc.test_access_matrix import SIMMUX_METHODS, get_method_path

READ_METHOD_PREFIXES = (
    "List",
    "Watch",
    "GetDaemon",
    "GetSettings",
    "Doctor",
    "Devices",
    "Snapshot",
    "ProbeHost",
    "WhoAmI",
)


@pytest.fixture
def signalling(monkeypatch):
    """Make EAS previews name a TURN server, and reject the first offer with a message that quotes its credentials."""
    signalling_log, create_plain_middleware = [], Tunnel._create_auth_middleware

    def create_middleware(*arguments):
        @web.middleware
        async def add_turn_server(request, handler):
            turn_server = {
                "urls": [f"turn:{request.host}"],
                "username": f"{CANARY}-user",
                "credential": f"{CANARY}-turn",
            }
            if request.path.endswith("/offer") and "offer" not in signalling_log:
                signalling_log.append("offer")
                return web.json_response(
                    {"error": "webrtc_offer_failed", "message": json.dumps(turn_server)}, status=500
                )
            response = await create_plain_middleware(*arguments)(request, handler)
            if request.path == "/api" and response.status == 200:
                response.text = response.text.replace('"iceServers": []', f'"iceServers": [{json.dumps(turn_server)}]')
                signalling_log.append(response.text)
            return response

        return add_turn_server

    monkeypatch.setattr(Tunnel, "_create_auth_middleware", create_middleware)
    return signalling_log


def collect_responses(client, devices, hosts):
    """Yield the first response or the error of every read-only RPC, for every device and host."""
    for method in (method for method in SIMMUX_METHODS if method.name.startswith(READ_METHOD_PREFIXES)):
        field = next((name for name in ("device", "name") if name in method.input_type.fields_by_name), None)
        for value in {"device": devices, "name": hosts, None: [None]}[field]:
            request = GetMessageClass(method.input_type)(**({field: value} if field else {}))
            call = client.channel.unary_stream(get_method_path(method))(
                request.SerializeToString(), metadata=client.metadata, timeout=60
            )
            try:
                with client.stream(call) as responses:
                    yield next(iter(responses))
            except SimmuxError as error:
                yield error.to_proto().SerializeToString()


def test_secrets_stay_out_of_responses_logs_argv_and_readable_files(tmp_path, signalling):
    logging_adb, arguments = tmp_path / "adb", tmp_path / "arguments"
    logging_adb.write_text(f'#!/bin/sh\necho "$@" >> "{arguments}"\nexec "{TOOLS}/adb" "$@"\n')
    logging_adb.chmod(0o755)
    with (
        create_workstation(adb=logging_adb, hub=True) as workstation,
        start_fake_expo() as expo,
        start_fake_simlock() as simlock,
        create_daemon_on(workstation) as daemon,
        daemon.create_client() as client,
    ):
        agent_token = create_persistent_token(daemon, "agent", "agent")
        hosts = {
            "eas": build_eas_table(expo),
            "simlock": build_simlock_table(simlock),
            "hub": {"url": workstation.demo.url, "token": workstation.demo.token},
            # The servers reject these tokens, and echo them in the error.
            "eas_wrong": build_eas_table(expo, token=f"{CANARY}-wrong"),
            "simlock_wrong": build_simlock_table(simlock, token=f"slk_{CANARY}-wrong"),
            "peer_wrong": {"address": daemon.address, "token": f"smx_{CANARY}-wrong"},
        }
        outputs = [add_host(daemon, name, name.split("_")[0], **settings) for name, settings in hosts.items()]
        devices = [
            f"local/{IPHONE}",
            f"local/{USB}",
            client.boot("eas/ios").name,
            client.boot("simlock/android").name,
        ]
        wait_until_running(daemon, *devices)

        with client.attach(devices[2]) as viewer:
            for response in viewer:
                if response.HasField("frame"):
                    break
                outputs.append(response)
        assert "offer" in signalling and f"{CANARY}-turn" in signalling[0]

        steps = json.dumps([{"tap": "id:email"}, {"type": "{{ who }}"}, {"expect": "text:{{ who }}!", "timeout": 0}])
        secret_variable = {"SIMMUX_VAR_WHO": f"{CANARY}-variable", "SIMMUX_TOKEN": agent_token}
        for device, phone in zip(devices, (IPHONE, USB), strict=False):
            outputs.append(daemon.run_cli("tap", "-d", device, "id:password", cwd=tmp_path))
            client.send_input(device, screen_pb2.InputEvent(text=f"{CANARY}-password"))
            result = daemon.run_cli("run", "-d", device, steps, env=secret_variable, cwd=tmp_path)
            outputs += [result.stdout, result.stderr]
            fields = workstation.demo.get_state(phone)["fields"]
            assert (fields["email"], fields["password"]) == (f"{CANARY}-variable", f"{CANARY}-password")
        with simmux.Client(daemon.address, f"smx_{CANARY}-guess") as unauthorized_client:
            outputs += collect_responses(unauthorized_client, devices[:1], ["local"])
        outputs += collect_responses(client, devices[1:], ["local", *hosts])

        own_hub_tokens = [json.loads(file.read_text())["token"] for file in workstation.tmp.rglob("server-*.json")]
        secrets = [CANARY, daemon.token, agent_token, workstation.demo.token, *own_hub_tokens]
        assert own_hub_tokens
        for process in workstation.list_processes():
            with suppress(psutil.Error):
                outputs.append(process.cmdline())
        outputs += [arguments.read_text(), daemon.read_log(), (daemon.home / "daemon.log").read_text()]
        assert not [output for output in outputs if any(secret in str(output) for secret in secrets)]

        files = read_files(daemon.home, workstation.tmp)
        secret_files = {file for file, data in files.items() if any(os.fsencode(secret) in data for secret in secrets)}
        assert daemon.home / "config.toml" in secret_files
        assert not [file for file in secret_files if file.stat().st_mode & 0o077]
        assert not [file for file in secret_files if b"-password" in files[file] or b"-variable" in files[file]]
