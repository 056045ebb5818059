"""The simulators and emulators of a machine that the system's `ssh` reaches without a prompt."""

import os
import re
import shlex
import socket
import tempfile
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from pydantic import Field, field_validator

from simmux_daemon.core import process
from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error
from simmux_daemon.core.tasks import enforce_timeout, run_all
from simmux_daemon.device.interfaces import CommandRunner
from simmux_daemon.hosts.base import Host, HostContext, UserPath
from simmux_daemon.hosts.machine.host import MachineHost
from simmux_daemon.hosts.machine.interfaces import Shell
from simmux_daemon.hosts.machine.settings import MachineSettings

COPY_SECONDS = 1800.0
CONTROL_SECONDS = 10.0
FORWARD_ATTEMPTS = 3

# These override the user's configuration, which otherwise applies: aliases, keys, agents and jump hosts.
_OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    "ControlMaster=yes",
    "ControlPersist=no",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "RemoteCommand=none",
    "RequestTTY=no",
    "LogLevel=ERROR",
)
# The executor deletes the TMPDIR of a long-running command when it ends, so the copy is always cleaned up.
_HOLD_TMPDIR_SCRIPT = 'echo "$TMPDIR"; while sleep 3600; do :; done'


class Settings(MachineSettings):
    # `user@host`, or an alias from the SSH configuration.
    target: str
    port: int | None = Field(None, ge=1, le=65535)
    identity_file: UserPath | None = None
    # Used instead of ~/.ssh/config.
    ssh_config: UserPath | None = None

    @field_validator("target")
    @classmethod
    def _validate_target(cls, target: str) -> str:
        target = target.strip()
        if len(target.split()) != 1 or target.startswith("-") or not target.isprintable():
            raise ValueError("must be one destination, such as me@mini; options have separate settings")
        if target.count(":") == 1 and not target.startswith("ssh://"):
            return f"ssh://{target}"
        return target


def create_host(context: HostContext, settings: Settings) -> Host:
    return MachineHost(context.name, SshMachine(settings), settings)


class SshMachine:
    home = ""

    def __init__(self, settings: Settings) -> None:
        self.label = settings.target
        self.has_direct_android = False
        self._settings = settings

    @asynccontextmanager
    async def open_shell(self) -> AsyncIterator[Shell]:
        # A socket path is limited to 103 bytes and ssh appends 17, so the simmux home or $TMPDIR may be too long.
        with tempfile.TemporaryDirectory(prefix="simmux-", dir="/tmp") as directory:
            yield SshShell(self._settings, f"{directory}/ssh")


def build_ssh_arguments(settings: Settings) -> list[str]:
    """Return the `ssh` command line that a user would type, without the target."""
    path_options = {"-F": settings.ssh_config, "-i": settings.identity_file}
    paths = [argument for flag, path in path_options.items() if path for argument in (flag, str(path))]
    return ["ssh", *paths, *(["-p", str(settings.port)] if settings.port else [])]


class SshShell:
    """The master `ssh` connection. Copies and port forwards share it through its control socket."""

    def __init__(self, settings: Settings, control_socket: str) -> None:
        self._target = settings.target
        self._manual_command = shlex.join([*build_ssh_arguments(settings), settings.target])
        options = [argument for option in _OPTIONS for argument in ("-o", option)]
        # The login shell, which may be fish or csh, has to parse only `/bin/sh`.
        self.argv = [*build_ssh_arguments(settings), *options, "-S", control_socket, "--", settings.target, "/bin/sh"]
        # ProxyCommand=false makes these fail instead of opening a new connection once the master has exited.
        self._control_argv = ["ssh", "-F", os.devnull, "-o", "ProxyCommand=false", "-S", control_socket]

    def create_exit_error(self, stderr: str, was_connected: bool) -> SimmuxError:
        stderr_tail = stderr.strip().rpartition("\n")[2].strip()
        if was_connected:
            message = f"The connection to {self._target} was lost. {stderr_tail}"
            return create_unavailable_error(message.strip(), "simmux is reconnecting.")
        reason, message, remedy = self._diagnose_failure(stderr)
        return SimmuxError(reason, f"{message} ssh reported: {stderr_tail}" if stderr_tail else message, remedy)

    def _diagnose_failure(self, stderr: str) -> tuple[Reason.ValueType, str, str]:
        rejected, unavailable = Reason.REASON_HOST_REFUSED, Reason.REASON_HOST_UNAVAILABLE
        target, command = self._target, f"`{self._manual_command}`"
        if "Host key verification failed" in stderr:
            if "has changed" in stderr.lower():
                remedy = f"If you know why, remove the old key as {command} describes. Otherwise do not connect."
                return rejected, f"The host key of {target} has changed.", remedy
            remedy = f"Run {command} once, check the fingerprint, and accept it."
            return rejected, f"The host key of {target} is not known.", remedy
        if "Permission denied (" in stderr or "Too many authentication failures" in stderr:
            if key := re.search(r"Identity file (.+) not accessible", stderr):
                return rejected, f"The key {key[1]} cannot be read.", "Correct the host's `identity_file`."
            if key := re.search(r"Permissions \d+ for '(.+)' are too open", stderr):
                remedy = f"Run `chmod 600 {shlex.quote(key[1])}`."
                return rejected, f"ssh ignores the key {key[1]}, since other users can read it.", remedy
            remedy = f"simmux never types a password. Use ssh-copy-id and ssh-add until {command} shows no prompt."
            return rejected, f"{target} accepted none of your keys.", remedy
        if "Could not resolve hostname" in stderr:
            return unavailable, f"The name in {target} is not known.", "Check its spelling, and your VPN or tailnet."
        if "ssh: connect to host" in stderr or "timed out" in stderr:
            remedy = "Check that it is awake, and that Remote Login is on (on a Mac: Settings, General, Sharing)."
            return unavailable, f"{target} cannot be reached.", remedy
        if "is not recognized as" in stderr or "cannot find the path" in stderr:
            return Reason.REASON_SETUP_NEEDED, f"{target} runs Windows.", "An SSH host must run macOS or Linux."
        remedy = f"Check that `{self._manual_command} echo hello` prints hello without a prompt."
        return unavailable, f"The shell on {target} ended before simmux could use it.", remedy

    @asynccontextmanager
    async def forward_port(self, port: int) -> AsyncIterator[int]:
        # Another process may bind the free port before ssh does.
        for _ in range(FORWARD_ATTEMPTS):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                local_port = probe.getsockname()[1]
            forward_flags = ["-L", f"127.0.0.1:{local_port}:127.0.0.1:{port}", "host"]
            result = await process.run([*self._control_argv, "-O", "forward", *forward_flags], timeout=CONTROL_SECONDS)
            if result.exit_code == 0:
                break
        else:
            message = f"No port could be forwarded to {self._target}: {result.error_text.strip()}"
            raise create_unavailable_error(message)
        try:
            yield local_port
        finally:
            with suppress(SimmuxError):
                await process.run([*self._control_argv, "-O", "cancel", *forward_flags], timeout=CONTROL_SECONDS)

    @asynccontextmanager
    async def stage_file(self, path: Path, runner: CommandRunner) -> AsyncIterator[str]:
        async with runner.stream_lines(["/bin/sh", "-c", _HOLD_TMPDIR_SCRIPT]) as lines:
            async with enforce_timeout(COPY_SECONDS, f"Copying {path.name} to {self._target}"):
                if not (directory := (await anext(lines, b"")).decode()):
                    raise self._create_copy_error(path, "it has no temporary directory")
                path = path.resolve()
                await self._copy_with_tar(path, directory)
            yield f"{directory}/{path.name}"

    async def _copy_with_tar(self, path: Path, directory: str) -> None:
        """tar preserves an app bundle's modes and links, and the data is piped without passing through the daemon."""
        pack_argv = ["tar", "-cf", "-", "-C", str(path.parent), f"./{path.name}"]
        unpack_argv = [*self._control_argv, "host", shlex.join(["tar", "-xof", "-", "-C", directory])]
        # Otherwise macOS's tar adds `._` files, which break a bundle's signature.
        environment = {**os.environ, "COPYFILE_DISABLE": "1"}
        read_fd, write_fd = os.pipe()
        with os.fdopen(read_fd, "rb") as source, os.fdopen(write_fd, "wb") as sink:
            async with (
                process.open_child(pack_argv, env=environment, stdout=sink) as packer,
                process.open_child(unpack_argv, stdin=source, stderr=PIPE) as unpacker,
            ):
                source.close()
                sink.close()
                assert unpacker.stderr
                error_line = b""
                async for line in process.read_lines(unpacker.stderr):
                    error_line = line
                if any(await run_all(packer.wait(), unpacker.wait())):
                    detail = error_line.decode(errors="replace") or "the copy was interrupted"
                    raise self._create_copy_error(path, detail)

    def _create_copy_error(self, path: Path, detail: str) -> SimmuxError:
        message = f"Could not copy {path.name} to {self._target}: {detail}."
        return SimmuxError(Reason.REASON_ACTION_FAILED, message, "Check the connection, and the free disk space there.")
