"""A scene as each platform's accessibility interface reports it."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from xml.sax.saxutils import escape

from simmux_daemon.demo.graphics.view import Rect, Scene, View
from simmux_daemon.demo.model.ios import to_framebuffer_rect
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.spec import ORIENTATIONS

_AX_TYPES = {
    "group": ("Group", "group"),
    "scroll": ("ScrollArea", "scroll area"),
    "navbar": ("NavigationBar", "Nav bar"),
    "dialog": ("Alert", "alert"),
    "text": ("StaticText", "text"),
    "heading": ("Heading", "heading"),
    "button": ("Button", "button"),
    "cell": ("Button", "button"),
    "field": ("TextField", "text field"),
    "password": ("SecureTextField", "secure text field"),
    "switch": ("Switch", "switch"),
}
_ANDROID_CLASSES = {
    "scroll": "android.widget.ScrollView",
    "dialog": "android.widget.LinearLayout",
    "text": "android.widget.TextView",
    "heading": "android.widget.TextView",
    "button": "android.widget.Button",
    "field": "android.widget.EditText",
    "password": "android.widget.EditText",
    "switch": "android.widget.Switch",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

AxNode = dict[str, object]


def _filter_accessible(views: list[View]) -> Iterator[View]:
    for view in views:
        if view.role == "decor":
            yield from _filter_accessible(view.children)
        else:
            yield view


def _get_display_value(view: View) -> str:
    return "•" * len(view.value) if view.role == "password" else view.value


def _build_ax_node(kind: tuple[str, str], view: View, rect: Rect, children: list[AxNode]) -> AxNode:
    return {
        "AXLabel": view.label or None,
        "AXValue": _get_display_value(view) or None,
        "AXUniqueId": view.id or None,
        "enabled": view.enabled,
        "frame": {name: round(number, 2) for name, number in asdict(rect).items()},
        "role_description": kind[1],
        "type": kind[0],
        "children": children,
    }


def build_ax_tree(phone: Phone, scene: Scene) -> list[AxNode]:
    """Build serve-sim's tree. The keyboard and status bar are children of the root, in framebuffer coordinates."""

    def convert_view(view: View) -> AxNode:
        children = [] if view.on_tap else [convert_view(child) for child in _filter_accessible(view.children)]
        return _build_ax_node(_AX_TYPES[view.role], view, view.rect, children)

    def convert_in_framebuffer(view: View, kind: tuple[str, str]) -> AxNode:
        return _build_ax_node(kind, view, to_framebuffer_rect(phone.orientation, view.rect, phone.screen), [])

    nodes = [
        convert_view(view) for view in _filter_accessible([scene.app, scene.dialog] if scene.dialog else [scene.app])
    ]
    if scene.keyboard:
        nodes += [convert_in_framebuffer(key, _AX_TYPES["button"]) for key in scene.keyboard.children]
        nodes.append(convert_in_framebuffer(scene.keyboard, ("GenericElement", "")))
    nodes += [convert_in_framebuffer(view, _AX_TYPES[view.role]) for view in scene.status_bar.children]
    root = View("group", phone.screen, label=phone.foreground.name if phone.foreground else "")
    return [_build_ax_node(("Application", "application"), root, phone.screen, nodes)]


@dataclass
class AndroidNode:
    view: View
    class_name: str
    bounds: tuple[int, int, int, int]
    text: str = ""
    description: str = ""
    children: list[AndroidNode] = field(default_factory=list)

    def walk(self) -> Iterator[AndroidNode]:
        yield self
        for child in self.children:
            yield from child.walk()


def to_pixel_bounds(phone: Phone, rect: Rect) -> tuple[int, int, int, int]:
    left, top, right, bottom = (round(n * phone.spec.density) for n in (rect.x, rect.y, rect.right, rect.bottom))
    return left, top, right, bottom


def build_android_tree(phone: Phone, scene: Scene) -> AndroidNode:
    """Build the active window's tree as uiautomator reports it: without the keyboard, or the app behind a dialog."""
    return _build_window_tree(phone, scene.dialog or scene.app)


def _build_window_tree(phone: Phone, window: View) -> AndroidNode:
    def convert_views(views: list[View], viewport: Rect | None) -> Iterator[AndroidNode]:
        for view in _filter_accessible(views):
            if (rect := view.rect.intersect(viewport) if viewport else view.rect) is None:
                continue
            node = AndroidNode(
                view, _ANDROID_CLASSES.get(view.role, "android.view.ViewGroup"), to_pixel_bounds(phone, rect)
            )
            node.children = list(convert_views(view.children, view.rect if view.scroll else viewport))
            if view.role in ("text", "heading", "field", "password"):
                node.text = _get_display_value(view) or view.label
            elif not view.children:
                node.description = view.label
            yield node

    root = AndroidNode(View("group", window.rect), "android.widget.FrameLayout", to_pixel_bounds(phone, window.rect))
    root.children = list(convert_views([window], None))
    return root


def _escape_attribute(text: str) -> str:
    return escape(_NOT_IN_XML.sub(".", text), {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})


def _get_stock_attributes(index: int, node: AndroidNode, package: str) -> dict[str, str]:
    view, (left, top, right, bottom) = node.view, node.bounds
    flags = {
        "checkable": view.role == "switch",
        "checked": view.role == "switch" and view.value == "1",
        "clickable": view.on_tap is not None,
        "enabled": view.enabled,
        "focusable": view.on_tap is not None,
        "focused": view.focused,
        "scrollable": view.scroll is not None,
        "long-clickable": view.role in ("field", "password"),
        "password": view.role == "password",
        "selected": False,
    }
    return {
        "index": str(index),
        "text": node.text,
        "resource-id": view.id,
        "class": node.class_name,
        "package": package,
        "content-desc": node.description,
        **{name: str(flag).lower() for name, flag in flags.items()},
        "bounds": f"[{left},{top}][{right},{bottom}]",
    }


def _format_element(attributes: dict[str, str], inner: str) -> str:
    opening = "<node " + " ".join(f'{name}="{_escape_attribute(value)}"' for name, value in attributes.items())
    return f"{opening}>{inner}</node>" if inner else f"{opening} />"


def _format_hierarchy(phone: Phone, inner: str) -> str:
    return f'<hierarchy rotation="{ORIENTATIONS.index(phone.orientation)}">{inner}</hierarchy>'


def format_uiautomator_xml(phone: Phone, scene: Scene) -> str:
    def format_node(index: int, node: AndroidNode) -> str:
        inner = "".join(format_node(n, child) for n, child in enumerate(node.children))
        return _format_element(_get_stock_attributes(index, node, phone.foreground_id), inner)

    declaration = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"
    return declaration + _format_hierarchy(phone, format_node(0, build_android_tree(phone, scene)))


def format_all_windows_xml(phone: Phone, scene: Scene, max_depth: int, max_nodes: int) -> tuple[str, bool]:
    """Return the resident reader's XML, with the topmost window first, and whether a limit truncated it."""
    node_count, truncated = 0, False

    def format_node(index: int, node: AndroidNode, package: str, depth: int, window: dict[str, str]) -> str:
        nonlocal node_count, truncated
        if depth >= max_depth or node_count >= max_nodes:
            truncated = True
            return ""
        node_count += 1
        hint = node.view.label if node.view.role in ("field", "password") else ""
        attributes = _get_stock_attributes(index, node, package) | {"hint": hint, "visible-to-user": "true"} | window
        inner = "".join(format_node(n, child, package, depth + 1, {}) for n, child in enumerate(node.children))
        return _format_element(attributes, inner)

    # The types are AccessibilityWindowInfo's. Android omits a window that a modal dialog covers.
    windows = [(scene.dialog or scene.app, "1", phone.foreground_id)]
    if scene.keyboard:
        windows.append((scene.keyboard, "2", "com.android.inputmethod.latin"))
    windows.append((scene.status_bar, "3", "com.android.systemui"))
    roots = []
    for layer, (view, kind, package) in reversed(list(enumerate(windows))):
        root = _build_window_tree(phone, view)
        bounds = "[{},{}][{},{}]".format(*root.bounds)
        window = {"window-type": kind, "window-layer": str(layer), "window-bounds": bounds}
        roots.append(format_node(0, root, package, 0, window))
    return _format_hierarchy(phone, "".join(roots)), truncated


def list_flat_nodes(phone: Phone, scene: Scene) -> list[dict[str, object]]:
    """Return serve-emu's flat node list, in which numeric XML entities are not decoded."""
    nodes = [node for node in build_android_tree(phone, scene).walk() if min(node.bounds) >= 0]
    return [
        {
            "id": str(index),
            "text": node.text.replace("\n", "&#10;"),
            "contentDescription": node.description,
            "resourceId": node.view.id,
            "className": node.class_name,
            "packageName": phone.foreground_id,
            "clickable": node.view.on_tap is not None,
            "enabled": node.view.enabled,
            "bounds": dict(zip(("left", "top", "right", "bottom"), node.bounds, strict=True)),
        }
        for index, node in enumerate(nodes)
    ]
