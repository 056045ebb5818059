"""The `devices` and `doctor` verbs."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from simmux import __version__
from simmux.enums import get_enum_name
from simmux.v1 import automation_pb2 as pb
from simmux.v1.action_pb2 import AppState
from simmux.v1.device_pb2 import Capability, Device, DeviceState, Platform
from simmux.v1.host_pb2 import Check
from simmux_daemon.auth.caller import Caller
from simmux_daemon.automation.elements.targets import normalize_text
from simmux_daemon.automation.engine import Engine
from simmux_daemon.automation.state.app_monitor import RELAUNCH_REMEDY
from simmux_daemon.automation.state.context import VerbContext
from simmux_daemon.automation.state.log_text import format_crash
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import enforce_timeout
from simmux_daemon.device.driver import create_not_installed_error
from simmux_daemon.device.lookup import find_device
from simmux_daemon.fleet.fleet import Fleet

CHECK_TIMEOUT_SECONDS = 60.0


async def list_devices(fleet: Fleet, query: str, caller: Caller) -> pb.DevicesResponse:
    await fleet.wait_for_first_reports()
    listed, selected = fleet.list_devices(), ""
    with suppress(SimmuxError):
        selected = find_device(listed, query, fleet.supervisors).name
    lines = [_format_device_line(device, device.name == selected, caller) for device in listed]
    lines = lines or ["No devices. `doctor` reports why, and `simmux host add` adds a host."]
    if listed and not selected:
        lines.append("None is the default, so name one in each command.")
    errors = [(problem.host, problem.error) for problem in fleet.list_problems()]
    errors += [(device.name, device.problem) for device in listed if "state" in device.problem.metadata]
    problems = (f"{subject}: {error.message} {error.remedy}" for subject, error in errors)
    lines += [f"! {normalize_text(problem).lstrip(': ')}" for problem in problems]
    return pb.DevicesResponse(text="\n".join(lines), devices=listed, selected=selected)


def _format_device_line(device: Device, is_selected: bool, caller: Caller) -> str:
    holder = "you" if device.holder == caller.name else device.holder
    details = (
        *_describe_model(device),
        "physical" if device.physical else "",
        "pool" if device.pool else device.problem.metadata.get("state") or get_enum_name(DeviceState, device.state),
        "billed" if device.billed else "",
        f"models: {normalize_text(' | '.join(device.models))}" if device.models else "",
        format_lease(device),
        f"held by {holder}" if holder else "",
    )
    return f"{'*' if is_selected else ' '} {device.name}  {', '.join(filter(None, details))}"


def _describe_model(device: Device) -> tuple[str, str]:
    return normalize_text(device.display_name), device.os_version or get_enum_name(Platform, device.platform)


def format_lease(device: Device) -> str:
    now, started_at, expires_at = time.time(), device.start_time.seconds, device.expire_time.seconds
    spans = ((started_at, now - started_at, "used"), (expires_at, expires_at - now, "left"))
    return ", ".join(f"{max(seconds, 0) / 60:.0f} min {label}" for timestamp, seconds, label in spans if timestamp)


async def run_doctor(engine: Engine, request: pb.DoctorRequest, caller: Caller) -> pb.DoctorResponse:
    fleet = engine.fleet
    checks = [Check(name="daemon", finding=f"simmux {__version__}")]
    checks += [Check(name="config", error=problem.to_proto()) for problem in fleet.config_problems]
    try:
        hosts = [(await fleet.resolve_device(request.device)).host]
    except SimmuxError:
        hosts = list(fleet.supervisors)
    for host in hosts:
        for check in await fleet.probe_host(host):
            check.name = f"{check.name} ({host})"
            checks.append(check)
    try:
        async with engine.open_call(request, caller, "doctor", changes_device=False) as call:
            checks += [await _run_check(VerbContext(call), name, probe) for name, probe in _DEVICE_CHECKS.items()]
    except SimmuxError as error:
        checks.append(Check(name="device", error=error.to_proto()))
    failed_count = sum(check.HasField("error") for check in checks)
    summary = f"{failed_count} of {len(checks)} checks failed." if failed_count else "All is well."
    return pb.DoctorResponse(text="\n".join([*map(_format_check_line, checks), summary]), checks=checks)


def _format_check_line(check: Check) -> str:
    if not check.HasField("error"):
        return f"ok   {check.name}: {check.finding}"
    return f"FAIL {check.name}: {check.error.message}\n{check.error.remedy}".strip().replace("\n", "\n     ")


async def _run_check(context: VerbContext, name: str, probe: Callable[[VerbContext], Awaitable[str]]) -> Check:
    try:
        async with enforce_timeout(CHECK_TIMEOUT_SECONDS, "The check"):
            return Check(name=name, finding=await probe(context))
    except SimmuxError as error:
        remedy = error.remedy or "Restart the device; `simmux host probe HOST` checks its host."
        return Check(name=name, error=context.secrets.mask_error(error.replace(remedy=remedy)).to_proto())


async def _check_device(context: VerbContext) -> str:
    device = context.automation.device.info
    holder_note = f", held by {device.holder}" if device.holder else ""
    return f"{', '.join(_describe_model(device))}, running{holder_note}"


async def _check_stream(context: VerbContext) -> str:
    width, height, _ = await context.automation.screen.get_geometry()
    await context.automation.device.backend.source.check_liveness()
    return f"{width}x{height} px"


async def _check_input(context: VerbContext) -> str:
    context.automation.device.require_capability(Capability.CAPABILITY_TOUCH)
    await context.automation.device.backend.input.flush()
    has_capability = context.automation.has_capability
    text = "a US keyboard's text" if has_capability(Capability.CAPABILITY_KEYBOARD) else "no text"
    text = "any text" if has_capability(Capability.CAPABILITY_UNICODE_TEXT) else text
    return f"touch and {text}; none was sent"


async def _check_tree(context: VerbContext) -> str:
    started_at = time.monotonic()
    layout = (await context.get_view()).layout
    truncation_note = ", cut short" if layout.tree.is_truncated else ""
    return f"{len(layout.elements)} nodes in {time.monotonic() - started_at:.1f} s{truncation_note}"


async def _check_app(context: VerbContext) -> str:
    if not (app_id := await context.resolve_app_id()):
        return "none is named; `init` makes a project"
    status = await context.automation.actions.read_app_status(app_id)
    if status.state == AppState.APP_STATE_NOT_INSTALLED:
        raise create_not_installed_error(app_id)
    if status.state == AppState.APP_STATE_CRASHED:
        report = format_crash(app_id, status.crash_report, context.secrets)
        raise SimmuxError(Reason.REASON_APP_CRASHED, report, RELAUNCH_REMEDY)
    return f"{app_id}, {get_enum_name(AppState, status.state) if status.state else 'installed'}"


_DEVICE_CHECKS = {
    "device": _check_device,
    "stream": _check_stream,
    "input": _check_input,
    "tree": _check_tree,
    "app": _check_app,
}
