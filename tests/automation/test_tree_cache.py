"""Tests that a verb uses only a tree that was read during it, even with a slow source."""

import asyncio
import re
import time

import pytest
from PIL import Image, ImageDraw

from simmux_daemon.automation.state.motion import ActionResult, MotionDetector, has_changed
from simmux_daemon.automation.state.timeouts import AutomationTimeouts
from simmux_daemon.screen.screen import Thumbnail
from tests.automation.agent import expect_error
from tests.automation.trees import create_ax_node, create_ios_tree
from tests.harness import wait_until


@pytest.fixture
def slow_iphone(harness, phone):
    agent = phone("iphone")
    harness.timeouts.slow_read = 0
    assert "Welcome" in agent.get_snapshot_text()
    return agent


def create_tree(title):
    return create_ios_tree(create_ax_node("Heading", title, (20, 196, 362, 43), id="title"))


def test_read_verbs_detect_tree_change_without_pixel_change(harness, slow_iphone):
    harness.script.tree = lambda: create_tree("Second")
    assert slow_iphone.Measure(uid="id:title").element.label == "Second"
    harness.script.tree = lambda: create_tree("Third")
    assert "Third" in slow_iphone.get_snapshot_text()
    harness.script.tree = lambda: create_tree("Fourth")
    with expect_error("TIMED_OUT"):
        slow_iphone.Wait(target="Third", timeout=0)


@pytest.mark.parametrize("verb", ["tap", "swipe", "type"])
def test_action_rejects_target_removed_without_pixel_change(harness, slow_iphone, verb):
    harness.script.tree = lambda: create_tree("Welcome")
    fields = {"tap": {"target": "id:email"}, "swipe": {"from": "id:email", "to": "id:title"}, "type": {"text": "a"}}
    with expect_error("TARGET_NOT_FOUND"):
        getattr(slow_iphone, verb.title())(**fields[verb])
    assert slow_iphone.get_inputs() == []


def test_each_step_of_a_batch_reads_its_own_tree(harness, slow_iphone):
    titles = iter(["First", "Second"])
    harness.script.tree = lambda: create_tree(next(titles))
    text = slow_iphone.Run(steps=[{"expect": "First", "snapshot": True}, {"measure": "id:title"}]).text
    assert re.findall(r'heading "(\w+)"', text) == ["First", "First", "Second"]


def test_read_started_before_the_call_is_not_reused(harness, slow_iphone, create_caller, run_in_background):
    titles, read_count = iter(["Old", "New"]), harness.script.read_count
    harness.script.tree, harness.script.delay = lambda: create_tree(next(titles)), 0.5
    earlier_call = run_in_background(create_caller("iphone", actor="inspector").get_snapshot_text)
    wait_until(lambda: harness.script.read_count > read_count)
    assert "New" in slow_iphone.get_snapshot_text()
    assert "Old" in earlier_call.result()


@pytest.mark.parametrize(
    ("platform", "screen", "before", "after"),
    [("pixel", "secure", "Code 4200", "Code 4201"), ("iphone", "silent", "Count 0", "Count 1")],
)
def test_change_invisible_in_video_is_detected(phone, platform, screen, before, after):
    agent = phone(platform, screen)
    assert before in agent.get_snapshot_text()
    agent.hub.change_tree(platform)
    assert after in agent.get_snapshot_text()
    assert agent.Tap(target="id:secure-next" if screen == "secure" else "id:silent-add").changed
    wait_until(lambda: ("It is black" in agent.Screenshot(scale=320).text) is (screen == "secure"))


@pytest.mark.parametrize(
    ("target", "expected_text"), [("id:note-length", "No element changed"), ("id:back", "The screen changed")]
)
def test_tree_reports_tap_result_while_frames_change(phone, monkeypatch, target, expected_text):
    async def report_unstable(*_):
        return ActionResult(changed=True, is_stable=False)

    agent = phone("iphone", "notes")
    monkeypatch.setattr(MotionDetector, "wait_for_result", report_unstable)
    assert re.search(f"{expected_text}, and .*is still moving", agent.tap(target))


def create_image(*marks):
    image = Image.new("L", (221, 480), 240)
    for box in marks:
        ImageDraw.Draw(image).rectangle(box, fill=20)
    return image


def test_caret_is_not_motion():
    text = (10, 120, 60, 128)
    assert not has_changed(create_image(text), create_image(text, (62, 116, 63, 130)))
    assert has_changed(create_image(text), create_image(text, (62, 116, 72, 130)))


class FakeScreen:
    """A screen that shows each image for one frame, and then stays on the last."""

    def __init__(self, images):
        self._images, self._sequence = iter(images), 0
        self._image = next(self._images)

    async def capture_thumbnail(self, max_edge):
        return Thumbnail(self._image, self._sequence, time.monotonic())

    async def wait_for_frame(self, after, timeout):
        if (image := next(self._images, None)) is None:
            await asyncio.sleep(timeout)
            return False
        self._image, self._sequence = image, self._sequence + 1
        return True


@pytest.mark.parametrize(("frame_count", "timeout", "is_stable"), [(4, 30, True), (10**6, 0.2, False)])
async def test_settling_waits_for_animation_until_timeout(frame_count, timeout, is_stable):
    screen = FakeScreen(create_image((10 * (n % 20), 100, 10 * (n % 20) + 9, 140)) for n in range(frame_count))
    motion = MotionDetector(screen, AutomationTimeouts(stable_period=0.05, reaction=30))
    settled = await motion.wait_for_result(await motion.capture_thumbnail(), timeout)
    assert settled.is_stable is is_stable
    assert not is_stable or (settled.changed and (await motion.capture_thumbnail()).sequence == frame_count - 1)
