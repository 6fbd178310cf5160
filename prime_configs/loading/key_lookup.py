"""Finds what the schema expects at a dotted key, through aliases, lists and every variant."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.layouts import Key, layout_of, variant_of
from prime_configs.core.paths import ABSENT, KeyPath, child, is_index, starts_with, underscored
from prime_configs.core.shapes import Shape

OPEN = Shape(Any)
"""The shape of a key that the user named, and that may hold anything."""


class Target(NamedTuple):
    """One thing that a path may lead to."""

    path: KeyPath
    """As typed, with indices as integers, and dashes in declared keys as underscores."""
    shape: Shape
    trail: tuple[Key, ...] = ()
    """The declared keys on the way, by their own names."""
    undeclared: int = 0
    """How many of the last parts are the user's own: keys of open tables, or indices."""


def find_targets(cls: type[BaseConfig] | None, parts: Sequence[str | int], data: Any = ABSENT) -> list[Target]:
    """What `parts` leads to in each variant that has it; in just one, where a tag in `data` settles that."""
    return _descend(Target((), _root_shape(cls)), tuple(parts), (), data)


@functools.cache
def _root_shape(cls: type[BaseConfig] | None) -> Shape:
    return OPEN if cls is None else Shape(cls)


def _descend(here: Target, typed: KeyPath, implied: KeyPath, data: Any) -> list[Target]:
    """`implied` is what an alias left to walk before the rest of `typed`; it is no part of the target's path."""
    rest = implied + typed
    if not rest:
        return [here]
    shape, found = here.shape, []
    for section in _possible_sections(here, data):
        found += _descend_section(here, section, typed, implied, data)
    part = rest[0]
    indexed = isinstance(part, int) or is_index(part)
    if indexed and (shape.item or (shape.opaque and isinstance(data, list))):
        found += _step_into_open(here, int(part), shape.item or OPEN, typed, data)
    elif shape.entry or shape.opaque:
        found += _step_into_open(here, str(part), shape.entry or OPEN, typed, data)
    return found


def _possible_sections(here: Target, data: Any) -> list[type[BaseConfig]]:
    implied_tag = here.trail[-1].implied_tag if here.trail and not here.undeclared else None
    chosen = variant_of(here.shape, data, implied_tag) if isinstance(data, dict) else None
    return [chosen] if chosen else here.shape.sections


def _descend_section(here: Target, cls: type[BaseConfig], typed: KeyPath, implied: KeyPath, data: Any) -> list[Target]:
    layout, path, written = layout_of(cls), here.path, typed
    for move in layout.moves:
        if starts_with(implied + underscored(typed[: len(move.old)]), move.old):
            taken = max(len(move.old) - len(implied), 0)
            path += underscored(typed[:taken])
            typed, implied = typed[taken:], move.new + implied[len(move.old) :]
    name = str(implied[0] if implied else underscored(typed[:1])[0])
    key = layout.keys.get(name)
    if key is None:
        return _step_into_open(here, str(written[0]), OPEN, written, data) if layout.extra == "allow" else []
    step = Target(path if implied else (*path, name), key.shape, (*here.trail, key))
    return _descend(step, typed if implied else typed[1:], implied[1:], child(data, name))


def _step_into_open(here: Target, part: str | int, shape: Shape, typed: KeyPath, data: Any) -> list[Target]:
    step = Target((*here.path, part), OPEN if shape.is_any else shape, here.trail, here.undeclared + 1)
    return _descend(step, typed[1:], (), child(data, part))
