"""Adds, removes, starts and stops hosts, and keeps the fleet consistent with `config.toml`."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error
from simmux_daemon.core.tasks import cancel, run_shielded, spawn
from simmux_daemon.fleet.config import MAX_HOSTS, Config, ConfigFile, HostConfig, find_host_name
from simmux_daemon.fleet.fleet import FIND_WAIT_SECONDS, Fleet
from simmux_daemon.fleet.host_supervisor import HostSupervisor
from simmux_daemon.hosts.base import HostContext, OnProgress
from simmux_daemon.hosts.registry import RENTAL_KINDS, load_kind
from simmux_daemon.hosts.rental.orphans import sweep_before_exit, sweep_orphans

__all__ = ["HostManager", "sweep_before_exit"]


class HostManager:
    def __init__(self, fleet: Fleet, config_file: ConfigFile, home: Path, instance: str) -> None:
        self._fleet = fleet
        self._config_file = config_file
        self._home = home
        self._instance = instance
        # Hosts that the daemon adds by default and that are not in the file.
        self._implicit_hosts: dict[str, HostConfig] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._sweeper: asyncio.Task[None] | None = None

    def start_all(self, config: Config, implicit_kind: str | None) -> None:
        if implicit_kind and not find_host_name(config.hosts, implicit_kind):
            table = {"kind": implicit_kind}
            self._implicit_hosts[implicit_kind] = self._config_file.validate_host(implicit_kind, table)
        self._fleet.config_problems = config.problems
        for name, host in {**self._implicit_hosts, **config.hosts}.items():
            self._launch_host(self._fleet.add_supervisor(name, host.kind), host)
        sweep = sweep_orphans(self._home, self._is_renting, self._config_file.find_rental_token)
        self._sweeper = spawn(sweep, "orphaned rentals")

    async def add_host(self, name: str, kind: str, settings: Mapping[str, object]) -> HostSupervisor:
        host = self._config_file.validate_host(name, {**settings, "kind": kind})
        if isinstance(host.settings, SimmuxError):
            message = host.settings.message.removeprefix(f"{self._config_file.path}: ")
            raise create_invalid_error(message, host.settings.remedy)
        if self._fleet.find_supervisor(name) or find_host_name(self._config_file.read().hosts, name):
            remedy = "Remove it, or choose another name."
            raise SimmuxError(Reason.REASON_ALREADY_EXISTS, f"A host named {name} exists.", remedy)
        if len(self._fleet.supervisors) >= MAX_HOSTS:
            raise create_limit_error("The number of hosts", MAX_HOSTS)
        self._config_file.add_host(name, {"kind": host.kind, **settings})
        supervisor = self._fleet.add_supervisor(name, host.kind)
        self._launch_host(supervisor, host)
        await self._drop_unused_local()
        await self._fleet.wait_for_first_reports(FIND_WAIT_SECONDS, supervisor)
        return supervisor

    async def remove_host(self, name: str) -> None:
        if not self._fleet.find_supervisor(name) and find_host_name(self._config_file.read().hosts, name):
            # The host was added to the file after the daemon read it.
            self._config_file.remove_host(name)
            return
        async with self._locks[self._fleet.get_supervisor(name).name]:
            supervisor = self._fleet.get_supervisor(name)
            self._config_file.remove_host(supervisor.name)
            self._implicit_hosts.pop(supervisor.name, None)
            await run_shielded(self._stop_and_remove(supervisor), f"remove {supervisor.name}")

    async def start_host(self, name: str) -> HostSupervisor:
        config = self._config_file.read()
        self._fleet.config_problems = config.problems
        hosts = {**self._implicit_hosts, **config.hosts}
        if (saved_name := find_host_name(hosts, name)) is None:
            if config.problems:
                raise config.problems[0]
            raise SimmuxError(Reason.REASON_NOT_FOUND, f"{self._config_file.path} has no host named {name[:80]!r}.")
        supervisor = self._fleet.find_supervisor(name) or self._fleet.add_supervisor(saved_name, hosts[saved_name].kind)
        async with self._locks[supervisor.name]:
            # The host may have been removed while this call waited for the lock.
            supervisor = self._fleet.get_supervisor(name)
            # Stopping would release rented devices, so a host with unchanged settings only reconnects.
            if supervisor.host and supervisor.settings == hosts[saved_name].settings:
                if supervisor.problem:
                    await supervisor.reconnect()
            else:
                # The new settings may succeed in a release that failed. The host keeps reporting the failure.
                with suppress(SimmuxError):
                    await supervisor.stop()
                self._launch_host(supervisor, hosts[saved_name])
        await self._fleet.wait_for_first_reports(FIND_WAIT_SECONDS, supervisor)
        return supervisor

    async def stop_host(self, name: str) -> HostSupervisor:
        supervisor = self._fleet.get_supervisor(name)
        async with self._locks[supervisor.name]:
            await supervisor.stop()
        return supervisor

    async def set_up_host(self, name: str, agent_device: bool, on_progress: OnProgress) -> None:
        supervisor = self._fleet.get_supervisor(name)
        async with self._locks[supervisor.name]:
            await supervisor.require_host().set_up(agent_device, on_progress)
            if supervisor.name in self._implicit_hosts:
                self._config_file.add_host(supervisor.name, {"kind": supervisor.kind})
                del self._implicit_hosts[supervisor.name]
            await supervisor.reconnect()
        await self._fleet.wait_for_first_reports(FIND_WAIT_SECONDS, supervisor)

    async def stop_all(self) -> None:
        await cancel(self._sweeper)
        stops = [supervisor.stop() for supervisor in self._fleet.supervisors.values()]
        await asyncio.gather(*stops, return_exceptions=True)

    async def _stop_and_remove(self, supervisor: HostSupervisor) -> None:
        """Remove the host only after it has stopped, so that the daemon does not exit before then."""
        try:
            await supervisor.stop()
        finally:
            self._fleet.remove_supervisor(supervisor)

    async def _drop_unused_local(self) -> None:
        """Remove an implicit `local` host that has no devices, so that its missing SDK is no longer reported."""
        is_implicit = "local" in self._implicit_hosts
        if is_implicit and not (self._fleet.get_supervisor("local").devices or self._locks["local"].locked()):
            await self.remove_host("local")

    def _is_renting(self, name: str) -> bool:
        supervisor = self._fleet.find_supervisor(name)
        return bool(supervisor and supervisor.host and supervisor.kind in RENTAL_KINDS)

    def _launch_host(self, supervisor: HostSupervisor, host: HostConfig) -> None:
        supervisor.kind = host.kind
        try:
            if isinstance(host.settings, SimmuxError):
                raise host.settings
            context = HostContext(
                supervisor.name, self._home, self._instance, self._fleet.get_peer_instances, self._is_renting
            )
            supervisor.settings = host.settings
            supervisor.start(load_kind(host.kind).create_host(context, host.settings))
        except SimmuxError as problem:
            supervisor.mark_failed(problem)
