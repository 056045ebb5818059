"""The `key` and `back` verbs."""

from simmux import gestures
from simmux.enums import get_enum_name
from simmux.v1 import automation_pb2 as pb
from simmux.v1.automation_pb2 import KeyAction
from simmux.v1.device_pb2 import Capability
from simmux.v1.screen_pb2 import Button, InputEvent
from simmux_daemon.automation.elements.layout import Element
from simmux_daemon.automation.elements.targets import casefold_text
from simmux_daemon.automation.elements.view import View
from simmux_daemon.automation.state.context import VerbContext, create_not_satisfied_error
from simmux_daemon.automation.state.motion import ActionResult
from simmux_daemon.automation.state.step_history import Step
from simmux_daemon.automation.verbs.typing import describe_initial_value
from simmux_daemon.core.errors import Reason, SimmuxError, create_unsupported_error
from simmux_daemon.device import keycodes
from simmux_daemon.ui.geometry import Point
from simmux_daemon.ui.tree import Kind, Layer, TreeFeature

_KEY_EVENTS = {
    KeyAction.KEY_ACTION_ENTER: gestures.press(keycodes.ENTER),
    KeyAction.KEY_ACTION_DELETE: gestures.press(keycodes.BACKSPACE),
    KeyAction.KEY_ACTION_HOME: [InputEvent(button=Button.BUTTON_HOME)],
}
_HIDE_NAMES = {"hide", "hide keyboard", "dismiss keyboard"}
# A navigation bar's first button can be Edit or Delete, so only a button with one of these names is tapped.
_BACK_NAMES = {"back", "backbutton", "back button", "go back", "zurück", "retour", "atrás", "indietro", "voltar"}
_BACK_NAMES |= {"назад", "戻る", "返回", "뒤로"}
_ACCESSORY_BAR_HEIGHT = 60
_NAVIGATION_BAR_BOTTOM = 140


async def run_key(context: VerbContext, request: pb.KeyRequest) -> pb.KeyResponse:
    name = context.event.summary = get_enum_name(KeyAction, request.action)
    if request.action == KeyAction.KEY_ACTION_HIDE:
        return await _hide_keyboard(context)
    view = await context.get_view_if_readable()
    result = await context.send_input(_KEY_EVENTS[request.action], view)
    step: Step = {"key": name}
    if request.action != KeyAction.KEY_ACTION_DELETE:
        context.automation.focus.clear()
    elif view and (field_key := context.automation.focus.find_focused_key(view)):
        field = view.layout.fields[field_key]
        step |= describe_initial_value(view, field, field.node.value)
    context.record_step(step, view)
    return pb.KeyResponse(text=f"Pressed {name}. {result}", changed=bool(result.changed))


async def _is_keyboard_visible(context: VerbContext, view: View | None) -> bool | None:
    if view and TreeFeature.KEYBOARD in view.layout.tree.features:
        return view.layout.keyboard is not None
    return await context.automation.actions.driver.is_keyboard_visible()


async def _hide_keyboard(context: VerbContext) -> pb.KeyResponse:
    automation, view = context.automation, await context.get_view_if_readable()
    is_visible = await _is_keyboard_visible(context, view)
    if is_visible is False:
        context.record_step({"key": "hide"}, view)
        return pb.KeyResponse(text="The keyboard is not up.")
    # If no keyboard is visible, Escape closes dialogs and sheets.
    if is_visible is None and not (view and automation.focus.is_field_shown(view)):
        cause = "it does not report whether its keyboard is visible."
        remedy = "Check with `screenshot`, then use `back`."
        raise create_unsupported_error(Capability.CAPABILITY_KEYBOARD, cause, remedy)
    if view and (button := _find_hide_button(view)):
        result = await _tap_element(context, view, button)
    elif await automation.actions.driver.is_keyboard_visible():
        result = await context.run_action(automation.actions.driver.hide_keyboard)
    else:
        result = await context.send_input(gestures.press(keycodes.ESCAPE), None)
    is_still_visible = await _is_keyboard_visible(context, await context.get_view_if_readable())
    if is_still_visible or (is_still_visible is None and not result.changed):
        remedy = "Tap outside the field, or use `key enter` to submit it."
        raise create_not_satisfied_error("The keyboard is still visible.", remedy)
    automation.focus.clear()
    context.record_step({"key": "hide"}, view)
    return pb.KeyResponse(text="Hid the keyboard.", changed=True)


def _find_hide_button(view: View) -> Element | None:
    """Return the keyboard's hide key, or Done on its accessory bar. The keyboard's Done key would submit."""
    if (keyboard := view.layout.keyboard) is None:
        return None
    for element in view.layout.elements:
        if element.kind is Kind.BUTTON and element.is_visible and not element.occluder:
            if element.layer is Layer.KEYBOARD and _is_named(element, _HIDE_NAMES):
                return element
            is_above = 0 <= keyboard.rect.y - element.rect.y <= _ACCESSORY_BAR_HEIGHT
            if is_above and element.parent and element.parent.kind is Kind.TABBAR and _is_named(element, {"done"}):
                return element
    return None


def _is_named(element: Element, names: set[str]) -> bool:
    return casefold_text(element.identifier) in names or casefold_text(element.label) in names


async def _tap_element(context: VerbContext, view: View, element: Element) -> ActionResult:
    (fractions,) = context.record_points(view.layout.screen, view.require_hit_point(element), element=element)
    return await context.send_input(gestures.tap(*fractions), view)


async def run_back(context: VerbContext, request: pb.BackRequest) -> pb.BackResponse:
    view = await context.get_view_if_readable()
    if not context.call.is_ios:
        method, result = "the Back button", await context.send_input([InputEvent(button=Button.BUTTON_BACK)], view)
    elif view and view.layout.dialog:
        raise SimmuxError(Reason.REASON_TARGET_COVERED, "A dialog is open, and iOS has no Back.", "Answer it first.")
    elif view and (button := _find_back_button(view)):
        method, result = f"the {view.format_name(button)}", await _tap_element(context, view, button)
    else:
        screen = await context.get_screen_rect(view)
        start, end = context.record_points(screen, *(Point(x, 0.3 * screen.height) for x in (2, 0.75 * screen.width)))
        method, result = "a swipe from the left edge", await context.send_input(gestures.swipe(start, end), view)
    # A video or an animation changes the frame without navigation, so the tree comparison takes precedence.
    after = await context.get_view_if_readable() if view else None
    if (view and after and view.layout.signature == after.layout.signature) or result.changed is False:
        remedy = "This may be the app's first screen."
        raise create_not_satisfied_error(f"The screen did not change after {method}.", remedy)
    context.automation.focus.clear()
    context.record_step({"back": True}, view)
    is_same_screen = view and after and view.layout.screen_identity == after.layout.screen_identity
    if view and view.layout.keyboard and is_same_screen and not context.call.is_ios:
        return pb.BackResponse(text="The Back button put the keyboard away. Use `back` again to leave the screen.")
    note = result if result.changed is None else ""
    if view and after and view.layout.tree.app != after.layout.tree.app:
        old_app, new_app = map(view.format_identifier, (view.layout.tree.app, after.layout.tree.app))
        note = f"That left {old_app}: {new_app} is in front."
    return pb.BackResponse(text=f"Went back with {method}. {note}".strip())


def _find_back_button(view: View) -> Element | None:
    buttons = (e for e in view.layout.listed_elements if e.kind is Kind.BUTTON and e.enabled and not e.occluder)
    return next((e for e in buttons if e.rect.bottom <= _NAVIGATION_BAR_BOTTOM and _is_named(e, _BACK_NAMES)), None)
