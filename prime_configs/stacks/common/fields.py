"""Holds a table against the fields of their dataclasses, which take a value of any type."""

import contextlib
import functools
import pkgutil
import types
from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from prime_configs.core.paths import KeyPath, lookup, starts_with
from prime_configs.foreign.answers import Refusal, fingerprint
from prime_configs.foreign.description import declared_fields, has_fields

_fields_of = functools.cache(declared_fields)


def declarations(
    cls: Any, table: Any, within: KeyPath = (), path: KeyPath = ()
) -> Iterator[tuple[KeyPath, type, FieldInfo | None]]:
    """Each key below `within` whose table has a class, with that class and the key's field, or None if it lacks one.

    A table's class is its `_target_`, or else the type of its field.
    """
    if not (isinstance(table, dict) and starts_with(path, within[: len(path)])):
        return
    cls = _target(str(table["_target_"])) if "_target_" in table else cls
    fields = _fields_of(cls) if has_fields(cls) else {}
    for key, value in table.items():
        field = fields.get(key)
        if fields and key != "_target_" and len(path) >= len(within):
            yield (*path, key), cls, field
        inner = next(filter(has_fields, _options(field.annotation)), None) if field else None
        yield from declarations(inner, value, within, (*path, key))


def type_refusals(cls: type, table: dict[str, Any], written: Collection[KeyPath]) -> Iterator[Refusal]:
    """A refusal for each written value that is no number, boolean or choice, where its field takes nothing else.

    Other annotations are too loose to go by: their own defaults put None in an `int`, and a list in a `str`.
    """
    for path, holder, field in declarations(cls, table):
        if field and path in written and (kind := _misfit(value := lookup(table, path), _options(field.annotation))):
            yield Refusal(kind, path, "it is of another type", fingerprint(value), holder=holder)


def _misfit(value: Any, options: list[Any]) -> str | None:
    """pydantic's name for what is wrong with a value, if anything is."""
    choices = [choice for option in options if get_origin(option) is Literal for choice in get_args(option)]
    others = {option for option in options if get_origin(option) is not Literal} - {type(None)}
    if value in (None, "???", *choices) or not others <= {int, float, bool} or not (others or choices):
        return None
    if not others:
        return "literal_error"
    is_number = isinstance(value, int) or (isinstance(value, float) and (float in others or value.is_integer()))
    return None if is_number else f"{min(option.__name__ for option in others)}_type"


def _options(annotation: Any) -> list[Any]:
    """The types that a union is made of."""
    if get_origin(annotation) is Annotated:
        return _options(get_args(annotation)[0])
    if get_origin(annotation) in (Union, types.UnionType):
        return [option for part in get_args(annotation) for option in _options(part)]
    return [annotation]


@functools.cache
def _target(name: str) -> Any:
    with contextlib.suppress(Exception):  # Their own code says so, if it ever builds that table.
        return pkgutil.resolve_name(name)
    return None
