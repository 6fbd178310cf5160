"""Puts a section of one's own into someone else's schema, by subclassing each section on the way to it."""

from __future__ import annotations

import copyreg
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import listed
from prime_configs.core.paths import KeyPath, as_path, dotted
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.follows import keys_at
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape, is_section, tags_of

C = TypeVar("C", bound=BaseConfig)
SectionClass = type[Section]


def extend(cls: type[C], sections: Mapping[str, type[BaseConfig]]) -> type[C]:
    """A subclass of `cls` that has each of `sections` at its dotted key. No existing class is changed.

    A section takes the place of the class that it derives from. In a tagged union, one with a new tag joins the
    others. `*` stands for the entries of a list or table, as in `"envs.*.reward"`.
    """
    for key, section in sections.items():
        if not (is_section(cls) and is_section(section)):
            raise TypeError(f"extend takes subclasses of BaseConfig, not {section if is_section(cls) else cls!r}")
        path = as_path(key)
        if not path or any(isinstance(part, int) for part in path):
            raise TypeError(f"{key!r} is not a key of a schema; for the entries of a list, write *")
        keys = keys_at(cls, path[:-1] if path[-1] == "*" else path)
        extended: Any = _extended(cls, path, section)
        present = [found for declared in keys for found in _sections_in(declared.shape)]
        if extended is cls and section not in present:
            wanted = listed(dict.fromkeys(found.__name__ for found in present))
            reason = f"it has to be a subclass of {wanted}" if present else "that key holds no section"
            if any(declared.shape.tag for declared in keys):
                reason += ", or have a new tag as a Literal"
            raise TypeError(f"{section.__name__} cannot stand at {dotted(path)}: {reason}")
        cls = extended
    return cls


class _Extended(type(BaseModel)):  # type: ignore[misc]
    """The type of the classes made here. They cannot be imported, so pickle has to make them again."""


def _pickled(cls: Any) -> Any:
    return (_extended, vars(cls)["__recipe__"]) if "__recipe__" in vars(cls) else cls.__qualname__


copyreg.pickle(_Extended, _pickled)

_made: dict[tuple[SectionClass, KeyPath, SectionClass], SectionClass] = {}


def _extended(cls: SectionClass, path: KeyPath, section: SectionClass) -> SectionClass:
    """The subclass with `section` at `path`, or `cls` if it does not fit. It is cached, as `==` compares classes."""
    recipe = (cls, path, section)
    name, *rest = (part for part in path if part != "*")
    key = fields_of(cls).keys.get(str(name))
    if key is None or recipe in _made:
        return _made.get(recipe, cls)

    def replace(old: SectionClass) -> list[SectionClass]:
        return [_extended(old, tuple(rest), section)] if rest else _mounted(old, section, key.shape)

    if all(replace(old) == [old] for old in _sections_in(key.shape)):
        return cls
    namespace = {
        "__module__": cls.__module__,
        "__qualname__": cls.__qualname__,
        "__doc__": cls.__doc__,
        "__recipe__": recipe,
        "__annotations__": {name: _rewritten(key.field.annotation, replace)},
        name: key.field,
    }
    return _made.setdefault(recipe, _Extended(cls.__name__, (cls,), namespace))


def _mounted(old: SectionClass, section: SectionClass, shape: Shape) -> list[SectionClass]:
    """The classes that replace `old` in its key's type: `section`, both, or `old` alone."""
    while not shape.sections and (inner := shape.item or shape.entry):
        shape = inner
    if shape.tag is None:
        return [section if issubclass(section, old) else old]
    tags = tags_of(section, shape.tag)
    if tags and shape.variants.keys().isdisjoint(tags):
        return [old, section] if old is shape.sections[-1] else [old]
    return [section if issubclass(section, old) and tags == tags_of(old, shape.tag) else old]


def _sections_in(shape: Shape) -> Iterator[SectionClass]:
    yield from shape.sections
    for inner in filter(None, (shape.item, shape.entry)):
        yield from _sections_in(inner)


def _rewritten(annotation: Any, replace: Callable[[SectionClass], list[SectionClass]]) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if is_section(annotation):
        return Union[tuple(replace(annotation))]  # noqa: UP007
    if origin is Annotated:
        return Annotated[(_rewritten(arguments[0], replace), *arguments[1:])]
    if origin in (Union, types.UnionType, list, dict):
        generic: Any = Union if origin is types.UnionType else origin
        return generic[tuple(_rewritten(argument, replace) for argument in arguments)]
    return annotation
