"""Reads YAML, if PyYAML is installed."""

import re
from typing import Any

from prime_configs.core.diagnostics import ConfigError, Diagnostic
from prime_configs.core.display import shortened
from prime_configs.core.paths import KeyPath
from prime_configs.loading.nesting import too_deep
from prime_configs.loading.places import Lines, Position, Span
from prime_configs.loading.yaml_tree import Node, Refusal, Tree

_LARGEST_REREAD = 128 * 1024

# Each row: PyYAML's complaint, what stands at the error, and the fix.
_FIXES = (
    ("", "\t", "YAML takes spaces, not tabs"),
    ("", "{", "inside [...] or {...}, a reference needs quotes"),
    ("mapping values are not allowed", "", "check the indentation; text with a colon and a blank needs quotes"),
    ("cannot start any token", "", "put the text in quotes"),
    ("escape", "", "a backslash starts an escape; double it, or use 'single quotes'"),
    ("could not find expected ':'", "", "YAML writes key: value, with a blank after the colon"),
    ("block end", "", "check the indentation"),
    ("end of stream|stream end", "", "a closing quote or bracket is missing"),
)


def parse(text: str, file: str | None) -> tuple[Any, list[Diagnostic]]:
    return _read(text, file).value, []


def positions(text: str) -> dict[KeyPath, Position]:
    return dict(_read(text, None).positions())


def _read(text: str, file: str | None) -> Node:
    try:
        import yaml
    except ImportError:
        hint = "install it with: pip install 'prime-configs[yaml]'"
        raise ConfigError.of("missing-extra", "reading YAML needs PyYAML", file=file, hint=hint) from None

    # libyaml is ten times as fast, but PyYAML's own parser takes a little more, and explains itself better.
    try:
        try:
            return Tree(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))).root
        except (yaml.YAMLError, ValueError):
            if len(text) > _LARGEST_REREAD:
                raise
        return Tree(yaml.parse(text, yaml.SafeLoader)).root
    except Refusal as refusal:
        place = Lines(text, file).place(refusal.span)
        raise ConfigError.of(refusal.code, refusal.message, hint=refusal.hint, **place.details()) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise _syntax_error(error, text, file) from None


def _syntax_error(error: Exception, text: str, file: str | None) -> ConfigError:
    mark = getattr(error, "problem_mark", None)
    at = mark.index if mark else getattr(error, "position", None)
    reason = getattr(error, "problem", None) or getattr(error, "reason", "it has a character that does not exist")
    if "nesting depth" in reason:
        return too_deep(file)
    message = f"this is not valid YAML: {shortened(reason, 200)}"
    if at is None:
        return ConfigError.of("syntax", message, file=file)
    fixes = (fix for said, found, fix in _FIXES if re.search(said, reason) and text.startswith(found, at))
    hint = next(fixes, None)
    opening = getattr(error, "context_mark", None)
    if opening and (at >= len(text) or "expected ':'" in reason):
        at = opening.index  # What was left unfinished says more than where the parser gave up.
    return ConfigError.of("syntax", message, hint=hint, **Lines(text, file).place(Span(at, at + 1)).details())
