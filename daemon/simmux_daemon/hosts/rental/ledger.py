"""The file that records every possible rental, so that a later daemon can release it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from simmux.files import write_atomically
from simmux_daemon.core.errors import SimmuxError, create_config_error, create_limit_error
from simmux_daemon.core.files import read_config_text
from simmux_daemon.hosts.registry import RENTAL_KINDS

MAX_ENTRIES = 1000
MAX_LEDGER_BYTES = 4 << 20


class Entry(BaseModel):
    """One request for a device. It is written to disk before the request is sent."""

    # 128 random bits in hex, which are sent with the request.
    key: str = Field(pattern=r"^[0-9a-f]{32}$")
    kind: str = Field(pattern=f"^({'|'.join(RENTAL_KINDS)})$")
    host: str
    url: str
    recorded_at: float
    # Only an open entry counts against the host's limit. The reconciler still searches for the others.
    state: Literal["open", "refused", "missing"] = "open"
    # The id that the service assigned, once it is known.
    id: str = ""
    project_id: str = ""
    account: str = ""
    # The host's `token` setting, which would otherwise be lost if the host's table is removed.
    token: str = Field(default="", repr=False)
    # The login session that made the request, which a later login replaces. It is never stored.
    login: str = Field(default="", repr=False, exclude=True)


class _Content(BaseModel):
    version: Literal[1]
    entries: list[Entry]


class Ledger:
    """Each change reads, writes and syncs without an await, so several instances can share one file."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> list[Entry]:
        try:
            text = read_config_text(self.path, MAX_LEDGER_BYTES)
            return [] if text is None else _Content.model_validate_json(text).entries
        except SimmuxError as error:
            cause = error.message
        except ValidationError as error:
            first_error = error.errors()[0]
            cause = ": ".join([*map(str, first_error["loc"]), first_error["msg"]]) + "."
        message = f"The ledger {self.path} cannot be read, so simmux starts no new rentals. {cause}"
        remedy = "Fix the file. Or stop every session named simmux-… at the rental service, then delete the file."
        raise create_config_error(message, remedy)

    def put_entry(self, entry: Entry) -> None:
        others = self._list_other_entries(entry)
        if len(others) >= MAX_ENTRIES:
            raise create_limit_error("The number of ledger entries", MAX_ENTRIES, "Try again in a few minutes.")
        self._write_entries([*others, entry])

    def remove_entry(self, entry: Entry) -> None:
        self._write_entries(self._list_other_entries(entry))

    def _list_other_entries(self, entry: Entry) -> list[Entry]:
        return [other for other in self.read() if other.key != entry.key]

    def _write_entries(self, entries: Iterable[Entry]) -> None:
        write_atomically(self.path, _Content(version=1, entries=list(entries)).model_dump_json(indent=2) + "\n")
