"""The host settings of the direct Android path."""

from pydantic import Field

from simmux_daemon.hosts.base import HostSettings, ServiceUrl, UserPath

SCRCPY_VERSION = "5.2"
SCRCPY_SHA256 = "24c077cb675b72adfa759e9d46a561585201a999fba172e196de85c71aae7e56"
SCRCPY_URL = f"https://github.com/Genymobile/scrcpy/releases/download/v{SCRCPY_VERSION}/scrcpy-server-v{SCRCPY_VERSION}"


class AndroidSettings(HostSettings):
    # A copy of the scrcpy server, which replaces the download.
    scrcpy_server: UserPath | None = None
    scrcpy_server_url: ServiceUrl = SCRCPY_URL
    # Overridden only for a user's own build of SCRCPY_VERSION.
    scrcpy_server_sha256: str = Field(SCRCPY_SHA256, pattern="^[0-9a-f]{64}$")
    # The argument of `emulator -gpu`. Empty selects it automatically.
    emulator_gpu: str = Field("", pattern="^[a-z_]*$")
    emulator_window: bool = False
