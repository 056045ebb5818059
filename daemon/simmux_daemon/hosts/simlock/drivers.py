"""The simctl and adb drivers over Simlock's `exec`, with agent-device for operations that need file access."""

import re
from pathlib import Path

from simmux.v1.device_pb2 import Capability, Orientation
from simmux_daemon.core.errors import Reason, SimmuxError, create_unsupported_error
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.device.interfaces import CommandRunner
from simmux_daemon.media import orientation as orientations
from simmux_daemon.platforms.android.adb_cli import CliAdb
from simmux_daemon.platforms.android.driver import AdbDriver
from simmux_daemon.platforms.ios_simulator.driver import SimctlDriver
from simmux_daemon.upstream.agent_device.driver import AgentDeviceDriver
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession
from simmux_daemon.upstream.simlock.api import format_lease_route
from simmux_daemon.upstream.simlock.input import LeaseSocket

HOME_SCREEN = "com.apple.springboard"
ROTATE_SECONDS = 30.0
_BACKGROUND_STATES = ("notRunning", "runningBackground", "runningBackgroundSuspended")


class LeasedEmulator(AdbDriver):
    def __init__(self, runner: CommandRunner, session: AgentDeviceSession) -> None:
        super().__init__(CliAdb(runner, session.target), has_file_access=False)
        self.capabilities |= {Capability.CAPABILITY_INSTALL}
        self._session = session

    async def install_app(self, path: Path, app_id: str) -> None:
        await self._session.install_app(path, app_id)

    async def type_text(self, text: str) -> None:
        await self._session.type_text(text)


class LeasedSimulator(SimctlDriver):
    def __init__(self, runner: CommandRunner, session: AgentDeviceSession, socket: LeaseSocket) -> None:
        super().__init__(runner, session.target, has_file_access=False)
        self.capabilities |= {Capability.CAPABILITY_INSTALL}
        self._session, self._socket = session, socket
        self._agent_device = AgentDeviceDriver(session)

    async def bind_foreground_app(self) -> None:
        """Bind the session to the foreground app, since agent-device activates the bound app for each command."""
        app_id, state = await self._session.get_bound_app()
        if app_id and state not in _BACKGROUND_STATES:
            return
        if self._socket.is_at_home:
            foreground_app = HOME_SCREEN
        elif not app_id:
            foreground_app = await self._find_running_app()
        else:
            is_home = state == "notRunning" and await self._find_running_app() == HOME_SCREEN
            foreground_app = HOME_SCREEN if is_home else ""
        if not foreground_app:
            raise create_action_error(
                "Simlock cannot determine the foreground app, which agent-device requires.",
                "Name it with `app launch`, or go to the home screen with `key home`.",
            )
        await self._session.launch_app(foreground_app)

    async def launch_app(self, app_id: str) -> int | None:
        self._socket.is_at_home = False
        pid = await super().launch_app(app_id)
        await self._session.launch_app(app_id)
        return pid

    async def open_url(self, url: str, expect_app: str = "") -> None:
        self._socket.is_at_home = False
        await super().open_url(url, expect_app)
        # An http URL may have opened Safari. Any other is assumed to have opened the only running user app.
        if url.lower().startswith("http") or (await self._session.get_bound_app())[0] != HOME_SCREEN:
            return
        if (app_id := await self._find_running_app()) not in ("", HOME_SCREEN):
            await self._session.launch_app(app_id)

    async def install_app(self, path: Path, app_id: str) -> None:
        await self._session.install_app(path, app_id)

    async def clear_data(self, app_id: str) -> None:
        await self._agent_device.clear_data(app_id)

    async def type_text(self, text: str) -> None:
        await self.bind_foreground_app()
        await self._session.type_text(text)

    async def hide_keyboard(self) -> None:
        await self.bind_foreground_app()
        await self._agent_device.hide_keyboard()

    async def set_orientation(self, orientation: Orientation.ValueType) -> None:
        socket, body = self._socket, {"orientation": orientations.NAMES[orientation]}
        try:
            await socket.api.request("POST", format_lease_route(socket.lease_id, "/rotate"), body, ROTATE_SECONDS)
        except SimmuxError as error:
            if error.reason == Reason.REASON_HOST_REFUSED and error.metadata["status"] in ("404", "422"):
                remedy = "A newer Simlock may support rotation."
                raise create_unsupported_error(Capability.CAPABILITY_ROTATE, error.message, remedy) from None
            raise
        socket.set_orientation(orientation)

    async def _find_running_app(self) -> str:
        """Return the only running user app. If there is none, the home screen; if several, an empty string."""
        jobs = await self.simctl.run("spawn", "launchctl", "list")
        running = set(re.findall(r"^\d+\t\S+\tUIKitApplication:(?!com\.apple\.)([\w.-]+)\[", jobs, re.MULTILINE))
        return "" if len(running) > 1 else next(iter(running), HOME_SCREEN)
