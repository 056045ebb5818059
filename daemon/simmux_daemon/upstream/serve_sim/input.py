"""Converts input events for an iOS simulator to serve-sim's messages."""

import asyncio

from simmux.v1.device_pb2 import Capability, Orientation
from simmux.v1.screen_pb2 import Button, Edge, InputEvent, Scroll, Touch, TouchPhase
from simmux_daemon.core.errors import create_unsupported_error
from simmux_daemon.device import keycodes
from simmux_daemon.device.interfaces import BUTTON_CAPABILITIES
from simmux_daemon.media import orientation
from simmux_daemon.transport.control_socket import create_input_error
from simmux_daemon.transport.input_sink import (
    SocketInput,
    TextWriter,
    create_touch_released_error,
    create_unsupported_text_error,
    normalize_newlines,
)
from simmux_daemon.upstream.serve_sim import socket as tags
from simmux_daemon.upstream.serve_sim.socket import SimSocket, encode_message

# iOS merges key events that arrive together.
KEY_GAP_SECONDS = 0.004
ROTATION_SECONDS = 5.0
PASTE_SECONDS = 150.0
# The fork closes a socket that has 1024 queued messages.
_CHARACTERS_BETWEEN_BARRIERS = 100

_BUTTONS: dict[Button.ValueType, dict[str, object]] = {
    Button.BUTTON_HOME: {"button": "home"},
    Button.BUTTON_BACK: {"button": "back"},
    Button.BUTTON_APP_SWITCHER: {"button": "app_switcher"},
    Button.BUTTON_LOCK: {"button": "lock"},
    Button.BUTTON_SIRI: {"button": "siri"},
    Button.BUTTON_VOLUME_UP: {"button": "volume-up", "page": 12, "usage": 233, "phase": "press"},
    Button.BUTTON_VOLUME_DOWN: {"button": "volume-down", "page": 12, "usage": 234, "phase": "press"},
}
_PHASES = {TouchPhase.TOUCH_PHASE_DOWN: "begin", TouchPhase.TOUCH_PHASE_MOVE: "move", TouchPhase.TOUCH_PHASE_UP: "end"}
_TOUCH_KEY = "touch"


class SimInput(SocketInput):
    """`write_clipboard` enables any text on a server without a paste message, by sending Command-V."""

    def __init__(self, socket: SimSocket, write_clipboard: TextWriter | None = None) -> None:
        super().__init__(socket)
        self._socket = socket
        self._write_clipboard = write_clipboard
        # Framebuffer positions, in the order in which the fingers were pressed.
        self._fingers: dict[int, tuple[float, float]] = {}
        # Both fingers are released together, so these are released although the client still has them down.
        self._released_early: set[int] = set()
        self._edge: Edge.ValueType = Edge.EDGE_UNSPECIFIED

    async def send_event(self, event: InputEvent) -> None:
        if self._socket.config.input_unavailable:
            raise create_input_error("The simulator cannot accept input.", "Shut the device down and boot it again.")
        match event.WhichOneof("event"):
            case "touch":
                await self._send_touch(event.touch)
            case "scroll":
                await self._send_scroll(event.scroll)
            case "key":
                self._require_keyboard()
                await self._send_key(event.key.usage, event.key.down)
            case "button":
                await self._press_button(event.button)
            case "rotate":
                await self._rotate_device(event.rotate)
            case "text":
                await self._type_text(normalize_newlines(event.text))

    def _require_capability(self, capability: Capability.ValueType) -> None:
        if capability not in self._socket.dialect.capabilities:
            raise create_unsupported_error(capability)

    def _require_keyboard(self) -> None:
        self._require_capability(Capability.CAPABILITY_KEYBOARD)
        if self._socket.config.keyboard_unavailable:
            raise create_unsupported_error(
                Capability.CAPABILITY_KEYBOARD, "its host cannot send keys to this version of iOS."
            )

    async def _send_touch(self, touch: Touch) -> None:
        socket, fingers = self._socket, self._fingers
        if _TOUCH_KEY not in socket.pressed:
            fingers.clear()
        if touch.phase == TouchPhase.TOUCH_PHASE_DOWN:
            self._begin_touch(touch)
        elif touch.finger not in fingers:
            if touch.phase == TouchPhase.TOUCH_PHASE_UP:
                self._released_early.discard(touch.finger)
            elif touch.finger not in self._released_early:
                raise create_touch_released_error()
            return
        fingers[touch.finger] = orientation.to_framebuffer_point(touch.x, touch.y, socket.rotation_degrees)
        # Add a second finger without an "end" for the first, which would be a tap. iOS treats "begin" as a move too.
        message = self._encode_touch(_PHASES[touch.phase])
        if touch.phase == TouchPhase.TOUCH_PHASE_UP:
            await socket.send(message)
            self._released_early = set(fingers) - {touch.finger}
            socket.pressed.pop(_TOUCH_KEY, None)
        else:
            socket.pressed[_TOUCH_KEY] = self._encode_touch("end")
            await socket.send(message)

    def _begin_touch(self, touch: Touch) -> None:
        others = len(self._fingers.keys() - {touch.finger})
        if others:
            self._require_capability(Capability.CAPABILITY_MULTI_TOUCH)
        if others > 1:
            raise create_unsupported_error(
                Capability.CAPABILITY_MULTI_TOUCH, "an iOS simulator supports at most two fingers."
            )
        if touch.edge:
            self._require_capability(Capability.CAPABILITY_EDGE_GESTURES)
        self._edge = orientation.to_framebuffer_edge(touch.edge, self._socket.rotation_degrees)
        self._released_early.discard(touch.finger)

    def _encode_touch(self, phase: str) -> bytes:
        (x, y), *others = self._fingers.values()
        if others:
            return encode_message(tags.TWO_FINGERS, type=phase, x1=x, y1=y, x2=others[0][0], y2=others[0][1])
        return encode_message(tags.TOUCH, type=phase, x=x, y=y, **({"edge": self._edge} if self._edge else {}))

    async def _send_scroll(self, scroll: Scroll) -> None:
        x, y = orientation.to_framebuffer_point(scroll.x, scroll.y, self._socket.rotation_degrees)
        dx, dy = orientation.to_framebuffer_vector(scroll.dx, scroll.dy, self._socket.rotation_degrees)
        await self._socket.send(encode_message(tags.SCROLL, dx=dx, dy=dy, x=x, y=y))

    async def _send_key(self, usage: int, down: bool, **character: object) -> None:
        socket = self._socket
        release = encode_message(tags.KEY, type="up", usage=usage)
        if down:
            self.require_open()
            socket.pressed[usage] = release
            await socket.send(encode_message(tags.KEY, type="down", usage=usage, **character))
        else:
            await socket.send(release)
            socket.pressed.pop(usage, None)
        await asyncio.sleep(KEY_GAP_SECONDS)

    async def _press_chord(self, *usages: int, **character: object) -> None:
        """Press the keys in order and release them in reverse order, even when cancelled."""
        try:
            for usage in usages:
                await self._send_key(usage, True, **(character if usage == usages[-1] else {}))
            # Also inside the `try`, because a cancellation may occur between two releases.
            await self._release_keys(usages)
        finally:
            await self._release_keys(usages)

    async def _release_keys(self, usages: tuple[int, ...]) -> None:
        for usage in reversed(usages):
            if usage in self._socket.pressed:
                await self._send_key(usage, False)

    async def _wait_for_queued_input(self) -> None:
        """The fork handles buttons and rotation immediately, ahead of its queued touches and keys."""
        if self._socket.dialect.is_fork or self._socket.acknowledges:
            await self._socket.confirm_delivery()

    async def _press_button(self, button: Button.ValueType) -> None:
        self._require_capability(BUTTON_CAPABILITIES[button])
        await self._wait_for_queued_input()
        await self._socket.send(encode_message(tags.BUTTON, **_BUTTONS[button]))

    async def _rotate_device(self, requested: Orientation.ValueType) -> None:
        socket = self._socket
        self._require_capability(Capability.CAPABILITY_ROTATE)
        await self._wait_for_queued_input()
        await socket.send(encode_message(tags.ROTATE, orientation=orientation.NAMES[requested]))
        if not socket.dialect.reports_rotation:
            socket.set_orientation(requested)
        try:
            async with asyncio.timeout(ROTATION_SECONDS):
                await socket.wait_until(lambda: socket.orientation == requested)
        except TimeoutError:
            raise create_input_error(
                "The simulator did not rotate.", "The foreground app may not allow that orientation."
            ) from None

    async def _type_text(self, text: str) -> None:
        if keycodes.find_untypeable_characters(text):
            await self._paste_text(text)
            return
        self._require_keyboard()
        for count, character in enumerate(text, 1):
            usage, shift = keycodes.US_LAYOUT[character]
            # With the hardware keyboard off, the fork types `key` on the software keyboard.
            has_key_fields = self._socket.dialect.is_fork and character >= " "
            key_fields = {"key": character, "shifted": shift} if has_key_fields else {}
            await self._press_chord(*([keycodes.SHIFT] if shift else []), usage, **key_fields)
            if count % _CHARACTERS_BETWEEN_BARRIERS == 0:
                await self._socket.confirm_delivery()

    async def _paste_text(self, text: str) -> None:
        socket = self._socket
        if socket.dialect.has_paste:
            async with socket.drop_on_timeout(PASTE_SECONDS):
                if failure := await socket.send_request(tags.PASTE, text=text):
                    raise failure
        elif self._write_clipboard:
            self._require_keyboard()
            # An earlier Command-V must have read the clipboard before it changes.
            await socket.confirm_delivery()
            await self._write_clipboard(text)
            await self._press_chord(keycodes.COMMAND, keycodes.V)
        else:
            raise create_unsupported_text_error(text)
