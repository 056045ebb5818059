"""Launches Chromium, and reads and drives a <simmux-device> element."""

import base64
import io
from contextlib import contextmanager
from urllib.parse import urlsplit

from PIL import Image, ImageChops
from playwright.sync_api import expect, sync_playwright

from simmux.v1.auth_pb2 import CreateTicketRequest, TicketUse
from tests.harness import DEFAULT_TIMEOUT, require_tool, wait_until

# Names under .test resolve to loopback. They are not secure contexts, so their pages have no WebCodecs.
CHROMIUM_FLAGS = [
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--disable-gpu",
    # The first three are pages that each window loads unseen, at as much CPU as a test. It replaces Playwright's list.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,"
    "MediaRouter,DialMediaRouteProvider,HttpsUpgrades,OptimizationHints,PaintHolding,Translate",
]

expect.set_options(timeout=DEFAULT_TIMEOUT * 1000)


@contextmanager
def launch_chromium():
    executable = require_tool("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def create_panel_url(daemon, query="", scope=None, host="127.0.0.1"):
    with daemon.create_client(scope) as client:
        url = urlsplit(client.auth_service.CreateTicket(CreateTicketRequest(use=TicketUse.TICKET_USE_PANEL)).url)
    return url._replace(netloc=f"{host}:{url.port}", query=query).geturl()


class Screen:
    """A <simmux-device> element. Positions are fractions of its upright image."""

    def __init__(self, page, element=None):
        self.page = page
        self.element = element or page.locator("simmux-device")
        self.canvas = self.element.locator("canvas")

    def wait_until_playing(self):
        wait_until(lambda: self.get_size() != (0, 0) and self.get_state() in ("live", "still"))
        return self

    def wait_until_interactive(self):
        expect(self.element.locator(".interactive")).to_be_visible()
        return self.wait_until_playing()

    def get_state(self):
        return self.element.get_attribute("state")

    def get_size(self):
        return tuple(self.canvas.evaluate("canvas => [canvas.width, canvas.height]"))

    def get_codec(self):
        return self.element.evaluate("element => element.format.codec")

    def get_point(self, x, y):
        box = self.canvas.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def click(self, x, y):
        self.page.mouse.click(*self.get_point(x, y))

    def drag(self, start, end):
        self.page.mouse.move(*self.get_point(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.get_point(*end), steps=6)
        self.page.mouse.up()

    def get_image(self):
        return decode_data_url(self.canvas.evaluate("canvas => canvas.toDataURL()"))

    def get_colour(self, x, y):
        picture = self.get_image()
        return picture.getpixel((int(x * picture.width), int(y * picture.height)))


def decode_data_url(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")


def measure_difference(one, other):
    """Return the fraction of a coarse grid in which two images clearly differ."""
    grid = (48, 48)
    gap = ImageChops.difference(*(each.convert("L").resize(grid, Image.Resampling.BILINEAR) for each in (one, other)))
    return sum(gap.histogram()[12:]) / (grid[0] * grid[1])
