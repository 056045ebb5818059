"""The devices of the machine that the daemon runs on: Android through the adb server, and iOS through the hub."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from simmux.v1.device_pb2 import Device, DeviceState, Progress
from simmux.v1.host_pb2 import Check
from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error
from simmux_daemon.core.tasks import Backoff, run_all
from simmux_daemon.device.interfaces import CommandRunner, DeviceBackend
from simmux_daemon.hosts.android.host import AndroidHost
from simmux_daemon.hosts.android.settings import AndroidSettings
from simmux_daemon.hosts.base import Host, HostContext, OnProgress, ReportDevices
from simmux_daemon.hosts.machine.host import MachineHost
from simmux_daemon.hosts.machine.interfaces import Shell
from simmux_daemon.hosts.machine.settings import PINNED_HUB_PACKAGE, MachineSettings
from simmux_daemon.hosts.machine.verification import verify_source
from simmux_daemon.hosts.sdk.discovery import Toolchain
from simmux_daemon.hosts.sdk.listing import ANDROID, IOS, ListedDevice
from simmux_daemon.hosts.sdk.local_runner import LocalRunner
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession


class Settings(MachineSettings, AndroidSettings):
    pass


def create_host(context: HostContext, settings: Settings) -> Host:
    return LocalHost(context, settings)


class LocalMachine:
    label = "this machine"

    def __init__(self, home: Path, has_direct_android: bool = False) -> None:
        self.home = str(home.absolute())
        self.has_direct_android = has_direct_android
        self.argv = ["/bin/sh"]

    def open_shell(self) -> AbstractAsyncContextManager[Shell]:
        return nullcontext(self)

    def create_exit_error(self, stderr: str, was_connected: bool) -> SimmuxError:
        message = f"The Node process that runs simmux's commands exited. {stderr}"
        return create_unavailable_error(message.strip(), "simmux starts it again.")

    def stage_file(self, path: Path, runner: CommandRunner) -> AbstractAsyncContextManager[str]:
        return nullcontext(str(path.absolute()))

    def forward_port(self, port: int) -> AbstractAsyncContextManager[int]:
        return nullcontext(port)


@dataclass
class _SubHost:
    """A host for one platform, with its last report."""

    host: Host
    devices: Sequence[Device] = field(default_factory=list)
    problem: SimmuxError | None = None
    is_connecting: bool = True
    has_failed: bool = False


class LocalHost(Host):
    """The two platforms fail and reconnect independently."""

    def __init__(self, context: HostContext, settings: Settings) -> None:
        self._home, self._settings = context.home, settings
        machine = LocalMachine(context.home, has_direct_android=True)
        self._runner = LocalRunner(machine.home, settings.node, settings.android_sdk)
        address = AdbAddress.from_environment(os.environ)
        self._android_host = AndroidHost(context.name, context.home, settings, address, self._runner)
        self._machine_host = MachineHost(context.name, machine, settings)
        self._android, self._machine = _SubHost(self._android_host), _SubHost(self._machine_host)
        self._xcode_problem: SimmuxError | None = None

    async def run(self, report: ReportDevices) -> None:
        toolchain = await self._discover_tools()
        if problem := toolchain.check_platforms(LocalMachine.label):
            raise problem
        self._xcode_problem = toolchain.check_xcode_version()
        # Without iOS, Node runs only for agent-device, which a user must have installed.
        has_agent_device = any((self._home / "tools").glob("agent-device-*"))
        active = [self._machine] if IOS in toolchain.platforms or has_agent_device else []
        active += [self._android] if ANDROID in toolchain.platforms else []
        for sub_host in active:
            sub_host.is_connecting, sub_host.has_failed = True, False
        await run_all(*(self._run_sub_host(sub_host, active, report) for sub_host in active))

    async def boot(self, device_id: str, model: str, on_progress: OnProgress) -> str:
        return await self._select_host(device_id).boot(device_id, model, on_progress)

    async def shutdown(self, device_id: str) -> None:
        await self._select_host(device_id).shutdown(device_id)

    def create_backend(self, device_id: str) -> DeviceBackend:
        backend = self._select_host(device_id).create_backend(device_id)
        if self._is_android(device_id):
            return self._machine_host.agent_device.share_ui_automation(device_id, backend)
        return backend

    def get_agent_device_session(self, device_id: str) -> AgentDeviceSession | None:
        if not self._is_android(device_id):
            return self._machine_host.get_agent_device_session(device_id)
        device = ListedDevice(device_id, self._android_host.get_serial(device_id), device_id, ANDROID, "", True)
        return self._machine_host.agent_device.get_session(device)

    async def close(self) -> None:
        await asyncio.gather(self._android_host.close(), self._machine_host.close())

    async def run_checks(self) -> list[Check]:
        checks = await self._machine_host.run_checks()
        has_android = ANDROID in (await self._discover_tools()).platforms
        return checks + (await self._android_host.run_checks() if has_android else [])

    async def set_up(self, agent_device: bool, on_progress: OnProgress) -> None:
        platforms = (await self._discover_tools()).platforms
        # A failed download for one platform must not prevent the installation for the other.
        android_error = None
        if ANDROID in platforms:
            try:
                await self._android_host.set_up(agent_device, on_progress)
            except SimmuxError as error:
                android_error = error
        if agent_device or platforms != {ANDROID}:
            try:
                await self._machine_host.set_up(agent_device, on_progress)
            except SimmuxError as error:
                if error.reason != Reason.REASON_SETUP_NEEDED or agent_device or ANDROID not in platforms:
                    raise
                on_progress(Progress(message=f"iOS was not set up. {error.message}"))
        if android_error:
            raise android_error
        await self._verify_android_video(on_progress)

    async def _verify_android_video(self, on_progress: OnProgress) -> None:
        # Setup names no device, so it must not use a phone.
        running = (device for device in self._android.devices if device.state == DeviceState.DEVICE_STATE_RUNNING)
        if emulator := next((device for device in running if not device.physical), None):
            on_progress(Progress(message=f"Checking video from {emulator.name}"))
            backend = self._android_host.create_backend(emulator.name)
            try:
                await verify_source(backend.source, emulator.name, "The scrcpy server")
            finally:
                await backend.close()

    async def _discover_tools(self) -> Toolchain:
        toolchain = await self._runner.discover_toolchain()
        toolchain.uses_pinned_hub = self._settings.hub_package == PINNED_HUB_PACKAGE
        return toolchain

    async def _run_sub_host(self, sub_host: _SubHost, active: list[_SubHost], report: ReportDevices) -> None:
        """Retry while another platform works. Otherwise raise, so that the fleet marks the host as failing."""

        def record_report(devices: Sequence[Device], problem: SimmuxError | None = None) -> None:
            sub_host.devices, sub_host.problem = devices, problem
            sub_host.is_connecting = sub_host.has_failed = False
            self._report_devices(active, report)

        backoff = Backoff(initial_delay=0.25, max_delay=15.0)
        while True:
            try:
                await sub_host.host.run(record_report)
            except SimmuxError as problem:
                sub_host.devices = [_mark_unreachable(device, problem) for device in sub_host.devices]
                sub_host.problem, sub_host.is_connecting, sub_host.has_failed = problem, False, True
                if all(each.has_failed for each in active):
                    raise active[0].problem or problem from None
                self._report_devices(active, report)
            await backoff.wait()

    def _report_devices(self, active: list[_SubHost], report: ReportDevices) -> None:
        # After the first report the fleet no longer waits for a device that it cannot find.
        if not any(each.is_connecting for each in active) and not all(each.has_failed for each in active):
            devices = [device for sub_host in active for device in sub_host.devices]
            self._machine_host.agent_device.close_stopped_sessions(devices)
            report(devices, next((each.problem for each in active if each.problem), self._xcode_problem))

    def _is_android(self, device_id: str) -> bool:
        return any(device.name == device_id for device in self._android.devices)

    def _select_host(self, device_id: str) -> Host:
        return self._android_host if self._is_android(device_id) else self._machine_host


def _mark_unreachable(device: Device, problem: SimmuxError) -> Device:
    copy = Device()
    copy.CopyFrom(device)
    copy.state = DeviceState.DEVICE_STATE_UNREACHABLE
    copy.problem.CopyFrom(problem.to_proto())
    return copy
