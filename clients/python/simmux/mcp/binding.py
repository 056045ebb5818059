"""The device and claim that a compact MCP session binds its launcher script to."""

import argparse
import json
import shlex
import socket
import sys
import time
from pathlib import Path
from typing import NamedTuple

from simmux.verbs.holders import is_held_by

FORMAT_VERSION = 1
PROBE_SECONDS = 3.0
# A claim on a peer's device takes time to appear in this daemon's device list.
LISTING_SECONDS = 3.0

REOPEN_REMEDY = "Call the device_open tool again."


def get_network_namespace() -> str:
    """Return the Linux network namespace, which differs in a sandbox, or "" on other systems."""
    link = Path("/proc/self/ns/net")
    return str(link.readlink()) if link.is_symlink() else ""


class Binding(NamedTuple):
    address: str
    token: str
    ca_file: str
    actor: str
    device: str
    project: str
    namespace: str

    def write(self, directory: Path) -> Path:
        """Write the launcher script and return its path. The token is in a private file, never in an argument."""
        from simmux.files import write_atomically

        file = directory / "binding.json"
        write_atomically(file, json.dumps({"version": FORMAT_VERSION, **self._asdict()}))
        argv = [sys.executable, "-P", "-m", "simmux.launcher", str(file)]
        if sys.platform == "win32":
            executable, script = directory / "simmux.cmd", "@" + " ".join(f'"{word}"' for word in argv) + " %*\r\n"
        else:
            executable, script = directory / "simmux", f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n'
        write_atomically(executable, script, 0o700)
        return executable

    def verify_claim(self, args: argparse.Namespace, written_at: float) -> None:
        from simmux.client import Client
        from simmux.errors import SimmuxError, create_invalid_error
        from simmux.v1.errors_pb2 import Reason

        if args.device != self.device or getattr(args, "actor", self.actor) != self.actor:
            raise create_invalid_error(f"This command drives only {self.device}.", "Leave out -d and --as.")
        with Client() as client:
            while True:
                try:
                    holder = next((device.holder for device in client.devices() if device.name == self.device), "")
                except SimmuxError as error:
                    if error.reason == Reason.REASON_DAEMON_UNAVAILABLE:
                        raise SimmuxError(
                            error.reason, *self._diagnose_unreachable_daemon(client.host, client.port)
                        ) from None
                    raise
                if is_held_by(holder, self.actor):
                    return
                if holder or time.time() > written_at + LISTING_SECONDS:
                    holder_note = f": {holder} has it now" if holder else ""
                    raise SimmuxError(
                        Reason.REASON_DEVICE_CLAIMED, f"The claim on {self.device} ended{holder_note}.", REOPEN_REMEDY
                    )
                time.sleep(0.05)

    def _diagnose_unreachable_daemon(self, host: str, port: int) -> tuple[str, str]:
        is_sandboxed = get_network_namespace() != self.namespace
        try:
            socket.create_connection((host, port), PROBE_SECONDS).close()
        except OSError as error:
            if is_sandboxed or isinstance(error, PermissionError):
                return (
                    f"This shell is sandboxed, and may not connect to the daemon at {self.address}.",
                    "Run the command outside the sandbox, or allow it network access. device_open will not help.",
                )
        return f"The connection to the daemon at {self.address} dropped.", REOPEN_REMEDY
