"""Notices Hydra's and NeMo Gym's directives in a file that is read without their dialect."""

from collections.abc import Iterator
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import KeyPath
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.layers import Layer

INHERIT, COPY, DELETE = "_inherit_from", "_copy", "_delete_key"
# For each dialect: the tool, the code of the warning, and the key that lists files to include.
_TOOLS = {"hydra": ("Hydra", "hydra-defaults", "defaults"), "gym": ("NeMo Gym", "gym-directives", "config_paths")}


def gym_directives_in(value: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    """The keys that are directives, or hold one as in `a: ${copy:b}`."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if key in (INHERIT, COPY, DELETE) or (
            isinstance(inner, str) and inner.startswith(("${inherit_from:", "${copy:"))
        ):
            yield (*path, key)
        elif isinstance(inner, (dict, list)):
            yield from gym_directives_in(inner, (*path, key))


def unread_directives(cls: type[BaseConfig] | None, layer: Layer, in_use: str | None) -> Iterator[Diagnostic]:
    """One warning for each tool whose directives are in the layer, unless the schema declares those keys."""
    if not isinstance(layer.value, dict):
        return
    for dialect, (tool, code, list_key) in _TOOLS.items():
        keys: list[KeyPath] = [(list_key,)] if isinstance(layer.value.get(list_key), list) else []
        keys += gym_directives_in(layer.value) if dialect == "gym" else []
        paths = (layer.at + key for key in keys)
        if path := next((path for path in paths if all(one.undeclared for one in find_targets(cls, path))), None):
            message = f"{shown_key(path)} is a directive of {tool}'s, and is not followed"
            hint = f'to compose this file as {tool} does, pass --dialect {dialect}, or dialect="{dialect}" in Python'
            if dialect == in_use:
                hint = "only the first file is a primary config; name this one in its defaults list"
            yield Diagnostic("warning", code, message, shown_key(path), hint=hint, **layer.location(path).details())
