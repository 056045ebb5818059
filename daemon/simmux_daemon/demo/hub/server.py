"""The hub's HTTP server: all routes share one port and one token."""

import asyncio
import hmac
import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware

from simmux_daemon.demo.adbd.listener import DeviceListener
from simmux_daemon.demo.adbd.services import DeviceServices
from simmux_daemon.demo.hub.commands import run_command
from simmux_daemon.demo.hub.devices import DeviceRoutes
from simmux_daemon.demo.hub.emu_video import COOL_DOWN_SECONDS
from simmux_daemon.demo.hub.readouts import InspectionRoutes
from simmux_daemon.demo.hub.serve_emu import ServeEmu
from simmux_daemon.demo.hub.serve_sim import ServeSim
from simmux_daemon.demo.hub.web import SOCKETS, HttpError, drop_connection, open_socket
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.rendering.capture import Capture, StreamSettings

MAX_REQUEST_BYTES = 8 << 20
_SOCKET_PATHS = ("/api/devices/ws", "/vendor/serve-sim/helper/ws", "/vendor/serve-emu/ws")


@dataclass
class HubOptions:
    """`token` always protects the demo-only routes, and with `require_token` also the hub's routes."""

    token: str
    require_token: bool = False
    platform: str | None = None
    locked_to_webrtc: bool = False
    webrtc_codec: str = "h264"
    quiet_still: bool = False
    keyframe_cool_down: float = COOL_DOWN_SECONDS
    stream: StreamSettings = field(default_factory=StreamSettings)


def _is_upgrade(request: web.Request) -> bool:
    return request.headers.get(hdrs.UPGRADE, "").lower() == "websocket"


def _has_token(request: web.Request, token: str) -> bool:
    candidates = [(request.headers.get(hdrs.AUTHORIZATION, ""), "Bearer ")]
    if _is_upgrade(request):
        prefix = "serve-emu.token." if "serve-emu" in request.path else "serve-sim.token."
        candidates += [
            (name.strip(), prefix) for name in request.headers.get(hdrs.SEC_WEBSOCKET_PROTOCOL, "").split(",")
        ]
    else:
        candidates.append((request.query.get("token", ""), ""))
    return any(
        hmac.compare_digest(text.encode(errors="replace"), (prefix + token).encode()) for text, prefix in candidates
    )


def _is_local_name(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return True


async def _reject_unauthorized(request: web.Request) -> web.StreamResponse:
    if _is_upgrade(request):
        socket = await open_socket(request)
        await socket.close(code=1008, message=b"Unauthorized")
        return socket
    if request.path.startswith("/vendor/serve-emu"):
        body = {"ok": False, "error": {"code": "unauthorized", "message": "A token is required"}}
        return web.json_response(body, status=401, headers={hdrs.WWW_AUTHENTICATE: "Bearer"})
    return web.Response(status=401, text="Unauthorized")


def _create_access_middleware(options: HubOptions) -> Middleware:
    @web.middleware
    async def check_access(request: web.Request, handler: Handler) -> web.StreamResponse:
        if _is_upgrade(request) and request.path not in _SOCKET_PATHS:
            drop_connection(request)
        needs_token = request.path.startswith("/demo/") or (options.require_token and request.path != "/readyz")
        if needs_token and not _has_token(request, options.token):
            return await _reject_unauthorized(request)
        if not options.require_token and not _is_local_name(request.url.host or ""):
            raise web.HTTPForbidden(text="Forbidden host")
        own_origin = str(request.url.origin())
        if request.method != "GET" and request.headers.get(hdrs.ORIGIN, own_origin) != own_origin:
            raise web.HTTPForbidden(text="Forbidden origin")
        if isinstance(request.match_info.http_exception, web.HTTPNotFound):
            raise web.HTTPNotFound(text="Not Found")
        return await handler(request)

    return check_access


@web.middleware
async def _convert_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except HttpError as error:
        return web.json_response(error.body, status=error.status)
    except ConnectionError:
        drop_connection(request)


def create_application(*middlewares: Middleware) -> web.Application:
    """Create an application to which this package's routes can be added, under any prefix."""

    async def close_sockets(app: web.Application) -> None:
        await asyncio.gather(*(socket.close(code=1001, message=b"Server stopping") for socket in list(app[SOCKETS])))

    app = web.Application(middlewares=[_convert_errors, *middlewares], client_max_size=MAX_REQUEST_BYTES)
    app[SOCKETS] = set()
    app.on_shutdown.append(close_sockets)
    return app


def create_hub_application(
    registry: PhoneRegistry, options: HubOptions, physical_devices: Sequence[DeviceServices] = ()
) -> web.Application:
    locked = options.locked_to_webrtc
    sim = ServeSim(registry, options.stream, locked=locked, quiet=options.quiet_still, codec=options.webrtc_codec)
    emu = ServeEmu(registry, options.stream, locked=locked, cool_down=options.keyframe_cool_down)
    captures = sim.captures | {phone: video.capture for phone, video in emu.videos.items()}
    captures |= {phone: Capture(phone, options.stream) for phone in registry.physical_phones}
    emulators = [DeviceServices(registry, phone, options.stream) for phone in registry.list_phones("android")]
    listeners = {device.phone: DeviceListener(registry, device) for device in (*emulators, *physical_devices)}

    async def close_peers(app: web.Application) -> None:
        await asyncio.gather(sim.signalling.close_all(), emu.signalling.close_all())

    app = create_application(_create_access_middleware(options))
    app.add_routes([*DeviceRoutes(registry, options.platform).list_routes(), *sim.list_routes(), *emu.list_routes()])
    phones = (*registry.phones, *registry.physical_phones)
    app.add_routes(InspectionRoutes({phone: captures[phone] for phone in phones}, listeners).list_routes())
    app.router.add_route("*", "/demo/run", partial(run_command, registry))
    app.on_shutdown.append(close_peers)
    return app
