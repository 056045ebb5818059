"""A host on which simmux runs its own hub. The SDK tools list the devices, and the hub runs only while in use."""

import asyncio
import itertools
from collections.abc import Sequence
from dataclasses import replace

from simmux.v1.device_pb2 import Device, Progress
from simmux.v1.host_pb2 import Check
from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error
from simmux_daemon.core.tasks import Backoff, cancel, race, spawn
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.attached.hub import HubHost, list_hub_devices
from simmux_daemon.hosts.base import OnProgress, ReportDevices, create_check
from simmux_daemon.hosts.machine.agent_device import AgentDevice
from simmux_daemon.hosts.machine.connection import Connection, connect
from simmux_daemon.hosts.machine.install import Package, check_npm, install_package
from simmux_daemon.hosts.machine.interfaces import Machine
from simmux_daemon.hosts.machine.reconnecting_runner import ReconnectingRunner
from simmux_daemon.hosts.machine.servers import HubServer
from simmux_daemon.hosts.machine.settings import MachineSettings
from simmux_daemon.hosts.machine.supervisor import Location, ServerSupervisor
from simmux_daemon.hosts.machine.verification import verify_tools, verify_video
from simmux_daemon.hosts.sdk.listing import ANDROID, ListedDevice, Listing
from simmux_daemon.transport.endpoint import Endpoint
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession

# The initial and maximum delay before a hub listing that had errors is requested again.
RETRY_LIST_SECONDS, MAX_RETRY_LIST_SECONDS = 2.0, 600.0
# The hub captures a device until it exits, even without viewers. Longer than any single request to the hub.
HUB_IDLE_SECONDS = 600.0


class MachineHost(HubHost):
    uses_server_listing = False

    def __init__(self, name: str, machine: Machine, settings: MachineSettings) -> None:
        self._name, self._machine, self._settings = name, machine, settings
        self._runner = ReconnectingRunner()
        self._hub = ServerSupervisor(
            HubServer(settings),
            lambda: self.changed.set(),
            wait_until_idle=lambda: self.usage.wait_until_idle(HUB_IDLE_SECONDS),
        )
        self.agent_device = AgentDevice(settings.agent_device_package, lambda: self.changed.set())
        super().__init__(Endpoint(locate=self._get_hub_location), self._runner)
        self._connection_task: asyncio.Task[None] | None = None
        self._fleet_report: ReportDevices = lambda devices, problem=None: None
        self._list_problem: SimmuxError | None = None
        self._xcode_problem: SimmuxError | None = None
        # The hub's last listing, which is the only source of Android versions and of the hub's own errors.
        self._hub_listing = Listing()

    async def run(self, report: ReportDevices) -> None:
        """A working connection outlives this call, so that the restart after `set_up` disconnects no viewer."""
        self._fleet_report = report
        # A new connection repeats discovery, and so finds a newly installed Java or Xcode.
        has_problem = self._hub.problem or self._list_problem or self._xcode_problem or self._hub_listing.failures
        if self._connection_task is None or not self._runner.is_open or has_problem:
            await cancel(self._connection_task)
            self._connection_task = spawn(self._run_connection(), f"machine {self._name}")
        self.changed.set()
        await asyncio.shield(self._connection_task)

    async def close(self) -> None:
        await self.agent_device.close()
        await cancel(self._connection_task)
        await super().close()

    def create_backend(self, device_id: str) -> DeviceBackend:
        return self.agent_device.adapt_backend(self.get_device(device_id), super().create_backend(device_id))

    def supports_unicode_text(self, device: ListedDevice) -> bool:
        return super().supports_unicode_text(device) or (device.platform == ANDROID and self.agent_device.is_usable)

    def get_agent_device_session(self, device_id: str) -> AgentDeviceSession | None:
        return self.agent_device.get_session(self.get_device(device_id))

    async def run_checks(self) -> list[Check]:
        async with connect(self._machine, self._settings) as connection:
            checks = connection.toolchain.list_checks(connection.label)
            if connection.is_open:
                checks += await self._check_packages(connection)
            return checks

    async def set_up(self, agent_device: bool, on_progress: OnProgress) -> None:
        async with connect(self._machine, self._settings) as connection:
            packages = self._list_required_packages(connection) + ([self.agent_device.package] if agent_device else [])
            _require_tools(connection, packages)
            for package in packages:
                await install_package(connection, package, on_progress)
            await self.agent_device.detect_installation(connection)
            if not connection.toolchain.needs_hub:
                return
            await verify_tools(connection, on_progress)
            on_progress(Progress(message=f"Checking that {self._hub.package.name} starts"))
            if self._hub.location:
                await self._verify_hub(self._hub, connection, on_progress)
            else:
                trial_hub = ServerSupervisor(HubServer(self._settings))
                await race(self._verify_hub(trial_hub, connection, on_progress), trial_hub.run(connection))

    async def combine_listings(self, server_listing: Listing, tool_listing: Listing) -> Listing:
        versions = {device.id: device.version for device in self._hub_listing.devices if device.platform == ANDROID}
        devices = [replace(device, version=versions.get(device.id, device.version)) for device in tool_listing.devices]
        return Listing(devices, tool_listing.failures)

    async def _verify_hub(self, hub: ServerSupervisor, connection: Connection, on_progress: OnProgress) -> None:
        self.usage.record_use()
        await self._read_hub_listing(await hub.get_location())
        await verify_video(Endpoint(locate=hub.get_location), connection, on_progress)

    async def _get_hub_location(self) -> Location:
        self.usage.record_use()
        return await self._hub.get_location()

    async def _run_connection(self) -> None:
        async with connect(self._machine, self._settings) as connection:
            _require_tools(connection, packages := self._list_required_packages(connection))
            for package in packages:
                if not await package.is_installed(connection):
                    raise self._create_not_installed_error(package)
            await self.agent_device.detect_installation(connection)
            self.platforms = connection.toolchain.hub_platforms
            self.hub_package = self._hub.package.get_directory(connection)
            self._runner.connection = connection
            supervisors = self._hub, self.agent_device.supervisor
            self._xcode_problem, self._list_problem = connection.toolchain.check_xcode_version(), None
            tasks = connection.raise_when_lost(), super().run(self._report_to_fleet), self._inspect_each_hub_start()
            await race(*tasks, *(supervisor.run(connection) for supervisor in supervisors))

    def _list_required_packages(self, connection: Connection) -> list[Package]:
        return [self._hub.package] if connection.toolchain.needs_hub else []

    async def _inspect_each_hub_start(self) -> None:
        while True:
            await self._hub.wait_until_up()
            if location := self._hub.location:
                await race(self._inspect_hub(location), self._hub.wait_until_down())
            self._list_problem = None

    async def _inspect_hub(self, location: Location) -> None:
        """Request the hub's listing until it has no errors, and not after that, since each request starts a JVM."""
        backoff = Backoff(RETRY_LIST_SECONDS, MAX_RETRY_LIST_SECONDS, reset_after=MAX_RETRY_LIST_SECONDS)
        for attempt in itertools.count():
            try:
                await self._read_hub_listing(location)
            except SimmuxError as problem:
                # The first failure may mean that the hub has just exited, which the supervisor reports.
                self._list_problem = self._create_listing_error(problem) if attempt else None
            else:
                self._list_problem = None
                if not self._hub_listing.failures:
                    break
            finally:
                self.changed.set()
            await backoff.wait()
        await asyncio.Future()

    async def _read_hub_listing(self, location: Location) -> None:
        # A separate endpoint, so that the request neither starts the hub nor counts as a use.
        endpoint = Endpoint(*location)
        try:
            self._hub_listing = await list_hub_devices(endpoint)
        finally:
            await endpoint.close()

    def _create_listing_error(self, cause: SimmuxError) -> SimmuxError:
        message = f"The hub on {self._machine.label} runs, but does not list its devices. {cause.message}"
        remedy = f"Boots and new streams may fail. `simmux host start {self._name}` restarts it."
        return create_unavailable_error(message, remedy)

    def _get_hub_error(self) -> SimmuxError | None:
        error = next(iter(self._hub_listing.failures.values()), None)
        return error.replace(remedy=f"{error.remedy} Then run `simmux setup {self._name}`.") if error else None

    def _report_to_fleet(self, devices: Sequence[Device], problem: SimmuxError | None = None) -> None:
        # A boot that the lost connection interrupted also reports, which must not mark the host as ready.
        if self._runner.is_open:
            # Otherwise `devices` lacks the Android devices, and the host that has all of them closes the sessions.
            if not self._machine.has_direct_android:
                self.agent_device.close_stopped_sessions(devices)
            problem = self._hub.problem or self._list_problem or problem or self._get_hub_error()
            self._fleet_report(devices, problem or self._xcode_problem or self.agent_device.supervisor.problem)

    async def _check_packages(self, connection: Connection) -> list[Check]:
        checks = []
        for supervisor in (*([self._hub] if connection.toolchain.needs_hub else []), self.agent_device.supervisor):
            package, problem = supervisor.package, None
            if await package.is_installed(connection):
                state = "running" if supervisor.location else "starts when needed"
                start_error = supervisor.problem if self._runner.is_open else None
                problem = package.check_node_version(connection) or start_error
            else:
                state = "not installed"
                if supervisor is self._hub:
                    problem = check_npm(connection) or self._create_not_installed_error(package)
            finding = f"{package.label} in {package.get_prefix(connection)} ({state})"
            checks.append(create_check(package.name, finding, problem))
        return checks

    def _create_not_installed_error(self, package: Package) -> SimmuxError:
        message = f"{package.label}, which streams the devices, is not installed on {self._machine.label}."
        remedy = f"Run `simmux setup {self._name}`."
        return SimmuxError(Reason.REASON_SETUP_NEEDED, message, remedy, package=package.label)


def _require_tools(connection: Connection, packages: Sequence[Package]) -> None:
    problems = [connection.toolchain.check_platforms(connection.label)]
    for problem in problems + [package.check_node_version(connection) for package in packages]:
        if problem:
            raise problem
