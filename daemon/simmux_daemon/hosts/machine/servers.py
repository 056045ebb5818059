"""The two servers that simmux runs on a machine."""

import random

from simmux.v1.device_pb2 import Platform
from simmux_daemon.hosts.machine.connection import Connection
from simmux_daemon.hosts.machine.executor import DEFAULT_STOP_TIMEOUT
from simmux_daemon.hosts.machine.install import Package, build_script_argv
from simmux_daemon.hosts.machine.settings import MachineSettings
from simmux_daemon.hosts.sdk.discovery import PREFERRED_NODE

# Below the ephemeral port range. The hub exits if its port is in use, and is restarted with another.
HUB_PORTS = range(20000, 32768)
# Required by its dependency sharp.
HUB_MINIMUM_NODE = (20, 9)


class HubServer:
    health_path = "/readyz"

    def __init__(self, settings: MachineSettings) -> None:
        self.package = Package("expo-device-hub", settings.hub_package, "dist/server/cli.mjs", HUB_MINIMUM_NODE)
        self.stop_timeout = settings.hub_stop_timeout

    def build_argv(self, connection: Connection) -> list[str]:
        flags = ["--host", "127.0.0.1", "--require-token", "--hide-sidebar", "--hide-boot-device"]
        # Otherwise every listing reports the missing SDK as an error.
        if len(platforms := connection.toolchain.hub_platforms) == 1:
            flags += ["--platform", "ios" if Platform.PLATFORM_IOS in platforms else "android"]
        # The default source needs ffmpeg with libx264 on the host. With `--platform ios` this flag is an error.
        if Platform.PLATFORM_ANDROID in platforms:
            flags += ["--stream-source", "scrcpy"]
        port = str(random.choice(HUB_PORTS))
        return build_script_argv("hub.sh", port, *self.package.build_argv(connection), *flags)


class AgentDeviceServer:
    health_path = "/health"
    stop_timeout = DEFAULT_STOP_TIMEOUT

    def __init__(self, spec: str) -> None:
        self.package = Package("agent-device", spec, "bin/agent-device.mjs", PREFERRED_NODE)

    def build_argv(self, connection: Connection) -> list[str]:
        return build_script_argv("agent-device.sh", *self.package.build_argv(connection))
