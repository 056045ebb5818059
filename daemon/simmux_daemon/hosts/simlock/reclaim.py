"""Releases the lease of a ledger entry."""

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.hosts.rental.ledger import Entry
from simmux_daemon.hosts.rental.reconciler import ReleasePolicy
from simmux_daemon.hosts.simlock.settings import find_token
from simmux_daemon.upstream.simlock.api import UNKNOWN_LEASE, SimlockApi, format_lease_route


async def release_entry(entry: Entry, current_token: str | None) -> bool:
    # Only the token that acquired a lease may release it.
    api = SimlockApi(entry.url, find_token(entry.url, entry.token))
    try:
        await api.request("DELETE", format_lease_route(entry.id or entry.key))
    except SimmuxError as error:
        if error.metadata.get("code") == UNKNOWN_LEASE:
            return False
        if error.reason != Reason.REASON_DEVICE_NOT_RUNNING:
            raise
    finally:
        await api.close()
    return True


RELEASE_POLICY = ReleasePolicy(
    noun="Simlock lease",
    is_billed=False,
    release=release_entry,
    unconfirmed_timeout=60.0,
    search_timeout=10 * 60.0,
    remedy="It expires within minutes, since it is no longer renewed.",
)
