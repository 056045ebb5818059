from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass

from simmux_daemon.demo.rendering.capture import Frame
from simmux_daemon.demo.rendering.encoder import AccessUnit


@dataclass(frozen=True)
class MediaSource:
    """The media for one peer. Only a server that supports VP8 has `stream_frames` and a PLI handler."""

    stream_access_units: Callable[[], AsyncGenerator[AccessUnit]]
    stream_frames: Callable[[], AsyncGenerator[Frame]] | None = None
    on_picture_loss: Callable[[], None] | None = None
