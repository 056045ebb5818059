"""Lets agent-device's own CLI control a claimed device without access to the upstream's token.

The relay listens on loopback from the first grant. Each grant has its own token, which is valid during the claim.
"""

import asyncio
import hmac
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web
from pydantic import BaseModel, JsonValue

from simmux.enums import get_enum_name
from simmux.v1.device_pb2 import Platform
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.transport.http_client import HttpResponse, parse_model, redact_secrets
from simmux_daemon.upstream.agent_device.client import HEALTH_SECONDS, MAX_REQUEST_BYTES, TRANSFER_SECONDS
from simmux_daemon.upstream.agent_device.session import COMMAND, AgentDeviceSession

# Flags that describe the CLI's connection to the relay, and must not be forwarded.
_CLIENT_FLAGS = ("stateDir", "daemonBaseUrl", "daemonAuthToken", "session")
_UPLOAD_HEADERS = ("content-type", "x-artifact-type", "x-artifact-filename")


@dataclass(frozen=True)
class RelayAccess:
    base_url: str
    token: str = field(repr=False)
    platform: str
    target: str
    session: str


@dataclass(frozen=True)
class _Grant:
    token: str
    session: AgentDeviceSession
    is_claimed: Callable[[], bool]


class _Params(BaseModel, extra="allow"):
    command: str = ""
    flags: dict[str, JsonValue] = {}
    meta: dict[str, JsonValue] = {}


class _Call(BaseModel):
    id: JsonValue = None
    method: str
    params: _Params


class AgentDeviceRelay:
    def __init__(self) -> None:
        self._grants: dict[str, _Grant] = {}
        self._runner: web.AppRunner | None = None
        self._start_lock = asyncio.Lock()

    async def grant_access(
        self, device: str, session: AgentDeviceSession, is_claimed: Callable[[], bool]
    ) -> RelayAccess:
        """`is_claimed` is checked on each request. A repeated grant to the same holder keeps its token."""
        url = await self._ensure_listening()
        previous = self._grants.get(device)
        is_same = previous is not None and previous.session is session and previous.is_claimed()
        token = previous.token if previous and is_same else secrets.token_urlsafe(32)
        self._grants[device] = _Grant(token, session, is_claimed)
        return RelayAccess(url, token, get_enum_name(Platform, session.platform), session.target, session.name)

    def revoke_access(self, device: str) -> None:
        self._grants.pop(device, None)

    async def close(self) -> None:
        self._grants.clear()
        if self._runner:
            await self._runner.cleanup()

    async def _ensure_listening(self) -> str:
        async with self._start_lock:
            if self._runner is None:
                app = web.Application(client_max_size=MAX_REQUEST_BYTES)
                app.router.add_get("/claim", self._require_grant(_handle_claim))
                app.router.add_get("/health", self._require_grant(_handle_health))
                app.router.add_post("/rpc", self._require_grant(_handle_rpc))
                app.router.add_post("/upload", self._require_grant(_handle_upload))
                app.router.add_get(r"/artifacts/{id:[\w-]+}", self._require_grant(_handle_artifact))
                runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
                await runner.setup()
                await web.TCPSite(runner, "127.0.0.1", 0).start()
                self._runner = runner
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def _require_grant(
        self, handler: Callable[[web.Request, AgentDeviceSession], Awaitable[web.StreamResponse]]
    ) -> Callable[[web.Request], Awaitable[web.StreamResponse]]:
        async def handle_request(request: web.Request) -> web.StreamResponse:
            authorization = request.headers.get("Authorization", "").encode(errors="replace")
            for device, grant in list(self._grants.items()):
                if not hmac.compare_digest(authorization, f"Bearer {grant.token}".encode()):
                    continue
                if not grant.is_claimed():
                    self.revoke_access(device)
                    break
                try:
                    return await handler(request, grant.session)
                except SimmuxError as error:
                    return _create_error_response(503, "COMMAND_FAILED", error.message, error.remedy)
            return _create_error_response(
                401, "UNAUTHORIZED", "The claim on this device has ended.", "Call device_open again."
            )

        return handle_request


def _create_error_response(status: int, code: str, message: str, hint: str, id: JsonValue = None) -> web.Response:
    error = {"code": -32000, "message": message, "data": {"code": code, "message": message, "hint": hint}}
    return web.json_response({"jsonrpc": "2.0", "id": id, "error": error}, status=status)


def _forward_response(response: HttpResponse, session: AgentDeviceSession) -> web.Response:
    text = redact_secrets(response.body.decode(errors="replace"), session.client.http.secrets)
    return web.Response(status=response.status, text=text, content_type="application/json")


async def _handle_claim(request: web.Request, session: AgentDeviceSession) -> web.Response:
    return web.Response(status=204)


async def _handle_health(request: web.Request, session: AgentDeviceSession) -> web.Response:
    return _forward_response(await session.client.request("GET", "/health", timeout=HEALTH_SECONDS), session)


async def _handle_rpc(request: web.Request, session: AgentDeviceSession) -> web.Response:
    call = parse_model(_Call, await request.read())
    if call is None or call.method != COMMAND:
        return _create_error_response(400, "INVALID_ARGS", "simmux relays only commands for the device.", "")
    command, flags = call.params.command, call.params.flags
    if command in ("boot", "shutdown") or (command == "close" and (session.lease or flags.get("shutdown"))):
        message = f"`{command}` would start, stop or release the device, which simmux manages."
        return _create_error_response(400, "INVALID_ARGS", message, "Use device_close, or `simmux app kill`.", call.id)
    params = call.params.model_dump(exclude={"token": True, "flags": set(_CLIENT_FLAGS), "meta": {"requestProgress"}})
    if command not in ("open", "close"):
        await session.ensure_open()
    response = await session.client.call_method(call.method, session.bind_params(params), TRANSFER_SECONDS, call.id)
    if command == "close":
        session.mark_closed()
    # This reports an ended lease to the host.
    with suppress(SimmuxError):
        session.extract_result(response, command)
    return _forward_response(response, session)


async def _handle_upload(request: web.Request, session: AgentDeviceSession) -> web.Response:
    headers = {name: request.headers[name] for name in _UPLOAD_HEADERS if name in request.headers}
    upload = await session.client.upload_artifact(request.content, headers | session.transfer_headers)
    return web.json_response({"ok": True, "uploadId": upload})


async def _handle_artifact(request: web.Request, session: AgentDeviceSession) -> web.StreamResponse:
    async with session.client.open_response(
        "GET", request.path, session.transfer_headers, timeout=TRANSFER_SECONDS
    ) as source:
        if source.status != 200:
            return _forward_response(await session.client.http.read_response(source), session)
        response = web.StreamResponse(headers={"Content-Type": source.content_type})
        await response.prepare(request)
        try:
            with session.client.http.translate_errors():
                async for chunk in source.content.iter_any():
                    await response.write(chunk)
        except SimmuxError:
            # Abort, because a normal end of the body would make a truncated file look complete.
            if request.transport:
                request.transport.abort()
        return response
