"""The servers of one EAS session: its preview server, locked to WebRTC, and its agent-device daemon."""

import json
import secrets

from aiohttp import web

from simmux_daemon.demo.hub.serve_emu import ServeEmu
from simmux_daemon.demo.hub.serve_sim import ServeSim
from simmux_daemon.demo.hub.server import create_application
from simmux_daemon.demo.hub.web import drop_connection, open_socket
from tests.fakes.agent_device import HEALTH, AgentDevice, handle_rpc
from tests.fakes.rented import STREAM, Worker

_SIMCTL_UI_OPTIONS = {"appearance": "appearance", "textSize": "content_size", "increaseContrast": "increase_contrast"}
_AX_SETTINGS = {
    "reduceMotion": "reduce-motion",
    "reduceTransparency": "reduce-transparency",
    "showBorders": "show-borders",
    "voiceover": "voiceover",
    "colorFilter": "color-filter",
    "liquidGlass": "liquid-glass",
}
_ACTIONS = [f"{name}.{verb}" for name in (*_SIMCTL_UI_OPTIONS, *_AX_SETTINGS) for verb in ("get", "set")]
_ACTIONS += ["location.clear", "app.container", "file.readBase64"]


class Tunnel:
    """An Android preview has no token, as on some of Expo's workers."""

    # An old worker has no /exec-ws.
    has_actions = True

    def __init__(self, worker):
        self.worker, self.is_dead = worker, False
        self.agent_device = AgentDevice(worker)
        self.token = f"canary-agent-device-{secrets.token_hex(4)}"
        self.preview_token = f"canary-preview-{secrets.token_hex(4)}" if worker.platform == "ios" else None
        self.actions = []

    @classmethod
    async def open(cls, background, platform, has_preview):
        tunnel = cls(Worker(platform, background.directory))
        await tunnel.worker.start_inspection_server(background)
        tunnel.config = {
            "__typename": "AgentDeviceRunSessionRemoteConfig",
            "agentDeviceRemoteSessionUrl": await background.serve(tunnel._create_agent_device_app()),
            "agentDeviceRemoteSessionToken": tunnel.token,
            "previewApiUrl": await background.serve(tunnel._create_preview_app()) if has_preview else None,
            "webPreviewToken": tunnel.preview_token,
        }
        return tunnel

    def shut_down(self):
        self.is_dead = True
        self.worker.registry.shut_down_phone(self.worker.phone)

    def _create_auth_middleware(self, token, is_public=lambda request: False):
        @web.middleware
        async def check_token(request, handler):
            if self.is_dead:
                return web.Response(status=404, headers={"ngrok-error-code": "ERR_NGROK_3200"})
            if token and request.headers.get("Authorization") != f"Bearer {token}" and not is_public(request):
                if request.headers.get("Upgrade"):
                    drop_connection(request)
                return web.Response(status=401, text="Unauthorized")
            if request.path == "/logs" and request.query.get("snapshot") == "1":
                return web.json_response({"latestSeq": self.worker.phone.log.latest_sequence, "lines": []})
            return await handler(request)

        return check_token

    def _create_agent_device_app(self):
        async def handle_health(request):
            return web.json_response(HEALTH)

        async def handle_command(request):
            return await handle_rpc(request, lambda method, params: self.agent_device.run_command(params))

        app = web.Application(
            middlewares=[self._create_auth_middleware(self.token, lambda request: request.path == "/health")]
        )
        app.add_routes([web.get("/health", handle_health), web.post("/rpc", handle_command)])
        app.router.add_post("/upload", self.agent_device.handle_upload)
        app.router.add_get("/artifacts/{artifact}", self.agent_device.handle_download)
        return app

    def _create_preview_app(self):
        app, registry = create_application(self._create_auth_middleware(self.preview_token)), self.worker.registry
        if self.worker.platform == "ios":
            server = ServeSim(registry, STREAM, locked=True)
            server.registered.add(self.worker.phone)
            app.add_routes(server.list_routes(""))
            if self.has_actions:
                app.router.add_get("/exec-ws", self._handle_exec)
        else:
            server = ServeEmu(registry, STREAM, locked=True, cool_down=0.05)
            app.add_routes(server.list_routes())
        app.on_shutdown.append(lambda _: server.signalling.close_all())
        return app

    async def _handle_exec(self, request):
        socket = await open_socket(request)
        await socket.send_json({"ready": True})
        async for message in socket:
            call = message.json()
            self.actions.append(call["action"])
            if call["action"] == "actions.describe":
                response = {"stdout": json.dumps({name: {"type": "object"} for name in _ACTIONS}), "exitCode": 0}
            elif call["action"] in _ACTIONS:
                arguments = self._build_simctl_arguments(*call["action"].split("."), call["params"])
                code, output, errors = await self.worker.run(
                    "xcrun", "simctl", arguments[0], call["params"]["udid"], *arguments[1:]
                )
                response = {"stdout": output, "stderr": errors, "exitCode": code}
            else:
                response = {"error": f"unknown action {call['action']}"}
            await socket.send_json({"id": call["id"], **response})
        return socket

    def _build_simctl_arguments(self, name, verb, params):
        value = [params["value"]] if verb == "set" else []
        if name in _SIMCTL_UI_OPTIONS:
            return [
                "ui",
                _SIMCTL_UI_OPTIONS[name],
                *({"on": "enabled", "off": "disabled"}.get(argument, argument) for argument in value),
            ]
        if name in _AX_SETTINGS:
            return ["spawn", "serve-sim-ax-settings", verb, _AX_SETTINGS[name], *value]
        return ["location", "clear"] if name == "location" else ["get_app_container", params["bundleId"]]
