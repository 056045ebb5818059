"""Discovers and runs this machine's SDK tools. It does not need Node."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from pathlib import Path

from simmux_daemon.core import process
from simmux_daemon.core.process import CommandResult
from simmux_daemon.hosts.sdk.discovery import DISCOVERY_SECONDS, Toolchain, build_discovery_script


class LocalRunner:
    def __init__(self, home: str = "", node: str = "", android_sdk: str = "") -> None:
        self._discovery_script = build_discovery_script(home, node, android_sdk)
        self._toolchain: Toolchain | None = None

    async def get_toolchain(self) -> Toolchain:
        return self._toolchain or await self.discover_toolchain()

    async def discover_toolchain(self) -> Toolchain:
        result = await process.run(["/bin/sh"], stdin=self._discovery_script.encode(), timeout=DISCOVERY_SECONDS)
        self._toolchain = Toolchain.from_report(result.text.split("\n"))
        return self._toolchain

    async def run(self, argv: Sequence[str], *, stdin: bytes = b"", timeout: float = 20.0) -> CommandResult:
        return await process.run(argv, stdin=stdin, timeout=timeout, env=await self.get_environment())

    @asynccontextmanager
    async def stream_lines(self, argv: Sequence[str]) -> AsyncIterator[AsyncIterator[bytes]]:
        async with process.follow_output(argv, env=await self.get_environment()) as lines:
            yield lines

    def stage_file(self, path: Path) -> AbstractAsyncContextManager[str]:
        return nullcontext(str(path))

    async def get_environment(self) -> dict[str, str]:
        # An emulator or an adb server outlives the daemon, and must not keep its token.
        inherited = {name: value for name, value in os.environ.items() if name != "SIMMUX_TOKEN"}
        return inherited | (await self.get_toolchain()).environment
