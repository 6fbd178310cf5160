"""Finds what the schema expects at a dotted key, through aliases, lists and every variant."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from prime_configs.core.paths import ABSENT, KeyPath, child, is_index, starts_with, underscored
from prime_configs.core.schema.fields import Key, fields_of, variant_of
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape

OPEN = Shape(Any)
"""The shape of a key that the user named, and that may hold anything."""


class Target(NamedTuple):
    """What the schema has at a path. In a tagged union, each variant has its own."""

    path: KeyPath
    """As typed, with indices as integers, and dashes in declared keys as underscores."""
    shape: Shape
    trail: tuple[Key, ...] = ()
    """The declared keys on the way, by their own names."""
    undeclared: int = 0
    """How many of the last parts are the user's own: keys of open tables, or indices."""


def find_targets(cls: type[Section] | None, parts: Sequence[str | int], data: Any = ABSENT) -> list[Target]:
    """The target at `parts` in each variant that has one. If `data` gives a union's tag, only in that variant."""
    return _descend(Target((), _root_shape(cls)), tuple(parts), (), data)


def declared_at(cls: type[Section], pattern: KeyPath) -> list[Target]:
    """The targets that have this path under their own names, with `*` for an entry. An alias does not count."""
    names = [part for part in pattern if part != "*"]
    targets = find_targets(cls, [0 if part == "*" else part for part in pattern])
    return [target for target in targets if [key.name for key in target.trail] == names]


@functools.cache
def _root_shape(cls: type[Section] | None) -> Shape:
    return OPEN if cls is None else Shape(cls)


def _descend(here: Target, typed: KeyPath, implied: KeyPath, data: Any) -> list[Target]:
    """The targets at `typed` below `here`. `implied` has the keys that an alias stands for, which are walked first."""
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


def _possible_sections(here: Target, data: Any) -> list[type[Section]]:
    implied_tag = here.trail[-1].implied_tag if here.trail and not here.undeclared else None
    chosen = variant_of(here.shape, data, implied_tag) if isinstance(data, dict) else None
    return [chosen] if chosen else here.shape.sections


def _descend_section(here: Target, cls: type[Section], typed: KeyPath, implied: KeyPath, data: Any) -> list[Target]:
    fields, path, written = fields_of(cls), here.path, typed
    for move in fields.moves:
        if starts_with(implied + underscored(typed[: len(move.old)]), move.old):
            taken = max(len(move.old) - len(implied), 0)
            path += underscored(typed[:taken])
            typed, implied = typed[taken:], move.new + implied[len(move.old) :]
    name = str(implied[0] if implied else underscored(typed[:1])[0])
    key = fields.keys.get(name) or fields.keys.get(name.replace("_", "-"))  # A mirror's key may have dashes.
    if key is None:
        return _step_into_open(here, str(written[0]), OPEN, written, data) if fields.extra == "allow" else []
    step = Target(path if implied else (*path, key.name), key.shape, (*here.trail, key))
    return _descend(step, typed if implied else typed[1:], implied[1:], child(data, key.name))


def _step_into_open(here: Target, part: str | int, shape: Shape, typed: KeyPath, data: Any) -> list[Target]:
    step = Target((*here.path, part), OPEN if shape.is_any else shape, here.trail, here.undeclared + 1)
    return _descend(step, typed[1:], (), child(data, part))
