"""An `agent-device` command bound to one device and claim, for agents that know that CLI.

It reaches the device through the daemon's relay, which enforces the binding. This module only supplies the flags.
"""

import errno
import http.client
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

CHECK_TIMEOUT_SECONDS = 3.0

_REDIRECT_VARIABLES = ("AGENT_DEVICE_DAEMON_BASE_URL", "AGENT_DEVICE_DAEMON_AUTH_TOKEN", "AGENT_DEVICE_CONFIG")
_REJECTED_COMMANDS = {
    **dict.fromkeys(("connect", "disconnect", "auth", "daemon", "proxy"), "would replace or share this connection"),
    "device": "reads this machine's claims, and not those of the device's host",
}
_DEVICE_FLAGS = ("--platform", "--udid", "--serial")
_ALL_FLAGS = (*_DEVICE_FLAGS, "--session", "--config")
# The binding's flags that each command rejects.
_OMITTED_FLAGS = {
    **dict.fromkeys(("connection", "takeover"), _DEVICE_FLAGS),
    **dict.fromkeys(("cdp", "plugins", "web"), _ALL_FLAGS),
    "mcp": (*_DEVICE_FLAGS, "--session"),
}
_LOCAL_COMMANDS = ("cdp", "connection", "plugins", "web")
# The global flags that take no value.
_SWITCHES = ("--json", "--debug", "--verbose", "-v", "--cost")
_CLAIM_ENDED_MESSAGE = "The claim on this device has ended. Call device_open again."
_SANDBOX_HINT = "This shell may be sandboxed from the network. Allow it to reach 127.0.0.1, or use simmux's MCP tools."


def find_possible_commands(options: Sequence[str]) -> list[str]:
    """Return the arguments that may be the command: flag values are ambiguous. The last is the most likely."""
    candidates = []
    for previous, argument in zip(["", *options], options, strict=False):
        if not argument.startswith("-"):
            candidates.append(argument)
            if not previous.startswith("-") or "=" in previous or previous in _SWITCHES:
                break
    return candidates


def _check_connection(config: Path) -> str:
    try:
        settings = json.loads(config.read_text())
    except OSError, ValueError:
        return _CLAIM_ENDED_MESSAGE
    connection = http.client.HTTPConnection(urlsplit(settings["daemonBaseUrl"]).netloc, timeout=CHECK_TIMEOUT_SECONDS)
    try:
        # The relay handles this route itself, so a slow device is not mistaken for a lost connection.
        connection.request("GET", "/claim", headers={"Authorization": f"Bearer {settings['daemonAuthToken']}"})
        is_held = connection.getresponse().status == 204
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, OSError) and error.errno in (errno.EPERM, errno.EACCES):
            return f"Connecting to the simmux daemon is not permitted. {_SANDBOX_HINT}"
        return f"The connection to the simmux daemon has dropped. Call device_open again. Otherwise: {_SANDBOX_HINT}"
    finally:
        connection.close()
    return "" if is_held else _CLAIM_ENDED_MESSAGE


def bind_arguments(arguments: list[str], flags: dict[str, str]) -> list[str]:
    """Add `flags` to `arguments`. Exit with a message if the command is rejected or the claim has ended."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = arguments[:end]
    commands = find_possible_commands(options)
    if not commands or commands[-1] in ("help", "version") or {"--help", "-h"} & set(options):
        return arguments
    for command in _REJECTED_COMMANDS.keys() & commands:
        sys.exit(f"agent-device {command} {_REJECTED_COMMANDS[command]}. This launcher is already bound to its device.")
    if commands[-1] not in _LOCAL_COMMANDS and (problem := _check_connection(Path(flags["--config"]))):
        sys.exit(problem)
    omitted_flags = {*_OMITTED_FLAGS.get(commands[-1], ()), *(option.partition("=")[0] for option in options)}
    added = [argument for flag, value in flags.items() if flag not in omitted_flags for argument in (flag, value)]
    return [*options, *added, *arguments[end:]]


def main() -> None:
    binding = json.loads(sys.argv[1])
    argv = [*binding["runtime"], *bind_arguments(sys.argv[2:], binding["flags"])]
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECT_VARIABLES}
    try:
        os.execve(argv[0], argv, {"AGENT_DEVICE_NO_UPDATE_NOTIFIER": "1", **environment})
    except OSError as error:
        sys.exit(f"Cannot run {argv[0]}: {error.strerror}. Install agent-device, and call device_open again.")


if __name__ == "__main__":
    main()
