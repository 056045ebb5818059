"""Checks a request's Host and Origin headers, and extracts its credential."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from aiohttp import hdrs, web
from yarl import URL

from simmux.network import is_loopback
from simmux.v1.auth_pb2 import TicketUse

COOKIE_SECONDS = 30 * 24 * 3600

# Exchanges a ticket of the given use for a secret. The last argument is the secret of the cookie that it replaces.
Redeem = Callable[[str, TicketUse.ValueType, str], str | None]
# Revokes the secret of a cookie, or raises SimmuxError.
SignOut = Callable[[str], None]


class Access:
    def __init__(self, allowed_hosts: Iterable[str], allowed_origins: Iterable[str]) -> None:
        self._hosts = {"localhost", *(_parse_host_name(host) for host in allowed_hosts)} - {""}
        self._origins = [origin.lower().rstrip("/") for origin in allowed_origins]

    @property
    def frame_ancestors(self) -> str:
        return " ".join(["'self'", *self._origins])

    def check_headers(self, request: web.Request) -> None:
        """Reject DNS rebinding by the Host header, and pages of other sites by the Origin header."""
        if not self._is_our_host(request):
            raise web.HTTPForbidden(
                text="simmux does not answer to this host name. Add it to allowed_hosts under [daemon] in config.toml."
            )
        if not is_same_origin(request) and not self.is_allowed_origin(request):
            raise web.HTTPForbidden(
                text="This origin may not call simmux. Add it to allowed_origins under [daemon] in config.toml."
            )

    def is_allowed_origin(self, request: web.Request) -> bool:
        """Return whether the request's Origin is listed in `allowed_origins`."""
        origin = request.headers.get(hdrs.ORIGIN)
        return origin is not None and _matches_any(origin.lower(), self._origins)

    def _is_our_host(self, request: web.Request) -> bool:
        name = _parse_host_name(request.headers.get(hdrs.HOST, ""))
        return (
            _matches_any(name, self._hosts)
            or is_loopback(name)
            or name == request.get_extra_info("sockname", (None,))[0]
        )


def _matches_any(text: str, patterns: Iterable[str]) -> bool:
    # Escape "[", so that fnmatch does not read an IPv6 address as a character class.
    return any(fnmatchcase(text, pattern.replace("[", "[[]")) for pattern in patterns)


def _parse_host_name(authority: str) -> str:
    try:
        return (URL(f"//{authority}").raw_host or "").lower().rstrip(".")
    except ValueError:
        return ""


def _is_https(request: web.Request) -> bool:
    return request.secure or request.headers.get(hdrs.X_FORWARDED_PROTO) == "https"


def is_same_origin(request: web.Request) -> bool:
    """Also true without an Origin header: browsers send one with every POST and WebSocket handshake."""
    origin = request.headers.get(hdrs.ORIGIN)
    return origin in (None, f"https://{request.host}") or (
        origin == f"http://{request.host}" and not _is_https(request)
    )


def get_authorization(request: web.Request) -> str | None:
    """Return the Authorization header, else a bearer token from the cookie of a same-origin request."""
    if header := request.headers.get(hdrs.AUTHORIZATION):
        return header
    secret = get_cookie_secret(request)
    return f"Bearer {secret}" if secret else None


def get_cookie_secret(request: web.Request) -> str | None:
    return request.cookies.get(_get_cookie_name(request)) if is_same_origin(request) else None


def _get_cookie_name(request: web.Request) -> str:
    # Browsers share cookies between a host's ports, so the name includes the port that the browser sees.
    return f"simmux_{URL(f'//{request.host}').explicit_port or (443 if _is_https(request) else 80)}"


def format_session_cookie(request: web.Request, secret: str) -> str:
    """Return the Set-Cookie value. An empty `secret` deletes the cookie."""
    cookie = f"{_get_cookie_name(request)}={secret}; Path=/; Max-Age={COOKIE_SECONDS if secret else 0}; HttpOnly"
    if "framed" in request.query:
        # In a cross-site frame, browsers accept only a partitioned cookie.
        return f"{cookie}; SameSite=None; Secure; Partitioned"
    return f"{cookie}; SameSite=Strict" + ("; Secure" if _is_https(request) else "")
