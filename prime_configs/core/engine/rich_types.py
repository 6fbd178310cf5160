"""Prepares a key's input for pydantic, where plain data will not do: iterators, dataclasses and strict types."""

import contextlib
import dataclasses
import functools
from collections import deque
from collections.abc import Iterator, MappingView
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from prime_configs.core.call_options import CallOptions
from prime_configs.core.engine.objects import with_objects
from prime_configs.core.paths import SCALARS, KeyPath, child, leaves, lookup
from prime_configs.core.provenance import Record, snapshot
from prime_configs.core.schema.annotations import alternatives, without_metadata
from prime_configs.core.schema.fields import Key
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.tables import tracked

OTHER_SEQUENCES = (Iterator, MappingView, deque, set, frozenset, range)
"""What pydantic takes for a list, besides a list or a tuple."""


def python_value(record: Record, shape: Shape, raw: Any, path: KeyPath) -> Any:
    """The input for a key as ordinary dicts, lists and objects, ready to be validated."""
    if isinstance(raw, (dict, list)):
        return with_objects(raw)
    return as_list(record, raw, path) if shape.item and not shape.opaque and isinstance(raw, OTHER_SEQUENCES) else raw


def as_list(record: Record, items: Any, path: KeyPath) -> Any:
    """The items as a list. It replaces them in the record too, as an iterator can be read only once."""
    listed, origin = snapshot(list(items)), record.origin(path) or ()
    for root, key, value in ((record.table, path, tracked(listed, origin)), (record.given, origin, listed)):
        if key and child(holder := lookup(root, key[:-1]), key[-1]) is items:
            holder[key[-1]] = value
    return listed


def with_dataclass_default(value: Any, key: Key) -> Any:
    """A table for a dataclass, with the keys that it leaves out taken from the instance that is its key's default."""
    kinds = [kind for kind in alternatives(key.shape.annotation) if kind is not type(None)]
    if len(kinds) != 1 or not dataclasses.is_dataclass(kinds[0]):
        return value
    default = key.default()
    return _merged(value, default) if type(default) is kinds[0] else value


def _merged(value: Any, default: Any) -> Any:
    if type(value) is not dict or not dataclasses.is_dataclass(default):
        return value
    table = dict(value)
    for field in dataclasses.fields(default):
        inner = getattr(default, field.name, field.default)
        if field.name in table:
            table[field.name] = _merged(table[field.name], inner)
        elif field.init and inner is not field.default:
            table[field.name] = inner
    return table


def for_strict_key(shape: Shape, value: Any, options: CallOptions, extra: str | None) -> Any:
    """`value` as the Python object that a strict key demands, where the input had no way to be one.

    JSON, TOML and flags say a path or an enum as text, and the engine reads a tuple as a list. pydantic allows for that
    when it parses JSON itself, but the engine hands it Python objects. `extra` is the option of the key's section.
    """
    if options.mode != "python" and all(
        type(leaf) in SCALARS or type(leaf) in (list, dict) for _, leaf in leaves(value)
    ):
        with contextlib.suppress(ValidationError, ValueError):  # The key's own validation will say what is wrong.
            adapter, keywords = _bare_adapter(shape, extra), options._replace(strict=True).keywords(None)
            if options.mode == "string":
                return adapter.validate_strings({"value": value}, **keywords)["value"]
            return adapter.validate_json(to_json({"value": value}), **keywords)["value"]
    kinds = {getattr(kind, "__origin__", kind) for kind in alternatives(shape.annotation)}
    return tuple(value) if type(value) is list and tuple in kinds and list not in kinds else value


@functools.cache
def _bare_adapter(shape: Shape, extra: Any) -> TypeAdapter[Any]:
    """An adapter for the key's type without its validators. It is wrapped in a dict, as a dataclass takes no config."""
    kind = without_metadata(shape.annotation)
    return TypeAdapter(dict[str, kind], config={"extra": extra, "arbitrary_types_allowed": True})  # type: ignore[valid-type]
