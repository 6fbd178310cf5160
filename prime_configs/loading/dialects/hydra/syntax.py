"""The grammar of one Hydra override, such as `+a.b=[1, x]`, `~a` or `group@package=option`."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shown
from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import DEEPEST_NESTING
from prime_configs.loading.dialects.hydra.entries import Written
from prime_configs.loading.flags.parser import label
from prime_configs.loading.references.syntax import read_bare_word

_NAME = r"[A-Za-z_][A-Za-z0-9_-]*"
_PART = r"[A-Za-z_$][A-Za-z0-9_$-]*"
_DOTTED = rf"(?:{_PART}|[0-9]+(?=\.))(?:\.(?:{_PART}|0|[1-9][0-9]*))*"
_HEAD = re.compile(rf"(?P<action>\+\+|\+|~|)(?P<key>{_NAME}(?:/{_NAME})+|{_DOTTED})(?:@(?P<package>(?:{_DOTTED})?))?")

_ESCAPE = r"\\[\\()\[\]{}:=, \t]"
_PLAIN = r"[A-Za-z0-9_/\\+.$%*@?|-]"
_BARE_KEY = re.compile(rf"(?:[ \t]*(?:{_ESCAPE}|{_PLAIN}))+")
_BARE_VALUE = re.compile(rf"(?:[ \t]*(?:\$\{{[^}}]+\}}|{_ESCAPE}|{_PLAIN}|:[ \t]*))+")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_FUNCTION = re.compile(rf"({_NAME})[ \t]*\(")
_CASTS = ("int", "float", "str", "bool", "sort", "shuffle")  # Hydra's other functions need --multirun.
_BLANKS = re.compile(r"[ \t]*")


class Override(NamedTuple):
    word: str
    action: str
    """`+` adds, `++` adds or changes, `~` deletes, and nothing changes."""
    key: str
    """A dotted key, or a config group."""
    package: str | None
    value: Any

    @property
    def path(self) -> KeyPath:
        return tuple(self.key.split("."))

    @property
    def label(self) -> str:
        return label([self.word])

    def refusal(self, message: str, hint: str | None = None, code: str = "bad-flag") -> ConfigError:
        return ConfigError.of(code, message, path=self.key or None, origin=self.label, hint=hint)


def parse_override(word: str) -> Override:
    """Raises ConfigError for what Hydra refuses, and for its sweeps and functions."""
    head, equals, text = word.partition("=")
    match = _HEAD.fullmatch(head)
    if match is None or not (equals or match["action"] == "~") or head.count(".") >= DEEPEST_NESTING:
        hint = "write an index as items.0=VALUE" if "[" in head else "write key=VALUE, +key=VALUE, ++key=VALUE or ~key"
        raise ConfigError.of("bad-flag", "this is not an override", origin=label([word]), hint=hint)
    override = Override(word, match["action"], match["key"], match["package"], None)
    return override._replace(value=_ValueParser(override, text).whole()) if equals else override


class _ValueParser:
    def __init__(self, override: Override, text: str) -> None:
        self._override, self._text, self._at = override, text, 0

    def whole(self) -> Any:
        self._match(_BLANKS)
        if self._at == len(self._text):
            return ""
        value = self._element(self._override.key.count(".") + 1)
        if self._take(","):
            key = self._override.action + self._override.key
            hint = f"""write {key}=[a,b] for a list, or "{key}='a,b'" for text; prime-configs sweep varies a key"""
            raise self._override.refusal("to Hydra, values with commas between them are a sweep", hint)
        if self._at < len(self._text):
            raise self._unexpected()
        return value

    def _element(self, depth: int) -> Any:
        if depth > DEEPEST_NESTING:
            raise self._override.refusal("this value is nested too deeply", code="too-large")
        if quoted := self._match(_QUOTED):
            # Backslashes escape only where a quote follows them, be it the closing one.
            return re.sub(rf"\\+(?={quoted[0][0]})", lambda run: run[0][: len(run[0]) // 2], quoted[0])[1:-1]
        if function := _FUNCTION.match(self._text, self._at):
            message = f"Hydra's functions, such as {shown(function[1] + '()')}, are not supported"
            hint = "write the value itself; if this is text, put it in quotes"
            refuse = Written(origin=self._override.label).limit if function[1] in _CASTS else self._override.refusal
            raise refuse(message, hint, "bad-flag")
        if self._take("["):
            return [self._element(depth + 1) for _ in self._entries("]")]
        if self._take("{"):
            return {self._key(): self._element(depth + 1) for _ in self._entries("}")}
        text = self._bare(_BARE_VALUE)
        try:
            return read_bare_word(text)
        except ValueError:
            raise self._override.refusal("this number is too long") from None

    def _entries(self, closer: str) -> Iterator[None]:
        """Yields before each entry of a list or table, and takes the commas and the closing bracket."""
        if not self._take(closer):
            yield
            while self._take(","):
                yield
            if not self._take(closer):
                raise self._unexpected()

    def _key(self) -> str:
        if self._text.startswith(("'", '"'), self._at):
            raise self._override.refusal("Hydra takes no quotes around a key", "write {key: value}")
        key = self._bare(_BARE_KEY)
        if not self._take(":"):
            raise self._unexpected()
        return key

    def _bare(self, pattern: re.Pattern[str]) -> str:
        if not (bare := self._match(pattern)):
            raise self._unexpected()
        self._match(_BLANKS)
        return re.sub(rf"(\$\{{[^}}]+\}})|{_ESCAPE}", lambda found: found[1] or found[0][1], bare[0])

    def _take(self, mark: str) -> bool:
        """Blanks may stand before a closing bracket, after an opening one, and around a comma or a colon."""
        before, after = "[ \t]*" * (mark not in "[{"), "[ \t]*" * (mark not in "]}")
        return bool(self._match(re.compile(before + re.escape(mark) + after)))

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _unexpected(self) -> ConfigError:
        found = self._text[self._at : self._at + 1]
        problem = f"it does not expect {shown(found)} at character {self._at + 1}" if found else "it is not closed"
        hint = (
            f"""quote text twice, for the shell and for Hydra: "{self._override.action}{self._override.key}='...'\""""
        )
        return self._override.refusal(f"Hydra cannot read this value: {problem}", hint)
