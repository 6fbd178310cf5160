"""Runs a dataclass's `from_cli_overrides`, as SkyRL has it, on a table that we have already parsed.

That method drops, renames or refuses old keys between `OmegaConf.from_cli` and `from_dict_config`. A copy of it runs
with stand-ins for those two, so OmegaConf need not be installed, and the class itself is not changed.
"""

import types
from collections.abc import Callable
from typing import Any

from prime_configs.core.tables import plain


class _Node(dict[str, Any]):
    """A table whose keys are attributes too, like a DictConfig."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def overrides_loader(cls: type) -> Callable[[Any], Any] | None:
    """The function from a table to what that method makes of it. It raises ValueError where the method refuses."""
    methods = (getattr(vars(base).get("from_cli_overrides"), "__func__", None) for base in cls.__mro__)
    method = next((found for found in methods if found and "from_cli" in found.__code__.co_names), None)
    if method is None:
        return None

    def load(table: Any) -> Any:
        names = method.__globals__ | {"OmegaConf": types.SimpleNamespace(from_cli=lambda _: _nodes(table))}
        copy = types.FunctionType(method.__code__, names, None, method.__defaults__, method.__closure__)
        try:
            result = copy(types.SimpleNamespace(from_dict_config=lambda node: node), [])
        except (AttributeError, TypeError):  # It needs more than the stand-ins have, or met a value of the wrong type.
            return table
        return plain(result) if isinstance(result, dict) else table

    return load


def _nodes(value: Any) -> Any:
    return _Node({key: _nodes(inner) for key, inner in value.items()}) if isinstance(value, dict) else value
