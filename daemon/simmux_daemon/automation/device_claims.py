"""Opening and closing a device, and its takeover by a user."""

from simmux.enums import get_enum_name
from simmux.v1 import automation_pb2 as pb
from simmux.v1.device_pb2 import Device, DeviceState, Platform
from simmux_daemon.auth.caller import Caller
from simmux_daemon.automation.diagnostics import format_lease
from simmux_daemon.automation.engine import Engine
from simmux_daemon.automation.state.context import get_project_app_id
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import run_shielded
from simmux_daemon.device.lookup import get_device_id
from simmux_daemon.hosts.base import OnProgress
from simmux_daemon.upstream.agent_device.relay import AgentDeviceRelay

USAGE_HINT = (
    "Start with `app launch` and `snapshot`. Then `tap` a uid or id:NAME, `type`, `scroll`, `wait`; add `snapshot` to "
    "any of them to get the resulting screen, and use `run` for several steps. End with `device_close`."
)


class DeviceClaims:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._fleet, self._events = engine, engine.fleet, engine.events
        # The caller that started each rented or billed device. An entry outlives the caller's claim.
        self._started_by: dict[str, str] = {}
        self._relay = AgentDeviceRelay()

    async def close(self) -> None:
        await self._relay.close()

    async def open_device(
        self, request: pb.DeviceOpenRequest, caller: Caller, on_progress: OnProgress
    ) -> pb.DeviceOpenResponse:
        fleet = self._fleet
        requested = await fleet.resolve_device(request.device)
        device = await fleet.boot(requested.name, request.model, caller, on_progress)
        if requested.pool or (requested.state == DeviceState.DEVICE_STATE_OFF and device.billed):
            running = {each.name for each in fleet.list_devices() if each.state != DeviceState.DEVICE_STATE_OFF}
            self._started_by = {name: starter for name, starter in self._started_by.items() if name in running}
            self._started_by[device.name] = caller.name
        with self._events.track_event(device.name, caller, "device_open"):
            fleet.claims.claim(device.name, caller)
        automation = self._engine.automations(await fleet.get_running_device(device.name))
        automation.keep_stream_open()
        # The app may crash before the first verb, after which it is no longer in the foreground.
        await automation.apps.read_baseline(get_project_app_id(request.project, device.platform))
        device = await fleet.resolve_device(device.name)
        return pb.DeviceOpenResponse(text=self._format_open_message(device, caller), device=device)

    def _format_open_message(self, device: Device, caller: Caller) -> str:
        system = device.os_version or get_enum_name(Platform, device.platform)
        text = f"Opened {device.name}: {' '.join(device.display_name.split())}, {system}. It is yours to drive."
        if self._started_by.get(device.name) == caller.name:
            text += " It costs money until you close it." if device.billed else " Closing it gives it back."
        if lease := format_lease(device):
            text += f" {lease}."
        return f"{text}\n{USAGE_HINT}"

    async def close_device(self, query: str, caller: Caller) -> pb.DeviceCloseResponse:
        fleet = self._fleet
        device = await fleet.resolve_device(query)
        if device.pool:
            remedy = "Give the name that `device_open` returned; `devices` lists it."
            raise SimmuxError(Reason.REASON_INVALID_ARGUMENT, f"{device.name} is a pool, not a device.", remedy)
        with self._events.track_event(device.name, caller, "device_close"):
            fleet.claims.check_access(device.name, caller)
            should_stop = self._started_by.get(device.name) == caller.name
            if should_stop:
                # An MCP server closes its devices while it is being killed, so the shutdown must survive cancellation.
                await run_shielded(fleet.shutdown(device.name, caller), f"stop {device.name}")
                self._started_by.pop(device.name, None)
            else:
                await run_shielded(fleet.restore_settings(device.name), f"restore {device.name}")
            fleet.claims.release(device.name, caller)
            self._relay.revoke_access(device.name)
        billing = " It keeps running, and costing money, as you did not start it." if device.billed else ""
        text = "Released the device and stopped it." if should_stop else f"Released the device.{billing}"
        return pb.DeviceCloseResponse(text=text, stopped=should_stop, device=device.name)

    async def take_over(self, query: str, caller: Caller) -> str:
        name = (await self._fleet.get_running_device(query)).name
        holder = self._fleet.claims.get_holder(name)
        self._fleet.claims.take_over(name, caller)
        self._relay.revoke_access(name)
        self._events.record_event(name, caller, "take_over", holder)
        return "Took the device over" + (f" from {holder}." if holder and holder != caller.name else ".")

    async def hand_back(self, query: str, caller: Caller) -> str:
        name = (await self._fleet.resolve_device(query)).name
        self._fleet.claims.release(name, caller)
        self._events.record_event(name, caller, "hand_back")
        return "The device is free for agents again."

    async def grant_agent_device_access(self, query: str, caller: Caller) -> pb.GetAgentDeviceAccessResponse:
        claims, device = self._fleet.claims, await self._fleet.resolve_device(query)
        if not caller.is_owner:
            message = "agent-device can read and write its host's files, so it is only for the daemon's own user."
            raise SimmuxError(Reason.REASON_PERMISSION_DENIED, message, "Use simmux's own verbs.")
        if (session := self._fleet.get_host(device).get_agent_device_session(get_device_id(device))) is None:
            remedy = "Use simmux's own verbs, or install it with `simmux setup --agent-device`."
            raise SimmuxError(Reason.REASON_UNSUPPORTED, f"{device.name} has no agent-device.", remedy)
        if claims.get_holder(device.name) != caller.name:
            raise SimmuxError(Reason.REASON_PERMISSION_DENIED, f"You do not hold {device.name}.", "Use `device_open`.")
        automation = self._engine.automations(await self._fleet.get_running_device(device.name))

        def check_claim() -> bool:
            """Run for each agent-device request, which renews the claim and may change the screen."""
            if is_claimed := claims.get_holder(device.name) == caller.name:
                claims.check_access(device.name, caller)
                automation.tree_cache.invalidate()
                automation.history.record_gap()
            return is_claimed

        access = await self._relay.grant_access(device.name, session, check_claim)
        return pb.GetAgentDeviceAccessResponse(**vars(access))
