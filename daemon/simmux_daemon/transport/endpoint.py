"""An HTTP and WebSocket client that is bound to one streaming server's URL and token."""

import asyncio
import copy
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Self

import aiohttp
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel
from yarl import URL

from simmux.network import is_loopback
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.media.limits import MAX_FRAME_BYTES
from simmux_daemon.transport.http_client import HttpClient, HttpResponse, make_auth_header

MAX_RESPONSE_BYTES = 8 * 1024 * 1024
MAX_SCREENSHOT_BYTES = 48 * 1024 * 1024
REQUEST_SECONDS = 15.0

Query = Mapping[str, str]


class Message(BaseModel):
    """JSON from an upstream server. Unknown keys are ignored, because newer servers add keys."""

    model_config = ConfigDict(alias_generator=to_camel, frozen=True, hide_input_in_errors=True)


@dataclass
class _SharedAddress:
    base_url: str = field(repr=False)
    token: str = field(repr=False)


class Endpoint(HttpClient):
    """Connects on first use. Raises HOST_UNAVAILABLE, or HOST_REFUSED for HTTP 401 and 403."""

    def __init__(
        self,
        url: str = "",
        token: str = "",
        name: str = "the hub",
        *,
        locate: Callable[[], Awaitable[tuple[str, str]]] | None = None,
    ) -> None:
        """`locate` returns the URL and token before each request, for a server that is started on demand."""
        super().__init__(name, [token])
        self._locate = locate
        self._address = _SharedAddress(url.rstrip("/"), token)
        self._prefix = ""
        self._served_routes: set[str] = set()

    def set_address(self, url: str, token: str = "") -> None:
        """Redirect later requests, including those of the endpoints that `with_prefix` returned."""
        self._address.base_url, self._address.token = url.rstrip("/"), token
        self.secrets.add(token)

    def with_prefix(self, prefix: str, name: str = "") -> Self:
        """Return the endpoint of a server that is mounted at `prefix`. It shares this one's address and pool."""
        mounted = copy.copy(self)
        mounted._prefix, mounted.name = self._prefix + prefix, name or self.name
        return mounted

    @property
    def is_loopback(self) -> bool:
        host = URL(self._address.base_url).host or ""
        return is_loopback(host) or host.endswith(".localhost")

    def has_served(self, route: str) -> bool:
        return self._prefix + route in self._served_routes

    async def request(
        self,
        method: str,
        path: str,
        query: Query | None = None,
        *,
        body: Mapping[str, object] | None = None,
        timeout: float = REQUEST_SECONDS,
        max_bytes: int = MAX_RESPONSE_BYTES,
        page_token: str = "",
    ) -> HttpResponse:
        """Return any status but 401 and 403. `page_token` authorizes a route meant for the server's own web page."""
        url = await self._resolve_url(path, query)
        with self.translate_errors(timeout):
            async with asyncio.timeout(timeout), await self._send_request(method, url, body, page_token) as response:
                if response.status == 200:
                    self._served_routes.add(self._prefix + path)
                return await self.read_response(response, path, max_bytes)

    @asynccontextmanager
    async def open_stream(self, path: str, query: Query | None = None) -> AsyncIterator[aiohttp.ClientResponse]:
        """Send a GET whose body is unbounded. Only the wait for the headers has a timeout."""
        url = await self._resolve_url(path, query)
        with self.translate_errors(REQUEST_SECONDS):
            async with asyncio.timeout(REQUEST_SECONDS):
                response = await self._send_request("GET", url)
        try:
            yield response
        finally:
            response.close()

    async def open_websocket(
        self, path: str, query: Query | None = None, *, heartbeat: float | None = None
    ) -> aiohttp.ClientWebSocketResponse[bool]:
        """Without `heartbeat`, the caller must handle pings and pongs."""
        url = await self._resolve_url(path, query)
        with self.translate_errors(REQUEST_SECONDS):
            try:
                async with asyncio.timeout(REQUEST_SECONDS):
                    return await self._pool.get_session().ws_connect(
                        url,
                        headers=make_auth_header(self._address.token),
                        autoping=heartbeat is not None,
                        heartbeat=heartbeat,
                        max_msg_size=MAX_FRAME_BYTES,
                        timeout=aiohttp.ClientWSTimeout(ws_close=1.0),
                    )
            except aiohttp.WSServerHandshakeError as error:
                status = error.status
        if status in (401, 403):
            raise self.create_auth_error()
        raise self.create_unavailable_error(f"rejected a WebSocket with HTTP {status}", status=str(status))

    def create_auth_error(self) -> SimmuxError:
        cause = "rejected simmux's token" if self._address.token else "rejected simmux, which has no token for it"
        return SimmuxError(
            Reason.REASON_HOST_REFUSED,
            f"{self.title} {cause}.",
            "Set the host's `token` to the server's current one. Without a token, use an IP address in its `url`.",
        )

    def create_unavailable_error(self, cause: str, **metadata: str) -> SimmuxError:
        return SimmuxError(
            Reason.REASON_HOST_UNAVAILABLE,
            f"{self.title} at {URL(self._address.base_url).host_port_subcomponent} {cause}.",
            "Check that it is running and that the host's address is correct.",
            **metadata,
        )

    async def _resolve_url(self, path: str, query: Query | None) -> URL:
        if self._locate:
            self.set_address(*await self._locate())
        if not self._address.base_url:
            raise SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"{self.title} is not running yet.")
        return URL(self._address.base_url + self._prefix + path).with_query(query)

    async def _send_request(
        self, method: str, url: URL, body: Mapping[str, object] | None = None, page_token: str = ""
    ) -> aiohttp.ClientResponse:
        headers = make_auth_header(page_token or self._address.token)
        if page_token:
            headers["Origin"] = str(url.origin())
            if self._address.token not in ("", page_token):
                url = url.update_query(token=self._address.token)
        response = await self._pool.get_session().request(
            method, url, json=body, headers=headers, allow_redirects=False
        )
        if response.status in (401, 403):
            response.close()
            raise self.create_auth_error()
        return response
