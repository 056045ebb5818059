"""The demo's scrcpy server and tree reader. @yume-chan/scrcpy 2.3.0 has 5.2's control messages, but older video."""

import asyncio
import json
import struct
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.transport.adb.protocol import SocketClosedError
from simmux_daemon.upstream.scrcpy import protocol
from tests.fakes.adbd import SCRCPY_JAR, FakeDevice
from tests.fakes.demo_hub import USB
from tests.harness import DEFAULT_TIMEOUT, install_npm_packages, require_tool, wait_until_async

JAR_PATH = "/data/local/tmp/test.jar"
UI_SERVER = f"CLASSPATH={JAR_PATH} app_process / simmux.UiServer"


@pytest.fixture(scope="module")
def third_party():
    directory = Path(__file__).parent / "scrcpy_client"
    install_npm_packages(directory)
    output = json.loads(
        subprocess.check_output([require_tool("node"), directory / "encode.js"], timeout=DEFAULT_TIMEOUT)
    )
    messages = {name: bytes.fromhex(message) for name, message in output["messages"].items()}
    return SimpleNamespace(options=output["options"], **messages)


@pytest.fixture
async def adb(hub):
    hub.reset(USB)
    device = AdbClient(AdbAddress.from_environment({"ADB_SERVER_SOCKET": hub.adb_server})).get_device(USB)
    await device.push(SCRCPY_JAR, JAR_PATH)
    yield device
    await asyncio.to_thread(hub.wait_for_state, USB, processes=[])


@asynccontextmanager
async def start_scrcpy(adb, options):
    command = f"CLASSPATH={JAR_PATH} app_process / com.genymobile.scrcpy.Server 5.2 {' '.join(options)}"
    async with AsyncExitStack() as stack:
        shell = await stack.enter_async_context(adb.open_shell(command))
        assert (await shell.stdout.readline()).startswith(b"[server] INFO: Device:")
        video, _ = await stack.enter_async_context(adb.open_socket("localabstract:scrcpy"))
        assert await video.readexactly(1) == b"\0"
        replies, control = await stack.enter_async_context(adb.open_socket("localabstract:scrcpy"))
        assert await video.readexactly(68) == b"USB Demo".ljust(64, b"\0") + b"h264"
        assert await video.readexactly(12) == struct.pack(">III", 1 << 31, 144, 320)
        yield SimpleNamespace(shell=shell, video=video, replies=replies, control=control)


def test_our_messages_equal_the_third_party_clients(third_party):
    for action in ("down", "cancel", "up"):
        assert protocol.encode_touch(action, 3, (0.5, 0.25), (144, 320)) == getattr(third_party, action)
    assert protocol.encode_key("down", 29, 0x41) == third_party.key
    assert protocol.encode_text("é日") == third_party.text
    assert protocol.encode_set_clipboard("日本語", paste=True) == third_party.paste
    assert third_party.reset_video == protocol.RESET_VIDEO


async def test_third_party_messages_control_the_phone(hub, adb, third_party):
    async with start_scrcpy(adb, third_party.options) as server:

        async def send_messages(*names):
            server.control.writelines(getattr(third_party, name) for name in (*names, "barrier"))
            assert await server.replies.readexactly(9) == struct.pack(">BQ", 1, 7)
            return hub.get_state(USB)

        assert (await send_messages("down", "stale_up"))["fingers"] == 1
        assert (await send_messages("cancel", "other_down"))["fingers"] == 0, "only an up frees a pointer"
        hub.reset(USB, "list")
        assert (await send_messages("scroll"))["scroll"] == pytest.approx(64)
        hub.reset(USB)
        x, y = hub.get_center(USB, "email")
        await adb.run_shell(f"input tap {x * 1080} {y * 2400}")
        assert (await send_messages("key", "text", "paste", "text"))["fields"]["email"] == "Aé日本語é"
        assert "Could not inject char u+65e5" in await wait_until_async(lambda: server.shell.error_text)


async def test_scrcpy_deletes_its_jar_and_leaves_a_finger_down(hub, adb, third_party):
    async with start_scrcpy(adb, third_party.options) as server:
        packets = []
        for _ in range(2):
            flags, length = struct.unpack(">QI", await server.video.readexactly(12))
            nal_units = (await server.video.readexactly(length)).split(b"\0\0\0\1")[1:]
            packets.append((flags >> 61, {unit[0] & 0x1F for unit in nal_units} & {5, 7, 8}))
        assert packets == [(0b010, {7, 8}), (0b001, {5})]
        with pytest.raises(SocketClosedError):
            await AsyncExitStack().enter_async_context(adb.open_socket("localabstract:scrcpy"))
        server.control.write(third_party.down + b"\x7f")
        assert await server.shell.wait() == 0
        assert "Unknown event type: 127" in server.shell.error_text
    state = hub.get_state(USB)
    assert (state["fingers"], state["files"]) == (1, [])


async def test_tree_reader_reports_windows_and_changes_and_excludes_other_clients(hub, adb):
    async with adb.open_shell(UI_SERVER) as shell:

        async def read_message():
            return json.loads(await shell.stdout.readline())

        async def send_request(**request):
            await shell.write(json.dumps({"id": 1, **request}).encode() + b"\n")
            return await read_message()

        assert await read_message() == {"ready": True, "protocol": 1, "sdk": 36}
        assert await send_request(op="setText", text="a") == {"id": 1, "ok": False, "error": "no_focus"}
        assert (await send_request(op="unknown"))["error"] == "bad_request"
        assert (await send_request(op="dump", maxNodes=2))["truncated"]
        x, y = hub.get_center(USB, "email")
        await adb.run_shell(f"input tap {x * 1080} {y * 2400}")
        assert await read_message() == {"event": "changed"}
        windows = ElementTree.fromstring((await send_request(op="dump"))["xml"])
        assert [window.get("window-type") for window in windows] == ["3", "2", "1"]
        for command in (UI_SERVER, "uiautomator dump"):
            assert b"already registered" in (await adb.run_shell(command)).stderr
        await shell.close_stdin()
        assert await shell.wait() == 0


@pytest.mark.parametrize(("keyguard", "stays_locked"), [("swipe", False), ("pin", True)])
async def test_only_a_keyguard_without_a_pin_is_dismissed(hub, adb, keyguard, stays_locked):
    FakeDevice(hub).set_keyguard(keyguard)
    assert "mDreamingLockscreen=true" in (await adb.run_shell("dumpsys window")).text
    output = (await adb.run_shell("input keyevent 224; wm dismiss-keyguard; dumpsys window")).text
    assert ("mDreamingLockscreen=true" in output) == stays_locked
