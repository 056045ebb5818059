"""The owner's token, stored tokens, and the tokens derived from them."""

import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from simmux.enums import get_enum_names
from simmux.files import read_text, remove_abandoned_drafts, write_atomically
from simmux.v1.options_pb2 import Scope
from simmux_daemon.auth.caller import get_scope_name
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error

OWNER = "owner"
MAX_TOKENS = 1000
MAX_SESSIONS_PER_TOKEN = 1000
MAX_ENDED_SESSIONS = 10_000
MAX_SESSION_DEPTH = 8
PANEL_SESSION_SECONDS = 30 * 86400
MAX_TTL_SECONDS = 100 * 365 * 86400
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_DERIVED = re.compile(
    r"(?P<claims>smd_(?P<parent>[0-9a-f]{16})_(?P<scope>\d)_(?P<expires>\d{1,12})_(?P<session>[0-9a-f]*))_(?P<mac>\w+)"
)


@dataclass(frozen=True)
class Grant:
    """The identity and scope that a secret authenticates. Times are seconds since the epoch."""

    name: str
    scope: Scope.ValueType
    created_at: float
    expires_at: float | None
    # The SHA-256 of the stored token's secret. Unlike `name`, it is never reused.
    digest: str
    # The ids of its ancestor panel sessions, outermost first. Ending any of them revokes the grant.
    sessions: tuple[str, ...] = ()

    @property
    def session_name(self) -> str:
        """The name of its innermost panel session in `token list`."""
        return _format_session_name(self.sessions[-1])

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and time.time() >= self.expires_at


class _StoredToken(BaseModel):
    name: str
    scope: Literal["view", "agent", "control", "admin"]
    created: float
    expires: float | None
    sha256: str

    @classmethod
    def from_grant(cls, grant: Grant) -> _StoredToken:
        fields = {"name": grant.name, "scope": get_scope_name(grant.scope), "sha256": grant.digest}
        return cls.model_validate(fields | {"created": grant.created_at, "expires": grant.expires_at})


class _StoredSession(BaseModel):
    # As `Grant.sessions`: the last id is its own.
    ids: tuple[str, ...] = Field(min_length=1)
    parent_sha256: str
    scope: Literal["view", "agent", "control", "admin"]
    created: float
    expires: float
    # Shared by the sessions whose cookies replaced one another in a browser. Open tabs still use the earlier ones.
    browser_id: str

    def to_grant(self) -> Grant:
        name, scope = _format_session_name(self.ids[-1]), get_enum_names(Scope)[self.scope]
        return Grant(name, scope, self.created, self.expires, self.parent_sha256, self.ids)


class _TokenFile(BaseModel):
    version: Literal[1]
    tokens: list[_StoredToken]
    panel_sessions: list[_StoredSession] = []
    # Maps a session id to its expiry time, after which the entry is deleted.
    ended_sessions: dict[str, float] = {}


def _hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _generate_secret() -> str:
    return f"smx_{secrets.token_urlsafe(32)}"


def _format_session_name(session_id: str) -> str:
    return f"panel-{session_id[:8]}"


def add_session(grant: Grant) -> Grant:
    """Return `grant` with a new panel session, which can be ended without ending `grant`."""
    if len(grant.sessions) >= MAX_SESSION_DEPTH:
        remedy = "Run `simmux panel`."
        raise create_limit_error("The depth of panel links made from panel links", MAX_SESSION_DEPTH, remedy)
    return replace(grant, created_at=time.time(), sessions=(*grant.sessions, secrets.token_hex(8)))


def _load_owner_secret(path: Path) -> str:
    """Read the secret, or create one if the file is absent or empty."""
    secret = read_text(path).strip() if path.exists() else ""
    if not secret:
        write_atomically(path, secret := _generate_secret())
    if not (secret.isascii() and secret.isprintable()):
        message = f"{path} is not one line of ASCII text in UTF-8."
        remedy = "Save it with the UTF-8 encoding, or delete it and the daemon will create a new token."
        raise SimmuxError(Reason.REASON_BAD_CONFIG, message, remedy)
    return secret


def create_unauthenticated_error(message: str) -> SimmuxError:
    remedy = "Use a token from `simmux token create` (`authorization: Bearer TOKEN`), or a new `simmux panel` link."
    return SimmuxError(Reason.REASON_UNAUTHENTICATED, message, remedy)


class Tokens:
    def __init__(self, home: Path) -> None:
        self._path = home / "tokens.json"
        owner_path = home / "owner.token"
        remove_abandoned_drafts(home, ".tokens.json." + "[0-9a-f]" * 8 + "*")
        self.owner_secret = _load_owner_secret(owner_path)
        self.owner = Grant(OWNER, Scope.SCOPE_ADMIN, owner_path.stat().st_mtime, None, _hash_secret(self.owner_secret))
        file = self._load_file()
        stored = (Grant(t.name, get_enum_names(Scope)[t.scope], t.created, t.expires, t.sha256) for t in file.tokens)
        self._grants = {grant.digest[:16]: grant for grant in (self.owner, *stored)}
        self._sessions, self._ended_sessions = file.panel_sessions, file.ended_sessions

    def authenticate_secret(self, secret: str) -> Grant:
        match = _DERIVED.fullmatch(secret)
        grant = self._find_derived_grant(match) if match else self._find_stored_grant(secret)
        if not secret or grant is None or self.is_revoked(grant):
            raise create_unauthenticated_error("The token is unknown or was revoked.")
        if grant.is_expired:
            raise create_unauthenticated_error("The token has expired.")
        return grant

    def is_valid(self, grant: Grant) -> bool:
        return not grant.is_expired and not self.is_revoked(grant)

    def list_grants(self) -> list[Grant]:
        """Return the grants of the stored tokens and of the live panel sessions."""
        return [*self._grants.values(), *(session.to_grant() for session in self._get_live_sessions())]

    def create_token(self, name: str, scope: Scope.ValueType, ttl: float | None) -> tuple[Grant, str]:
        if not _NAME.fullmatch(name):
            remedy = "Use up to 64 letters, digits, '.', '-' and '_'."
            raise create_invalid_error(f"{name[:80]!r} is not a token name.", remedy)
        if scope not in Scope.values() or scope == Scope.SCOPE_UNSPECIFIED:
            raise create_invalid_error("A token needs a scope.", "Choose view, agent, control or admin.")
        if ttl is not None and not 0 < ttl <= MAX_TTL_SECONDS:
            raise create_invalid_error("A token's lifetime must be positive, and at most 100 years.")
        if any(grant.name == name for grant in self.list_grants()):
            remedy = "Revoke it, or choose another name."
            raise SimmuxError(Reason.REASON_ALREADY_EXISTS, f"A token named {name} exists.", remedy)
        if len(self._grants) > MAX_TOKENS:
            raise create_limit_error("The number of tokens", MAX_TOKENS, "Revoke some.")
        secret, now = _generate_secret(), time.time()
        grant = Grant(name, scope, now, None if ttl is None else now + ttl, _hash_secret(secret))
        self._save_state({**self._grants, grant.digest[:16]: grant}, self._sessions, self._ended_sessions)
        return grant, secret

    def revoke_token(self, name: str) -> None:
        if name == OWNER:
            remedy = "To replace it, stop the daemon and delete owner.token."
            raise create_invalid_error("The owner's token cannot be revoked.", remedy)
        kept = {key: grant for key, grant in self._grants.items() if grant.name != name}
        if len(kept) < len(self._grants):
            self._save_state(kept, self._sessions, self._ended_sessions)
        elif session_ids := [each.ids[-1] for each in self._get_live_sessions() if each.to_grant().name == name]:
            self._end_sessions(session_ids)
        else:
            raise SimmuxError(Reason.REASON_NOT_FOUND, f"No token is named {name[:80]!r}.", "See `simmux token list`.")

    def start_session(self, grant: Grant, replaced: Grant | None) -> str:
        """Store the innermost session of `grant`, and return its cookie, which overwrites the cookie of `replaced`."""
        now, sessions = time.time(), self._get_live_sessions()
        if sum(session.parent_sha256 == grant.digest for session in sessions) >= MAX_SESSIONS_PER_TOKEN:
            remedy = "Revoke some: see `simmux token list`."
            raise create_limit_error("The number of panel sessions of one token", MAX_SESSIONS_PER_TOKEN, remedy)
        fields = {
            "ids": grant.sessions,
            "parent_sha256": grant.digest,
            "scope": get_scope_name(grant.scope),
            "created": now,
            "expires": _get_earliest_time(grant.expires_at, now + PANEL_SESSION_SECONDS),
            "browser_id": (replaced and self._find_browser_id(replaced)) or grant.sessions[-1],
        }
        self._save_state(self._grants, [*sessions, _StoredSession.model_validate(fields)], self._ended_sessions)
        return self.derive_token(grant, PANEL_SESSION_SECONDS)

    def sign_out(self, grant: Grant) -> None:
        """End every session of the browser that has the cookie of `grant`."""
        if browser_id := self._find_browser_id(grant):
            session_ids = [session.ids[-1] for session in self._sessions if session.browser_id == browser_id]
            self._end_sessions([browser_id, *session_ids])

    def derive_token(self, parent: Grant, ttl: float | None = None) -> str:
        """Return a signed token. It is not stored, so any number survive a restart and are revoked with `parent`."""
        expires = _get_earliest_time(parent.expires_at, None if ttl is None else time.time() + ttl)
        claims = f"smd_{parent.digest[:16]}_{parent.scope}_{int(expires or 0)}_{''.join(parent.sessions)}"
        return f"{claims}_{self._sign_claims(claims)}"

    def _sign_claims(self, claims: str) -> str:
        return hmac.digest(self.owner_secret.encode(), claims.encode(), "sha256").hex()

    def _find_stored_grant(self, secret: str) -> Grant | None:
        digest = _hash_secret(secret)
        grant = self._grants.get(digest[:16])
        return grant if grant and hmac.compare_digest(grant.digest, digest) else None

    def _find_derived_grant(self, match: re.Match[str]) -> Grant | None:
        parent = self._grants.get(match["parent"])
        expected_mac = self._sign_claims(match["claims"])
        if parent is None or not hmac.compare_digest(expected_mac.encode(), match["mac"].encode()):
            return None
        expires = _get_earliest_time(parent.expires_at, int(match["expires"]) or None)
        sessions = tuple(re.findall(r".{16}", match["session"]))
        return replace(parent, scope=Scope.ValueType(int(match["scope"])), expires_at=expires, sessions=sessions)

    def is_revoked(self, grant: Grant) -> bool:
        return grant.digest[:16] not in self._grants or any(each in self._ended_sessions for each in grant.sessions)

    def _get_live_sessions(self) -> list[_StoredSession]:
        return [session for session in self._sessions if self.is_valid(session.to_grant())]

    def _find_browser_id(self, grant: Grant) -> str:
        """Return the id of the browser that received the cookie of `grant`, or "" if it has no session."""
        stored = (session.browser_id for session in self._sessions if session.ids == grant.sessions)
        return next(stored, grant.sessions[-1] if grant.sessions else "")

    def _end_sessions(self, session_ids: Iterable[str]) -> None:
        now = time.time()
        ended = {session: expires for session, expires in self._ended_sessions.items() if expires > now}
        if len(ended) >= MAX_ENDED_SESSIONS:
            remedy = "Revoke the token instead."
            raise create_limit_error("The number of sign-outs in 30 days", MAX_ENDED_SESSIONS, remedy)
        self._save_state(self._grants, self._sessions, ended | dict.fromkeys(session_ids, now + PANEL_SESSION_SECONDS))

    def _load_file(self) -> _TokenFile:
        if not self._path.exists():
            return _TokenFile(version=1, tokens=[])
        try:
            return _TokenFile.model_validate_json(read_text(self._path, self._path.stat().st_size))
        except ValidationError:
            message = f"{self._path} is damaged, or from a newer simmux."
            remedy = "Upgrade simmux, restore the file, or delete it and create the tokens again."
            raise SimmuxError(Reason.REASON_BAD_CONFIG, message, remedy) from None

    def _save_state(
        self, grants: dict[str, Grant], sessions: list[_StoredSession], ended_sessions: dict[str, float]
    ) -> None:
        rows = [_StoredToken.from_grant(grant) for grant in grants.values() if grant is not self.owner]
        file = _TokenFile(version=1, tokens=rows, panel_sessions=sessions, ended_sessions=ended_sessions)
        write_atomically(self._path, file.model_dump_json(indent=2))
        self._grants, self._sessions, self._ended_sessions = grants, sessions, ended_sessions


def _get_earliest_time(*times: float | None) -> float | None:
    return min((timestamp for timestamp in times if timestamp is not None), default=None)
