"""Android's runtime permissions."""

import re
from dataclasses import dataclass

from simmux.enums import get_enum_name
from simmux.v1.action_pb2 import Permission, PermissionState
from simmux.v1.device_pb2 import Capability
from simmux_daemon.core.errors import create_unsupported_error
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.platforms.android.adb import Adb, has_failed

_PREFIX = "android.permission."
_FOREGROUND_LOCATION = ("ACCESS_COARSE_LOCATION", "ACCESS_FINE_LOCATION")
_BACKGROUND_LOCATION = "ACCESS_BACKGROUND_LOCATION"
# Android 13 replaced it with the READ_MEDIA permissions, and apps declare both.
_LEGACY_STORAGE = "READ_EXTERNAL_STORAGE"
_GROUPS = {
    Permission.PERMISSION_CAMERA: ("CAMERA",),
    Permission.PERMISSION_MICROPHONE: ("RECORD_AUDIO",),
    Permission.PERMISSION_PHOTOS: ("READ_MEDIA_IMAGES", "READ_MEDIA_VIDEO", _LEGACY_STORAGE),
    Permission.PERMISSION_MEDIA_LIBRARY: ("READ_MEDIA_AUDIO", _LEGACY_STORAGE),
    Permission.PERMISSION_CONTACTS: ("READ_CONTACTS", "WRITE_CONTACTS"),
    Permission.PERMISSION_CALENDAR: ("READ_CALENDAR", "WRITE_CALENDAR"),
    Permission.PERMISSION_LOCATION: _FOREGROUND_LOCATION,
    Permission.PERMISSION_LOCATION_ALWAYS: (*_FOREGROUND_LOCATION, _BACKGROUND_LOCATION),
    Permission.PERMISSION_NOTIFICATIONS: ("POST_NOTIFICATIONS",),
    Permission.PERMISSION_MOTION: ("ACTIVITY_RECOGNITION",),
}
_GRANT = re.compile(r"android\.permission\.(\w+): granted=(true|false)(.*)")
_USER = re.compile(r"^\s*User \d+:", re.MULTILINE)


@dataclass(frozen=True)
class _Grant:
    is_granted: bool = False
    is_user_set: bool = False


async def set_permission(
    adb: Adb, app_id: str, permission: Permission.ValueType, state: PermissionState.ValueType
) -> PermissionState.ValueType:
    if permission not in _GROUPS:
        cause = f"Android has no '{get_enum_name(Permission, permission)}'."
        raise create_unsupported_error(Capability.CAPABILITY_PERMISSIONS, cause)
    names = _find_declared_permissions(await adb.run_shell("dumpsys", "package", app_id), app_id, permission)
    supports_flags = True
    for name in names:
        target = (app_id, _PREFIX + name)
        if state == PermissionState.PERMISSION_STATE_ALLOWED:
            await adb.run_shell("pm", "grant", *target)
            continue
        await adb.run_shell("pm", "revoke", *target)
        # These flags control whether the app may prompt again. Older Android versions cannot change them.
        flag_action = "set" if state == PermissionState.PERMISSION_STATE_DENIED else "clear"
        flags_result = await adb.try_shell("pm", f"{flag_action}-permission-flags", *target, "user-set", "user-fixed")
        supports_flags &= not has_failed(flags_result)

    grants = _parse_runtime_grants(await adb.run_shell("dumpsys", "package", app_id))
    actual = [grants.get(name, _Grant()) for name in names]
    is_allowing = state == PermissionState.PERMISSION_STATE_ALLOWED
    if (all if is_allowing else any)(grant.is_granted for grant in actual):
        return PermissionState.PERMISSION_STATE_ALLOWED
    if any(grant.is_user_set for grant in actual):
        return PermissionState.PERMISSION_STATE_DENIED
    return PermissionState.PERMISSION_STATE_UNDECIDED if supports_flags else state


def _find_declared_permissions(dump: str, app_id: str, permission: Permission.ValueType) -> list[str]:
    group = _GROUPS[permission]
    listed = _parse_runtime_grants(dump)
    # Older Android versions list a runtime permission only after the user has granted or denied it.
    requested = set(re.findall(r"android\.permission\.(\w+)", dump))
    names = [name for name in group if name in requested]
    if _LEGACY_STORAGE in names:
        names = [name for name in names if name in listed and name != _LEGACY_STORAGE] or [_LEGACY_STORAGE]
    required = (_BACKGROUND_LOCATION,) if _BACKGROUND_LOCATION in group else group
    if not set(required) & set(names):
        raise create_action_error(
            f"{app_id} does not declare {' or '.join(_PREFIX + name for name in required)}.",
            "Add it to AndroidManifest.xml and install the app again.",
        )
    return names


def _parse_runtime_grants(dump: str) -> dict[str, _Grant]:
    # The block repeats for each user, and `pm` acts on the first.
    block = _USER.split(dump.partition("runtime permissions:")[2], 1)[0]
    return {
        name: _Grant(is_granted == "true", "USER_SET" in flags or "USER_FIXED" in flags)
        for name, is_granted, flags in _GRANT.findall(block)
    }
