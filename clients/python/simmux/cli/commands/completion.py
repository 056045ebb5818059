"""`completion`: generates a shell's completion script from the command parsers."""

import argparse
from collections.abc import Iterator

import shtab

from simmux.cli.main import build_parser

_PATH_METAVARS = ("FILE", "PATH", "DIR")
_EXAMPLES = """examples:
  simmux completion bash > ~/.local/share/bash-completion/completions/simmux
  simmux completion zsh > ~/.zfunc/_simmux
  simmux completion fish > ~/.config/fish/completions/simmux.fish

Create the directory first. For zsh, put `fpath+=~/.zfunc` before `compinit` in ~/.zshrc."""


def configure_completion(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))
    parser.set_defaults(run=_print_completion)


def _print_completion(args: argparse.Namespace) -> None:
    parser = build_parser(complete=True)
    for action in _walk_actions(parser):
        action.choices = vars(action).get("suggestions") or action.choices
        if action.metavar in _PATH_METAVARS:
            vars(action)["complete"] = shtab.DIRECTORY if action.metavar == "DIR" else shtab.FILE
    print(shtab.complete(parser, args.shell))


def _walk_actions(parser: argparse.ArgumentParser) -> Iterator[argparse.Action]:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _walk_actions(command)
        else:
            yield action
