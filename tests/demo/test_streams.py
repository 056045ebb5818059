import asyncio
import io
import uuid

import aiohttp
import pytest
from PIL import Image

from tests.demo.clients import (
    EMU,
    LIGHT_BACKGROUND,
    SERIAL,
    SIM,
    decode_avcc_frames,
    decode_semu_frames,
    get_pixel,
    is_near_color,
    open_emu_socket,
    open_sim_socket,
    open_webrtc_stream,
    read_envelope,
    send_gesture,
    wait_for_image,
    wait_for_state,
)
from tests.fakes.demo_hub import IPHONE, WEBRTC, start_demo_hub

KEYBOARD = (0xD5, 0xD8, 0xE4)


def is_keyboard_visible(image):
    return is_near_color(get_pixel(image, 0.1, 0.96), KEYBOARD)


async def test_avcc_opens_with_seed_description_and_keyframe(http):
    async with http.get(f"{SIM}/helper/{IPHONE}/stream.avcc") as response:
        seed, description, keyframe, delta = [await read_envelope(response) for _ in range(4)]
    assert [seed[0], description[0], keyframe[0], delta[0]] == [4, 1, 2, 3]
    assert Image.open(io.BytesIO(seed[1])).size == (294, 640)
    assert description[1][:2] == b"\x01\x64"


async def test_avcc_shows_a_tap_in_tagged_colors(hub, http):
    async with http.get(f"{SIM}/helper/{IPHONE}/stream.avcc") as response, open_sim_socket(http) as socket:
        frames = decode_avcc_frames(response)
        frame = await anext(frames)
        assert (frame.colorspace, frame.color_range) == (1, 1)
        assert is_near_color(get_pixel(frame.to_image(), 0.1, 0.96), LIGHT_BACKGROUND)
        await socket.send_drag(hub.get_center("iphone", "email"))
        await wait_for_image(frames, is_keyboard_visible)
        hub.reset("iphone", "detail")
        # With the wrong color matrix, this teal corner of the cover differs by more than 10.
        await wait_for_image(frames, lambda image: is_near_color(get_pixel(image, 0.09, 0.16), (0x0E, 0xA5, 0xA2)))
    await wait_for_state(hub, "iphone", watchers=0)


@pytest.mark.parametrize(
    ("orientation", "degrees", "to_framebuffer"),
    [
        ("landscape_left", -90, lambda x, y: (y, 1 - x)),
        ("landscape_right", 90, lambda x, y: (1 - y, x)),
        ("portrait_upside_down", 180, lambda x, y: (1 - x, 1 - y)),
    ],
)
async def test_a_rotated_iphone_keeps_a_portrait_framebuffer(hub, http, orientation, degrees, to_framebuffer):
    async with open_sim_socket(http) as socket:
        assert (await socket.receive_message(0x82))["orientation"] == "portrait"
        await socket.send(0x07, orientation=orientation)
        assert (await socket.receive_message(0x82)).items() >= {"width": 1206, "orientation": orientation}.items()
        await socket.send_drag(to_framebuffer(*hub.get_center("iphone", "email")))
    assert hub.get_state("iphone")["focus"] == "email"
    async with http.get(f"{SIM}/helper/{IPHONE}/stream.avcc") as response:
        image = (await anext(decode_avcc_frames(response))).to_image()
    assert image.size == (294, 640)
    assert is_keyboard_visible(image.rotate(degrees, expand=True))


async def test_mjpeg_parts_carry_their_length(http):
    async with http.get(f"{SIM}/helper/{IPHONE}/stream.mjpeg") as response:
        head = await response.content.readuntil(b"\r\n\r\n")
        jpeg = await response.content.readexactly(int(head.rpartition(b":")[2]))
    assert head.startswith(b"--frame\r\nContent-Type: image/jpeg\r\n")
    assert is_near_color(get_pixel(Image.open(io.BytesIO(jpeg)), 0.1, 0.96), LIGHT_BACKGROUND)


async def test_semu_shows_a_tap_and_stops_on_a_still_screen(hub, http):
    hub.reset("pixel", "menu")
    async with open_emu_socket(http, "frame-meta=1") as socket:
        first = await socket.receive_bytes()
        assert first[:8] == b"SEMU\x01\x01\x00\x00"
        assert first[16:21] == b"\x00\x00\x00\x01\x67"
        repeats = [await socket.receive_bytes() for _ in range(10)]
        assert not any(message[5] for message in repeats)
        with pytest.raises(TimeoutError):
            await socket.receive(timeout=0.3)
    hub.reset("pixel")
    async with open_emu_socket(http, "frame-meta=1") as socket:
        x, y = hub.get_center("pixel", "email")
        await socket.send_json({"type": "tap", "x": x, "y": y, "ack": False})
        assert (await wait_for_image(decode_semu_frames(socket), is_keyboard_visible)).size == (288, 640)


async def test_second_android_viewer_restarts_the_shared_encoder(http):
    async with open_emu_socket(http, "frame-meta=1") as first:
        await first.receive_bytes()
        async with open_emu_socket(http, "") as second:
            bare = await second.receive_bytes()
        while not (message := await first.receive_bytes(timeout=20))[5]:
            pass
    assert message[16:] == bare


async def test_webrtc_phone_rejects_http_video_and_streams_h264(hub, http):
    response = await http.get(f"{SIM}/helper/{WEBRTC}/stream.avcc")
    assert (response.status, await response.json()) == (
        409,
        {"error": "stream_transport_locked", "transport": "webrtc"},
    )
    async with open_webrtc_stream(http, f"{SIM}/helper/{WEBRTC}", iceServers=[]) as (sdp, frames):
        assert "H264" in sdp and "VP8" not in sdp
        assert {line.split()[4] for line in sdp.splitlines() if line.startswith("a=candidate")} == {"127.0.0.1"}
        await wait_for_image(frames, lambda image: not is_keyboard_visible(image))
        async with open_sim_socket(http, WEBRTC) as socket:
            await socket.send_drag(hub.get_center("webrtc", "email"))
        await wait_for_image(frames, is_keyboard_visible)
    await wait_for_state(hub, "webrtc", watchers=0)


async def test_serve_sim_can_answer_with_vp8(http):
    async with open_webrtc_stream(http, f"{SIM}/helper/{WEBRTC}", iceServers=[], codec="vp8") as (sdp, frames):
        assert "H264" not in sdp
        assert (await anext(frames)).height == 640


async def test_a_locked_hub_sends_android_over_webrtc_only():
    with start_demo_hub("--transport", "webrtc", "--phones", "pixel", "--max-dimension", "320") as hub:
        async with aiohttp.ClientSession(hub.url, headers=hub.headers) as http:
            assert (await (await http.get(f"{EMU}/api")).json())["stream"]["transport"] == "webrtc"
            async with open_emu_socket(http, "frame-meta=1") as socket:
                closing = await socket.receive()
            assert (closing.data, closing.extra) == (1008, "stream_transport_locked")
            async with (
                open_webrtc_stream(http, EMU, f"?device={SERIAL}") as (_, frames),
                open_emu_socket(http) as socket,
            ):
                x, y = hub.get_center("pixel", "email")
                assert await send_gesture(socket, type="tap", x=x, y=y) == {"ok": True}
                await wait_for_image(frames, is_keyboard_visible)


@pytest.mark.parametrize(
    ("path", "change", "status", "error"),
    [
        (f"{SIM}/helper/{WEBRTC}", {"sessionId": "abc"}, 400, "invalid_session_id"),
        (f"{SIM}/helper/{WEBRTC}", {"type": "answer"}, 400, "invalid_offer"),
        (f"{SIM}/helper/{WEBRTC}", {"sdp": "x" * 300_000}, 413, "body_too_large"),
        (EMU, {"iceServers": []}, 400, "client_ice_servers_unsupported"),
        (EMU, {}, 400, "unsupported_offer"),
    ],
)
async def test_each_dialect_rejects_invalid_offers(http, path, change, status, error):
    offer = {"type": "offer", "sdp": "v=0", "sessionId": str(uuid.uuid4()), **change}
    response = await http.post(f"{path}/webrtc/offer", json=offer)
    assert (response.status, (await response.json())["error"]) == (status, error)


async def test_screenshots_are_full_size_and_black_when_secure(hub, http):
    async def fetch_screenshot(path):
        return Image.open(io.BytesIO(await (await http.post(path)).read()))

    for phone in ("iphone", "pixel"):
        hub.reset(phone, "secure")
    iphone, pixel = await asyncio.gather(
        fetch_screenshot(f"{SIM}/api/screenshot?device={IPHONE}"), fetch_screenshot(f"{EMU}/api/screenshot")
    )
    assert (iphone.size, iphone.getpixel((5, 500))) == ((1206, 2622), LIGHT_BACKGROUND)
    assert (pixel.size, pixel.getbbox()) == ((1080, 2400), None)
    assert (await http.get(f"{EMU}/api/screenshot")).status == 405


async def test_android_frames_rotate_after_a_video_session_message(hub, http):
    async with open_emu_socket(http, "frame-meta=1") as socket:
        await socket.receive_bytes()
        hub.run("adb", "emu", "sensor", "set", "acceleration", "9.81:0:0")
        while isinstance((message := await socket.receive(timeout=20)).data, bytes):
            pass
        assert message.json() == {"type": "video-session", "size": {"width": 640, "height": 288}}
        assert (await anext(decode_semu_frames(socket))).width == 640
