"""Converts a batch's steps to validated requests before any of them runs."""

import difflib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from simmux_daemon.actions.redaction import Secrets
from simmux_daemon.automation.batch.documents import Json, parse_file
from simmux_daemon.automation.elements.targets import Uid, parse_target
from simmux_daemon.automation.elements.view import quote_masked, quote_target
from simmux_daemon.automation.state.placeholders import Variables, find_variable_names
from simmux_daemon.automation.state.step_history import MAX_STEPS
from simmux_daemon.automation.verbs.table import VERBS, Verb
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error
from simmux_daemon.device.lookup import normalize_name

MAX_FLOW_NESTING = 8

_EXCLUDED_FIELDS = ("device", "project", "elements")
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_FLOW = "flow"


@dataclass(frozen=True)
class PlannedStep:
    verb: Verb
    request: Any
    # The original step, with its placeholders unexpanded.
    source: dict[str, Json]
    # The name of the flow that contains it, or "".
    flow: str

    def format_title(self, secrets: Secrets) -> str:
        """Omit the text of `secret_fields` unless it is a placeholder: it may be a password."""
        parts = [self.verb.name]
        for key, value in self.source.items():
            field_name = self.verb.get_field_name(key)
            if field_name in self.verb.secret_fields and not re.fullmatch(r"\{\{[^{}]*\}\}", str(value)):
                continue
            if not isinstance(value, str):
                formatted = json.dumps(value)
            elif field_name in self.verb.target_fields:
                formatted = quote_target(value, secrets)
            else:
                formatted = quote_masked(value, secrets, 80)
            if key != self.verb.name:
                parts.append(f"{key}={formatted}")
            elif isinstance(value, str) and value:
                parts.insert(1, formatted)
        return " ".join(parts)


class Planner:
    def __init__(
        self, flows: Mapping[str, str], variables: Variables, is_template: bool = False, is_recorded: bool = False
    ) -> None:
        """With `is_template`, placeholders need no values, as when a flow is saved. `is_recorded` marks a waypoint."""
        self._is_recorded = is_recorded
        self._flows = {normalize_name(name): text for name, text in flows.items()}
        self._parsed: dict[str, Json] = {}
        self._variables, self._is_template = variables, is_template
        self._planned: list[PlannedStep] = []
        self._step_count = 0

    def plan_steps(self, steps: Json, flow: str = "") -> list[PlannedStep]:
        try:
            self._add_steps(steps, (flow,) if flow else ())
        except SimmuxError as error:
            raise self._variables.create_secrets().mask_error(error) from None
        return self._planned

    def load_flow_steps(self, flow: str) -> Json:
        if (key := normalize_name(flow).removesuffix(".json")) not in self._flows:
            known_names = ", ".join(sorted(self._flows)[:20]) or "none"
            remedy = f"The project has: {known_names}."
            raise SimmuxError(Reason.REASON_NOT_FOUND, f"No flow is named {flow[:80]!r}.", remedy)
        if key not in self._parsed:
            self._parsed[key] = parse_file(self._flows[key], f"The flow {flow!r}").get("steps")
        return self._parsed[key]

    def _add_steps(self, steps: Json, flow_stack: tuple[str, ...]) -> None:
        flow_note = f" of the flow {flow_stack[-1]!r}" if flow_stack else ""
        if not isinstance(steps, list) or not steps:
            remedy = 'For example: [{"tap": "id:go"}].'
            raise create_invalid_error(f"The steps{flow_note} must be a list with at least one step.", remedy)
        for number, step in enumerate(steps, 1):
            self._step_count += 1
            if self._step_count > MAX_STEPS:
                remedy = "Split the batch."
                raise create_limit_error("The number of steps, with those of nested flows,", MAX_STEPS, remedy)
            try:
                nested = self._add_step(step, flow_stack)
            except SimmuxError as error:
                raise error.replace(message=f"Step {number}{flow_note}: {error.message} Nothing was run.") from None
            if nested:
                self._add_steps(self.load_flow_steps(nested), (*flow_stack, nested))

    def _add_step(self, step: Json, flow_stack: tuple[str, ...]) -> str:
        """Plan `step`. If it is a `flow` step, return that flow's name instead."""
        if not isinstance(step, dict):
            remedy = 'For example: {"tap": "id:go"} or {"back": true}.'
            raise create_invalid_error("A step is an object with one verb.", remedy)
        if _FLOW in step:
            if len(step) > 1 or not isinstance(step[_FLOW], str) or not step[_FLOW]:
                raise create_invalid_error("`flow` takes a name, and nothing else.")
            return _check_nesting(str(step[_FLOW]), flow_stack)
        verb = _find_verb(step)
        request, is_complete, is_literal = verb.request_type(), True, True
        for field, value in _collect_arguments(verb, step):
            if isinstance(value, str):
                has_variables = bool(find_variable_names(value))
                is_literal &= not has_variables
                if has_variables and self._is_template:
                    is_complete = False
                    continue
                value = self._variables.expand_placeholders(value, is_input=field.name in verb.input_fields)
            setattr(request, field.name, _convert_value(field, value))
        _reject_uids(verb, request)
        verb.validate_step(request)
        if is_complete:
            verb.check_request(request)
        if is_literal and not self._is_recorded:
            verb.validate_literal(request)
        self._planned.append(PlannedStep(verb, request, step, flow_stack[-1] if flow_stack else ""))
        return ""


def _check_nesting(flow: str, flow_stack: tuple[str, ...]) -> str:
    if normalize_name(flow) in map(normalize_name, flow_stack):
        raise create_invalid_error(f"Flows run each other in a cycle: {' > '.join((*flow_stack, flow))}.")
    if len(flow_stack) >= MAX_FLOW_NESTING:
        raise create_limit_error("The nesting of flows", MAX_FLOW_NESTING)
    return flow


def _get_flags(verb: Verb) -> dict[str, FieldDescriptor]:
    fields: Any = verb.request_type.DESCRIPTOR.fields
    return {field.name.replace("_", "-"): field for field in fields if field.name not in _EXCLUDED_FIELDS}


def _find_verb(step: dict[str, Json]) -> Verb:
    """`snapshot` and `key` are both verbs and flags, so a key that is another verb's flag is not counted."""
    candidates = [VERBS[key] for key in step if key in VERBS]
    flag_names = {flag for verb in candidates for flag in _get_flags(verb) if flag != verb.name}
    verbs = [verb for verb in candidates if verb.name not in flag_names]
    if len(verbs) > 1:
        remedy = "Give each a step of its own."
        raise create_invalid_error(f"It has {len(verbs)} verbs: {', '.join(v.name for v in verbs)}.", remedy)
    if not verbs:
        known_names = [*VERBS, _FLOW]
        suggestions = difflib.get_close_matches(next(iter(step), "")[:40], known_names, n=1)
        hint = f" Is `{suggestions[0]}` meant?" if suggestions else ""
        raise create_invalid_error(f"It has no verb.{hint}", f"Use one of: {', '.join(known_names)}.")
    return verbs[0]


def _collect_arguments(verb: Verb, step: dict[str, Json]) -> list[tuple[FieldDescriptor, Json]]:
    flags, arguments = _get_flags(verb), {key: value for key, value in step.items() if key != verb.name}
    argument = step[verb.name]
    if argument is False or (isinstance(argument, dict | list) and argument):
        remedy = 'As in {"tap": "id:go", "count": 2}.'
        raise create_invalid_error(f"`{verb.name}` takes text or true; its flags go beside it.", remedy)
    if argument is not True and argument not in (None, "", {}, []):
        if not verb.argument or verb.argument in arguments:
            raise create_invalid_error(f"`{verb.name}` takes no value here.", f'Write {{"{verb.name}": true}}.')
        arguments[verb.argument] = argument
    if unknown := [key for key in arguments if key not in flags]:
        raise create_invalid_error(f"`{verb.name}` has no flag {unknown[0][:40]!r}.", f"It has: {', '.join(flags)}.")
    return [(flags[key], value) for key, value in arguments.items() if value is not None]


def _convert_value(field: FieldDescriptor, value: Json) -> object:
    name, text = field.name.replace("_", "-"), str(value).strip().lower()
    if isinstance(value, dict | list) or (isinstance(value, bool) and field.type != field.TYPE_BOOL):
        expected = "text" if field.type == field.TYPE_STRING else "word or number"
        raise create_invalid_error(f"`{name}` takes one {expected}.")
    if field.enum_type:
        choices = {choice.name.rpartition("_")[2].lower(): choice.number for choice in field.enum_type.values[1:]}
        if text not in choices:
            remedy = f"Use one of: {', '.join(choices)}."
            raise create_invalid_error(f"{str(value)[:200]!r} is not a value of `{name}`.", remedy)
        return choices[text]
    match field.type:
        case FieldDescriptor.TYPE_STRING:
            return str(value)
        case FieldDescriptor.TYPE_BOOL if text in _BOOLEANS:
            return _BOOLEANS[text]
        case FieldDescriptor.TYPE_UINT32 if re.fullmatch(r"[0-9]{1,9}(\.0*)?", text):
            return int(float(text))
        case FieldDescriptor.TYPE_DOUBLE if re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?", text):
            return float(text)
    kinds = {FieldDescriptor.TYPE_BOOL: "true or false", FieldDescriptor.TYPE_UINT32: "a whole number, not negative"}
    raise create_invalid_error(f"`{name}` takes {kinds.get(field.type, 'a number of seconds')}.")


def _reject_uids(verb: Verb, request: Any) -> None:
    for name in verb.target_fields:
        if (text := getattr(request, name)) and isinstance(parse_target(text), Uid):
            remedy = "Use id:, label: or text:."
            raise create_invalid_error(f"{text.strip()} is a uid, which is valid for one screen only.", remedy)
