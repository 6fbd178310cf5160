"""Places in a user's input, and the source line with carets that shows one."""

import bisect
import re
from typing import Any, NamedTuple

from prime_configs.core.display import printable
from prime_configs.core.masking import MASK, is_secret, mask_line

_BEFORE_CARET, _AFTER_CARET = 60, 100
_LONGEST_MASKED = 20_000
_LONGEST_SECRET_IN_LINES = 200
_KEY_OR_HEADER = r"""\[|[ \t]*(?P<key>[\w."' -]{1,200}?)["']?[ \t]*(?:=[ \t]*[^\s=]|:\s)"""


class Span(NamedTuple):
    """Offsets into a text."""

    start: int
    end: int


class Position(NamedTuple):
    """Where a key and its value stand. A table's value is its header, and a list item's key is the item."""

    key: Span
    value: Span


class Place(NamedTuple):
    file: str | None = None
    line: int | None = None
    column: int | None = None
    origin: str | None = None
    excerpt: tuple[str, str] | None = None

    def __str__(self) -> str:
        if self.file is None:
            return self.origin or "given"
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def details(self) -> dict[str, Any]:
        """As fields of a Diagnostic."""
        return self._asdict()


class Lines:
    """Finds the line and column of offsets in a text."""

    def __init__(self, text: str, file: str | None) -> None:
        self._text, self._file = text, file
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def place(self, span: Span) -> Place:
        line = bisect.bisect_right(self._starts, span.start)
        start = self._starts[line - 1]
        end = self._starts[line] - 1 if line < len(self._starts) else len(self._text)
        if self._continues_a_secret(line):
            return Place(self._file, line, span.start - start + 1, excerpt=(MASK, "^" * len(MASK)))
        # Masking needs the key, which stands to the left; of a very long line, a bounded stretch will do.
        before = self._text[max(start, span.start - _LONGEST_MASKED) : span.start]
        marked = self._text[span.start : min(span.end, end, span.start + _LONGEST_MASKED)]
        after = self._text[span.start + len(marked) : min(end, span.start + _LONGEST_MASKED)]
        return Place(self._file, line, span.start - start + 1, excerpt=_excerpt(before, marked, after.rstrip("\r")))

    def _continues_a_secret(self, line: int) -> bool:
        """Whether the line holds no key of its own, and the nearest one above it is a secret's."""
        for number in range(line, max(line - _LONGEST_SECRET_IN_LINES, 0), -1):
            if opening := re.compile(_KEY_OR_HEADER).match(self._text, self._starts[number - 1]):
                return number < line and is_secret(opening["key"] or "")
        return False


def _excerpt(before: str, marked: str, after: str) -> tuple[str, str]:
    line, lead, through = (
        printable(mask_line(text).replace("\t", "    "))
        for text in (before + marked + after, before, before + marked.rstrip("\r"))
    )
    start, end = len(lead), len(through)
    if len(line) > start + _AFTER_CARET:
        line, end = line[: start + _AFTER_CARET] + "...", min(end, start + _AFTER_CARET)
    if start > _BEFORE_CARET + _AFTER_CARET:
        cut = start - _BEFORE_CARET
        line, start, end = "..." + line[cut:], start - cut + 3, end - cut + 3
    return line, " " * _width(line[:start]) + "^" * max(1, _width(line[start:end]))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)

    import unicodedata

    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
