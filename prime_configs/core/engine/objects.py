"""Section objects in the input.

The engine works on tables, so an object comes to it as a table that remembers its `original`. The config gets a copy
that rules may edit, and has the original back at the end if they did not.
"""

import copy
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from prime_configs.core.paths import ABSENT, SCALARS, KeyPath, child, lookup
from prime_configs.core.provenance import Record, Trace, set_trace, snapshot, trace_of
from prime_configs.core.pydantic_compat import copy_private_attributes
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.sections import sections_of
from prime_configs.core.schema.shapes import is_section
from prime_configs.core.tables import Table


def original_of(table: Any) -> Section | None:
    """The object that `table` stands for, unless a later layer or a shorthand has changed the table."""
    original: Section | None = getattr(table, "original", None)
    if not isinstance(original, Section) or original.model_config.get("revalidate_instances") == "always":
        return None
    return original if snapshot(original) == table else None


def with_objects(value: Any, *, rebuild: bool = True) -> Any:
    """A copy of tracked data in ordinary dicts and lists, with each object in the place of its table.

    With `rebuild`, an object whose table has changed is made anew, which can raise ValidationError.
    """
    if isinstance(value, list):
        return [with_objects(item, rebuild=rebuild) for item in value]
    if not isinstance(value, dict):
        return value
    if (original := original_of(value)) is not None:
        return original
    entries = {key: with_objects(inner, rebuild=rebuild) for key, inner in value.items()}
    return value.cls.model_validate(entries) if rebuild and isinstance(value, Table) and value.cls else entries


def is_misplaced(table: Table, cls: type[Section], path: KeyPath) -> bool:
    """Whether an object of an unrelated class was passed for a `cls`. A base class fits, for the sake of `extend`."""
    fits = isinstance(table.original, cls) or issubclass(cls, type(table.original))
    return table.source == path and not fits and original_of(table) is not None


def has_hooks(section: Section) -> bool:
    """Whether it or a part of it has validators, private attributes or other pydantic hooks."""
    return not all(fields_of(type(part)).is_plain for _, part in sections_of(section))


def is_better_copied(original: Section) -> bool:
    """Whether building it again would run pydantic's hooks a second time, with no rule that needs a fresh start."""
    return has_hooks(original) and not any(fields_of(type(part)).declared_rules for _, part in sections_of(original))


def adopted(value: Any, record: Record, path: KeyPath) -> Any:
    """A deep copy of `value` whose sections belong to `record`, at `path`."""
    if type(value) in SCALARS:
        return value
    if type(value) is list:
        return [adopted(item, record, (*path, index)) for index, item in enumerate(value)]
    if type(value) is dict:
        return {key: adopted(inner, record, (*path, key)) for key, inner in value.items()}
    if not is_section(type(value)):
        return copy.deepcopy(value) if isinstance(value, (dict, list, set, BaseModel)) else value
    section, trace = BaseModel.__copy__(value), trace_of(value)
    for values in (section.__dict__, section.model_extra or {}):
        values.update(adopted(values, record, path))
    return set_trace(section, Trace(record, path, trace.table if trace else Table()))


def keep_private_attributes(old: Section, new: Section, *, is_same_input: bool) -> None:
    """Give `new` and its parts the private attributes of their counterparts in `old`.

    If the input differs, what `model_post_init` has just made of it stays.
    """
    for path, section in sections_of(old):
        if type(counterpart := lookup(new, path)) is type(section):
            copy_private_attributes(section, counterpart, only_unset=not is_same_input)


def restore_originals(root: Section, copies: Iterable[tuple[Section, Section]]) -> None:
    """Put each original in the place of its copy, if the two are still equal."""
    for section, original in copies:
        path = trace.path if (trace := trace_of(section)) else ()
        holder = lookup(root, path[:-1]) if path else ABSENT
        if path and child(holder, path[-1]) is section and section == original:
            values: Any = holder if isinstance(holder, (dict, list)) else holder.__dict__
            values[path[-1]] = original
