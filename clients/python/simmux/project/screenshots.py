"""Saves screenshots to files."""

import os
import re
import stat
import sys
import time
from pathlib import Path

from simmux.errors import SimmuxError
from simmux.project.settings import Project
from simmux.v1.automation_pb2 import Picture
from simmux.v1.errors_pb2 import Reason
from simmux.v1.screen_pb2 import IMAGE_FORMAT_JPEG

MAX_UNNAMED_SCREENSHOTS = 50
IMAGE_SUFFIX = re.compile(r"(?i)\.(png|jpe?g)$")


def is_jpeg(screenshot: Picture) -> bool:
    return screenshot.format == IMAGE_FORMAT_JPEG


def save_screenshot(screenshot: Picture, project: Project | None, device: str) -> Path:
    """Save `screenshot` in the project's `.simmux`, else in the temporary directory, which a sandbox can write."""
    project = project or Project(_prepare_temporary_directory())
    suffix = ".jpg" if is_jpeg(screenshot) else ".png"
    name = IMAGE_SUFFIX.sub("", screenshot.name) or str(time.time_ns() // 1000)
    subdirectory = f"devices/{re.sub(r'[^\w-]', '_', device)[-200:]}" if screenshot.name else "recent"
    store = project.get_screenshot_store(suffix, subdirectory)
    path = store.get_path(name)
    project.write_gitignore()
    store.write(path, screenshot.data)
    if screenshot.name:
        # Also keep the latest one from any device, at a path that does not depend on the device.
        latest = project.get_screenshot_store(suffix)
        latest.write(latest.get_path(name), screenshot.data)
    else:
        for old in store.list_paths()[:-MAX_UNNAMED_SCREENSHOTS]:
            old.unlink(missing_ok=True)
    return path


def _prepare_temporary_directory() -> Path:
    import tempfile

    # On Windows the temporary directory is per user, and `st_uid` is always 0.
    user_id = 0
    if sys.platform != "win32":
        user_id = os.getuid()
    directory = Path(tempfile.gettempdir()) / f"simmux-screenshots-{user_id}"
    directory.mkdir(mode=0o700, exist_ok=True)
    # Its name is predictable, so another user may have created it first.
    status = directory.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != user_id:
        raise SimmuxError(
            Reason.REASON_STORAGE_FAILED,
            f"{directory} is not a directory that you own.",
            "Set TMPDIR to another directory, or run `simmux init` to keep screenshots in the project.",
        )
    return directory
