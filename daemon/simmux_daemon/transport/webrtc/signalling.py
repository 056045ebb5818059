"""WebRTC offer and answer over HTTP, in the formats of serve-sim and serve-emu."""

import contextlib
from dataclasses import dataclass

from pydantic import Field

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import Backoff
from simmux_daemon.transport.endpoint import Endpoint, Message, Query

MAX_ICE_SERVERS = 16
MAX_ANSWER_BYTES = 256 * 1024
_CLOSE_SECONDS = 2.0


class IceServer(Message):
    urls: list[str] | str
    username: str | None = Field(default=None, repr=False)
    credential: str | None = Field(default=None, repr=False)

    @property
    def url_list(self) -> list[str]:
        return [self.urls] if isinstance(self.urls, str) else self.urls


class StreamSettings(Message):
    transport: str = ""
    ice_servers: list[IceServer] | None = Field(default=None, max_length=MAX_ICE_SERVERS)
    ice_transport_policy: str | None = None


class _Answer(Message):
    sdp: str


@dataclass(frozen=True)
class Signalling:
    endpoint: Endpoint
    path: str
    query: Query | None
    settings: StreamSettings
    # serve-sim reads its ICE servers from the offer, whereas serve-emu rejects an offer that has any.
    sends_ice_servers: bool

    @property
    def ice_servers(self) -> list[IceServer]:
        """Only the server's own, never a public default."""
        return self.settings.ice_servers or []

    async def send_offer(self, session_id: str, sdp: str, ice_servers: list[IceServer]) -> str:
        body: dict[str, object] = {"type": "offer", "sdp": sdp, "sessionId": session_id, "codec": "h264"}
        if self.sends_ice_servers:
            body["iceServers"] = [item.model_dump(exclude_none=True) | {"urls": item.url_list} for item in ice_servers]
        backoff = Backoff(max_delay=1.0)
        while True:
            response = await self.endpoint.request(
                "POST", f"{self.path}/offer", self.query, body=body, max_bytes=MAX_ANSWER_BYTES
            )
            if response.error_code != "webrtc_session_busy":
                break
            await backoff.wait()
        if response.status != 200:
            # Omit the server's message: it may quote the offer, which contains TURN credentials.
            code = self.endpoint.sanitize_text(response.error_code) or f"HTTP {response.status}"
            raise SimmuxError(Reason.REASON_SOURCE_STALLED, f"{self.endpoint.title} rejected a WebRTC offer: {code}.")
        return response.parse_body(_Answer).sdp

    async def close_session(self, session_id: str) -> None:
        with contextlib.suppress(SimmuxError):
            await self.endpoint.request(
                "POST", f"{self.path}/close", self.query, body={"sessionId": session_id}, timeout=_CLOSE_SECONDS
            )
