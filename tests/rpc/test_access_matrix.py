"""Tests every RPC in the descriptors, over every transport, with every kind of credential."""

import importlib
import pkgutil
import struct
from contextlib import asynccontextmanager
from datetime import timedelta

import aiohttp
import grpc
import pytest
from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection_pb2

import simmux.v1
from simmux.enums import get_enum_names
from simmux.v1 import auth_pb2, options_pb2
from simmux.v1.options_pb2 import Scope
from simmux_daemon.rpc import guard
from tests.harness import serve_in_process, wait_until_async

FILES = [
    importlib.import_module(f"simmux.v1.{module.name}").DESCRIPTOR
    for module in pkgutil.iter_modules(simmux.v1.__path__)
    if module.name.endswith("_pb2")
]
SIMMUX_METHODS = [method for file in FILES for service in file.services_by_name.values() for method in service.methods]
STANDARD_METHODS = [
    *health_pb2.DESCRIPTOR.services_by_name["Health"].methods,
    *reflection_pb2.DESCRIPTOR.services_by_name["ServerReflection"].methods,
]
UNAUTHENTICATED, DENIED, ADMITTED = "unauthenticated", "denied", "admitted"
# Most admitted calls fail because their request is empty. These codes would indicate a missing or broken RPC.
SERVER_ERRORS = {2: "unknown", 12: "unimplemented", 13: "internal"}
READ_PREFIXES = (
    "List",
    "Watch",
    "Get",
    "Follow",
    "Attach",
    "Record",
    "Screenshot",
    "Snapshot",
    "Measure",
    "Wait",
    "Devices",
)
SELF_SERVICE = ("WhoAmI", "DeriveToken", "CreateTicket", "Doctor", "Check")


def get_method_path(method):
    return f"/{method.containing_service.full_name}/{method.name}"


def get_scope(method):
    return method.GetOptions().Extensions[options_pb2.scope] if method in SIMMUX_METHODS else Scope.SCOPE_VIEW


def classify_status(code):
    return {16: UNAUTHENTICATED, 7: DENIED, **SERVER_ERRORS}.get(code, ADMITTED)


def parse_status_code(trailers):
    return int(trailers.split(b"grpc-status:")[1].split()[0])


@asynccontextmanager
async def connect_grpc(daemon, headers):
    async def call_method(method):
        # All call types share this wire format. grpc.aio loses the status if a streamed write races a rejection.
        stream = channel.unary_stream(get_method_path(method))(b"", metadata=tuple(headers.items()))
        try:
            await stream.read()
            return ADMITTED
        except grpc.RpcError as failure:
            return classify_status(failure.code().value[0])
        finally:
            stream.cancel()

    async with grpc.aio.insecure_channel(daemon.address) as channel:
        yield call_method


@asynccontextmanager
async def connect_grpc_web(daemon, headers):
    async def call_method(method):
        async with session.post(daemon.web_url + get_method_path(method), data=bytes(5)) as reply:
            if "grpc-status" in reply.headers:
                return classify_status(int(reply.headers["grpc-status"]))
            flags, length = struct.unpack(">BI", await reply.content.readexactly(5))
            return (
                classify_status(parse_status_code(await reply.content.readexactly(length)))
                if flags & 0x80
                else ADMITTED
            )

    async with aiohttp.ClientSession(headers={**headers, "content-type": "application/grpc-web+proto"}) as session:
        yield call_method


@asynccontextmanager
async def connect_websocket(daemon, headers):
    async def call_method(method):
        try:
            socket = await session.ws_connect(f"{daemon.web_url}/ws")
        except aiohttp.WSServerHandshakeError as error:
            return {401: UNAUTHENTICATED}[error.status]
        async with socket:
            for kind, payload in ((1, get_method_path(method).encode()), (2, b""), (3, b"")):
                await socket.send_bytes(struct.pack(">BI", kind, 1) + payload)
            while (message := await socket.receive_bytes())[0] not in (2, 3):
                pass
            return ADMITTED if message[0] == 2 else classify_status(parse_status_code(message))

    async with aiohttp.ClientSession(headers=headers) as session:
        yield call_method


async def create_credentials(daemon):
    """Return each bearer secret with its scope, which is None for an invalid secret."""
    async with daemon.create_async_client() as owner:

        async def create_token(name, scope=Scope.SCOPE_ADMIN, ttl=None):
            request = auth_pb2.CreateTokenRequest(name=name, scope=scope, ttl=ttl)
            return (await owner.auth_service.CreateToken(request)).secret

        secrets = {name: (await create_token(name, scope), scope) for name, scope in get_enum_names(Scope).items()}
        secrets["expired"] = await create_token("expired", ttl=timedelta(milliseconds=1)), None
        secrets["revoked"] = await create_token("revoked"), None
        await owner.auth_service.RevokeToken(auth_pb2.RevokeTokenRequest(name="revoked"))
    await wait_until_async(lambda: any(grant.is_expired for grant in daemon.app.tokens.list_grants()))
    return {**secrets, "none": ("", None), "unknown": ("smx_nobody", None)}


@pytest.mark.parametrize("transport", [connect_grpc, connect_grpc_web, connect_websocket])
async def test_each_rpc_admits_exactly_its_scope_and_above(tmp_path, transport):
    methods = [
        method
        for method in SIMMUX_METHODS + STANDARD_METHODS
        if not (transport is connect_grpc_web and method.client_streaming)
    ]
    expected, actual = {}, {}
    async with serve_in_process(tmp_path) as daemon:
        for name, (secret, scope) in (await create_credentials(daemon)).items():
            async with transport(daemon, {"authorization": f"Bearer {secret}"} if secret else {}) as call_method:
                for method in methods:
                    key = (name, get_method_path(method))
                    expected[key] = UNAUTHENTICATED if not scope else ADMITTED if scope >= get_scope(method) else DENIED
                    actual[key] = await call_method(method)
    assert actual == expected


def test_every_rpc_declares_scope_and_view_is_read_only():
    assert [get_method_path(method) for method in SIMMUX_METHODS if not get_scope(method)] == []
    viewable = [method.name for method in SIMMUX_METHODS if get_scope(method) == Scope.SCOPE_VIEW]
    assert [name for name in viewable if not name.startswith(READ_PREFIXES) and name not in SELF_SERVICE] == []


async def test_rpc_without_scope_is_denied_to_owner(tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "get_required_scope", lambda _: Scope.SCOPE_UNSPECIFIED)
    async with (
        serve_in_process(tmp_path) as daemon,
        connect_grpc(daemon, {"authorization": f"Bearer {daemon.token}"}) as call_method,
    ):
        assert await call_method(SIMMUX_METHODS[0]) == DENIED
