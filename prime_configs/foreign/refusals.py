"""Finds the written key that a refusal is about."""

import functools
import operator
from collections.abc import Iterator, Sequence
from typing import Any

from prime_configs.core.errors.field_errors import MISSING_KEY, UNKNOWN_KEY
from prime_configs.core.paths import ABSENT, KeyPath, child, has_tables, lookup
from prime_configs.foreign.answers import Refusal, fingerprint

_FROM_A_VALIDATOR = ("value_error", "assertion_error", "exception")


class WrittenKeys:
    """The keys of one table, as candidates for a refusal's location."""

    def __init__(self, table: dict[str, Any]) -> None:
        self._table = table

    def table_of(self, refusal: Refusal) -> KeyPath:
        """As much of the location as is written."""
        return _follow(self._table, refusal.location)[0]

    def key_of(self, refusal: Refusal) -> KeyPath | None:
        """The one key at fault, written or missing. None for a rule, which concerns a whole table."""
        if refusal.kind == MISSING_KEY:
            table = self._table_that_lacks(refusal)
            return None if table is None else (*table, refusal.location[-1])
        path, rest = _follow(self._table, refusal.location)
        value = lookup(self._table, path)
        if refusal.kind in _FROM_A_VALIDATOR or refusal.raised_at:
            return None if has_tables(value) else path
        if path and not rest:
            return path
        if not path or refusal.kind == UNKNOWN_KEY:
            return self._moved(refusal, path)
        if not has_tables(value) or refusal.value is None:  # The rest are labels of a union.
            return path
        # A table that is written nowhere is this one, to which a validator has added keys.
        is_edited = isinstance(refusal.value, frozenset) and not self._tables_like(refusal, ())
        return self._moved(refusal, path) or (path if is_edited or refusal.value == fingerprint(value) else None)

    def _table_that_lacks(self, refusal: Refusal) -> KeyPath | None:
        """Their code may have copied the table, or have validated it apart and left its path out of the location."""
        above, rest = _follow(self._table, refusal.location[:-1])
        if rest and (copied := [path for path in self._tables_like(refusal, ()) if path[-1:] == rest[-1:]]):
            return copied[0]
        is_there = isinstance(lookup(self._table, above), dict) and len(rest) <= 1
        return next(iter(self._tables_like(refusal, above)), above) if is_there else None

    def _tables_like(self, refusal: Refusal, top: KeyPath) -> list[KeyPath]:
        """The tables from `top` down that have the keys of the refused one."""
        value = lookup(self._table, top)
        values = [(top, value), *everything_in(value, top)]
        return [path for path, held in values if isinstance(held, dict) and fingerprint(held) == refusal.value]

    def _moved(self, refusal: Refusal, near: KeyPath) -> KeyPath | None:
        """Their code may have copied the key to where it failed, or have left a part out of the location."""
        name = next((part for part in reversed(refusal.location) if isinstance(part, str)), "")
        namesakes = self._by_name.get(name, ())
        found = [path for path, value in namesakes if refusal.value in (None, fingerprint(value), str(value))]
        return max(found, key=lambda path: sum(map(operator.eq, path, near)), default=None)

    @functools.cached_property
    def _by_name(self) -> dict[str | int, list[tuple[KeyPath, Any]]]:
        found: dict[str | int, list[tuple[KeyPath, Any]]] = {}
        for path, value in everything_in(self._table, ()):
            found.setdefault(path[-1], []).append((path, value))
        return found


class Alternatives:
    """Each class of a union without a tag refuses a table in its own way. Only the one that fits best is heard."""

    def __init__(self) -> None:
        self._chosen: dict[KeyPath, str | int] = {}
        """The label for each union. It stays, as a table tells less once its mistakes are taken out."""

    def heard(self, table: dict[str, Any], refusals: Sequence[Refusal]) -> list[Refusal]:
        unions: dict[KeyPath, dict[str | int, list[Refusal]]] = {}
        for refusal in refusals:
            for depth in _labels_of_tables(table, refusal):
                unions.setdefault(refusal.location[:depth], {}).setdefault(refusal.location[depth], []).append(refusal)
        unheard: set[Refusal] = set()
        for union, by_label in unions.items():
            misfits = {label: _misfit(own, len(union) + 1) for label, own in by_label.items()}
            if self._chosen.get(union) not in by_label:
                self._chosen[union] = min(misfits, key=misfits.__getitem__)
            unheard.update(other for label, own in by_label.items() if label != self._chosen[union] for other in own)
        return [refusal for refusal in refusals if refusal not in unheard]


def _labels_of_tables(value: Any, refusal: Refusal) -> Iterator[int]:
    """The positions in its location that name no key, but the alternative that a written table was tried as."""
    for depth, part in enumerate(refusal.location[: -1 if refusal.kind == MISSING_KEY else None]):
        if (inner := child(value, part)) is not ABSENT:
            value = inner
        elif isinstance(value, dict):
            yield depth


def _misfit(refusals: list[Refusal], depth: int) -> tuple[int, ...]:
    """Lower is better: it takes a table at all, has the written keys, agrees with a tag, and misses no key."""
    own = [refusal.kind for refusal in refusals if len(refusal.location) == depth + 1]
    wants_no_table = any(len(refusal.location) == depth and not refusal.raised_at for refusal in refusals)
    return wants_no_table, own.count(UNKNOWN_KEY) + own.count("literal_error"), own.count(MISSING_KEY)


def _follow(value: Any, location: KeyPath) -> tuple[KeyPath, KeyPath]:
    """The longest written path in `location`, which also has the labels of unions, and the parts after it."""
    if not location or not isinstance(value, (dict, list)):
        return (), location
    options: list[tuple[KeyPath, KeyPath]] = [((), location)]
    if (inner := child(value, location[0])) is not ABSENT:
        path, rest = _follow(inner, location[1:])
        options.append(((location[0], *path), rest))
    if isinstance(location[0], str) and len(location) > 1 and options[-1][1] and _may_be_a_label(value, location[0]):
        options.append(_follow(value, location[1:]))
    return min(options, key=lambda option: len(option[1]) if option[0] else len(location))


def _may_be_a_label(value: Any, part: str) -> bool:
    """A label is a variant's tag, or the name of a type. An unwritten key is none of them."""
    is_type = not part.islower() or not part.isidentifier() or isinstance(value, list)
    return is_type or part not in value or any(inner == part for inner in value.values() if isinstance(inner, str))


def everything_in(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    """Each key and entry below `value`, which is at `path`."""
    if isinstance(value, (dict, list)):
        for part, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, part), inner
            yield from everything_in(inner, (*path, part))
