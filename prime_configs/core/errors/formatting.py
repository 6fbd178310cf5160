"""Users' keys and values as they appear in messages: short, printable and without secrets."""

from collections.abc import Iterable, Sequence
from enum import Enum
from itertools import islice
from pathlib import PurePath
from typing import Any

from prime_configs.core.errors.secrets import masked
from prime_configs.core.paths import KeyPath, dotted, is_model

LONGEST_ECHO = 80
A_SECTION = "{...}"
_MOST_ITEMS = 20


def printable(text: str) -> str:
    """`text` with control characters escaped, so that it cannot steer a terminal or start a line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shortened(text: str, limit: int = LONGEST_ECHO) -> str:
    return printable(text if len(text) <= limit else text[: limit - 3] + "...")


def shown_key(path: KeyPath) -> str:
    return shortened(dotted(path), 2 * LONGEST_ECHO)


def shown(value: Any, path: KeyPath = (), *, has_null: bool = False) -> str:
    """A value in TOML's notation, plus YAML's null if asked. `path` is where it stands, which may make it a secret."""
    return "null" if value is None and has_null else shortened(_notation(value, path, has_null))


def _notation(value: Any, path: KeyPath, has_null: bool) -> str:
    if is_model(value):
        return A_SECTION
    if isinstance(value, dict):
        items = islice(value.items(), _MOST_ITEMS)
        pairs = (f"{dotted((k,))} = {shown(v, (*path, k), has_null=has_null)}" for k, v in items)
        return f"{{ {', '.join(pairs)} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(shown(item, path, has_null=has_null) for item in value[:_MOST_ITEMS])}]"
    value = masked(value.value if isinstance(value, Enum) else value, path)
    if isinstance(value, bool):
        return str(value).lower()
    value = value.as_posix() if isinstance(value, PurePath) else value
    if value is None or isinstance(value, str):
        return '"' + str(value).replace('"', '\\"') + '"'
    if isinstance(value, int) and value.bit_length() > 1000:
        return "a huge number"  # Python refuses to print integers of some thousand digits.
    return str(value)


def listed(words: Iterable[str], conjunction: str = "or") -> str:
    """`a, b or c`."""
    *others, last = list(words) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The candidate that `word` most likely meant, if any is close."""
    from prime_configs.core.errors.spelling import vocabulary_of

    return vocabulary_of(tuple(candidates)).nearest(word, cutoff)


def some_of(names: Sequence[str], most: int = 6) -> str:
    """`a, b and c`, ending in a count if there are more than `most`."""
    more = [f"{len(names) - most} more"] * (len(names) > most)
    return listed([*names[:most], *more], "and")
