"""Code shared by the blocking and asyncio clients: address resolution, authentication and attachments."""

import ipaddress
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import grpc

from simmux import discovery
from simmux.errors import SimmuxError
from simmux.network import format_address, is_loopback
from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import AttachRequest, AttachResponse, InputEvent, VideoLimits, WatchRequest

# The default for unary calls. The daemon's own timeouts are shorter, and report a cause.
UNARY_TIMEOUT_SECONDS = 600.0

_TAILNET_NETWORKS = ("100.64.0.0/10", "fd7a:115c:a1e0::/48")
_POSITIONAL_OPTIONS = ("timeout", "metadata", "credentials", "wait_for_ready", "compression")
_CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", 64 * 2**20),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.min_reconnect_backoff_ms", 5000),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.use_local_subchannel_pool", 1),
)


class Connection:
    def __init__(
        self,
        address: str | None = None,
        token: str | None = None,
        *,
        actor: str = "",
        ca_file: Path | str | None = None,
        start_daemon: bool = False,
    ) -> None:
        """Connect to `address`, else SIMMUX_ADDRESS, else the daemon on this machine.

        An address is HOST:PORT (plaintext, on loopback or a tailnet) or https://HOST:PORT. `actor` names this client in
        claims and the event log.
        """
        self.address, token, self.daemon_pid = _find_credentials(address, token, start_daemon)
        self.metadata = [("authorization", "")]
        self.use_token(token)
        if actor:
            self.metadata.append(("simmux-actor", quote(actor, " ()", errors="replace")))
        ca_file = ca_file or os.environ.get("SIMMUX_CA_FILE")
        self.host, self.port, self._credentials = _parse_address(self.address, ca_file)
        self._target = format_address(self.host, self.port)
        self._stubs: dict[object, Any] = {}

    def use_token(self, token: str) -> None:
        """Authenticate later calls with `token`, including those of existing stubs."""
        self.token = token
        self.metadata[0] = ("authorization", f"Bearer {token}")

    def _open(self, library: Any) -> Any:
        if self._credentials:
            return library.secure_channel(self._target, self._credentials, _CHANNEL_OPTIONS)
        # An HTTP proxy would see the token in plaintext.
        return library.insecure_channel(self._target, (*_CHANNEL_OPTIONS, ("grpc.enable_http_proxy", 0)))

    def _create_stub(self, stub_type: Callable[[Any], Any], channel: Any, unary_type: type[Method]) -> Any:
        if stub_type not in self._stubs:
            self._stubs[stub_type] = stub_type(_AuthorizedChannel(channel, self.metadata, unary_type))
        return self._stubs[stub_type]


class AttachmentBase:
    """The request side of an Attach stream. `requests` raises `shutdown_error` once it is shut down."""

    def __init__(self, start: WatchRequest, requests: Any, shutdown_error: type[Exception]) -> None:
        self._requests, self._shutdown_error = requests, shutdown_error
        self.request(AttachRequest(start=start))

    def send(self, *events: InputEvent) -> None:
        """Send input. A failure arrives in the stream as `input_error`."""
        for event in events:
            self.request(AttachRequest(input=event))

    def set_limits(self, limits: VideoLimits) -> None:
        self.request(AttachRequest(limits=limits))

    def request(self, request: AttachRequest) -> None:
        """Send any request, such as `keyframe` or `flush`. It is discarded after `end`."""
        with suppress(self._shutdown_error):
            self._requests.put_nowait(request)

    def end(self) -> None:
        """End the stream after the queued requests."""
        self._requests.shutdown()

    def _acknowledge_frame(self, response: AttachResponse) -> AttachResponse:
        if response.frame.wants_ack:
            self.request(AttachRequest(ack=response.frame.sequence))
        return response


class Method:
    """A stub's method: gRPC's multi-callable, with the connection's metadata and a default timeout."""

    def __init__(self, multi_callable: Any, metadata: list[tuple[str, str]], timeout: float | None) -> None:
        self._multi_callable = multi_callable
        self._metadata = metadata
        self._timeout = timeout

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self._invoke_callable(self._multi_callable, args, options)

    def _invoke_callable(self, function: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        # gRPC's blocking stubs also accept these by position, after the request.
        options = {"timeout": self._timeout, **dict(zip(_POSITIONAL_OPTIONS, args[1:], strict=False)), **options}
        options["metadata"] = (*self._metadata, *(options.get("metadata") or ()))
        return function(*args[:1], **options)


class _AuthorizedChannel:
    """A channel wrapper that adds the token to each call. It is cheaper than an interceptor."""

    def __init__(self, channel: Any, metadata: list[tuple[str, str]], unary_type: type[Method]) -> None:
        self._channel = channel
        self._metadata = metadata
        self._unary_type = unary_type

    def __getattr__(self, call_type: str) -> Callable[..., Method]:
        def create_method(*args: Any, **kwargs: Any) -> Method:
            multi_callable = getattr(self._channel, call_type)(*args, **kwargs)
            if call_type.endswith("_stream"):
                return Method(multi_callable, self._metadata, None)
            return self._unary_type(multi_callable, self._metadata, UNARY_TIMEOUT_SECONDS)

        return create_method


def _find_credentials(address: str | None, token: str | None, start_daemon: bool) -> tuple[str, str, int | None]:
    """Return the address, the token, and the daemon's pid if they came from daemon.json."""
    local = None
    address = (address or os.environ.get("SIMMUX_ADDRESS", "")).strip()
    token = (token or os.environ.get("SIMMUX_TOKEN", "")).strip()
    if not (address and token):
        local = discovery.find_running_daemon()
        # The local daemon's token is never sent anywhere else.
        if address and not (
            local and local.address == address.removeprefix("http://").replace("localhost", "127.0.0.1")
        ):
            raise SimmuxError(
                Reason.REASON_UNAUTHENTICATED,
                f"There is no token for {address}.",
                "Set SIMMUX_TOKEN to one from `simmux token create` on that machine.",
            )
        if local is None and not start_daemon:
            raise SimmuxError(Reason.REASON_DAEMON_UNAVAILABLE, "No daemon is running.", "Run `simmux serve`.")
        local = local or discovery.start_daemon()
        address, token = local.address, token or local.token
    if not (token.isascii() and token.isprintable()):
        raise SimmuxError(Reason.REASON_UNAUTHENTICATED, "The token contains invalid characters.", "Copy it again.")
    return address, token, local.pid if local else None


def _parse_address(address: str, ca_file: Path | str | None) -> tuple[str, int, grpc.ChannelCredentials | None]:
    try:
        url = urlsplit(address if "://" in address else f"http://{address}")
        if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/"):
            raise ValueError
        host, port = url.hostname, url.port or (443 if url.scheme == "https" else discovery.DEFAULT_PORTS["listen"])
    except ValueError:
        raise SimmuxError(
            Reason.REASON_BAD_CONFIG, f"{address!r} is not a daemon's address.", "Write HOST:PORT or https://HOST:PORT."
        ) from None
    if url.scheme == "https":
        try:
            return (
                host,
                port,
                grpc.ssl_channel_credentials(Path(ca_file).expanduser().read_bytes() if ca_file else None),
            )
        except OSError as error:
            raise SimmuxError(Reason.REASON_BAD_CONFIG, f"Cannot read {ca_file}: {error.strerror}.") from None
    if not _is_private_host(host):
        raise SimmuxError(
            Reason.REASON_BAD_CONFIG,
            f"{host} is neither on loopback nor on a tailnet, so the token would be sent in plaintext.",
            f"Use https://{format_address(host, port)}, or the machine's full tailnet name (NAME.TAILNET.ts.net).",
        )
    return host, port, None


def _is_private_host(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return is_loopback(host) or host.endswith(".ts.net")
    return address.is_loopback or any(address in ipaddress.ip_network(network) for network in _TAILNET_NETWORKS)
