"""The two transports, over generic handlers that do not depend on the daemon."""

import asyncio
import base64
import re
from urllib.parse import unquote

import aiohttp
import grpc
import pytest
from google.protobuf.wrappers_pb2 import BytesValue

from simmux.v1.errors_pb2 import Reason
from simmux_web import grpc_web, multiplex, server, start_bridge
from simmux_web.calls import MAX_MESSAGE_BYTES
from simmux_web.grpc_web import MAX_BODY_MESSAGES
from simmux_web.multiplex import MAX_STREAMS_PER_SOCKET, REQUEST_WINDOW_BYTES
from tests.harness import wait_until_async
from tests.web.wire import (
    CANCEL,
    CREDIT,
    END,
    GRPC_WEB,
    MESSAGE,
    OPEN,
    PING,
    build_envelope,
    parse_error,
    parse_response,
    parse_trailers,
    receive_message,
    send,
)

ON_LOOPBACK = {"redeem": lambda *_: None, "sign_out": lambda _: None, "host": "127.0.0.1", "port": 0}


def encode_value(data):
    return BytesValue(value=data).SerializeToString()


class ProbeService:
    def __init__(self):
        self.running = 0
        self.flooded = 0
        self.may_read = asyncio.Event()

    async def echo(self, request, context):
        return request

    async def metadata(self, request, context):
        return BytesValue(value=repr(dict(context.invocation_metadata())).encode())

    async def fail(self, request, context):
        await context.write(request)
        await context.abort(grpc.StatusCode.ABORTED, "100% wrong\r\nx: é", (("why-bin", b"\xff\x00"),))

    async def crash(self, request, context):
        raise RuntimeError("a secret")

    async def hang(self, request, context):
        self.running += 1
        try:
            await context.write(request)
            await asyncio.Future()
        finally:
            self.running -= 1

    async def flood(self, request, context):
        while True:
            await context.write(BytesValue(value=bytes(100_000)))
            self.flooded += 1
            await asyncio.sleep(0)

    async def total(self, requests, context):
        await self.may_read.wait()
        return BytesValue(value=b"%d" % sum([len(request.value) async for request in requests]))

    async def chat(self, requests, context):
        async for request in requests:
            await context.write(request)

    def build_handlers(self):
        shapes = {
            grpc.unary_unary_rpc_method_handler: [self.echo, self.metadata, self.crash],
            grpc.unary_stream_rpc_method_handler: [self.fail, self.hang, self.flood],
            grpc.stream_unary_rpc_method_handler: [self.total],
            grpc.stream_stream_rpc_method_handler: [self.chat],
        }
        table = {
            f"/probe/{method.__name__}": shape(method, BytesValue.FromString, BytesValue.SerializeToString)
            for shape, methods in shapes.items()
            for method in methods
        }
        return {**table, "/simmux.v1.AuthService/WhoAmI": table["/probe/echo"]}


@pytest.fixture
async def probe():
    probe = ProbeService()
    probe.bridge = await start_bridge(probe.build_handlers(), **ON_LOOPBACK)
    async with aiohttp.ClientSession(f"http://127.0.0.1:{probe.bridge.port}") as probe.http:
        yield probe
    await probe.bridge.close()


async def post_request(probe, method, body, **headers):
    async with probe.http.post(f"/probe/{method}", data=body, headers={**GRPC_WEB, **headers}) as reply:
        assert reply.status == 200
        return parse_response(await reply.read())


def open_websocket(probe):
    return probe.http.ws_connect("/ws", headers={"Authorization": "Bearer secret"}, max_msg_size=0, compress=15)


async def call_over_websocket(socket, stream, head, request=b""):
    for kind, payload in ((OPEN, f"/probe/{head}".encode()), (MESSAGE, request), (END, b"")):
        await send(socket, kind, stream, payload)


async def test_unary_call_succeeds(probe):
    assert await post_request(probe, "echo", build_envelope(encode_value(b"hi"))) == (
        [encode_value(b"hi")],
        {"grpc-status": "0"},
    )


async def test_text_body_is_chunked_base64(probe):
    request = build_envelope(encode_value(b"hello"))
    body = base64.b64encode(request[:4]) + base64.b64encode(request[4:])
    reply = await probe.http.post("/probe/echo", data=body, headers={"Content-Type": "application/grpc-web-text"})
    assert reply.content_type == "application/grpc-web-text+proto"
    decoded = b"".join(map(base64.b64decode, re.findall(rb"[^=]+=*", await reply.read())))
    assert parse_response(decoded) == ([encode_value(b"hello")], {"grpc-status": "0"})


async def test_error_trailers_are_escaped_and_follow_the_messages(probe):
    messages, trailers = await post_request(probe, "fail", build_envelope(encode_value(b"first")))
    assert messages == [encode_value(b"first")]
    assert unquote(trailers.pop("grpc-message")) == "100% wrong\r\nx: é"
    assert trailers == {"grpc-status": "10", "why-bin": "/wA"}


async def test_stream_is_unbuffered_and_disconnect_cancels_it(probe):
    request = build_envelope(encode_value(b"now"))
    reply = await probe.http.post("/probe/hang", data=request, headers={**GRPC_WEB, "Accept-Encoding": "gzip"})
    assert await reply.content.readexactly(len(request)) == request
    assert "no-transform" in reply.headers["Cache-Control"] and "Content-Encoding" not in reply.headers
    assert probe.running == 1
    reply.close()
    await wait_until_async(lambda: probe.running == 0)


async def test_deadline_ends_the_handler(probe):
    _, trailers = await post_request(probe, "hang", build_envelope(), **{"grpc-timeout": "20m"})
    assert (trailers["grpc-status"], parse_error(trailers).reason, probe.running) == ("4", Reason.REASON_TIMED_OUT, 0)


async def test_handler_crash_does_not_leak_its_cause(probe):
    _, trailers = await post_request(probe, "crash", build_envelope())
    assert trailers["grpc-status"] == "13" and "secret" not in str(trailers) + str(parse_error(trailers))


BAD_REQUESTS = {
    "no message": ("echo", b"", {}, Reason.REASON_INVALID_ARGUMENT),
    "two messages": ("echo", build_envelope() * 2, {}, Reason.REASON_INVALID_ARGUMENT),
    "cut header": ("echo", b"\0\0", {}, Reason.REASON_INVALID_ARGUMENT),
    "cut message": ("echo", build_envelope(b"abc")[:-1], {}, Reason.REASON_INVALID_ARGUMENT),
    "compressed": ("echo", build_envelope(flags=1), {}, Reason.REASON_INVALID_ARGUMENT),
    "not protobuf": ("echo", build_envelope(b"\xff"), {}, Reason.REASON_INVALID_ARGUMENT),
    "bad timeout": ("echo", build_envelope(), {"grpc-timeout": "soon"}, Reason.REASON_INVALID_ARGUMENT),
    "claims 4 GiB": ("echo", b"\0\xff\xff\xff\xff", {}, Reason.REASON_LIMIT_EXCEEDED),
    "long body": ("echo", bytes(2 * MAX_MESSAGE_BYTES), {}, Reason.REASON_LIMIT_EXCEEDED),
    "many messages": ("chat", build_envelope() * (MAX_BODY_MESSAGES + 1), {}, Reason.REASON_LIMIT_EXCEEDED),
    "unknown method": ("absent", build_envelope(), {}, Reason.REASON_VERSION_MISMATCH),
}


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("case", BAD_REQUESTS)
async def test_bad_request_gets_a_typed_error(probe, case):
    method, body, headers, reason = BAD_REQUESTS[case]
    messages, trailers = await post_request(probe, method, body, **headers)
    assert (messages, parse_error(trailers).reason) == ([], reason)


async def test_other_content_types_are_rejected(probe):
    reply = await probe.http.post("/probe/echo", data=build_envelope(), headers={"Content-Type": "text/plain"})
    assert reply.status == 415


async def test_streams_share_a_socket_at_every_frame_length(probe):
    async with open_websocket(probe) as socket:
        assert not socket.compress
        await send(socket, OPEN, 1, b"/probe/chat")
        await send(socket, OPEN, 0xFFFFFFFF, b"/probe/chat")
        # Around the sizes at which a WebSocket frame's header grows.
        for size in (0, 118, 119, 120, 65526, 65527, 65528, MAX_MESSAGE_BYTES - 5):
            for stream in (1, 0xFFFFFFFF):
                await send(socket, MESSAGE, stream, encode_value(b"x" * size))
                while (reply := await receive_message(socket))[0] == CREDIT:
                    pass
                assert reply == (MESSAGE, stream, encode_value(b"x" * size))
        await send(socket, END, 1)
        assert await receive_message(socket) == (END, 1, b"grpc-status: 0\r\n")
        await send(socket, MESSAGE, 1, b"after its end")
        await send(socket, PING, 7)
        assert await receive_message(socket) == (PING, 7, b"")


async def test_call_has_its_own_metadata_and_the_sockets_credential(probe):
    async with open_websocket(probe) as socket:
        await call_over_websocket(socket, 1, "metadata\r\nSimmux-Actor: me\r\nauthorization: Bearer other")
        metadata = BytesValue.FromString((await receive_message(socket))[2]).value.decode()
    assert metadata == repr({"simmux-actor": "me", "authorization": "Bearer secret"})


async def test_cancelling_a_deadline_and_closing_each_end_a_handler(probe):
    async with open_websocket(probe) as socket:
        for stream in (1, 2):
            await call_over_websocket(socket, stream, "hang")
            await receive_message(socket)
        await call_over_websocket(socket, 3, "hang\r\ngrpc-timeout: 20m")
        while (reply := await receive_message(socket))[0] != END:
            pass
        assert (reply[1], parse_trailers(reply[2])["grpc-status"], probe.running) == (3, "4", 2)
        await send(socket, CANCEL, 1)
        await wait_until_async(lambda: probe.running == 1)
    await wait_until_async(lambda: probe.running == 0)


async def test_unread_socket_blocks_handlers_and_survives_a_cancel(probe):
    async def is_handler_blocked():
        before = probe.flooded
        for _ in range(200):
            await asyncio.sleep(0)
        return before > 0 and probe.flooded == before

    async with open_websocket(probe) as socket:
        await call_over_websocket(socket, 1, "flood")
        await call_over_websocket(socket, 2, "flood")
        await wait_until_async(is_handler_blocked)
        stuck_at = probe.flooded
        assert stuck_at < 400
        await send(socket, CANCEL, 1)
        await wait_until_async(is_handler_blocked)
        streams = [(await receive_message(socket))[1] for _ in range(stuck_at + 100)]
        assert set(streams[-20:]) == {2}


async def test_upload_is_credited_as_it_is_read_and_blocks_no_other_stream(probe):
    chunk = encode_value(bytes(300_000))
    async with open_websocket(probe) as socket:
        await send(socket, OPEN, 1, b"/probe/total")
        for _ in range(4):
            await send(socket, MESSAGE, 1, chunk)
        await call_over_websocket(socket, 2, "echo", encode_value(b"meanwhile"))
        assert [(await receive_message(socket))[:2] for _ in range(2)] == [(MESSAGE, 2), (END, 2)]
        probe.may_read.set()
        assert [await receive_message(socket) for _ in range(4)] == [(CREDIT, 1, (len(chunk) + 5).to_bytes(4))] * 4
        await send(socket, END, 1)
        assert await receive_message(socket) == (MESSAGE, 1, encode_value(b"1200000"))


async def test_only_the_stream_past_the_limit_is_rejected(probe):
    async with open_websocket(probe) as socket:
        for stream in range(MAX_STREAMS_PER_SOCKET + 1):
            await send(socket, OPEN, stream, b"/probe/chat")
        kind, stream, trailers = await receive_message(socket)
        assert (kind, stream) == (END, MAX_STREAMS_PER_SOCKET)
        assert parse_error(parse_trailers(trailers)).reason == Reason.REASON_LIMIT_EXCEEDED
        await send(socket, MESSAGE, 0, encode_value(b"still here"))
        assert await receive_message(socket) == (MESSAGE, 0, encode_value(b"still here"))


async def test_socket_past_the_limit_is_rejected(probe, monkeypatch):
    monkeypatch.setattr(server, "MAX_SOCKETS", 1)
    async with open_websocket(probe):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await open_websocket(probe)


async def test_client_that_stops_answering_pings_is_dropped(probe, monkeypatch):
    monkeypatch.setattr(multiplex, "HEARTBEAT_SECONDS", 0.2)
    async with probe.http.ws_connect("/ws", headers={"Authorization": "Bearer secret"}, autoping=False) as socket:
        await call_over_websocket(socket, 1, "hang")
        await receive_message(socket)
        for _ in range(2):
            assert (await socket.receive()).type == aiohttp.WSMsgType.PING
            await socket.pong()
        assert probe.running == 1
        await wait_until_async(lambda: probe.running == 0)


@pytest.mark.parametrize("sent", [b"", b"POST /probe/echo HTTP/1.1\r\nHost: local"])
async def test_connection_that_makes_no_request_is_closed(monkeypatch, sent):
    monkeypatch.setattr(server, "IDLE_SECONDS", 0.05)
    bridge = await start_bridge({}, **ON_LOOPBACK)
    reader, writer = await asyncio.open_connection("127.0.0.1", bridge.port)
    writer.write(sent)
    assert await reader.read() == b""
    writer.close()
    await bridge.close()


async def test_body_that_never_arrives_times_out(probe, monkeypatch):
    monkeypatch.setattr(grpc_web, "BODY_TIMEOUT_SECONDS", 0.05)
    for path in (b"/probe/echo", b"/session"):
        reader, writer = await asyncio.open_connection("127.0.0.1", probe.bridge.port)
        headers = b"Host: localhost\r\nContent-Type: application/grpc-web\r\nContent-Length: 5"
        writer.write(b"POST %s HTTP/1.1\r\n%s\r\n\r\n" % (path, headers))
        assert b" 408 " in await reader.readline()
        writer.close()


BREACHES = {
    "short": [b"\1\0"],
    "unknown kind": [b"\x09\0\0\0\1"],
    "opened twice": [b"\1\0\0\0\1/probe/total"],
    "not ASCII": [b"\1\0\0\0\2/\xff"],
    "after END": [b"\3\0\0\0\1", b"\2\0\0\0\1"],
    "past the window": [b"\2\0\0\0\1" + bytes(REQUEST_WINDOW_BYTES), b"\2\0\0\0\1"],
}


@pytest.mark.parametrize("case", BREACHES)
async def test_framing_violation_closes_the_socket_with_a_reason(probe, case):
    messages = BREACHES[case]
    async with open_websocket(probe) as socket:
        await send(socket, OPEN, 1, b"/probe/total")
        for message in messages:
            await socket.send_bytes(message)
        closing = await socket.receive()
    assert (closing.type, closing.data) == (aiohttp.WSMsgType.CLOSE, 1002) and closing.extra


async def test_oversized_message_is_rejected_from_its_header(probe):
    reader, writer = await asyncio.open_connection("127.0.0.1", probe.bridge.port)
    writer.write(
        b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: upgrade\r\nSec-WebSocket-Version: 13"
        b"\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nAuthorization: Bearer secret\r\n\r\n"
    )
    await reader.readuntil(b"\r\n\r\n")
    writer.write(b"\x82\xff" + (MAX_MESSAGE_BYTES + 100).to_bytes(8) + bytes(64))
    closing = await reader.readexactly(4)
    writer.close()
    assert (closing[0], int.from_bytes(closing[2:])) == (0x88, 1009)


async def test_closing_the_bridge_ends_calls_with_a_reason(probe):
    async with open_websocket(probe) as socket:
        await call_over_websocket(socket, 1, "hang")
        await receive_message(socket)
        _, closing = await asyncio.gather(probe.bridge.close(), socket.receive())
    assert (closing.data, closing.extra, probe.running) == (1001, "The daemon is stopping.", 0)
