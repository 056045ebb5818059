"""Argument, output and connection helpers for the commands."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from simmux.errors import SimmuxError, convert_os_error, create_invalid_error
from simmux.v1.errors_pb2 import Reason

if TYPE_CHECKING:
    from simmux.client import Client
    from simmux.v1.device_pb2 import Progress

_REASONS_OF_EXIT_CODE = {
    1: "INVALID_ARGUMENT LIMIT_EXCEEDED NOT_FOUND ALREADY_EXISTS DEVICE_AMBIGUOUS",
    2: "UNAUTHENTICATED PERMISSION_DENIED BAD_CONFIG SETUP_NEEDED VERSION_MISMATCH STORAGE_FAILED HOST_REFUSED "
    "UNSUPPORTED TEXT_UNSUPPORTED APP_NOT_INSTALLED",
    4: "TARGET_NOT_FOUND TARGET_AMBIGUOUS TARGET_STALE TARGET_DISABLED TARGET_COVERED NOT_SATISFIED ACTION_FAILED "
    "APP_CRASHED",
    124: "TIMED_OUT",
}
_UNREACHABLE_EXIT_CODE = 3


def get_exit_code(error: SimmuxError) -> int:
    codes = {Reason.Value(f"REASON_{n}"): code for code, names in _REASONS_OF_EXIT_CODE.items() for n in names.split()}
    return codes.get(error.reason, _UNREACHABLE_EXIT_CODE)


def run_command(args: argparse.Namespace, admit: Callable[[argparse.Namespace], None] | None) -> int:
    code: int | None = None
    try:
        if admit:
            admit(args)
        code = args.run(args)
        sys.stdout.flush()
        return code or 0
    except SimmuxError as error:
        print_error(str(error))
        return get_exit_code(error)
    except BrokenPipeError:
        # The reader closed the pipe, as ffplay does on exit.
        return code or 0
    except UnicodeEncodeError:
        print_error("An argument or a variable is not valid Unicode.\nGive it as UTF-8.")
        return 1
    except OSError as error:
        print_error(str(convert_os_error(error)))
        return 2
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()


def connect(start_daemon: bool = True) -> Client:
    from simmux.client import Client

    return Client(actor=os.environ.get("SIMMUX_ACTOR", ""), start_daemon=start_daemon)


def connect_as(actor: str) -> Client:
    """Connect for a command that changes a device. With an `actor` it has the agent scope, so claims apply to it."""
    from simmux.client import Client

    client = Client(actor=actor, start_daemon=True)
    if actor:
        client.metadata.append(("simmux-scope", "agent"))
    return client


def reject_claimed_devices(client: Client, host: str = "") -> None:
    """Keep an agent from stopping a host, or the daemon, while another caller has the claim on one of its devices.

    Those RPCs need the admin scope, so the daemon cannot tell that an agent calls them.
    """
    from simmux.verbs.holders import is_held_by

    if actor := os.environ.get("SIMMUX_ACTOR", ""):
        for device in client.devices():
            is_affected = host.strip().casefold() in ("", device.host.casefold())
            if is_affected and device.holder and not is_held_by(device.holder, actor):
                message = f"{device.holder} has the claim on {device.name}."
                raise SimmuxError(Reason.REASON_DEVICE_CLAIMED, message, "Wait until the claim ends.")


def add_actor_flag(parser: argparse.ArgumentParser, default: str | None = None) -> None:
    parser.add_argument(
        "--as",
        dest="actor",
        default=default or os.environ.get("SIMMUX_ACTOR", ""),
        metavar="NAME",
        help="act as the agent of this name, to which claims apply (default: $SIMMUX_ACTOR)",
    )


def get_device_argument(args: argparse.Namespace, positional: str | None) -> str:
    """Return the device of a command that accepts it as a positional argument or as -d."""
    if positional and "device" in args.given_flags:
        raise create_invalid_error("The device is given twice: as an argument and with -d.", "Give it once.")
    return str(positional or args.device)


def add_device_flag(parser: argparse.ArgumentParser, default_description: str = "the only running device") -> None:
    parser.add_argument(
        "-d",
        "--device",
        default=os.environ.get("SIMMUX_DEVICE", ""),
        help=f"any unique name or prefix (default: $SIMMUX_DEVICE, else {default_description})",
    )


def parse_positive_integer(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text) < 2**31):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def sanitize_text(text: str) -> str:
    """Replace control characters, so that device text cannot move the cursor or retitle the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def print_line(text: str, file: TextIO | None = None) -> None:
    """Ignore a closed pipe, which must neither stop the command nor change its exit code."""
    with suppress(BrokenPipeError):
        print(sanitize_text(text), file=file, flush=True)


def print_error(text: str) -> None:
    # Keep the exit code even if standard error is not writable.
    with suppress(OSError):
        print_line(f"simmux: {text}", sys.stderr)


def is_standard_output(path: Path) -> bool:
    return str(path) in ("-", "/dev/stdout")


def read_standard_input() -> str:
    from simmux.files import decode_text

    return decode_text(sys.stdin.buffer, "The input").replace("\r\n", "\n")


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print plain columns. Cells are never wrapped or truncated, so names can be copied and piped."""
    lines = [[sanitize_text(cell).replace("\n", " ") for cell in row] for row in (heading, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print_line("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


@contextmanager
def show_progress() -> Iterator[Callable[[Progress], None]]:
    """Show progress on standard error: a live bar on a terminal, and otherwise one line for each step."""
    if not sys.stderr.isatty():
        printed_messages: set[str] = set()

        def print_once(step: Progress) -> None:
            if step.message not in printed_messages:
                printed_messages.add(step.message)
                print_line(step.message, sys.stderr)

        yield print_once
        return
    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda step: bar.update(
            task,
            description=sanitize_text(step.message),
            completed=step.fraction,
            total=1 if step.HasField("fraction") else None,
        )
