"""What a launch's schema says of the word at the cursor: its completions, its hover text and its definition."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from prime_configs.checking.verdict import Verdict
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.paths import ABSENT, KeyPath, dotted, has_tables, is_model, lookup
from prime_configs.core.schema.descriptions import declaration_of, description_of
from prime_configs.core.schema.fields import Key, fields_of, variant_of
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.type_names import expected, limits
from prime_configs.foreign.mirror import Mirror
from prime_configs.releases import Release
from prime_configs.server.cursor import MARK, Cursor
from prime_configs.tools.explain.explain import explain
from prime_configs.tools.explain.text import provenance_lines
from prime_configs.tools.keys.search import default_of
from prime_configs.tools.pages import Page

_GYM_SERVER_DEPTH = 3


class Declared(NamedTuple):
    """A key, with the class that has it."""

    key: Key
    owner: type[Section]
    tags: tuple[Any, ...] = ()
    """If it picks a variant, the values for all of them."""

    @property
    def facts(self) -> str:
        """Its type, bounds and default."""
        shape, default = self.key.shape, ABSENT if self.tags else default_of(self.key)
        is_told = default not in (ABSENT, {}) and (default is not None or shape.nullable)
        words = [listed(map(shown, self.tags)) or expected(shape), limits(shape), "required" * self.key.required]
        return "; ".join(filter(None, [*words, f"default {shown(default)}" * is_told]))

    @property
    def description(self) -> str:
        return description_of(self.owner, self.key.name)

    @property
    def place(self) -> tuple[str, int] | None:
        if issubclass(self.owner, Mirror):
            return self.owner.__mirrors__.oracle.declaration(self.owner.__number__, self.key.name)
        return declaration_of(self.owner, self.key.name)


@functools.lru_cache(32)
def declared_keys(release: Release, kind: str) -> type[Section]:
    return release.declared_keys(kind)


class Keys:
    """The keys of one launch, by the variants and plugins that it chooses."""

    def __init__(self, verdict: Verdict, cursor: Cursor) -> None:
        assert verdict.release and verdict.kind
        self._verdict, self._cursor = verdict, cursor
        self._root, self._stack = declared_keys(verdict.release, verdict.kind), verdict.stack or verdict.launch.untyped
        self._path = cursor.path if cursor.is_value else (*cursor.path, cursor.word)
        if cursor.is_value and isinstance(self._path[-1], int):
            self._path = self._path[:-1]
        declared = self._declared_in(self._path[:-1])
        names = (self._path[-1], str(self._path[-1]).replace("-", "_"))
        self._here = next((one for one in declared if {one.key.name, *one.key.aliases}.intersection(names)), None)
        self._path = (*self._path[:-1], self._here.key.name) if self._here else self._path

    def completions(self) -> Iterator[tuple[str, bool, str, str]]:
        """For each: its text, whether it is a key, its facts and its description."""
        cursor, table = self._cursor, lookup(self._stack.merged, self._cursor.path)
        if not cursor.is_value:
            keys = {name: ("", "") for name in (table if isinstance(table, dict) else ()) if self._stack.dialect}
            keys |= {one.key.name: (one.facts, one.description) for one in self._declared_in(cursor.path)}
            for name in (str(name) for name in keys if name != MARK):
                yield name.replace("_", "-") if cursor.style == "flag" else name, True, *keys[name]
        elif self._here:
            shape, parent = self._here.key.shape, _name_of(self._path[:-1])
            ids = self._root.__plugins__(parent, "id") if self._path[-1] == "id" else ()
            choices = self._here.tags or (shape.item or shape).choices
            for value in dict.fromkeys([*choices, *ids, *[True, False] * (bool in shape.scalars)]):
                yield value if cursor.style == "bare" and isinstance(value, str) else shown(value), False, "", ""

    def hover(self) -> str:
        """Markdown with the key's description, type and default, and its value with its origin."""
        path, stack, page = self._path, self._stack, Page(has_null=self._stack.dialect is not None)
        value, lines = lookup(stack.merged, path), []
        resolved = lookup(self._verdict.config, path)
        is_as_written = isinstance(self._verdict.config, Mirror) and resolved == value  # Tracing it takes many runs.
        if self._verdict.config and not (
            resolved is ABSENT or is_as_written or has_tables(resolved) or is_model(resolved)
        ):
            found = explain(self._verdict.config, dotted(path))
            lines = list(provenance_lines(replace(found, description="", accepts=""), page))
        elif value is not ABSENT and not has_tables(value):
            lines = page.row(stack.secrets.mask(f"{dotted(path)} = {shown(value, path)}"), str(stack.location(path)))
        about = [self._here.description, self._here.facts] if self._here else []
        return "\n\n".join(filter(None, [*about, "\n".join(["```text", *lines, "```"]) * bool(lines)]))

    def definition(self) -> tuple[str, int] | None:
        """The field's file and line, or else those of the key in the first file that sets it."""
        if place := self._here and self._here.place:
            return place
        places = (layer.location(self._path) for layer in self._stack.layers if layer.get(self._path) is not ABSENT)
        return next(((place.file, place.line) for place in places if place.file and place.line), None)

    def _declared_in(self, path: KeyPath) -> list[Declared]:
        """The keys of a table. Those of the innermost plugin come first, as it may give a common key another type."""
        found: dict[str, Declared] = {}
        for root, depth in self._roots_above(path):
            table = lookup(self._stack.merged, path)
            for target in find_targets(root, path[depth:], lookup(self._stack.merged, path[:depth])):
                shape, implied = target.shape, target.trail[-1].implied_tag if target.trail else None
                chosen = variant_of(shape, table, implied)
                for cls in [chosen] if chosen else shape.sections:
                    for name, key in fields_of(cls).keys.items():
                        found.setdefault(name, Declared(key, cls, tuple(shape.variants) if name == shape.tag else ()))
        return list(found.values())

    def _roots_above(self, path: KeyPath) -> Iterator[tuple[type[Section], int]]:
        """The classes that describe a table or one above it, each with the length of that one's path."""
        for depth in range(len(path), 0, -1):
            for selector in ("id", "taskset.id"):
                plugin_id, table = lookup(lookup(self._stack.merged, path[:depth]), selector), _name_of(path[:depth])
                if isinstance(plugin_id, str):
                    shipped = self._root.__plugins__(table, selector).get(plugin_id.replace("_", "-"))
                    found = self._root.__plugin_sections__(plugin_id)
                    classes = [shipped, *(one.cls for one in found if one.selector == selector and table in one.tables)]
                    yield from ((cls, depth) for cls in classes if cls)
        if len(path) >= (depth := _GYM_SERVER_DEPTH * (self._stack.dialect == "gym")):
            yield self._root, depth


def _name_of(path: KeyPath) -> str:
    return next((part for part in reversed(path) if isinstance(part, str)), "")
