"""Reads a resolved config: its values as plain data, its keys' declared names, and the names of list entries."""

from collections.abc import Mapping
from enum import Enum
from pathlib import PurePath
from typing import Any

from prime_configs.core.paths import ABSENT, KeyPath, child, is_index, is_model, lookup, starts_with, underscored
from prime_configs.core.provenance import own_tags
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.shapes import is_section
from prime_configs.launch.parts import EnvSource

_NAMING_KEYS = ("resolved_name", "name", "id")


def plain_values(value: Any) -> Any:
    """A config's values as plain tables and lists, with paths as text."""
    if is_model(value):
        return {name: plain_values(inner) for name, inner in (value.__dict__ | (value.model_extra or {})).items()}
    if isinstance(value, Mapping):
        return {key: plain_values(inner) for key, inner in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        items = value if isinstance(value, (list, tuple)) else sorted(value, key=repr)
        return [plain_values(item) for item in items]
    if isinstance(value, PurePath):
        return value.as_posix()
    return plain_values(value.value) if isinstance(value, Enum) else value


def declared_default(config: Any, path: KeyPath) -> Any:
    """What the key at `path` holds if nothing sets it, as plain data; ABSENT if it is required or undeclared."""
    cls = type(lookup(config, path[:-1]))
    key = fields_of(cls).keys.get(str(path[-1])) if path and is_section(cls) else None
    return ABSENT if key is None or key.required or key.needs_other_keys else plain_values(key.default())


def own_path(config: Any, typed: KeyPath) -> KeyPath:
    """The declared path of the key `typed`, which may have aliases, dashes, and list entries by name."""
    path: KeyPath = ()
    holder, rest = config, typed
    while rest:
        if is_section(type(holder)):
            rest = _after_moves(type(holder), rest)
        part = _entry_index(holder, rest[0]) if isinstance(holder, list) else rest[0]
        if child(holder, part) is ABSENT:
            part = next(
                (other for other in (*underscored((part,)), str(part)) if child(holder, other) is not ABSENT), part
            )
        path, holder, rest = (*path, part), child(holder, part), rest[1:]
    return path


def _after_moves(cls: Any, typed: KeyPath) -> KeyPath:
    for move in fields_of(cls).moves:
        if starts_with(typed, move.old) or starts_with(underscored(typed), move.old):
            typed = move.new + typed[len(move.old) :]
    return typed


def _entry_index(entries: list[Any], part: str | int) -> str | int:
    if isinstance(part, int) or is_index(part):
        return int(part)
    names = entry_names(entries) or []
    return names.index(part) if part in names else part


def entry_names(entries: Any) -> list[str] | None:
    """What tells a list's entries apart: their names, ids or tags. None if only their indices do."""
    if not isinstance(entries, list):
        return None
    for key in (*_NAMING_KEYS, None):
        names = [_name(entry, key) for entry in entries]
        if all(name and isinstance(name, str) for name in names) and len(set(names)) == len(names):
            return names
    return None


def _name(entry: Any, key: str | None) -> Any:
    """The entry's value for `key` or, without a key, its tag."""
    if isinstance(entry, dict):
        return entry.get(key or "type")
    if not is_model(entry):
        return None
    if key == "resolved_name" and not hasattr(type(entry), key):  # A checkout's sources have no properties.
        source = EnvSource(entry, "")
        return source.name if source.taskset_id.key else None
    return getattr(entry, key, None) if key else next(iter(own_tags(entry).values()), None)
