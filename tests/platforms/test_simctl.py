import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simmux.errors import SimmuxError
from simmux.v1 import action_pb2 as pb
from simmux.v1.device_pb2 import Capability
from simmux_daemon.core import process
from simmux_daemon.device.app_metadata import parse_openstep
from simmux_daemon.device.readback import read_until
from simmux_daemon.hosts.attached.demo import DemoRunner
from simmux_daemon.platforms.ios_simulator import driver as simctl
from simmux_daemon.platforms.ios_simulator import logs as simctl_logs
from simmux_daemon.platforms.ios_simulator.driver import SimctlDriver
from simmux_daemon.transport.endpoint import Endpoint
from tests.fakes.demo_hub import IPHONE, start_demo_hub
from tests.platforms.scripted_runner import APP, UDID, ScriptedRunner, create_actions, create_result, expect_error

NOT_READY = create_result(
    "", f'(domain=FBSOpenApplicationServiceErrorDomain, code=4): The request to open "{APP}" failed.', 4
)


def create_driver(replies=None, udid=UDID, **options):
    runner = ScriptedRunner(replies)
    return SimctlDriver(runner, udid, **options), runner


@pytest.fixture(scope="module")
def hub():
    with start_demo_hub("--phones", "iphone", "--max-dimension", "160") as hub:
        yield hub


@pytest.fixture
async def demo_driver(hub):
    endpoint = Endpoint(hub.url, hub.token)
    yield SimctlDriver(DemoRunner(endpoint), IPHONE, serve_sim_cli=["node", "/hub/serve-sim.js"])
    await endpoint.close()


def encode_record(message, process="Example", **fields):
    return json.dumps({"eventMessage": message, "processImagePath": f"/x/{process}", "processID": 7, **fields})


async def test_udid_alias_is_rejected():
    driver, runner = create_driver(udid="booted")
    with expect_error("INVALID_ARGUMENT"):
        await driver.terminate_app(APP)
    assert not runner.calls


async def test_setting_without_value_is_omitted():
    replies = {
        "appearance": "dark\n",
        "content_size": "unknown\n",
        "contrast": "unsupported\n",
        "status": create_result(code=2),
    }
    driver, _ = create_driver(replies, ax_tool="/ax")
    assert await driver.read_settings() == pb.Settings(appearance=pb.APPEARANCE_DARK)
    with expect_error("ACTION_FAILED", "cannot be read back"):
        await create_actions(driver).update_settings(pb.Settings(increase_contrast=False))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (create_result("", f"Invalid device: {UDID}", 148), "DEVICE_NOT_RUNNING"),
        (create_result("", "Unable to lookup in current state: Shutdown", 149), "DEVICE_NOT_RUNNING"),
        (create_result("", 'xcrun: error: unable to find utility "simctl"', 72), "SETUP_NEEDED"),
        (create_result("", "An error was encountered processing the command (domain=X, code=256):"), "ACTION_FAILED"),
    ],
)
async def test_known_failures_map_to_reasons(reply, reason):
    driver, _ = create_driver({"simctl": reply})
    for read in (driver.read_settings(), driver.is_installed(APP)):
        with expect_error(reason):
            await read


async def test_launch_of_unregistered_app_is_retried(monkeypatch):
    monkeypatch.setattr(simctl, "_LAUNCH_RETRY_SECONDS", (0, 0))
    driver, runner = create_driver({"launch": [NOT_READY, create_result(f"{APP}: 321\n", "objc[1]: noise")]})
    assert await driver.launch_app(APP) == 321
    runner.replies["launch"] = NOT_READY
    with expect_error("ACTION_FAILED", "request to open"):
        await driver.launch_app(APP)


async def test_running_app_is_matched_by_whole_id():
    jobs = f"PID\tStatus\tLabel\n11\t0\tUIKitApplication:{APP}.dev[1a][rb-legacy]\n-\t0\tUIKitApplication:{APP}[2b]\n"
    driver, _ = create_driver({"launchctl": jobs})
    assert (await driver.read_pid(APP), await driver.read_pid(f"{APP}.dev")) == (0, 11)


async def test_apps_are_listed_without_plutil():
    listing = r"""{ "com.example.app" = { ApplicationType = User; CFBundleDisplayName = "Zo\U00eb \"{\"";
        CFBundleVersion = 1.10; GroupContainers = { }; SBAppTags = ( ); }; }"""
    driver, _ = create_driver({"listapps": listing})
    assert await driver.list_apps() == [pb.App(id=APP, display_name='Zoë "{"', version="1.10")]


def test_deeply_nested_listing_is_rejected():
    with expect_error("LIMIT_EXCEEDED"):
        parse_openstep("{a=" + "(" * 10**6)


@given(st.text("{}()=;,\"\\'<>/*U0a \n"))
def test_arbitrary_listing_parses_or_is_rejected(text):
    try:
        assert isinstance(parse_openstep(text), dict)
    except SimmuxError as error:
        assert "simctl" in error.message


async def test_clearing_data_empties_only_the_container(tmp_path):
    container = tmp_path / "data/Containers/Data/Application" / UDID
    kept = [".metadata.plist", "Documents", "Library", "Library/Caches", "Library/Preferences"]
    for name in (kept[0], "Documents/a/b", "Library/Caches/c", "Library/Preferences/d", "Library/Other/e"):
        (container / name).parent.mkdir(parents=True, exist_ok=True)
        (container / name).touch()
    (tmp_path / "precious").touch()
    (container / "Documents/link").symlink_to(tmp_path)

    driver, runner = create_driver({"get_app_container": f"{container}\n"})
    run_scripted = runner.run
    runner.run = lambda argv, **options: (process.run if argv[0] == "find" else run_scripted)(argv, **options)
    await driver.clear_data(APP)
    assert sorted(str(path.relative_to(container)) for path in container.rglob("*")) == kept
    assert (tmp_path / "precious").exists() and runner.calls[-1].endswith(f"reset all {APP}")


@pytest.mark.parametrize("container", ["(null)\n", "\n", "/Users/somebody\n"])
async def test_path_outside_data_container_is_not_deleted(container):
    driver, runner = create_driver({"get_app_container": container})
    with expect_error("ACTION_FAILED", "nothing was deleted"):
        await driver.clear_data(APP)
    assert len(runner.calls) == 1


async def test_runner_without_file_access_limits_capabilities():
    driver, runner = create_driver(has_file_access=False)
    missing = ["INSTALL", "FOREGROUND_APP", "COLOR_FILTER"]
    assert not {Capability.Value(f"CAPABILITY_{name}") for name in missing} & driver.capabilities
    with expect_error("UNSUPPORTED", "Uninstall"):
        await driver.clear_data(APP)
    assert not runner.calls


async def test_permission_without_serve_sim_is_unverified_or_unsupported():
    driver, _ = create_driver(
        {"notifications": create_result("", "Failed to grant access\nOperation not permitted", 1)}
    )
    allowed = pb.PERMISSION_STATE_ALLOWED
    assert await driver.set_permission(APP, pb.PERMISSION_PHOTOS, allowed) == pb.PERMISSION_STATE_UNSPECIFIED
    with expect_error("UNSUPPORTED", "notifications"):
        await driver.set_permission(APP, pb.PERMISSION_NOTIFICATIONS, allowed)


@pytest.mark.parametrize("permission", ["NOTIFICATIONS", "LOCATION", "LOCATION_ALWAYS"])
async def test_permission_reads_back_as_set_after_each_change(demo_driver, permission):
    for name in ("ALLOWED", "UNDECIDED", "DENIED", "UNDECIDED"):
        state = pb.PermissionState.Value(f"PERMISSION_STATE_{name}")
        actual = await demo_driver.set_permission(
            "dev.simmux.demo", pb.Permission.Value(f"PERMISSION_{permission}"), state
        )
        assert actual == state


async def test_read_exceeding_timeout_is_repeated_once():
    values = iter(["old", "new"])

    async def read_slowly():
        await asyncio.sleep(0.6)
        return next(values)

    assert await read_until(read_slowly, lambda value: value == "new", 0.5) == "new"


async def test_secrets_are_not_echoed_in_failures():
    driver, runner = create_driver({"simctl": create_result("", "could not handle canary", 1)})
    for action in (driver.write_clipboard("canary"), driver.send_push(APP, b"canary"), driver.open_url("a://canary")):
        with expect_error("ACTION_FAILED") as caught:
            await action
        assert "canary" not in str(caught.value)
    assert runner.find_calls("canary") == runner.find_calls("openurl")


async def test_clipboard_read_back_mismatch_fails():
    driver, _ = create_driver({"pbpaste": "Zo?"})
    with expect_error("ACTION_FAILED", "UTF-8"):
        await create_actions(driver).set_clipboard("Zoë")


async def test_url_that_opens_another_app_is_not_satisfied():
    async def read_foreground():
        return "com.apple.mobilesafari"

    driver, runner = create_driver(foreground=read_foreground)
    with expect_error("NOT_SATISFIED", "mobilesafari is in front"):
        await create_actions(driver).open_url("myapp://x", expect_app=APP)
    assert runner.find_calls(f"CoreSimulatorBridge-->myapp -string {APP}")


def test_log_records_are_parsed_and_filtered():
    def parse_line(text):
        return simctl_logs.parse_line(text, APP)

    assert parse_line(encode_record("hi", messageType="Error", subsystem="a", category="b")) == pb.LogLine(
        level=pb.LOG_LEVEL_ERROR, tag="a:b", message="hi", pid=7
    )
    assert parse_line(encode_record("App/Main.swift:12: Fatal error: nil")).crash
    assert not parse_line(encode_record("Ignoring a non-Fatal error: timeout")).crash
    exit_line = "[app<{}>:321] Process exited: <RBSProcessExitStatus| domain:signal(2) code:{}>"
    for signal in ("SIGSEGV(11)", "SIGPIPE(13)", "SIGXCPU(24)"):
        line = parse_line(encode_record(exit_line.format(f"{APP}((null))", signal), "SpringBoard"))
        assert (line.crash, line.pid) == (True, 321)
    for skipped in (
        'Filtering the log data using "x"',
        encode_record("x", eventType="activityCreateEvent"),
        encode_record(exit_line.format(APP, "SIGKILL(9)"), "SpringBoard"),
        encode_record(exit_line.format(f"{APP}.dev", "SIGABRT(6)"), "SpringBoard"),
        "[" * 10**5,
    ):
        assert parse_line(skipped) is None
