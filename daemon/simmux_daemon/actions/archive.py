"""Extracts an uploaded zip or tar so that no file or symlink escapes its directory. All functions block."""

import errno
import gzip
import io
import os
import stat
import tarfile
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from simmux_daemon.core.errors import SimmuxError, create_invalid_error, create_limit_error

MAX_UNPACKED_BYTES = 8 * 2**30
MAX_ENTRIES = 100_000
# The maximum compression ratio above `EXPANSION_FLOOR_BYTES`. Real builds have a ratio of about 4.
MAX_EXPANSION = 500
EXPANSION_FLOOR_BYTES = 256 * 2**20
# zipfile reads the whole central directory into memory, and tarfile a whole extended header.
MAX_INDEX_BYTES = 16 * 2**20
MAX_TAR_HEADER_BYTES = 2**18
MAX_PATH_BYTES = 1024
MAX_PATH_DEPTH = 64

_COPY_BYTES = 2**18
_REPACK_REMEDY = "Pack the build again, or pass the .app directory itself."
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    ValueError,
    RuntimeError,
)
_PATH_ERRNOS = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.ENOENT, errno.EILSEQ, errno.EINVAL)


class UnpackCancelledError(Exception):
    """The upload's call was cancelled during extraction."""


class _LimitedReader(io.BufferedReader):
    _limit: int | None = None
    _bytes_read = 0

    @contextmanager
    def limit_reads(self, limit: int) -> Iterator[None]:
        self._limit, self._bytes_read = limit, 0
        try:
            yield
        finally:
            self._limit = None

    def read(self, size: int | None = -1, /) -> bytes:
        if self._limit is None:
            return super().read(size)
        self._bytes_read += max(size or 0, 0)
        if self._bytes_read > self._limit:
            raise create_limit_error("The archive's index", f"{self._limit // 1024} KiB", _REPACK_REMEDY)
        return super().read(self._limit if size is None or size < 0 else size)


@contextmanager
def _translate_archive_errors() -> Iterator[None]:
    try:
        yield
    except _CORRUPTION_ERRORS as error:
        message = f"The archive is corrupt or truncated ({str(error)[:200]})."
        raise create_invalid_error(message, _REPACK_REMEDY) from None
    except OSError as error:
        if error.errno not in _PATH_ERRNOS:
            raise
        message = f"The archive has entries that clash or cannot be made ({error.strerror})."
        raise create_invalid_error(message, _REPACK_REMEDY) from None


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _translate_archive_errors(), _LimitedReader(io.FileIO(path)) as file:
        try:
            # macOS writes UTF-8 names without the UTF-8 flag.
            with file.limit_reads(MAX_INDEX_BYTES):
                archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            # The format defines unflagged names as CP437, which Windows and Python 3.15 write.
            with file.limit_reads(MAX_INDEX_BYTES):
                archive = zipfile.ZipFile(file)
        for entry in archive.infolist():
            # zipfile decompresses the other methods in one allocation, regardless of the declared size.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.flag_bits & 1:
                message = "The zip is encrypted, or uses a compression other than deflate."
                raise create_invalid_error(message, _REPACK_REMEDY)
        yield archive


def unpack_zip(path: Path, root: Path, cancelled: threading.Event) -> None:
    extractor = _Extractor(root, path.stat().st_size, cancelled)
    with open_zip(path) as archive:
        # Check all declared sizes first, so that a zip bomb is rejected before anything is written.
        destinations = [(info, extractor.reserve_entry(info.filename, info.file_size)) for info in archive.infolist()]
        for entry, destination in destinations:
            mode = entry.external_attr >> 16
            if entry.filename.endswith(("/", "\\")):
                extractor.add_directory(destination)
                continue
            with archive.open(entry) as content:
                if stat.S_ISLNK(mode):
                    extractor.add_link(destination, content.read(MAX_PATH_BYTES + 1).decode())
                else:
                    extractor.add_file(destination, content, mode)
        extractor.create_links()


def unpack_tar(path: Path, root: Path, cancelled: threading.Event, *, gzipped: bool) -> None:
    extractor = _Extractor(root, path.stat().st_size, cancelled)
    with _translate_archive_errors(), _LimitedReader(gzip.GzipFile(path) if gzipped else io.FileIO(path)) as file:
        with file.limit_reads(MAX_TAR_HEADER_BYTES):
            archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
        while entry := _read_next_entry(archive, file):
            destination = extractor.reserve_entry(entry.name, entry.size)
            if entry.isdir():
                extractor.add_directory(destination)
            elif entry.issym():
                extractor.add_link(destination, entry.linkname)
            elif entry.islnk():
                extractor.add_copy(destination, entry.linkname)
            elif entry.isreg() and (content := archive.extractfile(entry)):
                extractor.add_file(destination, content, entry.mode)
            else:
                message = f"The archive's {entry.name[:200]!r} is not a file, a directory or a link."
                raise create_invalid_error(message, _REPACK_REMEDY)
        # tarfile does not detect truncation between two entries.
        if not (end := file.read(tarfile.BLOCKSIZE)) or any(end):
            raise EOFError("it has no end marker")
        # gzip verifies its checksum only at the end of the stream.
        while trailing_data := file.read(_COPY_BYTES):
            extractor.count_bytes(len(trailing_data))
        extractor.create_links()


def _read_next_entry(archive: tarfile.TarFile, file: _LimitedReader) -> tarfile.TarInfo | None:
    with file.limit_reads(MAX_TAR_HEADER_BYTES):
        entry = archive.next()
    # tarfile keeps every header that it has read.
    archive.members, archive.pax_headers = [], {}  # type: ignore[attr-defined]
    return entry


class _Extractor:
    """Creates symlinks last, so that no entry is written through one."""

    def __init__(self, root: Path, packed_size: int, cancelled: threading.Event) -> None:
        root.mkdir()
        self._root = root.resolve()
        self._cancelled = cancelled
        self._limit = min(MAX_UNPACKED_BYTES, max(EXPANSION_FLOOR_BYTES, packed_size * MAX_EXPANSION))
        self._size = 0
        self._entry_count = 0
        self._directories = {self._root}
        self._links: dict[Path, str] = {}

    def reserve_entry(self, name: str, size: int) -> Path:
        self._entry_count += 1
        if self._entry_count > MAX_ENTRIES:
            raise create_limit_error("The number of entries in the archive", MAX_ENTRIES)
        if size < 0:
            raise ValueError("an entry has a negative size")
        self.count_bytes(size)
        return self._resolve_entry_path(name)

    def count_bytes(self, size: int) -> None:
        if self._cancelled.is_set():
            raise UnpackCancelledError
        self._size += size
        if self._size > self._limit:
            raise create_limit_error("The archive's unpacked size", f"{self._limit // 2**20} MiB", _REPACK_REMEDY)

    def add_directory(self, destination: Path) -> None:
        if destination in self._directories:
            return
        self.add_directory(destination.parent)
        self._directories.add(destination)
        # One entry can imply many parent directories.
        if len(self._directories) > MAX_ENTRIES:
            raise create_limit_error("The number of directories in the archive", MAX_ENTRIES)
        destination.mkdir(exist_ok=True)

    def add_file(self, destination: Path, content: IO[bytes], mode: int) -> None:
        # Skip AppleDouble files (extended attributes), which would invalidate the app's signature.
        if destination.name.startswith("._"):
            return
        self._add_parent(destination)
        with destination.open("xb") as file:
            while chunk := content.read(_COPY_BYTES):
                self.count_bytes(0)
                file.write(chunk)
        destination.chmod(0o755 if mode & 0o111 else 0o644)

    def add_copy(self, destination: Path, name: str) -> None:
        original = self._resolve_entry_path(name)
        self.count_bytes(original.stat().st_size)
        with original.open("rb") as content:
            self.add_file(destination, content, original.stat().st_mode)

    def add_link(self, destination: Path, target: str) -> None:
        if target.startswith("/") or len(target) > MAX_PATH_BYTES:
            raise self._create_escape_error(destination)
        self._add_parent(destination)
        self._links[destination] = target

    def create_links(self) -> None:
        for destination, target in self._links.items():
            destination.symlink_to(target)
        for destination in self._links:
            self.count_bytes(0)
            # Only the .app is installed, so a symlink inside it must resolve within it.
            bundles = [parent for parent in destination.relative_to(self._root).parents if parent.suffix == ".app"]
            if not self._resolve_link(destination).is_relative_to(self._root / bundles[-1] if bundles else self._root):
                raise self._create_escape_error(destination)

    def _add_parent(self, destination: Path) -> None:
        if destination == self._root:
            raise create_invalid_error("The archive has a file with no name.", _REPACK_REMEDY)
        self.add_directory(destination.parent)

    def _resolve_link(self, link: Path) -> Path:
        try:
            return Path(os.path.realpath(link, strict=True))
        except FileNotFoundError:
            return Path(os.path.realpath(link))
        except OSError:
            # A symlink loop or an overlong chain: the target cannot be verified.
            raise self._create_escape_error(link) from None

    def _resolve_entry_path(self, name: str) -> Path:
        # Windows tools write backslashes.
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or name[1:3] in (":\\", ":/"):
            message = f"The archive's entry {name[:200]!r} has a path outside the archive."
            raise create_invalid_error(message, _REPACK_REMEDY)
        if len(name.encode()) > MAX_PATH_BYTES or len(path.parts) > MAX_PATH_DEPTH:
            raise create_limit_error("A path in the archive", f"{MAX_PATH_BYTES} bytes or {MAX_PATH_DEPTH} directories")
        return self._root / path

    def _create_escape_error(self, link: Path) -> SimmuxError:
        name = str(link.relative_to(self._root))
        remedy = "Replace it with a copy of its target."
        return create_invalid_error(f"The link {name[:200]!r} leads outside the app.", remedy)
