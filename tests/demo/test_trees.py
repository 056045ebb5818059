import itertools
import xml.etree.ElementTree as ElementTree

import pytest

from simmux_daemon.demo.model.app import SCREENS
from simmux_daemon.demo.model.phone import Phone
from simmux_daemon.demo.model.spec import IPHONE, PIXEL
from simmux_daemon.demo.rendering.capture import Capture, StreamSettings
from simmux_daemon.demo.trees import build_ax_tree, format_uiautomator_xml, list_flat_nodes


def create_phone(spec, screen):
    phone = Phone(spec)
    phone.boot()
    phone.demo.jump_to_screen(screen)
    phone.notify_change()
    return phone


def get_ax_nodes(phone):
    def walk_nodes(node):
        yield node
        for child in node["children"]:
            yield from walk_nodes(child)

    return {node["AXUniqueId"]: node for node in walk_nodes(*build_ax_tree(phone, phone.get_scene()))}


def get_xml_nodes(phone):
    document = ElementTree.fromstring(format_uiautomator_xml(phone, phone.get_scene()).encode())
    return {node.get("resource-id"): node for node in document.iter("node")}


def test_ios_reads_back_any_text_and_hides_a_password():
    phone = create_phone(IPHONE, "sign-in")
    assert get_ax_nodes(phone)["sign-in"]["enabled"] is False
    phone.demo.set_focus("email")
    phone.type_text("Zoë 日本語 👍\nabc")
    nodes = get_ax_nodes(phone)
    assert (nodes["email"]["AXValue"], nodes["password"]["AXValue"]) == ("Zoë 日本語 👍", "•••")
    assert nodes["sign-in"].items() >= {"enabled": True, "AXLabel": "Sign in", "children": []}.items()


def test_a_rotated_ios_keyboard_stays_in_portrait_space():
    phone = create_phone(IPHONE, "sign-in")
    phone.demo.set_focus("email")
    phone.rotate_screen("landscape_left")
    nodes = get_ax_nodes(phone)
    assert nodes["sign-in-screen"]["frame"] == {"x": 0, "y": 0, "width": 874, "height": 402}
    assert nodes["space"]["frame"]["height"] > nodes["space"]["frame"]["width"]


def test_android_puts_labels_on_children_and_hints_in_text():
    nodes = get_xml_nodes(create_phone(PIXEL, "sign-in"))
    assert (nodes["guest"].get("clickable"), nodes["guest"].get("text")) == ("true", "")
    assert nodes["guest"][0].get("text") == "Continue as guest"
    assert (nodes["password"].get("text"), nodes["password"].get("password")) == ("Password", "true")


def test_android_text_is_escaped_in_xml_and_flat_list():
    phone = create_phone(PIXEL, "notes")
    phone.demo.set_focus("note")
    phone.paste_text('<a & "b">\n👍')
    assert get_xml_nodes(phone)["note"].get("text") == '<a & "b">\n👍'
    assert "space" not in get_xml_nodes(phone)
    assert '<a & "b">&#10;👍' in [node["text"] for node in list_flat_nodes(phone, phone.get_scene())]


@pytest.mark.parametrize(
    ("spec", "screen", "label"), [(IPHONE, "silent", "silent-count"), (PIXEL, "secure", "secure-code")]
)
def test_tree_can_change_while_the_frame_does_not(spec, screen, label):
    phone = create_phone(spec, screen)
    capture = Capture(phone, StreamSettings())
    frame, text = capture.get_frame(), get_xml_nodes(phone)[label].get("text")
    phone.demo.increment_silent_count()
    phone.notify_change()
    assert capture.get_frame() is frame
    assert get_xml_nodes(phone)[label].get("text") != text


@pytest.mark.parametrize("size", ["extra-small", "large", "accessibility-extra-extra-extra-large"])
@pytest.mark.parametrize("orientation", ["portrait", "landscape_left"])
def test_every_screen_renders_and_only_one_has_layout_faults(orientation, size):
    for screen in SCREENS:
        phone = create_phone(IPHONE, screen)
        phone.settings.update(content_size=size, appearance="dark")
        phone.rotate_screen(orientation)
        (window,) = phone.get_scene().app.children
        controls = [view for view in window.children[-1].walk() if view.on_tap]
        faults = [
            *(view.label for view in controls if not view.id or min(view.rect.width, view.rect.height) < 48),
            *(view.label for view in controls if view.rect.right > phone.screen.right),
            *(a.label for a, b in itertools.combinations(controls, 2) if a.rect.intersect(b.rect)),
        ]
        assert faults == (["Tiny", "No identifier", "Off screen", "Under"] if screen == "faults" else [])
        assert Capture(phone, StreamSettings(max_dimension=200)).get_frame().image.getpixel((0, 0)) == (14, 15, 26)
