"""Installs a build by streaming it to the daemon, without loading a file into memory."""

import asyncio
import io
import os
import stat
import zipfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from simmux.aio import AsyncClient
from simmux.client import Client
from simmux.errors import SimmuxError
from simmux.v1.action_pb2 import App, InstallAppRequest, InstallAppResponse
from simmux.v1.device_pb2 import Progress
from simmux.v1.errors_pb2 import Reason

CHUNK_BYTES = 2**19

OnProgress = Callable[[Progress], None]


def install(client: Client, device: str, path: str | Path, on_progress: OnProgress | None = None) -> App:
    """Install `path`: an `.apk`, an `.ipa`, an `.app` directory, or a zip or tar of one."""
    upload = Upload(device, path, compress=_is_remote(client.address))
    with (
        upload.prefer_read_error(),
        client.stream(client.action_service.InstallApp(upload.generate_requests())) as responses,
    ):
        for response in responses:
            upload.handle_response(response, on_progress)
    return upload.get_installed_app()


async def install_async(
    client: AsyncClient, device: str, path: str | Path, on_progress: OnProgress | None = None
) -> App:
    upload = await asyncio.to_thread(Upload, device, path, compress=_is_remote(client.address))

    async def generate_requests() -> AsyncIterator[InstallAppRequest]:
        source = upload.generate_requests()
        while (request := await asyncio.to_thread(next, source, None)) is not None:
            yield request

    with upload.prefer_read_error():
        async with client.exchange(client.action_service.InstallApp, generate_requests()) as responses:
            async for response in responses:
                upload.handle_response(response, on_progress)
    return upload.get_installed_app()


class Upload:
    """Generates the requests of one InstallApp call, and handles its responses."""

    def __init__(self, device: str, path: str | Path, *, compress: bool = True) -> None:
        self._device = device
        self._path = Path(os.path.normpath(Path(path).expanduser().absolute()))
        self._compress = compress
        self._read_bytes = 0
        self._failure: SimmuxError | None = None
        self._app: App | None = None
        with self._translate_read_errors():
            mode = self._path.stat().st_mode
            self._is_directory = stat.S_ISDIR(mode)
            # Reject other paths, which could be a whole project or an endless pipe.
            if not (self._path.suffix == ".app" if self._is_directory else stat.S_ISREG(mode)):
                raise _create_build_error(f"{self._path} is not a build.")
            self._entries = (
                list(_walk_directory(self._path)) if self._is_directory else [(self._path, self._path.stat())]
            )
        self._size = sum(status.st_size for _, status in self._entries if stat.S_ISREG(status.st_mode))

    def generate_requests(self) -> Iterator[InstallAppRequest]:
        yield InstallAppRequest(device=self._device, total_bytes=0 if self._is_directory else self._size)
        with self._translate_read_errors():
            for chunk in self._generate_zip() if self._is_directory else self._read_chunks(self._path):
                yield InstallAppRequest(chunk=chunk)

    def handle_response(self, response: InstallAppResponse, on_progress: OnProgress | None) -> None:
        if response.HasField("app"):
            self._app = response.app
        elif on_progress and response.HasField("progress"):
            on_progress(response.progress)
        elif on_progress:
            # A directory's zip has no known size.
            done = self._read_bytes if self._is_directory else response.received_bytes
            on_progress(Progress(message=f"Uploading {self._path.name}", fraction=min(done / (self._size or 1), 1)))

    def get_installed_app(self) -> App:
        if self._app is None:
            raise SimmuxError(Reason.REASON_DAEMON_UNAVAILABLE, "The install ended with no result.", "Try again.")
        return self._app

    @contextmanager
    def prefer_read_error(self) -> Iterator[None]:
        """gRPC cancels the call when the request iterator raises, which would hide the read error."""
        try:
            yield
        except SimmuxError, asyncio.CancelledError:
            if self._failure:
                raise self._failure from None
            raise

    @contextmanager
    def _translate_read_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._failure = _create_build_error(f"Could not read {error.filename or self._path}: {error.strerror}.")
            raise self._failure from None

    def _read_chunks(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                self._read_bytes += len(chunk)
                yield chunk

    def _generate_zip(self) -> Iterator[bytes]:
        zip_buffer = _ZipBuffer()
        method = zipfile.ZIP_DEFLATED if self._compress else zipfile.ZIP_STORED
        with zipfile.ZipFile(zip_buffer, "w", method, compresslevel=1) as archive:
            for path, status in self._entries:
                name = path.relative_to(self._path.parent).as_posix()
                if stat.S_ISDIR(status.st_mode):
                    # Unlike `mkdir` on Python 3.15, `writestr` encodes the name as UTF-8 and sets the flag for it.
                    archive.writestr(f"{name}/", b"")
                    continue
                with archive.open(name, "w", force_zip64=status.st_size > 2**30) as entry:
                    is_link = stat.S_ISLNK(status.st_mode)
                    for chunk in [os.fsencode(path.readlink())] if is_link else self._read_chunks(path):
                        entry.write(chunk)
                        yield from zip_buffer.take_chunks(min_bytes=CHUNK_BYTES)
                archive.getinfo(name).external_attr = status.st_mode << 16
        yield from zip_buffer.take_chunks(min_bytes=1)


class _ZipBuffer(io.RawIOBase):
    """An unseekable buffer, so that zipfile writes strictly in order."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pending += data
        return len(data)

    def take_chunks(self, min_bytes: int) -> Iterator[bytes]:
        while len(self._pending) >= min_bytes:
            chunk = bytes(self._pending[:CHUNK_BYTES])
            del self._pending[:CHUNK_BYTES]
            yield chunk


def _walk_directory(directory: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Do not follow symbolic links, so that nothing outside the app is read."""
    for path in sorted(directory.iterdir()):
        status = path.lstat()
        if stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
            raise _create_build_error(f"{path} is not a file, a directory or a link.")
        yield path, status
        if stat.S_ISDIR(status.st_mode):
            yield from _walk_directory(path)


def _is_remote(address: str) -> bool:
    """On loopback, compressing takes longer than sending."""
    return not address.startswith(("127.", "localhost:", "[::1]"))


def _create_build_error(message: str) -> SimmuxError:
    return SimmuxError(
        Reason.REASON_INVALID_ARGUMENT, message, "Give an .apk, an .ipa, an .app directory, or a zip or tar of one."
    )
