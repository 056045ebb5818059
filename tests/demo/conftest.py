import aiohttp
import pytest

from tests.fakes.demo_hub import start_demo_hub


@pytest.fixture(scope="session")
def shared_demo():
    with start_demo_hub("--max-dimension", "640", "--keyframe-cool-down", "0.2", "--clipboard-command") as hub:
        yield hub


@pytest.fixture
def hub(shared_demo):
    for phone in ("iphone", "pixel", "webrtc"):
        shared_demo.reset(phone)
    return shared_demo


@pytest.fixture
async def http(hub):
    async with aiohttp.ClientSession(hub.url, headers=hub.headers) as session:
        yield session
