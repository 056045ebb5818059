"""Android's diagnostic tools: `dumpsys` and `logcat`."""

import re
from contextlib import aclosing

from simmux_daemon.demo.logs import PRIORITY_LETTERS, format_logcat_lines
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.spec import ORIENTATIONS
from simmux_daemon.demo.model.system import App, LogRecord
from simmux_daemon.demo.tools.android_apps import format_component
from simmux_daemon.demo.tools.console import Console, Exit, get_option
from simmux_daemon.demo.trees import to_pixel_bounds

_PRIORITIES = "VDIWEFS"


def run_dumpsys(phone: Phone, arguments: list[str], console: Console) -> None:
    activity = f"ActivityRecord{{8d3f1a2 u0 {format_component(phone.foreground_id)} t12}}"
    match arguments:
        case ["window", "windows"]:
            console.print("WINDOW MANAGER WINDOWS (dumpsys window windows)")
        case ["window", *_]:
            console.print(*_format_display_dump(phone), f"  mFocusedApp={activity}")
            console.print(f"    mShowingDream=false mDreamingLockscreen={str(bool(phone.keyguard)).lower()}")
        case ["activity", *_]:
            console.print(
                "ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)", f"  topResumedActivity={activity}"
            )
        case ["input_method"]:
            shown = str(phone.get_scene().keyboard is not None).lower()
            console.print(
                "Current Input Method Manager state:",
                f"  mCurMethodId={phone.settings.get('secure/default_input_method')}",
                f"  mShowRequested={shown} mInputShown={shown}",
                f"  mDecorViewVisible={shown} mWindowVisible={shown} mInShowWindow=false",
            )
        case ["package", package] if package in phone.apps:
            console.print(*_format_package_dump(phone.apps[package]))
        case ["package", package]:
            console.print(f"Unable to find package: {package}")
        case _:
            raise Exit(0, f"Can't find service: {' '.join(arguments[:1])}")


def _format_display_dump(phone: Phone) -> list[str]:
    (width, height), keyboard = phone.pixels, phone.get_scene().keyboard
    rotation = ORIENTATIONS.index(phone.orientation)
    left, top, right, bottom = to_pixel_bounds(phone, keyboard.rect) if keyboard else (0, 0, 0, 0)
    natural, package = "x".join(map(str, phone.spec.pixels)), phone.foreground_id
    return [
        "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)",
        "  Display: mDisplayId=0 (organized)",
        f"    init={natural} {round(phone.spec.density * 160)}dpi cur={width}x{height} app={width}x{height}",
        "  DisplayRotation",
        f"    mRotation={rotation} mDeferredRotationPauseCount=0",
        "  WindowInsetsStateController",
        f"    InsetsSource id=3 type=ime frame=[{left},{top}][{right},{bottom}] visible={str(bool(keyboard)).lower()}",
        f"  mCurrentFocus=Window{{5c1e7b4 u0 {package}/{package}.MainActivity}}",
    ]


def _format_package_dump(app: App) -> list[str]:
    def format_permission(name: str) -> str:
        state = app.permissions.get(name)
        flags = "USER_SET|USER_FIXED|" if state == "denied" else ""
        return f"{name}: granted={str(state == 'granted').lower()}, flags=[ {flags}USER_SENSITIVE_WHEN_GRANTED]"

    return [
        "Packages:",
        f"  Package [{app.id}] (3b9d0c1):",
        f"    appId={app.uid}",
        "    versionCode=1 minSdk=24 targetSdk=36",
        f"    versionName={app.version}",
        "    requested permissions:",
        *(f"      {name}" for name in app.declared_permissions),
        "    User 0: installed=true hidden=false suspended=false",
        "      runtime permissions:",
        *(f"        {format_permission(name)}" for name in app.declared_permissions),
    ]


async def run_logcat(phone: Phone, arguments: list[str], console: Console) -> None:
    if "-c" in arguments:
        phone.log.records.clear()
        return
    style = ",".join(arguments[index + 1] for index, argument in enumerate(arguments[:-1]) if argument == "-v")
    pid, uids, since = get_option(arguments, "--pid"), get_option(arguments, "--uid"), get_option(arguments, "-T", "-t")
    thresholds = dict(spec.split(":") for spec in arguments if re.fullmatch(rf"[\w*.-]+:[{_PRIORITIES}]", spec))

    def print_record(record: LogRecord) -> None:
        threshold = thresholds.get(record.tag, thresholds.get("*", "S" if "-s" in arguments else "V"))
        if (
            _PRIORITIES.index(PRIORITY_LETTERS[record.level]) >= _PRIORITIES.index(threshold)
            and (get_option(arguments, "-b") != "crash" or arguments.count("-b") > 1 or record.tag == "AndroidRuntime")
            and pid in (None, str(record.pid))
            and (uids is None or str(record.app.uid if record.app else 1000) in uids.split(","))
        ):
            console.print(*format_logcat_lines(record, style))

    history = list(phone.log.records)
    if since and since.isdecimal():
        history = history[-int(since) :]
    elif since:
        history = [record for record in history if record.time >= float(since)]
    console.print("--------- beginning of main")
    for record in history:
        print_record(record)
    if "-d" not in arguments and "-t" not in arguments:
        async with aclosing(phone.log.follow_records(phone.log.latest_sequence)) as records:
            async for record in records:
                print_record(record)
