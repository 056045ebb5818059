"""A project directory of named files: flows, waypoints or screenshots."""

import os
import re
import unicodedata
from pathlib import Path

from simmux.errors import SimmuxError, create_invalid_error
from simmux.files import MAX_FILE_BYTES, read_text, write_atomically
from simmux.v1.errors_pb2 import Reason

MAX_NAME_CHARACTERS = 60
_MAX_LISTED_NAMES = 20
# File names that are invalid on some system to which the repository may be cloned.
_INVALID_NAME_PATTERN = r'(?i)^[.-]|[/\\:*?"<>|]|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)'


def _normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", name)


class FileStore:
    """Names match in any letter case and Unicode normal form, as on macOS."""

    def __init__(self, root: Path, directory: str, file_kind: str, suffix: str = ".json") -> None:
        self.file_kind = file_kind
        self._root = root
        self._directory = root / directory
        self._suffix = suffix

    def list_paths(self) -> list[Path]:
        self._require_inside(self._directory, self._root)
        if not self._directory.is_dir():
            return []
        paths = (path for path in self._directory.iterdir() if path.suffix.lower() == self._suffix)
        return sorted(path for path in paths if not path.name.startswith("."))

    @staticmethod
    def get_name(path: Path) -> str:
        return _normalize_name(path.stem)

    def find_path(self, name: str) -> Path:
        if path := self._find_existing(self._validate_name(name)):
            return path
        names = [self.get_name(path) for path in self.list_paths()]
        listed = ", ".join(names[:_MAX_LISTED_NAMES]) + (", ..." if len(names) > _MAX_LISTED_NAMES else "")
        raise SimmuxError(
            Reason.REASON_NOT_FOUND,
            f"No {self.file_kind} is named {name!r} in {self._directory}.",
            f"There are: {listed}." if names else f"It has no {self.file_kind}s yet.",
        )

    def get_path(self, name: str) -> Path:
        """Return the path at which `name` is or would be stored."""
        name = self._validate_name(name)
        return self._require_inside(
            self._find_existing(name) or self._directory / f"{name}{self._suffix}", self._directory
        )

    def read(self, path: Path) -> str:
        return read_text(self._require_inside(path, self._directory))

    def write(self, path: Path, content: str | bytes) -> None:
        if isinstance(content, str) and len(content.encode()) > MAX_FILE_BYTES:
            raise SimmuxError(
                Reason.REASON_LIMIT_EXCEEDED,
                f"The {self.file_kind} is larger than {MAX_FILE_BYTES:,} bytes.",
                "Split it.",
            )
        write_atomically(self._require_inside(path, self._directory), content, 0o666)

    def _validate_name(self, name: str) -> str:
        name = _normalize_name(name.strip())
        if name.lower().endswith(self._suffix):
            name = name[: -len(self._suffix)]
        if not (0 < len(name) <= MAX_NAME_CHARACTERS and name.isprintable()) or re.search(_INVALID_NAME_PATTERN, name):
            raise create_invalid_error(
                f"{name[:80]!r} cannot name a {self.file_kind}.",
                f"Use up to {MAX_NAME_CHARACTERS} letters, digits, spaces, '-' and '_', and no directory.",
            )
        return name

    def _find_existing(self, name: str) -> Path | None:
        matches = [path for path in self.list_paths() if self.get_name(path).casefold() == name.casefold()]
        matches = [path for path in matches if self.get_name(path) == name] or matches
        if len(matches) > 1:
            raise create_invalid_error(f"{name!r} fits several files: {', '.join(map(str, matches))}.", "Rename one.")
        return matches[0] if matches else None

    @staticmethod
    def _require_inside(path: Path, directory: Path) -> Path:
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(directory)):
            raise create_invalid_error(
                f"{path} is a link that leads out of {directory}.", "Replace the link with a copy."
            )
        return path
