"""Shared by iOS tree readers: maps Apple's element types, and detects the unmarked keyboard and status bar."""

from collections import Counter
from functools import reduce
from operator import or_

from simmux.v1.device_pb2 import Platform
from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.readers.fields import is_password_like
from simmux_daemon.ui.tree import Kind, Layer, Node, Tree, TreeFeature, create_tree_error, walk_nodes

FACTS = frozenset(
    {TreeFeature.NESTING, TreeFeature.UNCLIPPED, TreeFeature.DENSITY, TreeFeature.KEYBOARD, TreeFeature.PASSWORDS}
)

_STATUS_BAR_HEIGHT = 54
_SLIM_STATUS_BAR_HEIGHT = 24
_TABLET_WIDTH = 600
# The length of a keyboard's shortest letter row, and the range of its single-character key count.
_MIN_KEYS_PER_ROW = 7
_MIN_KEYS, _MAX_KEYS = 10, 200
_SUGGESTION_BAR_HEIGHT = 56

_TYPES = {
    Kind.BUTTON: "Button Key MenuButton MenuItem Icon Stepper DisclosureTriangle",
    Kind.CELL: "Cell Row",
    Kind.DIALOG: "Alert Sheet Dialog Popover",
    Kind.FIELD: "TextField SecureTextField SearchField TextView TextArea ComboBox",
    Kind.HEADING: "Heading",
    Kind.IMAGE: "Image",
    Kind.ITEM: "GenericElement Other",
    Kind.KEYBOARD: "Keyboard",
    Kind.LINK: "Link",
    Kind.LIST: "ScrollView ScrollArea Table CollectionView List",
    Kind.NAVBAR: "NavigationBar",
    Kind.PICKER: "Picker PickerWheel DatePicker PopUpButton",
    Kind.PROGRESS: "ProgressIndicator ActivityIndicator BusyIndicator",
    Kind.RADIO: "RadioButton",
    Kind.SLIDER: "Slider",
    # UISwitch has the role of a check box.
    Kind.SWITCH: "Switch Toggle CheckBox",
    Kind.TAB: "Tab",
    Kind.TABBAR: "TabBar Toolbar",
    Kind.TEXT: "StaticText",
    Kind.WEB: "WebView WebArea",
}
_KIND_OF_TYPE = {name: kind for kind, names in _TYPES.items() for name in names.split()}


def create_ios_node(native_type: str, rect: Rect, label: str, value: str, identifier: str, enabled: bool) -> Node:
    kind = _KIND_OF_TYPE.get(native_type, Kind.GROUP)
    node = Node(kind, rect, native_type, label, value, identifier=identifier, enabled=enabled)
    if kind is Kind.FIELD:
        # Some iOS versions report a secure field as a plain text field.
        node.password = native_type == "SecureTextField" or is_password_like(node)
    elif kind in (Kind.SWITCH, Kind.RADIO) and value in ("0", "1"):
        node.checked, node.value = value == "1", ""
    elif kind is Kind.KEYBOARD:
        node.layer = Layer.KEYBOARD
    elif native_type == "StatusBar":
        node.layer = Layer.SYSTEM
    return node


def create_ios_tree(root: Node, rotation_degrees: int, is_truncated: bool) -> Tree:
    """Rotate the application node `root` upright, and mark its keyboard, status bar and navigation bar."""
    width, height = root.rect.width, root.rect.height
    if not root.rect.area or not root.children:
        raise create_tree_error("the app shows no elements yet, which is normal just after a boot or a launch.")
    app, root.label = root.label.strip(), ""
    is_rotated = _is_rotated_with_device(root, rotation_degrees)
    for container in _list_overlay_containers(root):
        if is_rotated and rotation_degrees:
            _rotate_system_nodes(container, root.rect, rotation_degrees)
        _group_keyboard_nodes(container, root)
    _mark_bars(root)
    if not is_rotated and width <= height:
        for node in walk_nodes([root]):
            node.rect = node.rect.rotate_clockwise(rotation_degrees, width, height)
    return Tree(Platform.PLATFORM_IOS, root.rect.width, root.rect.height, [root], FACTS, app, is_truncated)


def _is_rotated_with_device(root: Node, degrees: int) -> bool:
    """Return False for an app that keeps its portrait layout while the device is rotated."""
    _, _, width, height = root.rect
    if degrees != 180:
        return degrees == 0 or width > height
    # At 180 degrees the size is unchanged. Tablets always rotate; a phone did if its status bar is at the far edge.
    last = root.children[-1]
    return width >= _TABLET_WIDTH or _is_status_item(last, last.rect.rotate_clockwise(180, width, height))


def _list_overlay_containers(root: Node) -> list[Node]:
    """Return the nodes to which the source appends keys and status items: `root`, and its full-screen groups."""
    return [root, *(node for node in root.children if node.kind is Kind.GROUP and node.rect.contains_rect(root.rect))]


def _rotate_system_nodes(container: Node, screen: Rect, degrees: int) -> None:
    """Rotate keys and status items, which may remain in framebuffer coordinates when the app rotates."""
    raw_size = (screen.width, screen.height) if degrees == 180 else (screen.height, screen.width)
    rects = {node: node.rect for node in container.children}
    rotated = {node: rect.rotate_clockwise(degrees, *raw_size) for node, rect in rects.items()}
    unrotated_nodes: list[Node] = []
    for node in reversed(container.children):
        if not _is_status_item(node, rotated[node]) or _is_status_item(node, node.rect):
            break
        unrotated_nodes.append(node)
    if not _find_keyboard_nodes(rects, screen):
        unrotated_nodes += _find_keyboard_nodes(rotated, screen)
    keyboards = (node for node in container.children if node.kind is Kind.KEYBOARD)
    unrotated_nodes += [node for node in keyboards if not _is_docked(node.rect, screen)]
    for node in walk_nodes(dict.fromkeys(unrotated_nodes)):
        node.rect = node.rect.rotate_clockwise(degrees, *raw_size)


def _is_docked(rect: Rect, screen: Rect) -> bool:
    return rect.width >= 0.5 * screen.width and rect.y >= 0.3 * screen.height and rect.right <= screen.right + 1


def _is_key(node: Node) -> bool:
    return node.kind is Kind.BUTTON and len(node.label) == 1


def _find_keyboard_nodes(rects: dict[Node, Rect], screen: Rect) -> list[Node]:
    """Detect a keyboard in any language by its single-character buttons, and return all of its nodes."""
    nodes = list(rects)
    # An app's own keypad, such as a calculator's, lacks the system's delete key.
    has_delete_key = any(node.identifier.lower() == "delete" for node in nodes)
    # Emoji keys are nested in a group.
    counts = {node: sum(map(_is_key, (node, *(node.children if has_delete_key else ())))) for node in nodes}
    keys = [node for node in nodes if counts[node] and rects[node].y >= 0.35 * screen.height]
    if not _MIN_KEYS <= sum(counts[key] for key in keys) <= _MAX_KEYS:
        return []
    area = reduce(or_, (rects[key] for key in keys))
    rows = Counter(round(rects[key].y) for key in keys if key.label.isalpha())
    if not _is_docked(area, screen) or not (has_delete_key or sum(n >= _MIN_KEYS_PER_ROW for n in rows.values()) >= 2):
        return []

    def is_leading_keyboard_node(node: Node) -> bool:
        """Match a suggestion, or a key at the start of the first row. The app's own nodes precede those."""
        rect, first = rects[node], rects[keys[0]]
        if node.kind is Kind.BUTTON:
            return abs(rect.y - first.y) < 1 and abs(rect.height - first.height) < 1 and rect.right <= first.x + 1
        is_above = area.y - _SUGGESTION_BAR_HEIGHT <= rect.y < area.y
        return is_above and node.kind in (Kind.ITEM, Kind.GROUP) and not node.children

    start = nodes.index(keys[0])
    while start and is_leading_keyboard_node(nodes[start - 1]):
        start -= 1
    return [node for node in nodes[start:] if rects[node].y >= area.y - _SUGGESTION_BAR_HEIGHT]


def _group_keyboard_nodes(container: Node, root: Node) -> None:
    if parts := _find_keyboard_nodes({node: node.rect for node in container.children}, root.rect):
        area = Rect.from_edges(0, min(node.rect.y for node in parts), root.rect.right, root.rect.bottom)
        keyboard_nodes = set(parts)
        container.children = [node for node in container.children if node not in keyboard_nodes]
        root.children.append(Node(Kind.KEYBOARD, area, "Keyboard", layer=Layer.KEYBOARD, children=parts))


def _is_status_item(node: Node, rect: Rect) -> bool:
    is_small = rect.y >= 0 and rect.bottom <= _STATUS_BAR_HEIGHT and rect.width <= 200
    return is_small and node.kind in (Kind.TEXT, Kind.ITEM, Kind.IMAGE) and not node.children


def _mark_bars(root: Node) -> None:
    screen = root.rect
    # A phone in landscape has a slim status bar or none, and its navigation bar starts at the top.
    has_status_bar = screen.height >= min(screen.width, _TABLET_WIDTH)
    for node in (child for container in _list_overlay_containers(root) for child in container.children):
        if _is_status_item(node, node.rect) and (has_status_bar or node.rect.bottom <= _SLIM_STATUS_BAR_HEIGHT):
            node.layer = Layer.SYSTEM
    for node in walk_nodes(root.children):
        # Bars are reported as plain groups with a localised description, so detect them by geometry.
        if node.native_type == "Group" and node.rect.width >= screen.width - 1 and 30 <= node.rect.height <= 120:
            if 0 <= node.rect.y <= 80 and any(child.kind is Kind.HEADING for child in node.children):
                node.kind = Kind.NAVBAR
            elif node.label and abs(node.rect.bottom - screen.bottom) <= 1:
                node.kind = Kind.TABBAR
