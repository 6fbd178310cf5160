"""Stands in for the values that only the shell knows, and finds by trial which others follow from them."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.engine.resolve import resolve_table
from prime_configs.core.paths import ABSENT, KeyPath, is_model, leaves, lookup, values_of, with_value
from prime_configs.core.provenance import snapshot
from prime_configs.core.schema.key_lookup import find_targets

_GUESSES = (2, 2**5 * 3**2 * 5 * 7, 4, 8, 1, 3, 0.5, True, False, "Qwen/Qwen3-4B", "Qwen/Qwen3-8B")
"""Rules ask for a multiple or for room, hence the large number. A model has to be one that `auto` knows."""
_MOST_TRIES = 60


class StandIn(NamedTuple):
    """A whole config, some of whose values are made up."""

    config: BaseConfig
    made_up: frozenset[KeyPath]


def stand_in(
    cls: type[BaseConfig], table: dict[str, Any], unknown: Sequence[KeyPath], allowed_keys: Sequence[KeyPath]
) -> StandIn | None:
    """The config of `table` with defaults or guesses at the `unknown` keys. None if the schema accepts none."""

    def accepted(values: dict[KeyPath, Any]) -> BaseConfig | None:
        filled = table
        for path, value in values.items():
            filled = with_value(filled, path, value)
        return resolve_table(cls, snapshot(filled), verdict_only=True, allowed_keys=allowed_keys).config

    guesses = {path: [ABSENT, *_guesses(cls, table, path)] for path in unknown}
    rows = itertools.chain(
        itertools.zip_longest(*guesses.values(), fillvalue=ABSENT), itertools.product(*guesses.values())
    )
    for row in itertools.islice(rows, _MOST_TRIES):
        if config := accepted(values := dict(zip(guesses, row, strict=True))):
            break
    else:
        return None
    made_up = set(unknown)
    for path in unknown:
        current = lookup(config, path)
        doubled = [current * 2] if type(current) in (int, float) else []
        others = filter(None, (accepted(values | {path: guess}) for guess in (*doubled, *guesses[path])))
        changes = filter(None, (set(_differences(config, other, ())) for other in others))
        # Each choice of a tag has keys of its own. For any other key, one change shows what follows it.
        is_a_choice = any(target.shape.choices for target in find_targets(cls, path))
        made_up.update(*itertools.islice(changes, None if is_a_choice else 1))
    return StandIn(config, frozenset(made_up))


def _guesses(cls: type[BaseConfig], table: dict[str, Any], path: KeyPath) -> Iterator[Any]:
    """The values of the key's type that are worth a try, among them the table's own numbers."""
    numbers = dict.fromkeys(str(value) for _, value in leaves(table) if re.fullmatch(r"\d{1,9}", str(value)))
    for target in find_targets(cls, path, table):
        yield from target.shape.choices
        for guess in dict.fromkeys((*_GUESSES, *map(int, list(numbers)[:_MOST_TRIES]))):
            with contextlib.suppress(ValueError):
                if type(guess) is not bool or bool in target.shape.scalars:
                    target.shape.convert(guess)
                    yield guess


def _differences(one: Any, other: Any, path: KeyPath) -> Iterator[KeyPath]:
    if type(one) is type(other) and (is_model(one) or isinstance(one, dict)):
        ours, theirs = (values_of(value) if is_model(value) else value for value in (one, other))
        for name in ours.keys() | theirs.keys():
            yield from _differences(ours.get(name), theirs.get(name), (*path, name))
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other) and any(map(is_model, one)):
        for index, pair in enumerate(zip(one, other, strict=True)):
            yield from _differences(*pair, (*path, index))
    elif one != other:
        yield path
