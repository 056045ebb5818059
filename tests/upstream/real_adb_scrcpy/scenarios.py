"""The scrcpy client, through the real adb server, against the demo's scrcpy server. `test_scrcpy.py` runs these."""

import asyncio
import sys
import time
from contextlib import asynccontextmanager

import av
import pytest

from simmux.v1.device_pb2 import Orientation
from simmux.v1.screen_pb2 import Button, InputEvent, Key, Scroll, TouchPhase
from simmux_daemon.core.errors import Reason
from simmux_daemon.core.tasks import cancel
from simmux_daemon.device import keycodes
from simmux_daemon.hosts.android.backend import create_backend
from simmux_daemon.platforms.android.adb_socket import SocketAdb
from simmux_daemon.transport import clipboard
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.transport.screenshots import read_png_size
from simmux_daemon.upstream.scrcpy import channel, protocol
from simmux_daemon.upstream.scrcpy.server import ScrcpyServer
from tests.fakes.adbd import SCRCPY_JAR, adbd_hub, plugged_phone, real_adb_server  # noqa: F401
from tests.harness import expect_error, wait_until_async
from tests.upstream.real_adb_scrcpy.client import create_device, create_touch

DOWN, MOVE, UP = TouchPhase.TOUCH_PHASE_DOWN, TouchPhase.TOUCH_PHASE_MOVE, TouchPhase.TOUCH_PHASE_UP
UNICODE_TEXT = "Zoë 日本語 🙂"


class DecodingSink:
    def __init__(self):
        self.decoder = av.CodecContext.create("h264", "r")
        self.decoder.thread_count = 1
        self.keyframe_count, self.size, self.orientation = 0, None, None

    def push_frame(self, data, keyframe, provisional=False):
        (frame,) = self.decoder.decode(av.Packet(data))
        self.keyframe_count += keyframe
        self.size = frame.width, frame.height

    def set_orientation(self, orientation, rotation_degrees):
        assert rotation_degrees == 0
        self.orientation = orientation


@pytest.fixture
def phone(plugged_phone):  # noqa: F811
    return plugged_phone


@pytest.fixture
async def device(phone):
    device = create_device(phone.serial)
    yield device
    await device.close()
    await wait_for_state(phone, processes=[], files=[], fingers=0)


@pytest.fixture
def adb(phone, real_adb_server):  # noqa: F811
    return AdbClient(AdbAddress(port=real_adb_server.port)).get_device(phone.serial)


@pytest.fixture
async def backend(phone, adb):
    async def load_server():
        return ScrcpyServer("5.2", SCRCPY_JAR)

    backend = create_backend(SocketAdb(adb), load_server)
    yield backend
    await backend.close()
    await wait_for_state(phone, processes=[])


def list_clipboard_previews(phone):
    return [entry["text"] for entry in phone.hub.get_inputs(phone.phone_id) if entry["kind"] == "clipboard-preview"]


@asynccontextmanager
async def stream_video(device):
    sink = DecodingSink()
    sink.task = asyncio.create_task(device.source.stream(sink))
    try:
        await wait_until_async(lambda: (sink.orientation and sink.size) or (sink.task.done() and sink.task.result()))
        yield sink
    finally:
        await cancel(sink.task)


async def wait_for_state(phone, **expected):
    return await asyncio.to_thread(phone.hub.wait_for_state, phone.phone_id, **expected)


async def send_events(device, *events):
    for event in events:
        await device.input.send(event)
    await device.input.flush()


async def tap_element(device, phone, identifier):
    point = phone.hub.get_center(phone.phone_id, identifier)
    await send_events(device, create_touch(DOWN, *point), create_touch(UP, *point))


async def test_video_decodes_and_a_keyframe_request_is_served(device, phone):
    async with stream_video(device) as sink:
        assert (sink.size, sink.orientation) == ((144, 320), Orientation.ORIENTATION_PORTRAIT)
        device.source.request_keyframe()
        await wait_until_async(lambda: sink.keyframe_count == 2)
        await device.source.check_liveness()
        assert not phone.hub.get_inputs(phone.phone_id), "a ping must have no effect"
    await wait_for_state(phone, processes=[])
    assert not [service for service in phone.services if service.startswith(("tcp:", "reverse:"))]


async def test_video_joins_the_server_that_input_started(device, phone):
    await tap_element(device, phone, "email")
    async with stream_video(device):
        assert sum("app_process" in process for process in phone.get_state()["processes"]) == 1


async def test_tap_directly_after_each_rotation_hits_its_position(device, phone):
    async with stream_video(device) as sink:
        for name in ("LANDSCAPE_LEFT", "LANDSCAPE_RIGHT", "PORTRAIT_UPSIDE_DOWN", "PORTRAIT"):
            orientation = Orientation.Value(f"ORIENTATION_{name}")
            rotation = InputEvent(rotate=orientation)
            await send_events(device, rotation, create_touch(DOWN, 0.25, 0.1), create_touch(UP, 0.25, 0.1))
            *_, rotated, down, up = phone.hub.get_inputs(phone.phone_id)
            assert (rotated["orientation"], down["action"], up["action"]) == (name.lower(), "down", "up")
            assert (down["x"], down["y"]) == pytest.approx((0.25, 0.1), abs=0.01)
            expected = orientation, (320, 144) if "LANDSCAPE" in name else (144, 320)
            await wait_until_async(lambda expected=expected: (sink.orientation, sink.size) == expected)


async def test_rotation_during_a_touch_frees_the_finger(device, phone):
    await send_events(device, create_touch(DOWN, 0.5, 0.5, finger=3))
    await send_events(device, InputEvent(rotate=Orientation.ORIENTATION_LANDSCAPE_LEFT))
    await wait_for_state(phone, fingers=0)
    # With scrcpy's pointer still allocated, Android would drop another finger's down.
    await send_events(device, create_touch(DOWN, 0.5, 0.5))
    assert phone.get_state()["fingers"] == 1


async def test_up_with_a_stale_size_is_sent_again(device, phone, monkeypatch):
    await send_events(device, create_touch(DOWN, 0.5, 0.5))
    encode_touch = protocol.encode_touch
    with monkeypatch.context() as patch:
        patch.setattr(protocol, "encode_touch", lambda *fields: encode_touch(*fields[:3], (320, 144)))
        await send_events(device, create_touch(UP, 0.5, 0.5))
    assert phone.get_state()["fingers"] == 1
    await send_events(device, InputEvent(rotate=Orientation.ORIENTATION_LANDSCAPE_LEFT))
    await wait_for_state(phone, fingers=0)


async def test_ten_fingers_are_down_together(device, phone):
    await send_events(device, *(create_touch(DOWN, 0.1 + finger / 12, 0.5, finger) for finger in range(10)))
    await send_events(device, create_touch(MOVE, 1, 1, 9), create_touch(UP, 0.5, 0.5, 4))
    assert phone.get_state()["fingers"] == 9
    move = phone.hub.get_inputs(phone.phone_id)[-2]
    assert move["finger"] == 9 and 0.99 < move["x"] < 1 and 0.99 < move["y"] < 1


async def test_scroll_moves_by_the_requested_distance(device, phone):
    phone.hub.reset(phone.phone_id, "list")
    await send_events(device, InputEvent(scroll=Scroll(x=0.5, y=0.7, dy=0.3)))
    assert phone.get_state()["scroll"] == pytest.approx(0.3 * 2400 / 2.625, abs=15)


async def test_keys_text_and_buttons_arrive(device, phone):
    await tap_element(device, phone, "email")
    keys = (keycodes.SHIFT, True), (keycodes.A, True), (keycodes.A, False), (keycodes.SHIFT, False)
    await send_events(device, *(InputEvent(key=Key(usage=usage, down=down)) for usage, down in keys))
    await send_events(device, InputEvent(text="b%s c\tpassword"))
    state = phone.get_state()
    assert (state["fields"]["email"], state["fields"]["password"], state["keys"]) == ("Ab%s c", "password", [])
    await send_events(device, InputEvent(button=Button.BUTTON_HOME))
    assert phone.get_state()["screen"] == "home"
    assert (
        await expect_error(device.input.send(InputEvent(button=Button.BUTTON_SIRI)))
    ).reason == Reason.REASON_UNSUPPORTED


@pytest.mark.parametrize("copied_text", ["copied ✓", ""])
async def test_unicode_text_is_typed_and_the_clipboard_is_restored(device, phone, monkeypatch, copied_text):
    monkeypatch.setattr(clipboard, "PASTE_READ_SECONDS", 0.05)
    phone.set_clipboard(copied_text)
    await tap_element(device, phone, "email")
    await send_events(device, InputEvent(text=UNICODE_TEXT), InputEvent(text="é"), InputEvent(text="!"))
    assert phone.get_state()["fields"]["email"] == f"{UNICODE_TEXT}é!"
    await wait_for_state(phone, clipboard=copied_text)


async def test_only_text_for_a_non_empty_field_is_pasted_despite_input_latency(backend, phone, adb):
    await adb.run_shell("settings put global demo_input_latency 100")
    await tap_element(backend, phone, "password")
    await send_events(backend, InputEvent(text="päss123"))
    assert not list_clipboard_previews(phone)
    await tap_element(backend, phone, "email")
    await send_events(backend, InputEvent(text="Zo"), InputEvent(text="ë"))
    state = phone.get_state()
    assert (state["fields"]["email"], state["fields"]["password"]) == ("Zoë", "päss123")
    assert list_clipboard_previews(phone) == ["ë"]


async def test_text_is_pasted_while_another_tool_holds_ui_automation(backend, phone):
    phone.set_other_ui_automation_client(True)
    await tap_element(backend, phone, "email")
    await send_events(backend, InputEvent(text="é"))
    assert phone.get_state()["fields"]["email"] == "é"


async def test_locked_phone_rejects_a_paste_and_postpones_a_restore(device, phone, monkeypatch):
    monkeypatch.setattr(clipboard, "PASTE_READ_SECONDS", 0)
    phone.set_clipboard("copied")
    await send_events(device, InputEvent(text="é"))
    phone.set_keyguard("pin")
    for operation in (device.input.send(InputEvent(text="ü")), device.get_clipboard()):
        error = await expect_error(operation)
        assert (error.reason, error.remedy) == (Reason.REASON_HOST_REFUSED, "Unlock the device, and try again.")
    assert list_clipboard_previews(phone) == ["é"]
    phone.set_keyguard(None)
    await wait_for_state(phone, clipboard="copied")


@pytest.mark.parametrize("pastes_again", [False, True])
async def test_clipboard_is_restored_after_an_unplug(device, phone, real_adb_server, monkeypatch, pastes_again):  # noqa: F811
    monkeypatch.setattr(clipboard, "PASTE_READ_SECONDS", 60 if pastes_again else 0.05)
    phone.set_clipboard("copied")
    previous_device = create_device(phone.serial)
    await previous_device.input.send(InputEvent(text="é"))
    real_adb_server.unplug(phone)
    await previous_device.close()
    assert phone.get_state()["clipboard"] == "é"
    await asyncio.to_thread(real_adb_server.plug, phone)
    if pastes_again:
        await send_events(device, InputEvent(text="ü"))
        await device.close()
    await wait_for_state(phone, clipboard="copied")


async def test_input_without_the_inject_permission_fails_until_it_is_granted(device, phone, adb, monkeypatch):
    monkeypatch.setattr(channel, "REJECTION_LOG_INTERVAL_SECONDS", 1.0)
    await adb.run_shell("settings put global demo_input_injection 0")
    # The server logs only the first of these rejections.
    for event in (InputEvent(button=Button.BUTTON_HOME), InputEvent(text="a"), create_touch(DOWN, 0.5, 0.5)):
        error = await expect_error(send_events(device, event))
        assert error.reason == Reason.REASON_INPUT_FAILED and "USB debugging (Security settings)" in error.remedy
    assert not phone.hub.get_inputs(phone.phone_id)
    await adb.run_shell("settings put global demo_input_injection 1")
    await asyncio.sleep(channel.REJECTION_LOG_INTERVAL_SECONDS)
    await send_events(device, InputEvent(button=Button.BUTTON_HOME))
    assert phone.get_state()["screen"] == "home"


async def test_close_restores_the_clipboard(device, phone):
    phone.set_clipboard("copied")
    service_count = len(phone.services)
    await send_events(device, InputEvent(text=UNICODE_TEXT))
    await device.close()
    assert phone.get_state()["clipboard"] == "copied"
    assert sum("app_process" in service for service in phone.services[service_count:]) == 1


async def test_clipboard_is_read_and_written_up_to_its_limit(device, phone):
    assert await device.get_clipboard() == ""
    text = "é" * (protocol.MAX_CLIPBOARD_BYTES // 2)
    await device.set_clipboard(text)
    assert phone.get_state()["clipboard"] == text == await device.get_clipboard()
    assert (await expect_error(device.set_clipboard(text + "a"))).reason == Reason.REASON_LIMIT_EXCEEDED


async def test_screenshot_has_the_native_size(device):
    assert read_png_size(await device.source.capture_screenshot()) == (1080, 2400)


async def test_killed_client_leaves_no_finger_process_or_file(phone):
    client = await asyncio.create_subprocess_exec(sys.executable, "-m", create_device.__module__, phone.serial)
    try:
        await wait_for_state(phone, fingers=2)
    finally:
        client.kill()
        await client.wait()
    killed_at = time.monotonic()
    await wait_for_state(phone, fingers=0, processes=[], files=[])
    assert time.monotonic() - killed_at < 5


@pytest.mark.parametrize("fault", ["unplug", "adb server restart", "scrcpy crash"])
async def test_fault_during_video_and_touch_is_reported_and_recovers(device, phone, real_adb_server, fault):  # noqa: F811
    async with stream_video(device) as sink:
        await send_events(device, create_touch(DOWN, 0.5, 0.5))
        if fault == "scrcpy crash":
            phone.kill_processes("app_process")
        else:
            phone.unplug() if fault == "unplug" else real_adb_server.stop()
        error = await expect_error(sink.task)
    assert error.reason == Reason.REASON_SOURCE_STALLED
    assert ("exit code 137" if fault == "scrcpy crash" else f"{phone.serial} was lost") in error.message
    assert (await expect_error(device.input.flush())).reason == Reason.REASON_INPUT_FAILED
    await wait_for_state(phone, fingers=0)
    if fault == "adb server restart":
        await asyncio.to_thread(real_adb_server.start)
    if fault != "scrcpy crash":
        await asyncio.to_thread(real_adb_server.unplug, phone)
        await asyncio.to_thread(real_adb_server.plug, phone)
    async with stream_video(device):
        await tap_element(device, phone, "email")
    assert phone.get_state()["focus"] == "email"


@pytest.mark.parametrize(
    ("jar", "reason", "expected_message"),
    [
        (b"scrcpy-server-v4.1", Reason.REASON_SETUP_NEEDED, "(4.1) does not match the client (5.2)"),
        (b"", Reason.REASON_SOURCE_STALLED, "exit code 134"),
    ],
)
async def test_failed_start_reports_its_cause_and_removes_the_jar(phone, jar, reason, expected_message):
    error = await expect_error(create_device(phone.serial, jar).source.stream(DecodingSink()))
    assert error.reason == reason and expected_message in error.message
    await wait_for_state(phone, processes=[], files=[])


async def test_unauthorized_phone_rejects_input(device, phone, real_adb_server):  # noqa: F811
    await asyncio.to_thread(real_adb_server.unplug, phone)
    await asyncio.to_thread(real_adb_server.plug, phone, "unauthorized")
    error = await expect_error(device.input.send(create_touch(DOWN, 0.5, 0.5)))
    assert error.reason == Reason.REASON_HOST_REFUSED and "unauthorized" in error.message
