"""Simlock's catalog and lease routes, and the translation of its errors."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from urllib.parse import quote

from pydantic import Field

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.transport.http_client import EVENT_SILENCE_SECONDS, HttpClient, make_auth_header, parse_model

REQUEST_SECONDS = 8.0
UNKNOWN_LEASE = "UNKNOWN_LEASE"

_END_CAUSES = {
    "expired": "it was not renewed in time",
    "killed": "an operator revoked it",
    "explicit": "a client released it",
    "device-lost": "its device was lost",
}
_KNOWN_ERRORS = {
    UNKNOWN_LEASE: (
        Reason.REASON_HOST_UNAVAILABLE,
        "Simlock does not currently recognize the lease. Its gateway may have restarted.",
        "simmux keeps the lease and keeps retrying.",
    ),
    "WORKER_UNREACHABLE": (
        Reason.REASON_HOST_UNAVAILABLE,
        "The Simlock gateway cannot reach the worker that has the device.",
        "The lease is still yours. Wait for the worker to reconnect.",
    ),
    "UNAUTHENTICATED": (
        Reason.REASON_HOST_REFUSED,
        "Simlock rejected simmux's token.",
        "Set the host's `token` to one of the role `agent`.",
    ),
}


class Identity(Message):
    name: str = ""
    role: str


class CatalogEntry(Message):
    platform: str
    models: tuple[str, ...] = ()
    model_runtimes: dict[str, list[str]] = Field(default_factory=dict)
    model_classes: dict[str, str] = Field(default_factory=dict)
    model_workers: dict[str, list[str]] | None = None

    @property
    def leasable_models(self) -> list[str]:
        """The phone and tablet models that have a runtime and, behind a gateway, a worker."""
        return [
            model
            for model in self.models
            if self.model_runtimes.get(model)
            and self.model_classes.get(model, "phone") in ("phone", "tablet")
            and (self.model_workers is None or self.model_workers.get(model))
        ]


class _Catalog(Message):
    platforms: list[CatalogEntry]


class Lease(Message):
    device: str = ""
    os: str = ""
    ttl_ms: float


class _LeaseResponse(Message):
    lease: Lease


class LeaseEnd(Message):
    reason: str = ""


class _ErrorDetails(Message):
    code: str = ""
    message: str = ""


class _ErrorResponse(Message):
    error: _ErrorDetails = _ErrorDetails()


def create_disabled_error(feature: str, setting: str) -> SimmuxError:
    return SimmuxError(
        Reason.REASON_HOST_REFUSED,
        f"{feature} is disabled on this Simlock.",
        f"Ask its operator to set capabilities.{setting}.enabled.",
    )


def format_lease_route(lease_id: str, suffix: str = "") -> str:
    return f"/v1/leases/{quote(lease_id, safe='')}{suffix}"


class SimlockApi:
    """Errors have the metadata `status` and `code`."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url, token
        self.http = HttpClient("Simlock", [token])

    async def close(self) -> None:
        await self.http.close()

    async def get_identity(self) -> Identity:
        return self.http.parse_json(Identity, await self.request("GET", "/v1/identity"))

    async def get_catalog(self) -> list[CatalogEntry]:
        return self.http.parse_json(_Catalog, await self.request("GET", "/v1/catalog")).platforms

    async def get_lease(self, lease_id: str) -> Lease:
        return self.http.parse_json(_LeaseResponse, await self.request("GET", format_lease_route(lease_id))).lease

    async def request(
        self, method: str, route: str, body: Mapping[str, object] | None = None, timeout: float = REQUEST_SECONDS
    ) -> bytes:
        response = await self.http.fetch_url(
            method, self.url + route, make_auth_header(self.token), json=body, timeout=timeout
        )
        if not 200 <= response.status < 300:
            raise self.parse_error(response.status, response.body)
        return response.body

    @asynccontextmanager
    async def open_event_stream(
        self, method: str, route: str, body: Mapping[str, object] | None = None
    ) -> AsyncIterator[AsyncIterator[tuple[str, bytes]]]:
        http, url = self.http, self.url + route
        async with http.open_response(
            method, url, make_auth_header(self.token), json=body, read_timeout=EVENT_SILENCE_SECONDS
        ) as response:
            if response.status != 200:
                raise self.parse_error(response.status, (await http.read_response(response)).body)
            yield http.read_events(response)

    def parse_error(self, status: int, body: bytes) -> SimmuxError:
        cause = (parse_model(_ErrorResponse, body) or _ErrorResponse()).error
        metadata = {"status": str(status), "code": self.http.sanitize_text(cause.code)}
        if cause.code in _KNOWN_ERRORS:
            reason, message, remedy = _KNOWN_ERRORS[cause.code]
            return SimmuxError(reason, message, remedy, **metadata)
        if cause.code == "LEASE_ENDED":
            return self.create_lease_ended_error("")
        server_message = self.http.sanitize_text(cause.message).rstrip(".") or f"HTTP {status}"
        if 400 <= status < 500:
            remedy = "Check the host's `url`." if status == 404 else ""
            return SimmuxError(
                Reason.REASON_HOST_REFUSED, f"Simlock rejected the request: {server_message}.", remedy, **metadata
            )
        return self.http.create_unavailable_error(f"failed: {server_message}", **metadata)

    def create_lease_ended_error(self, reason: str) -> SimmuxError:
        cause = _END_CAUSES.get(reason) or self.http.sanitize_text(reason)
        message = f"Simlock ended the lease: {cause}." if cause else "Simlock ended the lease."
        return SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, message, "Rent another with `simmux boot`.")


def is_route_missing(error: SimmuxError) -> bool:
    return error.metadata.get("status") == "404" and error.metadata.get("code") != UNKNOWN_LEASE
