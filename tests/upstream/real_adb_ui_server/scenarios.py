"""The UI server's client, through the real adb server, against the demo's fake. `test_ui_server.py` runs these."""

import asyncio

import pytest

from simmux_daemon.core.errors import Reason
from simmux_daemon.hosts.android.backend import create_backend
from simmux_daemon.platforms.android.adb_socket import SocketAdb
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.ui.tree import Kind, Layer, TreeFeature, walk_nodes
from simmux_daemon.upstream.ui_server import protocol, reader, session
from tests.fakes.adbd import adbd_hub, plugged_phone, real_adb_server  # noqa: F401
from tests.harness import DEFAULT_TIMEOUT, expect_error, wait_until_async


@pytest.fixture
def phone(plugged_phone):  # noqa: F811
    return plugged_phone


@pytest.fixture
def adb(phone, real_adb_server):  # noqa: F811
    return AdbClient(AdbAddress(port=real_adb_server.port)).get_device(phone.serial)


@pytest.fixture
async def tree_reader(phone, adb):
    backend = create_backend(SocketAdb(adb), load_server=None)
    yield backend.tree
    await backend.close()
    await wait_for_server_exit(phone)


async def wait_for_server_exit(phone):
    await wait_until_async(lambda: not phone.get_state()["processes"])


def count_server_starts(phone):
    return sum("simmux.UiServer" in service for service in phone.services)


async def read_source(tree_reader):
    """Return which program produced a valid tree. Only the UI server reports the status bar's content."""
    tree = await tree_reader.read(0)
    assert any(node.kind is Kind.FIELD for node in walk_nodes(tree.roots))
    return "server" if any(root.layer is Layer.SYSTEM and root.children for root in tree.roots) else "stock"


async def test_one_server_starts_on_demand_and_serves_concurrent_reads(phone, tree_reader):
    assert not phone.get_state()["processes"]
    start_count = count_server_starts(phone)
    assert await asyncio.gather(*(read_source(tree_reader) for _ in range(3))) == ["server"] * 3
    assert count_server_starts(phone) == start_count + 1


async def test_change_is_pushed_and_the_keyboard_is_reported(phone, adb, tree_reader):
    field = next(node for node in walk_nodes((await tree_reader.read(0)).roots) if node.kind is Kind.FIELD)
    change = asyncio.create_task(tree_reader.changes.wait())
    scale = int((await adb.run_shell("wm density")).text.split()[-1]) / 160
    await adb.run_shell(f"input tap {(field.rect.x + 5) * scale:.0f} {(field.rect.y + 5) * scale:.0f}")
    await asyncio.wait_for(change, DEFAULT_TIMEOUT)
    tree = await tree_reader.read(0)
    assert TreeFeature.KEYBOARD in tree.features
    (keyboard,) = (root for root in tree.roots if root.kind is Kind.KEYBOARD)
    assert keyboard.rect.area > 0


async def test_depth_limit_truncates_the_tree(tree_reader, monkeypatch):
    monkeypatch.setattr(protocol, "MAX_DEPTH", 1)
    assert (await tree_reader.read(0)).is_truncated


async def test_idle_server_releases_ui_automation_and_restarts(phone, adb, tree_reader, monkeypatch):
    monkeypatch.setattr(reader, "IDLE_TIMEOUT_SECONDS", 0.1)
    for _ in range(2):
        assert await read_source(tree_reader) == "server"
        await wait_for_server_exit(phone)
        assert b"<hierarchy" in await adb.run_exec("uiautomator dump /dev/tty")


async def test_other_client_is_reported_until_it_disconnects(phone, tree_reader):
    phone.set_other_ui_automation_client(True)
    error = await expect_error(tree_reader.read(0))
    assert error.reason == Reason.REASON_TREE_UNAVAILABLE
    assert "another tool is the UiAutomation client" in str(error)
    phone.set_other_ui_automation_client(False)
    assert await read_source(tree_reader) == "server"


async def test_server_that_cannot_start_is_retried_only_after_a_delay(phone, tree_reader, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(session, "read_jar", lambda: b"")
        assert await read_source(tree_reader) == "stock"
    start_count = count_server_starts(phone)
    assert await read_source(tree_reader) == "stock"
    assert count_server_starts(phone) == start_count


@pytest.mark.parametrize("fault", ["silent", "oversized", "version"])
async def test_defective_server_is_stopped_for_the_stock_dump(tree_reader, monkeypatch, fault):
    monkeypatch.setattr(reader, "RETRY_DELAY_SECONDS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(reader, "READ_TIMEOUT_SECONDS", 0.5)
        match fault:
            case "silent":
                patch.setattr(protocol, "encode_dump_request", lambda _: b"")
            case "oversized":
                patch.setattr(session, "MAX_TREE_BYTES", 200)
            case "version":
                patch.setattr(protocol, "VERSION", 2)
        assert await read_source(tree_reader) == "stock"
    assert await read_source(tree_reader) == "server"


async def test_error_reply_affects_only_that_read(tree_reader, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(protocol, "encode_dump_request", lambda request_id: b'{"id":%d}\n' % request_id)
        assert await read_source(tree_reader) == "stock"
    assert await read_source(tree_reader) == "server"


async def test_reply_to_a_cancelled_read_is_discarded(tree_reader, monkeypatch):
    await tree_reader.read(0)
    encode_request = protocol.encode_dump_request

    def encode_and_cancel(request_id):
        asyncio.get_running_loop().call_soon(read_task.cancel)
        return encode_request(request_id)

    with monkeypatch.context() as patch:
        patch.setattr(protocol, "MAX_DEPTH", 1)
        patch.setattr(protocol, "encode_dump_request", encode_and_cancel)
        read_task = asyncio.create_task(tree_reader.read(0))
        await asyncio.wait([read_task])
    assert read_task.cancelled()
    assert not (await tree_reader.read(0)).is_truncated


async def test_server_restarts_after_the_phone_is_unplugged(phone, tree_reader, real_adb_server):  # noqa: F811
    await tree_reader.read(0)
    await asyncio.to_thread(real_adb_server.unplug, phone)
    assert phone.serial in str(await expect_error(tree_reader.read(0)))
    await asyncio.to_thread(real_adb_server.plug, phone)
    assert await read_source(tree_reader) == "server"
