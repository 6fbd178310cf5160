"""Notices what a program changed in a finished config, as by appending to one of its lists.

A record keeps an outline of each value that can be changed in place. A value that no longer fits it was edited.
"""

import dataclasses
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from prime_configs.core.paths import SCALARS, is_model, values_of
from prime_configs.core.pydantic_compat import extra_values

IMMUTABLE = SCALARS | {type(Path())}
"""The types of most values that cannot be changed in place."""

_EMPTY: dict[type, Any] = {list: [], dict: {}}


def remember_values(section: Any, changeable: Callable[[Any], Iterable[str] | None]) -> None:
    """Store the outlines for `section`, and for each section below it that has the same record.

    `changeable` gives the keys of a frozen class that may hold a mutable value, and None for any other class.
    """
    record, path, _ = section.__trace__
    values, names = section.__dict__, changeable(type(section))
    below: list[Any] = []
    outlines = {}
    if extras := extra_values(section):
        values, names = values | extras, None if names is None else [*names, *extras]
    for name in values if names is None else names:
        value = values.get(name)
        if names is None:
            outlines[name] = _outline(value, below)
        elif hasattr(type(value), "__trace__"):
            below.append(value)
        elif type(value) not in IMMUTABLE and (type(value) not in _EMPTY or value):
            outlines[name] = _outline(value, below)
    record.has_outlines = True
    if outlines:
        record.outlines[path] = outlines
    for inner in below:
        if (trace := getattr(inner, "__trace__", None)) and trace.record is record:
            remember_values(inner, changeable)


def edited_keys(section: Any) -> list[str]:
    """The keys of `section` whose values were changed. A change within an inner section counts for that section."""
    record, path, _ = getattr(section, "__trace__", None) or (None, (), None)
    if record is None or not record.has_outlines:
        return []
    outlines = record.outlines.get(path, {})
    if not section.model_config.get("frozen"):
        return [name for name, value in section if _differs(_outline(value, []), outlines.get(name, ...))]
    return [
        name
        for name, value in section
        if type(value) not in IMMUTABLE
        and not hasattr(type(value), "__trace__")
        and _differs(_outline(value, []), outlines.get(name, _EMPTY.get(type(value))))
    ]


def _outline(value: Any, sections: list[Any] | None) -> Any:
    """A copy to compare `value` with later. The sections in it are added to `sections`, or outlined if that is None."""
    if type(value) in IMMUTABLE:
        return value
    if isinstance(value, list):
        return [_outline(item, sections) for item in value]
    if isinstance(value, dict):
        return {key: _outline(inner, sections) for key, inner in value.items()}
    if is_model(value):
        if sections is not None and (trace := getattr(value, "__trace__", None)):
            sections.append(value)
            return type(value), trace.path, trace.table  # They stand for the section, in copies and pickles too.
        return type(value), _outline(values_of(value), None)
    if isinstance(value, tuple):
        return tuple(_outline(item, None) for item in value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return type(value), [_outline(getattr(value, field.name, None), None) for field in dataclasses.fields(value)]
    return set(value) if isinstance(value, set) else value


def _differs(now: Any, before: Any) -> bool:
    try:
        return [now] != [before]  # In a list, a value is equal to itself, even if it is NaN.
    except (ValueError, RuntimeError):  # Two arrays or tensors.
        return True
