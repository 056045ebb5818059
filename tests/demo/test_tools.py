import asyncio
import base64
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simmux_daemon.demo.tools.console import Console
from simmux_daemon.demo.tools.sh import Shell
from tests.demo.clients import SERIAL
from tests.fakes.demo_builds import make_apk, make_app
from tests.fakes.demo_hub import IPHONE, SPARE_IPHONE, SPARE_PIXEL
from tests.harness import wait_until

APP = "dev.simmux.demo"
CAMERA = "android.permission.CAMERA"
SHELL_SYNTAX_URL = "simmuxdemo://x?a=1&b='2' \"$(pm clear dev.simmux.demo)\";`id`"


@pytest.fixture
def simctl(hub):
    return lambda verb, *rest, **options: hub.run("xcrun", "simctl", verb, IPHONE, *rest, **options)


@pytest.fixture
def adb(hub):
    return lambda *argv, **options: hub.run("adb", "-s", SERIAL, *argv, **options)


@pytest.mark.parametrize(
    ("line", "output", "status"),
    [
        ("echo 'a  b' \"c $((\" d\\ e", "a  b c $(( d e\n", 0),
        ("echo a&b=2; echo $b", "a\n2\n", 0),
        ("echo \"$(echo 'x  y')\" $(echo 'x  y') `echo z`", "x  y x y z\n", 0),
        ("false && echo no || echo yes; false", "yes\n", 1),
        ("echo a#b # comment", "a#b\n", 0),
        ("echo one > /sdcard/f; cat /sdcard/f | grep on", "one\n", 0),
        ("echo it's", "", 1),
        ("echo (a)", "", 1),
        ("nothing 2>/dev/null; echo $?", "127\n", 0),
    ],
)
def test_adb_shell_parses_its_line_as_sh_does(adb, line, output, status):
    result = adb("shell", *line.split(" "))
    assert (result.stdout, result.returncode) == (output, status)


def test_url_is_complete_only_when_quoted(hub, adb, simctl):
    assert adb("shell", "am", "start", "-d", "simmuxdemo://x?a=1&b=2").returncode == 0
    assert hub.get_state("pixel")["link"] == "simmuxdemo://x?a=1"
    adb("shell", shlex.join(["am", "start", "-W", "-a", "android.intent.action.VIEW", "-d", SHELL_SYNTAX_URL]))
    simctl("openurl", SHELL_SYNTAX_URL)
    for phone in ("pixel", "iphone"):
        assert hub.get_state(phone).items() >= {"screen": "link", "link": SHELL_SYNTAX_URL}.items()


@pytest.mark.parametrize(
    ("argv", "status", "text"),
    [
        (["shell", "am start -d nobody://x"], 0, "unable to resolve Intent"),
        (["shell", "am start -n a.b/.Main"], 0, "does not exist"),
        (["emu", "geo", "fix", "x", "y"], 0, "KO: "),
        (["shell", f"monkey -p {APP} 1"], 251, "SYS_KEYS"),
        (["shell", "input text 日本"], 255, "NullPointerException"),
        (["shell", f"pm grant {APP} android.permission.READ_CALENDAR"], 255, "has not requested"),
        (["shell", "settings", "put", "system", "k", ""], 255, "Bad arguments"),
        (["exec-out", "nothing"], 0, "not found"),
        (["uninstall", "a.b"], 1, "Failure ["),
    ],
)
def test_adb_fails_as_the_real_one_does(adb, argv, status, text):
    result = adb(*argv)
    assert result.returncode == status
    assert text in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("argv", "status", "text"),
    [
        (["boot", IPHONE], 149, "current state: Booted"),
        (["launch", SPARE_IPHONE, APP], 149, "current state: Shutdown"),
        (["boot", "nonsense"], 148, "Invalid device"),
        (["terminate", IPHONE, "a.b"], 3, "found nothing to terminate"),
        (["launch", IPHONE, "a.b"], 4, "FBSOpenApplicationServiceErrorDomain"),
        (["openurl", IPHONE, "nobody://x"], 194, "code=-10814"),
        (["privacy", IPHONE, "grant", "notifications", APP], 1, "Operation not permitted"),
        (["push", IPHONE, APP, "-"], 22, "aps"),
        (["spawn", IPHONE, "/hub/serve-sim-ax-settings", "set", "voiceover", "loud"], 1, "invalid"),
        (["spawn", IPHONE, "log", "show", "--predicate", "process =="], 64, "Bad predicate"),
    ],
)
def test_simctl_fails_as_the_real_one_does(hub, argv, status, text):
    result = hub.run("xcrun", "simctl", *argv)
    assert (result.returncode, result.stdout) == (status, "")
    assert text in result.stderr


def test_settings_are_read_back(hub, adb, simctl):
    simctl("ui", "content_size", "increment")
    assert simctl("ui", "content_size").stdout == "extra-large\n"
    simctl("spawn", "/hub/serve-sim-ax-settings", "set", "color-filter", "grayscale")
    assert json.loads(simctl("spawn", "/hub/serve-sim-ax-settings", "status").stdout)["color-filter"] == "grayscale"
    assert adb("shell", "cmd uimode night yes; settings get global unset").stdout == "Night mode: yes\nnull\n"
    simctl("location", "set", "51.5,-0.12")
    adb("emu", "geo", "fix", "-0.12", "51.5")
    assert hub.get_state("iphone")["location"] == hub.get_state("pixel")["location"] == [51.5, -0.12]


def test_android_rotation_follows_the_sensor_unless_locked(adb):
    adb("emu", "sensor", "set", "acceleration", "-9.81:0:0")
    assert "mRotation=3" in adb("shell", "dumpsys window displays").stdout
    adb("shell", "cmd window user-rotation lock 2")
    assert '<hierarchy rotation="2">' in adb("exec-out", "uiautomator dump /dev/tty").stdout


def test_permissions_are_read_back_and_revoking_terminates_the_app(hub, adb, simctl):
    assert f"{CAMERA}: granted=true" in adb("shell", f"pm grant {APP} {CAMERA}; dumpsys package {APP}").stdout
    assert adb("shell", f"pm revoke {APP} {CAMERA}; pidof {APP}").returncode == 1
    simctl("privacy", "grant", "location-always", APP)
    simctl("privacy", "revoke", "photos", APP)
    cli = ("node", "/hub/serve-sim.js", "permissions")
    hub.run(*cli, "grant", "notifications", APP, "-d", IPHONE)

    def list_permissions():
        return json.loads(hub.run(*cli, "list", APP, "-d", IPHONE).stdout)

    # Like iOS, the demo writes the location permission after a delay.
    wait_until(lambda: list_permissions()["location"])
    listed = list_permissions()
    assert (listed["tcc"], listed["location"]) == ({"photos": 0}, {"Authorization": 4})
    assert listed["notifications"]["allowsNotifications"]
    assert APP not in simctl("spawn", "launchctl", "list").stdout


def test_only_valid_builds_install(hub, adb, simctl, tmp_path):
    assert "Success" in adb("install", "-r", make_apk(tmp_path, "com.example.other", "3.1")).stdout
    assert "versionName=3.1" in adb("shell", "dumpsys package com.example.other").stdout
    assert simctl("install", make_app(tmp_path, "com.example.other", "Zoë", schemes=["other"])).returncode == 0
    simctl("openurl", "other://page")
    assert hub.get_state("iphone")["foreground"] == "com.example.other"
    listing = simctl("listapps").stdout
    assert "ApplicationType = User;" in listing
    converted = hub.run("plutil", "-convert", "json", "-o", "-", "-", stdin=listing.encode())
    assert json.loads(converted.stdout)["com.example.other"]["CFBundleDisplayName"] == "Zoë"
    (junk := tmp_path / "junk.apk").write_text("junk")
    assert "INSTALL_PARSE_FAILED" in adb("install", junk).stderr
    assert simctl("install", junk).returncode == 13


def test_data_survives_relaunch_and_update_but_not_reset(hub, adb, simctl, tmp_path):
    for phone in ("iphone", "pixel"):
        hub.reset(phone, "list")
    container = Path(simctl("get_app_container", APP, "data").stdout.strip())
    simctl("install", make_app(tmp_path))
    simctl("launch", APP)
    adb("shell", f"am force-stop {APP}; am start -n {APP}/.MainActivity")
    assert hub.get_state("iphone")["screen"] == hub.get_state("pixel")["screen"] == "menu"
    simctl("terminate", APP)
    shutil.rmtree(container / "Documents")
    simctl("launch", APP)
    adb("shell", f"pm clear {APP}; am start -n {APP}/.MainActivity")
    assert hub.get_state("iphone")["screen"] == hub.get_state("pixel")["screen"] == "sign-in"


def test_android_accepts_unicode_by_clipboard_or_test_ime(hub, adb, tmp_path):
    hub.reset("pixel", "notes")
    adb("shell", "input tap 500 500")
    assert "mInputShown=true" in adb("shell", "dumpsys input_method").stdout
    adb("shell", "sh", stdin="cmd clipboard set text 'Zoë 日本語'\ninput keyevent 279\n".encode())
    keyboard = "com.github.uiautomator/.AdbKeyboard"
    broadcast = f"am broadcast -a ADB_KEYBOARD_INPUT_TEXT --es text {base64.b64encode('👍'.encode()).decode()}"
    assert "result=0" in adb("shell", broadcast).stdout
    adb("install", make_apk(tmp_path, "com.github.uiautomator"))
    assert "result=-1" in adb("shell", f"ime enable {keyboard}; ime set {keyboard}; {broadcast}").stdout
    assert hub.get_state("pixel")["fields"]["note"] == "Zoë 日本語👍"


async def test_logs_stream_a_crash(hub, http):
    async def read_lines(response):
        async for chunk in response.content:
            yield base64.b64decode(json.loads(chunk)["stdout"]).decode()

    log = ["xcrun", "simctl", "spawn", IPHONE, "log", "stream", "--style", "ndjson"]
    predicate = f'process == "SimmuxDemo" OR (subsystem == "{APP}" AND NOT category == "x")'
    async with (
        asyncio.timeout(20),
        http.post("/demo/run", json={"argv": [*log, "--predicate", predicate]}) as ios,
        http.post("/demo/run", json={"argv": ["adb", "logcat", "-T", "1", "-v", "threadtime", "*:E"]}) as android,
    ):
        assert (await anext(read_lines(ios))).startswith("Filtering the log data")
        assert (await anext(read_lines(android))).startswith("--------- beginning of")
        hub.crash_app("iphone")
        hub.crash_app("pixel")
        assert json.loads(await anext(read_lines(ios)))["messageType"] == "Fault"
        assert " E AndroidRuntime: FATAL EXCEPTION: main" in await anext(read_lines(android))
    assert hub.get_state("pixel")["screen"] == "home"


def test_the_executables_forward_argv_input_and_status(hub):
    def run_executable(*argv, **options):
        environment = {**os.environ, **hub.build_tool_environment()}
        return subprocess.run(argv, env=environment, capture_output=True, text=True, timeout=20, **options)

    assert run_executable("xcrun", "simctl", "pbcopy", IPHONE, input="日本語").returncode == 0
    assert run_executable("xcrun", "simctl", "pbpaste", IPHONE).stdout == "日本語"
    assert SPARE_PIXEL in run_executable("emulator", "-list-avds").stdout.splitlines()
    missing = run_executable("adb", "-s", "emulator-9998", "get-state")
    assert (missing.returncode, missing.stderr) == (1, "adb: device 'emulator-9998' not found\n")


@given(st.lists(st.text(st.characters(exclude_characters="\0", codec="utf-8")), min_size=1))
async def test_shell_reverses_shlex_quoting(arguments):
    received = []

    async def record_argv(argv, console):
        received.append(argv)

    console = Console(received.append, received.append)
    assert await console.run_for_status(Shell(record_argv, {}).run(shlex.join(["echo", *arguments]), console)) == 0
    assert received == [["echo", *arguments]]
