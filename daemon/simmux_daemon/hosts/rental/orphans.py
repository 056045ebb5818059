"""Releases the rentals of hosts that are deleted, renamed, stopped or misconfigured."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from simmux.discovery import LEDGER_FILE
from simmux_daemon.core.tasks import suppress_timeout

if TYPE_CHECKING:
    from simmux_daemon.hosts.rental.reconciler import LedgerReconciler

LEDGER_POLL_SECONDS = 5.0
LAST_SWEEP_SECONDS = 10.0

# Maps a host name and a service URL to the `token` setting that config.toml has for them now.
type TokenFinder = Callable[[str, str], str | None]

log = logging.getLogger(__name__)


async def sweep_orphans(home: Path, is_active: Callable[[str], bool], find_token: TokenFinder) -> None:
    """Run until cancelled. `is_active(name)` is true if that host is running and releases its own entries."""
    path = home / LEDGER_FILE
    while not path.exists():
        await asyncio.sleep(LEDGER_POLL_SECONDS)
    await _create_reconciler(path, lambda host: not is_active(host), find_token).sweep_forever()


async def sweep_before_exit(home: Path, find_token: TokenFinder) -> None:
    """Sweep once for a daemon that failed to start, in which every entry is an orphan."""
    if not (path := home / LEDGER_FILE).exists():
        return
    reconciler = _create_reconciler(path, lambda _: True, find_token)
    if reconciler.list_open_entries():
        log.warning("The daemon cannot run. It first releases the rentals of an earlier daemon.")
    try:
        async with suppress_timeout(LAST_SWEEP_SECONDS):
            await reconciler.sweep_entries()
    finally:
        await reconciler.cancel_attempts()
        for entry in reconciler.list_open_entries():
            log.warning("%s of %s may still be rented. The next daemon tries again.", entry.id or entry.key, entry.host)


def _create_reconciler(path: Path, owns_host: Callable[[str], bool], find_token: TokenFinder) -> LedgerReconciler:
    # Imported lazily, since most users never rent a device.
    from simmux_daemon.hosts.rental.ledger import Ledger
    from simmux_daemon.hosts.rental.reconciler import LedgerReconciler

    return LedgerReconciler(Ledger(path), owns_host, lambda entry: find_token(entry.host, entry.url))
