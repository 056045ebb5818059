"""An expo-device-hub, either attached by URL or started by a subclass."""

import asyncio
import contextlib

from pydantic import Field

from simmux.v1.device_pb2 import Progress
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.device.interfaces import CommandRunner
from simmux_daemon.hosts.attached.backends import get_android_foreground_app
from simmux_daemon.hosts.attached.base import ServerHost, ServerSettings
from simmux_daemon.hosts.attached.hub_errors import HubError
from simmux_daemon.hosts.base import Host, HostContext, OnProgress
from simmux_daemon.hosts.sdk.listing import ANDROID, IOS, ListedDevice, Listing
from simmux_daemon.transport.endpoint import Endpoint, Message


class Settings(ServerSettings):
    # Seconds between device listings. Each runs simctl, adb and avdmanager, which starts a JVM.
    poll_interval: float = Field(15.0, ge=0.1, le=3600)


def create_host(context: HostContext, settings: Settings) -> Host:
    host = HubHost(*settings.create_endpoint_and_runner("the hub"), attached=True)
    host.poll_seconds = settings.poll_interval
    return host


class _Device(Message):
    id: str
    name: str
    version: str = ""
    booted: bool
    physical: bool = False


class _DeviceList(Message):
    simulators: list[_Device]
    emulators: list[_Device]
    errors: list[HubError] = Field(default_factory=list)


async def list_hub_devices(endpoint: Endpoint) -> Listing:
    response = (await endpoint.request("GET", "/api/devices")).parse_body(_DeviceList)
    listing = Listing()
    for device in response.simulators:
        listing.devices.append(ListedDevice(device.id, device.id, device.name, IOS, device.version, device.booted))
    for device in response.emulators:
        # An emulator's `id` is its serial while it runs, and its `name` is always the AVD's.
        stable_id = device.id if device.physical else device.name
        fields = stable_id, device.id, device.name, ANDROID, device.version, device.booted
        listing.devices.append(ListedDevice(*fields, has_power=not device.physical, is_physical=device.physical))
    for error in response.errors:
        for platform in error.platforms:
            listing.failures.setdefault(platform, error.to_listing_failure(endpoint))
    return listing


class HubHost(ServerHost):
    """Never opens `/api/devices/ws`: while that has a client, the hub lists its devices every 500 ms."""

    def __init__(self, endpoint: Endpoint, runner: CommandRunner | None = None, *, attached: bool = False) -> None:
        super().__init__(endpoint, runner, attached=attached)
        self.serve_sim = endpoint.with_prefix("/vendor/serve-sim", "serve-sim")
        self.serve_emu = endpoint.with_prefix("/vendor/serve-emu", "serve-emu")

    async def list_server_devices(self) -> Listing:
        return await list_hub_devices(self.endpoint)

    async def start_device(self, device: ListedDevice, on_progress: OnProgress) -> None:
        if not device.is_booted:
            await self._set_power(device, "boot", Reason.REASON_BOOT_FAILED)
        on_progress(Progress(message="Waiting for the home screen"))
        if device.platform == IOS:
            await super().start_device(device, on_progress)
            return
        await self.poll_until(lambda: self.get_device(device.id).is_booted)
        # Without adb, a foreground app is the only indication that Android has finished booting.
        while (device := self.get_device(device.id)).is_booted and not self.get_tools(device):
            with contextlib.suppress(SimmuxError):
                if await get_android_foreground_app(self.serve_emu, device.target):
                    return
            await asyncio.sleep(0.5)

    async def stop_device(self, device: ListedDevice) -> None:
        if device.platform == IOS:
            await super().stop_device(device)
        else:
            await self._set_power(device, "shutdown", Reason.REASON_ACTION_FAILED)

    async def _set_power(self, device: ListedDevice, action: str, reason: Reason.ValueType) -> None:
        body = {"platform": "ios" if device.platform == IOS else "android", "id": device.target, "name": device.name}
        await self.post_action(self.endpoint, f"/api/devices/{action}", body, reason)
