"""The daemon's log file, which is size-limited and readable only by its owner."""

import io
import logging
import os
from logging.handlers import RotatingFileHandler
from pathlib import Path

MAX_LOG_BYTES = 5 * 2**20
LOG_BACKUP_COUNT = 3


class PrivateLogFile(RotatingFileHandler):
    def __init__(self, path: Path, max_bytes: int = MAX_LOG_BYTES) -> None:
        super().__init__(path, maxBytes=max_bytes, backupCount=LOG_BACKUP_COUNT, encoding="utf-8", delay=True)

    def _open(self) -> io.TextIOWrapper:
        def open_private(name: str, flags: int) -> int:
            return os.open(name, flags, 0o600)

        return open(self.baseFilename, "a", encoding=self.encoding, errors="backslashreplace", opener=open_private)


def start_logging(path: Path, to_terminal: bool) -> None:
    handlers: list[logging.Handler] = [PrivateLogFile(path)]
    if to_terminal:
        handlers.append(logging.StreamHandler())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=handlers)
    # On a full disk, each log record would otherwise print a traceback.
    logging.raiseExceptions = False
    logging.getLogger("simmux_daemon").setLevel(logging.INFO)
