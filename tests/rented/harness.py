"""Rental hosts that use the fake services, in a daemon or on their own."""

import json
import time
from contextlib import asynccontextmanager

import pytest
import tomlkit

from simmux.errors import SimmuxError
from simmux_daemon.fleet.host_supervisor import HostSupervisor
from simmux_daemon.hosts import eas, simlock
from simmux_daemon.hosts.base import HostContext
from simmux_daemon.hosts.rental.host import PollIntervals
from tests.fakes import eas as fake_expo
from tests.fakes import simlock as fake_simlock
from tests.harness import Daemon, wait_until_async

SHORT_INTERVALS = PollIntervals(rental=0.05, pools=60)
# Every secret of the fakes contains this.
CANARY = "canary"


def build_eas_table(expo, **settings):
    table = {"api_url": expo.url, "project_id": fake_expo.PROJECT, "token": fake_expo.TOKEN, **settings}
    return {key: value for key, value in table.items() if value is not None}


def build_simlock_table(service, **settings):
    table = {"url": service.url, "token": fake_simlock.TOKEN, **settings}
    return {key: value for key, value in table.items() if value is not None}


def format_config(**hosts):
    """Each host's name must start with its kind."""
    return tomlkit.dumps({"hosts": {name: {"kind": name.split("_")[0], **table} for name, table in hosts.items()}})


def create_daemon(home, env=None, **hosts):
    return Daemon(home, config=format_config(**hosts), env={"HOME": str(home), **(env or {})})


def read_ledger(home):
    path = home / "ledger.json"
    return json.loads(path.read_text())["entries"] if path.exists() else []


@asynccontextmanager
async def supervise_host(host):
    """Run `host` as the fleet does, and yield its supervisor after the first report or failure."""
    supervisor = HostSupervisor(host.name, host.kind, lambda: None)
    supervisor.start(host)
    try:
        await wait_until_async(lambda: supervisor.devices or supervisor.problem)
        yield supervisor
    finally:
        await supervisor.stop()


def supervise_eas_host(home, expo, name="eas", **settings):
    return supervise_host(
        eas.EasHost(
            HostContext(name, home, "", set), eas.Settings(**build_eas_table(expo, **settings)), SHORT_INTERVALS
        )
    )


def supervise_simlock_host(home, service, intervals=SHORT_INTERVALS, **settings):
    table = simlock.Settings(**build_simlock_table(service, **settings))
    return supervise_host(simlock.SimlockHost(HostContext("simlock", home, "", set), table, intervals))


async def boot_pool(supervisor, pool="ios", model=""):
    return await supervisor.host.boot(pool, model, lambda step: None)


async def expect_safe_error(awaitable):
    with pytest.raises(SimmuxError) as caught:
        await awaitable
    assert CANARY not in str(caught.value.to_proto())
    return caught.value


def list_rented(supervisor):
    return [device for device in supervisor.devices if not device.pool]


def advance_wall_clock(monkeypatch, seconds):
    """Simulate system sleep: the monotonic clock does not advance."""
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)
