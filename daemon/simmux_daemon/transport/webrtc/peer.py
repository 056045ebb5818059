"""A receive-only WebRTC peer: aiortc's ICE and DTLS, with decrypted packets passed directly to a callback.

aiortc's own receiver decodes everything, and uses more CPU per packet than simmux does per frame. Bypassing it requires
private names of aiortc and aioice, which only this module uses.
"""

import asyncio
import contextlib
import socket
from collections.abc import Callable

import pylibsrtp
from aioice import Candidate, Connection, TransportPolicy, stun
from aiortc import RTCCertificate, RTCDtlsTransport, RTCIceGatherer, RTCIceServer, RTCIceTransport
from aiortc.rtcicetransport import connection_kwargs
from aiortc.sdp import MediaDescription, SessionDescription

from simmux_daemon.media import rtcp, rtp
from simmux_daemon.transport.video_source import create_stalled_error
from simmux_daemon.transport.webrtc.signalling import IceServer

# Level 5.2 fits every tablet at full size. serve-sim scales its video down to the offered level.
_H264_PROFILES = {96: "42e034", 97: "640c34", 98: "420034"}
_VP8_PAYLOAD_TYPE = 99
CODECS = dict.fromkeys(_H264_PROFILES, rtp.H264) | {_VP8_PAYLOAD_TYPE: rtp.VP8}
# Retransmission streams (RFC 4588). Without one, libwebrtc sends padding in the video stream and never retransmits it,
# so each lost padding packet would cost a keyframe.
RTX_PAYLOAD_TYPES = {payload_type + 10: payload_type for payload_type in CODECS}

MAX_REMOTE_CANDIDATES = 64
# Media packets that arrive before the handshake completes.
MAX_EARLY_PACKETS = 1024

_LOOPBACK = "127.0.0.1"
# A keyframe arrives in one burst.
_RECEIVE_BUFFER_BYTES = 4 * 1024 * 1024
_TRANSPORT_SEQUENCE = "http://www.ietf.org/id/draft-holmer-rmcat-transport-wide-cc-extensions-01"


class _IceConnection(Connection):
    on_media: Callable[[bytes], None]
    loopback = False

    async def get_component_candidates(self, component: int, addresses: list[str], timeout: int = 5) -> list[Candidate]:
        candidates = await super().get_component_candidates(
            component, [_LOOPBACK] if self.loopback else addresses, timeout
        )
        for protocol in self._protocols:
            if udp := protocol.transport.get_extra_info("socket"):
                with contextlib.suppress(OSError):
                    udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
        return candidates

    def data_received(self, data: bytes, component: int) -> None:
        if len(data) > 1 and 128 <= data[0] < 192:
            self.on_media(data)
        elif data:
            super().data_received(data, component)


class RtcPeer:
    def __init__(
        self,
        ice_servers: list[IceServer],
        loopback: bool,
        relay_only: bool,
        on_rtp: Callable[[bytes], None],
        on_rtcp: Callable[[bytes], None],
    ) -> None:
        self._on_rtp, self._on_rtcp = on_rtp, on_rtcp
        servers = [RTCIceServer(item.url_list, item.username, item.credential) for item in ice_servers]
        try:
            options = connection_kwargs(servers)
        except ValueError:
            raise create_stalled_error("The server lists an ICE server with an invalid URL.") from None
        if relay_only and "turn_server" not in options:
            raise create_stalled_error("The server allows WebRTC only through a relay, and lists no TURN server.")
        policy = TransportPolicy.RELAY if relay_only else TransportPolicy.ALL
        self._ice = _IceConnection(ice_controlling=True, transport_policy=policy, **options)
        self._early_packets: list[bytes] = []
        self._ice.loopback, self._ice.on_media = loopback, self._buffer_early_packet
        gatherer = RTCIceGatherer(iceServers=[])
        gatherer._connection = self._ice
        self._transport = RTCIceTransport(gatherer)
        self._dtls = RTCDtlsTransport(self._transport, [RTCCertificate.generateCertificate()])
        self.closed = asyncio.Event()
        self._dtls.on("statechange", lambda: self.closed.set() if self._dtls.state in ("closed", "failed") else None)

    async def create_offer(self) -> str:
        """Include all candidates, because neither server supports trickle ICE."""
        await self._transport.iceGatherer.gather()
        fingerprint = next(f for f in self._dtls.getLocalParameters().fingerprints if f.algorithm == "sha-256")
        lines = [
            "v=0",
            "o=- 1 1 IN IP4 0.0.0.0",
            "s=-",
            "t=0 0",
            "a=group:BUNDLE 0",
            f"m=video 9 UDP/TLS/RTP/SAVPF {' '.join(map(str, [*CODECS, *RTX_PAYLOAD_TYPES]))}",
            "c=IN IP4 0.0.0.0",
            "a=mid:0",
            "a=recvonly",
            "a=rtcp-mux",
            "a=rtcp-rsize",
            "a=setup:actpass",
            f"a=ice-ufrag:{self._ice.local_username}",
            f"a=ice-pwd:{self._ice.local_password}",
            f"a=fingerprint:sha-256 {fingerprint.value}",
            f"a=extmap:3 {_TRANSPORT_SEQUENCE}",
        ]
        for payload_type in CODECS:
            profile = _H264_PROFILES.get(payload_type)
            lines.append(f"a=rtpmap:{payload_type} {'H264' if profile else 'VP8'}/90000")
            lines += [f"a=rtcp-fb:{payload_type} {feedback}" for feedback in ("nack", "nack pli", "transport-cc")]
            if profile:
                lines.append(
                    f"a=fmtp:{payload_type} level-asymmetry-allowed=1;packetization-mode=1;profile-level-id={profile}"
                )
        for payload_type, original in RTX_PAYLOAD_TYPES.items():
            lines += [f"a=rtpmap:{payload_type} rtx/90000", f"a=fmtp:{payload_type} apt={original}"]
        lines += [f"a=candidate:{candidate.to_sdp()}" for candidate in self._ice.local_candidates]
        return "\r\n".join([*lines, "a=end-of-candidates", ""])

    async def connect(self, answer: str) -> None:
        media = _parse_video_section(answer)
        assert media.ice and media.dtls
        for candidate in media.ice_candidates[:MAX_REMOTE_CANDIDATES]:
            if not self._ice.loopback or candidate.ip == _LOOPBACK:
                await self._transport.addRemoteCandidate(candidate)
        # Do not signal the end of candidates: a server that lists no usable address may still reach a local one.
        await self._transport.start(media.ice)
        if self._transport.state == "completed":
            self._dtls._set_role("client" if media.dtls.role == "server" else "server")
            await self._dtls.start(media.dtls)
        if self._dtls.state != "connected":
            raise create_stalled_error("The WebRTC handshake failed.")
        self._ice.on_media = self._decrypt_and_dispatch
        early_packets, self._early_packets = self._early_packets, []
        for datagram in early_packets:
            self._decrypt_and_dispatch(datagram)

    async def send_rtcp(self, compound: bytes) -> None:
        try:
            await self._dtls._send_rtp(compound)
        except ConnectionError:
            raise create_stalled_error("The WebRTC connection ended.") from None

    async def send_ping(self) -> None:
        """Return once the remote peer has responded on the candidate pair that carries the video."""
        pair = self._ice._nominated.get(1)
        if not pair or not self._ice.remote_password or self._dtls.state != "connected":
            raise create_stalled_error("WebRTC is not connected.")
        request = self._ice.build_request(pair, nominate=False)
        try:
            await pair.protocol.request(request, pair.remote_addr, self._ice.remote_password.encode())
        except stun.TransactionError:
            raise create_stalled_error("The WebRTC peer does not respond.") from None

    async def close(self) -> None:
        await self._dtls.stop()
        await self._transport.stop()

    def _buffer_early_packet(self, datagram: bytes) -> None:
        if len(self._early_packets) < MAX_EARLY_PACKETS:
            self._early_packets.append(datagram)

    def _decrypt_and_dispatch(self, datagram: bytes) -> None:
        try:
            if rtcp.is_rtcp(datagram):
                self._on_rtcp(self._dtls._rx_srtp.unprotect_rtcp(datagram))
            else:
                self._on_rtp(self._dtls._rx_srtp.unprotect(datagram))
        except pylibsrtp.Error, ValueError:
            # A duplicate or corrupt packet. If it is needed, a NACK requests it again.
            return


def _parse_video_section(answer: str) -> MediaDescription:
    try:
        (media,) = SessionDescription.parse(answer).media
    except ValueError, LookupError, AssertionError, AttributeError, StopIteration:
        raise create_stalled_error("The server's WebRTC answer cannot be parsed.") from None
    if not any(codec.payloadType in CODECS for codec in media.rtp.codecs):
        raise create_stalled_error("The server's WebRTC answer has neither H.264 nor VP8.")
    if not (media.ice and media.ice.usernameFragment and media.ice.password and media.dtls and media.dtls.fingerprints):
        raise create_stalled_error("The server's WebRTC answer lacks its ICE or DTLS parameters.")
    return media
