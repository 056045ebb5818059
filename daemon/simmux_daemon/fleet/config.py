"""Reads and edits `config.toml`. An invalid value disables only its table, and edits preserve comments."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import tomlkit
from pydantic import BaseModel, ConfigDict, ValidationError
from tomlkit.exceptions import ParseError, TOMLKitError
from tomlkit.items import InlineTable, Table

from simmux.files import write_atomically
from simmux_daemon.core.errors import SimmuxError, create_config_error, create_limit_error
from simmux_daemon.core.files import read_config_text
from simmux_daemon.device.lookup import normalize_name
from simmux_daemon.hosts.base import HostSettings, UserPath
from simmux_daemon.hosts.registry import KINDS, load_kind

FORMAT_VERSION = 1
MAX_CONFIG_BYTES = 128 * 1024
MAX_HOSTS = 256
# The problems are sent with every device list.
MAX_PROBLEMS = 20
_HOST_NAME = re.compile(r"\w[\w-]{0,63}")
_TABLE_START = re.compile(r"^(?=[ \t]*\[)", re.MULTILINE)
_HOST_HEADER = re.compile(r"""\s*\[\s*hosts\s*\.\s*["']?([\w-]+)""", re.IGNORECASE)
_REMOVED_MARKER = "simmux-removed-host"


class DaemonSettings(BaseModel):
    """The `[daemon]` table."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    listen: str | None = None
    web: str | None = None
    tls_cert: UserPath | None = None
    tls_key: UserPath | None = None
    tailscale: bool = False
    allowed_origins: list[str] = []
    allowed_hosts: list[str] = []


@dataclass(frozen=True)
class HostConfig:
    kind: str
    settings: HostSettings | SimmuxError


@dataclass
class Config:
    daemon: DaemonSettings = field(default_factory=DaemonSettings)
    hosts: dict[str, HostConfig] = field(default_factory=dict)
    # Errors that belong to no host.
    problems: list[SimmuxError] = field(default_factory=list)


def find_host_name(names: Iterable[str], name: str) -> str | None:
    """Return the first of `names` that equals `name` after normalization."""
    normalized_name = normalize_name(name)
    return next((candidate for candidate in names if normalize_name(candidate) == normalized_name), None)


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> Config:
        config = Config()
        try:
            text = self._read_text()
        except SimmuxError as problem:
            return Config(problems=[problem])
        for document in self._parse_tables(text, config):
            for key, value in document.items():
                try:
                    self._read_section(key, value, config)
                except SimmuxError as problem:
                    config.problems.append(problem)
        del config.problems[MAX_PROBLEMS:]
        return config

    def find_rental_token(self, host_name: str, service_url: str) -> str | None:
        """Return the current `token` setting of `host_name`, or None unless that host rents from `service_url`."""
        hosts = self.read().hosts
        settings = hosts[name].settings if (name := find_host_name(hosts, host_name)) else None
        return settings.get_rental_token(service_url) if isinstance(settings, HostSettings) else None

    def validate_host(self, name: str, table: object) -> HostConfig:
        kind = ""
        try:
            # TOML parses [hosts.mini.local] as a table inside `mini`.
            if isinstance(table, Mapping) and table and all(isinstance(value, Mapping) for value in table.values()):
                name = f"{name}.{next(iter(table))}"
            if not _HOST_NAME.fullmatch(unicodedata.normalize("NFC", name)):
                remedy = "Use up to 64 letters, digits, '-' and '_'."
                raise self._create_error(f"hosts.{name}", "is not a host name", remedy)
            values = self._normalize_keys(f"hosts.{name}", table)
            kind = str(values.pop("kind", "")).strip().lower().replace("_", "-")
            if kind not in KINDS:
                description = f"is {kind!r}, which is not a kind of host" if kind else "is missing"
                raise self._create_error(f"hosts.{name}.kind", description, f"Set it to one of: {', '.join(KINDS)}.")
            return HostConfig(kind, self._validate_table(load_kind(kind).Settings, f"hosts.{name}", values))
        except SimmuxError as problem:
            return HostConfig(kind, problem)

    def add_host(self, name: str, table: Mapping[str, object]) -> None:
        text = self._read_text() or f"version = {FORMAT_VERSION}\n"
        document = self._parse_toml(text)
        section = next((key for key in document if key.lower() == "hosts"), "hosts")
        if isinstance(hosts := document.get(section, {}), InlineTable) or not isinstance(hosts, dict):
            remedy = "Put each host's keys under a line [hosts.NAME]."
            raise self._create_error(section, "is written in a form to which no host can be appended", remedy)
        new_table = f"\n\n{tomlkit.dumps({section: {name: table}})}"
        text = text.rstrip() + new_table.replace("\n", "\r\n" if "\r\n" in text else "\n")
        if len(text.encode()) > MAX_CONFIG_BYTES:
            subject = f"With this host, {self.path}"
            raise create_limit_error(subject, f"{MAX_CONFIG_BYTES} bytes", "Remove hosts, or comments.")
        self._parse_toml(text)
        write_atomically(self.path, text)

    def remove_host(self, name: str) -> None:
        document = self._parse_toml(self._read_text())
        sections = (value for key, value in document.items() if key.lower() == "hosts" and isinstance(value, dict))
        entries = [(hosts, key) for hosts in sections for key in hosts]
        if matches := [(hosts, key) for hosts, key in entries if normalize_name(key) == normalize_name(name)]:
            for hosts, key in matches:
                _remove_keeping_comments(hosts, key)
            lines = document.as_string().splitlines(keepends=True)
            write_atomically(self.path, "".join(line for line in lines if f"[{_REMOVED_MARKER}]" not in line))

    def _read_text(self) -> str:
        return read_config_text(self.path, MAX_CONFIG_BYTES) or ""

    def _parse_toml(self, text: str, lines_before: int = 0) -> tomlkit.TOMLDocument:
        try:
            return tomlkit.parse(text)
        except (TOMLKitError, RecursionError) as error:
            remedy = "Fix that line. Strings and non-ASCII keys need straight quotes, and a Windows path single quotes."
            # The parser's message is omitted: it may quote a token that was pasted without its key or quotes.
            location = f" at line {lines_before + error.line}" if isinstance(error, ParseError) else ""
            description = "defines a key twice" if "already exists" in str(error) else "is not valid TOML"
            raise self._create_error("", description + location, remedy) from None

    def _parse_tables(self, text: str, config: Config) -> list[dict[str, object]]:
        """Return one document or, after a syntax error, one document for each valid table."""
        try:
            return [self._parse_toml(text).unwrap()]
        except SimmuxError:
            documents, lines_before = [], 0
        for table in _TABLE_START.split(text):
            try:
                documents.append(self._parse_toml(table, lines_before).unwrap())
            except SimmuxError as problem:
                if (header := _HOST_HEADER.match(table)) and len(config.hosts) < MAX_HOSTS:
                    config.hosts[header[1]] = HostConfig("", problem)
                else:
                    config.problems.append(problem)
            lines_before += table.count("\n")
        return documents

    def _read_section(self, key: str, value: object, config: Config) -> None:
        match key.lower(), value:
            case "version", _:
                if value not in (FORMAT_VERSION, str(FORMAT_VERSION)):
                    description = f"is {value!r}, and this simmux reads {FORMAT_VERSION}"
                    raise self._create_error(key, description, "Upgrade simmux.")
            case "daemon", _:
                config.daemon = self._validate_table(DaemonSettings, key, self._normalize_keys(key, value))
            case "hosts", dict(hosts):
                for name, table in hosts.items():
                    if len(config.hosts) >= MAX_HOSTS:
                        description = f"has more than {MAX_HOSTS}, and the rest are ignored"
                        raise self._create_error(key, description, "Remove some.")
                    if duplicate := find_host_name(config.hosts, name):
                        error = self._create_error(f"hosts.{name}", "is defined twice", "Rename or remove one.")
                        config.hosts[duplicate] = HostConfig("", error)
                    else:
                        config.hosts[name] = self.validate_host(name, table)
            case _:
                raise self._create_error(key, "is not a known table", "Write [hosts.NAME] or [daemon].")

    def _normalize_keys(self, table_path: str, table: object) -> dict[str, object]:
        if not isinstance(table, Mapping):
            raise self._create_error(table_path, "is not a table", f"Put its keys under a line [{table_path}].")
        values: dict[str, object] = {}
        for key, value in table.items():
            normalized = key.lower().replace("-", "_")
            if normalized in values:
                raise self._create_error(f"{table_path}.{key}", "is defined twice, in two spellings", "Remove one.")
            values[normalized] = value
        return values

    def _validate_table[M: BaseModel](self, model: type[M], table_path: str, values: dict[str, object]) -> M:
        known_keys = list(model.model_fields)
        if unknown_key := next((key for key in values if key not in known_keys), None):
            suggestions = difflib.get_close_matches(unknown_key, known_keys, 1)
            all_keys = f"The keys are: {', '.join(known_keys) or 'none'}."
            remedy = f"Did you mean {suggestions[0]}?" if suggestions else all_keys
            raise self._create_error(f"{table_path}.{unknown_key}", "is not a known key", remedy)
        try:
            return model.model_validate(values)
        except ValidationError as errors:
            # Omit the value, which may be a secret.
            error = errors.errors()[0]
            key = ".".join([table_path, *map(str, error["loc"][:1])])
            if error["type"] == "missing":
                raise self._create_error(key, "is missing", "Add it; docs/configuration.md lists the keys.") from None
            description = error["msg"].removeprefix("Value error, ").rstrip(".")
            remedy = "Change it; docs/configuration.md lists the keys."
            raise self._create_error(key, f"is invalid: {description}", remedy) from None

    def _create_error(self, key: str, description: str, remedy: str) -> SimmuxError:
        subject = f"{self.path}: {key}" if key else str(self.path)
        return create_config_error(f"{subject} {description}.", remedy)


def _remove_keeping_comments(parent: dict[str, object], key: str) -> None:
    """Empty the table and mark its header for deletion: tomlkit assigns it the comments above the next table."""
    if isinstance(table := parent[key], Table):
        for child_key in list(table):
            _remove_keeping_comments(table, child_key)
        table.display_name = _REMOVED_MARKER
    else:
        del parent[key]
