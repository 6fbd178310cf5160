"""Lines up the values of two configs: key with key, entry with entry by name, and across releases."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import ABSENT, KeyPath, child, dotted, leaves, lookup
from prime_configs.core.records import own_tags
from prime_configs.core.shapes import is_section
from prime_configs.core.tables import NONE
from prime_configs.releases.upgrading.draft import Draft, same
from prime_configs.releases.upgrading.history import number, steps_to
from prime_configs.tools.history import History
from prime_configs.tools.resolved import entry_names, has_keys, plain_values


class Side:
    """One config's values, under the keys that the newer of the two releases has for them."""

    def __init__(self, config: BaseConfig, other: BaseConfig) -> None:
        self.history = History(config)
        self.values = plain_values(config)
        self.notes: dict[KeyPath, str] = {}
        """For a key that the newer release dropped or reads differently: what that does to the run."""
        self.dropped: list[KeyPath] = []
        """The keys that have no successor."""
        self._old_keys: dict[KeyPath, KeyPath] | None = None
        own, others = (getattr(side, "__release__", None) for side in (config, other))
        if own and others and number(own) < number(others):
            self._upgrade(Draft(_nulls(self.values, None, NONE), getattr(config, "__kind__", ""), others), own)

    def _upgrade(self, draft: Draft, release: str) -> None:
        for step in steps_to(draft.target)[len(steps_to(release)) :]:
            step.apply(draft)
        base, moved = self.history.base, draft.destinations()
        self.dropped = [base + key for key, _ in leaves(self.values) if key not in moved]
        self.values = _nulls(draft.table, NONE, None)
        self._old_keys = {change.path: change.cause for change in draft.changes.values() if not change.is_removal}
        self._old_keys |= {new: old for old, new in moved.items()}
        self.notes = {base + c.cause: "; ".join(c.effects) for c in draft.changes.values() if c.effects}

    def path(self, key: KeyPath) -> KeyPath:
        """The path in the history for a key of `values`."""
        if self._old_keys is None:
            return self.history.base + key
        depth = next(depth for depth in range(len(key), -1, -1) if key[:depth] in self._old_keys)
        old = self.history.base + self._old_keys[key[:depth]]
        return old if self.history.at(old + key[depth:]) is ABSENT else old + key[depth:]


def _nulls(value: Any, old: str | None, new: str | None) -> Any:
    """The tables of old keys know None as files spell it."""
    if isinstance(value, dict):
        return {key: _nulls(inner, old, new) for key, inner in value.items()}
    return [_nulls(item, old, new) for item in value] if isinstance(value, list) else new if value == old else value


@dataclass(eq=False)
class Pair:
    """What the two sides have at one key. Each tuple has an item for each side."""

    label: str
    paths: tuple[KeyPath | None, ...]
    """In the side's history; None if it lacks the key."""
    values: tuple[Any, ...]
    parent: "Pair | None"
    switch: "Pair | None"
    """What decides whether this key is there: a section that only one side has, or a tag that differs."""
    parts: list["Pair"] = field(default_factory=list)

    @property
    def is_lopsided(self) -> bool:
        """It is a section on one side only."""
        return isinstance(self.values[0], dict) != isinstance(self.values[1], dict)

    @property
    def differs(self) -> bool:
        return self.is_lopsided or not (self.parts or same(*self.values))

    def walk(self) -> Iterator["Pair"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Pairing:
    def __init__(self, a: BaseConfig, b: BaseConfig) -> None:
        self.sides = (Side(a, b), Side(b, a))
        self.root = self._pair("", ((), ()), tuple(side.values for side in self.sides), None, None)
        for side, order in zip(self.sides, (1, -1), strict=True):
            for path in side.dropped:
                paths, values = (path, None)[::order], (plain_values(side.history.at(path)), ABSENT)[::order]
                self.root.parts.append(Pair(dotted(path[len(side.history.base) :]), paths, values, self.root, None))

    def _pair(
        self, label: str, keys: tuple[KeyPath, ...], values: tuple[Any, ...], parent: Pair | None, switch: Pair | None
    ) -> Pair:
        paths = tuple(None if v is ABSENT else s.path(k) for s, k, v in zip(self.sides, keys, values, strict=True))
        pair = Pair(label, paths, values, parent, switch)
        if pair.is_lopsided and not (switch and switch.is_lopsided):
            switch = pair
        tag = self._tag(pair)
        for name, parts in sorted(self._parts(pair), key=lambda item: item[1][0] != tag) if tag else self._parts(pair):
            inner = tuple(ABSENT if at is None else child(value, at) for value, at in zip(values, parts, strict=True))
            below = tuple((*key, at) for key, at in zip(keys, parts, strict=True))
            pair.parts.append(self._pair((label + name).removeprefix("."), below, inner, pair, switch))
            if parts[0] == tag and tag and pair.parts[-1].differs:
                switch = pair.parts[-1]
        return pair

    def _objects(self, pair: Pair) -> list[Any]:
        return [ABSENT if at is None else side.history.at(at) for side, at in zip(self.sides, pair.paths, strict=True)]

    def _tag(self, pair: Pair) -> str | None:
        """The key that tells which variant each side has, if they have different ones."""
        if not isinstance(pair.values[0], dict):
            return None
        a, b = self._objects(pair)
        if type(a) is type(b) or not (is_section(type(a)) and is_section(type(b))):
            return None
        return next((tag for tag in own_tags(a) if tag in own_tags(b)), None)

    def _parts(self, pair: Pair) -> Iterator[tuple[str, tuple[Any, Any]]]:
        """Each part's label, and its key or index on each side."""
        if any(isinstance(value, dict) for value in pair.values):
            keys = dict.fromkeys(key for value in pair.values if isinstance(value, dict) for key in value)
            yield from ((f".{dotted((key,))}", (key, key)) for key in keys)
        elif any(map(has_keys, pair.values)) and all(v in (None, ABSENT) or isinstance(v, list) for v in pair.values):
            yield from self._entries(pair)

    def _entries(self, pair: Pair) -> Iterator[tuple[str, tuple[Any, Any]]]:
        lists = [value if isinstance(value, list) else [] for value in pair.values]
        names = [entry_names(own if entries else []) for own, entries in zip(self._objects(pair), lists, strict=True)]
        if names[0] is None or names[1] is None:
            yield from ((f".{index}", (index, index)) for index in range(max(map(len, lists))))
            return
        a, b = ({name: index for index, name in enumerate(side or ())} for side in names)
        gone, new = [name for name in a if name not in b], [name for name in b if name not in a]
        if len(gone) == len(new) == 1 and self._is_renamed(pair, a[gone[0]], b[new[0]]):
            a[new[0]] = a.pop(gone[0])
        yield from ((f"[{name}]", (a.get(name), b.get(name))) for name in {**b, **a})

    def _is_renamed(self, pair: Pair, *indices: int) -> bool:
        """Whether two entries are in the same place, and written alike but for one key."""
        a, b = (
            dict(leaves(lookup(side.history.record.table, (*(path or ()), index))))
            for side, path, index in zip(self.sides, pair.paths, indices, strict=True)
        )
        differing = [key for key in a | b if not same(a.get(key, ABSENT), b.get(key, ABSENT))]
        return indices[0] == indices[1] and len(differing) == 1
