"""Splits shell text into words, operators and redirections. Quotes are taken off; variables are not yet filled in."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

UNKNOWN = "\0"
"""Stands for text that only the shell can know. No real word can hold it."""
END = "\1"
"""Ends each item in the value of an array."""

_BLANKS = r"(?:[ \t\r]|\\\r?\n)*(?:#[^\n]*)?"
_PLAIN = r"[\w./=:,+-]+"
_REDIRECTION = r"\d*(<<<|<<-?|>>|>\||[<>]&|<>|&>>?|[<>](?!\())[ \t]*"
_OPERATOR = r";;&?|;&|&&|\|[|&]?|[;&()\n]"
_BEFORE_TILDE, _TILDE = r"(\w+\+?=)?", r"~(?![^/\s;&|)}])"
_BRACED = r"([A-Za-z_]\w*|\d+|[@*#])(?:\[([@*])\])?(:?[-=?+]|(?=\}))"


class ShellSyntaxError(Exception):
    def __init__(self, message: str, offset: int) -> None:
        self.message, self.offset = message, offset


class Character(NamedTuple):
    value: str
    offset: int
    """Where it is written in the script. One that came through a variable is written in the assignment."""
    is_quoted: bool = False
    default_of: str | None = None
    """The variable that could change it from outside. With UNKNOWN, there is nothing here unless that is set."""
    options: "Sequence[Sequence[Character]]" = ()
    """With UNKNOWN, what each of several branches has put here."""


class Variable(NamedTuple):
    name: str
    offset: int
    is_quoted: bool
    items: str | None = None
    """The @ of `${NAME[@]}`, or a *."""
    operator: str = ""
    """Such as the `:-` of `${NAME:-operand}`."""
    operand: "Sequence[Piece]" = ()


class Nested(NamedTuple):
    """What is inside `$(...)` or `$((...))`."""

    pieces: "Sequence[Piece]"
    offset: int
    is_arithmetic: bool = False


Piece = Character | Variable | Nested
Value = Sequence[Character]


class RawWord(NamedTuple):
    pieces: Sequence[Piece]
    source: str
    """As typed, with its quotes."""
    offset: int
    end: int
    items: "Sequence[RawWord] | None" = None
    """Those of an array, in `NAME=(a b)`."""


class Redirection(NamedTuple):
    operator: str
    target: RawWord
    """A file, or the text of a here-document."""


Token = RawWord | Redirection | str


def text_of(value: Value, *, by_default: bool = False) -> str:
    """With `by_default`, the text when nothing is set from outside."""
    if by_default:
        value = [item for item in value if item.value != END and not (item.value == UNKNOWN and item.default_of)]
    return "".join([item.value for item in value])


class Scanner:
    """Scans a script, or the part of one that is given to another shell."""

    def __init__(self, source: Value) -> None:
        self._text, self._source = text_of(source), source
        self._at = 0
        self._after_here_documents: dict[int, int] = {}

    @property
    def offset(self) -> int:
        return self._source[min(self._at, len(self._source) - 1)].offset

    def tokens(self) -> Iterator[Token]:
        while self._take(_BLANKS) and self._at < len(self._text):
            start = self._at
            if redirection := self._take(_REDIRECTION):
                target = self._here_document() if redirection[1] in ("<<", "<<-") else self._word()
                yield Redirection(redirection[1], target)
            elif self._text.startswith("((", start):
                yield RawWord([self._arithmetic(self.offset)], "((", self._source[start].offset, self.offset)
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
            return RawWord([Character(UNKNOWN, offset)], "", offset, self.offset)
        pieces = self._pieces(" \t\r\n;&|()<>", is_quoted=False)
        source = self._text[start : self._at]
        items = self._until_parenthesis(offset) if re.fullmatch(r"\w+\+?=", source) and self._take(r"\(") else None
        return RawWord(pieces, source, offset, self._source[self._at - 1].offset + 1, items)

    def _pieces(self, ends: str, *, is_quoted: bool, limit: int | None = None) -> list[Piece]:
        """Reads up to one of `ends`. Quotes leave an empty character behind, since `""` is a word."""
        pieces: list[Piece] = []
        start = self._at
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
                pieces.append(Nested(self._source[slice(*command.span(1))], offset))
            elif (
                not is_quoted
                and re.compile(_BEFORE_TILDE).fullmatch(self._text, start, self._at)
                and self._take(_TILDE)
            ):
                pieces.append(Variable("HOME", offset, True))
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
        return [Character(item.value, item.offset, is_quoted, *item[3:]) for item in self._source[start : self._at]]

    def _close(self, mark: str, opened_at: int) -> None:
        if not self._take(re.escape(mark)):
            raise ShellSyntaxError(f"the closing {mark} is missing", opened_at)

    def _expansion(self, is_quoted: bool) -> Piece | None:
        offset = self.offset
        if plain := self._take(r"\$([A-Za-z_]\w*|[\d@*#?$!-])"):
            return Variable(plain[1], offset, is_quoted)
        if self._take(r"\$(?=\(\()"):
            return self._arithmetic(offset)
        if opening := self._take(r"\$\("):
            self._until_parenthesis(offset)
            return Nested(self._source[opening.end() : self._at - 1], offset)
        if not self._take(r"\$\{"):
            return None
        braced = self._take(_BRACED)
        operand = self._pieces("}", is_quoted=is_quoted)
        self._close("}", offset)
        return (
            Variable(braced[1], offset, is_quoted, braced[2], braced[3], operand)
            if braced
            else Character(UNKNOWN, offset)
        )

    def _until_parenthesis(self, opened_at: int) -> list[RawWord]:
        """The words up to the `)` that closes an open one."""
        words, depth = [], 1
        for token in self.tokens():
            words += [token] if isinstance(token, RawWord) else []
            if not (depth := depth + (token == "(") - (token == ")")):
                return words
        raise ShellSyntaxError("the closing ) is missing", opened_at)

    def _arithmetic(self, opened_at: int) -> Nested:
        start, depth = self._at, 0
        while mark := self._take(r"[^()]*([()])"):
            if not (depth := depth + (1 if mark[1] == "(" else -1)):
                end, self._at = self._at, start + 2
                pieces, self._at = self._pieces("", is_quoted=True, limit=end - 2), end
                return Nested(pieces, opened_at, is_arithmetic=True)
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
        return RawWord(pieces, "", name.offset, name.end)
