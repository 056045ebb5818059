"""serve-sim's input socket, as in Expo's fork. Each message is a tag byte followed by JSON."""

import contextlib
import json
import math

from aiohttp import WSMsgType, web

from simmux_daemon.demo.hub.web import Json, parse_json_object, run_concurrently, watch_value
from simmux_daemon.demo.model.ios import KEY_OF_USAGE, to_upright_edge, to_upright_point
from simmux_daemon.demo.model.phone import Phone, TouchAction
from simmux_daemon.demo.model.spec import ORIENTATIONS

_TOUCH_ACTIONS: dict[object, TouchAction] = {"begin": "down", "move": "move", "end": "up"}
_NAMED_BUTTONS: dict[object, str] = {
    "home": "home",
    "swipe_home": "home",
    "app_switcher": "recents",
    "lock": "power",
    "side_button": "power",
    "siri": "siri",
}
_CONSUMER_BUTTONS: dict[object, str] = {48: "power", 64: "home", 233: "volume-up", 234: "volume-down"}


def get_screen_config(phone: Phone) -> Json:
    width, height = phone.spec.pixels if phone.booted else (0, 0)
    return {"width": width, "height": height, "orientation": phone.orientation, "inputUnavailable": False}


def _require_number(value: object) -> float:
    if isinstance(value, int | float) and math.isfinite(value):
        return value
    raise TypeError


class SimInput:
    """Handles one socket. Closing it releases its pressed touches and keys."""

    def __init__(self, phone: Phone, socket: web.WebSocketResponse) -> None:
        self._phone, self._socket = phone, socket
        self._fingers: dict[int, tuple[float, float]] = {}
        self._keys: set[str] = set()

    async def serve(self) -> None:
        try:
            async with run_concurrently(self._send_config_updates()):
                async for message in self._socket:
                    if message.type is WSMsgType.BINARY and message.data and self._phone.booted:
                        # The real server silently ignores invalid messages.
                        with contextlib.suppress(KeyError, TypeError, OverflowError):
                            await self._handle_message(message.data[0], parse_json_object(message.data[1:]) or {})
        finally:
            for finger, point in self._fingers.items():
                self._phone.inject_touch("up", finger, *point)
            for key in self._keys:
                self._phone.inject_key("up", key)

    async def _send_message(self, tag: int, body: Json) -> None:
        await self._socket.send_bytes(bytes([tag]) + json.dumps(body).encode())

    async def _send_config_updates(self) -> None:
        await self._socket.send_bytes(b"\x83")
        async for config in watch_value(self._phone, lambda: get_screen_config(self._phone)):
            await self._send_message(0x82, config)
        await self._socket.close()

    async def _handle_message(self, tag: int, body: Json) -> None:
        phone = self._phone
        match tag:
            case 0x03:
                self._inject_touch(body["type"], 0, body["x"], body["y"], body.get("edge"))
            case 0x04 if "page" in body and "usage" in body:
                if body["page"] == 12 and body.get("phase") != "down":
                    phone.press_button(_CONSUMER_BUTTONS[body["usage"]])
            case 0x04:
                phone.press_button(_NAMED_BUTTONS[body["button"]])
            case 0x05:
                for finger, (x, y) in enumerate(((body["x1"], body["y1"]), (body["x2"], body["y2"]))):
                    self._inject_touch(body["type"], finger, x, y)
            case 0x06 if body["type"] in ("down", "up"):
                self._inject_key(body["type"] == "down", int(_require_number(body["usage"])))
            case 0x07 if body["orientation"] in ORIENTATIONS:
                phone.rotate_screen(str(body["orientation"]))
            case 0x0B:
                x, y, dx, dy = (
                    _require_number(body.get(name, 0.5 if len(name) == 1 else None)) for name in ("x", "y", "dx", "dy")
                )
                start, end = (to_upright_point(phone.orientation, *point) for point in ((x, y), (x + dx, y + dy)))
                phone.inject_scroll(*start, end[0] - start[0], end[1] - start[1])
            case 0x11:
                await self._send_message(0x91, {"requestId": body["requestId"], "ok": True})
            case 0x12:
                phone.paste_text(str(body.get("text", phone.clipboard)))
                await self._send_message(0x92, {"requestId": body["requestId"], "ok": True})

    def _inject_touch(self, kind: object, finger: int, x: object, y: object, edge: object = None) -> None:
        action, orientation = _TOUCH_ACTIONS[kind], self._phone.orientation
        point = to_upright_point(orientation, _require_number(x), _require_number(y))
        if action == "up":
            self._fingers.pop(finger, None)
        elif action == "down" or finger in self._fingers:
            self._fingers[finger] = point
        self._phone.inject_touch(action, finger, *point, to_upright_edge(orientation, edge))

    def _inject_key(self, down: bool, usage: int) -> None:
        name = KEY_OF_USAGE.get(usage, f"usage-{usage}")
        (self._keys.add if down else self._keys.discard)(name)
        self._phone.inject_key("down" if down else "up", name)
