"""Puts headers and statements where a person would, in the style of the text around them."""

from prime_configs.core.paths import KeyPath, shared_depth, starts_with
from prime_configs.loading.saving.toml_writer import format_key
from prime_configs.loading.toml_edit.render import render_blocks
from prime_configs.loading.toml_edit.tree import Container, Statement, comments_in, read_blocks

# These say what the other keys of a table mean, so people write them first.
_TAGS = ("type", "name")


class EditedText:
    """The blocks of a TOML text while it is being edited."""

    def __init__(self, text: str) -> None:
        self.newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self._lacks_last_newline = bool(text) and not text.endswith("\n")
        self.blocks = read_blocks(text + self.newline * self._lacks_last_newline)
        self.containers: dict[KeyPath, Container] = {(): self.blocks[0]}
        """The blocks and inline values that live on, by their new path."""

        headers = [block.header for block in self.blocks if block.header]
        self.uses_headers = bool(headers) or all(len(key.parts) == 1 for key in self.blocks[0].statements)
        inner_headers = headers if self.blocks[0].statements else headers[1:]
        self._is_spaced = not inner_headers or any(header.gap for header in inner_headers)

    def text(self) -> str:
        text = render_blocks(self.blocks, self.newline, spaced=self._is_spaced)
        return text.removesuffix("\n").removesuffix("\r") if self._lacks_last_newline else text

    def container_for(self, table: KeyPath) -> Container:
        """The container that a key of this table belongs in."""
        return next(self.containers[table[:n]] for n in range(len(table), -1, -1) if table[:n] in self.containers)

    def name_block(self, block: Container, path: KeyPath) -> None:
        assert block.header is not None
        if key := _respelled(block.header, tuple(part for part in path if isinstance(part, str))):
            block.header.key = f"[[{key}]]" if isinstance(path[-1], int) else f"[{key}]"
        block.path, block.header.is_removed = path, False
        self.containers[path] = block

    def name_statement(self, statement: Statement, path: KeyPath) -> None:
        if key := _respelled(statement, path):
            padding, _, after = (statement.equals or " = ").partition("=")
            if len(padding) > 1:  # The equals signs are lined up.
                padding = " " * max(1, len(statement.key) + len(padding) - len(key))
            statement.key, statement.equals = key, f"{padding}={after}"

    def open_block(self, path: KeyPath, predecessor: Container | None, source: Container | None) -> None:
        """Give a table a header: that of the table whose keys it takes over, or a new one beside its relatives.

        `source` is where its first key comes from.
        """
        if predecessor and predecessor.header and predecessor.header.is_removed:
            self.name_block(predecessor, path)
            return
        header = Statement(path, tail=self.newline)
        block = Container("block", path, header, is_new=True)
        index = next((i for i, other in enumerate(self.blocks) if starts_with(other.path, path)), None)
        if index is None:
            index = self._after_relatives(path, source)
        elif first_below := self.blocks[index].header:
            header.gap, first_below.gap = first_below.gap, ""
        self.blocks.insert(index, block)
        self.name_block(block, path)

    def move(self, statement: Statement, source: Container | None, destination: Container) -> None:
        """Put a statement beside those whose keys are most like its own. The gap above it stays behind."""
        if source is not None:
            hole = Statement((), gap=statement.gap, is_removed=True)
            source.statements[source.statements.index(statement)] = hole
            source.is_reshaped = True
        if destination.kind == "table" and not destination.statements and not destination.is_multiline:
            destination.opening = " "
        index = _index_for(statement.path, destination)
        neighbour = next((other for other in destination.statements if other.key or other.value), None)
        statement.gap, statement.indent = "", neighbour.margin if neighbour else ""
        statement.above = statement.as_comment_lines(comments_in(statement.above), self.newline)
        if not (source and source.kind == destination.kind == "block"):
            statement.tail = self._line_end(statement.tail, "," if destination.is_multiline else "")
        destination.statements.insert(index, statement)
        destination.is_reshaped = True
        if destination is self.blocks[0] and len(self.blocks) > 1 and self.blocks[1].header and self._is_spaced:
            self.blocks[1].header.gap = self.blocks[1].header.gap or self.newline

    def hand_comments(self, giver: Statement, heir: Statement) -> None:
        comments = comments_in(giver.above) + comments_in(giver.tail)
        heir.above = heir.as_comment_lines(comments, self.newline) + heir.above
        giver.above, giver.tail = "", self.newline

    def _line_end(self, tail: str, comma: str) -> str:
        return comma + "".join(f" {comment}" for comment in comments_in(tail)) + self.newline

    def _after_relatives(self, path: KeyPath, source: Container | None) -> int:
        """Below the header of the nearest table above it, or else below the last of its siblings."""
        depth = max(shared_depth(block.path, path) for block in self.blocks)
        # A top-level table that was made of top-level keys stays near them. Any other goes last.
        if (parent := self.containers.get(path[:depth])) and (depth or source is parent):
            later = range(self.blocks.index(parent) + 1, len(self.blocks))
            return next((index for index in later if not self.blocks[index].is_new), len(self.blocks))
        return max(i for i, block in enumerate(self.blocks) if shared_depth(block.path, path) == depth) + 1


def _index_for(path: KeyPath, destination: Container) -> int:
    kept = [index for index, other in enumerate(destination.statements) if not other.is_removed]
    if destination.kind == "list":
        return next((index for index in kept if destination.statements[index].path > path), len(destination.statements))
    depths = [shared_depth(other.path, path) for other in destination.statements]
    best = max(depths, default=0)
    if path[-1] in _TAGS and best == len(path) - 1:
        return depths.index(best) if best > len(destination.path) else 0
    if best > len(destination.path):
        return max(index for index, depth in enumerate(depths) if depth == best) + 1
    return kept[-1] + 1 if kept else 0


def _respelled(statement: Statement, names: KeyPath) -> str | None:
    """The dotted key for `names`, or None if that is what the statement says already."""
    if names == tuple(name for name, _ in statement.parts):
        return None
    spellings = dict(statement.parts)
    return ".".join(spellings.get(name) or format_key(name) for name in map(str, names))
