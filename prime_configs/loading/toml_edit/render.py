"""Turns the blocks back into text, without the blank lines that removed statements would leave."""

import re
from collections.abc import Iterator

from prime_configs.loading.toml_edit.tree import Container, Statement, comments_in

_BRACKETS = {"table": "{}", "list": "[]"}
_LEADING_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)*")
_COMMA_OR_COMMENT = re.compile(r",|(#[^\n]*)")


def render_blocks(blocks: list[Container], newline: str, *, spaced: bool) -> str:
    """With `spaced`, a blank line sets each new block apart from its neighbours."""
    output = _Output(newline)
    follows_new = False
    for block in blocks:
        if block.header is None:
            output.write(block.opening)
        else:
            output.wants_blank |= spaced and (follows_new or block.is_new) and not block.header.is_removed
            output.statement(block.header, is_header=True)
        for statement in block.statements:
            output.statement(statement)
        output.gap(block.closing)
        follows_new = block.is_new
    return output.text()


def _all_comments(statement: Statement) -> list[str]:
    """Those above a statement, inside its value and at the end of its line."""
    return [*comments_in(statement.above), *inner_comments(statement.value), *comments_in(statement.tail)]


def inner_comments(value: str | Container) -> Iterator[str]:
    if isinstance(value, Container):
        yield from comments_in(value.opening)
        for statement in value.statements:
            yield from (*comments_in(statement.gap), *_all_comments(statement))
        yield from comments_in(value.closing)


class _Output:
    def __init__(self, newline: str, opening: str = "") -> None:
        self.wants_blank = False
        """The next statement must not follow directly."""
        self._newline = newline
        self._pieces = [opening] if opening else []
        self._at_hole = False
        self._below_header = False

    def text(self) -> str:
        text = "".join(self._pieces)
        while self._at_hole and _ends_with_blank_line(text) and text:
            text = text[: text.rfind("\n", 0, -1) + 1]
        return text

    def write(self, text: str) -> None:
        if text:
            self._pieces.append(text)
            self._at_hole = self._below_header = False

    def gap(self, gap: str, *, before_key: bool = False) -> None:
        """Blank lines on both sides of a hole count once."""
        if self._at_hole and (self._is_after_blank_line() or (before_key and self._below_header)):
            gap = _LEADING_BLANK_LINES.sub("", gap, count=1)
        self._lines(gap)

    def statement(self, statement: Statement, *, is_header: bool = False) -> None:
        self.gap(statement.gap, before_key=not is_header and not statement.is_removed)
        if statement.is_removed:
            self._remains_of(statement)
            return
        if self.wants_blank and not self._is_after_blank_line():
            self.write(self._newline)
        self.wants_blank = False
        text, spilled = _printed(statement, self._newline)
        self._lines(statement.above + statement.as_comment_lines(spilled, self._newline))
        self.write(statement.indent + text + statement.tail)
        self._below_header = is_header

    def _remains_of(self, statement: Statement) -> None:
        comments = [*inner_comments(statement.value), *comments_in(statement.tail)]
        self._lines(statement.above + statement.as_comment_lines(comments, self._newline))
        # Directly above the next key, they would seem to be about that.
        self.wants_blank |= bool(_all_comments(statement))
        self._at_hole = True

    def _lines(self, lines: str) -> None:
        if lines and self._pieces and not self._pieces[-1].endswith("\n"):
            self.write(self._newline)
        self.write(lines)

    def _is_after_blank_line(self) -> bool:
        return _ends_with_blank_line("".join(self._pieces[-2:]))


def _ends_with_blank_line(text: str) -> bool:
    return not text[text.rfind("\n", 0, -1) + 1 :].strip()


def _printed(statement: Statement, newline: str) -> tuple[str, list[str]]:
    """`key = value`, and the comments from inside it that it has no room for."""
    value, spilled = statement.value, list[str]()
    if isinstance(value, Container):
        inside, spilled = (_on_lines(value, newline), []) if value.is_multiline else _on_one_line(value, newline)
        value = inside.join(_BRACKETS[value.kind])
    return statement.key + statement.equals + value, spilled


def _on_one_line(container: Container, newline: str) -> tuple[str, list[str]]:
    texts, spilled = [], []
    for statement in container.statements:
        if statement.is_removed:
            spilled += _all_comments(statement)
        else:
            text, inner = _printed(statement, newline)
            texts.append(text if container.is_reshaped else text + statement.tail)
            spilled += [*comments_in(statement.above), *inner, *comments_in(statement.tail)]
    if not container.is_reshaped:
        return container.opening + "".join(texts), spilled
    return (container.opening + ", ".join(texts) + container.opening if texts else ""), spilled


def _on_lines(container: Container, newline: str) -> str:
    output = _Output(newline, "{" + container.opening)
    if container.is_reshaped:
        _set_commas(container)
    for statement in container.statements:
        output.statement(statement)
    output.write(container.closing)
    return output.text()[1:]


def _set_commas(container: Container) -> None:
    """One after each statement but perhaps the last, and none anywhere else."""
    kept = [statement for statement in container.statements if not statement.is_removed]
    container.closing = _without_commas(container.closing)
    for statement in container.statements:
        statement.gap, statement.above = _without_commas(statement.gap), _without_commas(statement.above)
        statement.indent = _without_commas(statement.indent)
    for statement in kept[:-1]:
        if statement.tail == _without_commas(statement.tail):
            statement.tail = "," + statement.tail


def _without_commas(filler: str) -> str:
    return _COMMA_OR_COMMENT.sub(lambda match: match[1] or "", filler)
