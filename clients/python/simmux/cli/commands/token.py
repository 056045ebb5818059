"""`token create`, `list` and `revoke`."""

import argparse
import re
import sys
from datetime import datetime, timedelta

from google.protobuf.timestamp_pb2 import Timestamp

from simmux.cli.common import connect, print_table
from simmux.enums import get_enum_name, get_enum_names
from simmux.errors import SimmuxError
from simmux.v1 import auth_pb2
from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def configure_token(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  simmux token create laptop --scope control --expires 30d"
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    create = actions.add_parser("create", help="make a token and print its secret, once")
    create.add_argument("name")
    create.add_argument("--scope", type=str.lower, choices=get_enum_names(Scope), default="view", help="default: view")
    create.add_argument(
        "--expires", type=_parse_lifetime, metavar="TIME", help="such as 90m, 12h or 30d (default: never)"
    )
    create.set_defaults(run=_create_token)
    actions.add_parser("list", help="list the tokens").set_defaults(run=_list_tokens)
    revoke = actions.add_parser("revoke", help="delete a token and end its open streams")
    revoke.add_argument("name")
    revoke.set_defaults(run=_revoke_token)


def _parse_lifetime(text: str) -> timedelta:
    if not (match := re.fullmatch(r"(\d{1,5})\s*([smhdw])", text.strip().lower())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number with a unit (s, m, h, d or w)")
    return timedelta(**{_UNITS[match[2]]: int(match[1])})


def _create_token(args: argparse.Namespace) -> None:
    if sys.__stdout__ is None:
        raise _create_output_error("standard output is closed")
    request = auth_pb2.CreateTokenRequest(name=args.name, scope=get_enum_names(Scope)[args.scope], ttl=args.expires)
    with connect() as client:
        secret = client.auth_service.CreateToken(request).secret
        try:
            print(secret, flush=True)
        except OSError as error:
            client.auth_service.RevokeToken(auth_pb2.RevokeTokenRequest(name=args.name))
            raise _create_output_error(str(error.strerror)) from None


def _create_output_error(cause: str) -> SimmuxError:
    return SimmuxError(
        Reason.REASON_STORAGE_FAILED, f"The secret could not be printed ({cause}), so there is no token."
    )


def _list_tokens(args: argparse.Namespace) -> None:
    with connect() as client:
        tokens = client.auth_service.ListTokens(auth_pb2.ListTokensRequest()).tokens
    rows = [
        (t.name, get_enum_name(Scope, t.scope), _format_time(t.create_time), _format_time(t.expire_time))
        for t in tokens
    ]
    print_table(("NAME", "SCOPE", "CREATED", "EXPIRES"), rows)


def _format_time(timestamp: Timestamp) -> str:
    return f"{datetime.fromtimestamp(timestamp.seconds):%Y-%m-%d %H:%M}" if timestamp.seconds else "never"


def _revoke_token(args: argparse.Namespace) -> None:
    with connect() as client:
        client.auth_service.RevokeToken(auth_pb2.RevokeTokenRequest(name=args.name))
