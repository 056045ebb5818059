"""The devices that `device_open` opened, stored for each daemon, caller and project directory."""

import json
import os
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from simmux import discovery
from simmux.errors import SimmuxError
from simmux.files import write_atomically
from simmux.project.settings import Project
from simmux.v1.errors_pb2 import Reason

FORMAT_VERSION = 1
# Records expire so that a device opened the day before is not silently the default.
RECORD_TTL_SECONDS = 12 * 3600


class _Record(NamedTuple):
    # Empty for the devices that were opened outside any project or repository.
    directory: str
    address: str
    # Device name to the time of its `device_open`, oldest first.
    opened_at: dict[str, float]


def find_directories(project: Project | None) -> list[str]:
    """The directories whose opened devices a command uses, nearest first: its project, its repository, and ""."""
    project_root = project.root if project else None
    start = project_root or Path.cwd()
    repository = next((directory for directory in (start, *start.parents) if (directory / ".git").exists()), None)
    return [*(str(directory) for directory in dict.fromkeys((project_root, repository)) if directory), ""]


class OpenDevices:
    """One caller's records are cached, so that they last for an MCP session even if they cannot be written."""

    def __init__(self, actor: str) -> None:
        self._actor = actor
        self._address = os.environ.get("SIMMUX_ADDRESS", "")
        self._records: dict[str, _Record] = {}

    def get_names(self, directories: Sequence[str]) -> list[str]:
        """The caller's devices in `directories`. The last is the default."""
        return [name for directory in reversed(directories) for name in self._get_record(directory).opened_at]

    def get_cached_names(self) -> set[str]:
        return {name for record in self._records.values() for name in record.opened_at}

    def add(self, device: str, directory: str) -> None:
        record = self._get_record(directory)
        record.opened_at.pop(device, None)
        record.opened_at[device] = time.time()
        self._save_record(record)

    def remove(self, device: str) -> None:
        changed = [record for record in self._records.values() if record.opened_at.pop(device, None) is not None]
        for record in changed:
            self._save_record(record)

    def move_cached_devices(self, directory: str) -> None:
        """Reassign the devices that this process has opened or used to `directory`."""
        for device in self.get_names(list(self._records)):
            with suppress(SimmuxError, OSError):
                self.remove(device)
            # `add` updates the cache before the file, so an unwritable home directory loses nothing.
            with suppress(SimmuxError, OSError):
                self.add(device, directory)

    def find_other_projects(self, directories: Sequence[str]) -> dict[str, str]:
        """Map each device that was last opened in a project outside `directories` to that project's directory."""
        stored = filter(None, map(_load_record, (discovery.get_home_directory() / "opened").glob("*.json")))
        entries = [
            (opened_at, name, record.directory)
            for record in (*stored, *self._records.values())
            if record.address == self._address
            for name, opened_at in record.opened_at.items()
        ]
        latest = {name: directory for _, name, directory in sorted(entries)}
        return {name: directory for name, directory in latest.items() if directory not in directories}

    def _get_record(self, directory: str) -> _Record:
        if directory not in self._records:
            path = self._get_path(directory)
            if stored := _load_record(path):
                with suppress(OSError):
                    os.utime(path)
            self._records[directory] = _Record(directory, self._address, stored.opened_at if stored else {})
        return self._records[directory]

    def _save_record(self, record: _Record) -> None:
        path = self._get_path(record.directory)
        if record.opened_at:
            discovery.create_home_directory()
            fields = {"version": FORMAT_VERSION, "devices": list(record.opened_at), **record._asdict()}
            write_atomically(path, json.dumps(fields))
        else:
            path.unlink(missing_ok=True)

    def _get_path(self, directory: str) -> Path:
        key = [self._actor, os.environ.get("SIMMUX_ADDRESS"), os.environ.get("SIMMUX_TOKEN")]
        checksum = zlib.crc32(json.dumps([*key, directory] if directory else key).encode())
        return discovery.get_home_directory() / "opened" / f"{checksum:08x}.json"


def create_other_project_error(device: str, directory: str, remedy: str = "") -> SimmuxError:
    remedy = remedy or "Open a device for this project with device_open, or name one (`device` or -d)."
    return SimmuxError(Reason.REASON_DEVICE_CLAIMED, f"{device} was opened by the project in {directory}.", remedy)


def _load_record(path: Path) -> _Record | None:
    """Return None for a file that is absent or invalid, or that has expired. An expired one is deleted."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        if time.time() - path.stat().st_mtime > RECORD_TTL_SECONDS:
            path.unlink()
        elif (fields := json.loads(path.read_bytes()))["version"] == FORMAT_VERSION:
            opened_at = {str(name): float(fields.get("opened_at", {}).get(name, 0)) for name in fields["devices"]}
            return _Record(str(fields.get("directory", "")), str(fields.get("address", "")), opened_at)
    return None
