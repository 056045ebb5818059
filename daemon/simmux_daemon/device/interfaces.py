"""The interfaces that a host implements for a running device. Other packages access a device only through these."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from simmux.v1.device_pb2 import Capability, Orientation
from simmux.v1.screen_pb2 import Button, InputEvent
from simmux_daemon.core.process import CommandResult
from simmux_daemon.core.tasks import run_all
from simmux_daemon.device.driver import Driver
from simmux_daemon.ui.tree import TreeReader

BUTTON_CAPABILITIES = {
    Button.BUTTON_HOME: Capability.CAPABILITY_BUTTON_HOME,
    Button.BUTTON_BACK: Capability.CAPABILITY_BUTTON_BACK,
    Button.BUTTON_APP_SWITCHER: Capability.CAPABILITY_BUTTON_APP_SWITCHER,
    Button.BUTTON_LOCK: Capability.CAPABILITY_BUTTON_LOCK,
    Button.BUTTON_VOLUME_UP: Capability.CAPABILITY_BUTTON_VOLUME,
    Button.BUTTON_VOLUME_DOWN: Capability.CAPABILITY_BUTTON_VOLUME,
    Button.BUTTON_SIRI: Capability.CAPABILITY_BUTTON_SIRI,
}


class FrameSink(Protocol):
    """Receives the output of a `FrameSource`. Its methods run on the event loop and must not block."""

    def push_frame(self, data: bytes, keyframe: bool, provisional: bool = False) -> None:
        """Accept one decodable H.264 access unit in Annex B format, with SPS and PPS before a keyframe.

        A `provisional` frame has an unknown age: it may be displayed, but must not be used as a screenshot.
        """

    def set_orientation(self, orientation: Orientation.ValueType, rotation_degrees: int) -> None:
        """Accept the device's `orientation`, and the clockwise rotation that displays its frames upright."""


class FrameSource(Protocol):
    async def stream(self, sink: FrameSink) -> None:
        """Connect and push frames to `sink`, starting with a keyframe, until cancelled.

        Raise SimmuxError if the connection closes or stops responding; the caller retries unless the reason is
        DEVICE_NOT_RUNNING. A responsive source that sends no frames indicates a static screen.
        """

    def request_keyframe(self) -> None:
        """Request a keyframe from the source. This is expensive: it may restart an encoder."""

    async def check_liveness(self) -> None:
        """Raise SOURCE_STALLED unless the source responds, which confirms that its last frame is current."""

    async def capture_screenshot(self) -> bytes | None:
        """Return an upright, full-size PNG from the source's screenshot endpoint, or None if it has none."""


class InputSink(Protocol):
    """One input connection, opened on demand and reopened after a disconnect. Coordinates are upright."""

    async def send(self, event: InputEvent) -> None:
        """Send one validated event (never a pause), or raise UNSUPPORTED, TEXT_UNSUPPORTED or INPUT_FAILED."""

    async def flush(self) -> None:
        """Return once the source has accepted all sent events. Raise if any was rejected or lost."""

    async def close(self) -> None:
        """Close the connection. A later `send` opens a new one."""


class CommandRunner(Protocol):
    """Runs tools such as `xcrun` and `adb` on the device's machine, without a shell."""

    async def run(self, argv: Sequence[str], *, stdin: bytes = b"", timeout: float = 20.0) -> CommandResult:
        """Return the result for any exit code. Raise SETUP_NEEDED (missing tool), TIMED_OUT or HOST_UNAVAILABLE."""

    def stream_lines(self, argv: Sequence[str]) -> AbstractAsyncContextManager[AsyncIterator[bytes]]:
        """Yield the output lines of a long-running command, and terminate the command on exit."""

    def stage_file(self, path: Path) -> AbstractAsyncContextManager[str]:
        """Make the local file or directory `path` readable by commands, and yield its temporary path there."""


@dataclass(frozen=True)
class DeviceBackend:
    """Connects lazily, so it is cheap to create. It stays valid across a restart of its hub or tunnel."""

    source: FrameSource
    input: InputSink
    tree: TreeReader | None = None
    driver: Driver | None = None
    # In seconds. Overrides the default for a source that is slow to send its first frame.
    first_frame_timeout: float | None = None
    # These release what the backend holds on the device, other than its input connection. They run in order.
    close_callbacks: Sequence[Callable[[], Awaitable[None]]] = ()
    # Restores the user's settings that simmux changed implicitly. The backend stays usable.
    restore_settings: Callable[[], Awaitable[None]] | None = None

    async def close(self) -> None:
        await run_all(self.input.close(), self._run_close_callbacks())

    async def _run_close_callbacks(self) -> None:
        """A callback that raises does not skip the later ones."""
        async with AsyncExitStack() as stack:
            for close in reversed(self.close_callbacks):
                stack.push_async_callback(close)
