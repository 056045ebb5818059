import asyncio

import pytest

from simmux.errors import SimmuxError
from simmux.v1 import device_pb2, host_pb2
from simmux.v1.device_pb2 import Device, DeviceState
from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope
from simmux_daemon.auth.caller import Caller
from simmux_daemon.device.lookup import find_device
from simmux_daemon.fleet.claims import Claims
from tests.fakes.host import OFF, RUNNING, FakeHost, make_device
from tests.harness import serve_in_process, wait_until_async

DEVICES = [
    make_device("mac/AAAA-1111", "iPhone 17", host="mac"),
    make_device("mac/BBBB-2222", "iPhone 17 Pro", OFF, host="mac"),
    make_device("mac/CCCC-3333", "iPad", OFF, host="mac"),
    make_device("pc/Pixel_9", "Pixel_9", host="pc"),
    make_device("lab/mini/DDDD-4444", "Zoë", OFF, host="lab"),
]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("mac/BBBB-2222", "mac/BBBB-2222"),
        ("bbbb", "mac/BBBB-2222"),
        ("IPHONE 17 pro", "mac/BBBB-2222"),
        ("iphone", "mac/AAAA-1111"),
        ("mac/ipad", "mac/CCCC-3333"),
        (" pixel ", "pc/Pixel_9"),
        ("dddd", "lab/mini/DDDD-4444"),
        ("lab/mini/zoe\u0308", "lab/mini/DDDD-4444"),
    ],
)
def test_unique_name_or_prefix_finds_device(query, name):
    assert find_device(DEVICES, query, ()).name == name


@pytest.mark.parametrize("query", ["mini/dddd", "MINI/DDDD-4444", "mini"])
def test_local_host_name_never_matches_peer_host(query):
    assert find_device(DEVICES, query, ["mac", "pc", "lab"]).name == "lab/mini/DDDD-4444"
    with pytest.raises(SimmuxError, match="No device is named"):
        find_device(DEVICES, query, ["mac", "pc", "lab", "Mini"])


def test_empty_query_selects_the_only_running_device():
    assert find_device(DEVICES[:3], "", ()).name == "mac/AAAA-1111"
    with pytest.raises(SimmuxError, match=r"2 devices are running:\n.*AAAA.*\n.*Pixel_9"):
        find_device(DEVICES, "", ())
    with pytest.raises(SimmuxError, match="No device is running"):
        find_device(DEVICES[1:2], "", ())


async def test_concurrent_boots_share_one_boot_and_report_each_state(tmp_path):
    fake_host = FakeHost(make_device("a", state=OFF))
    fake_host.may_finish_boot.clear()
    async with (
        serve_in_process(tmp_path, fake=fake_host) as daemon,
        daemon.create_async_client() as client,
        client.stream(client.device_service.WatchDevices(device_pb2.WatchDevicesRequest())) as listings,
    ):
        assert (await anext(listings)).devices[0].state == OFF
        steps = []
        boots = asyncio.gather(*(client.boot("a", on_progress=steps.append) for _ in range(2)))
        assert (await anext(listings)).devices[0].state == DeviceState.DEVICE_STATE_BOOTING
        fake_host.may_finish_boot.set()
        assert [(booted.name, booted.state) for booted in await boots] == [("fake/a", RUNNING)] * 2
        assert ([step.message for step in steps], fake_host.boot_count) == (["Warming up"], 1)
        assert (await anext(listings)).devices[0].state == RUNNING
        await client.shutdown("a")
        await client.shutdown("a")
        assert (await anext(listings)).devices[0].state == OFF


async def test_failed_host_reports_cause_and_recovers_independently(tmp_path):
    flaky = FakeHost(make_device("same"))
    async with (
        serve_in_process(tmp_path, flaky=flaky, healthy=FakeHost(make_device("same"))) as daemon,
        daemon.create_async_client() as client,
    ):
        flaky.disconnected.set()
        await wait_until_async(daemon.fleet.list_problems)
        listing = await client.device_service.ListDevices(device_pb2.ListDevicesRequest())
        assert [device.state for device in listing.devices] == [DeviceState.DEVICE_STATE_UNREACHABLE, RUNNING]
        assert [(problem.host, problem.error.remedy) for problem in listing.problems] == [("flaky", "Plug it in.")]
        with pytest.raises(SimmuxError, match="The cable is out"):
            await client.shutdown("flaky/same")
        probed = await client.host_service.ProbeHost(host_pb2.ProbeHostRequest(name="FLAKY"))
        assert probed.checks[-1].error.reason == Reason.REASON_HOST_UNAVAILABLE
        flaky.disconnected.clear()
        await wait_until_async(lambda: not daemon.fleet.list_problems())
        assert [device.state for device in await client.devices()] == [RUNNING, RUNNING]


async def test_agent_boots_billed_device_only_if_host_allows(tmp_path):
    fake_host = FakeHost(make_device("a", state=OFF, billed=True))
    async with serve_in_process(tmp_path, fake=fake_host) as daemon, daemon.create_async_client("agent") as agent:
        with pytest.raises(SimmuxError, match="agents_may_rent") as caught:
            await agent.boot("a")
        assert (caught.value.reason, fake_host.boot_count) == (Reason.REASON_PERMISSION_DENIED, 0)
        fake_host.agents_may_rent = True
        assert (await agent.boot("a")).state == RUNNING


async def test_claim_blocks_other_agents_shutdown_and_ends_with_device(tmp_path):
    async with (
        serve_in_process(tmp_path, fake=FakeHost(make_device("a"))) as daemon,
        daemon.create_async_client("agent", "Zoë") as agent,
    ):
        daemon.fleet.claims.claim("fake/a", Caller("ci", Scope.SCOPE_AGENT))
        assert (await agent.devices())[0].holder == "ci"
        with pytest.raises(SimmuxError) as caught:
            await agent.shutdown("a")
        assert caught.value.metadata == {"holder": "ci"}
        async with daemon.create_async_client("control") as user:
            await user.shutdown("a")
        assert (await agent.devices())[0].holder == ""


async def test_claim_expires_when_idle_but_not_during_verb():
    claims = Claims(lambda: None, idle_seconds=0.01)
    with claims.hold_claim("busy", Caller("a", Scope.SCOPE_AGENT)):
        claims.claim("idle", Caller("b", Scope.SCOPE_AGENT))
        await wait_until_async(lambda: not claims.get_holder("idle"))
        assert claims.get_holder("busy") == "a"
    await wait_until_async(lambda: not claims.get_holder("busy"))


def test_physical_phone_is_selected_only_by_name_or_as_the_only_device():
    phone = Device(name="local/R5CT", host="local", display_name="Pixel 8", state=RUNNING, physical=True)
    emulator = Device(name="local/Pixel_9", host="local", display_name="Pixel_9", state=RUNNING)
    assert find_device([phone], "", ()) == phone
    assert find_device([phone, emulator], "", ()) == find_device([phone, emulator], "pixel", ()) == emulator
    emulator.state = DeviceState.DEVICE_STATE_OFF
    assert find_device([phone, emulator], "pixel 8", ()) == phone
    for query, expected_message in (("", "not selected by default"), ("pixel", "matches 2 devices")):
        with pytest.raises(SimmuxError, match=expected_message):
            find_device([phone, emulator], query, ())
