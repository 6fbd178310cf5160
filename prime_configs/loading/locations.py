"""Locations in a user's input, and the source line with carets that shows one."""

import bisect
import functools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from prime_configs.core.errors.formatting import printable
from prime_configs.core.errors.secret_spans import Offsets, secret_spans, spans_near_error
from prime_configs.core.errors.secrets import KnownSecrets, mask_spans, merged

_BEFORE_CARET, _AFTER_CARET = 60, 100
_LONGEST_READ = 500


class Span(NamedTuple):
    """Offsets into a text."""

    start: int
    end: int


class KeySpans(NamedTuple):
    """Where a key and its value stand. A table's value is its header, and a list item's key is the item."""

    key: Span
    value: Span


class Location(NamedTuple):
    """Where something was written: in a file, or in the flag or variable that `origin` names."""

    file: str | None = None
    line: int | None = None
    column: int | None = None
    origin: str | None = None
    excerpt: Callable[..., tuple[str, str]] | None = None
    """Gives the source line and its carets. It may be passed KnownSecrets, to mask those too."""
    end_line: int | None = None
    end_column: int | None = None

    def __str__(self) -> str:
        if self.file is None:
            return self.origin or "given"
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def details(self) -> dict[str, Any]:
        """Its fields, as keyword arguments for a Diagnostic."""
        return self._asdict()


class Lines:
    """Finds the line and column of offsets in a text. `error_at` is the offset of its syntax error, if it has one."""

    def __init__(self, text: str, file: str | None, error_at: int | None = None) -> None:
        self._text, self._file, self._error_at = text, file, error_at
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def location(self, span: Span) -> Location:
        """Where a span stands. It ends before any line ends at its end, so at the end of a line it may be empty."""
        end = min(span.end, len(self._text))
        while end > span.start and self._text[end - 1] in "\r\n":
            end -= 1
        line, column = self.position(span.start)
        excerpt = functools.partial(self._excerpt, span, line)
        return Location(self._file, line, column, None, excerpt, *self.position(max(end, span.start)))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def touches_secret(self, span: Span) -> bool:
        return bool(self._secrets_within(span.start, span.end))

    @functools.cached_property
    def _secrets(self) -> list[Offsets]:
        """The secrets of the whole text, in order. A line alone cannot tell, as its key may stand above it."""
        doubtful = () if self._error_at is None else spans_near_error(self._text, self._error_at)
        return merged([*secret_spans(self._text), *doubtful])

    def _secrets_within(self, start: int, end: int) -> list[Offsets]:
        """The parts of secrets between two offsets, counted from `start`."""
        first = bisect.bisect_right(self._secrets, start, key=lambda span: span[1])
        last = bisect.bisect_left(self._secrets, end, key=lambda span: span[0])
        return [(max(a, start) - start, min(b, end) - start) for a, b in self._secrets[first:last]]

    def _excerpt(self, span: Span, number: int, known: KnownSecrets | None = None) -> tuple[str, str]:
        line_start = self._starts[number - 1]
        line_end = self._starts[number] - 1 if number < len(self._starts) else len(self._text)
        start, end = max(line_start, span.start - _LONGEST_READ), min(line_end, span.start + _LONGEST_READ)
        source = self._text[start:end].removesuffix("\r")
        secrets = [*self._secrets_within(start, end), *(known.spans(source) if known else ())]

        def up_to(offset: int) -> str:
            cut = ((a, min(b, offset)) for a, b in secrets if a < offset)
            return printable(mask_spans(source[:offset], cut).replace("\t", "    "))

        # Carets that start inside a secret go below its mask.
        first = next((a for a, b in merged(secrets) if a < span.start - start < b), span.start - start)
        line = "..." * (start > line_start) + up_to(len(source)) + "..." * (end < line_end)
        left, right = (3 * (start > line_start) + len(up_to(offset)) for offset in (first, span.end - start))
        return _with_carets(line, left, right)


def _with_carets(line: str, start: int, end: int) -> tuple[str, str]:
    """The part of a line around `start`, and carets from there to `end`."""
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
