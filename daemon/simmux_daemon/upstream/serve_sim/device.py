"""One simulator on a serve-sim server: Expo's fork, alone or in the hub, or the npm package."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Literal
from urllib.parse import quote

from pydantic import Field

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import Backoff, race, suppress_timeout
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.media import orientation
from simmux_daemon.transport.endpoint import MAX_RESPONSE_BYTES, MAX_SCREENSHOT_BYTES, Endpoint, Message
from simmux_daemon.transport.http_client import HttpResponse
from simmux_daemon.transport.http_video import AvccWithMjpegFallback, TransportLockedError
from simmux_daemon.transport.input_sink import TextWriter
from simmux_daemon.transport.screenshots import rotate_png_upright
from simmux_daemon.transport.video_source import FrameForwarder, SourceTimeouts, VideoSource, create_stalled_error
from simmux_daemon.transport.webrtc.loader import open_webrtc
from simmux_daemon.transport.webrtc.signalling import Signalling, StreamSettings
from simmux_daemon.ui.readers.serve_sim import ServeSimTreeReader
from simmux_daemon.ui.tree import MAX_TREE_BYTES, create_tree_error
from simmux_daemon.upstream.serve_sim.input import SimInput
from simmux_daemon.upstream.serve_sim.socket import SimConfig, SimDialect, SimSocket


class SimApi(Message):
    """`GET /api`, without its exec token."""

    device: str = ""
    input_admission: bool = False
    input_copy: bool = False
    input_paste: bool = False
    stream_settings: StreamSettings | None = None
    stream: StreamSettings | None = None
    # Absent in 0.1.47. No key announces acknowledgements, so this only selects the servers that are probed for them.
    diagnostics_endpoint: str | None = None

    @property
    def settings(self) -> StreamSettings:
        return self.stream_settings or self.stream or StreamSettings()

    @property
    def dialect(self) -> SimDialect:
        is_fork = bool(self.model_fields_set - {"device", "diagnostics_endpoint"})
        return SimDialect(
            has_admission=self.input_admission,
            is_fork=is_fork,
            has_barrier=self.input_copy,
            has_paste=self.input_paste,
            may_acknowledge=not is_fork and bool(self.diagnostics_endpoint),
        )


class _Page(Message):
    exec_token: str = Field(pattern=r"^[!-~]+$", repr=False)


class _Pasteboard(Message):
    ok: Literal[True]
    text: str = Field("", repr=False)


class _Foreground(Message):
    bundle_id: str


async def read_api(endpoint: Endpoint) -> SimApi | None:
    """Return None while no device is registered."""
    return _parse_api(await endpoint.request("GET", "/api"))


def _parse_api(response: HttpResponse) -> SimApi | None:
    return None if response.status == 200 and response.body.strip() == b"null" else response.parse_body(SimApi)


class Simulator:
    """`register` registers the running device with the server, which loses its registrations on a restart."""

    def __init__(self, endpoint: Endpoint, udid: str, register: Callable[[], Awaitable[None]] | None = None) -> None:
        self.endpoint = endpoint
        self.query = {"device": udid}
        self.helper_path = f"/helper/{quote(udid, safe='')}"
        self.socket = SimSocket(endpoint, "/helper/ws", self.query, self._detect_dialect)
        self.udid, self._register = udid, register

    @property
    def serves_config(self) -> bool:
        """Without the `config` route, only the socket reports the size and orientation."""
        return self.endpoint.has_served(f"{self.helper_path}/config")

    async def require_api(self) -> SimApi:
        response = await self.endpoint.request("GET", "/api", self.query)
        if response.is_route_missing:
            # A proxy may block this route because it contains secrets. The stream's response then reports any error.
            await self._try_to_register()
            return SimApi()
        api = _parse_api(response)
        if api is None and self._register:
            await self._register()
            api = _parse_api(await self.endpoint.request("GET", "/api", self.query))
        if api is None:
            raise SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"{self.endpoint.title} is not serving this simulator.")
        return api

    async def _try_to_register(self) -> None:
        try:
            if self._register:
                await self._register()
        except SimmuxError as error:
            if error.reason != Reason.REASON_HOST_UNAVAILABLE:
                raise

    async def read_config(self) -> SimConfig:
        """The request also starts the capture."""
        response = await self.endpoint.request("GET", f"{self.helper_path}/config")
        return self.socket.config if response.is_route_missing else response.parse_body(SimConfig)

    async def read_accessibility_tree(self) -> bytes:
        response = await self._request_helper_route("ax", MAX_TREE_BYTES)
        if response.status != 200:
            raise create_tree_error(response.error_message)
        return response.body

    async def read_foreground_app(self) -> str:
        """Return the foreground app's bundle id, or an empty string if there is none."""
        response = await self._request_helper_route("foreground", MAX_RESPONSE_BYTES)
        return "" if response.status == 503 else response.parse_body(_Foreground, Reason.REASON_ACTION_FAILED).bundle_id

    async def read_clipboard(self) -> str:
        return (await self._request_pasteboard("POST", {})).text

    async def write_clipboard(self, text: str) -> None:
        await self._request_pasteboard("PUT", {"text": text})

    async def _request_pasteboard(self, method: str, body: dict[str, str]) -> _Pasteboard:
        """Only the fork has this route. Unlike simctl, it works without a desktop login on the Mac."""
        await self.require_api()
        token = (await self.endpoint.request("GET", "/api", self.query)).parse_body(_Page).exec_token
        response = await self.endpoint.request(method, "/api/pasteboard", self.query, body=body, page_token=token)
        return response.parse_body(_Pasteboard, Reason.REASON_ACTION_FAILED)

    async def _request_helper_route(self, route: str, max_bytes: int) -> HttpResponse:
        response = await self.endpoint.request("GET", f"{self.helper_path}/{route}", max_bytes=max_bytes)
        if response.status != 404:
            return response
        await self.require_api()
        return await self.endpoint.request("GET", f"{self.helper_path}/{route}", max_bytes=max_bytes)

    def create_backend(
        self, write_clipboard: TextWriter | None = None, timeouts: SourceTimeouts | None = None
    ) -> DeviceBackend:
        tree_reader = ServeSimTreeReader(self.read_accessibility_tree)
        return DeviceBackend(SimSource(self, timeouts), SimInput(self.socket, write_clipboard), tree_reader)

    async def _detect_dialect(self) -> SimDialect:
        api = await self.require_api()
        self.socket.apply_config(await self.read_config())
        return api.dialect


async def track_orientation(socket: SimSocket, forwarder: FrameForwarder) -> None:
    """Keep the input socket open, and forward each orientation change. Losing the socket does not affect video."""

    def forward_orientation() -> None:
        if forwarder.size[0]:
            rotation_degrees = orientation.get_upright_rotation(socket.orientation, *forwarder.size)
            forwarder.set_orientation(socket.orientation, rotation_degrees)

    socket.on_orientation = forwarder.on_resize = forward_orientation
    backoff = Backoff()
    try:
        while True:
            with contextlib.suppress(SimmuxError):
                await socket.open(forwarder)
                await socket.wait_closed()
            await backoff.wait()
    finally:
        socket.on_orientation = lambda: None
        await asyncio.shield(socket.release(forwarder))


class SimSource(VideoSource):
    def __init__(self, simulator: Simulator, timeouts: SourceTimeouts | None = None) -> None:
        super().__init__(simulator.endpoint.name, timeouts)
        self._simulator = simulator
        self._used_mjpeg = False

    async def connect(self, forwarder: FrameForwarder) -> None:
        simulator = self._simulator
        api = await simulator.require_api()
        if not simulator.socket.is_open:
            simulator.socket.apply_config(await simulator.read_config())
        await race(track_orientation(simulator.socket, forwarder), self._receive_video(forwarder, api))

    async def _receive_video(self, forwarder: FrameForwarder, api: SimApi) -> None:
        simulator = self._simulator
        endpoint, helper_path = simulator.endpoint, simulator.helper_path
        if not simulator.serves_config:
            # Without the socket's orientation, the first frame could be shown rotated.
            with contextlib.suppress(SimmuxError):
                async with suppress_timeout(self.timeouts.response):
                    await simulator.socket.open(forwarder)
        # If the last connection ended on MJPEG, start with MJPEG instead of waiting for H.264.
        delay = 0.0 if self._used_mjpeg else self.timeouts.mjpeg
        video = AvccWithMjpegFallback(endpoint, helper_path, forwarder, self.timeouts, delay)
        try:
            with contextlib.suppress(TransportLockedError):
                await self.run_transport(video)
        finally:
            self._used_mjpeg = video.uses_mjpeg
        signalling = Signalling(endpoint, f"{helper_path}/webrtc", None, api.settings, sends_ice_servers=True)
        await self.run_transport(await open_webrtc(signalling, forwarder))

    async def check_capture(self) -> None:
        # /health returns "ok" even for a simulator that is off.
        if not (await self._simulator.read_config()).width and self._simulator.serves_config:
            raise create_stalled_error(f"{self._simulator.endpoint.title} is not capturing this simulator.")

    async def capture_screenshot(self) -> bytes | None:
        simulator = self._simulator
        response = await simulator.endpoint.request(
            "POST", "/api/screenshot", simulator.query, max_bytes=MAX_SCREENSHOT_BYTES
        )
        if response.status != 200:
            return None
        config = await simulator.read_config()
        if not simulator.serves_config:
            return None
        device_orientation = orientation.BY_NAME.get(config.orientation, simulator.socket.orientation)
        rotation_degrees = orientation.get_upright_rotation(device_orientation, config.width, config.height)
        return await rotate_png_upright(response.body, rotation_degrees)
