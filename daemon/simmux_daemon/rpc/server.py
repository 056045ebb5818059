"""The gRPC server."""

from collections import defaultdict
from collections.abc import Sequence

import grpc

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.scheduling import disable_preemption_for_new_threads
from simmux_daemon.rpc.guard import Handlers
from simmux_daemon.rpc.listeners.addresses import Endpoint

MAX_REQUEST_BYTES = 4 * 2**20
IDLE_TIMEOUT_SECONDS = 120

_OPTIONS = (
    # With SO_REUSEPORT, a second daemon would bind the same port without an error.
    ("grpc.so_reuseport", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    # Clients reconnect automatically. A gRPC client leaves a connection open after its handshake times out.
    ("grpc.max_connection_idle_ms", 1000 * IDLE_TIMEOUT_SECONDS),
    # Detect a dead client, so that its touches are released and its upstream streams are closed.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
)


def create_listen_error(endpoint: Endpoint, flag: str) -> SimmuxError:
    message = f"Cannot listen on {endpoint.bind_address}: the port is in use, or the address is not local."
    remedy = f"Stop the process that uses it (perhaps another simmux), or choose another with `{flag} HOST:PORT`."
    return SimmuxError(Reason.REASON_BAD_CONFIG, message, remedy)


async def start_server(handlers: Handlers, endpoints: Sequence[Endpoint]) -> tuple[grpc.aio.Server, list[int]]:
    """Return the started server, and the bound port of each endpoint."""
    services: defaultdict[str, Handlers] = defaultdict(dict)
    for path, handler in handlers.items():
        _, service, method = path.split("/")
        services[service][method] = handler
    generic = [grpc.method_handlers_generic_handler(service, methods) for service, methods in services.items()]
    # gRPC's completion thread would interrupt the loop after each write: a fifth of the CPU with many viewers.
    with disable_preemption_for_new_threads():
        server = grpc.aio.server(handlers=generic, options=_OPTIONS)
    ports = [_add_port(server, endpoint) for endpoint in endpoints]
    await server.start()
    return server, ports


def _add_port(server: grpc.aio.Server, endpoint: Endpoint) -> int:
    try:
        if endpoint.certificate:
            return server.add_secure_port(endpoint.bind_address, endpoint.certificate.create_grpc_credentials())
        return server.add_insecure_port(endpoint.bind_address)
    except RuntimeError:
        raise create_listen_error(endpoint, "--listen") from None
