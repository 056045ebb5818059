"""The behaviour that every host kind must have, for the capabilities that its devices declare.

Subclass `Conformance` as `TestSomething`, in a module or class with these fixtures:

    daemon           a harness Daemon that has the host
    device           the full name of a running demo phone
    bootable_device  the full name of a device that is off, or of a pool
    phone            the running phone, accessed without the daemon (see `Phone`)
"""

import io
from dataclasses import dataclass

import av
import pytest
from PIL import Image

from simmux import gestures, upload
from simmux.errors import SimmuxError
from simmux.v1 import action_pb2 as actions
from simmux.v1 import automation_pb2, screen_pb2
from simmux.v1.device_pb2 import Capability, DeviceState, Platform
from simmux.v1.errors_pb2 import Reason
from tests.fakes.demo_builds import make_apk, make_app
from tests.fakes.demo_hub import DemoHub
from tests.harness import wait_until

APP = "dev.simmux.demo"
SHELL_METACHARACTER_URL = "simmuxdemo://link?a=1&b='two'&c=\"3\"&d=$(reboot)`id`;e"


@dataclass
class Phone:
    hub: DemoHub
    id: str

    def reset(self, screen="sign-in"):
        self.hub.reset(self.id, screen)

    def get_center(self, identifier):
        return self.hub.get_center(self.id, identifier)

    def get_state(self):
        return self.hub.get_state(self.id)


def find_listed_device(client, name):
    return next((device for device in client.devices() if device.name == name), None)


def read_next_image(events, decoder=None):
    """Decode an Attach or Watch stream up to its next current frame. Without `decoder`, start at a keyframe."""
    started, decoder = decoder is not None, decoder or av.CodecContext.create("h264", "r")
    for event in events:
        if event.HasField("frame") and (started := started or event.frame.keyframe):
            images = decoder.decode(av.Packet(event.frame.data))
            if images and not (event.frame.catch_up or event.frame.provisional):
                return images[-1].to_image()
    raise AssertionError("the stream ended without a frame")


def read_next_status(events, *states):
    return next(event.status for event in events if event.HasField("status") and event.status.state in states)


def is_dark(image):
    return image.convert("L").resize((1, 1), Image.Resampling.BOX).getpixel((0, 0)) < 100


class Conformance:
    @pytest.fixture
    def client(self, daemon):
        with daemon.create_client() as client:
            yield client

    @pytest.fixture
    def check_capability(self, client, device):
        """Return whether the device has a capability. If not, `attempt` must be rejected as unsupported."""
        capabilities = find_listed_device(client, device).capabilities

        def check(capability, attempt):
            if capability not in capabilities:
                with pytest.raises(SimmuxError) as caught:
                    attempt()
                assert caught.value.reason == Reason.REASON_UNSUPPORTED
            return capability in capabilities

        return check

    def test_devices_are_listed_with_state_and_capabilities(self, client, device, bootable_device):
        running, off = find_listed_device(client, device), find_listed_device(client, bootable_device)
        assert running.state == DeviceState.DEVICE_STATE_RUNNING
        assert running.display_name
        assert running.host == off.host == device.partition("/")[0]
        assert running.platform == off.platform != Platform.PLATFORM_UNSPECIFIED
        assert {Capability.CAPABILITY_VIDEO, Capability.CAPABILITY_TOUCH} <= set(running.capabilities)
        assert off.state == DeviceState.DEVICE_STATE_OFF
        assert Capability.CAPABILITY_POWER in off.capabilities

    def test_watch_streams_decodable_video(self, client, device, phone):
        phone.reset("list")
        with client.stream(client.screen_service.Watch(screen_pb2.WatchRequest(device=device))) as events:
            video_format = next(event.format for event in events if event.HasField("format"))
            image = read_next_image(events)
        assert video_format.codec.startswith("avc1.")
        assert image.height > image.width
        assert image.convert("L").entropy() > 1

    def test_input_works_with_and_without_viewer(self, client, device, phone):
        phone.reset("list")
        client.send_input(device, *gestures.tap(*phone.get_center("row-3")))
        wait_until(lambda: phone.get_state()["screen"] == "detail")

        phone.reset("notes")
        with client.attach(device) as attachment:
            read_next_image(attachment)
            attachment.send(*gestures.tap(*phone.get_center("note")), screen_pb2.InputEvent(text="It's $5 & up"))
            wait_until(lambda: phone.get_state()["fields"].get("note") == "It's $5 & up")
            attachment.send(gestures.tap(0.5, 0.5)[0])
            wait_until(lambda: phone.get_state()["fingers"] == 1)
        wait_until(lambda: phone.get_state()["fingers"] == 0)

    def test_screenshot_has_requested_format_and_size(self, client, device, phone):
        phone.reset("list")
        for image_format, name in ((screen_pb2.IMAGE_FORMAT_PNG, "PNG"), (screen_pb2.IMAGE_FORMAT_JPEG, "JPEG")):
            screenshot = client.screenshot(device, max_edge=300, format=image_format)
            image = Image.open(io.BytesIO(screenshot.data))
            assert (image.format, image.size) == (name, (screenshot.width, 300))
            assert not is_dark(image)

    def test_snapshot_contains_visible_text(self, client, device, phone, check_capability):
        def get_snapshot_text():
            return client.automation_service.Snapshot(automation_pb2.SnapshotRequest(device=device)).text

        phone.reset("list")
        if check_capability(Capability.CAPABILITY_UI_TREE, get_snapshot_text):
            wait_until(lambda: "Row 3" in get_snapshot_text())

    def test_appearance_setting_is_read_back_and_visible(self, client, device, phone, check_capability):
        def set_appearance(appearance=actions.APPEARANCE_DARK):
            request = actions.UpdateSettingsRequest(device=device, settings=actions.Settings(appearance=appearance))
            return client.action_service.UpdateSettings(request).settings.appearance

        phone.reset("list")
        if check_capability(Capability.CAPABILITY_APPEARANCE, set_appearance):
            assert set_appearance() == actions.APPEARANCE_DARK
            wait_until(lambda: is_dark(Image.open(io.BytesIO(client.screenshot(device, max_edge=200).data))))
            assert set_appearance(actions.APPEARANCE_LIGHT) == actions.APPEARANCE_LIGHT

    def test_url_arrives_unchanged(self, client, device, phone, check_capability):
        def open_link():
            client.action_service.OpenUrl(actions.OpenUrlRequest(device=device, url=SHELL_METACHARACTER_URL))

        phone.reset("list")
        if check_capability(Capability.CAPABILITY_OPEN_URL, open_link):
            # If the app were in the foreground already, the call would wait for another app to handle the URL.
            client.send_input(device, screen_pb2.InputEvent(button=screen_pb2.BUTTON_HOME))
            wait_until(lambda: phone.get_state()["screen"] == "home")
            open_link()
            wait_until(lambda: phone.get_state()["link"] == SHELL_METACHARACTER_URL)

    def test_app_is_terminated_and_launched(self, client, device, phone, check_capability):
        def launch_app(app=APP):
            client.action_service.LaunchApp(actions.LaunchAppRequest(device=device, app_id=app))

        phone.reset("list")
        if check_capability(Capability.CAPABILITY_APPS, launch_app):
            client.action_service.TerminateApp(actions.TerminateAppRequest(device=device, app_id=APP))
            assert phone.get_state()["foreground"] != APP
            launch_app()
            assert phone.get_state()["foreground"] == APP
            with pytest.raises(SimmuxError) as caught:
                launch_app("dev.simmux.absent")
            assert caught.value.reason == Reason.REASON_APP_NOT_INSTALLED

    def test_app_logs_are_streamed(self, client, device, phone, check_capability):
        def read_log_messages():
            request = actions.WatchLogsRequest(device=device, app_id=APP)
            with client.stream(client.action_service.WatchLogs(request)) as responses:
                for response in responses:
                    client.send_input(device, *gestures.tap(*phone.get_center("sync")))
                    if response.lines:
                        return [line.message for line in response.lines]
            return []

        phone.reset("settings")
        if check_capability(Capability.CAPABILITY_LOGS, read_log_messages):
            assert any(read_log_messages())

    def test_uploaded_build_is_installed(self, client, device, phone, check_capability, tmp_path):
        phone.reset("list")
        is_ios = find_listed_device(client, device).platform == Platform.PLATFORM_IOS
        build = make_app(tmp_path, "dev.simmux.other", "Other") if is_ios else make_apk(tmp_path, "dev.simmux.other")
        if check_capability(Capability.CAPABILITY_INSTALL, lambda: upload.install(client, device, build)):
            assert upload.install(client, device, build).id == "dev.simmux.other"
            assert "dev.simmux.other" in phone.get_state()["apps"]

    def test_device_boots_and_shuts_down(self, client, bootable_device):
        steps = []
        booted = client.boot(bootable_device, on_progress=steps.append)
        try:
            assert steps
            assert booted.state == find_listed_device(client, booted.name).state == DeviceState.DEVICE_STATE_RUNNING
            assert client.boot(booted.name).name == booted.name
            with client.attach(booted.name) as attachment:
                read_next_image(attachment)
                client.shutdown(booted.name)
                final_status = read_next_status(attachment, screen_pb2.STREAM_STATE_GONE)
        except BaseException:
            client.shutdown(booted.name)
            raise
        assert final_status.cause.reason == Reason.REASON_DEVICE_NOT_RUNNING
        wait_until(
            lambda: getattr(find_listed_device(client, booted.name), "state", None) != DeviceState.DEVICE_STATE_RUNNING
        )
