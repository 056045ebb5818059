"""Demo-only routes for tests: read a phone's state and input log, reset it, crash its app, or plug it in."""

from collections.abc import Mapping
from pathlib import Path

from aiohttp import web

from simmux_daemon.demo.adbd.listener import DeviceListener
from simmux_daemon.demo.hub.web import HttpError, Json, read_json_body
from simmux_daemon.demo.model.app import SCREENS
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.rendering.capture import Capture


def describe_phone(phone: Phone) -> Json:
    demo, screen = phone.active_demo, phone.screen
    views = [view for window in phone.get_scene().windows for view in window.walk() if view.id]
    return {
        "id": phone.spec.id,
        "name": phone.spec.name,
        "platform": phone.spec.platform,
        "serial": phone.serial,
        "booted": phone.booted,
        "awake": phone.awake,
        "keyguard": phone.keyguard,
        "files": sorted(phone.files),
        "orientation": phone.orientation,
        "foreground": phone.foreground_id,
        "screen": demo.page.screen if demo else "other" if phone.foreground else "home",
        "dialog": demo.dialog.title if demo and demo.dialog else None,
        "focus": demo and demo.focus,
        "fields": demo.fields if demo else {},
        "scroll": demo.page.scroll.offset if demo else 0,
        "zoom": demo.zoom if demo else 1,
        "link": phone.foreground.link if phone.foreground else "",
        "fingers": len(phone.touches.fingers),
        "keys": sorted(phone.keys_down),
        "settings": phone.settings,
        "clipboard": phone.clipboard,
        "location": phone.location,
        "pushes": list(phone.pushes),
        "apps": {
            app.id: {"pid": app.pid, "version": app.version, "data": app.data, "permissions": app.permissions}
            for app in phone.apps.values()
        },
        "tree_reads": phone.tree_reads,
        "centers": {
            view.id: [(view.rect.x + view.rect.width / 2) / screen.width, view.rect.center_y / screen.height]
            for view in views
        },
    }


class InspectionRoutes:
    def __init__(self, captures: Mapping[Phone, Capture], listeners: Mapping[Phone, DeviceListener]) -> None:
        self._captures, self._listeners = captures, listeners

    def list_routes(self) -> list[web.RouteDef]:
        return [
            web.get("/demo/phones/{phone}", self._handle_state),
            web.get("/demo/phones/{phone}/inputs", self._handle_inputs),
            web.post("/demo/phones/{phone}/{action:reset|nudge|crash}", self._handle_action),
            web.get("/demo/phones/{phone}/services", self._handle_services),
            web.post("/demo/phones/{phone}/adbd", self._handle_adbd),
        ]

    def _require_phone(self, request: web.Request) -> Phone:
        query = request.match_info["phone"].lower()
        for phone in self._captures:
            if query in (phone.spec.id.lower(), phone.serial) or phone.spec.name.lower().startswith(query):
                return phone
        raise HttpError(404, error=f"No phone is named {query}")

    async def _handle_state(self, request: web.Request) -> web.Response:
        phone = self._require_phone(request)
        state, captures = describe_phone(phone), [self._captures[phone]]
        if listener := self._listeners.get(phone):
            captures += listener.services.captures
            state["processes"] = list(listener.services.processes.values())
        state["watchers"] = sum(capture.viewer_count for capture in captures)
        return web.json_response(state | {"frames": sum(capture.frame_count for capture in captures)})

    def _require_listener(self, request: web.Request) -> DeviceListener:
        if (listener := self._listeners.get(self._require_phone(request))) is None:
            raise HttpError(400, error="Only an Android phone has adbd")
        return listener

    async def _handle_services(self, request: web.Request) -> web.Response:
        return web.json_response(list(self._require_listener(request).services.requested_services))

    async def _handle_adbd(self, request: web.Request) -> web.Response:
        listener = self._require_listener(request)
        phone = listener.services.phone
        match await read_json_body(request):
            case {"plug": int(port), "authorized": bool(is_authorized), "token_file": str(token_file)}:
                token_path = Path(token_file) if token_file else None
                port = await listener.plug(port, is_authorized=is_authorized, console_token_file=token_path)
                return web.json_response({"port": port})
            case {"unplug": True}:
                listener.unplug()
            case {"keyguard": "swipe" | "pin" | None as keyguard}:
                phone.keyguard = keyguard
            case {"clipboard": str(text)}:
                phone.clipboard = text
            case {"other_ui_automation_client": bool(is_connected)}:
                phone.ui_automation_client = "another tool" if is_connected else None
            case {"kill": str(pattern)}:
                for task, command_line in listener.services.processes.items():
                    if pattern in command_line:
                        task.cancel()
            case _:
                raise HttpError(400, error="Unknown adbd operation")
        phone.notify_change()
        return web.json_response({})

    async def _handle_inputs(self, request: web.Request) -> web.Response:
        return web.json_response(list(self._require_phone(request).inputs))

    async def _handle_action(self, request: web.Request) -> web.Response:
        phone, screen = self._require_phone(request), (await read_json_body(request)).get("screen", "sign-in")
        match request.match_info["action"]:
            case "reset" if screen not in SCREENS:
                raise HttpError(400, error=f"The screen must be one of {', '.join(SCREENS)}")
            case "reset":
                phone.reset()
                if phone.demo and screen != "sign-in":
                    phone.demo.sign_in_as("Guest")
                    phone.demo.jump_to_screen(str(screen))
            case "nudge" if phone.demo:
                phone.demo.increment_silent_count()
            case "crash":
                phone.crash_app()
        phone.notify_change()
        return await self._handle_state(request)
