"""The warning for a key that an open section takes, although it is almost one of its own."""

from collections.abc import Iterator
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import nearest, shown_key
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.paths import ABSENT, lookup
from prime_configs.core.schema.sections import sections_of

_ALMOST = 0.89
"""Such a section passes on keys that we do not know, and those come in pairs like `min_tokens` and `max_tokens`."""


def near_misses(config: Any, given: dict[str, Any]) -> Iterator[Finding]:
    for path, section in sections_of(config):
        for name in section.model_extra or () if section.model_config.get("extra") == "allow" else ():
            if lookup(given, (*path, name)) is ABSENT:
                continue
            unwritten = [key for key in type(section).model_fields if lookup(given, (*path, key)) is ABSENT]
            if close := nearest(name, unwritten, _ALMOST):
                message = f"{shown_key((*path, name))} is taken for a further key, and does not set {close}"
                hint = did_you_mean((name,), (close,), unwritten)
                yield Finding("warning", "near-miss", message, (*path, name), hint)
