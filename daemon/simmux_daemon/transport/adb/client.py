"""The adb server's own services."""

from collections.abc import AsyncGenerator

from simmux_daemon.core.errors import create_invalid_error
from simmux_daemon.core.tasks import enforce_timeout
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.connection import REPLY_TIMEOUT_SECONDS, connect
from simmux_daemon.transport.adb.device import AdbDevice
from simmux_daemon.transport.adb.protocol import TrackedDevice, parse_device_list


class AdbClient:
    def __init__(self, address: AdbAddress) -> None:
        self.address = address

    def get_device(self, serial: str) -> AdbDevice:
        if not serial:
            # With an empty serial, the server would select a device by itself.
            raise create_invalid_error("An adb serial cannot be empty.")
        return AdbDevice(self.address, serial)

    async def track_devices(self) -> AsyncGenerator[list[TrackedDevice]]:
        """Yield all devices now and after each change. Raise SimmuxError when the server closes the connection."""
        async with connect(self.address) as connection:
            await connection.send_request("host:track-devices-l")
            while True:
                yield parse_device_list(await connection.read_string())

    async def list_devices(self) -> list[TrackedDevice]:
        return parse_device_list(await self._query("host:devices-l"))

    async def _query(self, request: str) -> str:
        async with enforce_timeout(REPLY_TIMEOUT_SECONDS, "The adb server"), connect(self.address) as connection:
            await connection.send_request(request)
            return await connection.read_string()
