"""Reads bounded UTF-8 text, and writes files atomically."""

import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import BinaryIO

from simmux.errors import SimmuxError, create_invalid_error
from simmux.v1.errors_pb2 import Reason

MAX_FILE_BYTES = 2**20
_DRAFT_SUFFIX = ".simmux-draft"
# Windows cannot delete an open file, nor rename one. This covers the time between the writer's close and its rename.
_WINDOWS_DRAFT_SECONDS = 5.0


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Read a regular file with `decode_text`. OSError propagates."""
    # Opening a FIFO would block indefinitely.
    if not stat.S_ISREG(path.stat().st_mode):
        raise create_invalid_error(f"{path} is not a file.")
    with path.open("rb") as file:
        return decode_text(file, str(path), max_bytes)


def decode_text(file: BinaryIO, source_name: str, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Decode UTF-8 with an optional byte-order mark, preserving line endings. Other encodings raise BAD_CONFIG."""
    if len(data := file.read(max_bytes + 1)) > max_bytes:
        raise SimmuxError(Reason.REASON_LIMIT_EXCEEDED, f"{source_name} is larger than {max_bytes:,} bytes.")
    # UTF-16 without a byte-order mark is valid UTF-8 that contains NUL.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    raise SimmuxError(Reason.REASON_BAD_CONFIG, f"{source_name} is not UTF-8 text.", "Save it with the UTF-8 encoding.")


def write_atomically(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """Replace `path`, or its link target, and return once the new content is synced to disk."""
    with translate_write_errors(path), Draft(path, mode, os.urandom(4).hex()) as draft:
        write_all(draft.file.fileno(), content.encode() if isinstance(content, str) else content)
        draft.commit(draft.target)


def write_all(descriptor: int, data: bytes) -> None:
    remaining = memoryview(data)
    while remaining:
        remaining = remaining[os.write(descriptor, remaining) :]


@contextmanager
def translate_write_errors(path: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SimmuxError(
            Reason.REASON_STORAGE_FAILED,
            f"Could not write {path}: {error.strerror}.",
            "Check the directory's permissions and the free disk space.",
        ) from error


class Draft:
    """A hidden file beside `target`, locked while it is open, and deleted on exit unless it was committed.

    Raises FileExistsError if a running process has a draft with the same target and `tag`.
    """

    def __init__(self, target: Path, mode: int, tag: str) -> None:
        self.target = Path(os.path.realpath(target))
        with suppress(FileNotFoundError):
            self.target.stat()  # A symbolic link loop fails here.
        self.target.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned_drafts(self.target.parent)
        self._path = self.target.with_name(f".{self.target.name[:32]}.{tag}{_DRAFT_SUFFIX}")
        self._is_committed = False
        self.file = _create_locked_file(self._path, mode)

    def __enter__(self) -> Draft:
        return self

    def __exit__(self, *_: object) -> None:
        with self.file:
            if not self._is_committed:
                self._close_on_windows()
                self._path.unlink(missing_ok=True)

    def commit(self, path: Path) -> None:
        """Rename the draft to `path`, once its content is on disk."""
        os.fsync(self.file.fileno())
        self._close_on_windows()
        self._path.replace(path)
        self._is_committed = True
        _sync_directory(path.parent)

    def _close_on_windows(self) -> None:
        if sys.platform == "win32":
            self.file.close()


def remove_abandoned_drafts(directory: Path, pattern: str = f".*{_DRAFT_SUFFIX}") -> None:
    """Delete the drafts of writers that were killed."""
    for path in directory.glob(pattern):
        with suppress(OSError):
            if sys.platform == "win32":
                if time.time() - path.stat().st_mtime > _WINDOWS_DRAFT_SECONDS:
                    path.unlink()
            elif path.is_file():
                import fcntl

                with path.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    # After the open, the writer may have committed `path`, and another process may have recreated it.
                    if _is_same_file(file.fileno(), path):
                        path.unlink()


def _create_locked_file(path: Path, mode: int) -> FileIO:
    while True:
        file = FileIO(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))
        if sys.platform == "win32":
            return file
        import fcntl

        # On a file system without locks, `remove_abandoned_drafts` deletes nothing.
        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
        # `remove_abandoned_drafts` can delete it between the open and the lock.
        if _is_same_file(file.fileno(), path):
            return file
        file.close()


def _is_same_file(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


def _sync_directory(directory: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
