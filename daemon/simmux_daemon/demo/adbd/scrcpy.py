"""The scrcpy 5.2 server, written from its `Server`, `DesktopConnection`, `SurfaceEncoder` and `Streamer`.

It implements only forward tunnels and H.264. A jar's version is what follows `scrcpy-server-v` in it, or 5.2.
"""

import asyncio
import math
import re
import struct
import time
from contextlib import aclosing

from simmux_daemon.demo.adbd.scrcpy_control import Controller
from simmux_daemon.demo.adbd.stream import Stream, run_until_first_exit
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.rendering.capture import Capture, FrameStream, StreamSettings
from simmux_daemon.demo.rendering.encoder import PPS, SPS, Encoder
from simmux_daemon.demo.tools.android_shell import get_properties
from simmux_daemon.demo.tools.console import Console, Exit

SCRCPY_CLASS = "com.genymobile.scrcpy.Server"
# The encoder repeats an unchanged frame ten times, and then sends nothing.
REPEAT_INTERVALS = (*[0.1] * 10, math.inf)
_START_SECONDS = 0.02
_ENCODER_START_SECONDS = 0.02
_SEND_TIMEOUT_SECONDS = 10
_SESSION_FLAG, _CONFIG_FLAG, _KEYFRAME_FLAG = 1 << 31, 1 << 62, 1 << 61
_LOG_LEVELS = ("VERBOSE", "DEBUG", "INFO", "WARN", "ERROR")
_DEFAULT_OPTIONS = {
    **dict.fromkeys(("video", "audio", "control", "cleanup", "power_on", "clipboard_autosync"), "true"),
    **dict.fromkeys(("send_dummy_byte", "send_device_meta", "send_stream_meta", "send_frame_meta"), "true"),
    **dict.fromkeys(("tunnel_forward", "keep_active"), "false"),
    **dict.fromkeys(("max_size", "max_fps"), "0"),
    "scid": "-1",
    "log_level": "debug",
    "video_codec": "h264",
    "video_codec_options": "",
    "video_bit_rate": "8000000",
}

# The backlog of each listening socket, by name.
AbstractSockets = dict[str, asyncio.Queue[Stream]]


class ScrcpyServer:
    def __init__(
        self, phone: Phone, limits: StreamSettings, sockets: AbstractSockets, captures: set[Capture], console: Console
    ) -> None:
        self._phone, self._limits, self._console = phone, limits, console
        self._sockets, self._captures = sockets, captures
        self._options = dict(_DEFAULT_OPTIONS)
        self._streams: dict[str, Stream] = {}
        self._frames: FrameStream | None = None
        self._session_orientation: str | None = None
        self._controller = Controller(phone, self._write_log, self._reset_video)

    async def run(self, jar_path: str, arguments: list[str]) -> None:
        await asyncio.sleep(_START_SECONDS)
        try:
            self._parse_options(self._phone.files.get(jar_path, b""), arguments)
        except ValueError as error:
            raise Exit(1, f"[server] ERROR: {error}\njava.lang.IllegalArgumentException: {error}") from None
        self._write_log("INFO", f"Device: [simmux] simmux {self._get_model()} (Android 16)")
        if self._is_enabled("cleanup"):
            self._phone.files.pop(jar_path, None)
        if not self._is_enabled("tunnel_forward"):
            raise Exit(1, "[server] ERROR: Connection refused")
        try:
            await self._accept_streams()
            await self._serve_streams()
        except ConnectionError:
            raise Exit(1, "[server] ERROR: write failed: EPIPE (Broken pipe)") from None
        finally:
            # Fingers and keys stay down.
            for stream in self._streams.values():
                stream.close()

    def _parse_options(self, jar: bytes, arguments: list[str]) -> None:
        version = found[1].decode() if (found := re.search(rb"scrcpy-server-v([\d.]+)", jar)) else "5.2"
        if not arguments:
            raise ValueError("Missing client version")
        if arguments[0] != version:
            raise ValueError(f"The server version ({version}) does not match the client ({arguments[0]})")
        for argument in arguments[1:]:
            key, equals, value = argument.partition("=")
            if not equals:
                raise ValueError(f'Invalid key=value pair: "{argument}"')
            if key not in self._options:
                self._write_log("WARN", f"Unknown server option: {key}")
            self._options[key] = value
        if not -1 <= int(self._options["scid"], 16) < 1 << 31:
            raise ValueError(f'For input string: "{self._options["scid"]}" under radix 16')

    def _is_enabled(self, option: str) -> bool:
        return self._options[option].lower() == "true"

    def _get_model(self) -> str:
        return get_properties(self._phone)["ro.product.model"]

    def _write_log(self, level: str, message: str) -> None:
        if _LOG_LEVELS.index(level) >= _LOG_LEVELS.index(self._options["log_level"].upper()):
            write = self._console.stderr if level in ("WARN", "ERROR") else self._console.stdout
            write(f"[server] {level}: {message}\n".encode())

    async def _accept_streams(self) -> None:
        scid = int(self._options["scid"], 16)
        name = "scrcpy" if scid == -1 else f"scrcpy_{scid:08x}"
        if name in self._sockets:
            raise Exit(1, "[server] ERROR: Address already in use")
        backlog = self._sockets[name] = asyncio.Queue()
        try:
            for kind in filter(self._is_enabled, ("video", "audio", "control")):
                self._streams[kind] = await backlog.get()
                if len(self._streams) == 1 and self._is_enabled("send_dummy_byte"):
                    await self._streams[kind].write(b"\0")
        finally:
            del self._sockets[name]
            while not backlog.empty():
                backlog.get_nowait().close()
            backlog.shutdown()

    async def _serve_streams(self) -> None:
        streams = self._streams
        if streams and self._is_enabled("send_device_meta"):
            await next(iter(streams.values())).write(self._get_model().encode()[:63].ljust(64, b"\0"))
        if "audio" in streams:
            await streams["audio"].write(bytes(4))  # The code for "could not capture audio".
        processors = [self._stream_video(streams["video"])] if "video" in streams else []
        if "control" in streams:
            power_on, autosync = self._is_enabled("power_on"), self._is_enabled("clipboard_autosync")
            processors.append(self._controller.serve(streams["control"], power_on=power_on, autosync=autosync))
        if processors:
            await run_until_first_exit(*processors)

    def _reset_video(self) -> None:
        if self._frames:
            self._write_log("INFO", "Video capture reset")
            self._session_orientation = None
            self._frames.repeat_frame()

    async def _stream_video(self, stream: Stream) -> None:
        if (codec := self._options["video_codec"]) != "h264":
            # A configuration error exits with 0.
            return self._write_log("ERROR", f"Could not create default video encoder for {codec}")
        sizes = (int(self._options["max_size"]), self._limits.max_dimension)
        fps = min(int(float(self._options["max_fps"])) or self._limits.fps, self._limits.fps)
        settings = StreamSettings(min(filter(None, sizes), default=0), int(self._options["video_bit_rate"]), fps)
        capture = Capture(self._phone, settings)
        self._captures.add(capture)
        try:
            if self._is_enabled("send_stream_meta"):
                await stream.write(b"h264")
            await self._encode_frames(stream, capture)
        except TimeoutError:
            self._write_log("ERROR", "Video encoding error: write failed: EAGAIN (Try again)")
        finally:
            self._captures.discard(capture)

    async def _encode_frames(self, stream: Stream, capture: Capture) -> None:
        encoder, self._frames = Encoder(capture.settings, "baseline"), FrameStream(capture, REPEAT_INTERVALS)
        async with aclosing(self._frames.stream_frames()) as frames:
            async for frame in frames:
                if self._session_orientation != self._phone.orientation:
                    self._session_orientation = self._phone.orientation
                    # Positions are checked against the new size before the client has received it.
                    self._controller.set_mapping(frame.upright_size, self._phone.pixels)
                    await asyncio.sleep(_ENCODER_START_SECONDS)
                    encoder.restart()
                    if self._is_enabled("send_stream_meta"):
                        await stream.write(struct.pack(">III", _SESSION_FLAG, *frame.upright_size))
                unit = encoder.encode(frame)
                nal_units = unit.split_nal_units()
                if unit.restarted:
                    await self._write_packet(stream, _CONFIG_FLAG, [n for n in nal_units if n[0] & 0x1F in (SPS, PPS)])
                flags = time.monotonic_ns() // 1000 | (_KEYFRAME_FLAG if unit.keyframe else 0)
                await self._write_packet(stream, flags, [n for n in nal_units if n[0] & 0x1F not in (SPS, PPS)])

    async def _write_packet(self, stream: Stream, pts_and_flags: int, nal_units: list[bytes]) -> None:
        payload = b"".join(b"\0\0\0\1" + nal_unit for nal_unit in nal_units)
        header = struct.pack(">QI", pts_and_flags, len(payload)) if self._is_enabled("send_frame_meta") else b""
        async with asyncio.timeout(_SEND_TIMEOUT_SECONDS):
            await stream.write(header + payload)
