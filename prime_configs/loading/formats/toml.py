"""Reads TOML."""

from typing import Any

import tomli

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.paths import KeyPath
from prime_configs.loading.formats.nesting import check_nesting
from prime_configs.loading.locations import KeySpans


def parse(text: str, file: str | None) -> tuple[Any, list[Diagnostic]]:
    check_nesting(text, file)
    try:
        return tomli.loads(text), []
    except tomli.TOMLDecodeError as error:
        from prime_configs.loading.formats.syntax_errors import toml_errors

        raise ConfigError(toml_errors(error, file)) from None


def key_spans(text: str) -> dict[KeyPath, KeySpans]:
    from prime_configs.loading.formats.toml_scanner import scan

    found: dict[KeyPath, KeySpans] = {}
    for entry in scan(text):
        whole_key = entry.keys[0]._replace(end=entry.keys[-1].end) if entry.keys else entry.value
        # A table that only comes up inside longer keys stands where it first does.
        named = [depth for depth, part in enumerate(entry.path, 1) if isinstance(part, str)]
        for depth, span in zip(reversed(named), reversed(entry.keys), strict=False):
            upto = whole_key._replace(end=span.end)
            found.setdefault(entry.path[:depth], KeySpans(upto, upto))
        found[entry.path] = KeySpans(whole_key, entry.value)
    return found
