"""Reads JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import KeyPath, starts_with
from prime_configs.loading.formats.nesting import check_nesting
from prime_configs.loading.locations import KeySpans, Lines, Span

_TOKEN = r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}]|[^\s,:\[\]{}]+'


def parse(text: str, file: str | None) -> tuple[Any, list[Diagnostic]]:
    check_nesting(text, file)
    repeats = False

    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        keyed = dict(pairs)
        repeats |= len(keyed) < len(pairs)
        return keyed

    try:
        data = json.loads(text, object_pairs_hook=table)
    except json.JSONDecodeError as error:
        from prime_configs.loading.formats.syntax_errors import json_error

        raise ConfigError([json_error(error, file)]) from None
    return data, list(_repeated_keys(text, file)) if repeats else []


def key_spans(text: str) -> dict[KeyPath, KeySpans]:
    return dict(_scan(text))


def _repeated_keys(text: str, file: str | None) -> Iterator[Diagnostic]:
    lines = Lines(text, file)
    seen: dict[KeyPath, KeySpans] = {}
    repeated: KeyPath = ()
    for path, spans in _scan(text):
        if path in seen and not (repeated and starts_with(path[:-1], repeated)):
            repeated, key = path, shown_key(path)
            message = f"{key} is dropped: it is written again at {lines.location(spans.key)}"
            yield Diagnostic("warning", "dropped", message, key, **lines.location(seen[path].key).details())
        seen[path] = spans


def _scan(text: str) -> Iterator[tuple[KeyPath, KeySpans]]:
    """The spans of each key and value in valid JSON."""
    containers: list[list[Any]] = []  # For each open one: its path, and a list's next index or None for a table.
    key: re.Match[str] | None = None
    for token in re.finditer(_TOKEN, text):
        span = Span(*token.span())
        if token[0] in "]}":
            containers.pop()
            continue
        path: KeyPath = ()
        if containers:
            above, index = containers[-1]
            if index is not None:
                path, containers[-1][1] = (*above, index), index + 1
                yield path, KeySpans(span, span)
            elif key is None:
                key = token
                continue
            else:
                path = (*above, json.loads(key[0]))
                yield path, KeySpans(Span(*key.span()), span)
                key = None
        if token[0] in "[{":
            containers.append([path, 0 if token[0] == "[" else None])
