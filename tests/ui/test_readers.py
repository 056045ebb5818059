import asyncio
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simmux.errors import SimmuxError
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.automation.elements.hit_point import find_hit_point
from simmux_daemon.automation.elements.snapshot import create_element_messages, format_snapshot
from simmux_daemon.core.process import CommandResult
from simmux_daemon.platforms.android.adb_cli import CliAdb
from simmux_daemon.platforms.android.uiautomator import Display, UiautomatorTreeReader, parse_hierarchy
from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.readers.serve_emu import ServeEmuTreeReader, build_tree
from simmux_daemon.ui.readers.serve_sim import ServeSimTreeReader, parse_ax
from simmux_daemon.ui.tree import MAX_DEPTH, MAX_NODES, MAX_TREE_BYTES, TreeFeature, walk_nodes
from tests.automation.agent import expect_error
from tests.automation.trees import (
    DISPLAY,
    create_android_tree,
    create_ax_node,
    create_ios_tree,
    create_view,
    create_xml_node,
    encode_ax_reply,
    encode_dump,
)


def create_keys(transform=lambda rect: rect, top=240):
    rows = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
    frames = ((key, Rect(20 + 36 * n, top + 40 * y, 36, 40)) for y, row in enumerate(rows) for n, key in enumerate(row))
    return [create_ax_node("Button", key, transform(frame)) for key, frame in frames]


class TestIos:
    def test_portrait_only_app_is_rotated_to_upright_screen(self):
        button = create_ax_node("Button", "Go", (10, 100, 80, 40))
        left, right = create_ios_tree(button, rotation=90), create_ios_tree(button, rotation=270)
        assert (left.width, left.height) == (874, 402)
        assert left.roots[0].children[0].rect == (734, 10, 40, 80)
        assert right.roots[0].children[0].rect == (100, 312, 40, 80)
        assert create_ios_tree(button, rotation=180).roots[0].children[0].rect == (312, 734, 80, 40)

    @pytest.mark.parametrize("raw", [True, False])
    @pytest.mark.parametrize("rotation", [90, 270])
    def test_keyboard_is_upright_from_either_coordinate_space(self, rotation, raw):
        transform = (lambda rect: rect.rotate_clockwise(360 - rotation, 874, 402)) if raw else (lambda rect: rect)
        tree = create_ios_tree(
            create_ax_node("Button", "Go", (400, 300, 80, 44)),
            *create_keys(lambda r: transform(r._replace(x=r.x * 2))),
            size=(874, 402),
            rotation=rotation,
        )
        layout = create_view(tree).layout
        assert layout.keyboard.rect == (0, 240, 874, 162)
        assert [(e.label, bool(e.occluder)) for e in layout.listed_elements if e.label] == [("Go", True)]

    def test_kana_keypad_and_status_bar_are_detected_in_group(self):
        pad = [
            create_ax_node("Button", key, (80 + n % 3 * 80, 590 + n // 3 * 54, 80, 54))
            for n, key in enumerate("あかさたなはまやらわ、。")
        ]
        first, delete = (
            create_ax_node("Button", "完了", (0, 590, 80, 54)),
            create_ax_node("Button", "削除", (320, 590, 80, 54), id="delete"),
        )
        own, suggestions = (
            create_ax_node("Button", "Send", (0, 600, 80, 44)),
            create_ax_node("Group", None, (0, 538, 402, 45)),
        )
        clock = create_ax_node("StaticText", "9:41", (50, 22, 40, 20))
        layout = create_view(
            create_ios_tree(
                create_ax_node("Group", None, (0, 0, 402, 874), own, suggestions, first, *pad, delete, clock)
            )
        ).layout
        assert [(e.label, e.rect.y, bool(e.occluder)) for e in layout.listed_elements] == [
            ("", 538, False),
            ("Send", 600, True),
        ]

    def test_calculator_is_not_a_keyboard(self):
        digits = [create_ax_node("Button", str(n), (n % 3 * 130, 500 + n // 3 * 80, 130, 80)) for n in range(10)]
        assert create_view(create_ios_tree(*digits)).layout.keyboard is None
        assert create_view(
            create_ios_tree(*digits, create_ax_node("Button", "Delete", (260, 740, 130, 80), id="delete"))
        ).layout.keyboard

    def test_source_node_limit_is_reported(self):
        rows = [create_ax_node("StaticText", f"Row {n}", (0, 100 + 20 * n, 200, 20)) for n in range(499)]
        assert "cut short" in format_snapshot(create_view(create_ios_tree(*rows)))
        assert not create_ios_tree(*rows[1:]).is_truncated

    def test_password_is_detected_by_type_bullets_or_name(self):
        frame = (0, 100, 200, 44)
        fields = (
            create_ax_node("SecureTextField", "A", frame, value="hunter2"),
            create_ax_node("TextField", "B", frame, value="•••2"),
        )
        tree = create_ios_tree(
            *fields,
            create_ax_node("TextField", "Passcode", frame),
            create_ax_node("TextField", "Notes", frame, value="• milk"),
        )
        assert [field.password for field in tree.roots[0].children] == [True, True, True, False]
        assert "hunter2" not in format_snapshot(create_view(tree), include_all=True)

    @pytest.mark.parametrize(
        "reply", [b"", b"[]", b"{}", b"[1]", b"[" * 100_000, encode_ax_reply(), b" " * (MAX_TREE_BYTES + 1)], ids=len
    )
    async def test_invalid_reply_raises_tree_unavailable(self, reply):
        async def fetch():
            return reply

        with expect_error("TREE_UNAVAILABLE"):
            await ServeSimTreeReader(fetch).read(0)


class FakeAdb:
    def __init__(self, *dumps, size="Physical size: 1080x2400\nOverride size: 800x1600", windows=""):
        self.dumps = list(dumps)
        self.shell = {"wm size": size, "wm density": "Physical density: 320", "dumpsys window displays": windows}

    async def run(self, argv, **_):
        assert argv[:3] == ["adb", "-s", "emulator-5554"]
        return CommandResult(0, self.dumps.pop(0) if argv[3] == "exec-out" else self.shell[argv[4]].encode(), b"")

    async def read(self):
        return await UiautomatorTreeReader(CliAdb(self, "emulator-5554")).read(0)


class TestUiautomator:
    async def test_dumps_do_not_overlap_after_a_failed_display_query(self):
        adb = FakeAdb(*[encode_dump(create_xml_node("View", (0, 0, 800, 1600)))] * 3, size="error: closed")
        run_command, dump_events = adb.run, []

        async def run(argv, **options):
            if argv[3] == "exec-out":
                dump_events.append("start")
                await asyncio.sleep(0.05)
                dump_events.append("end")
            return await run_command(argv, **options)

        adb.run = run
        reader = UiautomatorTreeReader(CliAdb(adb, "emulator-5554"))
        with expect_error("TREE_UNAVAILABLE", "`wm`"):
            await reader.read(0)
        adb.shell["wm size"] = "Physical size: 800x1600"
        await asyncio.gather(reader.read(0), reader.read(0))
        assert dump_events == ["start", "end"] * 3

    @pytest.mark.parametrize(("top", "y"), [(1504, 736), (1552, 750)], ids=["buttons", "gesture handle"])
    async def test_hit_point_avoids_navigation_bar(self, top, y):
        app_window = create_xml_node(
            "FrameLayout", (0, 0, 800, 1600), create_xml_node("Button", (0, 1440, 800, 120), text="Last")
        )
        inset = f"InsetsSource id=1 type=navigationBars frame=[0,{top}][800,1600] visible=true flags="
        view = create_view(await FakeAdb(encode_dump(app_window), windows=inset).read())
        assert [view.require_hit_point(element) for element in view.layout.listed_elements] == [(200, y)]

    async def test_pixels_convert_to_points_in_current_rotation(self):
        tree = await FakeAdb(
            encode_dump(
                create_xml_node("FrameLayout", (0, 0, 1600, 800), create_xml_node("Button", (100, 50, 200, 96))),
                rotation=1,
            )
        ).read()
        assert (tree.width, tree.height, tree.roots[0].children[0].rect) == (800, 400, (50, 25, 100, 48))

    @pytest.mark.parametrize(
        "inset",
        [
            "InsetsSource id=3 type=ime frame=[0,1000][800,1600] visibleFrame=[0,1000][800,1600] visible=true flags=",
            "InsetsSource type=ITYPE_IME frame=[0,1000][800,1600] visible=true",
        ],
    )
    async def test_keyboard_is_read_from_window_manager(self, inset):
        screen = encode_dump(
            create_xml_node(
                "FrameLayout", (0, 0, 800, 1600), create_xml_node("EditText", (0, 0, 800, 100), focused=True)
            )
        )
        assert create_view(await FakeAdb(screen, windows=inset).read()).layout.keyboard.rect == (0, 500, 400, 300)
        assert TreeFeature.KEYBOARD not in (await FakeAdb(screen).read()).features

    async def test_errors_with_exit_code_zero_are_detected(self):
        with expect_error("TREE_UNAVAILABLE", "reduce-motion"):
            await FakeAdb(b"ERROR: could not get idle state.\n").read()
        no_root = b"ERROR: null root node returned by UiTestAutomationBridge.\n"
        assert (await FakeAdb(no_root, encode_dump(create_xml_node("View", (0, 0, 800, 1600)))).read()).roots
        for output in (
            b'<hierarchy rotation="0" />',
            encode_dump(),
            encode_dump(create_xml_node("View", (0, 0, 9, 9)))[:-60],
        ):
            with expect_error("TREE_UNAVAILABLE"):
                await FakeAdb(output).read()

    def test_entities_are_never_expanded(self):
        declared = b'<!DOCTYPE h [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]>'
        with expect_error("TREE_UNAVAILABLE", "undefined entity"):
            parse_hierarchy(declared + b'<hierarchy><node text="&b;"/></hierarchy>', DISPLAY)

    @pytest.mark.parametrize("inside", ["<node>" * 5000 + "</node>" * 5000, "<node/>" * (MAX_NODES + 1)], ids=len)
    def test_tree_over_limit_is_truncated_and_reported(self, inside):
        tree = create_android_tree(inside)
        assert sum(1 for _ in walk_nodes(tree.roots)) in (MAX_DEPTH, MAX_NODES)
        assert "cut short" in format_snapshot(create_view(tree))

    def test_helper_windows_map_to_layers(self):
        def create_window(kind, layer, frame, child):
            x, y, width, height = frame
            bounds = f"[{x},{y}][{x + width},{y + height}]"
            return create_xml_node(
                "FrameLayout",
                (0, 0, 400, 800) if kind == "2" else frame,
                child,
                window_type=kind,
                window_layer=layer,
                window_bounds=bounds,
            )

        windows = (
            create_window("3", "2", (0, 0, 400, 24), create_xml_node("TextView", (0, 0, 50, 24), text="9:41")),
            create_window(
                "2",
                "1",
                (0, 500, 400, 300),
                create_xml_node("View", (0, 500, 40, 50), content_desc="q", clickable=True),
            ),
            create_window(
                "1", "0", (0, 0, 400, 800), create_xml_node("Button", (0, 600, 400, 50), text="Pay", clickable=True)
            ),
        )
        layout = create_view(parse_hierarchy(encode_dump(*windows), DISPLAY)).layout
        assert [(e.kind, e.label, bool(e.occluder)) for e in layout.listed_elements] == [
            ("keyboard", "", False),
            ("button", "Pay", True),
        ]


def create_flat_node(kind, left, top, right, bottom, **fields):
    bounds = {"left": left, "top": top, "right": right, "bottom": bottom}
    return {"className": f"android.widget.{kind}", "packageName": "com.app", "bounds": bounds, **fields}


class TestServeEmu:
    NODES = (
        create_flat_node("FrameLayout", 0, 0, 1080, 2400),
        create_flat_node("LinearLayout", 0, 210, 1080, 420, clickable=True, resourceId="com.app:id/row"),
        create_flat_node("TextView", 42, 252, 500, 300, text="Two&#10;lines &amp; more"),
        create_flat_node("TextView", 42, 500, 500, 560, text="Apart"),
    )

    def test_nesting_is_rebuilt_and_unsupported_checks_listed(self):
        text = format_snapshot(
            create_view(build_tree({"screen": {"width": 1080, "height": 2400}, "nodes": list(self.NODES)}))
        )
        assert text.splitlines() == [
            "com.app 411x914 dp (estimated)",
            'e1 button "Two lines &amp; more" #row 0,80 411x80',
            'e2 text "Apart" 16,190 174x23',
            "unchecked: outside its parent, off screen, hit area",
        ]

    async def test_cached_reply_is_refetched_and_size_is_queried(self):
        first = time.monotonic()

        async def fetch():
            fresh = time.monotonic() - first >= 0.2
            return json.dumps({"ok": True, "capturedAt": str(fresh), "nodes": self.NODES[: 4 if fresh else 3]}).encode()

        async def read_screen_size():
            return 2400, 1080

        reader = ServeEmuTreeReader(fetch, read_screen_size, cache_seconds=0.21)
        await reader.read(0)
        tree = await reader.read(0)
        assert round(tree.width) == 914
        assert "Apart" in [each.label for each in walk_nodes(tree.roots)]

    async def test_error_reply_is_propagated(self):
        async def fetch():
            return b'{"ok":false,"error":"uiautomator dump failed"}'

        with expect_error("TREE_UNAVAILABLE", "uiautomator dump failed"):
            await ServeEmuTreeReader(fetch, None).read(0)


ANYTHING = st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=8)
SIZES = st.integers(-50, 900)
AX_NODES = st.recursive(
    ANYTHING | st.just({}),
    lambda inner: st.fixed_dictionaries(
        {
            "type": st.sampled_from(["Button", "Group", "Alert", "Keyboard", "ScrollArea", "TextField", "StaticText"]),
            "AXLabel": ANYTHING,
            "AXValue": ANYTHING,
            "frame": st.fixed_dictionaries(dict.fromkeys(("x", "y", "width", "height"), SIZES | ANYTHING)),
            "children": st.lists(inner.filter(lambda child: isinstance(child, dict)), max_size=4),
        }
    ),
)
FRAMES = st.tuples(SIZES, SIZES, SIZES, SIZES)
CLASSES = st.sampled_from(["Button", "View", "EditText", "ScrollView", "TextView", "Switch"])
FLAGS = st.dictionaries(st.sampled_from(["clickable", "scrollable", "checkable", "password", "focused"]), st.just(True))
XML_NODES = st.recursive(
    st.just(""),
    lambda inner: st.builds(
        lambda kind, frame, children, text, flags: create_xml_node(kind, frame, *children, text=text, **flags),
        *(CLASSES, FRAMES, st.lists(inner, max_size=4), st.text('ab <&"é', max_size=5), FLAGS),
    ),
)


def assert_usable_or_rejected(parse):
    try:
        view = create_view(parse())
    except SimmuxError as error:
        assert error.reason == Reason.REASON_TREE_UNAVAILABLE
        return
    assert format_snapshot(view, include_all=True).encode()
    assert len(create_element_messages(view, view.layout.listed_elements)) == len(view.layout.listed_elements)
    for element in view.layout.listed_elements:
        assert view.uids.find_element(view.uids.get_uid(element)) is element
        if not element.occluder and isinstance(point := find_hit_point(view.layout, element), tuple):
            assert element.rect.contains_point(point) and view.layout.screen.contains_point(point)


@given(st.lists(AX_NODES, max_size=4), st.sampled_from([0, 90, 180, 270]), st.sampled_from([(402, 874), (874, 402)]))
def test_arbitrary_ios_reply_is_usable_or_rejected(children, rotation, size):
    assert_usable_or_rejected(lambda: parse_ax(encode_ax_reply(*children, size=size), rotation))


@given(st.lists(XML_NODES, max_size=3), st.binary(max_size=3), st.integers(0, 2000))
def test_arbitrary_dump_is_usable_or_rejected(windows, noise, offset):
    xml = encode_dump(*windows)
    assert_usable_or_rejected(lambda: parse_hierarchy(xml[:offset] + noise + xml[offset:], Display(1080, 2400, 420)))


@given(
    st.lists(
        st.builds(lambda kind, edges, text: create_flat_node(kind, *edges, text=text), CLASSES, FRAMES, ANYTHING)
        | ANYTHING
    ),
    SIZES | ANYTHING,
)
def test_arbitrary_flat_list_is_usable_or_rejected(nodes, width):
    assert_usable_or_rejected(lambda: build_tree({"screen": {"width": width, "height": 800}, "nodes": nodes}))


@given(FRAMES)
def test_opposite_rotations_cancel(frame):
    rect = Rect(*frame)
    assert (
        rect.rotate_clockwise(90, 402, 874).rotate_clockwise(270, 874, 402)
        == rect
        == rect.rotate_clockwise(180, 402, 874).rotate_clockwise(180, 402, 874)
    )
