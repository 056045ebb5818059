"""Creates and removes the `agent-device` script that `device_open` returns. It runs `agent_device_launcher`."""

import hashlib
import json
import os
import shlex
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from simmux import discovery
from simmux.aio import AsyncClient
from simmux.errors import SimmuxError
from simmux.files import write_atomically
from simmux.v1.automation_pb2 import GetAgentDeviceAccessRequest, GetAgentDeviceAccessResponse

EXECUTABLE, CONFIG = "agent-device", "connection.json"
# An expired claim leaves an unusable launcher, which is deleted after this long.
RETENTION_SECONDS = 7 * 24 * 3600.0


async def create_launcher(client: AsyncClient, device: str) -> Path | None:
    """Return None if agent-device is missing here or on the host, or if the daemon is not the user's local one."""
    runtime, local = find_runtime(), discovery.find_running_daemon()
    if not (runtime and local and local.address == client.address):
        return None
    # The device is already open, and possibly billed, so this optional step must not fail the verb.
    with suppress(SimmuxError, OSError):
        access = await client.automation_service.GetAgentDeviceAccess(GetAgentDeviceAccessRequest(device=device))
        return write_launcher(device, runtime, access)
    return None


def find_runtime() -> list[str]:
    """Return the argv of the user's agent-device, else of the one from `simmux setup --agent-device`."""
    if os.name != "posix":
        return []
    if (user_executable := shutil.which(EXECUTABLE)) and _get_launchers_directory() not in Path(
        user_executable
    ).parents:
        return [user_executable]
    installed = discovery.get_home_directory().glob(
        "tools/agent-device-*/node_modules/agent-device/bin/agent-device.mjs"
    )
    newest = max(installed, key=lambda path: path.parents[3].stat().st_mtime, default=None)
    return [node, str(newest)] if newest and (node := shutil.which("node")) else []


def write_launcher(device: str, runtime: list[str], access: GetAgentDeviceAccessResponse) -> Path:
    """Use one directory for each claim, so that an earlier holder's script never reads a later holder's token."""
    directory = _get_launchers_directory() / f"{_hash_text(device)}-{_hash_text(access.token)}"
    remove_launchers(device, keep=directory)
    discovery.create_home_directory()
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    config = {"daemonBaseUrl": access.base_url, "daemonAuthToken": access.token, "stateDir": str(directory / "state")}
    write_atomically(directory / CONFIG, json.dumps(config))
    flags = {
        "--platform": access.platform,
        "--udid" if access.platform == "ios" else "--serial": access.target,
        "--session": access.session,
        "--config": str(directory / CONFIG),
    }
    binding = json.dumps({"runtime": runtime, "flags": flags})
    # -P prevents the import of a `simmux` directory in the agent's project.
    command = shlex.join([sys.executable, "-P", "-m", "simmux.agent_device_launcher", binding])
    write_atomically(directory / EXECUTABLE, f'#!/bin/sh\nexec {command} "$@"\n', mode=0o700)
    return directory / EXECUTABLE


def remove_launchers(device: str, keep: Path | None = None) -> None:
    for directory in _get_launchers_directory().glob("*"):
        with suppress(OSError):
            is_stale = time.time() - directory.stat().st_mtime > RETENTION_SECONDS
            if directory != keep and (is_stale or directory.name.startswith(_hash_text(device))):
                shutil.rmtree(directory)


def _get_launchers_directory() -> Path:
    return discovery.get_home_directory() / "agent-device-launchers"


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
