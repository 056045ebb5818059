"""Sets iOS permissions with `simctl privacy`, or with serve-sim's CLI for the services that simctl rejects."""

from collections.abc import Sequence

from pydantic import BaseModel, Field, ValidationError

from simmux.enums import get_enum_name
from simmux.v1.action_pb2 import Permission, PermissionState
from simmux.v1.device_pb2 import Capability
from simmux_daemon.core.errors import create_unsupported_error
from simmux_daemon.core.process import CommandResult
from simmux_daemon.device.readback import read_until
from simmux_daemon.platforms.commands import create_command_error
from simmux_daemon.platforms.ios_simulator.simctl import Simctl, has_failed, stderr_contains

_ALLOWED = PermissionState.PERMISSION_STATE_ALLOWED
_DENIED = PermissionState.PERMISSION_STATE_DENIED
_UNDECIDED = PermissionState.PERMISSION_STATE_UNDECIDED
_UNKNOWN = PermissionState.PERMISSION_STATE_UNSPECIFIED

# locationd writes its file some time after simctl has returned.
READ_BACK_SECONDS = 5.0
# The CLI allows 30 s for each of up to two calls into the simulator.
_CLI_TIMEOUT_SECONDS = 70.0

_SUBCOMMANDS = {_ALLOWED: "grant", _DENIED: "revoke", _UNDECIDED: "reset"}
_CLI_ONLY_SERVICES = {"camera", "faceid", "notifications", "speech", "user-tracking", "homekit"}
_TCC_STATES = {0: _DENIED, 2: _ALLOWED, 3: _ALLOWED}
_LOCATION_STATES = {0: _UNDECIDED, 1: _DENIED, 2: _ALLOWED, 4: _ALLOWED}


class _Location(BaseModel):
    authorization: int = Field(0, alias="Authorization")


class _Notifications(BaseModel):
    allowed: bool = Field(alias="allowsNotifications")
    # A reset keeps the entry, with `allowed` false and this 0.
    authorization_status: int | None = Field(None, alias="authorizationStatus")


class _Listing(BaseModel):
    tcc: dict[str, int]
    location: _Location | None = None
    notifications: _Notifications | None = None


async def set_permission(
    simctl: Simctl, cli: Sequence[str], app_id: str, permission: Permission.ValueType, state: PermissionState.ValueType
) -> PermissionState.ValueType:
    service = "faceid" if permission == Permission.PERMISSION_FACE_ID else get_enum_name(Permission, permission)
    if cli and service in _CLI_ONLY_SERVICES:
        result = await _run_cli(simctl, cli, _SUBCOMMANDS[state], service, app_id)
        if result.exit_code:
            raise create_command_error("serve-sim permissions", result)
    else:
        result = await simctl.try_run("privacy", _SUBCOMMANDS[state], service, app_id)
        if has_failed(result) and stderr_contains(result, "Operation not permitted"):
            cause = f"simctl cannot change '{service}'."
            remedy = "Answer the app's own prompt instead."
            raise create_unsupported_error(Capability.CAPABILITY_PERMISSIONS, cause, remedy)
        if has_failed(result):
            raise create_command_error("simctl privacy", result)
    if not cli:
        return _UNKNOWN

    async def read_state() -> PermissionState.ValueType:
        listed = await _run_cli(simctl, cli, "list", app_id)
        try:
            return _get_listed_state(_Listing.model_validate_json(listed.stdout), service, state)
        except ValidationError:
            return _UNKNOWN

    return await read_until(read_state, lambda actual: actual in (state, _UNKNOWN), READ_BACK_SECONDS)


async def _run_cli(simctl: Simctl, cli: Sequence[str], *arguments: str) -> CommandResult:
    argv = [*cli, "permissions", *arguments, "-d", simctl.udid]
    return await simctl.runner.run(argv, timeout=_CLI_TIMEOUT_SECONDS)


def _get_listed_state(
    listing: _Listing, service: str, requested: PermissionState.ValueType
) -> PermissionState.ValueType:
    if service == "notifications":
        if listing.notifications is None or listing.notifications.authorization_status == 0:
            return _UNDECIDED
        return _ALLOWED if listing.notifications.allowed else _DENIED
    if service.startswith("location"):
        return _LOCATION_STATES.get(listing.location.authorization if listing.location else 0, _UNKNOWN)
    name = service.removesuffix("-limited")
    if name in listing.tcc:
        return _TCC_STATES.get(listing.tcc[name], _UNKNOWN)
    # The CLI may list a simctl service under another name, so a missing entry does not mean that the change failed.
    return _UNDECIDED if requested == _UNDECIDED or service in _CLI_ONLY_SERVICES else _UNKNOWN
