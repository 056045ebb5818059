"""One connection to a machine: a shell that discovers the tools and then execs the executor.

Commands therefore need no handshake and no login shell, and no shell parses their arguments.
"""

import asyncio
import shlex
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path

from simmux_daemon.core import process
from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error
from simmux_daemon.core.process import CommandResult
from simmux_daemon.core.tasks import cancel, enforce_timeout, spawn
from simmux_daemon.hosts.machine.executor import ERROR_TAIL_BYTES, Executor
from simmux_daemon.hosts.machine.interfaces import Machine, Shell
from simmux_daemon.hosts.machine.settings import PINNED_HUB_PACKAGE, MachineSettings
from simmux_daemon.hosts.sdk.discovery import (
    DISCOVERY_SECONDS,
    LINE_MARKER,
    MINIMUM_NODE,
    Toolchain,
    build_discovery_script,
    get_node_rank,
    read_script,
)

PINGS_PER_TIMEOUT = 6
STDERR_WAIT_SECONDS = 1.0


class Connection:
    """A CommandRunner. If Node is missing or too old, it has a `toolchain` but cannot run commands."""

    def __init__(self, label: str, shell: Shell, toolchain: Toolchain, executor: Executor) -> None:
        self.label, self.toolchain, self.executor = label, toolchain, executor
        self._shell = shell
        self._loss_cause: asyncio.Future[SimmuxError] = asyncio.get_running_loop().create_future()

    async def run(self, argv: Sequence[str], *, stdin: bytes = b"", timeout: float = 20.0) -> CommandResult:
        return await self.executor.run(argv, stdin, timeout)

    @asynccontextmanager
    async def stream_lines(self, argv: Sequence[str]) -> AsyncIterator[AsyncIterator[bytes]]:
        async with self.executor.open_command(argv) as command:
            yield self.executor.read_lines(command)

    def stage_file(self, path: Path) -> AbstractAsyncContextManager[str]:
        return self._shell.stage_file(path, self)

    def forward_port(self, port: int) -> AbstractAsyncContextManager[int]:
        return self._shell.forward_port(port)

    @property
    def is_open(self) -> bool:
        return not self._loss_cause.done()

    async def raise_when_lost(self) -> None:
        raise await asyncio.shield(self._loss_cause)

    def mark_lost(self, cause: SimmuxError) -> None:
        if self.is_open:
            self._loss_cause.set_result(cause)
            self.executor.fail_commands(cause)


@asynccontextmanager
async def connect(machine: Machine, settings: MachineSettings) -> AsyncIterator[Connection]:
    async with (
        machine.open_shell() as shell,
        process.open_child(shell.argv, stdin=PIPE, stdout=PIPE, stderr=PIPE) as child,
    ):
        assert child.stdin and child.stdout and child.stderr
        stderr_tail = bytearray()
        tasks = [spawn(_collect_tail(child.stderr, stderr_tail), "shell errors")]

        async def create_exit_error(was_connected: bool) -> SimmuxError:
            await asyncio.wait(tasks[:1], timeout=STDERR_WAIT_SECONDS)
            return shell.create_exit_error(stderr_tail.decode(errors="replace").strip(), was_connected)

        async def receive_messages() -> None:
            while await executor.receive_message():
                pass
            connection.mark_lost(await create_exit_error(was_connected=True))

        try:
            child.stdin.write(_build_boot_script(machine, settings).encode())
            executor = Executor(child.stdout, child.stdin, machine.label)
            remedy = "Check that logging in there needs no prompt or approval."
            operation = f"Connecting to {machine.label}"
            async with enforce_timeout(DISCOVERY_SECONDS, operation, remedy, Reason.REASON_HOST_UNAVAILABLE):
                toolchain = await _read_report(child.stdout)
                node_error = toolchain and toolchain.check_node_version(machine.label)
                # The shell may read ahead, so send nothing more until the executor has replaced it.
                if toolchain is None or not (node_error or await executor.receive_message()):
                    raise await create_exit_error(was_connected=False)
            toolchain.uses_pinned_hub = settings.hub_package == PINNED_HUB_PACKAGE
            toolchain.has_direct_android = machine.has_direct_android
            connection = Connection(machine.label, shell, toolchain, executor)
            if node_error:
                connection.mark_lost(node_error)
            tasks.append(spawn(receive_messages(), "command output"))
            tasks.append(spawn(_ping_periodically(executor, settings.owner_timeout), "executor pings"))
            try:
                yield connection
            finally:
                connection.mark_lost(create_unavailable_error(f"simmux disconnected from {machine.label}."))
        finally:
            child.stdin.close()
            await cancel(*tasks)


def _build_boot_script(machine: Machine, settings: MachineSettings) -> str:
    executor = shlex.join(["-e", read_script(__package__, "executor.cjs"), LINE_MARKER, str(settings.owner_timeout)])
    discovery = build_discovery_script(machine.home, settings.node, settings.android_sdk)
    # The braces make the shell read the whole script before it runs any of it.
    return f'{{ {discovery}\n[ "$node_rank" -ge {get_node_rank(MINIMUM_NODE)} ] || exit\nexec "$node" {executor}\n}}\n'


async def _read_report(output: asyncio.StreamReader) -> Toolchain | None:
    lines: list[str] = []
    with suppress(ValueError):
        async for raw_line in output:
            if (line := raw_line.decode(errors="replace")).startswith(f"{LINE_MARKER}end="):
                return Toolchain.from_report(lines)
            if line.startswith(LINE_MARKER) and len(lines) < len(Toolchain.model_fields):
                lines.append(line)
    return None


async def _collect_tail(stream: asyncio.StreamReader, tail: bytearray) -> None:
    while chunk := await stream.read(ERROR_TAIL_BYTES):
        tail += chunk
        del tail[:-ERROR_TAIL_BYTES]


async def _ping_periodically(executor: Executor, owner_timeout: float) -> None:
    while True:
        await asyncio.sleep(owner_timeout / PINGS_PER_TIMEOUT)
        executor.send_ping()
