"""Joins the scrcpy server, the tree reader and the Android driver into one device's backend."""

from simmux.v1.device_pb2 import Capability, Orientation
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.android.rotation import RotationBackup
from simmux_daemon.platforms.android.adb_socket import SocketAdb
from simmux_daemon.platforms.android.driver import ADB_CAPABILITIES, AdbDriver
from simmux_daemon.platforms.android.uiautomator import UiautomatorTreeReader
from simmux_daemon.upstream.scrcpy.channel import LoadServer
from simmux_daemon.upstream.scrcpy.device import SCRCPY_CAPABILITIES, ScrcpyDevice
from simmux_daemon.upstream.scrcpy.input import FillField
from simmux_daemon.upstream.ui_server.reader import UiServerReader

_DRIVER_CAPABILITIES = ADB_CAPABILITIES | {Capability.CAPABILITY_CLIPBOARD}
CAPABILITIES = _DRIVER_CAPABILITIES | SCRCPY_CAPABILITIES | {Capability.CAPABILITY_UI_TREE}


class _ScrcpyDriver(AdbDriver):
    """The adb driver, plus the clipboard, which stock Android has no command for."""

    def __init__(
        self, adb: SocketAdb, load_server: LoadServer, fill_field: FillField, rotation_backup: RotationBackup | None
    ) -> None:
        super().__init__(adb)
        self.capabilities = _DRIVER_CAPABILITIES
        self.scrcpy = ScrcpyDevice(adb.device, load_server, self.set_orientation, self.read_orientation, fill_field)
        self._rotation_backup = rotation_backup

    async def set_orientation(self, orientation: Orientation.ValueType) -> None:
        if self._rotation_backup:
            await self._rotation_backup.save_settings()
        await super().set_orientation(orientation)

    async def read_clipboard(self) -> str:
        return await self.scrcpy.get_clipboard()

    async def write_clipboard(self, text: str) -> None:
        await self.scrcpy.set_clipboard(text)


def create_backend(
    adb: SocketAdb, load_server: LoadServer, rotation_backup: RotationBackup | None = None
) -> DeviceBackend:
    """Pass `rotation_backup` for a phone, whose rotation settings are then restored when the backend closes."""
    tree = UiServerReader(adb.device, UiautomatorTreeReader(adb))
    driver = _ScrcpyDriver(adb, load_server, tree.fill_empty_field, rotation_backup)
    restore = rotation_backup.restore_settings if rotation_backup else None
    callbacks = (tree.close, restore) if restore else (tree.close,)
    source, sink = driver.scrcpy.source, driver.scrcpy.input
    return DeviceBackend(source, sink, tree, driver, close_callbacks=callbacks, restore_settings=restore)
