"""TOML text as a tree of its statements, which keeps every character: comments, spacing and line ends."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from prime_configs.core.paths import KeyPath
from prime_configs.loading.formats.toml_scanner import Entry, scan

_THROUGH_LAST_BLANK_LINE = re.compile(r"(?:[^\n]*\n)*[ \t]*\r?\n")
_COMMENT_LINES_BEFORE_A_BLANK = re.compile(r"(?:[ \t]*#[^\n]*\n)+(?=[ \t]*\r?\n|\Z)")
# Lines that speak to tools, and only count at the top of a file.
_DIRECTIVES = re.compile(r"(?:#(?:!|:|\s*prime-configs:|\s*-\*-)[^\n]*\n)*")


@dataclass(eq=False)
class Statement:
    """A header, a `key = value` or an item of an inline list. Its text is that of its parts, in their order."""

    path: KeyPath
    gap: str = ""
    """Blank lines, and the comments that they set apart."""
    above: str = ""
    """The comment lines directly above, which belong to it."""
    indent: str = ""
    key: str = ""
    equals: str = ""
    value: "str | Container" = ""
    tail: str = ""
    """The rest of the line: a comma, a comment, the line end."""
    parts: tuple[tuple[str, str], ...] = ()
    """Each part of the dotted key, and how it is written, such as in quotes."""
    is_removed: bool = False
    """Only its gap and its comments are left."""

    @property
    def margin(self) -> str:
        """The indent for a line beside this one. Its own may hold the comma of the line before."""
        return self.indent.replace(",", "")

    def as_comment_lines(self, comments: Iterable[str], newline: str) -> str:
        return "".join(self.margin + comment + newline for comment in comments)


@dataclass(eq=False)
class Container:
    """The statements below a header, above the first header, or in the brackets of an inline table or list."""

    kind: Literal["block", "table", "list"]
    path: KeyPath
    header: Statement | None = None
    opening: str = ""
    """What follows the bracket on its line. For the first block, the comments at the head of the file."""
    statements: list[Statement] = field(default_factory=list)
    closing: str = ""
    """What comes after the last statement's line."""
    is_multiline: bool = False
    is_reshaped: bool = False
    """It has gained or lost a statement."""
    is_new: bool = False
    """A block that was not in the text."""

    def walk(self) -> Iterator[tuple["Container", Statement]]:
        """Each statement at any depth, after its container, and before those inside it."""
        for statement in list(self.statements):
            yield self, statement
            if isinstance(statement.value, Container):
                yield from statement.value.walk()


def read_blocks(text: str) -> list[Container]:
    """The blocks of valid TOML that ends with a line end. The first has no header."""
    return _Reader(text).blocks()


def comments_in(filler: str) -> list[str]:
    """For text between statements, where a `#` cannot be inside a string."""
    return re.findall(r"#[^\r\n]*", filler)


def comments_of(text: str) -> list[str]:
    """Every comment in valid TOML."""
    entries = scan(text)
    scalars = [entry.value for entry in entries if text[entry.value.start] not in "[{"]
    words = sorted([*scalars, *(key for entry in entries for key in entry.keys)])
    edges = [0, *(edge for word in words for edge in word), len(text)]
    return comments_in(" ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)))


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._entries = scan(text)[::-1]
        self._at = 0

    def blocks(self) -> list[Container]:
        blocks = [Container("block", (), opening=self._file_head())]
        while self._entries:
            if self._entries[-1].kind == "pair":
                blocks[-1].statements.append(self._statement(len(self._text)))
                continue
            if trailing := _COMMENT_LINES_BEFORE_A_BLANK.match(self._text, self._at):
                blocks[-1].closing = self._up_to(trailing.end())
            header = self._statement(len(self._text))
            blocks.append(Container("block", header.path, header))
        blocks[-1].closing = self._up_to(len(self._text))
        return blocks

    def _file_head(self) -> str:
        head = self._text[: _start(self._entries[-1])] if self._entries else self._text
        found = _THROUGH_LAST_BLANK_LINE.match(head) or _DIRECTIVES.match(head)
        return self._up_to(found.end() if found else 0)

    def _statement(self, limit: int) -> Statement:
        entry = self._entries.pop()
        statement = Statement(entry.path)
        lead = self._up_to(_start(entry))
        gap_end = gap.end() if (gap := _THROUGH_LAST_BLANK_LINE.match(lead)) else 0
        line_start = lead.rfind("\n") + 1
        statement.gap, statement.above, statement.indent = lead[:gap_end], lead[gap_end:line_start], lead[line_start:]

        names = [part for part in entry.path if isinstance(part, str)]
        spellings = [self._text[span.start : span.end] for span in entry.keys]
        statement.parts = tuple(zip(names[len(names) - len(spellings) :], spellings, strict=True))
        if entry.kind == "header":
            statement.key = self._up_to(entry.value.end)
        else:
            statement.key = self._up_to(entry.keys[-1].end) if entry.keys else ""
            statement.equals = self._up_to(entry.value.start)
            statement.value = self._inline(entry) if self._text[self._at] in "[{" else self._up_to(entry.value.end)
        statement.tail = self._rest_of_line(limit)
        return statement

    def _inline(self, entry: Entry) -> Container:
        container = Container("table" if self._up_to(self._at + 1) == "{" else "list", entry.path)
        limit = entry.value.end - 1
        container.opening = self._rest_of_line(limit)
        while self._entries and _start(self._entries[-1]) < limit:
            container.statements.append(self._statement(limit))
        container.closing = self._up_to(limit)
        self._at += 1
        container.is_multiline = "\n" in container.opening + "".join(item.tail for item in container.statements)
        return container

    def _rest_of_line(self, limit: int) -> str:
        end = min(limit, _start(self._entries[-1])) if self._entries else limit
        return self._up_to(self._text.find("\n", self._at, end) + 1 or end)

    def _up_to(self, end: int) -> str:
        start, self._at = self._at, end
        return self._text[start:end]


def _start(entry: Entry) -> int:
    return (entry.keys[0] if entry.kind == "pair" else entry.value).start
