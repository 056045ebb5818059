"""A fake Simlock gateway on loopback, with a demo phone behind each lease.

The operations of `script` are catalog, allocate, get, renew, release, exec, stream and rotate.
"""

import asyncio
import json
import math
import re
import time
from contextlib import aclosing, contextmanager, suppress

from aiohttp import WSMsgType, web

from simmux_daemon.demo.hub.serve_sim import build_avcc_envelopes
from simmux_daemon.demo.hub.server import create_application
from simmux_daemon.demo.hub.web import (
    HttpError,
    open_event_stream,
    open_socket,
    open_stream,
    run_concurrently,
    send_event,
)
from simmux_daemon.demo.model.ios import KEY_OF_USAGE, to_upright_point
from simmux_daemon.demo.rendering.capture import FrameStream
from simmux_daemon.demo.rendering.encoder import Encoder
from simmux_daemon.demo.tools.console import Console
from simmux_daemon.demo.tools.run import run_tool
from tests.fakes.agent_device import HEALTH, AgentDevice, RpcError, handle_rpc
from tests.fakes.rented import FaultScript, Worker, start_background_loop

TOKEN = "slk_canary-simlock-91ad"
OPERATOR = "slk_canary-operator-4e70"
CATALOG = [
    {
        "platform": "ios",
        "models": ["iPhone 17 Pro", "iPad Air", "Apple Watch", "iPhone 8", "iPhone Air"],
        "modelRuntimes": {
            "iPhone 17 Pro": ["26.0"],
            "iPad Air": ["26.0"],
            "Apple Watch": ["26.0"],
            "iPhone 8": [],
            "iPhone Air": ["26.0"],
        },
        "modelClasses": {"iPhone 17 Pro": "phone", "Apple Watch": "watch"},
        "modelWorkers": {"iPhone 17 Pro": ["w1"], "iPad Air": ["w1"], "Apple Watch": ["w1"], "iPhone 8": ["w1"]},
    },
    {"platform": "android", "models": ["Pixel 9"], "modelRuntimes": {"Pixel 9": ["35"]}},
]
_LIFECYCLE_ARGUMENTS = {
    "boot",
    "shutdown",
    "erase",
    "delete",
    "create",
    "kill-server",
    "reboot",
    "booted",
    "--set",
    "-P",
}
_BUTTONS = {
    "ios": {"home": "home"},
    "android": {"home": "home", "back": "back", "app_switcher": "recents", "lock": "power"},
}


def build_error_body(code, message=""):
    return {"error": {"code": code, "message": message or code}}


def _encode_frame(tag, payload=b""):
    payload = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return (len(payload) + 1).to_bytes(4) + bytes([tag]) + payload


class Lease:
    def __init__(self, params, worker, ttl):
        self.id, self.params, self.worker, self.ttl = params["leaseId"], params, worker, ttl
        self.agent_device = AgentDevice(worker)
        self.device_key = f"{worker.platform}:mobile:{worker.id}"
        self.renewal_count, self.renewed_at = 0, time.monotonic()
        self.end_reason = None
        self.ended = asyncio.Event()
        self.commands = []

    def end(self, reason):
        self.end_reason = self.end_reason or reason
        self.ended.set()


class FakeSimlock:
    def __init__(self, background):
        self.background = background
        self.script = FaultScript()
        self.leases = {}
        self.capacity, self.max_ttl = 10, math.inf
        # Any of "agent-device", "stream", "input", "rotate" and "events".
        self.disabled_routes = set()
        # A gateway that has just restarted does not know its leases.
        self.is_restarting = False
        self.has_keyboard = True
        app = create_application(self._create_auth_middleware())
        lease = "/v1/leases/{id}"
        app.add_routes(
            [
                web.get("/v1/identity", self._handle_identity),
                web.get("/v1/catalog", self._wrap_with_script("catalog", self._handle_catalog)),
                web.get("/v1/agent-device/health", self._handle_health),
                web.post("/v1/agent-device/rpc", self._handle_rpc),
                web.post("/v1/agent-device/upload", self._handle_upload),
                web.get("/v1/agent-device/artifacts/{artifact}", self._handle_download),
                web.get(lease, self._wrap_with_script("get", self._handle_get)),
                web.delete(lease, self._wrap_with_script("release", self._handle_release)),
                web.post(f"{lease}/renew", self._wrap_with_script("renew", self._handle_renew)),
                web.post(f"{lease}/exec", self._wrap_with_script("exec", self._handle_exec)),
                web.post(f"{lease}/rotate", self._wrap_with_script("rotate", self._handle_rotate)),
                web.get(f"{lease}/stream", self._wrap_with_script("stream", self._handle_stream)),
                web.get(f"{lease}/events", self._handle_events),
                web.get(f"{lease}/input", self._handle_input),
            ]
        )
        self.url = background.call(background.serve, app)

    @property
    def live_leases(self):
        return [lease for lease in self.leases.values() if not lease.end_reason]

    def get_lease(self, device):
        return self.leases[device.partition("/")[2] or device]

    def end_lease(self, lease, reason):
        self.background.call(lease.end, reason)

    def _create_auth_middleware(self):
        @web.middleware
        async def check_token(request, handler):
            if self.disabled_routes & set(request.path.split("/")):
                raise web.HTTPNotFound
            if (token := request.headers.get("Authorization", "").removeprefix("Bearer ")) not in (TOKEN, OPERATOR):
                raise HttpError(401, **build_error_body("UNAUTHENTICATED", f"Unknown token {token}"))
            return await handler(request)

        return check_token

    def _wrap_with_script(self, operation, handler):
        async def handle_scripted(request):
            return await self.script.handle_request(operation, request, lambda: handler(request))

        return handle_scripted

    def _find_lease(self, lease_id):
        lease = self.leases.get(lease_id)
        if lease and time.monotonic() - lease.renewed_at > lease.ttl:
            lease.end("expired")
        return None if self.is_restarting or not lease or lease.end_reason else lease

    def _require_lease(self, request):
        if lease := self._find_lease(request.match_info["id"]):
            return lease
        raise HttpError(404, **build_error_body("UNKNOWN_LEASE"))

    async def _handle_upload(self, request):
        return await self.leases[request.headers["x-agent-device-lease-id"]].agent_device.handle_upload(request)

    async def _handle_download(self, request):
        return await self.leases[request.headers["x-agent-device-lease-id"]].agent_device.handle_download(request)

    async def _handle_identity(self, request):
        return web.json_response(
            {"name": "ci", "role": "agent" if TOKEN in request.headers["Authorization"] else "operator"}
        )

    async def _handle_catalog(self, request):
        return web.json_response({"platforms": CATALOG})

    async def _handle_health(self, request):
        return web.json_response(HEALTH)

    async def _handle_rpc(self, request):
        if (await request.json())["method"] == "agent_device.lease.allocate":
            return await self.script.handle_request(
                "allocate", request, lambda: handle_rpc(request, self._allocate_lease)
            )
        return await handle_rpc(request, self._run_command)

    async def _allocate_lease(self, method, params):
        expected = {"tenantId": "proxy", "leaseProvider": "proxy", "backend": f"{params['platform']}-instance"}
        is_new = re.fullmatch("[0-9a-f]{32}", params["leaseId"]) and params["leaseId"] not in self.leases
        if not (is_new and expected.items() <= params.items() and params["runId"] and params["clientId"]):
            raise RpcError("INVALID_ARGS", "Invalid lease request")
        entry = next(entry for entry in CATALOG if entry["platform"] == params["platform"])
        runtimes = entry["modelRuntimes"][params.setdefault("device", entry["models"][0])]
        if params.setdefault("osVersion", runtimes[0]) not in runtimes:
            raise RpcError("INVALID_ARGS", f"Runtime {params['osVersion']} is not installed")
        if len(self.live_leases) >= self.capacity:
            raise RpcError("INVALID_ARGS", "No capacity for this request")
        worker = Worker(params["platform"], self.background.directory)
        await worker.start_inspection_server(self.background)
        lease = self.leases[params["leaseId"]] = Lease(params, worker, min(params["ttlMs"] / 1000, self.max_ttl))
        echoed = {key: params[key] for key in ("leaseId", "tenantId", "runId", "clientId", "backend", "leaseProvider")}
        return {"lease": {**echoed, "deviceKey": lease.device_key, "expiresAt": (time.time() + 86400) * 1000}}

    async def _run_command(self, method, params):
        meta = params["meta"]
        if (lease := self._find_lease(meta.get("leaseId"))) is None:
            raise RpcError("UNAUTHORIZED", "The lease ended", status=200, reason="LEASE_ENDED_BY_HOST")
        scope = {key: lease.params[key] for key in ("tenantId", "runId", "clientId", "leaseProvider")}
        scope |= {"deviceKey": lease.device_key, "leaseBackend": lease.params["backend"], "sessionIsolation": "tenant"}
        if not scope.items() <= meta.items() or params["command"] in ("boot", "shutdown"):
            raise RpcError("INVALID_ARGS", "Refused by the front")
        if params["command"] == "close":
            lease.end("explicit")
            return {"endedLeases": [{"leaseId": lease.id, "outcome": "released"}]}
        return await lease.agent_device.run_command(params)

    async def _handle_get(self, request):
        lease = self._require_lease(request)
        details = {"platform": lease.worker.platform, "device": lease.params["device"], "os": lease.params["osVersion"]}
        return web.json_response(
            {"lease": {"id": lease.id, "udid": lease.worker.id, "ttlMs": lease.ttl * 1000, **details}}
        )

    async def _handle_renew(self, request):
        lease = self._require_lease(request)
        lease.renewal_count, lease.renewed_at = lease.renewal_count + 1, time.monotonic()
        return web.json_response({"leaseId": lease.id, "notices": []})

    async def _handle_release(self, request):
        self._require_lease(request).end("explicit")
        return web.json_response({"released": True}, status=202)

    async def _handle_rotate(self, request):
        worker = self._require_lease(request).worker
        if worker.platform != "ios":
            raise HttpError(422, **build_error_body("ROTATION_UNSUPPORTED"))
        worker.phone.rotate_screen((await request.json())["orientation"])
        return web.json_response({})

    async def _handle_events(self, request):
        lease, response = self._require_lease(request), await open_event_stream(request)
        await lease.ended.wait()
        await send_event(response, {"reason": lease.end_reason}, "lease_lost")
        return response

    async def _handle_exec(self, request):
        lease, body = self._require_lease(request), await request.json()
        tool, args = body["tool"], body["args"]
        if tool not in ("simctl", "adb") or body.keys() - {"tool", "args", "stdin"}:
            raise HttpError(422, **build_error_body("UNKNOWN_PASSTHROUGH_TOOL"))
        if _LIFECYCLE_ARGUMENTS & set(args[:3]) or args[-1] == "shell" or lease.worker.id not in args:
            raise HttpError(422, **build_error_body("PASSTHROUGH_REFUSED"))
        lease.commands.append([tool, *args])
        events, response = asyncio.Queue(), await open_event_stream(request)

        def create_writer(stream):
            return lambda data: events.put_nowait(
                ("output", {"stream": stream, "chunk": data.decode(errors="replace")})
            )

        async def run_command():
            console = Console(create_writer("stdout"), create_writer("stderr"), body.get("stdin", "").encode())
            argv = ["xcrun", tool, *args] if tool == "simctl" else [tool, *args]
            events.put_nowait(("exit", {"exitCode": await run_tool(lease.worker.registry, argv, console)}))

        async with run_concurrently(run_command()):
            name = ""
            while name != "exit":
                name, data = await events.get()
                await send_event(response, data, name)
        return response

    async def _handle_stream(self, request):
        lease = self._require_lease(request)
        capture = lease.worker.capture
        response, encoder = (
            await open_stream(request, "application/vnd.simlock.stream+h264"),
            Encoder(capture.settings, "high"),
        )

        async def send_frames():
            async with aclosing(FrameStream(capture, (math.inf,)).stream_frames()) as frames:
                async for frame in frames:
                    unit = encoder.encode(frame)
                    meta = {"codec": "h264", "width": unit.size[0], "height": unit.size[1], "fps": 30}
                    extras = (
                        _encode_frame(0x05, meta) + _encode_frame(0x06) + _encode_frame(0x7F, b"from a later version")
                        if unit.restarted
                        else b""
                    )
                    await response.write(extras + build_avcc_envelopes(unit))

        async with run_concurrently(send_frames()):
            await lease.ended.wait()
        await response.write(_encode_frame(0x07, {"reason": lease.end_reason}))
        return response

    async def _handle_input(self, request):
        if not request.headers.get("Upgrade"):
            raise HttpError(426, **build_error_body("UPGRADE_REQUIRED"))
        lease = self._require_lease(request)
        socket, (width, height) = await open_socket(request, 64 << 10), lease.worker.phone.spec.pixels
        config = {
            "width": width,
            "height": height,
            "orientation": "portrait",
            "keyboardUnavailable": not self.has_keyboard,
        }
        await socket.send_bytes(b"\x83")
        await socket.send_bytes(b"\x82" + json.dumps(config).encode())

        async def close_when_lease_ends():
            await lease.ended.wait()
            await socket.close(code=4001, message=lease.end_reason.encode())

        async with run_concurrently(close_when_lease_ends()):
            async for message in socket:
                if message.type is WSMsgType.BINARY:
                    with suppress(KeyError, ValueError):
                        self._inject_input(lease.worker, message.data[0], json.loads(message.data[1:]))
        return socket

    def _inject_input(self, worker, tag, body):
        """Unknown messages are dropped without an error."""
        phone = worker.phone
        orientation = phone.orientation if worker.platform == "ios" else "portrait"
        if tag == 0x03 and 0 <= body["x"] <= 1 and 0 <= body["y"] <= 1:
            action = {"begin": "down", "move": "move", "end": "up"}[body["type"]]
            phone.inject_touch(action, 0, *to_upright_point(orientation, body["x"], body["y"]))
        elif tag == 0x04:
            phone.press_button(_BUTTONS[worker.platform][body["button"]])
        elif tag == 0x06 and self.has_keyboard:
            phone.inject_key(body["type"], KEY_OF_USAGE[body["usage"]])
        elif tag == 0x0B:
            start = to_upright_point(orientation, body["x"], body["y"])
            end = to_upright_point(orientation, body["x"] + body["dx"], body["y"] + body["dy"])
            phone.inject_scroll(*start, end[0] - start[0], end[1] - start[1])


@contextmanager
def start_fake_simlock():
    with start_background_loop() as loop:
        yield FakeSimlock(loop)
