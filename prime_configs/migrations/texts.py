"""A migrated layer as text: its file with the edits made and proven, or its flags."""

import json
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

import tomli

from prime_configs.core.paths import ABSENT, KeyPath, dotted, lookup, same, starts_with
from prime_configs.loading.layers import Document
from prime_configs.loading.toml_edit.editor import edit
from prime_configs.loading.toml_edit.tree import comments_of
from prime_configs.releases.history.draft import Draft


def file_text(document: Document, at: KeyPath, table: dict[str, Any], draft: Draft) -> str | None:
    """The text that says `table`, with all the old comments; None if the editor fails to give that.

    The file stands at the key `at` of the draft.
    """
    if same(document.data, table):
        return document.text
    moved = ((old[len(at) :], new[len(at) :]) for old, new in draft.destinations().items() if starts_with(old, at))
    text = edit(
        document.text, document.data, table, {old: new for old, new in moved if lookup(table, new) is not ABSENT}
    )
    try:
        is_faithful = same(tomli.loads(text), table)
    except tomli.TOMLDecodeError:
        return None
    return text if is_faithful and Counter(comments_of(text)) == Counter(comments_of(document.text)) else None


def flags_text(table: dict[str, Any]) -> str:
    """The flags that say `table`, quoted for a shell."""
    return shlex.join(word for flag in _flags(table, ()) for word in flag)


def _flags(value: Any, path: KeyPath) -> Iterator[list[str]]:
    flag = f"--{dotted(path).replace('_', '-')}"
    # A flag turns a dash into an underscore, so a table with such a key is given whole.
    if isinstance(value, dict) and (not path or (value and all(map(str.isidentifier, value)))):
        for name, inner in value.items():
            yield from _flags(inner, (*path, name))
    else:
        yield [flag] if value == {} else [flag, value if isinstance(value, str) else json.dumps(value, default=str)]
