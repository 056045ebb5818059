"""Parses the response of serve-sim's accessibility endpoint."""

from collections.abc import Awaitable, Callable

from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.readers.fields import load_json, read_coordinate, read_object, read_string
from simmux_daemon.ui.readers.ios import create_ios_node, create_ios_tree
from simmux_daemon.ui.tree import MAX_DEPTH, MAX_NODES, Node, Tree, create_tree_error, parse_reply

# serve-sim truncates the tree at these limits without reporting it.
SOURCE_MAX_NODES = 500
SOURCE_MAX_DEPTH = 80


class ServeSimTreeReader:
    def __init__(self, fetch: Callable[[], Awaitable[bytes]]) -> None:
        """`fetch` returns the body of `GET /helper/<udid>/ax`, or raises (TREE_UNAVAILABLE for a 503)."""
        self._fetch = fetch

    async def read(self, rotation_degrees: int) -> Tree:
        return await parse_reply(await self._fetch(), lambda reply: parse_ax(reply, rotation_degrees))


def parse_ax(reply: bytes, rotation_degrees: int = 0) -> Tree:
    applications = load_json(reply)
    if not isinstance(applications, list) or not applications:
        raise create_tree_error("the reply contains no application.")
    roots: list[Node] = []
    pending = [(applications[0], roots, 0)]
    node_count = max_depth = 0
    while pending and node_count < MAX_NODES:
        item, siblings, depth = pending.pop()
        fields = read_object(item)
        siblings.append(node := _create_node(fields))
        node_count, max_depth = node_count + 1, max(max_depth, depth)
        if isinstance(children := fields.get("children"), list) and depth < MAX_DEPTH:
            pending.extend((child, node.children, depth + 1) for child in reversed(children))
    return create_ios_tree(roots[0], rotation_degrees, node_count >= SOURCE_MAX_NODES or max_depth >= SOURCE_MAX_DEPTH)


def _create_node(fields: dict[str, object]) -> Node:
    frame = read_object(fields.get("frame") or {})
    x, y, width, height = (read_coordinate(frame.get(key)) for key in ("x", "y", "width", "height"))
    native_type = read_string(fields.get("type"))
    # serve-sim sends no subrole, but other clients of the same accessibility API do.
    if (subrole := read_string(fields.get("subrole"))) in ("AXSearchField", "AXSecureTextField"):
        native_type = subrole.removeprefix("AX")
    elif fields.get("role_description") == "secure text field":
        native_type = "SecureTextField"
    return create_ios_node(
        native_type,
        Rect(x, y, max(width, 0), max(height, 0)),
        read_string(fields.get("AXLabel")),
        read_string(fields.get("AXValue")),
        read_string(fields.get("AXUniqueId")),
        fields.get("enabled") is not False,
    )
