"""Settings from environment variables and `.env` files, which pydantic-settings and python-dotenv read."""

import io
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic_settings import BaseSettings, EnvSettingsSource

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import nearest, shortened
from prime_configs.core.provenance import DEEPEST_NESTING
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.flags.parser import Setting, find_key
from prime_configs.loading.flags.values import read_loosely
from prime_configs.loading.formats.text_files import read_text
from prime_configs.loading.limits import Budget, Overspent
from prime_configs.loading.sources import add_settings
from prime_configs.loading.stack import Stack

NESTING = "__"


class Variable(NamedTuple):
    name: str
    text: str
    origin: str
    """The variable, as a message names it."""


def add_environment(stack: Stack, prefix: str | None, env_file: str | os.PathLike[str] | None) -> None:
    """Add the file's variables and then, if there is a prefix, the environment's."""
    environment = EnvSettingsSource(BaseSettings, case_sensitive=True).env_vars
    if env_file is not None:
        with stack.reading():
            variables = _read_env_file(os.fspath(env_file))
            stack.variables.maps.append({name: text for name, text, _ in variables if name not in os.environ})
            _add_variables(stack, prefix or "", variables)
    if prefix is not None:
        _add_variables(stack, prefix, [Variable(name, text or "", name) for name, text in environment.items()])


def _add_variables(stack: Stack, prefix: str, variables: list[Variable]) -> None:
    settings = []
    for name, text, origin in variables:
        if name[: len(prefix)].lower() != prefix.lower():
            continue
        words = name[len(prefix) :].split(NESTING)
        is_key = all(words) and len(words) <= DEEPEST_NESTING
        path, targets = find_key(stack.cls, _spelled(stack.cls, words)) if is_key else ((), [])
        if not targets:
            if prefix:  # Without one, most variables are meant for something else.
                stack.diagnostics.append(_unmatched(stack.cls, prefix, words[:DEEPEST_NESTING], origin))
            continue
        try:
            settings.append(Setting((origin,), path, read_loosely(text, [t.shape for t in targets]), targets))
        except ValueError as error:
            message = f"this is not a valid list or table: {shortened(str(error))}"
            hint = "write it as [a, b] or {key: value}"
            stack.diagnostics.append(Diagnostic("error", "bad-value", message, hint=hint, origin=origin))
    # Variables have no order, so put a table before its keys, and a list's entries in theirs.
    earlier = len(stack.layers)
    add_settings(stack, sorted(settings, key=lambda setting: [str(part).zfill(10) for part in setting.path]))
    for layer in stack.layers[earlier:]:
        layer.is_ambient = True


def _keys_below(cls: type[BaseConfig] | None, parts: list[str]) -> list[str]:
    sections = (section for target in find_targets(cls, parts) for section in target.shape.sections)
    return [name for section in sections for name in fields_of(section).keys]


def _spelled(cls: type[BaseConfig] | None, words: list[str]) -> list[str]:
    """The words as the schema spells them, and otherwise in lower case."""
    parts: list[str] = []
    for word in map(str.lower, words):
        keys = _keys_below(cls, parts)
        parts.append(word if word in keys else next((key for key in keys if key.lower() == word), word))
    return parts


def _unmatched(cls: type[BaseConfig] | None, prefix: str, words: list[str], origin: str) -> Diagnostic:
    meant = next(_corrections(cls, [], [word for word in map(str.lower, words) if word]), None)
    hint = f"did you mean {prefix}{NESTING.join(meant).upper()}?" if meant else None
    hint = hint or f"write {NESTING} between a section and its key, or unset it"
    message = "this variable matches no key, and is ignored"
    return Diagnostic("warning", "unknown-variable", message, hint=hint, origin=shortened(origin, 200))


def _corrections(cls: type[BaseConfig] | None, parts: list[str], words: list[str]) -> Iterator[list[str]]:
    """The keys that `words` could be below `parts`, allowing for typos and for one underscore in place of two."""
    if not words:
        yield parts
        return
    keys = _keys_below(cls, parts)
    for key in keys:
        if words[0].startswith(f"{key}_") and words[0] not in keys:
            yield from _corrections(cls, [*parts, key], [words[0][len(key) + 1 :], *words[1:]])
    if close := nearest(words[0], keys):
        yield from _corrections(cls, [*parts, close], words[1:])


def _read_env_file(path: str) -> list[Variable]:
    content = read_text(path).text
    lines = _lines_of(content, path)
    found = dotenv_values(stream=io.StringIO(content, newline=None))
    return [Variable(name, text, f"{path}:{lines[name]}: {name}") for name, text in found.items() if text is not None]


def _lines_of(text: str, path: str) -> dict[str, int]:
    """The line of each variable. Also refuses bad lines and huge expansions, which python-dotenv lets pass."""
    lines: dict[str, int] = {}
    lengths: dict[str, int] = {}
    errors, budget = [], Budget()
    for binding in parse_stream(io.StringIO(text, newline=None)):
        statement = binding.original.string
        line = binding.original.line + statement[: -len(statement.lstrip())].count("\n")
        if binding.error:
            errors.append(Diagnostic("error", "syntax", "this line is not NAME=VALUE", file=path, line=line))
        elif binding.key is not None:
            names = re.findall(r"\$\{([^{}:]*)", binding.value or "")
            pasted = sum(lengths.get(name) or len(os.environ.get(name, "")) for name in names)
            lines[binding.key], lengths[binding.key] = line, len(binding.value or "") + pasted
            try:
                budget.spend(characters=pasted)
            except Overspent as excess:
                raise ConfigError.of("too-large", f"variables expand to {excess}", file=path, line=line) from None
    if errors:
        raise ConfigError(errors)
    return lines
