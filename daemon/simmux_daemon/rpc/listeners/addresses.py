"""Plans the daemon's listening addresses. A non-loopback address requires a tailnet or TLS."""

import asyncio
import logging
import socket
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from simmux.discovery import DEFAULT_PORTS
from simmux.network import format_address, is_loopback
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.rpc.listeners.certificate import Certificate
from simmux_daemon.rpc.listeners.tailscale import fetch_certificate, find_node

LOOPBACK = "127.0.0.1"
RENEWAL_CHECK_SECONDS = 3600.0
# `tailscale serve` forwards its public name as the Host header. These names cannot be used for DNS rebinding.
TAILNET_NAMES = "*.ts.net"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Endpoint:
    host: str
    # 0 selects a free port.
    port: int
    # The host name that clients connect to.
    public_name: str
    certificate: Certificate | None = None

    @property
    def bind_address(self) -> str:
        return format_address(self.host, self.port)

    def format_url(self, bound_port: int) -> str:
        return f"{'https' if self.certificate else 'http'}://{format_address(self.public_name, bound_port)}"


@dataclass(frozen=True)
class Listeners:
    # The first is a plaintext loopback endpoint for local clients.
    grpc: list[Endpoint]
    web: Endpoint
    # Accepted Host header values in addition to loopback. A leading `*.` matches any subdomain.
    allowed_hosts: list[str]
    # Messages to print with the URLs.
    notes: list[str] = field(default_factory=list)
    tailnet_certificate: tuple[str, Path] | None = None

    async def renew_certificates(self, interval: float = RENEWAL_CHECK_SECONDS) -> None:
        """Reload the certificates every `interval` seconds, keeping open connections. Without TLS, return."""
        while certificates := {endpoint.certificate for endpoint in (*self.grpc, self.web) if endpoint.certificate}:
            await asyncio.sleep(interval)
            try:
                if self.tailnet_certificate:
                    await fetch_certificate(*self.tailnet_certificate)
                for certificate in certificates:
                    certificate.reload_files()
            except SimmuxError as error:
                log.warning("keeping the present certificate: %s", error.message)


async def plan_listeners(
    *, listen: str | None, web: str | None, tls_cert: Path | None, tls_key: Path | None, tailscale: bool, home: Path
) -> Listeners:
    """Raise BAD_CONFIG for an address that would expose tokens in plaintext, or SETUP_NEEDED for Tailscale."""
    requested_grpc, requested_web = _parse_endpoint("listen", listen), _parse_endpoint("web", web)
    if bool(tls_cert) != bool(tls_key):
        remedy = "Give --tls-cert and --tls-key together."
        raise _create_config_error("TLS needs both a certificate and its key.", remedy)
    certificate = Certificate(tls_cert.expanduser(), tls_key.expanduser()) if tls_cert and tls_key else None
    if tailscale:
        return await _plan_tailnet_listeners(requested_grpc, requested_web, certificate, home)
    public_grpc, public_web = (_secure_endpoint(each, certificate) for each in (requested_grpc, requested_web))
    grpc = [Endpoint(LOOPBACK, 0, LOOPBACK), public_grpc] if public_grpc.certificate else [public_grpc]
    names = [public_web.public_name, *public_web.certificate.get_subject_names()] if public_web.certificate else []
    notes = []
    if certificate and not (public_grpc.certificate or public_web.certificate):
        notes.append("The certificate is not used: --listen and --web are on loopback, which it does not name.")
    return Listeners(grpc, public_web, [*names, TAILNET_NAMES], notes)


async def _plan_tailnet_listeners(
    grpc: Endpoint, web: Endpoint, certificate: Certificate | None, home: Path
) -> Listeners:
    node = await find_node()
    for requested in (grpc, web):
        if not is_loopback(requested.host) and requested.host not in (node.address, node.name):
            raise _create_config_error(
                f"--tailscale listens on {node.address}, which {requested.host} contradicts.",
                f"Give only the port, as in :{requested.port}, or leave out --tailscale.",
            )
    notes, tailnet_certificate, name = [], None, node.name
    if certificate:
        name = node.name if node.name in certificate.get_subject_names() else _get_first_name(certificate, node.name)
    elif node.has_certificate:
        tailnet_certificate = node.name, home / "tailnet.pem"
        await fetch_certificate(*tailnet_certificate)
        certificate = Certificate(tailnet_certificate[1], tailnet_certificate[1])
    else:
        notes.append(
            "This tailnet issues no certificates, so the links are http (Tailscale still encrypts them) and browsers "
            "show slower JPEG video. Turn on HTTPS on the DNS page of Tailscale's admin console."
        )
    local = grpc if is_loopback(grpc.host) else Endpoint(LOOPBACK, grpc.port, LOOPBACK)
    return Listeners(
        [local, Endpoint(node.address, grpc.port, name, certificate)],
        Endpoint(node.address, web.port, name, certificate),
        [name, node.address, node.name.partition(".")[0], TAILNET_NAMES],
        notes,
        tailnet_certificate,
    )


def _secure_endpoint(endpoint: Endpoint, certificate: Certificate | None) -> Endpoint:
    if is_loopback(endpoint.host):
        for name in (endpoint.host, "localhost"):
            if certificate and name in certificate.get_subject_names():
                return replace(endpoint, public_name=name, certificate=certificate)
        return endpoint
    if certificate is None:
        raise _create_config_error(
            f"{endpoint.bind_address} is not on loopback, so tokens and screens would cross the network in the clear.",
            "Use --tailscale, or give --tls-cert and --tls-key.",
        )
    fallback = socket.gethostname() if endpoint.host in ("0.0.0.0", "::") else endpoint.host
    name = endpoint.host if endpoint.host in certificate.get_subject_names() else _get_first_name(certificate, fallback)
    return replace(endpoint, public_name=name, certificate=certificate)


def _get_first_name(certificate: Certificate, fallback: str) -> str:
    return next((name for name in certificate.get_subject_names() if not name.startswith("*")), fallback)


def _parse_endpoint(setting: str, text: str | None) -> Endpoint:
    """Parse HOST:PORT, HOST, :PORT or PORT."""
    text, default_port = (text or "").strip(), DEFAULT_PORTS[setting]
    try:
        parts = urlsplit(f"//:{text}" if text.isdigit() else f"//{text}")
        if parts.netloc.lstrip(":") != text.lstrip(":") or parts.username is not None:
            raise ValueError
        host, port = parts.hostname, parts.port
    except ValueError:
        raise _create_config_error(
            f"'{text}' is not an address for --{setting}.",
            f"Write HOST:PORT, such as {LOOPBACK}:{default_port} or [::1]:{default_port}.",
        ) from None
    # macOS resolves `localhost` to ::1 first, which a client that connects to 127.0.0.1 cannot reach.
    host = LOOPBACK if host in (None, "localhost") else str(host)
    return Endpoint(host, default_port if port is None else port, host)


def _create_config_error(message: str, remedy: str) -> SimmuxError:
    return SimmuxError(Reason.REASON_BAD_CONFIG, message, remedy)
