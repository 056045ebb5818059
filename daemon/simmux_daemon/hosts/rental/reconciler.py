"""Releases every ledger entry that is not in use, retrying until it succeeds."""

import asyncio
import importlib
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error
from simmux_daemon.core.tasks import ChangeNotifier, cancel, spawn, suppress_timeout
from simmux_daemon.hosts.registry import RENTAL_KINDS
from simmux_daemon.hosts.rental.clock import Stopwatch
from simmux_daemon.hosts.rental.ledger import Entry, Ledger

FIRST_SWEEP_SECONDS = 0.25
MAX_SWEEP_SECONDS = 30.0
RELEASE_ATTEMPTS = 3
# After this time, every limit that was sent with a request has expired.
ABANDON_SECONDS = 24 * 3600.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReleasePolicy:
    """How one service releases devices. Each kind's `reclaim` module defines one as RELEASE_POLICY."""

    # What messages call a rental.
    noun: str
    is_billed: bool
    # Receives an entry and the current `token` setting of its host (None if there is no such host). Returns True if the
    # rental has ended, and False if the service does not know it. It may update the entry.
    release: Callable[[Entry, str | None], Awaitable[bool]]
    # A request that the service does not know may still appear. It counts against the limit for `unconfirmed_timeout`
    # seconds, and is searched for during `search_timeout` seconds.
    unconfirmed_timeout: float
    search_timeout: float
    remedy: str


def load_policy(entry: Entry) -> ReleasePolicy:
    policy: ReleasePolicy = importlib.import_module(f"{RENTAL_KINDS[entry.kind]}.reclaim").RELEASE_POLICY
    return policy


class LedgerReconciler:
    """Releases the unused ledger entries for which `owns_host(entry.host)` is true, retrying with backoff."""

    def __init__(
        self, ledger: Ledger, owns_host: Callable[[str], bool], get_token: Callable[[Entry], str | None]
    ) -> None:
        self.changed = ChangeNotifier()
        self._ledger, self._owns_host, self._get_token = ledger, owns_host, get_token
        # These take precedence over the file, so that a rental is released even if the ledger becomes unreadable.
        self._entries: dict[str, Entry] = {}
        self._removed_keys: set[str] = set()
        self._active_keys: set[str] = set()
        self._own_keys: set[str] = set()
        self._ages: dict[str, Stopwatch] = {}
        self._attempts: dict[str, asyncio.Task[None]] = {}
        self._failures: dict[str, SimmuxError] = {}
        self._read_error: SimmuxError | None = None
        self._retry_now = asyncio.Event()

    @property
    def problem(self) -> SimmuxError | None:
        return self._read_error or next(iter(self._failures.values()), None)

    @property
    def has_own_failures(self) -> bool:
        """Whether the release of an entry that this instance added has failed."""
        return not self._own_keys.isdisjoint(self._failures)

    def get_failure(self, entry: Entry) -> SimmuxError | None:
        return self._failures.get(entry.key)

    def get_unconfirmed_error(self, entry: Entry) -> SimmuxError | None:
        """Return why `entry` may still be rented after a release attempt, or None if it is known to have ended."""
        if entry.key in self._failures or entry.key not in self._entries or entry.state == "refused":
            return self.get_failure(entry)
        policy = load_policy(entry)
        message = f"The service does not know the {policy.noun} {entry.id or entry.key} now, so it may still run."
        return create_unavailable_error(message, f"simmux keeps trying to release it. {policy.remedy}")

    def list_failing_entries(self) -> list[Entry]:
        return [self._entries[key] for key in self._failures]

    def list_open_entries(self) -> list[Entry]:
        """Return the entries that are or may be rented."""
        return [entry for entry in self._load_entries() if entry.state == "open"]

    def add_entry(self, entry: Entry) -> None:
        """Return once `entry` is on disk. Sweeps skip it until `release_entry` is called."""
        self._ledger.put_entry(entry)
        self._track_entry(entry)
        self._active_keys.add(entry.key)
        self._own_keys.add(entry.key)

    def save_entry(self, entry: Entry) -> None:
        try:
            if entry.key in self._entries:
                self._ledger.put_entry(entry)
        except SimmuxError as error:
            log.warning("%s", error.message)

    def remove_entry(self, entry: Entry) -> None:
        """Remove an entry whose rental is known to have ended."""
        for table in (self._entries, self._ages, self._failures):
            table.pop(entry.key, None)
        self._active_keys.discard(entry.key)
        self._own_keys.discard(entry.key)
        try:
            self._ledger.remove_entry(entry)
        except SimmuxError as error:
            log.warning("%s", error.message)
            self._removed_keys.add(entry.key)
        self.changed.notify_all()

    async def release_entry(self, entry: Entry) -> SimmuxError | None:
        """Make up to RELEASE_ATTEMPTS attempts. If all fail, return the error and leave the entry to the sweeps."""
        self._active_keys.discard(entry.key)
        if entry.id and entry.key in self._ages:
            # The unconfirmed timeout starts now, regardless of the rental's age.
            self._ages[entry.key] = Stopwatch()
        for attempt in range(RELEASE_ATTEMPTS):
            await asyncio.sleep(attempt * FIRST_SWEEP_SECONDS)
            await self._attempt_releases([entry])
            if entry.key not in self._failures:
                break
        self._retry_now.set()
        return self.get_unconfirmed_error(entry)

    async def sweep_entries(self, include_active: bool = False) -> None:
        skipped_keys = () if include_active else self._active_keys
        await self._attempt_releases([entry for entry in self._load_entries() if entry.key not in skipped_keys])

    async def sweep_forever(self) -> None:
        delay = FIRST_SWEEP_SECONDS
        try:
            while True:
                self._retry_now.clear()
                await self.sweep_entries()
                async with suppress_timeout(delay):
                    await self._retry_now.wait()
                delay = FIRST_SWEEP_SECONDS if self._retry_now.is_set() else min(delay * 2, MAX_SWEEP_SECONDS)
        finally:
            await self.cancel_attempts()

    async def cancel_attempts(self) -> None:
        await cancel(*self._attempts.values())

    def _track_entry(self, entry: Entry) -> None:
        self._entries[entry.key] = entry
        self._ages[entry.key] = Stopwatch(entry.recorded_at)

    def _load_entries(self) -> list[Entry]:
        previous_error, self._read_error = self._read_error, None
        try:
            for entry in self._ledger.read():
                if entry.key in self._removed_keys:
                    self.remove_entry(entry)
                elif entry.key not in self._entries and self._owns_host(entry.host):
                    self._track_entry(entry)
        except SimmuxError as error:
            self._read_error = error
        if bool(previous_error) != bool(self._read_error):
            if self._read_error:
                log.warning("%s", self._read_error.message)
            self.changed.notify_all()
        return list(self._entries.values())

    async def _attempt_releases(self, entries: list[Entry]) -> None:
        """Join the attempts that are in progress. They continue if the caller is cancelled."""
        for entry in entries:
            if entry.key in self._entries and entry.key not in self._attempts:
                self._attempts[entry.key] = spawn(self._attempt_release(entry), "release a rental")
        if attempts := [self._attempts[entry.key] for entry in entries if entry.key in self._attempts]:
            await asyncio.wait(attempts)

    async def _attempt_release(self, entry: Entry) -> None:
        policy, age = load_policy(entry), self._ages[entry.key]
        # Read the age first: only a request that was sent after the timeout can confirm that the rental is absent.
        elapsed, awake = age.elapsed_seconds, age.awake_seconds
        original = entry.model_copy()
        try:
            is_released = await policy.release(entry, self._get_token(entry))
        except SimmuxError as error:
            if entry != original:
                self.save_entry(entry)
            self._handle_failure(entry, policy, error, elapsed, awake)
        else:
            if is_released:
                log.info("released the %s %s of %s", policy.noun, entry.id or entry.key, entry.host)
                self.remove_entry(entry)
            elif entry.key not in self._active_keys:
                self._handle_not_found(entry, policy, elapsed, awake)
        finally:
            del self._attempts[entry.key]
            self.changed.notify_all()

    def _handle_not_found(self, entry: Entry, policy: ReleasePolicy, elapsed: float, awake: float) -> None:
        self._failures.pop(entry.key, None)
        if entry.state == "refused" or (elapsed >= policy.search_timeout and awake >= policy.unconfirmed_timeout):
            self.remove_entry(entry)
        elif entry.state == "open" and elapsed >= policy.unconfirmed_timeout:
            entry.state = "missing"
            self.save_entry(entry)

    def _handle_failure(
        self, entry: Entry, policy: ReleasePolicy, error: SimmuxError, elapsed: float, awake: float
    ) -> None:
        if entry.key not in self._entries:
            return
        if entry.state == "refused":
            if elapsed >= policy.unconfirmed_timeout:
                self.remove_entry(entry)
            return
        account = f", started by the account {entry.account}," if entry.account else ""
        message = f"The {policy.noun} {entry.id or entry.key} of {entry.host}{account} may still run. {error.message}"
        is_permanent = error.reason != Reason.REASON_HOST_UNAVAILABLE or awake >= policy.search_timeout
        if elapsed >= ABANDON_SECONDS and is_permanent:
            log.warning("%s Its limits have expired, so its entry is removed.", message)
            self.remove_entry(entry)
            return
        if entry.key not in self._failures:
            log.warning("%s", message)
        self._failures[entry.key] = SimmuxError(error.reason, message, f"simmux keeps trying. {policy.remedy}")
