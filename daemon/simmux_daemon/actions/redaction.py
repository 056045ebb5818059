"""Masks secret values in output, replacing each with its `{{ name }}` placeholder."""

import heapq
import json
import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

from simmux_daemon.core.errors import SimmuxError

# Above these limits, the least recently used values are evicted.
MAX_SECRETS = 1000
MAX_SECRET_CHARACTERS = 1_000_000
# A shorter value is masked only as a whole word, and not in errors, where it could match a coordinate.
MIN_SUBSTRING_CHARACTERS = 4
# A prefix or suffix of a typed secret is masked if it has this length, or is more than half of the secret.
MIN_FRAGMENT_CHARACTERS = 8

VARIABLE_NAME = r"[^\W\d][\w.-]{0,63}"
_PLACEHOLDER = re.compile(rf"(\{{\{{ {VARIABLE_NAME} \}}\}})")
# Also matches `#name` and `"id:name"`, the forms in which an error message prints an identifier.
_PLACEHOLDER_OR_IDENTIFIER = re.compile(rf'(\{{\{{ {VARIABLE_NAME} \}}\}}|(?<= )#[\w.:/@-]+|"id:[^"\n]*")')


def format_placeholder(name: str) -> str:
    return f"{{{{ {name} }}}}"


class Secrets:
    def __init__(self, *parents: Secrets) -> None:
        """The values of `parents` are masked too, including those that are added later."""
        self._parents = parents
        self._names: dict[str, str] = {}
        # Sorted longest first, so that masking a secret inside another does not expose the rest of the outer one.
        self._patterns: list[tuple[str, str, str]] = []
        self._typed_values: set[str] = set()

    def add(self, name: str, value: str) -> None:
        if not value.strip():
            return
        self._names.pop(value, None)
        self._names[value] = name
        while len(self._names) > MAX_SECRETS or sum(map(len, self._names)) > max(MAX_SECRET_CHARACTERS, len(value)):
            self.discard(next(iter(self._names)))
        self._patterns = []

    def discard(self, value: str) -> None:
        self._names.pop(value, None)
        self._typed_values.discard(value)
        self._patterns = []

    def mark_typed(self, text: str) -> None:
        """Also mask long prefixes and suffixes of the secrets in `text`, which editing a field leaves behind."""
        self._typed_values.update(value for value in self._names if value.strip() in text)

    def get_name(self, value: str) -> str | None:
        return self._names.get(value) or next(filter(None, (parent.get_name(value) for parent in self._parents)), None)

    def find_name(self, text: str) -> str | None:
        """Return the name of the longest secret that occurs in `text`."""
        folded = text.casefold()
        for spelling, pattern, name in self._get_patterns():
            if spelling in folded and re.search(pattern, text, re.IGNORECASE):
                return name
        return None

    def mask(self, text: str) -> str:
        return self._mask_fragments(self.mask_whole_values(text), _PLACEHOLDER)

    def mask_whole_values(self, text: str) -> str:
        """Leave fragments unmasked, so that the result expands back to `text`."""
        return self._mask_values(text, _PLACEHOLDER, minimum_length=0)

    def mask_error(self, error: SimmuxError) -> SimmuxError:
        def mask_text(text: str) -> str:
            text = self._mask_values(text, _PLACEHOLDER_OR_IDENTIFIER, minimum_length=MIN_SUBSTRING_CHARACTERS)
            return self._mask_fragments(text, _PLACEHOLDER_OR_IDENTIFIER)

        metadata = {key: mask_text(value) for key, value in error.metadata.items()}
        return error.replace(message=mask_text(error.message), remedy=mask_text(error.remedy), metadata=metadata)

    def _mask_values(self, text: str, exempt: re.Pattern[str], minimum_length: int) -> str:
        folded = text.casefold()
        for spelling, pattern, name in self._get_patterns() if text else ():
            if len(spelling) >= minimum_length and spelling in folded:
                # Odd pieces are exempt: a secret such as "password" must leave its own placeholder intact.
                splitter = _PLACEHOLDER if "#" in spelling or "id:" in spelling else exempt
                pieces = [text] if "{{" in spelling else splitter.split(text)
                placeholder = format_placeholder(name)
                pieces[::2] = [re.sub(pattern, placeholder, piece, flags=re.IGNORECASE) for piece in pieces[::2]]
                text = "".join(pieces)
        return text

    def _mask_fragments(self, text: str, exempt: re.Pattern[str]) -> str:
        for value in sorted(self._typed_values):
            secret, placeholder = value.strip(), format_placeholder(self._names[value])
            length = max(MIN_SUBSTRING_CHARACTERS, min(MIN_FRAGMENT_CHARACTERS, len(secret) // 2 + 1))
            # A step of -1 reverses the strings, which makes a suffix a prefix.
            for step, anchor in ((1, secret[:length]), (-1, secret[-length:])) if len(secret) > length else ():
                if anchor in text:
                    pieces = exempt.split(text)
                    arguments = secret[::step], length, placeholder[::step]
                    pieces[::2] = [_replace_prefixes(piece[::step], *arguments)[::step] for piece in pieces[::2]]
                    text = "".join(pieces)
        for parent in self._parents:
            text = parent._mask_fragments(text, exempt)
        return text

    def _get_patterns(self) -> Iterable[tuple[str, str, str]]:
        if self._names and not self._patterns:
            names = {spelling: name for value, name in self._names.items() for spelling in _list_spellings(value)}
            for spelling in sorted(names, key=len, reverse=True):
                escaped = re.escape(spelling)
                source = escaped if len(spelling) >= MIN_SUBSTRING_CHARACTERS else rf"(?<!\w){escaped}(?!\w)"
                self._patterns.append((spelling.casefold(), source, names[spelling]))
        sources = list(filter(None, (self._patterns, *(parent._get_patterns() for parent in self._parents))))
        if len(sources) > 1:
            return heapq.merge(*sources, key=lambda pattern: -len(pattern[0]))
        return sources[0] if sources else ()


def _replace_prefixes(text: str, secret: str, min_length: int, replacement: str) -> str:
    """Replace each prefix of `secret` in `text` that has at least `min_length` characters, in linear time."""
    pieces, end = [], 0
    while (start := text.find(secret[:min_length], end)) >= 0:
        pieces += [text[end:start], replacement]
        end, limit = start + min_length, min(len(text), start + len(secret))
        while end < limit and text[end] == secret[end - start]:
            end += 1
    return "".join(pieces) + text[end:]


def _list_spellings(value: str) -> set[str]:
    """Return the encodings in which an app may display or log `value`, and in which errors quote it."""
    value = value.strip()
    escaped = (json.dumps(value), json.dumps(value, ensure_ascii=False), repr(value))
    return {
        *(unicodedata.normalize(form, value) for form in ("NFC", "NFD")),
        *(text[1:-1] for text in escaped),
        *(value, " ".join(value.split()), quote(value), quote(value, safe=""), quote_plus(value)),
        # A log stores each line of a multi-line value separately.
        *(line.strip() for line in value.splitlines()[:100] if len(line.strip()) >= 8),
    }
