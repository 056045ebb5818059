"""The panel's video and input, in Chromium, on the demo phones."""

import base64
import io
import re

import av
import pytest
from PIL import Image
from playwright.sync_api import expect

from simmux.v1.screen_pb2 import ListFeedsRequest, ScreenshotRequest
from tests.fakes.demo_hub import IPHONE, PIXEL, WEBRTC, DemoHub
from tests.harness import Daemon, wait_until
from tests.web.browser import Screen, create_panel_url, decode_data_url, measure_difference

SAME = 0.02
PLAY_TO_THE_END = """async (mp4) => {
  const video = Object.assign(document.createElement("video"), { src: `data:video/mp4;base64,${mp4}`, muted: true });
  await new Promise((ended, failed) => Object.assign(video, { onended: ended, onerror: failed }).play());
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
  canvas.getContext("2d").drawImage(video, 0, 0);
  return canvas.toDataURL();
}"""


def is_accent(colour):
    red, green, blue = colour
    return blue > 180 and blue - max(red, green) > 60


def get_feed(daemon, phone):
    feeds = daemon.owner.screen_service.ListFeeds(ListFeedsRequest()).feeds
    return next(get_feed for get_feed in feeds if get_feed.device == f"demo/{phone}")


def capture_screenshot(daemon, phone):
    request = ScreenshotRequest(device=f"demo/{phone}", max_edge=320)
    return Image.open(io.BytesIO(daemon.owner.screen_service.Screenshot(request).data))


def start_recording(page):
    page.get_by_role("button", name="Record").click()
    stop = page.get_by_role("button", name="Stop recording")
    expect(stop).to_have_text(re.compile(r"\d:\d\d"))
    return stop


def list_touches(hub, phone):
    return [each for each in hub.get_inputs(phone) if each["kind"] == "touch"]


@pytest.mark.parametrize("host", ["127.0.0.1", "plain.test"], ids=["WebCodecs", "JPEG"])
@pytest.mark.parametrize("phone", [IPHONE, PIXEL, WEBRTC], ids=["iphone", "pixel", "webrtc"])
def test_sign_in_rotation_and_scrolling_work(page, daemon, hub, show, phone, host):
    def get_sign_in_button_colour():
        x, y = hub.get_center(phone, "sign-in")
        return screen.get_colour(x - 0.15, y)

    def matches_device_screen():
        return measure_difference(screen.get_image(), capture_screenshot(daemon, phone)) < SAME

    screen = show(phone, host=host)
    has_web_codecs = page.evaluate("'VideoDecoder' in window")
    assert (has_web_codecs, screen.get_codec()[:4]) == ((False, "jpeg") if host == "plain.test" else (True, "avc1"))
    wait_until(lambda: not is_accent(get_sign_in_button_colour()) and matches_device_screen())

    for field, text in (("email", "Ada@example.con"), ("password", "p4ss word")):
        screen.click(*hub.get_center(phone, field))
        page.keyboard.type(text)
        page.keyboard.press("Backspace")
        page.keyboard.type("m")
    page.keyboard.press("Escape")
    wait_until(
        lambda: hub.get_state(phone)["focus"] is None and hub.get_state(phone)["fields"].get("password") == "p4ss worm"
    )
    assert hub.get_state(phone)["fields"]["email"] == "Ada@example.com"
    wait_until(lambda: is_accent(get_sign_in_button_colour()))

    page.get_by_role("button", name="Rotate").click()
    wait_until(
        lambda: (
            screen.get_size()[0] > screen.get_size()[1]
            and is_accent(get_sign_in_button_colour())
            and matches_device_screen()
        )
    )
    screen.click(*hub.get_center(phone, "sign-in"))
    hub.wait_for_state(phone, screen="menu")
    page.get_by_role("button", name="Rotate").click()
    wait_until(
        lambda: screen.get_size()[0] < screen.get_size()[1] and hub.get_state(phone)["orientation"] == "portrait"
    )

    screen.click(*hub.get_center(phone, "open-list"))
    hub.wait_for_state(phone, screen="list")
    wait_until(matches_device_screen)
    top = screen.get_image()
    screen.drag((0.5, 0.8), (0.5, 0.45))
    dragged = wait_until(lambda: hub.wait_for_state(phone, fingers=0)["scroll"])
    page.mouse.wheel(0, 100)
    wait_until(lambda: hub.get_state(phone)["scroll"] > dragged)
    wait_until(lambda: measure_difference(screen.get_image(), top) > SAME and matches_device_screen())


def test_every_orientation_is_upright(page, daemon, hub, show):
    screen = show(IPHONE, "menu")
    seen = ["portrait"]
    for _ in range(3):
        turn = screen.element.evaluate("element => element.format.orientation")
        page.get_by_role("button", name="More").click()
        page.get_by_role("button", name="Turn clockwise").click()
        wait_until(lambda turn=turn: screen.element.evaluate("element => element.format.orientation") != turn)
        seen.append(hub.get_state(IPHONE)["orientation"])
        wait_until(lambda: measure_difference(screen.get_image(), capture_screenshot(daemon, IPHONE)) < SAME)
    assert len(set(seen)) == 4


def test_alt_drag_and_two_fingers_pinch(page, hub, show):
    screen = show(PIXEL, "pinch")
    page.keyboard.down("Alt")
    screen.drag((0.4, 0.45), (0.2, 0.35))
    page.keyboard.up("Alt")
    zoomed = wait_until(lambda: (zoom := hub.wait_for_state(PIXEL, fingers=0)["zoom"]) > 1.5 and zoom)

    touchscreen = page.context.new_cdp_session(page)
    for kind, spread in (("touchStart", 0.3), ("touchMove", 0.2), ("touchMove", 0.1), ("touchEnd", None)):
        points = [screen.get_point(0.5 + side * spread, 0.5) for side in (-1, 1)] if spread else []
        fingers = [{"id": finger, "x": x, "y": y} for finger, (x, y) in enumerate(points)]
        touchscreen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    wait_until(lambda: hub.wait_for_state(PIXEL, fingers=0)["zoom"] < zoomed * 0.6)


def test_drag_off_screen_releases_and_edge_swipe_goes_back(hub, show):
    screen = show(IPHONE, "list")
    screen.drag((0.01, 0.5), (1.3, 0.5))
    hub.wait_for_state(IPHONE, screen="menu", fingers=0)
    assert list_touches(hub, IPHONE)[-1]["x"] == pytest.approx(1, abs=0.01)


def test_touch_is_released_when_its_tab_closes(page, hub, show):
    page.mouse.move(*show(PIXEL, "pinch").get_point(0.5, 0.5))
    page.mouse.down()
    hub.wait_for_state(PIXEL, fingers=1)
    page.close()
    hub.wait_for_state(PIXEL, fingers=0)


def test_paste_composition_and_keyboard_focus_reach_the_device(page, hub, show):
    screen = show(IPHONE, "notes")
    screen.click(*hub.get_center(IPHONE, "note"))
    page.keyboard.press("Shift+Escape")
    page.keyboard.type("lost")
    page.keyboard.press("Enter")
    page.context.grant_permissions(["clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('héllo\\r\\n')")
    page.keyboard.press("Control+V")
    input_method = page.context.new_cdp_session(page)
    input_method.send("Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2})
    input_method.send("Input.insertText", {"text": "你"})
    wait_until(lambda: hub.get_state(IPHONE)["fields"].get("note") == "héllo\n你")


def test_key_stays_pressed_until_release_or_blur(page, hub, show):
    show(PIXEL, "notes").click(*hub.get_center(PIXEL, "note"))
    page.keyboard.down("ArrowLeft")
    hub.wait_for_state(PIXEL, keys=["left"])
    page.keyboard.up("ArrowLeft")
    hub.wait_for_state(PIXEL, keys=[])
    for _ in range(3):
        page.keyboard.down("w")
    wait_until(lambda: hub.wait_for_state(PIXEL, keys=["w"])["fields"]["note"] == "www")
    page.get_by_role("button", name="More").focus()
    hub.wait_for_state(PIXEL, keys=[])


def test_recording_across_a_rotation_is_one_upright_file(page, daemon, show):
    screen = show(IPHONE, "list")
    stop = start_recording(page)
    expect(stop).to_be_focused()
    expect(page.get_by_role("link", name="iPhone Demo").get_by_title("Being recorded")).to_be_visible()
    page.get_by_role("button", name="Rotate").click()
    wait_until(lambda: screen.get_size()[0] > screen.get_size()[1])
    wait_until(lambda: measure_difference(screen.get_image(), capture_screenshot(daemon, IPHONE)) < SAME)
    # On a busy machine the rotated frames are delayed.
    for _ in range(2):
        expect(stop).not_to_have_text(stop.inner_text())
    with page.expect_download() as video:
        stop.click()
    landscape = screen.get_image()
    with av.open(str(video.value.path())) as recording:
        first = next(recording.decode(video=0))
    assert (first.height, first.width) == landscape.size
    page.goto("about:blank")
    last = decode_data_url(page.evaluate(PLAY_TO_THE_END, base64.b64encode(video.value.path().read_bytes()).decode()))
    assert last.size == landscape.size and measure_difference(last, landscape) < SAME


def test_toolbar_buttons_screenshot_recording_and_statistics_work(page, hub, show):
    screen = show(PIXEL, "list")
    page.get_by_role("button", name="More").click()
    page.get_by_role("button", name="Video statistics").click()
    stop = start_recording(page)
    page.get_by_role("button", name="Back").click()
    hub.wait_for_state(PIXEL, screen="menu")
    expect(page.get_by_label("Video statistics", exact=True).first).to_contain_text("Mbit/s")
    page.get_by_role("button", name="Home").click()
    hub.wait_for_state(PIXEL, screen="home")

    with page.expect_download() as still:
        page.get_by_role("button", name="Save a screenshot").click()
    assert still.value.suggested_filename.endswith(".png")
    home = Image.open(still.value.path())
    wait_until(lambda: measure_difference(home, screen.get_image()) < SAME)

    # The recording must include the period in which the screen is still.
    expect(stop).not_to_have_text(re.compile("0:0[012]"))
    with page.expect_download() as video:
        stop.click()
    with av.open(str(video.value.path())) as recording:
        pictures = [frame.to_image() for frame in recording.decode(video=0)]
        seconds = recording.duration / av.time_base
    assert seconds >= 2
    assert measure_difference(pictures[-1], home) < SAME < measure_difference(pictures[0], home)


def test_hidden_tab_pauses_and_resumes_on_the_current_frame(page, daemon, hub, show):
    def set_hidden(hidden):
        page.evaluate("value => Object.defineProperty(document, 'hidden', { value, configurable: true })", hidden)
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    screen = show(PIXEL)
    before = screen.get_image()
    set_hidden(True)
    wait_until(lambda: get_feed(daemon, PIXEL).viewers == 0)
    assert screen.get_state() == "paused"
    hub.reset(PIXEL, "list")
    set_hidden(False)
    wait_until(lambda: measure_difference(screen.get_image(), before) > SAME)
    screen.wait_until_playing()

    screen.drag((0.5, 0.8), (0.5, 0.3))
    wait_until(lambda: hub.wait_for_state(PIXEL, fingers=0)["scroll"])
    wait_until(lambda: measure_difference(screen.get_image(), capture_screenshot(daemon, PIXEL)) < SAME)
    expect(page.locator(".state")).to_have_text("still")
    late = page.context.new_page()
    late.add_init_script(
        """addEventListener("paint", ({ target }) => { window.first ??= target.canvas.toDataURL(); }, true)"""
    )
    late.goto(f"{daemon.web_url}/?device=demo/{PIXEL}&embed")
    first = decode_data_url(wait_until(lambda: late.evaluate("window.first")))
    assert measure_difference(first, screen.get_image()) < SAME
    expect(late.get_by_role("button")).to_have_count(0)


def test_browser_that_cannot_decode_the_video_falls_back_to_jpeg(page, show):
    page.add_init_script(
        """{ const { configure } = VideoDecoder.prototype;
           VideoDecoder.prototype.configure = function () { configure.call(this, { codec: "none" }); }; }"""
    )
    assert show(PIXEL).get_codec() == "jpeg"


def test_view_token_sees_no_controls(page, daemon, hub):
    hub.reset(PIXEL)
    page.goto(create_panel_url(daemon, f"device=demo/{PIXEL}", scope="view"))
    screen = Screen(page).wait_until_playing()
    screen.click(*hub.get_center(PIXEL, "guest"))
    page.get_by_role("button", name="More").click()
    for control in ("Home", "Rotate", "Shut down…", "Settings", "Apps", "Logs", "Boot Spare_Pixel", "Keep agents out"):
        expect(page.get_by_role("button", name=control, exact=True)).to_have_count(0)
    expect(page.get_by_role("button", name="Copy device name")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert not list_touches(hub, PIXEL)


def test_link_works_once_and_the_cookie_lasts_until_signing_out(page, browser, daemon):
    page.goto(daemon.web_url)
    expect(page.get_by_text("Sign in with a link")).to_be_visible()
    link = create_panel_url(daemon)
    page.goto(link)
    Screen(page).wait_until_playing()
    assert "ticket" not in page.url and page.evaluate("document.cookie") == ""
    with browser.new_context() as unauthorized_page:
        other = unauthorized_page.new_page()
        other.goto(link)
        expect(other.get_by_text("This link was used already")).to_be_visible()
    second = page.context.new_page()
    second.goto(daemon.web_url)
    second.get_by_role("button", name="Sign out").click()
    for tab in (second, page):
        expect(tab.get_by_text("Sign in with a link")).to_be_visible()
    second.goto(create_panel_url(daemon))
    page.bring_to_front()
    expect(page.get_by_role("navigation")).to_be_visible()
    Screen(page).wait_until_playing()


@pytest.mark.parametrize("is_simultaneous", [False, True])
def test_signing_out_ends_tabs_that_used_different_links(page, daemon, is_simultaneous):
    page.goto(create_panel_url(daemon))
    Screen(page).wait_until_interactive()
    if is_simultaneous:
        # Two tabs that sign in at the same moment both send no cookie.
        page.context.clear_cookies()
    second = page.context.new_page()
    second.goto(create_panel_url(daemon, scope="view"))
    second.get_by_role("button", name="Sign out").click()
    for tab in (second, page):
        expect(tab.get_by_text("Sign in with a link")).to_be_visible()
        expect(tab.locator("simmux-device")).to_have_count(0)
    wait_until(
        lambda: (
            not any(get_feed.viewers for get_feed in daemon.owner.screen_service.ListFeeds(ListFeedsRequest()).feeds)
        )
    )


def test_small_view_sharpens_when_it_is_enlarged(page, show):
    page.set_viewport_size({"width": 500, "height": 400})
    screen = show(PIXEL, "menu")
    wait_until(lambda: screen.get_size()[1] == 320)
    expect(page.locator(".state")).to_have_text("still")
    small = screen.get_image()
    page.set_viewport_size({"width": 800, "height": 800})
    wait_until(lambda: screen.get_size()[1] == 640)
    assert measure_difference(screen.get_image(), small) < SAME


def test_panel_fits_a_phone_viewport(page, hub, show):
    page.set_viewport_size({"width": 340, "height": 640})
    screen = show(IPHONE)
    devices = page.get_by_role("button", name="Show devices")
    devices.press("Enter")
    expect(page.get_by_role("link", name="All running")).to_be_focused()
    page.keyboard.press("Escape")
    expect(devices).to_be_focused()
    devices.click()
    page.get_by_role("link", name=PIXEL).click()
    expect(page.get_by_role("navigation")).to_be_hidden()
    screen.wait_until_interactive()
    for width, height in ((340, 640), (640, 320)):
        page.set_viewport_size({"width": width, "height": height})
        for each in (screen.canvas, *page.get_by_role("button").all()):
            expect(each).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="More").press("Enter")
    page.keyboard.press("ArrowUp")
    expect(page.get_by_role("button", name="Shut down…")).to_be_focused()
    expect(page.locator(":popover-open")).to_be_in_viewport(ratio=0.99)


def test_twelve_thumbnails_play_in_one_tab(page, tmp_path):
    config = "[hosts.demo]\nkind = 'demo'\nphones = 'iphone:6,pixel:6'\nmax_dimension = 720\nvideo_fps = 10"
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    with Daemon(tmp_path, config) as daemon:
        page.set_viewport_size({"width": 1400, "height": 900})
        page.goto(create_panel_url(daemon, "wall"))
        expect(page.locator("simmux-device")).to_have_count(12)
        screens = [Screen(page, each).wait_until_playing() for each in page.locator("simmux-device").all()]
        before = [screen.get_image() for screen in screens]
        assert all(screen.element.evaluate("element => element.format.height") <= 640 for screen in screens)
        for name in page.locator("simmux-device").evaluate_all("all => all.map((one) => one.getAttribute('device'))"):
            DemoHub.find_under(tmp_path).reset(name.removeprefix("demo/"), "pinch")
        for screen, picture in zip(screens, before, strict=True):
            wait_until(lambda screen=screen, picture=picture: measure_difference(screen.get_image(), picture) > SAME)
    assert len(sockets) == 1


def test_panel_reports_a_stall_and_reconnects_after_a_restart(page, tmp_path):
    with Daemon(tmp_path, "[hosts.demo]\nkind = 'demo'\nphones = 'pixel'\nmax_dimension = 320") as daemon:
        page.goto(create_panel_url(daemon, f"device=demo/{PIXEL}"))
        screen = Screen(page).wait_until_interactive()
        daemon.kill()
        expect(screen.element).to_have_attribute("state", "stalled")
        expect(screen.element.get_by_role("status")).to_contain_text("daemon")
        expect(page.get_by_text("Reconnecting…")).to_be_visible()
        daemon.args = ["--web", daemon.web_url.removeprefix("http://")]
        daemon.start()
        screen.wait_until_playing()
        expect(page.get_by_text("Reconnecting…")).to_be_hidden()
        hub = DemoHub.find_under(tmp_path)
        screen.wait_until_interactive().click(*hub.get_center(PIXEL, "guest"))
        hub.wait_for_state(PIXEL, screen="menu")
