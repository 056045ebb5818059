"""`setup`: lists what a host lacks, asks for consent, and installs it."""

import argparse
import sys
from collections.abc import Sequence

from simmux.cli.common import connect, print_line, show_progress
from simmux.client import Client
from simmux.errors import SimmuxError
from simmux.v1 import host_pb2
from simmux.v1.errors_pb2 import Error, Reason

HUB, AGENT_DEVICE, SCRCPY = "expo-device-hub", "agent-device", "scrcpy-server"
INSTALLING_KINDS = ("local", "ssh")


def configure_setup(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "examples:\n  simmux setup\n  simmux setup mac --agent-device --yes"
    parser.add_argument("host", nargs="?", help="default: this machine")
    parser.add_argument(
        "--agent-device", action="store_true", help="also install agent-device, for Android trees and text"
    )
    add_consent_flag(parser)
    parser.set_defaults(run=_run_setup)


def add_consent_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="install without asking")


def _run_setup(args: argparse.Namespace) -> None:
    with connect() as client:
        set_up_host(client, args.host or _find_or_add_local_host(client), args.agent_device, args.yes)


def _find_or_add_local_host(client: Client) -> str:
    hosts = client.host_service.ListHosts(host_pb2.ListHostsRequest()).hosts
    if local := next((host for host in hosts if host.kind == "local"), None):
        return local.name
    return client.host_service.AddHost(host_pb2.AddHostRequest(name="local", kind="local")).host.name


def set_up_host(client: Client, name: str, agent_device: bool, consented: bool) -> None:
    host = find_host(client, name)
    if host.kind not in INSTALLING_KINDS:
        peer_hint = " Run `simmux setup` on the peer's own machine." if host.kind == "peer" else ""
        raise SimmuxError(
            Reason.REASON_UNSUPPORTED, f"Host {name} is of kind {host.kind}: nothing to install.{peer_hint}"
        )
    # Retry now, so that a recent fix is detected without waiting for the daemon's backoff.
    client.host_service.StartHost(host_pb2.StartHostRequest(name=name))
    checks = {check.name: check for check in client.host_service.ProbeHost(host_pb2.ProbeHostRequest(name=name)).checks}
    # The scrcpy server needs no Node, so Android is set up even if iOS cannot be.
    node_checks = () if SCRCPY in checks and not agent_device else ("node", HUB, AGENT_DEVICE)
    for check in checks.values():
        is_required = check.name in ("platforms", "android sdk", SCRCPY, *node_checks)
        if is_required and check.HasField("error") and not is_installable(check.error):
            raise SimmuxError.from_proto(check.error)
    if HUB not in checks and SCRCPY not in checks:
        raise SimmuxError.from_proto(checks["host"].error)
    if agent_device and AGENT_DEVICE not in checks:
        message = f"agent-device needs Node on host {name}, and no usable version was found."
        raise SimmuxError(Reason.REASON_SETUP_NEEDED, message, "Install Node, or omit --agent-device.")

    missing_checks = [check for check in checks.values() if check.name in (HUB, SCRCPY) and is_installable(check.error)]
    if missing_checks := [*missing_checks, checks[AGENT_DEVICE]] if agent_device else missing_checks:
        _require_consent(name, missing_checks, consented)
    # With nothing to install, this still verifies that video works.
    request = host_pb2.SetUpHostRequest(name=name, agent_device=agent_device)
    with show_progress() as on_progress, client.stream(client.host_service.SetUpHost(request)) as responses:
        for response in responses:
            on_progress(response.progress)
    report_host_state(client, find_host(client, name))


def is_installable(error: Error) -> bool:
    """Return whether `setup` fixes `error`."""
    return "package" in error.metadata


def _require_consent(name: str, missing_checks: Sequence[host_pb2.Check], consented: bool) -> None:
    print_line(f"simmux will download and install on host {name}:", sys.stderr)
    for check in missing_checks:
        print_line(f"  {check.finding}", sys.stderr)
    if consented:
        return
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    # Reading from a pipe without a writer would block indefinitely.
    answer = sys.stdin.readline().strip().lower() if sys.stdin.isatty() else None
    if answer not in ("y", "yes"):
        print("no terminal to ask on\n" if answer is None else "", end="", file=sys.stderr)
        raise SimmuxError(
            Reason.REASON_SETUP_NEEDED, "Nothing was installed.", f"To agree: `simmux setup {name} --yes`."
        )


def find_host(client: Client, name: str) -> host_pb2.Host:
    for host in client.host_service.ListHosts(host_pb2.ListHostsRequest()).hosts:
        if host.name.casefold() == name.casefold():
            return host
    raise SimmuxError(Reason.REASON_NOT_FOUND, f"No host is named {name!r}.", "See `simmux host list`.")


def report_host_state(client: Client, host: host_pb2.Host) -> None:
    """Print the state of `host`, or raise its problem."""
    if host.state == host_pb2.HOST_STATE_FAILING:
        raise SimmuxError.from_proto(host.problem)
    if host.state == host_pb2.HOST_STATE_CONNECTING:
        print(f"{host.name} is still connecting. Follow it with `simmux host watch`.")
        return
    count = sum(device.host == host.name for device in client.devices())
    print(f"{host.name} is ready, with {count} device{'' if count == 1 else 's'}. Next: `simmux panel`.")
    if host.HasField("problem"):
        print_line(str(SimmuxError.from_proto(host.problem)), sys.stderr)
