"""Installs npm packages on a machine, with consent. Running them needs no registry."""

import hashlib
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from simmux.v1.device_pb2 import Progress
from simmux_daemon.core.errors import Reason, SimmuxError, create_setup_error
from simmux_daemon.core.tasks import enforce_timeout
from simmux_daemon.hosts.base import OnProgress
from simmux_daemon.hosts.machine.connection import Connection
from simmux_daemon.hosts.sdk.discovery import MINIMUM_NODE, read_script

INSTALL_SECONDS = 600.0
MARKER_FILE = "simmux-install.json"
MAX_ERROR_LINES = 6

_URL_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")


def build_script_argv(script_name: str, *arguments: str) -> list[str]:
    return ["/bin/sh", "-c", read_script(__package__, script_name), script_name.removesuffix(".sh"), *arguments]


@dataclass(frozen=True)
class Package:
    name: str
    spec: str
    # The entry script, relative to the package directory.
    entry: str
    minimum_node: tuple[int, int] = MINIMUM_NODE

    @property
    def label(self) -> str:
        return _URL_CREDENTIALS.sub("", self.spec)

    def get_prefix(self, connection: Connection) -> str:
        """The name has a hash of `spec`, so that installing a new version leaves the old one usable."""
        return f"{connection.toolchain.home}/tools/{self.name}-{hashlib.sha256(self.spec.encode()).hexdigest()[:8]}"

    def get_directory(self, connection: Connection) -> str:
        return f"{self.get_prefix(connection)}/node_modules/{self.name}"

    def build_argv(self, connection: Connection) -> list[str]:
        return [connection.toolchain.node, f"{self.get_directory(connection)}/{self.entry}"]

    def check_node_version(self, connection: Connection) -> SimmuxError | None:
        return connection.toolchain.check_node_version(connection.label, self.name, self.minimum_node)

    async def is_installed(self, connection: Connection) -> bool:
        files = [f"{self.get_prefix(connection)}/{MARKER_FILE}", self.build_argv(connection)[1]]
        return (await connection.run(["ls", *files])).exit_code == 0

    async def mark_used(self, connection: Connection) -> None:
        """Update the marker's mtime, so that an installation by another daemon does not delete this version."""
        await connection.run(["touch", "-c", f"{self.get_prefix(connection)}/{MARKER_FILE}"])


async def install_package(connection: Connection, package: Package, on_progress: OnProgress) -> None:
    if await package.is_installed(connection):
        on_progress(Progress(message=f"{package.label} is already installed"))
        return
    if problem := check_npm(connection):
        raise problem
    on_progress(Progress(message=f"Installing {package.label} on {connection.label}"))
    async with (
        enforce_timeout(INSTALL_SECONDS, f"Installing {package.name}", f"Check the network on {connection.label}."),
        _stage_if_tarball(package.spec, connection) as spec,
    ):
        entry = f"node_modules/{package.name}/{package.entry}"
        argv = build_script_argv("install.sh", spec, package.get_prefix(connection), entry, MARKER_FILE)
        errors: list[str] = []
        fetch_count = 0
        async with connection.executor.open_command(argv) as command:
            async for line in connection.executor.read_lines(command):
                if line.startswith(b"npm http"):
                    fetch_count += 1
                    on_progress(Progress(message=f"Installing {package.name}: {fetch_count} fetched"))
                elif line.lower().startswith(b"npm err") and len(errors) < MAX_ERROR_LINES:
                    errors.append(line.decode(errors="replace").strip())
    if command.exit_code != 0:
        error_text = _URL_CREDENTIALS.sub("", "\n".join([*errors, command.stderr_tail]).strip())
        message = f"Installing {package.label} on {connection.label} failed, and nothing was changed.\n{error_text}"
        remedy = "Check that npm there reaches its registry and has disk space, then run `simmux setup` again."
        raise SimmuxError(Reason.REASON_ACTION_FAILED, message, remedy)
    on_progress(Progress(message=f"Installed {package.label}"))


def check_npm(connection: Connection) -> SimmuxError | None:
    if connection.toolchain.npm:
        return None
    message = f"Installing needs npm, and the Node on {connection.label} does not include it."
    return create_setup_error(message, "Install npm there.")


@asynccontextmanager
async def _stage_if_tarball(spec: str, connection: Connection) -> AsyncIterator[str]:
    if spec.startswith(("/", "~/")) and (tarball := Path(spec).expanduser()).is_file():
        async with connection.stage_file(tarball) as staged:
            yield staged
    else:
        yield spec
