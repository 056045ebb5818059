"""Creates a WebRTC transport, importing aiortc on first use."""

import asyncio
import importlib
from collections.abc import Callable

from simmux_daemon.transport.video_source import FrameForwarder, VideoTransport
from simmux_daemon.transport.webrtc.signalling import Signalling


async def open_webrtc(
    signalling: Signalling, forwarder: FrameForwarder, request_keyframe: Callable[[], None] | None = None
) -> VideoTransport:
    """`request_keyframe` is for a server that ignores RTCP PLI."""
    # Importing aiortc takes 0.4 s, which would block the event loop for all devices.
    await asyncio.to_thread(importlib.import_module, "simmux_daemon.transport.webrtc.video")
    from simmux_daemon.transport.webrtc.video import WebRtcTransport

    return WebRtcTransport(signalling, forwarder, request_keyframe)
