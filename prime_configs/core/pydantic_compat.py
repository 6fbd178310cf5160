"""Every use of pydantic's internals: its dunder attributes, and core schemas written by hand.

When a new pydantic breaks something, this is the file to mend.
"""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError, SchemaValidator

M = TypeVar("M", bound=BaseModel)
F = TypeVar("F", bound=Callable[..., Any])
CoreSchema = dict[str, Any]

_set = object.__setattr__
_KNOWN_BOUNDS: dict[type | None, set[str]] = {
    int: {"ge", "gt", "le", "lt"},
    float: {"ge", "gt", "le", "lt", "allow_inf_nan"},
    str: {"min_length", "max_length"},
    list: {"min_length", "max_length"},
}

# `model_fields`, `model_fields_set` and `model_extra`, several times quicker.
declared_fields: Callable[[type[BaseModel]], dict[str, FieldInfo]] = attrgetter("__pydantic_fields__")
written_keys: Callable[[BaseModel], set[str]] = attrgetter("__pydantic_fields_set__")
extra_values: Callable[[BaseModel], dict[str, Any] | None] = attrgetter("__pydantic_extra__")


def fields_in(value: Any) -> Mapping[Any, FieldInfo]:
    """The fields that the class of `value` declares; none if it is not a model."""
    return getattr(type(value), "__pydantic_fields__", {})


def complete_fields(cls: type[BaseModel]) -> dict[str, FieldInfo]:
    """The declared fields, with classes in place of the quoted names in their types."""
    if not cls.__pydantic_fields_complete__:
        cls.model_rebuild()
    return cls.__pydantic_fields__


class PydanticDataclass(NamedTuple):
    fields: dict[str, FieldInfo]
    options: Mapping[str, Any]


def pydantic_dataclass(cls: Any) -> PydanticDataclass | None:
    """What pydantic knows of a dataclass. None unless its own decorator made that."""
    is_its_own = "__pydantic_fields__" in vars(cls) and not issubclass(cls, BaseModel)
    return PydanticDataclass(cls.__pydantic_fields__, cls.__pydantic_config__) if is_its_own else None


def new_section(
    cls: type[M], values: dict[str, Any], written: set[str], trace: Any, extras: dict[str, Any] | None = None
) -> M:
    """A section that holds `values` as they are. Nothing is validated or copied, and no hook runs.

    `written` becomes its `model_fields_set`. `extras` has its undeclared keys, and is None unless it allows them.
    """
    section = object.__new__(cls)
    _set(section, "__dict__", values)
    _set(section, "__pydantic_fields_set__", written)
    _set(section, "__pydantic_extra__", extras)
    _set(section, "__pydantic_private__", None)
    _set(section, "__trace__", trace)
    return section


def take_state(model: BaseModel, source: BaseModel) -> None:
    """Make `model`, whose `__init__` is running, share the values of `source`."""
    for name in ("__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__", "__trace__"):
        _set(model, name, getattr(source, name))


def copy_private_attributes(old: BaseModel, new: BaseModel, *, only_unset: bool) -> None:
    """Copy private attributes to `new`. With `only_unset`, just those that it lacks or has the default of."""
    values = new.__pydantic_private__
    if values is None or old.__pydantic_private__ is None:
        return
    for name, value in old.__pydantic_private__.items():
        if (
            not only_unset
            or name not in values
            or _has_default(type(new).__private_attributes__.get(name), values[name])
        ):
            values[name] = value


def _has_default(attribute: Any, value: Any) -> bool:
    if attribute is None or getattr(attribute, "default_factory_takes_validated_data", False):
        return False
    default = attribute.default_factory() if attribute.default_factory else attribute.default
    is_unique = not any("__eq__" in vars(base) for base in type(value).__mro__[:-1])  # As a lock is.
    return type(default) is type(value) and (is_unique or (default == value) is True)


def is_left_out(model: BaseModel, name: str) -> bool:
    """For an attribute that `model` lacks: whether it would have it, had all of its fields been valid."""
    cls = type(model)
    return name in cls.__pydantic_fields__ or (
        name in cls.__private_attributes__ and model.__pydantic_private__ is None
    )


def fields_with_validators(cls: type[BaseModel], modes: tuple[str, ...] | None = None) -> set[str]:
    """The names given to the class's field validators, or to those in one of `modes`. `*` stands for all."""
    hooks = cls.__pydantic_decorators__
    validators: list[Any] = [*hooks.field_validators.values(), *hooks.validators.values()]
    return {name for v in validators for name in v.info.fields if modes is None or v.info.mode in modes}


def fields_with_serializers(cls: type[BaseModel]) -> set[str]:
    """The names given to the class's field serializers."""
    return {name for hook in cls.__pydantic_decorators__.field_serializers.values() for name in hook.info.fields}


def has_model_hooks(cls: type[BaseModel]) -> bool:
    """Whether it has private attributes, `model_post_init`, a root validator or a type for its undeclared keys."""
    return bool(
        cls.__pydantic_decorators__.root_validators
        or cls.__pydantic_post_init__
        or (cls.model_config.get("extra") == "allow" and any(map(_types_its_extras, cls.__mro__)))
    )


def _types_its_extras(cls: type) -> bool:
    return cls is not BaseModel and "__pydantic_extra__" in inspect.get_annotations(cls)


def has_own_init(cls: type[BaseModel]) -> bool:
    return not hasattr(cls.__init__, "__pydantic_base_init__")


def has_own_schema(cls: type[BaseModel]) -> bool:
    """Whether it overrides the hook by which a class replaces its whole validation."""
    return any("__get_pydantic_core_schema__" in vars(base) for base in cls.__mro__ if base is not BaseModel)


def run_model_schema(cls: type[M], data: Any, **options: Any) -> M:
    """Validate `data` past any override of `model_validate`."""
    model: M = cls.__pydantic_validator__.validate_python(data, **options)
    return model


def base_init(init: F) -> F:
    """Marks an `__init__` that pydantic must not call from inside its own validation."""
    init.__pydantic_base_init__ = True  # type: ignore[attr-defined]
    return init


def prepare_class(cls: type[BaseModel], engine: str) -> dict[str, str]:
    """Make a new class fit for the engine, whose model validator is named `engine`.

    Its other model validators are taken off pydantic's list. Returns the mode of each, by name.
    """
    cls.__pydantic_custom_init__ = False
    declared = cls.__pydantic_decorators__.model_validators
    modes: dict[str, str] = {name: declared.pop(name).info.mode for name in list(declared) if name != engine}
    if not cls.__pydantic_complete__:
        cls.__pydantic_serializer__ = _SerializerOnDemand(cls.__pydantic_serializer__)  # type: ignore[assignment]
    elif modes:
        cls.model_rebuild(force=True)
    return modes


class _SerializerOnDemand:
    """Builds a class's schema when an instance is first serialized. pydantic assumes that validation has built it."""

    def __init__(self, placeholder: Any) -> None:
        self._placeholder = placeholder

    def __get__(self, model: BaseModel | None, cls: type[BaseModel]) -> Any:
        if model is None:
            return self._placeholder
        cls.model_rebuild()
        return cls.__pydantic_serializer__


def parse_json(title: str, text: str | bytes | bytearray) -> Any:
    """The parsed JSON. For bad text, raises the ValidationError that a model named `title` would."""
    return SchemaValidator({"type": "any"}, {"title": title, "hide_input_in_errors": True}).validate_json(text)


def validator_step(function: Callable[..., Any], mode: str) -> CoreSchema:
    """A "before", "wrap" or "after" validator, for `run_validators`."""
    parameters = list(inspect.signature(function).parameters.values())[2 if mode == "wrap" else 1 :]
    takes_info = any(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
    return {
        "type": f"function-{mode}",
        "function": {"type": "with-info" if takes_info else "no-info", "function": function},
    }


def run_validators(steps: Iterable[CoreSchema], innermost: Callable[[Any], Any], value: Any, context: Any) -> Any:
    """Call `innermost` on `value` inside the validators, of which the last is outermost. Raises ValidationError."""
    schema = _plain_function(innermost)
    for step in steps:
        schema = step | {"schema": schema}
    return SchemaValidator(schema).validate_python(value, context=context)


def converter(shape: Any) -> Callable[[Any], Any] | None:
    """The validator for a `Shape` of an everyday type, and None for any other.

    Asking pydantic for these would add a sixth to the start-up time.
    """
    schema = _everyday_schema(shape)
    return None if schema is None else SchemaValidator(schema).validate_python


def _everyday_schema(shape: Any) -> CoreSchema | None:
    if shape.is_any:
        return {"type": "any"}
    if shape.opaque or shape.custom or shape.nested or not _has_everyday_bounds(shape):
        return None
    options = [_plain_function(_as_path) if scalar is Path else {"type": scalar.__name__} for scalar in shape.scalars]
    if shape.item:
        options.append({"type": "list", "items_schema": _everyday_schema(shape.item)})
    if shape.entry:
        keys = {"type": "any" if shape.has_any_keys else "str"}
        options.append({"type": "dict", "keys_schema": keys, "values_schema": _everyday_schema(shape.entry)})
    if len(options) > 1 or any(None in option.values() for option in options):
        return None
    if shape.scalars and shape.choices and (Path in shape.scalars or not all(type(c) is str for c in shape.choices)):
        return None  # Either alternative may take the value, so their order counts.
    options = [option | shape.bounds for option in options]
    if shape.choices:
        options.append({"type": "literal", "expected": shape.choices})
    if not options:
        return None
    schema = options[0] if len(options) == 1 else {"type": "union", "choices": options}
    return {"type": "nullable", "schema": schema} if shape.nullable else schema


def _has_everyday_bounds(shape: Any) -> bool:
    """Whether each bound is one that the core schema of the type knows. It would ignore any other."""
    if not shape.bounds:
        return True
    kind = shape.scalars[0] if shape.scalars else list if shape.item or shape.entry else None
    return shape.bounds.keys() <= _KNOWN_BOUNDS.get(kind, set()) and not shape.bounds_clash


def _plain_function(function: Callable[[Any], Any]) -> CoreSchema:
    return {"type": "function-plain", "function": {"type": "no-info", "function": function}}


def _as_path(value: Any) -> Path:
    if isinstance(value, (str, os.PathLike)):
        return Path(value)
    raise PydanticCustomError("path_type", "Input is not a valid path")
