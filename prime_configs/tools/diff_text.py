"""What `diff` found, for people."""

from collections.abc import Iterator
from typing import Any

from prime_configs.core.display import LONGEST_ECHO, shortened, shown
from prime_configs.tools.diff import Change
from prime_configs.tools.origins import Origin
from prime_configs.tools.pages import Page, folded, worded

_MOST_INCIDENTAL = 2
_LONGEST_KEY = 200
_CONTEXT = 12
_STYLES = {"+": "ok", "-": "error", "~": "warning"}


def change_lines(change: Change, page: Page, *, everything: bool = False) -> Iterator[str]:
    """With `everything`, no keys are left out or folded into one line."""
    if change.kind == "schema" and change.before and change.after:
        yield from page.row(f"~ {change.before.value} -> {change.after.value}", "the schema", style="warning")
    else:
        yield from page.row(_line(change), _places(change), style=_STYLES[_sign(change)])
    yield from _remarks(change, page, 4)

    is_complete = everything or len(change.incidental) <= _MOST_INCIDENTAL
    effects = (*change.effects, *change.incidental) if is_complete else change.effects
    rows = ((effect.path, effect, 1) for effect in effects) if everything else folded(effects, _path, _values)
    for key, effect, count in rows:
        yield from page.row(_line(effect, key), f"{count} entries" if count > 1 else "", 4)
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


def _line(change: Change, key: str | None = None) -> str:
    return f"{_sign(change)} {shortened(key or change.path, _LONGEST_KEY)} = {_values(change)}"


def _values(change: Change) -> str:
    values = [origin.value for origin in (change.before, change.after) if origin]
    words = [worded(value) for value in values]
    if len(words) == 1:
        return words[0]
    if words[0] == words[1] and values[0] == values[1]:
        return f"{words[0]}, changed"  # A secret.
    return " -> ".join(_from_the_difference(*values) if max(map(len, words)) >= LONGEST_ECHO else words)


def _from_the_difference(a: Any, b: Any) -> list[str]:
    """Long values are cut short, so start them near where they part."""
    if type(a) is type(b) and isinstance(a, (str, list)):
        shared = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
        if isinstance(a, str) and shared > _CONTEXT:
            return [shown(f"...{text[shared - _CONTEXT :]}") for text in (a, b)]
        if isinstance(a, list) and shared > 1:
            return [f"[..., {shown(items[shared - 1 :])[1:]}" for items in (a, b)]
    return [worded(a), worded(b)]


def _places(change: Change) -> str:
    return " -> ".join(dict.fromkeys(origin.place for origin in (change.before, change.after) if origin))


def _remarks(change: Change, page: Page, indent: int) -> Iterator[str]:
    derived: list[Origin] = [origin for origin in (change.after, change.before) if origin and origin.why]
    if change.kind == "resolved" and derived:
        yield from page.prose(f"because {derived[0].why}", indent, "dim")
    yield from page.prose(change.note or "", indent, "dim")
