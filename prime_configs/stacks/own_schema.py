"""A class that is named with `--schema`, in the place of a release. Its one kind is called after it."""

from typing import TYPE_CHECKING

from prime_configs.releases import Release
from prime_configs.stacks.imports import Imports

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig
    from prime_configs.foreign.schemas import NamedSchema


class OwnSchema(Release):
    """The class `module:Class` or `file.py:Class`, which is imported when it is first needed."""

    noun = "schema"
    starts_runs = False

    def __init__(self, name: str, imports: Imports) -> None:
        super().__init__(name, [name.rpartition(":")[2]])
        self._imports = imports
        self._found: NamedSchema | None = None

    def _root_class(self, kind: str) -> "type[BaseConfig]":
        from prime_configs.foreign.schemas import schema_named

        self._found = self._found or schema_named(self.name, self._imports.paths)
        return self._found.cls

    def refresh(self) -> bool:
        return not (self._found and self._found.worker.is_outdated)

    def close(self) -> None:
        if self._found:
            self._found.worker.stop()
