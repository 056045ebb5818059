"""The iOS settings: three through `simctl ui`, and the rest through serve-sim's tool inside the simulator."""

import json

from simmux.v1.action_pb2 import Settings
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.device.setting_names import create_settings, format_setting
from simmux_daemon.platforms.commands import read_merged_settings
from simmux_daemon.platforms.ios_simulator.simctl import Simctl

# Both tools use the value names of `format_setting`, except for `increase_contrast`.
_UI_OPTIONS = {"appearance": "appearance", "text_size": "content_size", "increase_contrast": "increase_contrast"}
_UI_TOGGLE = {"on": "enabled", "off": "disabled"}
_AX_KEYS = {
    "reduce_motion": "reduce-motion",
    "reduce_transparency": "reduce-transparency",
    "show_borders": "show-borders",
    "voice_over": "voiceover",
    "color_filter": "color-filter",
    "liquid_glass": "liquid-glass",
}


async def read_settings(simctl: Simctl, ax_tool: str | None) -> Settings:
    reads = [_read_ui_setting(simctl, field) for field in _UI_OPTIONS]
    return await read_merged_settings(*reads, *([_read_ax_settings(simctl, ax_tool)] if ax_tool else []))


async def write_settings(simctl: Simctl, ax_tool: str | None, change: Settings) -> None:
    for field, _ in change.ListFields():
        value = format_setting(change, field.name)
        if field.name in _UI_OPTIONS:
            await simctl.run("ui", _UI_OPTIONS[field.name], _UI_TOGGLE.get(value, value))
        elif ax_tool:
            remedy = "This version of iOS may not have that setting."
            await simctl.run("spawn", ax_tool, "set", _AX_KEYS[field.name], value, remedy=remedy)


async def _read_ui_setting(simctl: Simctl, field: str) -> Settings:
    # simctl can print `unsupported` or `unknown`, which leaves the field unset.
    return create_settings(field, await simctl.run("ui", _UI_OPTIONS[field]))


async def _read_ax_settings(simctl: Simctl, ax_tool: str) -> Settings:
    try:
        status = dict(json.loads(await simctl.run("spawn", ax_tool, "status")))
    except ValueError, TypeError, RecursionError:
        raise create_action_error("serve-sim's accessibility tool printed no status.") from None
    settings = Settings()
    for field, key in _AX_KEYS.items():
        settings.MergeFrom(create_settings(field, str(status.get(key))))
    return settings
