"""A config's plain data while it is being migrated, with a record of what was done to it and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import ABSENT, KeyPath, lookup
from prime_configs.core.tables import Table, tracked
from prime_configs.loading.layers import Layer
from prime_configs.loading.markers import declares_base
from prime_configs.releases.history.dating import HISTORY
from prime_configs.releases.history.revisions import Revision, revision_of

ADDED = "\0added"
"""A key that a step added has this and a number as its origin, by which it is followed through later steps."""


class KeyId(NamedTuple):
    """Names a key however often it moves: the origin of the nearest key that has one, and the way from there."""

    origin: KeyPath
    rest: KeyPath = ()

    @property
    def is_written(self) -> bool:
        return not self.rest and self.origin[:1] != (ADDED,)

    @property
    def path(self) -> KeyPath:
        return self.origin + self.rest


@dataclass
class Change:
    """What the steps did to one key."""

    path: KeyPath
    """Where the key stood after the change."""
    cause: KeyPath
    """The written key to point at."""
    is_removal: bool = False
    reason: str | None = None
    effects: list[str] = field(default_factory=list)
    """How the run differs. Empty if it does not."""


class Question(NamedTuple):
    """Something that a person must decide."""

    cause: KeyPath
    """The written key to point at."""
    problem: str
    advice: str


class WrittenFor(NamedTuple):
    """The oldest and the newest revision that a config may have been written for."""

    oldest: Revision = revision_of(HISTORY[0])
    newest: Revision = revision_of(HISTORY[-1])


ANY_SOURCE = WrittenFor()


class Draft:
    """A config while the steps rewrite it. `original` is the merge of `layers`, if there are several.

    With `partial`, it is an overlay on an unknown base, so nothing follows from a key being absent.
    With `on_newer_base`, the layers below the last are migrated already, so their old keys are unknown too.
    """

    def __init__(
        self,
        original: dict[str, Any],
        kind: str,
        target: Revision,
        *,
        source: WrittenFor = ANY_SOURCE,
        partial: bool = False,
        layers: Sequence[Layer] = (),
        on_newer_base: bool = False,
    ) -> None:
        self.original = original
        self.table: Table = tracked(original, ())
        self.kind, self.target, self.source = kind, target, source
        self.partial, self.layers, self.on_newer_base = partial, layers, on_newer_base
        self.changes: dict[KeyId, Change] = {}
        self.questions: dict[KeyId, Question] = {}
        self.warnings: list[Finding] = []
        """What keeps the result from running, although the target accepts it."""
        self._causes: list[KeyPath] = []
        self._above_questions: set[KeyPath] = set()

    def new_origin(self, cause: KeyPath) -> KeyPath:
        """An origin for a key that is added on account of the written key `cause`."""
        self._causes.append(cause)
        return ADDED, len(self._causes) - 1

    def written_key(self, origin: KeyPath) -> KeyPath:
        """`origin`, or for an added key the written one that it was added for."""
        return self._causes[int(origin[1])] if origin[:1] == (ADDED,) else origin

    def writers(self, origin: KeyPath) -> list[int]:
        """The index of each layer that has this key."""
        return [index for index, layer in enumerate(self.layers) if layer.holds(self.written_key(origin))]

    def fits_other_bases(self, index: int) -> bool:
        """Whether this layer is an overlay that declares no base, so that another launch may put it on another."""
        document = self.layers[index].document
        return index > 0 and document is not None and not declares_base(document.text)

    def ask(self, key: KeyId, question: Question) -> None:
        self.questions.setdefault(key, question)
        self._above_questions.update(key.path[:depth] for depth in range(len(key.path) + 1))

    def has_question_within(self, key: KeyId) -> bool:
        return key.path in self._above_questions

    def destinations(self) -> dict[KeyPath, KeyPath]:
        """By its origin, where each key and list item stands now. Those that were removed are left out."""
        return {(): (), **dict(self._destinations(self.table, (), ()))}

    def _destinations(self, value: Any, path: KeyPath, origin: KeyPath | None) -> Iterator[tuple[KeyPath, KeyPath]]:
        origins: dict[Any, KeyPath | None] = {}
        if isinstance(value, Table):
            origins = {key: value.origin(key) for key in value}
        elif isinstance(value, list) and origin is not None and origin[:1] != (ADDED,):
            # A table knows where it was written. Any other item is told by its position.
            for index, item in enumerate(value):
                if isinstance(item, Table):
                    origins[index] = item.source
                elif not isinstance(lookup(self.original, (*origin, index)), dict):
                    origins[index] = (*origin, index)
        for part, inner in origins.items():
            if inner is not None:
                yield inner, (*path, part)
            if inner is not None or isinstance(part, str):
                yield from self._destinations(value[part], (*path, part), inner)


def described(path: KeyPath, value: Any) -> str:
    """`key = value`, or just the key where that is a table, a list of them or nothing."""
    first = value[0] if isinstance(value, list) and value else value
    is_bare = value is ABSENT or isinstance(first, dict)
    return shown_key(path) if is_bare else f"{shown_key(path)} = {shown(value, path)}"
