import json
import signal
import subprocess

import pytest

from simmux_daemon.ui.tree import create_tree_error
from tests.automation.agent import expect_error
from tests.automation.trees import create_ax_node, create_ios_tree
from tests.harness import SIMMUX, wait_until


def test_failed_batch_stops_and_reports_screen_and_log(phone):
    agent = phone("pixel", "menu")
    steps = [{"tap": "Settings"}, {"screenshot": "s", "scale": 100}, {"tap": "id:crash"}, {"key": "home"}]
    with expect_error("APP_CRASHED", 'Step 3 of 4 failed: tap "id:crash"') as caught:
        agent.Run(steps=steps)
    assert caught.error.metadata["step"] == "3"
    *earlier, report = agent.streamed
    assert [each.progress.fraction for each in earlier if each.HasField("progress")] == [0, 0.25, 0.5]
    assert [(each.picture.name, each.picture.height) for each in earlier if each.picture.data] == [("s", 100)]
    assert all(part in report.text for part in ("1. Tapped", "log: CRASH", 'screen "home-screen"'))
    assert "Opened settings" not in report.text
    assert all(each["kind"] == "touch" for each in agent.get_inputs())


def test_waypoint_replays_and_stores_no_password(phone, platform):
    agent = phone(platform)
    agent.App(action="launch")
    agent.tap(agent.find_uid("email"))
    agent.Type(text="zoe\t")
    typed = agent.Type(text="typed-by-hand")
    assert not typed.verified and "unverifiable, as it is a password" in typed.text
    agent.Key(action="enter")
    agent.tap(agent.find_uid("open-notes"))
    marked = agent.Waypoint(action="mark", name="notes")
    assert "typed-by-hand" not in marked.file and "needs password" in marked.text
    steps = [next(iter(step.values())) for step in json.loads(marked.file)["steps"]]
    assert steps == ["id:email", "zoe\t", "{{ password }}", "enter", "id:open-notes"]

    goto = {"action": "goto", "name": "notes", "file": marked.file, "vars": {"password": "another"}}
    # The app stays signed in across a relaunch.
    assert "Skipped 4 steps" in agent.Waypoint(**goto).text
    agent.hub.reset(platform)
    assert agent.Waypoint(**goto).text.endswith("Arrived at notes.")
    assert agent.get_state()["screen"] == "notes"


def test_waypoint_fails_on_wrong_destination(harness, phone, monkeypatch):
    monkeypatch.setattr(harness.timeouts, "expect", 0)
    agent = phone("pixel")
    file = {"version": 1, "app": agent.app_id, "steps": [], "screen": {"name": "Notes", "landmarks": ["id:note"]}}
    with expect_error("NOT_SATISFIED", 'lacks "id:note"'):
        agent.Waypoint(action="goto", name="w", file=json.dumps(file))


@pytest.mark.parametrize("target", [2, 1.5, "2", "2s", "500 ms", "3 seconds"])
def test_duration_as_wait_target_is_rejected(create_caller, target):
    agent = create_caller("pixel")
    with expect_error("INVALID_ARGUMENT", '{"wait": "id:done", "timeout": 2}'):
        agent.Run(steps=[{"wait": target}])
    with expect_error("INVALID_ARGUMENT", f"text:{target}"):
        agent.Wait(target=str(target))


def test_unambiguous_number_is_a_text_target(harness, phone):
    agent = phone("iphone")
    harness.script.tree = lambda: create_ios_tree(create_ax_node("Button", "2", (20, 700, 60, 60)))
    steps = [{"wait": "text:2"}, {"wait": 2, "timeout": 5}, {"wait": "{{ n }}"}, {"expect": 2}, {"tap": 2}]
    assert agent.Run(steps=steps, vars={"n": "2"}).text.endswith("Ran 5 steps.")


def test_waypoint_replay_sets_switches_and_fields(phone, platform):
    agent = phone(platform)
    agent.tap("id:guest")
    agent.App(action="relaunch")
    steps = [{"tap": "id:open-notes"}, {"tap": "id:note"}, {"type": "Buy milk"}, {"key": "hide"}, {"back": True}]
    agent.Run(steps=[*steps, {"tap": "id:open-settings"}, {"tap": "id:dark-mode"}])
    file = agent.Waypoint(action="mark", name="w").file

    def assert_replay_restores_state():
        assert agent.Waypoint(action="goto", name="w", file=file).text.endswith("Arrived at w.")
        state = agent.get_state()
        assert (state["fields"]["note"], state["settings"]["appearance"]) == ("Buy milk", "dark")

    assert_replay_restores_state()
    assert agent.Waypoint(action="mark", name="w").file == file
    agent.Settings(key="appearance", value="light")
    assert_replay_restores_state()


def test_waypoint_replay_restores_edited_value(phone):
    agent = phone("pixel")
    open_note = [{"tap": "id:open-notes"}, {"tap": "id:note"}]
    agent.Run(steps=[{"tap": "id:guest"}, *open_note, {"type": "Stored"}])
    agent.Run(steps=[{"app": "relaunch"}, *open_note, {"key": "delete"}, {"type": "s"}])
    agent.Waypoint(action="goto", name="w", file=agent.Waypoint(action="mark", name="w").file)
    assert agent.get_state()["fields"]["note"] == "Stores"


def test_version_1_waypoint_without_recorded_values_replays(phone):
    agent = phone("pixel")
    steps = [{"tap": "id:email", "on": "sign-in-screen Welcome"}, {"type": "42"}, {"wait": "42"}]
    screen = {"name": "sign-in-screen Welcome", "landmarks": ["id:email"]}
    file = json.dumps({"version": 1, "name": "w", "app": agent.app_id, "screen": screen, "steps": steps})
    assert agent.Waypoint(action="goto", name="w", file=file).text.endswith("Arrived at w.")
    assert agent.get_state()["fields"]["email"] == "42"


def test_shutdown_during_batch_reports_completed_steps(phone, create_caller, run_in_background):
    agent = phone("pixel")
    batch = run_in_background(agent.Run, steps=[{"tap": "id:guest"}, {"wait": "Never", "timeout": 600}])
    wait_until(lambda: any(response.step_text for response in agent.streamed))
    create_caller("pixel").client.shutdown(agent.device)
    with expect_error("DEVICE_NOT_RUNNING"):
        batch.result()
    assert agent.streamed[-1].text.startswith('1. Tapped button "Continue as guest"')
    agent.client.boot(agent.device)


def test_cli_prints_each_step_once_even_after_sigint(harness, phone):
    agent = phone("pixel")
    finished = harness.run_cli("run", json.dumps([{"expect": "id:guest"}]), "-d", agent.device)
    assert finished.stdout.count("1. Found") == 1
    steps = [{"tap": "id:guest"}, {"tap": "id:open-notes"}, {"wait": "Never", "timeout": 600}]
    command = [*SIMMUX, "run", json.dumps(steps), "-d", agent.device]
    with subprocess.Popen(command, env=harness.build_cli_environment(), stdout=subprocess.PIPE, text=True) as process:
        agent.hub.wait_for_state("pixel", timeout=60, screen="notes")
        process.send_signal(signal.SIGINT)
        assert f"[{agent.device}] 1. Tapped" in process.communicate(timeout=60)[0]


def test_stored_error_does_not_leak_steps_between_callers(harness, phone, create_caller):
    first, second, stored_error = (
        phone("pixel"),
        create_caller("pixel", actor="second"),
        create_tree_error("it is stored."),
    )

    def raise_stored_error():
        raise stored_error

    harness.script.tree = raise_stored_error
    for caller, target in ((first, "id:first"), (second, "id:second")):
        with expect_error("TREE_UNAVAILABLE") as failure:
            caller.Run(steps=[{"tap": target}])
        assert failure.error.message == f'[{caller.device}] Step 1 of 1 failed: tap "{target}"\n{stored_error.message}'
    with expect_error("TREE_UNAVAILABLE") as failure:
        second.get_snapshot_text()
    assert (failure.error.message, failure.error.metadata) == (stored_error.message, {})
