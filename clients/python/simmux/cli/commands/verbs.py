"""The automation verbs as commands."""

import argparse
import asyncio
import json
import os
import re
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path

from simmux.cli.common import (
    add_actor_flag,
    add_device_flag,
    connect,
    get_device_argument,
    is_standard_output,
    print_error,
    print_line,
    read_standard_input,
    show_progress,
)
from simmux.errors import create_invalid_error
from simmux.files import decode_text, translate_write_errors, write_all
from simmux.project.screenshots import IMAGE_SUFFIX
from simmux.v1.device_pb2 import ListDevicesRequest, Progress
from simmux.verbs.arguments import Arguments, describe_expected_value
from simmux.verbs.connection_manager import ConnectionManager
from simmux.verbs.invocation import OnProgress, VerbResult
from simmux.verbs.session import Session
from simmux.verbs.table import DEVICE, TARGETS, VERBS, Param, Verb

_METAVARS = {"integer": "N", "number": "N", "steps": "JSON|@FILE|-", "vars": "NAME=VALUE"}


def configure_verb(verb: Verb, parser: argparse.ArgumentParser) -> None:
    import textwrap

    paragraphs = [verb.description, *([TARGETS] if verb.accepts_targets else [])]
    parser.description = "\n\n".join(textwrap.fill(paragraph, 78) for paragraph in paragraphs)
    parser.epilog = "\n  ".join(["examples:", *verb.examples])
    for param in _get_positionals(verb):
        word = parser.add_argument(
            f"word-{param.name}", nargs="?", metavar=param.name.upper(), help=_format_help(param)
        )
        # For `simmux completion`. argparse would enforce `choices` before `_assign_positionals` has run.
        vars(word)["suggestions"] = param.choices
    for param in verb.own_params:
        # A positional parameter is also a flag, so that the ones before it can be skipped.
        help_text = argparse.SUPPRESS if param in _get_positionals(verb) else _format_help(param)
        if param.kind == "boolean":
            parser.add_argument(f"--{param.name}", dest=param.name, action="store_const", const=True, help=help_text)
        else:
            action = "append" if param.kind == "vars" else "store"
            metavar = _METAVARS.get(param.kind, param.name.upper())
            parser.add_argument(f"--{param.name}", dest=param.name, action=action, metavar=metavar, help=help_text)
    if verb.cli_flag == "json":
        parser.add_argument("--json", action="store_true", help="print the list response as protobuf JSON")
    elif verb.cli_flag == "output":
        parser.add_argument(
            "-o", "--output", type=Path, metavar="FILE", help="a .png or .jpg; full size unless --scale"
        )
    elif verb.cli_flag == "stdin":
        parser.add_argument("--stdin", action="store_true", help="read the text from standard input")
    add_device_flag(parser, "the one opened, the project's, or the only one running")
    parser.add_argument("--project", metavar="DIR", help="the app's repository (default: $SIMMUX_PROJECT, or here)")
    add_actor_flag(parser)
    parser.set_defaults(run=_run_verb_command, verb=verb.name, spare=[])


def _get_positionals(verb: Verb) -> list[Param]:
    return [DEVICE] if verb.claim_action else verb.positionals


def _format_help(param: Param) -> str:
    kind = describe_expected_value(param) if param.choices or param.bounds else ""
    return "; ".join(filter(None, (param.help[:1].lower() + param.help[1:], kind)))


def _run_verb_command(args: argparse.Namespace) -> None:
    verb = VERBS[args.verb]
    given = collect_arguments(verb, args)
    session = Session(ConnectionManager(args.actor))
    if getattr(args, "json", False):
        return _print_devices()
    output = getattr(args, "output", None)
    _reject_device_name(verb, args, given)
    if verb.cli_flag == "output" and not output and "name" not in args.given_flags:
        output = Path(given.pop("name")) if IMAGE_SUFFIX.search(given.get("name", "")) else None
    outcome = VerbResult()
    if output:
        return _save_screenshot(session.create_invocation(verb, given, lambda _: None, outcome).arguments, output)
    asyncio.run(_execute_verb(session, verb, given, outcome))
    if outcome.error:
        raise outcome.error
    return None


def _reject_device_name(verb: Verb, args: argparse.Namespace, given: Arguments) -> None:
    """Raise if the positional `verb.device_like_param` is the name of a device, or its first words."""
    name = verb.device_like_param
    if name not in given or {name, "device"} & args.given_flags or (name == "bundle-id" and "." in given[name]):
        return
    value = given[name]
    pattern = re.compile(rf"{re.escape(value.strip())}(?![^\W\d_])", re.IGNORECASE)
    with connect() as client:
        devices = client.devices()
    for device in devices:
        spellings = (device.name, f"{device.host}/{device.display_name}") if "/" in value else ()
        if value.strip() and any(map(pattern.match, (*spellings, device.name.rpartition("/")[2], device.display_name))):
            quoted = shlex.quote(value)
            raise create_invalid_error(
                f"{value!r} names a device, but {verb.name} reads this argument as `{name}`.",
                f"For the device, write -d {quoted}. For `{name}`, write --{name} {quoted}.",
            )


async def _execute_verb(session: Session, verb: Verb, given: Arguments, outcome: VerbResult) -> None:
    with ExitStack() as stack:
        bars: list[OnProgress] = []

        def on_progress(step: Progress) -> None:
            # Show progress only on a terminal: in an agent's output it would repeat the result.
            if sys.stderr.isatty():
                bars[:] = bars or [stack.enter_context(show_progress())]
                bars[0](step)

        try:
            await session.execute_verb(verb, given, on_progress, outcome)
        finally:
            # Also after Ctrl-C, which cancels this task, and with it the RPC.
            await session.connection.close()
            stack.close()
            if outcome.text:
                print_line(outcome.text)
            for warning in outcome.warnings:
                print_error(warning)


def collect_arguments(verb: Verb, args: argparse.Namespace) -> Arguments:
    given = {param.name: vars(args)[param.name] for param in verb.own_params if vars(args)[param.name] is not None}
    given |= _assign_positionals(verb, args, given)
    given = {"project": args.project, **given, "device": get_device_argument(args, given.get("device"))}
    if getattr(args, "stdin", False):
        if "text" in given:
            raise create_invalid_error("Give the text, or --stdin, but not both.")
        # The trailing newline that `echo` and editors add would press Enter.
        given["text"] = read_standard_input().removesuffix("\n")
    for param in verb.own_params:
        if param.name in given:
            given[param.name] = _parse_value(param, given[param.name])
    if given.get("path"):
        given["path"] = str(Path.cwd() / os.path.expanduser(given["path"]))  # noqa: PTH111
    return given


def _assign_positionals(verb: Verb, args: argparse.Namespace, flags: Arguments) -> Arguments:
    """Map positional values to parameter names, skipping parameters that flags set or that do not apply."""
    params = _get_positionals(verb)
    values = [word for param in params if (word := vars(args)[f"word-{param.name}"]) is not None] + args.spare
    action = str(flags.get("action") or (values[0] if values else "")).lower()
    params = [param for param in params if param.name not in flags and param.only_for_action in ("", action)]
    # As in `swipe FROM TO`, where the optional direction is omitted.
    if (
        1 < len(values) == len(params) - 1
        and params[0].choices
        and not params[0].required
        and action not in params[0].choices
    ):
        del params[0]
    names = [param.name for param in params]
    names += [
        param.name for param in verb.own_params if param.kind == "steps" and param.required and param.name not in flags
    ]
    if len(values) > len(names):
        remedy = f"Name a device with -d DEVICE. Quote text that has spaces. For example: {verb.examples[0]}"
        raise create_invalid_error(f"{verb.name} got too many words.", remedy)
    return dict(zip(names, values, strict=False))


def _parse_value(param: Param, value: str | list[str]) -> object:
    """Convert `value` to its JSON form. An invalid value is returned unchanged, for `validate_arguments` to reject."""
    if isinstance(value, list):
        pairs = [pair for item in value for pair in _parse_variables(item).items()]
        if len(dict(pairs)) < len(pairs):
            raise create_invalid_error("--vars sets a variable more than once.", "Give each name once.")
        return dict(pairs)
    if param.kind == "steps" and value == "-":
        return read_standard_input()
    # No JSON text ends in `.json`, so that is a file name without its @.
    if param.kind == "steps" and (value.startswith("@") or value.lower().endswith(".json")):
        # A shell does not expand a ~ after @.
        with Path(os.path.expanduser(path := value.removeprefix("@"))).open("rb") as file:  # noqa: PTH111
            return decode_text(file, path)
    try:
        return float(value) if param.bounds else value
    except ValueError:
        return value


def _parse_variables(text: str) -> dict[str, object]:
    name, equals, value = text.partition("=")
    try:
        if text.lstrip().startswith("{"):
            return dict(json.loads(text))
    except ValueError, RecursionError:
        equals = ""
    if not (name and equals):
        raise create_invalid_error(
            "--vars takes NAME=VALUE, or a JSON object.", "For a secret, set SIMMUX_VAR_NAME instead."
        )
    return {name: value}


def _print_devices() -> None:
    from google.protobuf.json_format import MessageToJson

    with connect() as client:
        listing = client.device_service.ListDevices(ListDevicesRequest())
    print(MessageToJson(listing, always_print_fields_with_no_presence=True))


def _save_screenshot(arguments: Arguments, path: Path) -> None:
    from simmux.cli.output import OutputFile
    from simmux.v1.screen_pb2 import IMAGE_FORMAT_JPEG, IMAGE_FORMAT_PNG

    if "name" in arguments:
        raise create_invalid_error("Give a name, or -o, but not both.")
    image_format = IMAGE_FORMAT_JPEG if path.suffix.lower() in (".jpg", ".jpeg") else IMAGE_FORMAT_PNG
    edge = 0 if arguments.get("full") else arguments.get("scale", 0)
    with ExitStack() as stack:
        output = None if is_standard_output(path) else stack.enter_context(OutputFile(path))
        screenshot = stack.enter_context(connect()).screenshot(arguments["device"], edge, image_format)
        if output:
            output.write(screenshot.data)
            output.commit()
        else:
            with translate_write_errors("standard output"):
                write_all(sys.stdout.fileno(), screenshot.data)
    if output and path.is_file():
        print(f"{path} ({screenshot.width}x{screenshot.height})")
