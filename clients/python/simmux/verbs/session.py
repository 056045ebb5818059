"""Runs one caller's verbs, with its default device and project."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from simmux.errors import SimmuxError, convert_os_error
from simmux.project import screenshots
from simmux.project.settings import Project
from simmux.v1.errors_pb2 import Reason
from simmux.verbs.arguments import validate_arguments
from simmux.verbs.connection_manager import ConnectionManager
from simmux.verbs.handlers import HANDLERS
from simmux.verbs.invocation import Invocation, OnProgress, VerbResult
from simmux.verbs.open_devices import OpenDevices, create_other_project_error, find_directories
from simmux.verbs.table import Verb

_DEVICE_GONE_REASONS = (Reason.REASON_DEVICE_NOT_FOUND, Reason.REASON_DEVICE_NOT_RUNNING)
# The reasons that a daemon returns for an RPC, field or value that it does not know.
_VERSION_SKEW_REASONS = (Reason.REASON_VERSION_MISMATCH, Reason.REASON_INVALID_ARGUMENT, Reason.REASON_INTERNAL)


class InlineLimits(NamedTuple):
    """Limits for images returned inline. Images that exceed them are saved to files."""

    max_edge: int
    max_bytes: int
    max_count: int


class Session:
    def __init__(self, connection: ConnectionManager, inline_limits: InlineLimits | None = None) -> None:
        self.connection = connection
        self.project = os.environ.get("SIMMUX_PROJECT", "")
        self._inline_limits = inline_limits

    @cached_property
    def open_devices(self) -> OpenDevices:
        """Lazy, because an MCP session learns its actor at the first call."""
        return OpenDevices(self.connection.actor)

    async def execute_verb(
        self, verb: Verb, given: Mapping[str, object], on_progress: OnProgress, result: VerbResult | None = None
    ) -> VerbResult:
        """Pass `outcome` to keep the output of a call that is cancelled."""
        result = result or VerbResult()
        try:
            invocation = self.create_invocation(verb, given, on_progress, result)
            try:
                await self._run_invocation(invocation, is_device_named=bool(given.get("device")))
            finally:
                self._save_screenshots(invocation)
        except SimmuxError as error:
            result.error = error
            if (
                error.reason in _VERSION_SKEW_REASONS
                and not verb.reports_version
                and (note := await self.connection.get_version_note())
            ):
                result.error = error.replace(remedy=f"{error.remedy}\n{note}".strip())
        except OSError as error:
            result.error = convert_os_error(error)
        return result

    def create_invocation(
        self, verb: Verb, given: Mapping[str, object], on_progress: OnProgress, result: VerbResult
    ) -> Invocation:
        arguments = validate_arguments(verb, given)
        if verb.creates_project:
            return Invocation(verb, {"project": self.project, **arguments}, None, self.connection, on_progress, result)
        project = Project.find(arguments.get("project") or self.project)
        if "project" in arguments and project:
            if not self.project:
                # The working directory of an MCP server need not be the project that its agent names later.
                self.open_devices.move_cached_devices(str(project.root))
            self.project = str(project.root)
        opened = self.open_devices.get_names(find_directories(project))
        defaults = (*opened[-1:], os.environ.get("SIMMUX_DEVICE"), project and project.device)
        arguments.setdefault("device", next(filter(None, defaults), ""))
        return Invocation(verb, arguments, project, self.connection, on_progress, result)

    async def _run_invocation(self, invocation: Invocation, is_device_named: bool) -> None:
        if invocation.verb.creates_project:
            await HANDLERS[invocation.verb.name](invocation)
            self.project = invocation.arguments["project"]
            return
        directories = find_directories(invocation.project)
        await self._reject_other_project(invocation, directories, is_device_named)
        try:
            if self._inline_limits and invocation.verb.returns_image:
                await invocation.call_rpc(
                    max_edge=self._inline_limits.max_edge, max_bytes=self._inline_limits.max_bytes
                )
            else:
                await HANDLERS.get(invocation.verb.name, Invocation.call_rpc)(invocation)
        except SimmuxError as error:
            # A stopped device stays the default, so that the next tap cannot reach another device.
            if error.reason not in _DEVICE_GONE_REASONS or (
                device := invocation.arguments["device"]
            ) not in self.open_devices.get_names(directories):
                raise
            if invocation.verb.claim_action != "close":
                remedy = f"{device} is the device that you opened. Open it again, or another, with device_open."
                raise error.replace(remedy=remedy) from None
            invocation.add_output(f"{device} was no longer running.")
            invocation.result.closed_device = device
        finally:
            self._store_open_devices(invocation.result, directories[0])

    async def _reject_other_project(
        self, invocation: Invocation, directories: list[str], is_device_named: bool
    ) -> None:
        """A verb changes another project's device only if it is named, and opens it only once its claim has ended."""
        is_opening = invocation.verb.claim_action == "open"
        if not invocation.changes_device or (is_device_named and not is_opening):
            return
        if not (other_projects := self.open_devices.find_other_projects(directories)):
            return
        if (device := await invocation.resolve_device()) is None or device.name not in other_projects:
            return
        if not is_opening:
            raise create_other_project_error(device.name, other_projects[device.name])
        # The daemon keeps agents with different names apart, but sees all commands without an actor as one caller.
        if device.holder and not self.connection.actor:
            remedy = "Open another device, or run device_close in that project. An unused claim ends after 5 minutes."
            raise create_other_project_error(device.name, other_projects[device.name], remedy)

    def _store_open_devices(self, result: VerbResult, directory: str) -> None:
        try:
            if result.opened_device:
                self.open_devices.add(result.opened_device, directory)
            if result.closed_device:
                from simmux.verbs import agent_device

                agent_device.remove_launchers(result.closed_device)
                self.open_devices.remove(result.closed_device)
        except (SimmuxError, OSError) as error:
            message = (convert_os_error(error) if isinstance(error, OSError) else error).message
            result.warnings.append(f"{message} Name the device in each command, with -d.")

    def _save_screenshots(self, invocation: Invocation) -> None:
        received, invocation.result.screenshots = invocation.result.screenshots, []
        for screenshot in received:
            is_inline = (
                self._inline_limits is not None
                and max(screenshot.width, screenshot.height) <= self._inline_limits.max_edge
                and len(screenshot.data) <= self._inline_limits.max_bytes
                and len(invocation.result.screenshots) < self._inline_limits.max_count
            )
            if is_inline:
                invocation.result.screenshots.append(screenshot)
            if screenshot.name or not is_inline:
                device = invocation.device_name or invocation.arguments["device"]
                invocation.add_output(f"Saved {screenshots.save_screenshot(screenshot, invocation.project, device)}")
