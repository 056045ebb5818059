"""The settings that local and SSH hosts share."""

from pydantic import Field

from simmux_daemon.hosts.base import HostSettings

HUB_VERSION = "0.30.0"
PINNED_HUB_PACKAGE = f"expo-device-hub@{HUB_VERSION}"
AGENT_DEVICE_VERSION = "0.21.36"


class MachineSettings(HostSettings):
    # The argument of `npm install`. A tarball path on the daemon's machine is copied to the host.
    hub_package: str = Field(PINNED_HUB_PACKAGE, min_length=1)
    agent_device_package: str = Field(f"agent-device@{AGENT_DEVICE_VERSION}", min_length=1)
    # Paths on the host that override discovery.
    node: str = ""
    android_sdk: str = ""
    # After this many seconds without a message from the daemon, the host stops every process that the daemon started.
    owner_timeout: int = Field(30, ge=2, le=3600)
    # Seconds from SIGTERM to SIGKILL. The hub first removes its library from each simulator, and limits that to 60 s.
    hub_stop_timeout: float = Field(65, gt=0, le=3600)
