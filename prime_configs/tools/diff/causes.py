"""Sorts the differences between two configs into written causes and the effects that follow from them."""

from collections.abc import Iterable, Iterator
from typing import Any

from prime_configs.core.paths import ABSENT, KeyPath, lookup, same
from prime_configs.tools.config_values import plain_values
from prime_configs.tools.diff.pairs import Pair, Pairing
from prime_configs.tools.explain.history import History, Moment

_LONGEST_CHAIN = 100


class Causes:
    def __init__(self, pairing: Pairing) -> None:
        self._histories = [side.chosen for side in pairing.sides]
        self._has_saved_side = any(side.is_saved for side in pairing.sides)
        self._pairs: list[dict[KeyPath | None, Pair]] = [{}, {}]
        for pair in pairing.root.walk():
            for by_path, path in zip(self._pairs, pair.paths, strict=True):
                by_path.setdefault(path, pair)
        self.differences = [pair for pair in pairing.root.walk() if pair.differs]
        self.written = dict.fromkeys(pair for pair in self.differences if self._is_cause(pair))
        """The differences that someone wrote. One that a rule overwrote is added if it has an effect."""
        self._within: dict[Pair, list[Pair]] = {}
        for cause in self.written:
            section = cause.parent
            while section is not None:
                self._within.setdefault(section, []).append(cause)
                section = section.parent
        self._upstream: dict[Pair, list[Pair]] = {}
        self._depth = 0
        for pair in sorted(self.differences, key=self._time):  # In order, so that a long chain needs no deep stack.
            self.upstream(pair)

    def upstream(self, pair: Pair) -> list[Pair]:
        """The other, written differences that this one follows from."""
        if pair not in self._upstream and self._depth < _LONGEST_CHAIN:
            self._upstream[pair] = []  # The two sides may derive in opposite directions.
            self._depth += 1
            self._upstream[pair] = [cause for cause in dict.fromkeys(self._find_upstream(pair)) if cause is not pair]
            self._depth -= 1
        return self._upstream.get(pair, [])

    def follows_a_change(self, pair: Pair) -> bool:
        """Whether a rule made it from a value that differs, as opposed to its coming along with a section."""
        return any(
            source in self.written or source.switch is not pair.switch or self._inputs(source, (0, 1))
            for source in self._inputs(pair, (0, 1))
            if source.differs
        )

    def _find_upstream(self, pair: Pair) -> list[Pair]:
        if pair in self.written:
            return self._causes(source for source in self._inputs(pair, (1,)) if source.differs)
        inputs = self._inputs(pair, (0, 1))
        if causes := self._causes(source for source in inputs if source.differs):
            return causes
        if pair.is_lopsided and pair in self._within:
            return self._within[pair][:1]  # Writing any key switches its section on.
        if pair.switch and (causes := self._causes([pair.switch])):
            return causes
        overwritten = [source for source in inputs if not source.parts and self._is_rewritten(source)]
        self.written |= dict.fromkeys(overwritten)
        return overwritten or [cause for source in inputs for cause in self._within.get(source, ())]

    def _causes(self, pairs: Iterable[Pair]) -> list[Pair]:
        return [cause for pair in pairs for cause in ([pair] if pair in self.written else self.upstream(pair))]

    def _inputs(self, pair: Pair, sides: tuple[int, ...]) -> list[Pair]:
        found = (
            self._pairs[side].get(key)
            for side in sides
            if (path := pair.paths[side]) is not None
            for key in _read_for(self._histories[side], path)
        )
        return [source for source in dict.fromkeys(found) if source is not None and source is not pair]

    def _is_cause(self, pair: Pair) -> bool:
        if self._is_switched_off(pair.switch):
            return False
        if not self._is_rewritten(pair):
            return self._is_displaced_default(pair) or (self._has_saved_side and self._stands_alone(pair))
        if pair.is_lopsided:  # If keys are written in it, they are the causes.
            return self._is_switched_off(pair) or not any(
                self._is_rewritten(key) for key in pair.walk() if key is not pair
            )
        sides = [(history, path) for history, path in zip(self._histories, pair.paths, strict=True) if path is not None]
        return any(
            history.written_at(path) and (history.last(path).step is None or path in _read_for(history, path))
            for history, path in sides
        )

    def _stands_alone(self, pair: Pair) -> bool:
        """Whether it neither comes with a section, nor follows from another difference, nor holds a written key."""
        follows = (pair.switch and None in pair.paths) or any(source.differs for source in self._inputs(pair, (0, 1)))
        return not (follows or any(map(self._is_rewritten, pair.walk())))

    def _is_displaced_default(self, pair: Pair) -> bool:
        """Whether it is an entry of a default list, which the other side's written list leaves out."""
        if pair.parent is None or not pair.is_lopsided or None not in pair.paths:
            return False
        side = pair.paths.index(None)
        return isinstance(_as_written(self._histories[side], pair.parent.paths[side]), list)

    def _is_switched_off(self, pair: Pair | None) -> bool:
        """Whether the second side says that this section is None, whatever is written in it."""
        if pair is None or not pair.is_lopsided or pair.values[1] is not None or (path := pair.paths[1]) is None:
            return False
        return bool(self._histories[1].written_at(path)) or self._histories[1].last(path).step is not None

    def _is_rewritten(self, pair: Pair) -> bool:
        a, b = (_as_written(history, path) for history, path in zip(self._histories, pair.paths, strict=True))
        return not same(a, b)

    def _time(self, pair: Pair) -> int:
        sides = zip(self._histories, pair.paths, strict=True)
        return max(history.last(path or ()).step or 0 for history, path in sides)


def _as_written(history: History, path: KeyPath | None) -> Any:
    """The value as it was written. A table counts as `{}`, as its keys are compared one by one."""
    if path is None or history.written_at(path) is None:
        return ABSENT
    reference = history.reference(path)
    value = reference[1] if reference else lookup(history.record.table, path)
    return {} if isinstance(value, dict) else plain_values(value)


def _read_for(history: History, path: KeyPath) -> Iterator[KeyPath]:
    """The keys that the final value was derived from, and the sources of any of them that changed afterwards."""
    moments, seen = [history.last(path)], set[Moment]()
    for moment in moments:
        for source in history.sources(moment):
            if source not in seen:
                seen.add(source)
                yield source.path
                if source != history.last(source.path):
                    moments.append(source)
