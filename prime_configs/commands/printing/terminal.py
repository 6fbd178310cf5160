"""Fits reports and prose to the terminal's width."""

import shutil
import textwrap

from prime_configs.commands.printing.output import paint
from prime_configs.core.errors.formatting import printable
from prime_configs.tools.pages import Page

_NARROWEST, _WIDEST = 60, 120


def width() -> int:
    return max(_NARROWEST, min(shutil.get_terminal_size().columns, _WIDEST))


def terminal_page(*, has_null: bool = False) -> Page:
    return Page(width(), paint, has_null)


def wrapped(text: str, indent: int = 0) -> list[str]:
    """Wraps text into lines. A word is never split, so that a path can be copied."""
    lines = textwrap.wrap(printable(text), max(width() - indent, 20), break_long_words=False, break_on_hyphens=False)
    return [" " * indent + line for line in lines]


def beside(head: str, text: str, column: int) -> list[str]:
    """Two columns: `head`, and `text` from `column` on. If `head` is too wide, `text` starts on the next line."""
    lines = wrapped(text, column)
    if lines and len(head) <= column:
        return [head + lines[0][len(head) :], *lines[1:]]
    return [head.rstrip(), *lines]
