"""`simmux mcp --compact`: four tools, plus a launcher script for each open device."""

import os
import shutil
import tempfile
from pathlib import Path

from simmux import discovery
from simmux.errors import SimmuxError, convert_os_error
from simmux.mcp.binding import Binding, get_network_namespace
from simmux.mcp.snippets import quote_command
from simmux.verbs.invocation import VerbResult
from simmux.verbs.session import Session
from simmux.verbs.table import TARGETS, VERBS

TOOLS = {
    "device_list": VERBS["devices"],
    "device_open": VERBS["device_open"]._replace(
        details="Returns a shell command that drives it, and how to use that. Opening a pool rents a billed device."
    ),
    "device_screenshot": VERBS["screenshot"],
    "device_close": VERBS["device_close"],
}

_GUIDE = f"""Drive it from your shell, with this command in full each time:
  {{command}} VERB ...
  snapshot [--grep TEXT]      what is on the screen, with uids
  tap TARGET | type TEXT | key hide | back | swipe left | scroll down --until TARGET | wait TARGET
  app launch|relaunch|reset [ID] | app install PATH --launch | open URL | logs start | logs
  settings KEY VALUE | permission allow NAME | measure UID | run --steps JSON | flow | waypoint | doctor
Add --snapshot to an action to see its result, or -h to any verb. {TARGETS}
The command ends with the claim: at device_close, or after five idle minutes. device_open renews it."""


class Launchers:
    """One private directory for each device, named with this pid so that a later process can remove stale ones."""

    def __init__(self) -> None:
        self._directories: dict[str, Path] = {}

    async def update_launchers(self, outcome: VerbResult, session: Session) -> None:
        """Create the launcher of the device that `outcome` opened, or remove that of the one it closed."""
        if directory := self._directories.pop(outcome.closed_device, None):
            shutil.rmtree(directory, ignore_errors=True)
        if outcome.opened_device:
            try:
                # Keep only the first line, with the device and its cost. The rest describes the full tool set.
                daemon_text, *extras = filter(None, outcome.lines)
                outcome.lines = [
                    daemon_text.partition("\n")[0],
                    await self._write_launcher(outcome.opened_device, session),
                    *extras,
                ]
            except (SimmuxError, OSError) as error:
                outcome.error = convert_os_error(error) if isinstance(error, OSError) else error

    def remove_all(self) -> None:
        for directory in self._directories.values():
            shutil.rmtree(directory, ignore_errors=True)

    async def _write_launcher(self, device: str, session: Session) -> str:
        client = await session.connection.get_client()
        if device not in self._directories or not self._directories[device].exists():
            self._directories[device] = _create_launcher_directory()
        directory = self._directories[device]
        ca_file = os.environ.get("SIMMUX_CA_FILE", "")
        binding = Binding(
            address=client.address,
            token=client.token,
            ca_file=ca_file and str(Path(ca_file).expanduser().absolute()),
            actor=session.connection.actor,
            device=device,
            project=session.project,
            namespace=get_network_namespace(),
        )
        return _GUIDE.format(command=quote_command([str(binding.write(directory))]))


def _create_launcher_directory() -> Path:
    import psutil

    parent = discovery.create_home_directory() / "launchers"
    parent.mkdir(exist_ok=True)
    for directory in parent.iterdir():
        if (pid := directory.name.partition("-")[0]).isdecimal() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(directory, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"{os.getpid()}-", dir=parent))
