"""A `[hosts.NAME]` table of the kind `eas`."""

from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, StringConstraints, field_validator, model_validator
from yarl import URL

from simmux.network import is_loopback
from simmux_daemon.hosts.base import HostSettings, ServiceUrl, UserPath
from simmux_daemon.hosts.rental.settings import Token, reveal_token

DEFAULT_IDLE_MINUTES = 10
# Expo's limit for accounts of normal priority. High-priority accounts may use 115.
MAX_NORMAL_PRIORITY_MINUTES = 40
Tag = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]


class Settings(HostSettings):
    project_id: UUID | None = None
    project_dir: UserPath | None = None
    token: Token | None = None
    api_url: ServiceUrl = "https://api.expo.dev/graphql"
    max_sessions: int = Field(2, ge=1, le=20)
    run_minutes: int = Field(30, ge=2, le=115)
    idle_minutes: int | None = Field(None, ge=1, le=60)
    queue_minutes: int = Field(30, ge=1, le=240)
    agents_may_rent: bool = False
    ios_model: str = ""
    android_model: str = ""
    tags: list[Tag] = Field([], max_length=10)
    ios_build_id: UUID | None = None
    android_build_id: UUID | None = None
    cors_origins: list[ServiceUrl] = Field([], max_length=10)

    @property
    def idle_limit(self) -> int:
        return self.idle_minutes or min(DEFAULT_IDLE_MINUTES, self.run_minutes - 1)

    def get_rental_token(self, service_url: str) -> str | None:
        return reveal_token(self.token) if service_url == self.api_url else None

    @field_validator("project_id", "ios_build_id", "android_build_id", mode="before")
    @classmethod
    def _strip_whitespace(cls, value: object) -> object:
        return value.strip() if isinstance(value, str) else value

    @field_validator("api_url")
    @classmethod
    def _validate_api_url(cls, text: str) -> str:
        url = URL(text)
        if url.scheme == "http" and not is_loopback(url.host or ""):
            raise ValueError("it must be https, since requests contain the Expo credential")
        return str(url / "graphql") if url.path == "/" else text

    @model_validator(mode="after")
    def _validate_combination(self) -> Self:
        if not (self.project_id or self.project_dir):
            raise ValueError("set project_id (`eas project:info` prints it), or project_dir to the app's directory")
        if self.idle_limit >= self.run_minutes:
            raise ValueError("idle_minutes must be less than run_minutes")
        return self
