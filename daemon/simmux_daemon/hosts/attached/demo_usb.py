"""The demo's USB phones, which use the direct Android path through the demo's own adb server."""

from pathlib import Path

from simmux.v1.device_pb2 import Capability, Device, DeviceState, Platform
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.android import backend
from simmux_daemon.hosts.android.rotation import RotationBackup
from simmux_daemon.hosts.android.settings import SCRCPY_VERSION
from simmux_daemon.platforms.android.adb_socket import SocketAdb
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.upstream.scrcpy.server import ScrcpyServer


async def _load_server() -> ScrcpyServer:
    """The demo runs its own scrcpy server for any jar."""
    return ScrcpyServer(SCRCPY_VERSION, b"demo")


class UsbPhones:
    """`server_address` has the syntax of ADB_SERVER_SOCKET. The phones are connected for as long as the demo runs."""

    def __init__(self, server_address: str, directory: Path) -> None:
        self.server_address, self._directory = server_address, directory
        self._client = AdbClient(AdbAddress.from_environment({"ADB_SERVER_SOCKET": server_address}))

    async def list_devices(self) -> list[Device]:
        return [
            Device(
                name=phone.serial,
                display_name=phone.model,
                platform=Platform.PLATFORM_ANDROID,
                os_version="Android 16",
                state=DeviceState.DEVICE_STATE_RUNNING,
                capabilities=sorted(backend.CAPABILITIES - {Capability.CAPABILITY_LOCATION}),
                physical=True,
            )
            for phone in await self._client.list_devices()
        ]

    def create_backend(self, serial: str) -> DeviceBackend:
        adb = SocketAdb(self._client.get_device(serial))
        return backend.create_backend(adb, _load_server, RotationBackup(adb, self._directory))
