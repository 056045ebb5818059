"""`host add`, `list`, `probe`, `start`, `stop`, `remove` and `watch`."""

import argparse
import getpass
import os
import sys
import time
import tomllib
from contextlib import suppress
from pathlib import Path

from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message

from simmux.cli.commands.setup import INSTALLING_KINDS, add_consent_flag, is_installable, report_host_state, set_up_host
from simmux.cli.common import (
    connect,
    get_exit_code,
    parse_positive_integer,
    print_error,
    print_table,
    reject_claimed_devices,
    sanitize_text,
)
from simmux.enums import get_enum_name
from simmux.errors import SimmuxError
from simmux.v1 import host_pb2
from simmux.v1.errors_pb2 import Reason

TOKEN_VARIABLE = "SIMMUX_HOST_TOKEN"
MAX_TOKEN_CHARACTERS = 8192

# Maps a kind to the setting that its flag sets, the flag's metavar, and its help.
_KINDS = {
    "ssh": ("target", "USER@HOST", "a machine that `ssh` reaches without asking anything"),
    "peer": ("address", "ADDRESS", "another simmux daemon; asks for its token"),
    "hub": ("url", "URL", "a running expo-device-hub"),
    "serve-sim": ("url", "URL", "a running serve-sim"),
    "serve-emu": ("url", "URL", "a running serve-emu"),
    "eas": ("project_id", "PROJECT", "simulators rented from EAS, for a project's id or directory"),
    "simlock": ("url", "URL", "a Simlock pool"),
}
_PATH_SETTINGS = ("identity_file", "ssh_config", "ca_file")
_EXAMPLES = f"""examples:
  simmux host add mac --ssh me@mini
  simmux host add studio --peer https://studio.example.ts.net:7470
  simmux host add hub --hub http://127.0.0.1:3400 --token-stdin < token.txt

A token comes from --token-stdin or ${TOKEN_VARIABLE}, never from an argument, which others could see."""


def configure_host(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    _configure_add(actions.add_parser("add", help="save a host and connect to it", epilog=_EXAMPLES))
    for name, run, summary in (
        ("list", _list_hosts, "list the hosts and their problems"),
        ("watch", _watch_hosts, "print each change of a host's state"),
        ("probe", _probe_host, "check what a host needs, changing nothing"),
        ("start", _start_host, "start a host with its current settings from config.toml"),
        ("stop", _stop_host, "stop what simmux started for a host"),
        ("remove", _remove_host, "stop a host and delete it from config.toml"),
    ):
        action = actions.add_parser(name, help=summary)
        action.set_defaults(run=run)
        if name not in ("list", "watch"):
            action.add_argument("name")
        if name in ("list", "watch", "probe"):
            action.add_argument("--json", action="store_true", help="print protobuf JSON")


def _configure_add(parser: argparse.ArgumentParser) -> None:
    # Otherwise `--token SECRET` would be accepted as an abbreviation of `--token-stdin`.
    parser.allow_abbrev = False
    parser.add_argument("name", help="the HOST in HOST/ID")
    kinds = parser.add_mutually_exclusive_group(required=True)
    kinds.add_argument("--local", action="store_true", help="this machine")
    for kind, (_, metavar, summary) in _KINDS.items():
        kinds.add_argument(f"--{kind}", dest=kind, metavar=metavar, help=summary)
    parser.add_argument("-p", "--port", type=parse_positive_integer, help="SSH: the port")
    parser.add_argument("-i", "--identity-file", metavar="FILE", help="SSH: the private key")
    parser.add_argument("-F", "--ssh-config", metavar="FILE", help="SSH: use this instead of ~/.ssh/config")
    parser.add_argument("--ca-file", metavar="FILE", help="peer: trust this certificate authority")
    parser.add_argument("--agents-may-rent", action="store_true", help="let agents start billed devices")
    parser.add_argument("--token-stdin", action="store_true", help="read a token from standard input, or ask for it")
    parser.add_argument(
        "--set", action="append", default=[], type=_parse_setting, metavar="KEY=VALUE", help="any other setting"
    )
    add_consent_flag(parser)
    parser.set_defaults(run=_add_host)


def _parse_setting(text: str) -> tuple[str, object]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if key == "token":
        raise argparse.ArgumentTypeError(f"give a token with --token-stdin or ${TOKEN_VARIABLE}")
    if not (key and equals):
        raise argparse.ArgumentTypeError("write KEY=VALUE, such as owner_timeout=60")
    try:
        parsed = tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError, RecursionError:
        parsed = value
    if not _is_setting_value(parsed):
        parsed = value
    if isinstance(parsed, str) and parsed.startswith(("./", "../")):
        parsed = _resolve_path(parsed)
    return key.replace("-", "_"), parsed


def _is_setting_value(value: object) -> bool:
    """No setting accepts TOML's dates, tables or floats, so a version such as 26.0 stays a string."""
    return isinstance(value, bool | int | str) or (
        isinstance(value, list) and all(isinstance(item, str) for item in value)
    )


def _resolve_path(path: str) -> str:
    """Make `path` absolute, since the daemon has another working directory. The daemon rejects an unknown `~user`."""
    path = os.path.expanduser(path)  # noqa: PTH111 (Path's raises on an unknown user)
    return path if path.startswith("~") else os.path.realpath(path)


def _add_host(args: argparse.Namespace) -> None:
    request = _build_add_request(args)
    with connect() as client:
        host = client.host_service.AddHost(request).host
        if is_installable(host.problem) and (args.yes or sys.stdin.isatty()):
            return set_up_host(client, host.name, agent_device=False, consented=args.yes)
        if host.state == host_pb2.HOST_STATE_FAILING:
            print_error(f"{host.name} is saved, but cannot be used yet. `simmux host remove {host.name}` undoes this.")
        return report_host_state(client, host)


def _build_add_request(args: argparse.Namespace) -> host_pb2.AddHostRequest:
    options = vars(args)
    kind = next((kind for kind in _KINDS if options[kind] is not None), "local")
    settings = {key: _resolve_path(options[key]) for key in _PATH_SETTINGS if options[key]}
    settings |= {key: options[key] for key in ("port", "agents_may_rent") if options[key]}
    if kind == "eas" and Path(_resolve_path(options[kind])).is_dir():
        settings["project_dir"] = _resolve_path(options[kind])
    elif kind == "eas" and "/" in options[kind]:
        remedy = "Give the app's directory, or the id that `eas project:info` prints."
        raise SimmuxError(Reason.REASON_INVALID_ARGUMENT, f"{options[kind]} is not a directory.", remedy)
    elif kind != "local":
        settings[_KINDS[kind][0]] = options[kind]
    if kind in INSTALLING_KINDS and args.token_stdin:
        raise SimmuxError(Reason.REASON_INVALID_ARGUMENT, f"A host of kind {kind} takes no token.")
    if kind not in INSTALLING_KINDS and (token := _read_token(args.token_stdin, required=kind == "peer")):
        settings["token"] = token
    request = host_pb2.AddHostRequest(name=args.name, kind=kind)
    request.settings.update(settings | dict(args.set))
    return request


def _read_token(from_stdin: bool, required: bool) -> str:
    if not from_stdin and ((token := os.environ.get(TOKEN_VARIABLE, "").strip()) or not required):
        return token
    if sys.stdin.isatty():
        token = getpass.getpass("Token: ").strip()
    elif from_stdin:
        token = sys.stdin.buffer.readline(MAX_TOKEN_CHARACTERS + 1).decode("utf-8-sig", errors="replace").strip()
    if not (token and len(token) <= MAX_TOKEN_CHARACTERS and token.isascii() and token.isprintable()):
        raise SimmuxError(
            Reason.REASON_INVALID_ARGUMENT,
            "That is not a token." if token else "No token was given.",
            f"Pipe it in with --token-stdin, or set {TOKEN_VARIABLE}. A peer's comes from "
            "`simmux token create NAME --scope control` there.",
        )
    return token


def _print_json(message: Message, indent: int | None = 2) -> None:
    print(MessageToJson(message, indent=indent, always_print_fields_with_no_presence=True), flush=True)


def _list_hosts(args: argparse.Namespace) -> None:
    with connect() as client:
        listing = client.host_service.ListHosts(host_pb2.ListHostsRequest())
    if args.json:
        return _print_json(listing)
    print_table(
        ("HOST", "KIND", "STATE"), [(h.name, h.kind, get_enum_name(host_pb2.HostState, h.state)) for h in listing.hosts]
    )
    for host in listing.hosts:
        if host.HasField("problem"):
            print_error(f"{host.name}: {SimmuxError.from_proto(host.problem)}")
    return None


def _watch_hosts(args: argparse.Namespace) -> None:
    previous_states: dict[str, str] = {}
    with connect() as client, client.stream(client.host_service.WatchHosts(host_pb2.WatchHostsRequest())) as listings:
        for listing in listings:
            if args.json:
                _print_json(listing, indent=None)
                continue
            states = {
                h.name: f"{get_enum_name(host_pb2.HostState, h.state)}  {h.problem.message}".strip()
                for h in listing.hosts
            }
            for name, state in {**dict.fromkeys(previous_states, "removed"), **states}.items():
                if previous_states.get(name) != state:
                    print(sanitize_text(f"{time.strftime('%H:%M:%S')}  {name}  {state}"), flush=True)
            previous_states = states


def _probe_host(args: argparse.Namespace) -> int:
    with connect() as client:
        response = client.host_service.ProbeHost(host_pb2.ProbeHostRequest(name=args.name))
    problems = [SimmuxError.from_proto(check.error) for check in response.checks if check.HasField("error")]
    if args.json:
        with suppress(BrokenPipeError):
            _print_json(response)
    else:
        rows = [(c.name, "FAILED" if c.HasField("error") else "ok", c.finding) for c in response.checks]
        print_table(("CHECK", "RESULT", "FOUND"), rows)
        for text in dict.fromkeys(map(str, problems)):
            print_error(text)
    return get_exit_code(problems[0]) if problems else 0


def _start_host(args: argparse.Namespace) -> None:
    with connect() as client:
        reject_claimed_devices(client, args.name)
        report_host_state(client, client.host_service.StartHost(host_pb2.StartHostRequest(name=args.name)).host)


def _stop_host(args: argparse.Namespace) -> None:
    with connect() as client:
        reject_claimed_devices(client, args.name)
        client.host_service.StopHost(host_pb2.StopHostRequest(name=args.name))


def _remove_host(args: argparse.Namespace) -> None:
    with connect() as client:
        reject_claimed_devices(client, args.name)
        client.host_service.RemoveHost(host_pb2.RemoveHostRequest(name=args.name))
