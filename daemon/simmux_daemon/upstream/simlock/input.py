"""A lease's input, which uses a subset of serve-sim's messages on both platforms."""

from collections.abc import Awaitable, Callable

from simmux.v1.device_pb2 import Capability, Orientation
from simmux.v1.screen_pb2 import BUTTON_HOME, InputEvent
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.device import keycodes
from simmux_daemon.transport.control_socket import WebSocket
from simmux_daemon.transport.endpoint import Endpoint
from simmux_daemon.transport.input_sink import TextWriter, normalize_newlines
from simmux_daemon.upstream.serve_sim.input import SimInput
from simmux_daemon.upstream.serve_sim.socket import SimDialect, SimSocket
from simmux_daemon.upstream.simlock.api import SimlockApi, create_disabled_error, format_lease_route, is_route_missing

LEASE_ENDED_CLOSE = 4001

IOS_INPUT_CAPABILITIES = frozenset(
    {
        Capability.CAPABILITY_TOUCH,
        Capability.CAPABILITY_KEYBOARD,
        Capability.CAPABILITY_ROTATE,
        Capability.CAPABILITY_BUTTON_HOME,
    }
)
ANDROID_INPUT_CAPABILITIES = IOS_INPUT_CAPABILITIES | {
    Capability.CAPABILITY_BUTTON_BACK,
    Capability.CAPABILITY_BUTTON_APP_SWITCHER,
    Capability.CAPABILITY_BUTTON_LOCK,
}


class LeaseSocket(SimSocket):
    def __init__(
        self,
        api: SimlockApi,
        lease_id: str,
        capabilities: frozenset[Capability.ValueType],
        on_ended: Callable[[SimmuxError], SimmuxError],
    ) -> None:
        dialect = SimDialect(capabilities, has_admission=True, reports_rotation=False)

        async def get_dialect() -> SimDialect:
            return dialect

        super().__init__(
            Endpoint(api.url, api.token, "Simlock"), format_lease_route(lease_id, "/input"), None, get_dialect
        )
        self.api, self.lease_id, self._on_ended = api, lease_id, on_ended
        # Whether the last input was the Home button.
        self.is_at_home = False

    def report_lease_end(self, reason: str) -> SimmuxError:
        return self._on_ended(self.api.create_lease_ended_error(reason))

    async def connect(self) -> WebSocket:
        try:
            return await super().connect()
        except SimmuxError as error:
            if "status" in error.metadata:
                await self._raise_upgrade_error()
            raise

    async def _raise_upgrade_error(self) -> None:
        """Raise the specific error. A rejected upgrade has no readable body, but a plain GET of the route has one."""
        try:
            await self.api.request("GET", format_lease_route(self.lease_id, "/input"))
        except SimmuxError as error:
            if is_route_missing(error):
                raise create_disabled_error("Input", "input") from None
            if error.metadata.get("status") != "426":
                raise
        await self.api.get_lease(self.lease_id)

    def create_close_error(self, code: int, reason: str) -> SimmuxError:
        return self.report_lease_end(reason) if code == LEASE_ENDED_CLOSE else super().create_close_error(code, reason)


class LeaseInput(SimInput):
    """Rotation and untypeable text use `rotate` and `type_text`, because the socket silently drops them."""

    def __init__(
        self, socket: LeaseSocket, rotate: Callable[[Orientation.ValueType], Awaitable[None]], type_text: TextWriter
    ) -> None:
        super().__init__(socket)
        self._lease_socket, self._rotate_by_driver, self._type_by_driver = socket, rotate, type_text

    async def send_event(self, event: InputEvent) -> None:
        text = normalize_newlines(event.text)
        if not event.pause_ms:
            self._lease_socket.is_at_home = event.button == BUTTON_HOME
        if event.rotate:
            await self._socket.confirm_delivery()
            await self._rotate_by_driver(event.rotate)
        elif text and (keycodes.find_untypeable_characters(text) or self._socket.config.keyboard_unavailable):
            await self._socket.confirm_delivery()
            await self._type_by_driver(text)
        else:
            await super().send_event(event)
