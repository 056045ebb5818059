import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from simmux.v1.screen_pb2 import Edge
from simmux_daemon.device import keycodes
from simmux_daemon.media import orientation

rotations = st.sampled_from([0, 90, 180, 270])
fractions = st.floats(0, 1)


@given(rotations, st.integers(0, 8), st.integers(0, 19))
def test_touch_maps_to_the_pixel_that_the_viewer_sees(degrees, column, row):
    raw = Image.new("L", (9, 20))
    raw.putpixel((column, row), 255)
    upright = raw.rotate(-degrees, expand=True)
    left, top, _, _ = upright.getbbox()
    x, y = orientation.to_framebuffer_point((left + 0.5) / upright.width, (top + 0.5) / upright.height, degrees)
    assert (int(x * 9), int(y * 20)) == (column, row)


@given(rotations, fractions, fractions, fractions, fractions)
def test_scroll_vector_rotates_like_its_endpoints(degrees, x, y, to_x, to_y):
    start, end = orientation.to_framebuffer_point(x, y, degrees), orientation.to_framebuffer_point(to_x, to_y, degrees)
    assert orientation.to_framebuffer_vector(to_x - x, to_y - y, degrees) == pytest.approx(
        (end[0] - start[0], end[1] - start[1])
    )


@pytest.mark.parametrize(
    ("name", "degrees", "edges"),
    [
        ("portrait", 0, [1, 2, 3, 4]),
        ("landscape_left", 90, [3, 1, 4, 2]),
        ("landscape_right", 270, [2, 4, 1, 3]),
        ("portrait_upside_down", 180, [4, 3, 2, 1]),
    ],
)
def test_rotations_and_edges_match_serve_sim(name, degrees, edges):
    device_orientation = orientation.BY_NAME[name]
    assert orientation.get_upright_rotation(device_orientation, 1206, 2622) == degrees
    assert orientation.get_upright_rotation(device_orientation, 2622, 1206) == (180 if degrees == 180 else 0)
    upright = [Edge.EDGE_LEFT, Edge.EDGE_TOP, Edge.EDGE_BOTTOM, Edge.EDGE_RIGHT]
    assert [orientation.to_framebuffer_edge(edge, degrees) for edge in upright] == edges


def test_us_layout_has_a_unique_keystroke_per_ascii_character():
    assert set(keycodes.US_LAYOUT) == set(string.printable) - set("\r\v\f")
    assert len(set(keycodes.US_LAYOUT.values())) == len(keycodes.US_LAYOUT)
    assert [keycodes.US_LAYOUT[c] for c in 'a0)|"?'] == [(4, 0), (0x27, 0), (0x27, 1), (0x31, 1), (0x34, 1), (0x38, 1)]
    assert keycodes.find_untypeable_characters("naïve 日本日") == ["ï", "日", "本"]


def test_android_keycodes_match_at_the_end_of_each_range():
    expected = {0x1D: 54, 0x27: 7, 0x38: 76, 0x39: 115, 0x45: 142, 0x4C: 112, 0x52: 19, 0x62: 144, 0x63: 158, 0xE7: 118}
    assert {usage: keycodes.ANDROID_KEYCODES[usage] for usage in expected} == expected
