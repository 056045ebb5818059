"""Helpers for real daemons whose hosts are fake workstations."""

import json
import socket
from contextlib import contextmanager

from simmux.v1 import auth_pb2, host_pb2
from tests.harness import Daemon, wait_until


def format_host_table(name, kind, **settings):
    return f"[hosts.{name}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in {"kind": kind, **settings}.items())


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def create_daemon_on(workstation, name="local", **settings):
    """Return a daemon that runs on the workstation, at an address that is stable across restarts."""
    config = format_host_table(name, "local", **workstation.local_settings | settings)
    args = ["--listen", f"127.0.0.1:{find_free_port()}"]
    return Daemon(workstation.home / ".simmux", config, args, workstation.environment)


@contextmanager
def start_daemon_without_devices(home, **options):
    """Omit the host `local` that an empty configuration implies, so that no test uses a real simulator."""
    with Daemon(home, format_host_table("unused", "ssh"), **options) as daemon:
        with daemon.create_client() as client:
            client.host_service.RemoveHost(host_pb2.RemoveHostRequest(name="unused"))
        yield daemon


def get_host(daemon, name):
    with daemon.create_client() as client:
        return next(
            host for host in client.host_service.ListHosts(host_pb2.ListHostsRequest()).hosts if host.name == name
        )


def wait_for_host_state(daemon, name, state):
    return wait_until(lambda: (host := get_host(daemon, name)).state == state and host)


def set_up_host(daemon, name, agent_device=False):
    request = host_pb2.SetUpHostRequest(name=name, agent_device=agent_device)
    with daemon.create_client() as client, client.stream(client.host_service.SetUpHost(request)) as responses:
        steps = [response.progress.message for response in responses]
    wait_for_host_state(daemon, name, host_pb2.HOST_STATE_READY)
    return steps


def add_host(daemon, name, kind, **settings):
    request = host_pb2.AddHostRequest(name=name, kind=kind)
    request.settings.update(settings)
    with daemon.create_client() as client:
        return client.host_service.AddHost(request).host


@contextmanager
def add_temporary_host(daemon, name, kind, **settings):
    created = add_host(daemon, name, kind, **settings)
    try:
        yield created
    finally:
        with daemon.create_client() as client:
            client.host_service.RemoveHost(host_pb2.RemoveHostRequest(name=name))


def create_persistent_token(daemon, name="peer", scope="control"):
    request = auth_pb2.CreateTokenRequest(name=name, scope=f"SCOPE_{scope.upper()}")
    with daemon.create_client() as client:
        return client.auth_service.CreateToken(request).secret
