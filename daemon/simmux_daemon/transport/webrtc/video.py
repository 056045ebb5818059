"""Video over WebRTC. H.264 passes through undecoded, and VP8 is transcoded."""

import asyncio
import time
import uuid
from collections.abc import Callable

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import enforce_timeout, race
from simmux_daemon.media import rtcp, rtp
from simmux_daemon.transport.transcode import Transcoder
from simmux_daemon.transport.video_source import FrameForwarder, VideoTransport, create_stalled_error
from simmux_daemon.transport.webrtc.peer import CODECS, RTX_PAYLOAD_TYPES, RtcPeer
from simmux_daemon.transport.webrtc.signalling import Signalling

# Both servers drop a peer that has not connected by then.
CONNECT_SECONDS = 10.0
# How long a missing packet is NACKed before a keyframe is requested.
REPAIR_SECONDS = 0.8

_TICK_SECONDS = 0.05
_NACK_RETRY_SECONDS = 0.1
_REPORT_SECONDS = 1.0
# The loss of the last packets before a silence leaves no sequence gap. So a silence triggers a NACK for this many
# further packets, which a sender ignores if it has not sent them.
_TAIL_PACKETS = 17
_UDP_REMEDY = "The server sends video only over WebRTC, which needs UDP to it, or a TURN server."
_TUNNEL_REMEDY = (
    "The server sends video only over WebRTC, which a forwarded port does not carry. If `url` leads to another "
    "machine, start the server without `--transport webrtc`, or use an `ssh` or `peer` host."
)


class WebRtcTransport(VideoTransport):
    def __init__(
        self, signalling: Signalling, forwarder: FrameForwarder, request_keyframe: Callable[[], None] | None
    ) -> None:
        self._signalling, self.forwarder, self._request_keyframe = signalling, forwarder, request_keyframe
        loopback = signalling.endpoint.is_loopback
        self._ice_servers = [] if loopback else signalling.ice_servers
        relay_only = not loopback and signalling.settings.ice_transport_policy == "relay"
        self._peer = RtcPeer(self._ice_servers, loopback, relay_only, self._handle_rtp, self._handle_rtcp)
        self._transcoder = Transcoder("vp8", forwarder)
        self._assembler: rtp.FrameAssembler | None = None
        self._arrivals = rtcp.ArrivalLog()
        self._failure: SimmuxError | None = None
        self._has_work = asyncio.Event()
        self._is_vp8 = self._should_send_pli = self._has_requested_keyframe = False
        self._ssrc = self._payload_type = -1
        self._first_sequence = self._received_count = self._expected_before = self._received_before = 0
        self._sender_time, self._sender_time_at = 0, 0.0
        self._last_packet_at = self._reported_at = self._nacked_at = 0.0
        # The next expected sequence number, and since when it has been expected.
        self._expected_since = (-1, 0.0)

    async def receive_video(self) -> None:
        session_id = str(uuid.uuid4())
        try:
            answer = await self._signalling.send_offer(session_id, await self._peer.create_offer(), self._ice_servers)
            remedy = _TUNNEL_REMEDY if self._signalling.endpoint.is_loopback else _UDP_REMEDY
            async with enforce_timeout(CONNECT_SECONDS, "Connecting over WebRTC", remedy, Reason.REASON_SOURCE_STALLED):
                await self._peer.connect(answer)
            await race(self._send_feedback(), self._transcoder.run(), self._peer.closed.wait())
            raise create_stalled_error("The WebRTC connection ended.")
        finally:
            await asyncio.shield(asyncio.gather(self._peer.close(), self._signalling.close_session(session_id)))

    def request_keyframe(self) -> None:
        if self._is_vp8 and self._assembler and not self._assembler.is_awaiting_keyframe:
            self._transcoder.request_encode()
        elif self._request_keyframe:
            self._request_keyframe()
        else:
            self._should_send_pli = True
            self._has_work.set()

    async def check_liveness(self) -> None:
        await self._peer.send_ping()
        sequence = self._assembler.next_sequence if self._assembler else 0
        while self._assembler and self._assembler.is_incomplete and self._assembler.next_sequence == sequence:
            await asyncio.sleep(_TICK_SECONDS)
        if self._is_vp8:
            await self._transcoder.wait_until_idle()

    def _handle_rtp(self, data: bytes) -> None:
        packet = rtp.parse_packet(data)
        now = time.monotonic()
        if packet.transport_sequence is not None:
            self._arrivals.record_arrival(packet.transport_sequence, now)
        self._has_work.set()
        if packet.payload_type in RTX_PAYLOAD_TYPES:
            if RTX_PAYLOAD_TYPES[packet.payload_type] != self._payload_type or len(packet.payload) < 2:
                return
            packet = packet._replace(sequence=int.from_bytes(packet.payload[:2]), payload=packet.payload[2:])
        else:
            if packet.ssrc != self._ssrc or packet.payload_type != self._payload_type:
                if not packet.payload or packet.payload_type not in CODECS:
                    return
                self._start_stream(packet)
            self._received_count += 1
        self._last_packet_at = now
        assert self._assembler
        try:
            self._assembler.push_packet(packet)
        except SimmuxError as error:
            self._failure = error

    def _start_stream(self, packet: rtp.Packet) -> None:
        codec = CODECS[packet.payload_type]
        self._ssrc, self._payload_type, self._is_vp8 = packet.ssrc, packet.payload_type, codec is rtp.VP8
        self._first_sequence = packet.sequence
        self._received_count = self._expected_before = self._received_before = 0
        self._assembler = rtp.FrameAssembler(codec, self._handle_frame, self._handle_loss)
        # A stream starts with a keyframe, which satisfies any request made while connecting.
        self._should_send_pli = False
        self._handle_loss()

    def _handle_rtcp(self, compound: bytes) -> None:
        if (sender_time := rtcp.parse_sender_report_time(compound)) is not None:
            self._sender_time, self._sender_time_at = sender_time, time.monotonic()

    def _handle_frame(self, frame: bytes) -> None:
        if not self._is_vp8:
            self.forwarder.forward_frame(frame)
        elif self._transcoder.is_full and not rtp.is_vp8_keyframe(frame):
            raise create_stalled_error("This machine cannot decode the VP8 video in real time.")
        else:
            self._transcoder.push_frame(frame, rtp.is_vp8_keyframe(frame))

    def _handle_loss(self) -> None:
        self._has_requested_keyframe = False
        self.forwarder.mark_frame_lost()

    async def _send_feedback(self) -> None:
        """Send RTCP while packets arrive and briefly afterwards. Sleep while the screen is still."""
        while True:
            await self._has_work.wait()
            await asyncio.sleep(_TICK_SECONDS)
            now = time.monotonic()
            if self._assembler:
                for message in self._build_feedback(self._assembler, now):
                    await self._peer.send_rtcp(message)
            if self._failure:
                raise self._failure
            is_incomplete = self._assembler and self._assembler.is_incomplete
            if time.monotonic() - self._last_packet_at > REPAIR_SECONDS and not is_incomplete:
                self._has_work.clear()

    def _build_feedback(self, assembler: rtp.FrameAssembler, now: float) -> list[bytes]:
        messages = list(iter(lambda: self._arrivals.build_feedback(self._ssrc), None))
        if self._expected_since[0] != assembler.next_sequence or not assembler.is_incomplete:
            self._expected_since = assembler.next_sequence, now
        elif now - self._expected_since[1] > REPAIR_SECONDS:
            assembler.skip_to_keyframe()
        if assembler.is_awaiting_keyframe and not self._has_requested_keyframe:
            self._has_requested_keyframe = True
            self.request_keyframe()
        if self._should_send_pli:
            self._should_send_pli = False
            messages.append(rtcp.build_pli(self._ssrc))
        if now - self._nacked_at >= _NACK_RETRY_SECONDS:
            missing = assembler.list_missing_sequences()
            if _NACK_RETRY_SECONDS < now - self._last_packet_at < REPAIR_SECONDS:
                missing += range(assembler.highest_sequence + 1, assembler.highest_sequence + 1 + _TAIL_PACKETS)
            if missing:
                self._nacked_at = now
                messages.append(rtcp.build_nack(self._ssrc, missing))
        if now - self._reported_at >= _REPORT_SECONDS:
            self._reported_at = now
            messages.append(self._build_report(assembler, now))
        return messages

    def _build_report(self, assembler: rtp.FrameAssembler, now: float) -> bytes:
        expected, received = assembler.highest_sequence - self._first_sequence + 1, self._received_count
        interval_expected = expected - self._expected_before
        lost_fraction = 1 - (received - self._received_before) / interval_expected if interval_expected else 0.0
        self._expected_before, self._received_before = expected, received
        delay = now - self._sender_time_at if self._sender_time else 0.0
        return rtcp.build_receiver_report(
            self._ssrc, assembler.highest_sequence, lost_fraction, expected - received, self._sender_time, delay
        )
