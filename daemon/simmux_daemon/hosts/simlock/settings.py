"""A `[hosts.NAME]` table of the kind `simlock`, and the lookup of its token."""

import os

from pydantic import Field, field_validator

from simmux_daemon.core.errors import create_setup_error
from simmux_daemon.hosts.base import HostSettings, ServiceUrl
from simmux_daemon.hosts.rental.settings import Token
from simmux_daemon.transport.http_client import is_header_value

AGENT_DEVICE_PATH = "/v1/agent-device"
TOKEN_REMEDY = "Set the host's `token` to one of the role `agent`."


class Settings(HostSettings, coerce_numbers_to_str=True):
    url: ServiceUrl
    token: Token | None = None
    max_leases: int = Field(2, ge=1, le=20)
    lease_minutes: int = Field(60, ge=5, le=240)
    ios_model: str = ""
    android_model: str = ""
    ios_version: str = ""
    android_version: str = ""

    @field_validator("url")
    @classmethod
    def _strip_api_path(cls, url: str) -> str:
        """Also accept the URL that users configure for agent-device."""
        return url.removesuffix(AGENT_DEVICE_PATH).removesuffix("/v1")


def find_token(url: str, token: str) -> str:
    """Fall back to agent-device's environment variables only if they refer to the Simlock at `url`."""
    if not token and os.environ.get("AGENT_DEVICE_DAEMON_BASE_URL", "").strip().rstrip("/") == url + AGENT_DEVICE_PATH:
        token = os.environ.get("AGENT_DEVICE_DAEMON_AUTH_TOKEN", "").strip()
    if not is_header_value(token):
        raise create_setup_error("There is no token for Simlock.", TOKEN_REMEDY)
    return token
