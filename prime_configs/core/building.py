"""From tables to typed sections. A value that fails is left out, and everything else is still built."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from prime_configs.core import custom_validation
from prime_configs.core.defaults import complete
from prime_configs.core.faults import MISSING_KEY, MISSING_TAG, UNKNOWN_KEY, UNKNOWN_TAG, Fault, faults_in
from prime_configs.core.findings import Finding
from prime_configs.core.layouts import Key, Layout, layout_of
from prime_configs.core.paths import ABSENT, KeyPath, matches
from prime_configs.core.records import Derivation, Record, Trace, snapshot
from prime_configs.core.shapes import Shape
from prime_configs.core.tables import NONE, Table, plain, tracked, with_objects

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

_set = object.__setattr__


class Builder:
    """Builds one root config. A method that builds something returns ABSENT if it cannot."""

    def __init__(
        self,
        record: Record,
        *,
        partial: bool,
        is_from_flag: Callable[[KeyPath], bool],
        strength: Callable[[KeyPath], int],
        context: Any,
    ) -> None:
        self.record = record
        self.is_from_flag = is_from_flag
        self.strength = strength
        self.faults: list[Fault] = []
        self.findings: list[Finding] = []
        self.unsettled: list[KeyPath] = []
        self.unchecked: list[Trace] = []
        """The sections whose "after" validators are still to run."""
        self._partial = partial
        self.context = context
        self._rewriting: KeyPath = ()

    def report(self, finding: Finding) -> None:
        self.findings.append(finding)

    def unsettle(self, key: KeyPath) -> None:
        self.unsettled.append(self._rewriting + key)

    def supersede(self, origin: KeyPath) -> None:
        self.record.superseded.append(origin)

    def copied(self, key: KeyPath, value: Any, source: KeyPath, why: str) -> None:
        self.record.derivations.append(Derivation(self._rewriting, key, plain(value), (source,), why, copied=True))

    def section(self, cls: type[BaseConfig], raw: Any, path: KeyPath) -> Any:
        """`raw` is a Table, unless the class has validators that can make one of it."""
        layout = layout_of(cls)
        if layout.validators.read_input:
            return custom_validation.through_validators(self, layout, raw, path)
        return self.fill(layout, raw, path)

    def fill(self, layout: Layout, table: Table, path: KeyPath) -> BaseConfig:
        self._rewrite(layout, table, path)
        config = self._fill_key_by_key(layout, table, path)
        if layout.needs_model_schema:
            config = custom_validation.fill_by_pydantic(self, layout, table, path, config)
        trace = Trace(self.record, path, table)
        _set(config, "__trace__", trace)
        if layout.validators.after:
            self.unchecked.append(trace)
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
        if layout.reads_none:
            for name, value in table.items():
                if isinstance(value, str) and value == NONE:
                    table[name] = None

    def _fill_key_by_key(self, layout: Layout, table: Table, path: KeyPath) -> BaseConfig:
        """All but the keys that are left to pydantic."""
        values = {} if self._partial and self.is_partial(path) else self._defaults(layout, table, path)
        extras: dict[str, Any] = {}
        for name, raw in table.items():
            if name in layout.left_to_pydantic:
                continue
            key = layout.keys.get(name)
            if key is None:
                if layout.extra == "allow" and isinstance(name, str):
                    extras[name] = with_objects(raw)
                elif layout.extra != "ignore":
                    self.faults.append(Fault(UNKNOWN_KEY, (*path, name), raw, section=layout.cls))
            elif (value := self.value(key.shape, raw, (*path, name), key)) is ABSENT:
                values.pop(name, None)
            else:
                values[name] = value
        return _instance(layout, values, table.written(), extras)

    def _unwritten(self, layout: Layout, path: KeyPath) -> BaseConfig:
        """A plain section with all its defaults. Most sections are, so this skips the steps that read a table."""
        table = Table()
        self._rewriting = path
        for shorthand in layout.shorthands:
            shorthand(table, self)
        if table:  # A shorthand has added to it.
            return self.fill(layout, Table(), path)
        values = self._defaults(layout, table, path) if layout.varying else layout.constants.copy()
        config = _instance(layout, values, set(), {})
        _set(config, "__trace__", Trace(self.record, path, table))
        return config

    def _defaults(self, layout: Layout, table: Table, path: KeyPath) -> dict[str, Any]:
        values = layout.constants.copy()
        for key in layout.varying:
            if key.name in table:
                continue
            value = self._default(key, (*path, key.name), layout)
            if value is ABSENT:
                del values[key.name]
            else:
                values[key.name] = value
        return values

    def _default(self, key: Key, path: KeyPath, layout: Layout) -> Any:
        if key.required:
            self.faults.append(Fault(MISSING_KEY, path, shape=key.shape, section=layout.cls))
            return ABSENT
        if key.default_class is not None:
            if key.field.default_factory and (default_layout := layout_of(key.default_class)).is_plain:
                return self._unwritten(default_layout, path)
            table = Table()
            table.cls = key.default_class
            return self._table(key.shape, table, path, key)
        default = key.default_input() if key.shape.nested else key.default()
        if key.may_vary:
            self.record.drawn[path] = default if key.shape.nested else snapshot(default)
        return self.value(key.shape, tracked(default, None), path, None) if key.shape.nested else default

    def value(self, shape: Shape, raw: Any, path: KeyPath, key: Key | None) -> Any:
        if shape.nested:
            if isinstance(raw, Table) and shape.sections:
                return self._table(shape, raw, path, key)
            if isinstance(raw, list) and shape.item:
                items = [self.value(shape.item, inner, (*path, index), None) for index, inner in enumerate(raw)]
                return items if self._is_sound(shape, raw, items, path) else ABSENT
            if isinstance(raw, Table) and shape.entry:
                entries = {name: self.value(shape.entry, inner, (*path, name), None) for name, inner in raw.items()}
                return entries if self._is_sound(shape, raw, list(entries.values()), path) else ABSENT
            if (raw is None and shape.nullable) or raw in shape.choices:
                return raw
            if not (shape.scalars or shape.opaque):
                if len(shape.sections) == 1 and layout_of(shape.sections[0]).validators.read_input:
                    return self.section(shape.sections[0], raw, path)
                self.faults.append(Fault("list_type" if shape.item else "model_type", path, raw, shape))
                return ABSENT
        try:
            return shape.convert(with_objects(raw) if isinstance(raw, (dict, list)) else raw)
        except ValidationError as error:
            self.faults += faults_in(error, shape, raw, path)
            return ABSENT

    def _is_sound(self, shape: Shape, raw: Any, entries: list[Any], path: KeyPath) -> bool:
        if not shape.bounds.get("min_length", 0) <= len(raw) <= shape.bounds.get("max_length", len(raw)):
            kind = "too_short" if len(raw) < shape.bounds.get("min_length", 0) else "too_long"
            self.faults.append(Fault(kind, path, raw, shape))
            return False
        return all(entry is not ABSENT for entry in entries)

    def _table(self, shape: Shape, table: Table, path: KeyPath, key: Key | None) -> Any:
        if shape.tag and shape.tag not in table and table.cls is None and self.is_partial(path):
            # The base may hold the tag, so give the overlay the benefit of the doubt.
            return self.section(min(shape.sections, key=lambda cls: len(table.keys() - cls.model_fields)), table, path)
        cls = complete(table, shape, key, path, self.record)
        if cls is None:
            self.faults.append(Fault(UNKNOWN_TAG if shape.tag in table else MISSING_TAG, path, table, shape))
            return ABSENT
        return self.section(cls, table, path)

    def is_partial(self, path: KeyPath) -> bool:
        """Whether a base could still add keys here. It cannot inside a list, as lists replace each other whole."""
        return self._partial and not any(isinstance(part, int) for part in path)


def _instance(layout: Layout, values: dict[str, Any], written: set[str], extras: dict[str, Any]) -> BaseConfig:
    config = object.__new__(layout.cls)
    _set(config, "__dict__", values)
    _set(config, "__pydantic_fields_set__", written)
    _set(config, "__pydantic_extra__", extras if layout.extra == "allow" else None)
    _set(config, "__pydantic_private__", None)
    return config
