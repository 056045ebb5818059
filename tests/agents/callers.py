"""Calls a verb through MCP or the CLI with one signature: `await agent("tap", target="id:go")`."""

import asyncio
import json
import subprocess
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import mcp

from simmux.verbs.table import VERBS
from tests.harness import SIMMUX


@dataclass
class VerbReply:
    text: str
    failed: bool
    images: list = field(default_factory=list)
    code: int | None = None


class Agent:
    def __init__(self):
        self.transcript = []

    async def __call__(self, verb, **arguments):
        """Return the text of a call that must succeed."""
        reply = await self.try_verb(verb, **arguments)
        assert not reply.failed, f"{verb}: {reply.text}"
        return reply.text

    async def expect_rejection(self, verb, **arguments):
        reply = await self.try_verb(verb, **arguments)
        assert reply.failed, f"{verb}: {reply.text}"
        return reply.text

    async def try_verb(self, verb, **arguments):
        given = {name: value for name, value in arguments.items() if value is not None}
        reply = await self._send(verb, {name.replace("_", "-"): value for name, value in given.items()})
        self.transcript.append(reply.text)
        return reply


class McpAgent(Agent):
    def __init__(self, client):
        super().__init__()
        self.client = client

    async def _send(self, verb, arguments):
        result = await self.client.call_tool(verb, arguments)
        assert result.structured_content is None
        return VerbReply(result.content[0].text, result.is_error, result.content[1:])


class CliAgent(Agent):
    def __init__(self, environment, directory, command=SIMMUX):
        super().__init__()
        self.environment, self.directory, self.command = environment, directory, command

    def run(self, *argv, **options):
        command = [*self.command, *map(str, argv)]
        return subprocess.run(
            command, env=self.environment, cwd=self.directory, capture_output=True, text=True, timeout=150, **options
        )

    async def _send(self, verb, arguments):
        argv = [arguments.pop(param.name) for param in VERBS[verb].positionals if param.name in arguments]
        for name, value in arguments.items():
            argv += (
                [f"--{name}"]
                if value is True
                else [f"--{name}", value if isinstance(value, str) else json.dumps(value)]
            )
        result = await asyncio.to_thread(self.run, verb, *argv)
        text = result.stdout + result.stderr.removeprefix("simmux: ")
        return VerbReply(text.removesuffix("\n"), result.returncode != 0, code=result.returncode)


@asynccontextmanager
async def open_mcp_agent(environment, directory, *flags, **options):
    """Connect the official client to a real `simmux mcp`, whose log goes to `directory`/mcp.err."""
    server = mcp.StdioServerParameters(
        command=SIMMUX[0], args=[*SIMMUX[1:], "mcp", *flags], env=environment, cwd=directory
    )
    with (directory / "mcp.err").open("a") as errors:
        async with mcp.Client(mcp.stdio_client(server, errors), **options) as client:
            yield McpAgent(client)


@asynccontextmanager
async def open_cli_agent(environment, directory):
    yield CliAgent({"SIMMUX_ACTOR": f"shell {directory.name}", **environment}, directory)


AGENTS = {"mcp": open_mcp_agent, "cli": open_cli_agent}
