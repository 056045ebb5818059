"""EAS Simulator: Expo's cloud devices, which are billed until they are stopped."""

from simmux_daemon.hosts.eas.host import EasHost
from simmux_daemon.hosts.eas.settings import Settings

__all__ = ["Settings", "create_host"]

create_host = EasHost
