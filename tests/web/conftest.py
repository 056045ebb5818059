import subprocess

import pytest
from filelock import FileLock

from tests.fakes.demo_hub import DemoHub
from tests.harness import DEFAULT_TIMEOUT, ROOT, Daemon, install_npm_packages, require_tool, wait_until
from tests.web.browser import Screen, create_panel_url, launch_chromium

CONFIG = """
[daemon]
allowed_origins = ["http://localhost:*"]
allowed_hosts = ["plain.test"]
[hosts.demo]
kind = "demo"
max_dimension = 640
keyframe_cool_down = 0.1
clipboard_command = true
"""


# Not session-scoped: while synchronous Playwright is open, no other test can run an event loop.
@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test on an uncaught exception or a content security policy violation."""
    page_errors = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(DEFAULT_TIMEOUT * 1000)
        page = context.new_page()
        page.on("pageerror", lambda error: page_errors.append(error))
        page.on(
            "console", lambda message: "Content Security Policy" in message.text and page_errors.append(message.text)
        )
        yield page
    assert not page_errors


@pytest.fixture(scope="session")
def node():
    """Node, with the TypeScript client and the VS Code example built."""
    install_npm_packages(ROOT)
    with FileLock(ROOT / ".tools/npm.lock"):
        command = [require_tool("npm"), "run", "build", "-w", "simmux", "-w", "simmux-vscode-example"]
        subprocess.run(command, cwd=ROOT, check=True, timeout=170)
    return require_tool("node")


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("viewer"), CONFIG) as daemon, daemon.create_client() as daemon.owner:
        wait_until(daemon.owner.devices)
        yield daemon


@pytest.fixture
def hub(daemon):
    return DemoHub.find_under(daemon.home)


@pytest.fixture
def show(page, daemon, hub):
    def show(phone, screen="sign-in", host="127.0.0.1"):
        hub.reset(phone, screen)
        page.goto(create_panel_url(daemon, f"device=demo/{phone}", host=host))
        return Screen(page).wait_until_interactive()

    return show


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")
