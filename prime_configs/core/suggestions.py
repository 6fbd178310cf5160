"""Fixes to try for a key or a value that does not fit the schema."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prime_configs.core.display import listed, nearest, shown, shown_key
from prime_configs.core.layouts import layout_of, walk_keys
from prime_configs.core.paths import ABSENT, KeyPath, pattern_of, starts_with
from prime_configs.core.shapes import Shape

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

WORDS_FOR_NONE = {"none", "null", "nil", "~", ""}
_MOST_SUGGESTIONS = 3
_MOST_LISTED_KEYS = 12


def key_hint(root: type[BaseConfig], section: type[BaseConfig] | None, path: KeyPath) -> tuple[str, KeyPath | None]:
    """For an unknown key at `path`: the hint, and the key that was most likely meant."""
    name, above = str(path[-1]), path[:-1]
    layout = layout_of(section) if section else None
    known = list(layout.keys) if layout else []
    spellings = {str(move.old[0]): move.new for move in (layout.moves if layout else ()) if len(move.old) == 1}
    spellings |= {key: (key,) for key in known}

    if "." in name and name.partition(".")[0] in spellings:
        return f"quotes make it one key; write {shown(name)[1:-1]} without them", None
    homes = _homes(root, name.replace("-", "_"), above)
    if close := nearest(name, spellings, 0.85 if homes else 0.65 if len(name) < 4 else 0.7):
        return f"did you mean {shown_key(spellings[close])}?", above + spellings[close]
    if homes:
        return f"it belongs at {listed(map(shown_key, homes))}", homes[0]
    if (close := nearest(name, _paths_by_name(root), 0.85)) and (homes := _homes(root, close, above)):
        return f"did you mean {listed(map(shown_key, homes))}?", homes[0]
    return f"the keys here are {listed(known, 'and')}" if 0 < len(known) <= _MOST_LISTED_KEYS else "delete it", None


def union_of(root: type[BaseConfig], path: KeyPath, variant: type[BaseConfig] | None) -> Shape | None:
    """The tagged union at `path`, of which `variant` was chosen."""
    return _tagged_shapes(root).get((pattern_of(path), variant))


def value_hint(shape: Shape, value: Any, written: KeyPath) -> str | None:
    name, header = written[-1] if written else "", shown_key(tuple(part for part in written if isinstance(part, str)))
    if isinstance(value, dict) and shape.item and shape.item.sections:
        return f"each entry of a list needs double brackets: [[{header}]]"
    if isinstance(value, list) and shape.sections and all(isinstance(item, dict) for item in value):
        return f"it is one table, so it needs single brackets: [{header}]"
    if value is None:
        return "this key cannot be switched off; delete it to get the default"
    if shape.nullable and (value is False or (isinstance(value, str) and value.lower() in WORDS_FOR_NONE)):
        return 'to switch it off, write "None"'
    if isinstance(value, (dict, list)) or value is ABSENT:
        return None
    if shape.tag and isinstance(value, str):
        return f"write {name} = {{ {shape.tag} = {shown(nearest(value, map(str, shape.variants)) or value, written)} }}"
    if shape.sections and not shape.choices:
        return f"write [{header}], and its keys below that"
    if shape.item:
        return f"write it as a list: [{shown(value, written)}]"
    if shape.choices and (hint := choice_hint(value, shape.choices)):
        return hint
    if {str, Path} & set(shape.scalars) and not isinstance(value, str):
        return "put it in quotes"
    return _number_hint(value) if int in shape.scalars and isinstance(value, str) else None


def _number_hint(text: str) -> str | None:
    try:
        number = float(text.replace(",", ""))
    except ValueError:
        return None
    return f"write {int(number)}" if number.is_integer() and abs(number) < 1e18 else None


def choice_hint(value: Any, choices: list[Any]) -> str | None:
    if not isinstance(value, str) or not value:
        return None
    words = [str(choice) for choice in choices]
    close = nearest(value, words, 0.6) or next((word for word in words if value.lower() in word.lower()), None)
    return f"did you mean {shown(close)}?" if close else None


@functools.cache
def _tagged_shapes(root: type[BaseConfig]) -> dict[tuple[KeyPath, type[BaseConfig] | None], Shape]:
    places = [
        place for path, key, _ in walk_keys(root) for place in ((path, key.shape), ((*path, "*"), key.shape.item))
    ]
    return {(path, cls): shape for path, shape in places if shape and shape.tag for cls in shape.sections}


@functools.cache
def _paths_by_name(root: type[BaseConfig]) -> dict[str, list[KeyPath]]:
    """The paths that end in each name, those that need the fewest sections to be switched on or added first."""
    detours: dict[KeyPath, int] = {}
    for path, key, _ in walk_keys(root):
        above = path[:-2] if path[-2:-1] == ("*",) else path[:-1]
        detours.setdefault(path, detours.get(above, 0) + key.shape.nullable + (key.shape.item is not None))
    found: dict[str, list[KeyPath]] = {}
    for path in sorted(detours, key=lambda path: ("*" in path, detours[path], len(path))):
        found.setdefault(str(path[-1]), []).append(path)
    return found


def _homes(root: type[BaseConfig], name: str, written_in: KeyPath) -> list[KeyPath]:
    """The places where the schema has a key called `name`, of those nearest to where it was written."""
    here = pattern_of(written_in)

    def distance(path: KeyPath) -> tuple[int, int, int]:
        shared = max(depth for depth in range(len(here) + 1) if starts_with(path, here[:depth]))
        return -shared, -len(set(here) & set(path)), path[shared:].count("*")

    paths = [path for path in _paths_by_name(root).get(name, ()) if path[:-1] != here]
    best = min(map(distance, paths), default=None)
    homes = [path for path in paths if distance(path) == best][:_MOST_SUGGESTIONS]
    return [written_in + path[len(here) :] if starts_with(path, here) else path for path in homes]
