"""`from_attributes`: reads any object as the table of a section."""

from typing import Any

from prime_configs.core.paths import SCALARS
from prime_configs.core.provenance import DEEPEST_NESTING
from prime_configs.core.schema.fields import fields_of, variant_of
from prime_configs.core.schema.shapes import Shape


def attributes_as_table(shape: Shape, value: Any, depth: int = 0) -> Any:
    """`value`, with a table in the place of each other object that stands where `shape` has a section."""
    if (
        not shape.nested
        or type(value) in SCALARS
        or isinstance(value, tuple(shape.sections))
        or depth > DEEPEST_NESTING
    ):
        return value
    if isinstance(value, (list, tuple)):
        return [attributes_as_table(shape.item, item, depth + 1) for item in value] if shape.item else value
    if not shape.sections:
        if not (shape.entry and isinstance(value, dict)):
            return value
        return {key: attributes_as_table(shape.entry, inner, depth + 1) for key, inner in value.items()}

    tag = getattr(value, shape.tag, None) if shape.tag and not isinstance(value, dict) else None
    cls = variant_of(shape, value, tag)
    if cls is None:
        return value
    table = dict(value) if isinstance(value, dict) else {}
    for key in fields_of(cls).keys.values():
        for word in (*key.aliases, key.name):
            if word in table if isinstance(value, dict) else hasattr(value, word):
                table[word] = attributes_as_table(
                    key.shape, table[word] if word in table else getattr(value, word), depth + 1
                )
                break
    return table
