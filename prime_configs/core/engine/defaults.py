"""Fills in a partly written table from its key's default."""

from __future__ import annotations

from typing import Any

from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import Record, snapshot
from prime_configs.core.pydantic_compat import declared_fields
from prime_configs.core.schema.fields import Key, fields_of, variant_of
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.tables import Table, Variant, tracked


def complete(table: Table, shape: Shape, key: Key | None, path: KeyPath, record: Record) -> type[Section] | None:
    """Add the tag and the values that the key's default gives, and return the class that the table stands for."""
    if shape.tag and shape.tag not in table and (aliases := shape.tag_aliases & table.keys()):
        table.place(shape.tag, *table.take(min(aliases)))
    if shape.tag and shape.tag not in table and (tag := _implied_tag(table, shape.tag, key)) is not None:
        table.place(shape.tag, tag, None)
    cls = variant_of(shape, table)
    if cls is None:
        return None
    cls = _most_specific(cls, table.cls, shape)
    if key is None or not key.fills_tables or not isinstance(default := key.default_input(), Variant):
        return cls
    if shape.tag and table[shape.tag] not in (default.get(shape.tag), key.implied_tag):
        return cls
    _add_defaults(table, default, path, record)
    return _most_specific(cls, default.cls, shape)


def _implied_tag(table: Table, tag: str, key: Key | None) -> Any:
    field = table.cls and declared_fields(table.cls).get(tag)
    if field and not field.is_required():
        return field.default
    return key and key.implied_tag


def _most_specific(cls: type[Section], other: type[Section] | None, shape: Shape) -> type[Section]:
    """The class to build: `other` if it is a subclass of `cls` and not another member of the union."""
    return other if other is not None and other not in shape.sections and issubclass(other, cls) else cls


def _add_defaults(table: Table, defaults: dict[str, Any], path: KeyPath, record: Record) -> None:
    is_object = table.cls is not None and table.source is not None
    for name, default in defaults.items():
        if name in table:
            if isinstance(table[name], Table) and isinstance(default, Variant):
                _add_defaults(table[name], default, (*path, name), record)
        elif not is_object:
            table.place(name, tracked(default, None), None)
        elif key := fields_of(table.cls).keys.get(name):
            # A config object is taken as it is. Saved as a table, it has to say where it departs from the default.
            record.implied[(*path, name)] = snapshot(key.default())
