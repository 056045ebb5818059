"""`boot` and `shutdown`."""

import argparse

from simmux.cli.common import (
    add_actor_flag,
    add_device_flag,
    connect_as,
    get_device_argument,
    print_line,
    sanitize_text,
    show_progress,
)
from simmux.cli.selection import select_device


def _add_device_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subject", nargs="?", metavar="DEVICE", help="the same as --device")
    add_device_flag(parser)
    add_actor_flag(parser)


def configure_boot(parser: argparse.ArgumentParser) -> None:
    _add_device_arguments(parser)
    parser.add_argument("--model", default="", help="for a pool: which model to rent")
    parser.set_defaults(run=_boot_device)


def _boot_device(args: argparse.Namespace) -> None:
    query = get_device_argument(args, args.subject)
    with connect_as(args.actor) as client, show_progress() as on_progress:
        device = client.boot(query, args.model, on_progress)
    print(sanitize_text(device.name))


def configure_shutdown(parser: argparse.ArgumentParser) -> None:
    _add_device_arguments(parser)
    parser.set_defaults(run=_shut_down_device)


def _shut_down_device(args: argparse.Namespace) -> None:
    query = get_device_argument(args, args.subject)
    with connect_as(args.actor) as client:
        selection = select_device(client, query)
        client.shutdown(selection.device)
    if selection.has_several_running:
        print_line(f"Shut down {selection.device}.")
