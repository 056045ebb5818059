from collections.abc import Callable
from dataclasses import replace

from simmux.v1 import auth_pb2 as pb
from simmux.v1.options_pb2 import Scope
from simmux_daemon.auth.open_calls import OpenCalls
from simmux_daemon.auth.tickets import Tickets
from simmux_daemon.auth.tokens import Grant, Tokens, create_unauthenticated_error
from simmux_daemon.core.errors import create_invalid_error
from simmux_daemon.rpc.call import Call


class AuthServicer:
    service = "simmux.v1.AuthService"

    def __init__(
        self, tokens: Tokens, tickets: Tickets, open_calls: OpenCalls, panel_link: Callable[[str], str]
    ) -> None:
        self._tokens = tokens
        self._tickets = tickets
        self._open_calls = open_calls
        self._panel_link = panel_link

    async def WhoAmI(self, request: pb.WhoAmIRequest, call: Call) -> pb.WhoAmIResponse:
        return pb.WhoAmIResponse(token=_create_token_message(_narrow_caller_grant(call)))

    async def CreateToken(self, request: pb.CreateTokenRequest, call: Call) -> pb.CreateTokenResponse:
        ttl = request.ttl.ToNanoseconds() / 1e9 if request.HasField("ttl") else None
        grant, secret = self._tokens.create_token(request.name, request.scope, ttl)
        return pb.CreateTokenResponse(token=_create_token_message(grant), secret=secret)

    async def ListTokens(self, request: pb.ListTokensRequest, call: Call) -> pb.ListTokensResponse:
        grants = [*self._tokens.list_grants(), *self._tickets.list_panel_links()]
        return pb.ListTokensResponse(tokens=map(_create_token_message, grants))

    async def RevokeToken(self, request: pb.RevokeTokenRequest, call: Call) -> pb.RevokeTokenResponse:
        if not self._tickets.revoke_panel_link(request.name):
            self._tokens.revoke_token(request.name)
            cause = create_unauthenticated_error("The token was revoked.")
            self._open_calls.cancel_calls(cause, self._tokens.is_revoked)
        return pb.RevokeTokenResponse()

    async def DeriveToken(self, request: pb.DeriveTokenRequest, call: Call) -> pb.DeriveTokenResponse:
        return pb.DeriveTokenResponse(secret=self._tokens.derive_token(_narrow_caller_grant(call, request.scope)))

    async def CreateTicket(self, request: pb.CreateTicketRequest, call: Call) -> pb.CreateTicketResponse:
        ticket = self._tickets.issue_ticket(_narrow_caller_grant(call, request.scope), request.use, is_listed=True)
        url = self._panel_link(ticket) if request.use == pb.TICKET_USE_PANEL else ""
        return pb.CreateTicketResponse(ticket=ticket, url=url)


def _narrow_caller_grant(call: Call, scope: Scope.ValueType = Scope.SCOPE_UNSPECIFIED) -> Grant:
    """Return the caller's grant, narrowed to `scope` if that is specified."""
    if scope not in Scope.values():
        raise create_invalid_error(f"{scope} is not a scope.")
    call.caller.require_scope(scope, "Passing on that scope")
    return replace(call.grant, scope=scope or call.caller.scope)


def _create_token_message(grant: Grant) -> pb.Token:
    token = pb.Token(name=grant.name, scope=grant.scope)
    token.create_time.FromMilliseconds(int(grant.created_at * 1000))
    if grant.expires_at is not None:
        token.expire_time.FromMilliseconds(int(grant.expires_at * 1000))
    return token
