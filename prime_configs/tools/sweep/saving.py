"""Saves a point so that its launch gives that very point, although the launch reads more than the point's file."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.errors.secrets import KnownSecrets
from prime_configs.core.paths import ABSENT, KeyPath, leaves, lookup, with_value
from prime_configs.loading.dialects.gym_directives import apply_directives
from prime_configs.loading.layers import Document, Layer
from prime_configs.loading.saving.dump import dumps, to_toml, to_yaml
from prime_configs.loading.stack import Stack

_NO_INCLUDES = ("config_paths",)


def saved(config: BaseConfig, stack: Stack, language: Literal["toml", "yaml"]) -> tuple[str, tuple[str, ...]]:
    """The text of the point's file, and the words that have to follow it on the launch line. Raises ConfigError."""
    text, cls = dumps(config, format=language), type(config)
    ambient = [layer for layer in stack.layers if layer.is_ambient]
    if stack.roots and not stack.dialect:  # Its program tells a file from an override, or reads no file at all.
        files = [str(layer.document.file) for layer in stack.layers if layer.document]
        return text, (*files[-1:], *_words([layer for layer in stack.layers if not layer.document], stack))
    if cls.__options__.read_by:  # That program reads nothing but its files and flags.
        if ambient or stack.variables:
            _refuse_secrets(Document(text, language, None).data, stack)
        return text, ()
    if stack.dialect == "gym" and (layered := _before_directives(stack, ambient)):
        return to_yaml(cls, layered[0]), _words(layered[1], stack)
    words = _words(_beaten(stack.merged, ambient, stack.merged, stack), stack)
    secrets = [path for layer in ambient for path, value in leaves(layer.value, layer.at) if _hides(value, path, stack)]
    if not (secrets or stack.layers_for_hydra or (stack.variables and not cls.__options__.references)):
        return text, words
    table = _merged([*stack.layers_for_hydra, Layer(Document(text, language, None).data)], stack).merged
    for path in secrets:
        table = table if lookup(table, path) is ABSENT else with_value(table, path, ABSENT)
    _refuse_secrets(table, stack)
    return to_yaml(cls, table) if language == "yaml" else to_toml(table), words


def _before_directives(stack: Stack, ambient: list[Layer]) -> tuple[dict[str, Any], list[Layer]] | None:
    """The merged files and overrides, and what `env.yaml` would beat. Its keys may be those that a directive moves.

    None if the point cannot be said that way, as when Python has changed a key after the directives.
    """
    own = _merged((layer for layer in stack.layers if not layer.is_ambient), stack).merged
    own = with_value(own, _NO_INCLUDES, ABSENT)
    wanted = with_value(_merged(stack.layers, stack).merged, _NO_INCLUDES, ABSENT)
    repeated = _beaten(own, ambient, wanted, stack)
    apply_directives(launched := _merged([Layer(own), *ambient, *repeated], stack))
    is_same = with_value(launched.merged, _NO_INCLUDES, ABSENT) == with_value(stack.merged, _NO_INCLUDES, ABSENT)
    return (own, repeated) if is_same else None


def _merged(layers: Iterable[Layer], like: Stack) -> Stack:
    stack = Stack(None, dialect=like.dialect)
    stack.references, stack.variables = like.references, like.variables
    for layer in layers:
        stack.add(layer)
    return stack


def _beaten(file: dict[str, Any], ambient: list[Layer], wanted: dict[str, Any], stack: Stack) -> list[Layer]:
    """The values in `wanted` that a launch of `file` would not have, as the ambient layers rank above it."""

    def differences(found: Any, value: Any, path: KeyPath) -> Iterator[Layer]:
        if isinstance(found, dict) and isinstance(value, dict):
            for key, inner in value.items():
                yield from differences(found.get(key, ABSENT), inner, (*path, key))
        elif repr(found) != repr(value):  # 1 is not True, and nan is nan.
            yield Layer(value, path)

    return list(differences(_merged([Layer(file), *ambient], stack).merged, wanted, ())) if ambient else []


def _words(layers: list[Layer], stack: Stack) -> tuple[str, ...]:
    """The words that set up Hydra, and then an override for each layer."""
    if secret := next((layer.at for layer in layers if _hides(layer.value, layer.at, stack)), None):
        message = f"{shown_key(secret)} is a secret, and would have to be on the launch line"
        raise ConfigError.of("unsavable", message, hint="change the local value, or give this one as ${oc.env:NAME}")
    spelled = _for_hydra if stack.dialect else _for_a_flag
    words = (f"{'++' * bool(stack.dialect)}{'.'.join(map(str, one.at))}={spelled(one.value)}" for one in layers)
    return *stack.words_for_hydra, *words


def _for_a_flag(value: Any) -> str:
    return f'"{value}"' if isinstance(value, str) else json.dumps(value, default=str)


def _for_hydra(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_for_hydra(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_for_hydra, value))}]"
    if value is None or isinstance(value, (int, float)):
        return "null" if value is None else str(value).lower()
    return '"' + re.sub(r'(\\*)("|\Z)', lambda end: end[1] * 2 + end[2].replace('"', '\\"'), str(value)) + '"'


def _hides(value: Any, path: KeyPath, stack: Stack) -> bool:
    return bool(KnownSecrets(Layer(value, path).secrets(stack.cls)).texts)


def _refuse_secrets(table: dict[str, Any], stack: Stack) -> None:
    """Raise ConfigError if the table has a secret that only a variable or `env.yaml` gave."""
    written = repr([layer.value for layer in stack.layers if not layer.is_ambient])
    found = [text for layer in stack.layers if layer.is_ambient for text in layer.secrets(stack.cls)]
    found += (text for text in stack.variables.maps[0].values() if text and stack.secrets.mask(text) != text)
    secrets = KnownSecrets(text for text in found if text not in written)
    for path, value in leaves(table):
        if secrets.mask(str(value)) != str(value):
            message = f"{shown_key(path)} has a secret from the environment, which would be written into the file"
            raise ConfigError.of("unsavable", message, hint="leave the key out, and let the job read the variable")
