"""The console of an emulator on this machine: a loopback port that bypasses the adb server."""

import asyncio
import re
from contextlib import closing
from pathlib import Path

from simmux_daemon.core.errors import SimmuxError, create_invalid_error, create_unavailable_error
from simmux_daemon.core.files import read_config_text
from simmux_daemon.core.tasks import enforce_timeout
from simmux_daemon.device.driver import create_action_error
from simmux_daemon.transport.adb.address import LOOPBACK

TIMEOUT_SECONDS = 10.0
MAX_REPLY_BYTES = 2**16
TOKEN_FILE_NAME = ".emulator_console_auth_token"

_FINAL_LINE = re.compile(rb"^(OK|KO)(?::([^\r\n]*))?\r?\n", re.MULTILINE)


def parse_reply(received: bytes) -> str | None:
    """Return the output that precedes the OK line, or None if the reply is incomplete. Raise for a KO line."""
    if len(received) > MAX_REPLY_BYTES:
        raise create_action_error(f"The emulator console's reply is longer than {MAX_REPLY_BYTES} bytes.")
    if not (final_line := _FINAL_LINE.search(received)):
        return None
    if final_line[1] == b"KO":
        reason = (final_line[2] or b"").decode(errors="replace").strip()[:200]
        raise create_action_error(f"The emulator console rejected the command: {reason}")
    return received[: final_line.start()].decode(errors="replace").replace("\r", "").strip()


async def run_console_command(serial: str, command: str) -> str:
    """Run `command` on the console of `serial`, which has the form `emulator-PORT`, and return its output."""
    if not (match := re.fullmatch(r"emulator-([0-9]{1,5})", serial)) or int(match[1]) >= 2**16:
        raise create_invalid_error(f"{serial} is not an emulator, so it has no console.")
    if not command.isprintable():
        raise create_invalid_error("An emulator console command must be one line of printable text.")
    try:
        async with enforce_timeout(TIMEOUT_SECONDS, f"The console of {serial}"):
            reader, writer = await asyncio.open_connection(LOOPBACK, int(match[1]))
            with closing(writer):
                if "Authentication required" in (banner := await _read_reply(reader)):
                    writer.write(f"auth {_read_token(banner)}\n".encode())
                    await _read_reply(reader)
                writer.write(f"{command}\n".encode())
                return await _read_reply(reader)
    except OSError:
        remedy = "Check that the emulator runs on this machine."
        raise create_unavailable_error(f"The console of {serial} is unreachable.", remedy) from None


async def _read_reply(reader: asyncio.StreamReader) -> str:
    received = b""
    while (output := parse_reply(received)) is None:
        if not (chunk := await reader.read(MAX_REPLY_BYTES)):
            raise ConnectionResetError
        received += chunk
    return output


def _read_token(banner: str) -> str:
    # Any local process can listen on the port, so the banner must not select a file with another name.
    match = re.search(rf"^'(/(?:[^\0\n]*/)?{re.escape(TOKEN_FILE_NAME)})'$", banner, re.MULTILINE)
    path = Path(match[1]) if match else Path.home() / TOKEN_FILE_NAME
    try:
        if token := (read_config_text(path, 1024) or "").strip():
            return token.splitlines()[0]
    except SimmuxError as error:
        raise create_action_error(error.message, "Run the emulator as the daemon's user.") from None
    raise create_action_error(f"The emulator console's token file {path} is missing.", "Restart the emulator.")
