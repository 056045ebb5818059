"""agent-device on a machine, if the user has installed it. On Android it reads UI trees and types Unicode text."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from simmux.v1.device_pb2 import Device, DeviceState
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import spawn
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.machine.connection import Connection
from simmux_daemon.hosts.machine.servers import AgentDeviceServer
from simmux_daemon.hosts.machine.supervisor import ServerSupervisor
from simmux_daemon.hosts.sdk.listing import ANDROID, ListedDevice
from simmux_daemon.transport.input_sink import TextFallbackSink, create_unsupported_text_error
from simmux_daemon.ui.tree import Tree, TreeReader
from simmux_daemon.upstream.agent_device.client import ServerAddress
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession
from simmux_daemon.upstream.agent_device.tree import AgentDeviceTreeReader
from simmux_daemon.upstream.ui_server.reader import UiServerReader


class AgentDevice:
    def __init__(self, spec: str, on_change: Callable[[], None]) -> None:
        self.supervisor = ServerSupervisor(AgentDeviceServer(spec), on_change)
        self.package = self.supervisor.package
        self.is_usable = False
        self._sessions: dict[str, AgentDeviceSession] = {}
        self._resident_readers: WeakValueDictionary[str, UiServerReader] = WeakValueDictionary()

    async def detect_installation(self, connection: Connection) -> None:
        """Installation implies consent to run it. It starts on the first call that needs it."""
        self.is_usable = not self.package.check_node_version(connection) and await self.package.is_installed(connection)

    def get_session(self, device: ListedDevice) -> AgentDeviceSession | None:
        if self.is_usable and device.id not in self._sessions:
            self._sessions[device.id] = AgentDeviceSession(self._get_address, device.platform, device.target)
            if reader := self._resident_readers.get(device.id):
                spawn(reader.close(), "release UiAutomation")
        return self._sessions.get(device.id)

    def adapt_backend(self, device: ListedDevice, backend: DeviceBackend) -> DeviceBackend:
        """agent-device is selected per call, so a device in use gets it as soon as it is installed."""
        if device.platform != ANDROID or backend.tree is None:
            return backend

        async def type_text(text: str) -> None:
            if (session := self.get_session(device)) is None:
                raise create_unsupported_text_error(text, "Run `simmux setup --agent-device` for its host.")
            await session.type_text(text)

        tree = _PreferredTreeReader(lambda: self._get_started_session(device), backend.tree)
        return replace(backend, tree=tree, input=TextFallbackSink(backend.input, type_text))

    def share_ui_automation(self, device_id: str, backend: DeviceBackend) -> DeviceBackend:
        """A device allows one UiAutomation client, so agent-device reads the trees once an agent has a session."""

        async def get_existing_session() -> AgentDeviceSession | None:
            return self._sessions.get(device_id)

        assert isinstance(backend.tree, UiServerReader)
        self._resident_readers[device_id] = backend.tree
        return replace(backend, tree=_PreferredTreeReader(get_existing_session, backend.tree))

    def close_stopped_sessions(self, devices: Sequence[Device]) -> None:
        active_states = (DeviceState.DEVICE_STATE_RUNNING, DeviceState.DEVICE_STATE_UNREACHABLE)
        for device_id in self._sessions.keys() - {device.name for device in devices if device.state in active_states}:
            spawn(self._sessions.pop(device_id).close(), "close agent-device session")

    async def close(self) -> None:
        sessions, self._sessions = self._sessions, {}
        await asyncio.gather(*(session.close() for session in sessions.values()))

    async def _get_address(self) -> ServerAddress:
        return ServerAddress(*await self.supervisor.get_location())

    async def _get_started_session(self, device: ListedDevice) -> AgentDeviceSession | None:
        """Return None also if agent-device fails to start. The host reports that, and adb reads the trees instead."""
        try:
            if session := self.get_session(device):
                await self.supervisor.get_location()
        except SimmuxError:
            return None
        return session


@dataclass(frozen=True)
class _PreferredTreeReader:
    get_session: Callable[[], Awaitable[AgentDeviceSession | None]]
    fallback: TreeReader

    async def read(self, rotation_degrees: int) -> Tree:
        get_session = await self.get_session()
        return await (AgentDeviceTreeReader(get_session) if get_session else self.fallback).read(rotation_degrees)
