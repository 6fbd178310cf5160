"""From tables to typed sections. A value that fails is left out, and everything else is still built."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from prime_configs.core.faults import MISSING_KEY, MISSING_TAG, UNKNOWN_KEY, UNKNOWN_TAG, Fault, faults_in
from prime_configs.core.findings import Finding
from prime_configs.core.layouts import Key, Layout, layout_of, variant_of
from prime_configs.core.paths import ABSENT, KeyPath, matches
from prime_configs.core.records import Derivation, Record, Trace, snapshot
from prime_configs.core.rules import Unsettled
from prime_configs.core.shapes import Shape
from prime_configs.core.tables import NONE, Table, plain, tracked

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

Handler = Callable[[Any], Any]
_set = object.__setattr__


class Builder:
    """Builds one root config. A method that builds something returns ABSENT if it cannot."""

    def __init__(
        self,
        record: Record,
        finish: Callable[[BaseConfig], None],
        *,
        partial: bool,
        is_from_flag: Callable[[KeyPath], bool],
        context: Any,
    ) -> None:
        self.record = record
        self.is_from_flag = is_from_flag
        self.faults: list[Fault] = []
        self.findings: list[Finding] = []
        self.unsettled: list[KeyPath] = []
        self._finish = finish
        self._partial = partial
        self._context = context
        self._rewriting: KeyPath = ()

    def report(self, finding: Finding) -> None:
        self.findings.append(finding)

    def unsettle(self, key: KeyPath) -> None:
        self.unsettled.append(self._rewriting + key)

    def copied(self, key: KeyPath, value: Any, source: KeyPath, why: str) -> None:
        self.record.derivations.append(Derivation(self._rewriting, key, plain(value), (source,), why, copied=True))

    def section(self, cls: type[BaseConfig], table: Table, path: KeyPath, handler: Handler | None = None) -> Any:
        """`handler` is pydantic's own validation of the fields, if pydantic is the caller."""
        if not layout_of(cls).needs_model_schema:
            return self._fill(path, cls, table, None)
        try:
            if handler is not None:
                return self._fill(path, cls, table, handler)
            table.handover = functools.partial(self._fill, path)
            return cls.__pydantic_validator__.validate_python(table, context=self._context)
        except ValidationError as error:
            faults = faults_in(error, Shape(cls), table, path)
            self.faults += [f for f in faults if not (f.kind == MISSING_KEY and self._is_partial(f.path))]
        except Unsettled:
            pass
        finally:
            table.handover = None
        return ABSENT

    def _fill(self, path: KeyPath, cls: type[BaseConfig], table: Table, handler: Handler | None) -> BaseConfig:
        layout = layout_of(cls)
        self._rewrite(layout, table, path)
        if handler is not None and layout.needs_model_schema:
            config = self._fill_by_pydantic(layout, table, path, handler)
        else:
            config = self._fill_key_by_key(layout, table, path)
        _set(config, "__trace__", Trace(self.record, path, table))
        if not path:
            self._finish(config)
        return config

    def _rewrite(self, layout: Layout, table: Table, path: KeyPath) -> None:
        self._rewriting = path
        for shorthand in layout.shorthands:
            shorthand(table, self)
        if self.record.allowed_keys:
            for name in [name for name in table if name not in layout.keys and layout.extra != "allow"]:
                spellings = ((*path, name), table.origin(name) or ())
                if any(matches(place, allowed) for place in spellings for allowed in self.record.allowed_keys):
                    table.take(name)
        if layout.cls.__options__.reads_none:
            for name, value in table.items():
                if isinstance(value, str) and value == NONE:
                    table[name] = None

    def _fill_key_by_key(self, layout: Layout, table: Table, path: KeyPath) -> BaseConfig:
        values = {} if self._is_partial(path) else self._defaults(layout, table, path)
        extras: dict[str, Any] = {}
        for name, raw in table.items():
            key = layout.keys.get(name)
            if key is None:
                if layout.extra == "allow" and isinstance(name, str):
                    extras[name] = plain(raw)
                elif layout.extra != "ignore":
                    self.faults.append(Fault(UNKNOWN_KEY, (*path, name), raw, section=layout.cls))
            elif (value := self._value(key.shape, raw, (*path, name), key)) is ABSENT:
                values.pop(name, None)
            else:
                values[name] = value

        config = layout.cls.__new__(layout.cls)
        _set(config, "__dict__", values)
        _set(config, "__pydantic_fields_set__", table.written())
        _set(config, "__pydantic_extra__", extras if layout.extra == "allow" else None)
        _set(config, "__pydantic_private__", None)
        return config

    def _fill_by_pydantic(self, layout: Layout, table: Table, path: KeyPath, handler: Handler) -> BaseConfig:
        """For a class with validators of its own. pydantic hands each section inside back to `_fill`."""
        handed: list[Table] = []
        fields = plain(table) | {key.name: table[key.name] for key in layout.nested if key.name in table}
        for key in layout.nested:
            if isinstance(table.get(key.name), Table):
                _complete(table[key.name], key.shape, key)
            for inner, inner_path in _section_tables(key.shape, table.get(key.name), (*path, key.name)):
                inner.handover = functools.partial(self._fill, inner_path)
                handed.append(inner)
        try:
            config: BaseConfig = handler(fields)
        finally:
            for inner in handed:
                inner.handover = None

        config.__pydantic_fields_set__.difference_update(table.keys() - table.written())
        for key in layout.nested:
            if key.name not in config.__pydantic_fields_set__:
                default = snapshot(config.__dict__[key.name])
                config.__dict__[key.name] = self._value(key.shape, tracked(default, None), (*path, key.name), key)
                if config.__dict__[key.name] is ABSENT:
                    del config.__dict__[key.name]
        return config

    def _defaults(self, layout: Layout, table: Table, path: KeyPath) -> dict[str, Any]:
        values = layout.constants.copy()
        for key in layout.varying:
            if key.name in table:
                continue
            if key.required:
                self.faults.append(Fault(MISSING_KEY, (*path, key.name), shape=key.shape, section=layout.cls))
                value = ABSENT
            elif key.default_class is not None:
                default = Table()
                default.cls = key.default_class
                value = self._table(key.shape, default, (*path, key.name), key)
            elif key.shape.nested:
                value = self._value(key.shape, tracked(key.default_input, None), (*path, key.name), None)
            else:
                value = key.default()
            if value is ABSENT:
                del values[key.name]
            else:
                values[key.name] = value
        return values

    def _value(self, shape: Shape, raw: Any, path: KeyPath, key: Key | None) -> Any:
        if shape.nested:
            if isinstance(raw, Table) and shape.sections:
                return self._table(shape, raw, path, key)
            if isinstance(raw, list) and shape.item:
                return self._items(shape, shape.item, raw, path)
            if isinstance(raw, Table) and shape.entry:
                entries = {name: self._value(shape.entry, inner, (*path, name), None) for name, inner in raw.items()}
                return ABSENT if any(entry is ABSENT for entry in entries.values()) else entries
            if (raw is None and shape.nullable) or raw in shape.choices:
                return raw
            if not (shape.scalars or shape.opaque):
                self.faults.append(Fault("list_type" if shape.item else "model_type", path, raw, shape))
                return ABSENT
        try:
            return shape.convert(plain(raw) if isinstance(raw, (dict, list)) else raw)
        except ValidationError as error:
            self.faults += faults_in(error, shape, raw, path)
            return ABSENT

    def _items(self, shape: Shape, item: Shape, raw: list[Any], path: KeyPath) -> Any:
        items = [self._value(item, inner, (*path, index), None) for index, inner in enumerate(raw)]
        if not shape.bounds.get("min_length", 0) <= len(raw) <= shape.bounds.get("max_length", len(raw)):
            kind = "too_short" if len(raw) < shape.bounds.get("min_length", 0) else "too_long"
            self.faults.append(Fault(kind, path, raw, shape))
            return ABSENT
        return ABSENT if any(entry is ABSENT for entry in items) else items

    def _table(self, shape: Shape, table: Table, path: KeyPath, key: Key | None) -> Any:
        if shape.tag and shape.tag not in table and table.cls is None and self._is_partial(path):
            # The base may hold the tag, so give the overlay the benefit of the doubt.
            return self.section(min(shape.sections, key=lambda cls: len(table.keys() - cls.model_fields)), table, path)
        cls = _complete(table, shape, key)
        if cls is None:
            self.faults.append(Fault(UNKNOWN_TAG if shape.tag in table else MISSING_TAG, path, table, shape))
            return ABSENT
        return self.section(cls, table, path)

    def _is_partial(self, path: KeyPath) -> bool:
        """Whether a base could still add keys here. It cannot inside a list, as lists replace each other whole."""
        return self._partial and not any(isinstance(part, int) for part in path)


def _complete(table: Table, shape: Shape, key: Key | None) -> type[BaseConfig] | None:
    """Add what the key's default says to a table written for it, and return the class that it stands for."""
    if key is not None and shape.tag and shape.tag not in table:
        if key.implied_tag is not None:
            table.place(shape.tag, key.implied_tag, None)
        elif table.source is None and table.cls in shape.sections:
            table.place(shape.tag, table.cls.model_fields[shape.tag].default, None)
    cls = variant_of(shape, table)
    if cls is not None and table.cls is not None and issubclass(table.cls, cls):
        cls = table.cls
    if key is not None and cls is not None and isinstance(key.field.default, cls):
        _add_defaults(table, snapshot(key.field.default))
        cls = type(key.field.default)
    return cls


def _add_defaults(table: Table, defaults: dict[str, Any]) -> None:
    for name, default in defaults.items():
        if name not in table:
            table.place(name, tracked(default, None), None)
        elif isinstance(table[name], Table) and getattr(default, "cls", None):
            _add_defaults(table[name], default)


def _section_tables(shape: Shape, raw: Any, path: KeyPath) -> Iterator[tuple[Table, KeyPath]]:
    if isinstance(raw, Table) and shape.sections:
        yield raw, path
    elif isinstance(raw, Table) and shape.entry:
        for name, inner in raw.items():
            yield from _section_tables(shape.entry, inner, (*path, name))
    elif isinstance(raw, list) and shape.item:
        for index, inner in enumerate(raw):
            yield from _section_tables(shape.item, inner, (*path, index))
