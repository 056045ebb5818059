"""A machine's devices, as listed by a streaming server or by the SDK tools."""

import asyncio
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from pydantic import ValidationError

from simmux.v1.device_pb2 import Platform
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import cancel, run_all, spawn
from simmux_daemon.device.interfaces import CommandRunner
from simmux_daemon.platforms.android.adb import EMULATOR_PREFIX
from simmux_daemon.platforms.commands import COMMAND_TIMEOUT_SECONDS, create_command_error
from simmux_daemon.transport.endpoint import Message

IOS, ANDROID = Platform.PLATFORM_IOS, Platform.PLATFORM_ANDROID
AVD_NAME = re.compile(r"[A-Za-z0-9._-]+")
# The first simctl after an Xcode update takes about 6 minutes.
SIMCTL_TIMEOUT_SECONDS = 900.0
SIMCTL_WAIT_SECONDS = 15.0
SLOW_SIMCTL_NOTE = "The first simctl call after an Xcode update takes about 6 minutes."

_FIRST_LAUNCH_REMEDY = "Open Xcode once, or run `sudo xcodebuild -runFirstLaunch`."
_RUNTIME = re.compile(r"(?:.*\.)?([A-Za-z]+)-([\d-]+)")
_ONLINE = re.compile(r"^(\S+)\s+device\b(?:.*\bmodel:(\S+))?", re.MULTILINE)


@dataclass(frozen=True)
class ListedDevice:
    # Stable across boots: a UDID, an AVD name, or the serial of a physical phone.
    id: str
    # The identifier that servers and tools use while the device runs: a UDID or an adb serial.
    target: str
    name: str
    platform: Platform.ValueType
    version: str
    is_booted: bool
    # False for a physical phone, and if the server can neither start nor stop the device.
    has_power: bool = True
    is_physical: bool = False


@dataclass(frozen=True)
class Listing:
    devices: list[ListedDevice] = field(default_factory=list)
    # The platforms whose devices may be missing, each with its error.
    failures: dict[Platform.ValueType, SimmuxError] = field(default_factory=dict)


class _Simulator(Message):
    udid: str
    name: str
    state: str
    is_available: bool = True


class _SimctlList(Message):
    devices: dict[str, list[_Simulator]]


def format_runtime(runtime: str) -> str:
    """Convert `iOS-26-5`, with or without the CoreSimulator prefix, to `iOS 26.5`."""
    match = _RUNTIME.fullmatch(runtime)
    return f"{match[1]} {match[2].replace('-', '.')}" if match else runtime


def make_simulator(udid: str, name: str, runtime: str, state: str) -> ListedDevice:
    return ListedDevice(udid, udid, name, IOS, format_runtime(runtime), state == "Booted")


class ToolLister:
    """Lists devices repeatedly. A slow simctl keeps running between calls, and does not delay the Android list."""

    def __init__(self) -> None:
        self._simulator_task: asyncio.Task[Listing] | None = None

    async def list_devices(self, runner: CommandRunner, platforms: Collection[Platform.ValueType]) -> Listing:
        timeout = 0.0 if self._simulator_task else SIMCTL_WAIT_SECONDS
        if IOS in platforms and not self._simulator_task:
            self._simulator_task = spawn(list_with_tools(runner, [IOS]), "list simulators")
        try:
            android = await list_with_tools(runner, set(platforms) - {IOS})
            ios = await self._collect_simulators(timeout)
        except BaseException:
            # The next caller must not get a list that was requested before its call.
            if timeout:
                await self.close()
            raise
        return Listing(ios.devices + android.devices, ios.failures | android.failures)

    async def close(self) -> None:
        task, self._simulator_task = self._simulator_task, None
        await cancel(task)

    async def _collect_simulators(self, timeout: float) -> Listing:
        if not (task := self._simulator_task):
            return Listing()
        await asyncio.wait([task], timeout=timeout)
        if task.done():
            self._simulator_task = None
            return task.result()
        message = f"`xcrun simctl list` is still running. {SLOW_SIMCTL_NOTE}"
        remedy = f"simmux keeps waiting. If it does not finish: {_FIRST_LAUNCH_REMEDY}"
        return Listing([], {IOS: SimmuxError(Reason.REASON_TIMED_OUT, message, remedy)})


async def list_with_tools(runner: CommandRunner, platforms: Collection[Platform.ValueType]) -> Listing:
    """Include the devices that were never booted, which the hub omits. A missing SDK yields no devices."""
    listing = Listing()

    async def list_platform(platform: Platform.ValueType) -> list[ListedDevice]:
        try:
            return await (_list_simulators if platform == IOS else _list_android_devices)(runner)
        except SimmuxError as error:
            if error.reason == Reason.REASON_HOST_UNAVAILABLE:
                raise
            if error.reason != Reason.REASON_SETUP_NEEDED:
                listing.failures[platform] = error
            return []

    for devices in await run_all(*map(list_platform, sorted(platforms))):
        listing.devices.extend(devices)
    return listing


async def has_finished_booting(runner: CommandRunner, serial: str) -> bool:
    """adb lists an emulator long before Android is usable."""
    return await read_android_property(runner, serial, "sys.boot_completed") == "1"


async def read_android_property(runner: CommandRunner, serial: str, name: str) -> str:
    """Return an empty string if the property cannot be read."""
    try:
        result = await runner.run(["adb", "-s", serial, "shell", "getprop", name], timeout=5.0)
    except SimmuxError:
        return ""
    return "" if result.exit_code else result.text.strip()


async def _read_output(
    runner: CommandRunner, *argv: str, timeout: float = COMMAND_TIMEOUT_SECONDS, remedy: str = ""
) -> str:
    result = await runner.run(argv, timeout=timeout)
    if result.exit_code:
        raise create_command_error(" ".join(argv), result, remedy)
    return result.text


async def _list_simulators(runner: CommandRunner) -> list[ListedDevice]:
    argv = "xcrun", "simctl", "list", "devices", "--json"
    output = await _read_output(runner, *argv, timeout=SIMCTL_TIMEOUT_SECONDS, remedy=_FIRST_LAUNCH_REMEDY)
    try:
        response = _SimctlList.model_validate_json(output)
    except ValidationError:
        raise SimmuxError(Reason.REASON_ACTION_FAILED, "simctl's list of devices cannot be read.") from None
    return [
        make_simulator(simulator.udid, simulator.name, runtime, simulator.state)
        for runtime, simulators in response.devices.items()
        for simulator in simulators
        if simulator.is_available and format_runtime(runtime).startswith("iOS ")
    ]


async def _list_android_devices(runner: CommandRunner) -> list[ListedDevice]:
    online = _ONLINE.findall(await _read_output(runner, "adb", "devices", "-l"))
    devices = await run_all(*(_identify_online_device(runner, serial, model) for serial, model in online))
    try:
        # Some versions of the emulator print log lines among the names.
        names = filter(AVD_NAME.fullmatch, (await _read_output(runner, "emulator", "-list-avds")).splitlines())
    except SimmuxError as error:
        if error.reason != Reason.REASON_SETUP_NEEDED:
            raise
        return devices
    running = {device.id for device in devices}
    stopped_names = (name for name in names if name not in running)
    return devices + [ListedDevice(name, name, name, ANDROID, "Android", False) for name in stopped_names]


async def _identify_online_device(runner: CommandRunner, serial: str, model: str) -> ListedDevice:
    if not serial.startswith(EMULATOR_PREFIX):
        name = model.replace("_", " ") or serial
        return ListedDevice(serial, serial, name, ANDROID, "Android", True, has_power=False, is_physical=True)
    tokens = (await runner.run(["adb", "-s", serial, "emu", "avd", "name"], timeout=5.0)).text.split()
    name = tokens[0] if tokens[1:] == ["OK"] else await read_android_property(runner, serial, "ro.boot.qemu.avd_name")
    if not AVD_NAME.fullmatch(name):
        raise SimmuxError(Reason.REASON_ACTION_FAILED, f"{serial} does not report its AVD name.")
    return ListedDevice(name, serial, name, ANDROID, "Android", True)
