"""Follows the adb server's device list, and determines each device's identity and readiness."""

import asyncio
import re
from collections.abc import Callable, Iterable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import Backoff, ChangeNotifier, cancel, race, run_all, spawn
from simmux_daemon.hosts.android.identity import SERIAL_PROPERTY, select_hardware_serial
from simmux_daemon.hosts.sdk.listing import AVD_NAME
from simmux_daemon.platforms.android.adb import EMULATOR_PREFIX
from simmux_daemon.platforms.android.adb_socket import ConsoleRunner
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.transport.adb.device import AdbDevice
from simmux_daemon.transport.adb.protocol import ONLINE, TrackedDevice, create_disconnected_error, create_state_error

# How long a disconnected device that is in use stays listed, so that its viewers and its claim survive a reconnect.
RECONNECT_SECONDS = 30.0
LOCK_POLL_SECONDS = 10.0
FIRST_INSPECTION_SECONDS = 2.0
STATE_POLL_SECONDS = 2.0
MAX_CONSOLE_POLL_SECONDS = 2.0

DISCONNECTED = "disconnected"
_REQUIRED_FEATURES = {"shell_v2", "cmd"}
_REQUIRED_SERVICES = {"activity:", "package:", "window:"}
_AVD_NAME_PROPERTIES = ("ro.boot.qemu.avd_name", "ro.kernel.qemu.avd_name")
_PROPERTY = re.compile(r"^\[([\w.-]{1,200})\]: \[(.{0,200})\]\r?$", re.MULTILINE)


@dataclass
class AttachedDevice:
    serial: str
    # An emulator's AVD name, which is empty until it is known, or a phone's serial.
    id: str
    state: str = DISCONNECTED
    transport_id: str = ""
    # A phone's `ro.serialno`, once it is known. Over USB it equals `serial`.
    hardware_serial: str = ""
    model: str = ""
    os_version: str = "Android"
    is_ready: bool = False
    was_ready: bool = False
    is_in_use: bool = False
    problem: SimmuxError | None = None
    is_inspected: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[None] | None = None

    @property
    def is_emulator(self) -> bool:
        return self.serial.startswith(EMULATOR_PREFIX)


def select_connections(devices: Iterable[AttachedDevice]) -> list[AttachedDevice]:
    """Return one entry for each physical device: a ready one, then the one in use, then the USB one."""

    def get_priority(device: AttachedDevice) -> tuple[bool, bool, bool]:
        return device.is_ready, device.is_in_use, device.serial == device.hardware_serial

    selected: dict[str, AttachedDevice] = {}
    for device in devices:
        key = device.hardware_serial or device.serial
        selected[key] = max(selected.get(key, device), device, key=get_priority)
    return list(selected.values())


class DeviceTracker:
    """Its state outlives `run`, so the devices are recognized after a restart of the adb server."""

    def __init__(self, client: AdbClient, run_console: ConsoleRunner, on_change: Callable[[], None]) -> None:
        self.devices: dict[str, AttachedDevice] = {}
        # Whether `devices` is current.
        self.is_tracking = False
        self._client, self._run_console, self._on_change = client, run_console, on_change
        self._pushed, self._push_count = ChangeNotifier(), 0

    async def run(self) -> None:
        """Run until the connection to the server is lost."""
        try:
            await race(self._follow_listings(), self._poll_states())
        except SimmuxError:
            # A new server numbers its transports from 1 again, and finds the devices only gradually.
            for device in list(self.devices.values()):
                self._mark_disconnected(device)
            raise
        finally:
            self.is_tracking = False

    async def close(self) -> None:
        await cancel(*(device.task for device in self.devices.values()))

    def find_device(self, device_id: str) -> AttachedDevice | None:
        return next((device for device in self.devices.values() if device.id == device_id), None)

    def deduplicate_devices(self) -> list[AttachedDevice]:
        """Return the devices to report. The others are no longer in use, since the fleet closes their backends."""
        selected = {device.serial: device for device in select_connections(self.devices.values())}
        for device in list(self.devices.values()):
            if device.serial not in selected:
                device.is_in_use = False
                if device.state == DISCONNECTED:
                    self._remove_device(device)
        return list(selected.values())

    async def _follow_listings(self) -> None:
        async with aclosing(self._client.track_devices()) as listings:
            async for listing in listings:
                self._push_count += 1
                self._apply_listing(listing)
                self._pushed.notify_all()
                if not self.is_tracking:
                    await self._wait_for_inspections()
                    self.is_tracking = True
                self._on_change()

    async def _poll_states(self) -> None:
        """adb 29 pushes no listing when a device becomes unauthorized, or when a Wi-Fi phone goes offline."""
        while True:
            await self._pushed.wait_until(lambda: self.devices)
            await asyncio.sleep(STATE_POLL_SECONDS)
            push_count, listing = self._push_count, await self._client.list_devices()
            # A listing that was pushed meanwhile may be newer.
            if push_count == self._push_count and self._apply_listing(listing):
                self._on_change()

    async def _wait_for_inspections(self) -> None:
        """Otherwise the command that started the daemon would find a running device booting."""
        with suppress(TimeoutError):
            async with asyncio.timeout(FIRST_INSPECTION_SECONDS):
                await run_all(*(device.is_inspected.wait() for device in self.devices.values()))

    def _apply_listing(self, listing: list[TrackedDevice]) -> bool:
        """Return whether a device was added or removed, or changed its state."""
        previous_states = {serial: device.state for serial, device in self.devices.items()}
        entries = {entry.serial: entry for entry in listing}
        for device in list(self.devices.values()):
            if device.serial not in entries:
                self._mark_disconnected(device)
        for serial, entry in entries.items():
            initial_id = "" if serial.startswith(EMULATOR_PREFIX) else serial
            device = self.devices.setdefault(serial, AttachedDevice(serial, initial_id))
            device.model = entry.model or device.model
            if (device.state, device.transport_id) != (entry.state, entry.transport_id):
                device.state, device.transport_id, device.is_ready = entry.state, entry.transport_id, False
                device.problem = None if entry.state == ONLINE else create_state_error(serial, entry.state)
                if device.task:
                    device.task.cancel()
                device.is_inspected.clear()
                device.task = spawn(self._inspect_device(device), f"inspect {serial}")
        return previous_states != {serial: device.state for serial, device in self.devices.items()}

    def _remove_device(self, device: AttachedDevice) -> None:
        if device.task:
            device.task.cancel()
        del self.devices[device.serial]

    def _mark_disconnected(self, device: AttachedDevice) -> None:
        if device.state == DISCONNECTED:
            return
        has_console = device.is_emulator and self._client.address.is_local
        if not (has_console or device.is_in_use):
            self._remove_device(device)
            return
        if device.task:
            device.task.cancel()
        device.state, device.is_ready = DISCONNECTED, False
        device.problem = create_disconnected_error(device.serial).replace(metadata={"state": DISCONNECTED})
        device.is_inspected.set()
        device.task = spawn(self._remove_after_retention(device, has_console), f"remove {device.serial}")

    async def _remove_after_retention(self, device: AttachedDevice, has_console: bool) -> None:
        if has_console:
            # `adb root` and `adb reboot` remove a running emulator from adb's list until adbd has restarted.
            backoff = Backoff(max_delay=MAX_CONSOLE_POLL_SECONDS)
            with suppress(SimmuxError):
                # Another AVD may have started on the same port.
                while device.id in (await self._run_console(device.serial, "avd name"), device.serial):
                    await backoff.wait()
        else:
            await asyncio.sleep(RECONNECT_SECONDS)
        del self.devices[device.serial]
        self._on_change()

    async def _inspect_device(self, device: AttachedDevice) -> None:
        adb = self._client.get_device(device.serial)
        backoff = Backoff(max_delay=2.0)
        while True:
            # A device that is booting or disconnecting fails any request.
            with suppress(SimmuxError):
                if await self._check_readiness(device, adb):
                    break
            device.is_inspected.set()
            await backoff.wait()
        device.is_inspected.set()
        self._on_change()
        # Android pushes no event when it locks.
        while device.is_ready and not device.is_emulator:
            with suppress(SimmuxError):
                await self._check_lock_screen(device, adb)
            await asyncio.sleep(LOCK_POLL_SECONDS)

    async def _check_readiness(self, device: AttachedDevice, adb: AdbDevice) -> bool:
        """Return False if the check must be repeated."""
        if device.state != ONLINE:
            if not device.id:
                self._set_avd_name(device, await self._run_console(device.serial, "avd name"))
            return True
        if not await adb.read_features() >= _REQUIRED_FEATURES:
            message = f"{device.serial} runs an Android older than 7, which lacks the adb services that simmux needs."
            device.id = device.id or device.serial
            device.problem = SimmuxError(Reason.REASON_UNSUPPORTED, message, "Use a newer one.", state="unsupported")
            return True
        dump, services = await run_all(adb.run_shell("getprop"), adb.run_shell("service list"))
        properties = dict(_PROPERTY.findall(dump.text))
        device.os_version = f"Android {properties.get('ro.build.version.release', '')}".strip()
        if device.is_emulator:
            name = next(filter(None, map(properties.get, _AVD_NAME_PROPERTIES)), "")
            with suppress(SimmuxError):
                name = name or await self._run_console(device.serial, "avd name")
            self._set_avd_name(device, name)
        else:
            device.hardware_serial = select_hardware_serial(properties.get(SERIAL_PROPERTY, ""), device.serial)
        device.is_ready = (
            properties.get("sys.boot_completed") == "1"
            and properties.get("init.svc.bootanim", "") in ("", "stopped")
            and set(services.text.split()) >= _REQUIRED_SERVICES
        )
        device.was_ready |= device.is_ready
        return device.is_ready

    def _set_avd_name(self, device: AttachedDevice, name: str) -> None:
        previous = self.find_device(name)
        if previous and previous is not device and previous.state == DISCONNECTED:
            # The AVD has restarted with another serial.
            self._remove_device(previous)
        # Several emulators can run one AVD with `-read-only`.
        is_usable = AVD_NAME.fullmatch(name) and self.find_device(name) in (None, device)
        if (device_id := name if is_usable else device.serial) != device.id:
            device.id, device.was_ready, device.is_in_use = device_id, False, False
            self._on_change()

    async def _check_lock_screen(self, device: AttachedDevice, adb: AdbDevice) -> None:
        is_locked = await adb.is_locked()
        if is_locked != bool(device.problem):
            message, remedy = f"{device.serial} is locked.", "Unlock it: apps cannot be used behind the lock screen."
            device.problem = (
                SimmuxError(Reason.REASON_HOST_REFUSED, message, remedy, state="locked") if is_locked else None
            )
            self._on_change()
