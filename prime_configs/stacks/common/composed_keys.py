"""The keys of a stack whose program has no config class, read from the YAML files that give its defaults."""

import contextlib
import functools
import itertools
import warnings
from typing import TYPE_CHECKING, Any

from pydantic import Field, create_model

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.paths import KeyPath
from prime_configs.loading.loader import gather
from prime_configs.loading.stack import Stack
from prime_configs.releases import Launch
from prime_configs.stacks.no_schema import AnyConfig

if TYPE_CHECKING:
    from prime_configs.stacks.source_tree import SourceTree


def composed_keys(release: "SourceTree", kind: str) -> type[BaseConfig]:
    """A class with each key of the program's default config: its type from `_target_`, and the comment above it."""
    stack = Stack(None, dialect=release.dialect)
    stack.roots = release.roots
    gather(stack, (), release.launched(kind, Launch([], {}))[1])

    @functools.cache
    def fields_of(target: str) -> dict[str, Any]:
        with contextlib.suppress(ConfigError):
            return release.mirrors.of(release.worker.number_of(":".join(target.rsplit(".", 1)))).model_fields
        return {}

    def section(table: dict[str, Any], path: KeyPath) -> type[BaseConfig]:
        typed, fields = fields_of(table["_target_"]) if "_target_" in table else {}, {}
        for key, value in table.items():
            is_section = isinstance(value, dict) and value
            cls = section(value, (*path, key)) if is_section else typed[key].annotation if key in typed else Any
            default: Any = {"default_factory": cls} if is_section else {"default": value}
            fields[key] = cls, Field(**default, description=_comment_above(stack, (*path, key)))
        usable: Any = {key: field for key, field in fields.items() if not key.startswith(("_", "model_config"))}
        return create_model(str(path[-1]) if path else kind, __base__=AnyConfig, **usable)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That a key shadows a method is their affair.
        return section(stack.merged, ())


def _comment_above(stack: Stack, path: KeyPath) -> str | None:
    layer, line = stack.layer_of(path), stack.location(path).line
    above = reversed(layer.document.text.splitlines()[: line - 1]) if layer and layer.document and line else ()
    comment = list(itertools.takewhile(lambda text: text.lstrip().startswith("#"), above))
    return " ".join(text.strip("# ") for text in reversed(comment)) or None
