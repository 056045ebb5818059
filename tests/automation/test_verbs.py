import io
import re

import pytest
from PIL import Image

from simmux.v1 import action_pb2
from simmux.v1 import automation_pb2 as pb
from simmux.v1.action_pb2_grpc import ActionServiceStub
from simmux_daemon.automation.verbs.typing import is_insertion
from tests.automation.agent import APP, Agent, expect_error
from tests.automation.trees import create_ax_node, create_ios_tree
from tests.harness import Daemon, wait_until

CLEAN_SCREENS = ("sign-in", "menu", "list", "detail", "notes", "settings", "pinch", "secure", "silent", "link")
EXPECTED_VIOLATIONS = {
    "fault-overlap-a": "OVERLAP",
    "fault-overlap-b": "OVERLAP",
    "fault-outside": "OUTSIDE_PARENT",
    "fault-off-screen": "OFF_SCREEN",
    "fault-small": "SMALL_HIT_AREA",
    "fault-truncated": "TRUNCATED_TEXT",
    "fault-clipped": "TRUNCATED_TEXT",
    "": "NO_IDENTIFIER",
}


def test_exactly_the_seeded_layout_violations_are_reported(phone, platform):
    agent = phone(platform, "faults")
    snapshot = agent.Snapshot(elements=True)
    found = [(e.identifier, pb.LayoutCheck.Name(w.check)) for e in snapshot.elements for w in e.warnings]
    assert sorted(found) == sorted((name, f"LAYOUT_CHECK_{check}") for name, check in EXPECTED_VIOLATIONS.items())
    assert len(re.findall("^! ", snapshot.text, re.MULTILINE)) == 6
    assert [e.selector for e in snapshot.elements if not e.identifier] == ["label:No identifier"]
    measured = agent.Measure(uid=agent.find_uid("fault-overlap-a")).text
    assert "#fault-overlap-b by 50x32" in measured and "#fault-outside, gap 56" in measured
    assert "right -80" in agent.Measure(uid="id:fault-outside").text
    assert "hit area: 24x24, under" in agent.Measure(uid="Tiny").text


def test_clean_screens_have_no_warnings(phone, platform):
    for screen in CLEAN_SCREENS:
        assert "\n!" not in phone(platform, screen).get_snapshot_text(), screen


@pytest.mark.parametrize(
    ("platform", "orientation"),
    [
        ("iphone", "landscape-left"),
        ("iphone", "landscape-right"),
        ("iphone", "portrait-upside-down"),
        ("pixel", "landscape-right"),
        ("webrtc", "landscape-left"),
    ],
)
def test_taps_hit_target_in_every_orientation(phone, platform, orientation):
    agent = phone(platform)
    assert agent.Settings(key="Orientation", value=orientation).text == f"orientation: {orientation}"
    text = agent.tap("id:password", snapshot=True)
    assert agent.get_state()["focus"] == "password"
    assert "#guest covered" in text and "9:41" not in text and "\n!" not in text


def test_switch_tap_reports_new_state(harness, phone):
    agent = phone("webrtc", "settings")
    assert agent.tap("id:notifications").endswith("The screen changed. It is now on.")
    harness.script.tree = lambda: create_ios_tree(create_ax_node("CheckBox", "Stuck", (20, 700, 52, 32), value="0"))
    assert agent.tap("Stuck").endswith("It is still off.")


def test_tap_reports_element_and_screen_change(harness, phone, default_settle_timeouts):
    agent = phone("iphone", "notes", "agent", "tapper")
    assert agent.Tap(target=agent.find_uid("note")).changed
    # Under CPU load, the demo's touch indicator can be slow to disappear.
    harness.timeouts.stable_period = 0.6
    # The caret is blinking now.
    tapped = agent.Tap(target="id:clear-note", count=3)
    assert re.fullmatch(
        r'Tapped button "Clear" #clear-note at \d+,\d+ 3 times. The screen did not change.', tapped.text
    )
    assert [each["action"] for each in agent.get_inputs()] == ["down", "up"] * 4
    listed = agent.client.stub(ActionServiceStub).ListEvents(action_pb2.ListEventsRequest(device=agent.device))
    event = listed.events[-1]
    assert (event.actor, event.action, event.summary) == ("tapper (owner)", "tap", 'button "Clear" #clear-note')
    assert (event.points[0].x, event.points[0].y) == pytest.approx(
        agent.hub.get_center("iphone", "clear-note"), abs=0.01
    )


def test_unicode_text_is_typed_and_verified(phone, platform):
    agent, text = phone(platform, "notes"), "Zoë 日本語 👍\n'$(x)' %s " * 300
    agent.tap("id:note")
    assert agent.Type(text="Plain, first. ").verified
    assert agent.Type(text=text).verified
    assert agent.get_state()["fields"]["note"] == "Plain, first. " + text
    assert agent.Key(action="delete").changed
    assert agent.Key(action="hide").text == "Hid the keyboard."
    state = agent.get_state()
    assert (state["focus"], state["screen"], state["fields"]["note"][-3:]) == (None, "notes", " %s")


def test_altered_or_dropped_text_is_a_mismatch(harness, phone):
    agent = phone("iphone", "notes")
    agent.tap("id:note")
    harness.script.tree = lambda: create_ios_tree(
        create_ax_node("TextField", "Code", (0, 99, 400, 44), value=agent.get_state()["fields"]["note"][:5])
    )
    with expect_error("NOT_SATISFIED", "mismatch") as caught:
        agent.Run(steps=[{"type": "{{ code }}"}], vars={"code": "zyxwvuts"})
    assert "zyxwv" not in str(caught.error) + str(agent.streamed)
    with expect_error("NOT_SATISFIED", "did not change"):
        agent.Type(text="more")


@pytest.mark.parametrize(
    ("old", "new", "text", "expected"),
    [
        ("Email", "a@b", "a@b", True),
        ("ac", "abc", "b", True),
        ("abc", "abcabc", "abc", True),
        ("", "é\n", "e\u0301\r\n", True),
        ("abc", "abc", "abc", False),
        ("abc ", "abc ab", "abc", False),
        ("", "Hello", "hello", False),
        ("", "hello!", "hello", False),
    ],
)
def test_insertion_is_detected(old, new, text, expected):
    assert is_insertion(old, new, text) is expected


def test_scroll_stops_at_target_or_list_end(phone, default_settle_timeouts, platform):
    agent = phone(platform, "list")
    assert "#row-12 " in agent.Scroll(until="Row 12").text
    with expect_error("TARGET_NOT_FOUND", "The list ended after"):
        agent.Scroll(direction="up", until="Row 0")
    assert agent.get_state()["scroll"] == 0


def test_swipes_scroll_content_in_their_direction(phone, default_settle_timeouts):
    agent = phone("pixel", "list")
    assert agent.Swipe(to="id:row-2", duration=100, **{"from": "id:row-5"}).changed
    assert agent.get_state()["scroll"] == pytest.approx(3 * 72, abs=2)
    agent.Swipe(direction="down", duration=100)
    assert agent.get_state()["scroll"] == 0
    assert agent.Scroll(times=2).text.startswith("Scrolled down 2 pages.")
    assert agent.Scroll(direction="up", times=9).text == "Scrolled up 2 pages. The list ended."


def test_back_fails_if_screen_is_unchanged(phone):
    android, iphone = phone("pixel", "notes"), phone("iphone", "notes")
    assert (android.Back().text, iphone.Back().text) == (
        "Went back with the Back button.",
        'Went back with the button "Back" #back.',
    )
    assert android.get_state()["screen"] == iphone.get_state()["screen"] == "menu"
    with expect_error("NOT_SATISFIED", "swipe from the left edge"):
        iphone.Back()
    assert f"That left {APP}: com.google.android.apps.nexuslauncher is in front." in android.Back().text


def test_wait_detects_change_without_pixel_change(harness, phone):
    agent = phone("iphone", "silent")
    steps = [{"tap": "id:silent-later"}, {"wait": "Waiting", "gone": True}, {"expect": "Finished"}]
    assert "Ran 3 steps" in agent.Run(steps=steps).text
    assert agent.Wait(target="Never", gone=True).text == '"Never" is gone, or was never there.'
    with expect_error("TIMED_OUT", "did not appear after 0.1 s"):
        agent.Wait(target="Never", timeout=0.1)
    harness.script.tree = lambda: create_ios_tree(
        *(create_ax_node("StaticText", "Row", (0, 100, 9, 9)) for _ in range(500))
    )
    with expect_error("TIMED_OUT", "cut short"):
        agent.Wait(target="Never", gone=True, timeout=0)


def test_screenshot_respects_size_options(phone):
    agent = phone("pixel")

    def capture_height(**fields):
        picture = agent.Screenshot(**fields).picture
        assert Image.open(io.BytesIO(picture.data)).size == (picture.width, picture.height)
        assert len(picture.data) <= fields.get("max_bytes", 1e9)
        return picture.height

    assert (
        capture_height(),
        capture_height(scale=200),
        capture_height(full=True),
        capture_height(full=True, max_edge=2000),
    ) == (768, 200, 2400, 2000)
    assert capture_height(max_bytes=6000) < 600


def test_app_lifecycle_verbs_report_state(phone, platform):
    agent = phone(platform)
    agent.tap("id:guest")
    assert "#open-list" in agent.App(action="relaunch", snapshot=True).text
    assert "#sign-in" in agent.App(action="reset", launch=True, snapshot=True).text
    assert agent.Permission(action="deny", name="Camera").text.startswith(f"camera for {APP}: denied")
    agent.App(action="uninstall")
    assert agent.App(action="state").text == f"{APP} is not installed."
    with expect_error("APP_NOT_INSTALLED"):
        agent.App(action="install")
    doctor = agent.Doctor()
    assert [check.name for check in doctor.checks if check.HasField("error")] == ["app"]
    assert "simmux app install" in doctor.text


def test_logs_and_crashes_appear_in_replies(phone, platform):
    agent = phone(platform)
    agent.Logs(action="start")
    assert agent.Open(target="simmuxdemo://settings", expect_app=APP).app_id == APP
    assert "log: I" in agent.tap("id:sync")
    requests = agent.Logs(network=True, grep="SYNC").text.splitlines()
    assert len(requests) == 2 and "--> POST" in requests[0] and "<-- 200" in requests[1]
    assert agent.Logs(lines=1).text.splitlines()[0].startswith("Earlier lines")
    agent.Logs(action="stop")
    assert agent.Logs(action="status").text.startswith("Not collecting")
    with expect_error("APP_CRASHED", "Crashed on purpose"):
        agent.tap("id:crash")
    assert "Crashed on purpose" in agent.App(action="state").text
    agent.App(action="launch")
    assert "crashed" not in agent.get_snapshot_text()
    agent.hub.crash_app(platform)
    with expect_error("APP_CRASHED", "Nothing matches"):
        wait_until(lambda: agent.tap("id:nothing"))


def test_devices_and_doctor_report_device_state(phone):
    agent = phone("pixel", scope="agent", actor="me")
    agent.DeviceOpen()
    assert re.search(r"^\* demo/Pixel_Demo .*running, held by you$", agent.Devices().text, re.MULTILINE)
    assert re.findall(r"^ok   (\w+)", agent.Doctor().text, re.MULTILINE) == [
        "daemon",
        "host",
        "device",
        "stream",
        "input",
        "tree",
        "app",
    ]
    agent.device = "spare_pixel"
    assert "FAIL device: demo/Spare_Pixel is not running.\n     Run `simmux boot" in agent.Doctor().text
    assert agent.get_inputs() == []


def test_device_without_adb_uses_flat_node_list(harness, phone, tmp_path):
    pixel = phone("pixel")
    config = (
        f'[hosts.emu]\nkind = "serve-emu"\nurl = "{harness.hub.url}/vendor/serve-emu"\ntoken = "{harness.hub.token}"\n'
    )
    with Daemon(tmp_path, config) as daemon, daemon.create_client() as client:
        agent = Agent(client, "")
        assert "(estimated)" in agent.get_snapshot_text()
        with expect_error("UNSUPPORTED", "keyboard"):
            agent.Key(action="hide")
        agent.tap("id:email")
        assert agent.Type(text="flat").verified
        sent = pixel.get_inputs()
        with expect_error("TARGET_COVERED", "under the keyboard"):
            agent.tap("id:guest")
        assert pixel.get_inputs() == sent
        with expect_error("TIMED_OUT", "under the keyboard"):
            agent.Wait(target="id:guest", timeout=0)
        assert agent.Key(action="hide").changed
        agent.tap("id:guest")
        assert pixel.get_state()["screen"] == "menu"


def test_killing_stopped_app_reports_not_running(phone, platform):
    agent = phone(platform)
    assert agent.App(action="kill").text.startswith("Stopped")
    assert "was not running" in agent.App(action="kill").text
