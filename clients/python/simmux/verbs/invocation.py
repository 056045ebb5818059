"""One invocation of a verb: builds the request, calls the RPC and collects the result."""

import os
from collections.abc import Callable
from typing import Any

from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

from simmux.discovery import SECRET_PREFIX
from simmux.enums import get_enum_names
from simmux.errors import SimmuxError, create_invalid_error
from simmux.project.settings import Project
from simmux.v1 import automation_pb2
from simmux.v1.device_pb2 import Device, Progress
from simmux.v1.errors_pb2 import Reason
from simmux.verbs.arguments import Arguments
from simmux.verbs.connection_manager import ConnectionManager
from simmux.verbs.table import Verb

# Longer than the longest `wait`. The daemon's own timeouts are shorter, and report a cause.
CALL_SECONDS = 900.0
BATCH_SECONDS = 4 * 3600.0

OnProgress = Callable[[Progress], None]

_SERVICE = automation_pb2.DESCRIPTOR.services_by_name["AutomationService"]


class VerbResult:
    """The output of a verb. It can have both text and a failure."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.screenshots: list[automation_pb2.Picture] = []
        self.error: SimmuxError | None = None
        # Problems that did not make the verb fail.
        self.warnings: list[str] = []
        # Set by `device_open` and `device_close`, to the device's full name.
        self.opened_device = ""
        self.closed_device = ""

    @property
    def text(self) -> str:
        return "\n".join(line.rstrip("\n") for line in self.lines if line)


class Invocation:
    def __init__(
        self,
        verb: Verb,
        arguments: Arguments,
        project: Project | None,
        connection: ConnectionManager,
        on_progress: OnProgress,
        result: VerbResult,
    ) -> None:
        self.verb = verb
        self.arguments = arguments
        self.project = project
        self.connection = connection
        self.on_progress = on_progress
        self.result = result
        # The full name of the device, once `resolve_device` has found it.
        self.device_name = ""
        self.action: str = arguments.get("action", "")

    @property
    def changes_device(self) -> bool:
        if self.verb.effect == "reads" or self.arguments.get("dry-run"):
            return False
        return self.action not in self.verb.passive_actions

    def add_output(self, text: str) -> None:
        self.result.lines.append(text)

    def require_argument(self, name: str) -> Any:
        if name not in self.arguments:
            raise create_invalid_error(f"{self.verb.name} {self.action} needs `{name}`.")
        return self.arguments[name]

    def reject_arguments(self, *names: str) -> None:
        """Reject the arguments `names`, which this action would ignore."""
        if given := [name for name in names if self.arguments.get(name)]:
            raise create_invalid_error(f"{self.verb.name} {self.action} does not take `{given[0]}`.")

    def require_project(self) -> Project:
        if self.project is None:
            raise SimmuxError(
                Reason.REASON_BAD_CONFIG,
                f"{self.verb.name} keeps its files in a project, and there is none here.",
                "Give `project` (the app's repository), or run `simmux init` in it.",
            )
        return self.project

    async def resolve_device(self) -> Device | None:
        """Find the device that the `device` argument selects. None if it selects none, or several."""
        client = await self.connection.get_client()
        listing = await client.automation_service.Devices(
            automation_pb2.DevicesRequest(device=self.arguments["device"])
        )
        self.device_name = listing.selected
        return next((device for device in listing.devices if device.name == listing.selected), None)

    async def call_rpc(self, **fields: object) -> Any:
        """Call the verb's RPC with the arguments and `fields`. Collect its text and images, and return the last
        response.
        """
        method = _SERVICE.methods_by_name[self.verb.name.title().replace("_", "")]
        request = self._build_request(method.input_type, fields)
        client = await self.connection.get_client()
        invoke = getattr(client.automation_service, method.name)
        if not method.server_streaming:
            return await self._collect_response(await invoke(request, timeout=CALL_SECONDS))
        last_response, first_line_index = None, len(self.result.lines)
        async with client.stream(invoke(request, timeout=BATCH_SECONDS)) as responses:
            async for response in responses:
                if response.HasField("progress"):
                    self.on_progress(response.progress)
                if step_text := getattr(response, "step_text", ""):
                    self.add_output(step_text)
                elif response.text:
                    # The final text repeats those of the steps.
                    del self.result.lines[first_line_index:]
                last_response = await self._collect_response(response)
        return last_response

    def _build_request(self, message_descriptor: Any, extra: dict[str, object]) -> Any:
        fields = {name.replace("-", "_"): value for name, value in self.arguments.items()}
        fields.pop("path", None)
        fields["project"] = self.project and self.project.to_proto()
        for name, value in fields.items():
            if enum := message_descriptor.fields_by_name[name].enum_type:
                fields[name] = get_enum_names(EnumTypeWrapper(enum))[value]
        if "vars" in message_descriptor.fields_by_name:
            given = fields.get("vars", {})
            overridden = {name.lower() for name in given}
            fields["vars"] = {k: v for k, v in read_secret_variables().items() if k.lower() not in overridden} | given
        return getattr(automation_pb2, message_descriptor.name)(**fields | extra)

    async def _collect_response(self, response: Any) -> Any:
        self.add_output(response.text)
        if hasattr(response, "picture") and response.HasField("picture"):
            self.result.screenshots.append(response.picture)
            if response.picture.name and not self.device_name:
                await self.resolve_device()
        return response


def read_secret_variables() -> dict[str, str]:
    variables = {
        name.removeprefix(SECRET_PREFIX): v for name, v in os.environ.items() if name.startswith(SECRET_PREFIX)
    }
    for name, value in variables.items():
        try:
            (name + value).encode()
        except UnicodeEncodeError:
            raise create_invalid_error(f"{SECRET_PREFIX}{ascii(name)[1:-1]} is not UTF-8 text.") from None
    return variables
