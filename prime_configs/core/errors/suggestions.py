"""Fixes to try for a key or a value that does not fit the schema."""

from __future__ import annotations

import functools
import re
from itertools import islice
from pathlib import Path
from typing import Any

from prime_configs.core.errors.formatting import listed, nearest, shown, shown_key
from prime_configs.core.errors.hints import did_you_mean, one_of
from prime_configs.core.paths import ABSENT, KeyPath, as_path, leaves, pattern_of, starts_with
from prime_configs.core.schema.fields import fields_of, walk_keys
from prime_configs.core.schema.key_lookup import declared_at
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape

WORDS_FOR_NONE = {"none", "null", "nil", "~", ""}
_MOST_SUGGESTIONS = 3
_MOST_LISTED_KEYS = 12


def key_hint(
    root: type[Section], section: type[Section] | None, path: KeyPath, value: Any = ABSENT
) -> tuple[str | None, KeyPath | None]:
    """The hint for an unknown key at `path`, and the key that was most likely meant."""
    name, above = str(path[-1]), path[:-1]
    fields = fields_of(section) if section else None
    spellings = {str(move.old[0]): move.new for move in (fields.moves if fields else ()) if len(move.old) == 1}
    spellings |= {key: (key,) for key in (fields.keys if fields else ())}

    if "." in name and name.partition(".")[0] in spellings:
        return f"quotes make it one key; write {shown(name)[1:-1]} without them", None
    synonyms = synonym_paths(root, path)
    candidates = _nearest_paths([*synonyms, *_namesakes(root, name.replace("-", "_"), above)], above)
    if translated := [candidate for candidate in candidates if pattern_of(candidate) in synonyms]:
        return one_of("the key for that is {}", path, _first_of_each_name(translated)), translated[0]
    if close := nearest(name, spellings, 0.85 if candidates else 0.65 if len(name) < 4 else 0.7):
        # A key that the schema has elsewhere may be misplaced, not misspelt.
        meant, text = above + spellings[close], f"did you mean {shown_key(spellings[close])}?"
        return did_you_mean(path, meant, () if candidates else spellings, text), meant
    is_another_tools = isinstance(value, dict) and any(f"{name}.{key}" in root.__synonyms__() for key in value)
    if candidates and not is_another_tools:
        return one_of("it belongs at {}", path, candidates), candidates[0]
    close = None if is_another_tools else nearest(name, _paths_by_name(root), 0.85)
    if close and (candidates := _nearest_paths(_namesakes(root, close, above), above)):
        return one_of("did you mean {}?", path, candidates), candidates[0]
    for inner, _ in islice(leaves(value, (name,)), _MOST_LISTED_KEYS):
        # Another tool's section, such as verl's `actor_rollout_ref`, may hold its words.
        if len(inner) > 1 and (candidates := _nearest_paths(synonym_paths(root, inner), above)):
            return f"the key for {shown_key(inner)} is {listed(map(shown_key, _first_of_each_name(candidates)))}", None
    return "; ".join(filter(None, (keys_here(section), root.__fallback_hint__()))) or None, None


def synonym_paths(root: type[Section], path: KeyPath) -> list[KeyPath]:
    """The schema's keys for another tool's word, which is the last part of `path` or its last two."""
    words, synonyms = [str(part).lower().replace("-", "_") for part in path[-2:]], root.__synonyms__()
    ends = map(as_path, synonyms.get(".".join(words)) or synonyms.get(words[-1], ()))
    namesakes = ((end, known) for end in ends for known in _paths_by_name(root).get(str(end[-1]), ()))
    return list(dict.fromkeys(known for end, known in namesakes if ("^", *known)[-len(end) :] == end))


def _first_of_each_name(paths: list[KeyPath]) -> list[KeyPath]:
    first = {path[-1]: path for path in reversed(paths)}
    return [path for path in paths if first[path[-1]] == path]


def keys_here(section: type[Section] | None) -> str | None:
    """A hint that lists a section's keys, if it has few."""
    known = fields_of(section).keys if section else {}
    return f"the keys here are {listed(known, 'and')}" if 0 < len(known) <= _MOST_LISTED_KEYS else None


def union_of(root: type[Section], path: KeyPath, variant: type[Section] | None) -> Shape | None:
    """The shape of the tagged union at `path` that has `variant` among its classes."""
    return _tagged_shapes(root, pattern_of(path)).get(variant)


def value_hint(shape: Shape, value: Any, written: KeyPath) -> str | None:
    name, header = written[-1] if written else "", shown_key(tuple(part for part in written if isinstance(part, str)))
    if isinstance(value, dict) and shape.item and shape.item.sections:
        return f"each entry of a list needs double brackets: [[{header}]]"
    if isinstance(value, list) and shape.sections and all(isinstance(item, dict) for item in value):
        return f"it is one table, so it needs single brackets: [{header}]"
    if value is None:
        return "this key cannot be switched off; delete it to get the default"
    assigned = f"{name} = " if isinstance(name, str) else ""  # An entry of a list has no name.
    has_id = shape.tag is None and any("id" in cls.model_fields for cls in shape.sections)
    if has_id and isinstance(value, str) and value.lower() not in ("", "none"):
        return f"write {assigned}{{ id = {shown(value, written)} }}"
    if shape.nullable and (value is False or (isinstance(value, str) and value.lower() in WORDS_FOR_NONE)):
        return 'to switch it off, write "None"'
    if isinstance(value, (dict, list)) or value is ABSENT:
        return None
    if shape.tag and isinstance(value, str):
        tag = nearest(value, map(str, shape.variants)) or value
        return f"write {assigned}{{ {shape.tag} = {shown(tag, written)} }}"
    if shape.sections and not shape.choices:
        return f"write [{header}], and its keys below that"
    if shape.item:
        items = [item.strip() for item in value.split(",")] if isinstance(value, str) else [value]
        are_numbers = str not in shape.item.scalars and all(re.fullmatch(r"-?[\d.]{1,20}", str(one)) for one in items)
        listing = shown(items, written)
        return "write it as a list: " + (listing.replace('"', "") if are_numbers else listing)
    if shape.choices and (hint := choice_hint(value, shape.choices)):
        return hint
    if {str, Path} & set(shape.scalars) and not isinstance(value, str):
        return "put it in quotes"
    return _number_hint(value) if int in shape.scalars and isinstance(value, str) else None


def _number_hint(text: str) -> str | None:
    try:
        number = float(re.sub(r",(?=\d{3}\b)", "", text))
    except ValueError:
        return None
    is_whole = number.is_integer() and abs(number) < 1e18
    return did_you_mean(text, int(number), (), f"write {int(number)}") if is_whole else None


def choice_hint(value: Any, choices: list[Any]) -> str | None:
    if not isinstance(value, str) or not value:
        return None
    words = [str(choice) for choice in choices]
    close = nearest(value, words, 0.6) or next((word for word in words if value.lower() in word.lower()), None)
    return did_you_mean(value, close, words) if close else None


@functools.lru_cache(maxsize=1024)
def _tagged_shapes(root: type[Section], pattern: KeyPath) -> dict[type[Section] | None, Shape]:
    """The tagged unions that are declared at a path, by each of their classes."""
    shapes = (target.shape for target in declared_at(root, pattern))
    return {cls: shape for shape in shapes if shape.tag for cls in shape.sections}


@functools.cache
def _paths_by_name(root: type[Section]) -> dict[str, list[KeyPath]]:
    """The schema's key paths, grouped by their last part. Those inside optional sections and lists come last."""
    detours: dict[KeyPath, int] = {}
    for path, key, _ in walk_keys(root):
        above = path[:-2] if path[-2:-1] == ("*",) else path[:-1]
        detours.setdefault(path, detours.get(above, 0) + key.shape.nullable + (key.shape.item is not None))
    found: dict[str, list[KeyPath]] = {}
    for path in sorted(detours, key=lambda path: ("*" in path, detours[path], len(path))):
        found.setdefault(str(path[-1]), []).append(path)
    return found


def _namesakes(root: type[Section], name: str, written_in: KeyPath) -> list[KeyPath]:
    """The other paths at which the schema has a key called `name`."""
    return [path for path in _paths_by_name(root).get(name, ()) if path[:-1] != pattern_of(written_in)]


def _nearest_paths(paths: list[KeyPath], written_in: KeyPath) -> list[KeyPath]:
    """The `paths` that are closest to the table `written_in`, with its list indices in place of `*`."""
    here = pattern_of(written_in)

    def distance(path: KeyPath) -> tuple[int, int, int]:
        shared = max(depth for depth in range(len(here) + 1) if starts_with(path, here[:depth]))
        return -shared, -len(set(here) & set(path)), path[shared:].count("*")

    best = min(map(distance, paths), default=None)
    candidates = [path for path in dict.fromkeys(paths) if distance(path) == best][:_MOST_SUGGESTIONS]
    return [written_in + path[len(here) :] if starts_with(path, here) else path for path in candidates]
