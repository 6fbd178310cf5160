"""Reads a config's record: which derivations set a key, in which order, and what each of them read."""

import bisect
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import ABSENT, KeyPath, as_path, child, lookup, starts_with
from prime_configs.core.provenance import Record, Trace, given, trace_of
from prime_configs.core.schema.shapes import require_config
from prime_configs.core.tables import tracked
from prime_configs.loading.references.marks import has_reference
from prime_configs.tools.config_values import declared_default, own_path, plain_values


class Moment(NamedTuple):
    """A key at one step of its history: as written, or just after a derivation set it."""

    path: KeyPath
    step: int | None = None
    """An index into the record's derivations. None for the key as it was written, or else its default."""


class History:
    """How each key of a config got its value. Paths start at the root config, even if `config` is one section."""

    def __init__(self, config: BaseConfig) -> None:
        require_config(config)
        self.config = config
        self.record, self.base, _ = trace_of(config) or _bare_trace(config)
        loaded = self.record.loaded_from
        self.input: dict[str, Any] = (loaded and loaded.written) or self.record.given
        """What was written, merged, with its references still in it."""
        self._has_references = bool(loaded and loaded.written)
        # A shorthand's copy is made before aliases are read, so it may have moved on.
        self.targets = [self.own_path(step.target) if step.copied else step.target for step in self.record.derivations]
        self._by_target: dict[KeyPath, list[int]] = {}
        for index, target in enumerate(self.targets):
            self._by_target.setdefault(target, []).append(index)
        self.steps = functools.cache(self._steps)

    def at(self, path: KeyPath) -> Any:
        """The final value; ABSENT if there is none, or it lies outside this section."""
        return lookup(self.config, path[len(self.base) :]) if starts_with(path, self.base) else ABSENT

    def own_path(self, typed: KeyPath) -> KeyPath:
        return self.base + own_path(self.config, typed[len(self.base) :]) if starts_with(typed, self.base) else typed

    def default(self, path: KeyPath) -> Any:
        return declared_default(self.config, path[len(self.base) :]) if starts_with(path, self.base) else ABSENT

    def last(self, path: KeyPath, before: int | None = None) -> Moment:
        """The key as it ends up, or as the derivation `before` found it."""
        steps = self.steps(path)
        count = len(steps) if before is None else bisect.bisect_left(steps, before)
        return Moment(path, steps[count - 1] if count else None)

    def written_at(self, path: KeyPath) -> KeyPath | None:
        """The key as it was spelled, if it was written itself, and not just copied from another."""
        origin = self.record.origin(path)
        if origin is None or any(self.record.derivations[step].copied for step in self.steps(path)):
            return None
        # A table that was made to hold a moved or copied key has that key's origin.
        is_table = isinstance(lookup(self.record.table, path), dict)
        return None if is_table and not isinstance(lookup(self.record.given, origin), dict) else origin

    def value(self, moment: Moment) -> Any:
        """The key's value at that moment, as plain data if it was replaced later; ABSENT if it had none."""
        path, step = moment
        if moment == self.last(path) and (final := self.at(path)) is not ABSENT:
            return final
        value = lookup(self.record.table, path) if step is None else self._derived(step, path)
        return self.default(path) if value is ABSENT else value

    def reference(self, path: KeyPath) -> tuple[KeyPath, str] | None:
        """The key and text of the `${...}` that gave the written key its value, if one did."""
        origin = (self._has_references and self.written_at(path)) or ()
        holder: Any = self.input
        for depth, part in enumerate(origin, 1):
            if has_reference(holder := child(holder, part)):
                return origin[:depth], holder
        return None

    def sources(self, moment: Moment) -> list[Moment]:
        """What the derivation read, or what the written value refers to."""
        path, step = moment
        if step is not None:
            below = path[len(self.targets[step]) :]
            return [self.last(self._narrowed(source, below), step) for source in self.record.derivations[step].sources]
        if reference := self.reference(path):
            written_key, text = reference
            below = (self.written_at(path) or ())[len(written_key) :]
            return [self.last(self._narrowed(self.own_path(key), below)) for key in _referred(text, written_key)]
        return []

    def _steps(self, path: KeyPath) -> list[int]:
        """The derivations that set this key, or a section above it, in order."""
        found = (step for depth in range(1, len(path) + 1) for step in self._by_target.get(path[:depth], ()))
        return sorted(step for step in found if not self.record.derivations[step].copied or self._copies(step, path))

    def _copies(self, step: int, path: KeyPath) -> bool:
        """Whether the copy holds this key, and did not lose to another spelling of it."""
        source = self.record.derivations[step].sources[0] + path[len(self.targets[step]) :]
        return self._derived(step, path) is not ABSENT and self.record.origin(source) == self.record.origin(path)

    def _derived(self, step: int, path: KeyPath) -> Any:
        return lookup(self.record.derivations[step].value, path[len(self.targets[step]) :])

    def _narrowed(self, source: KeyPath, below: KeyPath) -> KeyPath:
        """The key `below` within `source`, if it has one: a section derived from another gets each key from there."""
        has_it = below and self.value(self.last(source + below)) is not ABSENT
        return source + below if has_it else source


def _bare_trace(config: BaseConfig) -> Trace:
    """A trace without derivations, for a config that skipped validation."""
    table = plain_values(given(config))
    record = Record(table, tracked(table, ()))
    return Trace(record, (), record.table)


def _referred(text: str, written_key: KeyPath) -> Iterator[KeyPath]:
    """The keys that the references in `text` spell out."""
    from prime_configs.loading.flags.parser import split_key
    from prime_configs.loading.references.syntax import Call, Lookup, Text, parse

    nodes = [parse(text)]
    for node in nodes:
        pieces = node.pieces if isinstance(node, (Lookup, Text)) else node.arguments if isinstance(node, Call) else []
        nodes += pieces
        is_select = isinstance(node, Call) and node.resolver == "oc.select"
        words = pieces if isinstance(node, Lookup) else pieces[:1] if is_select else []
        if words and all(isinstance(word, str) for word in words):
            key = "".join(words)
            dots = len(key) - len(key.lstrip("."))
            yield (written_key[:-dots] if dots else ()) + as_path(".".join(split_key(key[dots:])))
