"""How a later layer lands on an earlier one: tables merge key by key, and anything else replaces."""

import copy
from collections.abc import Callable
from typing import Any

from prime_configs.core.diagnostics import ConfigError
from prime_configs.core.display import shown_key
from prime_configs.core.paths import ABSENT, KeyPath, child
from prime_configs.loading.layers import Layer


def merge(earlier: Any, later: Any) -> Any:
    """The two merged. Neither is changed, but the result may share parts with both."""
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    merged = _fresh(earlier) if type(later) is dict else _like(later, earlier)
    for key, value in later.items():
        merged[key] = merge(merged[key], value) if key in merged else value
    return merged


def apply(
    table: dict[str, Any],
    layer: Layer,
    default_list: Callable[[KeyPath], list[Any]] = lambda path: [],
    combine: Callable[[Any, Any], Any] = merge,
) -> dict[str, Any]:
    """`table` with the layer merged in at its key. An index into an unwritten list starts from `default_list`."""

    def onto(holder: Any, depth: int) -> Any:
        if depth == len(layer.at):
            return combine(holder, layer.value)
        part = layer.at[depth]
        if isinstance(part, str):
            holder = _fresh(holder) if isinstance(holder, dict) else {}
        else:
            holder = list(holder if isinstance(holder, list) else default_list(layer.at[:depth]))
            if part > len(holder):
                message = f"{shown_key(layer.at[:depth])} has no entry {part}"
                hint = f"entries count from 0, and {len(holder)} adds one"
                raise ConfigError.of("bad-flag", message, path=shown_key(layer.at), origin=layer.origin, hint=hint)
            if part == len(holder):
                holder.append(ABSENT)
        holder[part] = onto(child(holder, part), depth + 1)
        return holder

    merged: dict[str, Any] = onto(table, 0)
    return merged


def _fresh(table: dict[Any, Any]) -> dict[Any, Any]:
    return copy.copy(table)  # Not dict(): a Variant keeps its class.


def _like(model: dict[Any, Any], content: dict[Any, Any]) -> dict[Any, Any]:
    table = _fresh(model)
    table.clear()
    table.update(content)
    return table
