"""Single-use tickets that are exchanged for a token, for requests on which a browser cannot set a header."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from simmux.v1.auth_pb2 import TicketUse
from simmux_daemon.auth.tokens import Grant, Tokens, add_session
from simmux_daemon.core.errors import SimmuxError, create_invalid_error, create_limit_error

MAX_UNUSED_TICKETS = 100
_TICKET_TTL_SECONDS = {TicketUse.TICKET_USE_WEBSOCKET: 30, TicketUse.TICKET_USE_PANEL: 15 * 60}
_WEBSOCKET_TOKEN_TTL_SECONDS = 30 * 86400


@dataclass(frozen=True)
class _Ticket:
    grant: Grant
    use: TicketUse.ValueType
    expires_at: float
    is_listed: bool


class Tickets:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._unused: dict[str, _Ticket] = {}

    def issue_ticket(self, grant: Grant, use: TicketUse.ValueType, *, is_listed: bool = False) -> str:
        """With `is_listed`, a panel ticket appears in `list_panel_links` until it is redeemed."""
        if use not in _TICKET_TTL_SECONDS:
            raise create_invalid_error("A ticket needs a use.")
        now = time.time()
        self._unused = {key: ticket for key, ticket in self._unused.items() if ticket.expires_at > now}
        if sum(ticket.grant.digest == grant.digest for ticket in self._unused.values()) >= MAX_UNUSED_TICKETS:
            remedy = "Use them, or let them expire."
            raise create_limit_error("The number of unused tickets", MAX_UNUSED_TICKETS, remedy)
        is_panel = use == TicketUse.TICKET_USE_PANEL
        key = secrets.token_urlsafe(24)
        ticket_grant = add_session(grant) if is_panel else grant
        self._unused[key] = _Ticket(ticket_grant, use, now + _TICKET_TTL_SECONDS[use], is_listed and is_panel)
        return key

    def redeem_ticket(self, key: str, use: TicketUse.ValueType, replaced_secret: str = "") -> str | None:
        """Exchange a ticket for a bearer secret of its scope. `replaced_secret` is the browser's current cookie."""
        ticket = self._unused.get(key)
        if ticket is None or ticket.use != use or not self._is_redeemable(ticket):
            self._unused.pop(key, None)
            return None
        if use == TicketUse.TICKET_USE_PANEL:
            replaced = None
            with suppress(SimmuxError):
                replaced = self._tokens.authenticate_secret(replaced_secret)
            secret = self._tokens.start_session(ticket.grant, replaced)
        else:
            secret = self._tokens.derive_token(ticket.grant, _WEBSOCKET_TOKEN_TTL_SECONDS)
        # Deleted last, so that the link still works after a failed write of tokens.json.
        del self._unused[key]
        return secret

    def list_panel_links(self) -> list[Grant]:
        """Return the unused panel tickets, each with the name that its session will have."""
        return [
            replace(ticket.grant, name=ticket.grant.session_name, expires_at=ticket.expires_at)
            for ticket in self._unused.values()
            if ticket.is_listed and self._is_redeemable(ticket)
        ]

    def revoke_panel_link(self, name: str) -> bool:
        """Return whether an unused ticket had that name."""
        for key, ticket in self._unused.items():
            if ticket.is_listed and ticket.grant.session_name == name:
                del self._unused[key]
                return True
        return False

    def _is_redeemable(self, ticket: _Ticket) -> bool:
        return ticket.expires_at > time.time() and self._tokens.is_valid(ticket.grant)
