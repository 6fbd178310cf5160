"""The text that `diff` prints."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from prime_configs.core.errors.formatting import LONGEST_ECHO, shortened
from prime_configs.tools.explain.origins import Origin
from prime_configs.tools.pages import Page, folded

if TYPE_CHECKING:
    from prime_configs.tools.diff.diff import Change

_MOST_INCIDENTAL = 2
_LONGEST_KEY = 200
_CONTEXT = 12
_STYLES = {"+": "ok", "-": "error", "~": "warning"}


def change_lines(change: Change, page: Page, *, everything: bool = False) -> Iterator[str]:
    """The lines for one change and its effects. With `everything`, no keys are left out or folded into one line."""
    if change.kind == "schema" and change.before and change.after:
        yield from page.row(f"~ {change.before.value} -> {change.after.value}", "the schema", style="warning")
    else:
        yield from page.row(_line(page, change), _locations(change), style=_STYLES[_sign(change)])
    yield from _reasons(change, page, 4)

    is_complete = everything or len(change.incidental) <= _MOST_INCIDENTAL
    effects = (*change.effects, *change.incidental) if is_complete else change.effects
    values = functools.partial(_values, page)
    rows = ((effect.path, effect, 1) for effect in effects) if everything else folded(effects, _path, values)
    for key, effect, count in rows:
        yield from page.row(_line(page, effect, key), f"{count} entries" if count > 1 else "", 4)
        yield from page.prose(effect.note or "", 8, "dim")
    if not is_complete:
        added = sum(effect.before is None for effect in change.incidental)
        for sign, count in (("+", added), ("-", len(change.incidental) - added)):
            if count:
                yield from page.prose(f"{sign} {count} unwritten {'key' if count == 1 else 'keys'}", 4, "dim")


def _path(change: Change) -> str:
    return change.path


def _sign(change: Change) -> str:
    return "+" if change.before is None else "-" if change.after is None else "~"


def _line(page: Page, change: Change, key: str | None = None) -> str:
    return f"{_sign(change)} {shortened(key or change.path, _LONGEST_KEY)} = {_values(page, change)}"


def _values(page: Page, change: Change) -> str:
    values = [origin.value for origin in (change.before, change.after) if origin]
    words = [page.worded(value) for value in values]
    if len(words) == 1:
        return words[0]
    if words[0] == words[1] and values[0] == values[1]:
        return f"{words[0]}, changed"  # A secret.
    return " -> ".join(_from_the_difference(page, *values) if max(map(len, words)) >= LONGEST_ECHO else words)


def _from_the_difference(page: Page, a: Any, b: Any) -> list[str]:
    """Two long values as text, each starting near their first difference, since they will be cut short."""
    if type(a) is type(b) and isinstance(a, (str, list)):
        shared = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
        if isinstance(a, str) and shared > _CONTEXT:
            return [page.shown(f"...{text[shared - _CONTEXT :]}") for text in (a, b)]
        if isinstance(a, list) and shared > 1:
            return [f"[..., {page.shown(items[shared - 1 :])[1:]}" for items in (a, b)]
    return [page.worded(a), page.worded(b)]


def _locations(change: Change) -> str:
    return " -> ".join(dict.fromkeys(origin.place for origin in (change.before, change.after) if origin))


def _reasons(change: Change, page: Page, indent: int) -> Iterator[str]:
    derived: list[Origin] = [origin for origin in (change.after, change.before) if origin and origin.why]
    if change.kind == "resolved" and derived:
        yield from page.prose(f"because {derived[0].why}", indent, "dim")
    yield from page.prose(change.note or "", indent, "dim")
