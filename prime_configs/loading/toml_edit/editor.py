"""Edits TOML text so that it holds new data, changing as few lines as it can.

It is told where each key went. A statement follows its key, with its comments, to the header or inline table
nearest above the new place; what no statement covers is then added. A table cannot move into another entry of a
list, since its header belongs to the entry above it.
"""

import functools
from collections.abc import Iterator, Mapping
from typing import Any

from prime_configs.core.paths import ABSENT, KeyPath, has_tables, lookup, same
from prime_configs.loading.saving.toml_writer import format_value
from prime_configs.loading.toml_edit.insert import EditedText
from prime_configs.loading.toml_edit.render import inner_comments
from prime_configs.loading.toml_edit.tree import Container, Statement


def edit(text: str, before: dict[str, Any], after: dict[str, Any], destinations: Mapping[KeyPath, KeyPath]) -> str:
    """`text` says `before`. `destinations` has the path in `after` of each key and list item that is not removed."""
    return _Editor(EditedText(text), before, after, destinations).run()


class _Editor:
    def __init__(
        self, text: EditedText, before: dict[str, Any], after: dict[str, Any], destinations: Mapping[KeyPath, KeyPath]
    ) -> None:
        self._text = text
        self._before, self._after, self._destinations = before, after, destinations
        self._kept: dict[Statement, Container | None] = {}
        """Each statement that lives on, and where it stands so far."""
        self._occupied: set[KeyPath] = set()
        """The new paths at or above a header or statement that lives on."""
        self._predecessors: dict[Statement, Container] = {}
        """For the first key that outlives its header, the block of that header."""
        self._old_values: dict[Statement, str | Container] = {}

    def run(self) -> str:
        for block in self._text.blocks[1:]:
            self._follow_header(block)
        above_headers = {path[:depth] for path in self._text.containers for depth in range(len(path) + 1)}
        for block in self._text.blocks:
            self._follow_statements(block, above_headers)
        self._pass_on_comments()

        written = {statement.path for statement in self._kept if isinstance(statement.value, str)}
        self._kept.update(dict.fromkeys(self._additions(self._after, (), written)))
        self._open_headers()
        for statement, container in self._kept.items():
            self._settle(statement, container)
        for statement, value in self._old_values.items():
            statement.above += statement.as_comment_lines(inner_comments(value), self._text.newline)
        return self._text.text()

    def _follow_header(self, block: Container) -> None:
        header, path = block.header, self._destinations.get(block.path)
        assert header is not None
        value = ABSENT if path is None else lookup(self._after, path)
        if path is not None and isinstance(value, dict):
            self._text.name_block(block, path)
            self._occupy(path)
            return
        if path is not None:
            statement = Statement(path, above=header.above, value=format_value(value), tail=header.tail)
            header.above, header.tail = "", self._text.newline
            self._keep(statement, None)
            self._predecessors[statement] = block
        header.is_removed = True

    def _follow_statements(self, container: Container, above_headers: set[KeyPath]) -> None:
        for statement in container.statements:
            path, old_value = self._destinations.get(statement.path), statement.value
            if isinstance(old_value, Container):
                self._follow_statements(old_value, above_headers)
            # Nothing can be added to an inline table from outside, so one with a header below it is opened up.
            if path is None or path in above_headers:
                statement.is_removed = container.is_reshaped = True
                continue
            self._give_value(statement, path)
            statement.path = path
            self._keep(statement, container)

    def _give_value(self, statement: Statement, path: KeyPath) -> None:
        old, new, written = lookup(self._before, statement.path), lookup(self._after, path), statement.value
        if isinstance(written, Container) and isinstance(new, dict if written.kind == "table" else list):
            written.path = path
        elif isinstance(written, Container) or type(old) is not type(new) or not same(old, new):
            self._old_values[statement] = written
            statement.value = Container("table", path, opening=" ") if isinstance(new, dict) else format_value(new)
        if isinstance(statement.value, Container):
            self._text.containers[path] = statement.value

    def _keep(self, statement: Statement, container: Container | None) -> None:
        self._kept[statement] = container
        self._occupy(statement.path)

    def _occupy(self, path: KeyPath) -> None:
        self._occupied.update(path[:depth] for depth in range(1, len(path) + 1))

    def _pass_on_comments(self) -> None:
        """The comments of a table that was dissolved go with the first of its keys that lives on."""
        for block in self._text.blocks:
            for _, table in block.walk():
                if table.is_removed and isinstance(table.value, Container) and (heir := self._heir(table.value)):
                    self._text.hand_comments(table, heir)
            if block.header and block.header.is_removed and (heir := self._heir(block)):
                self._predecessors[heir] = block

    def _heir(self, container: Container) -> Statement | None:
        return next((statement for _, statement in container.walk() if statement in self._kept), None)

    def _additions(self, value: Any, path: KeyPath, written: set[KeyPath]) -> Iterator[Statement]:
        """A new statement for each value at or below `path` that has none."""
        if path in written:
            return
        is_new = bool(path) and path not in self._occupied
        if is_new and not self._is_spelt_by_keys(value, path):
            yield Statement(path, value=format_value(value), tail=self._text.newline)
            return
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from self._additions(value[key], (*path, key), written)

    def _is_spelt_by_keys(self, value: Any, path: KeyPath) -> bool:
        """Whether a new value is a table that gets a header or a dotted key, rather than braces."""
        is_named_table = isinstance(value, dict) and bool(value) and isinstance(path[-1], str)
        return is_named_table and (len(value) == 1 or self._takes_header(path))

    def _takes_header(self, table: KeyPath) -> bool:
        """Whether a table that has none would get a header, rather than dotted keys or braces."""
        destination = self._text.container_for(table)
        if destination.path == table or destination.kind != "block" or any(isinstance(part, int) for part in table):
            return False
        return self._text.uses_headers and table[: len(destination.path) + 1] not in self._dotted_tables

    @functools.cached_property
    def _dotted_tables(self) -> set[KeyPath]:
        """The tables that a block spells with dotted keys, or will so that an inline value can stay in place."""
        return {
            statement.path[: len(container.path) + 1]
            for statement, container in self._kept.items()
            if container is self._text.container_for(statement.path[:-1])
            and (len(statement.parts) > 1 or has_tables(lookup(self._after, statement.path)))
        }

    def _open_headers(self) -> None:
        for statement in list(self._kept):
            is_empty_table = self._kept[statement] is None and statement.value == "{}"
            table = statement.path if is_empty_table else statement.path[:-1]
            predecessor = self._predecessors.get(statement)
            if self._takes_header(table):
                self._text.open_block(table, predecessor, self._kept[statement])
                if is_empty_table:
                    del self._kept[statement]
            elif predecessor and predecessor.header:
                self._text.hand_comments(predecessor.header, statement)

    def _settle(self, statement: Statement, container: Container | None) -> None:
        destination = self._text.container_for(statement.path[:-1])
        if destination is not container:
            self._text.move(statement, container, destination)
        if destination.kind != "list":
            self._text.name_statement(statement, statement.path[len(destination.path) :])
