"""A session's preview server: serve-sim on iOS, and serve-emu inside a hub on Android."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace

from yarl import URL

from simmux.v1.device_pb2 import Capability, Platform
from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.eas.android import AndroidDriver
from simmux_daemon.hosts.eas.ios import HostActions, IosDriver
from simmux_daemon.transport.endpoint import Endpoint
from simmux_daemon.transport.http_client import EVENT_SILENCE_SECONDS, HttpClient, make_auth_header
from simmux_daemon.transport.input_sink import TextFallbackSink
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession
from simmux_daemon.upstream.agent_device.tree import AgentDeviceTreeReader
from simmux_daemon.upstream.serve_emu import socket as emu_socket
from simmux_daemon.upstream.serve_emu.device import create_serve_emu_backend
from simmux_daemon.upstream.serve_emu.input import EMU_INPUT_CAPABILITIES
from simmux_daemon.upstream.serve_sim import device as serve_sim
from simmux_daemon.upstream.serve_sim.socket import SIM_INPUT_CAPABILITIES


class _PreviewEndpoint(Endpoint):
    """Omits the URL from errors: for a preview without a token, the URL is the credential."""

    def create_auth_error(self) -> SimmuxError:
        return SimmuxError(Reason.REASON_HOST_REFUSED, f"{self.title} rejected the token that Expo issued for it.")

    def create_unavailable_error(self, cause: str, **metadata: str) -> SimmuxError:
        remedy = "Check the network. The session may have ended."
        return SimmuxError(Reason.REASON_HOST_UNAVAILABLE, f"{self.title} {cause}.", remedy, **metadata)


class Preview:
    def __init__(self, url: str, token: str, platform: Platform.ValueType) -> None:
        self._is_ios = platform == Platform.PLATFORM_IOS
        base_url = str(URL(url).with_query(None).with_fragment(None)).rstrip("/")
        self._url = base_url if self._is_ios else f"{base_url}/vendor/serve-emu"
        self._token = token
        self._endpoint = _PreviewEndpoint(self._url, token, "the EAS session")
        self._http = HttpClient(self._endpoint.title, [token])

    async def close(self) -> None:
        await self._endpoint.close()
        await self._http.close()

    async def get_device_id(self) -> str:
        """Return the UDID or serial, which is the same in every session."""
        if not self._is_ios:
            return (await emu_socket.read_api(self._endpoint, None)).serial
        if (api := await serve_sim.read_api(self._endpoint)) and api.device:
            return api.device
        raise create_unavailable_error(f"{self._endpoint.title} has no simulator yet.")

    async def create_backend(
        self, session: AgentDeviceSession
    ) -> tuple[DeviceBackend, frozenset[Capability.ValueType]]:
        if not self._is_ios:
            driver = AndroidDriver(session, self._open_events)
            backend = create_serve_emu_backend(self._endpoint, session.target, rotate=driver.set_orientation)
            sink = TextFallbackSink(backend.input, session.type_text)
            backend = DeviceBackend(backend.source, sink, AgentDeviceTreeReader(session), driver)
            return backend, EMU_INPUT_CAPABILITIES | driver.capabilities
        simulator = serve_sim.Simulator(self._endpoint, session.target)
        actions = HostActions(self._endpoint, session.target)
        await actions.load_names()
        ios_driver = IosDriver(session, simulator, actions, self._open_events)
        # Use serve-sim's tree, which covers any foreground app. agent-device reads only an app that it opened.
        backend = simulator.create_backend()
        backend = replace(backend, input=TextFallbackSink(backend.input, ios_driver.type_text), driver=ios_driver)
        return backend, SIM_INPUT_CAPABILITIES | ios_driver.capabilities

    @asynccontextmanager
    async def _open_events(
        self, route: str, query: Mapping[str, str]
    ) -> AsyncIterator[AsyncIterator[tuple[str, bytes]]]:
        url, http = str(URL(self._url + route).with_query(query)), self._http
        # Only serve-sim is known to send heartbeats.
        read_timeout = EVENT_SILENCE_SECONDS if self._is_ios else None
        async with http.open_response("GET", url, make_auth_header(self._token), read_timeout=read_timeout) as response:
            if response.status != 200:
                raise http.create_unavailable_error(f"rejected the log request with HTTP {response.status}")
            yield http.read_events(response)
