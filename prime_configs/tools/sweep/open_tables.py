"""Reads a varied key of an open table as it is meant. prime-rl may leave a flag's `false` as text; a file need not."""

from typing import Any

from prime_configs.core.paths import ABSENT, lookup, underscored
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.flags.parser import Setting
from prime_configs.loading.flags.values import UntypedText, infer
from prime_configs.loading.stack import Stack


def as_meant(setting: Setting, stack: Stack) -> Setting:
    """The setting, with its type and as an argument's name if it is in a table of prime-rl's that takes any value."""
    path, merged = setting.path, stack.merged
    shapes = [target.shape.entry or target.shape for target in find_targets(stack.cls, path, merged)]
    is_open = bool(shapes) and all(shape.opaque and not shape.scalars for shape in shapes)
    if not (is_open and stack.cls and stack.cls.__options__.read_by):
        return setting
    if str(path).islower() and "header" not in str(path) and lookup(merged, path) is ABSENT:
        path = underscored(path)
    table = lookup(merged, path[:-1])
    others = {key: value for key, value in table.items() if key != path[-1]} if isinstance(table, dict) else {}
    # prime-rl gives the table's other flags their types only as long as all of it is text.
    needs_text = all(isinstance(value, str) for value in others.values()) and any(
        infer(text) != text and stack.is_from_flag((*path[:-1], key)) for key, text in others.items()
    )
    return setting._replace(path=path, value=setting.value if needs_text else _inferred(setting.value))


def _inferred(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _inferred(inner) for key, inner in value.items()}
    if isinstance(value, UntypedText) and infer(value) is not None:  # TOML has no null.
        return infer(str(value))
    return list(map(_inferred, value)) if isinstance(value, list) else value
