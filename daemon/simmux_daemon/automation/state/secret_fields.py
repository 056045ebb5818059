"""Tracks the fields that received a secret, so that a partial or edited value stays masked."""

import re
from dataclasses import dataclass

from simmux_daemon.actions.redaction import MIN_FRAGMENT_CHARACTERS, Secrets
from simmux_daemon.automation.elements.layout import FieldKey, Layout

MAX_SECRET_FIELDS = 256

type _Key = tuple[str, str, FieldKey]


@dataclass
class _SecretField:
    variable_name: str
    typed_text: str
    # Values that disclose no part of a secret, such as the field's hint.
    plain_values: set[str]
    fragment: str = ""


class SecretFields:
    """Persists across a reboot, because an app can store a field's value."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._fields: dict[_Key, _SecretField] = {}
        # The last secret that was typed while the tree was unreadable.
        self._unlocated: _SecretField | None = None

    def begin_typing(self, layout: Layout | None, text: str) -> None:
        """Call before sending `text`. It marks every field, as typing can be interrupted before the target is known."""
        self._secrets.mark_typed(text)
        name = self._secrets.find_name(text)
        if layout is None:
            self._unlocated = _SecretField(name, text, set()) if name else self._unlocated
            return
        segments = re.split("[\r\n\t]", self._secrets.mask_whole_values(text))
        for field_key, element in layout.fields.items():
            key, value = _get_key(layout, field_key), element.node.value
            if name:
                previous = self._fields.pop(key, None)
                self._fields[key] = _SecretField(name, text, previous.plain_values if previous else {"", value})
            if field := self._fields.get(key):
                prefixes = ("", value) if value in field.plain_values else ("",)
                field.plain_values |= {prefix + segment for prefix in prefixes for segment in segments}
        while len(self._fields) > MAX_SECRET_FIELDS:
            del self._fields[next(iter(self._fields))]

    def end_typing(self, layout: Layout, target_key: FieldKey | None, text: str) -> None:
        """Unmark the fields that hold no secret. The target of a secret stays marked, as an app may show it late."""
        is_secret = self._secrets.find_name(text) is not None
        for field_key, element in layout.fields.items():
            key = _get_key(layout, field_key)
            may_receive_secret = is_secret and target_key in (None, field_key)
            if key in self._fields and element.node.value in self._fields[key].plain_values and not may_receive_secret:
                del self._fields[key]

    def collect_secrets(self, layout: Layout) -> Secrets:
        """Return the device's secrets, plus the value of each marked field in `layout`."""
        secrets = Secrets(self._secrets)
        for field_key, element in layout.fields.items():
            key, value = _get_key(layout, field_key), element.value
            if key not in self._fields and self._unlocated and value and self._unlocated.typed_text.startswith(value):
                self._fields[key] = _SecretField(self._unlocated.variable_name, self._unlocated.typed_text, {""})
            field = self._fields.get(key)
            if field and value not in field.plain_values and value != field.typed_text:
                secrets.add(field.variable_name, value)
                self._keep_fragment(field, value)
        return secrets

    def _keep_fragment(self, field: _SecretField, value: str) -> None:
        """Add a long substring of a secret as a secret itself, so that it is also masked outside `field`."""
        is_fragment = len(value) >= MIN_FRAGMENT_CHARACTERS and value in field.typed_text
        if is_fragment and self._secrets.mask_whole_values(value) == value:
            # One for each field: a fragment for each `key delete` would evict other secrets.
            if self._secrets.get_name(field.fragment) == field.variable_name:
                self._secrets.discard(field.fragment)
            self._secrets.add(field.variable_name, value)
            field.fragment = value


def _get_key(layout: Layout, field_key: FieldKey) -> _Key:
    identifier, _ = field_key
    return layout.tree.app, "" if identifier else layout.screen_identity.title, field_key
