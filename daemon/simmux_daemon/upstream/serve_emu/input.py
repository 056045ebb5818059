"""Encodes an Android device's input as serve-emu's messages."""

from collections.abc import Callable

from simmux_daemon.transport.android_input import ANDROID_INPUT_CAPABILITIES, Action, AndroidInput, Point, Rotate
from simmux_daemon.transport.control_socket import create_input_error
from simmux_daemon.upstream.serve_emu.socket import EmuSocket, encode_message

EMU_INPUT_CAPABILITIES = ANDROID_INPUT_CAPABILITIES
_BUTTON_MESSAGE_TYPES = {3: "home", 4: "back", 26: "power", 187: "recents"}


class EmuInput(AndroidInput):
    """`rotate` rotates the device, which serve-emu cannot do. `get_video_size` returns zeros without video."""

    def __init__(self, socket: EmuSocket, rotate: Rotate, get_video_size: Callable[[], tuple[int, int]]) -> None:
        super().__init__(socket, rotate)
        self._emu_socket, self._get_video_size = socket, get_video_size

    def get_screen_size(self) -> tuple[int, int]:
        size = self._get_video_size()
        return size if size[0] else (self._emu_socket.size.width, self._emu_socket.size.height)

    def encode_touch(self, action: Action, finger: int, point: Point) -> str:
        if action == "down":
            self._check_aspect_ratio()
        # The server rounds 1.0 to the pixel just off the screen.
        max_fraction = 1 - 1 / (min(self._emu_socket.size.width, self._emu_socket.size.height) or 500)
        x, y = (min(fraction, max_fraction) for fraction in point)
        options = {"ack": False} if action == "move" else {}
        return encode_message("touch", x=x, y=y, pointerId=finger, action=action, **options)

    def encode_key(self, action: Action, keycode: int, meta_state: int) -> str:
        return encode_message("key", keycode=keycode, action=action, metaState=meta_state)

    def encode_key_press(self, keycode: int) -> str:
        message_type = _BUTTON_MESSAGE_TYPES.get(keycode)
        return encode_message(message_type) if message_type else encode_message("key", keycode=keycode)

    def encode_text(self, text: str) -> str:
        return encode_message("text", text=text)

    def _check_aspect_ratio(self) -> None:
        """serve-emu 0.0.3 does not detect a rotation, and the device then silently drops its touches."""
        (width, height), scaled_to = self._get_video_size(), self._emu_socket.size
        if not self._emu_socket.is_fork and (width - height) * (scaled_to.width - scaled_to.height) < 0:
            raise create_input_error(
                "serve-emu has not detected the device's rotation, so the device would ignore the touch.",
                "Rotate the device back, or upgrade serve-emu to 0.0.4 or later.",
            )
