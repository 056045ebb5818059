"""The configuration that connects each common coding agent to `simmux mcp`."""

import json
import os
import shlex
import sys

from simmux import discovery

# Maps an agent to the location of its configuration.
AGENTS = {
    "claude": "Claude Code: run this",
    "codex": "Codex: in ~/.codex/config.toml",
    "cursor": "Cursor: in .cursor/mcp.json",
    "gemini": "Gemini CLI: in .gemini/settings.json",
    "vscode": "VS Code: in .vscode/mcp.json",
    "opencode": "opencode: in opencode.json",
    "json": "Claude Desktop, Windsurf, Cline, .mcp.json and most others",
}
_COPIED_VARIABLES = ("SIMMUX_ADDRESS", "SIMMUX_CA_FILE", "SIMMUX_DEVICE")
# Codex gives a server only HOME, PATH and a few more variables, plus those in `env_vars`. A daemon that the server
# starts inherits that environment, and needs these to find its tools and to reach its hosts.
_FORWARDED_BY_CODEX = (
    *_COPIED_VARIABLES,
    *("SIMMUX_TOKEN", "SIMMUX_PROJECT", "SIMMUX_ACTOR"),
    *("ANDROID_HOME", "ANDROID_SDK_ROOT", "ANDROID_USER_HOME", "ANDROID_AVD_HOME", "JAVA_HOME", "DEVELOPER_DIR"),
    *("SSH_AUTH_SOCK", "EXPO_TOKEN", "AGENT_DEVICE_DAEMON_BASE_URL", "AGENT_DEVICE_DAEMON_AUTH_TOKEN"),
)
# Python cannot open a socket on Windows without SYSTEMROOT.
_FORWARDED_ON_WINDOWS = ("SYSTEMROOT", "LOCALAPPDATA", "APPDATA")


def quote_command(argv: list[str]) -> str:
    if sys.platform == "win32":
        import subprocess

        return subprocess.list2cmdline(argv)
    return shlex.join(argv)


def format_all_snippets(flags: list[str]) -> str:
    return "\n\n".join(f"# {location}\n{format_snippet(agent, flags)}" for agent, location in AGENTS.items())


def format_snippet(agent: str, flags: list[str]) -> str:
    # Use an absolute path, since an agent started from the Dock does not have the shell's PATH.
    command, args = sys.executable, ["-P", "-m", "simmux", "mcp", *flags]
    # The default home depends on variables such as XDG_DATA_HOME, which an agent may not pass on.
    env = {"SIMMUX_HOME": str(discovery.get_home_directory())} | {
        name: os.environ[name] for name in _COPIED_VARIABLES if os.environ.get(name)
    }
    if "SIMMUX_ADDRESS" in env:
        env["SIMMUX_TOKEN"] = "PASTE_A_TOKEN_HERE"
    server: dict[str, object] = {"command": command, "args": args, "env": env}
    if agent == "claude":
        settings = [argument for name, value in env.items() for argument in ("--env", f"{name}={value}")]
        return quote_command(["claude", "mcp", "add", "simmux", *settings, "--", command, *args])
    if agent == "codex":
        import tomlkit

        env_vars = [
            *_FORWARDED_BY_CODEX,
            *(_FORWARDED_ON_WINDOWS if sys.platform == "win32" else ()),
            *sorted(name for name in os.environ if name.startswith(discovery.SECRET_PREFIX)),
        ]
        # Its default of 60 s is less than a boot or an install may take.
        return tomlkit.dumps(
            {"mcp_servers": {"simmux": {"tool_timeout_sec": 900, "env_vars": env_vars, **server}}}
        ).strip()
    if agent == "opencode":
        local = {"type": "local", "command": [command, *args], "environment": env}
        return json.dumps({"mcp": {"simmux": local}}, indent=2)
    if agent == "vscode":
        return json.dumps({"servers": {"simmux": {"type": "stdio", **server}}}, indent=2)
    return json.dumps({"mcpServers": {"simmux": server}}, indent=2)
