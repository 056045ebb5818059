"""Stops the session of a ledger entry, and never any other session."""

import time

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.hosts.eas.account import (
    Credential,
    create_login_credential,
    create_token_credential,
    find_credential,
)
from simmux_daemon.hosts.eas.api import ExpoApi
from simmux_daemon.hosts.rental.ledger import Entry
from simmux_daemon.hosts.rental.reconciler import ReleasePolicy
from simmux_daemon.transport.http_client import was_sent

LIVE_STATUSES = ("NEW", "QUEUED", "STARTING", "IN_PROGRESS")


def format_session_name(entry: Entry) -> str:
    return f"simmux-{entry.host}-{entry.key}"


def format_session_tag(entry: Entry) -> str:
    return f"simmux-{entry.key}"


async def release_entry(entry: Entry, current_token: str | None) -> bool:
    failures = []
    for credential in _list_credentials(entry, current_token):
        try:
            return await _stop_session(ExpoApi(entry.url, credential), entry)
        except SimmuxError as error:
            if not was_sent(error):
                raise
            failures.append(error)
    raise failures[0]


def _list_credentials(entry: Entry, current_token: str | None) -> list[Credential]:
    """Return the credential that created the session, then its replacements. Raise if there is none."""
    credentials = [create_login_credential(entry.login)] if entry.login else []
    credentials += map(create_token_credential, filter(None, (entry.token, current_token)))
    if not entry.token or current_token == "":
        try:
            credentials.append(find_credential(""))
        except SimmuxError:
            if not credentials:
                raise
    return list(dict.fromkeys(credentials))


async def _stop_session(api: ExpoApi, entry: Entry) -> bool:
    if entry.id:
        try:
            await api.stop_session(entry.id)
        except SimmuxError as error:
            if error.reason != Reason.REASON_HOST_REFUSED or not await _was_deleted(api, entry):
                raise
        return True
    # Both can be edited on expo.dev. The name filter matches substrings, so compare the full name.
    name, tag = format_session_name(entry), format_session_tag(entry)
    for session_filter in ({"name": name}, {"tags": [tag]}):
        listed = await api.list_sessions(entry.project_id, session_filter)
        if matches := [session for session in listed if session.name == name or tag in (session.tags or ())]:
            # If the stop fails, the entry counts against the limit again, and its id still works after a rename.
            entry.state, entry.id = "open", matches[0].id if len(matches) == 1 else ""
            for session in matches:
                await api.stop_session(session.id)
            return True
    return False


async def _was_deleted(api: ExpoApi, entry: Entry) -> bool:
    """A finished session can be deleted on expo.dev, after which stopping it fails. A new one may be unlisted."""
    if time.time() - entry.recorded_at < RELEASE_POLICY.unconfirmed_timeout:
        return False
    live_sessions = await api.list_sessions(entry.project_id, {"statuses": LIVE_STATUSES})
    return all(session.id != entry.id for session in live_sessions)


RELEASE_POLICY = ReleasePolicy(
    noun="EAS session",
    is_billed=True,
    release=release_entry,
    unconfirmed_timeout=5 * 60.0,
    search_timeout=3 * 3600.0,
    remedy="It is billed until it stops; that account can also stop it on expo.dev.",
)
