"""What a section class declares, gathered once: its keys, shorthands and rules."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

from pydantic import AliasPath
from pydantic.fields import FieldInfo

from prime_configs.core.call_options import CallOptions
from prime_configs.core.edits import IMMUTABLE
from prime_configs.core.paths import SCALARS, KeyPath
from prime_configs.core.provenance import snapshot
from prime_configs.core.pydantic_compat import (
    complete_fields,
    fields_with_validators,
    has_model_hooks,
    has_own_init,
    has_own_schema,
)
from prime_configs.core.relations import Follows
from prime_configs.core.rules import Rule
from prime_configs.core.schema.model_validators import ModelValidators
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape, is_section, shape_of, tags_of
from prime_configs.core.shorthands import Moved, Shorthand

# Options of `model_config` that leave the validation of a value as it is.
_HARMLESS_OPTIONS = frozenset(
    {"alias_generator", "defer_build", "extra", "frozen", "json_schema_extra", "protected_namespaces", "title"}
    | {"populate_by_name", "serialize_by_alias", "use_attribute_docstrings", "validate_by_alias", "validate_by_name"}
)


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
        """Whether its default may differ each time: it comes from a function without `functools.cache`."""
        default = field.default
        items = default.values() if type(default) is dict else default if type(default) is list else [object()]
        self._default_is_flat = all(type(item) in SCALARS for item in items)
        self.needs_other_keys = self._has_function and bool(field.default_factory_takes_validated_data)

    @property
    def aliases(self) -> list[str]:
        """The other names that pydantic reads it by."""
        return [word for word in _spellings(self) if isinstance(word, str) and word != self.name]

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
    def default_class(self) -> type[Section] | None:
        """The class of the section that this key holds when it is not written, if that is declared."""
        candidates = (self.field.default_factory, type(self.field.default)) if self.shape.sections else ()
        return next((self.shape.stand_in(candidate) for candidate in candidates if is_section(candidate)), None)

    @property
    def default_is_incomplete(self) -> bool:
        """Whether its factory is a section that has required keys, and so cannot be called."""
        factory = self.field.default_factory
        return is_section(factory) and any(key.required for key in fields_of(factory).keys.values())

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

    def variant(self, table: Any) -> type[Section] | None:
        """The class that a table written for this key stands for, if that can be told."""
        return variant_of(self.shape, table, self.implied_tag)


def variant_of(shape: Shape, table: Any, implied_tag: Any = None) -> type[Section] | None:
    if shape.tag is None:
        return shape.sections[0] if shape.sections else None
    tag = table.get(shape.tag, implied_tag) if isinstance(table, dict) else implied_tag
    return shape.variants.get(tag) if isinstance(tag, (str, int)) else None


class Fields:
    def __init__(self, cls: type[Section]) -> None:
        if has_own_schema(cls):
            raise TypeError(f"{cls.__name__} cannot have a core schema of its own, as its keys are read one by one")
        self.cls = cls
        self.keys = {name: Key(name, field, cls) for name, field in complete_fields(cls).items()}
        self.nested = [key for key in self.keys.values() if key.shape.nested]
        self.nested_names = [key.name for key in self.nested]
        self.validators = ModelValidators(cls)
        self.left_to_pydantic = frozenset(self._keys_needing_pydantic())
        self.needs_model_schema = bool(self.left_to_pydantic) or has_model_hooks(cls)
        own = [key for key in self.keys.values() if key.name not in self.left_to_pydantic]
        self.constants = {key.name: key.field.default for key in own}
        """The defaults of the keys that the engine validates, in order. Those in `varying` are made afresh."""
        self.varying = [key for key in own if key.field.default_factory or type(key.field.default) not in IMMUTABLE]
        self.reads_none = cls.__options__.reads_none
        self.extra = cls.model_config.get("extra")

        self.aliases = [
            Moved((word,), (key.name,), deprecated=False, both="layer")
            for key in self.keys.values()
            if key.field.validation_alias
            for word in key.aliases
        ]
        self.shorthands: list[Shorthand] = [*self._inherited("__shorthands__"), *self.aliases]
        self.has_own_init = has_own_init(cls)
        self.is_plain = not (
            self.needs_model_schema or self.validators.read_input or self.validators.after or self.has_own_init
        )
        """Whether the class has no pydantic validators or hooks."""
        self.declared_rules = self._inherited("__rules__")
        self.rules: list[Rule] = [rule for rule in self.declared_rules if not isinstance(rule, Follows)]

    def spellings_read(self, options: CallOptions) -> tuple[bool, bool]:
        """Whether keys are read by alias, and whether by name."""
        config = self.cls.model_config
        by_alias = config.get("validate_by_alias", True) if options.by_alias is None else options.by_alias
        by_name = (
            config.get("validate_by_name", config.get("populate_by_name"))
            if options.by_name is None
            else options.by_name
        )
        return by_alias, bool(by_name) or not by_alias

    @property
    def moves(self) -> list[Moved]:
        """The other spellings that this section accepts."""
        return [shorthand for shorthand in self.shorthands if isinstance(shorthand, Moved)]

    def _inherited(self, name: str) -> list[Any]:
        return list(dict.fromkeys(item for base in reversed(self.cls.__mro__) for item in vars(base).get(name, ())))

    def _keys_needing_pydantic(self) -> Iterator[str]:
        """The keys that depend on pydantic features which only the class's whole model schema applies."""
        validated = fields_with_validators(self.cls)
        has_options = bool(self.cls.model_config.keys() - _HARMLESS_OPTIONS)
        for name, key in self.keys.items():
            heads = [str(spelling.path[0]) for spelling in _spellings(key) if isinstance(spelling, AliasPath)]
            is_custom = key.shape.custom or key.field.validate_default or key.needs_other_keys
            if (
                heads
                or is_custom
                or name in validated
                or "*" in validated
                or (has_options and not _only_sections(key.shape))
            ):
                yield from (name, *heads)


def _may_be_mutable(key: Key) -> bool:
    shape = key.shape
    is_scalar = not (shape.sections or shape.item or shape.entry or shape.opaque or shape.custom)
    return not is_scalar or not (key.required or type(key.field.default) in IMMUTABLE)


def _only_sections(shape: Shape) -> bool:
    """Whether it holds nothing but sections, which have options of their own."""
    others = shape.scalars or shape.opaque or shape.entry
    return shape.nested and not others and (shape.item is None or _only_sections(shape.item))


def _spellings(key: Key) -> list[Any]:
    alias = key.field.validation_alias
    return [] if alias is None else getattr(alias, "choices", [alias])


@functools.cache
def fields_of(cls: type[Section]) -> Fields:
    return Fields(cls)


@functools.cache
def changeable_keys(cls: type[Section]) -> list[str] | None:
    """The keys whose values may be lists, tables or other mutable objects; None if any key can be assigned to."""
    if not cls.model_config.get("frozen"):
        return None
    return [name for name, key in fields_of(cls).keys.items() if _may_be_mutable(key)]


def walk_keys(
    cls: type[Section], path: KeyPath = (), above: tuple[type[Section], ...] = ()
) -> Iterator[tuple[KeyPath, Key, tuple[type[Section], ...]]]:
    """Each key below `cls`, in every variant, with its path (`*` for an entry) and the classes down to its own."""
    classes = (*above, cls)
    for name, key in fields_of(cls).keys.items():
        yield (*path, name), key, classes
        shape: Shape | None = key.shape
        inside: KeyPath = (*path, name)
        while shape is not None:
            for section in shape.sections:
                if section not in classes:
                    yield from walk_keys(section, inside, classes)
            shape, inside = shape.item or shape.entry, (*inside, "*")
