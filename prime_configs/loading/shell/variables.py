"""A script's variables, as far as reading it can tell them, and the words that they expand to."""

import contextlib
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from prime_configs.loading.shell.expressions import calculated, changed_by_arithmetic
from prime_configs.loading.shell.tokens import END, UNKNOWN, Character, Nested, Piece, Value, Variable, text_of

_ALWAYS_SET = r"HOME|USER|PATH|HOSTNAME|RANDOM|E?UID|OSTYPE|OPTARG|(SLURM|BASH)_\w+|[0?$!-]"
_LONGEST_VALUE = 100_000  # `A=$A$A` doubles with each line.
_MOST_OPTIONS = 16
_FLAG_NAME = r"(?<!\S)(?:--\w[\w.-]*|[+~]*[a-z][\w./-]*=|@ ?\S+)"


class Word(NamedTuple):
    """One argument of a command."""

    characters: Value
    offset: int

    @property
    def text(self) -> str:
        return text_of(self.characters)

    @classmethod
    def of(cls, value: Value) -> "Word":
        characters = [item for item in value if item.value]
        return cls(characters, (characters or value)[0].offset if value else 0)


class Variables:
    """`output_of` gives the text of a `$(...)`."""

    def __init__(self, output_of: Callable[[Nested], Value]) -> None:
        self.values: dict[str, Value] = {"PWD": [Character(".", 0)], "#": [Character("0", 0, default_of="@")]}
        self.reads: list[str] = []
        """The name of each variable that has been expanded, in order."""
        self._branches: list[tuple[dict[str, Value], Container[str]]] = [({}, ())]
        self._output_of = output_of

    def __getitem__(self, name: str) -> Value:
        doubts = (name in doubted for _, doubted in takewhile(lambda one: name not in one[0], reversed(self._branches)))
        return [Character(UNKNOWN, 0)] if any(doubts) else self._stored(name)

    def __setitem__(self, name: str, value: Value) -> None:
        self._branches[-1][0].setdefault(name, self._stored(name))
        self.values[name] = value if len(value) <= _LONGEST_VALUE else [Character(UNKNOWN, 0)]

    def _stored(self, name: str) -> Value:
        return self.values.get(name, [Character(UNKNOWN, 0, False, None if re.fullmatch(_ALWAYS_SET, name) else name)])

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self[name] = [Character(UNKNOWN, 0)]

    @contextlib.contextmanager
    def branch(self, doubted: Container[str] = ()) -> Iterator[dict[str, Value]]:
        """What is set inside is taken back, and left in the table. The `doubted` are unknown until they are set."""
        changes: dict[str, Value] = {}
        self._branches.append(({}, doubted))
        try:
            yield changes
        finally:
            for name, old in self._branches.pop()[0].items():
                changes[name], self.values[name] = self.values[name], old

    def merge(self, branches: Sequence[dict[str, Value]], unless_set: str | None = None) -> None:
        """Go on after any one of the branches; or after the first, which runs unless that variable is set."""
        for name in {name for changes in branches for name in changes}:
            self[name] = _merged([changes.get(name, self[name]) for changes in branches], unless_set)

    def expanded(self, pieces: Iterable[Piece]) -> list[Character]:
        characters: list[Character] = []
        for piece in pieces:
            if isinstance(piece, Nested):
                characters += self._output_of(piece)
            else:
                characters += self._of_variable(piece) if isinstance(piece, Variable) else [piece]
        return characters

    def calculate(self, expression: Value, offset: int) -> Value:
        """The value of an arithmetic expression, which may also assign."""
        text = text_of(expression)
        if assignment := re.fullmatch(r"\s*(\w+)\s*([-+*/%]?)=(?!=)(.*)", text):
            text = assignment.expand(r"\1\2(\3)" if assignment[2] else r"\3")
        values = {name: self.expanded([Variable(name, offset, True)]) for name in re.findall(r"\b[A-Za-z_]\w*", text)}
        number = calculated(text, {name: text_of(value) for name, value in values.items()})
        default = default_in(item for value in (expression, *values.values()) for item in value)
        value = _as_default([Character(item, offset) for item in (UNKNOWN if number is None else str(number))], default)
        self.forget(changed_by_arithmetic(text))
        if assignment:
            self[assignment[1]] = value
        return value

    def _of_variable(self, variable: Variable) -> Value:
        name, offset, is_quoted, items, operator, operand = variable
        self.reads.append(name)
        value = self[name]
        if not items and text_of(value[-1:]) == END:
            value = split(value)[0].characters
        is_missing = not text_of(value, by_default=True) and (bool(value) or ":" in operator)
        if operator.endswith("?") and is_missing:
            self[name] = value = [Character(UNKNOWN, 0)]
        elif operator.endswith("+") and not is_missing and text_of(value) != UNKNOWN:
            return self.expanded(operand)
        elif operator.endswith(("-", "=")) and (is_missing or name not in self.values):
            default = _as_default(self.expanded(operand), name if value else None)
            value = Word.of(default).characters or value  # An empty default stands for no value.
            if operator.endswith("="):
                self[name] = value
            if text_of(default):
                return default
        characters = [Character("", offset, True)] * (is_quoted and (items != "@" or bool(value)))
        for item in value[:-1] if text_of(value[-1:]) == END else value:
            if item.value == END:
                characters += [Character(" ", offset, is_quoted and items == "*"), *characters[:is_quoted]]
            elif item.value == UNKNOWN:
                characters.append(Character(UNKNOWN, offset, is_quoted, item.default_of, item.options))
            else:
                characters.append(Character(item.value, item.offset, is_quoted, item.default_of))
        return characters


def split(value: Value) -> list[Word]:
    """An array's items, or else the words between the blanks that are not in quotes."""
    if ends := [at for at, item in enumerate(value) if item.value == END]:
        spans = pairwise([-1, *ends, *[len(value)] * (value[-1].value != END)])
        return [Word(value[start + 1 : end], value[start + 1].offset) for start, end in spans]
    runs = groupby(value, lambda item: item.value.isspace() and not item.is_quoted)
    return [Word.of(list(run)) for is_blank, run in runs if not is_blank]


def joined(words: Iterable[Word], end: str) -> list[Character]:
    return [item for word in words for item in (*word.characters, Character(end, word.offset))]


def default_in(value: Iterable[Character]) -> str | None:
    """A variable from outside that could change the text."""
    return next((item.default_of for item in value if item.default_of), None)


def _as_default(value: Value, name: str | None) -> list[Character]:
    return [item._replace(default_of=name) if name and item.value != UNKNOWN else item for item in value]


def _merged(values: Sequence[Value], unless_set: str | None) -> Value:
    """The words that all the values start with, and then the rest of the first or else a word that is not known."""
    texts = list(map(text_of, values))
    if len(set(texts)) == 1:
        return values[0] if unless_set else max(values, key=lambda value: text_of(value, by_default=True))
    gap = END if any(text.endswith(END) for text in texts) else " "
    columns = zip(*(text.removesuffix(gap).split(gap) if text else [] for text in texts), strict=False)
    size = sum(len(column[0]) + 1 for column in takewhile(lambda column: len(set(column)) == 1, columns))
    head, tails = [*values[0], Character(gap, 0)][:size], [value[size:] for value in values]
    if unless_set and tails[0]:
        first, *others = (set(re.findall(_FLAG_NAME, text_of(tail).replace(END, " "))) for tail in tails)
        # Flags that only another branch adds are left to an unknown word, so that they are said to be unchecked.
        unknown, end = Character(UNKNOWN, 0, False, unless_set), Character(gap, 0)
        more = ([unknown, end] if gap == END else [end, unknown]) if set().union(*others) - first else []
        return [*head, *_as_default(tails[0], unless_set), *more]
    given = (
        tail[: -1 if tail[-1].value == END else None]
        for tail in tails
        if text_of(tail, by_default=True) and not unless_set
    )
    options = [[*option, *tail[1:]] for tail in given for option in tail[0].options or [tail[:1]]]
    rest = Character(UNKNOWN, 0, False, unless_set, options if len(options) <= _MOST_OPTIONS else ())
    return [*head, rest, *[Character(END, 0)] * (gap == END)]
