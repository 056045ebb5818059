"""`mcp`: runs the MCP server, or prints an agent's configuration."""

import argparse
import os

from simmux.mcp.snippets import AGENTS, format_all_snippets, format_snippet

_EXAMPLES = """examples:
  simmux mcp --print-config              how to connect each common agent
  simmux mcp --compact --print-config cursor

It uses the daemon on this machine, and starts one if need be. For another, set SIMMUX_ADDRESS and SIMMUX_TOKEN."""


def configure_mcp(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("--compact", action="store_true", help="four tools and a launcher, for an agent with a shell")
    parser.add_argument("--project", metavar="DIR", help="the app's repository, where a call names none")
    parser.add_argument(
        "--print-config", nargs="?", const="all", choices=("all", *AGENTS), help="print an agent's configuration"
    )
    parser.set_defaults(run=_run_mcp)


def _run_mcp(args: argparse.Namespace) -> None:
    from simmux.project.settings import resolve_directory

    project = str(resolve_directory(args.project)) if args.project else ""
    if args.print_config:
        flags = [*(["--compact"] if args.compact else []), *(["--project", project] if project else [])]
        print(format_all_snippets(flags) if args.print_config == "all" else format_snippet(args.print_config, flags))
        return
    from simmux.mcp.server import serve_stdio

    if project:
        os.environ["SIMMUX_PROJECT"] = project
    serve_stdio(args.compact)
