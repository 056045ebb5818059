"""Tests, through a real daemon, that rejected verbs send no input to the phone."""

import io
import itertools
from contextlib import contextmanager

import pytest
from PIL import Image

from simmux.v1 import automation_pb2 as pb
from simmux_daemon.automation.state.motion import MotionDetector
from simmux_daemon.ui.tree import create_tree_error
from tests.automation.agent import expect_error
from tests.automation.trees import create_ax_node, create_ios_tree
from tests.harness import wait_until


@contextmanager
def expect_error_without_input(agent, reason, expected_text=""):
    before = agent.get_inputs()
    with expect_error(reason, expected_text):
        yield
    assert agent.get_inputs() == before


def test_missing_ambiguous_and_disabled_targets_are_rejected(phone, platform):
    agent = phone(platform)
    with expect_error_without_input(agent, "TARGET_NOT_FOUND", "#guest"):
        agent.tap("Continue as")
    with expect_error_without_input(agent, "TARGET_AMBIGUOUS", "#password"):
        agent.tap("kind:field")
    with expect_error_without_input(agent, "TARGET_NOT_FOUND", "no match at index 2"):
        agent.tap("kind:field", index=2)
    with expect_error_without_input(agent, "TARGET_DISABLED"):
        agent.tap("id:sign-in")
    with expect_error_without_input(agent, "INVALID_ARGUMENT", "outside the screen"):
        agent.tap("xy:600,1500")
    assert agent.get_inputs() == []


def test_stale_uid_is_rejected(phone, platform):
    agent = phone(platform, "notes")
    back = agent.find_uid("back")
    agent.hub.reset(platform, "settings")
    agent.Wait(target="screen:settings")
    for uid in (back, "e999999"):
        with expect_error_without_input(agent, "TARGET_STALE"):
            agent.tap(uid)
    with expect_error_without_input(agent, "TARGET_STALE"):
        agent.Swipe(to="10,10", **{"from": back})
    with expect_error("TARGET_STALE"):
        agent.Wait(target="e999999", gone=True)


@pytest.mark.parametrize("platform", ["iphone", "webrtc"])
def test_target_removed_during_tree_read_is_rejected(harness, phone, platform):
    agent = phone(platform)

    def is_dark():
        return Image.open(io.BytesIO(agent.client.screenshot(agent.device, max_edge=64).data)).getpixel((0, 62))[0] < 99

    def change_screen_during_read():
        harness.script.tree = None
        agent.hub.reset(platform, "menu")
        agent.hub.run("xcrun", "simctl", "ui", agent.device.partition("/")[2], "appearance", "dark")
        wait_until(is_dark, timeout=20)
        return create_ios_tree(create_ax_node("Button", "Continue as guest", (20, 774, 362, 52), id="guest"))

    wait_until(lambda: not is_dark())
    harness.script.tree = change_screen_during_read
    with expect_error_without_input(agent, "TARGET_NOT_FOUND"):
        agent.tap("id:guest")


def test_moving_target_is_rejected_but_animated_one_accepted(harness, phone, monkeypatch):
    async def report_unstable(*_):
        return False

    agent, tops = phone("iphone"), itertools.count(100)
    monkeypatch.setattr(MotionDetector, "are_areas_stable", report_unstable)
    harness.script.tree = lambda: create_ios_tree(create_ax_node("Button", "Catch", (20, next(tops), 362, 52)))
    with expect_error_without_input(agent, "TARGET_STALE", "keeps moving"):
        agent.tap("Catch", project=pb.Project(settle_timeout=0.1))
    harness.script.tree = None
    agent.tap("id:guest")
    assert agent.get_state()["screen"] == "menu"


def test_target_under_keyboard_or_dialog_is_rejected(phone, platform):
    agent = phone(platform)
    guest = agent.find_uid("guest")
    agent.tap("kind:field", index=0)
    with expect_error_without_input(agent, "TARGET_COVERED", "key hide"):
        agent.tap("id:guest")
    agent.tap("id:forgot")
    for target in ("id:guest", guest):
        with expect_error_without_input(agent, "TARGET_COVERED", "dialog"):
            agent.tap(target)


@pytest.mark.parametrize(
    ("verb", "fields", "reason", "expected_text"),
    [
        ("Tap", {"target": "id:guest", "count": 21}, "LIMIT_EXCEEDED", "20"),
        ("Open", {"target": "example.com/x"}, "INVALID_ARGUMENT", "scheme"),
        ("Type", {"text": "lost"}, "TARGET_NOT_FOUND", "No field has the focus"),
        ("Swipe", {"to": "1,1"}, "INVALID_ARGUMENT", "both"),
        ("Key", {}, "INVALID_ARGUMENT", "needs an action"),
        ("Wait", {"target": "x", "timeout": float("nan")}, "INVALID_ARGUMENT", "timeout"),
        ("Run", {"steps": [{"tap": "id:guest"}, {"tap": "e3"}]}, "INVALID_ARGUMENT", "Step 2: e3 is a uid"),
        ("Run", {"steps": [{"tap": "id:guest"}, {"type": "{{ pw }}"}]}, "INVALID_ARGUMENT", "SIMMUX_VAR_pw"),
        ("Run", {"steps": [{"tap": "id:guest"}, {"flow": "nope"}]}, "NOT_FOUND", "nope"),
        (
            "Flow",
            {
                "action": "run",
                "name": "a",
                "flows": {"a": '[{"tap": "id:guest"}, {"flow": "b"}]', "b": '[{"flow": "A"}]'},
            },
            "INVALID_ARGUMENT",
            "a > b > A",
        ),
        ("Flow", {"action": "save", "name": "a", "steps": [{"flow": "a"}]}, "INVALID_ARGUMENT", "cycle"),
        ("Waypoint", {"action": "goto", "name": "w", "file": "{}"}, "INVALID_ARGUMENT", "Mark it again"),
    ],
)
def test_invalid_request_is_rejected(phone, verb, fields, reason, expected_text):
    agent = phone("pixel")
    with expect_error_without_input(agent, reason, expected_text):
        getattr(agent, verb)(**fields)


def test_dry_run_and_redundant_hide_send_no_input(phone, platform):
    agent = phone(platform, "notes")
    assert agent.Key(action="hide").text == "The keyboard is not up."
    agent.device = "no such device"
    assert (
        agent.Run(steps=[{"tap": "id:back"}], dry_run=True).text == '1. tap "id:back"\nChecked 1 step; nothing was run.'
    )
    assert agent.get_inputs() == []


def test_tree_failure_blocks_selectors_but_not_points(harness, phone, default_settle_timeouts):
    def raise_tree_error():
        raise create_tree_error("it is scripted to fail.")

    agent = phone("iphone")
    harness.script.tree = raise_tree_error
    for verb in (
        agent.get_snapshot_text,
        lambda: agent.tap("id:guest"),
        lambda: agent.Wait(target="x", gone=True, timeout=0),
    ):
        with expect_error_without_input(agent, "TREE_UNAVAILABLE", "scripted"):
            verb()
    assert agent.tap("xy:201,800").startswith("Tapped 201,800. The screen changed.")
    assert agent.get_state()["screen"] == "menu"


def test_wait_on_covered_target_names_the_occluder(phone, platform):
    agent = phone(platform)
    agent.tap("id:email")
    with expect_error("NOT_SATISFIED", '"id:guest" is under the keyboard'):
        agent.Run(steps=[{"expect": "id:guest", "timeout": 0}])
    with expect_error("TIMED_OUT", "key hide"):
        agent.Wait(target="id:guest", timeout=0)
    with expect_error("TIMED_OUT", "is still there"):
        agent.Wait(target="id:guest", gone=True, timeout=0)
    assert agent.Wait(target="screen:sign-in", timeout=0).text == 'On "screen:sign-in".'
    agent.tap("id:forgot")
    with expect_error("TIMED_OUT", "Answer the dialog"):
        agent.Wait(target="id:guest", timeout=0)
