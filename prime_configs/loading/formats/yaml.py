"""Reads YAML, if PyYAML is installed."""

import re
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import shortened
from prime_configs.core.paths import KeyPath
from prime_configs.loading.formats.nesting import too_deep
from prime_configs.loading.formats.syntax_errors import FENCE_HINT, character_fix
from prime_configs.loading.formats.yaml_tree import ODD_SPACE, YamlRefusal, YamlTree
from prime_configs.loading.locations import KeySpans, Lines, Span

_LARGEST_REREAD = 128 * 1024
_ODD_SPACE_MESSAGE = "this looks like a blank, but YAML reads it as part of the text"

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
    tree = _read(text, file)
    if tree.odd_space_at is None:
        return tree.root.value, []
    at = next(re.compile(ODD_SPACE).finditer(text, tree.odd_space_at)).start()
    if file and isinstance(tree.root.value, str):
        raise _error(_ODD_SPACE_MESSAGE, character_fix(text, at), text, file, Span(at, at + 1))
    location = Lines(text, file, error_at=at).location(Span(at, at + 1)).details()
    return tree.root.value, [
        Diagnostic("warning", "encoding", _ODD_SPACE_MESSAGE, hint=character_fix(text, at), **location)
    ]


def key_spans(text: str) -> dict[KeyPath, KeySpans]:
    return dict(_read(text, None).root.key_spans())


def _read(text: str, file: str | None) -> YamlTree:
    try:
        import yaml
    except ImportError:
        hint = "install it with: pip install 'prime-configs[yaml]'"
        raise ConfigError.of("missing-extra", "reading YAML needs PyYAML", file=file, hint=hint) from None

    # libyaml is ten times as fast, but PyYAML's own parser takes a little more, and explains itself better.
    try:
        try:
            return YamlTree(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
        except (yaml.YAMLError, ValueError):
            if len(text) > _LARGEST_REREAD:
                raise
        return YamlTree(yaml.parse(text, yaml.SafeLoader))
    except YamlRefusal as refusal:
        raise _error(refusal.message, refusal.hint, text, file, refusal.span, refusal.code) from None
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
    # What a chat or a web page slips in makes the parser fail somewhere else, and for another reason.
    if fence := re.search(r"(?m)^```", text):
        return _error("this is not valid YAML", FENCE_HINT, text, file, Span(*fence.span()))
    if space := re.search(rf"(?m)^[ -]*(?:[\w.-]+:? *)?{ODD_SPACE}", text[: at + 1]):
        at = space.end() - 1
        return _error(_ODD_SPACE_MESSAGE, character_fix(text, at), text, file, Span(at, at + 1))
    fixes = (fix for said, found, fix in _FIXES if re.search(said, reason) and text.startswith(found, at))
    hint = next(fixes, None)
    opening = getattr(error, "context_mark", None)
    if opening and (at >= len(text) or "expected ':'" in reason):
        at = opening.index  # What was left unfinished says more than where the parser gave up.
    return _error(message, hint, text, file, Span(at, at + 1))


def _error(
    message: str, hint: str | None, text: str, file: str | None, span: Span, code: str = "syntax"
) -> ConfigError:
    lines = Lines(text, file, error_at=span.start if code == "syntax" else None)
    if code == "syntax" and lines.touches_secret(span):  # The reason would quote it, as an alias or a tag.
        message, hint = "this is not valid YAML: a secret cannot be read as it is written", "put it in 'single quotes'"
    return ConfigError.of(code, message, hint=hint, **lines.location(span).details())
