"""Replays a waypoint's step so that it reproduces the recorded state, whatever state the app has stored."""

from dataclasses import replace
from typing import Any

from simmux import gestures
from simmux.v1 import automation_pb2 as pb
from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.automation.batch.documents import Json
from simmux_daemon.automation.batch.planner import PlannedStep
from simmux_daemon.automation.elements.layout import Element
from simmux_daemon.automation.elements.targets import Selector, parse_target
from simmux_daemon.automation.state.context import VerbContext, create_not_satisfied_error
from simmux_daemon.automation.state.step_history import CHECKED_KEY, INITIAL_VALUE_KEY
from simmux_daemon.automation.verbs import touch
from simmux_daemon.automation.verbs.reading import wait_for_view
from simmux_daemon.device import keycodes
from simmux_daemon.ui.geometry import Point

MARK_AGAIN_REMEDY = "If the app has changed, mark the waypoint again."


def prepare_replay(step: PlannedStep, recorded: dict[str, Json]) -> PlannedStep:
    """Return `step` with a verb that waits for its target and applies the `recorded` state."""
    verb, checked, initial_value = step.verb, recorded.get(CHECKED_KEY), recorded.get(INITIAL_VALUE_KEY)

    async def run_replay_step(context: VerbContext, request: Any) -> Any:
        if verb.waits_for_target and isinstance(target := parse_target(request.target), Selector):
            # The target's screen may still be loading: the recording had pauses between steps.
            await wait_for_view(context, lambda view: bool(view.find_visible(target)), context.call.wait_timeout)
        if isinstance(checked, bool) and isinstance(request, pb.TapRequest):
            return await _set_switch(context, request, checked)
        if not isinstance(initial_value, str):
            return await verb.run(context, request)
        unchanged_value = await _set_focused_field(context, initial_value)
        response = await verb.run(context, request)
        if unchanged_value and isinstance(request, pb.TypeRequest):
            field = await _find_focused_field(context)
            if field and field.node.value == unchanged_value + request.text:
                message = "The field could not be cleared, so the text was appended."
                raise create_not_satisfied_error(message, MARK_AGAIN_REMEDY)
        return response

    return replace(step, verb=replace(verb, run=run_replay_step))


async def _set_switch(context: VerbContext, request: pb.TapRequest, checked: bool) -> pb.TapResponse:
    view, target, state = await context.get_view(), parse_target(request.target), "on" if checked else "off"
    index = request.index if request.HasField("index") else None
    element = view.layout.find_element_at(target) if isinstance(target, Point) else view.find_unique(target, index)
    if element and element.checked == checked:
        flags = {} if index is None else {"index": index}
        context.record_step({"tap": request.target, **flags, CHECKED_KEY: checked}, view)
        return pb.TapResponse(text=f"The {view.format_name(element)} is already {state}.")
    response = await touch.run_tap(context, request)
    after = (await context.get_view()).layout.find_counterpart(element) if element else None
    if after and after.checked is not None and after.checked != checked:
        raise create_not_satisfied_error(f"The {view.format_name(after)} did not turn {state}.", MARK_AGAIN_REMEDY)
    return response


async def _find_focused_field(context: VerbContext) -> Element | None:
    view = await context.get_view()
    key = context.automation.focus.find_focused_key(view)
    return view.layout.fields[key] if key else None


async def _set_focused_field(context: VerbContext, value: str) -> str:
    """Set the focused field to `value`. Return its old value if that is unchanged, as a reported hint is."""
    field = await _find_focused_field(context)
    if field is None or field.node.value == value:
        return ""
    events: list[InputEvent] = []
    if field.node.value:
        events += gestures.press(keycodes.COMMAND if context.call.is_ios else keycodes.CONTROL, keycodes.A)
        events += gestures.press(keycodes.BACKSPACE)
    await context.send_input([*events, InputEvent(text=value)] if value else events, None)
    after = await _find_focused_field(context)
    if value and after and after.node.value != value:
        name = (await context.get_view()).format_name(after)
        raise create_not_satisfied_error(f"The {name} could not be set to its recorded value.", MARK_AGAIN_REMEDY)
    return field.node.value if after and after.node.value == field.node.value else ""
