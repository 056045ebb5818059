"""The file that `-o` names."""

import errno
import os
import stat
import zlib
from contextlib import ExitStack, suppress
from io import FileIO
from itertools import count
from pathlib import Path

from simmux.errors import SimmuxError
from simmux.files import Draft, translate_write_errors, write_all
from simmux.v1.errors_pb2 import Reason


def find_unused_path(first: Path) -> Path:
    """Return the first free path of `FILE-2.EXT`, `FILE-3.EXT` and so on, since only `first` may be replaced."""
    paths = (first.with_stem(f"{first.stem}-{number}") for number in count(2))
    return next(path for path in paths if not os.path.lexists(path))


class OutputFile:
    """Reserves `path` for one command at a time. An existing file is replaced only by `commit`.

    With `in_place`, a path that does not exist yet is written directly, so it can be read while it grows.
    """

    def __init__(self, path: Path, *, in_place: bool = False) -> None:
        self.path = path
        self.write_count = 0
        self._size = 0
        self._stack = ExitStack()
        self._draft: Draft | None = None
        self._file: FileIO | None = None
        with translate_write_errors(path):
            exists = path.exists()
            if exists and not path.is_file():
                # Such as a named pipe, which must not be replaced.
                self._file = self._stack.enter_context(FileIO(path, "wb"))
                return
            if exists and not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            self._draft = self._stack.enter_context(self._reserve_path(0o600 if exists else 0o666))
            if exists:
                # Unlike the mode of `open`, this ignores the umask. A FAT volume rejects it.
                with suppress(PermissionError):
                    os.fchmod(self._draft.file.fileno(), stat.S_IMODE(path.stat().st_mode))
            if path.exists() or not in_place:
                self._file = self._draft.file

    def __enter__(self) -> OutputFile:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def write(self, data: bytes) -> None:
        with translate_write_errors(self.path):
            if self._file is None:
                assert self._draft
                self._file = self._stack.enter_context(FileIO(self._draft.target, "xb"))
            write_all(self._file.fileno(), data)
        self.write_count += 1
        self._size += len(data)

    def overwrite_at(self, offset: int, data: bytes) -> None:
        """Change bytes that were already written. A pipe is left unchanged."""
        if self._file and self._file.seekable():
            with translate_write_errors(self.path):
                self._file.seek(offset)
                write_all(self._file.fileno(), data)
                self._file.seek(0, os.SEEK_END)

    def commit(self) -> None:
        if self._draft and self._file is self._draft.file and self.write_count:
            with translate_write_errors(self.path):
                self._draft.commit(self._draft.target)

    def recover_partial_file(self, minimum_write_count: int) -> Path | None:
        """After a failed write, keep the complete writes without replacing a file, and return where they are."""
        if not (self._draft and self._file):
            return None
        is_in_place = self._file is not self._draft.file
        with suppress(OSError):
            if self.write_count >= minimum_write_count:
                self._file.truncate(self._size)
                if is_in_place:
                    return self.path
                self._draft.commit(recovered := find_unused_path(self._draft.target))
                return recovered
            if is_in_place:
                self._file.close()
                self._draft.target.unlink()
        return None

    def _reserve_path(self, mode: int) -> Draft:
        # Every command derives the same draft name from the path, so a second one finds it taken.
        tag = zlib.crc32(os.fsencode(Path(os.path.realpath(self.path)).name.casefold()))
        try:
            return Draft(self.path, mode, f"{tag:08x}")
        except FileExistsError:
            if not self.path.parent.is_dir():
                raise
            raise SimmuxError(
                Reason.REASON_ALREADY_EXISTS,
                f"Another simmux command is writing {self.path}.",
                "Give another file with -o, or stop that command.",
            ) from None
