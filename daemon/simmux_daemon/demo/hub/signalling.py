"""WebRTC signalling, in the dialects of serve-sim and serve-emu."""

import asyncio
import importlib
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from aiohttp import web

from simmux_daemon.demo.hub.media_source import MediaSource
from simmux_daemon.demo.hub.web import HttpError, Json, read_json_body
from simmux_daemon.demo.model.phone import Phone

if TYPE_CHECKING:
    from simmux_daemon.demo.hub.peer import Peer

MAX_OFFER_BYTES = 256 << 10
MAX_CLOSE_BYTES = 4 << 10
_SESSION_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[1-8][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    too_large: str
    accepts_ice_servers: bool
    active_session: tuple[int, str]
    closed_session: tuple[int, str]


SERVE_SIM = Dialect("body_too_large", True, (500, "webrtc_offer_failed"), (500, "webrtc_offer_failed"))
SERVE_EMU = Dialect("request_too_large", False, (409, "webrtc_session_active"), (409, "webrtc_session_cancelled"))


def _create_error(status: int, error: str) -> HttpError:
    return HttpError(status, error=error, message=error.replace("_", " ").capitalize())


def _are_ice_servers_valid(servers: object) -> bool:
    return isinstance(servers, list) and all(isinstance(s, dict) and isinstance(s.get("urls"), list) for s in servers)


class Signalling:
    def __init__(self, dialect: Dialect, *, force_vp8: bool = False) -> None:
        self._dialect, self._force_vp8 = dialect, force_vp8
        self.peers: dict[str, Peer] = {}
        self._used_session_ids: set[str] = set()
        self._negotiating: set[Phone] = set()

    async def _read_session_request(self, request: web.Request, limit: int, error: str) -> tuple[str, Json]:
        if request.method != "POST":
            raise _create_error(405, "method_not_allowed")
        if len(await request.read()) > limit:
            raise _create_error(413, self._dialect.too_large)
        if not (body := await read_json_body(request)):
            raise _create_error(400, error)
        session = body.get("sessionId")
        if not isinstance(session, str) or not _SESSION_ID.fullmatch(session):
            raise _create_error(400, "invalid_session_id")
        return session, body

    async def handle_offer(self, request: web.Request, phone: Phone, source: MediaSource) -> web.Response:
        if request.method == "POST" and request.content_type != "application/json":
            raise _create_error(415, "unsupported_media_type")
        session, body = await self._read_session_request(request, MAX_OFFER_BYTES, "invalid_offer")
        sdp = body.get("sdp")
        if "iceServers" in body and not self._dialect.accepts_ice_servers:
            raise _create_error(400, "client_ice_servers_unsupported")
        has_valid_servers = _are_ice_servers_valid(body.get("iceServers", []))
        if body.get("type") != "offer" or not isinstance(sdp, str) or not has_valid_servers:
            raise _create_error(400, "invalid_offer")
        vp8 = self._force_vp8 or body.get("codec") == "vp8" or "H264/90000" not in sdp
        if vp8 and source.stream_frames is None:
            raise _create_error(400, "unsupported_offer")
        if session in self._used_session_ids:
            raise _create_error(
                *(self._dialect.active_session if session in self.peers else self._dialect.closed_session)
            )
        if phone in self._negotiating:
            raise _create_error(409, "webrtc_session_busy")
        self._used_session_ids.add(session)
        self._negotiating.add(phone)
        try:
            return web.json_response(
                {"type": "answer", "sdp": await self._negotiate_session(session, sdp, source, vp8)}
            )
        except (ValueError, LookupError) as error:
            raise HttpError(500, error="webrtc_offer_failed", message=str(error)) from error
        finally:
            self._negotiating.discard(phone)

    async def _negotiate_session(self, session: str, offer: str, source: MediaSource, vp8: bool) -> str:
        # Importing aiortc would double the startup time, so import it on first use, in a thread.
        await asyncio.to_thread(importlib.import_module, "aiortc")
        from simmux_daemon.demo.hub.peer import Peer

        peer = self.peers[session] = Peer(source, vp8, on_closed=lambda: self.peers.pop(session, None))
        return await peer.create_answer(offer)

    async def handle_close(self, request: web.Request) -> web.Response:
        session, _ = await self._read_session_request(request, MAX_CLOSE_BYTES, "invalid_close_request")
        self._used_session_ids.add(session)
        if peer := self.peers.get(session):
            await peer.close()
        return web.Response(status=204)

    async def close_all(self) -> None:
        await asyncio.gather(*(peer.close() for peer in list(self.peers.values())))
