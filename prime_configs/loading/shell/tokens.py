"""Splits shell text into words, operators and redirections. Quotes are taken off; variables are not yet filled in."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

UNKNOWN = "\0"
"""Stands for text that only the shell can know. No real word can hold it."""

_BLANKS = r"(?:[ \t\r]|\\\r?\n)*(?:#[^\n]*)?"
_PLAIN = r"[\w./=:,+-]+"
_REDIRECTION = r"\d*(<<<|<<-?|>>|>\||[<>]&|<>|&>>?|[<>](?!\())[ \t]*"
_OPERATOR = r";;&?|;&|&&|\|[|&]?|[;&()\n]"
_BRACED = r"(?P<name>[A-Za-z_]\w*|\d+)(?P<items>\[[@*]\])?(?P<operator>:?[-=?]|(?=\}))"


class ShellSyntaxError(Exception):
    def __init__(self, message: str, offset: int) -> None:
        self.message, self.offset = message, offset


class Character(NamedTuple):
    value: str
    offset: int
    """Where it is written in the script. One that came through a variable is written in the assignment."""
    is_quoted: bool = False
    default_of: str | None = None
    """The variable, if this is part of the default in `${NAME:-default}`."""


class Variable(NamedTuple):
    name: str
    offset: int
    is_quoted: bool
    all_items: bool = False
    """It is `${NAME[@]}`."""
    default: "Sequence[Character | Variable] | None" = None
    keeps_default: bool = False
    """It is `${NAME:=default}`, which also assigns."""


class RawWord(NamedTuple):
    pieces: Sequence[Character | Variable]
    source: str
    """As typed, with its quotes."""
    offset: int
    items: "Sequence[RawWord] | None" = None
    """Those of an array, in `NAME=(a b)`."""


class Redirection(NamedTuple):
    operator: str
    target: RawWord
    """A file, or the text of a here-document."""


Token = RawWord | Redirection | str


def changed_by_arithmetic(expression: str) -> list[str]:
    changes = re.findall(r"\b([A-Za-z_]\w*)\s*(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))|(?:\+\+|--)(\w+)", expression)
    return [before or after for before, after in changes]


class Scanner:
    """`offsets` says where each character of `text` stands in the script, as `text` may be a quoted part of it."""

    def __init__(self, text: str, offsets: Sequence[int]) -> None:
        self._text, self._offsets = text, offsets
        self._at = 0
        self._after_here_documents: dict[int, int] = {}
        self.substitutions: list[tuple[str, Sequence[int]]] = []
        """The text and offsets of each `$(...)` so far, without those inside another."""
        self.computed: list[str] = []
        """The variables that arithmetic has changed so far."""

    @property
    def offset(self) -> int:
        return self._offsets[min(self._at, len(self._offsets) - 1)]

    def tokens(self) -> Iterator[Token]:
        while self._take(_BLANKS) and self._at < len(self._text):
            start = self._at
            if redirection := self._take(_REDIRECTION):
                target = self._here_document() if redirection[1] in ("<<", "<<-") else self._word()
                yield Redirection(redirection[1], target)
            elif self._text.startswith("((", start):
                self._skip_arithmetic()
            elif operator := self._take(_OPERATOR):
                self._at = self._after_here_documents.get(start, self._at)
                yield operator[0]
            else:
                yield self._word()

    def _take(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern).match(self._text, self._at)
        self._at = found.end() if found else self._at
        return found

    def _word(self) -> RawWord:
        start, offset = self._at, self.offset
        if self._take(r"[<>]\("):
            self._until_parenthesis(offset)
            return RawWord([Character(UNKNOWN, offset)], "", offset)
        pieces = self._pieces(" \t\r\n;&|()<>", is_quoted=False)
        source = self._text[start : self._at]
        if re.fullmatch(r"\w+\+?=", source) and self._take(r"\("):
            return RawWord(pieces, source, offset, self._until_parenthesis(offset))
        return RawWord(pieces, source, offset)

    def _pieces(self, ends: str, *, is_quoted: bool, limit: int | None = None) -> list[Character | Variable]:
        """Reads up to one of `ends`. Quotes leave an empty character behind, since `""` is a word."""
        pieces: list[Character | Variable] = []
        while self._at < (len(self._text) if limit is None else limit) and self._text[self._at] not in ends:
            offset = self.offset
            if plain := self._take(_PLAIN):
                self._at = plain.start()
                pieces += self._literal(plain.end(), is_quoted)
            elif self._take(r"\\\r?\n"):
                continue
            elif escaped := self._take(r'\\([$`"\\])' if is_quoted else r"\\(.)"):
                pieces.append(Character(escaped[1], offset, True))
            elif command := self._take(r"(?s)`((?:[^`\\]|\\.)*)`"):
                self.substitutions.append(self._part(*command.span(1)))
                pieces.append(Character(UNKNOWN, offset))
            elif not is_quoted and self._take(r"(?s)\$'(?:[^'\\]|\\.)*'"):
                pieces.append(Character(UNKNOWN, offset))
            elif not is_quoted and self._take("'"):
                pieces += [Character("", offset, True), *self._literal(self._text.find("'", self._at))]
                self._close("'", offset)
            elif (not is_quoted or ends == "}") and self._take('"'):
                pieces += self._pieces('"', is_quoted=True) or [Character("", offset, True)]
                self._close('"', offset)
            else:
                pieces.append(self._expansion(is_quoted) or self._literal(self._at + 1, is_quoted)[0])
        return pieces

    def _literal(self, end: int, is_quoted: bool = True) -> list[Character]:
        start, self._at = self._at, max(end, self._at)
        return [Character(self._text[at], self._offsets[at], is_quoted) for at in range(start, end)]

    def _part(self, start: int, end: int) -> tuple[str, Sequence[int]]:
        return self._text[start:end], self._offsets[start:end]

    def _close(self, mark: str, opened_at: int) -> None:
        if not self._take(re.escape(mark)):
            raise ShellSyntaxError(f"the closing {mark} is missing", opened_at)

    def _expansion(self, is_quoted: bool) -> Character | Variable | None:
        offset = self.offset
        if plain := self._take(r"\$([A-Za-z_]\w*|[\d@*#?$!-])"):
            return Variable(plain[1], offset, is_quoted)
        if self._take(r"\$(?=\(\()"):
            self._skip_arithmetic()
        elif self._take(r"\$\("):
            start, earlier = self._at, len(self.substitutions)
            self._until_parenthesis(offset)
            self.substitutions[earlier:] = [self._part(start, self._at - 1)]
        elif self._take(r"\$\{"):
            braced = self._take(_BRACED)
            rest = self._pieces("}", is_quoted=is_quoted)
            self._close("}", offset)
            if braced:
                default = rest if braced["operator"].endswith(("-", "=")) else None
                keeps_default = braced["operator"].endswith("=")
                return Variable(braced["name"], offset, is_quoted, bool(braced["items"]), default, keeps_default)
        else:
            return None
        return Character(UNKNOWN, offset)

    def _until_parenthesis(self, opened_at: int) -> list[RawWord]:
        """The words up to the `)` that closes an open one."""
        words, depth = [], 1
        for token in self.tokens():
            words += [token] if isinstance(token, RawWord) else []
            if not (depth := depth + (token == "(") - (token == ")")):
                return words
        raise ShellSyntaxError("the closing ) is missing", opened_at)

    def _skip_arithmetic(self) -> None:
        start, opened_at, depth = self._at, self.offset, 0
        while mark := self._take(r"[^()]*([()])"):
            if not (depth := depth + (1 if mark[1] == "(" else -1)):
                self.computed += changed_by_arithmetic(self._text[start : self._at])
                return
        raise ShellSyntaxError("the closing )) is missing", opened_at)

    def _here_document(self) -> RawWord:
        """Its text starts on the next line, or after the here-document before it, and is skipped when reached."""
        name = self._word()
        resume = self._at
        line = self._take(r"(?:\\\r?\n|[^\n])*\n")
        line_end = self._at - 1
        start = self._at = self._after_here_documents.get(line_end, self._at) if line else len(self._text)
        delimiter = re.sub(r"""["'\\]""", "", name.source)
        last = re.compile(rf"(?m)^\t*{re.escape(delimiter)}\r?$\n?|\Z").search(self._text, start)
        assert last is not None
        is_literal = delimiter != name.source
        pieces = self._literal(last.start()) if is_literal else self._pieces("", is_quoted=True, limit=last.start())
        self._after_here_documents[line_end], self._at = last.end(), resume
        return RawWord(pieces, "", name.offset)
