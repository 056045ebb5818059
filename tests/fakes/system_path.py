"""A PATH without this machine's real device tools: a real `adb` would start a server that uses the network."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

DEVICE_TOOLS = {"adb", "emulator", "xcrun"}


def hide_device_tools(path):
    """Replace each directory of `path` that has a device tool with a directory of links to its other programs."""
    return os.pathsep.join(_filter_directory(os.path.realpath(entry)) or entry for entry in path.split(os.pathsep))


@cache
def _filter_directory(directory):
    if not any(Path(directory, name).exists() for name in DEVICE_TOOLS):
        return None
    links = tempfile.mkdtemp(prefix="path-")
    atexit.register(shutil.rmtree, links, ignore_errors=True)
    for name in {entry.name for entry in Path(directory).iterdir()} - DEVICE_TOOLS:
        Path(links, name).symlink_to(Path(directory, name))
    return links


def get_system_path():
    """Return the PATH of a shell that has read no profile, on a machine without SDKs."""
    return hide_device_tools("/usr/bin:/bin")
