"""What a key can hold, read once from its type annotation."""

from __future__ import annotations

import dataclasses
import functools
import sys
import types
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeGuard, Union, get_args, get_origin

from annotated_types import Ge, Gt, Le, Lt, MaxLen, MinLen
from pydantic import AllowInfNan
from pydantic.fields import FieldInfo

from prime_configs.core.pydantic_compat import converter, declared_fields
from prime_configs.core.schema.annotations import parts_of
from prime_configs.core.schema.quoted_types import unquoted
from prime_configs.core.schema.section import Section

_BOUNDS = ("ge", "gt", "le", "lt", "min_length", "max_length", "allow_inf_nan")
_SCALARS = (bool, int, float, str, Path)
_LIKE_LISTS = (tuple, set, frozenset, Sequence)


class TagRequired:
    """In `Annotated[...]`: a written table must give its tag, although the key has a default."""


class NotFilledIn:
    """In `Annotated[...]`: a written table takes the place of the key's default, and gets none of its values."""


def is_section(kind: object) -> TypeGuard[type[Section]]:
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
        self.sections: list[type[Section]] = []
        self.item: Shape | None = None
        """What a list holds."""
        self.entry: Shape | None = None
        """What an open table holds."""
        self.has_any_keys = False
        """The open table is a bare `dict`, whose keys need not be text."""
        self.opaque = False
        """Some alternative is `Any`, or a type that only pydantic can look into."""
        self.secret = False
        self.custom = False
        """It has validators or constraints other than bounds, or a type that depends on its section's options."""
        self.bounds: dict[str, Any] = {}
        self.bounds_clash = False
        """A bound is given twice."""
        self.tag: str | None = None
        self.tag_required = False
        self.filled_in = True

        self.annotation, self._metadata = annotation, tuple(metadata)
        self.is_any = annotation is Any and not self._metadata
        self._read_tag(tag)
        self._read_metadata(self._metadata)
        self._read(annotation)
        if len(self.sections) > 1 and self.tag is None:
            self.sections, self.opaque = [], True
        if self.opaque and (tag is not None or self.tag is not None):  # Only pydantic can tell these variants apart.
            self.sections, self.custom = [], True

        # The engine's own conversion may be followed by pydantic's, which would turn "1", now 1.0, into the choice 1.
        self.custom |= float in self.scalars and any(type(choice) is int for choice in self.choices)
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
            self.entry, self.has_any_keys = Shape(arguments[1] if arguments else Any), not arguments
        else:
            self.opaque = True
            self.custom |= any(_takes_options(part) or _is_strict(part) for part in parts_of(annotation))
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
                bounds = {name: bound for name in _BOUNDS if (bound := getattr(item, name, None)) is not None}
                self.bounds_clash |= not self.bounds.keys().isdisjoint(bounds)
                self.bounds |= bounds
                self.custom |= not isinstance(item, (Ge, Gt, Le, Lt, MinLen, MaxLen, AllowInfNan))

    def _read_tag(self, discriminator: Any) -> None:
        tag = getattr(discriminator, "discriminator", discriminator)
        if isinstance(tag, str):
            self.opaque |= self.tag not in (None, tag)  # A tagged union within another.
            self.tag = tag

    @functools.cached_property
    def variants(self) -> dict[Any, type[Section]]:
        """A tagged union's classes, by the value of their tag."""
        if self.tag is None:
            return {}
        return {name: cls for cls in self.sections for name in tags_of(cls, self.tag)}

    @functools.cached_property
    def tag_aliases(self) -> set[str]:
        """The other names that the variants have for their tag."""
        fields = (declared_fields(cls).get(self.tag or "") for cls in self.sections)
        return {field.validation_alias for field in fields if field and isinstance(field.validation_alias, str)}

    def stand_in(self, cls: type[Section]) -> type[Section]:
        """`cls`, or the subclass of it that an extended schema has in its place."""
        if issubclass(cls, tuple(self.sections)):
            return cls
        heirs = (section for section in self.sections if issubclass(section, cls))
        return next((heir for heir in heirs if not self.tag or tags_of(heir, self.tag) == tags_of(cls, self.tag)), cls)

    @functools.cached_property
    def convert(self) -> Callable[..., Any]:
        """Validates a value as pydantic would for a field of this type, raising its ValidationError."""
        return converter(self) or self.adapter.validate_python

    @functools.cached_property
    def adapter(self) -> Any:
        """pydantic's `TypeAdapter` for this type."""
        from pydantic import PydanticSchemaGenerationError, TypeAdapter

        try:
            return TypeAdapter(self._annotated)
        except PydanticSchemaGenerationError:
            return TypeAdapter(self._annotated, config={"arbitrary_types_allowed": True})

    @functools.cached_property
    def is_strict(self) -> bool:
        return self.custom and any(map(_is_strict, parts_of(self._annotated)))

    @functools.cached_property
    def validates_input(self) -> bool:
        """Whether a validator in its metadata sees the value before it has its type."""
        from pydantic import BeforeValidator, PlainValidator, WrapValidator

        kinds = (BeforeValidator, PlainValidator, WrapValidator)
        return self.custom and any(isinstance(part, kinds) for part in parts_of(self._annotated))

    @functools.cached_property
    def catches_errors(self) -> bool:
        """Whether its metadata may handle the errors of a value."""
        from pydantic import OnErrorOmit, WrapValidator

        omit = get_args(OnErrorOmit)[1]
        return self.custom and any(
            part is omit or isinstance(part, WrapValidator) for part in parts_of(self._annotated)
        )

    @property
    def _annotated(self) -> Any:
        return Annotated[(self.annotation, *self._metadata)] if self._metadata else self.annotation


def _takes_options(kind: Any) -> bool:
    """A dataclass or a TypedDict takes options such as `extra="forbid"` from the model that holds it."""
    return isinstance(kind, type) and (dataclasses.is_dataclass(kind) or hasattr(kind, "__required_keys__"))


def _is_strict(part: Any) -> bool:
    if isinstance(part, type):
        return bool(getattr(part, "model_config", {}).get("strict")) and not is_section(part)
    return getattr(part, "strict", None) is True


def tags_of(cls: type[Section], tag: str) -> tuple[Any, ...]:
    """The values that a variant's key `tag` can have; none if that is not a Literal."""
    field = declared_fields(cls).get(tag)
    return get_args(field.annotation) if field and get_origin(field.annotation) is Literal else ()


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
