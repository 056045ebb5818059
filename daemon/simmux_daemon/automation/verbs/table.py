"""The verbs that act on one running device. An entry in `VERBS` is both an RPC and a kind of batch step."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message

from simmux.v1 import automation_pb2 as pb
from simmux_daemon.actions.redaction import Secrets
from simmux_daemon.automation.elements.targets import parse_target
from simmux_daemon.automation.state.context import VerbContext
from simmux_daemon.automation.state.placeholders import to_stored_text
from simmux_daemon.automation.state.step_history import Step
from simmux_daemon.automation.verbs import apps, keys, logs, reading, touch, typing
from simmux_daemon.core.errors import create_invalid_error


@dataclass(frozen=True)
class Verb:
    name: str
    # Returns the RPC's response. The annotation of its `request` parameter is the verb's request type.
    run: Callable[[VerbContext, Any], Awaitable[Any]]
    # The field that is set by the value of the verb's own key in a step.
    argument: str = ""
    # Rejects a request that is invalid on any screen.
    validate: Callable[[Any], object] = lambda _: None
    # Whether a request changes the device, and so needs the claim.
    changes_device: Callable[[Any], bool] = lambda _: True
    # Whether crash detection runs, which costs one or two device commands.
    watches_app: bool = True
    # Whether `action` must be set.
    requires_action: bool = False
    # Whether it starts and stops the app, in which case a process exit is expected.
    manages_app: bool = False
    # Whether a request repeats a crash report that its caller has already received.
    prints_crash_report: Callable[[Any], bool] = lambda _: False
    # Fields that contain a target.
    target_fields: tuple[str, ...] = ()
    # Fields whose text the app receives. A variable in one stays masked after the call.
    input_fields: tuple[str, ...] = ()
    # Fields whose literal text is omitted from a step's description.
    secret_fields: tuple[str, ...] = ()
    # Rejects a request that cannot be a step of a batch.
    validate_step: Callable[[Any], object] = lambda _: None
    # Rejects a probable error in a literal request, as opposed to one from variables or from a recording.
    validate_literal: Callable[[Any], object] = lambda _: None
    # Whether a waypoint's replay waits for `target` before this verb.
    waits_for_target: bool = False
    # Whether it configures the device, in which case a waypoint's replay never skips it.
    is_setup: bool = False

    @property
    def request_type(self) -> type[Message]:
        request_type: type[Message] = self.run.__annotations__["request"]
        return request_type

    def check_request(self, request: Any) -> None:
        if self.requires_action:
            actions = request.DESCRIPTOR.fields_by_name["action"].enum_type
            if not request.action or request.action not in actions.values_by_number:
                choices = ", ".join(value.name.rpartition("_")[2].lower() for value in actions.values[1:])
                raise create_invalid_error(f"`{self.name}` needs an action.", f"Use one of: {choices}.")
        self.validate(request)

    def get_field_name(self, step_key: str) -> str:
        return self.argument if step_key == self.name else step_key

    def escape_step(self, step: Step, secrets: Secrets) -> Step:
        """Replace `secrets` with placeholders in the targets and inputs of `step`, but not in identifiers."""
        escaped = dict(step)
        for index, (key, value) in enumerate(step.items()):
            field_name = key if index else self.argument
            if isinstance(value, str) and field_name in self.target_fields + self.input_fields:
                is_identifier = field_name in self.target_fields and value.startswith("id:")
                escaped[key] = to_stored_text(value, Secrets() if is_identifier else secrets)
        return escaped


def _return_false(request: object) -> bool:
    return False


_ENTRIES = (
    Verb(
        "app",
        apps.run_app,
        "action",
        apps.check_app,
        lambda r: r.action != pb.APP_ACTION_STATE,
        requires_action=True,
        manages_app=True,
        prints_crash_report=lambda r: r.action == pb.APP_ACTION_STATE,
        validate_step=apps.check_app_step,
    ),
    Verb("open", apps.run_open, "target", apps.check_open, input_fields=("target",)),
    Verb("snapshot", reading.run_snapshot, "grep", reading.check_grep, _return_false),
    Verb("screenshot", reading.run_screenshot, "name", reading.check_screenshot, _return_false, watches_app=False),
    Verb("measure", reading.run_measure, "uid", lambda r: parse_target(r.uid), _return_false, target_fields=("uid",)),
    Verb("tap", touch.run_tap, "target", touch.check_tap, target_fields=("target",), waits_for_target=True),
    Verb("type", typing.run_type, "text", typing.check_type, input_fields=("text",), secret_fields=("text",)),
    Verb("swipe", touch.run_swipe, "direction", touch.check_swipe, target_fields=("from", "to")),
    Verb("scroll", touch.run_scroll, "direction", touch.check_scroll, target_fields=("until",)),
    Verb("key", keys.run_key, "action", requires_action=True),
    Verb("back", keys.run_back),
    Verb(
        "wait",
        reading.run_wait,
        "target",
        reading.check_wait,
        _return_false,
        target_fields=("target",),
        validate_literal=reading.reject_duration_target,
    ),
    Verb("expect", reading.run_expect, "target", reading.check_wait, _return_false, target_fields=("target",)),
    Verb("logs", logs.run_logs, "action", logs.check_logs, _return_false, prints_crash_report=lambda _: True),
    Verb("settings", apps.run_settings, "key", apps.check_settings, lambda r: bool(r.value), is_setup=True),
    Verb("permission", apps.run_permission, "action", apps.check_permission, requires_action=True, is_setup=True),
)
VERBS = {verb.name: verb for verb in _ENTRIES}
