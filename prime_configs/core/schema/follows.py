"""Collects a class's followed defaults, and checks that the keys which they name exist."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from prime_configs.core.errors.formatting import nearest
from prime_configs.core.paths import KeyPath, as_path, dotted
from prime_configs.core.relations import Follows, Names
from prime_configs.core.schema.fields import Key, fields_of
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape


@functools.cache
def follows_of(cls: type[Section]) -> list[Follows]:
    """The class's followed defaults; for one key, the last counts. Raises TypeError for one that can never apply."""
    by_key: list[Follows] = []
    declared = []
    for rule in fields_of(cls).declared_rules:
        if isinstance(rule, Names):
            among = tuple("*" if str(part).startswith("{") else part for part in as_path(rule.among))
            for path in (rule.key, among, *([(*among, "*", *as_path(rule.by))] if rule.by else [])):
                keys_at(cls, path)
        elif isinstance(rule, Follows):
            _check(cls, rule)
            parts = list(_key_by_key(cls, rule, ()))
            by_key += parts
            declared += [] if parts and keys_at(cls, rule.target)[0].default_input() is not None else [rule]
    return by_key + declared


def keys_at(cls: type[Section], path: KeyPath) -> list[Key]:
    """The declared key at `path` in each variant; none in an open table. Raises TypeError if nothing can be there."""
    shapes, keys = [Shape(cls)], []
    for depth, part in enumerate(path):
        all_fields = [fields_of(section) for shape in shapes for section in shape.sections]
        keys = [key for fields in all_fields for name, key in fields.keys.items() if part in (name, "*")]
        inner = [key.shape for key in keys] + [shape.entry for shape in shapes if shape.entry]
        if part == "*" or isinstance(part, int):
            inner += [shape.item for shape in shapes if shape.item]
        if not inner:
            if any(shape.opaque for shape in shapes) or any(fields.extra == "allow" for fields in all_fields):
                return []
            close = nearest(str(part), [name for fields in all_fields for name in fields.keys])
            advice = f"; did you mean {dotted((*path[:depth], close, *path[depth + 1 :]))}?" if close else ""
            raise TypeError(f"{cls.__name__} has no key {dotted(path)}{advice}")
        shapes = inner
    return keys


def _check(cls: type[Section], follows: Follows) -> None:
    targets, subject = keys_at(cls, follows.target), f"{cls.__name__}.{dotted(follows.target)}"
    if not targets or follows.target[-1] == "*":
        raise TypeError(f"{subject} cannot follow, as it is not a section's own key; set it with derive")
    if any(key.required for key in targets):
        raise TypeError(f"{subject} follows, so it needs a default to stand in until then")
    for source in follows.sources:
        if "*" in source:
            raise TypeError(f"{subject} can follow a whole list or table, but not {dotted(source)}")
        keys_at(cls, source)


def _key_by_key(cls: type[Section], follows: Follows, above: tuple[type[Section], ...]) -> Iterator[Follows]:
    """Splits a section's `Follows` into one for each key that both sections have and its default does not set."""
    if follows.compute or follows.when != "unwritten":
        return
    ends = [keys_at(cls, path) for path in (follows.target, follows.sources[0])]
    if not all(len(keys) == 1 and len(keys[0].shape.sections) == 1 for keys in ends):
        return
    (target,), (source,) = ends
    section = target.shape.sections[0]
    if section in above:
        return
    own = (target.fills_tables and target.default_input()) or ()
    for name, key in fields_of(section).keys.items():
        if name in fields_of(source.shape.sections[0]).keys and name not in own and not key.required:
            inner = Follows((*follows.target, name), (*follows.sources[0], name))
            yield from list(_key_by_key(cls, inner, (*above, section))) or [inner]
