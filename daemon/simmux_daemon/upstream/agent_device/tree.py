"""Converts agent-device's snapshot, a flat list with parents first, to a UI tree."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import reduce
from operator import or_

from simmux.v1.device_pb2 import Platform
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.readers.android import create_android_node, mark_dialog
from simmux_daemon.ui.readers.fields import read_coordinate, read_object, read_string
from simmux_daemon.ui.readers.ios import create_ios_node, create_ios_tree
from simmux_daemon.ui.readers.serve_emu import PHONE_WIDTH_DP
from simmux_daemon.ui.tree import MAX_DEPTH, MAX_NODES, Kind, Layer, Node, Tree, TreeFeature, create_tree_error
from simmux_daemon.upstream.agent_device.client import ResultData
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession

Item = dict[str, object]
_TOGGLES = (Kind.CHECKBOX, Kind.SWITCH, Kind.RADIO)


class AgentDeviceTreeReader:
    """On iOS a snapshot activates the session's app, so `bind_foreground_app` first binds the app in front."""

    def __init__(
        self, session: AgentDeviceSession, bind_foreground_app: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        self._session, self._bind_foreground_app = session, bind_foreground_app

    async def read(self, rotation_degrees: int) -> Tree:
        try:
            if self._bind_foreground_app:
                await self._bind_foreground_app()
            snapshot = await self._session.run_command("snapshot", flags={"snapshotForceFull": True, "noRecord": True})
        except SimmuxError as error:
            if error.reason != Reason.REASON_ACTION_FAILED:
                raise
            raise create_tree_error(error.message, *filter(None, [error.remedy])) from None
        if self._session.is_android:
            return await asyncio.to_thread(parse_android_snapshot, snapshot)
        return await asyncio.to_thread(parse_ios_snapshot, snapshot, rotation_degrees)


def parse_ios_snapshot(snapshot: ResultData, rotation_degrees: int) -> Tree:
    def convert_item(item: Item) -> Node:
        label, value, identifier = (read_string(item.get(key)) for key in ("label", "value", "identifier"))
        kind = read_string(item.get("type")).removeprefix("XCUIElementType")
        node = create_ios_node(
            kind, _parse_rect(item.get("rect")), label, value, identifier, item.get("enabled") is not False
        )
        # XCTest reports an empty field's placeholder as its value.
        if node.kind is Kind.FIELD and value and value == read_string(item.get("placeholder")):
            node.value = ""
        return node

    roots, is_truncated = _build_nodes(snapshot, convert_item)
    root = roots[0]
    if root.native_type == "Application":
        root.children += roots[1:]
    else:
        root = Node(Kind.GROUP, _find_screen_rect(snapshot, roots, 1), "Application", children=roots)
    return create_ios_tree(root, rotation_degrees, is_truncated)


def parse_android_snapshot(snapshot: ResultData) -> Tree:
    density = read_coordinate(read_object(snapshot.get("androidSnapshot") or {}).get("pixelDensity"))
    viewport = _parse_rect(snapshot.get("viewport"))
    features = {TreeFeature.NESTING, TreeFeature.FOCUS, TreeFeature.PASSWORDS}
    if density > 0:
        features.add(TreeFeature.DENSITY)
    scale = density if density > 0 else (min(viewport.width, viewport.height) or 1080) / PHONE_WIDTH_DP
    packages: dict[Node, str] = {}

    def convert_item(item: Item) -> Node:
        description = read_string(item.get("contentDescription"))
        node = create_android_node(
            read_string(item.get("type")),
            _parse_rect(item.get("rect"), scale),
            read_string(item.get("value")) or read_string(item.get("label")),
            description,
            read_string(item.get("identifier")),
            editable=item.get("editable") is True,
        )
        if node.kind is Kind.FIELD:
            node.value = read_string(item.get("value"))
            if item.get("hintShowing") is True:
                node.hint, node.value = node.value, ""
        node.clickable = item.get("hittable") is True and node.kind is not Kind.LIST
        node.hidden = item.get("visibleToUser") is False
        packages[node] = read_string(item.get("bundleId"))
        return node

    roots, is_truncated = _build_nodes(snapshot, convert_item)
    screen = _find_screen_rect(snapshot, roots, scale)
    windows = [root for root in roots if root.layer is Layer.APP]
    for window in windows:
        mark_dialog(window, screen)
    keyboard = read_object(snapshot.get("keyboard") or {})
    if keyboard.get("kind") in ("visible", "derived", "absent"):
        features.add(TreeFeature.KEYBOARD)
    if (area := _parse_rect(keyboard.get("frame"), scale)).area:
        # The keyboard's own root view may fill the screen, or be absent.
        keys = [root for root in roots if root.layer is Layer.KEYBOARD]
        roots = [root for root in roots if root.layer is not Layer.KEYBOARD]
        roots.append(Node(Kind.KEYBOARD, area, "Keyboard", layer=Layer.KEYBOARD, children=keys))
    app = packages[windows[-1]] if windows else ""
    return Tree(Platform.PLATFORM_ANDROID, screen.width, screen.height, roots, frozenset(features), app, is_truncated)


def _build_nodes(snapshot: ResultData, convert_item: Callable[[Item], Node]) -> tuple[list[Node], bool]:
    """Return the root nodes, and whether the tree is truncated."""
    items = snapshot.get("nodes")
    if not isinstance(items, list) or not items:
        raise create_tree_error("agent-device found no elements.")
    is_truncated = snapshot.get("truncated") is True or len(items) > MAX_NODES
    roots: list[Node] = []
    nodes_by_index: dict[float, tuple[Node, int]] = {}
    for item in map(read_object, items[:MAX_NODES]):
        node = convert_item(item)
        _apply_state(node, item)
        parent, depth = (
            nodes_by_index.get(read_coordinate(item["parentIndex"]), (None, 0)) if "parentIndex" in item else (None, 0)
        )
        nodes_by_index[read_coordinate(item.get("index"))] = node, depth + 1
        if depth > MAX_DEPTH:
            is_truncated = True
        else:
            (parent.children if parent else roots).append(node)
    return roots, is_truncated


def _apply_state(node: Node, item: Item) -> None:
    node.enabled = item.get("enabled") is not False
    node.focused = item.get("focused") is True
    node.selected = item.get("selected") is True
    node.password |= item.get("password") is True
    if node.kind in _TOGGLES and isinstance(checked := item.get("checked"), bool):
        node.checked = checked
    if node.kind is Kind.FIELD:
        node.hint = read_string(item.get("placeholder")) or node.hint
    if node.kind is Kind.TEXT and item.get("heading") is True:
        node.kind = Kind.HEADING
    if item.get("keyboardOwned") is True:
        node.layer = Layer.KEYBOARD
    elif item.get("systemBar"):
        node.layer = Layer.SYSTEM


def _parse_rect(value: object, scale: float = 1) -> Rect:
    fields = read_object(value or {})
    x, y, width, height = (read_coordinate(fields.get(key)) / scale for key in ("x", "y", "width", "height"))
    return Rect(x, y, max(width, 0), max(height, 0))


def _find_screen_rect(snapshot: ResultData, roots: list[Node], scale: float) -> Rect:
    if (viewport := _parse_rect(snapshot.get("viewport"), scale)).area:
        return viewport
    extent = reduce(or_, (root.rect for root in roots))
    if extent.right <= 0 or extent.bottom <= 0:
        raise create_tree_error("agent-device reported no screen size.")
    return Rect(0, 0, extent.right, extent.bottom)
