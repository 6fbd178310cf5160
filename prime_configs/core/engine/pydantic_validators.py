"""Building a section whose class has pydantic validators, options or hooks of its own."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from pydantic import ValidationError
from pydantic_core import PydanticCustomError

from prime_configs.core.call_options import FROM_PYTHON
from prime_configs.core.engine.defaults import complete
from prime_configs.core.engine.objects import original_of, with_objects
from prime_configs.core.engine.rich_types import for_strict_key, python_value, with_dataclass_default
from prime_configs.core.errors.field_errors import MISSING_KEY, FieldError, as_error, field_errors_in
from prime_configs.core.paths import ABSENT, SCALARS, KeyPath, starts_with
from prime_configs.core.provenance import Record, snapshot, trace_of
from prime_configs.core.pydantic_compat import fields_with_validators, run_model_schema, run_validators
from prime_configs.core.rules import Unsettled
from prime_configs.core.schema.fields import Fields, Key
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.tables import Table, tracked


class Building(Protocol):
    """What these functions need of the `Builder` that calls them."""

    record: Record
    field_errors: list[FieldError]
    instances: dict[KeyPath, Section]
    context: Any

    def section(self, cls: type[Section], raw: Any, path: KeyPath) -> Any: ...
    def read(self, fields: Fields, raw: Any, path: KeyPath) -> Any: ...
    def fill(self, fields: Fields, table: Table, path: KeyPath) -> Section: ...
    def value(self, shape: Shape, raw: Any, path: KeyPath, key: Key | None) -> Any: ...
    def is_partial(self, path: KeyPath) -> bool: ...


PENDING_BUILD = "__build__"
"""In the `__dict__` of a section whose own `__init__` the engine has called: what `BaseConfig.__init__` is to call."""


def through_init(builder: Building, fields: Fields, table: Table, path: KeyPath) -> Any:
    """Build a section by calling its own `__init__`, as pydantic does."""
    section, data = object.__new__(fields.cls), _input_of(table)
    table.original = ABSENT
    try:
        inspect.signature(section.__init__).bind(**data)  # type: ignore[misc]
    except TypeError:
        # These are not its arguments, but they may be the keys that it made of them, and that were saved.
        return builder.read(fields, table, path)

    def build(keys: dict[str, Any]) -> Section:
        table.become(snapshot(keys))
        earlier = len(builder.field_errors)
        built: Section = builder.read(fields, table, path)
        if len(builder.field_errors) > earlier:
            raise Unsettled(path)
        return built

    section.__dict__[PENDING_BUILD], builder.instances[path] = build, section
    try:
        run_validators((), lambda keys: section.__init__(**keys), data, None)  # type: ignore[misc]
    except ValidationError as error:
        builder.field_errors += field_errors_in(error, Shape(fields.cls), table, path)
    except Unsettled:
        pass
    else:
        if trace_of(section) is None:
            raise TypeError(f"{fields.cls.__name__}.__init__ has to call super().__init__")
        return section
    return ABSENT


def _input_of(raw: Any) -> Any:
    """The input as a section's `__init__` or "before" validator gets it."""
    return with_objects(dict(raw) if isinstance(raw, dict) else raw, rebuild=False)


def through_validators(builder: Building, fields: Fields, raw: Any, path: KeyPath) -> Any:
    """Build a section inside its "before" and "wrap" validators."""
    table = raw if isinstance(raw, Table) else tracked({}, builder.record.origin(path))
    withheld: list[FieldError] = []

    def build(data: Any) -> Section:
        if not isinstance(data, (Mapping, fields.cls)):
            raise PydanticCustomError("model_type", "Input should be a table")
        table.become(snapshot(data))
        earlier = len(builder.field_errors)
        config = builder.fill(fields, table, path)
        if fields.validators.wrap and builder.field_errors[earlier:]:  # It may want to catch them.
            withheld[:], builder.field_errors[earlier:] = builder.field_errors[earlier:], []
            raise as_error(fields.cls, withheld, path)
        return config

    try:
        return fields.validators.around(build, _input_of(raw), builder.context)
    except ValidationError as error:
        builder.field_errors += withheld or field_errors_in(error, Shape(fields.cls), raw, path)
    except Unsettled:
        pass
    return ABSENT


def fill_by_pydantic(builder: Building, fields: Fields, table: Table, path: KeyPath, draft: Section) -> Section:
    """Have pydantic validate the keys that the engine left out of `draft`. Returns `draft` itself if any key fails."""
    broken = {
        field_error.path[len(path)]
        for field_error in builder.field_errors
        if field_error.path != path and starts_with(field_error.path, path)
    }
    values_so_far = draft.__dict__ | (draft.model_extra or {})
    for key in (key for name, key in fields.keys.items() if name in broken and name not in values_so_far):
        values_so_far[key.name] = _refused(key.shape)
    for name, value in fields.constants.items():
        if name not in table and values_so_far.get(name) is value:
            del values_so_far[name]  # A default need not be of the key's type.
    for key in fields.nested:
        if key.name in fields.left_to_pydantic and key.name not in table and key.default_is_incomplete:
            table.place(key.name, Table(), None)
    handed: list[Table] = []
    for name in fields.left_to_pydantic & table.keys():
        declared = fields.keys.get(name)
        if declared is None:
            values_so_far[name] = with_objects(table[name])
        elif declared.shape.nested:
            catches = declared.shape.catches_errors or fields_with_validators(fields.cls, ("wrap",)) & {name, "*"}
            mark = functools.partial(_mark, builder, handed, bool(catches))
            values_so_far[name] = _hand_over(builder, declared.shape, table[name], (*path, name), mark, declared)
        else:
            values_so_far[name] = _input_for(builder, fields, declared, table[name], (*path, name))

    keywords = builder.record.options.keywords(builder.context) | {"context": builder.context}
    # The keys are under their names by now. Saying so in every call would also reach the plain models in them.
    reads_names = (
        keywords.get("by_name") or keywords.get("by_alias") is False or not fields.spellings_read(FROM_PYTHON)[1]
    )
    keywords |= {"by_name": reads_names or None, "self_instance": builder.instances.get(path)}
    whole = Table(values_so_far)
    whole.handover = lambda cls, handler: handler(values_so_far)
    try:
        config = run_model_schema(fields.cls, whole, **keywords)
    except ValidationError as error:
        new = field_errors_in(error, Shape(fields.cls), table, path, but=broken)
        builder.field_errors += [f for f in new if not (f.kind == MISSING_KEY and builder.is_partial(f.path))]
        return draft
    except Unsettled:
        return draft
    finally:
        for inner_table in handed:
            inner_table.handover = None

    config.model_fields_set.difference_update(values_so_far.keys() - table.written())
    for name in fields.left_to_pydantic & fields.keys.keys() - values_so_far.keys():
        _adopt_default(builder, config.__dict__, fields.keys[name], (*path, name))
    ordered = {name: config.__dict__[name] for name in fields.keys if name in config.__dict__}
    object.__setattr__(config, "__dict__", ordered | config.__dict__)
    return config


def _input_for(builder: Building, fields: Fields, key: Key, raw: Any, path: KeyPath) -> Any:
    """What to hand pydantic for a key that holds no sections."""
    value, options = python_value(builder.record, key.shape, raw, path), builder.record.options
    if isinstance(raw, Table) and key.shape.opaque and not key.required and not key.needs_other_keys:
        value = with_dataclass_default(value, key)
    is_strict = (
        fields.cls.model_config.get("strict") or key.shape.is_strict if options.strict is None else options.strict
    )
    if is_strict and not key.shape.validates_input:
        is_read_first = fields_with_validators(fields.cls, ("before", "wrap", "plain")) & {key.name, "*"}
        return value if is_read_first else for_strict_key(key.shape, value, options, fields.extra)
    return value


def _adopt_default(builder: Building, values: dict[str, Any], key: Key, path: KeyPath) -> None:
    default = snapshot(values[key.name])
    if key.may_vary and not key.needs_other_keys:
        builder.record.drawn[path] = default
    if key.shape.nested and type(default) not in SCALARS:
        # pydantic's may be shared between configs, and rules are about to edit this one.
        values[key.name] = builder.value(key.shape, tracked(default, None), path, None)
        if values[key.name] is ABSENT:
            del values[key.name]


def _hand_over(
    builder: Building, shape: Shape, raw: Any, path: KeyPath, mark: Callable[..., None], key: Key | None = None
) -> Any:
    """What to hand pydantic for a key that holds sections. `mark` is called for each section's table in `raw`."""
    if isinstance(raw, Table) and shape.sections:
        if original_of(raw) is not None:  # A validator expects the object that was passed.
            section = builder.value(shape, raw, path, key)
            return _refused(shape) if section is ABSENT else section
        mark(raw, complete(raw, shape, key, path, builder.record), path)
        return raw
    if isinstance(raw, Table) and shape.entry:
        return {name: _hand_over(builder, shape.entry, inner, (*path, name), mark) for name, inner in raw.items()}
    if isinstance(raw, list) and shape.item:
        return [_hand_over(builder, shape.item, inner, (*path, index), mark) for index, inner in enumerate(raw)]
    return with_objects(raw)


def _mark(builder: Building, handed: list[Table], raises: bool, table: Table, chosen: Any, path: KeyPath) -> None:
    """Have pydantic bring `table` back to the builder. With `raises`, its errors go to pydantic to be caught."""

    def take_back(cls: type[Section], handler: Any) -> Any:
        earlier = len(builder.field_errors)
        section = builder.section(chosen if chosen and issubclass(chosen, cls) else cls, table, path)
        if raises and (errors := builder.field_errors[earlier:]):
            del builder.field_errors[earlier:]
            raise as_error(cls, errors, path)
        if section is ABSENT:
            raise Unsettled(path)
        return section

    table.handover = take_back
    handed.append(table)


def _refused(shape: Shape) -> object:
    """A placeholder for a value that failed. pydantic refuses it too, so no validator sees that key."""
    if not shape.sections:
        return object()
    table = Table()
    table.handover = lambda cls, handler: handler(None)
    return table
