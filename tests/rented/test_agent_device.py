"""The client, the relay and the launcher, against the real agent-device daemon and CLI from npm."""

import asyncio
import json
import os
import shlex
import subprocess
from pathlib import Path

import aiohttp
import pytest
from PIL import Image

from simmux import agent_device_launcher as launcher
from simmux.v1.action_pb2 import (
    APPEARANCE_DARK,
    PERMISSION_CAMERA,
    PERMISSION_STATE_ALLOWED,
    TEXT_SIZE_SMALL,
    Location,
    Settings,
)
from simmux.v1.automation_pb2 import GetAgentDeviceAccessResponse
from simmux.v1.device_pb2 import ORIENTATION_LANDSCAPE_LEFT, PLATFORM_ANDROID
from simmux.v1.errors_pb2 import Reason
from simmux.v1.host_pb2 import ListHostsRequest, ProbeHostRequest
from simmux.verbs import agent_device
from simmux_daemon.ui.tree import Kind, TreeFeature, walk_nodes
from simmux_daemon.upstream.agent_device.client import ServerAddress
from simmux_daemon.upstream.agent_device.driver import AgentDeviceDriver
from simmux_daemon.upstream.agent_device.relay import AgentDeviceRelay
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession
from simmux_daemon.upstream.agent_device.tree import AgentDeviceTreeReader
from tests.agents.callers import CliAgent, open_mcp_agent
from tests.fakes.agent_device_real import get_agent_device_command, start_real_agent_device
from tests.fakes.demo_builds import make_apk
from tests.fakes.demo_hub import start_demo_hub
from tests.harness import read_files
from tests.rented.harness import (
    CANARY,
    boot_pool,
    build_eas_table,
    create_daemon,
    expect_safe_error,
    supervise_simlock_host,
)

APP, SERIAL = "dev.simmux.demo", "emulator-5554"


@pytest.fixture(scope="module")
def hub():
    with start_demo_hub("--phones", "pixel") as hub:
        yield hub


@pytest.fixture(scope="module")
def real_daemon(hub, tmp_path_factory):
    with start_real_agent_device(hub, tmp_path_factory.mktemp("agent-device")) as daemon:
        yield daemon


@pytest.fixture
async def session(hub, real_daemon):
    async def get_address():
        return ServerAddress(real_daemon.url, real_daemon.state_file["token"])

    hub.reset("pixel")
    session = AgentDeviceSession(get_address, PLATFORM_ANDROID, SERIAL)
    yield session
    await session.close()


async def test_trees_and_text_work_across_daemon_restart(hub, real_daemon, session):
    tree = await AgentDeviceTreeReader(session).read(0)
    nodes = {node.identifier: node for node in walk_nodes(tree.roots)}
    assert (round(tree.width), round(tree.height), tree.app, TreeFeature.DENSITY in tree.features) == (
        411,
        914,
        APP,
        True,
    )
    assert (nodes["password"].kind, nodes["password"].password, nodes["sign-in"].enabled) == (Kind.FIELD, True, False)
    center = nodes["email"].rect.centre
    assert (center.x / tree.width, center.y / tree.height) == pytest.approx(hub.get_center("pixel", "email"), abs=0.002)

    real_daemon.stop()
    real_daemon.start()
    await session.run_command("press", 'id="email"')
    keyboard = hub.get_state("pixel")["settings"]["secure/default_input_method"]
    await session.type_text("Zoë 日本語 👍 canary")
    state = hub.get_state("pixel")
    assert state["fields"]["email"] == "Zoë 日本語 👍 canary"
    assert state["settings"]["secure/default_input_method"] == keyboard
    assert not [path for path, data in read_files(real_daemon.state).items() if CANARY.encode() in data]


async def test_driver_actions_change_the_device(hub, session, tmp_path):
    driver = AgentDeviceDriver(session)
    await driver.install_app(make_apk(tmp_path, "dev.simmux.other"), "dev.simmux.other")
    assert "dev.simmux.other" in [app.id for app in await driver.list_apps() if not app.system]
    assert (await expect_safe_error(driver.launch_app("dev.simmux.absent"))).reason == Reason.REASON_APP_NOT_INSTALLED

    await driver.terminate_app(APP)
    assert hub.get_state("pixel")["apps"][APP]["pid"] is None
    await driver.launch_app(APP)
    # The launched app must not receive another app's URL.
    await driver.open_url("https://example.test/?a=1&b=2")
    assert await driver.read_foreground_app() == hub.get_state("pixel")["foreground"] != APP

    await driver.write_settings(change := Settings(appearance=APPEARANCE_DARK, text_size=TEXT_SIZE_SMALL))
    assert await driver.read_settings() == change
    await driver.set_permission(APP, PERMISSION_CAMERA, PERMISSION_STATE_ALLOWED)
    await driver.set_location(Location(latitude=-33.9, longitude=18.4))
    await driver.set_orientation(ORIENTATION_LANDSCAPE_LEFT)
    await driver.uninstall_app("dev.simmux.other")
    state = hub.get_state("pixel")
    assert (state["settings"]["appearance"], state["orientation"]) == ("dark", "landscape_left")
    assert state["apps"][APP]["permissions"]["android.permission.CAMERA"] == "granted"
    assert state["location"] == [-33.9, 18.4] and "dev.simmux.other" not in state["apps"]


async def test_rejected_commands_have_expected_reasons(real_daemon, session):
    async def get_address_with_wrong_token():
        return ServerAddress(real_daemon.url, CANARY)

    unauthorized_client = AgentDeviceSession(get_address_with_wrong_token, PLATFORM_ANDROID, SERIAL)
    assert (await expect_safe_error(unauthorized_client.ensure_open())).reason == Reason.REASON_HOST_REFUSED
    await unauthorized_client.close()
    assert (
        await expect_safe_error(session.run_command("type", "x" * (1 << 20)))
    ).reason == Reason.REASON_LIMIT_EXCEEDED
    not_found_error = await expect_safe_error(session.run_command("press", f'id="{CANARY}"', private=True))
    assert (not_found_error.reason, not_found_error.metadata["detail"]) == (
        Reason.REASON_ACTION_FAILED,
        "selector_not_found",
    )


@pytest.fixture
def cli_on_path(tmp_path, monkeypatch):
    (cli := tmp_path / "bin/agent-device").parent.mkdir()
    cli.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, get_agent_device_command()))} "$@"\n')
    cli.chmod(0o755)
    monkeypatch.setenv("PATH", f"{cli.parent}{os.pathsep}{os.environ['PATH']}")


class Launcher:
    """A launcher for a session, as device_open creates it."""

    def __init__(self, directory):
        self.directory, self.relay, self.is_claimed = directory, AgentDeviceRelay(), True

    async def grant_access(self, session):
        access = await self.relay.grant_access("host/device", session, lambda: self.is_claimed)
        response = GetAgentDeviceAccessResponse(**vars(access))
        self.path = agent_device.write_launcher("host/device", agent_device.find_runtime(), response)

    async def __call__(self, *arguments):
        # The launcher must override the agent's own settings.
        env = {**os.environ, "AGENT_DEVICE_DAEMON_BASE_URL": "http://127.0.0.1:9", "TMPDIR": str(self.directory)}
        options = {"cwd": self.directory, "env": env, "capture_output": True, "text": True, "timeout": 60}
        result = await asyncio.to_thread(subprocess.run, [self.path, *arguments], **options)
        return result.returncode, result.stdout + result.stderr


@pytest.fixture
async def bound_launcher(tmp_path, cli_on_path):
    bound_launcher = Launcher(tmp_path)
    yield bound_launcher
    await bound_launcher.relay.close()


async def test_launcher_controls_device_until_claim_ends(hub, real_daemon, session, bound_launcher, tmp_path):
    await bound_launcher.grant_access(session)
    assert not any(real_daemon.state_file["token"] in path.read_text() for path in bound_launcher.path.parent.iterdir())
    assert not any(path.stat().st_mode & 0o077 for path in bound_launcher.path.parent.iterdir())

    code, output = await bound_launcher("--json", "snapshot", "-i")
    assert code == 0 and any(node.get("identifier") == "email" for node in json.loads(output)["data"]["nodes"])
    assert (await bound_launcher("press", 'id="email"'))[0] == (await bound_launcher("type", "--", "connect"))[0] == 0
    assert hub.get_state("pixel")["fields"]["email"] == "connect"
    assert (await bound_launcher("install", make_apk(tmp_path, "dev.simmux.other")))[0] == 0
    assert "dev.simmux.other" in hub.get_state("pixel")["apps"]
    assert (await bound_launcher("screenshot", "shot.png"))[0] == 0
    assert Image.open(tmp_path / "shot.png").size == (1080, 2400)
    code, output = await bound_launcher("connection", "status")
    assert code == 0 and "not supported" not in output

    for arguments in (
        ["connect", "proxy"],
        ["--session", "x", "disconnect"],
        ["--force", "connect"],
        ["daemon", "stop"],
    ):
        code, output = await bound_launcher(*arguments)
        assert code == 1 and "already bound" in output
    code, output = await bound_launcher("shutdown")
    assert code == 1 and "which simmux manages" in output and hub.get_state("pixel")["booted"]

    bound_launcher.is_claimed = False
    assert await bound_launcher("back") == (1, "The claim on this device has ended. Call device_open again.\n")
    await bound_launcher.relay.close()
    assert "has dropped" in (await bound_launcher("back"))[1]
    assert (await bound_launcher("--version")) == (0, "0.21.36\n")


async def test_launcher_works_under_lease_and_cannot_end_it(tmp_path, simlock, bound_launcher):
    async with supervise_simlock_host(tmp_path, simlock) as supervisor:
        device = await boot_pool(supervisor, "ios")
        await bound_launcher.grant_access(supervisor.host.get_agent_device_session(device))
        assert (await bound_launcher("open", APP))[0] == 0
        code, output = await bound_launcher("snapshot")
        assert code == 0 and "Sign in" in output
        assert (await bound_launcher("screenshot", "shot.png"))[0] == 0 and Image.open(
            tmp_path / "shot.png"
        ).width == 1206
        code, output = await bound_launcher("close")
        assert code == 1 and "device_close" in output and simlock.live_leases


async def test_device_open_returns_eas_launcher_without_upstream_token(tmp_path, expo, cli_on_path):
    with (
        create_daemon(tmp_path / "home", eas=build_eas_table(expo, agents_may_rent=True)) as daemon,
        daemon.create_client() as client,
    ):
        async with open_mcp_agent(daemon.build_cli_environment(), tmp_path) as agent:
            opened = await agent("device_open", device="eas/android")
            (path,) = daemon.home.glob("*/*/agent-device")
            assert str(path) in opened
            result = subprocess.run([path, "snapshot"], capture_output=True, text=True, timeout=60, cwd=tmp_path)
            assert result.returncode == 0 and "Sign in" in result.stdout

            outputs = [
                result,
                [file.read_text() for file in path.parent.iterdir() if file.is_file()],
                client.devices(),
                client.host_service.ListHosts(ListHostsRequest()),
                client.host_service.ProbeHost(ProbeHostRequest(name="eas")),
                await agent("devices"),
            ]
            access = json.loads((path.parent / agent_device.CONFIG).read_text())
            await agent("device_close")
            assert not path.exists() and not expo.live_sessions
            headers = {"Authorization": f"Bearer {access['daemonAuthToken']}"}
            async with aiohttp.request("GET", f"{access['daemonBaseUrl']}/health", headers=headers) as response:
                assert response.status == 401

        shell = CliAgent(daemon.build_cli_environment(), tmp_path)
        path = Path((await shell("device_open", device="eas/android")).split()[-1])
        assert path.exists()
        await shell("device_close")
        async with open_mcp_agent(daemon.build_cli_environment(), tmp_path, "--compact") as compact:
            assert not path.exists()
            opened = await compact("device_open", device="eas/android")
            path = Path(opened.split()[-1])
            assert "VERB" in opened and path.name == "agent-device" and path.exists()
        assert not path.exists() and not expo.live_sessions
    assert CANARY not in str([outputs, agent.transcript, daemon.read_log(), (tmp_path / "mcp.err").read_text()])


def test_sandbox_is_distinguished_from_dropped_connection(tmp_path, monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError(1, "Operation not permitted")

    (config := tmp_path / "config").write_text(
        json.dumps({"daemonBaseUrl": "http://127.0.0.1:9", "daemonAuthToken": "x"})
    )
    monkeypatch.setattr("socket.create_connection", raise_permission_error)
    with pytest.raises(SystemExit, match=r"not permitted. This shell may be sandboxed"):
        launcher.bind_arguments(["snapshot"], {"--config": str(config)})
    assert launcher.bind_arguments(["cdp", "targets"], {"--config": str(config), "--serial": SERIAL}) == [
        "cdp",
        "targets",
    ]


def test_launcher_runtime_is_absent_without_cli(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not agent_device.find_runtime()
