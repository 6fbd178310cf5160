"""Where a worker finds their code, and how it hands that a table."""

import dataclasses
from typing import Any


@dataclasses.dataclass(frozen=True)
class Setup:
    """It is sent to the worker, so a subclass has to be importable there, and light."""

    paths: tuple[str, ...]
    """The folders of their code."""
    installed: tuple[str, ...] = ()
    """Folders of installed packages, to search after those of the worker's own Python."""
    real_imports: bool = False
    """Import installed packages too. Otherwise all but their own code is a placeholder."""
    python: str | None = None
    """The interpreter to run, if not ours. It needs pydantic."""
    needed: tuple[str, ...] = ()
    """Installed packages that their code cannot do without, so that they are never placeholders."""

    def class_named(self, name: str) -> type:
        """Import the class that `module:Class` or `file.py:Class` names."""
        from prime_configs.foreign.classes import import_class

        return import_class(name)

    def is_part_of_it(self, package: str, importer: str) -> bool:
        """Whether an installed package counts as their code, when the module `importer` asks for it."""
        return False

    def newer_python_needed(self) -> str | None:
        """The version of Python that their code asks for, if ours is older."""
        return None

    def plugin_class(self, function: str, *arguments: str) -> type | None:
        """The config class that a function of their plugin loader gives. None if it gives none."""
        return None

    def build(self, cls: type, table: dict[str, Any], scratch: str) -> Any:
        """Their object for `table`. `scratch` is a private folder, the only one that may be written to."""
        from prime_configs.foreign.classes import validated

        return validated(cls, table)
