"""ActionService on the demo phones, through a real daemon."""

import shutil
import threading
from types import SimpleNamespace

import pytest

from simmux import gestures, upload
from simmux.v1 import action_pb2 as pb
from simmux.v1.device_pb2 import Orientation
from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope
from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.auth.caller import Caller
from tests.actions.memory import measure_peak_memory_growth
from tests.fakes.demo_builds import make_apk, make_app
from tests.fakes.demo_hub import IPHONE, PIXEL, DemoHub
from tests.harness import DEFAULT_TIMEOUT, Daemon, serve_in_process, wait_until, wait_until_async
from tests.hosts.harness import format_host_table
from tests.platforms.scripted_runner import expect_error

APP = "dev.simmux.demo"
CONFIG = format_host_table(
    "demo", "demo", phones="iphone,pixel", max_dimension=320, keyframe_cool_down=0.1, clipboard_command=True
)
on_both_platforms = pytest.mark.parametrize("phone", [IPHONE, PIXEL], ids=["ios", "android"], indirect=True)
ios = pytest.mark.parametrize("phone", [IPHONE], ids=["ios"], indirect=True)
android = pytest.mark.parametrize("phone", [PIXEL], ids=["android"], indirect=True)


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), config=CONFIG) as daemon, daemon.create_client() as client:
        wait_until(lambda: sum(bool(device.capabilities) for device in client.devices()) >= 2)
        yield daemon


@pytest.fixture
def phone(request, daemon):
    hub, device = DemoHub.find_under(daemon.home), f"demo/{request.param}"
    hub.reset(request.param)
    with daemon.create_client() as client:

        def call_rpc(rpc, **fields):
            message = getattr(pb, f"{rpc}Request")(device=device, **fields)
            return getattr(client.action_service, rpc)(message, timeout=DEFAULT_TIMEOUT)

        yield SimpleNamespace(
            id=request.param,
            name=device,
            hub=hub,
            client=client,
            call=call_rpc,
            get_state=lambda: hub.get_state(request.param),
            make_build=make_app if request.param == IPHONE else make_apk,
        )


def list_uploads(daemon):
    return list(daemon.home.glob("uploads/*"))


def read_lines_until(responses, is_last):
    lines = []
    while not any(map(is_last, lines)):
        lines += next(responses).lines
    return lines


@ios
def test_every_ios_setting_is_set_and_read_back(phone):
    change = pb.Settings(
        appearance=pb.APPEARANCE_DARK,
        text_size=pb.TEXT_SIZE_EXTRA_SMALL,
        orientation=Orientation.ORIENTATION_LANDSCAPE_LEFT,
        reduce_motion=True,
        increase_contrast=True,
        reduce_transparency=True,
        show_borders=True,
        voice_over=False,
        color_filter=pb.COLOR_FILTER_RED_GREEN,
        liquid_glass=pb.LIQUID_GLASS_TINTED,
    )
    assert phone.call("UpdateSettings", settings=change).settings == change
    assert phone.call("GetSettings").settings == change
    state = phone.get_state()
    assert (state["orientation"], state["settings"]["color-filter"]) == ("landscape_left", "red-green")


@android
def test_every_android_setting_is_set_and_read_back(phone):
    change = pb.Settings(
        appearance=pb.APPEARANCE_DARK,
        text_size=pb.TEXT_SIZE_ACCESSIBILITY_LARGE,
        orientation=Orientation.ORIENTATION_LANDSCAPE_RIGHT,
        reduce_motion=True,
        network=False,
    )
    assert phone.call("UpdateSettings", settings=change).settings == change
    state = phone.get_state()
    assert (state["orientation"], state["settings"]["system/font_scale"]) == ("landscape_right", "2.0")


@android
def test_one_unsupported_setting_changes_nothing(phone):
    with expect_error("UNSUPPORTED", "liquid glass"):
        phone.call("UpdateSettings", settings={"appearance": pb.APPEARANCE_DARK, "liquid_glass": 1})
    assert phone.call("GetSettings").settings.appearance == pb.APPEARANCE_LIGHT


@on_both_platforms
def test_url_arrives_unchanged_and_is_not_logged(phone, daemon):
    url = 'simmuxdemo://canary/x?a=1&b=it\'s "so"&c=$(reboot);`id`|>%20é#$HOME\\'
    assert phone.call("OpenUrl", url=url).foreground_app_id == APP
    assert phone.get_state()["link"] == url
    with expect_error("ACTION_FAILED", "No app") as caught:
        phone.call("OpenUrl", url="nobody://canary")
    events = phone.call("ListEvents").events[-2:]
    assert [(event.summary, event.failure) for event in events] == [
        ("simmuxdemo:", Reason.REASON_UNSPECIFIED),
        ("nobody:", Reason.REASON_ACTION_FAILED),
    ]
    assert "canary" not in f"{caught.value}{daemon.read_log()}"


@on_both_platforms
def test_url_opens_the_expected_app(phone):
    phone.call("TerminateApp", app_id=APP)
    assert phone.call("OpenUrl", url="simmuxdemo://list", expect_app=APP).foreground_app_id == APP
    assert phone.get_state()["screen"] == "list"


@on_both_platforms
def test_location_is_sent_in_each_tools_coordinate_order(phone):
    phone.call("SetLocation", location={"latitude": -33.86, "longitude": 0.00001})
    assert phone.get_state()["location"] == [-33.86, 0.00001]
    with expect_error("INVALID_ARGUMENT", "Latitude"):
        phone.call("SetLocation", location={"latitude": 151.2, "longitude": -33.86})
    if phone.id == PIXEL:
        with expect_error("UNSUPPORTED", "cannot clear"):
            phone.call("SetLocation")
    else:
        phone.call("SetLocation")
        assert phone.get_state()["location"] is None


@on_both_platforms
@pytest.mark.parametrize("name", ["CAMERA", "LOCATION", "NOTIFICATIONS", "PHOTOS"])
def test_permissions_read_back(phone, name):
    for state in (pb.PERMISSION_STATE_ALLOWED, pb.PERMISSION_STATE_DENIED, pb.PERMISSION_STATE_UNDECIDED):
        assert phone.call("SetPermission", app_id=APP, permission=f"PERMISSION_{name}", state=state).state == state
        assert bool(phone.get_state()["apps"][APP]["permissions"]) == (state != pb.PERMISSION_STATE_UNDECIDED)


@android
def test_undeclared_permission_fails(phone):
    with expect_error("ACTION_FAILED", "does not declare android.permission.READ_CALENDAR"):
        phone.call("SetPermission", app_id=APP, permission=pb.PERMISSION_CALENDAR, state=pb.PERMISSION_STATE_ALLOWED)


@ios
def test_clipboard_and_push_arrive_and_are_not_recorded(phone, daemon):
    text = "canary Zoë 日本語 👍\r\n"
    phone.call("SetClipboard", text=text)
    assert phone.call("GetClipboard").text == phone.get_state()["clipboard"] == text
    phone.call("SendPush", app_id=APP, payload="canary")
    assert "canary" in str(phone.get_state()["pushes"])
    events = phone.call("ListEvents").events[-3:]
    assert [event.action for event in events] == ["clipboard", "clipboard", "push"]
    assert "canary" not in f"{events}{daemon.read_log()}"


@on_both_platforms
def test_app_lifecycle_actions_update_status(phone):
    phone.hub.reset(phone.id, "menu")
    first = phone.call("GetAppStatus", app_id=APP).status
    assert (first.state, phone.call("GetForegroundApp").app_id) == (pb.APP_STATE_FOREGROUND, APP)
    assert phone.call("LaunchApp", app_id=APP).status == first

    restarted = phone.call("LaunchApp", app_id=APP, restart=True).status
    assert restarted.pid not in (0, first.pid) and phone.get_state()["screen"] == "menu"

    for _ in range(2):
        assert phone.call("TerminateApp", app_id=APP).status.state == pb.APP_STATE_STOPPED
    phone.call("ResetApp", app_id=APP)
    phone.call("LaunchApp", app_id=APP)
    assert phone.get_state()["screen"] == "sign-in"

    assert [app.id for app in phone.call("ListApps").apps] == [APP]
    assert any(app.system for app in phone.call("ListApps", include_system=True).apps)
    phone.call("UninstallApp", app_id=APP)
    assert phone.call("GetAppStatus", app_id=APP).status.state == pb.APP_STATE_NOT_INSTALLED


@on_both_platforms
def test_unknown_or_invalid_app_id_is_rejected(phone):
    for rpc in ("LaunchApp", "TerminateApp", "ResetApp", "UninstallApp"):
        with expect_error("APP_NOT_INSTALLED"):
            phone.call(rpc, app_id="dev.simmux.demoo")
        for bad in ("", "--all", "a;reboot", "../x"):
            with expect_error("INVALID_ARGUMENT"):
                phone.call(rpc, app_id=bad)
    with (
        expect_error("APP_NOT_INSTALLED"),
        phone.client.stream(phone.call("WatchLogs", app_id="dev.simmux.demoo")) as logs,
    ):
        next(logs)


@on_both_platforms
def test_crash_is_reported_without_log_collection(phone):
    phone.call("LaunchApp", app_id=APP)
    phone.hub.crash_app(phone.id)
    status = phone.call("GetAppStatus", app_id=APP).status
    assert status.state == pb.APP_STATE_CRASHED and "fatal" in status.crash_report.lower()
    assert not phone.call("LaunchApp", app_id=APP).status.crash_report


@on_both_platforms
def test_logs_continue_across_crash_and_reinstall(phone, tmp_path):
    with phone.client.stream(phone.call("WatchLogs")) as responses:
        first_response = next(responses)
        assert first_response.app_id == APP
        old = phone.call("LaunchApp", app_id=APP, restart=True).status.pid
        phone.hub.crash_app(phone.id)
        lines = [*first_response.lines, *read_lines_until(responses, lambda line: line.crash and line.pid == old)]

        phone.call("UninstallApp", app_id=APP)
        upload.install(phone.client, phone.name, phone.make_build(tmp_path))
        new = phone.call("LaunchApp", app_id=APP).status.pid
        lines += read_lines_until(responses, lambda line: line.pid == new)
    assert [line.sequence for line in lines] == list(range(lines[0].sequence, lines[-1].sequence + 1))
    with phone.client.stream(phone.call("WatchLogs", app_id=APP, after_sequence=lines[-2].sequence)) as resumed:
        assert next(resumed).lines[0] == lines[-1]


@on_both_platforms
def test_install_reports_progress_and_removes_upload(phone, daemon, tmp_path):
    steps = []
    build = phone.make_build(tmp_path, "com.example.new", version="3.1")
    app = upload.install(phone.client, phone.name, build, steps.append)
    assert (app.id, app.version) == ("com.example.new", "3.1") and app.id in phone.get_state()["apps"]
    assert (steps[0].fraction, steps[-1].message) == (1, "Installing com.example.new")
    assert phone.call("ListEvents").events[-1].summary == app.id
    assert not list_uploads(daemon)


@ios
@pytest.mark.parametrize("kind", ["zip", "gztar", "tar"])
async def test_archived_app_installs_from_async_client(phone, daemon, tmp_path, kind):
    make_app(tmp_path / "ipa/Payload", "com.example.packed", "Zoë's App")
    packed = shutil.make_archive(tmp_path / "build", kind, tmp_path / "ipa")
    async with daemon.create_async_client() as client:
        app = await upload.install_async(client, phone.name, packed)
    assert app.display_name == "Zoë's App" and app.id in phone.get_state()["apps"]


@ios
def test_rejected_upload_names_cause_and_is_removed(phone, daemon, tmp_path):
    with expect_error("INVALID_ARGUMENT", "Android build"):
        upload.install(phone.client, phone.name, make_apk(tmp_path))
    app = make_app(tmp_path, "com.example.link")
    (app / "up").symlink_to("../..")
    with expect_error("INVALID_ARGUMENT", "leads outside"):
        upload.install(phone.client, phone.name, app)
    for fields, reason, cause in [
        ({"total_bytes": 10, "chunk": b"PK"}, "INVALID_ARGUMENT", "shorter"),
        ({"total_bytes": 1, "chunk": b"PK"}, "INVALID_ARGUMENT", "longer"),
        ({"total_bytes": 2**32 + 1}, "LIMIT_EXCEEDED", "4 GiB"),
        ({"chunk": bytes(2**20 + 1)}, "LIMIT_EXCEEDED", "1 MiB"),
    ]:
        call = phone.client.action_service.InstallApp(iter([pb.InstallAppRequest(device=phone.name, **fields)]))
        with expect_error(reason, cause), phone.client.stream(call) as responses:
            list(responses)
    assert "com.example.link" not in phone.get_state()["apps"] and not list_uploads(daemon)


@android
def test_abandoned_upload_is_removed(phone, daemon):
    disconnected = threading.Event()

    def iterate_requests():
        yield pb.InstallAppRequest(device=phone.name, chunk=bytes(2**20))
        disconnected.wait(DEFAULT_TIMEOUT)

    with phone.client.stream(phone.client.action_service.InstallApp(iterate_requests())) as responses:
        assert next(responses).received_bytes == 2**20 and list_uploads(daemon)
    disconnected.set()
    wait_until(lambda: not list_uploads(daemon))


@ios
async def test_file_deleted_during_upload_is_reported(phone, daemon, tmp_path, monkeypatch):
    app, requests = make_app(tmp_path, "com.example.gone"), upload.Upload.generate_requests

    def delete_file_then_iterate(self):
        (app / "vanishing").unlink()
        return requests(self)

    monkeypatch.setattr(upload.Upload, "generate_requests", delete_file_then_iterate)
    (app / "vanishing").touch()
    with expect_error("INVALID_ARGUMENT", "vanishing"):
        upload.install(phone.client, phone.name, app)
    (app / "vanishing").touch()
    async with daemon.create_async_client() as client:
        with expect_error("INVALID_ARGUMENT", "vanishing"):
            await upload.install_async(client, phone.name, app)
    wait_until(lambda: not list_uploads(daemon))
    assert "com.example.gone" not in phone.get_state()["apps"]


@ios
def test_large_upload_is_not_buffered_in_memory(phone, daemon, tmp_path):
    app = make_app(tmp_path, "com.example.large")
    with (app / "assets").open("wb") as file:
        file.truncate(150 * 10**6)
    assert measure_peak_memory_growth(daemon.pid, lambda: upload.install(phone.client, phone.name, app)) < 50 * 10**6


@android
def test_watched_events_name_the_actor(phone, daemon):
    latest = max((event.sequence for event in phone.call("ListEvents").events), default=0)
    with phone.client.stream(phone.call("WatchEvents", after_sequence=latest)) as responses:
        assert not next(responses).events
        with daemon.create_client("agent", actor="robot") as agent:
            agent.action_service.LaunchApp(pb.LaunchAppRequest(device=phone.name, app_id=APP))
        (event,) = next(responses).events
    assert (event.action, event.summary, event.by_agent) == ("launch", APP, True) and event.actor.startswith("robot")


async def test_other_agents_claim_blocks_changes_but_not_reads(tmp_path):
    (tmp_path / "config.toml").write_text(CONFIG)
    name = f"demo/{IPHONE}"
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client("agent", actor="second") as client:
        await wait_until_async(daemon.fleet.list_devices)
        daemon.fleet.claims.claim(name, Caller("first", Scope.SCOPE_AGENT))
        service = client.action_service
        changes = "UpdateSettings SetLocation SetPermission SendPush SetClipboard OpenUrl LaunchApp TerminateApp"
        for rpc in [*changes.split(), "ResetApp", "UninstallApp"]:
            with expect_error("DEVICE_CLAIMED", "first"):
                await getattr(service, rpc)(getattr(pb, f"{rpc}Request")(device=name))
        with expect_error("DEVICE_CLAIMED", "first"):
            await upload.install_async(client, name, make_app(tmp_path))
        assert (await service.GetForegroundApp(pb.GetForegroundAppRequest(device=name))).app_id == APP

        async with client.stream(service.WatchLogs(pb.WatchLogsRequest(device=name))) as responses:
            await anext(responses)
            await daemon.fleet.shutdown(name, Caller("person", Scope.SCOPE_CONTROL))
            with expect_error("DEVICE_NOT_RUNNING"):
                async for _ in responses:
                    pass


@android
@pytest.mark.parametrize("keyboard", [None, "com.github.uiautomator", "com.callstack.agentdevice.imehelper"])
def test_unicode_reaches_android_by_each_input_method(phone, tmp_path, keyboard):
    if keyboard:
        upload.install(phone.client, phone.name, make_apk(tmp_path, keyboard))
    text = "it's 日本語 👍 $(x) %s"
    phone.client.send_input(phone.name, *gestures.tap(*phone.hub.get_center(PIXEL, "email")))
    phone.hub.wait_for_state(PIXEL, focus="email")
    phone.client.send_input(phone.name, InputEvent(text=text))
    state = phone.get_state()
    assert state["fields"]["email"] == text
    assert not (keyboard and state["clipboard"])
    phone.hub.wait_for_state(PIXEL, clipboard="")
    assert "latin" in state["settings"]["secure/default_input_method"]
