"""A host that rents devices from pools. It enforces the rental limit, and releases every rental."""

import asyncio
import logging
import secrets
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from simmux.discovery import LEDGER_FILE
from simmux.v1.device_pb2 import Capability, Device, DeviceState, Platform, Progress
from simmux.v1.host_pb2 import Check
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_unavailable_error
from simmux_daemon.core.tasks import Backoff, cancel, spawn, suppress_timeout
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.device.lookup import normalize_name
from simmux_daemon.hosts.base import Host, HostContext, ObservedInput, OnProgress, ReportDevices, create_check
from simmux_daemon.hosts.rental.clock import Stopwatch
from simmux_daemon.hosts.rental.ledger import Entry, Ledger
from simmux_daemon.hosts.rental.reconciler import LedgerReconciler, load_policy
from simmux_daemon.hosts.rental.rental import Rental, create_ended_error
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession

POOLS = {"ios": Platform.PLATFORM_IOS, "android": Platform.PLATFORM_ANDROID}
# Below the fleet's timeout of 20 s for `close`.
CLOSE_SECONDS = 17.0
CLOCK_CHECK_SECONDS = 2.0
RETRY_SECONDS = 5.0
MAX_END_CAUSES = 100
_RENTAL_CAPABILITIES = {Capability.CAPABILITY_POWER, Capability.CAPABILITY_VIDEO}
_AGENT_DEVICE_CAPABILITIES = {Capability.CAPABILITY_UI_TREE, Capability.CAPABILITY_UNICODE_TEXT}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PollIntervals:
    """Seconds between polls of each rental, and between listings of the pools."""

    rental: float
    pools: float


def create_pool(name: str, service: str, models: Iterable[str], billed: bool) -> Device:
    return Device(
        name=name,
        display_name=f"{service} {'iOS' if name == 'ios' else 'Android'}",
        platform=POOLS[name],
        state=DeviceState.DEVICE_STATE_OFF,
        capabilities=[Capability.CAPABILITY_POWER],
        billed=billed,
        pool=True,
        models=models,
    )


def choose_model(requested: str, names: dict[str, str], available: Iterable[str]) -> str:
    """`names` maps each accepted model name to the service's identifier."""
    for name, model in names.items():
        if name.casefold() == requested.strip().casefold():
            return model
    remedy = f"Choose one of: {', '.join(available)}."
    raise create_invalid_error(f"There is no model called {requested[:80]!r}.", remedy)


class RentalHost(Host):
    # The key of this kind in `registry.RENTAL_KINDS`.
    kind: str
    # The name of the setting that sets `limit`.
    limit_setting: str
    # The name under which `run_checks` reports `describe_service`.
    check_name = "service"

    def __init__(self, context: HostContext, url: str, token: str, limit: int, intervals: PollIntervals) -> None:
        self.name, self.url, self.token = context.name, url, token
        self._limit, self.intervals = limit, intervals
        self._ledger, self._is_renting = Ledger(context.home / LEDGER_FILE), context.is_renting
        host_id = normalize_name(self.name)
        self._reconciler = LedgerReconciler(self._ledger, lambda name: normalize_name(name) == host_id, self._get_token)
        self._pools: list[Device] = []
        self._pools_problem: SimmuxError | None = None
        self._rental_tasks: dict[Rental, asyncio.Task[SimmuxError | None]] = {}
        self._end_causes: dict[str, SimmuxError] = {}
        self._report: ReportDevices | None = None
        self._background_tasks: list[asyncio.Task[None]] = []
        self._is_closed = False

    @abstractmethod
    async def list_pools(self) -> list[Device]:
        """Check the service and the credential, and return the pools (see `create_pool`)."""

    @abstractmethod
    async def prepare_rental(self, platform: str, model: str) -> Callable[[Entry], Rental]:
        """Validate the request before a ledger entry is written, and return the function that creates the rental."""

    async def describe_service(self) -> str:
        return f"{len(await self.list_pools())} pools"

    async def run(self, report: ReportDevices) -> None:
        # These tasks survive a failure of `run`: a credential that cannot rent must not block releases.
        self._background_tasks = self._background_tasks or [
            spawn(self._reconciler.sweep_forever(), f"sweeping {self.name}"),
            spawn(self._report_ledger_changes(), f"watching the ledger of {self.name}"),
        ]
        self._report, self._pools_problem = report, None
        backoff = Backoff(initial_delay=1.0, max_delay=self.intervals.pools)
        while True:
            try:
                self._pools, self._pools_problem = await self.list_pools(), None
            except SimmuxError as error:
                self._pools_problem = error
                # Raising would mark rented devices unreachable, and hide the reconciler's errors.
                if not self._rental_tasks and not self._reconciler.list_open_entries():
                    self._report = None
                    raise
            self._report_devices()
            await (backoff.wait() if self._pools_problem else asyncio.sleep(self.intervals.pools))

    async def boot(self, device_id: str, model: str, on_progress: OnProgress) -> str:
        if device_id not in POOLS:
            return await self._wait_until_usable(self._get_rental(device_id))
        create_rental = await self.prepare_rental(device_id, model)
        if len(self._reconciler.list_open_entries()) >= self._limit:
            await self._reconciler.sweep_entries()
        entry = Entry(key=secrets.token_hex(16), kind=self.kind, host=self.name, url=self.url, recorded_at=time.time())
        entry.token = self.token
        rental = create_rental(entry)
        rental.poll_seconds = self.intervals.rental
        # There is no await between the count and the write, so concurrent boots cannot exceed the limit.
        self._require_capacity(entry)
        self._reconciler.add_entry(entry)
        self._rental_tasks[rental] = spawn(self._run_rental(rental, on_progress), f"a rental of {self.name}")
        try:
            return await self._wait_until_usable(rental)
        except asyncio.CancelledError:
            rental.end(create_ended_error("The boot was cancelled."))
            raise

    async def shutdown(self, device_id: str) -> None:
        if device_id in POOLS:
            rented_names = ", ".join(f"{self.name}/{rental.entry.id}" for rental in self._list_rentals()) or "none"
            remedy = f"Name a rented device instead (now: {rented_names})."
            raise create_invalid_error(f"{self.name}/{device_id} is a pool, not a device.", remedy)
        if rental := next((candidate for candidate in self._rental_tasks if candidate.entry.id == device_id), None):
            rental.end(create_ended_error(f"{self.name}/{device_id} was shut down."))
            failure = await asyncio.shield(self._rental_tasks[rental])
        else:
            entry = next((entry for entry in self._reconciler.list_open_entries() if entry.id == device_id), None)
            failure = await self._reconciler.release_entry(entry) if entry else None
        if failure:
            raise failure

    def create_backend(self, device_id: str) -> DeviceBackend:
        rental = self._get_rental(device_id)
        return replace(rental.backend, input=ObservedInput(rental.backend.input, rental.record_input))

    def get_agent_device_session(self, device_id: str) -> AgentDeviceSession | None:
        return self._get_rental(device_id).agent_device

    def get_end_cause(self, device_id: str) -> SimmuxError | None:
        entries = (entry for entry in self._reconciler.list_failing_entries() if entry.id and entry.id == device_id)
        failures = map(self._reconciler.get_failure, entries)
        return self._end_causes.get(device_id) or next(failures, None)

    async def run_checks(self) -> list[Check]:
        try:
            service_check = create_check(self.check_name, await self.describe_service())
        except SimmuxError as error:
            service_check = create_check(self.check_name, "", error)
        finding = f"{len(self._reconciler.list_open_entries())} of {self._limit} rented"
        return [service_check, create_check("ledger", finding, self._reconciler.problem)]

    async def close(self) -> None:
        """Raise if a device may still be rented. Its entry then stays in the ledger."""
        self._is_closed, self._report = True, None
        rentals = list(self._rental_tasks)
        active_entries = [rental.entry for rental in rentals]
        for rental in rentals:
            rental.end(create_ended_error(f"The host {self.name} stopped, and released its devices."))
        try:
            async with suppress_timeout(CLOSE_SECONDS):
                await self._release_all()
        finally:
            pending_entries = [rental.entry for rental in self._rental_tasks]
            await cancel(*self._rental_tasks.values(), *self._background_tasks)
            await self._reconciler.cancel_attempts()
            for rental in rentals:
                await rental.disconnect()
        open_entries = self._reconciler.list_open_entries()
        for entry in open_entries:
            log.warning("%s could not confirm the end of %s", self.name, entry.id or entry.key)
        for entry in open_entries:
            was_in_use = entry in pending_entries or (entry.id and entry in active_entries)
            is_likely_running = was_in_use or self._reconciler.get_failure(entry)
            if is_likely_running and (error := self._reconciler.get_unconfirmed_error(entry)):
                raise error

    async def _release_all(self) -> None:
        # A request without a response may have allocated a device already, so active entries are included.
        backoff = Backoff(initial_delay=0.02, max_delay=1.0, reset_after=CLOSE_SECONDS)
        await self._reconciler.sweep_entries(include_active=True)
        while self._reconciler.list_open_entries() and (self._rental_tasks or self._reconciler.has_own_failures):
            await backoff.wait()
            await self._reconciler.sweep_entries(include_active=True)

    def _get_token(self, entry: Entry) -> str | None:
        return self.token if (entry.kind, entry.url) == (self.kind, self.url) else None

    def _require_capacity(self, requested: Entry) -> None:
        if self._is_closed:
            raise create_unavailable_error(f"The host {self.name} is stopping.")
        # Entries of a removed host in the same project may be this host's, under an earlier name.
        orphans = [
            entry
            for entry in self._ledger.read()
            if (entry.state, entry.url, entry.project_id) == ("open", requested.url, requested.project_id)
            and not self._is_renting(entry.host)
        ]
        if (count := len({entry.key for entry in (*self._reconciler.list_open_entries(), *orphans)})) < self._limit:
            return
        unconfirmed_count = count - sum(not rental.end_cause for rental in self._rental_tasks)
        message = f"{self.name} is at its limit of {self._limit} rented devices."
        if unconfirmed_count:
            message += f" {unconfirmed_count} of them may have ended or never begun, and simmux is still checking."
        remedy = f"Shut one down, or raise `{self.limit_setting}` in config.toml."
        raise SimmuxError(Reason.REASON_NO_CAPACITY, message, remedy, limit=str(self._limit))

    def _list_rentals(self) -> list[Rental]:
        rentals = (rental for rental in self._rental_tasks if rental.device.name)
        return [rental for rental in rentals if rental.entry.id not in self._end_causes]

    def _get_rental(self, device_id: str) -> Rental:
        for rental in self._list_rentals():
            if rental.entry.id == device_id:
                return rental
        raise self._end_causes.get(device_id) or create_ended_error(f"{self.name}/{device_id} is not rented any more.")

    async def _wait_until_usable(self, rental: Rental) -> str:
        """After a failure, raise only once the device is released, so that a retry does not hit the limit."""
        await self._reconciler.changed.wait_until(lambda: rental.is_usable or rental not in self._rental_tasks)
        if not rental.end_cause:
            return rental.entry.id
        cause, release_error = rental.end_cause, self._reconciler.get_failure(rental.entry)
        reason = Reason.REASON_BOOT_FAILED if cause.reason == Reason.REASON_DEVICE_NOT_RUNNING else cause.reason
        if release_error:
            raise SimmuxError(reason, f"{cause.message} {release_error.message}", release_error.remedy)
        raise SimmuxError(reason, cause.message, cause.remedy)

    async def _run_rental(self, rental: Rental, on_progress: OnProgress) -> SimmuxError | None:
        """Run a rental from request to release. Return the error if the release failed."""
        try:
            await self._start_and_poll(rental, on_progress)
            cause = rental.end(create_ended_error(rental.limit_message))
            if rental.entry.id:
                self._end_causes = dict([*self._end_causes.items(), (rental.entry.id, cause)][-MAX_END_CAUSES:])
            self._report_devices()
            if rental.is_ended_by_service:
                self._reconciler.remove_entry(rental.entry)
                return None
            self._reconciler.save_entry(rental.entry)
            return await self._reconciler.release_entry(rental.entry)
        finally:
            await rental.disconnect()
            del self._rental_tasks[rental]
            self._reconciler.changed.notify_all()

    async def _start_and_poll(self, rental: Rental, on_progress: OnProgress) -> None:
        def report_status(message: str) -> None:
            on_progress(Progress(message=message))

        try:
            await rental.request_device(report_status)
            self._reconciler.save_entry(rental.entry)
            rental.device.name = rental.entry.id
            self._report_devices()
            await rental.run_until_ended(rental.wait_until_usable(report_status))
            await rental.run_until_ended(self._poll_until_limit(rental))
        except SimmuxError as error:
            rental.end(error)
        except Exception:
            log.exception("a rental of %s failed", self.name)
            rental.end(SimmuxError(Reason.REASON_INTERNAL, "Renting the device failed.", "See the daemon's log."))

    async def _poll_until_limit(self, rental: Rental) -> None:
        """Return when the rental reaches its time limit."""
        clock, seconds = rental.clock, rental.limit_minutes * 60
        rental.device.state = DeviceState.DEVICE_STATE_RUNNING
        capabilities = rental.capabilities | (_AGENT_DEVICE_CAPABILITIES if rental.agent_device else set())
        rental.device.capabilities[:] = sorted(capabilities | _RENTAL_CAPABILITIES)
        rental.device.start_time.FromMilliseconds(round(clock.started_at * 1000))
        rental.device.expire_time.FromMilliseconds(round((clock.started_at + seconds) * 1000))
        self._report_devices()
        rental.is_usable = True
        self._reconciler.changed.notify_all()
        poll_timer = Stopwatch()
        while clock.elapsed_seconds < seconds:
            await asyncio.sleep(min(CLOCK_CHECK_SECONDS, rental.poll_seconds, seconds - clock.elapsed_seconds))
            interval = min(rental.poll_seconds, RETRY_SECONDS) if rental.problem else rental.poll_seconds
            if poll_timer.elapsed_seconds >= interval:
                poll_timer = Stopwatch()
                try:
                    await rental.poll_service()
                    rental.problem = None
                except SimmuxError as error:
                    rental.problem = error
                self._report_devices()

    def _get_problem(self) -> SimmuxError | None:
        rental_problems = (rental.problem for rental in self._list_rentals() if rental.problem)
        return self._reconciler.problem or next(rental_problems, self._pools_problem)

    def _report_devices(self) -> None:
        if self._report and (self._pools or self._pools_problem):
            rented = [rental.device for rental in self._list_rentals()]
            self._report([*self._pools, *rented, *self._list_unreleased()], self._get_problem())

    def _list_unreleased(self) -> list[Device]:
        """Return the rentals whose release failed, so that they stay listed."""
        state = DeviceState.DEVICE_STATE_UNREACHABLE
        return [
            Device(name=entry.id, display_name="Not yet released", state=state, billed=load_policy(entry).is_billed)
            for entry in self._reconciler.list_failing_entries()
            if entry.id
        ]

    async def _report_ledger_changes(self) -> None:
        reconciler = self._reconciler
        async for _ in reconciler.changed.watch_values(lambda: (str(reconciler.problem), self._list_unreleased())):
            self._report_devices()
