"""Finds the Expo credential, and the project that is billed for sessions."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from simmux_daemon.core.errors import create_config_error, create_setup_error
from simmux_daemon.core.files import read_config_text
from simmux_daemon.transport.http_client import is_header_value, make_auth_header, parse_model

SIGN_IN_REMEDY = "Run `eas login`, or set EXPO_TOKEN for the daemon, or set `token` for this host in config.toml."
_PROJECT_ID = re.compile(r"""\bprojectId["']?\s*:\s*["'`]([0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})["'`]""")
_ID_PATH = ("extra", "eas", "projectId")
_COMMENT = re.compile(r"(?<!\S)(?://[^\n]*|/\*.*?\*/)", re.DOTALL)


@dataclass(frozen=True)
class Credential:
    source: str
    secret: str = field(repr=False)
    is_login: bool = False

    @property
    def headers(self) -> dict[str, str]:
        return {"expo-session": self.secret} if self.is_login else make_auth_header(self.secret)


class _State(BaseModel):
    secret: str | None = Field(None, validation_alias=AliasPath("auth", "sessionSecret"))


class _AppConfig(BaseModel):
    project_id: str = Field("", validation_alias=AliasChoices(AliasPath("expo", *_ID_PATH), AliasPath(*_ID_PATH)))


def create_token_credential(token: str) -> Credential:
    return Credential("the host's `token`", token)


def create_login_credential(secret: str) -> Credential:
    return Credential("`eas login`", secret, is_login=True)


def find_credential(token: str) -> Credential:
    """Return the first credential that is set. An invalid one raises, as the next might bill another account."""
    if token:
        return create_token_credential(token)
    if environment_token := os.environ.get("EXPO_TOKEN", "").strip():
        credential = Credential("EXPO_TOKEN", environment_token)
    else:
        path = Path.home() / ".expo" / "state.json"
        state = parse_model(_State, read_config_text(path) or "{}")
        if state is None:
            raise create_config_error(f"{path} is not the JSON that `eas login` writes.", SIGN_IN_REMEDY)
        if not state.secret:
            raise create_setup_error("There is no Expo credential.", SIGN_IN_REMEDY)
        credential = create_login_credential(state.secret.strip())
    if not is_header_value(credential.secret):
        message = f"The credential from {credential.source} contains characters that are invalid in a token."
        raise create_config_error(message, SIGN_IN_REMEDY)
    return credential


def find_project_id(project_directory: Path) -> str:
    """Read the id of the app in `project_directory`, or of the only app in its `apps` and `packages`.

    Config scripts are searched as text, never executed.
    """
    project_directory = project_directory.expanduser()
    if not project_directory.is_absolute():
        raise create_config_error(f"project_dir ({project_directory}) must be an absolute path.")
    nested_apps = [app for group in ("apps", "packages") for app in project_directory.glob(f"{group}/*/")]
    ids = _read_project_ids(project_directory) or set[str]().union(*map(_read_project_ids, nested_apps))
    if len(ids) != 1:
        description = f"several EAS project ids ({', '.join(sorted(ids))})" if ids else "no EAS project id"
        remedy = "Set `project_id`; `eas project:info` prints it."
        raise create_config_error(f"{project_directory} has {description}.", remedy)
    return ids.pop()


def _read_project_ids(app: Path) -> set[str]:
    scripts = (read_config_text(app / f"app.config.{suffix}") or "" for suffix in ("ts", "mts", "js", "mjs", "cjs"))
    project_ids = {project for script in scripts for project in _PROJECT_ID.findall(_COMMENT.sub("", script))}
    for path in (app / "app.config.json", app / "app.json"):
        config = parse_model(_AppConfig, read_config_text(path) or "{}")
        if config is None:
            raise create_config_error(f"{path} is not valid JSON.", "Fix it, or set `project_id`.")
        if config.project_id:
            project_ids.add(config.project_id)
            break
    return {project.lower() for project in project_ids}
