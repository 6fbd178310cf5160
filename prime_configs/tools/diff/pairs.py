"""Lines up the values of two configs: key with key, entry with entry by name, and across releases."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import ABSENT, KeyPath, child, dotted, has_tables, leaves, lookup, same
from prime_configs.core.provenance import given, own_tags
from prime_configs.core.schema.shapes import is_section
from prime_configs.core.tables import NONE
from prime_configs.launch.run import Run
from prime_configs.releases import KINDS
from prime_configs.releases.history.defaults import ChangedDefault
from prime_configs.releases.history.draft import Draft, WrittenFor
from prime_configs.releases.history.revisions import Revision, revision_of
from prime_configs.releases.history.steps import Rewrite
from prime_configs.releases.history.versions import apply_steps, defaults_between, steps_between
from prime_configs.tools.config_values import entry_names, plain_values
from prime_configs.tools.diff.saved_runs import SavedHistory, comes_of_saving, unsaved_keys
from prime_configs.tools.explain.history import History


class Side:
    """One config's values, under the keys that the newer of the two releases has for them."""

    def __init__(self, config: BaseConfig, other: BaseConfig) -> None:
        self.history = History(config)
        self.is_saved = bool(unsaved_keys(config))
        self.chosen = SavedHistory(config) if self.is_saved else self.history
        """The history for telling causes from effects."""
        self.values = plain_values(config)
        if (release := getattr(config, "__release__", None)) and not release.is_built_in:
            self.values = _mapped(self.values, release.portable)
        self.notes: dict[KeyPath, str] = {}
        """For a key that the newer release dropped or reads differently: what that does to the run."""
        self.dropped: list[KeyPath] = []
        """The keys that have no successor."""
        self.changed_defaults: dict[KeyPath, ChangedDefault] = {}
        """Those that it relies on and the other side's release has changed, by their keys in `values`."""
        self._old_keys: dict[KeyPath, KeyPath] | None = None
        own, newer = _revision(config), _revision(other)
        if own and newer and own is not newer:
            self._upgrade(config, WrittenFor(own, own), newer)

    def _upgrade(self, config: BaseConfig, source: WrittenFor, target: Revision) -> None:
        """Take the steps, and note the defaults, that `migrate` would for the same two releases."""
        kind = getattr(config, "__kind__", "")
        if defaults := defaults_between(source.oldest, target):
            written = apply_steps(Draft(_nulls(plain_values(given(config)), None, NONE), kind, target, source=source))
            self.changed_defaults = {key.path: default for default in defaults for key in default.relied_on(written)}
        if not (steps := steps_between(source.oldest, target)):
            return
        draft = Draft(_nulls(self.values, None, NONE), kind, target, source=source)
        for step in steps:
            if not (isinstance(step, Rewrite) and step.only_for_files):
                step.apply(draft)
        base, moved = self.history.base, draft.destinations()
        # A key that was removed for a reason lives on in others, or never counted.
        settled = {
            key
            for change in draft.changes.values()
            if change.reason and not change.effects
            for key in self._keys_in(change.cause)
        }
        self.dropped = [base + key for key, _ in leaves(self.values) if key not in moved and key not in settled]
        self.notes = {
            base + key: "; ".join(change.effects)
            for change in draft.changes.values()
            if change.effects
            for key in (change.cause, *self._keys_in(change.cause)[: change.is_removal])
        }
        self.values = _nulls(draft.table, NONE, None)
        self._old_keys = {new: draft.written_key(old) for old, new in moved.items()}

    def _keys_in(self, path: KeyPath) -> list[KeyPath]:
        return [key for key, _ in leaves(lookup(self.values, path), path)]

    def path(self, key: KeyPath) -> KeyPath:
        """The path in the history for a key of `values`."""
        if self._old_keys is None:
            return self.history.base + key
        depth = next(depth for depth in range(len(key), -1, -1) if key[:depth] in self._old_keys)
        old = self.history.base + self._old_keys[key[:depth]]
        return old if self.history.at(old + key[depth:]) is ABSENT else old + key[depth:]


def _revision(config: BaseConfig) -> Revision | None:
    """The config's revision of prime-rl; None for any other schema."""
    release = getattr(config, "__release__", None)
    is_prime_rl = release and getattr(config, "__kind__", None) in KINDS and release.is_prime_rl
    return revision_of(release) if release and is_prime_rl else None


def _nulls(value: Any, old: str | None, new: str | None) -> Any:
    """The value with `new` for each `old`, to go between None and the "None" that the tables of old keys know."""
    return _mapped(value, lambda leaf: new if leaf == old else leaf)


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(inner, change) for key, inner in value.items()}
    return [_mapped(item, change) for item in value] if isinstance(value, list) else change(value)


@dataclass(eq=False)
class Pair:
    """What the two sides have at one key. Each tuple has an item for each side."""

    label: str
    paths: tuple[KeyPath | None, ...]
    """The key's path in each side's history; None where a side lacks the key."""
    values: tuple[Any, ...]
    parent: "Pair | None"
    switch: "Pair | None"
    """What decides whether this key is there: a section that only one side has, or a tag that differs."""
    parts: list["Pair"] = field(default_factory=list)
    note: str | None = None
    """How its default changed between the two releases, if neither side writes it. The value may be the same."""

    @property
    def is_lopsided(self) -> bool:
        """Whether it is a section on one side only."""
        return isinstance(self.values[0], dict) != isinstance(self.values[1], dict)

    @property
    def differs(self) -> bool:
        return self.is_lopsided or self.note is not None or not (self.parts or same(*self.values))

    def walk(self) -> Iterator["Pair"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Pairing:
    def __init__(self, a: BaseConfig, b: BaseConfig) -> None:
        self.sides = (Side(a, b), Side(b, a))
        self._against = {at: run for at in (0, 1) if self.sides[at].is_saved and (run := Run.of((b, a)[at]))}
        """For each side that is a run's folder, the run on the other side."""
        self.root = self._pair("", ((), ()), tuple(side.values for side in self.sides), None, None)
        for side, order in zip(self.sides, (1, -1), strict=True):
            for path in (path for path in side.dropped if path[0] not in unsaved_keys((b, a)[::order][0])):
                paths, values = (path, None)[::order], (plain_values(side.history.at(path)), ABSENT)[::order]
                self.root.parts.append(Pair(dotted(path[len(side.history.base) :]), paths, values, self.root, None))

    def _pair(
        self, label: str, keys: tuple[KeyPath, ...], values: tuple[Any, ...], parent: Pair | None, switch: Pair | None
    ) -> Pair:
        paths = tuple(None if v is ABSENT else s.path(k) for s, k, v in zip(self.sides, keys, values, strict=True))
        for at, other in self._against.items():
            saved = lookup(self.sides[at].history.input, path) if (path := paths[at]) else ABSENT
            if (
                parent
                and not parent.is_lopsided
                and comes_of_saving(keys[at], saved, values[at], other, values[1 - at])
            ):
                return Pair(label, paths, (None, None), parent, switch)
        pair = Pair(label, paths, values, parent, switch, note=self._changed_default(keys, paths))
        if pair.is_lopsided and not (switch and switch.is_lopsided):
            switch = pair
        tag = self._tag(pair)
        for name, parts in sorted(self._parts(pair), key=lambda item: item[1][0] != tag) if tag else self._parts(pair):
            inner = tuple(ABSENT if at is None else child(value, at) for value, at in zip(values, parts, strict=True))
            below = tuple((*key, at) for key, at in zip(keys, parts, strict=True))
            pair.parts.append(self._pair((label + name).removeprefix("."), below, inner, pair, switch))
            if parts[0] == tag and tag and pair.parts[-1].differs:
                switch = pair.parts[-1]
        if pair.note and not pair.is_lopsided and (shown := next((part for part in pair.parts if part.differs), None)):
            shown.note, pair.note = shown.note or pair.note, None
        return pair

    def _changed_default(self, keys: tuple[KeyPath, ...], paths: tuple[KeyPath | None, ...]) -> str | None:
        for old, new in ((0, 1), (1, 0)):
            default, path = self.sides[old].changed_defaults.get(keys[old]), paths[new]
            if (
                default
                and path is not None
                and (default.even_if_written or not self.sides[new].history.written_at(path))
            ):
                return default.story
        return None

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
        elif any(map(has_tables, pair.values)) and all(v in (None, ABSENT) or isinstance(v, list) for v in pair.values):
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
        """Whether two entries have the same index, and are written alike but for one key."""
        a, b = (
            dict(leaves(lookup(side.history.record.table, (*(path or ()), index))))
            for side, path, index in zip(self.sides, pair.paths, indices, strict=True)
        )
        differing = [key for key in a | b if not same(a.get(key, ABSENT), b.get(key, ABSENT))]
        return indices[0] == indices[1] and len(differing) == 1
