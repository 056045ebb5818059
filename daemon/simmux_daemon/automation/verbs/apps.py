"""The `app`, `open`, `settings` and `permission` verbs."""

from simmux.enums import get_enum_name
from simmux.v1 import automation_pb2 as pb
from simmux.v1.action_pb2 import AppState, AppStatus, Permission, PermissionState
from simmux.v1.automation_pb2 import AppAction, PermissionAction
from simmux.v1.device_pb2 import Orientation
from simmux_daemon.actions import validation
from simmux_daemon.automation.elements.view import quote_masked
from simmux_daemon.automation.state.context import VerbContext
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error
from simmux_daemon.device import setting_names
from simmux_daemon.device.driver import create_not_installed_error

_LOCATION = "location"
_STATE_DESCRIPTIONS = {
    AppState.APP_STATE_UNSPECIFIED: "is installed; this device does not say whether it runs",
    AppState.APP_STATE_NOT_INSTALLED: "is not installed",
    AppState.APP_STATE_STOPPED: "is installed, and not running",
    AppState.APP_STATE_RUNNING: "is running",
    AppState.APP_STATE_FOREGROUND: "is in front",
    AppState.APP_STATE_CRASHED: "has crashed",
}


def check_app(request: pb.AppRequest) -> None:
    if request.bundle_id:
        validation.validate_app_id(request.bundle_id)


def check_app_step(request: pb.AppRequest) -> None:
    if request.action == AppAction.APP_ACTION_INSTALL:
        raise create_invalid_error("A batch cannot upload a build.", "Run `app install` before it.")


async def run_app(context: VerbContext, request: pb.AppRequest) -> pb.AppResponse:
    automation, action = context.automation, request.action
    app_id = await context.require_app(request.bundle_id)
    context.event.summary = f"{get_enum_name(AppAction, action)} {app_id}"
    match action:
        case AppAction.APP_ACTION_STATE:
            status = automation.apps.record_status(await automation.actions.read_app_status(app_id))
            return pb.AppResponse(text=f"{app_id} {_describe_state(status)}.")
        case AppAction.APP_ACTION_LAUNCH | AppAction.APP_ACTION_RELAUNCH:
            return pb.AppResponse(text=await _launch_app(context, app_id, action == AppAction.APP_ACTION_RELAUNCH))
        case AppAction.APP_ACTION_KILL:
            before = await automation.apps.read_status(app_id)
            await context.run_action(lambda: automation.actions.terminate_app(app_id))
            was_stopped = before and before.state in (AppState.APP_STATE_STOPPED, AppState.APP_STATE_CRASHED)
            text = f"{app_id} was not running." if was_stopped else f"Stopped {app_id}."
        case AppAction.APP_ACTION_RESET:
            await context.run_action(lambda: automation.actions.reset_app(app_id))
            text = f"Stopped {app_id} and discarded its data."
        case AppAction.APP_ACTION_UNINSTALL:
            await context.run_action(lambda: automation.actions.uninstall_app(app_id))
            text = f"Uninstalled {app_id}."
        case _:
            if (await automation.actions.read_app_status(app_id)).state == AppState.APP_STATE_NOT_INSTALLED:
                raise create_not_installed_error(app_id)
            text = f"Installed {app_id}."
    if request.launch and action in (AppAction.APP_ACTION_RESET, AppAction.APP_ACTION_INSTALL):
        text += " " + await _launch_app(context, app_id, restart=False)
    return pb.AppResponse(text=text)


def _describe_state(status: AppStatus) -> str:
    return _STATE_DESCRIPTIONS[status.state] + (f" (pid {status.pid})" if status.pid else "")


async def _launch_app(context: VerbContext, app_id: str, restart: bool) -> str:
    automation, status = context.automation, AppStatus()

    async def send_launch() -> None:
        status.CopyFrom(await automation.actions.launch_app(app_id, restart))

    result = await context.run_action(send_launch)
    automation.apps.record_launch(status)
    history = automation.history
    is_same_process = not restart and history.app_id == app_id and history.pid == status.pid != 0
    # Launching an app other than the project's, such as Settings, is recorded as an ordinary step.
    if is_same_process or (context.call.app_id and history.app_id == context.call.app_id != app_id):
        context.record_step({"app": "relaunch" if restart else "launch", "bundle-id": app_id})
    else:
        history.reset(app_id, status.pid)
        automation.focus.clear()
    motion_note = "" if result.is_stable else f" {result}"
    return f"{'Relaunched' if restart else 'Launched'} {app_id}; it {_STATE_DESCRIPTIONS[status.state]}.{motion_note}"


def check_open(request: pb.OpenRequest) -> None:
    validation.validate_url(request.target)
    if request.expect_app:
        validation.validate_app_id(request.expect_app)


async def run_open(context: VerbContext, request: pb.OpenRequest) -> pb.OpenResponse:
    response = pb.OpenResponse()
    context.event.summary = context.secrets.mask(setting_names.summarize_url(request.target))

    async def open_url() -> None:
        response.app_id = await context.automation.actions.open_url(request.target, request.expect_app)

    result = await context.run_action(open_url)
    context.automation.focus.clear()
    context.record_step({"open": request.target.strip(), "expect-app": request.expect_app})
    unknown_note = "this device does not say which app is in front"
    foreground_note = f"{response.app_id} is in front" if response.app_id else unknown_note
    response.text = f"Opened {quote_masked(request.target, context.secrets)}; {foreground_note}. {result}"
    return response


def _is_location(request: pb.SettingsRequest) -> bool:
    return request.key.strip().lower() == _LOCATION


def check_settings(request: pb.SettingsRequest) -> None:
    if _is_location(request):
        if not request.value:
            remedy = "Give latitude and longitude, or `clear`."
            raise create_invalid_error("No device can read its location back.", remedy)
        setting_names.parse_location(request.value)
    elif request.value:
        setting_names.parse_setting(request.key, request.value)
    elif request.key:
        setting_names.parse_key(request.key)


async def run_settings(context: VerbContext, request: pb.SettingsRequest) -> pb.SettingsResponse:
    actions = context.automation.actions
    if _is_location(request):
        context.event.summary = _LOCATION
        await context.run_action(lambda: actions.set_location(setting_names.parse_location(request.value)))
        context.record_step({"settings": _LOCATION, "value": request.value})
        return pb.SettingsResponse(text="The location was sent; no device can read it back.")
    key = setting_names.parse_key(request.key) if request.key else ""
    current: dict[str, str] = {}
    if request.value:
        change = setting_names.parse_setting(key, request.value)
        value = setting_names.describe_settings(change)[key]
        context.event.summary = f"{key} {value}"
        if change.HasField("orientation"):
            await _record_initial_orientation(context)

        async def apply_change() -> None:
            current.update(setting_names.describe_settings(await actions.update_settings(change)))

        await context.run_action(apply_change)
        context.record_step({"settings": key, "value": value})
    else:
        current = setting_names.describe_settings(await actions.read_settings())
    if not current or (key and key not in current):
        raise SimmuxError(Reason.REASON_UNSUPPORTED, f"This device does not report {key or 'any setting'}.")
    return pb.SettingsResponse(text="\n".join(f"{name}: {current[name]}" for name in ([key] if key else current)))


async def _record_initial_orientation(context: VerbContext) -> None:
    """Prepend the current orientation to the history, so that every replay starts in the recorded orientation."""
    history = context.automation.history
    if all(step.get("settings") != "orientation" for step in history.steps):
        driver, motion = context.automation.actions.driver, context.automation.motion
        orientation = await driver.read_orientation() or await motion.read_orientation()
        if orientation and history.steps:
            history.prepend_step({"settings": "orientation", "value": get_enum_name(Orientation, orientation)})


def check_permission(request: pb.PermissionRequest) -> None:
    setting_names.parse_permission(request.name)


async def run_permission(context: VerbContext, request: pb.PermissionRequest) -> pb.PermissionResponse:
    app_id, permission_id = await context.require_app(), setting_names.parse_permission(request.name)
    action_name = get_enum_name(PermissionAction, request.action)
    name, requested_state = get_enum_name(Permission, permission_id), setting_names.parse_permission_state(action_name)
    context.event.summary = f"{action_name} {name}"
    before = await context.automation.apps.read_status(app_id)
    actual_state = await context.automation.actions.set_permission(app_id, permission_id, requested_state)
    context.record_step({"permission": action_name, "name": name})
    suffix = "." if actual_state else "; it cannot be read back."
    text = f"{name} for {app_id}: {get_enum_name(PermissionState, requested_state)}{suffix}"
    if before and before.pid and (status := await context.automation.apps.read_status(app_id)) and not status.pid:
        text += " The system stopped the app for that."
    return pb.PermissionResponse(text=text)
