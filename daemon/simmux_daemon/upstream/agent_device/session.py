"""One device's session with an agent-device daemon, which allows one session per device."""

import asyncio
import os
import re
import tarfile
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from simmux.enums import get_enum_name
from simmux.v1.device_pb2 import Platform
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.transport.http_client import HttpResponse
from simmux_daemon.upstream.agent_device.client import AddressResolver, AgentDeviceClient, ResultData

COMMAND = "agent_device.command"
COMMAND_SECONDS = 90.0
# The first command for an iOS device may build a test runner.
IOS_COMMAND_SECONDS = 240.0
INSTALL_SECONDS = 480.0
CLOSE_SECONDS = 5.0
_NEEDS_APP = "ios_app_session_required"
# On Android, each chunk becomes one argument of an adb command.
_TEXT_CHUNK_CHARACTERS = 4000
# `install` is rejected unless its `cwd` equals that of `open`. Nothing is read from this directory.
_WORKING_DIRECTORY = "/"
_SELECTORS = ("device", "udid", "serial", "iosSimulatorDeviceSet", "androidDeviceAllowlist")


@dataclass(frozen=True)
class Lease:
    """A Simlock lease on the device. During a lease, any `close` command releases the device."""

    id: str
    # Sent in the `meta` of each command.
    scope: Mapping[str, str]
    on_ended: Callable[[SimmuxError], object]


class AgentDeviceSession:
    """Opens on first use, and again after the daemon restarts. `target` is a UDID or an adb serial."""

    def __init__(
        self,
        client: AgentDeviceClient | AddressResolver,
        platform: Platform.ValueType,
        target: str,
        lease: Lease | None = None,
    ) -> None:
        self.client = client if isinstance(client, AgentDeviceClient) else AgentDeviceClient(client)
        self.platform, self.target, self.lease = platform, target, lease
        self.name = "simmux-" + (lease.id if lease else re.sub(r"[^\w.-]", "-", target))
        self.is_android = platform == Platform.PLATFORM_ANDROID
        self._is_open = False
        self._lock = asyncio.Lock()

    async def run_command(
        self,
        name: str,
        *arguments: str,
        flags: Mapping[str, object] = {},
        extra_params: Mapping[str, object] = {},
        private: bool = False,
        timeout: float | None = None,
    ) -> ResultData:
        """With `private`, errors omit the server's message, which may echo `arguments`."""
        async with self._lock:
            await self._open_session()
            try:
                return await self._send_command(name, arguments, flags, private, extra_params, timeout)
            except SimmuxError as error:
                if error.metadata.get("code") != "SESSION_NOT_FOUND" or error.metadata["detail"] == _NEEDS_APP:
                    raise
            self._is_open = False
            await self._open_session()
            return await self._send_command(name, arguments, flags, private, extra_params, timeout)

    async def ensure_open(self) -> None:
        async with self._lock:
            await self._open_session()

    def mark_closed(self) -> None:
        """Record that a `close` command has ended the session."""
        self._is_open = False

    async def launch_app(self, app_or_url: str, private: bool = False) -> None:
        """On iOS the app stays bound to the session, because UI trees are read from the bound app.

        On Android a bound app would receive every later link, and reading another app's screen would fail.
        """
        unbind = self.is_android and not self.lease
        async with self._lock:
            if unbind:
                await self._close_session()
            await self._send_command("open", [app_or_url], {"testIme": False}, private)
            self._is_open = True
            if unbind:
                await self._close_session()

    async def get_bound_app(self) -> tuple[str, str]:
        """iOS only: return the id of the app that most commands activate, and its XCTest state if known."""
        try:
            app_state = await self.run_command("appstate")
        except SimmuxError as error:
            if "No foreground app is tracked" not in error.message:
                raise
            return "", ""
        return str(app_state.get("appBundleId") or ""), str(app_state.get("state") or "")

    async def type_text(self, text: str) -> None:
        """Type any Unicode text into the focused field."""
        chunks = [text[start : start + _TEXT_CHUNK_CHARACTERS] for start in range(0, len(text), _TEXT_CHUNK_CHARACTERS)]
        if not self.is_android or self.lease:
            for chunk in chunks:
                await self.run_command("type", chunk, flags={"noRecord": True}, private=True)
            return
        # Unicode text needs agent-device's test IME. It shows no keys, so deactivate it afterwards.
        async with self._lock:
            await self._close_session()
            try:
                await self._open_session(test_keyboard=True)
                for chunk in chunks:
                    await self._send_command("type", [chunk], {"noRecord": True}, private=True)
            finally:
                await asyncio.shield(self._close_session())

    async def install_app(self, path: Path, app_id: str) -> None:
        """Upload and install an `.apk` file or an `.app` directory."""
        is_bundle = path.is_dir()
        headers = {
            "x-artifact-type": "app-bundle" if is_bundle else "file",
            "x-artifact-filename": f"upload{path.suffix}",
            **self.transfer_headers,
        }
        with tempfile.TemporaryFile() if is_bundle else path.open("rb") as body:
            if is_bundle:
                await asyncio.to_thread(_pack_directory, path, headers["x-artifact-filename"], body)
            # Duplicate the descriptor, because aiohttp closes it.
            with os.fdopen(os.dup(body.fileno()), "rb") as stream:
                upload = await self.client.upload_artifact(stream, headers)
        extra_params = {"meta": {"uploadedArtifactId": upload}}
        await self.run_command(
            "install", app_id, headers["x-artifact-filename"], extra_params=extra_params, timeout=INSTALL_SECONDS
        )

    async def close(self) -> None:
        """End the session, unless it belongs to a lease, whose end also ends the session."""
        try:
            if self._is_open and not self.lease:
                with suppress(SimmuxError, TimeoutError):
                    async with asyncio.timeout(CLOSE_SECONDS):
                        await self._close_session()
        finally:
            await self.client.close()

    @property
    def transfer_headers(self) -> dict[str, str]:
        return {"x-agent-device-lease-id": self.lease.id} if self.lease else {}

    def bind_params(self, params: Mapping[str, object]) -> dict[str, object]:
        """Bind a command to this session and device. Without a selector, it would control the host's desktop."""
        flags = {key: value for key, value in _coerce_to_dict(params.get("flags")).items() if key not in _SELECTORS}
        selector = "serial" if self.is_android else "udid"
        flags |= {"platform": get_enum_name(Platform, self.platform), selector: self.target}
        meta = {**_coerce_to_dict(params.get("meta")), "cwd": _WORKING_DIRECTORY, "sessionExplicit": True}
        if self.lease:
            meta |= self.lease.scope
        return {**params, "session": self.name, "flags": flags, "meta": meta}

    def extract_result(self, response: HttpResponse, command: str, private: bool = False) -> ResultData:
        try:
            return self.client.extract_result(response, command, private)
        except SimmuxError as error:
            if self.lease and error.reason == Reason.REASON_DEVICE_NOT_RUNNING:
                self.lease.on_ended(error)
            raise

    async def _send_command(
        self,
        name: str,
        arguments: Sequence[str] = (),
        flags: Mapping[str, object] = {},
        private: bool = False,
        extra_params: Mapping[str, object] = {},
        timeout: float | None = None,
    ) -> ResultData:
        params = self.bind_params({"command": name, "positionals": arguments, "flags": flags, **extra_params})
        seconds = timeout or (COMMAND_SECONDS if self.is_android else IOS_COMMAND_SECONDS)
        return self.extract_result(await self.client.call_method(COMMAND, params, seconds), name, private)

    async def _open_session(self, test_keyboard: bool = False) -> None:
        if self._is_open:
            return
        # A lease's session cannot be reopened to enable the test IME, so it is always enabled.
        flags = {"testIme": test_keyboard or bool(self.lease)}
        try:
            await self._send_command("open", flags=flags)
        except SimmuxError as error:
            if "Session already active" not in error.message:
                raise
        self._is_open = True

    async def _close_session(self) -> None:
        self._is_open = False
        try:
            await self._send_command("close")
        except SimmuxError as error:
            if error.metadata.get("code") != "SESSION_NOT_FOUND":
                raise


def _coerce_to_dict(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _pack_directory(directory: Path, name: str, file: IO[bytes]) -> None:
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as archive:
        archive.add(directory, name)
    file.seek(0)
