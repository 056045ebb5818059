import base64
import shlex
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from simmux.v1 import action_pb2 as pb
from simmux.v1.device_pb2 import Capability, Orientation
from simmux_daemon.platforms.android import keyboard as adb_keyboard
from simmux_daemon.platforms.android import logs as adb_logs
from simmux_daemon.platforms.android.adb import quote_shell_command
from simmux_daemon.platforms.android.adb_cli import CliAdb
from simmux_daemon.platforms.android.driver import AdbDriver
from tests.platforms.scripted_runner import APP, ScriptedRunner, create_actions, create_result, expect_error

INSTALLED = {"pm path": "package:/data/app/base.apk\n"}
U2_KEYBOARD = "com.github.uiautomator/.AdbKeyboard"
JAVA_CRASH = [
    "01-02 03:04:05.678  {0}  {0} E AndroidRuntime: FATAL EXCEPTION: main",
    "01-02 03:04:05.678  {0}  {0} E AndroidRuntime: Process: {1}, PID: {0}",
    "01-02 03:04:05.678  {0}  {0} E AndroidRuntime: java.lang.IllegalStateException: boom {0}",
]


def format_crash_log(pid, app=APP):
    return "".join(line.format(pid, app) + "\n" for line in JAVA_CRASH)


def create_driver(replies=None, serial="emulator-5554", **options):
    runner = ScriptedRunner(replies)
    return AdbDriver(CliAdb(runner, serial), **options), runner


shell_text = st.text(st.sampled_from("'\"\\$`&|;<>(){}[]*?~#!= \t\n-a") | st.characters(min_codepoint=1, codec="utf-8"))


@given(st.lists(shell_text, min_size=1, max_size=6))
@example(["", "app://x?a=1&b=2", "it's", "$(echo no)", "`echo no`", "a\nb", "~", "*"])
def test_quoted_arguments_round_trip_through_real_shell(arguments):
    line = quote_shell_command(["printf", "%s\\0", *arguments])
    for argv, stdin in ((["sh", "-c", line], b""), (["sh"], f"{line}\n".encode())):
        printed = subprocess.run(argv, input=stdin, capture_output=True, check=True, timeout=30).stdout
        assert printed.decode().split("\0")[:-1] == arguments


def test_nul_cannot_be_quoted():
    with expect_error("INVALID_ARGUMENT"):
        quote_shell_command(["a\0b"])


@pytest.mark.parametrize(
    "reply",
    [
        create_result("Starting: Intent { }\nError type 3\nError: Activity class {x} does not exist.\n"),
        create_result("", "java.lang.SecurityException: Permission Denial\n"),
        create_result("\nException occurred while executing 'start':\n"),
        create_result("cmd: Can't find service: activity\n"),
        create_result("", "", 255),
    ],
)
async def test_error_output_fails_regardless_of_exit_code(reply):
    driver, _ = create_driver({"resolve-activity": f"{APP}/.Main\n", "am start": reply})
    with expect_error("ACTION_FAILED"):
        await driver.launch_app(APP)


async def test_console_and_installer_errors_are_detected(tmp_path):
    driver, _ = create_driver({"emu geo": "KO: bad\r\n", "install": "Failure [INSTALL_FAILED_VERSION_DOWNGRADE]\n"})
    with expect_error("ACTION_FAILED", "KO: bad"):
        await driver.set_location(pb.Location())
    with expect_error("ACTION_FAILED", "is newer"):
        await driver.install_app(tmp_path / "build.apk", APP)
    with expect_error("ACTION_FAILED"):
        await driver.clear_data(APP)


@pytest.mark.parametrize(
    ("stderr_text", "reason"),
    [
        ("adb: device 'emulator-5554' not found", "DEVICE_NOT_RUNNING"),
        ("error: device offline", "DEVICE_NOT_RUNNING"),
        ("adb: device unauthorized.", "HOST_REFUSED"),
    ],
)
async def test_transport_error_is_not_reported_as_missing_app(stderr_text, reason):
    driver, _ = create_driver({"adb": create_result("", stderr_text, 1)})
    with expect_error(reason):
        await driver.is_installed(APP)


async def test_serial_is_resolved_for_each_command():
    serials = ["emulator-5554", "emulator-5580", ""]
    driver, runner = create_driver(serial=lambda: serials.pop(0))
    await driver.terminate_app(APP)
    await driver.terminate_app(APP)
    with expect_error("DEVICE_NOT_RUNNING"):
        await driver.terminate_app(APP)
    assert [call.split()[2] for call in runner.calls] == ["emulator-5554", "emulator-5580"]


async def test_setting_read_back_mismatch_fails():
    driver, _ = create_driver({"uimode": "Night mode: no\n", "get": "null\n"})
    driver.capabilities -= {Capability.CAPABILITY_ROTATE}
    with expect_error("ACTION_FAILED", "appearance was set to dark, and reads back as light"):
        await create_actions(driver).update_settings(pb.Settings(appearance=pb.APPEARANCE_DARK))


async def test_unset_and_automatic_settings_are_parsed():
    driver, _ = create_driver({"uimode": "Night mode: auto\n", "_scale": "null\n", "wifi_on": "0\n", "mobile": "1\n"})
    assert await driver.read_settings() == pb.Settings(text_size=pb.TEXT_SIZE_LARGE, reduce_motion=False, network=True)


@pytest.mark.parametrize("rotation", ["mRotation=3", "mCurrentRotation=ROTATION_270", "mRotation=ROTATION_270"])
async def test_orientation_is_read_from_main_display(rotation):
    driver, _ = create_driver(
        {"displays": f"Display: mDisplayId=2\n mRotation=1\nDisplay: mDisplayId=0\n {rotation}\n"}
    )
    assert await driver.read_orientation() == Orientation.ORIENTATION_LANDSCAPE_RIGHT


async def test_physical_phone_locks_rotation_and_rejects_location():
    driver, runner = create_driver(serial="R5CT1234")
    await driver.set_orientation(Orientation.ORIENTATION_LANDSCAPE_LEFT)
    assert runner.find_calls("cmd window") == ["adb -s R5CT1234 shell cmd window user-rotation lock 1"]
    with expect_error("UNSUPPORTED"):
        await driver.set_location(pb.Location())


@pytest.mark.parametrize(
    "windows",
    [
        f"mCurrentFocus=Window{{1a u0 {APP}/.Main}}\nmFocusedApp=ActivityRecord{{2b u0 com.other/.Main t1}}",
        f"mCurrentFocus=Window{{1a u0 PopupWindow:9}}\nmFocusedApp=ActivityRecord{{2b u0 {APP}/.Main t1}}",
        "mCurrentFocus=null",
    ],
)
async def test_foreground_app_is_parsed_from_each_dump(windows):
    driver, _ = create_driver(
        {"window": windows, "activities": f"topResumedActivity=ActivityRecord{{3 u0 {APP}/.M t1}}"}
    )
    assert await driver.read_foreground_app() == APP


async def test_launch_skips_leakcanary_activity():
    listed = f"2 activities found:\n  {APP}/leakcanary.Launcher\n  {APP}/.Main$Alias\n"
    driver, runner = create_driver({**INSTALLED, "resolve-activity": "android/.ResolverActivity\n", "query-": listed})
    await driver.launch_app(APP)
    assert runner.calls[-1].endswith(f"-n '{APP}/.Main$Alias'")


@pytest.mark.parametrize("url", ["exp://127.0.0.1:8081/--/x", "app://client/?url=http%3A%2F%2Flocalhost%3A8081"])
async def test_localhost_url_creates_reverse_forward(url):
    driver, runner = create_driver()
    await driver.open_url(url)
    assert runner.calls[0].endswith("reverse tcp:8081 tcp:8081")


async def test_photos_permission_depends_on_android_version():
    requested = "requested permissions:\n android.permission.READ_MEDIA_IMAGES\n"
    granted = "runtime permissions:\n android.permission.READ_EXTERNAL_STORAGE: granted=true, flags=[ ]\n"
    other_user = " User 10:\n runtime permissions:\n android.permission.READ_EXTERNAL_STORAGE: granted=false\n"
    driver, runner = create_driver({"dumpsys": requested + granted + other_user})
    allowed = pb.PERMISSION_STATE_ALLOWED
    assert await driver.set_permission(APP, pb.PERMISSION_PHOTOS, allowed) == allowed
    assert [call.split()[-1] for call in runner.find_calls("pm grant")] == ["android.permission.READ_EXTERNAL_STORAGE"]


async def test_ineffective_revoke_fails():
    fixed = "runtime permissions:\n android.permission.CAMERA: granted=true, flags=[ SYSTEM_FIXED ]\n"
    driver, _ = create_driver({**INSTALLED, "dumpsys": fixed})
    with expect_error("ACTION_FAILED", "reads back as allowed"):
        await create_actions(driver).set_permission(APP, pb.PERMISSION_CAMERA, pb.PERMISSION_STATE_DENIED)


@pytest.mark.parametrize(
    ("dump", "expected"),
    [
        ("mInputShown=true\nmWindowVisible=true\nmWindowVisible=false", False),
        ("mInputShown=true", True),
        ("mImeWindowVis=0x3", True),
        ("", None),
    ],
)
async def test_keyboard_visibility_is_parsed(dump, expected):
    assert await create_driver({"input_method": dump})[0].is_keyboard_visible() is expected


async def test_hiding_the_keyboard_never_presses_back(monkeypatch):
    monkeypatch.setattr(adb_keyboard, "_HIDE_POLL_SECONDS", 0)
    driver, runner = create_driver({"input_method": ["mInputShown=true", "mInputShown=false"]})
    await driver.hide_keyboard()
    await driver.hide_keyboard()
    assert len(runner.find_calls("keyevent")) == 1
    runner.replies["input_method"] = "mInputShown=true"
    with expect_error("ACTION_FAILED", "still visible"):
        await driver.hide_keyboard()
    assert {call.split()[-1] for call in runner.find_calls("keyevent")} == {"111"}


@pytest.mark.parametrize("result", ["-1", "0"])
async def test_helper_keyboard_reads_stdin_and_is_deselected(result, monkeypatch):
    monkeypatch.setattr(adb_keyboard, "_KEYBOARD_START_SECONDS", 0)
    replies = {"ime list": f"stock/.Ime\n{U2_KEYBOARD}\n", "default_input": "stock/.Ime\n", "am": f"result={result}"}
    driver, runner = create_driver(replies)
    text = "日本語 👍" * 2000
    if result == "0":
        with expect_error("ACTION_FAILED", "did not accept"):
            await driver.type_text(text)
    else:
        await driver.type_text(text)
        sent = [shlex.split(stdin.decode())[-1] for stdin in runner.stdins if stdin]
        assert "".join(base64.b64decode(part).decode() for part in sent) == text
    assert max(map(len, runner.calls)) < 100 and runner.calls[-1].endswith("ime set stock/.Ime")


@pytest.mark.parametrize("reply", ["No shell command implementation.\n", ""])
async def test_paste_requires_verified_clipboard(reply):
    driver, runner = create_driver({"clipboard": reply})
    with expect_error("TEXT_UNSUPPORTED"):
        await driver.type_text("日本語")
    assert not runner.find_calls("keyevent") and not runner.find_calls("日本語")


async def test_density_override_takes_precedence():
    assert await create_driver({"wm": "Physical density: 420\nOverride density: 480\n"})[0].read_density() == 3


async def test_launch_crash_includes_its_own_report():
    log = format_crash_log(40) + format_crash_log(41) + format_crash_log(42, "com.other")
    driver, _ = create_driver({**INSTALLED, "resolve": f"{APP}/.Main", "pidof": create_result(code=1), "logcat": log})
    with expect_error("APP_CRASHED", "boom 41"):
        await create_actions(driver).launch_app(APP)


async def test_crash_is_detected_behind_dialog_and_after_restart():
    driver, runner = create_driver({**INSTALLED, "pidof": "41\n", "logcat": format_crash_log(40)})
    actions = create_actions(driver)
    for _ in range(2):
        assert (await actions.read_app_status(APP)) == pb.AppStatus(app_id=APP, state=pb.APP_STATE_RUNNING, pid=41)
    runner.replies["logcat"] += format_crash_log(41)
    assert (await actions.read_app_status(APP)).state == pb.APP_STATE_CRASHED

    runner.replies["pidof"] = "42\n"
    await actions.read_app_status(APP)
    runner.replies |= {"pidof": "43\n", "logcat": format_crash_log(42)}
    assert "boom 42" in (await actions.read_app_status(APP)).crash_report
    assert not (await actions.read_app_status(APP)).crash_report


@given(st.text() | st.from_regex(r"01-02 03:04:05\.678 +[0-9]+ +[0-9]+ [A-Z] [ -~]*", fullmatch=True))
def test_arbitrary_logcat_line_is_parsed_or_skipped(text):
    line = adb_logs.parse_line(text)
    assert line is None or (line.level and line.message in text)
