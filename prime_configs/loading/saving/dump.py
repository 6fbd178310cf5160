"""Writes configs as TOML or YAML that loads back equal."""

import datetime
import os
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from pathlib import PurePath
from typing import Any, Literal

from pydantic import BaseModel

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import shown
from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import completed, given, trace_of
from prime_configs.core.schema.saved_none import needs_sentinel
from prime_configs.core.schema.shapes import require_config
from prime_configs.core.tables import NONE
from prime_configs.loading.layers import FORMATS
from prime_configs.loading.references.marks import escaped, is_missing
from prime_configs.loading.saving.atomic import write_atomically
from prime_configs.loading.saving.nulls import saved_table, unsayable, with_sentinels
from prime_configs.loading.saving.rich_values import spelled_out

_LONGEST_INTEGER_IN_BITS = 14_280  # 4,300 digits


def dumps(config: BaseConfig, resolved: bool = False, *, format: Literal["toml", "yaml"] = "toml") -> str:
    """The config as TOML or YAML: what was given, merged, or with `resolved` every value.

    If the class reads references, they are kept as written, and text that looks like one is escaped. Even with
    `resolved`, a secret that came from `oc.env` is saved as that reference.

    Raises ConfigError, naming the key, for a value that the format cannot hold.
    """
    require_config(config)
    if format not in ("toml", "yaml"):
        raise ValueError(f'format is "toml" or "yaml", not {format!r}')
    trace = trace_of(config)
    loaded = trace.record.loaded_from if trace else None
    cls, has_null = type(config), format == "yaml"
    keeps_references = config.__options__.references and trace and not (resolved or trace.path)
    written = loaded.written if loaded and keeps_references else None
    if trace and loaded and written is not None:
        written = completed(trace.record.standing(written), config, lambda value: escaped(value, loaded.secrets))
    if resolved:
        table = resolved_table(config, None if has_null else NONE)
    elif has_null:
        table = given(config) if written is None else written
    else:
        table = saved_table(config, written)
    table = _savable(spelled_out(cls, table), has_null=has_null)
    if config.__options__.references:
        keeps_missing = loaded is not None and loaded.stack.dialect == "hydra"
        table = escaped(table, loaded.secrets if loaded else {}, written or (keeps_missing and _missing_in(table)))
    if has_null:
        from prime_configs.loading.saving.yaml_writer import write_yaml

        return write_yaml(cls, table)

    from prime_configs.loading.saving.toml_writer import write_toml

    return write_toml(table)


def dump(config: BaseConfig, path: str | os.PathLike[str], resolved: bool = False) -> None:
    """Write `dumps(config, resolved)` to a file, which holds either all of it or what it held before.

    It is YAML if the name ends in `.yaml` or `.yml`, and else TOML.
    """
    language = FORMATS.get(os.path.splitext(path)[1])
    if language == "json":
        message = "dump writes TOML or YAML, which could not be read back from a file of this name"
        raise ConfigError.of("unsavable", message, file=os.fspath(path), hint="end the name in .toml or .yaml")
    write_atomically(path, dumps(config, resolved, format="yaml" if language == "yaml" else "toml").encode())


def _missing_in(value: Any) -> Any:
    """The same tables and lists, with nothing but each `???`, which Hydra lets stay in a config."""
    if isinstance(value, dict):
        return {key: _missing_in(inner) for key, inner in value.items()}
    return [_missing_in(item) for item in value] if isinstance(value, list) else is_missing(value) and value


def to_toml(table: dict[str, Any]) -> str:
    from prime_configs.loading.saving.toml_writer import write_toml

    return write_toml(_savable(table, has_null=False))


def to_yaml(cls: type[BaseConfig], table: dict[str, Any]) -> str:
    from prime_configs.loading.saving.yaml_writer import write_yaml

    return write_yaml(cls, _savable(spelled_out(cls, table), has_null=True))


def _savable(table: dict[str, Any], *, has_null: bool) -> dict[str, Any]:
    problems: list[Diagnostic] = []
    writable: dict[str, Any] = _writable(table, (), problems, has_null)
    if problems:
        raise ConfigError(problems)
    return writable


def resolved_table(value: Any, none: str | None = NONE) -> Any:
    """Every value as plain data. A None is written, as `none`, if it was given or has another default."""
    if isinstance(value, BaseConfig):
        if not value.__options__.saves_defaults:
            return given(value) if none is None else with_sentinels(type(value), given(value))
        return {
            name: none if inner is None else resolved_table(inner, none)
            for name, inner in value
            if inner is not None or needs_sentinel(value, name) or (none is None and name in value.model_fields_set)
            if name not in value.__unsaved__()
        }
    if isinstance(value, dict):
        return {key: resolved_table(inner, none) for key, inner in value.items()}
    return [resolved_table(item, none) for item in value] if isinstance(value, list) else value


def _writable(value: Any, path: KeyPath, problems: list[Diagnostic], has_null: bool) -> Any:
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json", exclude_unset=True)
    if isinstance(value, dict):
        problems += _unsayable_keys(value, path)
        return {key: _writable(inner, (*path, key), problems, has_null) for key, inner in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        items = sorted(value, key=repr) if isinstance(value, (set, frozenset)) else value
        return [_writable(item, (*path, index), problems, has_null) for index, item in enumerate(items)]
    if isinstance(value, PurePath):
        value = value.as_posix()  # It may be written on Windows, for a cluster.
    if value is None:
        if not has_null:
            reason = "is null, which TOML can only say for a section's own keys"
            problems.append(replace(unsayable(path, reason), hint="save it as YAML, which has null"))
    elif isinstance(value, str) and not _is_unicode(value):
        problems.append(unsayable(path, "is not valid Unicode"))
    elif isinstance(value, int) and value.bit_length() > _LONGEST_INTEGER_IN_BITS:
        problems.append(unsayable(path, "has more digits than Python reads back"))
    elif isinstance(value, datetime.time) and value.tzinfo is not None and not has_null:
        problems.append(unsayable(path, "is a time with a zone, which TOML lacks"))
    elif not isinstance(value, (str, int, float, datetime.date, datetime.time)):
        problems.append(unsayable(path, f"is of type {type(value).__name__}, which a config file cannot hold"))
    return value


def _unsayable_keys(table: dict[Any, Any], path: KeyPath) -> Iterator[Diagnostic]:
    for key in table:
        if not (isinstance(key, str) and _is_unicode(key)):
            yield unsayable(path, f"has the key {shown(key)}, but a file's keys are text")


def _is_unicode(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)
