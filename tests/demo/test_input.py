import pytest

from tests.demo.clients import open_emu_socket, open_sim_socket, send_gesture, wait_for_state

OK = {"ok": True}


async def press_chord(socket, *usages):
    for kind, order in (("down", usages), ("up", usages[::-1])):
        for usage in order:
            await socket.send(0x06, type=kind, usage=usage)


async def tap_element(hub, socket, identifier):
    x, y = hub.get_center("pixel", identifier)
    assert await send_gesture(socket, type="tap", x=x, y=y) == OK


async def test_ios_sign_in_by_keys_and_paste(hub, http):
    async with open_sim_socket(http) as socket:
        await socket.send_drag(hub.get_center("iphone", "sign-in"))
        await socket.send_drag(hub.get_center("iphone", "email"))
        for chord in ([0xE1, 0x04], [0xE1, 0x1F], [0x05], [0x06], [0x2A], [0x2B]):
            await press_chord(socket, *chord)
        await socket.send(0x12, requestId=2, text="Zoë 日本語 👍")
        assert await socket.receive_message(0x92) == {"requestId": 2, "ok": True}
        assert hub.get_state("iphone")["fields"].items() >= {"email": "A@b", "password": "Zoë 日本語 👍"}.items()
        await socket.send_drag(hub.get_center("iphone", "sign-in"))
    assert hub.get_state("iphone")["screen"] == "menu"


async def test_keyboard_types_and_intercepts_taps_on_covered_views(hub, http):
    async with open_emu_socket(http) as socket:
        for identifier in ("email", "space", "guest"):
            await tap_element(hub, socket, identifier)
        state = hub.get_state("pixel")
        assert (state["screen"], state["fields"]["email"][0]) == ("sign-in", " ")
        await send_gesture(socket, type="back")
        await tap_element(hub, socket, "guest")
    assert hub.get_state("pixel")["screen"] == "menu"


async def test_drags_scroll_and_edge_swipes_navigate(hub, http):
    hub.reset("iphone", "list")
    async with open_sim_socket(http) as socket:
        await socket.send_drag((0.5, 0.8), (0.5, 0.5), (0.5, 0.3))
        await socket.send(0x0B, dx=0, dy=0.5)
        await socket.wait_for_barrier()
        assert hub.get_state("iphone")["scroll"] == pytest.approx(874)
        await socket.send_drag(hub.get_center("iphone", "row-15"))
        assert hub.get_state("iphone")["screen"] == "detail"
        await socket.send_drag((0.01, 0.5), (0.6, 0.5))
        await socket.send_drag((0.5, 0.99), (0.5, 0.6))
        assert hub.get_state("iphone")["screen"] == "list"
        await socket.send_drag((0.5, 0.99), (0.5, 0.6), edge=3)
    assert hub.get_state("iphone")["screen"] == "home"


@pytest.mark.parametrize(
    ("orientation", "edges"),
    [("landscape_left", [3, 1, 4, 2]), ("landscape_right", [2, 4, 1, 3]), ("portrait_upside_down", [4, 3, 2, 1])],
)
async def test_edges_are_relative_to_the_framebuffer(hub, http, orientation, edges):
    async with open_sim_socket(http) as socket:
        await socket.send(0x07, orientation=orientation)
        for edge in edges:
            await socket.send_drag((0.5, 0.5), edge=edge)
    released_edges = [event["edge"] for event in hub.get_inputs("iphone") if event.get("action") == "up"]
    assert released_edges == ["left", "top", "bottom", "right"]


async def test_pinch_zooms_and_socket_close_releases_input(hub, http):
    for phone in ("iphone", "pixel"):
        hub.reset(phone, "pinch")
    async with open_sim_socket(http) as ios, open_emu_socket(http) as android:
        await ios.send(0x06, type="down", usage=0xE1)
        for kind, action, spread in (("begin", "down", 0.1), ("move", "move", 0.2)):
            await ios.send(0x05, type=kind, x1=0.5 - spread, y1=0.5, x2=0.5 + spread, y2=0.5)
            for pointer, x in ((3, 0.5 - spread), (7, 0.5 + spread)):
                assert await send_gesture(android, type="touch", action=action, x=x, y=0.5, pointerId=pointer) == OK
        await ios.wait_for_barrier()
        for phone in ("iphone", "pixel"):
            assert (hub.get_state(phone)["zoom"], hub.get_state(phone)["fingers"]) == (pytest.approx(2), 2)
    for phone in ("iphone", "pixel"):
        await wait_for_state(hub, phone, fingers=0, keys=[])


async def test_serve_sim_ignores_invalid_messages(hub, http):
    async with open_sim_socket(http) as socket:
        assert await socket.socket.receive_bytes() == b"\x83"
        await socket.socket.send_bytes(b"\x03not json")
        await socket.send(0x7F)
        await socket.send(0x03, type="begin", x="left", y=0)
        await socket.send(0x04, button="back")
        await socket.send(0x07, orientation="sideways")
        await socket.wait_for_barrier()
    assert hub.get_inputs("iphone") == []


@pytest.mark.parametrize(
    ("message", "error"),
    [
        ({"type": "tap", "x": 1.5, "y": 0, "ack": False}, "x must be between 0 and 1"),
        ({"type": "tap", "y": 0}, "x must be a finite number"),
        ({"type": "scroll"}, "unsupported gesture type: scroll"),
        ({"type": "touch", "action": "up", "x": 0, "y": 0}, "pointer is not down"),
    ],
)
async def test_serve_emu_rejects_invalid_messages(hub, http, message, error):
    async with open_emu_socket(http) as socket:
        assert await send_gesture(socket, **message) == {"ok": False, "error": f"Error: {error}"}
    assert hub.get_inputs("pixel") == []


async def test_android_text_is_truncated_and_filtered_by_key_map(hub, http):
    hub.reset("pixel", "notes")
    async with open_emu_socket(http) as socket:
        await tap_element(hub, socket, "note")
        assert await send_gesture(socket, type="text", text="Zoë日本👍" + "x" * 300) == OK
    assert hub.get_state("pixel")["fields"]["note"] == "Zoë" + "x" * 286
