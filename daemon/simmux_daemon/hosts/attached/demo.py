"""The demo phones: a child process that is accessed through the same API as a real hub."""

import asyncio
import base64
import json
import os
import shutil
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path
from typing import Literal

from aiohttp import ClientError, StreamReader
from pydantic import Base64Bytes, Field

from simmux.v1.device_pb2 import Capability, Device
from simmux_daemon.core import process
from simmux_daemon.core.errors import Reason, SimmuxError, create_unavailable_error, create_unsupported_error
from simmux_daemon.core.process import CommandResult
from simmux_daemon.core.tasks import enforce_timeout
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.attached.demo_usb import UsbPhones
from simmux_daemon.hosts.attached.hub import HubHost
from simmux_daemon.hosts.base import Host, HostContext, HostSettings, OnProgress, ReportDevices
from simmux_daemon.transport.endpoint import Endpoint, Message

START_SECONDS = 60.0
_PHONE_PATTERN = r"(iphone|pixel|webrtc|usb)(:\d+)?"


class Settings(HostSettings):
    """Each field is the demo process's flag of the same name."""

    phones: str | None = Field(None, pattern=rf"^{_PHONE_PATTERN}(, ?{_PHONE_PATTERN})*$")
    transport: Literal["webrtc"] | None = None
    webrtc_codec: Literal["h264", "vp8"] | None = None
    max_dimension: int | None = Field(None, ge=0, le=4096)
    video_fps: int | None = Field(None, ge=1, le=120)
    tree_delay: float | None = Field(None, ge=0, le=600)
    keyframe_cool_down: float | None = Field(None, ge=0, le=600)
    quiet_still: bool = False
    stream_source: Literal["scrcpy", "grpc-screenshot"] | None = None
    android_api_level: int | None = Field(None, ge=24, le=36)
    clipboard_command: bool = False

    def to_flags(self) -> list[str]:
        overrides = self.model_dump(exclude_defaults=True).items()
        return [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in overrides]


def create_host(context: HostContext, settings: Settings) -> Host:
    return DemoHost(context.home / "demo" / context.name, settings.to_flags())


class _ReadyMessage(Message):
    url: str
    token: str
    adb_server: str = Field("", alias="adb_server")


class _Output(Message):
    stdout: Base64Bytes = b""
    stderr: Base64Bytes = b""
    exit: int | None = None


def _run_find_delete(argv: Sequence[str]) -> CommandResult:
    """Emulate `find CONTAINER -mindepth 2 ! -path PATTERN... -delete`, since Windows has no POSIX `find`."""
    container, kept_patterns = Path(argv[1]), [value for flag, value in pairwise(argv) if flag == "-path"]
    try:
        for path in sorted(container.rglob("*"), reverse=True):
            if path.parent != container and not any(fnmatch(path.as_posix(), kept) for kept in kept_patterns):
                (path.rmdir if path.is_dir(follow_symlinks=False) else path.unlink)()
    except OSError as error:
        return CommandResult(1, b"", str(error).encode())
    return CommandResult(0, b"", b"")


class DemoRunner:
    """Sends command lines to the demo's fake adb and simctl."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def run(self, argv: Sequence[str], *, stdin: bytes = b"", timeout: float = 20.0) -> CommandResult:
        if argv[0] == "find":  # An app's container is a real directory on this machine.
            return await asyncio.to_thread(_run_find_delete, argv)
        command = {"argv": list(argv), "stdin": base64.b64encode(stdin).decode()}
        async with enforce_timeout(timeout, argv[0]):
            response = await self._endpoint.request(
                "POST", "/demo/run", body=command, timeout=timeout + 1, max_bytes=process.MAX_OUTPUT_BYTES
            )
        lines = response.body.splitlines() if response.status == 200 else []
        outputs = [self._endpoint.parse_json(_Output, line) for line in lines]
        if not outputs or outputs[-1].exit is None:
            raise response.to_error(Reason.REASON_HOST_UNAVAILABLE)
        stdout, stderr = b"".join(output.stdout for output in outputs), b"".join(output.stderr for output in outputs)
        return CommandResult(outputs[-1].exit, stdout, stderr)

    @asynccontextmanager
    async def stream_lines(self, argv: Sequence[str]) -> AsyncIterator[AsyncIterator[bytes]]:
        async with self._endpoint.open_stream("/demo/run", {"command": json.dumps({"argv": list(argv)})}) as response:
            yield self._read_lines(response.content)

    async def _read_lines(self, content: StreamReader) -> AsyncIterator[bytes]:
        # As with a real tool, the output ends without an error when the device stops. Chunks contain whole lines.
        with suppress(ClientError):
            async for chunk in content:
                for line in self._endpoint.parse_json(_Output, chunk).stdout.splitlines():
                    yield line

    @asynccontextmanager
    async def stage_file(self, path: Path) -> AsyncIterator[str]:
        yield str(path.absolute())


class DemoHost(HubHost):
    """`run` starts the demo process, and starts a new one on a retry if the previous process has exited."""

    # The demo identifies the hub's tools by file name, so this directory need not exist.
    hub_package = "/demo/expo-device-hub"

    def __init__(self, directory: Path, flags: Sequence[str] = ()) -> None:
        endpoint = Endpoint(name="the demo")
        super().__init__(endpoint, DemoRunner(endpoint))
        self._directory, self._flags = directory, flags
        self._child: Process | None = None
        self._usb: UsbPhones | None = None
        self._usb_devices: list[Device] = []

    async def run(self, report: ReportDevices) -> None:
        if self._child is None or self._child.returncode is not None:
            self._child = await self._start_process()
        self._usb_devices = await self._usb.list_devices() if self._usb else []

        def report_with_usb(devices: Sequence[Device], problem: SimmuxError | None = None) -> None:
            report([*devices, *self._usb_devices], problem)

        await super().run(report_with_usb)

    async def boot(self, device_id: str, model: str, on_progress: OnProgress) -> str:
        if self._is_usb_phone(device_id) and not model:
            return device_id
        return await super().boot(device_id, model, on_progress)

    async def shutdown(self, device_id: str) -> None:
        if self._is_usb_phone(device_id):
            raise create_unsupported_error(Capability.CAPABILITY_POWER, "it is a physical phone.")
        await super().shutdown(device_id)

    def create_backend(self, device_id: str) -> DeviceBackend:
        if self._usb and self._is_usb_phone(device_id):
            return self.usage.track_backend(self._usb.create_backend(device_id))
        return super().create_backend(device_id)

    def _is_usb_phone(self, device_id: str) -> bool:
        return any(device.name == device_id for device in self._usb_devices)

    async def close(self) -> None:
        await super().close()
        if self._child:
            await process.stop(self._child)

    async def _start_process(self) -> Process:
        # A killed process leaves a stale state file.
        await asyncio.to_thread(shutil.rmtree, self._directory, ignore_errors=True)
        self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        error_log = self._directory / "errors.log"
        argv = [sys.executable, "-P", "-m", "simmux_daemon.demo", "--port=0", "--require-token", "--exit-with-stdin"]
        if self._usb:
            # Existing backends keep the previous process's address.
            argv.append(f"--adb-server={self._usb.server_address}")
        environment = {**os.environ, "EXPO_DEVICE_HUB_STATE_DIR": str(self._directory)}
        with error_log.open("wb") as stderr:
            child = await process.start([*argv, *self._flags], env=environment, stdin=PIPE, stdout=PIPE, stderr=stderr)
        assert child.stdout
        try:
            async with enforce_timeout(START_SECONDS, "Starting the demo phones"):
                line = await child.stdout.readline()
            if not line:
                last_line = error_log.read_text(errors="replace").strip().rpartition("\n")[2]
                message = f"The demo phones did not start: {self.endpoint.sanitize_text(last_line)}"
                raise create_unavailable_error(message, "Check the demo host's settings in config.toml.")
            ready = self.endpoint.parse_json(_ReadyMessage, line)
        except BaseException:
            await process.stop(child)
            raise
        self.endpoint.set_address(ready.url, ready.token)
        self._usb = UsbPhones(ready.adb_server, self._directory) if ready.adb_server else None
        return child
