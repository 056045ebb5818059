"""Builds a device's backend and capabilities from a streaming server and, if available, the SDK tools."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from pydantic import AliasPath, Field

from simmux.v1.device_pb2 import Capability
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.device.driver import Driver
from simmux_daemon.device.interfaces import CommandRunner, DeviceBackend
from simmux_daemon.platforms.android import keyboard as adb_keyboard
from simmux_daemon.platforms.android.adb_cli import CliAdb
from simmux_daemon.platforms.android.driver import ADB_CAPABILITIES, AdbDriver
from simmux_daemon.platforms.android.uiautomator import UiautomatorTreeReader
from simmux_daemon.platforms.ios_simulator.driver import AX_TOOL_CAPABILITIES, SIMCTL_CAPABILITIES, SimctlDriver
from simmux_daemon.transport.clipboard import RestoringClipboard
from simmux_daemon.transport.endpoint import Endpoint, Message
from simmux_daemon.transport.input_sink import TextFallbackSink
from simmux_daemon.upstream.serve_emu.device import create_serve_emu_backend
from simmux_daemon.upstream.serve_emu.input import EMU_INPUT_CAPABILITIES
from simmux_daemon.upstream.serve_emu.panel_tree import PanelAlignedTreeReader
from simmux_daemon.upstream.serve_sim.device import Simulator
from simmux_daemon.upstream.serve_sim.socket import SIM_INPUT_CAPABILITIES

Capabilities = frozenset[Capability.ValueType]
ForegroundReader = Callable[[], Awaitable[str]]

_BASE_CAPABILITIES = frozenset(
    {Capability.CAPABILITY_VIDEO, Capability.CAPABILITY_UI_TREE, Capability.CAPABILITY_FOREGROUND_APP}
)


@dataclass(frozen=True)
class SdkTools:
    runner: CommandRunner
    hub_package: str | None


class _SimulatorDriver(SimctlDriver):
    """simctl plus serve-sim, whose clipboard also works on a Mac without a logged-in user."""

    def __init__(self, tools: SdkTools, simulator: Simulator) -> None:
        dist_directory = tools.hub_package and f"{tools.hub_package}/vendor/serve-sim/dist"
        super().__init__(
            tools.runner,
            simulator.udid,
            foreground=simulator.read_foreground_app,
            ax_tool=dist_directory and f"{dist_directory}/simax/serve-sim-ax-settings",
            serve_sim_cli=("node", f"{dist_directory}/serve-sim.js") if dist_directory else (),
        )
        self._simulator = simulator

    async def read_clipboard(self) -> str:
        return await _call_with_fallback(super().read_clipboard, self._simulator.read_clipboard)

    async def write_clipboard(self, text: str) -> None:
        fallback = partial(self._simulator.write_clipboard, text)
        await _call_with_fallback(partial(super().write_clipboard, text), fallback)


async def _call_with_fallback[T](primary: Callable[[], Awaitable[T]], fallback: Callable[[], Awaitable[T]]) -> T:
    """If both fail, raise the error of `primary`, which has the useful remedy."""
    try:
        return await primary()
    except SimmuxError as failure:
        if failure.reason in (Reason.REASON_ACTION_FAILED, Reason.REASON_TIMED_OUT):
            with suppress(SimmuxError):
                return await fallback()
        raise


class _ServerDriver(Driver):
    """The driver of a device without SDK tools."""

    capabilities = frozenset({Capability.CAPABILITY_FOREGROUND_APP})

    def __init__(self, read_foreground: ForegroundReader) -> None:
        self._read_foreground = read_foreground

    async def read_foreground_app(self) -> str:
        return await self._read_foreground()


class _AndroidForeground(Message):
    package_name: str | None = Field(None, validation_alias=AliasPath("app", "packageName"))


async def get_android_foreground_app(serve_emu: Endpoint, serial: str) -> str:
    response = await serve_emu.request("GET", "/api/foreground", {"device": serial})
    return response.parse_body(_AndroidForeground, Reason.REASON_ACTION_FAILED).package_name or ""


def get_ios_capabilities(tools: SdkTools | None) -> Capabilities:
    hub_capabilities = AX_TOOL_CAPABILITIES if tools and tools.hub_package else frozenset()
    tool_capabilities = SIMCTL_CAPABILITIES if tools else frozenset()
    return _BASE_CAPABILITIES | SIM_INPUT_CAPABILITIES | tool_capabilities | hub_capabilities


def get_android_capabilities(tools: SdkTools | None) -> Capabilities:
    """Excludes UNICODE_TEXT, which depends on the device."""
    tool_capabilities = ADB_CAPABILITIES - {Capability.CAPABILITY_UNICODE_TEXT} if tools else frozenset()
    return _BASE_CAPABILITIES | EMU_INPUT_CAPABILITIES | tool_capabilities


async def detect_android_unicode_text(tools: SdkTools | None, serial: str) -> bool:
    with suppress(SimmuxError):
        return tools is not None and await adb_keyboard.can_type_any_text(CliAdb(tools.runner, serial))
    return False


def create_ios_backend(
    serve_sim: Endpoint, udid: str, tools: SdkTools | None, register: Callable[[], Awaitable[None]]
) -> DeviceBackend:
    simulator = Simulator(serve_sim, udid, register)
    driver = _SimulatorDriver(tools, simulator) if tools else None
    backend, clipboard = simulator.create_backend(driver.write_clipboard if driver else None), driver or simulator
    sink = RestoringClipboard(backend.input, clipboard.read_clipboard, clipboard.write_clipboard)
    return replace(backend, input=sink, driver=driver or _ServerDriver(simulator.read_foreground_app))


def create_android_backend(serve_emu: Endpoint, serial: str, tools: SdkTools | None) -> DeviceBackend:
    if not tools:
        driver = _ServerDriver(lambda: get_android_foreground_app(serve_emu, serial))
        backend = create_serve_emu_backend(serve_emu, serial)
        assert backend.tree
        return replace(backend, tree=PanelAlignedTreeReader(backend.tree, serve_emu, serial, None), driver=driver)
    adb = AdbDriver(CliAdb(tools.runner, serial))
    backend = create_serve_emu_backend(
        serve_emu, serial, rotate=adb.set_orientation, read_orientation=adb.read_orientation
    )
    read, write = partial(adb_keyboard.read_clipboard, adb.adb), partial(adb_keyboard.write_clipboard, adb.adb)
    sink = RestoringClipboard(TextFallbackSink(backend.input, adb.type_text), read, write)
    tree = PanelAlignedTreeReader(UiautomatorTreeReader(adb.adb), serve_emu, serial, adb.read_panel_offset)
    return DeviceBackend(backend.source, sink, tree, adb)
