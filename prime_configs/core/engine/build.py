"""From tables to typed sections. A value that fails is left out, and everything else is still built."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from prime_configs.core.call_options import FROM_LAYERS
from prime_configs.core.engine import pydantic_validators
from prime_configs.core.engine.defaults import complete
from prime_configs.core.engine.objects import (
    adopted,
    has_hooks,
    is_better_copied,
    is_misplaced,
    keep_private_attributes,
    original_of,
    with_objects,
)
from prime_configs.core.engine.rich_types import OTHER_SEQUENCES, as_list, for_strict_key, python_value
from prime_configs.core.errors.field_errors import (
    MISSING_KEY,
    UNKNOWN_KEY,
    FieldError,
    field_errors_in,
    wrong_length,
    wrong_tag,
    wrong_type,
)
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import ABSENT, SCALARS, KeyPath, matches
from prime_configs.core.provenance import Derivation, Record, Trace, set_trace, snapshot, trace_of
from prime_configs.core.pydantic_compat import new_section, take_state
from prime_configs.core.schema.fields import Fields, Key, fields_of
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.sections import sections_of
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.tables import NONE, Table, plain, tracked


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
        self.field_errors: list[FieldError] = []
        self.findings: list[Finding] = []
        self.unsettled: list[KeyPath] = []
        self.unchecked: list[Trace] = []
        """The sections whose "after" validators are still to run."""
        self.copies: list[tuple[Section, Section]] = []
        """The sections that were built for objects in the input, each with its original."""
        self.instances: dict[KeyPath, Section] = {}
        """The objects whose `__init__` is running. They are filled in, so that hooks see those very objects."""
        self._partial = partial
        self._empty = Table()
        self._options = record.options
        self._keywords = record.options.keywords(context)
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

    def section(self, cls: type[Section], raw: Any, path: KeyPath) -> Any:
        """Build the section at `path`. `raw` is a Table, unless the class has validators that can make one of it."""
        fields = fields_of(cls)
        if isinstance(raw, Table):
            if isinstance(raw.original, cls) and (raw.source is not None or has_hooks(raw.original)):
                return self._from_object(fields, raw, path)
            if fields.has_own_init and raw.original is None:
                return pydantic_validators.through_init(self, fields, raw, path)
        return self.read(fields, raw, path)

    def _from_object(self, fields: Fields, table: Table, path: KeyPath) -> Any:
        original, is_unchanged = table.original, original_of(table) is not None
        if is_unchanged and is_better_copied(original):
            section = adopted(original, self.record, path)
            parts = (part for _, part in sections_of(section) if fields_of(type(part)).validators.after)
            self.unchecked += filter(None, map(trace_of, parts))
        elif (section := self.read(fields, table, path)) is not ABSENT:
            keep_private_attributes(original, section, is_same_input=is_unchanged)
        if is_unchanged and section is not ABSENT and table.source is not None:  # A default is never shared.
            self.copies.append((section, original))
        return section

    def read(self, fields: Fields, raw: Any, path: KeyPath) -> Any:
        if fields.validators.read_input:
            return pydantic_validators.through_validators(self, fields, raw, path)
        return self.fill(fields, raw, path)

    def fill(self, fields: Fields, table: Table, path: KeyPath) -> Section:
        self._rewrite(fields, table, path)
        trace = Trace(self.record, path, table)
        config = self._fill_key_by_key(fields, trace)
        if fields.needs_model_schema:
            config = pydantic_validators.fill_by_pydantic(self, fields, table, path, config)
            set_trace(config, trace)
        if self.instances and path in self.instances:
            take_state(self.instances[path], config)
            config = self.instances[path]
        if fields.validators.after:
            self.unchecked.append(trace)
        return config

    def _rewrite(self, fields: Fields, table: Table, path: KeyPath) -> None:
        self._rewriting, shorthands = path, fields.shorthands
        if fields.aliases and table.original is None:
            by_alias, by_name = fields.spellings_read(self._options)
            shorthands = shorthands if by_alias else shorthands[: -len(fields.aliases)]
            if not by_name:
                self._refuse_names(fields, table)
        for shorthand in shorthands:
            shorthand(table, self)
        if self.record.allowed_keys:
            for name in [name for name in table if name not in fields.keys and fields.extra != "allow"]:
                spellings = ((*path, name), table.origin(name) or ())
                if any(matches(spelling, allowed) for spelling in spellings for allowed in self.record.allowed_keys):
                    table.take(name)
        if fields.reads_none:
            for name, value in table.items():
                if isinstance(value, str) and value == NONE:
                    table[name] = None

    def _refuse_names(self, fields: Fields, table: Table) -> None:
        """Take out each key that is written by its name although it has an alias."""
        for key in fields.keys.values():
            if key.aliases and (origin := table.origin(key.name)):
                table.take(key.name)
                if (self._options.extra or fields.extra) != "ignore":
                    message, hint = f"{shown_key(origin)} is read only by its alias", f"write {key.aliases[0]}"
                    self.report(Finding("error", "unknown-key", message, origin, hint, error_type=UNKNOWN_KEY))

    def _fill_key_by_key(self, fields: Fields, trace: Trace) -> Section:
        """A section with the fields that the engine validates itself."""
        _, path, table = trace
        values = {} if self._partial and self.is_partial(path) else self._defaults(fields, table, path)
        extra, written = self._options.extra or fields.extra, table.written()
        extras: dict[str, Any] = {}
        for name, raw in table.items():
            if name in fields.left_to_pydantic:
                continue
            key = fields.keys.get(name)
            if key is None:
                if extra == "allow" and isinstance(name, str):
                    extras[name] = with_objects(raw)
                elif extra == "ignore":
                    written.discard(name)
                else:
                    self.field_errors.append(FieldError(UNKNOWN_KEY, (*path, name), raw, section=fields.cls))
            elif (value := self.value(key.shape, raw, (*path, name), key)) is ABSENT:
                values.pop(name, None)
            else:
                values[name] = value
        return new_section(fields.cls, values, written, trace, extras if extra == "allow" else None)

    def _unwritten(self, fields: Fields, path: KeyPath) -> Section:
        """A plain section with all its defaults. Most sections are, so this skips the steps that read a table."""
        if fields.shorthands:
            table, self._rewriting = Table(), path
            for shorthand in fields.shorthands:
                shorthand(table, self)
            if table:  # A shorthand has added to it.
                return self.fill(fields, Table(), path)
        table = self._empty  # One for all of them, as the garbage collector visits every object that is kept.
        values = self._defaults(fields, table, path) if fields.varying else fields.constants.copy()
        extras: dict[str, Any] | None = {} if fields.extra == "allow" else None
        return new_section(fields.cls, values, set(), Trace(self.record, path, table), extras)

    def _defaults(self, fields: Fields, table: Table, path: KeyPath) -> dict[str, Any]:
        values = fields.constants.copy()
        for key in fields.varying:
            if key.name in table:
                continue
            value = self._default(key, (*path, key.name), fields)
            if value is ABSENT:
                del values[key.name]
            else:
                values[key.name] = value
        return values

    def _default(self, key: Key, path: KeyPath, fields: Fields) -> Any:
        if key.required:
            self.field_errors.append(FieldError(MISSING_KEY, path, shape=key.shape, section=fields.cls))
            return ABSENT
        if key.default_class is not None:
            if key.field.default_factory and (default_fields := fields_of(key.default_class)).is_plain:
                return self._unwritten(default_fields, path)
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
            if shape.item and isinstance(raw, OTHER_SEQUENCES):
                raw = tracked(as_list(self.record, raw, path), path)
            if isinstance(raw, list) and shape.item:
                items = [self.value(shape.item, inner, (*path, index), None) for index, inner in enumerate(raw)]
                return items if self._is_sound(shape, raw, items, path) else ABSENT
            if isinstance(raw, Table) and shape.entry:
                entries = {name: self.value(shape.entry, inner, (*path, name), None) for name, inner in raw.items()}
                for name in (name for name in raw if not isinstance(name, str)):
                    self.field_errors.append(
                        FieldError("string_type", (*path, name), name, detail="a key must be text")
                    )
                    entries[name] = ABSENT
                return entries if self._is_sound(shape, raw, list(entries.values()), path) else ABSENT
            if (raw is None and shape.nullable) or raw in shape.choices:
                return raw
            if not (shape.scalars or shape.opaque):
                if len(shape.sections) == 1 and fields_of(shape.sections[0]).validators.read_input:
                    return self.section(shape.sections[0], raw, path)
                self.field_errors.append(wrong_type(shape, raw, path))
                return ABSENT
        try:
            if type(raw) in SCALARS and not self._keywords:
                return shape.convert(raw)
            value = python_value(self.record, shape, raw, path)
            if not self._options.strict:
                return shape.convert(value, **self._keywords)
            return shape.adapter.validate_python(for_strict_key(shape, value, self._options, None), **self._keywords)
        except ValidationError as error:
            self.field_errors += field_errors_in(error, shape, raw, path)
            return ABSENT

    def _is_sound(self, shape: Shape, raw: Any, entries: list[Any], path: KeyPath) -> bool:
        if not shape.bounds.get("min_length", 0) <= len(raw) <= shape.bounds.get("max_length", len(raw)):
            self.field_errors.append(wrong_length(shape, raw, path))
            return False
        return all(entry is not ABSENT for entry in entries)

    def _table(self, shape: Shape, table: Table, path: KeyPath, key: Key | None) -> Any:
        if shape.tag and shape.tag not in table and table.cls is None and self.is_partial(path):
            # The base may hold the tag, so give the overlay the benefit of the doubt.
            return self.section(min(shape.sections, key=lambda cls: len(table.keys() - cls.model_fields)), table, path)
        cls = complete(table, shape, key, path, self.record)
        if cls and table.original is not None and self._options != FROM_LAYERS and is_misplaced(table, cls, path):
            self.field_errors.append(wrong_type(shape, table, path))
            return ABSENT
        if cls is None:
            self.field_errors.append(wrong_tag(shape, table, path))
            return ABSENT
        return self.section(cls, table, path)

    def is_partial(self, path: KeyPath) -> bool:
        """Whether the input is an overlay whose base could add keys at `path`. Inside a list it cannot."""
        return self._partial and not any(isinstance(part, int) for part in path)
