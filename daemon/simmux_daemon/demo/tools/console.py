"""A command's standard streams, exit status and errors."""

from asyncio import StreamReader
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field


class Exit(Exception):
    """Ends a command with `code`, after printing `error` on standard error. Some real tools fail with code 0."""

    def __init__(self, code: int, error: str = "") -> None:
        self.code, self.error = code, error


def create_simctl_error(domain: str, code: int, *lines: str) -> Exit:
    heading = f"An error was encountered processing the command (domain={domain}, code={code}):"
    return Exit(code % 256, "\n".join((heading, *lines)))


def create_not_found_error() -> Exit:
    return create_simctl_error(
        "NSPOSIXErrorDomain", 2, "The operation couldn’t be completed. No such file or directory"
    )


@dataclass
class ProcessState:
    ignores_hangup: bool = False


@dataclass(frozen=True)
class Console:
    stdout: Callable[[bytes], None]
    stderr: Callable[[bytes], None]
    stdin: bytes = b""
    # Replaces `stdin` for a process that adbd started.
    stdin_stream: StreamReader | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    process: ProcessState = field(default_factory=ProcessState)

    async def read_all(self) -> bytes:
        return await self.stdin_stream.read() if self.stdin_stream else self.stdin

    async def read_line(self) -> bytes:
        """Only a stream is read by line."""
        return await self.stdin_stream.readline() if self.stdin_stream else b""

    def print(self, *lines: object) -> None:
        self.stdout("".join(f"{line}\n" for line in lines).encode(errors="replace"))

    async def run_for_status(self, command: Awaitable[object]) -> int:
        try:
            await command
        except Exit as exit_error:
            if exit_error.error:
                self.stderr(f"{exit_error.error}\n".encode(errors="replace"))
            return exit_error.code
        return 0


def get_option(arguments: Sequence[str], *names: str) -> str | None:
    """Return the value of the first option in `names`, given as `--name value` or `--name=value`."""
    for argument, following in zip(arguments, [*arguments[1:], None], strict=False):
        name, equals, value = argument.partition("=")
        if name in names:
            return value if equals else following
    return None
