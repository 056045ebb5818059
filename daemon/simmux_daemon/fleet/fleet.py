"""The combined device list of all hosts."""

import asyncio
import time
from functools import partial

from simmux.enums import get_enum_name
from simmux.v1.device_pb2 import Capability, Device, DeviceState, HostProblem
from simmux.v1.host_pb2 import Check, HostState
from simmux_daemon.auth.caller import Caller
from simmux_daemon.core.errors import (
    Reason,
    SimmuxError,
    create_limit_error,
    create_unavailable_error,
    create_unsupported_error,
)
from simmux_daemon.core.tasks import ChangeNotifier, spawn, suppress_timeout
from simmux_daemon.device.lookup import find_device, get_device_id
from simmux_daemon.device.running import RunningDevice
from simmux_daemon.fleet.claims import Claims
from simmux_daemon.fleet.config import find_host_name
from simmux_daemon.fleet.host_supervisor import HostSupervisor, copy_device
from simmux_daemon.hosts.base import Host, OnProgress, create_check

MAX_QUERY_CHARACTERS = 1024
# How long a listing, and a lookup that found nothing, wait for a host that has just started.
LIST_WAIT_SECONDS = 3.0
FIND_WAIT_SECONDS = 20.0
# Time to release pressed input when a host stops. The host releases its rentals only after that.
CLOSE_DEVICES_SECONDS = 4.0


class Fleet:
    def __init__(self) -> None:
        self.changed = ChangeNotifier()
        self.claims = Claims(self._rebuild_devices)
        self.supervisors: dict[str, HostSupervisor] = {}
        self.config_problems: list[SimmuxError] = []
        self._devices: dict[str, Device] = {}
        self._running: dict[str, RunningDevice] = {}
        self._booting: set[str] = set()
        # The host name of each device that is being closed.
        self._closing_tasks: dict[asyncio.Task[None], str] = {}

    def add_supervisor(self, name: str, kind: str) -> HostSupervisor:
        detach_devices = partial(self._wait_for_closing_devices, name)
        self.supervisors[name] = HostSupervisor(name, kind, self._rebuild_devices, detach_devices)
        return self.supervisors[name]

    def remove_supervisor(self, supervisor: HostSupervisor) -> None:
        if self.supervisors.get(supervisor.name) is supervisor:
            del self.supervisors[supervisor.name]
            self._rebuild_devices()

    def find_supervisor(self, name: str) -> HostSupervisor | None:
        matching_name = find_host_name(self.supervisors, name[:MAX_QUERY_CHARACTERS])
        return None if matching_name is None else self.supervisors[matching_name]

    def get_supervisor(self, name: str) -> HostSupervisor:
        if supervisor := self.find_supervisor(name):
            return supervisor
        raise SimmuxError(Reason.REASON_NOT_FOUND, f"No host is named {name[:80]!r}.", "See `simmux host list`.")

    def get_host(self, device: Device) -> Host:
        return self.get_supervisor(device.host).require_host()

    def get_peer_instances(self) -> set[str]:
        hosts = [supervisor.host for supervisor in self.supervisors.values() if supervisor.host]
        return {instance for host in hosts for instance in host.get_peer_instances()}

    def list_devices(self) -> list[Device]:
        return list(self._devices.values())

    def list_running_devices(self) -> list[RunningDevice]:
        return list(self._running.values())

    def list_problems(self) -> list[HostProblem]:
        problems = [("", problem) for problem in self.config_problems]
        problems += [(name, supervisor.problem) for name, supervisor in self.supervisors.items() if supervisor.problem]
        return [HostProblem(host=name, error=problem.to_proto()) for name, problem in problems]

    async def wait_for_first_reports(
        self, max_age: float = LIST_WAIT_SECONDS, only_supervisor: HostSupervisor | None = None
    ) -> None:
        """Wait for the hosts that are connecting, each until `max_age` seconds after its start."""
        while (remaining := self._get_remaining_wait(max_age, only_supervisor)) > 0:
            async with suppress_timeout(remaining):
                await self.changed.wait()

    async def resolve_device(self, query: str) -> Device:
        if device := self._devices.get(query):
            return device
        if len(query) > MAX_QUERY_CHARACTERS:
            raise create_limit_error("The device's name", f"{MAX_QUERY_CHARACTERS} characters", "See `simmux devices`.")
        # A host that has not reported yet may make a short name ambiguous.
        await self.wait_for_first_reports()
        while True:
            try:
                return find_device(self.list_devices(), query, self.supervisors)
            except SimmuxError as error:
                if error.reason != Reason.REASON_DEVICE_NOT_FOUND:
                    raise
                if (remaining := self._get_remaining_wait(FIND_WAIT_SECONDS)) <= 0:
                    raise self._explain_missing_device(query, error) from None
            async with suppress_timeout(remaining):
                await self.changed.wait()

    async def wait_until_listed(self, device: Device) -> None:
        """Wait until `device` is listed: a peer's response can arrive before its updated device list."""
        async with suppress_timeout(LIST_WAIT_SECONDS):
            await self.changed.wait_until(lambda: self._is_running_or_unreachable(device.name))

    async def get_running_device(self, query: str) -> RunningDevice:
        device = await self.resolve_device(query)
        if running := self._running.get(device.name):
            return running
        self.require_reachable(device)
        if device.state != DeviceState.DEVICE_STATE_RUNNING:
            state = "is still booting" if device.state == DeviceState.DEVICE_STATE_BOOTING else "is not running"
            raise _create_not_running_error(device, state)
        backend = self.get_host(device).create_backend(get_device_id(device))
        return self._running.setdefault(device.name, RunningDevice(device, backend))

    async def boot(self, query: str, model: str, caller: Caller, on_progress: OnProgress) -> Device:
        device = await self.resolve_device(query)
        await self.changed.wait_until(lambda: device.name not in self._booting)
        device = await self.resolve_device(device.name)
        self.require_reachable(device)
        if device.state == DeviceState.DEVICE_STATE_RUNNING and not device.pool:
            return device
        _require_power(device)
        self.require_rent_permission(device, caller)
        host = self.get_host(device)
        if not device.pool:
            self._booting.add(device.name)
            self._rebuild_devices()
        try:
            booted_id = await host.boot(get_device_id(device), model, on_progress)
        finally:
            self._booting.discard(device.name)
            self._rebuild_devices()
        return await self.resolve_device(f"{device.host}/{booted_id}")

    def require_rent_permission(self, device: Device, caller: Caller) -> None:
        would_start = device.pool or device.state == DeviceState.DEVICE_STATE_OFF
        if would_start and device.billed and caller.is_agent and not self.get_host(device).agents_may_rent:
            message = f"{device.name} costs money, and host {device.host} does not let agents start its devices."
            remedy = f"Ask a user to run `simmux boot {device.name}`, or to set agents_may_rent = true for the host."
            raise SimmuxError(Reason.REASON_PERMISSION_DENIED, message, remedy)

    async def shutdown(self, query: str, caller: Caller) -> None:
        name = query if self._get_end_cause(query) else (await self.resolve_device(query)).name
        if self._get_end_cause(name):
            # An ended rental is off already, or its release is still pending.
            host_name, _, bare_id = name.partition("/")
            await self.get_supervisor(host_name).require_host().shutdown(bare_id)
            return
        device = await self.resolve_device(name)
        # A problem with a `state` concerns only this device, so its host can still stop it.
        if not ("state" in device.problem.metadata and Capability.CAPABILITY_POWER in device.capabilities):
            self.require_reachable(device)
        if device.state != DeviceState.DEVICE_STATE_OFF or device.pool:
            _require_power(device)
            self.claims.check_access(device.name, caller)
            await self.get_host(device).shutdown(get_device_id(device))

    async def restore_settings(self, name: str) -> None:
        if (running := self._running.get(name)) and running.backend.restore_settings:
            await running.backend.restore_settings()

    async def probe_host(self, host_name: str) -> list[Check]:
        supervisor = self.get_supervisor(host_name)
        await self.wait_for_first_reports(FIND_WAIT_SECONDS, supervisor)
        try:
            checks = await supervisor.require_host().run_checks()
        except SimmuxError as problem:
            return [Check(name="host", error=problem.to_proto())]
        finding = f"{get_enum_name(HostState, supervisor.state)}, {len(supervisor.devices)} devices"
        return [*checks, create_check("host", finding, supervisor.problem)]

    async def close_devices(self, cause: SimmuxError) -> None:
        for device in self.list_running_devices():
            self._close_device(device, cause)
        await asyncio.gather(*(self._wait_for_closing_devices(host) for host in self.supervisors))

    def _close_device(self, device: RunningDevice, cause: SimmuxError) -> None:
        del self._running[device.name]
        task = spawn(device.close(cause), f"close {device.name}")
        self._closing_tasks[task] = device.info.host
        task.add_done_callback(lambda _: self._closing_tasks.pop(task, None))

    async def _wait_for_closing_devices(self, host: str) -> None:
        if closing := [task for task, device_host in self._closing_tasks.items() if device_host == host]:
            # A task that hangs is awaited only once.
            for task in closing:
                del self._closing_tasks[task]
            await asyncio.wait(closing, timeout=CLOSE_DEVICES_SECONDS)

    def _get_remaining_wait(self, max_age: float, only_supervisor: HostSupervisor | None = None) -> float:
        supervisors = [only_supervisor] if only_supervisor else self.supervisors.values()
        connecting = [supervisor for supervisor in supervisors if supervisor.state == HostState.HOST_STATE_CONNECTING]
        return max((supervisor.started_at + max_age - time.monotonic() for supervisor in connecting), default=0)

    def _explain_missing_device(self, query: str, error: SimmuxError) -> SimmuxError:
        supervisor = self.find_supervisor(query.partition("/")[0])
        if end_cause := self._get_end_cause(query):
            return end_cause
        if supervisor and supervisor.state == HostState.HOST_STATE_FAILING and supervisor.problem:
            return supervisor.problem
        if failing := [supervisor.name for supervisor in self.supervisors.values() if supervisor.problem]:
            return error.replace(remedy=f"{error.remedy} These hosts have a problem: {', '.join(failing)}.")
        return error

    def _get_end_cause(self, name: str) -> SimmuxError | None:
        host_name, _, bare_id = name.partition("/")
        supervisor = self.find_supervisor(host_name)
        return supervisor.host.get_end_cause(bare_id) if supervisor and supervisor.host else None

    def require_reachable(self, device: Device) -> None:
        if device.state == DeviceState.DEVICE_STATE_UNREACHABLE:
            if device.HasField("problem"):
                raise SimmuxError.from_proto(device.problem)
            problem = self.get_supervisor(device.host).problem
            raise problem or create_unavailable_error(f"{device.name} is unreachable.")

    def _rebuild_devices(self) -> None:
        reported = (device for supervisor in self.supervisors.values() for device in supervisor.devices)
        self._devices = {device.name: self._annotate_device(device) for device in reported}
        for name, running in list(self._running.items()):
            if self._is_running_or_unreachable(name):
                running.info = self._devices[name]
            else:
                cause = self._get_end_cause(name) or _create_not_running_error(running.info, "has stopped")
                self._close_device(running, cause)
        self.changed.notify_all()
        for name in self.claims.list_claimed():
            if not self._is_running_or_unreachable(name) and name not in self._booting:
                self.claims.drop_claim(name)

    def _is_running_or_unreachable(self, name: str) -> bool:
        device = self._devices.get(name)
        return bool(device and device.state in (DeviceState.DEVICE_STATE_RUNNING, DeviceState.DEVICE_STATE_UNREACHABLE))

    def _annotate_device(self, reported: Device) -> Device:
        holder, is_booting = self.claims.get_holder(reported.name), reported.name in self._booting
        if not holder and not is_booting:
            return reported
        state = DeviceState.DEVICE_STATE_BOOTING if is_booting else reported.state
        return copy_device(reported, holder=holder or reported.holder, state=state)


def _require_power(device: Device) -> None:
    if Capability.CAPABILITY_POWER not in device.capabilities:
        remedy = "Start or stop it on its own machine."
        raise create_unsupported_error(Capability.CAPABILITY_POWER, "its host cannot start or stop it.", remedy)


def _create_not_running_error(device: Device, state: str) -> SimmuxError:
    boot_remedy = f"Run `simmux boot {device.name}`, or use `device_open`."
    remedy = "Boot its pool to rent another." if device.start_time.seconds else boot_remedy
    return SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, f"{device.name} {state}.", remedy)
