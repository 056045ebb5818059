"""Finds, verifies and downloads the scrcpy server, which simmux does not distribute."""

import asyncio
import hashlib
from pathlib import Path

import aiohttp

from simmux.files import translate_write_errors, write_atomically
from simmux.v1.device_pb2 import Progress
from simmux.v1.host_pb2 import Check
from simmux_daemon.core.errors import Reason, SimmuxError, create_config_error, create_limit_error
from simmux_daemon.core.tasks import enforce_timeout
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.hosts.android.settings import SCRCPY_VERSION, AndroidSettings
from simmux_daemon.hosts.base import OnProgress, create_check
from simmux_daemon.upstream.scrcpy.server import ScrcpyServer

NAME = "scrcpy-server"
LABEL = f"{NAME} {SCRCPY_VERSION}"
MAX_JAR_BYTES = 8 * 2**20
DOWNLOAD_TIMEOUT_SECONDS = 300.0

# Older releases with the same protocol, which a package manager may have installed.
_COMPATIBLE_VERSIONS = {
    "deacb991ed2509715160ffdc7907e47b4160eb30d1566217e9047fd5b8850cae": "4.1",
    "84924bd564a1eb6089c872c7521f968058977f91f5ff02514a8c74aff3210f3a": "4.0",
}
_DOWNLOAD_REMEDY = (
    "Check the network, or download the file yourself and set `scrcpy_server` in config.toml to its path."
)


class ScrcpyJar:
    def __init__(self, host_name: str, home: Path, settings: AndroidSettings) -> None:
        self._host_name, self._settings = host_name, settings
        self._versions = {settings.scrcpy_server_sha256: SCRCPY_VERSION, **_COMPATIBLE_VERSIONS}
        self.path = settings.scrcpy_server or home / "tools" / f"{NAME}-{settings.scrcpy_server_sha256[:8]}.jar"

    async def load_server(self) -> ScrcpyServer:
        """Verify the file on every call, since its code runs on the device."""
        jar = await asyncio.to_thread(self._read_file)
        if version := self._versions.get(hashlib.sha256(jar).hexdigest()):
            return ScrcpyServer(version, jar)
        if self._settings.scrcpy_server:
            finding = "has an unknown SHA-256" if jar else "is not a readable file"
            remedy = f"Set it to a copy of {self._settings.scrcpy_server_url}, or remove it and run `simmux setup`."
            raise create_config_error(f"`scrcpy_server` in config.toml is {self.path}, which {finding}.", remedy)
        message = f"{LABEL}, which provides Android's video and input, is {'corrupt' if jar else 'not installed'}."
        raise SimmuxError(Reason.REASON_SETUP_NEEDED, message, f"Run `simmux setup {self._host_name}`.", package=LABEL)

    async def find_problem(self) -> SimmuxError | None:
        try:
            await self.load_server()
        except SimmuxError as problem:
            return problem
        return None

    async def run_check(self) -> Check:
        try:
            return create_check(NAME, f"{NAME} {(await self.load_server()).version} in {self.path}")
        except SimmuxError as problem:
            source = "" if self._settings.scrcpy_server else f" from {self._settings.scrcpy_server_url}"
            return create_check(NAME, f"{LABEL}{source} in {self.path} (not installed)", problem)

    async def install(self, on_progress: OnProgress) -> None:
        """The caller has the user's consent."""
        if not (problem := await self.find_problem()):
            on_progress(Progress(message=f"{NAME} is already installed"))
            return
        if self._settings.scrcpy_server:
            raise problem
        url, expected_digest = self._settings.scrcpy_server_url, self._settings.scrcpy_server_sha256
        on_progress(Progress(message=f"Downloading {LABEL}"))
        jar = await _download_file(url)
        if (digest := hashlib.sha256(jar).hexdigest()) != expected_digest:
            message = f"{url} has the SHA-256 {digest} instead of {expected_digest}, so it was not installed."
            raise create_action_error(message, _DOWNLOAD_REMEDY)
        with translate_write_errors(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        await asyncio.to_thread(write_atomically, self.path, jar)
        on_progress(Progress(message=f"Installed {LABEL}"))

    def _read_file(self) -> bytes:
        try:
            # Opening a FIFO would block.
            if not self.path.is_file():
                return b""
            with self.path.open("rb") as file:
                return file.read(MAX_JAR_BYTES)
        except OSError:
            return b""


async def _download_file(url: str) -> bytes:
    content = bytearray()
    try:
        async with (
            enforce_timeout(DOWNLOAD_TIMEOUT_SECONDS, f"Downloading {url}", _DOWNLOAD_REMEDY),
            aiohttp.ClientSession(trust_env=True) as session,
            session.get(url) as response,
        ):
            if response.status != 200:
                raise create_action_error(f"{url} returned HTTP {response.status}.", _DOWNLOAD_REMEDY)
            async for chunk in response.content.iter_any():
                content += chunk
                if len(content) > MAX_JAR_BYTES:
                    raise create_limit_error(f"The size of {url}", f"{MAX_JAR_BYTES} bytes", _DOWNLOAD_REMEDY)
    except aiohttp.ClientError as error:
        # The error's own text can contain a proxy's credentials.
        raise create_action_error(f"Downloading {url} failed ({type(error).__name__}).", _DOWNLOAD_REMEDY) from None
    return bytes(content)
