"""Finds where each header, key and value stands in TOML that is known to be valid."""

import re
from typing import Literal, NamedTuple

import tomli

from prime_configs.core.paths import KeyPath
from prime_configs.loading.locations import Span

_BASIC = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_LITERAL = r"'[^']*'"
_BLANKS = re.compile(r"[ \t]*")
_FILLER = re.compile(r"[\s,]*(?:#[^\n]*[\s,]*)*")
_KEY = re.compile(rf"[A-Za-z0-9_-]+|{_BASIC}|{_LITERAL}")
_SCALAR = re.compile(
    rf'''"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"{{3,5}}|{_BASIC}|'''
    rf"""'''.*?'{{3,5}}|{_LITERAL}|[^\s,\]}}#]+(?: \d[^\s,\]}}#]*)?""",
    re.DOTALL,
)


class Entry(NamedTuple):
    """One header, key or list item of a TOML text, and where its parts stand."""

    kind: Literal["header", "pair", "item"]
    """A `[table]` or `[[list]]` header, a `key = value` at any depth, or an item of an inline list."""
    path: KeyPath
    """In the parsed document, with list indices."""
    keys: tuple[Span, ...]
    """Each part of the dotted key; none for an item."""
    value: Span
    """For a header, all of it with its brackets."""
    inline: bool
    """It stands inside `{...}` or `[...]`."""


def scan(text: str) -> list[Entry]:
    """Every entry in the order of the text, each before those inside it."""
    return _Scanner(text).run()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._entries: list[Entry] = []
        self._list_lengths: dict[KeyPath, int] = {}

    def run(self) -> list[Entry]:
        table: KeyPath = ()
        while self._skip(_FILLER):
            if self._text[self._at] == "[":
                table = self._header()
            else:
                self._pair(table, inline=False)
        return self._entries

    def _skip(self, pattern: re.Pattern[str]) -> str:
        """Step over `pattern`, and return the next character, which is empty at the end."""
        match = pattern.match(self._text, self._at)
        assert match is not None, "the text is valid TOML"
        self._at = match.end()
        return self._text[self._at : self._at + 1]

    def _header(self) -> KeyPath:
        start = self._at
        brackets = 2 if self._text.startswith("[[", start) else 1
        self._at += brackets
        names, spans = self._dotted_key()
        self._at += brackets
        path: KeyPath = ()
        for depth, name in enumerate(names, 1):
            path = (*path, name)
            if brackets == 2 and depth == len(names):
                self._list_lengths[path] = self._list_lengths.get(path, 0) + 1
            if path in self._list_lengths:
                path = (*path, self._list_lengths[path] - 1)
        self._entries.append(Entry("header", path, spans, Span(start, self._at), False))
        return path

    def _dotted_key(self) -> tuple[tuple[str, ...], tuple[Span, ...]]:
        names, spans = [], []
        while True:
            self._skip(_BLANKS)
            start = self._at
            self._skip(_KEY)
            word = self._text[start : self._at]
            names.append(next(iter(tomli.loads(f"{word} = 0"))) if word[0] in "\"'" else word)
            spans.append(Span(start, self._at))
            if self._skip(_BLANKS) != ".":
                return tuple(names), tuple(spans)
            self._at += 1

    def _pair(self, table: KeyPath, *, inline: bool) -> None:
        names, spans = self._dotted_key()
        self._at += 1
        self._skip(_BLANKS)
        self._value(Entry("pair", table + names, spans, Span(self._at, self._at), inline))

    def _value(self, entry: Entry) -> None:
        slot = len(self._entries)
        self._entries.append(entry)
        opener = self._text[self._at]
        if opener in "[{":
            self._at += 1
            index = 0
            while self._skip(_FILLER) not in "]}":
                if opener == "{":
                    self._pair(entry.path, inline=True)
                else:
                    self._value(Entry("item", (*entry.path, index), (), Span(self._at, self._at), True))
                    index += 1
            self._at += 1
        else:
            self._skip(_SCALAR)
        self._entries[slot] = entry._replace(value=Span(entry.value.start, self._at))
