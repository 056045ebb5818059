"""Android's settings and orientation."""

import math
import re

from simmux.v1.action_pb2 import Appearance, Settings, TextSize
from simmux.v1.device_pb2 import Orientation
from simmux_daemon.core.tasks import run_all
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.platforms.android.adb import Adb
from simmux_daemon.platforms.commands import read_merged_settings

_FONT_SCALES = dict(
    zip(TextSize.values()[1:], (0.8, 0.85, 0.95, 1.0, 1.15, 1.3, 1.5, 1.8, 2.0, 2.35, 2.75, 3.1), strict=True)
)
_NIGHT_MODES = {"no": Appearance.APPEARANCE_LIGHT, "yes": Appearance.APPEARANCE_DARK}
# Android views use the first scale, and React Native reads the second.
_ANIMATION_SCALES = ("animator_duration_scale", "transition_animation_scale", "window_animation_scale")
# The acceleration sensor's value for each orientation, in the order of Android's rotation indexes.
_GRAVITY = {
    Orientation.ORIENTATION_PORTRAIT: "0:9.81:0",
    Orientation.ORIENTATION_LANDSCAPE_LEFT: "9.81:0:0",
    Orientation.ORIENTATION_PORTRAIT_UPSIDE_DOWN: "0:-9.81:0",
    Orientation.ORIENTATION_LANDSCAPE_RIGHT: "-9.81:0:0",
}
_ACCELERATION = re.compile(r"acceleration = (-?\d+(?:\.\d+)?(?:e-\d+)?):(-?\d+(?:\.\d+)?(?:e-\d+)?):")
_ROTATION = re.compile(r"\b(?:mRotation|mCurrentRotation)=(?:ROTATION_)?(90|180|270|[0-3])\b")


async def read_settings(adb: Adb) -> Settings:
    readers = (_read_appearance, _read_text_size, _read_reduce_motion, _read_network)
    return await read_merged_settings(*(read(adb) for read in readers))


async def write_settings(adb: Adb, change: Settings) -> None:
    if change.HasField("appearance"):
        night_mode = "yes" if change.appearance == Appearance.APPEARANCE_DARK else "no"
        await adb.run_shell("cmd", "uimode", "night", night_mode)
    if change.HasField("text_size"):
        await adb.run_shell("settings", "put", "system", "font_scale", str(_FONT_SCALES[change.text_size]))
    if change.HasField("reduce_motion"):
        scale = "0" if change.reduce_motion else "1"
        await run_all(*(adb.run_shell("settings", "put", "global", key, scale) for key in _ANIMATION_SCALES))
    if change.HasField("network"):
        subcommand = "enable" if change.network else "disable"
        # A device may lack either radio, so errors are ignored and the read-back verifies the result.
        await run_all(adb.try_shell("svc", "wifi", subcommand), adb.try_shell("svc", "data", subcommand))


async def set_orientation(adb: Adb, orientation: Orientation.ValueType) -> None:
    if not adb.is_emulator:
        await _set_user_rotation(adb, "lock", str(list(_GRAVITY).index(orientation)))
        return
    # On an emulator, a rotation lock would rotate the windows but not the captured display.
    await _set_user_rotation(adb, "free")
    await adb.run_console("sensor", "set", "acceleration", _GRAVITY[orientation])


async def read_rotation_policy(adb: Adb) -> tuple[bool, int]:
    """Return whether auto-rotation is on, and the rotation index that applies while it is off."""
    keys = ("accelerometer_rotation", "user_rotation")
    is_automatic, rotation_index = await run_all(*(_read_number_setting(adb, "system", key, 0) for key in keys))
    return bool(is_automatic), int(rotation_index) % 4


async def write_rotation_policy(adb: Adb, is_automatic: bool, rotation_index: int) -> None:
    await _set_user_rotation(adb, "lock", str(rotation_index))
    if is_automatic:
        await _set_user_rotation(adb, "free")


async def _set_user_rotation(adb: Adb, mode: str, *rotation_index: str) -> None:
    api_level = await adb.run_shell("getprop", "ro.build.version.sdk")
    if not api_level.isdecimal() or int(api_level) >= 31:
        await adb.run_shell("cmd", "window", "user-rotation", mode, *rotation_index)
    elif int(api_level) >= 29:
        await adb.run_shell("cmd", "window", "set-user-rotation", mode, *rotation_index)
    elif rotation_index:
        await adb.run_shell("settings", "put", "system", "user_rotation", *rotation_index)
    await adb.run_shell("settings", "put", "system", "accelerometer_rotation", "1" if mode == "free" else "0")


async def read_panel_offset(adb: Adb) -> int:
    """Return the clockwise degrees that rotate the display's coordinates to those of the emulator's panel."""
    sensor = await adb.run_console("sensor", "get", "acceleration")
    display = await read_orientation(adb)
    if not (vector := _ACCELERATION.search(sensor)) or display not in _GRAVITY:
        raise create_action_error("The emulator did not report its acceleration sensor or its display rotation.")
    x, y = map(float, vector.groups())
    panel_index = [y, x, -y, -x].index(max(abs(x), abs(y)))
    return (list(_GRAVITY).index(display) - panel_index) % 4 * 90


async def read_orientation(adb: Adb) -> Orientation.ValueType:
    displays = await adb.run_shell("dumpsys", "window", "displays")
    main_display = displays.partition("Display: mDisplayId=0")[2].partition("Display: mDisplayId=")[0]
    if not (found := _ROTATION.search(main_display)):
        return Orientation.ORIENTATION_UNSPECIFIED
    rotation = int(found[1])
    return list(_GRAVITY)[rotation // 90 or rotation]


async def _read_number_setting(adb: Adb, namespace: str, key: str, default: float) -> float:
    try:
        number = float(await adb.run_shell("settings", "get", namespace, key))
    except ValueError:
        return default
    return number if math.isfinite(number) else default


async def _read_appearance(adb: Adb) -> Settings:
    mode = await adb.run_shell("cmd", "uimode", "night")
    return Settings(appearance=_NIGHT_MODES.get(mode.removeprefix("Night mode: ")))


async def _read_text_size(adb: Adb) -> Settings:
    scale = await _read_number_setting(adb, "system", "font_scale", default=1)
    return Settings(text_size=min(_FONT_SCALES, key=lambda size: abs(_FONT_SCALES[size] - scale)))


async def _read_reduce_motion(adb: Adb) -> Settings:
    scales = await run_all(*(_read_number_setting(adb, "global", key, default=1) for key in _ANIMATION_SCALES[:2]))
    return Settings(reduce_motion=not any(scales))


async def _read_network(adb: Adb) -> Settings:
    keys = ("wifi_on", "mobile_data")
    wifi, data = await run_all(*(_read_number_setting(adb, "global", key, default=0) for key in keys))
    # `wifi_on` is 2 if Wi-Fi is enabled in airplane mode, and 3 if airplane mode disabled it.
    return Settings(network=wifi in (1, 2) or data == 1)
