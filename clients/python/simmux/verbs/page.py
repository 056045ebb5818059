"""Prints docs/tools.md: `python -m simmux.verbs.page > docs/tools.md`."""

import textwrap

from simmux.verbs.arguments import describe_expected_value
from simmux.verbs.table import TARGETS, VERBS, Param, Verb

_INTRODUCTION = (
    "Each verb is a CLI command and an MCP tool of the same name and parameters, and prints the same text through "
    "both. Every verb also takes `device` and `project`. [Coding agents](agents.md) explains those, claims, steps and "
    "secrets, and [the command line](cli.md) has the exit codes."
)


def format_page() -> str:
    parts = [
        "# Tools",
        "<!-- Made by `python -m simmux.verbs.page > docs/tools.md` from clients/python/simmux/verbs/table.py. -->",
        _wrap_text(_INTRODUCTION),
        _wrap_text(TARGETS),
        _format_table(["Verb", "What it does"], [[f"[`{v.name}`](#{v.name})", v.summary] for v in VERBS.values()]),
    ]
    for verb in VERBS.values():
        parts += [f"## {verb.name}", _wrap_text(verb.description)]
        if verb.own_params:
            parts.append(
                _format_table(
                    ["Parameter", "On the CLI", "Value", "Meaning"], [_format_row(verb, p) for p in verb.own_params]
                )
            )
        parts.append("\n".join(["```sh", *verb.examples, "```"]))
    return "\n\n".join(parts) + "\n"


def _format_row(verb: Verb, param: Param) -> list[str]:
    cli_form = f"position {verb.positionals.index(param) + 1}" if param in verb.positionals else f"`--{param.name}`"
    return [
        f"`{param.name}`" + (", required" if param.required else ""),
        cli_form,
        describe_expected_value(param),
        param.help,
    ]


def _format_table(heading: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))


def _wrap_text(text: str) -> str:
    return textwrap.fill(text, 120, break_on_hyphens=False)


if __name__ == "__main__":
    print(format_page(), end="")
