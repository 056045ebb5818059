import asyncio
import re
import time

import pytest

from simmux import Client
from simmux.v1.auth_pb2 import CreateTokenRequest
from simmux.v1.device_pb2 import Capability, Device, DeviceState, Platform, Progress
from simmux.v1.options_pb2 import SCOPE_ADMIN
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.base import Host
from tests.automation.agent import Agent, expect_error
from tests.automation.harness import run_threaded_daemon
from tests.harness import Daemon, wait_until


def test_claim_blocks_other_agents_but_allows_reads(phone, create_caller):
    first = phone("pixel", "notes", "agent", "first")
    second, viewer = create_caller("pixel", "agent", "second"), create_caller("pixel", "view")
    note = first.find_uid("note")
    first.Key(action="hide")
    for verb in (lambda: second.tap("id:note"), second.DeviceOpen, second.DeviceClose):
        with expect_error("DEVICE_CLAIMED", "first (owner) is driving"):
            verb()
    for verb in (lambda: viewer.tap("id:note"), second.TakeOver):
        with expect_error("PERMISSION_DENIED"):
            verb()
    for watcher in (second, viewer):
        assert watcher.Snapshot(elements=True, all=True).elements and watcher.Screenshot(scale=64).picture.data
        assert watcher.Measure(uid=note).element.identifier == "note" and watcher.Wait(target="id:note").text
    assert first.get_inputs() == []
    assert first.Tap(target=note).changed
    first.DeviceClose()
    assert "yours to drive" in second.DeviceOpen().text


@pytest.mark.parametrize("verb", ["Wait", "Run"])
def test_takeover_interrupts_agent_immediately(harness, phone, create_caller, run_in_background, verb):
    agent, user = phone("iphone", scope="agent", actor="bot"), create_caller("iphone", "control", "Zoë")
    agent.DeviceOpen()
    read_count, wait = harness.script.read_count, {"target": "Never", "timeout": 600}
    fields = wait if verb == "Wait" else {"steps": [{"wait": True, **wait}, {"tap": "id:guest"}]}
    waiting = run_in_background(getattr(agent, verb), **fields)
    wait_until(lambda: harness.script.read_count > read_count)
    assert user.get_snapshot_text()
    assert user.TakeOver().text == "Took the device over from bot (owner)."
    with expect_error("DEVICE_CLAIMED", "A user, Zoë (owner), took over"):
        waiting.result()
    with expect_error("DEVICE_CLAIMED"):
        agent.tap("id:guest")
    assert agent.get_inputs() == []
    user.HandBack()
    assert agent.Key(action="hide").text


def test_verbs_are_serialized_per_device(harness, phone, create_caller, run_in_background):
    blocked, other = phone("pixel", "silent"), phone("iphone", "notes")
    read_count = harness.script.read_count
    batch = run_in_background(blocked.Run, steps=[{"wait": "Count 1", "timeout": 60}])
    wait_until(lambda: harness.script.read_count > read_count)
    queued = run_in_background(create_caller("pixel", actor="next").tap, "id:back")
    assert other.Tap(target="id:note").changed
    assert blocked.get_inputs() == [] and not queued.done()
    blocked.hub.change_tree("pixel")
    assert "Ran 1 step." in batch.result().text and queued.result().startswith("Tapped")


def test_agent_device_access_requires_owner(harness, phone):
    owner = phone("pixel")
    token = owner.client.auth_service.CreateToken(CreateTokenRequest(name="remote", scope=SCOPE_ADMIN)).secret
    with Client(harness.address, token) as client, expect_error("PERMISSION_DENIED", "own user"):
        Agent(client, owner.device).GetAgentDeviceAccess()
    with expect_error("UNSUPPORTED", "no agent-device"):
        owner.GetAgentDeviceAccess()


def test_shutdown_ends_wait_and_open_reboots_device(harness, phone, create_caller, run_in_background):
    agent, read_count = phone("iphone", scope="agent", actor="bot"), harness.script.read_count
    waiting = run_in_background(agent.Wait, target="Never", timeout=600)
    wait_until(lambda: harness.script.read_count > read_count + 2)
    create_caller("iphone").client.shutdown(agent.device)
    with expect_error("DEVICE_NOT_RUNNING"):
        waiting.result()
    assert agent.DeviceOpen().device.holder == "bot (owner)"
    assert not agent.DeviceClose().stopped and agent.get_state()["booted"]


class NullConnection:
    async def close(self):
        pass


class FakeSession:
    platform, target, name = Platform.PLATFORM_IOS, "UDID", "session"


class FakePoolHost(Host):
    agents_may_rent = True

    def __init__(self):
        self.rented = []

    def _report_devices(self):
        power = {"billed": True, "capabilities": [Capability.CAPABILITY_POWER], "platform": Platform.PLATFORM_IOS}
        lease = {"start_time": {"seconds": int(time.time())}, "expire_time": {"seconds": int(time.time()) + 1800}}
        rented = (Device(name=name, state=DeviceState.DEVICE_STATE_RUNNING, **power, **lease) for name in self.rented)
        self._report([Device(name="ios", pool=True, state=DeviceState.DEVICE_STATE_OFF, **power), *rented])

    async def run(self, report):
        self._report = report
        self._report_devices()
        await asyncio.Future()

    async def boot(self, device_id, model, on_progress):
        on_progress(Progress(message="Renting"))
        self.rented.append(f"lease-{model}")
        self._report_devices()
        return self.rented[-1]

    async def shutdown(self, device_id):
        self.rented.remove(device_id)
        self._report_devices()

    def create_backend(self, device_id):
        return DeviceBackend(NullConnection(), NullConnection())

    def get_agent_device_session(self, device_id):
        return FakeSession()


@pytest.fixture(scope="module")
def remote_daemon(tmp_path_factory):
    pool = FakePoolHost()
    with run_threaded_daemon(tmp_path_factory.mktemp("far"), pool=pool) as daemon:
        daemon.pool = pool
        yield daemon


def test_close_stops_only_devices_the_caller_started(remote_daemon):
    with remote_daemon.create_client() as user, remote_daemon.create_client("agent", "bot") as client:
        agent = Agent(client, user.boot("pool/ios", model="theirs").name)
        with expect_error("PERMISSION_DENIED", "do not hold"):
            agent.GetAgentDeviceAccess()
        agent.DeviceOpen()
        assert agent.GetAgentDeviceAccess().base_url.startswith("http://127.0.0.1:")
        assert not agent.DeviceClose().stopped
        assert remote_daemon.pool.rented == ["lease-theirs"]
        user.shutdown(agent.device)


def test_peer_pool_device_opens_and_closes(remote_daemon, tmp_path):
    address, token = remote_daemon.address, remote_daemon.token
    config = f'[hosts.mac]\nkind = "peer"\naddress = "{address}"\ntoken = "{token}"\nagents_may_rent = true'
    with Daemon(tmp_path, config) as local_daemon, local_daemon.create_client("agent", "bot") as client:
        agent = Agent(client, "mac/pool/ios")
        opened = agent.DeviceOpen(model="mine")
        assert agent.streamed[0].progress.message == "Renting"
        assert opened.device.name == "mac/pool/lease-mine" and "Opened mac/pool/lease-mine" in opened.text
        assert re.search(r"It costs money until you close it. \d min used, \d\d min left.", opened.text)
        agent.device = opened.device.name
        assert agent.DeviceClose().stopped
        assert remote_daemon.pool.rented == []
