"""A standalone serve-emu, attached by URL. Its only device is the one that it streams."""

from contextlib import suppress
from dataclasses import replace

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.hosts.attached.base import ServerHost, ServerSettings
from simmux_daemon.hosts.base import Host, HostContext
from simmux_daemon.hosts.sdk.listing import ANDROID, AVD_NAME, ListedDevice, Listing, read_android_property
from simmux_daemon.platforms.android.adb import EMULATOR_PREFIX
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.upstream.serve_emu.socket import read_api

Settings = ServerSettings


def create_host(context: HostContext, settings: Settings) -> Host:
    return ServeEmuHost(*settings.create_endpoint_and_runner("serve-emu"), attached=True)


class _GridDevice(Message):
    serial: str | None = None
    avd: str | None = None


class _Grid(Message):
    devices: list[_GridDevice]


class ServeEmuHost(ServerHost):
    platforms = (ANDROID,)
    # The device as the server last listed it, and the same device with its AVD name.
    _identified: tuple[ListedDevice, ListedDevice] | None = None

    async def list_server_devices(self) -> Listing:
        api = await read_api(self.endpoint, None)
        model = api.device or "Android"
        # The fallback id if the AVD name is unknown: unlike the serial, the model is the same across boots.
        device_id = "_".join(AVD_NAME.findall(model)) or "android"
        is_streaming = api.status == "streaming"
        fields = device_id, api.serial, model, ANDROID, "Android", is_streaming
        device = ListedDevice(*fields, has_power=False, is_physical=not api.serial.startswith(EMULATOR_PREFIX))
        if device.is_booted:
            return Listing([device])
        message = f"serve-emu has lost its device: {self.endpoint.sanitize_text(api.last_error or api.status)}"
        failure = SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, message, "Start the device, then restart serve-emu.")
        return Listing([device], {ANDROID: failure})

    async def combine_listings(self, server_listing: Listing, tool_listing: Listing) -> Listing:
        (device,) = server_listing.devices
        running = replace(device, is_booted=True)
        if not self._identified or self._identified[0] != running:
            self._identified = running, await self._resolve_avd_name(running, tool_listing)
        return Listing([replace(self._identified[1], is_booted=device.is_booted)], server_listing.failures)

    async def _resolve_avd_name(self, device: ListedDevice, tool_listing: Listing) -> ListedDevice:
        # serve-emu 0.0.3 and 0.0.4 may lack this route.
        with suppress(SimmuxError):
            for row in (await self.endpoint.request("GET", "/api/device-grid")).parse_body(_Grid).devices:
                if row.serial == device.target and row.avd and AVD_NAME.fullmatch(row.avd):
                    return replace(device, id=row.avd, name=row.avd)
        for listed in tool_listing.devices:
            # An emulator on another machine, reached through a tunnel, can have the same serial.
            if self.runner and listed.target == device.target:
                model = await read_android_property(self.runner, device.target, "ro.product.model")
                return replace(device, id=listed.id, name=listed.name) if model == device.name else device
        return device
