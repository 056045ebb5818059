"""Opens the context of each automation call, enforcing claims and the device's verb lock."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from google.protobuf.message import Message

from simmux_daemon.actions.device import DeviceActions
from simmux_daemon.auth.caller import Caller
from simmux_daemon.automation.execution import execute_verb
from simmux_daemon.automation.state.context import CallContext, check_project, get_project_app_id
from simmux_daemon.automation.state.device_state import DeviceAutomation
from simmux_daemon.automation.state.placeholders import Variables
from simmux_daemon.automation.state.secret_fields import SecretFields
from simmux_daemon.automation.state.timeouts import AutomationTimeouts
from simmux_daemon.automation.verbs.table import VERBS
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import spawn
from simmux_daemon.device.event_log import EventLog
from simmux_daemon.device.running import PerDevice, PerDeviceName
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.screen.screen import Screen


class Engine:
    def __init__(
        self, fleet: Fleet, screens: PerDevice[Screen], actions: PerDevice[DeviceActions], events: EventLog
    ) -> None:
        timeouts = AutomationTimeouts()
        self.fleet, self.events = fleet, events
        secret_fields = PerDeviceName(lambda device: SecretFields(actions(device).secrets))
        self.automations = PerDevice(
            lambda device: DeviceAutomation(device, screens(device), actions(device), secret_fields(device), timeouts)
        )

    async def run_verb(self, name: str, request: Any, caller: Caller) -> Message:
        """Run the verb `name` from `VERBS`, and return its response."""
        verb = VERBS[name]
        verb.check_request(request)
        verb.validate_literal(request)
        async with self.open_call(request, caller, name, verb.changes_device(request)) as call:
            response: Message = await execute_verb(call, verb, request)
        return response

    @asynccontextmanager
    async def open_call(
        self, request: Any, caller: Caller, name: str, changes_device: bool, variables: Variables | None = None
    ) -> AsyncIterator[CallContext]:
        """Open a call on `request.device`. Without `changes_device`, it waits only for its own caller's verb."""
        check_project(project := request.project)
        automation = self.automations(await self.fleet.get_running_device(request.device))
        device, timeouts, variables = automation.device, automation.timeouts, variables or Variables({})
        call = CallContext(
            automation,
            self.events,
            caller,
            get_project_app_id(project, device.info.platform),
            project.settle_timeout or timeouts.settle,
            project.wait_timeout or timeouts.wait,
            variables.create_secrets(),
        )
        try:
            async with AsyncExitStack() as stack:
                if changes_device or self.fleet.claims.get_holder(device.name) == caller.name:
                    self._hold_claim(stack, device.name, caller, name)
                await stack.enter_async_context(self._cancel_on_device_loss(automation, caller))
                if changes_device:
                    await stack.enter_async_context(automation.lock.acquire(caller))
                else:
                    await automation.lock.wait_for_own_verb(caller)
                variables.add_inputs_to(automation.secrets)
                automation.keep_stream_open()
                stack.callback(automation.keep_stream_open)
                yield call
        except SimmuxError as error:
            raise call.secrets.mask_error(error) from None

    def _hold_claim(self, stack: AsyncExitStack, device: str, caller: Caller, verb: str) -> None:
        try:
            stack.enter_context(self.fleet.claims.hold_claim(device, caller))
        except SimmuxError:
            with self.events.track_event(device, caller, verb):
                raise

    @asynccontextmanager
    async def _cancel_on_device_loss(self, automation: DeviceAutomation, caller: Caller) -> AsyncIterator[None]:
        """Cancel the block if the device stops, or if `caller` is an agent and loses its claim."""
        fleet, device = self.fleet, automation.device.name
        has_claim = caller.is_agent and fleet.claims.get_holder(device) == caller.name

        def is_lost() -> bool:
            has_lost_claim = has_claim and fleet.claims.get_holder(device) != caller.name
            return has_lost_claim or automation.device not in fleet.list_running_devices()

        async def cancel_when_lost(interruption: asyncio.Timeout) -> None:
            await fleet.changed.wait_until(is_lost)
            interruption.reschedule(0)

        try:
            async with asyncio.timeout(None) as interruption:
                watcher = spawn(cancel_when_lost(interruption), f"watch the claim on {device}")
                try:
                    yield
                finally:
                    watcher.cancel()
        except TimeoutError:
            if not interruption.expired():
                raise
            if automation.device not in fleet.list_running_devices():
                error = SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, f"{device} has stopped.")
                raise automation.lock.close_error or error from None
            fleet.claims.check_access(device, caller)
            remedy = "Take a new snapshot before going on: the screen may have changed."
            raise SimmuxError(Reason.REASON_DEVICE_CLAIMED, f"The claim on {device} was ended.", remedy) from None
