"""Finds the sections in a config."""

from __future__ import annotations

from typing import Any

from prime_configs.core.paths import KeyPath
from prime_configs.core.pydantic_compat import written_keys
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.section import Section


def sections_of(value: Any, path: KeyPath = (), *, only_written: bool = False) -> list[tuple[KeyPath, Section]]:
    """Each section in `value`, children before their parents."""
    found: list[tuple[KeyPath, Section]] = []
    _collect(value, path, only_written, found)
    return found


def _collect(value: Any, path: KeyPath, only_written: bool, found: list[tuple[KeyPath, Section]]) -> None:
    cls: Any = type(value)
    if hasattr(cls, "__shorthands__"):
        for name in fields_of(cls).nested_names:
            inner = value.__dict__.get(name)
            if inner is not None and (not only_written or name in written_keys(value)):
                _collect(inner, (*path, name), only_written, found)
        found.append((path, value))
    elif isinstance(value, (list, dict)):
        for key, entry in enumerate(value) if isinstance(value, list) else value.items():
            _collect(entry, (*path, key), only_written, found)
