"""The `simmux` command. It imports only the module of the requested command."""

import argparse
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn, cast

from simmux import __version__
from simmux.verbs.table import VERBS

# Maps a command to its module in `commands`, which defines `configure_<command>(parser)`, and to its help.
COMMANDS = {
    "serve": ("daemon", "Run the daemon in the foreground"),
    "panel": ("daemon", "Open the browser panel"),
    "status": ("daemon", "Show the daemon, its hosts and its streams"),
    "stop": ("daemon", "Stop the daemon"),
    "service": ("service", "Start the daemon at login, with launchd or systemd"),
    "setup": ("setup", "Install what a host needs, after asking"),
    "host": ("host", "Add, list and manage hosts"),
    "token": ("token", "Create, list and revoke tokens"),
    "mcp": ("mcp", "Serve the verbs to a coding agent, over MCP"),
    "completion": ("completion", "Print a shell's completion script"),
    "boot": ("devices", "Start a device, or rent one from a pool"),
    "shutdown": ("devices", "Stop a device, or release a rented one"),
    "selftest": ("selftest", "Exercise a device's capabilities, and write a report"),
    "watch": ("screen", "Write the live video to standard output, as H.264"),
    "record": ("screen", "Record the screen to an MP4 file"),
    "input": ("input", "Send raw touches, keys, buttons and text"),
    **{verb.name: ("verbs", verb.summary) for verb in VERBS.values()},
}
_FLAG_FORMS = {"device": "Name a device with -d DEVICE.", "output": "Name the output file with -o FILE."}
_EXAMPLES = """examples:
  simmux serve --demo                    four virtual phones, and a link to the panel
  simmux setup                           use this machine's simulators and emulators
  simmux host add mac --ssh me@mini      and those of a Mac across the room
  simmux snapshot -d iphone              what is on the screen, with uids
  simmux tap e4 -d iphone --snapshot
  simmux mcp --print-config              connect a coding agent

`simmux COMMAND --help` describes a command."""


class _StoreOnce(argparse.Action):
    """The default action. argparse's own keeps the last value of a repeated flag and drops the others."""

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: object, flag: str | None = None
    ) -> None:
        if flag:
            given_flags = cast(Parser, parser).given_flags
            if self.dest in given_flags:
                parser.error(f"{'/'.join(self.option_strings)} takes one value, but is given more than once")
            given_flags.add(self.dest)
        setattr(args, self.dest, value)


class Parser(argparse.ArgumentParser):
    """Parses one command line: `given_flags` collects the `dest` of each flag with a value, subcommands included."""

    def __init__(self, given_flags: set[str] | None = None, **options: object) -> None:
        defaults = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
        super().__init__(**defaults | options)  # type: ignore[arg-type]
        self.given_flags = set() if given_flags is None else given_flags
        self.set_defaults(given_flags=self.given_flags)
        for action_name in (None, "store"):
            self.register("action", action_name, _StoreOnce)

    def add_subparsers(self, **options: Any) -> Any:
        return super().add_subparsers(parser_class=cast(Any, partial(Parser, self.given_flags)), **options)

    def error(self, message: str) -> NoReturn:
        # argparse exits with 2, which simmux reserves for setup errors.
        self.print_usage(sys.stderr)
        self.exit(1, f"{self.prog}: {message}\n")


def build_parser(only: str | None = None, complete: bool = False) -> Parser:
    """Build the parser with the arguments of the command `only`, of no command, or of all if `complete`."""
    parser = Parser(
        prog="simmux", description="Watch and drive iOS simulators and Android emulators.", epilog=_EXAMPLES
    )
    parser.add_argument("--version", action="version", version=f"simmux {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in ({only: COMMANDS[only]} if only in COMMANDS else COMMANDS).items():
        command = commands.add_parser(name, help=summary, description=f"{summary}.")
        if name == only or complete:
            module = importlib.import_module(f"simmux.cli.commands.{module_name}")
            if name in VERBS:
                module.configure_verb(VERBS[name], command)
            else:
                getattr(module, f"configure_{name}")(command)
    return parser


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    name = argv[0] if argv else "--help"
    if name == "help":
        return parse_arguments([*argv[1:2], "--help"])
    if name in ("-d", "--device") and len(argv) > 2:
        return parse_arguments([argv[2], *argv[:2], *argv[3:]])
    name = name.replace("-", "_") if name.replace("-", "_") in COMMANDS else name
    parser = build_parser(name)
    if name not in COMMANDS and not name.startswith("-"):
        import difflib

        suggestion = "".join(f" Did you mean `{other}`?" for other in difflib.get_close_matches(name, COMMANDS, 1))
        parser.exit(1, f"simmux: {name!r} is not a command.{suggestion} See `simmux --help`.\n")
    if name not in VERBS:
        args, extra_arguments = parser.parse_known_args([name, *argv[1:]])
        if extra_arguments:
            forms = [form for dest, form in _FLAG_FORMS.items() if dest in args]
            hints = " ".join([*forms, f"See `simmux {name} -h`."])
            parser.exit(1, f"simmux {name}: unrecognized arguments: {' '.join(extra_arguments)}\n{hints}\n")
        return args
    # argparse leaves unparsed the positionals after a flag, and those that look like negative numbers.
    end = argv.index("--") if "--" in argv else len(argv)
    args, extra_arguments = parser.parse_known_args([name, *argv[1:end]])
    if any(re.match(r"--?[^\d\s]\S*$", argument) for argument in extra_arguments):
        # Do not echo the argument, which may be secret text to type.
        parser.exit(1, f"simmux: {name} has no such flag: see `simmux {name} -h`. Put -- before text like a flag.\n")
    args.spare = [*extra_arguments, *argv[end + 1 :]]
    return args


def run_cli(argv: Sequence[str], admit: Callable[[argparse.Namespace], None] | None = None) -> NoReturn:
    """Run a command and exit the process. Startup and exit are optimized, since an agent pays for them at each step."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    _prepare_standard_streams()
    try:
        # Imports create no garbage, so collecting during them wastes time.
        gc.disable()
        args = parse_arguments(argv)
        from simmux.cli.common import run_command

        gc.freeze()
        gc.enable()
        code = run_command(args, admit)
    except KeyboardInterrupt:
        code = 130
    # Output is flushed, and tearing down gRPC and the interpreter takes longer than most verbs.
    os._exit(code)


def _prepare_standard_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # Reopen the closed descriptor, or a socket would reuse its number.
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode))
    for stream in (sys.stdout, sys.stderr):
        # Windows would encode a pipe in a code page that lacks most of an app's text.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def main() -> NoReturn:
    run_cli(sys.argv[1:])
