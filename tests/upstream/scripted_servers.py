"""Servers whose responses a test scripts, for quirks and faults that the demo hub does not have."""

import asyncio
import json
from contextlib import asynccontextmanager

from aiohttp import WSMsgType, web

from simmux.errors import SimmuxError
from simmux.v1.screen_pb2 import InputEvent, Key, Touch
from simmux_daemon.core.tasks import cancel
from simmux_daemon.transport.endpoint import Endpoint
from simmux_daemon.transport.video_source import SourceTimeouts
from tests.harness import DEFAULT_TIMEOUT, wait_until_async

UDID = "11111111-2222-4333-8444-555555555555"
SERIAL = "emulator-5554"
SECRET = "canary-secret"
FORK = {"inputAdmission": True, "inputCopy": True, "inputPaste": True}
DOWN, MOVE, UP = 1, 2, 3


def make_timeouts(**overrides):
    """Return timeouts of which only those in `overrides` can expire during a test."""
    return SourceTimeouts(**dict.fromkeys(vars(SourceTimeouts()), 2 * DEFAULT_TIMEOUT) | overrides)


def make_touch(phase, x=0.5, y=0.5, **fields):
    return InputEvent(touch=Touch(phase=phase, x=x, y=y, **fields))


def make_key(usage, down):
    return InputEvent(key=Key(usage=usage, down=down))


async def send_events(sink, *events):
    for event in events:
        await sink.send(event)
    await sink.flush()


class FrameCollector:
    """A FrameSink that collects the frames of `source` in a task."""

    def __init__(self, source):
        self.frames, self.keyframes, self.provisional, self.orientations = [], 0, [], []
        self.task = asyncio.create_task(source.stream(self))

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await cancel(self.task)

    def push_frame(self, data, keyframe, provisional=False):
        (self.provisional if provisional else self.frames).append(data)
        self.keyframes += keyframe and not provisional

    def set_orientation(self, orientation, rotation_degrees):
        self.orientations.append((orientation, rotation_degrees))

    async def wait_until(self, condition):
        await wait_until_async(lambda: condition() or self.task.done(), interval=0.005)
        if not condition():
            await self.task

    async def wait_for_frames(self, count):
        await self.wait_until(lambda: len(self.frames) >= count)
        return self.frames

    async def wait_for_error(self):
        try:
            await asyncio.wait_for(self.task, DEFAULT_TIMEOUT)
        except SimmuxError as error:
            return error


class ScriptedServer:
    """`responses` maps a path to a status and a body, and overrides the built-in routes."""

    def __init__(self):
        self.responses, self.requests, self.received, self.sockets = {}, [], [], []
        # Sent with each of the `responses`.
        self.headers = {}
        # The last JSON body received on each route.
        self.bodies = {}
        # While cleared, the server keeps reading but does not respond.
        self.responding = asyncio.Event()
        self.responding.set()

    async def __aenter__(self):
        application = web.Application()
        application.router.add_route("*", "/{path:.*}", self._handle_request)
        self._runner = web.AppRunner(application, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.endpoint = Endpoint(self.url, SECRET, "the server")
        return self

    async def __aexit__(self, *_):
        await self.endpoint.close()
        await self._runner.cleanup()

    def count_requests(self, suffix):
        return sum(url.path.endswith(suffix) for url in self.requests)

    async def _handle_request(self, request):
        self.requests.append(request.rel_url)
        if request.can_read_body:
            self.bodies[request.path.rpartition("/")[2]] = await request.json()
        await self.responding.wait()
        if request.path in self.responses:
            status, body = self.responses[request.path]
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            return web.Response(status=status, body=body, headers=self.headers)
        return await self.handle_route(request, request.path.rpartition("/")[2]) or web.Response(status=404)

    @asynccontextmanager
    async def open_socket(self, request):
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        socket.abort, socket.pause_reading = request.transport.abort, request.transport.pause_reading
        self.sockets.append(socket)
        try:
            yield socket
        finally:
            self.sockets.remove(socket)

    async def read_messages(self, socket):
        async for message in socket:
            await self.responding.wait()
            if message.type == WSMsgType.PING:
                await socket.pong(message.data)
            elif message.type in (WSMsgType.BINARY, WSMsgType.TEXT):
                yield message.data


class ScriptedServeSim(ScriptedServer):
    """Each video connection receives the chunks in `avcc` or `mjpeg`, then whatever is written to `body`."""

    def __init__(self, avcc=(), mjpeg=(), features=None):
        super().__init__()
        self.avcc, self.mjpeg, self.features = avcc, mjpeg, features or {}
        self.config = {"width": 96, "height": 208, "orientation": "portrait"}
        self.build_result = lambda request_id: json.dumps({"requestId": request_id, "ok": True}).encode()
        self.close_frame = None
        self.bodies_by_route = {}

    async def report_orientation(self, orientation):
        self.config["orientation"] = orientation
        for socket in self.sockets:
            await socket.send_bytes(b"\x82" + json.dumps(self.config).encode())

    async def handle_route(self, request, name):
        if request.path == "/grid/api":
            return web.json_response(
                {"devices": [{"device": UDID, "name": "iPhone", "runtime": "iOS-26-5", "state": "Booted"}]}
            )
        if name == "api":
            return web.json_response({"device": UDID, "execToken": SECRET, **self.features})
        if name == "config":
            return web.json_response(self.config)
        if name == "ws":
            return await self._handle_input(request)
        if not name.startswith("stream."):
            return None
        body = web.StreamResponse()
        await body.prepare(request)
        self.body, self.transport, self.has_sent_all = body, request.transport, False
        self.bodies_by_route[name] = body
        try:
            for chunk in getattr(self, name.removeprefix("stream.")):
                await body.write(chunk)
                await asyncio.sleep(0)
            self.has_sent_all = True
            return await asyncio.Future()
        finally:
            if self.bodies_by_route.get(name) is body:
                del self.bodies_by_route[name]

    async def _handle_input(self, request):
        async with self.open_socket(request) as socket:
            if self.close_frame:
                await socket.close(code=self.close_frame[0], message=self.close_frame[1])
                return socket
            await socket.send_bytes(b"\x82" + json.dumps(self.config).encode())
            if self.features.get("inputAdmission"):
                await socket.send_bytes(b"\x83\xff")
            async for message in self.read_messages(socket):
                tag, body = message[0], json.loads(message[1:])
                self.received.append((tag, body))
                if tag in (0x11, 0x12) and self.features.get("inputCopy"):
                    await socket.send_bytes(bytes([tag | 0x80]) + self.build_result(body["requestId"]))
                elif tag == 0x07 and body["orientation"] != self.config["orientation"]:
                    await self.report_orientation(body["orientation"])
        return socket


class ScriptedServeEmu(ScriptedServer):
    """Each video socket receives `video`. `on_reset` lists the messages to send for successive keyframe requests."""

    def __init__(self, video=(), fork=True, on_reset=()):
        super().__init__()
        self.video, self.on_reset = video, list(on_reset)
        self.api = {
            "serial": SERIAL,
            "device": "sdk gphone",
            "size": {"width": 96, "height": 208},
            "status": "streaming",
        }
        self.api |= {"generation": 0, "stream": {"transport": "websocket"}} if fork else {}
        self.error = None

    async def handle_route(self, request, name):
        if name == "api":
            return web.json_response(self.api)
        if name != "ws":
            return None
        async with self.open_socket(request) as socket:
            if request.query.get("video") != "0" or "generation" not in self.api:
                await self.send(socket, self.video)
            async for text in self.read_messages(socket):
                self.received.append(message := json.loads(text))
                if self.error:
                    await socket.send_json({"ok": False, "error": self.error})
                elif message.get("ack", True):
                    await socket.send_json({"ok": True})
                if message["type"] == "reset-video" and self.on_reset:
                    await self.send(socket, self.on_reset.pop(0))
        return socket

    async def send(self, socket, messages):
        for message in messages:
            await (socket.send_str(message) if isinstance(message, str) else socket.send_bytes(message))
