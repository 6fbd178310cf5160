"""A config's plain data while it is being migrated, with a record of what was done to it and why."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from prime_configs.core.display import shown, shown_key
from prime_configs.core.paths import ABSENT, KeyPath, as_path, leaves, lookup, starts_with
from prime_configs.core.tables import NONE, Table, origin_of, plain, tracked

_SWITCH_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}


class Address(NamedTuple):
    """Names a key however often it moves: the nearest key in the file as it was written, and the way from there."""

    written: KeyPath
    rest: KeyPath = ()


@dataclass
class Change:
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


class Draft:
    """With `partial`, the data is an overlay, so nothing follows from a key being absent."""

    def __init__(self, original: dict[str, Any], kind: str, target: str, *, partial: bool = False) -> None:
        self.original = original
        self.table: Table = tracked(original, ())
        self.kind, self.target, self.partial = kind, target, partial
        self.changes: dict[Address, Change] = {}
        self.questions: dict[Address, Question] = {}

    @property
    def top(self) -> "Spot":
        return Spot(self, ())

    def destinations(self) -> dict[KeyPath, KeyPath]:
        """Where each key and list item of the original stands now. Those that were removed are left out."""
        return {(): (), **dict(self._journeys(self.table, (), ()))}

    def _journeys(self, value: Any, path: KeyPath, origin: KeyPath | None) -> Iterator[tuple[KeyPath, KeyPath]]:
        sources: dict[Any, KeyPath | None] = {}
        if isinstance(value, Table):
            sources = {key: value.origin(key) for key in value}
        elif isinstance(value, list) and origin is not None:
            # A table knows where it was written. Any other item is told by its position.
            for index, item in enumerate(value):
                if isinstance(item, Table):
                    sources[index] = item.source
                elif not isinstance(lookup(self.original, (*origin, index)), dict):
                    sources[index] = (*origin, index)
        for part, source in sources.items():
            if source is not None:
                yield source, (*path, part)
            if source is not None or isinstance(part, str):
                yield from self._journeys(value[part], (*path, part), source)


def same(left: Any, right: Any) -> bool:
    """Equality as TOML sees it: `true` is not 1, and `nan` is itself."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(inner, right[key]) for key, inner in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, bool) != isinstance(right, bool):
        return False
    return bool(left == right or (left != left and right != right))


@dataclass(frozen=True)
class Spot:
    """A place in a draft, which may be vacant. `spot["a.b"]` is a place below it.

    An edit that would replace a different value asks instead. One that changes the run says how, in `effect`.
    """

    draft: Draft
    path: KeyPath

    def __getitem__(self, key: str | KeyPath) -> "Spot":
        return Spot(self.draft, (*self.path, *as_path(key)))

    @property
    def value(self) -> Any:
        return lookup(self.draft.table, self.path)

    @property
    def exists(self) -> bool:
        return self.value is not ABSENT

    @property
    def is_set(self) -> bool:
        return self.exists and self.value != NONE

    @property
    def is_missing(self) -> bool:
        """It is absent, and no other file can supply it."""
        return not self.exists and not self.draft.partial

    @property
    def is_table(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def number(self) -> float | None:
        value = self.value
        return value if type(value) in (int, float) else None

    @property
    def address(self) -> Address:
        for depth in range(len(self.path), 0, -1):
            if (origin := origin_of(self.draft.table, self.path[:depth])) is not None:
                return Address(origin, self.path[depth:])
        return Address((), self.path)

    @property
    def written_at(self) -> KeyPath:
        """The written key to point at: this one, else the first that was moved into it, else a table above."""
        written, rest = self.address
        inside = (self[path].address for path, _ in leaves(self.value)) if rest else ()
        return next((address.written for address in inside if not address.rest), written)

    def holds(self, *values: Any) -> bool:
        """Asked for a boolean, this reads the key as prime-rl does, for which `0` and `"no"` are false too."""
        own = self.value
        as_switch = _SWITCH_WORDS.get(str(own).lower()) if isinstance(own, (int, str)) else None
        return any(as_switch is value if isinstance(value, bool) else same(own, value) for value in values)

    def get(self, default: Any) -> Any:
        return self.value if self.exists else default

    def children(self) -> list["Spot"]:
        return [self[(key,)] for key in self.value] if self.is_table else []

    def remove(self, effect: str | None = None, *, reason: str | None = None) -> None:
        """`reason` says why the run stays the same."""
        if not self.exists or self._awaits_decision():
            return
        address = self.address
        was_emptied = self.holds({}) and not same(lookup(self.draft.original, address.written), {})
        if effect or not was_emptied:
            change = self._record(address, address.written, effect)
            change.is_removal, change.reason = True, reason
        self._take()

    def move_to(self, new: "Spot", value: Any = ABSENT, effect: str | None = None) -> None:
        """Move a key, perhaps giving it another value. A table merges into one that is there."""
        if not self.exists:
            return
        address, holder = self.address, lookup(self.draft.table, self.path[:-1])
        old, origin = self._take()
        moved = old if value is ABSENT else tracked(value, None)
        if obstacle := new._obstacle_to(moved):
            holder.place(self.path[-1], old, origin)
            self._ask_which(obstacle)
        else:
            new._merge(moved, origin)
            if origin is not None:
                new._record(address, address.written, effect)

    def add(self, value: Any, effect: str | None = None, *, because: "Spot") -> None:
        """Write a value on account of another key."""
        if obstacle := self._obstacle_to(value):
            because._ask_which(obstacle)
        elif not self.holds(value):
            cause = because.written_at
            self._merge(tracked(plain(value), None), None)
            self._record(self.address, cause, effect)

    def replace(self, value: Any, effect: str | None = None) -> None:
        """Give a key that exists another value."""
        if not same(self.value, value):
            holder, name = lookup(self.draft.table, self.path[:-1]), self.path[-1]
            holder.place(name, tracked(value, None), holder.origin(name))
            self._record(self.address, self.address.written, effect)

    def ask(self, advice: str, problem: str = "cannot be migrated", *, because: "Spot | None" = None) -> None:
        """Leave this key to a person. `because` is the key to point at if this one is vacant."""
        cause = (because if because and not self.exists else self).written_at
        self.draft.questions.setdefault(self.address, Question(cause, f"{self._as_written()} {problem}", advice))

    def _ask_which(self, obstacle: "Spot") -> None:
        self.ask("keep the one that you mean, and delete the other", f"clashes with {obstacle._as_written()}")

    def _as_written(self) -> str:
        written, rest = self.address
        path, value = (self.path, self.value) if rest else (written, lookup(self.draft.original, written))
        return described(path, value)

    def _awaits_decision(self) -> bool:
        written, rest = self.address
        return not rest and any(starts_with(asked.written, written) for asked in self.draft.questions)

    def _record(self, address: Address, cause: KeyPath, effect: str | None) -> Change:
        change = self.draft.changes.setdefault(address, Change(self.path, cause))
        change.path = self.path
        if effect and effect not in change.effects:
            change.effects.append(effect)
        return change

    def _take(self) -> tuple[Any, KeyPath | None]:
        holder: Table = lookup(self.draft.table, self.path[:-1])
        return holder.take(self.path[-1])

    def _obstacle_to(self, value: Any) -> "Spot | None":
        """The key that writing `value` here would overwrite, if any."""
        if not self.exists:
            parent = Spot(self.draft, self.path[:-1])
            return None if parent.is_table else parent._obstacle_to({})
        if self.is_table and isinstance(value, dict):
            return next(filter(None, (self[(key,)]._obstacle_to(inner) for key, inner in value.items())), None)
        return None if self.holds(value) else self

    def _merge(self, value: Any, origin: KeyPath | None) -> None:
        if self.is_table:
            for key, inner in value.items():
                self[(key,)]._merge(inner, value.origin(key))
        elif not self.exists:
            parent, name = Spot(self.draft, self.path[:-1]), self.path[-1]
            parent._merge(Table(), None)
            parent.value.place(name, value, origin)


def described(path: KeyPath, value: Any) -> str:
    """`key = value`, or just the key where that is a table, a list of them or nothing."""
    first = value[0] if isinstance(value, list) and value else value
    is_bare = value is ABSENT or isinstance(first, dict)
    return shown_key(path) if is_bare else f"{shown_key(path)} = {shown(value, path)}"
