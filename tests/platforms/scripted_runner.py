"""A command runner that replays the real tools' output, for cases that the demo phones do not reproduce."""

import asyncio
from contextlib import asynccontextmanager, contextmanager

import pytest

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import Device
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.actions.device import DeviceActions
from simmux_daemon.core.process import CommandResult
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.device.running import RunningDevice

UDID = "0A1B2C3D-0000-4000-8000-00000000000F"
APP = "com.example.app"


def create_result(stdout="", stderr="", code=0):
    return CommandResult(code, stdout.encode(), stderr.encode())


class ScriptedRunner:
    """`replies` maps a command substring to its stdout, its result, or a list of those whose last item repeats."""

    def __init__(self, replies=None):
        self.replies = replies or {}
        self.calls = []
        self.stdins = []
        self.streams = []

    async def run(self, argv, *, stdin=b"", timeout=20.0):
        self.calls.append(line := " ".join(argv))
        self.stdins.append(stdin)
        reply = next((reply for part, reply in self.replies.items() if part in f"{line} {stdin.decode()}"), "")
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        return create_result(reply) if isinstance(reply, str) else reply

    def find_calls(self, part):
        return [call for call in self.calls if part in call]

    @asynccontextmanager
    async def stream_lines(self, argv):
        self.calls.append(" ".join(argv))
        self.streams.append(stream := asyncio.Queue())

        async def iterate_lines():
            yield b"--------- beginning of main"
            while (line := await stream.get()) is not None:
                yield line.encode()

        try:
            yield iterate_lines()
        finally:
            self.streams.remove(stream)

    def emit_lines(self, *iterate_lines):
        """Append `lines` to the newest stream. None ends the command."""
        for line in iterate_lines:
            self.streams[-1].put_nowait(line)

    @asynccontextmanager
    async def stage_file(self, path):
        yield str(path)


def create_actions(driver, platform="PLATFORM_ANDROID", spool=None):
    info = Device(name="test/phone", platform=platform, capabilities=driver.capabilities)
    return DeviceActions(
        RunningDevice(info, DeviceBackend(None, None, driver=driver)), None, spool, read_back_seconds=0
    )


@contextmanager
def expect_error(reason, match=None):
    with pytest.raises(SimmuxError, match=match) as caught:
        yield caught
    assert Reason.Name(caught.value.reason) == f"REASON_{reason}", caught.value
