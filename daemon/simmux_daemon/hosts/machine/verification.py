"""The last step of `setup`: receives a video frame from one running device of each platform."""

import asyncio

from simmux.v1.device_pb2 import Orientation, Progress
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import Backoff, enforce_timeout, race
from simmux_daemon.device.interfaces import FrameSource
from simmux_daemon.hosts.attached.hub import HubHost
from simmux_daemon.hosts.base import OnProgress
from simmux_daemon.hosts.machine.connection import Connection
from simmux_daemon.hosts.sdk.listing import IOS, SLOW_SIMCTL_NOTE, list_with_tools
from simmux_daemon.transport.endpoint import Endpoint

FRAME_TIMEOUT_SECONDS = 60.0
STREAM_ATTEMPTS = 3


class _FrameDetector:
    def __init__(self) -> None:
        self.received = asyncio.Event()

    def push_frame(self, data: bytes, keyframe: bool, provisional: bool = False) -> None:
        if not provisional:
            self.received.set()

    def set_orientation(self, orientation: Orientation.ValueType, rotation_degrees: int) -> None:
        """The orientation does not matter here."""


async def verify_tools(connection: Connection, on_progress: OnProgress) -> None:
    """Raise if the SDK tools can list no platform. This waits for a slow simctl, on which the hub would time out."""
    platforms = connection.toolchain.hub_platforms
    on_progress(Progress(message=f"Listing devices. {SLOW_SIMCTL_NOTE}" if IOS in platforms else "Listing devices"))
    failures = (await list_with_tools(connection, platforms)).failures
    if failures.keys() == platforms:
        raise failures[min(platforms)]


async def verify_video(endpoint: Endpoint, connection: Connection, on_progress: OnProgress) -> None:
    hub = HubHost(endpoint, connection)
    hub.platforms, hub.uses_server_listing = connection.toolchain.hub_platforms, False
    try:
        await hub.refresh()
        samples = {device.platform: device for device in reversed(hub.list_running_devices())}
        if not samples:
            on_progress(Progress(message="No device is running, so video was not checked"))
        for device in samples.values():
            on_progress(Progress(message=f"Checking video from {device.name}"))
            await verify_source(hub.create_backend(device.id).source, device.name, "The hub")
    finally:
        await hub.close()


async def verify_source(source: FrameSource, device_name: str, server_name: str) -> None:
    detector = _FrameDetector()
    try:
        async with enforce_timeout(FRAME_TIMEOUT_SECONDS, "Receiving the first frame"):
            await race(_stream_with_retries(source, detector), detector.received.wait())
    except SimmuxError as error:
        message = f"{server_name} is installed, but sends no video from {device_name}. {error.message}"
        remedy = "Restart the device, then run `simmux setup` again."
        raise SimmuxError(Reason.REASON_SOURCE_STALLED, message, remedy) from None


async def _stream_with_retries(source: FrameSource, detector: _FrameDetector) -> None:
    backoff = Backoff(initial_delay=0.5)
    for _ in range(STREAM_ATTEMPTS - 1):
        try:
            await source.stream(detector)
        except SimmuxError:
            await backoff.wait()
    await source.stream(detector)
