"""Android's on-screen keyboard, and the input methods for text that key events cannot represent."""

import asyncio
import base64
import re

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.platforms.android.adb import Adb, has_failed

_ESCAPE, _PASTE = "111", "279"
_CLIPBOARD_GET = ("cmd", "clipboard", "get", "text")
_HIDE_ATTEMPTS = 2
_HIDE_CHECKS = 3
_HIDE_POLL_SECONDS = 0.12
# Android does not signal when a newly selected keyboard has connected to the field.
_KEYBOARD_START_SECONDS = 0.4
# Well below the size limits of one shell argument and of one Binder transaction.
_BROADCAST_CHARACTERS = 8000
# Android versions print different subsets of these keys, which are listed in order of reliability.
_VISIBILITY_KEYS = ("mWindowVisible", "mDecorViewVisible", "mInShowWindow", "mInputShown", "mIsInputViewShown")

_AGENT_DEVICE = "com.callstack.agentdevice.imehelper"
_UIAUTOMATOR = "com.github.uiautomator/.AdbKeyboard"
# The keyboards that test tools install, each with the broadcast arguments that precede the base64 text.
_HELPER_KEYBOARDS = {
    f"{_AGENT_DEVICE}/.TestInputMethodService": (
        *("-p", _AGENT_DEVICE, "-a", f"{_AGENT_DEVICE}.ACTION_INPUT_TEXT_B64"),
        *("--es", "protocol", "android-ime-helper-v1", "--es", "text"),
    ),
    _UIAUTOMATOR: ("-a", "ADB_KEYBOARD_INPUT_TEXT", "--es", "text"),
}


async def is_keyboard_visible(adb: Adb) -> bool | None:
    dump = await adb.run_shell("dumpsys", "input_method")
    for key in _VISIBILITY_KEYS:
        if values := re.findall(rf"\b{key}=(true|false)", dump):
            return bool(values[-1] == "true")
    if values := re.findall(r"\bmImeWindowVis=0x([0-9a-fA-F]+)", dump):
        return bool(int(values[-1], 16) & 1)
    return None


async def hide_keyboard(adb: Adb) -> None:
    is_visible = await is_keyboard_visible(adb)
    if is_visible is None:
        remedy = "Tap outside the field instead."
        raise create_action_error("This Android does not report whether its keyboard is visible.", remedy)
    if not is_visible:
        return
    for _ in range(_HIDE_ATTEMPTS):
        # Back would work with more keyboards, but it navigates if the keyboard has just closed.
        await adb.run_shell("input", "keyevent", _ESCAPE)
        for _ in range(_HIDE_CHECKS):
            await asyncio.sleep(_HIDE_POLL_SECONDS)
            if not await is_keyboard_visible(adb):
                return
    remedy = "Tap its own hide key, or outside the field."
    raise create_action_error("The keyboard ignores Escape, and is still visible.", remedy)


async def can_type_any_text(adb: Adb) -> bool:
    return bool(await _find_helper_keyboard(adb)) or not has_failed(await adb.try_shell(*_CLIPBOARD_GET))


async def type_text(adb: Adb, text: str) -> None:
    if helper := await _find_helper_keyboard(adb):
        await _type_with_keyboard(adb, helper, text)
    elif await _try_set_clipboard(adb, text):
        await adb.run_shell("input", "keyevent", _PASTE)
    else:
        message = "This Android has no way to type characters beyond a US keyboard's, so nothing was typed."
        remedy = "Install agent-device's or uiautomator2's keyboard APK with `simmux app install`, and try again."
        raise SimmuxError(Reason.REASON_TEXT_UNSUPPORTED, message, remedy)


async def read_clipboard(adb: Adb) -> str:
    return (await adb.try_shell(*_CLIPBOARD_GET)).text.removesuffix("\n")


async def write_clipboard(adb: Adb, text: str) -> None:
    await adb.try_shell_via_stdin("cmd", "clipboard", "set", "text", text)


async def _try_set_clipboard(adb: Adb, text: str) -> bool:
    """Verify by reading back: most builds lack the clipboard command, and some print no error."""
    await write_clipboard(adb, text)
    return await read_clipboard(adb) == text


async def _find_helper_keyboard(adb: Adb) -> str | None:
    installed = (await adb.run_shell("ime", "list", "-a", "-s")).split()
    return next((keyboard for keyboard in _HELPER_KEYBOARDS if keyboard in installed), None)


async def _type_with_keyboard(adb: Adb, helper: str, text: str) -> None:
    default_keyboard = await adb.run_shell("settings", "get", "secure", "default_input_method")
    if default_keyboard == helper:
        await _broadcast_text(adb, helper, text)
        return
    await adb.run_shell("ime", "enable", helper)
    try:
        await adb.run_shell("ime", "set", helper)
        await asyncio.sleep(_KEYBOARD_START_SECONDS)
        await _broadcast_text(adb, helper, text)
    finally:
        # Restore the keyboard: the helper displays no keys, so a user could not type with it.
        restore = ("set", default_keyboard) if "/" in default_keyboard else ("disable", helper)
        await asyncio.shield(adb.run_shell("ime", *restore))


async def _broadcast_text(adb: Adb, keyboard: str, text: str) -> None:
    for start in range(0, len(text), _BROADCAST_CHARACTERS):
        encoded = base64.b64encode(text[start : start + _BROADCAST_CHARACTERS].encode()).decode()
        result = await adb.try_shell_via_stdin("am", "broadcast", *_HELPER_KEYBOARDS[keyboard], encoded)
        # A broadcast without a receiver also completes. Only uiautomator's keyboard acknowledges one.
        is_ignored = keyboard == _UIAUTOMATOR and "result=-1" not in result.text
        if has_failed(result) or is_ignored:
            remedy = "Check that a text field has the focus."
            raise create_action_error(f"The keyboard {keyboard} did not accept the text.", remedy)
