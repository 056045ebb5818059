"""The programs on an Android device."""

import re
import time
from dataclasses import replace
from pathlib import PurePosixPath

from simmux_daemon.demo.model import android
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.model.spec import ORIENTATIONS
from simmux_daemon.demo.rendering.capture import capture_screenshot
from simmux_daemon.demo.tools.android_apps import (
    create_java_exception,
    run_am,
    run_ime,
    run_install,
    run_monkey,
    run_pm,
)
from simmux_daemon.demo.tools.android_reports import run_dumpsys, run_logcat
from simmux_daemon.demo.tools.console import Console, Exit, get_option
from simmux_daemon.demo.tools.sh import Program, Shell
from simmux_daemon.demo.trees import format_uiautomator_xml

_NAMESPACES = ("system", "secure", "global")
_SERVICES = ("activity", "package", "window")
_RADIOS = {"wifi": "global/wifi_on", "data": "global/mobile_data"}


def apply_rotation(phone: Phone) -> None:
    """Apply the sensor's rotation while auto-rotation is on, and `user_rotation` otherwise."""
    is_automatic = phone.settings.get("system/accelerometer_rotation") == "1"
    rotation = phone.settings.get("sensor" if is_automatic else "system/user_rotation", "0")
    if rotation in ("0", "1", "2", "3") and ORIENTATIONS[int(rotation)] != phone.orientation:
        phone.rotate_screen(ORIENTATIONS[int(rotation)])


def get_properties(phone: Phone) -> dict[str, str]:
    spec = phone.spec
    emulator_properties = {"ro.boot.qemu.avd_name": spec.id, "ro.kernel.qemu": "1", "ro.boot.qemu": "1"}
    return {
        "sys.boot_completed": "1",
        "init.svc.bootanim": "stopped",
        "ro.build.version.sdk": str(spec.android_api_level),
        "ro.build.version.release": "16",
        "ro.serialno": spec.id if spec.is_physical else "EMULATOR36X1X9X0",
        "ro.product.name": "demo" if spec.is_physical else "sdk_gphone64_arm64",
        "ro.product.model": spec.name if spec.is_physical else "sdk_gphone64_arm64",
        "ro.product.device": "demo" if spec.is_physical else "emu64a",
        "ro.product.cpu.abi": "arm64-v8a",
        **({} if spec.is_physical else emulator_properties),
    }


def require_ui_automation(phone: Phone) -> None:
    """A device allows one UiAutomation client."""
    if phone.ui_automation_client is not None:
        client = "android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@5c1e7b4"
        raise Exit(1, f"java.lang.IllegalStateException: UiAutomationService {client}already registered!")


class AndroidShell:
    def __init__(self, registry: PhoneRegistry, phone: Phone, run_app_process: Program | None = None) -> None:
        self._registry, self._phone, self._run_app_process = registry, phone, run_app_process

    async def run(self, line: str, console: Console) -> None:
        await Shell(self.execute_argv, self._phone.files).run(line, console)

    async def execute_argv(self, argv: list[str], console: Console) -> None:
        try:
            await self._dispatch_command([PurePosixPath(argv[0]).name, *argv[1:]], console)
        except (ValueError, re.error) as error:
            raise create_java_exception(argv[0], f"IllegalArgumentException: {error}") from error
        finally:
            self._phone.notify_change()

    async def _dispatch_command(self, argv: list[str], console: Console) -> None:
        phone = self._phone
        match argv:
            case ["am", *arguments] | ["cmd", "activity", *arguments]:
                run_am(phone, arguments, console)
            case ["app_process", *arguments] if self._run_app_process:
                await self._run_app_process(arguments, console)
            case ["pm", "install", *arguments] | ["cmd", "package", "install", *arguments]:
                await run_install(phone, arguments, console)
            case ["pm", *arguments] | ["cmd", "package", *arguments]:
                run_pm(phone, arguments, console)
            case ["wm", *arguments] | ["cmd", "window", *arguments]:
                self._run_window_manager(arguments, console)
            case ["cmd", *arguments]:
                self._run_service(arguments, console)
            case ["monkey", *arguments]:
                run_monkey(phone, arguments, console)
            case ["dumpsys", *arguments]:
                run_dumpsys(phone, arguments, console)
            case ["logcat", *arguments]:
                await run_logcat(phone, arguments, console)
            case ["settings", *arguments]:
                self._run_settings(arguments, console)
            case ["input", *arguments]:
                await self._run_input(arguments)
            case ["svc", radio, "enable" | "disable" as state] if radio in _RADIOS:
                phone.settings[_RADIOS[radio]] = str(int(state == "enable"))
            case ["appops", "set", package, operation, mode]:
                phone.settings[f"appops/{package}/{operation}"] = mode
            case ["ime", *arguments]:
                run_ime(phone, arguments, console)
            case ["pidof", *_, package]:
                if package not in phone.apps or phone.apps[package].pid is None:
                    raise Exit(1)
                console.print(phone.apps[package].pid)
            case ["getprop", name]:
                console.print(get_properties(phone).get(name, ""))
            case ["getprop"]:
                console.print(*(f"[{name}]: [{value}]" for name, value in sorted(get_properties(phone).items())))
            case ["service", "list"]:
                console.print("Found 3 services:", *(f"{n}\t{name}: []" for n, name in enumerate(_SERVICES)))
            case ["uiautomator", "dump", *arguments]:
                require_ui_automation(phone)
                path = next((argument for argument in arguments if argument.startswith("/")), "/sdcard/window_dump.xml")
                xml = format_uiautomator_xml(phone, await self._registry.read_tree(phone))
                self._write_file(path, xml.encode(), console)
                console.print(f"UI hierchary dumped to: {path}")
            case ["screencap", *arguments]:
                path = next((argument for argument in arguments if argument.startswith("/")), "/dev/tty")
                self._write_file(path, await capture_screenshot(phone), console)
            case ["sh"]:
                script = (await console.read_all()).decode(errors="replace")
                await self.run(script, replace(console, stdin=b""))
            case ["sh", "-c", line]:
                await self.run(line, console)
            case _:
                await self._run_toolbox(argv, console)

    def _write_file(self, path: str, data: bytes, console: Console) -> None:
        if path in ("/dev/tty", "/dev/stdout"):
            console.stdout(data)
        else:
            self._phone.files[path] = data

    async def _run_toolbox(self, argv: list[str], console: Console) -> None:
        files = self._phone.files
        match argv:
            case ["true" | "false" as name, *_]:
                raise Exit(int(name == "false"))
            case ["echo", *arguments]:
                console.print(" ".join(arguments))
            case ["date", pattern]:
                console.print(time.strftime(pattern.removeprefix("+")))
            case ["cat"]:
                console.stdout(await console.read_all())
            case ["cat", path] if path in files:
                console.stdout(files[path])
            case ["rm", *_, path] if path in files or "-f" in argv:
                files.pop(path, None)
            case ["cat" | "rm" as name, *_, path]:
                raise Exit(1, f"{name}: {path}: No such file or directory")
            case ["grep", *flags, pattern]:
                regex = re.compile(pattern, re.IGNORECASE if "-i" in flags else 0)
                lines = list(filter(regex.search, (await console.read_all()).decode(errors="replace").splitlines()))
                console.print(*lines[: int(get_option(flags, "-m") or len(lines))])
                raise Exit(int(not lines))
            case _:
                raise Exit(127, f"/system/bin/sh: {argv[0]}: inaccessible or not found")

    def _run_settings(self, arguments: list[str], console: Console) -> None:
        settings = self._phone.settings
        match arguments:
            case ["get", namespace, key] if namespace in _NAMESPACES:
                console.print(settings.get(f"{namespace}/{key}", "null"))
            case ["put", namespace, key, value] if namespace in _NAMESPACES:
                settings[f"{namespace}/{key}"] = value
            case ["delete", namespace, key] if namespace in _NAMESPACES:
                console.print(f"Deleted {int(settings.pop(f'{namespace}/{key}', None) is not None)} rows")
            case ["list", namespace] if namespace in _NAMESPACES:
                prefix = f"{namespace}/"
                console.print(*(f"{k.removeprefix(prefix)}={v}" for k, v in settings.items() if k.startswith(prefix)))
            case _:
                raise Exit(255, "Bad arguments")
        apply_rotation(self._phone)

    def _run_window_manager(self, arguments: list[str], console: Console) -> None:
        phone, settings = self._phone, self._phone.settings
        api_level = phone.spec.android_api_level
        rotation_command = "user-rotation" if api_level >= 31 else "set-user-rotation" if api_level >= 29 else None
        match arguments:
            case ["size"]:
                console.print("Physical size: {}x{}".format(*phone.spec.pixels))
            case ["dismiss-keyguard"]:
                # A PIN is the user's to enter.
                phone.keyguard = "pin" if phone.keyguard == "pin" else None
            case ["density"]:
                console.print(f"Physical density: {round(phone.spec.density * 160)}")
            case ["user-rotation"] if api_level >= 31:
                is_automatic = settings.get("system/accelerometer_rotation") == "1"
                console.print("free" if is_automatic else f"lock {settings.get('system/user_rotation', '0')}")
            case [command, "free"] if command == rotation_command:
                settings["system/accelerometer_rotation"] = "1"
            case [command, "lock", "0" | "1" | "2" | "3" as rotation] if command == rotation_command:
                settings.update({"system/accelerometer_rotation": "0", "system/user_rotation": rotation})
            case _:
                raise Exit(255, f"Unknown command: {' '.join(arguments[:1])}")
        apply_rotation(phone)

    def _run_service(self, arguments: list[str], console: Console) -> None:
        phone = self._phone
        match arguments:
            case ["uimode", "night", *mode] if mode in ([], ["yes"], ["no"], ["auto"]):
                if mode:
                    phone.settings["appearance"] = {"yes": "dark", "no": "light"}.get(mode[0], "auto")
                current = {"dark": "yes", "light": "no"}.get(phone.settings["appearance"], "auto")
                console.print(f"Night mode: {current}")
            case ["clipboard", *_] if not phone.spec.has_clipboard_command:
                raise Exit(0, "No shell command implementation.")
            case ["clipboard", "set", "text", text]:
                phone.clipboard = text
            case ["clipboard", "get", "text"]:
                console.print(phone.clipboard)
            case ["uimode" | "clipboard", *remainder]:
                raise Exit(255, f"Unknown command: {' '.join(remainder[:1])}")
            case _:
                raise Exit(20, f"cmd: Can't find service: {' '.join(arguments[:1])}")

    async def _run_input(self, arguments: list[str]) -> None:
        phone = self._phone

        def to_fractions(x: str, y: str) -> tuple[float, float]:
            return float(x) / phone.pixels[0], float(y) / phone.pixels[1]

        match arguments:
            case ["text", text, *_]:
                if not text.isascii():
                    raise create_java_exception(
                        "text", "NullPointerException: Attempt to get length of null array\n\tat sendText"
                    )
                phone.type_text(text.replace("%s", " "))
            case ["keyevent", *names]:
                for name in names:
                    named_code = android.KEYCODE_OF_NAME.get(name.removeprefix("KEYCODE_"), 0)
                    android.inject_key(phone, int(name) if name.isdecimal() else named_code)
            case ["motionevent", "CANCEL", _, _] if phone.spec.android_api_level >= 31:
                phone.cancel_touches()
            case ["motionevent", "UP", x, y] if phone.spec.android_api_level >= 29:
                if 0 in phone.touches.fingers:
                    phone.inject_touch("up", 0, *to_fractions(x, y))
                phone.cancel_touches()
            case ["tap", x, y]:
                await android.inject_swipe(phone, to_fractions(x, y), to_fractions(x, y), 0)
            case ["swipe", x1, y1, x2, y2, *duration]:
                await android.inject_swipe(
                    phone, to_fractions(x1, y1), to_fractions(x2, y2), int(duration[0]) if duration else 300
                )
            case _:
                raise Exit(255, f"Unknown command: {' '.join(arguments[:1])}")
