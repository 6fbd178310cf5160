"""Building a section whose class has pydantic validators, options or hooks of its own."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from pydantic_core import PydanticCustomError

from prime_configs.core.defaults import complete
from prime_configs.core.faults import MISSING_KEY, Fault, as_error, faults_in
from prime_configs.core.layouts import Key, Layout
from prime_configs.core.paths import ABSENT, KeyPath, starts_with
from prime_configs.core.records import snapshot
from prime_configs.core.rules import Unsettled
from prime_configs.core.shapes import Shape
from prime_configs.core.tables import Table, plain, tracked, with_objects

if TYPE_CHECKING:
    from prime_configs.core.building import Builder
    from prime_configs.core.config import BaseConfig


def through_validators(builder: Builder, layout: Layout, raw: Any, path: KeyPath) -> Any:
    """Build a section inside its "before" and "wrap" validators."""
    table = raw if isinstance(raw, Table) else tracked({}, builder.record.origin(path))
    withheld: list[Fault] = []

    def build(data: Any) -> BaseConfig:
        if not isinstance(data, (Mapping, layout.cls)):
            raise PydanticCustomError("model_type", "Input should be a table")
        table.become(snapshot(data))
        earlier = len(builder.faults)
        config = builder.fill(layout, table, path)
        if layout.validators.wrap and builder.faults[earlier:]:  # It may want to catch them.
            withheld[:], builder.faults[earlier:] = builder.faults[earlier:], []
            raise as_error(layout.cls, withheld, path)
        return config

    try:
        return layout.validators.around(build, plain(raw), builder.context)
    except ValidationError as error:
        builder.faults += withheld or faults_in(error, Shape(layout.cls), raw, path)
    except Unsettled:
        pass
    return ABSENT


def fill_by_pydantic(builder: Builder, layout: Layout, table: Table, path: KeyPath, draft: BaseConfig) -> BaseConfig:
    """Add the keys that `draft` leaves to pydantic. After any fault, the draft is all that can be had."""
    broken = {fault.path[len(path)] for fault in builder.faults if fault.path != path and starts_with(fault.path, path)}
    fields = draft.__dict__ | (draft.__pydantic_extra__ or {})
    for key in (key for name, key in layout.keys.items() if name in broken and name not in fields):
        fields[key.name] = _refused(key.shape)
    for name, value in layout.constants.items():
        if name not in table and fields.get(name) is value:
            del fields[name]  # A default need not be of the key's type.
    for key in layout.nested:
        if key.name in layout.left_to_pydantic and key.name not in table and key.default_is_incomplete:
            table.place(key.name, Table(), None)
    handed = []
    for name in layout.left_to_pydantic & table.keys():
        declared = layout.keys.get(name)
        inner = list(_hand_over(builder, declared.shape, table[name], (*path, name), declared)) if declared else []
        fields[name] = table[name] if inner else with_objects(table[name])
        handed += inner

    whole = Table(fields)
    whole.handover = lambda cls, handler: handler(fields)
    try:
        config: BaseConfig = layout.cls.__pydantic_validator__.validate_python(
            whole, context=builder.context, by_name=True
        )
    except ValidationError as error:
        faults = faults_in(error, Shape(layout.cls), table, path)
        new = (fault for fault in faults if broken.isdisjoint(fault.path[len(path) :][:1]))
        builder.faults += [f for f in new if not (f.kind == MISSING_KEY and builder.is_partial(f.path))]
        return draft
    except Unsettled:
        return draft
    finally:
        for inner_table in handed:
            inner_table.handover = None

    config.__pydantic_fields_set__.difference_update(fields.keys() - table.written())
    for name in layout.left_to_pydantic & layout.keys.keys() - fields.keys():
        _adopt_default(builder, config.__dict__, layout.keys[name], (*path, name))
    ordered = {name: config.__dict__[name] for name in layout.keys if name in config.__dict__}
    object.__setattr__(config, "__dict__", ordered | config.__dict__)
    return config


def _adopt_default(builder: Builder, values: dict[str, Any], key: Key, path: KeyPath) -> None:
    default = snapshot(values[key.name])
    if key.may_vary and not key.needs_other_keys:
        builder.record.drawn[path] = default
    if key.shape.nested:  # pydantic's may be shared between configs, and rules are about to edit this one.
        values[key.name] = builder.value(key.shape, tracked(default, None), path, None)
        if values[key.name] is ABSENT:
            del values[key.name]


def _hand_over(builder: Builder, shape: Shape, raw: Any, path: KeyPath, key: Key | None = None) -> Iterator[Table]:
    """Each section's table in `raw`, marked so that pydantic brings it back here to be built."""
    if isinstance(raw, Table) and shape.sections:
        chosen = complete(raw, shape, key, path, builder.record)
        raw.handover = functools.partial(_take_back, builder, chosen, raw, path)
        yield raw
    elif isinstance(raw, Table) and shape.entry:
        for name, inner in raw.items():
            yield from _hand_over(builder, shape.entry, inner, (*path, name))
    elif isinstance(raw, list) and shape.item:
        for index, inner in enumerate(raw):
            yield from _hand_over(builder, shape.item, inner, (*path, index))


def _take_back(builder: Builder, chosen: Any, table: Table, path: KeyPath, cls: type[BaseConfig], handler: Any) -> Any:
    config = builder.section(chosen if chosen and issubclass(chosen, cls) else cls, table, path)
    if config is ABSENT:
        raise Unsettled(path)
    return config


def _refused(shape: Shape) -> object:
    """What stands for a value that failed. pydantic refuses it too, and so hides the key from validators."""
    if not shape.sections:
        return object()
    table = Table()
    table.handover = lambda cls, handler: handler(None)
    return table
