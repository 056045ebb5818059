"""serve-sim's routes, as in Expo's fork, which the hub bundles."""

import math
import os
import re
import secrets
from collections import Counter
from contextlib import aclosing
from dataclasses import replace

from aiohttp import web

from simmux_daemon.demo.hub.media_source import MediaSource
from simmux_daemon.demo.hub.signalling import SERVE_SIM, Signalling
from simmux_daemon.demo.hub.sim_input import SimInput, get_screen_config
from simmux_daemon.demo.hub.web import (
    HttpError,
    drop_connection,
    open_event_stream,
    open_socket,
    open_stream,
    read_json_body,
    send_event,
)
from simmux_daemon.demo.logs import format_iso_time, format_unified_line, to_unified_fields
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.model.system import SYSTEM_PID
from simmux_daemon.demo.rendering.capture import Capture, FrameStream, StreamSettings, capture_screenshot
from simmux_daemon.demo.rendering.encoder import PPS, SPS, AccessUnit, Encoder
from simmux_daemon.demo.trees import build_ax_tree

MAX_INPUT_SOCKETS = 8
STILL_REPEAT_SECONDS = 0.2
_UDID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_STREAM_SETTINGS = {
    "h264Bitrate": ("bitrate", 100_000, 50_000_000),
    "h264Fps": ("fps", 1, 140),
    "maxDimension": ("max_dimension", 0, 4096),
    "mjpegFps": ("fps", 1, 120),
    "mjpegQuality": ("jpeg_quality", 0.05, 1),
}


def _build_envelope(tag: int, payload: bytes) -> bytes:
    return (len(payload) + 1).to_bytes(4) + bytes([tag]) + payload


def build_avcc_envelopes(unit: AccessUnit) -> bytes:
    """Return the frame's envelope, preceded by an avcC description if the encoder has restarted."""
    nals = unit.split_nal_units()
    slices = b"".join(len(nal).to_bytes(4) + nal for nal in nals if nal[0] & 0x1F not in (SPS, PPS))
    frame = _build_envelope(0x02 if unit.keyframe else 0x03, slices)
    if not unit.restarted:
        return frame
    sps, pps = (next(nal for nal in nals if nal[0] & 0x1F == kind) for kind in (SPS, PPS))
    record = b"\x01" + sps[1:4] + b"\xff\xe1" + len(sps).to_bytes(2) + sps + b"\x01" + len(pps).to_bytes(2) + pps
    return _build_envelope(0x01, record) + frame


class ServeSim:
    """`locked` restricts every phone to WebRTC. `quiet` sends nothing for a still screen, as reported for some hubs."""

    def __init__(
        self,
        registry: PhoneRegistry,
        settings: StreamSettings,
        *,
        locked: bool = False,
        quiet: bool = False,
        codec: str = "h264",
    ) -> None:
        self._registry, self._locked, self._codec = registry, locked, codec
        self._repeats = (math.inf if quiet else STILL_REPEAT_SECONDS,)
        self.captures = {phone: Capture(phone, replace(settings)) for phone in registry.list_phones("ios")}
        self.registered: set[Phone] = set()
        self.signalling = Signalling(SERVE_SIM, force_vp8=codec != "h264")
        self._input_sockets: Counter[Phone] = Counter()
        self._exec_token = secrets.token_urlsafe()

    def list_routes(self, prefix: str = "/vendor/serve-sim") -> list[web.RouteDef]:
        helper = prefix + "/helper/{udid}"
        return [
            web.post(f"{prefix}/grid/api/{{action:start|shutdown}}", self._handle_power),
            web.get(f"{prefix}/api", self._handle_api),
            web.post(f"{prefix}/api/screenshot", self._handle_screenshot),
            web.put(f"{prefix}/api/pasteboard", self._handle_pasteboard),
            web.post(f"{prefix}/api/pasteboard", self._handle_pasteboard),
            web.get(f"{prefix}/logs", self._handle_logs),
            web.get(f"{prefix}/helper/ws", self._handle_input),
            web.get(f"{helper}/stream.avcc", self._handle_avcc),
            web.get(f"{helper}/stream.mjpeg", self._handle_mjpeg),
            web.get(f"{helper}/config", self._handle_config),
            web.get(f"{helper}/ax", self._handle_ax),
            web.get(f"{helper}/foreground", self._handle_foreground),
            web.get(f"{helper}/stream-settings", self._handle_stream_settings),
            web.patch(f"{helper}/stream-settings", self._handle_stream_settings),
            web.route("*", f"{helper}/webrtc/offer", self._handle_offer),
            web.route("*", f"{helper}/webrtc/close", self.signalling.handle_close),
        ]

    def _find_phone(self, request: web.Request) -> Phone | None:
        udid = request.match_info.get("udid") or request.query.get("device")
        if udid is None:
            return next((phone for phone in self.captures if phone.booted), None)
        return self._registry.find_by_id("ios", udid)

    def _require_booted(self, request: web.Request, error: str, status: int = 503) -> Phone:
        phone = self._find_phone(request)
        if phone is None or not phone.booted:
            raise HttpError(status, error=error, message="The simulator is not booted")
        return phone

    def _require_registered(self, request: web.Request) -> Phone:
        phone = self._find_phone(request)
        if phone not in self.registered or not phone.booted:
            raise web.HTTPNotFound(text="No serve-sim device")
        return phone

    def _is_locked(self, phone: Phone | None) -> bool:
        return self._locked or (phone is not None and phone.spec.webrtc_only)

    def _require_http_capture(self, request: web.Request) -> Capture:
        phone = self._find_phone(request)
        if self._is_locked(phone):
            raise HttpError(409, error="stream_transport_locked", transport="webrtc")
        if phone is None or not phone.booted:
            drop_connection(request)
        return self.captures[phone]

    async def _handle_power(self, request: web.Request) -> web.Response:
        udid = (await read_json_body(request)).get("udid")
        if not isinstance(udid, str) or not _UDID.fullmatch(udid):
            raise HttpError(400, ok=False, error="Invalid or missing udid")
        if (phone := self._registry.find_by_id("ios", udid)) is None:
            raise HttpError(500, ok=False, error=f"Invalid device: {udid}")
        if request.match_info["action"] == "start":
            self._registry.boot_phone(phone)
            self.registered.add(phone)
        elif phone.booted:
            self._registry.shut_down_phone(phone)
            self.registered.discard(phone)
        else:
            raise HttpError(500, ok=False, error="Unable to shutdown device in current state: Shutdown")
        return web.json_response({"ok": True})

    async def _handle_api(self, request: web.Request) -> web.Response:
        phone = self._find_phone(request)
        if phone not in self.registered or not phone.booted:
            return web.json_response(None)
        helper = f"{request.host}{request.path.removesuffix('/api')}/helper/{phone.spec.id}"
        webrtc = {"transport": "webrtc", "codec": self._codec, "iceServers": []}
        return web.json_response(
            {
                "pid": os.getpid(),
                "port": request.url.port,
                "device": phone.spec.id,
                "url": f"http://{helper}",
                "streamUrl": f"http://{helper}/stream.mjpeg",
                "wsUrl": f"ws://{helper}/ws",
                "execToken": self._exec_token,
                "inputAdmission": True,
                "inputPaste": True,
                "inputCopy": True,
                "streamSettings": webrtc if self._is_locked(phone) else {"transport": "http"},
            }
        )

    async def _handle_avcc(self, request: web.Request) -> web.StreamResponse:
        capture = self._require_http_capture(request)
        response, encoder = await open_stream(request, "application/octet-stream"), Encoder(capture.settings, "high")
        await response.write(_build_envelope(0x04, capture.get_frame().to_jpeg(capture.settings.jpeg_quality)))
        async with aclosing(encoder.stream_access_units(FrameStream(capture, self._repeats))) as units:
            async for unit in units:
                await response.write(build_avcc_envelopes(unit))
        drop_connection(request)

    async def _handle_mjpeg(self, request: web.Request) -> web.StreamResponse:
        capture = self._require_http_capture(request)
        response = await open_stream(request, "multipart/x-mixed-replace; boundary=frame")
        async with aclosing(FrameStream(capture, self._repeats).stream_frames()) as frames:
            async for frame in frames:
                jpeg = frame.to_jpeg(capture.settings.jpeg_quality)
                await response.write(
                    b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
                )
        drop_connection(request)

    async def _handle_offer(self, request: web.Request) -> web.Response:
        capture = self.captures[self._require_booted(request, "webrtc_offer_failed", 500)]
        # A receiver may buffer a frame until the next one starts, so the first repeats have short intervals.
        stream = FrameStream(capture, (1 / 60, 0.05, STILL_REPEAT_SECONDS))
        encoder = Encoder(capture.settings, "baseline")

        def restart_encoder() -> None:
            encoder.restart()
            stream.repeat_frame()

        source = MediaSource(lambda: encoder.stream_access_units(stream), stream.stream_frames, restart_encoder)
        return await self.signalling.handle_offer(request, capture.phone, source)

    async def _handle_input(self, request: web.Request) -> web.WebSocketResponse:
        phone, socket = self._find_phone(request), await open_socket(request)
        if phone is None or not phone.booted or self._input_sockets[phone] >= MAX_INPUT_SOCKETS:
            await socket.close(code=1013, message=b"Simulator input unavailable; retry after other clients disconnect")
            return socket
        self._input_sockets[phone] += 1
        try:
            await SimInput(phone, socket).serve()
        finally:
            self._input_sockets[phone] -= 1
        return socket

    async def _handle_config(self, request: web.Request) -> web.Response:
        phone = self._find_phone(request)
        return web.json_response(
            get_screen_config(phone) if phone else {"width": 0, "height": 0, "orientation": "portrait"}
        )

    async def _handle_ax(self, request: web.Request) -> web.Response:
        phone = self._require_booted(request, "ax_unavailable")
        return web.json_response(build_ax_tree(phone, await self._registry.read_tree(phone)))

    async def _handle_foreground(self, request: web.Request) -> web.Response:
        phone = self._require_booted(request, "foreground_unavailable")
        pid = phone.foreground.pid if phone.foreground else SYSTEM_PID
        return web.json_response({"bundleId": phone.foreground_id, "pid": pid})

    async def _handle_logs(self, request: web.Request) -> web.StreamResponse:
        phone, query = self._require_registered(request), request.query
        includes_system = query.get("scope") != "user-apps"
        since = int(query["since"]) if query.get("since", "").isdecimal() else 0
        response = await open_event_stream(request)
        async with aclosing(phone.log.follow_records(since)) as records:
            async for record in records:
                if includes_system or (record.app and not record.app.system):
                    line = format_unified_line(record)
                    wrapped = {"seq": record.sequence, "at": format_iso_time(record.time), "raw": line}
                    await send_event(response, wrapped if query.get("envelope") == "1" else to_unified_fields(record))
        return response

    async def _handle_screenshot(self, request: web.Request) -> web.Response:
        phone = self._find_phone(request)
        if phone is None or not phone.booted:
            raise HttpError(500, ok=False, error="No devices are booted.")
        return web.Response(body=await capture_screenshot(phone), content_type="image/png")

    async def _handle_pasteboard(self, request: web.Request) -> web.Response:
        if request.headers.get("Authorization") != f"Bearer {self._exec_token}":
            raise HttpError(401, ok=False, error="Unauthorized")
        if request.headers.get("Origin") != str(request.url.origin()):
            raise HttpError(403, ok=False, error="Forbidden")
        phone = self._require_registered(request)
        if request.method == "POST":
            return web.json_response({"ok": True, "text": phone.clipboard})
        phone.clipboard = str((await read_json_body(request)).get("text", ""))
        return web.json_response({"ok": True})

    async def _handle_stream_settings(self, request: web.Request) -> web.Response:
        phone = self._require_booted(request, "capture_unavailable")
        settings = self.captures[phone].settings
        known = {key: rule for key, rule in _STREAM_SETTINGS.items() if not (self._is_locked(phone) and "mjpeg" in key)}
        if request.method == "PATCH":
            if request.content_type != "application/json":
                raise HttpError(415, error="unsupported_media_type")
            patch = await read_json_body(request)
            numbers = {key: n for key, n in patch.items() if key in known and isinstance(n, int | float)}
            if not patch or len(numbers) < len(patch):
                raise HttpError(400, error="invalid_stream_settings")
            for key, number in numbers.items():
                name, minimum, maximum = known[key]
                setattr(settings, name, type(minimum)(min(maximum, max(minimum, number))))
            phone.notify_change()
        return web.json_response({key: getattr(settings, name) for key, (name, _, _) in known.items()})
