"""Which written keys each value depends on, learnt by leaving out one at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from prime_configs.core.paths import ABSENT, KeyPath, leaves, starts_with, with_value
from prime_configs.foreign.answers import Instance, Outcome
from prime_configs.foreign.changes import part_of
from prime_configs.foreign.trials import Trials, without


def dependencies(
    validate: Callable[[dict[str, Any]], Outcome], table: dict[str, Any], result: Instance
) -> dict[KeyPath, list[KeyPath]]:
    """For each value and section of `result` that some written keys decide: those keys."""
    trials = Trials(validate, table)
    found: dict[KeyPath, list[KeyPath]] = {}

    def effects(variations: Iterable[dict[str, Any]]) -> list[KeyPath]:
        results = (outcome.instance for outcome in map(trials.run, variations) if outcome and outcome.instance)
        return list(dict.fromkeys(path for other in results for path in _differences(result, other, ())))

    written = [(key, value) for key, value in leaves(table) if key]
    for key, value in written:
        for path in effects(_variations(table, key, value)):
            found.setdefault(path, []).append(key)
    # What no key decides alone may come with a whole table, as when that switches a feature on.
    tables = dict.fromkeys(key[:depth] for key, _ in written for depth in range(1, len(key)))
    for key in sorted(tables, key=len, reverse=True):
        for path in effects([without(table, key)]):
            if not starts_with(path, key[:1]):
                found.setdefault(path, [key])
    return found


def _variations(table: dict[str, Any], key: KeyPath, value: Any) -> Iterator[dict[str, Any]]:
    """Leaving a key out tells nothing if it is required, or feeds a key its default. So it also gets another value."""
    yield without(table, key)
    if isinstance(value, bool):
        yield with_value(table, key, not value)
    elif isinstance(value, (int, float)):
        yield with_value(table, key, value * 2 or 1)


def _differences(own: Any, other: Any, path: KeyPath) -> Iterator[KeyPath]:
    if own == other:
        return
    is_section = isinstance(own, Instance)
    if not (is_section or isinstance(own, dict) or (isinstance(own, list) and any(type(i) is Instance for i in own))):
        yield path
        return
    if is_section and other is None:
        yield path
    parts = own.values if is_section else own if isinstance(own, dict) else range(len(own))
    for part in parts:
        inner = part_of(other, (part,))
        yield from _differences(part_of(own, (part,)), ABSENT if other is None else inner, (*path, part))
