"""`xcrun simctl`."""

import json
import re
import shutil
from pathlib import Path

from simmux_daemon.demo.logs import format_iso_time, get_bundle_path
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.model.system import CONTENT_SIZES, App
from simmux_daemon.demo.rendering.capture import capture_screenshot
from simmux_daemon.demo.tools.console import Console, Exit, create_not_found_error, create_simctl_error
from simmux_daemon.demo.tools.ios_permissions import run_privacy
from simmux_daemon.demo.tools.ios_spawn import run_spawn
from simmux_daemon.demo.tools.packages import read_ios_app
from simmux_daemon.demo.tools.plist import format_openstep

MAX_PUSH_BYTES = 4096
_RUNTIME = "com.apple.CoreSimulator.SimRuntime.iOS-26-0"
_USAGE = "usage: simctl [--set <path>] [--profiles <path>] <subcommand> ..."
_UI_VALUES = {
    "appearance": ("light", "dark"),
    "increase_contrast": ("enabled", "disabled"),
    "content_size": tuple(CONTENT_SIZES),
}


def _create_state_error(operation: str, phone: Phone) -> Exit:
    return create_simctl_error(
        "com.apple.CoreSimulator.SimError", 405, f"Unable to {operation} in current state: {_get_state(phone)}"
    )


def _get_state(phone: Phone) -> str:
    return "Booted" if phone.booted else "Shutdown"


def _list_devices(registry: PhoneRegistry, booted_only: bool) -> dict[str, object]:
    devices = [
        {
            "udid": phone.spec.id,
            "name": phone.spec.name,
            "state": _get_state(phone),
            "isAvailable": True,
            "deviceTypeIdentifier": "com.apple.CoreSimulator.SimDeviceType.iPhone-17-Pro",
            "dataPath": str(registry.directory / phone.spec.id / "data"),
            **({"lastBootedAt": format_iso_time(phone.last_used_at)[:19] + "Z"} if phone.last_used_at else {}),
        }
        for phone in registry.list_phones("ios")
        if phone.booted or not booted_only
    ]
    return {"devices": {"com.apple.CoreSimulator.SimRuntime.watchOS-26-0": [], _RUNTIME: devices}}


async def run_simctl(registry: PhoneRegistry, arguments: list[str], console: Console) -> None:
    match arguments:
        case ["help"]:
            console.print(_USAGE)
        case ["list", *remainder] if "runtimes" in remainder:
            runtime = {"identifier": _RUNTIME, "name": "iOS 26.0", "version": "26.0", "platform": "iOS"}
            console.print(json.dumps({"runtimes": [{**runtime, "buildversion": "23A343", "isAvailable": True}]}))
        case ["list", *remainder] if {"-j", "--json"} & {*remainder}:
            console.print(json.dumps(_list_devices(registry, "booted" in remainder), indent=2))
        case ["launch", "--terminate-running-process", udid, bundle_id, *_]:
            phone = _require_phone(registry, udid)
            if bundle_id in phone.apps:
                phone.terminate_app(phone.apps[bundle_id])
            await _Simulator(registry, phone, console).run(["launch", bundle_id])
        case [verb, udid, *remainder]:
            await _Simulator(registry, _require_phone(registry, udid), console).run([verb, *remainder])
        case _:
            raise Exit(117, _USAGE)


def _require_phone(registry: PhoneRegistry, udid: str) -> Phone:
    for phone in registry.list_phones("ios"):
        if udid.upper() == phone.spec.id or (udid == "booted" and phone.booted):
            return phone
    raise Exit(148, f"Invalid device: {udid}")


class _Simulator:
    def __init__(self, registry: PhoneRegistry, phone: Phone, console: Console) -> None:
        self._registry, self._phone, self._console = registry, phone, console

    async def run(self, arguments: list[str]) -> None:
        phone, console = self._phone, self._console
        match arguments:
            case ["boot"] if phone.booted:
                raise _create_state_error("boot device", phone)
            case ["boot"] | ["bootstatus", "-b"]:
                self._registry.boot_phone(phone)
            case [verb, *_] if not phone.booted:
                raise _create_state_error("shutdown device" if verb == "shutdown" else "lookup", phone)
            case ["bootstatus"]:
                console.print(f"Monitoring boot status for {phone.spec.name}.", "Device already booted, nothing to do.")
            case ["shutdown"]:
                self._registry.shut_down_phone(phone)
            case ["io", "screenshot", *_, target]:
                await self._save_screenshot(target)
            case ["ui", key, *value] if key in _UI_VALUES:
                self._run_ui(key, value)
            case ["location", "clear"]:
                phone.location = None
            case ["location", "set", pair]:
                if not (match := re.fullmatch(r"(-?\d+(?:\.\d+)?),(-?\d+(?:\.\d+)?)", pair)):
                    raise Exit(22, f"Invalid latitude,longitude pair: {pair}")
                phone.location = float(match[1]), float(match[2])
            case ["privacy", verb, service, *bundle_id]:
                run_privacy(phone, verb, service, next(iter(bundle_id), None))
            case ["pbcopy"]:
                phone.clipboard = console.stdin.decode(errors="replace")
            case ["pbpaste"]:
                console.stdout(phone.clipboard.encode(errors="replace"))
            case ["push", bundle_id, source]:
                self._send_push(bundle_id, source)
            case ["spawn", *argv] if argv:
                await run_spawn(phone, argv, console)
            case _:
                self._run_app_command(arguments)

    def _run_app_command(self, arguments: list[str]) -> None:
        phone, console = self._phone, self._console
        app = phone.apps.get(arguments[1]) if len(arguments) > 1 else None
        match arguments:
            case ["install", path]:
                self._install_app(Path(path))
            case ["uninstall", _]:
                if app and app.system:
                    raise create_simctl_error("IXUserPresentableErrorDomain", 1, "Uninstall prohibited.")
                if app:
                    phone.uninstall_app(app)
                    shutil.rmtree(self._get_container_path(app), ignore_errors=True)
            case ["launch", bundle_id, *_]:
                if app is None:
                    summary = f"Simulator device failed to launch {bundle_id}."
                    detail = f'The request to open "{bundle_id}" failed.'
                    raise create_simctl_error("FBSOpenApplicationServiceErrorDomain", 4, summary, detail)
                phone.launch_app(app)
                console.print(f"{app.id}: {app.pid}")
            case ["terminate", bundle_id]:
                if app is None or app.pid is None:
                    summary = f"Simulator device failed to terminate {bundle_id}."
                    raise create_simctl_error("NSPOSIXErrorDomain", 3, summary, "found nothing to terminate")
                phone.terminate_app(app)
            case ["openurl", url]:
                if (handler := phone.find_url_handler(url)) is None:
                    raise create_simctl_error(
                        "NSOSStatusErrorDomain", -10814, f"Simulator device failed to open {url}."
                    )
                phone.open_url(handler, url)
            case ["get_app_container", _, *kind]:
                if app is None:
                    raise create_not_found_error()
                console.print(self._make_container(app) if kind == ["data"] else get_bundle_path(app))
            case ["listapps"]:
                console.print(format_openstep({each.id: self._describe_app(each) for each in phone.apps.values()}))
            case ["appinfo", bundle_id]:
                console.print(format_openstep(self._describe_app(app) if app else {"CFBundleIdentifier": bundle_id}))
            case _:
                raise Exit(117, _USAGE)

    async def _save_screenshot(self, target: str) -> None:
        png = await capture_screenshot(self._phone)
        if target == "-":
            self._console.stdout(png)
            return
        try:
            Path(target).write_bytes(png)
        except OSError:
            raise create_not_found_error() from None
        raise Exit(0, f"Wrote screenshot to: {target}")

    def _run_ui(self, key: str, value: list[str]) -> None:
        settings, allowed = self._phone.settings, _UI_VALUES[key]
        match value:
            case []:
                self._console.print(settings[key])
            case ["increment" | "decrement" as step] if key == "content_size":
                position = allowed.index(settings[key]) + (1 if step == "increment" else -1)
                settings[key] = allowed[min(max(position, 0), len(allowed) - 1)]
            case [requested] if requested in allowed:
                settings[key] = requested
            case _:
                raise Exit(117, "Usage: simctl ui <device> <option> [<arguments>]")
        self._phone.notify_change()

    def _send_push(self, bundle_id: str, source: str) -> None:
        try:
            data = self._console.stdin if source == "-" else Path(source).read_bytes()
            payload = json.loads(data)
            alert = payload["aps"].get("alert", "")
        except OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError:
            raise create_simctl_error(
                "NSPOSIXErrorDomain", 22, "The payload must be a JSON object with an 'aps' key."
            ) from None
        if len(data) > MAX_PUSH_BYTES:
            raise create_simctl_error("NSPOSIXErrorDomain", 22, f"The payload must be {MAX_PUSH_BYTES} bytes or less.")
        if app := self._phone.apps.get(bundle_id):
            self._phone.pushes.append(payload)
            if text := (alert.get("title") or alert.get("body")) if isinstance(alert, dict) else alert:
                self._phone.show_notification(app, str(text))
        self._console.print(f"Notification sent to '{bundle_id}'")

    def _install_app(self, path: Path) -> None:
        if not path.exists():
            raise create_not_found_error()
        try:
            self._phone.install_app(read_ios_app(path))
        except ValueError:
            raise create_simctl_error(
                "IXErrorDomain", 13, "Simulator device failed to install the application.", "Missing bundle ID."
            ) from None

    def _get_container_path(self, app: App) -> Path:
        directory_name = f"00000000-0000-4000-8000-{app.uid:012X}"
        return self._registry.directory / self._phone.spec.id / "data/Containers/Data/Application" / directory_name

    def _make_container(self, app: App) -> Path:
        container = self._get_container_path(app)
        if app.data_marker is None:
            app.data_marker = container / "Documents/demo-data"
            app.data_marker.parent.mkdir(parents=True, exist_ok=True)
            app.data_marker.touch()
        return container

    def _describe_app(self, app: App) -> dict[str, object]:
        return {
            "ApplicationType": "System" if app.system else "User",
            "Bundle": f"file://{get_bundle_path(app)}/",
            "CFBundleDisplayName": app.name,
            "CFBundleExecutable": app.executable,
            "CFBundleIdentifier": app.id,
            "CFBundleName": app.executable,
            "CFBundleVersion": app.version,
            "DataContainer": f"{self._get_container_path(app).absolute().as_uri()}/",
            "GroupContainers": {},
            "Path": get_bundle_path(app),
            "SBAppTags": [],
        }
