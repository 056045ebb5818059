"""Shared by Android tree readers: maps view classes to kinds, and selects each node's label."""

from functools import lru_cache

from simmux_daemon.ui.geometry import Rect
from simmux_daemon.ui.tree import Kind, Node

# Matched by suffix, so that subclasses such as AppCompatEditText are included. The first match is used.
_CLASS_NAME_SUFFIXES = (
    (("EditText", "AutoCompleteTextView", "SearchAutoComplete"), Kind.FIELD),
    (("Switch", "SwitchCompat", "SwitchMaterial", "ToggleButton"), Kind.SWITCH),
    (("CheckBox", "CheckedTextView"), Kind.CHECKBOX),
    (("RadioButton",), Kind.RADIO),
    (("Button", "Chip"), Kind.BUTTON),
    (("SeekBar", "Slider", "RatingBar"), Kind.SLIDER),
    (("Spinner", "Picker"), Kind.PICKER),
    (("ProgressBar",), Kind.PROGRESS),
    (("ScrollView", "RecyclerView", "ListView", "GridView", "ViewPager"), Kind.LIST),
    (("WebView",), Kind.WEB),
    (("Toolbar",), Kind.NAVBAR),
    (("$Tab", "TabView"), Kind.TAB),
    (("TextView",), Kind.TEXT),
    (("ImageView", "Image"), Kind.IMAGE),
)


@lru_cache(maxsize=512)
def _get_kind_for_class(name: str) -> Kind:
    return next((kind for suffixes, kind in _CLASS_NAME_SUFFIXES if name.endswith(suffixes)), Kind.GROUP)


def create_android_node(
    class_name: str, rect: Rect, text: str, description: str, resource_id: str, editable: bool = False
) -> Node:
    native_type = class_name.rpartition(".")[2]
    kind = Kind.FIELD if editable else _get_kind_for_class(native_type)
    node = Node(kind, rect, native_type, identifier=resource_id.rpartition(":id/")[2])
    if kind is Kind.FIELD:
        node.label, node.value = description, text
    else:
        node.label = description or text
        node.value = text if text != node.label else ""
    return node


def mark_dialog(window: Node, screen: Rect) -> None:
    """Mark an app window that covers under 75% of `screen` as a dialog. Sheets and menus count as dialogs."""
    if window.kind is Kind.GROUP and not window.is_control and window.rect.area < 0.75 * screen.area:
        window.kind = Kind.DIALOG
