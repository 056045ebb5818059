"""`adb` and `emulator`."""

from dataclasses import replace
from pathlib import Path

from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.tools.android_apps import install_apk
from simmux_daemon.demo.tools.android_shell import AndroidShell, apply_rotation
from simmux_daemon.demo.tools.console import Console, Exit, get_option

_GRAVITY = ("0:9.77631:0.812349", "9.81:0:0", "0:-9.81:0", "-9.81:0:0")


async def run_adb(registry: PhoneRegistry, arguments: list[str], console: Console) -> None:
    online = [phone for phone in registry.list_phones("android") if phone.booted]
    match arguments:
        case ["version" | "--version"]:
            console.print("Android Debug Bridge version 1.0.41", "Version 36.0.0-demo")
        case ["start-server"]:
            pass
        case ["devices", *flags]:
            state = "          device product:sdk_gphone64_arm64 model:sdk_gphone64_arm64" if flags else "\tdevice"
            console.print("List of devices attached", *(f"{phone.serial}{state}" for phone in online), "")
        case ["-s", serial, "logcat" | "uninstall" | "wait-for-device" as command, *remainder]:
            await _run_on_device(
                registry, await _wait_for_device(registry, serial, console), [command, *remainder], console
            )
        case ["-s", serial, *remainder]:
            if (phone := registry.find_by_serial(serial)) is None:
                raise Exit(1, f"adb: device '{serial}' not found")
            await _run_on_device(registry, phone, remainder, console)
        case _ if len(online) == 1:
            await _run_on_device(registry, online[0], arguments, console)
        case _:
            raise Exit(1, f"adb: {'more than one device/emulator' if online else 'no devices/emulators found'}")


async def _wait_for_device(registry: PhoneRegistry, serial: str, console: Console) -> Phone:
    with registry.power_changes.subscribe() as changed:
        while (phone := registry.find_by_serial(serial)) is None:
            console.stderr(b"- waiting for device -\n")
            await changed.wait()
            changed.clear()
    return phone


async def _run_on_device(registry: PhoneRegistry, phone: Phone, arguments: list[str], console: Console) -> None:
    shell = AndroidShell(registry, phone)
    match arguments:
        # adb joins the arguments without escaping, and the device's shell parses the line again.
        case ["shell", "-T" | "-n", *line] | ["shell", *line]:
            await shell.run(" ".join(line), console)
        case ["exec-out", *line]:
            merged_console = replace(console, stderr=console.stdout)
            await merged_console.run_for_status(shell.run(" ".join(line), merged_console))
        case ["logcat", *_]:
            await shell.execute_argv(arguments, console)
        case ["uninstall", *_]:
            await shell.execute_argv(["pm", *arguments], console)
        case ["install", *flags, path]:
            _install_apk(phone, flags, path, console)
        case ["get-state"]:
            console.print("device")
        case ["wait-for-device"] | ["reverse", _, _]:
            pass
        case ["emu", *command]:
            console.stdout("".join(f"{line}\r\n" for line in run_emulator_console(registry, phone, command)).encode())
        case _:
            raise Exit(1, f"adb: unknown command {' '.join(arguments[:1])}")


def _install_apk(phone: Phone, flags: list[str], path: str, console: Console) -> None:
    if not path.endswith((".apk", ".apex")):
        raise Exit(1, f"adb: filename doesn't end .apk or .apex: {path}")
    if not Path(path).is_file():
        raise Exit(1, f"adb: failed to stat {path}: No such file or directory")
    console.print("Performing Streamed Install")
    if (result := install_apk(phone, flags, Path(path).read_bytes())) != "Success":
        raise Exit(1, f"adb: failed to install {path}: {result}")
    console.print("Success")


def run_emulator_console(registry: PhoneRegistry, phone: Phone, command: list[str]) -> list[str]:
    """Return the output lines. An error is a line that starts with KO, and adb still exits with 0."""
    try:
        match " ".join(command).split():
            case ["avd", "name"]:
                return [phone.spec.id, "OK"]
            case ["kill"]:
                registry.shut_down_phone(phone)
                return ["OK: killing emulator, bye bye", "OK"]
            case ["geo", "fix", longitude, latitude, *_]:
                if abs(float(latitude)) > 90 or abs(float(longitude)) > 180:
                    return ["KO: invalid coordinates"]
                phone.location = float(latitude), float(longitude)
            case ["sensor", "get", "acceleration"]:
                return [f"acceleration = {_GRAVITY[int(phone.settings.get('sensor', '0'))]}", "OK"]
            case ["sensor", "set", "acceleration", vector]:
                x, y, _ = map(float, vector.split(":"))
                phone.settings["sensor"] = str([y, x, -y, -x].index(max(abs(x), abs(y))))
                apply_rotation(phone)
                phone.notify_change()
            case _:
                return ["KO: unknown command, try 'help'"]
    except ValueError:
        return ["KO: argument is not a number"]
    return ["OK"]


async def run_emulator(registry: PhoneRegistry, arguments: list[str], console: Console) -> None:
    if arguments == ["-list-avds"]:
        avd_names = (phone.spec.id for phone in registry.list_phones("android"))
        console.print("INFO    | Storing crashdata in: /tmp/android/emu-crash.db", *avd_names)
        return
    if arguments == ["-version"]:
        console.print("Android emulator version 36.1.9.0 (demo)")
        return
    name, port = get_option(arguments, "-avd"), get_option(arguments, "-port") or ""
    if (phone := registry.find_by_id("android", name)) is None:
        raise Exit(1, f"ERROR   | Unknown AVD name [{name}], use -list-avds to see valid list.")
    if phone.booted:
        raise Exit(1, "FATAL   | Running multiple emulators with the same AVD is an experimental feature.")
    registry.boot_phone(phone, int(port) if port.isdecimal() else None)
    with registry.power_changes.subscribe() as changed:
        while phone.booted:
            await changed.wait()
            changed.clear()
