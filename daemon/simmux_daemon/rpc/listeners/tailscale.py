"""Reads this machine's tailnet address and certificate with the `tailscale` command."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from simmux.files import write_atomically
from simmux_daemon.core import process
from simmux_daemon.core.errors import Reason, SimmuxError

# The macOS app does not add its command to PATH, and launchd's PATH omits Homebrew.
COMMANDS = (
    "tailscale",
    "/Applications/Tailscale.app/Contents/MacOS/Tailscale",
    "/opt/homebrew/bin/tailscale",
    "/usr/local/bin/tailscale",
)
STATUS_TIMEOUT_SECONDS = 10.0
# Issuing the first certificate requires a DNS challenge.
CERTIFICATE_TIMEOUT_SECONDS = 120.0
MIN_VALIDITY = "336h"


class _Self(BaseModel):
    dns_name: str = Field("", alias="DNSName")


class _Tailnet(BaseModel):
    magic_dns: bool = Field(False, alias="MagicDNSEnabled")


class _Status(BaseModel):
    state: str = Field(alias="BackendState")
    addresses: list[str] | None = Field(None, alias="TailscaleIPs")
    node: _Self | None = Field(None, alias="Self")
    tailnet: _Tailnet | None = Field(None, alias="CurrentTailnet")
    certificate_names: list[str] | None = Field(None, alias="CertDomains")
    has_interface: bool = Field(True, alias="TUN")


@dataclass(frozen=True)
class TailnetNode:
    address: str
    # The MagicDNS name, or the address if MagicDNS is disabled.
    name: str
    has_certificate: bool


async def find_node() -> TailnetNode:
    """Return this machine's node. Raise SETUP_NEEDED if it has no tailnet address to listen on."""
    output = await _run_tailscale(["status", "--json", "--peers=false"], STATUS_TIMEOUT_SECONDS, "Start Tailscale.")
    try:
        status = _Status.model_validate_json(output)
    except ValidationError:
        remedy = "Update Tailscale."
        raise _create_setup_error("`tailscale status --json` printed something unexpected.", remedy) from None
    if status.state != "Running" or not status.addresses:
        approval_remedy = "Have the tailnet's admin approve this machine."
        remedy = approval_remedy if status.state == "NeedsMachineAuth" else "Run `tailscale up`."
        raise _create_setup_error(f"Tailscale is not connected: its state is {status.state}.", remedy)
    if not status.has_interface:
        raise _create_setup_error(
            "Tailscale runs in userspace mode, so it has no address to listen on.",
            "Leave out --tailscale, and run `tailscale serve --bg --https=443 http://127.0.0.1:7471` for the panel "
            "and `tailscale serve --bg --https=7470 http://127.0.0.1:7470` for gRPC.",
        )
    address = min(status.addresses, key=lambda candidate: ":" in candidate)
    has_dns_name = status.node and status.tailnet and status.tailnet.magic_dns
    name = (status.node.dns_name.removesuffix(".") if has_dns_name and status.node else "") or address
    return TailnetNode(address, name, name in (status.certificate_names or ()))


async def fetch_certificate(name: str, path: Path) -> None:
    """Write the certificate and its key to the single file `path`, so that a renewal replaces both atomically."""
    # Use stdout, because the sandboxed macOS app cannot write to the home directory.
    arguments = ["cert", "--cert-file", "-", "--key-file", "-", "--min-validity", MIN_VALIDITY, name]
    remedy = "If access was denied, run `sudo tailscale set --operator=$USER` once."
    write_atomically(path, await _run_tailscale(arguments, CERTIFICATE_TIMEOUT_SECONDS, remedy))


async def _run_tailscale(arguments: list[str], timeout: float, remedy: str) -> bytes:
    command = next(filter(None, map(shutil.which, COMMANDS)), None)
    if command is None:
        remedy = "Install Tailscale, and put its command on the PATH."
        raise _create_setup_error("The `tailscale` command was not found.", remedy)
    # Without TAILSCALE_BE_CLI, the macOS app opens its window when it is not run from a terminal.
    result = await process.run([command, *arguments], timeout=timeout, env={**os.environ, "TAILSCALE_BE_CLI": "1"})
    if result.exit_code != 0:
        raise _create_setup_error(f"`tailscale {arguments[0]}` failed: {result.error_text.strip()}", remedy)
    return result.stdout


def _create_setup_error(message: str, remedy: str) -> SimmuxError:
    return SimmuxError(Reason.REASON_SETUP_NEEDED, message, remedy)
