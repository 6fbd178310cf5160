"""How prime-rl reads values in tables that take any key."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.provenance import snapshot
from prime_configs.core.schema.fields import Key
from prime_configs.core.shorthands import Rewriting
from prime_configs.core.tables import Table


class NumbersFromText:
    """A shorthand that converts text to numbers and booleans in open tables that hold nothing but text.

    This is how prime-rl gives flags their types there. It also converts quoted values in files, and misses flags
    in a table that has a value of another type.
    """

    def __init__(self, *keys: str) -> None:
        self.keys = keys

    def __call__(self, table: Table, rewriting: Rewriting) -> None:
        for key in self.keys:
            entries = table.get(key)
            if not isinstance(entries, Table):
                continue
            if not all(isinstance(value, str) for value in entries.values()):
                warn_of_text_flags(entries, rewriting, "the table also holds other types, or is nested")
                continue
            for name, text in entries.items():
                entries[name] = value = from_text(text)
                if value is not text and (origin := entries.origin(name)) and not rewriting.is_from_flag(origin):
                    message = (
                        f"{shown_key(origin)} = {shown(text, origin)} loses its quotes and becomes "
                        f"{shown(value, origin)}, because every value in its table is text"
                    )
                    hint = (
                        "drop the quotes if that is meant; to keep the text, put a number or boolean in the table too"
                    )
                    rewriting.report(Finding("warning", "converted", message, origin, hint, at_value=True))


def from_text(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        if str(int(text)) == text:
            return int(text)
    except ValueError:
        pass
    if text in ("inf", "+inf", "-inf") or (text[:1].isdigit() and not set(text) & set(".eE")):
        return text
    try:
        number = float(text)
    except ValueError:
        return text
    return text if math.isnan(number) else number


def warn_of_text_flags(table: Table, rewriting: Rewriting, why: str, skip: Sequence[str] = ()) -> None:
    """Warn of each flag in `table` that was surely meant as a number or boolean."""
    for origin, text in _texts(table, skip):
        if from_text(text) is not text and rewriting.is_from_flag(origin):
            message = f"{shown_key(origin)} stays the text {shown(text, origin)}, because {why}"
            rewriting.report(Finding("warning", "stays-text", message, origin, "set it in a file, without quotes"))


def _texts(table: Table, skip: Sequence[str]) -> Iterator[tuple[Any, str]]:
    for name, value in table.items():
        if isinstance(value, Table):
            yield from _texts(value, ())
        elif isinstance(value, str) and name not in skip and (origin := table.origin(name)):
            yield origin, value


def is_inner(trail: Sequence[Key]) -> bool:
    """Whether a path leads through a section that is optional or tagged, where prime-rl's parser knows no types."""
    for key in trail:
        if not key.shape.sections:
            return False
        if key.shape.nullable or key.shape.tag:
            return not (key.shape.nullable and key.shape.tag)
    return False


def read_open_word(text: str, trail: Sequence[Key]) -> Any:
    """The value of a flag in an open table: its text, or parsed JSON if `is_inner` holds for its path."""
    if text.startswith(("[", "{")) and is_inner(trail):
        try:
            return snapshot(json.loads(text))
        except (ValueError, RecursionError):
            pass
    return text
