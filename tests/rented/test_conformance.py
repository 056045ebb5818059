"""The host conformance suite on rented devices, through a real daemon."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.agents.scenario import run_scenario
from tests.fakes.eas import start_fake_expo
from tests.fakes.simlock import start_fake_simlock
from tests.hosts.conformance import Conformance, Phone
from tests.rented.harness import CANARY, build_eas_table, build_simlock_table, create_daemon, read_ledger

POOLS = ("eas/ios", "eas/android", "simlock/ios", "simlock/android")


@pytest.fixture(scope="module")
def services():
    with start_fake_expo() as expo, start_fake_simlock() as simlock:
        yield expo, simlock


@pytest.fixture(scope="module")
def daemon(services, tmp_path_factory):
    expo, simlock = services
    home = tmp_path_factory.mktemp("rented")
    hosts = {
        "eas": build_eas_table(expo, max_sessions=4, agents_may_rent=True),
        "simlock": build_simlock_table(simlock, max_leases=4),
    }
    with create_daemon(home, **hosts) as daemon:
        yield daemon
    assert not (expo.live_sessions or simlock.live_leases or read_ledger(home))
    assert CANARY not in daemon.read_log()
    assert "Traceback" not in daemon.read_log() and "Unclosed" not in daemon.read_log()


@pytest.fixture(scope="module", autouse=True)
def jobs(daemon):
    """The jobs mostly wait for screens to settle, so they run alongside the other tests, on separate devices."""
    with ThreadPoolExecutor(len(POOLS)) as threads:
        yield {
            pool: threads.submit(asyncio.run, run_scenario(daemon, pool, via, android="android" in pool))
            for pool, via in zip(POOLS, ("mcp", "cli", "cli", "mcp"), strict=True)
        }


@pytest.fixture(scope="module", params=POOLS)
def bootable_device(request):
    return request.param


@pytest.fixture(scope="module")
def device(daemon, bootable_device):
    with daemon.create_client() as client:
        name = client.boot(bootable_device).name
        yield name
        client.shutdown(name)


@pytest.fixture
def phone(services, device):
    expo, simlock = services
    worker = expo.get_session(device).tunnel.worker if device.startswith("eas") else simlock.get_lease(device).worker
    return Phone(worker.hub, worker.id)


class TestRented(Conformance):
    pass


@pytest.mark.parametrize("pool", POOLS)
def test_agent_rents_uses_and_releases_device(jobs, services, pool):
    transcript = "\n".join(jobs[pool].result())
    device = re.search(r"Opened \w+/([\w-]+):", transcript)[1]
    assert device not in [rental.id for rental in (*services[0].live_sessions, *services[1].live_leases)]
    assert CANARY not in transcript
