"""The entries of `errors` in the hub's responses."""

import re

from simmux.v1.device_pb2 import Platform
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.hosts.sdk.listing import ANDROID, IOS
from simmux_daemon.transport.endpoint import Endpoint, Message

_PREFIXES = {"[apple-utils] ": IOS, "[android-utils] ": ANDROID}
_JAVA_FAILURE = re.compile(r"JAVA_HOME|Java Runtime|UnsupportedClassVersionError|requires JDK")
_MISSING_TOOL = re.compile(r"spawn .*ENOENT|: (command )?not found|unable to find utility|invalid active developer")


class HubError(Message):
    message: str = ""
    # An exception dump that contains host paths. It is only classified, never included in a message.
    error: str = ""

    @property
    def platforms(self) -> list[Platform.ValueType]:
        matches = [platform for prefix, platform in _PREFIXES.items() if self.message.startswith(prefix)]
        return matches or [IOS, ANDROID]

    def format_message(self, endpoint: Endpoint) -> str:
        prefix = next(filter(self.message.startswith, _PREFIXES), "")
        summary = endpoint.sanitize_text(self.message.removeprefix(prefix)).rstrip(":.")
        if _JAVA_FAILURE.search(self.error):
            return f"{summary}: Java is missing or too old."
        return f"{summary}: the tool is not installed." if _MISSING_TOOL.search(self.error) else f"{summary}."

    def to_listing_failure(self, endpoint: Endpoint) -> SimmuxError:
        """The reason is SETUP_NEEDED only for a missing tool, which may mean that the whole SDK is absent."""
        reason = Reason.REASON_HOST_UNAVAILABLE
        remedy = "Check that `xcrun simctl list`, `adb devices` and `avdmanager list avd` work on its machine."
        if _JAVA_FAILURE.search(self.error):
            remedy = "Install Android Studio or a current JDK on its machine, or set JAVA_HOME there."
        elif _MISSING_TOOL.search(self.error):
            reason = Reason.REASON_SETUP_NEEDED
            if "avdmanager" in self.message:
                remedy = "On its machine, install the Android SDK Command-line Tools with Android Studio's SDK Manager."
        return SimmuxError(reason, f"The hub could not list every device. {self.format_message(endpoint)}", remedy)
