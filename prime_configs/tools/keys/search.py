"""Describes each key of a schema as data, and searches those descriptions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise, product
from pathlib import PurePath
from typing import Any, NamedTuple, get_args

from pydantic_core import to_jsonable_python

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.errors.secrets import masked
from prime_configs.core.errors.suggestions import synonym_paths
from prime_configs.core.paths import ABSENT, KeyPath, as_path, dotted, lookup
from prime_configs.core.schema.descriptions import description_of
from prime_configs.core.schema.fields import Key, fields_of, walk_keys
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape, require_schema, tags_of
from prime_configs.core.schema.type_names import expected, limits

Rank = tuple[int, int]
"""How far a key is from what was asked for, and how deep it lies. Lower is better."""


@dataclass(frozen=True)
class KeyInfo:
    """One key of a schema. Where variants declare it differently, there is one of these for each declaration."""

    path: str
    """Dotted, with `*` for any entry of a list or table."""
    type: str
    bounds: str
    required: bool
    default: Any
    """As declared, before any rule derives another value; in JSON's types, and masked if it is a secret."""
    has_default: bool
    """False if the key is required, or its default cannot be told without a config."""
    description: str
    is_section: bool
    variants: dict[str, tuple[Any, ...]]
    """The values that the tags above it must have, by each tag's path. Empty if any will do."""
    choices: dict[Any, str]
    """For a tag: what each of its values stands for."""
    aliases: tuple[str, ...]
    """The other paths that it can be written at."""


class _Step(NamedTuple):
    """A key on the way down from the root."""

    path: KeyPath
    key: Key
    owner: type[Section]


def find_keys(cls: type[BaseConfig], query: str = "") -> list[KeyInfo]:
    """The keys of a schema, at every depth and in every variant.

    A dotted `query` that names a key gives it and those below it. Otherwise each of its words has to be in a key's
    path, aliases or description, or be one of the schema's synonyms for it, and the best matches come first.
    """
    return [key for _, key in sorted(ranked_keys(cls, query), key=lambda pair: pair[0])]


def ranked_keys(cls: type[BaseConfig], query: str) -> list[tuple[Rank, KeyInfo]]:
    """The matches in the schema's order, each with its rank."""
    require_schema(cls)
    keys = _all_keys(cls)
    words = [re.sub(r"(?<=\.)\d+(?=\.|$)", "*", word).strip("_") for word in _plain(query).split()]
    named = keys_at(cls, query, keys) if "." in query else []
    if named or not words:
        return [((0, 0), key) for key in named or keys]
    synonyms = {word: set(map(dotted, synonym_paths(cls, as_path(word)))) for word in (*words, "_".join(words))}

    def distances(key: KeyInfo) -> list[int | None]:
        if key.path in synonyms["_".join(words)]:
            return [0]
        return [0 if key.path in synonyms[word] else _distance(key, word) for word in words]

    found = ((distances(key), key) for key in keys)
    ranked = [((sum(filter(None, each)), key.path.count(".")), key) for each, key in found if None not in each]
    return [*(((-1, 0), key) for key in _plugin_keys(cls, query.strip(), keys)), *ranked]


def _plugin_keys(cls: type[BaseConfig], plugin_id: str, declared: Sequence[KeyInfo]) -> Iterator[KeyInfo]:
    """The keys that a plugin adds, and those that it gives another type or default, wherever it can be named."""
    usual = {(key.path, key.type, repr(key.default)) for key in declared}
    for tables, selector, section in cls.__plugin_sections__(plugin_id):
        holders = [key for key in declared if key.path.endswith(".id") and names_in(key.path)[-2] in tables]
        for key, holder in product(_all_keys(section), holders):
            above = holder.path.removesuffix("id")
            if key.path != "id" and (above + key.path, key.type, repr(key.default)) not in usual:
                own = {above + tag: values for tag, values in key.variants.items()}
                variants = holder.variants | {above + selector: (plugin_id,)} | own
                aliases = tuple(above + alias for alias in key.aliases)
                yield replace(key, path=above + key.path, variants=variants, aliases=aliases)


def keys_at(cls: type[BaseConfig], path: str, keys: Sequence[KeyInfo]) -> list[KeyInfo]:
    """Those of `keys` that are at or below a path, which may be spelt as a flag, with aliases and without indices."""
    typed = as_path(path.lstrip("-").replace("*", "0"))
    trails = [[key.name for key in target.trail] for target in find_targets(cls, typed) if target.trail]
    trails = trails or [[part.replace("-", "_") for part in typed if isinstance(part, str)]]
    return [key for key in keys if any(trail and names_in(key.path)[: len(trail)] == trail for trail in trails)]


def names_in(path: str) -> list[str]:
    return [part for part in path.split(".") if part != "*"]


def default_of(key: Key) -> Any:
    """A key's own default as plain data; ABSENT if there is none to show. A section has only its tag there."""
    if key.required or key.needs_other_keys:
        return ABSENT
    tag = key.shape.tag
    if key.default_class:
        return {tag: _as_data(tags_of(key.default_class, tag)[0], ())} if tag else {}
    try:
        default = key.default_input() if key.shape.nested else key.default()
    except Exception:  # A user's factory may need something, such as a variable, that is only there for a real run.
        return ABSENT
    if key.shape.sections and isinstance(default, dict):
        default = {tag: default[tag]} if tag in default else {}
    return _as_data(default, (key.name,))


def refuses_none(owner: type[Section], path: KeyPath) -> bool:
    """Whether a shorthand of `owner` makes "None" an error for a key below it, although its type allows it."""
    shorthands = fields_of(owner).shorthands
    return any(shorthand.refuses_none(owner, path) for shorthand in shorthands if hasattr(shorthand, "refuses_none"))


def implied_tag(owner: type[Section], key: Key) -> Any:
    """The tag of a table that gives none: its default's, or one that a shorthand fills in."""
    filled_in = (getattr(shorthand, "implied_tags", {}) for shorthand in fields_of(owner).shorthands)
    return next((tags[key.name] for tags in filled_in if key.name in tags), key.implied_tag)


def _as_data(value: Any, path: KeyPath) -> Any:
    value = value.as_posix() if isinstance(value, PurePath) else value
    return masked(to_jsonable_python(value, fallback=str, bytes_mode="base64"), path)


def _all_keys(cls: type[Section]) -> list[KeyInfo]:
    declarations: dict[str, list[KeyInfo]] = {}
    every_tag: dict[str, set[Any]] = {}
    trail: list[_Step] = []
    for path, key, classes in walk_keys(cls):
        trail[len(classes) - 1 :] = [_Step(path, key, classes[-1])]
        info = _describe(trail)
        for tag, values in info.variants.items():
            every_tag.setdefault(tag, set()).update(values)
        _merge_into(declarations.setdefault(info.path, []), info)

    def tidied(info: KeyInfo) -> KeyInfo:
        variants = {tag: values for tag, values in info.variants.items() if set(values) != every_tag[tag]}
        return replace(info, variants=variants, type=listed(map(shown, info.choices)) or info.type)

    # Each key stays below its section, whichever variant brought it in, and a tag leads the keys that it governs.
    order = {path: -1 if infos[0].choices else index for index, (path, infos) in enumerate(declarations.items())}

    def position(path: str) -> list[int]:
        parts = path.split(".")
        return [order.get(".".join(parts[: depth + 1]), 0) for depth in range(len(parts))]

    return [tidied(info) for path in sorted(declarations, key=position) for info in declarations[path]]


def _merge_into(others: list[KeyInfo], info: KeyInfo) -> None:
    """Adds a declaration to those at the same path. If an equal one is there, their variants are merged."""
    for index, other in enumerate(others):
        if replace(other, variants={}, choices={}) == replace(info, variants={}, choices={}):
            variants = {
                tag: tuple(dict.fromkeys(values + info.variants[tag]))
                for tag, values in other.variants.items()
                if tag in info.variants
            }
            others[index] = replace(other, variants=variants, choices=other.choices | info.choices)
            return
    others.append(info)


def _describe(trail: Sequence[_Step]) -> KeyInfo:
    path, key, owner = trail[-1]
    variants = {
        dotted((*step.path[:-1], tag)): tags_of(step.owner, tag)
        for above, step in pairwise(trail)
        if (tag := _holding_shape(above.key.shape).tag)
    }
    kind, description, choices = _type_of(key), description_of(owner, key.name), {}
    if dotted(path) in variants:
        choices = dict.fromkeys(variants[dotted(path)], description)
        kind, description = "", "Picks the variant, which decides what other keys there are."
        implied = implied_tag(trail[-2].owner, trail[-2].key)
        default = ABSENT if implied is None else _as_data(implied, ())
        required = default is ABSENT
    else:
        default = _default_at(trail)
        required = key.required and default is ABSENT
    is_refused = any(refuses_none(step.owner, path[len(step.path) - 1 :]) for step in trail)
    if is_refused or (trail[0].owner.__options__.reads_none and not owner.__options__.reads_none):
        kind, default = kind.removesuffix(f" or {shown(None)}"), ABSENT if default is None else default
    return KeyInfo(
        path=dotted(path),
        type=kind,
        bounds=limits(key.shape),
        required=required,
        default=None if default is ABSENT else default,
        has_default=default is not ABSENT,
        description=description,
        is_section=key.shape.nested,
        variants=variants,
        choices=choices,
        aliases=tuple(dict.fromkeys(_aliases(trail))),
    )


def _holding_shape(shape: Shape) -> Shape:
    """The innermost shape of a list or table of sections; otherwise `shape` itself."""
    inner = shape.item or shape.entry
    return shape if shape.sections or inner is None else _holding_shape(inner)


def _default_at(trail: Sequence[_Step]) -> Any:
    """The default of the trail's last key, which the default of a section above it may override."""
    path, key, _ = trail[-1]
    for above, step in pairwise(trail):
        if above.key.fills_tables and isinstance(default_of(above.key), dict) and not key.shape.sections:
            table = above.key.default_input()
            value = lookup(table, path[len(above.path) :])
            if value is not ABSENT and above.key.variant(table) is step.owner:
                return _as_data(value, path)
    own = default_of(key)
    return own if own is ABSENT else masked(own, path)


def _aliases(trail: Sequence[_Step]) -> Iterator[str]:
    path = trail[-1].path
    for step in reversed(trail):
        section = step.path[:-1]
        yield from (dotted(section + move.old) for move in fields_of(step.owner).moves if section + move.new == path)


def _type_of(key: Key) -> str:
    annotation = key.field.annotation
    if not key.shape.opaque or annotation is Any:
        return expected(key.shape)
    kinds = get_args(annotation) if key.shape.nullable else (annotation,)
    kinds = tuple(kind for kind in kinds if kind is not type(None))
    if all(isinstance(kind, type) and issubclass(kind, Enum) for kind in kinds):
        return listed([shown(member) for kind in kinds for member in kind] + [shown(None)] * key.shape.nullable)
    return re.sub(r"<\w+ '|'>|[\w<>]+\.(?=[\w<])", "", str(annotation))


def _plain(text: str) -> str:
    return text.lower().replace("-", "_")


def _distance(key: KeyInfo, word: str) -> int | None:
    """From 0 for the key's own name to 3 for a word in its description; None if the word is nowhere."""
    paths = [_plain(path) for path in (key.path, *key.aliases)]
    if any(f".{path}".endswith(f".{word}") for path in paths):
        return 0
    if any(word in path.rpartition(".")[2] for path in paths):
        return 1
    if any(word in path or word in ".".join(names_in(path)) for path in paths):
        return 2
    values = [*key.choices, *key.choices.values(), *(value for values in key.variants.values() for value in values)]
    text = _plain(" ".join(map(str, (key.description, *re.findall(r'"(.*?)"', key.type), *values))))
    return 3 if re.search(rf"(?<![a-z]){re.escape(word)}", text) else None
