"""Tests of which app a verb applies to, and how often its crash is reported."""

import pytest

from tests.automation.agent import APP, Agent, expect_error
from tests.automation.conftest import DEVICES
from tests.fakes.demo_hub import DemoHub
from tests.harness import Daemon, wait_until


@pytest.fixture
def new_daemon(tmp_path, platform):
    """A daemon through which no app has been launched."""
    with Daemon(tmp_path, f'[hosts.demo]\nkind = "demo"\nphones = "{platform}"\nmax_dimension = 640\n') as daemon:
        yield daemon


def test_default_app_is_last_foreground_app(new_daemon, platform):
    with new_daemon.create_client("agent", "bot") as client:
        agent = Agent(client, DEVICES[platform], app="")
        agent.DeviceOpen()
        assert APP in agent.Logs(action="start").text
        agent.Run(steps=[{"tap": "id:guest"}, {"tap": "id:open-settings"}])
        with expect_error("APP_CRASHED", "Crashed on purpose"):
            agent.tap("id:crash")
        assert "CRASH" in agent.Logs().text
        assert agent.App(action="launch").text.startswith(f"Launched {APP}")
        agent.Open(target="https://example.invalid/")
        assert DemoHub.find_under(new_daemon.home).get_state(platform)["foreground"] != APP
        assert agent.App(action="state").text.startswith(f"{APP} is running")


def test_crash_is_reported_once_per_caller_until_relaunch(phone, create_caller, platform):
    agent, inspector = phone(platform, "settings", "agent", "bot"), create_caller(platform, "view", "inspector")
    with expect_error("APP_CRASHED", "Crashed on purpose"):
        agent.tap("id:crash")
    assert "Crashed on purpose" in inspector.get_snapshot_text()
    for caller in (agent, inspector, agent):
        assert "crashed" not in caller.get_snapshot_text()
    assert "Crashed on purpose" in agent.App(action="state").text
    assert "crashed" not in agent.App(action="launch").text
    assert "crashed" not in create_caller(platform, "view", "latecomer").get_snapshot_text()

    agent.hub.crash_app(platform)
    wait_until(lambda: "Crashed on purpose" in inspector.get_snapshot_text())
    assert "Crashed on purpose" in agent.get_snapshot_text()
    agent.Open(target="simmuxdemo://notes")
    assert "crashed" not in create_caller(platform, "view", "latecomer").get_snapshot_text()
