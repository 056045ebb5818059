from functools import partial

import pytest

from simmux_daemon.screen.pipeline.timeouts import ScreenTimeouts
from simmux_daemon.screen.screen import Screen
from tests.harness import serve_in_process
from tests.screen.scripted_host import ScriptedHost

TEST_TIMEOUTS = {"linger": 0.1, "still": 0.1, "fragment": 0.02, "viewer_lag": 60.0, "recording_keyframe": 60.0}


@pytest.fixture
def timeouts(request):
    """Override fields with `@pytest.mark.parametrize("timeouts", [{...}], indirect=True)`."""
    return ScreenTimeouts(**TEST_TIMEOUTS | getattr(request, "param", {}))


@pytest.fixture
def host():
    return ScriptedHost()


@pytest.fixture
def source(host):
    return host.sources["a"]


@pytest.fixture
def sink(host):
    return host.sinks["a"]


@pytest.fixture
async def daemon(tmp_path, host, timeouts, monkeypatch):
    monkeypatch.setattr("simmux_daemon.app.Screen", partial(Screen, timeouts=timeouts))
    async with serve_in_process(tmp_path / "home", scripted=host) as daemon:
        yield daemon


@pytest.fixture
async def client(daemon):
    async with daemon.create_async_client() as client:
        yield client
