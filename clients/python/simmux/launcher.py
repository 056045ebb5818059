"""The `simmux` command that a compact MCP session gives its agent, bound to one device and claim."""

import json
import os
import sys
from pathlib import Path

from simmux.cli.main import run_cli
from simmux.mcp.binding import REOPEN_REMEDY, Binding
from simmux.verbs.table import VERBS

_ALLOWED_COMMANDS = {"input", "record", "watch", "help", "-h", "--help", "--version"}
_ALLOWED_COMMANDS |= {verb.name for verb in VERBS.values() if not verb.claim_action}


def main() -> None:
    file, argv = Path(sys.argv[1]), sys.argv[2:]
    try:
        fields, written_at = json.loads(file.read_bytes()), file.stat().st_mtime
        binding = Binding(*(fields[name] for name in Binding._fields))
    except OSError, ValueError, KeyError:
        print(f"simmux: This command ended with its claim.\n{REOPEN_REMEDY}", file=sys.stderr)
        sys.exit(3)
    if argv and argv[0] not in _ALLOWED_COMMANDS:
        commands = ", ".join(sorted(filter(str.isalpha, _ALLOWED_COMMANDS)))
        sys.exit(f"simmux: This command has no `{argv[0]}`. It has: {commands}.")
    for name in ("address", "token", "ca_file", "actor", "device", "project"):
        os.environ[f"SIMMUX_{name.upper()}"] = getattr(binding, name)
    run_cli(argv, lambda args: binding.verify_claim(args, written_at))


if __name__ == "__main__":
    main()
