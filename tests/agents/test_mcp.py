"""`simmux mcp` against the official client."""

import asyncio
import base64
import io
import json
import signal
import subprocess

import jsonschema
import psutil
import pytest
from mcp import Implementation, MCPError
from PIL import Image

from simmux.discovery import Discovery
from simmux.v1.automation_pb2 import HandBackRequest, TakeOverRequest
from simmux.v1.daemon_pb2 import GetDaemonRequest
from tests.agents.callers import CliAgent, open_mcp_agent
from tests.fakes.eas import start_fake_expo
from tests.harness import SIMMUX, Daemon, build_environment, wait_until, wait_until_async
from tests.rented.harness import build_eas_table, create_daemon


def list_holders(daemon):
    with daemon.create_client() as client:
        return {device.name: device.holder for device in client.devices() if device.holder}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_handshake_and_tool_list_need_no_daemon(tmp_path, mode):
    async with open_mcp_agent(build_environment(tmp_path / "home"), tmp_path, mode=mode) as agent:
        listing = await agent.client.list_tools()
        with pytest.raises(MCPError) as unknown:
            await agent.client.call_tool("teleport", {})
        assert "does not take 'taget'" in await agent.expect_rejection("tap", taget="id:go")
        assert "created simmux.toml" in await agent("init", path=str(tmp_path))
        assert "device_open" in agent.client.instructions
    assert unknown.value.code == -32602 and not (tmp_path / "home").exists()
    tools = {tool.name: tool for tool in listing.tools}
    assert len(tools) == 23 and len(json.dumps(listing.model_dump(by_alias=True, exclude_none=True))) <= 14_000
    for tool in tools.values():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert tool.output_schema is None and tool.input_schema["additionalProperties"] is False
    assert tools["snapshot"].annotations.read_only_hint and tools["tap"].annotations.destructive_hint


async def test_server_starts_and_restarts_a_daemon_without_secrets(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "config.toml").write_text(
        '[daemon]\nlisten = "127.0.0.1:0"\nweb = "127.0.0.1:0"\n[hosts.demo]\nkind = "demo"\nphones = "pixel"\n'
    )
    environment = build_environment(home, SIMMUX_VAR_pin="4711")
    try:
        async with open_mcp_agent(environment, tmp_path) as agent:
            await agent("device_open", device="pixel")
            first = psutil.Process(Discovery.read(home).pid)
            assert "SIMMUX_VAR_pin" not in first.environ()
            first.kill()
            await wait_until_async(lambda: not Discovery.read(home).is_alive())
            assert "#email" in await agent("snapshot")
            assert Discovery.read(home).pid != first.pid
    finally:
        assert CliAgent(environment, tmp_path).run("stop").stdout == "Stopped.\n"


async def test_remote_daemon_is_never_replaced_by_a_local_one(tmp_path):
    config = '[hosts.demo]\nkind = "demo"\nphones = "pixel"\n'
    with Daemon(tmp_path / "far", config=config) as far:
        environment = far.build_cli_environment(
            SIMMUX_HOME=str(tmp_path / "near"), SIMMUX_TOKEN=far.derive_token("view")
        )
        async with open_mcp_agent(environment, tmp_path) as agent:
            assert "Pixel_Demo" in await agent("devices")
            assert "needs the agent scope" in await agent.expect_rejection("tap", target="id:email")
            far.stop()
            assert "cannot be reached" in await agent.expect_rejection("devices")
            far.args = ["--listen", far.address]
            far.start()
            assert "Pixel_Demo" in await agent("devices")
    assert not (tmp_path / "near").exists()


async def test_text_matches_the_cli_and_images_are_bounded(daemon, cli, project):
    daemon.hub.reset("iphone", "faults")
    async with open_mcp_agent(daemon.build_cli_environment(), project) as agent:
        for verb, given in (("snapshot", {}), ("tap", {"target": "id:absent"}), ("measure", {"uid": "id:title"})):
            over_mcp, over_cli = [await caller.try_verb(verb, device="iphone", **given) for caller in (agent, cli)]
            assert (over_mcp.text, over_mcp.failed) == (over_cli.text, over_cli.failed)
        for given, edge in (({"full": True}, 2000), ({"scale": 300, "name": "small"}, 300)):
            (image,) = (await agent.try_verb("screenshot", device="iphone", **given)).images
            picture = Image.open(io.BytesIO(base64.b64decode(image.data)))
            assert (picture.height, picture.get_format_mimetype()) == (edge, image.mime_type)
            assert len(image.data) <= 1_000_000
        batch = await agent.try_verb("run", device="iphone", steps=[{"screenshot": "big", "full": True}])
    assert not batch.images and Image.open(project / ".simmux/screenshots/big.png").height == 2622
    assert (project / ".simmux/screenshots/small.jpg").exists()


async def test_each_session_has_its_own_claims(daemon, project):
    for phone in ("iphone", "pixel"):
        daemon.hub.reset(phone, "menu")
    info = {"client_info": Implementation(name="coder", version="1")}
    async with open_mcp_agent(daemon.build_cli_environment(SIMMUX_DEVICE="webrtc"), project, **info) as one:
        await one("device_open", device="iphone")
        async with open_mcp_agent(daemon.build_cli_environment(), project, **info) as other:
            (holder,) = list_holders(daemon).values()
            assert holder.startswith("coder ") and holder in await other.expect_rejection(
                "tap", target="List", device="iphone"
            )
            await other("tap", target="id:open-list", device="pixel")
            assert len(list_holders(daemon)) == 2
        assert list(list_holders(daemon).values()) == [holder]
        await one("tap", target="id:open-notes")
        assert daemon.hub.get_state("iphone")["screen"] == "notes"
        with daemon.create_client() as person:
            person.automation_service.TakeOver(TakeOverRequest(device="iphone"))
            assert "took over" in await one.expect_rejection("back")
            person.automation_service.HandBack(HandBackRequest(device="iphone"))
        await one("back")
    assert not list_holders(daemon) and not (project / "mcp.err").read_text()


async def test_session_end_stops_only_its_own_billed_device(tmp_path):
    with start_fake_expo() as expo:
        host = build_eas_table(expo, agents_may_rent=True, max_sessions=2)
        with create_daemon(tmp_path / "home", eas=host) as daemon, daemon.create_client() as person:
            theirs = person.boot("eas/ios").name
            async with open_mcp_agent(daemon.build_cli_environment(), tmp_path, "--compact") as agent:
                assert "costs money" in await agent("device_open", device="eas/android")
                await agent("device_open", device=theirs)
                assert len(expo.live_sessions) == 2
            wait_until(lambda: len(expo.live_sessions) == 1 and not list_holders(daemon))
            assert [device.name for device in person.devices() if not device.pool] == [theirs]


async def test_progress_is_reported_and_cancellation_reaches_the_daemon(daemon, project):
    daemon.hub.reset("pixel", "menu")
    steps, seen = [{"tap": "id:open-list"}, {"wait": "id:never", "timeout": 600}], []

    async def on_progress(progress, total, message):
        seen.append((progress, message))

    async with open_mcp_agent(daemon.build_cli_environment(), project) as agent, daemon.create_async_client() as client:

        async def is_only_call():
            return (await client.daemon_service.GetDaemon(GetDaemonRequest())).call_count == 1

        call = agent.client.call_tool("run", {"steps": steps, "device": "pixel"}, progress_callback=on_progress)
        running = asyncio.create_task(call)
        await wait_until_async(lambda: any("wait" in message for _, message in seen))
        assert not await is_only_call() and [count for count, _ in seen] == list(range(1, len(seen) + 1))
        running.cancel()
        await wait_until_async(is_only_call)
        await agent("back", device="pixel")


def test_terminated_server_releases_its_device(daemon, project):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "raw\n", "version": "1"}}
    messages = (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "device_open", "arguments": {"device": "webrtc"}}},
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [*SIMMUX, "mcp"], env=daemon.build_cli_environment(), cwd=project, text=True, **pipes
    ) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            assert "id" not in message or "result" in json.loads(server.stdout.readline())
        wait_until(lambda: list_holders(daemon))
        server.send_signal(signal.SIGTERM)
        assert server.wait(45) == 0
    assert not list_holders(daemon)


async def test_cancelling_tools_keeps_the_session_and_its_claim(daemon, project):
    daemon.hub.reset("pixel", "notes")
    long_swipe = ("swipe", {"from": "200,500", "to": "200,490", "duration": 10_000})
    scenarios = [
        [("wait", {"target": "id:never", "timeout": 600})],
        [long_swipe],
        [long_swipe, ("type", {"text": "queued"})],
        [("run", {"steps": [{"wait": "id:never", "timeout": 600}]}), ("snapshot", {})],
    ]
    async with open_mcp_agent(daemon.build_cli_environment(), project) as agent, daemon.create_async_client() as client:

        async def wait_for_call_count(expected):
            async def has_call_count():
                return (await client.daemon_service.GetDaemon(GetDaemonRequest())).call_count == expected + 1

            await wait_until_async(has_call_count)

        await agent("device_open", device="pixel")
        expected_holders = list_holders(daemon)
        for calls in scenarios:
            tasks = []
            for name, arguments in calls:
                tasks.append(asyncio.create_task(agent.client.call_tool(name, arguments)))
                await wait_for_call_count(len(tasks))
            while tasks:
                tasks.pop().cancel()
                await wait_for_call_count(len(tasks))
            assert "#note" in await agent("snapshot") and list_holders(daemon) == expected_holders
    assert not (project / "mcp.err").read_text() and not list_holders(daemon)
