"""The base class of every section."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_serializer, model_validator
from pydantic_core import InitErrorDetails, PydanticCustomError

from prime_configs.core.diagnostics import ConfigError
from prime_configs.core.layouts import layout_of
from prime_configs.core.paths import ABSENT, KeyPath, lookup
from prime_configs.core.records import given, given_by_own_names, snapshot, trace_of
from prime_configs.core.resolving import Resolution
from prime_configs.core.rules import Unsettled
from prime_configs.core.sentinel import keys_saved_as_none
from prime_configs.core.tables import NONE, Table
from prime_configs.core.validators import take_over_model_validators

if TYPE_CHECKING:
    from pydantic import GetJsonSchemaHandler, SerializationInfo, SerializerFunctionWrapHandler, ValidationInfo
    from pydantic_core import CoreSchema
    from typing_extensions import Self

    from prime_configs.core.layouts import Key
    from prime_configs.core.relations import Follows
    from prime_configs.core.rules import Rule
    from prime_configs.core.shorthands import Shorthand

C = TypeVar("C", bound="BaseConfig")

_BUILDING_SCHEMA = threading.RLock()


class Options(NamedTuple):
    """How a section is read and saved, set as its `__options__`."""

    references: bool = True
    """At the root: resolve `${...}` and `???`, unless the caller says otherwise."""
    open_word: Callable[[str, Sequence[Key]], Any] | None = None
    """At the root: reads a flag's word for a key in an open table, given the declared keys above it.
    By default `3` is a number and `true` a boolean."""
    read_by: str | None = None
    """At the root: another program that reads these files, and cannot if they have a byte-order mark."""
    reads_none: bool = True
    """The text "None" means None."""
    saves_defaults: bool = True
    """A resolved dump writes every value here and below, not just those that were written."""


class Explanation(NamedTuple):
    """What a root class knows about a key or value that its schema lacks."""

    code: str
    reason: str
    """Follows the key in the message: "was removed in 2.0"."""
    hint: str | None = None
    stands_for: tuple[str | KeyPath, ...] = ()
    """The keys that it was meant to set. Rules that read them are skipped."""


class _SerializerOnDemand:
    """pydantic expects a class that has instances to have its schema built, but loading has no need of one."""

    def __init__(self, placeholder: Any) -> None:
        self._placeholder = placeholder

    def __get__(self, config: BaseModel | None, cls: type[BaseModel]) -> Any:
        if config is None:
            return self._placeholder
        cls.model_rebuild()
        return cls.__pydantic_serializer__


class BaseConfig(BaseModel):
    """A frozen section of a config. Unknown keys are errors, and the text "None" means None.

    A subclass declares its keys as pydantic fields, and may list `__shorthands__` and `__rules__`.
    Both lists add to those of its base classes.
    """

    # A slot, because a private attribute would take part in `==`.
    __slots__ = ("__trace__",)

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, populate_by_name=True)

    # Annotated for type checkers only: pydantic would evaluate the annotations again for every subclass.
    if TYPE_CHECKING:
        __shorthands__: ClassVar[list[Shorthand]]
        __rules__: ClassVar[list[Rule | Follows]]
        __options__: ClassVar[Options]
    else:
        __shorthands__, __rules__ = [], []
        __options__ = Options()

        def __init__(self, /, **data: Any) -> None:
            self.__setstate__(_validated(type(self), data).__getstate__())

        # Otherwise pydantic would call this constructor from inside its own validation.
        __init__.__pydantic_base_init__ = True

        def __getattr__(self, name: str) -> Any:
            cls = type(self)
            if name in cls.__pydantic_fields__ or name in cls.__private_attributes__:
                trace = trace_of(self)
                if trace and (name in cls.__pydantic_fields__ or self.__pydantic_private__ is None):
                    raise Unsettled(name)
            return super().__getattr__(name)

        @classmethod
        def model_rebuild(cls, *, _parent_namespace_depth: int = 2, **options: Any) -> bool | None:
            # A schema is built on first use, and pydantic 2.12 lets two threads do that at once.
            with _BUILDING_SCHEMA:
                depth = _parent_namespace_depth and _parent_namespace_depth + 1
                return super().model_rebuild(_parent_namespace_depth=depth, **options)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        cls.__pydantic_custom_init__ = False
        take_over_model_validators(cls, "_resolve")
        if not cls.__pydantic_complete__:
            cls.__pydantic_serializer__ = _SerializerOnDemand(cls.__pydantic_serializer__)  # type: ignore[assignment]

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler, /) -> dict[str, Any]:
        from prime_configs.core.descriptions import add_descriptions

        json_schema = handler(schema)
        add_descriptions(cls, handler.resolve_ref_schema(json_schema).get("properties", {}))
        return json_schema

    @classmethod
    def __explain_unknown__(cls, path: KeyPath, value: Any) -> Explanation | None:
        """Override on a root class to explain an unknown key, tag or choice, such as one that was renamed."""
        return None

    @model_validator(mode="wrap")
    @classmethod
    def _resolve(cls, data: Any, handler: Any, info: ValidationInfo) -> Any:
        if isinstance(data, Table) and data.handover is not None:
            return data.handover(cls, handler)
        if isinstance(data, Mapping):
            return _validated(cls, data, info.context)
        if isinstance(data, cls):
            return handler(data)

        def as_table(value: Any) -> BaseConfig:
            table = value if isinstance(value, Mapping) else given(handler(value))
            return _validated(cls, table, info.context)

        return layout_of(cls).validators.around(as_table, data, info.context)

    # Without a return type, which would take the place of the fields in the JSON Schema of a dump.
    @model_serializer(mode="wrap")
    def _keep_none(self, handler: SerializerFunctionWrapHandler, info: SerializationInfo):  # type: ignore[no-untyped-def]
        dumped = handler(self)
        if info.exclude_none:
            dumped.update(dict.fromkeys(keys_saved_as_none(self, info), NONE))
        return dumped

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A copy. Unlike pydantic's, one with `update` is validated and resolved afresh."""
        trace = trace_of(self)
        if not update or trace is None or not trace.record.is_finished:
            return super().model_copy(update=update, deep=deep)
        table = given_by_own_names(self, trace) | snapshot(update)
        for step in reversed(trace.record.derivations):
            # What this section copied into its parts is copied again, from the new values.
            if step.copied and step.owner == trace.path and lookup(table, step.key) == step.value:
                del lookup(table, step.key[:-1])[step.key[-1]]
        return _validated(type(self), table)

    def __iter__(self) -> Generator[tuple[str, Any], None, None]:
        # pydantic would also give what a cached property has stored.
        keys = type(self).__pydantic_fields__
        yield from ((name, value) for name, value in self.__dict__.items() if name in keys)
        yield from (self.__pydantic_extra__ or {}).items()

    def __copy__(self) -> Self:
        return _with_trace(super().__copy__(), trace_of(self))

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return _with_trace(super().__deepcopy__(memo), trace_of(self))

    def __getstate__(self) -> dict[Any, Any]:
        return super().__getstate__() | {"__trace__": trace_of(self)}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        super().__setstate__(state)
        _with_trace(self, state.get("__trace__"))


def _with_trace(config: C, trace: Any) -> C:
    object.__setattr__(config, "__trace__", trace)
    return config


def _validated(cls: type[C], data: Mapping[str, Any], context: Any = None) -> C:
    """Resolve `data`, raising what is wrong the way pydantic does."""
    problems: list[tuple[str, str, KeyPath]]
    try:
        resolution = Resolution(cls, dict(snapshot(data)), context=context)
    except ConfigError as error:
        problems = [("recursion_loop", item.message, ()) for item in error.diagnostics]
    else:
        if resolution.config is not None:
            return resolution.config
        problems = [(f.error_type, f.summary(), f.path) for f in resolution.findings if f.severity == "error"]
    details = [
        InitErrorDetails(type=PydanticCustomError(kind, message), loc=path, input=_input_at(data, path))
        for kind, message, path in problems
    ]
    raise ValidationError.from_exception_data(cls.__name__, details, hide_input=True)


def _input_at(data: Mapping[str, Any], path: KeyPath) -> Any:
    value = lookup(data, path)
    return None if value is ABSENT else value
