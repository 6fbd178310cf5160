"""Keeps secrets out of messages and reports.

A secret is a value whose key, or a section above it, has the name of one (`secret_names`), or a part of a text that
is named or formed like one (`secret_spans`). It stays a secret wherever a reference or a rule copies it.
"""

import bisect
import re
from collections.abc import Iterable, Iterator
from typing import Any

from prime_configs.core.errors.secret_names import is_secret, is_secret_path, is_secret_variable
from prime_configs.core.errors.secret_spans import NO_SECRET, NO_VALUE_OF_A_VARIABLE, Offsets, secret_spans
from prime_configs.core.paths import KeyPath

MASK = "***"
SHORTEST_PASTED_SECRET = 6
"""A shorter secret is recognised only as a whole value, since it would turn up in other text by chance."""
_LONGEST_PIECE = 100


def masked(value: Any, path: KeyPath = ()) -> Any:
    """A copy of plain data, found at `path`, with each secret replaced."""
    if isinstance(value, dict):
        return {key: masked(inner, (*path, _name_of(key, value))) for key, inner in value.items()}
    if isinstance(value, list):
        return [masked(item, (*path, flag)) for flag, item in with_flags(value)]
    if value is None or isinstance(value, bool):
        return value
    if is_secret_path(path) and not (value and isinstance(value, str) and re.fullmatch(NO_SECRET, value)):
        return MASK
    return mask_line(value) if isinstance(value, str) else value


def _name_of(key: Any, table: dict[Any, Any]) -> Any:
    """The name that a value goes by: its key or, in `{name: HF_TOKEN, value: ...}`, the name beside it."""
    return table["name"] if key == "value" and isinstance(table.get("name"), str) else key


def with_flags(items: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """Each item of a list, after the flag or variable that names it, as in `["--token", "..."]`, or else after ""."""
    flag = ""
    for item in items:
        word = item if isinstance(item, str) else ""
        is_flag = word.startswith("--")
        yield "" if is_flag or (flag.isidentifier() and re.match(NO_VALUE_OF_A_VARIABLE, word)) else flag, item
        flag = word.partition(" ")[0] if (is_flag and "=" not in word) or is_secret_variable(word) else ""


def mask_line(text: str) -> str:
    """Any text, of one line or many, with each secret replaced."""
    return mask_spans(text, secret_spans(text))


def mask_spans(text: str, spans: Iterable[Offsets]) -> str:
    """The text with each span replaced by a mask. The lines and their indentation stay."""
    pieces, position = [], 0
    for start, end in merged(spans):
        pieces += [text[position:start], re.sub(r"\S[^\r\n]*", MASK, text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def merged(spans: Iterable[Offsets]) -> list[Offsets]:
    """The spans in order, with those that overlap or touch made one."""
    joined: list[Offsets] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


class KnownSecrets:
    """The secrets of one config, to be masked wherever they turn up: under another key, or in a validator's words."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = {text for text in texts if not re.fullmatch(f"{NO_SECRET}|[01]", text)}
        pieces = {piece for text in self.texts for piece in _spellings(text)}
        # A long one is looked for in stretches, which keeps the search linear.
        self._pieces = {
            piece[max(0, end - _LONGEST_PIECE) : end]
            for piece in pieces
            for end in (*range(_LONGEST_PIECE, len(piece), _LONGEST_PIECE), len(piece))
            if end >= SHORTEST_PASTED_SECRET
        }
        self._sorted = sorted(self._pieces)
        self._lengths: dict[str, set[int]] = {}
        for piece in self._pieces:
            self._lengths.setdefault(piece[:SHORTEST_PASTED_SECRET], set()).add(len(piece))

    def mask(self, text: str) -> str:
        if not self.texts:
            return text
        return MASK if text in self.texts else mask_spans(text, self.spans(text))

    def spans(self, text: str) -> Iterator[Offsets]:
        if not self.texts:
            return
        yield from (match.span(1) for match in re.finditer(r"""["']([^"']*)(?=["'])""", text) if match[1] in self.texts)
        for at in range(len(text)):
            if lengths := self._lengths.get(text[at : at + SHORTEST_PASTED_SECRET]):
                yield from ((at, at + length) for length in lengths if text[at : at + length] in self._pieces)
                # A long value is cut short in a message, so its beginning counts too.
                cut = text.find("...", at, at + max(lengths) + 3)
                if cut > at and self._begins_one(text[at:cut]):
                    yield at, cut

    def _begins_one(self, text: str) -> bool:
        index = bisect.bisect_left(self._sorted, text)
        return index < len(self._sorted) and self._sorted[index].startswith(text)


def _spellings(text: str) -> Iterator[str]:
    """The forms in which a secret may be printed: as it is, escaped, and in the pieces that a parser cuts it into."""
    escaped = repr(text)[1:-1]
    printed = escaped.replace("\\'", "'").replace("\\\\", "\\")
    yield from (
        text,
        escaped,
        printed,
        printed.replace('"', '\\"'),
        *map(str.strip, re.split(r"\$\{[^{},]*\}|[\r\n(),\[\]{}]", text)),
    )


def is_long_number(value: Any) -> bool:
    """Whether `value` is an integer with enough digits to be recognised as a secret under another key."""
    return type(value) is int and 10 ** (SHORTEST_PASTED_SECRET - 1) <= value < 10**100


def secrets_in(value: Any, is_named: bool = False) -> Iterator[str]:
    """The text of each secret in plain data. `is_named` says that it stands under the name of a secret."""
    if isinstance(value, (dict, list)):
        for key, inner in value.items() if isinstance(value, dict) else with_flags(value):
            name = _name_of(key, value) if isinstance(value, dict) else key
            yield from secrets_in(inner, is_named or (isinstance(name, str) and is_secret(name)))
    elif isinstance(value, str):
        yield from [value] if is_named else (value[start:end] for start, end in secret_spans(value))
    elif is_named and is_long_number(value):
        yield str(value)
    elif hasattr(type(value), "get_secret_value"):
        yield from secrets_in(value.get_secret_value(), True)
