"""A viewer that decodes every frame, with error concealment disabled."""

import asyncio
from contextlib import asynccontextmanager

import av

from simmux.errors import SimmuxError
from simmux.v1.screen_pb2 import AttachRequest, StreamState
from simmux_daemon.core.tasks import cancel

_SHOWING_STATES = (StreamState.STREAM_STATE_LIVE, StreamState.STREAM_STATE_STILL)


class DecodingViewer:
    def __init__(self, attachment):
        self.attachment = attachment
        self.status = None
        self.frame_count = self.undecodable_count = self.stall_count = self.flushed = 0
        # The reasons of all stalls and input errors.
        self.reasons = set()
        self.last_frame = None
        self.close_error = None
        self._decoder = None

    @property
    def is_showing(self):
        return self.status is not None and self.status.state in _SHOWING_STATES and self._decoder is not None

    @property
    def is_stalled(self):
        return self.status is not None and self.status.state == StreamState.STREAM_STATE_STALLED

    async def read(self):
        try:
            async for response in self.attachment:
                match response.WhichOneof("event"):
                    case "frame":
                        self._decode_frame(response.frame)
                    case "status":
                        self.status = response.status
                        self.stall_count += self.is_stalled
                        if self.is_stalled:
                            self.reasons.add(response.status.cause.reason)
                    case "flushed":
                        self.flushed = response.flushed
                    case "input_error":
                        self.reasons.add(response.input_error.reason)
        except SimmuxError as error:
            self.close_error = error

    def _decode_frame(self, frame):
        if frame.keyframe:
            self._decoder = av.CodecContext.create("h264", "r")
            self._decoder.thread_count, self._decoder.options = 1, {"err_detect": "explode"}
        try:
            frames = self._decoder.decode(av.Packet(frame.data)) if self._decoder else []
        except av.FFmpegError:
            frames = []
        if frames and not frames[0].is_corrupt:
            self.frame_count, self.last_frame = self.frame_count + 1, frames[0]
        else:
            # Request a keyframe, as the panel does.
            self.undecodable_count, self._decoder = self.undecodable_count + 1, None
            self.attachment.request(AttachRequest(keyframe=True))


@asynccontextmanager
async def attach_decoding_viewer(client, device):
    async with client.attach(device) as attachment:
        viewer = DecodingViewer(attachment)
        reader = asyncio.create_task(viewer.read())
        try:
            yield viewer
        finally:
            await cancel(reader)
            if not reader.cancelled():
                reader.result()
