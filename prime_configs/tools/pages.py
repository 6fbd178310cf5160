"""Lays out the lines of a report: text on the left, a note on the right, and nothing wider than need be."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from prime_configs.core.errors.formatting import A_SECTION, printable, shown

T = TypeVar("T")

_FEWEST_FOLDED = 4
_NOTES_COLUMN = 54
_ENTRY = r"\[[^\]]*\]|(?<=\.)\d+(?=\.|$)"


class Page(NamedTuple):
    width: int = 80
    paint: Callable[[str, str], str] = lambda text, style: text
    """Gives text a style: bold, dim, ok, error or warning."""
    has_null: bool = False
    """Whether None is written as null, as in a dialect, where "None" is mere text."""

    def shown(self, value: Any) -> str:
        return shown(value, has_null=self.has_null)

    def worded(self, value: Any) -> str:
        """A masked value as text. An empty table stands for a section."""
        if isinstance(value, list) and any(isinstance(item, dict) for item in value):
            return f"[{len(value)} {'entry' if len(value) == 1 else 'entries'}]"
        return A_SECTION if isinstance(value, dict) else self.shown(value)

    def row(self, text: str, note: str = "", indent: int = 0, style: str | None = None) -> list[str]:
        """The note goes in a column if it can, else beside the text, else below it."""
        key, equals, value = text.partition(" = ")
        lines = self._wrapped(text, indent, 4)
        if equals and len(lines) > 1:
            lines = [" " * indent + printable(key), *self._wrapped(f"= {value}", indent + 4, 2)]
        painted = [self.paint(line, style) if style else line for line in lines]
        used, note = len(lines[-1]), printable(note)
        if not note:
            return painted
        start = max(used + 2, min(_NOTES_COLUMN, self.width - len(note)))
        if start + len(note) <= self.width:
            return [*painted[:-1], painted[-1] + " " * (start - used) + self.paint(note, "dim")]
        return painted + self.prose(note, max(indent + 4, min(_NOTES_COLUMN, self.width - len(note))), "dim")

    def table(self, rows: list[list[str]]) -> Iterator[str]:
        """Columns as wide as their cells, under the first row. A line is never wrapped."""
        rows = [list(map(printable, row)) for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            line = "  ".join(map(str.ljust, row, widths)).rstrip()
            yield self.paint(line, "bold") if row is rows[0] else line

    def prose(self, text: str, indent: int = 0, style: str | None = None) -> list[str]:
        return [self.paint(line, style) if style else line for line in self._wrapped(text, indent, 0) if line.strip()]

    def _wrapped(self, text: str, indent: int, hanging: int) -> list[str]:
        line = " " * indent + printable(text)
        if len(line) <= self.width:
            return [line]
        below = " " * (indent + hanging)
        return textwrap.wrap(line, self.width, subsequent_indent=below, break_long_words=False, break_on_hyphens=False)


def folded(items: Iterable[T], path_of: Callable[[T], str], gist: Callable[[T], Any]) -> Iterator[tuple[str, T, int]]:
    """Rows of a key, an item and a count. Many list entries with the same `gist` share one row, with `*` in its key."""
    groups: dict[tuple[str, Any], list[T]] = {}
    for item in items:
        pattern = re.sub(_ENTRY, lambda entry: "[*]" if entry[0].startswith("[") else "*", path_of(item))
        groups.setdefault((pattern, gist(item)), []).append(item)
    for (pattern, _), group in groups.items():
        if len(group) >= _FEWEST_FOLDED:
            yield pattern, group[0], len(group)
        else:
            yield from ((path_of(item), item, 1) for item in group)
