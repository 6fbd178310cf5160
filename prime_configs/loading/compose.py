"""Merges files and overrides and resolves their references, without a schema."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.paths import leaves
from prime_configs.core.provenance import DEEPEST_NESTING, snapshot
from prime_configs.core.tables import plain
from prime_configs.loading.dialects import Dialect
from prime_configs.loading.flags.parser import label, not_an_assignment, require_words, split_key
from prime_configs.loading.flags.values import UntypedText, parse_flow
from prime_configs.loading.layers import Document, Layer, Source
from prime_configs.loading.loader import gather, raise_or_warn
from prime_configs.loading.locate import in_reading_order, locate
from prime_configs.loading.references.marks import is_marked
from prime_configs.loading.sources import add_sources
from prime_configs.loading.stack import Stack


def compose(
    *layers: Source, args: Sequence[str] = (), allow_missing: bool = False, dialect: Dialect | None = None
) -> dict[str, Any]:
    """Merge files and mappings, then the `a.b=c` overrides in `args`, and resolve the references, as OmegaConf does.

    With `dialect`, "hydra" or "gym", the files include others and `args` are overrides, as that tool has them.
    With `allow_missing`, keys that are still `???` are left out. Raises ConfigError with every mistake.
    """
    require_words(args)
    stack = Stack(None, strict=True, dialect=dialect)
    stack.references = True
    if dialect:
        gather(stack, layers, args)
    else:
        add_sources(stack, layers)
        overrides = []
        for word in map(str, args):
            with stack.reading():
                overrides.append(_override(word))
                stack.diagnostics += _cut_at_comment(word)
        stack.add(*overrides)

    table, diagnostics = stack.merged, stack.diagnostics
    if stack.is_complete and is_marked(table):
        from prime_configs.loading.references.expansion import Expansion

        expansion = Expansion(table, stack.variables, allow_missing=allow_missing, dialect=dialect)
        table = expansion.table or {}
        stack.add_secrets(expansion.secret_texts())
        diagnostics += [locate(finding, stack) for finding in expansion.findings]
    raise_or_warn(in_reading_order(diagnostics, stack), stacklevel=2)
    composed: dict[str, Any] = plain(table)
    return composed


def _override(word: str) -> Layer:
    key, equals, text = word.partition("=")
    path, origin = tuple(split_key(key)), label([word])
    if key.startswith(("+", "~")) and (problem := not_an_assignment(word)):
        hint = "drop the +: without a schema, any key can be set" if key[0] == "+" else problem[1]
        raise ConfigError.of("bad-flag", problem[0], origin=origin, hint=hint)
    if not equals or key.startswith("--") or not all(path) or len(path) > DEEPEST_NESTING:
        hint = "write section.key=VALUE; without a schema there are no flags, and files go before args"
        raise ConfigError.of("bad-flag", "this is not an override", origin=origin, hint=hint)
    try:
        return Layer(snapshot(_value(text), path), path, origin=origin)
    except ConfigError as error:
        cause = error.diagnostics[0]
        raise ConfigError.of(cause.code, cause.message, origin=origin, hint=cause.hint) from None


def _cut_at_comment(word: str) -> Iterator[Diagnostic]:
    key, _, text = word.partition("=")
    # Where it starts no comment, as in quotes, a # is just another character, and doubling it changes the value.
    doubled = re.sub(r"(?<!\S)#(?!.*\s#)", "##", text)
    if doubled != text and repr(_value(text)) == repr(_value(doubled)):
        message, hint = "the value ends before the #, which starts a comment in YAML", f"""write "{key}='...'\""""
        yield Diagnostic("warning", "converted", message, key, hint=hint, origin=label([word]))


def _value(text: str) -> Any:
    value = Document(text, "yaml", None).data
    # To YAML, `{k:v}` is one key without a value. Hydra's users mean `{k: v}`.
    if not any(inner is None and path and re.search(r":\S", str(path[-1])) for path, inner in leaves(value)):
        return value
    try:
        return _read_words(parse_flow(text))
    except ValueError:
        raise ConfigError.of("syntax", "this is not a valid table", hint="put a blank after each colon") from None


def _read_words(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _read_words(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_read_words(item) for item in value]
    return Document(str(value), "yaml", None).data if isinstance(value, UntypedText) else value
