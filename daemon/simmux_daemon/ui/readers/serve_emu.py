"""Parses serve-emu's flat node list, for a device without adb."""

import asyncio
import html
import re
import time
from collections.abc import Awaitable, Callable

from simmux.v1.device_pb2 import Platform
from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.readers.android import create_android_node, mark_dialog
from simmux_daemon.ui.readers.fields import is_password_like, load_json, read_coordinate, read_object, read_string
from simmux_daemon.ui.tree import MAX_DEPTH, MAX_NODES, Kind, Node, Tree, create_tree_error, parse_reply

# serve-emu 0.0.4 returns a cached tree for this long, even after input.
SOURCE_CACHE_SECONDS = 2.5
# The list has no density, so assume the width of a typical phone or tablet.
PHONE_WIDTH_DP = 1080 / 2.625
TABLET_WIDTH_DP = 800

_ENTITY = re.compile(r"&#(\d{1,7}|x[0-9a-fA-F]{1,6});")


class ServeEmuTreeReader:
    def __init__(
        self,
        fetch: Callable[[], Awaitable[bytes]],
        read_screen_size: Callable[[], Awaitable[tuple[int, int]]],
        cache_seconds: float = SOURCE_CACHE_SECONDS,
    ) -> None:
        """`fetch` returns the body of `GET /api/accessibility`, including that of a 400 response, or raises.

        `read_screen_size` returns the upright size in device (not video) pixels, for a reply without `screen`.
        """
        self._fetch = fetch
        self._read_screen_size = read_screen_size
        self._cache_seconds = cache_seconds
        self._last_capture: object = None
        self._first_seen_at = 0.0

    async def read(self, rotation_degrees: int) -> Tree:
        reply = await self._fetch_reply()
        if (capture := reply.get("capturedAt")) and capture == self._last_capture:
            await asyncio.sleep(self._first_seen_at + self._cache_seconds - time.monotonic())
            reply = await self._fetch_reply()
        self._last_capture, self._first_seen_at = reply.get("capturedAt"), time.monotonic()
        if not reply.get("screen"):
            reply["screen"] = dict(zip(("width", "height"), await self._read_screen_size(), strict=True))
        return await asyncio.to_thread(build_tree, reply)

    async def _fetch_reply(self) -> dict[str, object]:
        reply = read_object(await parse_reply(await self._fetch(), load_json))
        if reply.get("ok") is not True:
            raise create_tree_error(read_string(reply.get("error"))[:200] or "serve-emu returned no error message.")
        return reply


def estimate_density(short_side: float, long_side: float) -> float:
    return short_side / (PHONE_WIDTH_DP if long_side / short_side > 1.65 else TABLET_WIDTH_DP)


def build_tree(reply: dict[str, object]) -> Tree:
    """Rebuild the hierarchy: a node's parent is the nearest preceding unclosed node that contains its rectangle."""
    size, items = read_object(reply.get("screen")), reply.get("nodes")
    width, height = read_coordinate(size.get("width")), read_coordinate(size.get("height"))
    if not isinstance(items, list) or not items or min(width, height) < 1:
        raise create_tree_error("serve-emu listed no nodes, or no screen size.")
    scale = estimate_density(*sorted((width, height)))
    roots: list[Node] = []
    enclosing: list[Node] = []
    for item in items[:MAX_NODES]:
        node = _create_node(read_object(item), scale)
        while enclosing and not enclosing[-1].rect.contains_rect(node.rect, tolerance=0.01):
            enclosing.pop()
        (enclosing[-1].children if enclosing else roots).append(node)
        # A node that is drawn over a text, image or field is not its child.
        if node.kind not in (Kind.TEXT, Kind.IMAGE, Kind.FIELD) and len(enclosing) < MAX_DEPTH:
            enclosing.append(node)
    screen = Rect(0, 0, width / scale, height / scale)
    if len(roots) == 1:
        mark_dialog(roots[0], screen)
    app = read_string(read_object(items[0]).get("packageName"))
    return Tree(Platform.PLATFORM_ANDROID, *screen[2:], roots, frozenset(), app, len(items) > MAX_NODES)


def _create_node(fields: dict[str, object], scale: float) -> Node:
    bounds = read_object(fields.get("bounds"))
    node = create_android_node(
        read_string(fields.get("className")),
        Rect.from_edges(*(read_coordinate(bounds.get(edge)) / scale for edge in ("left", "top", "right", "bottom"))),
        _decode_entities(fields.get("text")),
        _decode_entities(fields.get("contentDescription")),
        read_string(fields.get("resourceId")),
    )
    node.clickable = fields.get("clickable") is True
    node.enabled = fields.get("enabled") is not False
    if node.kind is Kind.FIELD:
        node.password = is_password_like(node)
    return node


def _decode_entities(value: object) -> str:
    """Decode numeric character references: serve-emu decodes only named entities."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), read_string(value))
