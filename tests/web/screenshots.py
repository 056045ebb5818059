"""Captures the images in docs/images: `python -m tests.web.screenshots [DIRECTORY]`."""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from simmux.v1 import action_pb2, automation_pb2
from simmux.v1.action_pb2_grpc import ActionServiceStub
from simmux.v1.automation_pb2_grpc import AutomationServiceStub
from tests.fakes.demo_hub import IPHONE, PIXEL, DemoHub
from tests.harness import ROOT, Daemon
from tests.web.browser import Screen, create_panel_url, launch_chromium

WIDE = {"width": 1280, "height": 800}
NARROW = {"width": 390, "height": 800}
# Long enough for the video to sharpen and for transitions to end.
SETTLE_MS = 900


def main(output_directory):
    with tempfile.TemporaryDirectory() as home, Daemon(home, args=["--demo"]) as daemon, launch_chromium() as browser:

        @contextmanager
        def capture_page(name, query, viewport, scheme):
            page = browser.new_page(viewport=viewport, color_scheme=scheme, device_scale_factor=1.5)
            page.goto(create_panel_url(daemon, query))
            Screen(page, page.locator("simmux-device").last).wait_until_playing()
            yield page
            page.wait_for_timeout(SETTLE_MS)
            page.screenshot(path=output_directory / f"{name}.png")
            page.close()

        with daemon.create_client("agent", actor="coding agent") as agent:
            verbs, iphone = agent.stub(AutomationServiceStub), f"demo/{IPHONE}"

            def tap(target):
                verbs.Tap(automation_pb2.TapRequest(device=iphone, target=target))

            with capture_page("panel", f"device={iphone}", WIDE, "light") as page:
                page.get_by_role("button", name="Activity").click()
                for field, text in (("email", "ada@example.com"), ("password", "correct horse")):
                    tap(f"id:{field}")
                    verbs.Type(automation_pb2.TypeRequest(device=iphone, text=text))
                for target in ("sign-in", "open-list", "row-3", "favorite", "back"):
                    tap(f"id:{target}")
                verbs.Swipe(automation_pb2.SwipeRequest(device=iphone, direction=automation_pb2.DIRECTION_UP))
                page.mouse.move(0, 0)

            with capture_page("panel-narrow", f"device={iphone}", NARROW, "light"):
                tap("id:back")
                tap("id:open-settings")
                tap("id:notifications")

            hub = DemoHub.find_under(home)
            hub.reset("pixel", "faults")
            dark = action_pb2.Settings(appearance=action_pb2.APPEARANCE_DARK)
            agent.stub(ActionServiceStub).UpdateSettings(action_pb2.UpdateSettingsRequest(device=PIXEL, settings=dark))

        with capture_page("panel-inspector", f"device=demo/{PIXEL}", WIDE, "dark") as page:
            page.get_by_role("button", name="Inspect").click()
            page.locator(".overlay > [title='id:fault-overlap-a']").click(position={"x": 5, "y": 5})
            expect(page.get_by_role("button", name="Copy selector")).to_be_visible()

        hub.reset("webrtc", "menu")
        with capture_page("panel-wall", "wall", WIDE, "dark"):
            pass

        hub.reset("pixel", "menu")
        with capture_page("panel-narrow-dark", f"device=demo/{PIXEL}", NARROW, "dark") as page:
            page.get_by_role("button", name="Settings").click()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs/images")
