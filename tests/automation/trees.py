"""Builders of small UI trees, and of the source replies that encode them."""

import json
from xml.sax.saxutils import quoteattr

from simmux_daemon.actions.redaction import Secrets
from simmux_daemon.automation.elements.layout import Layout
from simmux_daemon.automation.elements.uids import UidRegistry
from simmux_daemon.automation.elements.view import View
from simmux_daemon.platforms.android.uiautomator import Display, parse_hierarchy
from simmux_daemon.ui.readers.serve_sim import parse_ax

# One pixel per point keeps the coordinates in tests readable.
DISPLAY = Display(400, 800, 160)


def create_ax_node(kind, label, frame, *children, id=None, value=None, enabled=True):
    return {
        "type": kind,
        "role_description": "",
        "AXLabel": label,
        "AXValue": value,
        "AXUniqueId": id,
        "enabled": enabled,
        "frame": dict(zip(("x", "y", "width", "height"), frame, strict=True)),
        "children": list(children),
    }


def encode_ax_reply(*children, size=(402, 874)):
    return json.dumps([create_ax_node("Application", "App", (0, 0, *size), *children)]).encode()


def create_ios_tree(*children, size=(402, 874), rotation=0):
    return parse_ax(encode_ax_reply(*children, size=size), rotation)


def create_xml_node(kind, frame, *children, **attributes):
    x, y, width, height = frame
    attributes = {"class": f"android.widget.{kind}", "bounds": f"[{x},{y}][{x + width},{y + height}]", **attributes}
    formatted = (f"{name.replace('_', '-')}={quoteattr('true' if v is True else v)}" for name, v in attributes.items())
    return f"<node {' '.join(formatted)}>{''.join(children)}</node>"


def encode_dump(*windows, rotation=0):
    xml = f'<hierarchy rotation="{rotation}">{"".join(windows)}</hierarchy>'
    return f"<?xml version='1.0' encoding='UTF-8' ?>{xml}UI hierchary dumped to: /dev/tty\n".encode()


def create_android_tree(*children):
    return parse_hierarchy(
        encode_dump(create_xml_node("FrameLayout", (0, 0, 400, 800), *children, package="com.app")), DISPLAY
    )


def encode_grid_dump(count):
    """Return a dump with `count` visible nodes: a grid of buttons that each contain a text."""
    columns = max(1, round((count / 4) ** 0.5))
    width, height = 1000 // columns, 2000 // -(-count // 2 // columns)
    frames = [(n % columns * width, n // columns * height, width, height) for n in range(count // 2)]
    buttons = (
        create_xml_node(
            "FrameLayout",
            frame,
            create_xml_node("TextView", frame, text=str(n)),
            clickable=True,
            resource_id=f"cell-{n}",
        )
        for n, frame in enumerate(frames)
    )
    return encode_dump(create_xml_node("FrameLayout", (0, 0, 1080, 2400), *buttons, package="com.app"))


def create_view(tree, uids=None, secrets=None):
    return View(Layout(tree), uids or UidRegistry(), secrets or Secrets())
