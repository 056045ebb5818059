"""The address of the adb server."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass

from simmux_daemon.core.errors import create_config_error

LOOPBACK, DEFAULT_PORT = "127.0.0.1", 5037


@dataclass(frozen=True)
class AdbAddress:
    host: str = LOOPBACK
    port: int = 0
    # The path of a Unix socket, which replaces `host` and `port`.
    path: str = ""

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> AdbAddress:
        """Return the address that the `adb` command would use."""
        host = environment.get("ANDROID_ADB_SERVER_ADDRESS") or LOOPBACK
        port = environment.get("ANDROID_ADB_SERVER_PORT") or DEFAULT_PORT
        spec = environment.get("ADB_SERVER_SOCKET") or f"tcp:{host}:{port}"
        if match := re.fullmatch(r"(?:localfilesystem|local):(.+)", spec):
            return cls(path=match[1])
        if (match := re.fullmatch(r"tcp:(?:(.+):)?([0-9]{1,5})", spec)) and 0 < int(match[2]) < 2**16:
            return cls((match[1] or LOOPBACK).strip("[]"), int(match[2]))
        remedy = "Set ADB_SERVER_SOCKET to tcp:PORT, tcp:HOST:PORT or localfilesystem:PATH, or unset it."
        raise create_config_error(f"The adb server address {spec[:200]!r} is invalid.", remedy)

    @property
    def is_local(self) -> bool:
        return self.host in (LOOPBACK, "localhost", "::1")

    def __str__(self) -> str:
        return self.path or f"{self.host}:{self.port}"

    async def open_connection(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if self.path:
            return await asyncio.open_unix_connection(self.path)
        return await asyncio.open_connection(self.host, self.port)
