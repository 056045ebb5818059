"""Devices inside other origins' pages."""

import json
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.fakes.demo_hub import IPHONE
from tests.harness import DEFAULT_TIMEOUT, ROOT, build_environment
from tests.web.browser import Screen, create_panel_url


@pytest.fixture
def site(tmp_path):
    """The port of a server of `tmp_path`. The daemon allows it as `localhost`, and under no other name."""
    (tmp_path / "dist").symlink_to(ROOT / "examples/vscode/dist")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture
def web_view(page, daemon, node, tmp_path):
    def show(origin):
        command = [node, ROOT / "tests/web/vscode_host.js", origin]
        view = json.loads(subprocess.check_output(command, env=build_environment(daemon.home), timeout=DEFAULT_TIMEOUT))
        assert daemon.token not in str(view)
        (tmp_path / "index.html").write_text(view["html"])
        reply = f"window.postMessage({json.dumps(view['message'])}, '*')"
        page.add_init_script(f"window.acquireVsCodeApi = () => ({{ postMessage: () => {reply} }})")
        page.goto(origin)
        return Screen(page)

    return show


def test_vs_code_page_plays_and_takes_a_tap(hub, site, web_view):
    hub.reset(IPHONE)
    screen = web_view(f"http://localhost:{site}").wait_until_interactive()
    screen.click(*hub.get_center(IPHONE, "guest"))
    hub.wait_for_state(IPHONE, screen="menu")


def test_disallowed_origin_gets_a_configuration_hint(site, web_view):
    screen = web_view(f"http://127.0.0.1:{site}")
    expect(screen.element.get_by_role("status")).to_contain_text("allowed_origins")
    assert screen.get_size() == (0, 0)


def test_embedded_view_signs_in_inside_a_cross_site_frame(page, daemon, site, tmp_path):
    link = create_panel_url(daemon, f"device=demo/{IPHONE}&embed")
    (tmp_path / "index.html").write_text(f'<iframe width="300" height="600" src="{link}"></iframe>')
    page.goto(f"http://localhost:{site}")
    Screen(page, page.frame_locator("iframe").locator("simmux-device")).wait_until_interactive()
