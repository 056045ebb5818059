"""agent-device snapshots that no demo phone produces."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from simmux.errors import SimmuxError
from simmux_daemon.ui.tree import MAX_DEPTH, MAX_NODES, Kind, Layer, TreeFeature, walk_nodes
from simmux_daemon.upstream.agent_device.tree import parse_android_snapshot, parse_ios_snapshot


def make_node(index, parent, kind, y=0, height=2400, **fields):
    parent_field = {} if parent is None else {"parentIndex": parent}
    return {
        "index": index,
        "type": kind,
        "rect": {"x": 0, "y": y, "width": 1080, "height": height},
        **parent_field,
        **fields,
    }


def test_keyboard_and_system_bars_are_separate_roots():
    nodes = [
        make_node(0, None, "FrameLayout", bundleId="com.example"),
        make_node(
            1, 0, "EditText", 200, 100, label="Name", value="Name", hintShowing=True, identifier="com.example:id/name"
        ),
        make_node(2, None, "FrameLayout", 0, 100, systemBar="status", bundleId="com.android.systemui"),
        make_node(3, None, "FrameLayout", keyboardOwned=True),
    ]
    keyboard = {"kind": "visible", "frame": {"x": 0, "y": 1500, "width": 1080, "height": 900}}
    tree = parse_android_snapshot({"nodes": nodes, "keyboard": keyboard, "androidSnapshot": {"pixelDensity": 3}})
    assert (tree.app, tree.width, tree.height) == ("com.example", 360, 800)
    assert [root.layer for root in tree.roots] == [Layer.APP, Layer.SYSTEM, Layer.KEYBOARD]
    assert (tree.roots[2].kind, tree.roots[2].rect.y) == (Kind.KEYBOARD, 500)
    (field,) = tree.roots[0].children
    assert (field.identifier, field.value, field.hint) == ("name", "", "Name")


def test_unknown_features_are_not_declared():
    tree = parse_android_snapshot(
        {"nodes": [make_node(0, None, "View")], "keyboard": {"kind": "unmeasurable"}, "truncated": True}
    )
    assert not tree.features & {TreeFeature.DENSITY, TreeFeature.KEYBOARD} and tree.is_truncated


def test_depth_and_node_count_are_limited():
    deep = parse_android_snapshot(
        {"nodes": [make_node(index, index - 1 if index else None, "View") for index in range(5000)]}
    )
    wide = parse_android_snapshot(
        {"nodes": [make_node(index, 0 if index else None, "View") for index in range(MAX_NODES + 1)]}
    )
    assert [(len(list(walk_nodes(tree.roots))), tree.is_truncated) for tree in (deep, wide)] == [
        (MAX_DEPTH + 1, True),
        (MAX_NODES, True),
    ]


scalars = (
    st.none()
    | st.booleans()
    | st.integers(-2, 5)
    | st.floats()
    | st.sampled_from(["", "Application", "EditText", "\ud800"])
)
values = scalars | st.dictionaries(st.sampled_from(["x", "y", "width", "height", "kind", "pixelDensity"]), scalars)
items = st.dictionaries(
    st.sampled_from(["index", "parentIndex", "type", "rect", "label", "value", "keyboardOwned"]), values
)


@given(
    st.fixed_dictionaries(
        {"nodes": st.lists(items, max_size=6)},
        optional=dict.fromkeys(("viewport", "keyboard", "androidSnapshot"), values),
    )
)
def test_any_response_yields_tree_or_error(snapshot):
    for parse in (parse_android_snapshot, lambda response: parse_ios_snapshot(response, 90)):
        with suppress(SimmuxError):
            tree = parse(snapshot)
            assert tree.width > 0 and len(list(walk_nodes(tree.roots))) <= len(snapshot["nodes"]) + 2
