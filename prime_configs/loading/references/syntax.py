"""Parses text that holds references. The grammar is OmegaConf's, with two resolvers."""

import re
from typing import Any, NamedTuple

from prime_configs.core.errors.formatting import nearest, shortened

RESOLVERS = ("oc.select", "oc.env")
_DEEPEST = 64

_BLANKS = re.compile(r"[ \t]*")
_DOTS = re.compile(r"\.*")
_KEY = re.compile(r"""[^\\{}()\[\]:.'" \t]+""")
_RESOLVER = re.compile(r"([\w.-]+)[ \t]*:")
_BARE = re.compile(r"(?:[A-Za-z0-9_/+.%*@?|-]+|\$(?!\{))|(?P<blanks>[ \t]+)|\\(?P<escaped>[\\()\[\]{}:=, \t])|[:\\]")
_STOPS = {quote: re.compile(rf"(?<!\\)(\\*)(\$\{{|{quote or '(?!)'})") for quote in ("", "'", '"')}

_KEYWORDS = {"null": None, "true": True, "false": False}
_DIGITS, _WHOLE = r"[0-9](_?[0-9])*", r"(0|[1-9](_?[0-9])*)"
_INT = re.compile(rf"[-+]?{_WHOLE}")
_FLOAT = re.compile(rf"[-+]?(({_WHOLE}?\.{_DIGITS}|{_WHOLE}\.?)(e[-+]?{_DIGITS})?|inf|nan)", re.IGNORECASE)


class BadReference(Exception):
    """A reference that cannot be read or followed. `reason` follows the key in a message.

    With `may_work`, it only lacks what another tool's program may have where it runs.
    """

    def __init__(self, reason: str, hint: str | None = None, *, may_work: bool = False) -> None:
        self.reason, self.hint, self.may_work = reason, hint, may_work


class Text(NamedTuple):
    """Text with references in it, as its pieces. Each reference is turned into text, and all are joined."""

    pieces: list[Any]


class Lookup(NamedTuple):
    """`${a.b}`. The pieces, some of which may be references, join to the path."""

    pieces: list[Any]


class Call(NamedTuple):
    resolver: str
    arguments: list[Any]


def parse(text: str) -> Any:
    """A Lookup or Call if `text` is exactly one reference, and else a Text. Raises BadReference."""
    pieces = _Parser(text).text("")
    return pieces[0] if len(pieces) == 1 else Text(pieces)


def read_bare_word(word: str) -> Any:
    """Unquoted text as null, a boolean, a number or itself. Raises ValueError for a number that is too long."""
    if word.lower() in _KEYWORDS:
        return _KEYWORDS[word.lower()]
    return int(word) if _INT.fullmatch(word) else float(word) if _FLOAT.fullmatch(word) else word


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._depth = 0

    def text(self, quote: str) -> list[Any]:
        """Up to and including the closing `quote`, or to the end."""
        pieces: list[Any] = []
        while stop := _STOPS[quote].search(self._text, self._at):
            backslashes, mark = stop.groups()
            pieces.append(self._text[self._at : stop.start()] + backslashes[: len(backslashes) // 2])
            self._at = stop.end()
            if len(backslashes) % 2:
                pieces.append(mark)
            elif mark == quote:
                break
            else:
                pieces.append(self._reference())
        else:
            if quote:
                raise BadReference(f"has a reference in which a closing {quote} is missing")
            pieces.append(self._text[self._at :])
        return [piece for piece in pieces if piece != ""]

    def _reference(self) -> Lookup | Call:
        """What follows `${`."""
        self._descend()
        self._match(_BLANKS)
        reference: Lookup | Call
        if name := self._match(_RESOLVER):
            if name[1] not in RESOLVERS:
                raise self._unknown_resolver(name[1])
            reference = Call(name[1], self._arguments("}"))
        else:
            reference = Lookup(self._path())
            self._match(_BLANKS)
            self._expect("}")
        self._depth -= 1
        return reference

    def _path(self) -> list[Any]:
        dots = self._match(_DOTS)
        pieces = [dots[0] if dots else ""]
        if not self._text.startswith("[", self._at):
            pieces.append(self._segment())
        while True:
            if self._take("["):
                pieces += ["[", self._segment(), "]"]
                self._expect("]")
            elif self._take("."):
                pieces += [".", self._segment()]
            else:
                return pieces

    def _segment(self) -> Any:
        if self._take("${"):
            return self._reference()
        if key := self._match(_KEY):
            return key[0]
        raise self._unexpected("a key")

    def _arguments(self, closer: str) -> list[Any]:
        self._match(_BLANKS)
        if self._take(closer):
            return []
        arguments = [self._argument()]
        while self._take(","):
            arguments.append(self._argument())
        self._expect(closer, "put the argument in quotes")
        return arguments

    def _argument(self) -> Any:
        self._descend()
        self._match(_BLANKS)
        argument: Any
        if quote := self._take("'") or self._take('"'):
            argument = Text(self.text(quote))
        elif self._take("["):
            argument = self._arguments("]")
        elif self._take("{"):
            argument = self._table()
        else:
            argument = self._bare_argument()
        self._match(_BLANKS)
        self._depth -= 1
        return argument

    def _table(self) -> dict[str, Any]:
        table: dict[str, Any] = {}
        self._match(_BLANKS)
        while not self._take("}"):
            if table:
                self._expect(",", "put the argument in quotes")
                self._match(_BLANKS)
            if not (key := "".join(self._bare(is_key=True))):
                raise self._unexpected("a key")
            self._expect(":")
            table[key] = self._argument()
        return table

    def _bare_argument(self) -> Any:
        pieces = self._bare(is_key=False)
        if not all(isinstance(piece, str) for piece in pieces):
            return pieces[0] if len(pieces) == 1 else Text(pieces)
        try:
            return read_bare_word("".join(pieces))
        except ValueError:
            raise BadReference("has a reference with a number that is too long") from None

    def _bare(self, *, is_key: bool) -> list[Any]:
        """The pieces of unquoted text, without the blanks after it."""
        pieces: list[Any] = []
        kept = 0
        while not (is_key and self._text.startswith(":", self._at)):
            if token := self._match(_BARE):
                pieces.append(token["escaped"] or token[0])
            elif not is_key and self._take("${"):
                pieces.append(self._reference())
            else:
                break
            if not (token and token["blanks"]):
                kept = len(pieces)
        return pieces[:kept]

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise BadReference("has references that are nested too deeply")

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _take(self, mark: str) -> str:
        if not self._text.startswith(mark, self._at):
            return ""
        self._at += len(mark)
        return mark

    def _expect(self, mark: str, hint: str | None = None) -> None:
        if not self._take(mark):
            raise self._unexpected(mark, hint)

    def _unexpected(self, wanted: str, hint: str | None = None) -> BadReference:
        if self._at == len(self._text):
            return BadReference("has a reference that is not closed", r"close it with }, or write \${ for a plain ${")
        reason = f"has a reference that needs {wanted} at character {self._at + 1}"
        return BadReference(reason, hint or r"a reference looks like ${a.b}; write \${ for a plain ${")

    def _unknown_resolver(self, name: str) -> BadReference:
        hint = "the resolvers are oc.select and oc.env; nothing is ever evaluated"
        if is_shell := self._text.startswith("-", self._at):
            hint = f"for a variable with a default, write ${{oc.env:{shortened(name)},DEFAULT}}"
        is_a_slip = (is_shell and name.isupper()) or (name.startswith("oc.") and nearest(name, RESOLVERS, 0.8))
        return BadReference(f"uses the unknown resolver {shortened(name)}", hint, may_work=not is_a_slip)
