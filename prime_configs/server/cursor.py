"""Tells which key or value the cursor is on, also in a text that does not parse yet."""

import contextlib
import itertools
import re
from typing import Any, NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.paths import KeyPath, as_path, leaves
from prime_configs.loading.layers import Document

MARK = "the-cursor-is-here"
_MOST_LINES_DROPPED = 20
_QUOTED = "\".*?\"|'.*?'"
_KEY_IN_A_SCRIPT = r"""(?:^|[\s("'])(--(?:no-)?|\+{0,2}|~)((?:\w[\w-]*\.)*)"""


class Cursor(NamedTuple):
    """The word that the cursor touches, which may be empty."""

    path: KeyPath
    """The table in which the word is a key, or the key whose value it is."""
    is_value: bool
    start: int
    """Its column, counted from 0."""
    word: str
    style: str
    """How a completion is written there: "bare", "quoted", or with dashes as a "flag"."""
    text: str | None = None
    """For a config, a text that parses, with MARK in place of the word."""


def mended(text: str, language: str) -> tuple[str, Any]:
    """The text without the lines that keep it from parsing, and its data. Both are empty if that does not help."""
    lines = text.split("\n")
    for _ in range(_MOST_LINES_DROPPED):
        try:
            return (text := "\n".join(lines)), Document(text, language, "text").data
        except ConfigError as error:
            written = [number for number, line in enumerate(lines[: error.diagnostics[0].line]) if line.strip()]
            if not written:
                break
            # A bracket that is never closed is only noticed further down.
            openers = [number for number in written if _closers(text) and _closers(lines[number])]
            lines[(openers or written)[-1]] = ""
    return "", {}


def in_a_config(text: str, language: str, line: int, column: int) -> Cursor | None:
    """Finish the cursor's line with a mark in it, and see where the real parser puts that. Both count from 0."""
    lines = text.split("\n")
    head, word, tail = _around(lines[line].removesuffix("\r"), column)
    quote, closers = next(iter(re.findall("[\"']", re.sub(_QUOTED, "", head))), ""), _closers(head)
    token, tail = (MARK + quote, tail.split(quote, 1)[-1]) if quote else (f'"{MARK}"', tail)
    equals = " = 0" if language == "toml" else ": 0"
    for others in (text, None):
        if others is None:  # Another line is broken too.
            lines[line] = ""
            lines = (mended("\n".join(lines), language)[0] + "\n" * line).split("\n")
        for ending, value in itertools.product(dict.fromkeys((tail, closers, closers + ",")), (equals, "")):
            marked = "\n".join([*lines[:line], head + token + value + ending, *lines[line + 1 :]])
            with contextlib.suppress(ConfigError):
                for path, found in leaves(Document(marked, language, "text").data):
                    style = "bare" if quote or language == "yaml" else "quoted"
                    if MARK in path:
                        style = style if language == "json" else "bare"
                        return Cursor(path[: path.index(MARK)], False, len(head), word, style, marked)
                    if found == MARK or (isinstance(found, list) and MARK in found):
                        return Cursor(path, True, len(head), word, style, marked)
                return None  # It is in a comment, or amid a longer text.
    return None


def in_a_script(line: str, column: int) -> Cursor | None:
    """The cursor in `--key value`, `--key=value` or `key=value`. `column` counts from 0."""
    head, word, _ = _around(line, column)
    if re.search(r"(^|\s)#", head):
        return None
    of_value = re.search(rf"""{_KEY_IN_A_SCRIPT}(\w[\w-]*)(=| +)["']?$""", head)
    if of_value and not word.startswith("-") and (of_value[4] == "=" or of_value[1] == "--"):
        return Cursor(_path_of(of_value[2] + of_value[3]), True, len(head), word, "bare")
    dashes = re.match("(--(no-)?)?", word)[0]  # type: ignore[index]
    if key := re.search(f"{_KEY_IN_A_SCRIPT}$", head + dashes):
        style = "flag" if key[1].startswith("-") else "bare"
        return Cursor(_path_of(key[2]), False, len(head + dashes), word[len(dashes) :], style)
    return None


def _closers(text: str) -> str:
    """The brackets that a text leaves to be closed."""
    brackets = re.sub(rf"{_QUOTED}|#.*|[^][{{}}]", "", text)
    while (fewer := re.sub(r"\[\]|\{\}", "", brackets)) != brackets:
        brackets = fewer
    return "".join({"[": "]", "{": "}"}.get(bracket, "") for bracket in reversed(brackets))


def _path_of(key: str) -> KeyPath:
    return as_path(key.rstrip(".").replace("-", "_")) if key else ()


def _around(line: str, column: int) -> tuple[str, str, str]:
    """The line before the word at a column, that word, and the line after it."""
    start = next((word for word in re.finditer(r"[\w-]+", line) if word.start() <= column <= word.end()), None)
    first, last = start.span() if start else (column, column)
    return line[:first], line[first:last], line[last:]
