"""The hub's own routes: the device list, boot and shutdown."""

from aiohttp import web

from simmux_daemon.demo.hub.web import HttpError, Json, open_socket, read_json_body, run_concurrently
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.registry import PhoneRegistry


def _describe_device(phone: Phone) -> Json:
    return {
        "id": phone.serial or phone.spec.id,
        "name": phone.spec.name,
        "version": "iOS 26.0" if phone.spec.platform == "ios" else "Android 16.0",
        "platform": phone.spec.platform,
        "booted": phone.booted,
        "physical": False,
        "lastUsedAt": int((phone.last_used_at or 0) * 1000),
        "supported": True,
        "deviceFrame": None,
        "model": None,
    }


class DeviceRoutes:
    def __init__(self, registry: PhoneRegistry, only_platform: str | None) -> None:
        self._registry, self._only_platform = registry, only_platform

    def list_routes(self) -> list[web.RouteDef]:
        return [
            web.get("/readyz", self._handle_ready),
            web.get("/api/devices", self._handle_list),
            web.get("/api/devices/ws", self._handle_list_socket),
            web.route("*", "/api/devices/{action:boot|shutdown}", self._handle_power),
        ]

    def _list_devices(self, booted_only: bool = False) -> Json:
        listed = [
            phone
            for phone in self._registry.phones
            if phone.last_used_at
            and (phone.booted or not booted_only)
            and self._only_platform in (None, phone.spec.platform)
        ]
        return {
            "simulators": [_describe_device(phone) for phone in listed if phone.spec.platform == "ios"],
            "emulators": [_describe_device(phone) for phone in listed if phone.spec.platform == "android"],
            "errors": [],
        }

    async def _handle_ready(self, request: web.Request) -> web.Response:
        return web.json_response({"status": "ready", "device": "no-device-id"})

    async def _handle_list(self, request: web.Request) -> web.Response:
        return web.json_response(self._list_devices(request.query.get("booted") == "true"))

    async def _handle_list_socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = await open_socket(request)

        async def send_updates() -> None:
            with self._registry.power_changes.subscribe() as changed:
                while True:
                    changed.clear()
                    await socket.send_json({"type": "device-list", "devices": self._list_devices()})
                    await changed.wait()

        async with run_concurrently(send_updates()):
            async for _ in socket:
                pass
        return socket

    async def _handle_power(self, request: web.Request) -> web.Response:
        if request.method != "POST":
            raise HttpError(405, ok=False, error="Method Not Allowed")
        body = await read_json_body(request)
        platform, id, name = body.get("platform"), body.get("id"), body.get("name")
        if platform not in ("ios", "android") or not id:
            raise HttpError(400, ok=False, error="Expected { platform, id, name } JSON body")
        is_boot = request.match_info["action"] == "boot"
        if platform == "ios":
            phone = self._registry.find_by_id("ios", id)
            failure = f"Failed to {'boot' if is_boot else 'shut down'} iOS simulator {name or id}"
        elif is_boot:
            phone = self._registry.find_by_id("android", name or id)
            phone = phone if phone and not phone.booted else None
            failure = f"The emulator process exited with code 1: emulator -avd {name or id} -no-audio -no-window"
        else:
            phone, failure = self._registry.find_by_serial(id), f"Failed to shut down Android emulator {id}"
        if phone is None:
            errors = [{"id": "action", "message": failure, "error": failure}]
            raise HttpError(200, ok=False, errors=errors, **({"error": failure} if is_boot else {}))
        (self._registry.boot_phone if is_boot else self._registry.shut_down_phone)(phone)
        serial = {"id": phone.serial, "serial": phone.serial} if phone.serial else {}
        return web.json_response({"ok": True, **serial, "errors": []})
