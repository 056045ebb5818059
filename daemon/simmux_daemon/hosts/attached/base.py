"""The base class of hosts with a streaming server: device list, boot, shutdown and device backends."""

import asyncio
import contextlib
import time
from abc import abstractmethod
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from pydantic import SecretStr, field_validator

from simmux.v1.device_pb2 import Capability, Device, DeviceState, Platform, Progress
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_unsupported_error
from simmux_daemon.core.tasks import enforce_timeout, run_all, suppress_timeout
from simmux_daemon.device.interfaces import CommandRunner, DeviceBackend
from simmux_daemon.hosts.attached.backends import (
    SdkTools,
    create_android_backend,
    create_ios_backend,
    detect_android_unicode_text,
    get_android_capabilities,
    get_ios_capabilities,
)
from simmux_daemon.hosts.attached.hub_errors import HubError
from simmux_daemon.hosts.attached.usage import UsageTracker
from simmux_daemon.hosts.base import (
    BOOT_SECONDS,
    SHUTDOWN_SECONDS,
    Host,
    HostSettings,
    OnProgress,
    ReportDevices,
    ServiceUrl,
)
from simmux_daemon.hosts.sdk.listing import ANDROID, IOS, ListedDevice, Listing, ToolLister, has_finished_booting
from simmux_daemon.hosts.sdk.local_runner import LocalRunner
from simmux_daemon.transport.endpoint import Endpoint, Message
from simmux_daemon.upstream.serve_sim.device import read_api

# How long the SDK tools' listing is reused while the server's listing is unchanged.
_TOOL_LISTING_TTL_SECONDS = 60.0
_TOOLS_POLL_SECONDS = 5.0
_TRANSITION_POLL_SECONDS = 0.5


class ServerSettings(HostSettings):
    url: ServiceUrl
    token: SecretStr | None = None

    @field_validator("token")
    @classmethod
    def _validate_token(cls, token: SecretStr | None) -> SecretStr | None:
        text = token.get_secret_value().strip() if token else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("it must be one line of ASCII")
        return SecretStr(text) if text else None

    def create_endpoint_and_runner(self, name: str) -> tuple[Endpoint, CommandRunner | None]:
        """Return the server's endpoint and, if it is on loopback, a runner for this machine's SDK tools."""
        endpoint = Endpoint(self.url, self.token.get_secret_value() if self.token else "", name)
        return endpoint, LocalRunner() if endpoint.is_loopback else None


class PowerResponse(Message):
    ok: bool
    errors: tuple[HubError, ...] = ()


class ServerHost(Host):
    """`runner` runs the SDK tools. An `attached` server may be on another machine, which is checked per device."""

    platforms: Collection[Platform.ValueType] = (IOS, ANDROID)
    poll_seconds = 2.0
    # If False, only the SDK tools list the devices, so the server need not be running.
    uses_server_listing = True
    # The directory of the hub's npm package on the runner's machine.
    hub_package: str | None = None

    def __init__(self, endpoint: Endpoint, runner: CommandRunner | None, *, attached: bool) -> None:
        self.endpoint = self.serve_sim = self.serve_emu = endpoint
        self.runner = runner
        self.changed = asyncio.Event()
        # A stream failure is the earliest indication that a device or the server has stopped.
        self.usage = UsageTracker(self.changed.set)
        self._tool_lister = ToolLister()
        self._is_attached = attached
        self._report: ReportDevices = lambda devices, problem=None: None
        self._refresh_lock = asyncio.Lock()
        self._devices: dict[str, ListedDevice] = {}
        self._problem: SimmuxError | None = None
        self._server_listing = self._tool_listing = Listing()
        self._tools_listed_at = -_TOOL_LISTING_TTL_SECONDS
        # In order: absent from a listing that had errors; being booted by simmux; known to have finished booting.
        self._unconfirmed_ids: set[str] = set()
        self._booting_ids: set[str] = set()
        self._usable_ids: set[str] = set()
        self._boot_locks: dict[str, asyncio.Lock] = {}
        self._can_paste = False
        # By device id: whether adb can type Unicode text, and when that was checked.
        self._unicode_support: dict[str, tuple[bool, float]] = {}

    @abstractmethod
    async def list_server_devices(self) -> Listing:
        """Request the server's device list."""

    async def start_device(self, device: ListedDevice, on_progress: OnProgress) -> None:
        """Return once the server reports that the device has booted."""
        await self.post_action(self.serve_sim, "/grid/api/start", {"udid": device.id}, Reason.REASON_BOOT_FAILED)

    async def stop_device(self, device: ListedDevice) -> None:
        # The hub's own shutdown route leaves a stale capture in place for the next boot.
        await self.post_action(self.serve_sim, "/grid/api/shutdown", {"udid": device.id}, Reason.REASON_ACTION_FAILED)

    async def post_action(self, server: Endpoint, path: str, body: dict[str, str], reason: Reason.ValueType) -> None:
        response = await server.request("POST", path, body=body, timeout=BOOT_SECONDS)
        result = response.parse_body(PowerResponse, reason)
        if not result.ok:
            causes = [error.format_message(server) for error in result.errors if error.message != response.error_code]
            failure = response.to_error(reason)
            raise failure.replace(message=" ".join([failure.message, *causes]))

    async def run(self, report: ReportDevices) -> None:
        self._report = report
        while True:
            self.changed.clear()
            await self.refresh()
            needs_tools = not self.uses_server_listing or self._has_unlisted_device()
            async with suppress_timeout(_TOOLS_POLL_SECONDS if needs_tools else self.poll_seconds):
                await self._wait_for_change()

    async def _wait_for_change(self) -> None:
        """While waiting, poll the devices that are booting, which is much cheaper than a full listing."""
        while self._find_booting_devices() and not self.changed.is_set():
            async with suppress_timeout(_TRANSITION_POLL_SECONDS):
                await self.changed.wait()
                return
            async with self._refresh_lock:
                await self._publish_readiness()
        await self.changed.wait()

    def get_device(self, device_id: str) -> ListedDevice:
        if device_id not in self._devices:
            raise SimmuxError(Reason.REASON_DEVICE_NOT_FOUND, f"{self.endpoint.title} does not list {device_id}.")
        return self._devices[device_id]

    def list_running_devices(self) -> list[ListedDevice]:
        return [device for device in self._devices.values() if device.id in self._usable_ids]

    async def boot(self, device_id: str, model: str, on_progress: OnProgress) -> str:
        if model:
            raise create_invalid_error("Only a pool accepts a model.", "Boot the device by its name alone.")
        async with (
            enforce_timeout(BOOT_SECONDS, f"Booting {device_id}", "Check whether it boots outside simmux."),
            self._boot_locks.setdefault(device_id, asyncio.Lock()),
        ):
            await self.refresh()
            if device_id not in self._usable_ids:
                self._booting_ids.add(device_id)
                try:
                    self._report_devices()
                    await self._boot_device(self.get_device(device_id), on_progress)
                finally:
                    self._booting_ids.discard(device_id)
                    self._report_devices()
        return device_id

    async def _boot_device(self, device: ListedDevice, on_progress: OnProgress) -> None:
        if not device.is_booted:
            self._require_power(device)
        on_progress(Progress(message=f"Starting {device.name}"))
        await self.start_device(device, on_progress)
        on_progress(Progress(message=f"Waiting for {device.name} to be ready"))
        await self.poll_until(lambda: self._is_booted(device.id))
        await self.poll_until(lambda: device.id in self._usable_ids or not self._is_booted(device.id))
        if device.id not in self._usable_ids:
            raise SimmuxError(Reason.REASON_BOOT_FAILED, f"{device.name} stopped while it was booting.")

    async def shutdown(self, device_id: str) -> None:
        async with enforce_timeout(SHUTDOWN_SECONDS, f"Shutting down {device_id}"):
            await self.refresh()
            if not (device := self.get_device(device_id)).is_booted:
                return
            self._require_power(device)
            try:
                await self.stop_device(device)
            except SimmuxError:
                # serve-sim returns an error for a simulator that has just shut down.
                await self.refresh(query_tools=True)
                if self._is_booted(device_id):
                    raise
            await self.poll_until(lambda: not self._is_booted(device_id))

    def create_backend(self, device_id: str) -> DeviceBackend:
        device = self.get_device(device_id)
        if device.platform == ANDROID:
            backend = create_android_backend(self.serve_emu, device.target, self.get_tools(device))
        else:
            register = partial(self._register_simulator, device_id)
            backend = create_ios_backend(self.serve_sim, device.target, self.get_tools(device), register)
        return self.usage.track_backend(backend)

    async def close(self) -> None:
        await self._tool_lister.close()
        await self.endpoint.close()

    async def refresh(self, *, query_tools: bool = False) -> None:
        # Serialized, so that an older listing never replaces a newer one.
        async with self._refresh_lock:
            server_listing = await self.list_server_devices() if self.uses_server_listing else Listing()
            query_tools |= not self.uses_server_listing or server_listing.devices != self._server_listing.devices
            if not self._is_attached:
                is_expired = time.monotonic() - self._tools_listed_at > _TOOL_LISTING_TTL_SECONDS
                query_tools |= is_expired or self._has_unlisted_device()
            if self.runner and query_tools:
                self._tool_listing = await self._tool_lister.list_devices(self.runner, self.platforms)
                self._tools_listed_at = time.monotonic()
            self._server_listing = server_listing
            self._merge_listing(await self.combine_listings(server_listing, self._tool_listing))
            await self._publish_readiness()

    def _find_booting_devices(self) -> list[ListedDevice]:
        return [device for device in self._devices.values() if device.is_booted and device.id not in self._usable_ids]

    async def _publish_readiness(self) -> None:
        await run_all(*map(self._check_boot, self._find_booting_devices()))
        await self._refresh_unicode_support()
        self._report_devices()

    async def combine_listings(self, server_listing: Listing, tool_listing: Listing) -> Listing:
        """Return `server_listing` plus the devices that only `tool_listing` has."""
        if self._is_attached or not self.runner:
            return server_listing
        ids = {device.id for device in server_listing.devices}
        unlisted = [device for device in tool_listing.devices if device.id not in ids]
        return Listing(server_listing.devices + unlisted, tool_listing.failures | server_listing.failures)

    def _merge_listing(self, listing: Listing) -> None:
        devices: dict[str, ListedDevice] = {}
        for device in listing.devices:
            if device.platform in self.platforms:
                devices.setdefault(device.id, device)
        listed_platforms = {device.platform for device in devices.values()}
        # Absence from a listing that has errors does not prove that a device was removed.
        retained = {
            old.id: old
            for old in self._devices.values()
            if old.id not in devices
            and old.platform in listing.failures
            and (old.is_booted or old.platform not in listed_platforms)
        }
        # An SDK that is not installed causes an error in every listing, which is not reported as a problem.
        known_devices = [*devices.values(), *retained.values(), *self._tool_listing.devices]
        installed_platforms = {device.platform for device in known_devices}
        relevant_errors = [
            error
            for platform, error in listing.failures.items()
            if error.reason != Reason.REASON_SETUP_NEEDED or platform in installed_platforms or not listed_platforms
        ]
        self._problem, self._unconfirmed_ids = relevant_errors[0] if relevant_errors else None, set(retained)
        for old in list(self._devices.values()):
            new = devices.get(old.id) or retained.get(old.id)
            if not new or not new.is_booted:
                self._usable_ids.discard(old.id)
            elif old.is_booted and new.target != old.target:
                # It restarted between two listings, and its old serial may now belong to another emulator.
                self._usable_ids.discard(old.id)
                self._devices[old.id] = replace(old, is_booted=False)
                self._report_devices()
        self._devices = devices | retained

    async def _check_boot(self, device: ListedDevice) -> None:
        tools = self.get_tools(device)
        if device.platform == ANDROID and tools and not await has_finished_booting(tools.runner, device.target):
            return
        if device.platform == IOS and self.uses_server_listing:
            with contextlib.suppress(SimmuxError):
                api = await read_api(self.serve_sim)
                # `api` is None until a device is registered. The hub always embeds the fork, which supports paste.
                self._can_paste = api.input_paste if api else self.serve_sim is not self.endpoint
        self._usable_ids.add(device.id)

    async def _refresh_unicode_support(self) -> None:
        """Check again when a result expires, since a helper keyboard can be installed at any time."""
        for stopped_id in self._unicode_support.keys() - self._usable_ids:
            del self._unicode_support[stopped_id]

        async def refresh_device(device: ListedDevice) -> None:
            cached = self._unicode_support.get(device.id)
            if device.platform == ANDROID and (not cached or time.monotonic() - cached[1] > _TOOL_LISTING_TTL_SECONDS):
                is_supported = await detect_android_unicode_text(self.get_tools(device), device.target)
                self._unicode_support[device.id] = is_supported, time.monotonic()

        await run_all(*(refresh_device(self._devices[key]) for key in self._usable_ids - self._unconfirmed_ids))

    def supports_unicode_text(self, device: ListedDevice) -> bool:
        if device.platform == IOS:
            return self._can_paste or self.get_tools(device) is not None
        return device.id in self._unicode_support and self._unicode_support[device.id][0]

    def _report_devices(self) -> None:
        self._report([self._to_proto(device) for device in self._devices.values()], self._problem)

    def _to_proto(self, device: ListedDevice) -> Device:
        if device.id in self._unconfirmed_ids:
            state = DeviceState.DEVICE_STATE_UNREACHABLE
        elif device.id in self._booting_ids:
            state = DeviceState.DEVICE_STATE_BOOTING
        elif device.id in self._usable_ids:
            state = DeviceState.DEVICE_STATE_RUNNING
        else:
            state = DeviceState.DEVICE_STATE_BOOTING if device.is_booted else DeviceState.DEVICE_STATE_OFF
        tools = self.get_tools(device)
        capabilities = set(get_ios_capabilities(tools) if device.platform == IOS else get_android_capabilities(tools))
        if device.has_power:
            capabilities.add(Capability.CAPABILITY_POWER)
        if self.supports_unicode_text(device):
            capabilities.add(Capability.CAPABILITY_UNICODE_TEXT)
        return Device(
            name=device.id,
            display_name=device.name,
            platform=device.platform,
            os_version=device.version,
            state=state,
            capabilities=sorted(capabilities),
            physical=device.is_physical,
        )

    def get_tools(self, device: ListedDevice) -> SdkTools | None:
        # A server on loopback can be the end of a tunnel to another machine.
        identity = device.id, device.target, device.is_booted
        if self._is_attached and all((d.id, d.target, d.is_booted) != identity for d in self._tool_listing.devices):
            return None
        return SdkTools(self.runner, self.hub_package) if self.runner else None

    async def _register_simulator(self, udid: str) -> None:
        # The route also boots, which must not undo a shutdown that is not listed yet.
        await self.refresh()
        if not self._is_booted(udid):
            raise SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, "The simulator was shut down.", "Boot it again.")
        await self.post_action(self.serve_sim, "/grid/api/start", {"udid": udid}, Reason.REASON_HOST_UNAVAILABLE)

    def _has_unlisted_device(self) -> bool:
        """Return whether a running device is absent from the server's listing, so that only the tools see it stop."""
        running = {device.id for device in self._tool_listing.devices if device.is_booted}
        return not self._is_attached and bool(running - {device.id for device in self._server_listing.devices})

    def _is_booted(self, device_id: str) -> bool:
        return device_id in self._devices and self._devices[device_id].is_booted

    def _require_power(self, device: ListedDevice) -> None:
        if not device.has_power:
            raise create_unsupported_error(Capability.CAPABILITY_POWER, remedy="Start or stop it on its own machine.")

    async def poll_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self.refresh(query_tools=True)
            if not condition():
                await asyncio.sleep(_TRANSITION_POLL_SECONDS)
