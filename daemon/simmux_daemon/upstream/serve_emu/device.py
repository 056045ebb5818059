"""One Android device on a serve-emu server: Expo's fork, alone or in the hub, or 0.0.3 and 0.0.4."""

import asyncio
import contextlib
from collections.abc import Callable

from simmux.v1.device_pb2 import Capability, Orientation
from simmux_daemon.core.errors import SimmuxError, create_unsupported_error
from simmux_daemon.core.tasks import cancel, run_shielded, spawn
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.media import orientation, semu
from simmux_daemon.transport.android_input import ReadOrientation, Rotate
from simmux_daemon.transport.endpoint import MAX_SCREENSHOT_BYTES, Endpoint
from simmux_daemon.transport.screenshots import read_png_size, rotate_png_upright
from simmux_daemon.transport.video_source import FrameForwarder, SourceTimeouts, VideoSource, VideoTransport
from simmux_daemon.transport.webrtc.loader import open_webrtc
from simmux_daemon.transport.webrtc.signalling import Signalling
from simmux_daemon.ui.readers.serve_emu import ServeEmuTreeReader
from simmux_daemon.ui.tree import MAX_TREE_BYTES, create_tree_error
from simmux_daemon.upstream.serve_emu.input import EmuInput
from simmux_daemon.upstream.serve_emu.socket import EmuSocket, require_streaming_api

# Covers three attempts of uiautomator.
_TREE_SECONDS = 30.0


class _SocketTransport(VideoTransport):
    def __init__(self, socket: EmuSocket, forwarder: FrameForwarder, request_keyframe: Callable[[], None]) -> None:
        self._socket, self.forwarder, self._request_keyframe = socket, forwarder, request_keyframe

    async def receive_video(self) -> None:
        socket, forward_frame = self._socket, self.forwarder.forward_frame
        socket.on_video = lambda message: forward_frame(semu.extract_access_unit(message))
        try:
            was_open = socket.is_open
            await socket.open(self.forwarder)
            if was_open:
                self._request_keyframe()
            raise await socket.wait_closed()
        finally:
            socket.on_video = None

    def request_keyframe(self) -> None:
        self._request_keyframe()

    async def check_liveness(self) -> None:
        await self._socket.send_ping()


class EmuSource(VideoSource):
    def __init__(
        self,
        endpoint: Endpoint,
        serial: str,
        rotate: Rotate | None,
        read_orientation: ReadOrientation | None,
        timeouts: SourceTimeouts | None,
    ) -> None:
        super().__init__(endpoint.name, timeouts)
        self._endpoint, self._query = endpoint, {"device": serial}
        self._rotate, self._read_orientation = rotate, read_orientation
        self.input_socket = EmuSocket(endpoint, self._query, video=False)
        self._forwarder: FrameForwarder | None = None
        self._keyframe_task: asyncio.Task[None] | None = None
        self._orientation_task: asyncio.Task[None] | None = None
        # serve-emu does not report the orientation, so this is the last one that simmux set or read.
        self._orientation: Orientation.ValueType = Orientation.ORIENTATION_PORTRAIT

    def get_video_size(self) -> tuple[int, int]:
        return self._forwarder.size if self._forwarder else (0, 0)

    async def rotate_device(self, requested: Orientation.ValueType) -> None:
        if not self._rotate:
            raise create_unsupported_error(
                Capability.CAPABILITY_ROTATE, "rotation requires adb.", "Use a `local` or `ssh` host."
            )
        await self._rotate(requested)
        await cancel(self._orientation_task)
        self._orientation = requested
        self._report_orientation()

    def _report_orientation(self) -> bool:
        """Forward `_orientation` only if the frame's aspect ratio matches it. Return whether it does."""
        width, height = self.get_video_size()
        if matches := bool(width) and orientation.is_landscape(self._orientation) == (width > height):
            assert self._forwarder
            self._forwarder.set_orientation(self._orientation, 0)
        return matches

    def _handle_resize(self) -> None:
        if self._forwarder and not self._report_orientation():
            self._forwarder.set_orientation(Orientation.ORIENTATION_UNSPECIFIED, 0)
            if self._read_orientation and (not self._orientation_task or self._orientation_task.done()):
                self._orientation_task = spawn(self._refresh_orientation(self._read_orientation), "read orientation")

    async def _refresh_orientation(self, read: ReadOrientation) -> None:
        with contextlib.suppress(SimmuxError):
            self._orientation = await read() or self._orientation
            self._report_orientation()

    async def connect(self, forwarder: FrameForwarder) -> None:
        api = await require_streaming_api(self._endpoint, self._query)
        is_webrtc = api.stream.transport == "webrtc"
        # Versions before the fork send video and restart the encoder for every socket, so video and input share one.
        shares_socket = is_webrtc or not api.is_fork
        socket = self.input_socket if shares_socket else EmuSocket(self._endpoint, self._query, video=True)

        async def reset_video() -> None:
            await socket.open(forwarder)
            await socket.reset_video()

        def request_keyframe() -> None:
            if not self._keyframe_task or self._keyframe_task.done():
                self._keyframe_task = spawn(reset_video(), "request a keyframe")

        async def disconnect() -> None:
            await cancel(self._keyframe_task, self._orientation_task)
            await socket.release(forwarder)

        self._forwarder, forwarder.on_resize = forwarder, self._handle_resize
        try:
            if is_webrtc:
                signalling = Signalling(self._endpoint, "/webrtc", self._query, api.stream, sends_ice_servers=False)
                await self.run_transport(await open_webrtc(signalling, forwarder, request_keyframe))
            else:
                await self.run_transport(_SocketTransport(socket, forwarder, request_keyframe))
        finally:
            self._forwarder = None
            await run_shielded(disconnect(), "disconnect from serve-emu")

    async def check_capture(self) -> None:
        await require_streaming_api(self._endpoint, self._query)

    async def capture_screenshot(self) -> bytes | None:
        response = await self._endpoint.request("POST", "/api/screenshot", self._query, max_bytes=MAX_SCREENSHOT_BYTES)
        return await rotate_png_upright(response.body) if response.status == 200 else None


def create_serve_emu_backend(
    endpoint: Endpoint,
    serial: str,
    *,
    rotate: Rotate | None = None,
    read_orientation: ReadOrientation | None = None,
    timeouts: SourceTimeouts | None = None,
) -> DeviceBackend:
    source = EmuSource(endpoint, serial, rotate, read_orientation, timeouts)

    async def read_accessibility_tree() -> bytes:
        query = {"device": serial}
        response = await endpoint.request(
            "GET", "/api/accessibility", query, timeout=_TREE_SECONDS, max_bytes=MAX_TREE_BYTES
        )
        if response.status != 200:
            raise create_tree_error(response.error_message)
        return response.body

    async def read_screen_size() -> tuple[int, int]:
        if not (size := read_png_size(await source.capture_screenshot() or b"")):
            raise create_tree_error("serve-emu returned no screenshot, so the screen size is unknown.")
        return size

    sink = EmuInput(source.input_socket, source.rotate_device, source.get_video_size)
    return DeviceBackend(source, sink, ServeEmuTreeReader(read_accessibility_tree, read_screen_size))
