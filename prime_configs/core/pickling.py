"""Prepares a section for pickle, so that it carries its own history and nothing of the sections around it."""

import copy
from typing import Any, TypeVar

from prime_configs.core.paths import ABSENT, leaves, lookup, starts_with
from prime_configs.core.provenance import Record, Trace, set_trace, trace_of
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import is_section
from prime_configs.core.tables import Table, plain

S = TypeVar("S", bound=Section)


def packed(section: S) -> S:
    """A copy of `section` whose parts share one record, which has only what concerns them."""
    trace = trace_of(section)
    if trace is None or trace.record.is_packed:  # It is a part of what is being pickled.
        return section
    record = _narrowed(trace) if trace.path else copy.copy(trace.record)
    record.is_packed = True
    copied: S = _with_record(section, trace.record, record)
    return copied


def _with_record(value: Any, old: Record, new: Record) -> Any:
    if type(value) is list:
        return [_with_record(item, old, new) for item in value]
    if type(value) is dict:
        return {key: _with_record(inner, old, new) for key, inner in value.items()}
    if not is_section(type(value)) or (trace := trace_of(value)) is None or trace.record is not old:
        return value
    section = copy.copy(value)
    section.__dict__.update(_with_record(section.__dict__, old, new))
    return set_trace(section, trace._replace(record=new))


def _narrowed(trace: Trace) -> Record:
    """The record without anything that lies outside the traced section."""
    whole, path, table = trace
    for depth in range(len(path), 0, -1):
        inner, table = table, Table()
        table.place(path[depth - 1], inner, whole.origin(path[:depth]))
    record = Record(plain(table), table)
    for step in whole.derivations:
        if starts_with(step.target, path):
            record.derivations.append(step)
        elif starts_with(path, step.target) and (value := lookup(step.value, path[len(step.target) :])) is not ABSENT:
            record.derivations.append(step._replace(key=path[len(step.owner) :], value=value))
    record.drawn, record.implied, record.outlines = (
        {key: value for key, value in by_path.items() if starts_with(key, path)}
        for by_path in (whole.drawn, whole.implied, whole.outlines)
    )
    record.is_finished, record.has_outlines, record.options = whole.is_finished, whole.has_outlines, whole.options
    if whole.loaded_from is not None:
        values = {"written": record.given, "derived": [{"value": step.value} for step in record.derivations]}
        record.loaded_from = whole.loaded_from.without_layers([str(leaf) for _, leaf in leaves(values)])
    return record
