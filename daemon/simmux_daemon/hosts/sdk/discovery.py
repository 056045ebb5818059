"""The tools that a machine has installed, as reported by `scripts/discover.sh`."""

import shlex
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from simmux.v1.device_pb2 import Platform
from simmux.v1.host_pb2 import Check
from simmux_daemon.core.errors import SimmuxError, create_setup_error
from simmux_daemon.hosts.base import create_check

# Prefixes each line of simmux's output, since a shell's startup files may print other text.
LINE_MARKER = "::simmux::"
DISCOVERY_SECONDS = 60.0
MINIMUM_NODE = (20, 0)
PREFERRED_NODE = (22, 12)
# The major versions that the pinned hub's native code supports.
OLDEST_XCODE, NEWEST_XCODE = 26, 27

_XCODE_REMEDY = "For iOS, install Xcode and open it once."
_MAC_REMEDY = "iOS needs a Mac: `simmux host add mac --ssh USER@HOST` uses one from here."
_SDK_REMEDY = "For Android, install Android Studio, or set `android_sdk` in the host's table in config.toml."


@cache
def read_script(package: str, name: str) -> str:
    return files(package).joinpath("scripts", name).read_text(encoding="utf-8")


def build_discovery_script(home: str = "", node: str = "", android_sdk: str = "") -> str:
    values = {"simmux_home": home, "configured_node": node, "configured_sdk": android_sdk, "marker": LINE_MARKER}
    assignments = " ".join(f"{name}={shlex.quote(value)}" for name, value in values.items())
    script = read_script(__package__, "discover.sh")
    return f"{assignments} preferred_node_rank={get_node_rank(PREFERRED_NODE)}\n{script}"


def get_node_rank(version: tuple[int, int]) -> int:
    return version[0] * 1000 + version[1]


class Toolchain(BaseModel):
    """Paths refer to that machine, and are empty for missing tools."""

    system: str = ""
    arch: str = ""
    home: str = ""
    path: str = ""
    node: str = ""
    node_version: str = ""
    intel_node: str = ""
    npm: str = ""
    android_home: str = ""
    adb: str = ""
    emulator: str = ""
    developer_dir: str = ""
    xcode: str = ""
    xcode_version: str = ""
    # False where the `hub_package` setting names another build, which may support a newer Xcode.
    uses_pinned_hub: bool = True
    # True where simmux connects to the adb server itself, so that Android needs neither Node nor the hub.
    has_direct_android: bool = False
    # The settings `node` and `android_sdk`. If one is set, no other location is searched.
    configured_node: str = ""
    configured_sdk: str = ""

    @classmethod
    def from_report(cls, lines: Iterable[str]) -> Toolchain:
        pairs = (line.removeprefix(LINE_MARKER).partition("=") for line in lines if line.startswith(LINE_MARKER))
        return cls.model_validate({key: value.rstrip("\n") for key, _, value in pairs})

    @property
    def environment(self) -> dict[str, str]:
        variables = {"PATH": self.path, "ANDROID_HOME": self.android_home, "DEVELOPER_DIR": self.developer_dir}
        variables["LC_CTYPE"] = "UTF-8" if self.system == "Darwin" else ""
        return {name: value for name, value in variables.items() if value}

    @property
    def platforms(self) -> set[Platform.ValueType]:
        usable = {Platform.PLATFORM_IOS: self._check_xcode() is None, Platform.PLATFORM_ANDROID: bool(self.adb)}
        return {platform for platform, is_usable in usable.items() if is_usable}

    @property
    def hub_platforms(self) -> set[Platform.ValueType]:
        return self.platforms - ({Platform.PLATFORM_ANDROID} if self.has_direct_android else set())

    @property
    def needs_hub(self) -> bool:
        """A machine without any SDK is reported as needing it too."""
        return bool(self.hub_platforms) or not self.platforms

    def check_platforms(self, machine_label: str) -> SimmuxError | None:
        if self.platforms:
            return None
        if sdk := self._check_android_sdk(machine_label):
            return sdk
        if (xcode := self._check_xcode()) and self.xcode:
            message = f"{xcode.message} No Android SDK is on {machine_label} either."
            return create_setup_error(message, f"{xcode.remedy} {_SDK_REMEDY}")
        remedy = f"{_XCODE_REMEDY} {_SDK_REMEDY}" if self.system == "Darwin" else f"{_SDK_REMEDY} {_MAC_REMEDY}"
        return create_setup_error(f"Neither Xcode nor the Android SDK is on {machine_label}.", remedy)

    def check_node_version(
        self, machine_label: str, dependent: str = "simmux", minimum: tuple[int, int] = MINIMUM_NODE
    ) -> SimmuxError | None:
        if self.node and tuple(int(part) for part in self.node_version.split(".")[:2]) >= minimum:
            return None
        finding = f"the newest there is {self.node_version} ({self.node})" if self.node else "none was found"
        if self.intel_node:
            finding += f" for Apple silicon ({self.intel_node} is built for Intel)"
        if self.configured_node:
            finding += f" (`node` in config.toml is {self.configured_node}, so no other was tried)"
        command = "`brew install node`" if self.system == "Darwin" else "`nvm install --lts`"
        return create_setup_error(
            f"{dependent} needs Node {minimum[0]}.{minimum[1]} or newer on {machine_label}, and {finding}.",
            f"Install it there, for example with {command}, or set the host's `node` in config.toml to its path.",
        )

    def list_checks(self, machine_label: str) -> list[Check]:
        """One platform is sufficient, so the absence of the other is a finding and not an error."""
        xcode = self._check_xcode()
        version_error = self.check_xcode_version() if self.platforms else None
        xcode_finding = f"{self.xcode_version} at {self.xcode}" if self.xcode_version else self.xcode
        android = self.android_home or self.adb or "not found"
        emulator_note = "" if self.emulator or not self.adb else " (no `emulator`, so only running devices are usable)"
        names = " and ".join(name for name, is_present in (("iOS", not xcode), ("Android", self.adb)) if is_present)
        return [
            create_check(
                "platforms", f"{names or 'none'} on {self.system} {self.arch}", self.check_platforms(machine_label)
            ),
            create_check("xcode", xcode.message if xcode else xcode_finding, version_error),
            create_check("android sdk", android + emulator_note, self._check_android_sdk(machine_label)),
            create_check(
                "node",
                f"{self.node_version} at {self.node}" if self.node else "" if self.needs_hub else "not needed",
                self.check_node_version(machine_label) if self.needs_hub else None,
            ),
        ]

    def _check_android_sdk(self, machine_label: str) -> SimmuxError | None:
        if self.android_home or not self.configured_sdk:
            return None
        message = f"`android_sdk` in config.toml is {self.configured_sdk}, which has no platform-tools/adb"
        return create_setup_error(f"{message} on {machine_label}.", "Correct it, or remove it to use discovery.")

    def _check_xcode(self) -> SimmuxError | None:
        if not self.xcode:
            return create_setup_error("not found", _XCODE_REMEDY)
        if self.system == "Darwin" and self.arch != "arm64":
            remedy = "For iOS, use another Mac."
            return create_setup_error("The hub streams iOS simulators only on Apple silicon.", remedy)
        return self.check_xcode_version()

    def check_xcode_version(self) -> SimmuxError | None:
        """Return an error for an Xcode version that the hub does not support. An unknown version is accepted."""
        major = self.xcode_version.partition(".")[0]
        if not major.isdecimal():
            return None
        is_too_new = self.uses_pinned_hub and int(major) > NEWEST_XCODE
        if int(major) >= OLDEST_XCODE and not is_too_new:
            return None
        remedy = "For iOS, select a supported version with `sudo xcode-select --switch PATH`"
        return create_setup_error(
            f"The hub supports Xcode {OLDEST_XCODE} to {NEWEST_XCODE}, and {self.xcode} is Xcode {self.xcode_version}.",
            f"{remedy}, or set `hub_package` to a hub that supports this one." if is_too_new else f"{remedy}.",
        )
