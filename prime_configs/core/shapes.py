"""What a key can hold, read once from its type annotation."""

from __future__ import annotations

import functools
import os
import sys
import types
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeGuard, Union, get_args, get_origin

from annotated_types import Ge, Gt, Le, Lt, MaxLen, MinLen
from pydantic import AllowInfNan
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError, SchemaValidator

from prime_configs.core.quoted_types import unquoted

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

_BOUNDS = ("ge", "gt", "le", "lt", "min_length", "max_length", "allow_inf_nan")
_SCALARS = (bool, int, float, str, Path)
_LIKE_LISTS = (tuple, set, frozenset, Sequence)


class TagRequired:
    """In `Annotated[...]`: a written table must give its tag, although the key has a default."""


class NotFilledIn:
    """In `Annotated[...]`: a written table takes the place of the key's default, and gets none of its values."""


def is_section(kind: object) -> TypeGuard[type[BaseConfig]]:
    return isinstance(kind, type) and hasattr(kind, "__shorthands__")


def require_schema(cls: object) -> None:
    if not is_section(cls):
        raise TypeError(f"a schema is a subclass of BaseConfig, such as schema_for() returns, not {cls!r:.80}")


def require_config(config: object) -> None:
    if not is_section(type(config)):
        raise TypeError(f"a config is an instance of BaseConfig, not {type(config).__name__}")


class Shape:
    """The alternatives in one annotation. `int | Literal["auto"] | None` has a scalar and a choice, and is nullable."""

    def __init__(self, annotation: Any, metadata: Iterable[Any] = (), tag: Any = None) -> None:
        self.nullable = False
        self.scalars: list[type] = []
        self.choices: list[Any] = []
        self.sections: list[type[BaseConfig]] = []
        self.item: Shape | None = None
        """What a list holds."""
        self.entry: Shape | None = None
        """What an open table holds."""
        self.opaque = False
        """Some alternative is `Any`, or a type that only pydantic can look into."""
        self.secret = False
        self.custom = False
        """It carries validators, or constraints other than bounds."""
        self.bounds: dict[str, Any] = {}
        self.tag: str | None = None
        self.tag_required = False
        self.filled_in = True

        self._annotation, self._metadata = annotation, tuple(metadata)
        self.is_any = annotation is Any and not self._metadata
        self._read_tag(tag)
        self._read_metadata(self._metadata)
        self._read(annotation)
        if len(self.sections) > 1 and self.tag is None:
            self.sections, self.opaque = [], True
        if self.opaque and (tag is not None or self.tag is not None):  # Only pydantic can tell these variants apart.
            self.sections, self.custom = [], True

        inner: list[Shape] = list(filter(None, (self.item, self.entry)))
        self.custom |= any(shape.custom for shape in inner)
        self.nested: bool = bool(self.sections) or any(shape.nested for shape in inner)
        """It may hold sections, at any depth."""

    def _read(self, annotation: Any) -> None:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if annotation is None or annotation is type(None):
            self.nullable = True
        elif origin is Annotated:
            self._read_metadata(arguments[1:])
            self._read(arguments[0])
        elif origin in (Union, types.UnionType):
            for alternative in arguments:
                self._read(alternative)
        elif origin is Literal:
            self.choices += arguments
        elif annotation in _SCALARS:
            self.scalars.append(annotation)
        elif is_section(annotation):
            self.sections.append(annotation)
        elif list in (origin, annotation) and self.item is None:
            self.item = Shape(arguments[0] if arguments else Any)
        elif annotation is dict or (origin is dict and arguments[0] is str and self.entry is None):
            self.entry = Shape(arguments[1] if arguments else Any)
        else:
            self.opaque = True
            self.secret |= hasattr(annotation, "get_secret_value")
            if (origin or annotation) in _LIKE_LISTS and self.item is None:
                item = Shape(Union[tuple(kind for kind in arguments if kind is not ...) or (Any,)])  # noqa: UP007
                self.item = None if item.nested else item

    def _read_metadata(self, metadata: Iterable[Any]) -> None:
        for item in metadata:
            if item is TagRequired:
                self.tag_required = True
            elif item is NotFilledIn:
                self.filled_in = False
            elif isinstance(item, FieldInfo):
                self._read_tag(item.discriminator)
                self._read_metadata(item.metadata)
            elif hasattr(item, "discriminator"):
                self._read_tag(item)
            else:
                self.bounds |= {name: bound for name in _BOUNDS if (bound := getattr(item, name, None)) is not None}
                self.custom |= not isinstance(item, (Ge, Gt, Le, Lt, MinLen, MaxLen, AllowInfNan))

    def _read_tag(self, discriminator: Any) -> None:
        tag = getattr(discriminator, "discriminator", discriminator)
        if isinstance(tag, str):
            self.tag = tag

    @functools.cached_property
    def variants(self) -> dict[Any, type[BaseConfig]]:
        """A tagged union's classes, by the value of their tag."""
        if self.tag is None:
            return {}
        return {name: cls for cls in self.sections for name in tags_of(cls, self.tag)}

    def stand_in(self, cls: type[BaseConfig]) -> type[BaseConfig]:
        """`cls`, or the subclass of it that an extended schema has in its place."""
        if issubclass(cls, tuple(self.sections)):
            return cls
        heirs = (section for section in self.sections if issubclass(section, cls))
        return next((heir for heir in heirs if not self.tag or tags_of(heir, self.tag) == tags_of(cls, self.tag)), cls)

    @functools.cached_property
    def convert(self) -> Callable[[Any], Any]:
        """Validates a value as pydantic would for a field of this type, raising its ValidationError."""
        if (schema := self._core_schema()) is not None:
            return SchemaValidator(schema).validate_python

        from pydantic import PydanticSchemaGenerationError, TypeAdapter

        annotation: Any = Annotated[(self._annotation, *self._metadata)] if self._metadata else self._annotation
        try:
            return TypeAdapter(annotation).validate_python
        except PydanticSchemaGenerationError:
            return TypeAdapter(annotation, config={"arbitrary_types_allowed": True}).validate_python

    def _core_schema(self) -> Any:
        """The schema of an everyday type. Asking pydantic for it would add a sixth to the start-up time."""
        if self.is_any:
            return {"type": "any"}
        if self.opaque or self.custom or self.nested:
            return None
        options: list[dict[str, Any]] = [
            {"type": "function-plain", "function": {"type": "no-info", "function": _as_path}}
            if scalar is Path
            else {"type": scalar.__name__}
            for scalar in self.scalars
        ]
        if self.item:
            options.append({"type": "list", "items_schema": self.item._core_schema()})
        if self.entry:
            options.append({"type": "dict", "keys_schema": {"type": "str"}, "values_schema": self.entry._core_schema()})
        if len(options) > 1 or any(None in option.values() for option in options):
            return None
        options = [option | self.bounds for option in options]
        if self.choices:
            options.append({"type": "literal", "expected": self.choices})
        if not options:
            return None
        schema = options[0] if len(options) == 1 else {"type": "union", "choices": options}
        return {"type": "nullable", "schema": schema} if self.nullable else schema


def tags_of(cls: type[BaseConfig], tag: str) -> tuple[Any, ...]:
    """The values that a variant's key `tag` can have; none if that is not a Literal."""
    field = cls.__pydantic_fields__.get(tag)
    return get_args(field.annotation) if field and get_origin(field.annotation) is Literal else ()


def _as_path(value: Any) -> Path:
    if isinstance(value, (str, os.PathLike)):
        return Path(value)
    raise PydanticCustomError("path_type", "Input is not a valid path")


def shape_of(field: FieldInfo, owner: type) -> Shape:
    """The field's shape, which fields of the same type share."""
    annotation: Any = field.annotation if sys.version_info >= (3, 11) else unquoted(field.annotation, owner)
    try:
        # Unions and literals are equal in any order, but their order shows in messages.
        return _shared_shape(annotation, get_args(annotation), tuple(field.metadata), field.discriminator)
    except TypeError:  # Something in the annotation is not hashable.
        return Shape(annotation, field.metadata, field.discriminator)


@functools.cache
def _shared_shape(annotation: Any, order: tuple[Any, ...], metadata: tuple[Any, ...], tag: Any) -> Shape:
    return Shape(annotation, metadata, tag)
