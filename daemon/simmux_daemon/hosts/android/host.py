"""The Android devices of this machine: the adb server's devices, and the AVDs that are off."""

import asyncio
from collections import defaultdict
from pathlib import Path

from simmux.v1.device_pb2 import Capability, Device, DeviceState, Platform, Progress
from simmux.v1.host_pb2 import Check
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_unsupported_error
from simmux_daemon.core.tasks import ChangeNotifier, cancel, enforce_timeout, race, spawn
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.android.avds import Avd, list_avds
from simmux_daemon.hosts.android.backend import CAPABILITIES, create_backend
from simmux_daemon.hosts.android.emulator import EXIT_POLL_SECONDS, EmulatorProcess, build_emulator_argv
from simmux_daemon.hosts.android.rotation import RotationBackup
from simmux_daemon.hosts.android.scrcpy_jar import ScrcpyJar
from simmux_daemon.hosts.android.settings import AndroidSettings
from simmux_daemon.hosts.android.tracker import DISCONNECTED, AttachedDevice, DeviceTracker
from simmux_daemon.hosts.base import BOOT_SECONDS, SHUTDOWN_SECONDS, Host, OnProgress, ReportDevices, create_check
from simmux_daemon.hosts.sdk.local_runner import LocalRunner
from simmux_daemon.platforms.android.adb_socket import SocketAdb
from simmux_daemon.platforms.commands import create_command_error
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.transport.adb.connection import NoServerError
from simmux_daemon.transport.adb.console import run_console_command

AVD_POLL_SECONDS = 10.0


class AndroidHost(Host):
    def __init__(
        self, name: str, home: Path, settings: AndroidSettings, address: AdbAddress, runner: LocalRunner
    ) -> None:
        self._directory, self._settings, self._runner = home / "android", settings, runner
        self._client = AdbClient(address)
        self._jar = ScrcpyJar(name, home, settings)
        self._tracker = DeviceTracker(self._client, self._run_console, self._report_devices)
        self._report: ReportDevices = lambda devices, problem=None: None
        self._changed = ChangeNotifier()
        self._jar_problem: SimmuxError | None = None
        self._avds: dict[str, Avd] = {}
        self._emulators: dict[str, EmulatorProcess] = {}
        self._exit_tasks: dict[str, asyncio.Task[None]] = {}
        self._boot_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        # The task that restores each ready phone's settings from an earlier connection, by serial.
        self._restore_tasks: dict[str, asyncio.Task[None]] = {}

    async def run(self, report: ReportDevices) -> None:
        self._report = report
        self._jar_problem = await self._jar.find_problem()
        await self._refresh_avds()
        await self._ensure_server()
        await race(self._tracker.run(), self._poll_avds())

    async def boot(self, device_id: str, model: str, on_progress: OnProgress) -> str:
        if model:
            raise create_invalid_error("Only a pool accepts a model.", "Boot the device by its name alone.")
        async with (
            enforce_timeout(BOOT_SECONDS, f"Booting {device_id}", "Check whether it boots outside simmux."),
            self._boot_locks[device_id],
        ):
            if not (emulator := self._find_emulator(device_id)):
                is_attached = self._tracker.find_device(device_id) is not None
                emulator = None if is_attached else await self._start_emulator(device_id, on_progress)
            on_progress(Progress(message=f"Waiting for {device_id} to be ready"))
            wait_until_ready = self._changed.wait_until(lambda: self._is_ready(device_id))
            await race(wait_until_ready, emulator.raise_on_exit() if emulator else self._raise_on_removal(device_id))
        return device_id

    async def shutdown(self, device_id: str) -> None:
        async with enforce_timeout(SHUTDOWN_SECONDS, f"Shutting down {device_id}"):
            # A concurrent boot may not have started the process yet.
            while self._boot_locks[device_id].locked() and not (
                self._tracker.find_device(device_id) or self._find_emulator(device_id)
            ):
                await asyncio.sleep(EXIT_POLL_SECONDS)
            emulator = self._find_emulator(device_id)
            if device := self._tracker.find_device(device_id):
                try:
                    await self._run_console(device.serial, "kill")
                except SimmuxError:
                    if not emulator:
                        raise
                    await emulator.terminate()
            elif emulator:
                # Its console port is unknown until adb lists it.
                await emulator.terminate()
            await self._changed.wait_until(lambda: not self._tracker.find_device(device_id))
            # The process may still be saving a snapshot, and locks the AVD until it exits.
            if emulator:
                await emulator.wait_for_exit()
                self._report_devices()

    def create_backend(self, device_id: str) -> DeviceBackend:
        device = self._require_device(device_id)
        device.is_in_use = True
        backup = None if device.is_emulator else self._create_backup(device)
        return create_backend(self._create_adb(device), self._jar.load_server, backup)

    def get_serial(self, device_id: str) -> str:
        return self._require_device(device_id).serial

    async def close(self) -> None:
        await self._tracker.close()
        await cancel(*self._restore_tasks.values(), *self._exit_tasks.values())

    async def run_checks(self) -> list[Check]:
        try:
            finding = f"{self._client.address}, {len(await self._client.list_devices())} attached"
            server_check = create_check("adb server", finding)
        except SimmuxError as problem:
            server_check = create_check("adb server", "", problem)
        devices = [device for device in self._tracker.devices.values() if device.problem]
        device_checks = [create_check(f"device {device.serial}", device.state, device.problem) for device in devices]
        return [server_check, await self._jar.run_check(), *device_checks]

    async def set_up(self, agent_device: bool, on_progress: OnProgress) -> None:
        await self._jar.install(on_progress)

    async def _ensure_server(self) -> None:
        try:
            await self._client.list_devices()
        except NoServerError:
            if not self._client.address.is_local:
                raise
            if (result := await self._runner.run(["adb", "start-server"])).exit_code:
                raise create_command_error("adb start-server", result) from None

    async def _poll_avds(self) -> None:
        while True:
            await asyncio.sleep(AVD_POLL_SECONDS)
            await self._refresh_avds()

    async def _refresh_avds(self) -> None:
        # A remote server would not list an emulator of this machine.
        can_boot = self._client.address.is_local and (await self._runner.get_toolchain()).emulator
        listed = await asyncio.to_thread(list_avds, await self._runner.get_environment()) if can_boot else []
        if (avds := {avd.name: avd for avd in listed}) != self._avds:
            self._avds = avds
            self._report_devices()

    async def _start_emulator(self, name: str, on_progress: OnProgress) -> EmulatorProcess:
        await self._refresh_avds()
        if name not in self._avds:
            raise SimmuxError(Reason.REASON_DEVICE_NOT_FOUND, f"No AVD is named {name}.", "See `simmux devices`.")
        argv = build_emulator_argv(self._avds[name], await self._runner.get_toolchain(), self._settings)
        on_progress(Progress(message=f"Starting {name}"))
        log_path = self._directory / f"{name}.log"
        emulator = self._emulators[name] = EmulatorProcess(argv, await self._runner.get_environment(), log_path)
        self._exit_tasks[name] = spawn(self._report_exit(name, emulator), f"watch {name}")
        self._report_devices()
        return emulator

    def _find_emulator(self, name: str) -> EmulatorProcess | None:
        """Return the running process that this host started for the AVD `name`."""
        return emulator if (emulator := self._emulators.get(name)) and emulator.is_running else None

    async def _report_exit(self, name: str, emulator: EmulatorProcess) -> None:
        """Poll the process only while the tracker does not have the device."""
        while emulator.is_running:
            if self._tracker.find_device(name):
                emulator.was_listed = True
                await self._changed.wait()
            else:
                await asyncio.sleep(EXIT_POLL_SECONDS)
        self._report_devices()

    async def _raise_on_removal(self, device_id: str) -> None:
        await self._changed.wait_until(lambda: not self._tracker.find_device(device_id))
        raise SimmuxError(Reason.REASON_BOOT_FAILED, f"{device_id} stopped while it was booting.")

    async def _run_console(self, serial: str, command: str) -> str:
        if not self._client.address.is_local:
            detail = f"the console of {serial} is reachable only on {self._client.address.host}."
            raise create_unsupported_error(Capability.CAPABILITY_POWER, detail, "Add that machine as a host.")
        return await run_console_command(serial, command)

    def _is_ready(self, device_id: str) -> bool:
        return self._tracker.is_tracking and bool((device := self._tracker.find_device(device_id)) and device.is_ready)

    def _require_device(self, device_id: str) -> AttachedDevice:
        if device := self._tracker.find_device(device_id):
            return device
        raise SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, f"adb does not list {device_id}.", "See `simmux devices`.")

    def _create_adb(self, device: AttachedDevice) -> SocketAdb:
        return SocketAdb(self._client.get_device(device.serial), self._run_console)

    def _create_backup(self, device: AttachedDevice) -> RotationBackup:
        return RotationBackup(self._create_adb(device), self._directory)

    def _restore_reconnected_phones(self, devices: list[AttachedDevice]) -> None:
        phones = {d.serial: d for d in devices if d.is_ready and not d.is_emulator}
        for serial in self._restore_tasks.keys() - phones.keys():
            self._restore_tasks.pop(serial).cancel()
        for serial, phone in phones.items():
            # The backend of a phone that is in use restores its settings when it closes.
            if serial not in self._restore_tasks and not phone.is_in_use:
                self._restore_tasks[serial] = spawn(self._create_backup(phone).restore_settings(), f"restore {serial}")

    def _report_devices(self) -> None:
        attached_devices = self._tracker.deduplicate_devices()
        self._restore_reconnected_phones(attached_devices)
        if self._tracker.is_tracking:
            devices = {device.id: self._describe_device(device) for device in attached_devices}
            devices.pop("", None)
            for name, avd in self._avds.items():
                devices.setdefault(name, self._describe_unlisted_avd(avd))
            self._report(list(devices.values()), self._jar_problem)
        self._changed.notify_all()

    def _describe_unlisted_avd(self, avd: Avd) -> Device:
        emulator = self._find_emulator(avd.name)
        state = DeviceState.DEVICE_STATE_BOOTING if emulator else DeviceState.DEVICE_STATE_OFF
        description = _create_device(avd.name, avd.name, avd.os_version, state, True)
        if emulator and emulator.was_listed:
            message = f"The process of {avd.name} is running, but adb does not list it."
            remedy = "Wait until it has exited, or use `simmux shutdown`."
            description.state = DeviceState.DEVICE_STATE_UNREACHABLE
            problem = SimmuxError(Reason.REASON_HOST_UNAVAILABLE, message, remedy, state=DISCONNECTED)
            description.problem.CopyFrom(problem.to_proto())
        return description

    def _describe_device(self, device: AttachedDevice) -> Device:
        # adb lists an emulator as offline for most of its boot.
        is_starting = not device.problem or (device.is_emulator and device.state in ("offline", DISCONNECTED))
        if device.is_ready:
            state = DeviceState.DEVICE_STATE_RUNNING
        elif is_starting and not device.was_ready:
            state = DeviceState.DEVICE_STATE_BOOTING
        else:
            state = DeviceState.DEVICE_STATE_UNREACHABLE
        display_name = device.id if device.is_emulator else device.model or device.id
        has_console = device.is_emulator and self._client.address.is_local
        description = _create_device(device.id, display_name, device.os_version, state, has_console)
        description.physical = not device.is_emulator
        if device.problem and state != DeviceState.DEVICE_STATE_BOOTING:
            description.problem.CopyFrom(device.problem.to_proto())
        return description


def _create_device(
    device_id: str, display_name: str, os_version: str, state: DeviceState.ValueType, has_console: bool
) -> Device:
    console_capabilities = {Capability.CAPABILITY_POWER, Capability.CAPABILITY_LOCATION}
    return Device(
        name=device_id,
        display_name=display_name,
        platform=Platform.PLATFORM_ANDROID,
        os_version=os_version,
        state=state,
        capabilities=sorted(
            CAPABILITIES | console_capabilities if has_console else CAPABILITIES - console_capabilities
        ),
    )
