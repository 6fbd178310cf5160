"""Finds the sections in a config."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from prime_configs.core.layouts import layout_of
from prime_configs.core.paths import KeyPath

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig


def sections_of(value: Any, path: KeyPath = (), *, only_written: bool = False) -> list[tuple[KeyPath, BaseConfig]]:
    """Each section in `value`, children before their parents."""
    found: list[tuple[KeyPath, BaseConfig]] = []
    _collect(value, path, only_written, found)
    return found


def _collect(value: Any, path: KeyPath, only_written: bool, found: list[tuple[KeyPath, BaseConfig]]) -> None:
    cls: Any = type(value)
    if hasattr(cls, "__shorthands__"):
        for name in layout_of(cls).nested_names:
            inner = value.__dict__.get(name)
            if inner is not None and (not only_written or name in value.__pydantic_fields_set__):
                _collect(inner, (*path, name), only_written, found)
        found.append((path, value))
    elif isinstance(value, (list, dict)):
        for key, entry in enumerate(value) if isinstance(value, list) else value.items():
            _collect(entry, (*path, key), only_written, found)
