"""The base class of every section."""

from __future__ import annotations

import copy
from collections.abc import Generator, Mapping
from typing import TYPE_CHECKING, Any

from pydantic import PydanticUserError, model_serializer, model_validator

from prime_configs.core.call_options import CallOptions
from prime_configs.core.engine.attributes import attributes_as_table
from prime_configs.core.engine.objects import keep_private_attributes
from prime_configs.core.engine.pydantic_validators import PENDING_BUILD
from prime_configs.core.engine.validation_errors import validated
from prime_configs.core.locks import lock_per_process
from prime_configs.core.paths import lookup
from prime_configs.core.pickling import packed
from prime_configs.core.provenance import given, given_by_own_names, set_trace, snapshot, trace_of
from prime_configs.core.pydantic_compat import base_init, fields_in, is_left_out, parse_json, prepare_class, take_state
from prime_configs.core.rules import Unsettled
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.saved_none import keys_saved_as_none
from prime_configs.core.schema.section import Explanation, Options, Section
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.tables import NONE, Table

if TYPE_CHECKING:
    from pydantic import GetJsonSchemaHandler, SerializationInfo, SerializerFunctionWrapHandler, ValidationInfo
    from pydantic_core import CoreSchema
    from typing_extensions import Self


__all__ = ["BaseConfig", "Explanation", "Options"]


_schema_lock = lock_per_process()


class BaseConfig(Section):
    """A frozen section of a config. Unknown keys are errors, and the text "None" means None.

    A subclass declares its keys as pydantic fields, and may list `__shorthands__` and `__rules__`.
    Both lists add to those of its base classes.
    """

    # Hidden from type checkers, which would take these for the constructor's signature and for any attribute.
    if not TYPE_CHECKING:

        @base_init
        def __init__(self, /, **data: Any) -> None:
            build = self.__dict__.pop(PENDING_BUILD, None)
            take_state(self, build(data) if build else validated(type(self), data, init=False, instance=self))

        def __getattr__(self, name: str) -> Any:
            if is_left_out(self, name) and (trace := trace_of(self)) and not trace.record.has_outlines:
                raise Unsettled(name)
            return super().__getattr__(name)

        @classmethod
        def model_rebuild(cls, *, _parent_namespace_depth: int = 2, **options: Any) -> bool | None:
            # A schema is built on first use, and pydantic 2.12 lets two threads do that at once.
            with _schema_lock():
                depth = _parent_namespace_depth and _parent_namespace_depth + 1
                return super().model_rebuild(_parent_namespace_depth=depth, **options)

        @classmethod
        def model_validate(cls, obj: Any, *, from_attributes: Any = None, context: Any = None, **options: Any) -> Self:
            if from_attributes or (from_attributes is None and cls.model_config.get("from_attributes")):
                obj = attributes_as_table(Shape(cls), obj)
            if isinstance(obj, Mapping):
                return validated(cls, obj, _call_options("python", **options), context)
            return super().model_validate(obj, from_attributes=from_attributes, context=context, **options)

        @classmethod
        def model_validate_json(cls, json_data: Any, *, context: Any = None, **options: Any) -> Self:
            if isinstance(data := parse_json(cls.__name__, json_data), dict):
                return validated(cls, data, _call_options("json", **options), context)
            return super().model_validate_json(json_data, context=context, **options)

        @classmethod
        def model_validate_strings(cls, obj: Any, *, context: Any = None, **options: Any) -> Self:
            if isinstance(obj, Mapping):
                return validated(cls, obj, _call_options("string", **options), context)
            return super().model_validate_strings(obj, context=context, **options)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        cls.__model_validators__ = prepare_class(cls, "_resolve")

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler, /) -> dict[str, Any]:
        from prime_configs.core.schema.descriptions import add_descriptions

        json_schema = handler(schema)
        add_descriptions(cls, handler.resolve_ref_schema(json_schema).get("properties", {}))
        return json_schema

    @model_validator(mode="wrap")
    @classmethod
    def _resolve(cls, data: Any, handler: Any, info: ValidationInfo) -> Any:
        if isinstance(data, Table) and data.handover is not None:
            return data.handover(cls, handler)
        options = CallOptions(info.mode)
        if isinstance(data, Mapping):
            return validated(cls, data, options, info.context)
        if isinstance(data, cls):  # An object that is passed to a plain model, or one that is being assigned to.
            trace = trace_of(data)
            is_under_way = trace is not None and not trace.record.is_finished
            return handler(data) if is_under_way else fields_of(cls).validators.on_object(handler, data, info.context)

        def as_table(value: Any) -> BaseConfig:
            if not isinstance(value, Mapping):
                handler(value)  # It refuses the object, unless the caller has asked for `from_attributes`.
                value = attributes_as_table(Shape(cls), value)
            return validated(cls, given(value) if isinstance(value, cls) else value, options, info.context)

        return fields_of(cls).validators.around(as_table, data, info.context)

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
        table = given_by_own_names(self, trace)
        table = (copy.deepcopy(table) if deep else table) | snapshot(update)
        for step in reversed(trace.record.derivations):
            # What this section copied into its parts is copied again, from the new values.
            if step.copied and step.owner == trace.path and lookup(table, step.key) == step.value:
                del lookup(table, step.key[:-1])[step.key[-1]]
        options = trace.record.options._replace(by_name=True)
        copied = validated(type(self), table, options, init=False)
        keep_private_attributes(copy.deepcopy(self) if deep else self, copied, is_same_input=False)
        return copied

    def __iter__(self) -> Generator[tuple[str, Any], None, None]:
        # pydantic would also give what a cached property has stored.
        keys = fields_in(self)
        yield from ((name, value) for name, value in self.__dict__.items() if name in keys)
        yield from (self.model_extra or {}).items()

    def __copy__(self) -> Self:
        return set_trace(super().__copy__(), trace_of(self))

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return set_trace(super().__deepcopy__(memo), trace_of(self))

    def __getstate__(self) -> dict[Any, Any]:
        section = packed(self)
        return super(BaseConfig, section).__getstate__() | {"__trace__": trace_of(section)}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        super().__setstate__(state)
        if trace := trace_of(set_trace(self, state.get("__trace__"))):
            trace.record.is_packed = False


def _call_options(mode: Any, **options: Any) -> CallOptions:
    chosen = CallOptions(mode, **options)
    if chosen.by_alias is False and chosen.by_name is not True:
        message = "At least one of `by_alias` or `by_name` must be set to True."
        raise PydanticUserError(message, code="validate-by-alias-and-name-false")
    if chosen.extra not in (None, "allow", "forbid", "ignore"):
        raise TypeError(f'extra is "allow", "forbid" or "ignore", not {chosen.extra!r}')
    return chosen
