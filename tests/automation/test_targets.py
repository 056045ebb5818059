import pytest
from hypothesis import given
from hypothesis import strategies as st

from simmux.errors import SimmuxError
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.automation.elements import uids as uids_module
from simmux_daemon.automation.elements.targets import Selector, Uid, parse_target
from simmux_daemon.automation.elements.uids import UidRegistry
from simmux_daemon.ui.geometry import Point
from tests.automation.agent import expect_error
from tests.automation.trees import create_ax_node, create_ios_tree, create_view


def create_column_tree(*labels, top=100, title=None):
    heading = [create_ax_node("Heading", title, (0, 60, 400, 30))] if title else []
    return create_ios_tree(
        *heading, *(create_ax_node("Button", label, (0, top + 50 * n, 400, 50)) for n, label in enumerate(labels))
    )


def find_labels(view, target):
    return [element.label for element in view.find_matches(parse_target(target))]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        (" e12 ", Uid("e12")),
        ("ID: go", Selector("id", "go")),
        ("label:e12", Selector("label", "e12")),
        ("text:9:41", Selector("text", "9:41")),
        ("Total: 5", Selector("", "Total: 5")),
        ("10,20", Selector("", "10,20")),
        ("xy:10.5, 20", Point(10.5, 20)),
    ],
)
def test_target_syntax_parses(text, target):
    assert parse_target(text) == target


@pytest.mark.parametrize("text", ["", "id:", "xy:", "xy:1", "xy:nan,1", "xy:1e9,2"])
def test_malformed_targets_are_rejected(text):
    with expect_error("INVALID_ARGUMENT"):
        parse_target(text)


def test_whole_values_match_and_exact_case_is_preferred():
    view = create_view(create_column_tree("Row 1", "Row 10", "OK", "Ok", "Two\nlines", "Cafe\u0301"))
    assert find_labels(view, "Row 1") == ["Row 1"] == find_labels(view, "label:row 1")
    assert find_labels(view, "Row") == []
    assert (find_labels(view, "Ok"), find_labels(view, "ok")) == (["Ok"], ["OK", "Ok"])
    assert find_labels(view, "Two lines") and find_labels(view, "Café")
    assert len(find_labels(view, "kind:button")) == 6


@given(st.text())
def test_arbitrary_text_parses_or_is_rejected(text):
    try:
        target = parse_target(text)
    except SimmuxError as error:
        assert error.reason == Reason.REASON_INVALID_ARGUMENT
    else:
        assert not isinstance(target, Selector) or parse_target(str(target)) == target


NAMES = st.sampled_from(["a", "A", "e1", "id:a", "x:id/a", "xy:1,2", " ", ""]) | st.text(max_size=6)


@given(
    st.lists(st.tuples(st.sampled_from(["Button", "StaticText", "TextField"]), NAMES, NAMES), min_size=1, max_size=8)
)
def test_element_selector_round_trips(items):
    view = create_view(
        create_ios_tree(
            *(
                create_ax_node(kind, label, (0, 100 + 50 * n, 400, 50), id=id)
                for n, (kind, label, id) in enumerate(items)
            )
        )
    )
    for element in view.layout.listed_elements:
        selector, index = view.matcher.create_selector(element)
        assert view.find_unique(parse_target(str(selector)), index) is element


class TestUids:
    def get_uid(self, uids, tree, target, index=None):
        view = create_view(tree, uids)
        return view.uids.get_uid(view.find_unique(parse_target(target), index))

    def test_uid_is_stable_across_moves_and_snapshots(self):
        uids = UidRegistry()
        uid = self.get_uid(uids, create_column_tree("A", "B"), "B")
        self.get_uid(uids, create_column_tree("X", "Y"), "Y")
        assert self.get_uid(uids, create_column_tree("A", "B"), "B") == uid
        assert create_view(create_column_tree("A", "B", top=300), uids).uids.find_element(uid).rect.y == 350

    @pytest.mark.parametrize(
        ("old_tree", "new_tree"),
        [
            (create_column_tree("Help", "Next", title="Step 1"), create_column_tree("Help", "Next", title="Step 2")),
            (create_column_tree("Ann", "Bob", "Next"), create_column_tree("Pay", "Now", "Next")),
        ],
    )
    def test_same_button_on_another_screen_gets_new_uid(self, old_tree, new_tree):
        uids = UidRegistry()
        uid = self.get_uid(uids, old_tree, "Next")
        with expect_error("TARGET_STALE"):
            create_view(new_tree, uids).uids.find_element(uid)
        assert self.get_uid(uids, new_tree, "Next") != uid

    def test_row_button_uid_is_not_reassigned(self):
        uids = UidRegistry()
        uid = self.get_uid(uids, create_column_tree("Ann", "Delete", "Bob", "Delete", "Cy", "Delete"), "Delete", 0)
        with expect_error("TARGET_STALE"):
            create_view(create_column_tree("Bob", "Delete", "Cy", "Delete"), uids).uids.find_element(uid)

    def test_uid_count_is_limited(self, monkeypatch):
        monkeypatch.setattr(uids_module, "MAX_UIDS", 3)
        uids = UidRegistry()
        first, *_ = (self.get_uid(uids, create_column_tree(f"Page {n}"), "kind:button") for n in range(10))
        assert len(uids.issued) == len(uids.latest) == 3
        with expect_error("TARGET_STALE"):
            create_view(create_column_tree("Page 0"), uids).uids.find_element(first)


def test_value_copied_from_snapshot_matches():
    assert find_labels(create_view(create_column_tree("Go", '"Go"')), '"Go"') == ['"Go"']
    view = create_view(
        create_ios_tree(
            create_ax_node("Button", 'Say "hi"', (0, 100, 400, 50), id="hi"),
            create_ax_node("Button", "\ued80", (0, 150, 50, 50)),
        )
    )
    for target in (r'label:"Say \"hi\""', r'"Say \"hi\""', "id:#hi"):
        assert find_labels(view, target) == ['Say "hi"']
    assert find_labels(view, r'label:"\ued80"') == ["\ued80"]
    assert find_labels(view, '"Say') == find_labels(view, '""') == find_labels(view, r'"\ud800"') == []
    with expect_error("TARGET_NOT_FOUND", "xy:X,Y"):
        view.find_unique(parse_target("200,125"))
