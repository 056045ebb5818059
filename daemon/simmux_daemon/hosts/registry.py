"""Maps each host kind to its module, which is imported only when a host of that kind exists."""

import importlib
from typing import Protocol, cast

from simmux_daemon.hosts.base import Host, HostContext, HostSettings

# Each of these packages also has a module `reclaim` whose RELEASE_POLICY releases its ledger entries.
RENTAL_KINDS = {
    "eas": "simmux_daemon.hosts.eas",
    "simlock": "simmux_daemon.hosts.simlock",
}
KINDS = {
    "local": "simmux_daemon.hosts.machine.local",
    "ssh": "simmux_daemon.hosts.machine.ssh",
    "peer": "simmux_daemon.hosts.peer",
    "hub": "simmux_daemon.hosts.attached.hub",
    "serve-sim": "simmux_daemon.hosts.attached.serve_sim",
    "serve-emu": "simmux_daemon.hosts.attached.serve_emu",
    **RENTAL_KINDS,
    "demo": "simmux_daemon.hosts.attached.demo",
}


class Kind(Protocol):
    Settings: type[HostSettings]

    def create_host(self, context: HostContext, settings: HostSettings) -> Host: ...


def load_kind(kind: str) -> Kind:
    return cast(Kind, importlib.import_module(KINDS[kind]))
