"""The bridge's HTTP server: its routes, and the headers on every reply."""

import asyncio
import ssl
from collections.abc import Iterable
from pathlib import Path

import grpc
from aiohttp import WSCloseCode, hdrs, web
from aiohttp.typedefs import Handler

from simmux.errors import SimmuxError
from simmux.v1.auth_pb2 import TicketUse
from simmux.v1.errors_pb2 import Reason
from simmux_web.access import (
    Access,
    Redeem,
    SignOut,
    format_session_cookie,
    get_authorization,
    get_cookie_secret,
    is_same_origin,
)
from simmux_web.call_status import OK, CallStatus
from simmux_web.calls import Handlers, iterate_requests, run_call
from simmux_web.grpc_web import MAX_BODY_BYTES, read_with_timeout, serve_grpc_web
from simmux_web.multiplex import Multiplexer

MAX_SOCKETS = 512
MAX_TICKET_BYTES = 256
# A browser sends the cookies of every server on localhost, so headers can be large.
MAX_HEADER_BYTES = 32 * 1024
# For a connection without a complete request. It exceeds the 90 s idle timeout of Go's proxies.
IDLE_SECONDS = 120.0

_STATIC_DIRECTORY = Path(__file__).with_name("static")
_FILES = {
    "/": ("index.html", "text/html; charset=utf-8"),
    "/panel.js": ("panel.js", "text/javascript; charset=utf-8"),
    "/panel.css": ("panel.css", "text/css; charset=utf-8"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
    "/licenses.txt": ("licenses.txt", "text/plain; charset=utf-8"),
}
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
)
_WHO_AM_I = "/simmux.v1.AuthService/WhoAmI"
_SHUTDOWN_SECONDS = 0.5


class Bridge:
    def __init__(self, handlers: Handlers, redeem: Redeem, sign_out: SignOut, access: Access) -> None:
        self._handlers, self._redeem, self._revoke, self._access = handlers, redeem, sign_out, access
        self._sockets: set[Multiplexer] = set()

        @web.middleware
        async def check_access(request: web.Request, handler: Handler) -> web.StreamResponse:
            access.check_headers(request)
            return await handler(request)

        app = web.Application(middlewares=[check_access], client_max_size=MAX_BODY_BYTES)
        app.add_routes(web.get(path, _serve_file) for path in _FILES)
        app.router.add_get("/ws", self._serve_socket)
        app.router.add_post("/session", self._sign_in)
        app.router.add_delete("/session", self._sign_out)
        app.router.add_post("/{service}/{method}", self._serve_call)
        app.router.add_options("/{service}/{method}", _serve_preflight)
        app.on_response_prepare.append(self._add_headers)
        self._runner = web.AppRunner(
            app,
            access_log=None,  # A WebSocket's URL contains its ticket.
            auto_decompress=False,
            handler_cancellation=True,
            keepalive_timeout=IDLE_SECONDS,
            max_field_size=MAX_HEADER_BYTES,
            shutdown_timeout=_SHUTDOWN_SECONDS,
        )

    @property
    def port(self) -> int:
        return int(self._runner.addresses[0][1])

    async def start_listener(self, host: str, port: int, ssl_context: ssl.SSLContext | None) -> None:
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, host, port, ssl_context=ssl_context).start()
        except OSError:
            await self._runner.cleanup()
            raise

    async def close(self) -> None:
        await asyncio.gather(
            *(multiplexer.close(WSCloseCode.GOING_AWAY, "The daemon is stopping.") for multiplexer in self._sockets)
        )
        await self._runner.cleanup()

    async def _serve_call(self, request: web.Request) -> web.StreamResponse:
        return await serve_grpc_web(self._handlers, request)

    async def _serve_socket(self, request: web.Request) -> web.StreamResponse:
        if (ticket := request.query.get("ticket")) is not None:
            secret = self._redeem(ticket, TicketUse.TICKET_USE_WEBSOCKET, "")
            credential = secret and f"Bearer {secret}"
        else:
            credential = get_authorization(request)
        if (
            not credential
            or (status := await self._check_credential(credential)).code == grpc.StatusCode.UNAUTHENTICATED
        ):
            raise web.HTTPUnauthorized(text="The WebSocket needs a valid token, cookie or unused ticket.")
        if status != OK:
            raise web.HTTPServiceUnavailable(text=status.details)
        if len(self._sockets) >= MAX_SOCKETS:
            raise web.HTTPServiceUnavailable(text=f"The daemon is at its limit of {MAX_SOCKETS} WebSockets.")
        multiplexer = Multiplexer(self._handlers, request, credential)
        self._sockets.add(multiplexer)
        try:
            return await multiplexer.serve()
        finally:
            self._sockets.discard(multiplexer)

    async def _check_credential(self, credential: str) -> CallStatus:
        """Each call is authenticated again. This only prevents unauthenticated clients from keeping sockets open."""

        async def discard_response(_: bytes) -> None:
            pass

        return await run_call(
            self._handlers, _WHO_AM_I, {"authorization": credential}, iterate_requests([b""]), discard_response
        )

    async def _sign_in(self, request: web.Request) -> web.Response:
        _require_panel(request)
        ticket = (await read_with_timeout(request.clone(client_max_size=MAX_TICKET_BYTES))).decode("ascii", "replace")
        try:
            secret = self._redeem(ticket, TicketUse.TICKET_USE_PANEL, get_cookie_secret(request) or "")
        except SimmuxError as error:
            raise web.HTTPServiceUnavailable(text=f"{error.message} {error.remedy}") from None
        if not secret:
            raise web.HTTPUnauthorized(text="This link is used or expired. Run `simmux panel` for another.")
        return web.Response(status=204, headers={hdrs.SET_COOKIE: format_session_cookie(request, secret)})

    async def _sign_out(self, request: web.Request) -> web.Response:
        _require_panel(request)
        try:
            self._revoke(get_cookie_secret(request) or "")
        except SimmuxError as error:
            if error.reason != Reason.REASON_UNAUTHENTICATED:  # Otherwise the session has already ended.
                raise web.HTTPServiceUnavailable(text=f"{error.message} {error.remedy}") from None
        return web.Response(status=204, headers={hdrs.SET_COOKIE: format_session_cookie(request, "")})

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        headers = response.headers
        headers["Content-Security-Policy"] = (
            f"{_CONTENT_SECURITY_POLICY}; frame-ancestors {self._access.frame_ancestors}"
        )
        headers["X-Content-Type-Options"] = "nosniff"
        headers["Referrer-Policy"] = "same-origin"
        headers[hdrs.SERVER] = "simmux"
        headers.add(hdrs.VARY, hdrs.ORIGIN)
        if self._access.is_allowed_origin(request):
            headers[hdrs.ACCESS_CONTROL_ALLOW_ORIGIN] = request.headers[hdrs.ORIGIN]


def _require_panel(request: web.Request) -> None:
    if not is_same_origin(request):
        raise web.HTTPForbidden(text="Only the panel's own page has a cookie. Other origins send a bearer token.")


async def _serve_preflight(request: web.Request) -> web.Response:
    headers = {
        "Access-Control-Allow-Methods": "POST",
        "Access-Control-Allow-Headers": request.headers.get(hdrs.ACCESS_CONTROL_REQUEST_HEADERS, ""),
        "Access-Control-Max-Age": "7200",
    }
    return web.Response(status=204, headers=headers)


async def _serve_file(request: web.Request) -> web.StreamResponse:
    name, content_type = _FILES[request.path]
    response = web.FileResponse(
        _STATIC_DIRECTORY / name, headers={"Content-Type": content_type, "Cache-Control": "no-cache"}
    )
    response.enable_compression()
    return response


async def start_bridge(
    handlers: Handlers,
    *,
    redeem: Redeem,
    sign_out: SignOut,
    host: str,
    port: int,
    ssl_context: ssl.SSLContext | None = None,
    allowed_hosts: Iterable[str] = (),
    allowed_origins: Iterable[str] = (),
) -> Bridge:
    """Serve `handlers`, keyed by "/package.Service/Method", until `close()`. Raise OSError if `port` is in use."""
    bridge = Bridge(handlers, redeem, sign_out, Access([host, *allowed_hosts], allowed_origins))
    await bridge.start_listener(host, port, ssl_context)
    return bridge
