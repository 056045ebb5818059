"""`serve`, `panel`, `status` and `stop`."""

import argparse
import json
import os
import sys
import time
from pathlib import Path

from simmux import __version__, discovery
from simmux.cli.common import connect, print_error, print_table, reject_claimed_devices, sanitize_text
from simmux.enums import get_enum_name, get_enum_names
from simmux.errors import SimmuxError
from simmux.v1 import auth_pb2, daemon_pb2, host_pb2, screen_pb2
from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope

STOP_TIMEOUT_SECONDS = 40.0


def configure_serve(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="add four virtual phones")
    parser.add_argument("--listen", metavar="HOST:PORT", help="for gRPC (default 127.0.0.1:7470; port 0 picks one)")
    parser.add_argument("--web", metavar="HOST:PORT", help="for the panel and gRPC-Web (default 127.0.0.1:7471)")
    parser.add_argument("--tailscale", action="store_true", help="listen on this machine's tailnet address")
    parser.add_argument("--tls-cert", type=Path, metavar="FILE", help="needed on any other address beyond loopback")
    parser.add_argument("--tls-key", type=Path, metavar="FILE", help="the certificate's private key")
    parser.add_argument("--background", action="store_true", help="log only to the file, and print no panel link")
    parser.add_argument("--any-port", action="store_true", help="pick a free port where a default one is taken")
    parser.set_defaults(run=_exec_daemon)


def _exec_daemon(args: argparse.Namespace) -> int:
    discovery.require_daemon_package()
    command = [sys.executable, "-P", "-m", "simmux_daemon", *sys.argv[2:]]
    if os.name == "posix":
        os.execv(sys.executable, command)
    import subprocess

    return subprocess.call(command)


def configure_panel(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scope", choices=get_enum_names(Scope), help="what the link's holder may do (default: all that you may)"
    )
    parser.add_argument("--no-open", action="store_true", help="only print the link")
    parser.set_defaults(run=_open_panel)


def _open_panel(args: argparse.Namespace) -> None:
    request = auth_pb2.CreateTicketRequest(
        use=auth_pb2.TICKET_USE_PANEL, scope=get_enum_names(Scope).get(args.scope, Scope.SCOPE_UNSPECIFIED)
    )
    with connect() as client:
        url = client.auth_service.CreateTicket(request).url
    print(sanitize_text(url), flush=True)
    if sys.stdout.isatty() and not args.no_open and "SSH_CONNECTION" not in os.environ:
        import webbrowser

        webbrowser.open(url)


def configure_status(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_print_status)


def _print_status(args: argparse.Namespace) -> None:
    with connect(start_daemon=False) as client:
        daemon = client.daemon_service.GetDaemon(daemon_pb2.GetDaemonRequest())
        hours = (time.time() - daemon.start_time.seconds) / 3600
        print(f"simmux {daemon.version} at {client.address}, up {hours:.1f} h, {daemon.memory_bytes / 1e6:.0f} MB")
        if daemon.version != __version__:
            print_error(
                f"This command is version {__version__}. After an upgrade, run `simmux stop` to replace the daemon."
            )
        hosts = client.host_service.ListHosts(host_pb2.ListHostsRequest()).hosts
        feeds = client.screen_service.ListFeeds(screen_pb2.ListFeedsRequest()).feeds
    print()
    rows = [
        (host.name, host.kind, get_enum_name(host_pb2.HostState, host.state), host.problem.message) for host in hosts
    ]
    print_table(("HOST", "KIND", "STATE", "PROBLEM"), rows)
    if feeds:
        print()
        print_table(
            ("DEVICE", "STREAM", "FPS", "KBIT/S", "VIEWERS", "RECONNECTS"), [_format_feed_row(feed) for feed in feeds]
        )


def _format_feed_row(feed: screen_pb2.Feed) -> list[str]:
    numbers = (feed.frames_per_second, feed.bits_per_second / 1000, feed.viewers, feed.reconnects)
    return [
        feed.device,
        get_enum_name(screen_pb2.StreamState, feed.status.state),
        *(f"{number:.0f}" for number in numbers),
    ]


def configure_stop(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_stop_daemon)


def _stop_daemon(args: argparse.Namespace) -> None:
    local = discovery.find_running_daemon()
    if local is None and not os.environ.get("SIMMUX_ADDRESS"):
        _require_nothing_billed("No daemon is running")
        print("No daemon is running.")
        return
    with connect(start_daemon=False) as client:
        reject_claimed_devices(client)
        client.daemon_service.StopDaemon(daemon_pb2.StopDaemonRequest())
    if local and local.address == client.address:
        from filelock import FileLock, Timeout

        # The daemon keeps its lock until all its children have stopped.
        try:
            FileLock(discovery.get_home_directory() / "daemon.lock", mode=0o600).acquire(
                timeout=STOP_TIMEOUT_SECONDS
            ).lock.release()
        except Timeout:
            raise SimmuxError(Reason.REASON_TIMED_OUT, f"The daemon (pid {local.pid}) is still stopping.") from None
        _require_nothing_billed("The daemon has stopped")
    print("Stopped.")


def _require_nothing_billed(state_text: str) -> None:
    """Raise if the ledger lists an EAS session that the stopped daemon did not release."""
    try:
        entries = json.loads((discovery.get_home_directory() / discovery.LEDGER_FILE).read_bytes())["entries"]
        session_ids = [
            e.get("id") or e["key"] for e in entries if e["kind"] == "eas" and e.get("state", "open") == "open"
        ]
    except OSError, ValueError, LookupError, TypeError, RecursionError:
        # The ledger is usually absent, and the daemon reports a damaged one.
        return
    if session_ids:
        raise SimmuxError(
            Reason.REASON_HOST_UNAVAILABLE,
            f"{state_text}, but these EAS sessions may still run and be billed: {', '.join(session_ids)}.",
            "Run `simmux devices`, which starts a daemon that keeps trying to stop them. Or stop them on expo.dev.",
        )
