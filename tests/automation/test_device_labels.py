"""Where more than one device runs, a reply that changes a device names it."""

from tests.automation.agent import Agent, expect_error
from tests.automation.conftest import DEVICES
from tests.automation.harness import ScriptedDemo, run_threaded_daemon
from tests.harness import Daemon

STEPS = '[{"key": "hide"}, {"key": "hide"}]'


def test_only_mutating_replies_have_one_device_label(phone):
    agent = phone("pixel", "menu")
    agent.keeps_label, label = True, f"[{agent.device}] "
    changing = [
        agent.App(action="reset", launch=True),
        agent.Tap(target="id:email"),
        agent.Type(text="a"),
        agent.Key(action="hide"),
        agent.Waypoint(action="goto", name="w", file=agent.Waypoint(action="mark", name="w").file),
        agent.Open(target="simmuxdemo://list"),
        agent.Swipe(direction="up", duration=100),
        agent.Scroll(),
        agent.Back(),
        agent.Settings(key="appearance", value="dark"),
        agent.Permission(action="allow", name="camera"),
        agent.Run(steps=STEPS),
        agent.Flow(action="run", name="f", flows={"f": STEPS}),
        agent.TakeOver(),
        agent.HandBack(),
        agent.DeviceClose(),
    ]
    assert [reply.text for reply in changing if not reply.text.startswith(label) or reply.text.count(label) > 1] == []
    reading = [agent.Snapshot(), agent.App(action="state"), agent.Settings(), agent.Run(steps=STEPS, dry_run=True)]
    assert [reply.text for reply in reading if label in reply.text] == []
    agent.Open(target="simmuxdemo://settings")
    with expect_error("APP_CRASHED", f"{label}Tapped"):
        agent.tap("id:crash")


def test_single_running_device_has_no_label(tmp_path):
    host = ScriptedDemo(tmp_path / "demo", "--phones=pixel", "--max-dimension=640")
    with run_threaded_daemon(tmp_path, demo=host) as daemon, daemon.create_client() as client:
        agent = Agent(client, DEVICES["pixel"])
        agent.keeps_label = True
        assert agent.Key(action="hide").text == "The keyboard is not up."


def test_peer_device_label_uses_local_name(harness, phone, tmp_path):
    name = f"studio/{phone('pixel').device}"
    config = f'[hosts.studio]\nkind = "peer"\naddress = "{harness.address}"\ntoken = "{harness.token}"\n'
    with Daemon(tmp_path, config) as daemon, daemon.create_client() as client:
        agent = Agent(client, name)
        agent.keeps_label = True
        assert agent.Key(action="hide").text == f"[{name}] The keyboard is not up."
        assert agent.Run(steps=STEPS).text.startswith(f"[{name}] 1. The keyboard")
        with expect_error("TARGET_NOT_FOUND") as failure:
            agent.tap("id:absent")
        assert failure.error.message.startswith(f"[{name}] Nothing matches")
