"""Chromium as the sender behind each server's signalling. It uses libwebrtc, as serve-sim does."""

import random
import re
import uuid
from itertools import pairwise
from pathlib import Path

import av
import pytest
import pytest_asyncio
from aiohttp import web
from aioice import Candidate
from playwright.async_api import async_playwright

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.hosts.attached.serve_sim import ServeSimHost
from simmux_daemon.media import rtcp
from simmux_daemon.transport.webrtc import peer as rtc_peer
from simmux_daemon.transport.webrtc import video as webrtc
from simmux_daemon.transport.webrtc.signalling import Signalling, StreamSettings
from simmux_daemon.upstream.serve_emu.device import create_serve_emu_backend
from simmux_daemon.upstream.serve_sim.device import Simulator
from tests.harness import require_tool, serve_in_process, wait_until_async
from tests.upstream import video
from tests.upstream.scripted_servers import (
    DOWN,
    SECRET,
    SERIAL,
    UDID,
    UP,
    FrameCollector,
    ScriptedServeEmu,
    ScriptedServeSim,
    make_timeouts,
    make_touch,
    send_events,
)
from tests.upstream.viewer import open_viewer
from tests.web.browser import CHROMIUM_FLAGS

pytestmark = pytest.mark.asyncio(loop_scope="module")

IDR = 5
ICE_SERVERS = [{"urls": ["turn:127.0.0.1:9"], "username": "u", "credential": SECRET}]
# libwebrtc ignores a keyframe request that closely follows another.
FAST_RETRY_TIMEOUTS = make_timeouts(keyframe_retry=0.4)
SETTINGS = {"transport": "webrtc", "codec": "h264", "iceServers": ICE_SERVERS}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    flags = [*CHROMIUM_FLAGS, "--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns"]
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=require_tool("chromium"), args=flags)
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    # Chromium offers loopback only to a page that may use the camera.
    async with await browser.new_context(permissions=["camera", "microphone"]) as context:
        page = await context.new_page()
        await page.route("**/*", lambda route: route.fulfill(content_type="text/html", body="<!doctype html>"))
        await page.goto("http://localhost/")
        await page.add_script_tag(path=Path(__file__).with_name("sender.js"))
        yield page


class SignallingMixin:
    def use_sender(self, page, codec="H264"):
        self.page, self.codec, self.offers, self.closed = page, codec, [], []
        return self

    async def handle_route(self, request, name):
        if name == "close":
            self.closed.append((await request.json())["sessionId"])
            return web.Response(status=204)
        if name != "offer":
            return await super().handle_route(request, name)
        self.offers.append(offer := await request.json())
        if len(self.offers) == 1:
            return web.json_response({"error": "webrtc_session_busy"}, status=409)
        sdp = await self.page.evaluate("([sdp, codec]) => createAnswer(sdp, codec)", [offer["sdp"], self.codec])
        await self.page.evaluate("setAnimation('#c02040')")
        return web.json_response({"type": "answer", "sdp": sdp})


class LockedSim(SignallingMixin, ScriptedServeSim):
    def __init__(self):
        super().__init__(features={"streamSettings": SETTINGS})
        self.responses[f"/helper/{UDID}/stream.avcc"] = 409, {"error": "stream_transport_locked", "transport": "webrtc"}


class LockedEmu(SignallingMixin, ScriptedServeEmu):
    def __init__(self):
        super().__init__()
        self.api["stream"] = SETTINGS


async def get_sent_frames(page):
    return [bytes.fromhex(text) for text in await page.evaluate("encoded")]


async def stop_animation(page, frames):
    """Stop the animation, and wait for its last frame."""
    await page.evaluate("setAnimation(null)")

    async def has_last_frame():
        return video.extract_slices(frames[-1]) == video.extract_slices((await get_sent_frames(page))[-1])

    await wait_until_async(has_last_frame)


def is_retransmission(datagram):
    return datagram[1] & 0x7F in rtc_peer.RTX_PAYLOAD_TYPES


def intercept_rtp(monkeypatch, rewrite):
    """`rewrite` returns the datagrams to deliver in place of each RTP datagram."""
    receive = rtc_peer._IceConnection.data_received

    def receive_rewritten(ice, data, component):
        for datagram in rewrite(data) if data[0] >> 6 == 2 and not rtcp.is_rtcp(data) else [data]:
            receive(ice, datagram, component)

    monkeypatch.setattr(rtc_peer._IceConnection, "data_received", receive_rewritten)


async def test_h264_passes_through_unchanged_across_a_size_change(page, tmp_path):
    async with LockedSim().use_sender(page) as server:
        host = ServeSimHost(server.endpoint, None, attached=True)
        async with (
            serve_in_process(tmp_path, mac=host) as daemon,
            daemon.create_async_client() as client,
            open_viewer(client, UDID) as viewer,
        ):
            await viewer.wait_for_frames(10)
            await page.evaluate("resizeCanvas(270, 584)")
            await viewer.wait_until(lambda: viewer.formats[-1].width == 270)
            await stop_animation(page, viewer.frames)
            frames = list(viewer.frames)
            assert video.extract_slices(*frames) == video.extract_slices(*(await get_sent_frames(page))[: len(frames)])
            assert len(video.decode_frames(frames)) == len(frames)
            assert (await client.screenshot(UDID)).height == 584
        offer = server.offers[-1]
        assert uuid.UUID(offer["sessionId"]).version == 4 and server.closed == [offer["sessionId"]]
        assert offer["iceServers"] == [] and re.findall(r"a=candidate:\S+ 1 udp \d+ (\S+)", offer["sdp"]) == [
            "127.0.0.1"
        ]


async def test_feedback_raises_sender_bitrate_and_triggers_keyframes(page):
    async with LockedSim().use_sender(page) as server:
        source = Simulator(server.endpoint, UDID).create_backend(timeouts=FAST_RETRY_TIMEOUTS).source
        async with FrameCollector(source) as collector:
            await collector.wait_for_frames(3)
            seen = collector.keyframes
            source.request_keyframe()
            await collector.wait_until(lambda: collector.keyframes > seen)

            async def has_feedback():
                statistics = await page.evaluate("getStatistics()")
                bitrate = statistics["candidate-pair"].get("availableOutgoingBitrate", 0)
                return bitrate > 500_000 and statistics.get("remote-inbound-rtp", {}).get("packetsLost") == 0

            await wait_until_async(has_feedback)
            await page.evaluate("closeConnection()")
            assert (await collector.wait_for_error()).reason == Reason.REASON_SOURCE_STALLED


async def test_vp8_is_transcoded(page):
    async with LockedSim().use_sender(page, "VP8") as server:
        source = Simulator(server.endpoint, UDID).create_backend(timeouts=FAST_RETRY_TIMEOUTS).source
        async with FrameCollector(source) as collector:
            await collector.wait_for_frames(5)
            assert (await page.evaluate("getStatistics()"))["codec"]["mimeType"] == "video/VP8"
            await page.evaluate("setAnimation(null)")
            source.request_keyframe()
            await collector.wait_until(lambda: collector.keyframes >= 2)
            await source.check_liveness()
    last = video.decode_frames(collector.frames)[-1].to_image()
    decoder = av.CodecContext.create("vp8", "r")
    *_, expected = (image for frame in await get_sent_frames(page) for image in decoder.decode(av.Packet(frame)))
    assert last.size == (360, 780)
    assert last.getpixel((100, 100)) == pytest.approx(expected.to_image().getpixel((100, 100)), abs=5)


async def test_lost_and_reordered_packets_are_repaired(page, monkeypatch):
    rng, delayed, seen, lose_new = random.Random(8), [], [], []

    def drop_and_reorder(datagram):
        is_new = not is_retransmission(datagram)
        seen.append(datagram)
        sample = rng.random() if len(seen) > 1 else 1
        if sample < 0.08 or (is_new and lose_new):
            return []
        delayed.append(datagram)
        return [] if sample < 0.2 else [delayed.pop() for _ in list(delayed)]

    intercept_rtp(monkeypatch, drop_and_reorder)
    monkeypatch.setattr(webrtc, "REPAIR_SECONDS", 30)
    async with LockedSim().use_sender(page) as server:
        source = Simulator(server.endpoint, UDID).create_backend(timeouts=FAST_RETRY_TIMEOUTS).source
        async with FrameCollector(source) as collector:
            await collector.wait_for_frames(20)
            await stop_animation(page, collector.frames)
            # Lose the entire last frame, so that no later packet reveals the gap.
            lose_new.append(True)
            count = len(await get_sent_frames(page))
            # After losses, Chromium's encoder skips frames to meet its lowered bitrate.
            await wait_until_async(
                lambda: page.evaluate(f"encoded.length > {count} || drawFrame('#20c040')"), interval=0.3
            )
            await stop_animation(page, collector.frames)
    received, sent = video.extract_slices(*collector.frames), video.extract_slices(*await get_sent_frames(page))
    # libwebrtc drops its unsent frames when it has a keyframe. No other frame may be missing.
    after_gaps = [unit for before, unit in pairwise(received) if sent[sent.index(before) + 1] != unit]
    assert all(unit[0] & 0x1F == IDR for unit in after_gaps) and any(map(is_retransmission, seen))


async def test_a_loss_beyond_repair_skips_to_a_keyframe(page, monkeypatch):
    lost = []

    def drop_one_permanently(datagram):
        if not lost and len(collector.frames) > 3 and not is_retransmission(datagram):
            lost.extend((datagram, collector.keyframes))
        return [] if datagram in lost or is_retransmission(datagram) else [datagram]

    intercept_rtp(monkeypatch, drop_one_permanently)
    monkeypatch.setattr(webrtc, "REPAIR_SECONDS", 0.2)
    async with LockedSim().use_sender(page) as server:
        async with FrameCollector(
            Simulator(server.endpoint, UDID).create_backend(timeouts=FAST_RETRY_TIMEOUTS).source
        ) as collector:
            await collector.wait_until(lambda: lost and collector.keyframes > lost[1])
            await stop_animation(page, collector.frames)
        sent = await get_sent_frames(page)
    assert len(collector.frames) < len(sent) and set(video.decode_and_hash(collector.frames)) <= set(
        video.decode_and_hash(sent)
    )


async def test_serve_emu_requests_keyframes_on_a_reconnecting_input_socket(page):
    async with LockedEmu().use_sender(page) as server:
        backend = create_serve_emu_backend(server.endpoint, SERIAL, timeouts=FAST_RETRY_TIMEOUTS)
        async with FrameCollector(backend.source) as collector:
            await collector.wait_for_frames(3)
            await send_events(backend.input, make_touch(DOWN))
            server.sockets[0].abort()
            await wait_until_async(lambda: server.received[-1].get("action") == "up")
            with pytest.raises(SimmuxError, match="may have been lost"):
                await backend.input.flush()
            await send_events(backend.input, make_touch(DOWN), make_touch(UP))
            backend.source.request_keyframe()
            await wait_until_async(lambda: server.received[-1]["type"] == "reset-video")
            await collector.wait_for_frames(len(collector.frames) + 3)
            await backend.input.close()
        assert len(server.offers) == 2 and "iceServers" not in server.offers[-1]
        assert {url.query["video"] for url in server.requests if url.path == "/ws"} == {"0"}


@pytest.mark.parametrize(
    ("response", "message_part"),
    [
        ((500, {"error": "webrtc_offer_failed", "message": "credential hunter2"}), "webrtc_offer_failed"),
        ((200, {"type": "answer", "sdp": "v=0\r\nm=video x"}), "cannot be parsed"),
        ((200, {"type": "answer", "sdp": "v=0\r\nm=video 0 UDP/TLS/RTP/SAVPF 0\r\n"}), "neither H.264 nor VP8"),
    ],
)
async def test_failed_offer_reports_its_cause_and_is_closed(response, message_part):
    async with LockedSim().use_sender(None) as server:
        server.responses[f"/helper/{UDID}/webrtc/offer"] = response
        async with FrameCollector(Simulator(server.endpoint, UDID).create_backend().source) as collector:
            failure = await collector.wait_for_error()
        assert message_part in failure.message and "hunter2" not in str(failure) and len(server.closed) == 1


async def test_loopback_timeout_suggests_a_forwarded_port(monkeypatch):
    monkeypatch.setattr("simmux_daemon.transport.webrtc.video.CONNECT_SECONDS", 0.2)
    # Another machine's candidates are unusable on loopback, so the answer has none.
    lines = ["v=0", "m=video 9 UDP/TLS/RTP/SAVPF 96", "a=rtpmap:96 H264/90000", "a=setup:active", "a=ice-ufrag:abcd"]
    lines += [f"a=ice-pwd:{'x' * 22}", "a=fingerprint:sha-256 00", ""]
    async with LockedSim().use_sender(None) as server:
        server.responses[f"/helper/{UDID}/webrtc/offer"] = 200, {"type": "answer", "sdp": "\r\n".join(lines)}
        async with FrameCollector(Simulator(server.endpoint, UDID).create_backend().source) as collector:
            assert "a forwarded port does not carry" in (await collector.wait_for_error()).remedy


async def test_serve_sim_offer_echoes_its_ice_servers():
    async with LockedSim().use_sender(None) as server:
        settings = StreamSettings.model_validate({"iceServers": [*ICE_SERVERS, {"urls": "stun:127.0.0.1:9"}]})
        signalling = Signalling(server.endpoint, "/webrtc", None, settings, sends_ice_servers=True)
        server.responses["/webrtc/offer"] = 200, {"type": "answer", "sdp": "v=0"}
        assert await signalling.send_offer("id", "v=0", signalling.ice_servers) == "v=0"
        assert server.bodies["offer"]["iceServers"] == [*ICE_SERVERS, {"urls": ["stun:127.0.0.1:9"]}]
        assert SECRET not in repr(signalling)


async def test_relay_only_offer_has_no_local_address(monkeypatch):
    monkeypatch.setattr("simmux_daemon.transport.endpoint.Endpoint.is_loopback", False)

    async def create_relay_candidate(**_):
        return Candidate("relay", 1, "udp", 1, "127.0.0.2", 9, "relay"), None

    monkeypatch.setattr("aioice.ice.relayed_candidate", create_relay_candidate)
    async with LockedEmu().use_sender(None) as server:
        server.responses["/webrtc/offer"] = 503, {"error": "webrtc_unavailable"}
        server.api["stream"] = SETTINGS | {"iceTransportPolicy": "relay"}
        async with FrameCollector(create_serve_emu_backend(server.endpoint, SERIAL).source) as collector:
            await collector.wait_for_error()
        assert re.findall(r" typ (\w+)", server.bodies["offer"]["sdp"]) == ["relay"]
        server.api["stream"]["iceServers"] = []
        async with FrameCollector(create_serve_emu_backend(server.endpoint, SERIAL).source) as collector:
            assert "no TURN server" in (await collector.wait_for_error()).message
