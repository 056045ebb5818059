"""The `waypoint` verb: stores the steps that lead to a screen, and replays them."""

from dataclasses import dataclass, replace

from simmux.v1 import automation_pb2 as pb
from simmux.v1.automation_pb2 import WaypointAction
from simmux_daemon.auth.caller import Caller
from simmux_daemon.automation.batch.documents import Json, format_file, parse_file
from simmux_daemon.automation.batch.flows import check_name
from simmux_daemon.automation.batch.planner import Planner
from simmux_daemon.automation.batch.replay import MARK_AGAIN_REMEDY, prepare_replay
from simmux_daemon.automation.batch.runner import Batch, Send
from simmux_daemon.automation.elements.targets import Selector, parse_target
from simmux_daemon.automation.elements.view import View
from simmux_daemon.automation.engine import Engine
from simmux_daemon.automation.state.context import VerbContext, create_not_satisfied_error
from simmux_daemon.automation.state.log_text import format_count
from simmux_daemon.automation.state.placeholders import Variables, find_variable_names
from simmux_daemon.automation.state.step_history import MAX_CHARACTERS, MAX_STEPS, RECORDED_KEYS, SCREEN_KEY
from simmux_daemon.automation.verbs.reading import wait_for_view
from simmux_daemon.core.errors import create_invalid_error, create_limit_error

MAX_LANDMARKS = 12
# Lists scroll and their contents change, so only this fraction of the landmarks must match.
_MIN_LANDMARK_FRACTION = 0.6


@dataclass(frozen=True)
class _Destination:
    name: str
    landmarks: list[Selector]

    def find_missing(self, view: View) -> list[Selector]:
        return [landmark for landmark in self.landmarks if not view.find_visible(landmark)]

    def is_shown(self, view: View) -> bool:
        found_count = len(self.landmarks) - len(self.find_missing(view))
        return view.screen_name == self.name and found_count >= _MIN_LANDMARK_FRACTION * len(self.landmarks)


async def handle_waypoint(engine: Engine, request: pb.WaypointRequest, caller: Caller, send: Send) -> None:
    name = check_name(request.name, "waypoint")
    if request.action == WaypointAction.WAYPOINT_ACTION_MARK:
        async with engine.open_call(request, caller, "waypoint", changes_device=False) as call:
            text, file = await _mark_waypoint(VerbContext(call), name)
        await send(text=text, file=file)
    elif request.action == WaypointAction.WAYPOINT_ACTION_GOTO:
        await _replay_waypoint(engine, name, request, caller, send)
    else:
        raise create_invalid_error("`waypoint` needs an action.", "Use mark or goto.")


async def _mark_waypoint(context: VerbContext, name: str) -> tuple[str, str]:
    history = context.automation.history
    app_id = await context.require_app(history.app_id)
    if history.has_overflowed:
        limit = f"{MAX_STEPS} steps or {MAX_CHARACTERS} characters"
        remedy = "Relaunch it, and go to the screen directly."
        raise create_limit_error("The step history since the app's launch", limit, remedy)
    view = await context.get_view()
    steps: list[Json] = [{**step} for step in history.steps]
    screen: Json = {"name": view.screen_name, "landmarks": [*_select_landmarks(view)]}
    texts = (str(value) for step in history.steps for key, value in step.items() if key not in RECORDED_KEYS)
    names = list(dict.fromkeys(variable for text in texts for variable in find_variable_names(text)))
    notes = [
        f"Marked {name}: {format_count(len(steps), 'step')} from the launch of {app_id}.",
        f"Going there needs {', '.join(names)}, in `vars` or as SIMMUX_VAR_{names[0]}." if names else "",
        "" if history.app_id else "The app was not launched with `app`, so the first steps may be missing.",
        "Input that was not a verb is missing from it." if history.has_gaps else "",
    ]
    return " ".join(filter(None, notes)), format_file(steps, name=name, app=app_id, screen=screen)


def _select_landmarks(view: View) -> list[str]:
    """Return selectors that identify this screen, with elements outside scroll containers first."""
    elements = sorted(view.layout.listed_elements, key=lambda e: e.scroller is not None)
    candidates = [e for e in elements if e.identifier] or [e for e in elements if e.label]
    selectors = (view.matcher.create_selector(e)[0] for e in candidates[:50])
    texts = (str(selector) for selector in selectors if selector.prefix != "kind")
    plain_texts = (text for text in texts if text.startswith("id:") or view.secrets.mask(text) == text)
    return list(dict.fromkeys(text for text in plain_texts if "{{" not in text))[:MAX_LANDMARKS]


def _parse_waypoint(name: str, text: str) -> tuple[str, list[Json], list[dict[str, Json]], _Destination]:
    source_name = f"The waypoint {name!r}"
    match parse_file(text, source_name):
        case {"app": str(app_id), "steps": list(steps), "screen": dict({"landmarks": list(texts)}) as screen}:
            targets = [parse_target(str(landmark)) for landmark in texts[:MAX_LANDMARKS]]
        case _:
            raise create_invalid_error(f"{source_name} lacks its app, its steps or its screen.", "Mark it again.")
    if any(isinstance(step, dict) and "flow" in step for step in steps):
        raise create_invalid_error(f"{source_name} runs a flow, which a waypoint cannot.", "Mark it again.")
    objects = (step if isinstance(step, dict) else {} for step in steps)
    recorded = [{key: step.pop(key) for key in RECORDED_KEYS if key in step} for step in objects]
    landmarks = [target for target in targets if isinstance(target, Selector)]
    return app_id, steps, recorded, _Destination(str(screen.get("name", "")), landmarks)


async def _replay_waypoint(engine: Engine, name: str, request: pb.WaypointRequest, caller: Caller, send: Send) -> None:
    app_id, stored, recorded, destination = _parse_waypoint(name, request.file)
    variables = Variables(request.vars)
    planned = Planner({}, variables, is_recorded=True).plan_steps(stored) if stored else []
    steps = [prepare_replay(step, state) for step, state in zip(planned, recorded, strict=True)]
    (relaunch,) = Planner({}, variables).plan_steps([{"app": "relaunch"}])
    batch = Batch(send, 1 + len(steps))
    call_context = engine.open_call(request, caller, "waypoint", changes_device=True, variables=variables)
    async with batch.report_on_interruption(), call_context as project_call:
        # The project's app id takes precedence: the waypoint may have been marked on the other platform.
        call = replace(project_call, app_id=project_call.app_id or app_id)
        async with batch.collect_log(call):
            await batch.run_step(call, relaunch)
            screens = [str(state.get(SCREEN_KEY, "")) for state in recorded]
            first_index = await _find_first_step_index(VerbContext(call), screens, destination)
            selected = [step for index, step in enumerate(steps) if index >= first_index or step.verb.is_setup]
            batch.step_count = 1 + len(selected)
            for step in selected:
                await batch.run_step(call, step)
        view = await wait_for_view(VerbContext(call), destination.is_shown, call.automation.timeouts.expect)
        if not destination.is_shown(view):
            await batch.send_failure_report(call)
            missing_text = ", ".join(map(view.describe_target, destination.find_missing(view))) or "nothing"
            actual, expected = view.quote_text(view.screen_name), view.quote_text(destination.name)
            detail = f"The screen is {actual} where {expected} was marked, and lacks {missing_text}."
            message = f"The steps ran, and did not arrive at {name}. {detail}"
            raise create_not_satisfied_error(message, MARK_AGAIN_REMEDY)
    skipped_count = len(steps) - len(selected)
    note = f" Skipped {format_count(skipped_count, 'step')}, as the app started further on." if skipped_count else ""
    await batch.send_report(f"Arrived at {name}.{note}")


async def _find_first_step_index(context: VerbContext, screens: list[str], destination: _Destination) -> int:
    """Return the index of the step for the current screen: an app that is still signed in starts on a later one."""
    route = [*screens, destination.name]
    if not any(screens):
        return 0
    view = await wait_for_view(context, lambda view: view.screen_name in route, context.call.wait_timeout)
    current = view.screen_name
    return route.index(current) if current and current in route and current != next(filter(None, route)) else 0
