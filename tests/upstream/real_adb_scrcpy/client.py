"""Creates a `ScrcpyDevice` on the namespace's adb server. As a program, it holds two fingers down."""

import asyncio
import os
import sys

from simmux.v1.screen_pb2 import InputEvent, Touch, TouchPhase
from simmux_daemon.platforms.android.adb_socket import SocketAdb
from simmux_daemon.platforms.android.driver import AdbDriver
from simmux_daemon.transport.adb.address import AdbAddress
from simmux_daemon.transport.adb.client import AdbClient
from simmux_daemon.upstream.scrcpy.device import ScrcpyDevice
from simmux_daemon.upstream.scrcpy.server import ScrcpyServer
from tests.fakes.adbd import SCRCPY_JAR
from tests.namespace import ISOLATED_VARIABLE


def create_device(serial, jar=SCRCPY_JAR):
    """The device has no UI server, so it pastes all non-ASCII text."""

    async def load_server():
        return ScrcpyServer("5.2", jar)

    async def reject_fill(text):
        return False

    assert ISOLATED_VARIABLE in os.environ
    adb = AdbClient(AdbAddress(port=5037)).get_device(serial)
    driver = AdbDriver(SocketAdb(adb))
    return ScrcpyDevice(adb, load_server, driver.set_orientation, driver.read_orientation, reject_fill)


def create_touch(phase, x, y, finger=0):
    return InputEvent(touch=Touch(phase=phase, x=x, y=y, finger=finger))


async def hold_fingers(serial):
    device = create_device(serial)
    for finger in range(2):
        await device.input.send(create_touch(TouchPhase.TOUCH_PHASE_DOWN, 0.5, 0.5, finger))
    await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(hold_fingers(sys.argv[1]))
