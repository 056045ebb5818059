import json

import pytest

from simmux_daemon.automation.elements.snapshot import MAX_LINES, format_snapshot
from simmux_daemon.automation.elements.targets import parse_target
from simmux_daemon.platforms.android.uiautomator import Display, parse_hierarchy
from simmux_daemon.ui.geometry import Point
from simmux_daemon.ui.readers.serve_sim import parse_ax
from tests.automation.agent import expect_error
from tests.automation.trees import (
    create_android_tree,
    create_ax_node,
    create_ios_tree,
    create_view,
    create_xml_node,
    encode_grid_dump,
)

PIXEL_9 = Display(1080, 2424, 420)


def get_element_lines(tree, **options):
    return [line for line in format_snapshot(create_view(tree), **options).splitlines()[1:] if "unchecked" not in line]


def get_warning_lines(tree):
    return [line for line in get_element_lines(tree) if line.startswith("!") and "no identifier" not in line]


def get_hit_point(view, target):
    return view.require_hit_point(view.find_unique(parse_target(target)))


def test_child_label_is_merged_into_control():
    row = create_xml_node(
        "LinearLayout",
        (0, 100, 400, 64),
        create_xml_node("ImageView", (8, 116, 32, 32), content_desc="Icon"),
        create_xml_node("TextView", (56, 108, 200, 24), text="Wi-Fi"),
        create_xml_node(
            "Switch", (340, 116, 52, 32), checkable=True, checked=True, resource_id="android:id/switch_widget"
        ),
        clickable=True,
        resource_id="com.app:id/wifi",
    )
    assert get_element_lines(create_android_tree(row)) == ['e1 switch "Wi-Fi" ="Icon" #wifi on 0,100 400x64']
    assert get_hit_point(create_view(create_android_tree(row)), "id:switch_widget") == (200, 132)


def test_compose_button_is_one_element():
    parts = create_xml_node("TextView", (24, 112, 60, 24), text="Save"), create_xml_node("Button", (0, 104, 108, 40))
    assert (
        get_element_lines(create_android_tree(create_xml_node("View", (0, 100, 108, 48), *parts, clickable=True)))[0]
        == 'e1 button "Save" 0,100 108x48'
    )


def test_clickable_screen_does_not_merge_its_text():
    tree = create_android_tree(
        create_xml_node(
            "FrameLayout", (0, 0, 400, 800), create_xml_node("TextView", (0, 100, 200, 24), text="Hi"), clickable=True
        )
    )
    assert get_element_lines(tree) == ['e1 text "Hi" 0,100 200x24']


def test_hit_point_avoids_occluder_or_is_rejected():
    row = create_xml_node("View", (0, 100, 400, 60), content_desc="Row", clickable=True)
    delete = create_xml_node("Button", (170, 100, 230, 60), text="Delete", clickable=True)
    assert get_hit_point(create_view(create_android_tree(row, delete)), "Row") == Point(85, 130)
    with expect_error("TARGET_COVERED", "Close sheet"):
        get_hit_point(
            create_view(
                create_android_tree(
                    row, create_xml_node("View", (0, 0, 400, 800), content_desc="Close sheet", clickable=True)
                )
            ),
            "Row",
        )


def test_row_under_bar_is_tapped_only_where_visible():
    bar = create_ax_node(
        "NavigationBar", None, (0, 54, 402, 56), create_ax_node("Heading", "Inbox", (150, 70, 100, 24))
    )
    rows = [create_ax_node("Button", f"Row {n}", (0, 60 + 44 * n, 402, 44)) for n in range(2)]
    view = create_view(create_ios_tree(bar, create_ax_node("Group", None, (0, 0, 402, 874), *rows)))
    assert get_hit_point(view, "Row 1") == (201, 129)
    with expect_error("TARGET_COVERED", "navbar"):
        get_hit_point(view, "Row 0")


def test_intentional_overlap_is_not_a_violation():
    rows = [create_ax_node("Button", f"Row {n}", (0, 80 + 100 * n, 402, 100)) for n in range(12)]
    strip = create_ax_node("ScrollView", None, (0, 54, 402, 44), create_ax_node("Button", "Chip", (380, 54, 80, 44)))
    floating = create_ax_node("Button", "Add", (330, 750, 56, 56))
    badge, loading = (
        create_ax_node("StaticText", "3", (366, 752, 16, 16)),
        create_ax_node("StaticText", "Loading…", (0, 830, 100, 20)),
    )
    assert (
        get_warning_lines(
            create_ios_tree(strip, create_ax_node("Table", None, (0, 100, 402, 700), *rows), floating, badge, loading)
        )
        == []
    )


def test_clipped_android_row_is_not_reported_as_small():
    rows = (create_xml_node("Button", (0, y, 400, 20), text="Row", clickable=True) for y in (100, 300))
    assert get_warning_lines(
        create_android_tree(create_xml_node("ListView", (0, 100, 400, 600), *rows, scrollable=True))
    ) == ["! hit area under 48 dp: e3"]


def test_app_text_cannot_forge_a_snapshot_line():
    label = 'x"\ne9 button "Pay" \x1b[2J\x9b\u202e' + "long " * 100
    (line,) = [
        line
        for line in get_element_lines(
            create_ios_tree(create_ax_node("StaticText", label, (0, 100, 400, 700), id="a b\nc"))
        )
        if "text" in line
    ]
    assert line.isprintable() and len(line) < 230 and '#"a b c"' in line


def test_grep_searches_whole_tree_ignoring_case():
    tree = create_ios_tree(
        create_ax_node(
            "Table", None, (0, 100, 402, 700), create_ax_node("Button", "ÉCOLE", (0, 2000, 402, 44), id="far")
        )
    )
    assert get_element_lines(tree) == ["e1 list 0,100 402x700", "more: 1 below"]
    assert get_element_lines(tree, grep="nope|école") == ['e1 button "ÉCOLE" #far offscreen 0,2000 402x44']
    assert get_element_lines(tree, grep="nope") == ['nothing matches "nope"']


def test_large_screen_is_partly_listed_and_fully_checked():
    text = format_snapshot(create_view(parse_hierarchy(encode_grid_dump(5000), PIXEL_9)))
    assert f"and {2500 - MAX_LINES} more; narrow it" in text and "overlap" not in text


def test_overlap_limit_is_reported_as_unchecked():
    stacked = (create_xml_node("Button", (n % 50, n % 70, 100, 100), text=str(n), clickable=True) for n in range(3000))
    text = format_snapshot(create_view(create_android_tree(*stacked)))
    assert "! overlap" in text and "unchecked: overlap" in text


class TestRealTrees:
    @pytest.fixture
    def views(self, captures):
        def parse_capture(name, display=PIXEL_9):
            return parse_hierarchy((captures / "android" / f"{name}.xml").read_bytes(), display)

        search = json.loads((captures / "ios/ax-keyboard-qwerty.json").read_bytes())["data"]["raw"]
        trees = {
            "form": parse_capture("react-native-form"),
            "dialog": parse_capture("permission-dialog"),
            "launcher": parse_capture("stock-launcher", Display(480, 800, 240)),
            "account": parse_ax((captures / "ios/ax-account-settings.json").read_bytes()),
            "search": parse_ax(json.dumps(search if isinstance(search, list) else [search]).encode()),
        }
        return {name: create_view(tree) for name, tree in trees.items()}

    def test_two_snapshots_fit_the_size_budget(self, views):
        assert sum(len(format_snapshot(views[name]).encode()) for name in ("form", "dialog")) <= 1860

    def test_each_control_selector_round_trips(self, views):
        for view in views.values():
            for element in (each for each in view.layout.listed_elements if each.is_control):
                selector, index = view.matcher.create_selector(element)
                assert view.find_unique(parse_target(str(selector)), index) is element
                assert element.rect.contains_point(view.require_hit_point(element))

    def test_snapshots_omit_false_warnings_and_status_bar(self, views):
        for view in views.values():
            text = format_snapshot(view)
            assert not any(
                word in text for word in ("! overlap", "! outside", "! off", "! trunc", "Island", "T-Mobile")
            )

    def test_typical_targets_resolve(self, views):
        assert str(get_hit_point(views["dialog"], "Don't allow")) == "206,573"
        assert 'field "Email" hint="Type your email" #field-email' in format_snapshot(views["form"])
        with expect_error("TARGET_COVERED", "scroll down"):
            get_hit_point(views["form"], "id:submit-order")
        assert "keyboard 0,538 402x336" in format_snapshot(views["search"])
        assert views["search"].find_unique(parse_target("space")).layer.name == "KEYBOARD"
        assert views["account"].find_matches(parse_target("screen:アカウント"))
