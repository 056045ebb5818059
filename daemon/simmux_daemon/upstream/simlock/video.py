"""A lease's video: serve-sim's AVCC on both platforms, with three additional tags."""

from simmux.v1.device_pb2 import Orientation
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import race
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.transport.http_client import HttpResponse, parse_model
from simmux_daemon.transport.http_video import AvccTransport, NoH264Error
from simmux_daemon.transport.video_source import FrameForwarder, SourceTimeouts, VideoSource, create_stalled_error
from simmux_daemon.upstream.serve_sim.device import track_orientation
from simmux_daemon.upstream.simlock.api import LeaseEnd, create_disabled_error, format_lease_route, is_route_missing
from simmux_daemon.upstream.simlock.input import LeaseSocket

META, LAST = 0x05, 0x07
# Simlock's own timeouts are 30 s for the first frame and for silence. Android sends a keep-alive every 5 s.
LEASE_SOURCE_TIMEOUTS = SourceTimeouts(
    silence=6.0, response=10.0, keyframe=35.0, keyframe_retry=10.0, h264=35.0, reopen=35.0
)


class _Meta(Message):
    codec: str = "h264"


class _LeaseTransport(AvccTransport):
    def __init__(self, socket: LeaseSocket, forwarder: FrameForwarder) -> None:
        path = format_lease_route(socket.lease_id, "/stream")
        super().__init__(socket.endpoint, path, forwarder, LEASE_SOURCE_TIMEOUTS)
        self._socket = socket

    def handle_envelope(self, tag: int, payload: bytes) -> None:
        if tag == LAST:
            raise self._socket.report_lease_end((parse_model(LeaseEnd, payload) or LeaseEnd()).reason)
        if tag == META and (parse_model(_Meta, payload) or _Meta()).codec != "h264":
            raise NoH264Error
        super().handle_envelope(tag, payload)

    def create_status_error(self, response: HttpResponse) -> Exception:
        error = self._socket.api.parse_error(response.status, response.body)
        if is_route_missing(error):
            return create_disabled_error("Video", "stream")
        return error if error.reason == Reason.REASON_DEVICE_NOT_RUNNING else create_stalled_error(error.message)


class LeaseSource(VideoSource):
    """Simlock has no screenshot route, so screenshots come from the video."""

    def __init__(self, socket: LeaseSocket, is_ios: bool) -> None:
        super().__init__("Simlock", LEASE_SOURCE_TIMEOUTS)
        self._socket, self._is_ios = socket, is_ios

    async def check_capture(self) -> None:
        await self._socket.api.get_lease(self._socket.lease_id)

    async def connect(self, forwarder: FrameForwarder) -> None:
        video = self.run_transport(_LeaseTransport(self._socket, forwarder))
        try:
            if self._is_ios:
                await race(track_orientation(self._socket, forwarder), video)
            else:
                # Android's frames are already upright.
                forwarder.set_orientation(Orientation.ORIENTATION_UNSPECIFIED, 0)
                await video
        except NoH264Error:
            message, remedy = "Simlock sends no H.264 for this device.", "Ask its operator to check the worker."
            raise SimmuxError(Reason.REASON_SOURCE_STALLED, message, remedy) from None
