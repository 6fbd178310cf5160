"""Finds the layers that later ones have replaced whole."""

from collections.abc import Sequence

from prime_configs.core.paths import KeyPath, leaves
from prime_configs.loading.layers import Layer
from prime_configs.loading.references.marks import is_missing


def still_in_effect(layers: Sequence[Layer]) -> list[Layer]:
    """Those of `layers` that have a value which no later one replaces."""
    kept: list[Layer] = []
    seen: set[KeyPath] = set()
    replaced: set[KeyPath] = set()
    for layer in reversed(layers):
        values = dict(leaves(layer.value, layer.at))
        unseen = values.keys() - seen
        if any(replaced.isdisjoint(path[:depth] for depth in range(len(path) + 1)) for path in unseen):
            kept.append(layer)
        seen |= {path for path, value in values.items() if not is_missing(value)}
        replaced |= {path for path, value in values.items() if not (isinstance(value, dict) or is_missing(value))}
    return kept[::-1]
