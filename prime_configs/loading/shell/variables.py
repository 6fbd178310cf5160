"""A script's variables, as far as reading it can tell them, and the words that they expand to."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from prime_configs.loading.shell.tokens import UNKNOWN, Character, RawWord, Variable

_LONGEST_VALUE = 100_000  # `A=$A$A` doubles with each line.


class Word(NamedTuple):
    """One argument of a command."""

    characters: Sequence[Character]
    offset: int

    @property
    def text(self) -> str:
        return "".join(character.value for character in self.characters)

    @classmethod
    def unknown(cls, offset: int) -> "Word":
        return cls([Character(UNKNOWN, offset)], offset)


class Variables:
    """Each value is a list of words: an array's items, or a single one. What a branch sets is unknown after it."""

    def __init__(self) -> None:
        self.values: dict[str, list[Word]] = {}
        """A name that is missing here may be set from outside the script."""
        self._before: list[dict[str, list[Word]]] = []
        self._after: list[dict[str, list[Word]]] = []

    def set(self, name: str, words: list[Word]) -> None:
        is_too_long = sum(len(word.characters) + 1 for word in words) > _LONGEST_VALUE
        self.values[name] = [Word.unknown(words[0].offset)] if is_too_long else words

    def open_block(self) -> None:
        self._before.append(dict(self.values))
        self._after.append({})

    def next_branch(self) -> None:
        if not self._before:
            return
        before = self._before[-1]
        for name, words in self.values.items():
            if words is not (old := before.get(name)):
                kept = old if old is not None and words[: len(old)] == old else []  # Of an array that only grew.
                self._after[-1][name] = [*kept, Word.unknown(words[-1].offset if words else 0)]
        self.values = dict(before)

    def close_block(self) -> None:
        if self._before:
            self.next_branch()
            self._before.pop()
            self.values |= self._after.pop()

    def close_subshell(self) -> None:
        """Nothing that it has set outlives it."""
        if self._before:
            self._after.pop()
            self.values = self._before.pop()

    def joined(self, pieces: Iterable[Character | Variable]) -> list[Character]:
        """The text of an assignment, which is not split at blanks."""
        return [item or Character(" ", 0) for item in self._expanded(pieces, splits=False)]

    def words(self, raw: RawWord) -> Iterator[Word]:
        characters: list[Character] = []
        for item in (*self._expanded(raw.pieces, splits=True), None):
            if item is not None:
                characters.append(item)
            elif characters:
                yield Word([character for character in characters if character.value], characters[0].offset)
                characters = []

    def _expanded(self, pieces: Iterable[Character | Variable], *, splits: bool) -> Iterator[Character | None]:
        """Yield the characters with variables expanded, and None wherever the shell would split words."""
        for piece in pieces:
            if isinstance(piece, Character):
                yield piece
                continue
            for index, characters in enumerate(self._items(piece)):
                yield from [None] * (index > 0)
                if piece.is_quoted:
                    yield from [Character("", piece.offset)] * (not characters)
                for character in characters:
                    if character.value == UNKNOWN:
                        yield Character(UNKNOWN, piece.offset)
                    elif splits and not (piece.is_quoted or character.is_quoted) and character.value.isspace():
                        yield None
                    else:
                        yield character._replace(is_quoted=piece.is_quoted or character.is_quoted)

    def _items(self, variable: Variable) -> list[Sequence[Character]]:
        words = self.values.get(variable.name)
        if variable.default is not None and not any(word.text for word in words or ()):
            name = variable.name if words is None else None
            default = [item._replace(default_of=item.default_of or name) for item in self.joined(variable.default)]
            if variable.keeps_default:
                self.set(variable.name, [Word(default, variable.offset)])
            return [default]
        if words is None:
            return [Word.unknown(variable.offset).characters]
        if not variable.all_items and len(words) > 1 and words[-1].text == UNKNOWN:
            words = words[-1:]
        chosen = words if variable.all_items else words[:1]
        return [[item._replace(is_quoted=False) for item in word.characters] for word in chosen]


def default_in(value: Iterable[Character]) -> str | None:
    """A variable from outside that could change the text."""
    return next((item.default_of for item in value if item.default_of), None)
