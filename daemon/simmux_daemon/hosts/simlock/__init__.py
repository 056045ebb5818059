"""Simlock: a self-hosted pool that leases simulators and emulators."""

from simmux_daemon.hosts.simlock.host import SimlockHost
from simmux_daemon.hosts.simlock.settings import Settings

__all__ = ["Settings", "create_host"]

create_host = SimlockHost
