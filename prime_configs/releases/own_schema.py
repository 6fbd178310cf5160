"""A class that is named with `--schema`, in the place of a release. Its one kind is called after it."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from prime_configs.releases import ForeignRelease, Imports

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig


class OwnSchema(ForeignRelease):
    """Its text is `module:Class` or `file.py:Class`."""

    def __init__(self, name: str, imports: Imports) -> None:
        self._imports = imports

    @property
    def kinds(self) -> Sequence[str]:
        return [self.rpartition(":")[2]]

    @property
    def label(self) -> str:
        return f"schema {self}"

    def schema(self, kind: str) -> "type[BaseConfig]":
        return self._schema

    @functools.cached_property
    def _schema(self) -> "type[BaseConfig]":
        from prime_configs.foreign.schemas import schema_named

        return schema_named(str(self), self._imports.paths)
