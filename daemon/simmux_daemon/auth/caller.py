"""The identity and scope of an RPC's caller."""

from dataclasses import dataclass

from simmux.enums import get_enum_name
from simmux.v1.options_pb2 import Scope
from simmux_daemon.core.errors import Reason, SimmuxError


def get_scope_name(scope: Scope.ValueType) -> str:
    return get_enum_name(Scope, scope)


@dataclass(frozen=True)
class Caller:
    token_name: str
    scope: Scope.ValueType
    # From the `simmux-actor` metadata. It distinguishes agents that share a token.
    actor: str = ""
    # Whether its token derives from the one in `daemon.json`, which only the daemon's user can read.
    is_owner: bool = False

    @property
    def name(self) -> str:
        """The caller's name in claims and in the event log."""
        return f"{self.actor} ({self.token_name})" if self.actor else self.token_name

    @property
    def is_agent(self) -> bool:
        return self.scope == Scope.SCOPE_AGENT

    def require_scope(self, scope: Scope.ValueType, operation: str) -> None:
        if self.scope < scope:
            required, actual = get_scope_name(scope), get_scope_name(self.scope)
            message = f"{operation} needs the {required} scope, and this token has {actual}."
            remedy = f"Make a token with `simmux token create NAME --scope {required}`."
            raise SimmuxError(Reason.REASON_PERMISSION_DENIED, message, remedy)
