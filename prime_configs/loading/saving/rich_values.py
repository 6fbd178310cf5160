"""Values of types that TOML lacks, such as durations, as plain data that their key's type reads back."""

import dataclasses
import datetime
import functools
from collections.abc import Mapping
from enum import Enum
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import own_tags
from prime_configs.core.schema.key_lookup import find_targets

_PLAIN = (str, int, float, type(None), PurePath, datetime.date, datetime.time)


def spelled_out(cls: type[BaseConfig], value: Any, path: KeyPath = ()) -> Any:
    """`value`, at `path` in a `cls`, as plain data. Only typed keys are converted, as only they convert back."""
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: spelled_out(cls, inner, (*path, key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [spelled_out(cls, item, (*path, index)) for index, item in enumerate(value)]
    if isinstance(value, _PLAIN) or not _has_rich_type(cls, path):
        return value
    return _plain(value, _default_at(cls, path) if dataclasses.is_dataclass(value) else None)


def _default_at(cls: type[BaseConfig], path: KeyPath) -> Any:
    """The default that fills in a table for the dataclass at `path`."""
    for target in find_targets(cls, path):
        if target.trail and not target.trail[-1].required:
            names = path[len(path) - target.undeclared :]
            return functools.reduce(
                lambda holder, name: getattr(holder, str(name), None), names, target.trail[-1].default()
            )
    return None


def _has_rich_type(cls: type[BaseConfig], path: KeyPath) -> bool:
    for target in find_targets(cls, path):
        shape = target.trail[-1].shape if target.trail else None
        while shape and not shape.opaque:
            shape = shape.item or shape.entry
        if shape and not shape.is_any:
            return True
    return False


def _plain(value: Any, default: Any = None) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value)
    if hasattr(type(value), "get_secret_value"):
        return _plain(value.get_secret_value())
    if isinstance(value, BaseModel):
        value = own_tags(value) | value.model_dump(by_alias=True, exclude_unset=True, round_trip=True)
    elif dataclasses.is_dataclass(value):
        # A None is left out only where that would bring it back.
        return {
            f.name: _plain(inner, getattr(default, f.name, None))
            for f in dataclasses.fields(value)
            if f.init
            and ((inner := getattr(value, f.name)) is not None or getattr(default, f.name, f.default) is not None)
        }
    if isinstance(value, Mapping):
        return {str(key) if isinstance(key, (int, float)) else _plain(key): _plain(v) for key, v in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_plain(item) for item in (sorted(value, key=repr) if isinstance(value, (set, frozenset)) else value)]
    try:
        return value if isinstance(value, _PLAIN) else to_jsonable_python(value)
    except (PydanticSerializationError, UnicodeError):
        return value  # It is reported with everything else that cannot be saved.
