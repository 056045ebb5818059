"""Expands `{{ name }}` placeholders in steps. `{{ "{{" }}` is the escape for two literal braces."""

import re
from collections.abc import Mapping

from simmux_daemon.actions.redaction import VARIABLE_NAME, Secrets
from simmux_daemon.core.errors import create_invalid_error, create_limit_error

MAX_EXPANDED_CHARACTERS = 1_000_000

_BRACES = '{{ "{{" }}'
_PLACEHOLDER = re.compile(rf'\{{\{{ {{0,8}}({VARIABLE_NAME}|"\{{\{{") {{0,8}}\}}\}}')


def find_variable_names(text: str) -> list[str]:
    return [name for name in _PLACEHOLDER.findall(text) if not name.startswith('"')]


def to_stored_text(text: str, secrets: Secrets) -> str:
    """Replace `secrets` with placeholders and escape literal ones, so that the result expands back to `text`."""
    masked = secrets.mask_whole_values(text)
    return _PLACEHOLDER.sub(lambda match: _BRACES + match[0][2:] if match[0] in text else match[0], masked)


class Variables:
    """Expands placeholders, and tracks each substituted value as a secret."""

    def __init__(self, values: Mapping[str, str]) -> None:
        # Environment variable names are upper case by convention, and always on Windows.
        self._values = {name.lower(): value for name, value in values.items()} | dict(values)
        self._character_count = 0
        self._used: dict[str, str] = {}
        self._input_names: set[str] = set()

    def expand_placeholders(self, text: str, is_input: bool = False) -> str:
        """`is_input` means that the app receives the text, and so can show it after the call."""
        self._count_characters(len(text))
        if is_input:
            self._input_names.update(find_variable_names(text))
        return _PLACEHOLDER.sub(self._substitute_match, text)

    def create_secrets(self) -> Secrets:
        secrets = Secrets()
        for name, value in self._used.items():
            secrets.add(name, value)
        return secrets

    def add_inputs_to(self, secrets: Secrets) -> None:
        for name in self._input_names:
            secrets.add(name, self._used[name])

    def _get_value(self, name: str) -> str | None:
        return self._values.get(name, self._values.get(name.lower()))

    def _substitute_match(self, match: re.Match[str]) -> str:
        if (name := match[1]).startswith('"'):
            return "{{"
        if (value := self._get_value(name)) is None:
            remedy = f"Give `{name}` in `vars`, or set SIMMUX_VAR_{name}."
            raise create_invalid_error(f"{match[0]} has no value.", remedy)
        self._count_characters(len(value))
        self._used[name] = value
        return value

    def _count_characters(self, character_count: int) -> None:
        self._character_count += character_count
        if self._character_count > MAX_EXPANDED_CHARACTERS:
            raise create_limit_error("The text of the steps, once filled in,", f"{MAX_EXPANDED_CHARACTERS} characters")
