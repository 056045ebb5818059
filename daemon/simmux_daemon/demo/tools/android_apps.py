"""Android's activity and package managers: `am`, `pm`, `monkey` and `ime`."""

import base64
import io

from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.system import App
from simmux_daemon.demo.tools.console import Console, Exit, get_option
from simmux_daemon.demo.tools.packages import read_apk

_STOCK_KEYBOARD = "com.android.inputmethod.latin/.LatinIME"
# The broadcast action that each test IME accepts text from. Installing the IME's package adds the IME.
_TYPING_KEYBOARDS = {
    "ADB_KEYBOARD_INPUT_TEXT": "com.github.uiautomator/.AdbKeyboard",
    "com.callstack.agentdevice.imehelper.ACTION_INPUT_TEXT_B64": (
        "com.callstack.agentdevice.imehelper/.TestInputMethodService"
    ),
}


def format_component(package: str) -> str:
    return f"{package}/.MainActivity"


def create_java_exception(command: str, exception: str) -> Exit:
    return Exit(255, f"\nException occurred while executing '{command}':\njava.lang.{exception}")


def run_am(phone: Phone, arguments: list[str], console: Console) -> None:
    match arguments:
        case ["start" | "start-activity", *intent]:
            _start_activity(phone, intent, console)
        case ["force-stop", package]:
            if package in phone.apps:
                phone.log.write(
                    None, "info", "ActivityManager", f"Force stopping {package} appid={phone.apps[package].uid} user=0"
                )
                phone.terminate_app(phone.apps[package])
        case ["broadcast", *intent]:
            action, text = get_option(intent, "-a") or "", get_option(intent, "text")
            keyboard = phone.settings.get("secure/default_input_method", "")
            delivered = text is not None and _TYPING_KEYBOARDS.get(action) == keyboard
            if text and delivered:
                phone.type_text(base64.b64decode(text).decode(errors="replace"))
            console.print(
                f"Broadcasting: Intent {{ act={action} flg=0x400000 }}", f"Broadcast completed: result={-delivered}"
            )
        case _:
            raise Exit(255, f"Unknown command: {' '.join(arguments[:1])}")


def _start_activity(phone: Phone, arguments: list[str], console: Console) -> None:
    """An intent that does not resolve prints an error and exits with 0."""
    target, url, package = get_option(arguments, "-n"), get_option(arguments, "-d"), get_option(arguments, "-p")
    parts = {"act": get_option(arguments, "-a"), "dat": url, "pkg": package, "cmp": target}
    intent = "Intent { " + " ".join(f"{name}={value}" for name, value in parts.items() if value) + " }"
    console.print(f"Starting: {intent}")
    if target:
        app = phone.apps.get(target.partition("/")[0])
        if app is None or target not in (format_component(app.id), f"{app.id}/{app.id}.MainActivity"):
            raise Exit(0, f"Error type 3\nError: Activity class {{{target}}} does not exist.")
    else:
        app = phone.find_url_handler(url) if url else phone.apps.get(package or "")
        if app is None or package not in (None, app.id):
            raise Exit(0, f"Error: Activity not started, unable to resolve {intent}")
    if "-S" in arguments:
        phone.terminate_app(app)
    state = "HOT" if app.pid else "COLD"
    if app.pid:
        console.stderr(b"Warning: Activity not started, its current task has been brought to the front\n")
    if url:
        phone.open_url(app, url)
    else:
        phone.launch_app(app)
    if "-W" in arguments:
        console.print(
            "Status: ok", f"LaunchState: {state}", f"Activity: {format_component(app.id)}", "WaitTime: 31", "Complete"
        )


def run_monkey(phone: Phone, arguments: list[str], console: Console) -> None:
    if (app := phone.apps.get(get_option(arguments, "-p") or "")) is None:
        raise Exit(252, "** No activities found to run, monkey aborted.")
    if get_option(arguments, "--pct-syskeys") != "0":
        raise Exit(251, "** SYS_KEYS has no physical keys but with factor 2.0%.")
    phone.launch_app(app)
    console.print("Events injected: 1")


def run_ime(phone: Phone, arguments: list[str], console: Console) -> None:
    keyboards = [_STOCK_KEYBOARD, *(id for id in _TYPING_KEYBOARDS.values() if id.partition("/")[0] in phone.apps)]
    enabled = phone.settings.get("secure/enabled_input_methods", _STOCK_KEYBOARD).split(":")
    match arguments:
        case ["list", *flags]:
            console.print(*(id for id in keyboards if "-a" in flags or id in enabled))
        case ["set", id] if id in keyboards and id in enabled:
            phone.settings["secure/default_input_method"] = id
            console.print(f"Input method {id} selected for user #0")
        case ["enable" | "disable" as verb, id] if id in keyboards:
            others = [other for other in enabled if other != id]
            phone.settings["secure/enabled_input_methods"] = ":".join([*others, id] if verb == "enable" else others)
            console.print(f"Input method {id}: now {verb}d for user #0")
        case _:
            raise Exit(255, f"Unknown input method {' '.join(arguments[1:])} cannot be selected for user #0")


def get_apk_path(app: App) -> str:
    return f"/{'product' if app.system else 'data'}/app/{app.id}/base.apk"


def install_apk(phone: Phone, flags: list[str], content: bytes) -> str:
    """Return the package manager's result line."""
    try:
        app = read_apk(io.BytesIO(content))
    except ValueError as error:
        return f"Failure [INSTALL_PARSE_FAILED_NOT_APK: {error}]"
    phone.install_app(app)
    if "-g" in flags:
        installed = phone.apps[app.id]
        installed.permissions = dict.fromkeys(installed.declared_permissions, "granted")
    return "Success"


async def run_install(phone: Phone, arguments: list[str], console: Console) -> None:
    if (size := get_option(arguments, "-S")) and console.stdin_stream:
        try:
            content = await console.stdin_stream.readexactly(int(size))
        except EOFError:
            raise Exit(1, "Error: failed to write; unexpected end of file") from None
    elif arguments and arguments[-1] in phone.files:
        content = phone.files[arguments[-1]]
    else:
        raise Exit(255, f"Error: Unable to open file: {' '.join(arguments[-1:])}")
    console.print(result := install_apk(phone, arguments, content))
    raise Exit(int(result != "Success"))


def run_pm(phone: Phone, arguments: list[str], console: Console) -> None:
    if "--user" in arguments:
        index = arguments.index("--user")
        arguments = arguments[:index] + arguments[index + 2 :]
    app = phone.apps.get(arguments[-1]) if arguments else None
    match arguments:
        case ["list", "packages", *flags]:
            _list_packages(phone, flags, console)
        case ["path", _]:
            if app is None:
                raise Exit(1)
            console.print(f"package:{get_apk_path(app)}")
        case ["resolve-activity", *_]:
            details = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false"
            console.print(*((details, format_component(app.id)) if app else ("No activity found",)))
        case ["clear", _]:
            if app is None:
                raise Exit(1, "Failed")
            phone.terminate_app(app)
            app.data, app.permissions = {}, {}
            console.print("Success")
        case ["uninstall", *_]:
            if app is None or app.system:
                console.print("Failure [DELETE_FAILED_INTERNAL_ERROR]")
                raise Exit(1)
            phone.uninstall_app(app)
            console.print("Success")
        case ["grant" | "revoke" | "set-permission-flags" | "clear-permission-flags" as verb, package, permission, *_]:
            _change_permission(phone, verb, package, permission)
        case _:
            raise Exit(255, f"Unknown command: {' '.join(arguments[:1])}")


def _list_packages(phone: Phone, flags: list[str], console: Console) -> None:
    part = next((argument for argument in flags if not argument.startswith("-")), "")
    for app in phone.apps.values():
        if part in app.id and ("-3" if app.system else "-s") not in flags:
            version = " versionCode:1" if "--show-versioncode" in flags else ""
            console.print(f"package:{app.id}{version}" + (f" uid:{app.uid}" if "-U" in flags else ""))


def _change_permission(phone: Phone, verb: str, package: str, permission: str) -> None:
    if (app := phone.apps.get(package)) is None:
        raise create_java_exception(verb, f"IllegalArgumentException: Unknown package: {package}")
    if permission not in app.declared_permissions:
        raise create_java_exception(
            verb, f"SecurityException: Package {package} has not requested permission {permission}"
        )
    granted = app.permissions.get(permission) == "granted"
    if verb == "grant":
        app.permissions[permission] = "granted"
    elif verb == "revoke" and granted:
        del app.permissions[permission]
        phone.terminate_app(app)
    elif verb == "set-permission-flags" and not granted:
        app.permissions[permission] = "denied"
    elif verb == "clear-permission-flags" and not granted:
        app.permissions.pop(permission, None)
