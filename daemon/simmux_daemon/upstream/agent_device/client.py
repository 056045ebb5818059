"""agent-device's HTTP routes, and the translation of its errors."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import aiohttp
from pydantic import BaseModel, JsonValue, ValidationError

from simmux_daemon.core.errors import Reason, SimmuxError, create_limit_error
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.transport.http_client import HttpClient, HttpResponse, make_auth_header, parse_model

# A larger request makes the server reset the connection.
MAX_REQUEST_BYTES = 1 << 20
HEALTH_SECONDS = 10.0
TRANSFER_SECONDS = 600.0
LEASE_ENDED = ("LEASE_ENDED_BY_HOST", "LEASE_NOT_FOUND")

_REASONS = {
    "APP_NOT_INSTALLED": Reason.REASON_APP_NOT_INSTALLED,
    "DEVICE_IN_USE": Reason.REASON_DEVICE_CLAIMED,
    "DEVICE_NOT_FOUND": Reason.REASON_HOST_UNAVAILABLE,
    "TOOL_MISSING": Reason.REASON_SETUP_NEEDED,
    "UNSUPPORTED_OPERATION": Reason.REASON_UNSUPPORTED,
    "UNSUPPORTED_PLATFORM": Reason.REASON_UNSUPPORTED,
}
_REMEDIES = {
    "APP_NOT_INSTALLED": "Check the id, or install the app with `simmux app install PATH`.",
    "DEVICE_IN_USE": "Another agent-device session has the device. End it with `agent-device close`.",
}

ResultData = dict[str, JsonValue]


@dataclass(frozen=True)
class ServerAddress:
    base_url: str = field(repr=False)
    token: str = field(repr=False)


AddressResolver = Callable[[], Awaitable[ServerAddress]]


class _ErrorDetails(Message):
    reason: JsonValue = None


class _ErrorData(Message):
    code: str = ""
    details: _ErrorDetails | None = None


class _RpcError(Message):
    message: str = ""
    data: _ErrorData = _ErrorData()


class _Result(Message):
    data: ResultData | None = None


class _Envelope(Message):
    result: _Result | None = None
    error: _RpcError | None = None


class _Request(BaseModel):
    jsonrpc: str = "2.0"
    id: JsonValue = "1"
    method: str
    params: Mapping[str, object]


class _UploadResult(Message):
    upload_id: str = ""
    error: str = ""


def parse_result[S: BaseModel](model_type: type[S], data: object) -> S:
    try:
        return model_type.model_validate(data)
    except ValidationError:
        raise SimmuxError(
            Reason.REASON_ACTION_FAILED,
            "agent-device sent a response that simmux cannot parse.",
            "Its version may be newer than this simmux supports.",
        ) from None


class AgentDeviceClient:
    """`locate` is awaited before each request, because the port and token change when the daemon restarts."""

    def __init__(self, locate: AddressResolver, name: str = "agent-device") -> None:
        self.http = HttpClient(name)
        self._locate = locate

    @classmethod
    def from_address(cls, address: ServerAddress, name: str = "agent-device") -> AgentDeviceClient:
        async def get_address() -> ServerAddress:
            return address

        return cls(get_address, name)

    async def close(self) -> None:
        await self.http.close()

    @asynccontextmanager
    async def open_response(
        self, method: str, route: str, headers: Mapping[str, str], data: object = None, *, timeout: float
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        address = await self._locate()
        self.http.secrets.add(address.token)
        url, headers = address.base_url.rstrip("/") + route, {**headers, **make_auth_header(address.token)}
        async with self.http.open_response(method, url, headers, data=data, timeout=timeout) as response:
            if "ngrok-error-code" in response.headers:
                raise self.http.create_unavailable_error("is behind a tunnel that is down: its session may have ended")
            yield response

    async def request(
        self, method: str, route: str, headers: Mapping[str, str] = {}, data: object = None, *, timeout: float
    ) -> HttpResponse:
        async with self.open_response(method, route, headers, data, timeout=timeout) as response:
            return await self.http.read_response(response)

    async def call_method(
        self, method: str, params: Mapping[str, object], timeout: float, id: JsonValue = "1"
    ) -> HttpResponse:
        body = _Request(id=id, method=method, params=params).model_dump_json().encode()
        if len(body) > MAX_REQUEST_BYTES:
            raise create_limit_error("A request to agent-device", "1 MiB")
        return await self.request("POST", "/rpc", {"Content-Type": "application/json"}, body, timeout=timeout)

    def extract_result(self, response: HttpResponse, command: str, private: bool = False) -> ResultData:
        """Errors have the metadata `status`, `code` and `detail`. `private` omits the message, which may echo
        arguments.
        """
        envelope = parse_model(_Envelope, response.body) or _Envelope()
        if envelope.result:
            return envelope.result.data or {}
        failure = envelope.error or _RpcError()
        code = self.http.sanitize_text(failure.data.code)
        detail = self.http.sanitize_text(str(failure.data.details.reason or "")) if failure.data.details else ""
        metadata = {"status": str(response.status), "code": code, "detail": detail}
        if detail in LEASE_ENDED:
            raise SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, "Simlock ended the lease.", "Rent another.", **metadata)
        if response.status == 401:
            raise SimmuxError(Reason.REASON_HOST_REFUSED, f"{self.http.name} rejected simmux's token.", **metadata)
        if not envelope.error:
            raise self.http.create_unavailable_error(f"returned HTTP {response.status} and no result", **metadata)
        server_message = (detail or code) if private else self.http.sanitize_text(failure.message).rstrip(".")
        is_down = response.status in (502, 503, 504)
        reason = Reason.REASON_HOST_UNAVAILABLE if is_down else _REASONS.get(code, Reason.REASON_ACTION_FAILED)
        raise SimmuxError(
            reason, f"{self.http.name} failed at `{command}`: {server_message}.", _REMEDIES.get(code, ""), **metadata
        )

    async def upload_artifact(self, body: object, headers: Mapping[str, str]) -> str:
        response = await self.request("POST", "/upload", headers, body, timeout=TRANSFER_SECONDS)
        uploaded = parse_model(_UploadResult, response.body) or _UploadResult()
        if not uploaded.upload_id:
            server_message = self.http.sanitize_text(uploaded.error) or f"HTTP {response.status}"
            raise SimmuxError(Reason.REASON_ACTION_FAILED, f"{self.http.name} rejected the upload: {server_message}")
        return uploaded.upload_id
