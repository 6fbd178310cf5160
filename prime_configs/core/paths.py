"""Paths into nested tables, lists and configs."""

import functools
import re
from collections.abc import Iterator
from enum import Enum
from typing import Any, Final

KeyPath = tuple[str | int, ...]


class Absent(Enum):
    ABSENT = "absent"


ABSENT: Final = Absent.ABSENT
"""Stands for no value at all, since None is a value."""

SCALARS = frozenset({str, int, float, bool, type(None)})
"""Most values are of exactly one of these types, which is much quicker to tell than `isinstance` of a model."""

_BARE_KEY = re.compile(r"[\w*-]+").fullmatch


@functools.lru_cache(maxsize=4096)
def _split(text: str) -> KeyPath:
    return tuple(int(part) if is_index(part) else part for part in text.split(".")) if text else ()


def is_index(part: str) -> bool:
    return part.isascii() and part.isdigit() and len(part) < 10


def as_path(key: str | KeyPath) -> KeyPath:
    """`"env.0.id"` as `("env", 0, "id")`. Pass a tuple for a key that holds a dot."""
    return _split(key) if isinstance(key, str) else key


def dotted(path: KeyPath) -> str:
    """The path as a user would type it, quoting keys as TOML does."""
    return ".".join([part if _BARE_KEY(part) else f'"{part}"' for part in map(str, path)])


def starts_with(path: KeyPath, prefix: KeyPath) -> bool:
    return path[: len(prefix)] == prefix


def matches(path: KeyPath, pattern: KeyPath) -> bool:
    """Whether `path` is `pattern`, in which `*` stands for any one key or index."""
    return len(path) == len(pattern) and all(want in ("*", part) for part, want in zip(path, pattern, strict=True))


def pattern_of(path: KeyPath) -> KeyPath:
    """`path` with `*` for each list index."""
    return tuple("*" if isinstance(part, int) else part for part in path)


def underscored(path: KeyPath) -> KeyPath:
    """`path` with underscores for the dashes that a flag is typed with."""
    return tuple(part.replace("-", "_") if isinstance(part, str) else part for part in path)


def is_model(value: Any) -> bool:
    """Whether it is a section or another pydantic model. Quicker than `isinstance`, and needs no pydantic."""
    return hasattr(type(value), "model_extra")


def values_of(model: Any) -> dict[str, Any]:
    """A model's values by key. `dict(model)` would take a field named `keys` for a mapping's method."""
    return dict(iter(model))


def has_tables(value: Any) -> bool:
    """Whether plain data is a table or a list of tables, as opposed to one key's value."""
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))


def child(holder: Any, part: str | int) -> Any:
    """One step into a table, list or config; ABSENT if there is nothing."""
    if isinstance(holder, dict):
        return holder.get(part, ABSENT)
    if isinstance(holder, list):
        return holder[part] if isinstance(part, int) and 0 <= part < len(holder) else ABSENT
    if hasattr(type(holder), "model_extra"):  # `is_model`, without the cost of a call.
        values = holder.__dict__
        return values[part] if part in values else (holder.model_extra or {}).get(part, ABSENT)
    return ABSENT


def lookup(holder: Any, key: str | KeyPath) -> Any:
    """The value at a path; ABSENT if there is nothing."""
    for part in as_path(key):
        holder = child(holder, part)
    return holder


def leaves(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Each scalar, plain list and empty table in plain data, with its path."""
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from leaves(inner, (*path, key))
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for index, item in enumerate(value):
            yield from leaves(item, (*path, index))
    else:
        yield path, value


def with_value(holder: Any, path: KeyPath, value: Any) -> Any:
    """A copy of `holder` with `value` at `path`, or without that key for ABSENT. Tables are made on the way."""
    if not path:
        return value
    copy: Any = holder.copy() if isinstance(holder, (dict, list)) else {}
    copy[path[0]] = with_value(child(holder, path[0]), path[1:], value)
    if copy[path[0]] is ABSENT:
        del copy[path[0]]
    return copy


def shared_depth(one: KeyPath, other: KeyPath) -> int:
    """How many parts the two paths start with in common."""
    return max(depth for depth in range(min(len(one), len(other)) + 1) if one[:depth] == other[:depth])


def same(left: Any, right: Any) -> bool:
    """Equality as TOML sees it: `true` is not 1, and `nan` is itself."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(inner, right[key]) for key, inner in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    if isinstance(left, bool) != isinstance(right, bool):
        return False
    return bool(left == right or (left != left and right != right))
