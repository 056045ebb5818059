"""The scenario through the official MCP client and the CLI, on each demo phone and through a peer."""

import asyncio

import pytest

from tests.agents.conftest import SMALL_DEMO
from tests.agents.scenario import run_scenario
from tests.fakes.demo_hub import DemoHub
from tests.harness import Daemon, wait_until

JOBS = [
    ("mcp", "direct", "iPhone Demo"),
    ("mcp", "direct", "Pixel_Demo"),
    ("mcp", "direct", "WebRTC Demo"),
    ("mcp", "peer", "iPhone Demo 3"),
    ("cli", "direct", "iPhone Demo 2"),
    ("cli", "direct", "Pixel_Demo_2"),
    ("cli", "direct", "WebRTC Demo 2"),
    ("cli", "peer", "Pixel_Demo_3"),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Each scenario's error, or its phone's final state. They run concurrently, since they mostly wait."""
    with Daemon(tmp_path_factory.mktemp("far"), config=f'{SMALL_DEMO}phones = "iphone:3,pixel:3,webrtc:2"') as far:
        peer = f'[hosts.far]\nkind = "peer"\naddress = "{far.address}"\ntoken = "{far.derive_token("control")}"\n'
        with Daemon(tmp_path_factory.mktemp("near"), config=peer) as near, near.create_client() as client:
            ids = {device.display_name: device.name.rpartition("/")[2] for device in wait_until(client.devices)}

            async def run_one_scenario(via, route, phone):
                daemon = near if route == "peer" else far
                await run_scenario(daemon, phone, via, android="Pixel" in phone, other_homes=[far.home])
                return DemoHub.find_under(far.home).get_state(ids[phone])

            async def run_all_scenarios():
                return await asyncio.gather(*(run_one_scenario(*each) for each in JOBS), return_exceptions=True)

            return dict(zip(JOBS, asyncio.run(run_all_scenarios()), strict=True))


@pytest.mark.timeout(400)
@pytest.mark.parametrize("scenario", JOBS, ids="-".join)
def test_scenario_succeeds_without_leaking_the_secret(results, scenario):
    if isinstance(state := results[scenario], BaseException):
        raise state
    assert (state["screen"], state["fingers"]) == ("detail", 0)
