"""The only module that starts child processes. No child outlives the daemon, except those of `start_detached`."""

import asyncio
import signal
import subprocess
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypedDict, Unpack

from simmux_daemon.core import reaper
from simmux_daemon.core.errors import SimmuxError, create_limit_error, create_setup_error
from simmux_daemon.core.lines import LineBuffer
from simmux_daemon.core.tasks import enforce_timeout, run_all, spawn, suppress_timeout

MAX_OUTPUT_BYTES = 64 * 2**20
MAX_LINE_BYTES = 2**20


@dataclass(frozen=True)
class CommandResult:
    exit_code: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def error_text(self) -> str:
        return self.stderr.decode(errors="replace")


class Options(TypedDict, total=False):
    # The child's complete environment. None inherits the daemon's.
    env: Mapping[str, str] | None
    cwd: Path | str | None
    stdin: int | IO[bytes]
    stdout: int | IO[bytes]
    stderr: int | IO[bytes]


class _ProcessReaper:
    """Registers each child with the process in `reaper.py`, and restarts that process if it was killed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._group_ids: set[int] = set()

    def start(self) -> None:
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-I", "-S", reaper.__file__]
            self._process = subprocess.Popen(
                command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, bufsize=0, start_new_session=True
            )
            self._send_lines("".join(f"+{group_id}\n" for group_id in self._group_ids))

    def register_child(self, process: Process) -> None:
        self._group_ids.add(process.pid)
        self._send_lines(f"+{process.pid}\n")
        spawn(self._unregister_on_exit(process), f"child {process.pid}")

    async def _unregister_on_exit(self, process: Process) -> None:
        await process.wait()
        self._group_ids.discard(process.pid)
        self._send_lines(f"-{process.pid}\n")

    def _send_lines(self, lines: str) -> None:
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(lines.encode())


_reaper = _ProcessReaper()


async def start(argv: Sequence[str], **options: Unpack[Options]) -> Process:
    """Start a child in a new process group. Its standard streams default to DEVNULL."""
    _reaper.start()
    options = {"stdin": DEVNULL, "stdout": DEVNULL, "stderr": DEVNULL, **options}
    try:
        process = await asyncio.create_subprocess_exec(*argv, start_new_session=True, limit=MAX_LINE_BYTES, **options)
    except OSError as error:
        raise _create_start_error(argv[0], error) from None
    _reaper.register_child(process)
    return process


def start_detached(argv: Sequence[str], env: Mapping[str, str], output: IO[bytes]) -> subprocess.Popen[bytes]:
    """Start a child that keeps running after the daemon exits, such as an emulator."""
    try:
        return subprocess.Popen(argv, env=env, stdin=DEVNULL, stdout=output, stderr=output, start_new_session=True)
    except OSError as error:
        raise _create_start_error(argv[0], error) from None


def _create_start_error(program: str, error: OSError) -> SimmuxError:
    remedy = f"Install {Path(program).name}, or put it on the daemon's PATH."
    return create_setup_error(f"Could not run {program}: {error.strerror}.", remedy)


async def stop(process: Process, grace_seconds: float = 3.0) -> None:
    """Send SIGTERM to the child's process group, and SIGKILL after `grace_seconds`."""
    if process.stdin:
        process.stdin.close()
    if process.returncode is not None:
        return
    reaper.signal_group(process.pid, signal.SIGTERM)
    try:
        async with suppress_timeout(grace_seconds):
            await process.wait()
    finally:
        reaper.signal_group(process.pid, reaper.SIGKILL)
    async with suppress_timeout(1.0):
        await process.wait()


@asynccontextmanager
async def open_child(argv: Sequence[str], **options: Unpack[Options]) -> AsyncIterator[Process]:
    process = await start(argv, **options)
    try:
        yield process
    finally:
        await stop(process)


async def run(
    argv: Sequence[str], *, stdin: bytes = b"", timeout: float = 20.0, env: Mapping[str, str] | None = None
) -> CommandResult:
    # Arguments can contain typed text, so errors include only the program name.
    program = Path(argv[0]).name
    async with (
        open_child(argv, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process,
        enforce_timeout(timeout, program),
    ):
        assert process.stdin and process.stdout and process.stderr
        # The child may have exited already.
        if stdin and not process.stdin.is_closing():
            process.stdin.write(stdin)
        process.stdin.close()
        stdout, stderr = await run_all(read_all(process.stdout, program), read_all(process.stderr, program))
        return CommandResult(await process.wait(), stdout, stderr)


async def read_all(stream: asyncio.StreamReader, program: str) -> bytes:
    try:
        await stream.readexactly(MAX_OUTPUT_BYTES + 1)
    except asyncio.IncompleteReadError as end:
        return end.partial
    raise create_limit_error(f"The output of {program}", "64 MiB")


@asynccontextmanager
async def follow_output(
    argv: Sequence[str], env: Mapping[str, str] | None = None
) -> AsyncIterator[AsyncIterator[bytes]]:
    async with open_child(argv, env=env, stdin=PIPE, stdout=PIPE) as process:
        assert process.stdout
        yield read_lines(process.stdout)


async def read_lines(stream: asyncio.StreamReader) -> AsyncIterator[bytes]:
    """Yield each line without its line ending. Lines longer than MAX_LINE_BYTES are dropped."""
    buffer = LineBuffer(MAX_LINE_BYTES)
    while chunk := await stream.read(2**16):
        for line in buffer.feed(chunk):
            yield line
    for line in buffer.flush():
        yield line
