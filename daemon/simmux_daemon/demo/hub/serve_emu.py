"""serve-emu's routes, as in the build that the hub bundles."""

import struct
import time
from contextlib import aclosing
from dataclasses import replace

from aiohttp import web

from simmux_daemon.demo.hub.emu_input import EmuInput, InputQueue
from simmux_daemon.demo.hub.emu_video import COOL_DOWN_SECONDS, EmuVideo
from simmux_daemon.demo.hub.media_source import MediaSource
from simmux_daemon.demo.hub.signalling import SERVE_EMU, Signalling
from simmux_daemon.demo.hub.web import (
    HttpError,
    Json,
    open_socket,
    open_stream,
    read_json_body,
    run_concurrently,
    send_event,
    watch_value,
)
from simmux_daemon.demo.logs import format_iso_time, format_logcat_lines
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.model.system import SYSTEM_PID
from simmux_daemon.demo.rendering.capture import Capture, StreamSettings, capture_screenshot
from simmux_daemon.demo.trees import list_flat_nodes

_WEBRTC = {"transport": "webrtc", "codec": "h264", "iceServers": [], "iceTransportPolicy": "all"}
_STREAM_SETTINGS = {
    "maxDimension": ("max_dimension", range(4097)),
    "h264Bitrate": ("bitrate", range(100_000, 50_000_001)),
    "h264Fps": ("fps", range(1, 121)),
}


def _format_size(size: tuple[int, int]) -> Json:
    return {"width": size[0], "height": size[1]}


class ServeEmu:
    """`locked` restricts every phone's video to WebRTC."""

    def __init__(
        self,
        registry: PhoneRegistry,
        settings: StreamSettings,
        *,
        locked: bool = False,
        cool_down: float = COOL_DOWN_SECONDS,
    ) -> None:
        self._registry, self._locked = registry, locked
        self.videos = {
            phone: EmuVideo(Capture(phone, replace(settings)), cool_down) for phone in registry.list_phones("android")
        }
        self.signalling = Signalling(SERVE_EMU)
        self._queues = {phone: InputQueue() for phone in self.videos}

    def list_routes(self, prefix: str = "/vendor/serve-emu") -> list[web.RouteDef]:
        return [
            web.get(f"{prefix}/ws", self._handle_socket),
            web.get(f"{prefix}/api", self._handle_api),
            web.get(f"{prefix}/api/foreground", self._handle_foreground),
            web.get(f"{prefix}/api/accessibility", self._handle_accessibility),
            web.get(f"{prefix}/api/logcat", self._handle_logcat),
            web.post(f"{prefix}/api/screenshot", self._handle_screenshot),
            web.get(f"{prefix}/api/stream-settings", self._handle_stream_settings),
            web.patch(f"{prefix}/api/stream-settings", self._handle_stream_settings),
            web.route("*", f"{prefix}/webrtc/offer", self._handle_offer),
            web.route("*", f"{prefix}/webrtc/close", self.signalling.handle_close),
        ]

    def _find_phone(self, request: web.Request) -> Phone | None:
        serial = request.query.get("device")
        return next((phone for phone in self.videos if phone.booted and serial in (None, phone.serial)), None)

    def _require_phone(self, request: web.Request) -> Phone:
        if (phone := self._find_phone(request)) is None:
            raise HttpError(503, ok=False, error=f"Device {request.query.get('device', '')} is not connected")
        return phone

    async def _handle_socket(self, request: web.Request) -> web.WebSocketResponse:
        phone, socket = self._find_phone(request), await open_socket(request)
        has_video = request.query.get("video") != "0"
        if has_video and self._locked:
            await socket.close(code=1008, message=b"stream_transport_locked")
        elif phone is None:
            await socket.close(code=1011, message=b"device not ready")
        else:
            async with run_concurrently(
                self._send_video(phone, socket, has_video, request.query.get("frame-meta") == "1")
            ):
                await EmuInput(self.videos[phone], self._queues[phone], socket).serve()
        return socket

    async def _send_video(self, phone: Phone, socket: web.WebSocketResponse, video: bool, header: bool) -> None:
        if video:
            capture = self.videos[phone].capture
            announced = (capture.android_frame_size, replace(capture.settings))
            async with aclosing(self.videos[phone].stream_access_units()) as units:
                async for unit in units:
                    if unit.restarted and (unit.size, capture.settings) != announced:
                        announced = (unit.size, replace(capture.settings))
                        await socket.send_json({"type": "video-session", "size": _format_size(unit.size)})
                    meta = struct.pack(">4sBBxxQ", b"SEMU", 1, unit.keyframe, time.monotonic_ns() // 1000)
                    await socket.send_bytes(meta + unit.data if header else unit.data)
        else:
            async for _ in watch_value(phone, dict):
                pass
        await socket.close(code=1011, message=b"scrcpy exited with code 255")

    async def _handle_offer(self, request: web.Request) -> web.Response:
        if (phone := self._find_phone(request)) is None:
            raise HttpError(503, error="webrtc_unavailable", message="The device is not connected")
        return await self.signalling.handle_offer(request, phone, MediaSource(self.videos[phone].stream_access_units))

    async def _handle_api(self, request: web.Request) -> web.Response:
        phone = self._require_phone(request)
        video = self.videos[phone]
        available = ["webrtc"] if self._locked else ["websocket", "webrtc"]
        return web.json_response(
            {
                "serial": phone.serial,
                "device": "sdk_gphone64_arm64",
                "codec": "h264",
                "size": _format_size(video.capture.android_frame_size),
                "status": "streaming",
                "clients": len(video.viewers),
                "lastFrameAt": video.last_frame_at and format_iso_time(video.last_frame_at),
                "lastError": None,
                "generation": 0,
                "streamMode": video.capture.settings.stream_source,
                "inputSource": "scrcpy",
                "pose": None,
                "stream": _WEBRTC if self._locked else {"transport": "websocket"},
                "viewerTransports": {"default": available[0], "available": available, "webrtc": _WEBRTC},
            }
        )

    async def _handle_foreground(self, request: web.Request) -> web.Response:
        phone = self._require_phone(request)
        app = phone.foreground
        details = {
            "packageName": phone.foreground_id,
            "activity": f"{phone.foreground_id}.MainActivity",
            "pid": app.pid if app else SYSTEM_PID,
            "label": app and app.name,
            "versionName": app and app.version,
            "versionCode": "1",
            "debuggable": bool(app and not app.system),
            "minSdk": 24,
        }
        return web.json_response({"ok": True, "app": details})

    async def _handle_accessibility(self, request: web.Request) -> web.Response:
        phone = self._require_phone(request)
        nodes = list_flat_nodes(phone, await self._registry.read_tree(phone))
        return web.json_response(
            {"ok": True, "capturedAt": format_iso_time(), "screen": _format_size(phone.pixels), "nodes": nodes}
        )

    async def _handle_logcat(self, request: web.Request) -> web.StreamResponse:
        phone, package, search = self._require_phone(request), request.query.get("package"), request.query.get("search")
        latest_sequence = phone.log.latest_sequence
        response = await open_stream(request, "text/event-stream; charset=utf-8")
        await send_event(response, {"serial": phone.serial, "package": package, "pids": [], "search": search}, "ready")
        async with aclosing(phone.log.follow_records(latest_sequence)) as records:
            async for record in records:
                if package and package not in record.message and not (record.app and record.app.id == package):
                    continue
                found = [line for line in format_logcat_lines(record) if (search or "").lower() in line.lower()]
                if lines := [{"line": line, "at": format_iso_time(record.time)} for line in found]:
                    await send_event(
                        response, {"lines": lines, "dropped": 0, "totalDropped": 0, "sourceDropped": 0}, "logs"
                    )
        await send_event(response, {"code": 0}, "close")
        return response

    async def _handle_screenshot(self, request: web.Request) -> web.Response:
        return web.Response(body=await capture_screenshot(self._require_phone(request)), content_type="image/png")

    async def _handle_stream_settings(self, request: web.Request) -> web.Response:
        phone = self._require_phone(request)
        settings = self.videos[phone].capture.settings
        if request.method == "PATCH":
            patch = await read_json_body(request)
            if not patch or not all(
                key in _STREAM_SETTINGS and type(n) is int and n in _STREAM_SETTINGS[key][1] for key, n in patch.items()
            ):
                raise HttpError(400, ok=False, error="invalid stream settings")
            for key, number in patch.items():
                setattr(settings, _STREAM_SETTINGS[key][0], number)
            self.videos[phone].request_keyframe()
        return web.json_response(
            {"ok": True, **{key: getattr(settings, name) for key, (name, _) in _STREAM_SETTINGS.items()}}
        )
