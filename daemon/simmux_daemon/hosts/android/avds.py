"""Lists Android virtual devices from their ini files, which needs neither Java nor a process."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.files import read_config_text
from simmux_daemon.hosts.sdk.listing import AVD_NAME

MAX_AVDS = 500
MAX_INI_BYTES = 2**16

# In the emulator's search order: each variable, and the AVD directory relative to its value.
_AVD_DIRECTORIES = {
    "ANDROID_AVD_HOME": "",
    "ANDROID_EMULATOR_HOME": "avd",
    "ANDROID_USER_HOME": "avd",
    "ANDROID_SDK_HOME": ".android/avd",
    "HOME": ".android/avd",
}


@dataclass(frozen=True)
class Avd:
    name: str
    os_version: str
    # The saved `hw.gpu.mode`, or "".
    gpu_mode: str


def parse_ini(text: str) -> dict[str, str]:
    pairs = (line.partition("=") for line in text.splitlines())
    return {key.strip(): value.strip() for key, separator, value in pairs if separator}


def list_avds(environment: Mapping[str, str]) -> list[Avd]:
    """Omit an AVD whose files are unreadable, since the emulator cannot boot it."""
    candidates = (Path(environment[name], suffix) for name, suffix in _AVD_DIRECTORIES.items() if environment.get(name))
    if not (root := next(filter(Path.is_dir, candidates), None)):
        return []
    ini_paths = sorted(path for path in root.glob("*.ini") if AVD_NAME.fullmatch(path.stem))
    return list(filter(None, map(_read_avd, ini_paths[:MAX_AVDS])))


def _read_avd(ini_path: Path) -> Avd | None:
    pointer = _read_ini(ini_path)
    for key in ("path", "path.rel"):
        # `path` is absolute, and so is stale after the home directory has moved.
        if key in pointer and (config := _read_ini(ini_path.parent.parent / pointer[key] / "config.ini")):
            api_level = re.search(r"android-(\d{1,3})", config.get("image.sysdir.1", "") + pointer.get("target", ""))
            os_version = f"Android API {api_level[1]}" if api_level else "Android"
            return Avd(ini_path.stem, os_version, config.get("hw.gpu.mode", ""))
    return None


def _read_ini(path: Path) -> dict[str, str]:
    try:
        return parse_ini(read_config_text(path, MAX_INI_BYTES) or "")
    except SimmuxError, ValueError:
        return {}
