"""What a section class declares, gathered once: its keys, shorthands and rules."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pydantic.fields import FieldInfo

from prime_configs.core.paths import KeyPath
from prime_configs.core.records import snapshot
from prime_configs.core.relations import Follows
from prime_configs.core.shapes import Shape, is_section, shape_of
from prime_configs.core.shorthands import Moved, Shorthand

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig
    from prime_configs.core.rules import Rule

# Options of `model_config` that leave the validation of a value as it is.
_HARMLESS_OPTIONS = frozenset(
    {"defer_build", "extra", "frozen", "populate_by_name", "title", "validate_by_alias", "validate_by_name"}
)
_IMMUTABLE = (type(None), bool, int, float, str)


class Key:
    """One declared key of a section."""

    def __init__(self, name: str, field: FieldInfo) -> None:
        self.name = name
        self.field = field
        self.shape = shape_of(field)
        self.required = field.is_required()

    def default(self) -> Any:
        """A fresh default value."""
        return self.field.get_default(call_default_factory=True, validated_data={})

    @functools.cached_property
    def default_input(self) -> Any:
        """The default of a key that holds sections, as the tables that each config builds its own from."""
        return snapshot(self.default())

    @functools.cached_property
    def default_class(self) -> type[BaseConfig] | None:
        """The class of the section that this key holds when it is not written."""
        candidates = (self.field.default_factory, type(self.field.default))
        return next((candidate for candidate in candidates if is_section(candidate)), None)

    @functools.cached_property
    def implied_tag(self) -> Any:
        """The tag of a written table that gives none; None if it has to give one."""
        if self.shape.tag_required:
            return None
        return next((tag for tag, cls in self.shape.variants.items() if cls is self.default_class), None)

    def variant(self, table: Any) -> type[BaseConfig] | None:
        """The class that a table written for this key stands for, if that can be told."""
        return variant_of(self.shape, table, self.implied_tag)


def variant_of(shape: Shape, table: Any, implied_tag: Any = None) -> type[BaseConfig] | None:
    if shape.tag is None:
        return shape.sections[0] if shape.sections else None
    tag = table.get(shape.tag, implied_tag) if isinstance(table, dict) else implied_tag
    return shape.variants.get(tag) if isinstance(tag, (str, int)) else None


class Layout:
    def __init__(self, cls: type[BaseConfig]) -> None:
        if not cls.__pydantic_fields_complete__:
            cls.model_rebuild()
        self.cls = cls
        self.keys = {name: Key(name, field) for name, field in cls.__pydantic_fields__.items()}
        self.nested = [key for key in self.keys.values() if key.shape.nested]
        self.constants = {name: key.field.default for name, key in self.keys.items()}
        """Every key in order, with its default. Only the values that are not `varying` can be used."""
        self.varying = [
            key for key in self.keys.values() if key.field.default_factory or type(key.field.default) not in _IMMUTABLE
        ]
        self.extra = cls.model_config.get("extra")

        self.shorthands: list[Shorthand] = [*self._inherited("__shorthands__"), *self._aliases()]
        rules = self._inherited("__rules__")
        self.follows = [rule for rule in rules if isinstance(rule, Follows)]
        self.rules: list[Rule] = [rule for rule in rules if not isinstance(rule, Follows)]
        self.needs_model_schema = self._customises_validation()

    @property
    def moves(self) -> list[Moved]:
        """The other spellings that this section accepts."""
        return [shorthand for shorthand in self.shorthands if isinstance(shorthand, Moved)]

    def _inherited(self, name: str) -> list[Any]:
        return list(dict.fromkeys(item for base in reversed(self.cls.__mro__) for item in vars(base).get(name, ())))

    def _aliases(self) -> Iterator[Moved]:
        for name, key in self.keys.items():
            alias = key.field.validation_alias
            for spelling in getattr(alias, "choices", [alias]):
                if isinstance(spelling, str) and spelling != name:
                    yield Moved((spelling,), name, deprecated=False)

    def _customises_validation(self) -> bool:
        """Whether the class uses pydantic features that only its whole model schema applies."""
        hooks = self.cls.__pydantic_decorators__
        return bool(
            hooks.field_validators
            or hooks.validators
            or hooks.root_validators
            or len(hooks.model_validators) > 1
            or self.cls.__pydantic_post_init__
            or "__pydantic_extra__" in self.cls.__annotations__
            or self.cls.model_config.keys() - _HARMLESS_OPTIONS
            or any(
                key.shape.custom
                or key.field.validate_default
                or key.field.default_factory_takes_validated_data
                or not isinstance(key.field.validation_alias, str | None)
                for key in self.keys.values()
            )
        )


@functools.cache
def layout_of(cls: type[BaseConfig]) -> Layout:
    return Layout(cls)


def walk_keys(
    cls: type[BaseConfig], path: KeyPath = (), above: tuple[type[BaseConfig], ...] = ()
) -> Iterator[tuple[KeyPath, Key, tuple[type[BaseConfig], ...]]]:
    """Each key below `cls`, in every variant, with its path (`*` for an entry) and the classes down to its own."""
    classes = (*above, cls)
    for name, key in layout_of(cls).keys.items():
        yield (*path, name), key, classes
        shape: Shape | None = key.shape
        inside: KeyPath = (*path, name)
        while shape is not None:
            for section in shape.sections:
                if section not in classes:
                    yield from walk_keys(section, inside, classes)
            shape, inside = shape.item or shape.entry, (*inside, "*")
