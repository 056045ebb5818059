"""Minimal trees that reproduce the quirks of Compose, Flutter, React Native and SwiftUI."""

import pytest

from simmux_daemon.platforms.android.uiautomator import parse_hierarchy
from tests.automation.agent import expect_error
from tests.automation.test_snapshot import get_element_lines, get_hit_point, get_warning_lines
from tests.automation.trees import (
    DISPLAY,
    create_android_tree,
    create_ax_node,
    create_ios_tree,
    create_view,
    create_xml_node,
    encode_dump,
)


def test_compose_option_rows_keep_role_and_state():
    def create_option(top, text, role, **state):
        frame = (0, top, 400, 48)
        parts = create_xml_node("TextView", (50, top + 14, 200, 20), text=text), create_xml_node(role, frame)
        return create_xml_node("View", frame, *parts, focusable=True, resource_id=text.lower(), **state)

    tree = create_android_tree(
        create_option(100, "Light", "RadioButton", checkable=True, clickable=True),
        create_option(148, "Dark", "RadioButton", checkable=True, checked=True),
        create_option(196, "Sync", "CheckBox", checkable=True, checked=True, clickable=True),
        create_option(700, "Home", "View", selected=True),
    )
    assert get_element_lines(tree) == [
        'e1 radio "Light" #light off 0,100 400x48',
        'e2 radio "Dark" #dark on 0,148 400x48',
        'e3 checkbox "Sync" #sync on 0,196 400x48',
        'e4 button "Home" #home selected 0,700 400x48',
    ]


def test_flutter_nodes_get_correct_kinds():
    tree = create_android_tree(
        create_xml_node("View", (16, 40, 24, 24), content_desc="A description far longer than its icon"),
        create_xml_node("View", (0, 100, 400, 48), content_desc="lib", clickable=True, scrollable=True),
        create_xml_node("ProgressBar", (180, 380, 40, 40)),
    )
    assert [line.split()[1] for line in get_element_lines(tree)[:3]] == ["text", "button", "progress"]
    assert get_warning_lines(tree) == []


def test_control_and_text_padding_is_not_a_violation():
    star = create_xml_node("View", (100, 94, 48, 48), content_desc="Favourite", clickable=True)
    card = create_xml_node("View", (12, 100, 140, 120), star, content_desc="Card", clickable=True)
    texts = (
        create_xml_node("TextView", (170, 300, 100, 16), text="Breeze"),
        create_xml_node("TextView", (130, 311, 150, 80), text="49°F"),
    )
    assert get_warning_lines(create_android_tree(card, *texts)) == []


def test_react_native_joined_label_is_not_repeated():
    texts = (
        create_xml_node("TextView", (0, 100 + 20 * n, 200, 20), text=text) for n, text in enumerate(("Site", "Healthy"))
    )
    card = create_xml_node("ViewGroup", (0, 100, 400, 60), *texts, content_desc="Site, Healthy", clickable=True)
    assert get_element_lines(create_android_tree(card))[0] == 'e1 button "Site, Healthy" 0,100 400x60'


def test_almost_fully_clipped_row_is_not_listed():
    rows = (
        create_xml_node("Button", (0, 100, 400, 3), resource_id="cut"),
        create_xml_node("Button", (0, 103, 400, 48), text="Whole"),
    )
    tree = create_android_tree(create_xml_node("RecyclerView", (0, 100, 400, 700), *rows, scrollable=True))
    assert "more: 1 above" in get_element_lines(tree)
    with expect_error("TARGET_COVERED", "scroll up"):
        get_hit_point(create_view(tree), "id:cut")


@pytest.mark.parametrize(
    ("label", "width", "x"), [("Wi-Fi", 370, 355), ("التنبيهات", 370, 47), ("Wi-Fi", 52, 42)], ids=["row", "rtl", "own"]
)
def test_full_row_ios_switch_is_tapped_on_knob(label, width, x):
    assert get_hit_point(
        create_view(create_ios_tree(create_ax_node("CheckBox", label, (16, 150, width, 52), value="0"))), label
    ) == (x, 176)


def test_ios_hit_point_avoids_status_bar_and_overlays():
    rows = [
        create_ax_node("Button", label, (16, top, 370, 52))
        for label, top in (("Gone", -10), ("Top", 42), ("Last", 800))
    ]
    island = create_ax_node("GenericElement", "Dynamic Island", (138, 14, 125, 36))
    search = create_ax_node("TextField", "Search", (28, 808, 346, 28))
    view = create_view(create_ios_tree(create_ax_node("Group", None, (0, 0, 402, 874), *rows, island), search))
    assert (get_hit_point(view, "Top"), get_hit_point(view, "Last")) == ((201, 72), (201, 848))
    with expect_error("TARGET_COVERED", "Dynamic Island"):
        get_hit_point(view, "Gone")


def test_icon_glyph_is_stripped_or_escaped():
    parts = (
        create_xml_node("TextView", (40, 705, 20, 20), text="\uec57"),
        create_xml_node("TextView", (20, 725, 60, 20), text="Home"),
    )
    tree = create_android_tree(
        create_xml_node("ViewGroup", (300, 40, 48, 48), content_desc="\ued80", clickable=True),
        create_xml_node("TextView", (20, 100, 20, 20), text="\uee6d"),
        create_xml_node("View", (0, 700, 100, 48), *parts, content_desc="\uec57, Home", clickable=True),
        create_xml_node(
            "View", (100, 700, 100, 48), create_xml_node("TextView", (100, 700, 20, 20), text="\uea17"), clickable=True
        ),
    )
    assert get_element_lines(tree)[:3] == [
        r'e1 button "\ued80" 300,40 48x48',
        'e2 button "Home" 0,700 100x48',
        r'e3 button "\uea17" 100,700 100x48',
    ]


def test_menu_rows_are_separate_elements():
    def create_row(top, *texts):
        return create_xml_node(
            "LinearLayout",
            (200, top, 200, 48),
            *(create_xml_node("TextView", (200, top, 200, 48), text=t) for t in texts),
        )

    rename = create_xml_node("TextView", (200, 100, 200, 48), text="Rename")
    menu = create_xml_node(
        "ListView", (200, 100, 200, 144), rename, create_row(148, "Share"), create_row(196, "Delete"), focusable=True
    )
    view = create_view(
        tree := create_android_tree(create_xml_node("FrameLayout", (200, 100, 200, 144), menu, clickable=True))
    )
    assert [get_hit_point(view, label)[1] for label in ("Rename", "Share", "Delete")] == [124, 172, 220]
    assert get_element_lines(tree)[0] == 'e1 button "Rename" 200,100 200x48'


@pytest.mark.parametrize("name", ["", "Close sheet"])
def test_scrim_occludes_by_drawing_order(name):
    view = create_view(
        create_android_tree(
            create_xml_node("View", (0, 0, 400, 800), content_desc=name, clickable=True, drawing_order="9"),
            create_xml_node("Button", (20, 100, 200, 48), text="Pay", drawing_order="1"),
            create_xml_node("Button", (20, 700, 200, 48), text="Cancel", drawing_order="10"),
        )
    )
    assert get_hit_point(view, "Cancel") == (120, 724)
    with expect_error("TARGET_COVERED", "Pay"):
        get_hit_point(view, "Pay")


def test_untyped_system_window_is_not_a_dialog():
    app = create_xml_node(
        "FrameLayout", (0, 0, 400, 800), create_xml_node("Button", (20, 100, 200, 48), text="Pay"), package="com.app"
    )
    notch = create_xml_node("FrameLayout", (160, 0, 80, 30), package="com.android.systemui")
    view = create_view(parse_hierarchy(encode_dump(app, notch), DISPLAY))
    assert (view.layout.tree.app, get_hit_point(view, "Pay")) == ("com.app", (120, 124))
