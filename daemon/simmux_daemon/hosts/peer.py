"""The devices of another simmux daemon. A device's id on this host is its full name on the peer."""

import asyncio
import random
from collections.abc import Sequence
from typing import Self

from pydantic import Field, SecretStr, model_validator

from simmux import __version__
from simmux.aio import AsyncClient
from simmux.enums import get_enum_name
from simmux.v1.auth_pb2 import WhoAmIRequest
from simmux.v1.daemon_pb2 import GetDaemonRequest, GetDaemonResponse
from simmux.v1.device_pb2 import Device, DeviceState, HostProblem, ListDevicesRequest, WatchDevicesRequest
from simmux.v1.host_pb2 import Check, HostState, ListHostsRequest
from simmux.v1.options_pb2 import Scope
from simmux_daemon.core.errors import Reason, SimmuxError, create_config_error, create_unavailable_error
from simmux_daemon.core.tasks import ChangeNotifier, enforce_timeout, race
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.base import Delegate, Host, HostContext, HostSettings, OnProgress, ReportDevices, UserPath
from simmux_daemon.upstream.peer import RESPONSE_SECONDS, PeerDevice, translate_peer_errors

CHECK_INTERVAL_SECONDS = 5.0
# Two daemons that add each other simultaneously both disconnect, and must not retry simultaneously.
CYCLE_JITTER_SECONDS = 0.5
_UNREADY_STATES = (HostState.HOST_STATE_CONNECTING, HostState.HOST_STATE_FAILING)


class Settings(HostSettings):
    # `https://NAME:PORT`, or `HOST:PORT` on loopback or a tailnet.
    address: str = Field(pattern=r"\S")
    token: SecretStr
    ca_file: UserPath | None = None
    agents_may_rent: bool = False

    @model_validator(mode="after")
    def _validate_client(self) -> Self:
        # With an empty token, the client would fall back to the token in the environment.
        if not self.token.get_secret_value().strip():
            raise ValueError("`token` is empty")
        try:
            self.create_client()
        except SimmuxError as error:
            raise ValueError(f"{error.message} {error.remedy}".rstrip(". ")) from None
        return self

    def create_client(self) -> AsyncClient:
        return AsyncClient(self.address, self.token.get_secret_value(), ca_file=self.ca_file)


def create_host(context: HostContext, settings: Settings) -> Host:
    return PeerHost(context, settings)


class PeerHost(Host):
    def __init__(self, context: HostContext, settings: Settings) -> None:
        self.agents_may_rent = settings.agents_may_rent
        self._context = context
        self._client = settings.create_client()
        self._instances: set[str] = set()
        self._devices: dict[str, Device] = {}
        self._changed = ChangeNotifier()
        self._failed = ChangeNotifier()
        self._failure: SimmuxError | None = None

    async def run(self, report: ReportDevices) -> None:
        try:
            with translate_peer_errors(self._context.name):
                await self._reject_cycle(report)
                # Unlike WatchDevices, this waits for the first reports of a daemon that has just started.
                await self._client.device_service.ListDevices(ListDevicesRequest(), timeout=RESPONSE_SECONDS)
                await race(self._follow_devices(report), self._check_cycles_periodically(report))
        except SimmuxError as failure:
            self._failure = failure
            self._failed.notify_all()
            raise
        finally:
            self._instances = set()

    async def boot(self, device_id: str, model: str, on_progress: OnProgress) -> str:
        with translate_peer_errors(self._context.name, device_id):
            name = (await self._client.boot(device_id, model, on_progress)).name
        await self._wait_until_listed(name, running=True)
        return name

    async def shutdown(self, device_id: str) -> None:
        with translate_peer_errors(self._context.name, device_id):
            await self._client.shutdown(device_id)
        await self._wait_until_listed(device_id, running=False)

    def create_backend(self, device_id: str) -> DeviceBackend:
        device = PeerDevice(self._client, self._context.name, device_id, self._raise_on_failure)
        return DeviceBackend(source=device, input=device)

    def get_delegate(self, device_id: str) -> Delegate:
        return Delegate(self._client.channel, self._client.metadata, device_id)

    def get_peer_instances(self) -> set[str]:
        return self._instances

    async def run_checks(self) -> list[Check]:
        with translate_peer_errors(self._context.name):
            daemon = await self._get_daemon_info()
            caller = await self._client.auth_service.WhoAmI(WhoAmIRequest(), timeout=RESPONSE_SECONDS)
        version_note = "" if daemon.version == __version__ else f" (this daemon is {__version__})"
        return [
            Check(name="peer", finding=f"simmux {daemon.version} at {self._client.address}{version_note}"),
            Check(name="token", finding=f"scope {get_enum_name(Scope, caller.token.scope)}"),
        ]

    async def close(self) -> None:
        await self._client.close()

    async def _raise_on_failure(self) -> None:
        await self._failed.wait()
        assert self._failure
        raise self._failure

    async def _follow_devices(self, report: ReportDevices) -> None:
        token = (await self._client.auth_service.WhoAmI(WhoAmIRequest(), timeout=RESPONSE_SECONDS)).token
        async with self._client.stream(self._client.device_service.WatchDevices(WatchDevicesRequest())) as listings:
            async for listing in listings:
                devices = {device.name: device for device in listing.devices}
                for device in devices.values():
                    # The peer appends this token's name to the holder. Remove it, so that a holder matches its claim.
                    device.holder = device.holder.removesuffix(f" ({token.name})")
                # A cycle of peers generates new names endlessly, so check for one whenever a name is new.
                if devices.keys() - self._devices.keys():
                    await self._reject_cycle(report)
                self._devices = devices | await self._find_pending_devices(devices)
                report(list(self._devices.values()), self._summarize_problems(listing.problems))
                self._changed.notify_all()
        raise SimmuxError(Reason.REASON_DAEMON_UNAVAILABLE, "it closed the device list stream.")

    async def _find_pending_devices(self, listed: dict[str, Device]) -> dict[str, Device]:
        """Return the devices of hosts that a restarted peer has not reconnected yet, marked as unreachable."""
        if not (missing := [device for name, device in self._devices.items() if name not in listed]):
            return {}
        hosts = (await self._client.host_service.ListHosts(ListHostsRequest(), timeout=RESPONSE_SECONDS)).hosts
        # The devices of a host that is ready are in the next listing, which may not have arrived yet.
        listing = await self._client.device_service.ListDevices(ListDevicesRequest(), timeout=RESPONSE_SECONDS)
        upcoming = {device.name for device in listing.devices}
        unready_hosts = {host.name for host in hosts if host.state in _UNREADY_STATES}
        pending = {device.name: device for device in missing if device.host in unready_hosts or device.name in upcoming}
        for device in pending.values():
            device.state = DeviceState.DEVICE_STATE_UNREACHABLE
        return pending

    async def _check_cycles_periodically(self, report: ReportDevices) -> None:
        while True:
            await asyncio.sleep(CHECK_INTERVAL_SECONDS)
            await self._reject_cycle(report)

    async def _reject_cycle(self, report: ReportDevices) -> None:
        daemon = await self._get_daemon_info()
        reachable_instances = {daemon.instance, *daemon.peer_instances}
        if self._context.instance not in reachable_instances:
            self._instances = reachable_instances
            return
        is_self = daemon.instance == self._context.instance
        error = create_config_error(
            f"Peer {self._context.name} {'is this daemon itself' if is_self else 'has this daemon as a peer'}: a loop.",
            f"Run `simmux host remove {self._context.name}`, or remove the peer that points back to this daemon.",
        )
        self._instances = set()
        if self._devices:
            self._devices = {}
            report([], error)
            await asyncio.sleep(random.uniform(0, CYCLE_JITTER_SECONDS))
        raise error

    async def _get_daemon_info(self) -> GetDaemonResponse:
        try:
            return await self._client.daemon_service.GetDaemon(GetDaemonRequest(), timeout=RESPONSE_SECONDS)
        except SimmuxError as error:
            if error.reason == Reason.REASON_TIMED_OUT:
                raise SimmuxError(Reason.REASON_DAEMON_UNAVAILABLE, f"no response in {RESPONSE_SECONDS:g} s.") from None
            raise

    def _summarize_problems(self, problems: Sequence[HostProblem]) -> SimmuxError | None:
        if not problems:
            return None
        # Not the peer's own reason, whose remedy (such as setup) a client would attempt on this daemon.
        summary = " ".join(f"{problem.host or 'configuration'}: {problem.error.message}" for problem in problems[:3])
        remedy = f"On that machine: {problems[0].error.remedy or 'see `simmux host list`.'}"
        return create_unavailable_error(f"On peer {self._context.name}, {summary}", remedy)

    async def _wait_until_listed(self, name: str, running: bool) -> None:
        def is_running() -> bool:
            return name in self._devices and self._devices[name].state == DeviceState.DEVICE_STATE_RUNNING

        async with enforce_timeout(RESPONSE_SECONDS, f"Waiting for peer {self._context.name} to list {name}"):
            await self._changed.wait_until(lambda: is_running() == running)
