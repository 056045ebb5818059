"""The `run` and `flow` verbs."""

from simmux.v1 import automation_pb2 as pb
from simmux.v1.automation_pb2 import FlowAction
from simmux_daemon.actions.redaction import MIN_SUBSTRING_CHARACTERS, Secrets
from simmux_daemon.auth.caller import Caller
from simmux_daemon.automation.batch.documents import Json, format_file, parse_file
from simmux_daemon.automation.batch.planner import Planner
from simmux_daemon.automation.batch.runner import Batch, Send, format_dry_run
from simmux_daemon.automation.engine import Engine
from simmux_daemon.automation.state.log_text import format_count
from simmux_daemon.automation.state.placeholders import Variables, find_variable_names
from simmux_daemon.automation.verbs.table import VERBS
from simmux_daemon.core.errors import create_invalid_error, create_limit_error

MAX_NAME_CHARACTERS = 200
MAX_DESCRIPTION_CHARACTERS = 2000


def check_name(name: str, kind: str) -> str:
    if not name.strip():
        raise create_invalid_error(f"The {kind} needs a name.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise create_limit_error(f"The {kind}'s name", f"{MAX_NAME_CHARACTERS} characters")
    return name.strip()


def _parse_steps(text: str) -> Json:
    if not text.strip():
        raise create_invalid_error("`steps` is missing.", 'Give a JSON list, such as [{"tap": "id:go"}].')
    return parse_file(text, "`steps`").get("steps")


async def handle_flow(engine: Engine, request: pb.FlowRequest, caller: Caller, send: Send) -> None:
    name = check_name(request.name, "flow")
    if request.action == FlowAction.FLOW_ACTION_SAVE:
        await _save_flow(name, request, send)
    elif request.action == FlowAction.FLOW_ACTION_RUN:
        await handle_run(engine, request, caller, send, name)
    else:
        raise create_invalid_error("`flow` needs an action.", "Use save or run.")


async def handle_run(
    engine: Engine, request: pb.RunRequest | pb.FlowRequest, caller: Caller, send: Send, flow_name: str = ""
) -> None:
    """Run the flow `flow_name` if it is set, and otherwise `request.steps`."""
    variables = Variables(request.vars)
    planner = Planner(request.flows, variables)
    source = planner.load_flow_steps(flow_name) if flow_name else _parse_steps(request.steps)
    steps = planner.plan_steps(source, flow_name)
    if request.dry_run:
        await send(text=format_dry_run(steps, variables.create_secrets()))
        return
    batch = Batch(send, len(steps), shows_logs=isinstance(request, pb.RunRequest) and request.logs)
    call_context = engine.open_call(request, caller, "run", changes_device=True, variables=variables)
    async with batch.report_on_interruption(), call_context as call, batch.collect_log(call):
        for step in steps:
            await batch.run_step(call, step)
    await batch.send_report(f"Ran {format_count(len(steps), 'step')}.")


async def _save_flow(name: str, request: pb.FlowRequest, send: Send) -> None:
    if len(request.description) > MAX_DESCRIPTION_CHARACTERS:
        raise create_limit_error("The description", f"{MAX_DESCRIPTION_CHARACTERS} characters")
    secrets = Secrets()
    for variable, value in request.vars.items():
        if len(value) >= MIN_SUBSTRING_CHARACTERS:
            secrets.add(variable, value)
    parsed = _parse_steps(request.steps)
    steps = [_mask_step_inputs(step, secrets) for step in parsed] if isinstance(parsed, list) else []
    planned = Planner(request.flows, Variables({}), is_template=True).plan_steps(steps, name)
    if request.dry_run:
        await send(text=format_dry_run(planned, secrets))
        return
    texts = (value for step in planned for value in step.source.values() if isinstance(value, str))
    variable_names = dict.fromkeys(variable for text in texts for variable in find_variable_names(text))
    variables_note = f" It needs {', '.join(variable_names)}." if variable_names else ""
    text = f"Saved the flow {name}: {format_count(len(planned), 'step')}.{variables_note}"
    await send(text=text, file=format_file(steps, name=name, description=secrets.mask(request.description)))


def _mask_step_inputs(step: Json, secrets: Secrets) -> Json:
    """Replace literal variable values in the step's input fields with their placeholders."""
    if not isinstance(step, dict):
        return step
    verbs = [VERBS[key] for key in step if key in VERBS]
    input_keys = {key for verb in verbs for key in step if verb.get_field_name(key) in verb.input_fields}
    return {k: secrets.mask(v) if k in input_keys and isinstance(v, str) else v for k, v in step.items()}
