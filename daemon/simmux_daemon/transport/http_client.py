"""The HTTP client for all upstream servers. Responses have a size limit, and errors contain no secret."""

import json
import os
import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from dataclasses import dataclass, field

import aiohttp
from pydantic import BaseModel, ValidationError

from simmux_daemon.core.errors import Reason, SimmuxError, create_limit_error
from simmux_daemon.core.lines import LineBuffer

MAX_RESPONSE_BYTES = 16 << 20
MAX_EVENT_BYTES = 1 << 20
MAX_SERVER_TEXT_CHARACTERS = 500
CONNECT_SECONDS = 10.0
# Simlock and serve-sim send an SSE comment about every 15 s.
EVENT_SILENCE_SECONDS = 45.0

# Node closes an idle connection after 5 s, and a POST on a closing connection fails.
_KEEP_ALIVE_SECONDS = 2.0
_READ_BUFFER_BYTES = 512 * 1024
_WRONG_SERVER_REMEDY = "Check the host's `url` and `kind`."

# Opens a route with a query, and yields the name and data of each server-sent event.
EventStreamOpener = Callable[[str, Mapping[str, str]], AbstractAsyncContextManager[AsyncIterator[tuple[str, bytes]]]]


def parse_model[M: BaseModel](model_type: type[M], body: bytes | str) -> M | None:
    """Return None if `body` is invalid. The ValidationError is discarded, because it can contain secrets."""
    try:
        return model_type.model_validate_json(body)
    except ValidationError:
        return None


def is_header_value(token: str) -> bool:
    return bool(re.fullmatch(r"[\x21-\x7e]+", token))


def make_auth_header(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}


def was_sent(error: SimmuxError) -> bool:
    """Return whether the failed request may have reached the server."""
    return error.metadata.get("sent") != "no"


def redact_secrets(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "…")
    return text


@dataclass(frozen=True)
class HttpResponse:
    client: HttpClient
    route: str
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def is_route_missing(self) -> bool:
        """A 404 from a route that has returned 200 before is a failure instead: a dead tunnel also returns 404."""
        return self.status == 404 and not self.client.has_served(self.route)

    @property
    def error_code(self) -> str:
        """The body's `error` field, which is a code on some routes and a sentence on others."""
        return self._get_text_field("error")

    @property
    def error_message(self) -> str:
        return self.client.sanitize_text(self._get_text_field("message") or self.error_code or f"HTTP {self.status}")

    def to_error(self, reason: Reason.ValueType, remedy: str = "") -> SimmuxError:
        return SimmuxError(reason, f"{self.client.title} failed at {self.route}: {self.error_message}", remedy)

    def parse_body[M: BaseModel](
        self, model_type: type[M], reason: Reason.ValueType = Reason.REASON_HOST_UNAVAILABLE
    ) -> M:
        """Raise `reason` unless the status is 200 and the body is valid."""
        if self.status != 200:
            raise self.to_error(reason, _WRONG_SERVER_REMEDY if self.status == 404 else "")
        return self.client.parse_json(model_type, self.body, reason)

    def _get_text_field(self, key: str) -> str:
        try:
            value = json.loads(self.body)[key]
        except ValueError, LookupError, TypeError, RecursionError:
            return ""
        return value if isinstance(value, str) else ""


async def _reject_websocket_redirect(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """`ws_connect` has no `allow_redirects`, and would send input to the redirect's target."""
    response = await send(request)
    if "Upgrade" in request.headers and 300 <= response.status < 400:
        response.close()
        raise aiohttp.WSServerHandshakeError(response.request_info, (), status=response.status)
    return response


@dataclass
class _ConnectionPool:
    """Has no cookies, no timeout and no connection limit, which long-lived streams would exhaust."""

    keep_alive: bool
    _session: aiohttp.ClientSession | None = None
    _is_closed: bool = False

    def get_session(self) -> aiohttp.ClientSession:
        # A session that a late caller creates after `close` would leak.
        if self._is_closed:
            raise aiohttp.ClientConnectionError
        if self._session is None:
            idle_timeout = _KEEP_ALIVE_SECONDS if self.keep_alive else None
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=idle_timeout, force_close=not idle_timeout),
                timeout=aiohttp.ClientTimeout(),
                cookie_jar=aiohttp.DummyCookieJar(),
                read_bufsize=_READ_BUFFER_BYTES,
                middlewares=[_reject_websocket_redirect],
            )
        return self._session

    async def close(self) -> None:
        self._is_closed = True
        if self._session:
            await self._session.close()


class HttpClient:
    """Returns every status to its caller. Errors omit the URL, which is a secret for a rented device."""

    def __init__(self, name: str, secrets: Iterable[str] = (), *, keep_alive: bool = True) -> None:
        self.name = name
        self.secrets = set(secrets)
        self._pool = _ConnectionPool(keep_alive)

    async def close(self) -> None:
        await self._pool.close()

    @property
    def title(self) -> str:
        """`name`, capitalized for the start of a sentence."""
        return "T" + self.name[1:] if self.name.startswith("the ") else self.name

    def has_served(self, route: str) -> bool:
        """Return whether `route` is known to have returned 200. Only an `Endpoint` tracks its routes."""
        return False

    def sanitize_text(self, text: str) -> str:
        """Reduce the server's `text` to one short line without secrets or control characters."""
        words = redact_secrets(text, self.secrets).split(maxsplit=MAX_SERVER_TEXT_CHARACTERS)
        return "".join(c if c.isprintable() else " " for c in " ".join(words)[:MAX_SERVER_TEXT_CHARACTERS]).strip()

    def parse_json[M: BaseModel](
        self, model_type: type[M], body: bytes | str, reason: Reason.ValueType = Reason.REASON_HOST_UNAVAILABLE
    ) -> M:
        if (model := parse_model(model_type, body)) is None:
            raise SimmuxError(reason, f"{self.title} sent a response that simmux cannot parse.", _WRONG_SERVER_REMEDY)
        return model

    def create_unavailable_error(self, cause: str, **metadata: str) -> SimmuxError:
        return SimmuxError(
            Reason.REASON_HOST_UNAVAILABLE, f"{self.title} {cause}.", "Check the network, and try again.", **metadata
        )

    @contextmanager
    def translate_errors(self, timeout: float | None = None) -> Iterator[None]:
        """Replace aiohttp's errors without chaining them, because they contain the request's headers."""
        create_error = self.create_unavailable_error
        try:
            yield
        except aiohttp.ClientSSLError:
            raise create_error("has a TLS certificate that this machine does not trust", sent="no") from None
        except aiohttp.ClientConnectorDNSError:
            raise create_error("cannot be reached: its host name does not resolve", sent="no") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
            cause = f": {os.strerror(error.errno).lower()}" if isinstance(error, OSError) and error.errno else ""
            raise create_error(f"cannot be reached{cause}", sent="no") from None
        except TimeoutError:
            raise create_error(f"did not respond within {timeout:g} s" if timeout else "timed out") from None
        except aiohttp.ClientError, OSError:
            raise create_error("dropped the connection") from None

    @asynccontextmanager
    async def open_response(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        *,
        json: object = None,
        data: object = None,
        timeout: float | None = None,
        read_timeout: float | None = None,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Send a request without following redirects, which would leak `headers`. Read it in `translate_errors`."""
        timeouts = aiohttp.ClientTimeout(total=timeout, connect=CONNECT_SECONDS, sock_read=read_timeout)
        with self.translate_errors(timeout):
            response = await self._pool.get_session().request(
                method, url, headers=headers, json=json, data=data, timeout=timeouts, allow_redirects=False
            )
        async with response:
            yield response

    async def read_response(
        self, response: aiohttp.ClientResponse, route: str = "", max_bytes: int = MAX_RESPONSE_BYTES
    ) -> HttpResponse:
        body = bytearray()
        with self.translate_errors():
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > max_bytes:
                    raise create_limit_error(
                        f"A response from {self.name}{route and ' at '}{route}", f"{max_bytes} bytes"
                    )
        return HttpResponse(self, route, response.status, response.headers, bytes(body))

    async def fetch_url(
        self, method: str, url: str, headers: Mapping[str, str], *, json: object = None, timeout: float
    ) -> HttpResponse:
        async with self.open_response(method, url, headers, json=json, timeout=timeout) as response:
            return await self.read_response(response)

    async def read_events(self, response: aiohttp.ClientResponse) -> AsyncIterator[tuple[str, bytes]]:
        """Yield the name and data of each server-sent event."""
        # The buffer drops oversized lines silently, so its limit is far above MAX_EVENT_BYTES, which raises.
        lines, partial_line_bytes = LineBuffer(MAX_RESPONSE_BYTES), 0
        name, data = "", bytearray()
        while True:
            with self.translate_errors():
                chunk = await response.content.readany()
            if not chunk:
                return
            for line in lines.feed(chunk):
                partial_line_bytes = 0
                key, _, value = line.partition(b":")
                if key == b"event":
                    name = value.strip().decode(errors="replace")
                elif key == b"data":
                    data += value.removeprefix(b" ") + b"\n"
                elif not line:
                    if data:
                        yield name, bytes(data[:-1])
                    name, data = "", bytearray()
            partial_line_bytes += len(chunk.rpartition(b"\n")[2])
            if partial_line_bytes + len(data) > MAX_EVENT_BYTES:
                raise create_limit_error(f"An event from {self.name}", f"{MAX_EVENT_BYTES >> 20} MiB")
