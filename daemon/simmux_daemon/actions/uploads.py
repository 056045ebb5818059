"""Receives a build into a temporary directory that exists for the duration of its installation."""

import asyncio
import shutil
import tempfile
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from simmux.v1.device_pb2 import Platform
from simmux_daemon.actions.builds import Build, open_build
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error
from simmux_daemon.core.tasks import enforce_timeout

MAX_UPLOAD_BYTES = 4 * 2**30
UPLOAD_IDLE_TIMEOUT_SECONDS = 60.0


@asynccontextmanager
async def receive_build(
    chunks: AsyncIterator[bytes], size: int, platform: Platform.ValueType, upload_directory: Path | None
) -> AsyncIterator[Build]:
    """`size` is 0 if unknown. If `upload_directory` is None, the system's temporary directory is used."""
    _check_size(size)
    cancelled = threading.Event()
    directory = None
    try:
        try:
            if upload_directory:
                upload_directory.mkdir(parents=True, exist_ok=True)
            directory = Path(tempfile.mkdtemp(prefix="simmux-upload-", dir=upload_directory))
            upload = directory / "upload"
            await _store_chunks(chunks, size, upload)
            build = await _run_in_thread(lambda: open_build(upload, platform, cancelled), on_cancel=cancelled.set)
        except OSError as error:
            raise SimmuxError(
                Reason.REASON_STORAGE_FAILED,
                f"The daemon could not store the build: {error.strerror}.",
                f"Check the free space and permissions of {upload_directory or tempfile.gettempdir()} on its machine.",
            ) from None
        yield build
    finally:
        if created_directory := directory:
            await _run_in_thread(lambda: shutil.rmtree(created_directory, ignore_errors=True))


async def _store_chunks(chunks: AsyncIterator[bytes], size: int, path: Path) -> None:
    stored_size = 0
    with path.open("xb") as file:
        while True:
            async with enforce_timeout(UPLOAD_IDLE_TIMEOUT_SECONDS, "Waiting for more of the upload", "Send it again."):
                chunk = await anext(chunks, None)
            if chunk is None:
                break
            stored_size += len(chunk)
            _check_size(stored_size)
            if 0 < size < stored_size:
                break
            await asyncio.to_thread(file.write, chunk)
    if size and stored_size != size:
        raise create_invalid_error(
            f"The upload is {'shorter' if stored_size < size else 'longer'} than the {size} bytes that were announced.",
            "If the file was still being built, send it again.",
        )


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise create_limit_error("The build", "4 GiB")


async def _run_in_thread[T](work: Callable[[], T], on_cancel: Callable[[], None] = lambda: None) -> T:
    """On cancellation, call `on_cancel` and wait for the thread, which may still be writing to the directory."""
    task = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        on_cancel()
        await asyncio.shield(asyncio.gather(task, return_exceptions=True))
        raise
