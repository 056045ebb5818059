"""Two worktrees of one app that share a home directory and a daemon."""

import json
import zlib

import pytest

from simmux.v1.automation_pb2 import HandBackRequest
from tests.agents.callers import CliAgent, open_mcp_agent


@pytest.fixture
def worktrees(daemon, tmp_path):
    environment = daemon.build_cli_environment(SIMMUX_HOME=str(tmp_path / "home"))
    # The second is inside the first, where coding agents put their worktrees.
    directories = [tmp_path.resolve() / "shop", tmp_path.resolve() / "shop/.worktrees/fix"]
    for directory in directories:
        (directory / "src").mkdir(parents=True)
        (directory / ".git").touch()
        (directory / "simmux.toml").write_text('app = "dev.simmux.demo"\ndevice = "pixel"\n')
    for phone in ("iphone", "pixel"):
        daemon.hub.reset(phone, "menu")
    yield [CliAgent(environment, directory) for directory in directories]
    for phone in ("iphone", "pixel"):
        end_claim(daemon, phone)


def end_claim(daemon, device):
    with daemon.create_client() as client:
        client.automation_service.HandBack(HandBackRequest(device=device))


def get_screens(daemon):
    return [daemon.hub.get_state(phone)["screen"] for phone in ("iphone", "pixel")]


@pytest.mark.parametrize("has_config", [True, False])
async def test_each_worktree_drives_the_device_that_it_opened(daemon, worktrees, has_config):
    first, second = worktrees
    for worktree, device in ((first, "iphone"), (second, "pixel")):
        if not has_config:
            (worktree.directory / "simmux.toml").unlink()
        await worktree("device_open", device=device)
        worktree.directory /= "src"
    await first("tap", target="id:open-list")
    await second("tap", target="id:open-notes")
    assert get_screens(daemon) == ["list", "notes"]


async def test_one_mcp_session_keeps_a_device_for_each_project(daemon, worktrees):
    first, second = (str(worktree.directory) for worktree in worktrees)
    async with open_mcp_agent(worktrees[0].environment, worktrees[0].directory) as agent:
        await agent("device_open", device="iphone", project=first)
        await agent("device_open", device="pixel", project=second)
        await agent("tap", target="id:open-list", project=first)
        assert second in await worktrees[0].expect_rejection("back")
    assert get_screens(daemon) == ["list", "menu"]
    await worktrees[0]("tap", target="id:open-notes")


async def test_device_opened_over_mcp_belongs_to_the_working_directory(daemon, worktrees):
    first, second = worktrees
    async with open_mcp_agent(first.environment, first.directory) as agent:
        await agent("device_open", device="pixel")
        assert f"opened by the project in {first.directory}." in await second.expect_rejection("app", action="reset")
    assert get_screens(daemon) == ["menu", "menu"]


async def test_mcp_session_keeps_its_device_when_it_first_names_a_project(daemon, worktrees):
    first, second = worktrees
    async with open_mcp_agent(first.environment, first.directory) as agent:
        await agent("device_open", device="iphone")
        await agent("tap", target="id:open-list", project=str(second.directory))
    assert get_screens(daemon) == ["list", "menu"]


async def test_default_device_is_rejected_while_another_worktree_has_it_open(daemon, worktrees):
    first, second = worktrees
    await second("device_open")
    for verb, arguments in (("app", {"action": "reset"}), ("device_open", {"device": "pixel"}), ("device_close", {})):
        assert f"opened by the project in {second.directory}" in await first.expect_rejection(verb, **arguments)
    assert "#open-list" in await first("snapshot")
    end_claim(daemon, "pixel")
    await first("device_open", device="pixel")
    assert f"opened by the project in {first.directory}." in await second.expect_rejection("tap", target="id:open-list")
    assert daemon.hub.get_inputs("pixel") == []
    await second("tap", target="id:open-list", device="pixel")


def test_input_and_shutdown_name_their_device_and_skip_that_of_another_worktree(daemon, worktrees):
    first, second = worktrees
    assert second.run("device_open", "pixel").returncode == 0
    assert first.run("input", "-d", "iphone", "button", "home").stdout.startswith("Sent to demo/DE300001")
    try:
        assert first.run("shutdown", "iphone").stdout.startswith("Shut down demo/DE300001")
        assert first.run("shutdown", "webrtc").stdout.startswith("Shut down demo/DE300002")
        for argv in (["input", "tap", "0.5", "0.5"], ["shutdown"]):
            result = first.run(*argv)
            assert result.returncode == 3 and str(second.directory) in result.stderr
        assert daemon.hub.get_inputs("pixel") == []
        result = second.run("input", "button", "home")
        assert (result.returncode, result.stdout) == (0, "Sent to demo/Pixel_Demo.\n")
    finally:
        with daemon.create_client() as client:
            for phone in ("iphone", "webrtc"):
                client.boot(phone)


async def test_format_1_record_without_a_directory_stays_the_default(daemon, worktrees, tmp_path):
    with daemon.create_client() as client:
        iphone = next(device.name for device in client.devices() if "DE300001" in device.name)
    path = tmp_path / f"home/opened/{zlib.crc32(json.dumps(['', daemon.address, daemon.token]).encode()):08x}.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"version": 1, "devices": ["demo/Pixel_Demo", iphone]}))
    await worktrees[0]("tap", target="id:open-list")
    assert get_screens(daemon) == ["list", "menu"]
