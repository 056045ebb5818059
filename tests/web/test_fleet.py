"""The panel's hosts, pools and device names, with scripted hosts."""

import asyncio
import re
import time
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Progress
from simmux.v1.errors_pb2 import Reason
from tests.fakes.host import OFF, FakeHost, make_device
from tests.harness import DEFAULT_TIMEOUT, require_tool, serve_in_process
from tests.web.browser import CHROMIUM_FLAGS, create_panel_url

MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=DEFAULT_TIMEOUT * 1000)


class HostWithoutVideo(FakeHost):
    def create_backend(self, device_id):
        raise SimmuxError(Reason.REASON_UNSUPPORTED, f"No video from {MARKUP}.")


class FakeRentalHost(HostWithoutVideo):
    async def boot(self, device_id, model, on_progress):
        on_progress(Progress(message="Waiting in the queue", fraction=0.5))
        await self.may_finish_boot.wait()
        now = int(time.time())
        times = {"start_time": {"seconds": now - 600}, "expire_time": {"seconds": now + 7199}}
        self.devices["session"] = make_device("session", model, billed=True, **times)
        self.report()
        return "session"


class HostWithoutTools(HostWithoutVideo):
    installed = False

    async def run(self, report):
        if not self.installed:
            raise SimmuxError(Reason.REASON_SETUP_NEEDED, "The hub is not installed.", package="some-hub@1.2.3")
        await super().run(report)

    async def set_up(self, agent_device, on_progress):
        on_progress(Progress(message="Downloading"))
        await self.may_finish_boot.wait()
        self.installed = True


def create_panel_link(daemon, scope=None):
    return asyncio.to_thread(create_panel_url, daemon, scope=scope)


@asynccontextmanager
async def open_panel(daemon, scope=None):
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=require_tool("chromium"), args=CHROMIUM_FLAGS) as browser,
    ):
        page = await browser.new_page()
        await page.goto(await create_panel_link(daemon, scope))
        yield page


async def test_name_with_markup_is_text_everywhere(tmp_path):
    fake_host = HostWithoutVideo(make_device("odd&id#1", MARKUP, os_version=MARKUP))
    async with serve_in_process(tmp_path, remote=fake_host) as daemon, open_panel(daemon) as page:
        await expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        await expect(page).to_have_title(f"{MARKUP} · simmux")
        await expect(page.locator("simmux-device").get_by_role("status")).to_contain_text(MARKUP)
        await expect(page.get_by_role("navigation").get_by_text(MARKUP)).to_have_count(2)
        await page.get_by_role("link", name="All running").click()
        await expect(page.locator(".wall > a > strong")).to_have_text(MARKUP)
        await expect(page.locator("img[src=x]")).to_have_count(0)

        await page.locator(".wall > a").click()
        fake_host.disconnected.set()
        await expect(page.get_by_text("remote is unreachable")).to_be_visible()
        await expect(page.get_by_role("navigation").get_by_text("Plug it in.")).to_be_visible()


async def test_renting_from_a_pool_shows_progress_and_remaining_time(tmp_path):
    cloud = FakeRentalHost(make_device("ios", "iOS pool", OFF, pool=True, billed=True, models=["Small", "Large"]))
    cloud.may_finish_boot.clear()
    async with serve_in_process(tmp_path, cloud=cloud) as daemon, open_panel(daemon, "control") as page:
        await expect(page.get_by_text("It is billed")).to_be_visible()
        await page.get_by_label("Model").select_option("Large")
        await page.get_by_role("button", name="Rent").click()
        await expect(page.get_by_role("main").get_by_text("Waiting in the queue")).to_be_visible()
        cloud.may_finish_boot.set()
        await expect(page.get_by_role("heading", level=1)).to_have_text("Large")
        await expect(page.get_by_role("timer")).to_have_text(re.compile(r"10:\d\d used · 1:59:\d\d left"))

        cloud.disconnected.set()
        await expect(page.get_by_text("may still be billed")).to_be_visible()
        await expect(page.get_by_role("button", name="Shut down…")).to_be_visible()


async def test_only_an_admin_sets_up_a_host_and_only_after_consent(tmp_path):
    mac = HostWithoutTools(make_device("phone", "New phone", OFF))
    mac.may_finish_boot = asyncio.Event()
    async with serve_in_process(tmp_path, mac=mac) as daemon, open_panel(daemon, "control") as page:
        await expect(page.get_by_text("The hub is not installed.")).to_be_visible()
        await expect(page.get_by_role("button", name="Set up…")).to_have_count(0)
        await page.goto(await create_panel_link(daemon))
        for answer in ("Cancel", "Install"):
            await page.get_by_role("button", name="Set up…").click()
            await expect(page.get_by_role("dialog")).to_contain_text("some-hub@1.2.3")
            await page.get_by_role("button", name=answer).click()
        await expect(page.get_by_text("Downloading")).to_be_visible()
        mac.may_finish_boot.set()
        await expect(page.get_by_role("link", name="New phone")).to_be_visible()
