"""scrcpy's video as a frame source. Frames are upright, and are not re-encoded."""

import asyncio
from contextlib import suppress

from simmux.v1.device_pb2 import Orientation
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import cancel, race, run_shielded, spawn
from simmux_daemon.transport.adb.device import AdbDevice
from simmux_daemon.transport.android_input import ReadOrientation
from simmux_daemon.transport.screenshots import read_png_size
from simmux_daemon.transport.video_source import FrameForwarder, SourceTimeouts, VideoSource, VideoTransport
from simmux_daemon.upstream.scrcpy import protocol
from simmux_daemon.upstream.scrcpy.channel import ScrcpyChannel

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


class _ScrcpyTransport(VideoTransport):
    def __init__(self, channel: ScrcpyChannel, forwarder: FrameForwarder, read_orientation: ReadOrientation) -> None:
        self._channel, self.forwarder, self._read_orientation = channel, forwarder, read_orientation
        self._needs_orientation = asyncio.Event()
        self._keyframe_task: asyncio.Task[None] | None = None

    async def receive_video(self) -> None:
        channel = self._channel
        channel.on_access_unit, channel.on_session_record = self.forwarder.forward_frame, self._needs_orientation.set
        self.forwarder.on_resize = self._handle_resize
        try:
            await race(self._run_session(), self._report_orientation())
        finally:
            channel.on_access_unit = channel.on_session_record = None
            await run_shielded(self._disconnect(), "disconnect from scrcpy")

    def request_keyframe(self) -> None:
        if self._channel.is_open and (not self._keyframe_task or self._keyframe_task.done()):
            self._keyframe_task = spawn(self._channel.send(protocol.RESET_VIDEO, is_input=False), "request a keyframe")

    async def check_liveness(self) -> None:
        await self._channel.send_ping()

    async def _run_session(self) -> None:
        was_open = self._channel.is_open
        await self._channel.open(self)
        if was_open:
            self.request_keyframe()
        raise await self._channel.wait_closed()

    def _handle_resize(self) -> None:
        self.forwarder.set_orientation(Orientation.ORIENTATION_UNSPECIFIED, 0)
        self._needs_orientation.set()

    async def _report_orientation(self) -> None:
        """A session record has no angle, and a half rotation keeps the size, so each record needs a read."""
        while await self._needs_orientation.wait():
            self._needs_orientation.clear()
            with suppress(SimmuxError):
                self.forwarder.set_orientation(await self._read_orientation(), 0)

    async def _disconnect(self) -> None:
        await cancel(self._keyframe_task)
        await self._channel.release(self)


class ScrcpySource(VideoSource):
    def __init__(
        self, adb: AdbDevice, channel: ScrcpyChannel, read_orientation: ReadOrientation, timeouts: SourceTimeouts | None
    ) -> None:
        super().__init__(channel.title, timeouts)
        self._adb, self._channel, self._read_orientation = adb, channel, read_orientation

    async def connect(self, forwarder: FrameForwarder) -> None:
        await self.run_transport(_ScrcpyTransport(self._channel, forwarder, self._read_orientation))

    async def check_capture(self) -> None:
        """The server exits when its capture fails, so the transport's ping is sufficient."""

    async def capture_screenshot(self) -> bytes | None:
        output = (await self._adb.run_shell("screencap -p")).stdout
        # With several displays, a warning precedes the image.
        png = output[max(0, output.find(_PNG_SIGNATURE)) :]
        return png if read_png_size(png) else None
