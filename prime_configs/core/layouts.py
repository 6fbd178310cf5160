"""What a section class declares, gathered once: its keys, shorthands and rules."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import AliasPath
from pydantic.fields import FieldInfo

from prime_configs.core.paths import SCALARS, KeyPath
from prime_configs.core.records import snapshot
from prime_configs.core.relations import Follows
from prime_configs.core.shapes import Shape, is_section, shape_of, tags_of
from prime_configs.core.shorthands import Moved, Shorthand
from prime_configs.core.validators import ModelValidators

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig
    from prime_configs.core.rules import Rule

# Options of `model_config` that leave the validation of a value as it is.
_HARMLESS_OPTIONS = frozenset(
    {"alias_generator", "defer_build", "extra", "frozen", "json_schema_extra", "protected_namespaces", "title"}
    | {"populate_by_name", "serialize_by_alias", "use_attribute_docstrings", "validate_by_alias", "validate_by_name"}
)
_IMMUTABLE = SCALARS | {type(Path())}


class Key:
    """One declared key of a section."""

    def __init__(self, name: str, field: FieldInfo, owner: type) -> None:
        self.name = name
        self.field = field
        self.shape = shape_of(field, owner)
        self.required = field.is_required()
        factory = field.default_factory
        self._has_function = factory is not None and not isinstance(factory, type)
        self.may_vary = self._has_function and not hasattr(factory, "cache_info")
        """Its default comes from a function, and that is not wrapped in `functools.cache`."""
        default = field.default
        items = default.values() if type(default) is dict else default if type(default) is list else [object()]
        self._default_is_flat = all(type(item) in SCALARS for item in items)
        self.needs_other_keys = self._has_function and bool(field.default_factory_takes_validated_data)

    def default(self) -> Any:
        """A fresh default value; None if it is made from the section's other keys."""
        factory: Any = self.field.default_factory
        if factory is None:
            return self.field.default.copy() if self._default_is_flat else self.field.get_default()
        return None if self.needs_other_keys else factory()

    def default_input(self) -> Any:
        """The default of a key that holds sections, as the tables that a config builds its own from."""
        return snapshot(self.default()) if self.may_vary else self._constant_input

    @functools.cached_property
    def _constant_input(self) -> Any:
        return snapshot(self.default())

    @functools.cached_property
    def default_class(self) -> type[BaseConfig] | None:
        """The class of the section that this key holds when it is not written, if that is declared."""
        candidates = (self.field.default_factory, type(self.field.default)) if self.shape.sections else ()
        return next((self.shape.stand_in(candidate) for candidate in candidates if is_section(candidate)), None)

    @property
    def default_is_incomplete(self) -> bool:
        """Whether its factory is a section that has required keys, and so cannot be called."""
        factory = self.field.default_factory
        return is_section(factory) and any(key.required for key in layout_of(factory).keys.values())

    @functools.cached_property
    def fills_tables(self) -> bool:
        """Whether its default may have values for a table that leaves them out."""
        return self.shape.filled_in and (self._has_function or is_section(type(self.field.default)))

    @functools.cached_property
    def implied_tag(self) -> Any:
        """The tag of a written table that gives none; None if it has to give one."""
        if self.shape.tag_required:
            return None
        cls = self.default_class or (type(self.default()) if self._has_function and self.shape.tag else None)
        return next(iter(tags_of(cls, self.shape.tag)), None) if self.shape.tag and is_section(cls) else None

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
        self.keys = {name: Key(name, field, cls) for name, field in cls.__pydantic_fields__.items()}
        self.nested = [key for key in self.keys.values() if key.shape.nested]
        self.nested_names = [key.name for key in self.nested]
        self.validators = ModelValidators(cls)
        self.left_to_pydantic = frozenset(self._keys_needing_pydantic())
        self.needs_model_schema = bool(self.left_to_pydantic) or self._has_pydantic_hooks()
        own = [key for key in self.keys.values() if key.name not in self.left_to_pydantic]
        self.constants = {key.name: key.field.default for key in own}
        """The other keys in order, with their defaults. Only the values that are not `varying` can be used."""
        self.varying = [key for key in own if key.field.default_factory or type(key.field.default) not in _IMMUTABLE]
        self.reads_none = cls.__options__.reads_none
        self.extra = cls.model_config.get("extra")

        self.shorthands: list[Shorthand] = [*self._inherited("__shorthands__"), *self._aliases()]
        self.is_plain = not (self.needs_model_schema or self.validators.read_input or self.validators.after)
        """It has no pydantic validators or hooks."""
        self.declared_rules = self._inherited("__rules__")
        self.rules: list[Rule] = [rule for rule in self.declared_rules if not isinstance(rule, Follows)]

    @property
    def moves(self) -> list[Moved]:
        """The other spellings that this section accepts."""
        return [shorthand for shorthand in self.shorthands if isinstance(shorthand, Moved)]

    def _inherited(self, name: str) -> list[Any]:
        return list(dict.fromkeys(item for base in reversed(self.cls.__mro__) for item in vars(base).get(name, ())))

    def _aliases(self) -> Iterator[Moved]:
        for name, key in self.keys.items():
            for spelling in _spellings(key):
                if isinstance(spelling, str) and spelling != name:
                    yield Moved((spelling,), name, deprecated=False, both="layer")

    def _keys_needing_pydantic(self) -> Iterator[str]:
        """The keys that depend on pydantic features which only the class's whole model schema applies."""
        hooks = self.cls.__pydantic_decorators__
        validators: list[Any] = [*hooks.field_validators.values(), *hooks.validators.values()]
        validated = {name for validator in validators for name in validator.info.fields}
        has_options = bool(self.cls.model_config.keys() - _HARMLESS_OPTIONS)
        for name, key in self.keys.items():
            heads = [str(spelling.path[0]) for spelling in _spellings(key) if isinstance(spelling, AliasPath)]
            is_custom = key.shape.custom or key.field.validate_default or key.needs_other_keys
            if heads or is_custom or name in validated or "*" in validated or (has_options and not key.shape.nested):
                yield from (name, *heads)

    def _has_pydantic_hooks(self) -> bool:
        cls = self.cls
        return bool(
            cls.__pydantic_decorators__.root_validators
            or cls.__pydantic_post_init__
            or "__pydantic_extra__" in cls.__annotations__
        )


def _spellings(key: Key) -> list[Any]:
    alias = key.field.validation_alias
    return [] if alias is None else getattr(alias, "choices", [alias])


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
