import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from simmux_daemon.automation.state.timeouts import AutomationTimeouts
from tests.automation.agent import Agent
from tests.automation.harness import ScriptedDemo, run_threaded_daemon
from tests.fakes.demo_hub import IPHONE, PIXEL, WEBRTC, DemoHub

DEVICES = {"iphone": f"demo/{IPHONE}", "pixel": f"demo/{PIXEL}", "webrtc": f"demo/{WEBRTC}"}


class Phone(Agent):
    """An agent that can also read the demo phone's state and received input."""

    def __init__(self, client, hub, name):
        super().__init__(client, DEVICES[name])
        self.hub, self.name = hub, name

    def get_state(self):
        return self.hub.get_state(self.name)

    def get_inputs(self):
        return self.hub.get_inputs(self.name)


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    home = tmp_path_factory.mktemp("harness")
    host = ScriptedDemo(home / "demo", "--max-dimension=640", "--keyframe-cool-down=0.1", "--clipboard-command")
    with run_threaded_daemon(home, demo=host) as daemon:
        daemon.script, daemon.hub = host.script, DemoHub.find_under(home)
        yield daemon


@pytest.fixture
def create_caller(harness):
    """A factory of callers that leaves the phone's state unchanged."""
    # CPU load must not make a source count as slow.
    harness.timeouts.slow_read = math.inf
    # The demo responds immediately, and the tree covers for a late frame. See `default_settle_timeouts`.
    harness.timeouts.reaction, harness.timeouts.stable_period = 0.15, 0.03
    with ExitStack() as clients:
        yield lambda name, scope=None, actor="": Phone(
            clients.enter_context(harness.create_client(scope, actor)), harness.hub, name
        )
    harness.script.delay, harness.script.tree = 0, None


@pytest.fixture
def default_settle_timeouts(harness, create_caller):
    """For tests of frame comparison: settling must outlast the demo's touch indicator."""
    harness.timeouts.reaction, harness.timeouts.stable_period = (
        AutomationTimeouts.reaction,
        AutomationTimeouts.stable_period,
    )


@pytest.fixture
def phone(harness, create_caller):
    """A factory of callers for a phone that is unclaimed, reset, and on `screen`."""

    def prepare_phone(name, screen="sign-in", scope=None, actor=""):
        user = create_caller(name)
        user.HandBack()
        if user.get_state()["orientation"] != "portrait":
            user.Settings(key="orientation", value="portrait")
        harness.hub.reset(name, screen)
        user.Wait(target=f"screen:{screen}", timeout=30)
        return create_caller(name, scope, actor)

    return prepare_phone


@pytest.fixture
def run_in_background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit


@pytest.fixture(params=["iphone", "pixel"])
def platform(request):
    return request.param
