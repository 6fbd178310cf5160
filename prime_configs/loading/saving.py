"""Writes configs as TOML that loads back equal."""

import datetime
import os
from collections.abc import Iterator
from enum import Enum
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel

from prime_configs.core.config import BaseConfig
from prime_configs.core.diagnostics import ConfigError, Diagnostic
from prime_configs.core.display import shown
from prime_configs.core.paths import KeyPath
from prime_configs.core.records import given, trace_of
from prime_configs.core.sentinel import needs_sentinel
from prime_configs.core.shapes import require_config
from prime_configs.core.tables import NONE
from prime_configs.loading.atomic import write_atomically
from prime_configs.loading.layers import FORMATS
from prime_configs.loading.marks import escaped
from prime_configs.loading.nulls import saved_table, unsayable, with_sentinels
from prime_configs.loading.rich_values import spelled_out

_LONGEST_INTEGER_IN_BITS = 14_280  # 4,300 digits


def dumps(config: BaseConfig, resolved: bool = False) -> str:
    """The config as TOML: what was given, merged, or with `resolved` every value.

    If the class reads references, they are kept as written, and text that looks like one is escaped. Even with
    `resolved`, a secret that came from `oc.env` is saved as that reference.

    Raises ConfigError, naming the key, for a value that TOML cannot hold.
    """
    require_config(config)
    trace = trace_of(config)
    loaded = trace.record.loaded_from if trace else None
    cls = type(config)
    if not config.__options__.references:
        return to_toml(spelled_out(cls, resolved_table(config) if resolved else saved_table(config, None)))
    written = loaded.written if trace and loaded and not (resolved or trace.path) else None
    table = _savable(spelled_out(cls, resolved_table(config) if resolved else saved_table(config, written)))
    return to_toml(escaped(table, loaded.secrets if loaded else {}, written))


def dump(config: BaseConfig, path: str | os.PathLike[str], resolved: bool = False) -> None:
    """Write `dumps(config, resolved)` to a file, which holds either all of it or what it held before."""
    if FORMATS.get(os.path.splitext(path)[1], "toml") != "toml":
        message = "dump writes TOML, which could not be read back from a file of this name"
        raise ConfigError.of("unsavable", message, file=os.fspath(path), hint="end the name in .toml")
    write_atomically(path, dumps(config, resolved).encode())


def to_toml(table: dict[str, Any]) -> str:
    from prime_configs.loading.toml_writer import write_toml

    return write_toml(_savable(table))


def _savable(table: dict[str, Any]) -> dict[str, Any]:
    problems: list[Diagnostic] = []
    writable: dict[str, Any] = _writable(table, (), problems)
    if problems:
        raise ConfigError(problems)
    return writable


def resolved_table(value: Any) -> Any:
    """Every value as plain data. A None is "None" where leaving it out would load as something else."""
    if isinstance(value, BaseConfig):
        if not value.__options__.saves_defaults:
            return with_sentinels(type(value), given(value))
        return {
            name: NONE if inner is None else resolved_table(inner)
            for name, inner in value
            if inner is not None or needs_sentinel(value, name)
        }
    if isinstance(value, dict):
        return {key: resolved_table(inner) for key, inner in value.items()}
    return [resolved_table(item) for item in value] if isinstance(value, list) else value


def _writable(value: Any, path: KeyPath, problems: list[Diagnostic]) -> Any:
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json", exclude_unset=True)
    if isinstance(value, dict):
        problems += _unsayable_keys(value, path)
        return {key: _writable(inner, (*path, key), problems) for key, inner in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        items = sorted(value, key=repr) if isinstance(value, (set, frozenset)) else value
        return [_writable(item, (*path, index), problems) for index, item in enumerate(items)]
    if isinstance(value, PurePath):
        value = str(value)
    if value is None:
        problems.append(unsayable(path, "is null, which TOML can only say for a section's own keys"))
    elif isinstance(value, str) and not _is_unicode(value):
        problems.append(unsayable(path, "is not valid Unicode"))
    elif isinstance(value, int) and value.bit_length() > _LONGEST_INTEGER_IN_BITS:
        problems.append(unsayable(path, "has more digits than Python reads back"))
    elif isinstance(value, datetime.time) and value.tzinfo is not None:
        problems.append(unsayable(path, "is a time with a zone, which TOML lacks"))
    elif not isinstance(value, (str, int, float, datetime.date, datetime.time)):
        problems.append(unsayable(path, f"is of type {type(value).__name__}, which TOML lacks"))
    return value


def _unsayable_keys(table: dict[Any, Any], path: KeyPath) -> Iterator[Diagnostic]:
    for key in table:
        if not (isinstance(key, str) and _is_unicode(key)):
            yield unsayable(path, f"has the key {shown(key)}, but TOML's keys are text")


def _is_unicode(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)
