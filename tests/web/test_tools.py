"""The panel's tools, and its view of an agent at work."""

import os
import zipfile

import pytest
from playwright.sync_api import expect

from simmux.errors import SimmuxError
from simmux.v1.automation_pb2 import TapRequest
from simmux.v1.automation_pb2_grpc import AutomationServiceStub
from simmux.v1.errors_pb2 import Reason
from tests.fakes.demo_builds import make_apk
from tests.fakes.demo_hub import IPHONE, PIXEL, SPARE_PIXEL
from tests.harness import wait_until
from tests.web.browser import Screen, create_panel_url


@pytest.fixture
def open_tool(page, show):
    def open_tool(phone, tool, screen="sign-in"):
        shown = show(phone, screen)
        page.get_by_role("button", name=tool, exact=True).click()
        return shown, page.get_by_role("complementary", name=tool)

    return open_tool


def test_settings_follow_capabilities_and_reach_the_device(page, hub, open_tool):
    screen, settings = open_tool(PIXEL, "Settings")
    settings.get_by_label("Appearance").select_option("Dark")
    wait_until(lambda: sum(screen.get_colour(0.5, 0.75)) < 150)
    settings.get_by_label("Reduce motion").check()
    expect(settings.locator("[aria-busy=true]")).to_have_count(0)
    expect(settings.get_by_label("Reduce motion")).to_be_checked()
    expect(settings.get_by_label("VoiceOver")).to_have_count(0)

    settings.get_by_label("Location").fill("48,85 2,29")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Give a latitude and a longitude")).to_be_visible()
    settings.get_by_label("Location").fill(" −33.86, 151.2 ")
    page.keyboard.press("Enter")
    assert wait_until(lambda: hub.get_state(PIXEL)["location"]) == pytest.approx([-33.86, 151.2])

    settings.get_by_label("Link").fill("simmuxdemo://notes")
    page.keyboard.press("Enter")
    hub.wait_for_state(PIXEL, screen="notes")


def test_clipboard_a_permission_and_a_push(page, hub, open_tool):
    _, settings = open_tool(IPHONE, "Settings")
    settings.get_by_label("Clipboard").fill("Zoë's <b>&</b>")
    page.keyboard.press("Enter")
    hub.wait_for_state(IPHONE, clipboard="Zoë's <b>&</b>")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    settings.get_by_role("button", name="Copy from the device").click()
    wait_until(lambda: page.evaluate("navigator.clipboard.readText()") == "Zoë's <b>&</b>")
    settings.get_by_role("button", name="Close").press("Enter")
    expect(page.get_by_role("button", name="Settings")).to_be_focused()

    def get_permissions():
        return hub.get_state(IPHONE)["apps"]["dev.simmux.demo"]["permissions"]

    page.get_by_role("button", name="Apps").click()
    page.get_by_label("Permission").select_option("Microphone")
    for answer, expected in (("Allow", {"microphone": "granted"}), ("Deny", {"microphone": "denied"}), ("Ask", {})):
        page.get_by_role("button", name=answer).click()
        wait_until(lambda expected=expected: get_permissions() == expected)
    page.get_by_label("Push notification").fill("Hello")
    page.keyboard.press("Enter")
    assert "Hello" in str(wait_until(lambda: hub.get_state(IPHONE)["pushes"]))


def test_logs_arrive_and_filter(hub, open_tool):
    screen, logs = open_tool(IPHONE, "Logs", "settings")
    expect(logs.get_by_label("App")).to_have_value("dev.simmux.demo")
    lines = logs.get_by_role("log").locator("> p")

    def has_sync_log_line():
        screen.click(*hub.get_center(IPHONE, "sync"))
        return lines.filter(has_text="https://").count()

    wait_until(has_sync_log_line, interval=0.2)
    logs.get_by_label("Filter lines").fill("no such line")
    expect(lines).to_have_count(0)
    logs.get_by_label("Filter lines").fill("")
    hub.crash_app(IPHONE)
    expect(logs.locator("[data-level=error]").first).to_be_visible()


def test_dropped_build_is_installed_and_an_invalid_file_is_rejected(page, hub, open_tool, tmp_path):
    _, apps = open_tool(PIXEL, "Apps")
    build = make_apk(tmp_path, "com.example.dropped")
    with zipfile.ZipFile(build, "a") as archive:
        archive.writestr("assets/several-windows-long", os.urandom(5_000_000))
    drag = {"x": 600, "y": 400, "data": {"items": [], "files": [str(build)], "dragOperationsMask": 1}}
    desktop = page.context.new_cdp_session(page)
    desktop.send("Input.dispatchDragEvent", {"type": "dragEnter", **drag})
    expect(page.get_by_text(f"Install on {PIXEL}")).to_be_visible()
    desktop.send("Input.dispatchDragEvent", {"type": "drop", **drag})
    hub.wait_for_state(PIXEL, foreground="com.example.dropped")

    apps.get_by_role("button", name="More for com.example.dropped").click()
    page.get_by_role("button", name="Uninstall…").click()
    page.get_by_role("dialog").get_by_role("button", name="Uninstall").click()
    expect(apps.get_by_text("com.example.dropped", exact=True)).to_have_count(0)

    (tmp_path / "notes.txt").write_text("not a build")
    apps.locator("input[type=file]").set_input_files(tmp_path / "notes.txt")
    expect(page.locator(".toast[data-failed]")).to_contain_text(".apk")


def test_inspector_overlays_elements_and_copies_a_selector(page, hub, open_tool):
    screen, inspector = open_tool(PIXEL, "Inspect", "faults")
    expect(page.locator(".overlay > [title='id:fault-small']")).to_have_attribute("data-warning", "true")
    screen.click(*hub.get_center(PIXEL, "fault-small"))
    expect(inspector.locator(".warning").first).to_be_visible()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    inspector.get_by_role("button", name="Copy selector").click()
    wait_until(lambda: page.evaluate("navigator.clipboard.readText()") == "id:fault-small")
    assert not hub.get_inputs(PIXEL)

    inspector.get_by_role("button", name="Pick on the screen").click()
    screen.click(*hub.get_center(PIXEL, "back"))
    expect(inspector.get_by_role("button", name="Long list")).to_be_visible()


def test_take_over_and_hand_back_control_an_agent(page, daemon, hub, open_tool):
    _, activity = open_tool(IPHONE, "Activity", "menu")
    with daemon.create_client("agent", actor="builder") as agent:

        def tap(target):
            agent.stub(AutomationServiceStub).Tap(TapRequest(device=IPHONE, target=target))

        x, y = hub.get_center(IPHONE, "open-list")
        tap("id:open-list")
        mark = page.locator(".trail circle").last
        at = [float(mark.get_attribute(axis).rstrip("%")) / 100 for axis in ("cx", "cy")]
        assert at == pytest.approx([x, y], abs=0.02)
        expect(activity.get_by_role("listitem").first).to_contain_text("builder")
        expect(page.get_by_text("builder (owner) is driving")).to_be_visible()

        page.get_by_role("button", name="Take over").click()
        expect(page.get_by_text("You have control")).to_be_visible()
        with pytest.raises(SimmuxError) as error:
            tap("id:back")
        assert error.value.reason == Reason.REASON_DEVICE_CLAIMED
        page.get_by_role("button", name="Hand back").click()
        expect(page.get_by_text("You have control")).to_be_hidden()
        tap("id:back")


def test_panel_boots_and_shuts_down_a_device(page, daemon):
    page.goto(create_panel_url(daemon, f"device=demo/{SPARE_PIXEL}"))
    page.get_by_role("button", name="Boot", exact=True).click()
    Screen(page).wait_until_playing()
    embedded = page.context.new_page()
    embedded.goto(f"{page.url}&embed")
    watcher = Screen(embedded).wait_until_playing()

    page.bring_to_front()
    page.get_by_role("button", name="More").click()
    page.get_by_role("button", name="Shut down…").click()
    expect(page.locator(":popover-open")).to_have_count(0)
    page.get_by_role("dialog").get_by_role("button", name="Shut down").click()
    expect(page.get_by_text(f"{SPARE_PIXEL} is off")).to_be_visible()
    expect(watcher.element).to_have_attribute("state", "ended")
    expect(watcher.element.get_by_role("status")).to_contain_text(SPARE_PIXEL)

    page.get_by_role("button", name=f"Boot {SPARE_PIXEL}").click()
    watcher.wait_until_playing()
