"""`/demo/run` runs a command line in the demo's simulated tools. Nothing runs on the host."""

import asyncio
import base64
import contextlib
import json
from functools import partial

from aiohttp import web

from simmux_daemon.demo.hub.web import HttpError, open_stream, parse_json_object, run_concurrently
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.tools.console import Console
from simmux_daemon.demo.tools.run import run_tool


async def run_command(registry: PhoneRegistry, request: web.Request) -> web.StreamResponse:
    body = parse_json_object(request.query.get("command") or await request.read()) or {}
    argv = body.get("argv")
    if not isinstance(argv, list) or not argv or not all(isinstance(argument, str) for argument in argv):
        raise HttpError(400, error="argv must be a list of strings")
    try:
        stdin = base64.b64decode(str(body.get("stdin") or ""), validate=True)
    except ValueError:
        raise HttpError(400, error="stdin must be base64") from None
    messages: asyncio.Queue[dict[str, object]] = asyncio.Queue()

    def forward_output(stream: str, data: bytes) -> None:
        messages.put_nowait({stream: base64.b64encode(data).decode()})

    async def run_to_exit() -> None:
        console = Console(partial(forward_output, "stdout"), partial(forward_output, "stderr"), stdin)
        try:
            messages.put_nowait({"exit": await run_tool(registry, argv, console)})
        finally:
            messages.shutdown()

    response = await open_stream(request, "application/x-ndjson")
    async with run_concurrently(run_to_exit()):
        with contextlib.suppress(asyncio.QueueShutDown):
            while True:
                await response.write(json.dumps(await messages.get()).encode() + b"\n")
    return response
