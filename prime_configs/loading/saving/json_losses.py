"""Warnings for the values that JSON can only hold as text: infinities, NaN, dates and times."""

import datetime
import math
from collections.abc import Iterator
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import KeyPath
from prime_configs.core.schema.key_lookup import find_targets


def json_losses(cls: type[BaseConfig], value: Any, path: KeyPath = ()) -> Iterator[Diagnostic]:
    """For plain data that stands at `path` in a `cls`. A key whose type turns the text back loses nothing."""
    if isinstance(value, (dict, list, tuple)):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from json_losses(cls, inner, (*path, key))
    elif _becomes_text(value) and keeps_text(cls, path):
        key = shown_key(path)
        message = f"JSON cannot hold {key} = {shown(value, path)}, so it is written as text, and loads back as text"
        yield Diagnostic("warning", "reloads-differently", message, key, hint="save it as TOML, which keeps it")


def _becomes_text(value: Any) -> bool:
    return isinstance(value, (datetime.date, datetime.time)) or (isinstance(value, float) and not math.isfinite(value))


def keeps_text(cls: type[BaseConfig], path: KeyPath) -> bool:
    shapes = [target.shape for target in find_targets(cls, path)]
    return not shapes or any(shape.is_any or str in shape.scalars for shape in shapes)
