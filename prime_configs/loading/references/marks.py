"""Finds `${` and `???` in plain data, and escapes text that has them but is meant literally."""

import re
from collections.abc import Mapping
from typing import Any, TypeGuard

from prime_configs.core.errors.secrets import SHORTEST_PASTED_SECRET
from prime_configs.core.paths import child
from prime_configs.core.tables import Variant

MISSING = "???"
# `???` has no escape, but what a resolver gives is never scanned, and no variable has an empty name.
_LITERAL_MISSING = "${oc.env:'','???'}"


def is_missing(value: Any) -> bool:
    return isinstance(value, str) and value == MISSING


def has_reference(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and "${" in value


def is_marked(value: Any) -> bool:
    """Whether there is a `${` or a `???` anywhere in plain data."""
    if isinstance(value, (dict, list)):
        return any(map(is_marked, value.values() if isinstance(value, dict) else value))
    return has_reference(value) or is_missing(value)


def with_entries(table: dict[Any, Any], entries: dict[Any, Any]) -> dict[Any, Any]:
    """`entries` as a table of the same kind as `table`: a Variant keeps its class."""
    return Variant.of(table.cls, entries, table.original) if isinstance(table, Variant) else entries


def escaped(value: Any, secrets: Mapping[str, str] = {}, written: Any = None) -> Any:
    """`value` with each `${` and `???` escaped, except where `written` has text at the same key.

    `secrets` has the names of variables by their text, which is replaced with a reference to the variable.
    """
    if isinstance(value, dict):
        return with_entries(value, {key: escaped(inner, secrets, child(written, key)) for key, inner in value.items()})
    if isinstance(value, list):
        return [escaped(item, secrets, child(written, index)) for index, item in enumerate(value)]
    if not isinstance(value, str) or isinstance(written, str):
        return value
    return _LITERAL_MISSING if value == MISSING else _escaped_text(value, secrets)


def with_configs_escaped(value: Any) -> Any:
    """A layer's value with the text of each config object in it escaped, since that was resolved already."""
    if isinstance(value, Variant):
        return escaped(value)
    if isinstance(value, dict):
        return {key: with_configs_escaped(inner) for key, inner in value.items()}
    return [with_configs_escaped(item) for item in value] if isinstance(value, list) else value


def _escaped_text(text: str, secrets: Mapping[str, str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if secret == text or (len(secret) >= SHORTEST_PASTED_SECRET and secret in text):
            *heads, tail = (_escaped_text(piece, secrets) for piece in text.split(secret))
            name = secrets[secret]
            reference = f"${{oc.env:{name if name.isascii() and name.isidentifier() else repr(name)}}}"
            return "".join(head + head[len(head.rstrip("\\")) :] + reference for head in heads) + tail
    return re.sub(r"(?<!\\)(\\*)\$\{", r"\1\1\\${", text) if "${" in text else text
