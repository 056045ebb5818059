"""One Android device's video, input and clipboard."""

from simmux.v1.device_pb2 import Capability
from simmux_daemon.transport.adb.device import AdbDevice
from simmux_daemon.transport.android_input import ANDROID_INPUT_CAPABILITIES, ReadOrientation, Rotate
from simmux_daemon.transport.video_source import SourceTimeouts
from simmux_daemon.upstream.scrcpy.channel import LoadServer, ScrcpyChannel
from simmux_daemon.upstream.scrcpy.clipboard import ScrcpyClipboard
from simmux_daemon.upstream.scrcpy.input import FillField, ScrcpyInput
from simmux_daemon.upstream.scrcpy.source import ScrcpySource

SCRCPY_CAPABILITIES = ANDROID_INPUT_CAPABILITIES | {Capability.CAPABILITY_VIDEO, Capability.CAPABILITY_UNICODE_TEXT}


class ScrcpyDevice:
    """Starts the server on demand, and again after a disconnect. `load_server` is called for each start."""

    def __init__(
        self,
        adb: AdbDevice,
        load_server: LoadServer,
        rotate: Rotate,
        read_orientation: ReadOrientation,
        fill_field: FillField,
        timeouts: SourceTimeouts | None = None,
    ) -> None:
        self._channel = ScrcpyChannel(adb, load_server)
        self.source = ScrcpySource(adb, self._channel, read_orientation, timeouts)
        self._clipboard = ScrcpyClipboard(adb, self._channel)
        self.input = ScrcpyInput(self._channel, self._clipboard, rotate, fill_field)

    async def get_clipboard(self) -> str:
        return await self._clipboard.read_text()

    async def set_clipboard(self, text: str) -> None:
        await self._channel.set_clipboard(text)

    async def close(self) -> None:
        """Release pressed input and restore the clipboard. The server stops once `source` is not streaming."""
        await self.input.close()
