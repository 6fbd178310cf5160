"""Takes type annotations apart."""

import dataclasses
import types
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints


def alternatives(annotation: Any) -> list[Any]:
    """The members of a union, or else the one type, without `Annotated`."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return alternatives(arguments[0])
    if origin in (Union, types.UnionType):
        return [kind for argument in arguments for kind in alternatives(argument)]
    return [annotation]


def parts_of(annotation: Any) -> Iterator[Any]:
    """Each type and each item of metadata in `annotation`, at any depth."""
    yield get_origin(annotation) or annotation
    for inner in get_args(annotation):
        yield from parts_of(inner)
    if not isinstance(annotation, type) and isinstance(metadata := getattr(annotation, "metadata", None), list):
        yield from metadata  # That of a `Field(...)`.


def dataclass_keys(annotation: Any, path: tuple[Any, ...]) -> list[str]:
    """The keys of the dataclass that stands at `path` in a value of this type."""
    for kind in parts_of(annotation):
        if isinstance(kind, type) and dataclasses.is_dataclass(kind):
            names = [field.name for field in dataclasses.fields(kind) if field.init]
            step = next((index for index, part in enumerate(path) if part in names), None)
            if step is None:
                return names
            try:
                return dataclass_keys(get_type_hints(kind)[path[step]], path[step + 1 :])
            except NameError:  # Its types are quoted, and local to a function.
                return []
    return []


def without_metadata(annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return without_metadata(arguments[0])
    if origin is Literal or Annotated not in parts_of(annotation):
        return annotation
    generic: Any = Union if origin is types.UnionType else origin
    return generic[tuple(map(without_metadata, arguments))]
