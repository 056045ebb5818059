"""The driver of an EAS emulator: actions from agent-device, and logs from serve-emu."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from simmux.v1.action_pb2 import LogLine
from simmux.v1.device_pb2 import Capability
from simmux_daemon.platforms.android.logs import parse_line
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.transport.http_client import EventStreamOpener, parse_model
from simmux_daemon.upstream.agent_device.driver import APP_CAPABILITIES, AgentDeviceDriver
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession


class _Line(Message):
    line: str


class _Batch(Message):
    lines: tuple[_Line, ...] = ()


class AndroidDriver(AgentDeviceDriver):
    capabilities = APP_CAPABILITIES | {Capability.CAPABILITY_LOGS}

    def __init__(self, session: AgentDeviceSession, open_events: EventStreamOpener) -> None:
        super().__init__(session)
        self._open_events = open_events

    @asynccontextmanager
    async def follow_logs(self, app_id: str) -> AsyncIterator[AsyncIterator[LogLine]]:
        async with self._open_events("/api/logcat", {"device": self.session.target, "package": app_id}) as events:
            batches = (parse_model(_Batch, data) or _Batch() async for name, data in events if name == "logs")
            yield (line async for batch in batches for item in batch.lines if (line := parse_line(item.line)))
