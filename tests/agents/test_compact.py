"""`simmux mcp --compact` and its launcher script."""

import argparse
import json
import os
import shlex
import socket
import stat
from pathlib import Path

import pytest

import simmux
from simmux import launcher
from simmux.errors import SimmuxError
from simmux.mcp.binding import get_network_namespace
from simmux.v1.automation_pb2 import HandBackRequest, TakeOverRequest
from tests.agents.callers import CliAgent, open_mcp_agent


async def open_launcher(agent, device, directory):
    line = next(line for line in (await agent("device_open", device=device)).splitlines() if "VERB ..." in line)
    # The agent's shell has no SIMMUX_ variables.
    return CliAgent({"PATH": os.defpath, "HOME": str(directory)}, directory, shlex.split(line)[:1])


async def test_launcher_drives_one_device_until_the_claim_ends(daemon, project, tmp_path):
    daemon.hub.reset("pixel", "menu")
    home = tmp_path / "Application Support"
    left_behind = home / "launchers/4194305-x"
    left_behind.mkdir(parents=True)
    async with open_mcp_agent(daemon.build_cli_environment(SIMMUX_HOME=str(home)), project, "--compact") as agent:
        tools = [tool.name for tool in (await agent.client.list_tools()).tools]
        assert tools == ["device_list", "device_open", "device_screenshot", "device_close"]
        shell = await open_launcher(agent, "pixel", project)
        assert "#row-1" in await shell("tap", target="id:open-list", snapshot=True)
        assert "held by you" in await agent("device_list") and (await agent.try_verb("device_screenshot")).images
        assert "drives only demo/Pixel_Demo" in await shell.expect_rejection("back", device="iphone")
        assert "has no `token`" in shell.run("token", "list").stderr

        script = Path(shell.command[0])
        binding = script.with_name("binding.json")
        token = json.loads(binding.read_text())["token"]
        assert token not in script.read_text() + "".join(agent.transcript)
        assert stat.S_IMODE(binding.stat().st_mode) == 0o600 and not left_behind.exists()
        with simmux.Client(daemon.address, token) as client, pytest.raises(SimmuxError, match="this token has agent"):
            client.automation_service.TakeOver(TakeOverRequest(device="pixel"))

        with daemon.create_client() as person:
            person.automation_service.TakeOver(TakeOverRequest(device="pixel"))
            assert "owner has it now" in await shell.expect_rejection("back")
            person.automation_service.HandBack(HandBackRequest(device="pixel"))
        os.utime(binding, (0, 0))
        assert "Call the device_open tool again" in await shell.expect_rejection("back")
        await agent("device_open")
        await shell("back")
        await agent("device_close")
        assert not script.exists()
        await open_launcher(agent, "iphone", project)
    assert not list((home / "launchers").iterdir())


@pytest.mark.parametrize(
    ("fault", "expected_text"),
    [("daemon gone", "dropped"), ("own network", "sandboxed"), ("not permitted", "sandboxed")],
)
def test_launcher_distinguishes_a_sandbox_from_a_dropped_connection(monkeypatch, fault, expected_text):
    def raise_permission_error(*_):
        raise PermissionError(1, "Operation not permitted")

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        namespace = "net:[1]" if fault == "own network" else get_network_namespace()
        binding = launcher.Binding(address, "token", "", "agent", "demo/x", "", namespace)
        monkeypatch.setenv("SIMMUX_ADDRESS", address)
        monkeypatch.setenv("SIMMUX_TOKEN", "token")
        if fault == "not permitted":
            monkeypatch.setattr(socket, "create_connection", raise_permission_error)
        with pytest.raises(SimmuxError, match=expected_text):
            binding.verify_claim(argparse.Namespace(device="demo/x"), 0)


def test_launcher_rejects_a_holder_whose_name_contains_its_actor(daemon, monkeypatch):
    monkeypatch.setenv("SIMMUX_ADDRESS", daemon.address)
    monkeypatch.setenv("SIMMUX_TOKEN", daemon.token)
    binding = launcher.Binding(daemon.address, daemon.token, "", "ann", "demo/Pixel_Demo", "", "")
    with daemon.create_client(actor="joanna") as person:
        person.automation_service.TakeOver(TakeOverRequest(device="pixel"))
        with pytest.raises(SimmuxError, match=r"joanna \(owner\) has it now"):
            binding.verify_claim(argparse.Namespace(device=binding.device), 0)
        person.automation_service.HandBack(HandBackRequest(device="pixel"))
