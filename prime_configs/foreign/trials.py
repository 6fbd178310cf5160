"""Their validators stop at the first problem and keep no record. So we ask again, with one key left out."""

from collections.abc import Callable, Iterator
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.paths import KeyPath, leaves
from prime_configs.foreign.answers import Outcome

_MOST_RUNS = 400
_MOST_VALUES = 60_000
"""A run takes longer for a larger config, so the values of all runs together are bounded too."""
_FEWEST_RUNS = 8

Symptom = Callable[[Outcome, KeyPath], bool | None]
"""Given the outcome without a key: whether something is still there as it was. None if that cannot be told."""


class Trials:
    """A bounded number of further runs on variations of one table."""

    def __init__(self, validate: Callable[[dict[str, Any]], Outcome], table: dict[str, Any]) -> None:
        self._validate = validate
        size = sum(1 for _ in leaves(table))
        self._left = max(_FEWEST_RUNS, min(_MOST_RUNS, _MOST_VALUES // size))

    @property
    def is_spent(self) -> bool:
        return self._left <= 0

    def run(self, table: dict[str, Any]) -> Outcome | None:
        """None if no runs are left. A variation that hangs or crashes their code uses them up."""
        if self.is_spent:
            return None
        self._left -= 1
        try:
            return self._validate(table)
        except ConfigError:
            self._left = 0
            return None

    def keys_behind(self, table: dict[str, Any], persists: Symptom) -> dict[KeyPath, Outcome]:
        """The written keys without which a symptom goes away, each with the outcome then.

        A whole table is left out first, and only looked into if that makes a difference.
        """
        return dict(self._search(table, table, (), persists))

    def _search(
        self, table: dict[str, Any], holder: Any, above: KeyPath, persists: Symptom
    ) -> Iterator[tuple[KeyPath, Outcome]]:
        for part, value in _entries(holder):
            path = (*above, part)
            if (outcome := self.run(without(table, path))) is None:
                return
            if is_there := persists(outcome, path):
                continue
            inner = list(self._search(table, value, path, persists))
            yield from inner or [(path, outcome)] * (is_there is False)


def _entries(value: Any) -> list[tuple[str | int, Any]]:
    if isinstance(value, dict):
        return list(value.items())
    return [(at, item) for at, item in enumerate(value) if isinstance(item, dict)] if isinstance(value, list) else []


def without(holder: Any, *paths: KeyPath) -> Any:
    """A copy of plain data that lacks these keys. A list's entry is emptied, so that the others stay in place."""
    if not isinstance(holder, (dict, list)):
        return holder
    below: dict[Any, list[KeyPath]] = {}
    for path in paths:
        below.setdefault(path[0], []).append(path[1:])
    copy: Any = holder.copy()
    for part, rests in below.items():
        if isinstance(holder, dict) and part not in holder:
            continue
        if () not in rests:
            copy[part] = without(holder[part], *rests)
        elif isinstance(holder, list):
            copy[part] = {}
        else:
            del copy[part]
    return copy
