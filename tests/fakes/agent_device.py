"""A fake agent-device 0.21.36 daemon over a demo phone, since the real one cannot drive iOS on Linux.

Its Android errors were recorded from the real daemon. Its iOS errors are taken from the package's source.
"""

import secrets
import tarfile

from aiohttp import web

from simmux_daemon.demo.model.spec import ORIENTATIONS
from simmux_daemon.demo.model.system import CONTENT_SIZES
from simmux_daemon.demo.rendering.capture import capture_screenshot
from simmux_daemon.demo.tools.packages import read_apk, read_ios_app
from simmux_daemon.demo.trees import build_android_tree, build_ax_tree, to_pixel_bounds

HOME_SCREEN = "com.apple.springboard"
HEALTH = {"ok": True, "service": "agent-device-daemon", "version": "0.21.36", "rpcProtocolVersion": 2}
_STATUSES = {"INVALID_ARGS": 400, "UNAUTHORIZED": 401, "SESSION_NOT_FOUND": 404}
_FONT_SCALES = dict(zip(CONTENT_SIZES, (0.82, 0.88, 0.94, 1.0, 1.12, 1.24, 1.35, 1.6, 1.9, 2.4, 2.8, 3.1), strict=True))


class RpcError(Exception):
    def __init__(self, code, message, status=None, **details):
        self.status = status or _STATUSES.get(code, 500)
        self.error = {
            "code": -32000,
            "message": message,
            "data": {"code": code, "message": message, "details": details},
        }


async def handle_rpc(request, handle):
    """Wrap `await handle(method, params)` in a JSON-RPC response."""
    call = await request.json()
    assert call["jsonrpc"] == "2.0"
    try:
        result = {"ok": True, "data": await handle(call["method"], call["params"])}
    except RpcError as error:
        return web.json_response({"jsonrpc": "2.0", "id": call["id"], "error": error.error}, status=error.status)
    return web.json_response({"jsonrpc": "2.0", "id": call["id"], "result": result})


class AgentDevice:
    def __init__(self, worker):
        self.worker, self.phone, self.is_ios = worker, worker.phone, worker.platform == "ios"
        self.commands = []
        self.session = self.directory = self.app = None
        self.uses_test_keyboard = False
        self.uploads, self.artifacts = {}, {}

    async def handle_upload(self, request):
        name, directory = request.headers["x-artifact-filename"], self.worker.directory / secrets.token_hex(4)
        directory.mkdir()
        is_bundle = request.headers["x-artifact-type"] == "app-bundle"
        with (path := directory / ("artifact.tar" if is_bundle else name)).open("wb") as file:
            async for chunk in request.content.iter_any():
                file.write(chunk)
        if is_bundle:
            with tarfile.open(path) as archive:
                archive.extractall(directory, filter="data")
        self.uploads[directory.name] = directory / name
        return web.json_response({"ok": True, "uploadId": directory.name})

    async def handle_download(self, request):
        if (png := self.artifacts.pop(request.match_info["artifact"], None)) is None:
            return web.json_response({"ok": False, "error": "Artifact not found"}, status=404)
        return web.Response(body=png, content_type="image/png")

    async def run_command(self, params):
        name, arguments, flags = params["command"], params["positionals"], params["flags"]
        self.commands.append(params)
        if (
            flags.get("platform") != self.worker.platform
            or flags.get("udid" if self.is_ios else "serial") != self.worker.id
        ):
            raise RpcError("DEVICE_NOT_FOUND", "With no selector this would drive the host's own desktop")
        if not all(isinstance(argument, str) for argument in arguments):
            raise RpcError("INVALID_ARGS", "positionals must be strings")
        if self.session not in (None, params["session"]):
            raise RpcError("DEVICE_IN_USE", "Device is in use", session=self.session)
        if name == "open":
            return self._open_session(arguments, params)
        if self.session is None:
            raise RpcError("SESSION_NOT_FOUND", "No active session. Run open first.")
        try:
            return await self._dispatch_command([name, *arguments], params)
        finally:
            self.phone.notify_change()

    def _get_installed_app(self, app_id):
        if app_id not in self.phone.apps:
            raise RpcError("APP_NOT_INSTALLED", f'No package found matching "{app_id}"')
        return self.phone.apps[app_id]

    def _open_session(self, arguments, params):
        phone = self.phone
        match arguments:
            case [] if self.session:
                raise RpcError("INVALID_ARGS", "Session already active. Close it first or pass a new --session name.")
            case [url] if ":" in url:
                handler = phone.apps.get(self.app) if self.app and not self.is_ios else phone.find_url_handler(url)
                if handler is None:
                    raise RpcError("COMMAND_FAILED", f"Unable to open {url}")
                phone.open_url(handler, url)
                self.app = handler.id
            case [app_id]:
                self._bring_to_foreground(app_id)
                self.app = app_id
        self.session, self.directory = params["session"], params["meta"]["cwd"]
        self.uses_test_keyboard |= params["flags"].get("testIme", True)
        return {"session": self.session, "appBundleId": self.app}

    def _bring_to_foreground(self, app_id):
        if app_id == HOME_SCREEN:
            self.phone.foreground = None
            self.phone.notify_change()
        else:
            self.phone.launch_app(self._get_installed_app(app_id))

    async def _dispatch_command(self, arguments, params):
        phone, flags = self.phone, params["flags"]
        if self.is_ios and arguments[0] in ("snapshot", "type", "keyboard"):
            self._activate_bound_app()
        match arguments:
            case ["close", *app]:
                if app:
                    phone.terminate_app(self._get_installed_app(app[0]))
                self.session, self.app, self.uses_test_keyboard = None, None, False
            case ["snapshot"]:
                return await (self._build_ios_snapshot() if self.is_ios else self._build_android_snapshot())
            case ["type", text]:
                if not (self.is_ios or self.uses_test_keyboard or text.isascii()):
                    raise RpcError("COMMAND_FAILED", f"Cannot type {text}", reason="android_shell_text_unsupported")
                phone.type_text(text)
            case ["keyboard", action]:
                if action == "dismiss":
                    phone.hide_keyboard()
                return {"visible": phone.get_scene().keyboard is not None}
            case ["appstate"]:
                return self._get_ios_state() if self.is_ios else {"package": phone.foreground_id, "activity": ""}
            case ["apps"]:
                apps = [app for app in phone.apps.values() if flags.get("appsFilter") == "all" or not app.system]
                return {"apps": [f"{app.name} ({app.id})" for app in apps]}
            case ["orientation", name] if name.replace("-", "_") in ORIENTATIONS:
                phone.rotate_screen(name.replace("-", "_"))
            case ["clipboard", "write", text]:
                phone.clipboard = text
            case ["clipboard", "read"]:
                return {"action": "read", "text": phone.clipboard}
            case ["push", app_id, payload]:
                await self.worker.run("xcrun", "simctl", "push", self.worker.id, app_id, "-", stdin=payload.encode())
            case ["install", *_]:
                if params["meta"]["cwd"] != self.directory:
                    raise RpcError("DEVICE_IN_USE", "Claimed from another folder", reason="DEVICE_CLAIM_LIVE_OWNER")
                path = self.uploads.pop(params["meta"]["uploadedArtifactId"])
                phone.install_app(read_ios_app(path) if self.is_ios else read_apk(path))
            case ["uninstall", app_id]:
                if app_id in phone.apps:
                    phone.uninstall_app(phone.apps[app_id])
            case ["screenshot", path]:
                self.artifacts[artifact := secrets.token_hex(4)] = await capture_screenshot(phone)
                local_path = params["meta"]["clientArtifactPaths"]["path"]
                artifact_entry = {
                    "field": "path",
                    "artifactId": artifact,
                    "fileName": "screenshot.png",
                    "localPath": local_path,
                }
                return {"path": path, "artifacts": [artifact_entry]}
            case ["settings", *setting]:
                return self._run_settings(setting, params)
            case _:
                raise RpcError("INVALID_ARGS", f"Unknown command: {arguments[0]}")
        return {}

    def _run_settings(self, arguments, params):
        settings = self.phone.settings
        match arguments:
            case ["appearance", "light" | "dark" as state]:
                settings["appearance"] = state
                return {"setting": "appearance", "state": state}
            case ["text-size", *size]:
                if size:
                    settings.update({"content_size": size[0], "system/font_scale": str(_FONT_SCALES[size[0]])})
                return {"setting": "text-size", "category": settings.get("content_size", "large")}
            case ["location", "set", latitude, longitude]:
                self.phone.location = float(latitude), float(longitude)
            case ["permission", "grant" | "deny" | "reset" as answer, name]:
                self._get_installed_app(params.get("input", {}).get("app") or self.app).permissions[name] = answer
            case ["clear-app-state", app_id]:
                self.phone.terminate_app(app := self._get_installed_app(app_id))
                app.data = {}
            case _:
                raise RpcError("INVALID_ARGS", f"settings {arguments[0]} requires a state")
        return {"setting": arguments[0]}

    def _get_ios_state(self):
        if self.app is None:
            raise RpcError("COMMAND_FAILED", "No foreground app is tracked for this iOS session.")
        is_running = self.app == HOME_SCREEN or (self.app in self.phone.apps and self.phone.apps[self.app].pid)
        background_state = "runningBackground" if is_running else "notRunning"
        return {
            "appBundleId": self.app,
            "state": "runningForeground" if self.phone.foreground_id == self.app else background_state,
        }

    def _activate_bound_app(self):
        if self.app is None:
            raise RpcError("SESSION_NOT_FOUND", "iOS requires an active app", reason="ios_app_session_required")
        if self.phone.foreground_id != self.app:
            self._bring_to_foreground(self.app)

    async def _build_ios_snapshot(self):
        nodes = []

        def add_node(node, parent):
            attributes = {"label": node["AXLabel"], "value": node["AXValue"], "identifier": node["AXUniqueId"]}
            index = _append_node(
                nodes, parent, type=node["type"], rect=node["frame"], enabled=node["enabled"], **attributes
            )
            for child in node["children"]:
                add_node(child, index)

        add_node(build_ax_tree(self.phone, await self.worker.registry.read_tree(self.phone))[0], None)
        return {"nodes": nodes, "truncated": False, "appBundleId": self.app}

    async def _build_android_snapshot(self):
        phone, nodes = self.phone, []
        if self.app not in (None, phone.foreground_id):
            raise RpcError("COMMAND_FAILED", "Android snapshot helper returned insufficient foreground app content")

        def add_node(node, parent):
            view, is_field = node.view, node.class_name.endswith("EditText")
            index = _append_node(
                nodes,
                parent,
                type=node.class_name,
                label=node.text or node.description,
                value=node.text if is_field else None,
                hintShowing=not view.value if is_field else None,
                contentDescription=node.description or None,
                identifier=view.id,
                bundleId=phone.foreground_id,
                rect=_to_rect(node.bounds),
                enabled=view.enabled,
                checked=view.role == "switch" and view.value == "1",
                password=view.role == "password",
                focused=view.focused,
                hittable=view.on_tap is not None or None,
                visibleToUser=True,
            )
            for child in node.children:
                add_node(child, index)

        scene = await self.worker.registry.read_tree(phone)
        add_node(build_android_tree(phone, scene), None)
        keyboard = scene.keyboard and {
            "kind": "visible",
            "frame": _to_rect(to_pixel_bounds(phone, scene.keyboard.rect)),
        }
        return {
            "nodes": nodes,
            "truncated": False,
            "androidSnapshot": {"backend": "android-helper", "pixelDensity": phone.spec.density},
            "keyboard": keyboard or {"kind": "absent"},
            "viewport": dict(zip(("width", "height"), phone.pixels, strict=True)),
        }


def _append_node(nodes, parent, **fields):
    fields = {"index": len(nodes), "parentIndex": parent, "ref": f"e{len(nodes) + 1}", **fields}
    nodes.append({key: value for key, value in fields.items() if value is not None})
    return len(nodes) - 1


def _to_rect(bounds):
    left, top, right, bottom = bounds
    return {"x": left, "y": top, "width": right - left, "height": bottom - top}
