"""Reads and parses uiautomator's XML through adb, in the stock format and in that of agent-device's helper."""

import asyncio
import re
from collections.abc import Awaitable
from dataclasses import dataclass
from xml.parsers import expat

from simmux.v1.device_pb2 import Platform
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.process import CommandResult
from simmux_daemon.core.tasks import cancel, run_all
from simmux_daemon.platforms.android.adb import Adb
from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.readers.android import create_android_node, mark_dialog
from simmux_daemon.ui.tree import (
    MAX_DEPTH,
    MAX_NODES,
    ROW_CONTAINER_TYPES,
    Kind,
    Layer,
    Node,
    Tree,
    TreeFeature,
    create_tree_error,
    parse_reply,
)

# uiautomator itself times out after waiting 10 s for an idle screen.
DUMP_TIMEOUT_SECONDS = 20.0
BASE_DPI = 160

_BOUNDS = re.compile(r"\[(-?\d{1,10}),(-?\d{1,10})\]\[(-?\d{1,10}),(-?\d{1,10})\]")
_INSET = r" frame=(?P<frame>\S+).{0,200}? visible=(?P<visible>true|false)"
_KEYBOARD_INSET = re.compile(f"type=(?:ime|ITYPE_IME){_INSET}")
_NAVIGATION_INSET = re.compile(f"type=(?:navigationBars|ITYPE_NAVIGATION_BAR){_INSET}")
# A thinner bar is the gesture handle, which does not intercept taps.
_MIN_BUTTON_BAR_DP = 40
# AccessibilityWindowInfo's types: 1 is an application and 2 the input method.
_LAYER_OF_WINDOW = {"1": Layer.APP, "2": Layer.KEYBOARD}
_NO_ROOT = "null root node"
_REMEDIES = {
    "could not get idle state": "The screen is never idle. Try `settings reduce-motion on`, or use `xy:` targets.",
    "already registered": "Another tool, such as Appium or agent-device, holds the device's UiAutomation. Stop it.",
    _NO_ROOT: "The device is between two screens, or its display is off. Try again.",
}


@dataclass(frozen=True)
class Display:
    """The display's size in pixels in its natural orientation, and its density."""

    width: int
    height: int
    dpi: int


class UiautomatorTreeReader:
    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        # Android has one UiAutomation connection, and rejects a second dump.
        self._dump_lock = asyncio.Lock()

    async def read(self, rotation_degrees: int) -> Tree:
        # Folding or a setting can change the display, so read it each time. It runs concurrently with the dump.
        async with self._dump_lock:
            # `return_exceptions` keeps the lock until the dump has ended, even if reading the display fails first.
            xml, display = await asyncio.gather(self._dump_hierarchy(), self._read_display(), return_exceptions=True)
        if isinstance(xml, BaseException):
            raise xml
        if isinstance(display, BaseException):
            raise display
        tree = await parse_reply(xml, lambda reply: parse_hierarchy(reply, display))
        if TreeFeature.KEYBOARD not in tree.features:
            _add_system_windows(tree, (await self._run_shell("dumpsys window displays")).text, display)
        return tree

    async def parse_dump(self, xml: Awaitable[bytes]) -> Tree:
        """Parse the dump of another reader, which has every window. The display is read while `xml` is awaited."""
        display_task = asyncio.create_task(self._read_display())
        try:
            reply, display = await xml, await display_task
        finally:
            await cancel(display_task)
        return await parse_reply(reply, lambda output: parse_hierarchy(output, display))

    async def _run_shell(self, command: str) -> CommandResult:
        return _require_success(await self._adb.run_command_line(command, timeout=DUMP_TIMEOUT_SECONDS))

    async def _dump_hierarchy(self) -> bytes:
        # Dump to stdout: a failed dump exits with 0, so a file could still contain the previous tree.
        for _ in range(2):
            result = _require_success(
                await self._adb.run_with_terminal("uiautomator dump /dev/tty", DUMP_TIMEOUT_SECONDS)
            )
            if b"<hierarchy" in result.stdout:
                return result.stdout
            if _NO_ROOT not in result.text + result.error_text:
                break
        raise _create_dump_error(result.text + result.error_text)

    async def _read_display(self) -> Display:
        size, density = await run_all(self._run_shell("wm size"), self._run_shell("wm density"))
        # An override is printed after the physical value, and takes precedence.
        sizes = re.findall(r"size: ([1-9]\d{0,4})x([1-9]\d{0,4})", size.text)
        densities = re.findall(r"density: ([1-9]\d{0,3})", density.text)
        if not sizes or not densities:
            raise create_tree_error("`wm` did not report the display's size and density.")
        return Display(int(sizes[-1][0]), int(sizes[-1][1]), int(densities[-1]))


def _require_success(result: CommandResult) -> CommandResult:
    if result.exit_code:
        raise _create_dump_error(result.error_text or result.text)
    return result


def _add_system_windows(tree: Tree, windows: str, display: Display) -> None:
    """Add the keyboard and the navigation bar, which the stock dump omits. `dumpsys` has them from Android 11."""
    if (inset := _NAVIGATION_INSET.search(windows)) and inset["visible"] == "true":
        rect = _parse_bounds(inset["frame"], display.dpi / BASE_DPI)
        if min(rect.width, rect.height) >= _MIN_BUTTON_BAR_DP:
            tree.roots.append(Node(Kind.NAVBAR, rect, layer=Layer.SYSTEM))
    if inset := _KEYBOARD_INSET.search(windows):
        tree.features |= {TreeFeature.KEYBOARD}
        if inset["visible"] == "true":
            rect = _parse_bounds(inset["frame"], display.dpi / BASE_DPI)
            tree.roots.append(Node(Kind.KEYBOARD, rect, layer=Layer.KEYBOARD))


def _parse_bounds(bounds: str, pixels_per_dp: float) -> Rect:
    edges = _BOUNDS.fullmatch(bounds)
    return Rect.from_edges(*[int(edge) / pixels_per_dp for edge in edges.groups()]) if edges else Rect(0, 0, 0, 0)


def _create_dump_error(output: str) -> SimmuxError:
    message = " ".join(output.split())[:200] or "uiautomator printed nothing."
    remedy = next((remedy for marker, remedy in _REMEDIES.items() if marker in output), None)
    return create_tree_error(message, remedy) if remedy else create_tree_error(message)


def parse_hierarchy(output: bytes, display: Display) -> Tree:
    # Slicing at the root element drops uiautomator's other output and any DTD, so no entity can be expanded.
    start, end = output.find(b"<hierarchy"), output.rfind(b"</hierarchy>")
    if not 0 <= start < end:
        raise create_tree_error("the dump is empty or truncated.")
    builder = _TreeBuilder(display.dpi / BASE_DPI)
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start_element, builder.end_element
    try:
        parser.Parse(output[start:end].decode(errors="replace") + "</hierarchy>", True)
    except expat.ExpatError as error:
        raise create_tree_error(f"the dump is not XML ({error}).") from None
    return builder.build_tree(display)


class _TreeBuilder:
    def __init__(self, pixels_per_dp: float) -> None:
        self._scale = pixels_per_dp
        self._is_landscape = False
        self._windows: list[tuple[Node, dict[str, str]]] = []
        # The stack of open XML elements, with None for one that is skipped.
        self._open_nodes: list[Node | None] = []
        self._attributes: dict[Node, dict[str, str]] = {}
        self._node_count = 0
        self._is_truncated = False

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        node = None
        if not self._open_nodes:
            self._is_landscape = attributes.get("rotation") in ("1", "3")
            self._is_truncated = attributes.get("truncated") == "true"
        elif self._node_count >= MAX_NODES or len(self._open_nodes) > MAX_DEPTH:
            self._is_truncated = True
        elif tag == "node":
            self._node_count += 1
            node = self._create_node(attributes)
            self._attributes[node] = attributes
            if parent := self._open_nodes[-1]:
                parent.children.append(node)
            else:
                self._windows.append((node, attributes))
        self._open_nodes.append(node)

    def end_element(self, tag: str) -> None:
        if (node := self._open_nodes.pop()) is None:
            return
        # Siblings are sorted by position, so restore the drawing order. Compose and Flutter do not report it.
        children_by_order = {self._attributes[n].get("drawing-order", "0").zfill(10): n for n in node.children}
        if len(children_by_order) == len(node.children) and all(order.strip("0") for order in children_by_order):
            node.children = [children_by_order[order] for order in sorted(children_by_order)]
        # A menu handles taps for its items. A web page's list has the same class, but is not focusable.
        if node.native_type in ROW_CONTAINER_TYPES and self._attributes[node].get("focusable") == "true":
            for row in node.children:
                row.clickable |= not row.children and bool(row.label)

    def _create_node(self, attributes: dict[str, str]) -> Node:
        get = attributes.get
        rect = _parse_bounds(get("bounds", ""), self._scale)
        texts = get("text", ""), get("content-desc", ""), get("resource-id", "")
        node = create_android_node(get("class", ""), rect, *texts, editable=get("editable") == "true")
        node.enabled = get("enabled") != "false"
        node.clickable = get("clickable") == "true"
        node.focused = get("focused") == "true"
        node.selected = get("selected") == "true"
        node.password = get("password") == "true"
        node.hidden = get("visible-to-user") == "false"
        if get("checkable") == "true" or node.kind in (Kind.CHECKBOX, Kind.SWITCH, Kind.RADIO):
            node.checked = get("checked") == "true"
        if node.kind is Kind.FIELD:
            node.hint = get("hint", "")
            if get("hint-showing", "true" if node.value == node.hint else "") == "true":
                node.hint, node.value = node.value, ""
        elif get("role-description") == "Tab":
            node.kind = Kind.TAB
        elif get("heading") == "true" and node.kind is Kind.TEXT:
            node.kind = Kind.HEADING
        elif node.kind in (Kind.GROUP, Kind.LIST):
            # Flutter marks a draggable row as scrollable.
            is_row = node.clickable and node.label and node.kind is Kind.GROUP
            node.kind = Kind.LIST if get("scrollable") == "true" and not is_row else Kind.GROUP
            # A tab or a radio button is not marked as clickable while it is selected.
            node.clickable |= get("focusable") == "true" and bool(node.selected or node.checked)
        return node

    def build_tree(self, display: Display) -> Tree:
        width, height = (display.height, display.width) if self._is_landscape else (display.width, display.height)
        screen = Rect(0, 0, width / self._scale, height / self._scale)
        features = {TreeFeature.NESTING, TreeFeature.DENSITY, TreeFeature.FOCUS, TreeFeature.PASSWORDS}
        app = None
        self._windows.sort(key=lambda window: window[1].get("window-layer", "").zfill(10))
        for window, attributes in self._windows:
            if "window-type" in attributes:
                features.add(TreeFeature.KEYBOARD)
            is_bar = len(self._windows) > 1 and attributes.get("package") == "com.android.systemui"
            window.layer = _LAYER_OF_WINDOW.get(attributes.get("window-type", "" if is_bar else "1"), Layer.SYSTEM)
            # The notification shade and the lock screen are system windows that accept interaction.
            if window.layer is Layer.SYSTEM and attributes.get("window-active") == "true":
                window.layer = Layer.APP
            if window.layer is Layer.APP:
                app = attributes.get("package", "")
                mark_dialog(window, screen)
            elif window.layer is Layer.KEYBOARD:
                window.kind = Kind.KEYBOARD
                # The keyboard's root view may fill the screen, but only the window's bounds receive touches.
                window.rect = _parse_bounds(attributes.get("window-bounds", ""), self._scale)
        if app is None:
            raise create_tree_error("the dump contains no app window.")
        roots = [window for window, _ in self._windows]
        return Tree(Platform.PLATFORM_ANDROID, *screen[2:], roots, frozenset(features), app, self._is_truncated)
