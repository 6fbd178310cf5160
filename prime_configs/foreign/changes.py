"""Finds the written values that come out of their code different, or not at all."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from prime_configs.core.paths import ABSENT, KeyPath, child
from prime_configs.core.tables import NONE
from prime_configs.foreign.answers import Instance, PathText

_ASKS_FOR_A_VALUE = (None, NONE, "auto")
_TRUE_WORDS = ("true", "t", "yes", "y", "on", "1")


class Change(NamedTuple):
    path: KeyPath
    written: Any
    result: Any
    """ABSENT if its table has no such key."""


def part_of(value: Any, path: KeyPath) -> Any:
    """Like `lookup`, in a value that has Instances."""
    for part in path:
        value = child(value.values if isinstance(value, Instance) else value, part)
    return value


def changes(written: Any, result: Any, path: KeyPath = ()) -> Iterator[Change]:
    if isinstance(written, dict) and isinstance(result, (dict, Instance)):
        for key, inner in written.items():
            yield from changes(inner, part_of(result, (key,)), (*path, key))
    elif isinstance(written, list) and isinstance(result, list) and any(isinstance(item, dict) for item in written):
        for index, item in enumerate(written if len(written) == len(result) else ()):
            yield from changes(item, result[index], (*path, index))
    elif result is ABSENT or not is_kept(written, result) or (written == NONE and isinstance(result, Instance)):
        yield Change(path, written, result)


def is_kept(written: Any, result: Any) -> bool:
    """Whether `result` is what was written, as its type reads it, or was asked for by a word such as "auto"."""
    if written in _ASKS_FOR_A_VALUE or written == result:
        return True
    if result is None:
        return not written and not isinstance(written, dict)
    if isinstance(result, PathText):
        return os.path.abspath(os.path.expanduser(str(written))) == os.path.abspath(os.path.expanduser(result))
    if isinstance(result, list):  # A rule may add to a list, and a set has no order.
        items = written if isinstance(written, list) else [written]
        return all(item in result or any(is_kept(item, other) for other in result) for item in items)
    if isinstance(result, (dict, Instance)) or isinstance(written, (dict, list)):
        return True  # A short form, such as a name that stands for a table.
    if isinstance(written, str) and isinstance(result, (bool, int, float)):
        return _read_as(written, type(result)) == result or result != result
    return str(written) == str(result) or result != result  # nan is not equal to itself.


def _read_as(text: str, kind: type) -> Any:
    try:
        return text.lower() in _TRUE_WORDS if kind is bool else float(text)
    except ValueError:
        return ABSENT
