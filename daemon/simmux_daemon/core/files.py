"""Reads the text files that configure the daemon."""

from pathlib import Path

from simmux.files import MAX_FILE_BYTES, read_text
from simmux_daemon.core.errors import SimmuxError, create_config_error


def read_config_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str | None:
    """Return None if `path` does not exist. Every other failure raises BAD_CONFIG."""
    try:
        return read_text(path, max_bytes)
    except FileNotFoundError:
        return None
    except OSError as error:
        message, remedy = f"{path} cannot be read ({error.strerror}).", "Check its permissions."
    except SimmuxError as error:
        message, remedy = error.message, error.remedy or "Check that it is the right file."
    raise create_config_error(message, remedy)
